//! The ways in which tools write something other than what their user drew.

use veristate_model::Span;

use crate::drawing::Assumption;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Habit {
    AllLocal,
    EmptyFragment,
    EmptySubmachine,
    EmptyTrigger,
    LabelInName,
    MachineAsVertex,
    NamedAnyEvent,
    NotInDiagram,
    OutsideMachine,
    StructuredBehavior,
    TiedMachines,
    UnmarkedDuration,
    UnusedConstraint,
}

impl Habit {
    pub fn assumption(self, subject: impl Into<String>, span: Span) -> Assumption {
        let (id, reading) = match self {
            Self::AllLocal => (
                "local-as-external",
                "Enterprise Architect calls every transition local, so it is external",
            ),
            Self::EmptyFragment => (
                "empty-fragment",
                "the file does not say which messages a fragment holds, so it holds none",
            ),
            Self::EmptySubmachine => {
                ("empty-submachine", "a state whose submachine is empty is a simple state")
            }
            Self::EmptyTrigger => ("empty-trigger", "a trigger that names no event is no trigger"),
            Self::LabelInName => ("label-in-name", "a transition's name is its label"),
            Self::MachineAsVertex => {
                ("machine-as-vertex", "a machine at the end of a transition is a submachine state")
            }
            Self::NamedAnyEvent => (
                "named-any-event",
                "StarUML calls every event any-receive, so it is the event of its name",
            ),
            Self::NotInDiagram => (
                "not-in-diagram",
                "a vertex that no diagram shows, with no way in or none out, was deleted",
            ),
            Self::OutsideMachine => {
                ("outside-machine", "the states of a package form one state machine")
            }
            Self::UnmarkedDuration => (
                "unmarked-duration",
                "a time event that is not marked as relative still counts from its state's entry",
            ),
            Self::UnusedConstraint => (
                "unused-constraint",
                "a constraint that a transition owns but does not use is a guard that was deleted",
            ),
            Self::TiedMachines => {
                ("tied-machines", "machines with a transition between them are one machine")
            }
            Self::StructuredBehavior => (
                "structured-behavior",
                "a behaviour drawn as an activity, an interaction or a machine is prose",
            ),
        };
        Assumption { id, reading, subject: subject.into(), span }
    }
}
