//! The scheduler: all orders in which the branches of a paused step can act.
//!
//! The states at which a step pauses form a graph, in which equal ones are merged. It is walked depth
//! first, so that a step that comes round to one of them again shows as a `livelock`.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use veristate_model::checked::Value;
use veristate_model::run::{Fact, Violation};

use crate::record::{Line, Record};
use crate::{CAREFUL, End, Executor, IN_DOUBT, Path, Program, RuleId, RuleKind, Slots, Storage};

/// How many paths are taken between two questions to the caller's patience.
const PATIENCE_INTERVAL: usize = 1024;

/// Asked now and then in a long step, with about how many bytes it holds: false gives it up.
pub type Patience<'a> = &'a mut dyn FnMut(usize) -> bool;

/// The steps of a state were given up before all were found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Abandoned;

/// A step as the scheduler leaves it.
pub(crate) struct Ending {
    pub outcome: Result<Slots, Violation>,
    pub record: Record,
    /// Facts of the step as a whole, which no mark shows.
    pub facts: Vec<Fact>,
}

pub(crate) struct Schedules<'p> {
    program: &'p Program,
    rule: RuleId,
    labelled: bool,
    /// The first is the state before the step.
    nodes: Vec<Node>,
    known: FxHashMap<(Key, LogId), usize>,
    /// A trie of logs: each is a shorter one and a line. 0 is the empty log.
    logs: FxHashMap<(LogId, Line), LogId>,
    /// Successors, numbered without regard to logs or to the order of completion events.
    results: FxHashMap<Key, usize>,
    /// For each fact, with each log, an edge that shows it on the way to a successor.
    detours: Vec<(usize, Edge)>,
    on_detours: FxHashSet<(Fact, LogId)>,
    /// Edges that were closed before it was known whether they lead to a successor, as on a cycle.
    undecided: Vec<(usize, Edge)>,
    livelock: Option<Record>,
    order_matters: bool,
    in_doubt: bool,
    paths: usize,
    bytes: usize,
}

type LogId = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Paused(Rc<[u8]>),
    Done(Rc<[u8]>),
    Failed(Violation),
}

struct Node {
    key: Key,
    log: LogId,
    /// The node from which it was first reached, and how.
    arrival: Option<(usize, Record)>,
    /// A first edge towards a successor, unless it is one or none can be reached.
    onward: Option<Edge>,
    /// The successors that branches alone can reach from here, sorted. `None` until it is explored.
    results: Option<Rc<[usize]>>,
}

#[derive(Clone)]
struct Edge {
    rule: RuleId,
    to: usize,
    record: Record,
}

impl<'p> Schedules<'p> {
    pub(crate) fn new(program: &'p Program, rule: RuleId, labelled: bool) -> Self {
        Self {
            program,
            rule,
            labelled,
            nodes: Vec::new(),
            known: FxHashMap::default(),
            logs: FxHashMap::default(),
            results: FxHashMap::default(),
            detours: Vec::new(),
            on_detours: FxHashSet::default(),
            undecided: Vec::new(),
            livelock: None,
            order_matters: false,
            in_doubt: false,
            paths: 0,
            bytes: 0,
        }
    }

    /// Every way for the step to end.
    pub(crate) fn explore(
        mut self,
        executor: &mut impl Executor,
        slots: &[Value],
        patience: Patience<'_>,
    ) -> Result<Vec<Ending>, Abandoned> {
        let scheduler = &self.program.objects[self.program.rules[self.rule].object].scheduler;
        if scheduler.is_empty() {
            return self.without_pauses(executor, slots, patience);
        }
        let key = Key::Paused(Rc::new([]));
        self.nodes.push(Node { key, log: 0, arrival: None, onward: None, results: None });
        let mut stack = vec![(0, self.edges(0, &[self.rule], executor, slots, patience)?, 0)];
        let mut on_stack = FxHashMap::default();
        while let Some((node, edges, next)) = stack.last_mut().filter(|_| !self.in_doubt) {
            let Some(to) = edges.get(*next).map(|edge| edge.to) else {
                on_stack.remove(&self.nodes[*node].key);
                self.close(*node, std::mem::take(edges));
                stack.pop();
                continue;
            };
            *next += 1;
            let key = self.nodes[to].key.clone();
            let Key::Paused(packed) = &key else { continue };
            if let Some(&earlier) = on_stack.get(&key) {
                // Round after round would make ever longer logs, so a round adds none.
                edges[*next - 1].to = earlier;
                // The semantics remembers more than a program does, and may need a second round to repeat itself.
                let taken =
                    stack.iter().chain(stack.iter().skip_while(|(node, ..)| *node != earlier));
                self.livelock.get_or_insert_with(|| {
                    join(taken.map(|(_, edges, next)| &edges[next - 1].record))
                });
            } else if self.nodes[to].results.is_none() {
                let slots = self.unpack(packed);
                stack.push((to, self.edges(to, scheduler, executor, &slots, patience)?, 0));
                on_stack.insert(key, to);
            }
        }
        if let Some(care) = self.care().filter(|_| self.in_doubt) {
            let mut slots = slots.to_vec();
            slots[care] = CAREFUL;
            return Self::new(self.program, self.rule, self.labelled)
                .explore(executor, &slots, patience);
        }
        Ok(self.endings())
    }

