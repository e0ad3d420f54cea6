//! Steps and states in the model's own names, for whoever has to find the fault.

use veristate_decide::engine::Goal;
use veristate_model::Span;
use veristate_model::checked::{CheckedModel, ObjectId, TransitionId};
use veristate_model::run::{Action, Cause, Fact, Label, Message, Snapshot, Violation};

#[derive(Clone, Copy)]
pub struct Words<'a> {
    pub model: &'a CheckedModel,
    pub text: &'a str,
}

pub fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

impl Words<'_> {
    pub fn label(&self, label: &Label) -> String {
        let actions = list(label.actions.iter().map(|action| match *action {
            Action::Exit(state) => format!("exit {}", self.model.path(state)),
            Action::Traverse(transition) => self.transition(transition),
            Action::Enter(state) => format!("enter {}", self.model.path(state)),
            Action::Activity(state) => format!("do {}", self.model.path(state)),
            Action::Pick(value) => format!("pick {value}"),
        }));
        let picked = list(label.picked.iter().map(|&it| self.transition(it)));
        format!("{}: {actions}; picked {picked}", self.cause(&label.cause))
    }

    pub fn cause(&self, cause: &Cause) -> String {
        let (kind, object) = match *cause {
            Cause::Start => return "start".to_owned(),
            Cause::Completion(object) => ("completion".to_owned(), object),
            Cause::Pool(object) => ("pool".to_owned(), object),
            Cause::Change(object) => ("change".to_owned(), object),
            Cause::Activity(object) => ("activity".to_owned(), object),
            Cause::Return(object) => ("return".to_owned(), object),
            Cause::Expiry(timer) => (format!("expiry of {timer:?}"), timer.owner(self.model)),
            Cause::Overdue(timer) => (format!("overdue {timer:?}"), timer.owner(self.model)),
            Cause::Environment(stimulus, ref arguments) => {
                let stimulus = &self.model.environment[stimulus];
                let message = Message { event: stimulus.event, arguments: arguments.clone() };
                (format!("environment's {}", self.message(&message)), stimulus.target)
            }
        };
        format!("{} takes {kind}", self.object(object))
    }

    pub fn snapshot(&self, snapshot: &Snapshot) -> String {
        let active = list(snapshot.active.iter().map(|&state| self.model.path(state)));
        let variables = list(self.model.variables.iter().map(|(id, variable)| {
            let owner = variable.owner.map_or(String::new(), |it| format!("{}.", self.object(it)));
            format!("{owner}{}={}", variable.name, snapshot.variables[id])
        }));
        let pools = list(snapshot.pools.iter().map(|(object, pool)| {
            format!("{}[{}]", self.object(object), list(pool.iter().map(|it| self.message(it))))
        }));
        format!("{active} | {variables} | {pools}")
    }

    pub fn violation(&self, violation: Violation) -> String {
        match violation {
            Violation::QueueOverflow(span, object) => {
                format!("queue-overflow of {} at {}", self.object(object), self.place(span))
            }
            Violation::Assertion(span) => format!("assertion at {}", self.place(span)),
            Violation::Range(span) => format!("range at {}", self.place(span)),
            Violation::StuckChoice(vertex) => {
                format!("stuck-choice at {}", self.model.path(vertex))
            }
            Violation::Livelock(object) => format!("livelock of {}", self.object(object)),
        }
    }

    pub fn goal(&self, goal: Goal) -> String {
        match goal {
            Goal::Violation(violation) => self.violation(violation),
            Goal::Fact(Fact::Entered(state)) => format!("entered {}", self.model.path(state)),
            Goal::Fact(Fact::Traversed(it)) => format!("traversed {}", self.transition(it)),
            Goal::Fact(Fact::Conflict(first, second)) => {
                format!("conflict of {} and {}", self.transition(first), self.transition(second))
            }
            Goal::Fact(Fact::Unhandled(object, event)) => {
                format!("{} discards {}", self.object(object), self.model.events[event].name)
            }
            Goal::Fact(Fact::SentToFinished(span, object)) => {
                format!("{} had finished at {}", self.object(object), self.place(span))
            }
            Goal::Fact(Fact::RegionOrder(it)) => format!("region-order of {}", self.object(it)),
            Goal::Condition(index) => format!("condition {index} is true"),
            Goal::FailedCondition(index, violation) => {
                format!("condition {index} fails: {}", self.violation(violation))
            }
            Goal::Blocked(state) => format!("blocked in {}", self.model.path(state)),
        }
    }

    fn object(&self, object: ObjectId) -> &str {
        &self.model.objects[object].name
    }

    fn message(&self, message: &Message) -> String {
        let arguments = list(message.arguments.iter().map(i64::to_string));
        format!("{}({arguments})", self.model.events[message.event].name)
    }

    fn transition(&self, id: TransitionId) -> String {
        let transition = &self.model.transitions[id];
        format!("({} #{})", transition.subject, id.0)
    }

    fn place(&self, span: Span) -> String {
        let line = self.text[..span.start as usize].matches('\n').count() + 1;
        format!("`{}` in line {line}", &self.text[span.range()])
    }
}
