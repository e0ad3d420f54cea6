//! The unit in which time goes. Timers of `500ms` and `3s` need no step of a millisecond.

use veristate_model::checked::{CheckedModel, Interval, Statement, StatementKind, Trigger, Value};

/// The greatest length of time that divides every bound of the model's timers. 0 if all are 0.
pub fn time_unit(model: &CheckedModel) -> Value {
    let mut unit = 0;
    let mut note = |interval: &Interval| {
        for (low, high) in [interval.low.bounds, interval.high().bounds] {
            unit = common_unit(unit, if low == high { low } else { 1 });
        }
    };
    model.environment.values().filter_map(|it| it.every.as_ref()).for_each(&mut note);
    for trigger in model.transitions.values().flat_map(|it| &it.triggers) {
        if let Trigger::Time(interval) = trigger {
            note(interval);
        }
    }
    let states = model.vertices.values().filter_map(|vertex| vertex.state());
    let of_states = states.flat_map(|it| [&it.entry, &it.exit, &it.do_activity]);
    let effects = model.transitions.values().flat_map(|it| &it.effect);
    for behavior in of_states.flat_map(|it| it.forms()).chain(effects) {
        Statement::walk(&behavior.body, &mut |statement| match &statement.kind {
            StatementKind::Wait(it) | StatementKind::Send { delay: Some(it), .. } => note(it),
            _ => {}
        });
    }
    unit
}

pub(crate) fn common_unit(one: Value, other: Value) -> Value {
    if other == 0 { one.saturating_abs() } else { common_unit(other, one % other) }
}
