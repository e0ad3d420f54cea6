//! What stands in the body of a machine, a state or a region.

use veristate_model::syntax::{
    Guard, Label, Member, PseudostateKind, Source, State, Transition, Trigger,
};

use super::expression::{expression, interval};
use super::statement::{Layout, behavior, binding};
use super::{block, clause, item, list, name, path};
use crate::remarks::Remarks;

/// One entry for each member, and an empty one before and after the vertices.
pub(super) fn body(members: &[Member], remarks: &mut Remarks) -> Vec<String> {
    let is_arrow = |member: &Member| matches!(member, Member::Transition(it) if matches!(it.source, Source::Vertices(_)));
    let mut lines = Vec::new();
    for (index, member) in members.iter().enumerate() {
        if members.len() > 4 && index > 0 && is_arrow(member) != is_arrow(&members[index - 1]) {
            lines.push(String::new());
        }
        lines.push(write(member, Layout::Free, remarks));
    }
    lines
}

/// A member that has no body, on one line.
pub(crate) fn line(member: &Member, remarks: &mut Remarks) -> String {
    write(member, Layout::OneLine, remarks)
}

/// A member that has no body, on one line and with no remarks.
pub fn member_text(member: &Member) -> String {
    line(member, &mut Remarks::default())
}

fn write(member: &Member, layout: Layout, remarks: &mut Remarks) -> String {
    match member {
        Member::Variable(variable) => item::variable(variable),
        Member::Function(function) => item::function(function),
        Member::Queue(size) => format!("queue {}", expression(size)),
        Member::State(own) => state(own, remarks),
        Member::Region(region) => {
            block(&format!("region {}", name(&region.name)), &body(&region.body, remarks))
        }
        Member::Final(own) => remarks.after(&format!("final {}", name(own)), own.span),
        Member::Pseudostate(kind, own) => format!("{} {}", keyword(*kind), name(own)),
        Member::Behavior(own) => {
            let event = clause(" ", own.event.as_ref(), binding);
            format!("{}{event} / {}", own.kind.keyword(), behavior(&own.behavior, layout))
        }
        Member::Defer(signals) => format!("defer {}", list(signals, name)),
        Member::Invariant(condition) => format!("invariant {}", expression(condition)),
        Member::Internal(own) => {
            let own_name = clause(" as ", own.name.as_ref(), name);
            let line = format!(
                "on {}{own_name}{}",
                list(&own.label.triggers, trigger),
                after_triggers(&own.label, layout)
            );
            remarks.after(&line, own.span)
        }
        Member::Transition(own) => remarks.after(&transition(own, layout), own.span),
    }
}

fn state(state: &State, remarks: &mut Remarks) -> String {
    let idle = if state.idle { "idle " } else { "" };
    let head = format!(
        "{idle}state {}{}",
        name(&state.name),
        clause(" : ", state.submachine.as_ref(), item::instantiation)
    );
    let mut lines = remarks.take(state.name.span);
    let comments = lines.len();
    lines.extend(body(&state.body, remarks));
    match &lines[..] {
        [] => head,
        [comment] if comments == 1 => format!("{head} {comment}"),
        [only]
            if !only.contains(['\n', '{'])
                && !only.contains("//")
                && only.len() < super::WIDTH / 2 =>
        {
            format!("{head} {{ {only} }}")
        }
        _ => block(&head, &lines),
    }
}

fn keyword(kind: PseudostateKind) -> &'static str {
    match kind {
        PseudostateKind::Initial => {
            unreachable!("an initial pseudostate is implied by its transition")
        }
        PseudostateKind::Choice => "choice",
        PseudostateKind::Junction => "junction",
        PseudostateKind::Fork => "fork",
        PseudostateKind::Join => "join",
        PseudostateKind::ShallowHistory => "history",
        PseudostateKind::DeepHistory => "deep history",
        PseudostateKind::EntryPoint => "entrypoint",
        PseudostateKind::ExitPoint => "exitpoint",
        PseudostateKind::Terminate => "terminate",
    }
}

fn transition(transition: &Transition, layout: Layout) -> String {
    let sources = match &transition.source {
        Source::Initial => "initial".to_owned(),
        Source::Vertices(paths) => list(paths, path),
    };
    let local = if transition.local { "local " } else { "" };
    let own_name = clause(" as ", transition.name.as_ref(), name);
    let label = label_in(&transition.label, layout);
    let colon = if label.is_empty() { "" } else { " : " };
    format!("{local}{sources} -> {}{own_name}{colon}{label}", list(&transition.targets, path))
}

/// `triggers [guard] / effect`, on one line.
pub fn label(label: &Label) -> String {
    label_in(label, Layout::OneLine)
}

fn label_in(label: &Label, layout: Layout) -> String {
    (list(&label.triggers, trigger) + &after_triggers(label, layout)).trim_start().to_owned()
}

fn after_triggers(label: &Label, layout: Layout) -> String {
    let guard = clause(" ", label.guard.as_ref(), |guard| match guard {
        Guard::If(condition) => format!("[{}]", expression(condition)),
        Guard::Else(_) => "[else]".to_owned(),
    });
    guard + &clause(" / ", label.effect.as_ref(), |effect| behavior(effect, layout))
}

fn trigger(trigger: &Trigger) -> String {
    match trigger {
        Trigger::Event(event) => binding(event),
        Trigger::Any(_) => "any".to_owned(),
        Trigger::When(condition) => format!("when({})", expression(condition)),
        Trigger::After(time) => format!("after({})", interval(time)),
    }
}
