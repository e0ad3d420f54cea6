//! Hover, definitions, references and the outline.

use std::collections::BTreeMap;

use lsp_types::request::{DocumentSymbolRequest, GotoDefinition, HoverRequest, References};
use lsp_types::{
    DocumentSymbol, DocumentSymbolParams, GotoDefinitionParams, Hover, HoverContents, HoverParams,
    MarkupContent, MarkupKind, ReferenceParams, SymbolKind,
};
use veristate_model::Span;
use veristate_model::symbols::{Declaration, DeclarationId, Kind};
use veristate_read::vsm::editing::Layout;

use super::Answer;
use super::model::Model;
use super::places::Places;
use super::workspace::Workspace;
use crate::Options;
use crate::printable::printable;

/// The most characters of a line that a hover quotes.
const QUOTED: usize = 200;
/// The most lines of comment that it quotes, and the most declarations.
const MOST_LINES: usize = 20;
/// Editors refuse JSON that nests much deeper than an outline of this depth does.
const DEEPEST: usize = 40;

pub(super) fn hover(
    workspace: &Workspace,
    options: &Options,
    params: HoverParams,
) -> Answer<HoverRequest> {
    let under = Model::under(workspace, options, &params.text_document_position_params);
    Ok(under.and_then(|(model, offset)| {
        let mention = model.mention_at(offset)?;
        let declarations = model.symbols.declarations_of(mention.symbol).take(MOST_LINES);
        let quotes: Vec<_> = declarations.map(|it| quote(&model, it)).collect();
        // No line of the quotes can end this fence, so the user's text stays text.
        let longest = quotes.iter().flat_map(|it| it.split(|c| c != '`')).map(str::len).max()?;
        let fence = "`".repeat(3.max(longest + 1));
        let value = format!("{fence}vsm\n{}\n{fence}", quotes.join("\n\n"));
        let contents = HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value });
        Some(Hover { contents, range: Some(model.places(workspace).range(mention.name.span)) })
    }))
}

/// What and where it is, the comment above it, and its first line.
fn quote(model: &Model, declaration: &Declaration) -> String {
    let (text, span) =
        (model.draft.sources.text(declaration.name.span.file), declaration.name.span);
    let start = text[..text.floor_char_boundary(span.start as usize)]
        .rfind(['\r', '\n'])
        .map_or(0, |at| at + 1);
    let own = text[start..].split(['\r', '\n']).next().unwrap_or_default();
    let above = text[..start].lines().rev().map(str::trim).take_while(|it| it.starts_with("//"));
    let mut lines = vec![own.trim().trim_end_matches('{').trim_end()];
    lines.extend(above.take(MOST_LINES));
    let heading = format!("// {} {}", noun(declaration.kind), path(model, declaration));
    let lines = lines.into_iter().chain([&*heading]).rev();
    lines
        .map(|line| printable(&String::from_iter(line.chars().take(QUOTED))))
        .collect::<Vec<_>>()
        .join("\n")
}

pub(super) fn path(model: &Model, declaration: &Declaration) -> String {
    let around = declaration.parent.into_iter().flat_map(|it| model.symbols.chain(it));
    let mut names: Vec<_> = around.map(|it| &*model.symbols.declarations[it].name.text).collect();
    names.reverse();
    names.push(&declaration.name.text);
    names.join(".")
}

pub(super) fn definition(
    workspace: &Workspace,
    options: &Options,
    params: GotoDefinitionParams,
) -> Answer<GotoDefinition> {
    let under = Model::under(workspace, options, &params.text_document_position_params);
    Ok(under.and_then(|(model, offset)| {
        let declarations = model.symbols.declarations_of(model.mention_at(offset)?.symbol);
        let places = model.places(workspace);
        Some(declarations.map(|it| places.location(it.name.span)).collect::<Vec<_>>().into())
    }))
}

pub(super) fn references(
    workspace: &Workspace,
    options: &Options,
    params: ReferenceParams,
) -> Answer<References> {
    let under = Model::under(workspace, options, &params.text_document_position);
    let Some((symbol, model)) = under.and_then(|(it, at)| Some((it.mention_at(at)?.symbol, it)))
    else {
        return Ok(None);
    };
    let mut found = BTreeMap::new();
    for (model, symbols) in model.with_sharers(symbol, workspace, options)? {
        let places = model.places(workspace);
        let all = symbols.iter().flat_map(|&it| model.symbols.mentions_of(it));
        let wanted = all.filter(|it| params.context.include_declaration || it.declares.is_none());
        found.extend(
            wanted.map(|it| (model.place(workspace, it.name.span), places.location(it.name.span))),
        );
    }
    Ok(Some(found.into_values().collect()))
}

