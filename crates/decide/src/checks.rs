//! What can be decided: the built-in checks, and the requirements of a model.

use veristate_model::checked::RequirementId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Check {
    BuiltIn(BuiltIn),
    Requirement(RequirementId),
}

impl From<BuiltIn> for Check {
    fn from(check: BuiltIn) -> Self {
        Check::BuiltIn(check)
    }
}

/// The built-in checks that need a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum BuiltIn {
    Deadlock,
    Livelock,
    Invariant,
    Assertion,
    QueueOverflow,
    Range,
    StuckChoice,
    Timelock,
    UnreachableState,
    DeadTransition,
    Nondeterminism,
    RegionOrder,
    UnhandledEvent,
    SendToFinished,
    StuckObject,
    Vacuous,
}

impl BuiltIn {
    /// The errors, then the warnings.
    pub const ALL: [BuiltIn; 16] = [
        BuiltIn::Deadlock,
        BuiltIn::Livelock,
        BuiltIn::Invariant,
        BuiltIn::Assertion,
        BuiltIn::QueueOverflow,
        BuiltIn::Range,
        BuiltIn::StuckChoice,
        BuiltIn::Timelock,
        BuiltIn::UnreachableState,
        BuiltIn::DeadTransition,
        BuiltIn::Nondeterminism,
        BuiltIn::RegionOrder,
        BuiltIn::UnhandledEvent,
        BuiltIn::SendToFinished,
        BuiltIn::StuckObject,
        BuiltIn::Vacuous,
    ];

    pub fn is_error(self) -> bool {
        self < BuiltIn::UnreachableState
    }

    pub fn id(self) -> &'static str {
        match self {
            BuiltIn::Deadlock => "deadlock",
            BuiltIn::Livelock => "livelock",
            BuiltIn::Invariant => "invariant",
            BuiltIn::Assertion => "assertion",
            BuiltIn::QueueOverflow => "queue-overflow",
            BuiltIn::Range => "range",
            BuiltIn::StuckChoice => "stuck-choice",
            BuiltIn::Timelock => "timelock",
            BuiltIn::UnreachableState => "unreachable-state",
            BuiltIn::DeadTransition => "dead-transition",
            BuiltIn::Nondeterminism => "nondeterminism",
            BuiltIn::RegionOrder => "region-order",
            BuiltIn::UnhandledEvent => "unhandled-event",
            BuiltIn::SendToFinished => "send-to-finished",
            BuiltIn::StuckObject => "stuck-object",
            BuiltIn::Vacuous => "vacuous",
        }
    }
}
