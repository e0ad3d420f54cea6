//! Whole-number times for the steps of a run: each as early as the rest allow.

use crate::constraints::Constraints;
use crate::{Frame, Guard, Time, Timing};

/// How often a loop is taken before it repeats itself, and how many laps make a period. The clocks may
/// need some laps to settle, and a single lap may not last a whole number of units.
const LAPS: [(usize, usize); 6] = [(0, 1), (1, 1), (1, 2), (3, 1), (3, 3), (8, 4)];

/// A step, and the stay after it.
#[derive(Clone, Debug)]
pub struct Stage {
    pub timing: Timing,
    pub frame: Frame,
}

/// The time of each step, and then that of the end. The first is 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Timetable(pub Vec<Time>);

/// A run whose steps after the one at `start` come round to the location that it led to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lasso {
    /// The stage that each step is. The loop may be taken more than once.
    pub stages: Vec<usize>,
    pub start: usize,
    pub times: Timetable,
}

impl Timetable {
    /// `None` unless the steps can be taken so that `last` holds at the end.
    pub fn of(stages: &[Stage], last: Guard) -> Option<Self> {
        let (mut constraints, starts) = constrain(stages.iter());
        let end = stages.len();
        let start_of = |clock| starts[end - 1][stages[end - 1].frame.index(clock) - 1];
        match last {
            Guard::Always => {}
            Guard::AtLeast(clock, least) => constraints.at_least(start_of(clock), end, least),
            Guard::Below(clock, limit) => constraints.at_most(start_of(clock), end, limit - 1),
        }
        constraints.solve().map(Self)
    }
}

impl Lasso {
    /// If it can, the loop takes some time and leaves the clocks as it found them, so that it can be
    /// repeated to the letter. Otherwise the times are those of its first lap.
    pub fn of(stages: &[Stage], start: usize) -> Option<Self> {
        let lap = start + 1..stages.len();
        let unrolled = |laps: usize| -> Vec<usize> {
            (0..=start).chain(std::iter::repeat_n(lap.clone(), laps).flatten()).collect()
        };
        let periodic = |&(before, laps): &(usize, usize)| {
            let (order, start) = (unrolled(before + laps), start + before * lap.len());
            let (mut constraints, starts) = constrain(order.iter().map(|&at| &stages[at]));
            constraints.a_period_apart(start, order.len() - 1);
            for (&first, &again) in starts[start].iter().zip(&starts[order.len() - 1]) {
                constraints.a_period_apart(first, again);
            }
            Some(Self { times: Timetable(constraints.solve()?), stages: order, start })
        };
        let once = |least: Time| {
            let (mut constraints, _) = constrain(stages.iter());
            constraints.at_least(start, stages.len() - 1, least);
            Some(Self { stages: unrolled(1), start, times: Timetable(constraints.solve()?) })
        };
        let may_take_time = stages[lap.clone()].iter().any(|it| it.frame.lets_time_pass());
        let laps = if may_take_time { &LAPS[..] } else { &[] };
        laps.iter().find_map(periodic).or_else(|| once(1)).or_else(|| once(0))
    }
}

/// What the clocks ask of the moments of the steps, and for each stage the steps that started its clocks.
fn constrain<'s>(
    stages: impl ExactSizeIterator<Item = &'s Stage>,
) -> (Constraints, Vec<Vec<usize>>) {
    let mut constraints = Constraints::in_order(stages.len() + 1);
    let mut starts: Vec<Vec<usize>> = Vec::new();
    let mut before = &Frame::default();
    for (step, Stage { timing, frame }) in stages.enumerate() {
        let start_of = |clock| starts[step - 1][before.index(clock) - 1];
        if let Guard::AtLeast(clock, least) = timing.guard {
            constraints.at_least(start_of(clock), step, least);
        }
        let own: Vec<_> = timing.origins(frame).map(|it| it.map_or(step, start_of)).collect();
        let deadlines = own.iter().zip(&frame.clocks).map(|(&start, it)| (start, it.deadline()));
        for (start, deadline) in deadlines.chain([(step, frame.is_urgent.then_some(0))]) {
            deadline.into_iter().for_each(|most| constraints.at_most(start, step + 1, most));
        }
        starts.push(own);
        before = frame;
    }
    (constraints, starts)
}
