//! The built-in checks, and what each means.

use veristate_model::did_you_mean;

use crate::report::COMMAND_LINE;
use crate::{Remark, Report, Severity};

/// A check that every model gets without asking.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Check {
    /// Its name in reports and options, such as `deadlock`.
    pub id: &'static str,
    /// Its severity unless it is denied.
    pub severity: Severity,
    /// What it finds, in one line.
    pub summary: &'static str,
    /// Markdown: its meaning, the smallest model that breaks it, and the usual cures.
    pub explanation: &'static str,
}

macro_rules! checks {
    ($($severity:ident $id:literal $summary:literal)*) => {
        &[$(Check {
            id: $id,
            severity: Severity::$severity,
            summary: $summary,
            explanation: include_str!(concat!("../explanations/", $id, ".md")),
        }),*]
    };
}

const CHECKS: &[Check] = checks! {
    Error "ill-formed" "The diagram breaks a rule of UML, and has no meaning"
    Error "orthogonality" "A fork or join has two ends that cannot be active together"
    Error "deadlock" "Nothing can happen any more, and that is no intended end"
    Error "livelock" "An object goes round for ever without looking at an event"
    Error "invariant" "A state is active while its invariant is false"
    Error "assertion" "An `assert` fails"
    Error "queue-overflow" "An event is sent to a full pool"
    Error "range" "A value does not fit its type, or an expression has no value"
    Error "stuck-choice" "No guard out of a choice is true"
    Error "timelock" "Steps that take no time keep time from passing"
    Warning "unreachable-state" "No run enters a state"
    Warning "dead-transition" "No run fires a transition"
    Warning "nondeterminism" "One event enables two conflicting transitions"
    Warning "region-order" "An outcome depends on the order in which regions act"
    Warning "unhandled-event" "An event from the pool fires nothing, and is lost"
    Warning "send-to-finished" "An event is sent to an object that has finished"
    Warning "stuck-object" "One object can never step again, though others can"
    Warning "vacuous" "A requirement holds only because its premise never does"
    Warning "no-initial" "A diagram has no initial arrow, so its start was guessed"
    Warning "not-understood" "A line or element of a diagram was left out"
};

impl Check {
    /// Every built-in check, errors first.
    pub fn all() -> &'static [Check] {
        CHECKS
    }

    /// The built-in check with this id.
    ///
    /// # Errors
    /// If there is none; the hint names the nearest.
    pub fn named(id: &str) -> Result<&'static Check, Box<Report>> {
        CHECKS.iter().find(|check| check.id == id).ok_or_else(|| {
            let hint = did_you_mean(id, CHECKS.iter().map(|check| check.id))
                .unwrap_or_else(|| "`veristate explain` lists the checks".to_owned());
            let remark = Remark::new(format!("there is no built-in check `{id}`"));
            Box::new(Report::invalid(COMMAND_LINE, remark.with_hint(hint)))
        })
    }
}
