//! The timers after a step, as the reference semantics and a step program each tell of them.

use veristate_ir::{ClockChange, Layout, Program};
use veristate_model::checked::Value;
use veristate_model::run::Timer;
use veristate_semantics::Step;

/// Sorted: each timer that runs, its bounds, and which it was before the step unless it has just started.
pub type Timers = Vec<(Timer, Value, Value, Option<Timer>)>;

pub fn after_step(step: &Step) -> Timers {
    let was = |timer| step.continued.iter().find(|it| it.0 == timer).map(|it| it.1);
    let running = step.outcome.iter().flat_map(|state| state.timers());
    let mut timers =
        Vec::from_iter(running.map(|(timer, it)| (timer, it.low, it.high, was(timer))));
    timers.sort();
    timers
}

/// Also the packed state that is left of the successor, without what the step did to the clocks.
pub fn in_successor((program, layout): (&Program, &Layout), packed: &[u64]) -> (Timers, Vec<u64>) {
    let mut slots = layout.unpack(packed);
    let changes = program.take_clock_changes(&mut slots);
    let mut timers = Timers::new();
    for timer in program.timers.values() {
        let Some((low, high)) = timer.bounds(|slot| slots[slot.0 as usize]) else { continue };
        let was = match changes[timer.clock.0 as usize] {
            ClockChange::Kept => Some(timer),
            ClockChange::Restarted => None,
            ClockChange::Moved(clock) => program.timers.values().find(|it| it.clock == clock),
        };
        timers.push((timer.name, low, high, was.map(|it| it.name)));
    }
    timers.sort();
    (timers, layout.pack(&slots))
}