    fn care(&self) -> Option<usize> {
        self.program.objects[self.program.rules[self.rule].object].care.map(|slot| slot.0 as usize)
    }

    fn without_pauses(
        mut self,
        executor: &mut impl Executor,
        slots: &[Value],
        patience: Patience<'_>,
    ) -> Result<Vec<Ending>, Abandoned> {
        let mut endings = Vec::new();
        self.run(executor, self.rule, slots, patience, |_, path, record| {
            let outcome = match path.end {
                End::Failed(violation) => Err(violation),
                End::Done => Ok(path.slots.to_vec()),
                End::Paused => unreachable!("only an object with a scheduler pauses"),
            };
            endings.push(Ending { outcome, record, facts: Vec::new() });
        })?;
        Ok(endings)
    }

    fn run(
        &mut self,
        executor: &mut impl Executor,
        rule: RuleId,
        slots: &[Value],
        patience: Patience<'_>,
        mut each: impl FnMut(&mut Self, &Path<'_>, Record),
    ) -> Result<(), Abandoned> {
        let mut patient = true;
        executor.run(self.program.rules[rule].procedure, slots, &mut |path| {
            let record = Record::of(self.program, &path, self.labelled);
            if path.end == End::Done {
                self.bytes += size_of_val(path.slots) + record.len() * size_of::<Line>();
            }
            each(self, &path, record);
            self.paths += 1;
            patient = !self.paths.is_multiple_of(PATIENCE_INTERVAL) || patience(self.bytes);
            patient
        });
        if patient { Ok(()) } else { Err(Abandoned) }
    }

    fn edges(
        &mut self,
        from: usize,
        rules: &[RuleId],
        executor: &mut impl Executor,
        slots: &[Value],
        patience: Patience<'_>,
    ) -> Result<Vec<Edge>, Abandoned> {
        let mut edges = Vec::new();
        for &rule in rules {
            self.run(executor, rule, slots, patience, |this, path, record| {
                edges.push(Edge { rule, to: this.arrive(from, path, &record), record });
            })?;
        }
        Ok(edges)
    }

    /// The node at which `path` ends.
    fn arrive(&mut self, from: usize, path: &Path<'_>, record: &Record) -> usize {
        self.in_doubt |= self.care().is_some_and(|care| path.slots[care] == IN_DOUBT);
        let mut log = self.nodes[from].log;
        for line in record.log() {
            let fresh = self.logs.len() + 1;
            log = *self.logs.entry((log, line.clone())).or_insert(fresh);
        }
        let key = match path.end {
            End::Paused => Key::Paused(self.pack(path.slots, |_| true)),
            End::Done => Key::Done(self.pack(path.slots, |kept| kept != Storage::Transient)),
            End::Failed(violation) => Key::Failed(violation),
        };
        let fresh = self.nodes.len();
        let node = *self.known.entry((key.clone(), log)).or_insert(fresh);
        if node == fresh {
            let results = match path.end {
                End::Paused => None,
                End::Done => Some(Rc::from([self.result(path.slots)])),
                End::Failed(_) => Some(Rc::from([])),
            };
            self.bytes +=
                path.slots.len() + 3 * size_of::<Node>() + 2 * record.len() * size_of::<Line>();
            let arrival = Some((from, record.clone()));
            self.nodes.push(Node { key, log, arrival, onward: None, results });
        }
        node
    }

    /// The number of a successor, for `region-order`.
    fn result(&mut self, slots: &[Value]) -> usize {
        let mut slots = slots.to_vec();
        if let Some(queue) = self.program.objects[self.program.rules[self.rule].object].completions
        {
            slots[self.program.queues[queue].range()].sort_unstable();
        }
        let key = Key::Done(self.pack(&slots, |kept| kept == Storage::Stored));
        let fresh = self.results.len();
        *self.results.entry(key).or_insert(fresh)
    }

    /// Sums up a node whose edges have all been explored.
    fn close(&mut self, node: usize, edges: Vec<Edge>) {
        let is_branch = |edge: &Edge| self.program.rules[edge.rule].kind == RuleKind::Branch;
        let mut reached: Option<Rc<[usize]>> = None;
        for turn in edges.chunk_by(|a, b| a.rule == b.rule).filter(|turn| is_branch(&turn[0])) {
            let of_turn =
                union(turn.iter().filter_map(|edge| self.nodes[edge.to].results.as_ref()));
            self.order_matters |= *reached.get_or_insert_with(|| of_turn.clone()) != of_turn;
        }
        self.nodes[node].results = Some(reached.unwrap_or_else(|| Rc::from([])));
        edges.into_iter().for_each(|edge| self.credit(node, edge));
    }

    /// Counts the facts of an edge, if it leads to a successor.
    fn credit(&mut self, from: usize, edge: Edge) {
        if !self.ends_well(edge.to) {
            self.undecided.extend(self.livelock.is_some().then_some((from, edge)));
            return;
        }
        self.nodes[from].onward.get_or_insert_with(|| edge.clone());
        let known = self.on_detours.len();
        self.on_detours.extend(edge.record.facts().map(|fact| (fact, self.nodes[edge.to].log)));
        if self.on_detours.len() > known {
            self.detours.push((from, edge));
        }
    }

    fn ends_well(&self, node: usize) -> bool {
        matches!(self.nodes[node].key, Key::Done(_)) || self.nodes[node].onward.is_some()
    }

    /// One ending for each outcome, and one more for each fact that none of these shows.
    fn endings(mut self) -> Vec<Ending> {
        while self.undecided.iter().any(|(_, edge)| self.ends_well(edge.to)) {
            std::mem::take(&mut self.undecided)
                .into_iter()
                .rev()
                .for_each(|(from, edge)| self.credit(from, edge));
        }
        let object = self.program.rules[self.rule].object;
        let order_matters = self.order_matters && self.livelock.is_none();
        let facts = Vec::from_iter(order_matters.then_some(Fact::RegionOrder(object)));
        let mut endings = Vec::new();
        let mut shown = FxHashSet::default();
        for node in 0..self.nodes.len() {
            let Some(outcome) = self.outcome(node) else { continue };
            let record = self.record_to(node);
            shown.extend(
                record.facts().filter(|_| outcome.is_ok()).map(|it| (it, self.nodes[node].log)),
            );
            endings.push(Ending { outcome, record, facts: facts.clone() });
        }
        for (from, edge) in &self.detours {
            if edge.record.facts().all(|fact| shown.contains(&(fact, self.nodes[edge.to].log))) {
                continue;
            }
            let mut record = self.record_to(*from);
            let mut last = edge;
            for edge in
                std::iter::successors(Some(edge), |edge| self.nodes[edge.to].onward.as_ref())
            {
                record.append(&edge.record);
                last = edge;
            }
            shown.extend(record.facts().map(|fact| (fact, self.nodes[last.to].log)));
            let outcome = self.outcome(last.to).expect("onward edges lead to a successor");
            endings.push(Ending { outcome, record, facts: facts.clone() });
        }
        if let Some(record) = self.livelock.take() {
            endings.push(Ending { outcome: Err(Violation::Livelock(object)), record, facts });
        }
        endings
    }

    fn outcome(&self, node: usize) -> Option<Result<Slots, Violation>> {
        match &self.nodes[node].key {
            Key::Paused(_) => None,
            Key::Done(packed) => Some(Ok(self.unpack(packed))),
            Key::Failed(violation) => Some(Err(*violation)),
        }
    }

    fn record_to(&self, node: usize) -> Record {
        let arrival = |node: usize| self.nodes[node].arrival.as_ref();
        let back: Vec<_> =
            std::iter::successors(arrival(node), |(from, _)| arrival(*from)).collect();
        join(back.into_iter().rev().map(|(_, record)| record))
    }

    /// Seven bits to a byte, since nearly all values are small.
    fn pack(&self, slots: &[Value], keep: impl Fn(Storage) -> bool) -> Rc<[u8]> {
        let mut bytes = Vec::with_capacity(slots.len());
        for (slot, &value) in self.program.slots.values().zip(slots) {
            let mut rest = if keep(slot.storage) { value.abs_diff(slot.low) } else { 0 };
            while rest >= 0x80 {
                bytes.push(rest as u8 | 0x80);
                rest >>= 7;
            }
            bytes.push(rest as u8);
        }
        bytes.into()
    }

    fn unpack(&self, packed: &[u8]) -> Slots {
        let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |n, b| n << 7 | u64::from(b & 0x7f));
        let numbers = packed.split_inclusive(|byte| byte & 0x80 == 0).map(number);
        self.program
            .slots
            .values()
            .zip(numbers)
            .map(|(s, n)| s.low.wrapping_add_unsigned(n))
            .collect()
    }
}

fn join<'a>(records: impl Iterator<Item = &'a Record>) -> Record {
    let mut whole = Record::default();
    records.for_each(|record| whole.append(record));
    whole
}

fn union<'a>(sets: impl Iterator<Item = &'a Rc<[usize]>>) -> Rc<[usize]> {
    let sets: Vec<_> = sets.collect();
    if let [only] = sets[..] {
        return only.clone();
    }
    let mut all: Vec<usize> = sets.iter().flat_map(|set| set.iter().copied()).collect();
    all.sort_unstable();
    all.dedup();
    all.into()
}
