//! All that the system can do by hidden steps, while a given time passes.
//!
//! Ways are followed in the order of time, and those that lie wholly in the past are dropped. So a
//! timer that ticks through a long silence costs time, and no memory.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use rustc_hash::FxHashMap;
use veristate_model::checked::StimulusId;
use veristate_model::run::Violation;

use crate::TooLarge;
use crate::graph::{Edge, Graph, NodeId};
use crate::zone::{SINCE, Ticks, Zone};

/// How many ways may be followed in all, for each that may be kept at once.
const TURNOVER: usize = 100;
/// The past is first dropped at this many ways.
const FEW: usize = 256;

/// Where some runs have come to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Way<K> {
    pub node: NodeId,
    pub zone: Zone,
    /// What else tells ways apart.
    pub key: K,
    /// What was met on the way.
    pub marks: BTreeSet<u32>,
}

/// Says which steps are hidden, and keeps account of them.
pub trait Ledger {
    type Key: Clone + Eq + Hash;

    /// Whether two ways to one place become one, with the marks that both have. If not, a way is
    /// kept unless another has all its marks.
    const MERGES: bool;

    /// The signals of the environment that are hidden.
    fn stimuli(&self) -> &[StimulusId] {
        &[]
    }

    fn hides(&self, _edge: &Edge) -> bool {
        true
    }

    /// Brings the key and the marks of a way up to date, when `edge` has led to it.
    fn book(
        &mut self,
        graph: &Graph,
        from: Option<NodeId>,
        edge: &Edge,
        way: &mut Way<Self::Key>,
    ) -> Result<(), TooLarge>;

