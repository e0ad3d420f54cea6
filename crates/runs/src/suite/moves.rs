//! What a tester can do wherever the system is at rest, and the runs that follow.
//!
//! It sends only what the model's environment could send there, so a signal that fires nothing is no
//! move. Nor is anything that can end in a violation. A tick is the model's unit.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use veristate_model::arena::IdMap;
use veristate_model::checked::{CheckedModel, UnknownId, Value};
use veristate_model::run::{Message, Snapshot};
use veristate_semantics::System;

use super::goal::{Goal, Goals, Open};
use super::{Action, Cover};
use crate::TooLarge;
use crate::closure::{Ledger, Passage, Reach, Way};
use crate::graph::{Edge, Graph, NodeId};
use crate::requirement::Requirements;
use crate::zone::{TIMERS, Zone};

veristate_model::id!(RestId);

/// Where every test begins: before the start.
pub const UNBORN: RestId = RestId(0);

/// The most lines that one step of a test may log.
const MOST_LINES: usize = 1000;
/// The most ways that one step of a test may go.
const MOST_WAYS: usize = 20_000;
/// How many moves of `semantics` may be made for each state of the limit.
const MOVES_PER_STATE: u64 = 50;

/// An action, and one run from there until the system is at rest.
pub struct Move {
    pub action: Action,
    pub assumed: BTreeMap<UnknownId, bool>,
    pub target: RestId,
    pub log: Vec<String>,
    pub goals: BTreeSet<u32>,
    /// Under its assumptions, the action has no other outcome.
    pub is_certain: bool,
}

pub struct Moves<'m> {
    pub graph: Graph<'m>,
    pub goals: Goals<'m>,
    /// The limit on states.
    pub most: usize,
    /// Some moves were left out for a limit.
    pub is_cut_short: bool,
    /// The goals on the actions that were left out because they may not come to rest.
    pub unsettled: Option<BTreeSet<u32>>,
    rests: IdMap<RestId, Option<Rc<Rest>>>,
    ids: FxHashMap<Rc<Rest>, RestId>,
    known: FxHashMap<RestId, Vec<Rc<Move>>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Rest {
    node: NodeId,
    zone: Zone,
    open: Open,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Account {
    log: Vec<String>,
    open: Open,
    /// `None` for a condition that went both ways.
    decided: BTreeMap<UnknownId, Option<bool>>,
}

impl Ledger for Goals<'_> {
    type Key = Account;
    const MERGES: bool = false;

    fn book(
        &mut self,
        graph: &Graph,
        from: Option<NodeId>,
        edge: &Edge,
        way: &mut Way<Account>,
    ) -> Result<(), TooLarge> {
        way.marks.extend(self.covered(graph, edge, &mut way.key.open));
        way.marks.extend(from.into_iter().flat_map(|from| self.extras(graph, from, edge)));
        for &(unknown, value) in &edge.story.decided {
            way.key.decided.entry(unknown).or_insert(Some(value)).take_if(|it| *it != value);
        }
        extend_log(&mut way.key.log, edge)
    }
}

impl<'m> Moves<'m> {
    pub fn new(model: &'m CheckedModel, cover: Cover, most: usize) -> Self {
        Self {
            graph: Graph::new(System::new(model).with_logs(), Requirements::default(), 1),
            goals: Goals::new(model, cover),
            most,
            is_cut_short: false,
            unsettled: None,
            rests: [None].into_iter().collect(),
            ids: FxHashMap::default(),
            known: FxHashMap::default(),
        }
    }

    /// What a test sees of the system at the end of a move.
    pub fn seen_after(&self, taken: &Move) -> Snapshot {
        let rest = self.rests[taken.target].as_ref().expect("no move leads to before the start");
        seen(&self.graph, rest.node)
    }

    /// The moves from there. `None` if they are not known yet, and `most` states have been looked at.
    pub fn from(&mut self, at: RestId, most: usize) -> Option<Vec<Rc<Move>>> {
        if let Some(known) = self.known.get(&at) {
            return Some(known.clone());
        }
        if self.known.len() > most || self.graph.moves > MOVES_PER_STATE.saturating_mul(most as u64)
        {
            return None;
        }
        let mut moves = Vec::new();
        let complete = match self.rests[at].clone() {
            None => Reach::start(&mut self.graph, &mut self.goals)
                .and_then(|reach| self.add(&mut moves, Action::Start, reach)),
            Some(rest) => {
                let key = Account { open: rest.open.clone(), ..Account::default() };
                let way = Way { node: rest.node, zone: rest.zone.clone(), key, marks: [].into() };
                self.sends(&mut moves, &way).and(self.waits(&mut moves, &way))
            }
        };
        self.is_cut_short |= complete.is_err();
        Some(self.known.entry(at).or_insert(moves).clone())
    }

