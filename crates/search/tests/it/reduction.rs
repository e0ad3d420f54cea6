//! What a search does with a reduction.

use std::cmp::Ordering;

use veristate_search::*;

/// Wheels that each go round by themselves, one to a word. Each raises its goal at its last position.
#[derive(Clone)]
struct Wheels {
    shape: Shape,
    positions: u64,
    sorts: bool,
    prefers_first: bool,
}

impl Wheels {
    fn new(count: usize, positions: u64) -> Self {
        let mut shape = Shape::opaque(count, 0);
        shape.groups.extend(
            (0..count as u32).map(|it| Group { parts: vec![PartId(it)], ..Group::default() }),
        );
        Self { shape, positions, sorts: false, prefers_first: false }
    }

    fn search(&self, threads: usize) -> FirstPass {
        first_pass(self, &Limits { threads, ..Limits::default() }, AfterError::KeepGoing, &|_| {
            false
        })
    }
}

impl NextState for Wheels {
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

    fn reduction(&self) -> Option<&dyn Reduction> {
        Some(self)
    }
}

impl Worker for Wheels {
    fn expand(
        &mut self,
        GroupId(wheel): GroupId,
        from: &States,
        _: &GoalSet,
        into: &mut Successors,
    ) -> Result<(), Stop> {
        for (source, mut state) in (0..).zip(from.iter().map(<[u64]>::to_vec)) {
            state[wheel as usize] = (state[wheel as usize] + 1) % self.positions;
            into.raised.extend((state[wheel as usize] == 0).then_some((source, GoalId(wheel))));
            into.push(source, &state);
        }
        Ok(())
    }
}

impl Reduction for Wheels {
    fn merges_states(&self) -> bool {
        self.sorts
    }

    fn canonicalize(&self, states: &mut States) {
        states.words_mut().chunks_mut(self.shape.words).for_each(<[u64]>::sort_unstable);
    }

    fn puts_off_groups(&self) -> bool {
        self.prefers_first
    }

    fn put_off(&self, _: &States, put_off: &mut [bool]) {
        put_off.chunks_mut(self.shape.groups.len()).for_each(|flags| flags[1..].fill(true));
    }
}

#[test]
fn only_canonical_states_are_stored() {
    let wheels = Wheels { sorts: true, ..Wheels::new(3, 10) };
    let pass = wheels.search(1);
    assert_eq!(pass.states, 12 * 11 * 10 / 6);
    let Raised::At(witness) = &pass.raised[&GoalId(1)] else { panic!("it takes steps") };
    let path = &paths(&wheels, &Limits::default(), &[witness]).unwrap()[0];
    assert_eq!((path.len(), path.get(18)), (19, &[0, 9, 9][..]));
    assert!(path.iter().all(<[u64]>::is_sorted));
}

#[test]
fn a_cycle_puts_no_group_off_for_ever() {
    let pass = Wheels { prefers_first: true, ..Wheels::new(2, 5) }.search(1);
    assert_eq!(Vec::from_iter(pass.raised.into_keys()), [GoalId(0), GoalId(1)]);
    assert!(pass.steps < 2 * pass.states, "no step was spared");
}

#[test]
fn what_is_put_off_does_not_depend_on_threads() {
    let wheels = Wheels { prefers_first: true, ..Wheels::new(9, 3) };
    let [one, three] = [1, 3].map(|threads| wheels.search(threads));
    assert_eq!((one.states, one.steps, one.raised), (three.states, three.steps, three.raised));
}
