//! The first pass and its paths, against a search that keeps every state and every level.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::AtomicBool;

use veristate_search::*;

/// Dials that each turn from 0 to `last`. One that turns past 2 also sets the next one back, if that
/// is further on. The last dial starts again only when no dial can turn.
#[derive(Clone)]
struct Dials {
    shape: Shape,
    last: u64,
    /// A dial's bits hold its position times this.
    scale: u64,
}

const AT_REST: GoalId = GoalId(0);

impl Dials {
    fn new(count: usize, last: u64, bits: u32) -> Self {
        let in_a_word = 64 / bits as usize;
        let part =
            |dial| Part { word: dial / in_a_word, shift: (dial % in_a_word) as u32 * bits, bits };
        let all = || (0..count as u32).map(PartId);
        let group = |own| Group {
            tier: 0,
            parts: vec![own],
            rare_parts: all().filter(|&id| id != own).collect(),
        };
        let mut groups: Vec<_> = all().map(group).collect();
        groups.push(Group { tier: 1, parts: all().collect(), rare_parts: Vec::new() });
        let parts = (0..count).map(part).collect();
        let shape = Shape { words: count.div_ceil(in_a_word), parts, groups };
        Self { shape, last, scale: part(0).limit() / last }
    }

    fn turned(&self, state: &[u64], dial: usize, position: u64) -> Vec<u64> {
        let (part, mut state) = (self.shape.parts[dial], state.to_vec());
        state[part.word] ^= (part.read(&state) ^ (position * self.scale)) << part.shift;
        state
    }

    fn step(&self, group: usize, source: u32, state: &[u64], into: &mut Successors) {
        let count = self.shape.parts.len();
        if group == count {
            into.raise(source, AT_REST);
            return into.push(source, &self.turned(state, count - 1, 0));
        }
        let position = |dial: usize| self.shape.parts[dial].read(state) / self.scale;
        let (own, next) = (position(group), (group + 1) % count);
        if own == self.last {
            into.raise(source, GoalId(1 + group as u32));
            return;
        }
        into.push(source, &self.turned(state, group, own + 1));
        if own == 2 {
            into.touch(PartId(next as u32));
            if position(next) > own {
                into.push(source, &self.turned(&self.turned(state, group, 3), next, 1));
            }
        }
    }

    fn steps(&self, state: &[u64]) -> Successors {
        let mut all = Successors::new(self.shape.words);
        for (index, group) in self.shape.groups.iter().enumerate() {
            if group.tier == 0 || all.states.is_empty() {
                self.step(index, 0, state, &mut all);
            }
        }
        all
    }
}

impl NextState for Dials {
    fn shape(&self) -> &Shape {
        &self.shape
    }

    fn initial(&self, _: &Limits, into: &mut Successors) -> Result<(), Stop> {
        into.push(0, &vec![0; self.shape.words]);
        Ok(())
    }

    fn worker<'a>(&'a self, _: Limits<'a>) -> Box<dyn Worker + 'a> {
        Box::new(self.clone())
    }

    fn compare(&self, left: &[u64], right: &[u64]) -> Ordering {
        left.cmp(right)
    }
}

impl Worker for Dials {
    fn expand(
        &mut self,
        group: GroupId,
        from: &States,
        _: &GoalSet,
        into: &mut Successors,
    ) -> Result<(), Stop> {
        (0..)
            .zip(from.iter())
            .for_each(|(source, state)| self.step(group.0 as usize, source, state, into));
        Ok(())
    }
}

/// What the search must find.
#[derive(Default)]
struct Expected {
    /// The least predecessor of each state in the level before its own.
    parents: BTreeMap<Vec<u64>, Option<Vec<u64>>>,
    steps: u64,
    raised: BTreeMap<GoalId, Raised>,
}

