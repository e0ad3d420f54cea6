//! Sorts the symmetric objects of a packed state by their slots.
//!
//! No slot of a symmetric object depends on the order of the others, nor does whether a variable holds
//! its badge, so all states that swaps lead between are sorted to the same one.

use std::cell::LazyCell;
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;

use veristate_ir::{
    Bits, ConditionId, Layout, Position, Program, Renaming, SlotId, Swap, symmetric_classes,
};
use veristate_model::checked::Value;
use veristate_zones::{ClockId, Timing};

use crate::Context;
use crate::engine::{Goal, Move};

/// Swaps of one [`Symmetry`], by their positions, in the order in which they are made.
pub(crate) type Swaps = Vec<usize>;

#[derive(Default)]
pub(super) struct Symmetry {
    /// Each is of two neighbours in a class.
    swaps: Vec<(Swap, Fields)>,
    /// For each swap, the clocks that change places.
    clocks: Vec<Vec<[ClockId; 2]>>,
    /// The positions of the swaps of each class.
    classes: Vec<Range<usize>>,
}

impl Symmetry {
    /// Each swap leaves the conditions at the positions in `kept` as they are.
    pub fn new(context: &Context, program: &Program, layout: &Layout, kept: &[usize]) -> Self {
        // If a limit is reached here, the search is about to report it.
        let start = LazyCell::new(|| {
            context.backend.stepper().moves(None, &context.limits).ok().map(Start::of)
        });
        let keeps_start = |swap: &Swap| {
            kept.iter().map(|&it| Goal::Condition(it)).all(|it| counterpart(swap, it) == it)
                && context.limits.check_time().is_ok()
                && start.as_ref().is_some_and(|start| start.is_kept_by(swap, layout))
        };
        let mut symmetry = Self::default();
        for class in symmetric_classes(context.model, program, keeps_start) {
            let first = symmetry.swaps.len();
            for swap in class {
                let fields = Fields::of(&swap, layout);
                symmetry.clocks.push(clock_pairs(&swap, program));
                symmetry.swaps.push((swap, fields));
            }
            symmetry.classes.push(first..symmetry.swaps.len());
        }
        symmetry
    }

    pub fn is_empty(&self) -> bool {
        self.swaps.is_empty()
    }

    /// Tells `note` of each swap that it makes. A step moves few objects, so it sorts by insertion.
    pub fn sort(&self, state: &mut [u64], mut note: impl FnMut(usize)) {
        for class in &self.classes {
            for last in class.clone() {
                for at in (class.start..last + 1).rev() {
                    let fields = &self.swaps[at].1;
                    if fields.order(state).is_le() {
                        break;
                    }
                    fields.exchange(state);
                    note(at);
                }
            }
        }
    }

    pub fn apply(&self, swaps: &Swaps, state: &mut [u64]) {
        swaps.iter().for_each(|&at| self.swaps[at].1.exchange(state));
    }

    /// Turns a whole step: its source, its target and its clocks.
    pub fn apply_to_step(&self, swaps: &Swaps, target: &mut [u64], timing: &mut Timing) {
        self.apply(swaps, target);
        for &at in swaps {
            timing.swap_before(&self.clocks[at]);
            timing.swap_after(&self.clocks[at]);
        }
    }

    pub fn clocks(&self, swap: usize) -> &[[ClockId; 2]] {
        &self.clocks[swap]
    }

    /// The swaps that leave `state` as it is.
    pub fn ties(&self, state: &[u64]) -> impl Iterator<Item = usize> {
        (0..self.swaps.len()).filter(|&at| self.swaps[at].1.order(state).is_eq())
    }

    /// The fewest swaps that do what `swaps` do.
    pub fn shortened(&self, swaps: &[usize]) -> Swaps {
        let mut undoing = Swaps::new();
        for class in &self.classes {
            let mut members = Vec::from_iter(0..=class.len());
            let own = swaps.iter().filter(|at| class.contains(at)).map(|at| at - class.start);
            own.for_each(|at| members.swap(at, at + 1));
            while let Some(at) = members.windows(2).position(|pair| pair[0] > pair[1]) {
                members.swap(at, at + 1);
                undoing.push(class.start + at);
            }
        }
        undoing.into_iter().rev().collect()
    }