    fn sends(&mut self, moves: &mut Vec<Rc<Move>>, way: &Way<Account>) -> Result<(), TooLarge> {
        let mut complete = Ok(());
        for (id, stimulus) in self.graph.model().environment.iter() {
            let lists =
                self.graph.arguments(way.node, id, &[]).inspect_err(|&it| complete = Err(it));
            for arguments in lists.unwrap_or_default() {
                let mut reach = Reach::from(Vec::new());
                for edge in self.graph.stimulated(way.node, id, &arguments)?.iter() {
                    reach.follow(&self.graph, &mut self.goals, way, edge)?;
                }
                let message = Message { event: stimulus.event, arguments };
                let state = self.graph.state(way.node);
                if self.graph.system.post(state, stimulus.target, message.clone()).is_ok() {
                    let action = Action::Send(stimulus.target, message);
                    complete = complete.and(self.add(moves, action, reach));
                }
            }
        }
        complete
    }

    /// For each timer: until it must have expired, and until just before it may.
    fn waits(&mut self, moves: &mut Vec<Rc<Move>>, way: &Way<Account>) -> Result<(), TooLarge> {
        let mut lengths: BTreeMap<_, BTreeSet<u32>> = BTreeMap::new();
        for (clock, timer) in (TIMERS..).zip(&self.graph[way.node].clocks) {
            lengths.entry(timer.high - way.zone.lowest(clock)).or_default();
            let early = lengths.entry(timer.low - way.zone.highest(clock) - 1).or_default();
            early.insert(self.goals.number(Goal::JustBefore(timer.owner)));
        }
        let mut complete = Ok(());
        for (length, marks) in lengths.split_off(&1) {
            let reach = Reach::from(vec![Way { marks, ..way.clone() }]);
            complete = complete.and(self.add(moves, Action::Wait(length as Value), reach));
        }
        complete
    }

    /// Adds a move for each run that an action has begun.
    fn add(
        &mut self,
        moves: &mut Vec<Rc<Move>>,
        action: Action,
        begun: Reach<Account>,
    ) -> Result<(), TooLarge> {
        let (reach, ways) = settle(&mut self.graph, &mut self.goals, &action, begun)?;
        let marks = |ways: &[Way<Account>]| {
            BTreeSet::from_iter(ways.iter().flat_map(|way| &way.marks).copied())
        };
        if reach.violation.is_some() || (ways.is_empty() && !reach.ways.is_empty()) {
            self.unsettled.get_or_insert_default().extend(marks(&reach.ways));
            return Ok(());
        }
        // Some runs may come to rest, and others not.
        for &restless in marks(&reach.ways).difference(&marks(&ways)) {
            self.unsettled.get_or_insert_default().insert(restless);
        }
        let mut outcomes: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for Way { node, key, .. } in &ways {
            outcomes
                .entry(key.decided.clone())
                .or_default()
                .insert((seen(&self.graph, *node), key.log.clone()));
        }
        for mut way in ways {
            self.goals.rest(&self.graph, &mut way);
            let Way { node, zone, key: Account { log, open, decided }, marks } = way;
            let assumed: BTreeMap<_, _> =
                decided.iter().filter_map(|(&id, &value)| Some((id, value?))).collect();
            let agrees = |other: &BTreeMap<_, Option<bool>>| {
                assumed.iter().all(|(id, &value)| other.get(id).is_none_or(|it| *it == Some(value)))
            };
            let mut possible = outcomes.iter().filter(|it| agrees(it.0)).flat_map(|it| it.1);
            let first = possible.next();
            let is_certain = possible.all(|other| Some(other) == first);
            let rest = self.ids.entry(Rc::new(Rest { node, zone, open }));
            let target = *rest.or_insert_with_key(|rest| self.rests.push(Some(rest.clone())));
            let action = action.clone();
            moves.push(Rc::new(Move { action, assumed, target, log, goals: marks, is_certain }));
        }
        Ok(())
    }
}

type Settled<K> = (Reach<K>, Vec<Way<K>>);

/// Follows the runs that an action has begun. Gives all their ways, and those at which the system is
/// at rest: it has no step to take at once, and no timer is due.
pub fn settle<L: Ledger>(
    graph: &mut Graph,
    ledger: &mut L,
    action: &Action,
    begun: Reach<L::Key>,
) -> Result<Settled<L::Key>, TooLarge> {
    let passage = match action {
        Action::Wait(length) => Passage::Until((*length).into()),
        Action::Start | Action::Send(..) => Passage::None,
    };
    let reach = begun.close(graph, ledger, passage, MOST_WAYS)?;
    let mut resting = Vec::new();
    for way in reach.arrived(passage) {
        if !graph.is_busy(way.node)?
            && let Some(zone) = graph[way.node].confine(way.zone.measured_from_now(), 1)
        {
            resting.push(Way { zone, ..way });
        }
    }
    Ok((reach, resting))
}

pub fn seen(graph: &Graph, node: NodeId) -> Snapshot {
    Snapshot { pools: IdMap::default(), ..graph.state(node).snapshot() }
}

pub fn extend_log(log: &mut Vec<String>, edge: &Edge) -> Result<(), TooLarge> {
    log.extend_from_slice(&edge.story.log);
    if log.len() > MOST_LINES { Err(TooLarge) } else { Ok(()) }
}
