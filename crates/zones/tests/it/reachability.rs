//! The search with inclusion answers to the search in whole units.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use veristate_search::{AfterError, GoalId, Limits, Raised, Stop};
use veristate_zones::*;

use crate::automaton::{Automaton, step_to};

fn search(automaton: &Automaton, limits: Limits) -> Exploration {
    explore(automaton, &limits, AfterError::KeepGoing, &|_| false)
}

fn depths(found: &Exploration) -> BTreeMap<GoalId, usize> {
    let depth = |raised: &Raised| match raised {
        Raised::At(witness) => witness.level,
        Raised::AtStart => unreachable!("the start raises nothing"),
    };
    found.pass.raised.iter().map(|(&goal, raised)| (goal, depth(raised))).collect()
}

#[test]
fn goals_are_met_at_the_depths_at_which_whole_units_meet_them() {
    for seed in 0..1500 {
        let automaton = Automaton::random(seed, 1);
        let mut expected = BTreeMap::new();
        for (point, depth) in automaton.points() {
            let raised = automaton.0[point.0].raised.iter();
            for &(_, goal) in raised.filter(|it| automaton.holds(&point, it.0)) {
                expected.entry(goal).and_modify(|it| *it = depth.min(*it)).or_insert(depth);
            }
        }
        assert_eq!(depths(&search(&automaton, Limits::default())), expected, "seed {seed}");
    }
}

#[test]
fn a_path_can_be_taken_at_the_times_of_its_timetable() {
    for seed in 0..300 {
        let automaton = Automaton::random(seed, 1);
        let found = search(&automaton, Limits::default());
        for (goal, depth) in depths(&found) {
            let Path { hops, guard, times: Timetable(times) } = found.path(goal);
            assert_eq!(hops.len(), depth + 1, "seed {seed}");
            let mut point = automaton.wait(&automaton.start_point(), times[1]).unwrap();
            for (hop, stay) in hops.iter().zip(times.windows(2)).skip(1) {
                point = automaton.take(&point, &hop.timing, &hop.target).expect("the guard holds");
                point = automaton.wait(&point, stay[1] - stay[0]).expect("time can pass");
            }
            assert!(automaton.holds(&point, guard), "seed {seed}");
        }
    }
}

#[test]
fn the_size_of_the_constants_changes_nothing() {
    // The first three take constants to the very end of what an entry of each width serves.
    for scale in [4095 / 6, (i32::MAX / 8 / 6).into(), ENDLESS / 6, 1000, 1_000_000] {
        for seed in 0..200 {
            let [small, large] =
                [1, scale].map(|it| search(&Automaton::random(seed, it), Limits::default()));
            assert_eq!(small.pass.raised, large.pass.raised, "seed {seed}, scale {scale}");
            assert_eq!(small.pass.states, large.pass.states, "seed {seed}, scale {scale}");
        }
    }
}

/// One location, in which timers with these intervals start again whenever they end.
fn metronomes(intervals: &[(Time, Time)]) -> Automaton {
    let clock = |(id, &(low, high))| Clock { id: ClockId(id), low, high: High::Deadline(high) };
    let clocks: Vec<Clock> = (0..).zip(intervals).map(clock).collect();
    let step = |own: &Clock| {
        let carried = clocks.iter().filter(|it| it.id != own.id).map(|it| (it.id, it.id)).collect();
        let timing = Timing { guard: Guard::AtLeast(own.id, own.low), carried };
        step_to(0, timing)
    };
    let steps = clocks.iter().map(step).collect();
    Automaton(vec![Location {
        frame: Frame { clocks, ..Frame::default() },
        steps,
        raised: Vec::new(),
    }])
}

#[test]
fn threads_change_nothing() {
    let automaton = metronomes(&[(5, 5); 9]);
    let [one, three] =
        [1, 3].map(|threads| search(&automaton, Limits { threads, ..Limits::default() }));
    // Any of the timers, but not all, have ended in this period.
    assert_eq!(one.pass.states, 511);
    assert_eq!((one.pass.states, one.pass.steps), (three.pass.states, three.pass.steps));
}

#[test]
fn twins_count_in_any_order() {
    let mut automaton = metronomes(&[(5, 5); 9]);
    let twins = |at: u32| Twins { swap: at as usize, clocks: vec![[at, at + 1].map(ClockId)] };
    automaton.0[0].frame.twins = (0..8).map(twins).collect();
    assert_eq!(search(&automaton, Limits::default()).pass.states, 9);
}

#[test]
fn each_limit_ends_the_search_and_is_named() {
    let automaton = metronomes(&[(1, 1), (1_000_000_000, 1_000_000_000)]);
    let (none, interrupt) = (Limits::default(), AtomicBool::new(true));
    for (limits, stop) in [
        (Limits { deadline: Some(Instant::now()), ..none }, Stop::Timeout),
        (Limits { interrupt: Some(&interrupt), ..none }, Stop::Interrupted),
        (Limits { memory: Some(1), ..none }, Stop::Memory),
    ] {
        assert_eq!(search(&automaton, limits).pass.stopped, Some(stop));
    }
}
