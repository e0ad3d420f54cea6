//! What a model says of time as a whole.

use super::{CheckedModel, Interval, Statement, StatementKind, Trigger, Value};
use crate::syntax::Unit;

impl CheckedModel {
    /// Whether it has a timer, or a requirement with a length of time.
    pub fn has_time(&self) -> bool {
        !self.timed.is_empty() || self.requirements.values().any(|it| it.property.bound().is_some())
    }

    /// A length of time as the user writes it: with units, in the largest that it is a whole number of.
    pub fn show_time(&self, time: Value) -> String {
        let fits = |unit: &Unit| self.has_units && time != 0 && time % unit.milliseconds() == 0;
        match Unit::ALL.into_iter().rfind(fits) {
            Some(unit) => format!("{}{}", time / unit.milliseconds(), unit.suffix()),
            None => time.to_string(),
        }
    }

    /// The greatest length of time that divides every bound of its timers. 0 if all are 0. Steps at
    /// its multiples alone come in every order that others do.
    pub fn time_unit(&self) -> Value {
        let mut unit = 0;
        let mut note = |interval: &Interval| {
            for (low, high) in [interval.low.bounds, interval.high().bounds] {
                unit = common_unit(unit, if low == high { low } else { 1 });
            }
        };
        self.environment.values().filter_map(|it| it.every.as_ref()).for_each(&mut note);
        for trigger in self.transitions.values().flat_map(|it| &it.triggers) {
            if let Trigger::Time(interval) = trigger {
                note(interval);
            }
        }
        self.walk_statements(&mut |statement| match &statement.kind {
            StatementKind::Wait(it) | StatementKind::Send { delay: Some(it), .. } => note(it),
            _ => {}
        });
        unit
    }

    /// Calls `visit` with each statement of each behaviour, at any depth.
    pub fn walk_statements<'a>(&'a self, visit: &mut impl FnMut(&'a Statement)) {
        let states = self.vertices.values().filter_map(|vertex| vertex.state());
        let of_states = states.flat_map(|it| [&it.entry, &it.exit, &it.do_activity]);
        let effects = self.transitions.values().flat_map(|it| &it.effect);
        for behavior in of_states.flat_map(|it| it.forms()).chain(effects) {
            Statement::walk(&behavior.body, visit);
        }
    }
}

/// The greatest length that divides both.
pub fn common_unit(one: Value, other: Value) -> Value {
    if other == 0 { one.saturating_abs() } else { common_unit(other, one % other) }
}
