//! Visiting the members and statements of a model.

use veristate_model::syntax::{Behavior, Label, Member, Statement, StatementKind};

/// The members of `body` at every depth, each before those inside it.
pub(super) fn members(body: &[Member]) -> Vec<&Member> {
    let mut all = Vec::new();
    let mut pending: Vec<&Member> = body.iter().rev().collect();
    while let Some(member) = pending.pop() {
        all.push(member);
        match member {
            Member::State(state) => pending.extend(state.body.iter().rev()),
            Member::Region(region) => pending.extend(region.body.iter().rev()),
            _ => {}
        }
    }
    all
}

pub(super) fn label(member: &Member) -> Option<&Label> {
    match member {
        Member::Internal(internal) => Some(&internal.label),
        Member::Transition(transition) => Some(&transition.label),
        _ => None,
    }
}

pub(super) fn behavior(member: &Member) -> Option<&Behavior> {
    match member {
        Member::Behavior(own) => Some(&own.behavior),
        _ => label(member)?.effect.as_ref(),
    }
}

/// The statements of `body` at every depth.
pub(super) fn statements(body: &[Statement]) -> Vec<&StatementKind> {
    let mut all = Vec::new();
    let mut pending: Vec<&Statement> = body.iter().collect();
    while let Some(Statement { kind, .. }) = pending.pop() {
        all.push(kind);
        match kind {
            StatementKind::If { then, otherwise, .. } => {
                pending.extend(then.iter().chain(otherwise))
            }
            StatementKind::Choose(branches) => pending.extend(branches.iter().flatten()),
            StatementKind::For(_, body) => pending.extend(body),
            _ => {}
        }
    }
    all
}
