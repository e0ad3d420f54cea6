//! Renames a symbol in each model that has it, or refuses.
//!
//! The edits are tried first. They stand only if every name then means what it did.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use lsp_types::request::{PrepareRenameRequest, Rename};
use lsp_types::{
    PrepareRenameResponse, RenameParams, TextDocumentPositionParams, TextEdit, WorkspaceEdit,
};
use veristate_export::as_name;
use veristate_model::Span;
use veristate_model::symbols::SymbolId;

use super::model::{Model, is_model};
use super::workspace::Workspace;
use super::{Answer, diagnostics};
use crate::{Options, Severity};

pub(super) fn prepare(
    workspace: &Workspace,
    options: &Options,
    cursor: TextDocumentPositionParams,
) -> Answer<PrepareRenameRequest> {
    Ok(Model::under(workspace, options, &cursor).and_then(|(model, offset)| {
        let name = &model.mention_at(offset)?.name;
        let range = model.places(workspace).range(name.span);
        Some(PrepareRenameResponse::RangeWithPlaceholder { range, placeholder: name.text.clone() })
    }))
}

pub(super) fn rename(
    workspace: &Workspace,
    options: &Options,
    params: RenameParams,
) -> Answer<Rename> {
    let Some((model, offset)) = Model::under(workspace, options, &params.text_document_position)
    else {
        return Ok(None);
    };
    let mention = model.mention_at(offset).ok_or("there is no name of the model here")?;
    let (old, symbol) = (mention.name.text.clone(), mention.symbol);
    let new = params.new_name.trim().trim_matches('`');
    if new.is_empty() || new.contains(|it: char| it == '`' || it.is_control()) {
        return Err("a name is one line of text, with no backtick".to_owned());
    }
    let spelling = as_name(new);
    let models = model.with_sharers(symbol, workspace, options)?;
    let mut files: BTreeMap<PathBuf, (&Model, BTreeMap<u32, Span>)> = BTreeMap::new();
    for (model, symbols) in &models {
        require_renamable(model, symbols, &old)?;
        for mention in symbols.iter().flat_map(|&it| model.symbols.mentions_of(it)) {
            let (span, (path, start)) =
                (mention.name.span, model.place(workspace, mention.name.span));
            let (_, spans) = files.entry(path).or_insert((model, BTreeMap::new()));
            // Each model numbers the files in its own way.
            let file = spans.values().next().map_or(span.file, |first| first.file);
            spans.insert(start, Span { file, ..span });
        }
    }
    let (mut renamed, mut changes) = (workspace.clone(), Vec::new());
    for (path, (model, spans)) in files {
        let places = model.places(workspace);
        let edit = |&span: &Span| TextEdit::new(places.range(span), spelling.clone());
        changes.push((workspace.uri(&path), spans.values().map(edit).collect()));
        let file = spans.values().next().expect("a file is listed for a mention").file;
        let mut text = model.draft.sources.text(file).to_owned();
        spans.values().rev().for_each(|span| text.replace_range(span.range(), &spelling));
        renamed.suppose(&path, text);
    }
    for (model, _) in &models {
        let harm = harm(model, workspace, &renamed, options);
        harm.map_or(Ok(()), |harm| Err(format!("`{old}` cannot become `{new}`: {harm}")))?;
    }
    Ok(Some(WorkspaceEdit::new(changes.into_iter().collect())))
}

fn require_renamable(model: &Model, symbols: &BTreeSet<SymbolId>, old: &str) -> Result<(), String> {
    let Model { draft, .. } = model;
    if !draft.is_whole {
        let file = name_of(model.path(draft.file));
        return Err(format!("`{file}` has a line that cannot be read; mend it first"));
    }
    // A diagram may spell the name in its own way, or have it in a message that no symbol tells of.
    let mentions = || symbols.iter().flat_map(|&it| model.symbols.mentions_of(it));
    let diagrams =
        draft.sources.files().filter(|&it| it != draft.file && !is_model(model.path(it)));
    let is_shared =
        model.symbols.declarations.values().any(|it| it.name.text == old && it.parent.is_none());
    for file in diagrams {
        let text = draft.sources.text(file);
        let is_word = |(at, _): (usize, &str)| {
            let is_letter = |it: char| it.is_alphanumeric() || it == '_';
            !text[..at].ends_with(is_letter) && !text[at + old.len()..].starts_with(is_letter)
        };
        if mentions().any(|it| it.name.span.file == file)
            || is_shared && text.match_indices(old).any(is_word)
        {
            let file = name_of(model.path(file));
            return Err(format!(
                "`{old}` stands in the diagram `{file}` too, where it cannot be renamed"
            ));
        }
    }
    Ok(())
}

/// What the edits do to the model, other than rename.
fn harm(model: &Model, before: &Workspace, after: &Workspace, options: &Options) -> Option<String> {
    let path = model.path(model.draft.file);
    let options = &Options { as_drawn: true, ..options.clone() };
    let errors = |workspace: &Workspace| {
        let report = diagnostics::check(path, &workspace.files(), options);
        let said = report.iter().flat_map(|it| &it.diagnostics).map(|it| (it.severity, &it.remark));
        let found = report
            .iter()
            .flat_map(|it| it.findings())
            .filter_map(|it| Some((it.severity, it.remark.as_ref()?)));
        let errors = said.chain(found).filter(|it| it.0 == Severity::Error);
        Vec::from_iter(errors.map(|it| it.1.message.clone()))
    };
    let (old, new) = (errors(before), errors(after));
    if new.len() > old.len() {
        return new.into_iter().find(|it| !old.contains(it)).or(old.into_iter().next());
    }
    let meanings =
        |model: &Model| Vec::from_iter(model.symbols.mentions.iter().map(|it| it.symbol));
    let is_same =
        Model::read(after, options, path).is_some_and(|it| meanings(&it) == meanings(model));
    (!is_same).then(|| format!("a name in `{}` would then mean something else", name_of(path)))
}

fn name_of(path: &Path) -> std::ffi::os_str::Display<'_> {
    path.file_name().unwrap_or_default().display()
}