fn search_plainly(dials: &Dials) -> Expected {
    let mut found = Expected::default();
    let mut current = BTreeSet::from([vec![0; dials.shape.words]]);
    found.parents.insert(vec![0; dials.shape.words], None);
    for level in 0.. {
        for state in std::mem::take(&mut current) {
            let steps = dials.steps(&state);
            found.steps += steps.states.len() as u64;
            for &(_, goal) in &steps.raised {
                found
                    .raised
                    .entry(goal)
                    .or_insert(Raised::At(Witness { level, state: state.clone() }));
            }
            for successor in steps.states.iter() {
                found.parents.entry(successor.to_vec()).or_insert_with(|| {
                    current.insert(successor.to_vec());
                    Some(state.clone())
                });
            }
        }
        if current.is_empty() {
            break;
        }
    }
    found
}

fn agrees_with_a_plain_search(dials: &Dials) {
    let expected = search_plainly(dials);
    for threads in [1, 3] {
        let limits = Limits { threads, ..Limits::default() };
        let pass = first_pass(dials, &limits, AfterError::KeepGoing, &|_| true);
        assert_eq!((pass.states, pass.steps), (expected.parents.len() as u64, expected.steps));
        assert_eq!((pass.stopped, &pass.raised), (None, &expected.raised));
        let witnesses = pass.raised.values().map(|raised| match raised {
            Raised::At(witness) => witness,
            Raised::AtStart => panic!("nothing is raised at the start"),
        });
        let witnesses: Vec<_> = witnesses.collect();
        for (path, witness) in paths(dials, &limits, &witnesses).unwrap().iter().zip(&witnesses) {
            let back = std::iter::successors(Some(&witness.state), |state| {
                expected.parents[*state].as_ref()
            });
            assert!(path.iter().rev().eq(back.map(Vec::as_slice)));
        }
    }
}

#[test]
fn short_states_are_their_own_keys() {
    agrees_with_a_plain_search(&Dials::new(6, 5, 3));
}

#[test]
fn states_just_over_a_word_are_their_own_keys() {
    agrees_with_a_plain_search(&Dials::new(3, 20, 23));
    agrees_with_a_plain_search(&Dials::new(7, 3, 10));
}

#[test]
fn wide_states_are_numbered_by_parts() {
    agrees_with_a_plain_search(&Dials::new(6, 5, 50));
}

#[test]
fn failing_fast_ends_with_the_level_of_the_first_error() {
    let pass =
        first_pass(&Dials::new(2, 2, 8), &Limits::default(), AfterError::FailFast, &|_| true);
    assert_eq!((pass.stopped, pass.states), (Some(Stop::Error), 8));
    assert_eq!(Vec::from_iter(pass.raised.into_keys()), [GoalId(1), GoalId(2)]);
}

#[test]
fn an_error_in_the_last_level_leaves_the_search_complete() {
    let dials = Dials::new(2, 2, 8);
    let pass =
        first_pass(&dials, &Limits::default(), AfterError::FailFast, &|goal| goal == AT_REST);
    assert_eq!((pass.stopped, pass.states), (None, 9));
}

#[test]
fn an_interrupt_stops_the_search() {
    let limits = Limits { interrupt: Some(&AtomicBool::new(true)), ..Limits::default() };
    let pass = first_pass(&Dials::new(6, 5, 3), &limits, AfterError::KeepGoing, &|_| false);
    assert_eq!(pass.stopped, Some(Stop::Interrupted));
}

#[test]
fn a_search_out_of_memory_gives_a_sample_of_what_it_met() {
    let dials = Dials::new(12, 9, 40);
    let limits = Limits { memory: Some(1), ..Limits::default() };
    let pass = first_pass(&dials, &limits, AfterError::KeepGoing, &|_| false);
    assert_eq!(pass.stopped, Some(Stop::Memory));
    assert!(pass.sample.len() as u64 > pass.states.min(10_000) / 2);
    assert!(pass.sample.words().iter().all(|word| word % dials.scale == 0));
}
