use veristate_zones::*;

const TIMERS: [(Time, Time); 2] = [(2, 2), (3, 10)];

/// The start of two timers, and then the ends of some, each of which starts again.
fn stages(ends: &[u32]) -> Vec<Stage> {
    let clock = |(id, (low, high))| Clock { id: ClockId(id), low, high: High::Deadline(high) };
    let frame = Frame { clocks: (0..).zip(TIMERS).map(clock).collect(), ..Frame::default() };
    let timing = |&own: &u32| Timing {
        guard: Guard::AtLeast(ClockId(own), TIMERS[own as usize].0),
        carried: [(ClockId(1 - own), ClockId(1 - own))][..].into(),
    };
    let timings = std::iter::once(Timing::default()).chain(ends.iter().map(timing));
    timings.map(|timing| Stage { timing, frame: frame.clone() }).collect()
}

#[test]
fn each_step_is_as_early_as_later_ones_allow() {
    let times = |last| Timetable::of(&stages(&[0, 1, 0]), last).map(|it| it.0);
    assert_eq!(times(Guard::Always), Some(vec![0, 2, 3, 4, 4]));
    assert_eq!(times(Guard::Below(ClockId(1), 1)), Some(vec![0, 2, 4, 4, 4]));
    assert_eq!(times(Guard::AtLeast(ClockId(1), 3)), Some(vec![0, 2, 3, 4, 6]));
    assert_eq!(times(Guard::AtLeast(ClockId(1), 4)), None);
}

#[test]
fn steps_that_the_clocks_forbid_have_no_times() {
    assert_eq!(Timetable::of(&stages(&[1]), Guard::Always), None);
}

#[test]
fn a_loop_is_taken_until_it_leaves_the_clocks_as_it_found_them() {
    let lasso = Lasso::of(&stages(&[0, 1, 0]), 0).unwrap();
    assert_eq!((lasso.start, lasso.times.0), (0, vec![0, 2, 4, 4, 4]));
    // The second timer has run for 6 when the loop begins, and for at most 4 when it ends.
    let lasso = Lasso::of(&stages(&[0, 0, 0, 1, 0, 0]), 3).unwrap();
    assert_eq!((lasso.start, lasso.stages), (6, vec![0, 1, 2, 3, 4, 5, 6, 4, 5, 6]));
    assert_eq!(lasso.times.0, [0, 2, 4, 6, 6, 8, 10, 10, 12, 14, 14]);
}
