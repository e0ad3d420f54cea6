//! Lengths of time as users type them, and running timers in words.

use veristate_model::checked::{CheckedModel, LONGEST};
use veristate_model::run::{Countdown, Timer};
use veristate_model::syntax::ExprKind;
use veristate_model::{FileId, Span};
use veristate_read::vsm;
use veristate_semantics::SystemState;

use crate::Remark;

/// A number, with a unit if the model's durations have one.
pub(super) fn length(model: &CheckedModel, text: &str) -> Result<i64, Remark> {
    let typed = vsm::expression(text, Span::new(FileId(0), 0..text.len())).map(|it| it.kind);
    let length = match typed {
        Ok(ExprKind::Integer(number)) if !model.has_units || number == 0 => Some(number),
        Ok(ExprKind::Duration(number, unit)) if model.has_units => {
            number.checked_mul(unit.milliseconds())
        }
        _ => None,
    };
    let hint = match model.has_units {
        _ if !model.has_time() => "the model has no timer",
        true => "write a whole number with `ms`, `s`, `min` or `h`, of at most 10^12 ms",
        false => "write a whole number, of at most 10^12; the model's durations have no unit",
    };
    let length = length.filter(|it| model.has_time() && (0..=LONGEST).contains(it));
    length.ok_or_else(|| Remark::new(format!("cannot wait `{text}`")).with_hint(hint))
}

/// Each with how much longer it runs: `door: Open -> Closed in 2..5`.
pub(super) fn timers(model: &CheckedModel, state: &SystemState) -> Vec<String> {
    let describe = |(timer, Countdown { low, high, elapsed }): (Timer, Countdown)| {
        let what = match timer {
            Timer::After(transition, _) => model.transitions[transition].subject.clone(),
            Timer::Wait(state) => format!("the wait in {}", model.vertices[state].name),
            Timer::Every(stimulus) => {
                format!("the next {}", model.events[model.environment[stimulus].event].name)
            }
            Timer::Delivery(object, position) => {
                model.events[state.on_the_way(object, position).event].name.clone()
            }
        };
        let mut ends = Vec::from([low, high].map(|end| model.show_time((end - elapsed).max(0))));
        ends.dedup();
        format!("{}: {what} in {}", model.objects[timer.owner(model)].name, ends.join(".."))
    };
    state.timers().into_iter().map(describe).collect()
}
