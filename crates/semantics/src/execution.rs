//! A step under way: its intermediate state, and the record of what it does.

use std::collections::BTreeSet;

use veristate_model::checked::{
    CheckedModel, EventId, Expr, ObjectId, TransitionId, Type, UnknownId, Value, VertexId,
};
use veristate_model::run::{Action, Exchange, Fact, Message, Violation};

use crate::behavior::Frame;
use crate::branch::{Branch, Move};
use crate::chooser::Chooser;
use crate::evaluate::{Evaluator, Locals, Unknowns};
use crate::replay::Guide;
use crate::state::{Envelope, ObjectState};
use crate::{Failure, Fault, Sent, SystemState};

/// An intermediate state: all that decides how a step can go on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Progress {
    pub system: SystemState,
    /// The object that steps.
    pub object: ObjectId,
    pub turn: Turn,
    pub unknowns: Unknowns,
}

/// What one object has still to do in a step. A suspended object keeps exactly this.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Turn {
    pub dispatched: Option<Envelope>,
    /// What the operation being dispatched will give, unless another `return` comes.
    pub result: Value,
    pub branches: BTreeSet<Branch>,
    /// The segments out of pseudostates that have been picked and not yet begun.
    pub plan: BTreeSet<TransitionId>,
    /// The action whose behaviour waits in a call.
    pub interrupted: Option<(Move, Frame)>,
}

/// A violation as it is raised.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Halt {
    pub violation: Violation,
    pub fault: Option<Fault>,
}

impl From<Violation> for Halt {
    fn from(violation: Violation) -> Self {
        Self { violation, fault: None }
    }
}

impl From<Failure> for Halt {
    fn from(Failure { span, fault }: Failure) -> Self {
        Self { violation: Violation::Range(span), fault: Some(fault) }
    }
}

/// One entry in the record from which a step's label, facts and story are made.
#[derive(Clone, Debug)]
pub(crate) enum Note {
    Action(Action),
    Picked(TransitionId),
    Fact(Fact),
    Received(Message),
    Arrived(Message),
    Completed(VertexId),
    Fired(TransitionId),
    Sent(Sent),
    Exchange(Exchange),
    Log(String),
    Decided(UnknownId, bool),
}

impl Note {
    pub fn picked(&self) -> Option<TransitionId> {
        if let Self::Picked(segment) = self { Some(*segment) } else { None }
    }
}

/// Takes a step from one intermediate state to the next. Each rule of the semantics is a method.
#[derive(Clone)]
pub(crate) struct Execution<'a> {
    pub model: &'a CheckedModel,
    pub progress: Progress,
    pub journal: Journal<'a>,
}

/// Makes the choices of an execution, and keeps its record.
#[derive(Clone)]
pub(crate) struct Journal<'a> {
    pub chooser: &'a Chooser,
    /// In a replay, the label to keep to.
    pub guide: Option<Guide<'a>>,
    pub notes: Vec<Note>,
}

impl Journal<'_> {
    pub fn note(&mut self, note: Note) {
        self.notes.push(note);
    }

    pub fn fact(&mut self, fact: Fact) {
        self.note(Note::Fact(fact));
    }

    pub fn act(&mut self, action: Action) {
        if let Some(guide) = &mut self.guide {
            guide.follow(action);
        }
        self.note(Note::Action(action));
        match action {
            Action::Enter(state) => self.fact(Fact::Entered(state)),
            Action::Traverse(segment) => self.fact(Fact::Traversed(segment)),
            Action::Exit(_) | Action::Activity(_) | Action::Pick(_) => {}
        }
    }

    /// Any value of the type, as a pick in a behaviour.
    pub fn pick(&mut self, ty: &Type) -> Value {
        let value = self.any(ty);
        self.act(Action::Pick(value));
        value
    }

    fn any(&self, ty: &Type) -> Value {
        match &self.guide {
            Some(guide) => guide.next_pick(ty),
            None => any_value(ty, self.chooser),
        }
    }
}

pub(crate) fn any_value(ty: &Type, chooser: &Chooser) -> Value {
    let (low, high) = ty.bounds();
    match ty {
        Type::Reference(_) => chooser.one_of(ty.values().collect()).unwrap_or(low),
        _ => low.wrapping_add_unsigned(chooser.up_to(high.abs_diff(low))),
    }
}

impl Execution<'_> {
    /// The object that steps.
    pub fn own(&self) -> &ObjectState {
        self.progress.system.object(self.progress.object)
    }

    pub fn own_mut(&mut self) -> &mut ObjectState {
        self.progress.system.object_mut(self.progress.object)
    }

    pub fn root(&self) -> VertexId {
        self.model.objects[self.progress.object].root
    }

    pub fn is_active(&self, vertex: VertexId) -> bool {
        self.progress.system.is_active(self.model, vertex)
    }

    /// The signal or call being dispatched.
    pub fn message(&self) -> Option<&Message> {
        self.progress.turn.dispatched.as_ref().map(|envelope| &envelope.message)
    }

    pub fn event(&self) -> Option<EventId> {
        self.message().map(|message| message.event)
    }

    /// Whether a guard or another condition holds. The way of a `?` leaves no mark in the label.
    pub fn holds(&mut self, condition: &Expr) -> Result<bool, Failure> {
        Ok(self.value(condition)? != 0)
    }

    pub fn value(&mut self, expression: &Expr) -> Result<Value, Failure> {
        let Progress { system, turn, unknowns, .. } = &mut self.progress;
        let mut evaluator = Evaluator {
            model: self.model,
            state: system,
            message: turn.dispatched.as_ref().map(|envelope| &envelope.message),
            last: None,
            locals: &mut Locals::new(),
            decide: &mut |name| unknowns.decide(name, self.journal.chooser),
        };
        evaluator.value(expression)
    }

    /// Evaluates within a behaviour, where each `?` is a pick of the label.
    pub fn compute<T>(
        &mut self,
        locals: &mut Locals,
        evaluate: impl FnOnce(&mut Evaluator) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let Progress { system, turn, unknowns, .. } = &mut self.progress;
        evaluate(&mut Evaluator {
            model: self.model,
            state: system,
            message: turn.dispatched.as_ref().map(|envelope| &envelope.message),
            last: None,
            locals,
            decide: &mut |name| {
                let value = unknowns.recall(name, || self.journal.any(&Type::Bool));
                self.journal.act(Action::Pick(value));
                value
            },
        })
    }
}