    /// Hears of an edge that ends in a violation, out of a way with this key.
    fn book_violation(&mut self, _graph: &Graph, _edge: &Edge, _key: &Self::Key) {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passage {
    None,
    /// Until [`SINCE`] has this value.
    Until(Ticks),
    /// Any time, which [`SINCE`] counts.
    Measured,
    Unmeasured,
}

/// The ways that steps have led to, and the first violation that one of them ended in.
#[derive(Clone)]
pub struct Reach<K> {
    pub ways: Vec<Way<K>>,
    pub violation: Option<Violation>,
}

impl<K> From<Vec<Way<K>>> for Reach<K> {
    fn from(ways: Vec<Way<K>>) -> Self {
        Self { ways, violation: None }
    }
}

impl<K: Clone + Eq + Hash> Reach<K> {
    /// The ways to start.
    pub fn start<L>(graph: &mut Graph, ledger: &mut L) -> Result<Self, TooLarge>
    where
        L: Ledger<Key = K>,
        K: Default,
    {
        let mut reach = Self::from(Vec::new());
        for edge in graph.starts()?.iter() {
            reach.take(graph, ledger, None, edge, (&Zone::origin(), &K::default(), &[].into()))?;
        }
        Ok(reach)
    }

    /// Adds the way along `edge`, if the timers allow it.
    pub fn follow<L: Ledger<Key = K>>(
        &mut self,
        graph: &Graph,
        ledger: &mut L,
        from: &Way<K>,
        edge: &Edge,
    ) -> Result<(), TooLarge> {
        self.take(graph, ledger, Some(from.node), edge, (&from.zone, &from.key, &from.marks))
    }

    /// Adds all that hidden steps lead to. With [`Passage::Until`], some ways stop short of that time.
    pub fn close<L: Ledger<Key = K>>(
        mut self,
        graph: &mut Graph,
        ledger: &mut L,
        passage: Passage,
        most: usize,
    ) -> Result<Self, TooLarge> {
        let mut kept = Kept { ways: Vec::new(), places: FxHashMap::default() };
        let mut pending = BTreeMap::new();
        let (mut found, mut crowded) = (0, FEW);
        loop {
            for way in self.ways.drain(..) {
                found += 1;
                pending.insert((way.zone.lowest(SINCE), found), way);
            }
            let Some(((now, _), way)) = pending.pop_first() else { break };
            if matches!(passage, Passage::Until(_)) && kept.ways.len() > crowded {
                kept.drop_before(now);
                crowded = FEW.max(2 * kept.ways.len());
            }
            if kept.ways.len() > most || found > most.saturating_mul(TURNOVER) {
                return Err(TooLarge);
            }
            let Some(way) = wait(graph, way, passage)? else { continue };
            let Some(way) = kept.add(way, L::MERGES) else { continue };
            let mut lists = vec![graph.own(way.node)?];
            for &stimulus in ledger.stimuli() {
                for arguments in graph.arguments(way.node, stimulus, &[])? {
                    lists.push(graph.stimulated(way.node, stimulus, &arguments)?);
                }
            }
            for edge in lists.iter().flat_map(|edges| edges.iter()) {
                if ledger.hides(edge) {
                    self.follow(graph, ledger, way, edge)?;
                }
            }
        }
        Ok(Self { ways: kept.ways, ..self })
    }

    /// The ways at the end of the passage.
    pub fn arrived(&self, passage: Passage) -> Vec<Way<K>> {
        let Passage::Until(end) = passage else { return self.ways.clone() };
        let at_end = |way: &Way<K>| {
            Some(Way { zone: way.zone.clone().at_least(SINCE, end)?, ..way.clone() })
        };
        self.ways.iter().filter_map(at_end).collect()
    }

    fn take<L: Ledger<Key = K>>(
        &mut self,
        graph: &Graph,
        ledger: &mut L,
        from: Option<NodeId>,
        edge: &Edge,
        (zone, key, marks): (&Zone, &K, &BTreeSet<u32>),
    ) -> Result<(), TooLarge> {
        let Some(zone) = edge.carry(zone) else { return Ok(()) };
        match edge.target {
            Ok(node) => {
                let mut way = Way { node, zone, key: key.clone(), marks: marks.clone() };
                ledger.book(graph, from, edge, &mut way)?;
                self.ways.push(way);
            }
            Err(violation) => {
                ledger.book_violation(graph, edge, key);
                self.violation.get_or_insert(violation);
            }
        }
        Ok(())
    }
}

/// Lets as much time pass as may pass with no step.
fn wait<K>(graph: &mut Graph, way: Way<K>, passage: Passage) -> Result<Option<Way<K>>, TooLarge> {
    let Way { node, zone, key, marks } = way;
    let stands = passage == Passage::None || graph.is_busy(node)?;
    let zone = if stands { Some(zone) } else { graph[node].confine(zone.elapse(), 0) };
    let zone = match passage {
        Passage::Until(end) => zone.and_then(|zone| zone.at_most(SINCE, end)),
        Passage::Unmeasured => zone.map(Zone::unmeasured),
        Passage::None | Passage::Measured => zone,
    };
    Ok(zone.map(|zone| Way { node, zone, key, marks }))
}

/// The ways that have been followed, in the order in which they were found.
struct Kept<K> {
    ways: Vec<Way<K>>,
    places: FxHashMap<(NodeId, K), Vec<usize>>,
}

impl<K: Clone + Eq + Hash> Kept<K> {
    /// The way that has to be followed now, unless the new one adds nothing.
    fn add(&mut self, way: Way<K>, merges: bool) -> Option<&Way<K>> {
        let alike = self.places.entry((way.node, way.key.clone())).or_default();
        let mut around = alike.iter().copied().filter(|&it| self.ways[it].zone.includes(&way.zone));
        if !merges {
            if around.any(|it| self.ways[it].marks.is_superset(&way.marks)) {
                return None;
            }
        } else if let Some(it) = around.next() {
            let before = self.ways[it].marks.len();
            self.ways[it].marks.retain(|mark| way.marks.contains(mark));
            return Some(&self.ways[it]).filter(|merged| merged.marks.len() < before);
        }
        alike.push(self.ways.len());
        self.ways.push(way);
        self.ways.last()
    }

    fn drop_before(&mut self, now: Ticks) {
        self.ways.retain(|way| way.zone.highest(SINCE) >= now);
        self.places.clear();
        for (at, way) in self.ways.iter().enumerate() {
            self.places.entry((way.node, way.key.clone())).or_default().push(at);
        }
    }
}
