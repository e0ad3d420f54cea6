//! How large a space is still searched for `stuck-object`, which needs all its edges.

use crate::{BuiltIn, Context, LARGE};

/// As [`LARGE`], for zones, which cost some ten times as much.
const MANY_ZONES: u64 = 10_000;

pub(crate) fn most_for_stuck_object(context: &Context) -> u64 {
    let settings = context.settings;
    let is_named =
        settings.insist_on_stuck_object || settings.denied.contains(&BuiltIn::StuckObject);
    match is_named {
        true => u64::MAX,
        false if context.model.timed.is_empty() => LARGE,
        false => MANY_ZONES,
    }
}

/// How many states, once met, spare the second pass its search for `stuck-object`. 0 if none do.
pub(crate) fn states_to_rule_out(context: &Context) -> u64 {
    let states = most_for_stuck_object(context).checked_add(1);
    states.filter(|_| context.settings.wants(BuiltIn::StuckObject)).unwrap_or(0)
}