    /// `goal` and its counterparts, each with the swaps that lead to it.
    pub fn orbit(&self, goal: Goal) -> BTreeMap<Goal, Swaps> {
        let mut orbit = BTreeMap::from([(goal, Swaps::new())]);
        let mut pending = VecDeque::from([goal]);
        while let Some(from) = pending.pop_front() {
            for (at, (swap, _)) in self.swaps.iter().enumerate() {
                let to = counterpart(swap, from);
                if to != from && !orbit.contains_key(&to) {
                    orbit.insert(to, [&orbit[&from][..], &[at]].concat());
                    pending.push_back(to);
                }
            }
        }
        orbit
    }
}

/// The goal that the swapped state meets.
fn counterpart(swap: &Swap, goal: Goal) -> Goal {
    let condition = |index: usize| swap.condition(ConditionId(index as u32)).0 as usize;
    match goal {
        Goal::Violation(violation) => Goal::Violation(swap.violation(violation)),
        Goal::Fact(fact) => Goal::Fact(swap.fact(fact)),
        Goal::Condition(index) => Goal::Condition(condition(index)),
        Goal::FailedCondition(index, violation) => {
            Goal::FailedCondition(condition(index), swap.violation(violation))
        }
        Goal::Blocked(state) => Goal::Blocked(swap.vertex(state)),
    }
}

/// The clocks of the two objects, which have them in the same order.
fn clock_pairs(swap: &Swap, program: &Program) -> Vec<[ClockId; 2]> {
    let [first, second] = swap.objects.map(|object| {
        program.clocks.iter().filter(move |(_, it)| it.owner == object).map(|(id, _)| ClockId(id.0))
    });
    first.zip(second).map(<[_; 2]>::from).collect()
}

/// The initial states, and the goals on the way to them.
struct Start {
    states: BTreeSet<Vec<u64>>,
    goals: BTreeSet<Goal>,
}

impl Start {
    fn of(moves: Vec<Move>) -> Self {
        let goals = moves.iter().flat_map(|it| it.goals.iter().copied()).collect();
        Self { states: moves.into_iter().filter_map(|it| it.outcome.ok()).collect(), goals }
    }

    fn is_kept_by(&self, swap: &Swap, layout: &Layout) -> bool {
        let fields = Fields::of(swap, layout);
        let keeps_state = |state: &Vec<u64>| {
            let mut swapped = state.clone();
            fields.exchange(&mut swapped);
            self.states.contains(&swapped)
        };
        self.goals.iter().all(|&goal| self.goals.contains(&counterpart(swap, goal)))
            && self.states.iter().all(keeps_state)
    }
}

/// The bits of two objects, pair by pair. Later slots come first, as they do within a word, so the
/// order of two objects does not depend on which of their slots lie side by side.
struct Fields {
    own: Vec<[Bits; 2]>,
    /// Shared bits, with the number that stands for each object in them.
    badges: Vec<(Bits, [u64; 2])>,
}

impl Fields {
    fn of(swap: &Swap, layout: &Layout) -> Self {
        let mut fields: Vec<[Bits; 2]> = Vec::new();
        let pairs = swap.slot_pairs.iter().map(|&(a, b)| [a, b].map(|it| layout.positions[it]));
        for pair in pairs.filter(|pair| pair[0].part.is_some()).map(|it| it.map(|it| it.bits)) {
            let adjoins = |(low, high): (&Bits, &Bits)| {
                (low.word, low.shift + low.count) == (high.word, high.shift)
            };
            match fields.last_mut() {
                Some(last) if last.iter().zip(&pair).all(adjoins) => {
                    last.iter_mut().for_each(|bits| bits.count += pair[0].count);
                }
                _ => fields.push(pair),
            }
        }
        fields.reverse();
        let badge = |&(slot, values): &(SlotId, [Value; 2])| {
            let Position { bits, low, .. } = layout.positions[slot];
            (bits, values.map(|value| value.abs_diff(low)))
        };
        Self { own: fields, badges: swap.badges.iter().map(badge).collect() }
    }

    fn order(&self, state: &[u64]) -> Ordering {
        let own = self.own.iter().map(|[left, right]| left.read(state).cmp(&right.read(state)));
        let badges = self.badges.iter().map(|&(bits, [left, right])| {
            (bits.read(state) == left).cmp(&(bits.read(state) == right))
        });
        own.chain(badges).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }

    fn exchange(&self, state: &mut [u64]) {
        for [left, right] in &self.own {
            let difference = left.read(state) ^ right.read(state);
            state[left.word] ^= difference << left.shift;
            state[right.word] ^= difference << right.shift;
        }
        for (bits, pair) in &self.badges {
            if pair.contains(&bits.read(state)) {
                state[bits.word] ^= (pair[0] ^ pair[1]) << bits.shift;
            }
        }
    }
}
