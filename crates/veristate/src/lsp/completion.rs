//! The names and keywords that fit at the cursor.

use std::collections::{BTreeMap, BTreeSet};

use lsp_types::request::Completion;
use lsp_types::{CompletionItem, CompletionItemKind, CompletionParams, TextEdit};
use veristate_export::as_name;
use veristate_model::Span;
use veristate_model::symbols::{Declaration, DeclarationId, Kind, Symbols};
use veristate_read::vsm::editing::{Cursor, Wanted};

use super::Answer;
use super::model::Model;
use super::navigation::{noun, path};
use super::workspace::Workspace;
use crate::Options;

pub(super) fn complete(
    workspace: &Workspace,
    options: &Options,
    params: CompletionParams,
) -> Answer<Completion> {
    let under = Model::under(workspace, options, &params.text_document_position);
    Ok(under.map(|(model, offset)| {
        let cursor = Cursor::after(&model.draft.sources.text(model.draft.file)[..offset]);
        let typed = Span::new(model.draft.file, cursor.start..offset);
        let range = model.places(workspace).range(typed);
        let is_quoted = model.draft.sources.text(typed.file)[typed.range()].starts_with('`');
        let item = |label: &str, spelling: String, kind, detail| CompletionItem {
            label: label.to_owned(),
            kind: Some(kind),
            detail,
            // Names come before keywords.
            sort_text: Some(format!("{}{label}", u8::from(kind == CompletionItemKind::KEYWORD))),
            filter_text: is_quoted.then(|| format!("`{label}")),
            text_edit: Some(TextEdit::new(range, spelling).into()),
            ..CompletionItem::default()
        };
        let keywords = cursor
            .keywords
            .iter()
            .map(|&it| item(it, it.into(), CompletionItemKind::KEYWORD, None));
        let declared = fitting(&model.symbols, &cursor).map(|it| {
            let detail = format!("{} {}", noun(it.kind), path(&model, it));
            item(&it.name.text, as_name(&it.name.text), icon(it.kind), Some(detail))
        });
        let locals =
            cursor.locals.iter().filter(|it| cursor.wanted == Wanted::Value && **it != "_");
        let locals = locals
            .map(|&it| item(it, it.into(), icon(Kind::Local), Some(noun(Kind::Local).into())));
        let by_label: BTreeMap<_, _> =
            keywords.chain(declared).chain(locals).map(|it| (it.label.clone(), it)).collect();
        by_label.into_values().collect::<Vec<_>>().into()
    }))
}

fn fitting<'a>(symbols: &'a Symbols, cursor: &'a Cursor) -> impl Iterator<Item = &'a Declaration> {
    let all = || symbols.declarations.iter();
    let machines = || all().filter(|(_, it)| it.kind == Kind::Machine);
    let own = machines().filter(|(_, it)| cursor.machine.is_none_or(|name| name == it.name.text));
    let own = with_machines(symbols, own.map(|it| it.0), false);
    let is_in = |scopes: &BTreeSet<_>, id| symbols.chain(id).skip(1).any(|it| scopes.contains(&it));
    // Of several that have the subject's name, those of the machine at hand are meant, if it has any.
    let named = all().filter(|(_, it)| Some(&*it.name.text) == cursor.subject).map(|it| it.0);
    let (near, far): (Vec<_>, Vec<_>) = named.partition(|&it| is_in(&own, it));
    let subjects = if near.is_empty() { far } else { near };
    let is_path = subjects
        .iter()
        .any(|&it| matches!(symbols.declarations[it].kind, Kind::Vertex(_) | Kind::Region));
    let scopes = match cursor.subject {
        Some(_) if !subjects.is_empty() => with_machines(symbols, subjects.into_iter(), false),
        Some(name) if name != "self" && cursor.wanted == Wanted::Member => BTreeSet::new(),
        _ => own.clone(),
    };
    let deep = with_machines(symbols, scopes.iter().copied(), true);
    let objects = all().filter(|(_, it)| it.kind == Kind::Object).count();
    let sees_attributes = cursor.machine.is_some() || objects.max(machines().count()) == 1;
    let fits = move |&(id, it): &(DeclarationId, &Declaration)| match (cursor.wanted, it.kind) {
        (Wanted::Vertex, Kind::Vertex(_)) => is_in(&deep, id),
        (Wanted::State, Kind::Vertex(kind)) => !kind.is_pseudostate() && is_in(&deep, id),
        (Wanted::Transition, Kind::Transition) => is_in(&deep, id),
        (Wanted::Event, Kind::Signal | Kind::Operation) => true,
        (Wanted::Type, Kind::Type | Kind::Enum | Kind::Machine | Kind::Constant) => true,
        (Wanted::Machine, Kind::Machine) | (Wanted::Scenario, Kind::Scenario) => true,
        (Wanted::Value, Kind::Constant | Kind::Object | Kind::Literal | Kind::Enum) => true,
        (Wanted::Value, Kind::Machine) => objects == 0,
        (Wanted::Value, Kind::Variable | Kind::Parameter | Kind::Function) => {
            it.parent.is_none() || sees_attributes && is_in(&own, id)
        }
        (Wanted::Member, Kind::Variable | Kind::Parameter | Kind::Literal) => is_in(&scopes, id),
        (Wanted::Member, Kind::Vertex(_) | Kind::Region) => {
            // A path may leave a region out.
            let mut around = symbols.chain(id).skip(1);
            let owner = around
                .find(|it| scopes.contains(it) || symbols.declarations[*it].kind != Kind::Region);
            (is_path || it.machine.is_some()) && owner.is_some_and(|it| scopes.contains(&it))
        }
        _ => false,
    };
    all().filter(fits).map(|it| it.1)
}

/// The declarations, and the machines whose members they have. If `deep`, also the submachines of those.
fn with_machines(
    symbols: &Symbols,
    start: impl Iterator<Item = DeclarationId>,
    deep: bool,
) -> BTreeSet<DeclarationId> {
    let all = || symbols.declarations.iter();
    let machines: BTreeMap<_, _> = all()
        .filter(|(_, it)| it.kind == Kind::Machine)
        .map(|(id, it)| (&it.name.text, id))
        .collect();
    let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(start));
    while let Some(id) = pending.pop() {
        if found.insert(id) {
            let states = all().filter(|(_, it)| {
                deep && it.machine.is_some() && matches!(it.kind, Kind::Vertex(_))
            });
            let inside =
                states.filter(|(state, _)| symbols.chain(*state).any(|it| it == id)).map(|it| it.1);
            let holders = inside.chain([&symbols.declarations[id]]);
            pending.extend(holders.filter_map(|it| machines.get(it.machine.as_ref()?)));
        }
    }
    found
}

fn icon(kind: Kind) -> CompletionItemKind {
    match kind {
        Kind::Constant => CompletionItemKind::CONSTANT,
        Kind::Type | Kind::Enum => CompletionItemKind::ENUM,
        Kind::Literal => CompletionItemKind::ENUM_MEMBER,
        Kind::Signal | Kind::Operation => CompletionItemKind::EVENT,
        Kind::Variable | Kind::Parameter | Kind::Local | Kind::Object => {
            CompletionItemKind::VARIABLE
        }
        Kind::Function => CompletionItemKind::FUNCTION,
        Kind::Machine => CompletionItemKind::CLASS,
        Kind::Region | Kind::Vertex(_) => CompletionItemKind::STRUCT,
        Kind::Transition | Kind::Requirement | Kind::Scenario => CompletionItemKind::REFERENCE,
    }
}
