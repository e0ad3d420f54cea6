//! Which element of the diagram is to blame for a goal that was met.
//!
//! A machine is drawn once and may run as many objects or submachine states. All copies of a drawn
//! element count as one subject.

use veristate_model::Span;
use veristate_model::checked::{
    Behavior, CheckedModel, Expr, Guard, Interval, ObjectId, PseudostateKind, Statement,
    StatementKind, Trigger, VertexId,
};
use veristate_model::run::{Action, Fact, Violation};
use veristate_semantics::SystemState;

use crate::conditions::Purpose;
use crate::engine::{Goal, active_leaves};
use crate::replay::Run;
use crate::{Check, Context, Defect, Subject, Trace, TraceStep, Violated};

/// Equal for all copies of one drawn thing.
pub(crate) type Drawn<'m> = (Span, &'m str);

impl Subject {
    /// Its place and its name as drawn, which all its copies share.
    pub fn drawn(self, model: &CheckedModel) -> Drawn<'_> {
        match self {
            Subject::Vertex(id) => (model.vertices[id].span, &model.vertices[id].subject),
            Subject::Transition(id) => (model.transitions[id].span, &model.transitions[id].subject),
            Subject::Stimulus(id) => (model.environment[id].span, ""),
            Subject::Requirement(id) => (model.requirements[id].span, &model.requirements[id].name),
        }
    }
}

/// Goals with the same key are one finding, so only the nearest needs its run.
pub(crate) fn key<'m>(context: &Context<'m>, goal: Goal) -> (Option<Check>, Drawn<'m>) {
    let model = context.model;
    let drawn = match (place(goal), goal) {
        (Some(span), _) => (span, ""),
        (_, Goal::Fact(Fact::Unhandled(object, event))) => {
            (model.events[event].span, model.vertices[model.objects[object].root].subject.as_str())
        }
        _ => subject(context, goal, None).drawn(model),
    };
    (goal.breaks(context.conditions), drawn)
}

/// The finding for a goal that breaks a check.
pub(crate) fn violated(context: &Context, goal: Goal, run: Option<Run>) -> Violated {
    let (trace, end) = run.map(|run| (run.trace, run.end)).unzip();
    let last = trace.as_ref().map(Trace::last);
    let end = end.flatten();
    let subject = match (goal, &end) {
        (Goal::Blocked(state), Some(end)) => Subject::Vertex(waiting_place(context, state, end)),
        _ => subject(context, goal, last),
    };
    let mut span = place(goal).unwrap_or(subject.drawn(context.model).0);
    let defect = match goal {
        Goal::Violation(Violation::QueueOverflow(_, receiver)) => {
            Defect::QueueOverflow { receiver }
        }
        Goal::Violation(Violation::Assertion(_)) => Defect::Assertion,
        Goal::Violation(Violation::Range(_)) => {
            Defect::Range { fault: last.and_then(|it| it.fault) }
        }
        Goal::FailedCondition(index, _) => {
            let expression = &context.conditions[index].expression;
            let story = last.map(|step| &step.story);
            let results = end.iter().flat_map(|it| context.system.evaluate(expression, it, story));
            Defect::Range { fault: results.filter_map(Result::err).map(|it| it.fault).next() }
        }
        Goal::Violation(Violation::StuckChoice(_)) => Defect::StuckChoice,
        Goal::Violation(Violation::Livelock(object)) => Defect::EndlessStep { object },
        Goal::Fact(Fact::Conflict(first, second)) => {
            span = context.model.transitions[first].span;
            Defect::Nondeterminism { first, second }
        }
        Goal::Fact(Fact::Unhandled(object, event)) => Defect::UnhandledEvent { object, event },
        Goal::Fact(Fact::SentToFinished(_, receiver)) => Defect::SendToFinished { receiver },
        Goal::Fact(Fact::RegionOrder(object)) => Defect::RegionOrder { object },
        Goal::Fact(Fact::Entered(_) | Fact::Traversed(_)) => {
            unreachable!("{goal:?} breaks nothing")
        }
        Goal::Condition(index) => match context.conditions[index].purpose {
            Purpose::Invariant(_, written) => {
                span = written;
                Defect::Invariant
            }
            _ => Defect::Requirement,
        },
        Goal::Blocked(state) => {
            let objects = context.model.objects.ids();
            let all =
                |end| objects.flat_map(|it| context.system.blocked_states(&end, it)).collect();
            Defect::Deadlock { blocked: end.map_or(vec![state], all) }
        }
    };
    Violated { defect, subject, span, trace }
}

/// The statement or expression at fault.
fn place(goal: Goal) -> Option<Span> {
    match goal {
        Goal::Violation(violation) | Goal::FailedCondition(_, violation) => match violation {
            Violation::QueueOverflow(span, _)
            | Violation::Assertion(span)
            | Violation::Range(span) => Some(span),
            Violation::StuckChoice(_) | Violation::Livelock(_) => None,
        },
        Goal::Fact(Fact::SentToFinished(span, _)) => Some(span),
        _ => None,
    }
}

