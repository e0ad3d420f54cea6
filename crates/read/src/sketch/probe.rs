//! Asks the checker which pieces of a diagram's labels are code.
//!
//! A question that has no answer yet is answered "no" and remembered. [`Probe::settle`] then puts
//! all of them to the checker at once, each in a state of its own and at a place of its own.

use rustc_hash::FxHashMap;
use veristate_model::syntax::{
    self, Behavior, BehaviorKind, Binding, Expr, Guard, InternalTransition, Item, Label, Member,
    Name, State, StateBehavior, Trigger,
};
use veristate_model::{FileId, Settings, Severity, Span, check};

use super::emit;
use super::graph::{Graph, NodeId};
use crate::vsm;

/// Where a piece stands, as far as that bears on what it may name.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub root: NodeId,
    /// The event whose parameters are in sight.
    pub event: Option<&'a Binding>,
    pub is_activity: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Question {
    root: NodeId,
    event: Vec<String>,
    is_activity: bool,
    is_condition: bool,
    text: String,
}

#[derive(Default)]
pub(super) struct Probe {
    /// Why each piece is not code; `None` if it is.
    answers: FxHashMap<Question, Option<String>>,
    pending: Vec<(Question, Member)>,
}

/// No real file has this id, so that an error at such a place is about a question.
const NOWHERE: FileId = FileId(u32::MAX);

impl Probe {
    /// The condition, or why it is not one.
    pub fn condition(&mut self, scope: Scope, text: &str, span: Span) -> Result<Expr, String> {
        let parse = |span| vsm::expression(text, span).map_err(|error| error.message);
        self.ask(scope, text, true, |place| {
            let guard = Some(Guard::If(parse(place)?));
            Ok(internal(scope, Label { guard, ..Label::default() }, place))
        })?;
        parse(span)
    }

    /// The statements, or why they are none.
    pub fn behavior(&mut self, scope: Scope, text: &str, span: Span) -> Result<Behavior, String> {
        let parse = |span| vsm::behavior(text, span).map_err(|error| error.message);
        self.ask(scope, text, false, |place| {
            let behavior = parse(place)?;
            Ok(if scope.is_activity {
                Member::Behavior(StateBehavior { kind: BehaviorKind::Do, event: None, behavior })
            } else {
                internal(scope, Label { effect: Some(behavior), ..Label::default() }, place)
            })
        })?;
        parse(span)
    }

    fn ask(
        &mut self,
        scope: Scope,
        text: &str,
        is_condition: bool,
        member: impl FnOnce(Span) -> Result<Member, String>,
    ) -> Result<(), String> {
        let names = scope.event.into_iter().flat_map(|binding| {
            let parameters =
                binding.parameters.iter().map(|name| name.as_ref().map_or("", |name| &name.text));
            std::iter::once(binding.event.text.as_str()).chain(parameters)
        });
        let event = names.map(str::to_owned).collect();
        let Scope { root, is_activity, .. } = scope;
        let question = Question { root, event, is_activity, is_condition, text: text.to_owned() };
        if let Some(answer) = self.answers.get(&question) {
            return answer.clone().map_or(Ok(()), Err);
        }
        let reason = match member(place(self.pending.len())) {
            Ok(member) => {
                self.pending.push((question.clone(), member));
                String::new()
            }
            Err(reason) => reason,
        };
        self.answers.insert(question, Some(reason.clone()));
        Err(reason)
    }

    /// Answers the questions so far, for the machines of `graph` among `items`.
    pub fn settle<'a>(&mut self, graph: &Graph, items: impl Iterator<Item = &'a Item>) {
        if self.pending.is_empty() {
            return;
        }
        let mut machines: FxHashMap<NodeId, syntax::Machine> =
            graph.roots.iter().copied().zip(emit::skeletons(graph)).collect();
        let mut questions = Vec::new();
        for (index, (question, member)) in self.pending.drain(..).enumerate() {
            // No drawn name has a backtick.
            let state = State::new(Name::new(format!("`{index}"), place(index)), vec![member]);
            machines
                .get_mut(&question.root)
                .into_iter()
                .for_each(|machine| add_state(machine, &state));
            self.answers.insert(question.clone(), None);
            questions.push(question);
        }
        let declarations =
            items.filter(|item| !matches!(item, Item::Check(_) | Item::Environment(_)));
        let mut file = syntax::File { items: declarations.cloned().collect() };
        file.items
            .extend(graph.roots.iter().filter_map(|root| machines.remove(root)).map(Item::Machine));
        for error in check(&file, &Settings::default()).diagnostics.into_iter().rev() {
            if error.span.file == NOWHERE
                && error.severity == Severity::Error
                && error.check.is_none()
            {
                let question = questions[error.span.start as usize / 2].clone();
                self.answers.insert(question, Some(error.message));
            }
        }
    }
}

fn place(index: usize) -> Span {
    Span::new(NOWHERE, 2 * index..2 * index + 1)
}

fn internal(scope: Scope, label: Label, span: Span) -> Member {
    let trigger = scope.event.map_or(Trigger::Any(span), |binding| Trigger::Event(binding.clone()));
    Member::Internal(InternalTransition {
        name: None,
        label: Label { triggers: vec![trigger], ..label },
        span,
    })
}

fn add_state(machine: &mut syntax::Machine, state: &State) {
    let state = Member::State(state.clone());
    match machine
        .body
        .iter_mut()
        .rev()
        .find(|member| matches!(member, Member::Region(_) | Member::State(_)))
    {
        Some(Member::Region(region)) => region.body.push(state),
        _ => machine.body.push(state),
    }
}
