//! From the explanations of a log to those of one more line.
//!
//! Time passes and hidden steps are taken, then the event comes, then more hidden steps that take no
//! time, and then the fields of the line must hold. A run that breaks a requirement is followed to the
//! end of the line, to tell a breach from a line that nothing explains.

use std::collections::{BTreeMap, BTreeSet};

use veristate_model::checked::{EventId, ObjectId, Value};
use veristate_model::run::{Message, Snapshot};
use veristate_semantics::Untaken;

use super::observation::{Observation, Receiver};
use super::sight::Sight;
use super::{Allowed, Fault};
use crate::TooLarge;
use crate::closure::{Passage, Reach, Way};
use crate::graph::{Graph, NodeId};
use crate::requirement::Breach;

/// Sorted: where the runs that explain a log may be. None of them has broken a requirement.
pub type Explanations = Vec<Way<()>>;

/// An event that is allowed with more lists of arguments than this is given without any.
const FEW_ARGUMENTS: usize = 8;

pub struct Explainer<'m> {
    pub graph: Graph<'m>,
    pub sight: Sight,
    pub allows_unhandled: bool,
    /// The limit on explanations.
    pub most: usize,
}

impl From<TooLarge> for Fault {
    fn from(_: TooLarge) -> Self {
        Fault::TooLarge
    }
}