/// The `last` step of the run, where it is known, narrows an object down to one of its vertices.
fn subject(context: &Context, goal: Goal, last: Option<&TraceStep>) -> Subject {
    let model = context.model;
    let or_root = |object: ObjectId, vertex: Option<VertexId>| {
        Subject::Vertex(vertex.unwrap_or(model.objects[object].root))
    };
    match goal {
        Goal::Blocked(vertex)
        | Goal::Violation(Violation::StuckChoice(vertex))
        | Goal::Fact(Fact::Entered(vertex)) => Subject::Vertex(vertex),
        Goal::Fact(Fact::Traversed(transition)) => Subject::Transition(transition),
        Goal::Fact(Fact::Conflict(first, _)) => {
            Subject::Vertex(model.transitions[first].sources[0])
        }
        Goal::Violation(Violation::Livelock(object)) => {
            let is_choice =
                |&it: &VertexId| model.vertices[it].pseudostate() == Some(PseudostateKind::Choice);
            or_root(
                object,
                last.and_then(|step| acted_on(model, step).into_iter().rfind(is_choice)),
            )
        }
        Goal::Fact(Fact::RegionOrder(object)) => {
            or_root(object, last.and_then(|step| orthogonal_state(model, object, step)))
        }
        Goal::Fact(Fact::Unhandled(object, _)) => or_root(
            object,
            last.and_then(|step| active_leaves(model, &step.after, object).first().copied()),
        ),
        Goal::Condition(index) | Goal::FailedCondition(index, _) => {
            match context.conditions[index].purpose {
                Purpose::Invariant(state, _) => Subject::Vertex(state),
                Purpose::Breach(id)
                | Purpose::Aim(id)
                | Purpose::Home(id)
                | Purpose::Proposition(id)
                | Purpose::Premise(id) => Subject::Requirement(id),
            }
        }
        Goal::Violation(_) | Goal::Fact(Fact::SentToFinished(..)) => {
            holder(model, place(goal).expect("the other violations have a place"), last)
        }
    }
}

/// The state in which an object waits at the `end` of a run; if it is suspended, where it called.
pub(crate) fn waiting_place(context: &Context, state: VertexId, end: &SystemState) -> VertexId {
    let object = context.model.vertices[state].object;
    if end.is_suspended(object) { context.system.blocked_states(end, object)[0] } else { state }
}

/// The vertex of each action; for a segment, its source.
fn acted_on(model: &CheckedModel, step: &TraceStep) -> Vec<VertexId> {
    let vertex = |action: &Action| match *action {
        Action::Exit(vertex) | Action::Enter(vertex) | Action::Activity(vertex) => Some(vertex),
        Action::Traverse(transition) => Some(model.transitions[transition].sources[0]),
        Action::Pick(_) => None,
    };
    step.label.actions.iter().filter_map(vertex).collect()
}

/// The outermost state of the object in several of whose regions the step acted.
fn orthogonal_state(model: &CheckedModel, object: ObjectId, step: &TraceStep) -> Option<VertexId> {
    let own = acted_on(model, step).into_iter().filter(|&it| model.vertices[it].object == object);
    let around = own.flat_map(|vertex| model.lineage(vertex));
    let regions = around.filter_map(|vertex| model.vertices[vertex].container);
    let mut pairs: Vec<_> = regions.map(|region| (model.regions[region].state, region)).collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs.windows(2).find(|pair| pair[0].0 == pair[1].0).map(|pair| pair[0].0)
}

/// The element whose code has this place. A function's body is in all that call it, so of several
/// the one is taken that the step dealt with last, or could have dealt with.
fn holder(model: &CheckedModel, span: Span, last: Option<&TraceStep>) -> Subject {
    let holders = holders(model, span);
    let lateness = |subject: &&Subject| {
        let step = last?;
        let acted = step.label.actions.iter().rposition(|action| match *action {
            Action::Exit(it) | Action::Enter(it) | Action::Activity(it) => {
                **subject == Subject::Vertex(it)
            }
            Action::Traverse(it) => **subject == Subject::Transition(it),
            Action::Pick(_) => false,
        });
        let Subject::Transition(id) = **subject else { return Some((acted, false, false)) };
        let transition = &model.transitions[id];
        let is_ready = step.after.active.contains(&transition.sources[0]);
        Some((acted, step.story.object == Some(transition.object), is_ready))
    };
    *holders.iter().rev().max_by_key(lateness).expect("a step runs only the code of some element")
}

fn holders(model: &CheckedModel, span: Span) -> Vec<Subject> {
    let in_expression = |expression: &Expr| {
        let mut found = false;
        expression.walk(&mut |each| found |= each.span == span);
        found
    };
    let in_interval =
        |it: &Interval| it.span == span || in_expression(&it.low) || in_expression(it.high());
    let in_behavior = |behavior: &Behavior| {
        let mut found = false;
        Statement::walk(&behavior.body, &mut |each| {
            found |= each.span == span || each.operands().into_iter().any(in_expression);
            if let StatementKind::Wait(it) | StatementKind::Send { delay: Some(it), .. } =
                &each.kind
            {
                found |= in_interval(it);
            }
        });
        found
    };
    let states = model.vertices.iter().filter(|(_, vertex)| {
        let behaviors =
            vertex.state().into_iter().flat_map(|it| [&it.entry, &it.exit, &it.do_activity]);
        behaviors.flat_map(|behavior| behavior.forms()).any(in_behavior)
    });
    let transitions = model.transitions.iter().filter(|(_, transition)| {
        let in_trigger = |it: &Trigger| match it {
            Trigger::Change(when) => in_expression(when),
            Trigger::Time(interval) => in_interval(interval),
            _ => false,
        };
        transition.effect.iter().any(in_behavior)
            || matches!(&transition.guard, Guard::If(guard) if in_expression(guard))
            || transition.triggers.iter().any(in_trigger)
    });
    let stimuli = model.environment.iter().filter(|(_, stimulus)| {
        stimulus.span == span
            || stimulus.every.iter().any(in_interval)
            || stimulus.arguments.iter().flatten().chain(&stimulus.when).any(in_expression)
    });
    (states.map(|(id, _)| Subject::Vertex(id)))
        .chain(transitions.map(|(id, _)| Subject::Transition(id)))
        .chain(stimuli.map(|(id, _)| Subject::Stimulus(id)))
        .collect()
}
