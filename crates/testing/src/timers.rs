//! The timers after a step, as the reference semantics and a step program each tell of them.

use veristate_decide::engine::Move;
use veristate_ir::{Layout, Program};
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

pub fn after_move((program, layout): (&Program, &Layout), step: &Move) -> Timers {
    let Ok(packed) = &step.outcome else { return Timers::new() };
    let slots = layout.unpack(packed);
    let mut timers = Timers::new();
    for timer in program.timers.values() {
        let Some((low, high)) = timer.bounds(|slot| slots[slot.0 as usize]) else { continue };
        let carried = step.timing.carried.iter().find(|(now, _)| now.0 == timer.clock.0);
        let was = carried.and_then(|(now, was)| match now == was {
            true => Some(timer),
            false => program.timers.values().find(|it| it.clock.0 == was.0),
        });
        timers.push((timer.name, low, high, was.map(|it| it.name)));
    }
    timers.sort();
    timers
}

/// The state that is left of a successor in the fast form, without what the step did to the clocks.
pub fn without_changes((program, layout): (&Program, &Layout), packed: &[u64]) -> Vec<u64> {
    let mut slots = layout.unpack(packed);
    program.take_clock_changes(&mut slots);
    layout.pack(&slots)
}