pub(super) fn outline(
    workspace: &Workspace,
    options: &Options,
    params: DocumentSymbolParams,
) -> Answer<DocumentSymbolRequest> {
    Ok(Model::open(workspace, options, &params.text_document.uri).map(|model| {
        let mut children: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let is_own = |it: &Declaration| it.name.span.file == model.draft.file;
        for id in model.symbols.mentions.iter().filter_map(|it| it.declares) {
            let declaration = &model.symbols.declarations[id];
            if is_own(declaration) && declaration.kind != Kind::Local {
                children.entry(declaration.parent).or_default().push(id);
            }
        }
        let layout = Layout::of(model.draft.sources.text(model.draft.file));
        Outline { model: &model, places: model.places(workspace), layout, children }
            .below(None, 0)
            .into()
    }))
}

struct Outline<'a> {
    model: &'a Model,
    places: Places<'a>,
    layout: Layout,
    children: BTreeMap<Option<DeclarationId>, Vec<DeclarationId>>,
}

impl Outline<'_> {
    fn below(&self, parent: Option<DeclarationId>, depth: usize) -> Vec<DocumentSymbol> {
        let symbol = |&id: &DeclarationId| {
            let Declaration { name, kind, .. } = &self.model.symbols.declarations[id];
            let extent = match kind {
                Kind::Signal | Kind::Operation | Kind::Literal | Kind::Parameter => name.span,
                _ => Span::new(name.span.file, self.layout.item_around(name.span.range())),
            };
            #[expect(deprecated, reason = "the struct has no default")]
            DocumentSymbol {
                // An editor refuses a name that is blank.
                name: if name.text.trim().is_empty() {
                    format!("`{}`", name.text)
                } else {
                    printable(&name.text)
                },
                detail: Some(noun(*kind).to_owned()),
                kind: icon(*kind),
                tags: None,
                deprecated: None,
                range: self.places.range(extent),
                selection_range: self.places.range(name.span),
                children: Some(self.below(Some(id), depth + 1)),
            }
        };
        self.children
            .get(&parent)
            .filter(|_| depth < DEEPEST)
            .into_iter()
            .flatten()
            .map(symbol)
            .collect()
    }
}

pub(super) fn noun(kind: Kind) -> &'static str {
    match kind {
        Kind::Constant => "constant",
        Kind::Type => "type",
        Kind::Enum => "enum",
        Kind::Literal => "literal",
        Kind::Signal => "signal",
        Kind::Operation => "operation",
        Kind::Variable => "variable",
        Kind::Parameter => "parameter",
        Kind::Local => "local name",
        Kind::Function => "function",
        Kind::Machine => "machine",
        Kind::Region => "region",
        Kind::Vertex(vertex) => vertex.noun(),
        Kind::Transition => "transition",
        Kind::Object => "object",
        Kind::Requirement => "requirement",
        Kind::Scenario => "scenario",
    }
}

fn icon(kind: Kind) -> SymbolKind {
    match kind {
        Kind::Constant => SymbolKind::CONSTANT,
        Kind::Type => SymbolKind::TYPE_PARAMETER,
        Kind::Enum => SymbolKind::ENUM,
        Kind::Literal => SymbolKind::ENUM_MEMBER,
        Kind::Signal => SymbolKind::EVENT,
        Kind::Operation => SymbolKind::METHOD,
        Kind::Variable | Kind::Parameter | Kind::Local => SymbolKind::VARIABLE,
        Kind::Function => SymbolKind::FUNCTION,
        Kind::Machine => SymbolKind::CLASS,
        Kind::Region => SymbolKind::NAMESPACE,
        Kind::Vertex(_) => SymbolKind::STRUCT,
        Kind::Transition => SymbolKind::OPERATOR,
        Kind::Object => SymbolKind::OBJECT,
        Kind::Requirement | Kind::Scenario => SymbolKind::BOOLEAN,
    }
}