impl Explainer<'_> {
    pub fn start(&mut self) -> Result<Explanations, Fault> {
        let start = Reach::start(&mut self.graph, &mut self.sight)?;
        let breach = self.breach(&start);
        let ways = self.unbroken(start.ways);
        breach.filter(|_| ways.is_empty()).map_or(Ok(ways), |breach| Err(Fault::Breach(breach)))
    }

    pub fn after(
        &mut self,
        ways: &Explanations,
        passage: Passage,
        seen: &Observation,
    ) -> Result<Explanations, Fault> {
        let waited = self.close(ways.clone().into(), passage)?;
        let arrived = waited.arrived(passage);
        let (mut fitting, mut others) = (Vec::new(), BTreeSet::new());
        let mut violation = None;
        for receiver in &seen.receivers {
            let taken = self.take(&arrived, receiver.object, seen)?;
            violation = violation.or(taken.violation);
            for way in self.close(taken, Passage::None)?.ways {
                let snapshot = self.graph.state(way.node).snapshot();
                match fits(receiver, &snapshot) {
                    true => fitting.push(way),
                    false => _ = others.insert(snapshot),
                }
            }
        }
        let fitting = Reach { ways: fitting, violation };
        let breach = self.breach(&fitting);
        let ways = self.unbroken(fitting.ways);
        if ways.is_empty() {
            return Err(match breach {
                Some(breach) => Fault::Breach(breach),
                None if !others.is_empty() => Fault::Fields(others.into_iter().collect()),
                None if arrived.is_empty() => overdue(&waited),
                None => Fault::NotAllowed(self.snapshots(arrived)),
            });
        }
        if let Some(breach) = self.doom(&ways)?
            && self.allowed(&ways, Passage::None)?.is_empty()
        {
            return Err(Fault::Breach(breach));
        }
        Ok(self.at_end_of_line(ways, passage))
    }

    /// The explanations after a line that tells nothing but its time.
    pub fn after_time(
        &mut self,
        ways: &Explanations,
        passage: Passage,
    ) -> Result<Explanations, Fault> {
        let waited = self.close(ways.clone().into(), passage)?;
        let arrived = Reach::from(waited.arrived(passage));
        let breach = self.breach(&arrived);
        let ways = self.unbroken(arrived.ways);
        if ways.is_empty() {
            return Err(breach.map_or_else(|| overdue(&waited), Fault::Breach));
        }
        Ok(self.at_end_of_line(ways, passage))
    }

    fn at_end_of_line(&mut self, mut ways: Vec<Way<()>>, passage: Passage) -> Explanations {
        self.sight.credit(&mut ways);
        for way in ways.iter_mut().filter(|_| passage != Passage::Measured) {
            way.zone = way.zone.measured_from_now();
        }
        ways.sort();
        ways.dedup();
        ways
    }

    /// The events that may come after the passage, or before its end if it cannot be sat out.
    pub fn allowed(
        &mut self,
        ways: &Explanations,
        passage: Passage,
    ) -> Result<Vec<Allowed>, TooLarge> {
        let waited = self.close(ways.clone().into(), passage)?;
        let arrived = Some(waited.arrived(passage)).filter(|it| !it.is_empty());
        let mut found: BTreeMap<(ObjectId, EventId), BTreeSet<Option<Vec<Value>>>> =
            BTreeMap::new();
        for Way { node, .. } in self.unbroken(arrived.unwrap_or(waited.ways)) {
            for edge in self.graph.own(node)?.iter() {
                if let Some((object, message)) = self.sight.shown(edge)
                    && (self.allows_unhandled || !edge.discards())
                {
                    let lists = found.entry((object, message.event)).or_default();
                    lists.insert(Some(message.arguments.clone()));
                }
            }
            for id in self.sight.direct.clone() {
                let stimulus = &self.graph.model().environment[id];
                let lists = found.entry((stimulus.target, stimulus.event)).or_default();
                let Ok(all) = self.graph.arguments(node, id, &[]) else {
                    lists.insert(None);
                    continue;
                };
                for arguments in all {
                    if lists.len() > FEW_ARGUMENTS {
                        break;
                    }
                    let untaken = self.graph.system.untaken(self.graph.state(node), id, &arguments);
                    if untaken.iter().any(|it| matches!(it, Untaken::Deferred(_)))
                        || !self.graph.stimulated(node, id, &arguments)?.is_empty()
                    {
                        lists.insert(Some(arguments));
                    }
                }
            }
        }
        let each = found.into_iter().flat_map(|((object, event), lists)| {
            let lists = if lists.len() > FEW_ARGUMENTS { [None].into() } else { lists };
            lists.into_iter().map(move |arguments| Allowed { object, event, arguments })
        });
        Ok(each.collect())
    }

    /// At the end of the log: takes as covered what the system fires before it comes to rest.
    pub fn settle(&mut self, ways: &Explanations) -> Result<(), TooLarge> {
        let reach = self.close(ways.clone().into(), Passage::None)?;
        let mut resting = Vec::new();
        for way in self.unbroken(reach.ways) {
            let shows_more =
                self.graph.own(way.node)?.iter().any(|it| self.sight.shown(it).is_some());
            if shows_more || !self.graph.is_busy(way.node)? {
                resting.push(way);
            }
        }
        self.sight.credit(&mut resting);
        Ok(())
    }

    /// What the system breaks at once, if it does so in every run in which no signal comes first.
    pub fn doom(&mut self, ways: &Explanations) -> Result<Option<Breach>, TooLarge> {
        let reach = self.close(ways.clone().into(), Passage::None)?;
        let Some(breach) = self.breach(&reach) else { return Ok(None) };
        let nodes: BTreeSet<NodeId> = reach.ways.iter().map(|way| way.node).collect();
        let (mut doomed, mut open): (BTreeSet<_>, BTreeSet<_>) =
            nodes.iter().partition(|&&it| self.graph[it].situation.standing.is_err());
        loop {
            let before = doomed.len();
            for &node in open.iter().rev() {
                let edges = self.graph.own(node)?;
                let mut targets = edges.iter().filter_map(|edge| edge.target.ok());
                if self.graph.is_busy(node)? && targets.all(|it| doomed.contains(&it)) {
                    doomed.insert(node);
                }
            }
            open.retain(|node| !doomed.contains(node));
            if doomed.len() == before {
                return Ok(open.is_empty().then_some(breach));
            }
        }
    }

    /// The ways on which the object gets the event now.
    fn take(
        &mut self,
        ways: &[Way<()>],
        object: ObjectId,
        seen: &Observation,
    ) -> Result<Reach<()>, TooLarge> {
        let Self { graph, sight, allows_unhandled, .. } = self;
        let mut stimuli = sight.direct.clone();
        stimuli.retain(|&it| {
            let stimulus = &graph.model().environment[it];
            (stimulus.target, stimulus.event) == (object, seen.event)
        });
        let mut taken = Reach::from(Vec::new());
        for way in ways {
            for edge in graph.own(way.node)?.iter().filter(|it| *allows_unhandled || !it.discards())
            {
                let is_seen = |(to, message): (_, &Message)| to == object && seen.fits(message);
                if sight.shown(edge).is_some_and(is_seen) {
                    taken.follow(graph, sight, way, edge)?;
                }
            }
            if !graph.is_open(way.node)? {
                continue;
            }
            for &stimulus in &stimuli {
                for arguments in graph.arguments(way.node, stimulus, &seen.arguments)? {
                    for edge in graph.stimulated(way.node, stimulus, &arguments)?.iter() {
                        taken.follow(graph, sight, way, edge)?;
                    }
                    for untaken in graph.system.untaken(graph.state(way.node), stimulus, &arguments)
                    {
                        taken.ways.extend(match untaken {
                            Untaken::Deferred(state) if !sight.is_pooled(object, seen.event) => {
                                Some(Way { node: graph.beside(way.node, state), ..way.clone() })
                            }
                            Untaken::Ignored if *allows_unhandled => Some(way.clone()),
                            _ => None,
                        });
                    }
                }
            }
        }
        Ok(taken)
    }

    fn close(&mut self, reach: Reach<()>, passage: Passage) -> Result<Reach<()>, TooLarge> {
        reach.close(&mut self.graph, &mut self.sight, passage, self.most)
    }

    fn breach(&self, reach: &Reach<()>) -> Option<Breach> {
        let mut standings = reach.ways.iter().map(|way| &self.graph[way.node].situation.standing);
        standings.find_map(|it| it.as_ref().err().copied()).or(reach.violation.map(Breach::Step))
    }

    fn unbroken(&self, mut ways: Vec<Way<()>>) -> Vec<Way<()>> {
        ways.retain(|way| self.graph[way.node].situation.standing.is_ok());
        ways
    }

    /// Where the system may be, at rest if it can be.
    fn snapshots(&mut self, ways: Vec<Way<()>>) -> Vec<Snapshot> {
        let nodes = ways.iter().map(|way| way.node);
        let (resting, busy): (Vec<_>, Vec<_>) =
            nodes.partition(|&it| self.graph.is_busy(it) == Ok(false));
        let shown = if resting.is_empty() { busy } else { resting };
        Vec::from_iter(BTreeSet::from_iter(shown.iter().map(|&it| self.graph.state(it).snapshot())))
    }
}

/// Why no run lasts to the end of a passage.
fn overdue(waited: &Reach<()>) -> Fault {
    waited.violation.map_or(Fault::Late, |violation| Fault::Breach(Breach::Step(violation)))
}

fn fits(receiver: &Receiver, snapshot: &Snapshot) -> bool {
    receiver.active.iter().all(|states| states.iter().any(|it| snapshot.active.contains(it)))
        && receiver.values.iter().all(|&(variable, value)| snapshot.variables[variable] == value)
}
