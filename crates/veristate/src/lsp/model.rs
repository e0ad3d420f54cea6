//! A file in the model language with its symbols, and the other files that share one of them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use lsp_types::{TextDocumentPositionParams, Uri};
use veristate_model::symbols::{Mention, SymbolId, Symbols};
use veristate_model::{FileId, Span};
use veristate_read::files::{Files, MAX_FILE_BYTES, decode};
use veristate_read::{Draft, read_draft};

use super::places::Places;
use super::workspace::Workspace;
use crate::Options;
use crate::load::project_of;

/// The most files and folders that are looked through for models that import a file.
const MOST_ENTRIES: usize = 100_000;

pub(super) struct Model {
    pub draft: Draft,
    pub symbols: Symbols,
}

/// A file by its identity, and the start of a name in it.
pub(super) type Place = (PathBuf, u32);

impl Model {
    pub(super) fn read(workspace: &Workspace, options: &Options, path: &Path) -> Option<Self> {
        let reading =
            veristate_read::Options { strict: options.strict, project: project(options, path) };
        let draft = read_draft(path, &workspace.files(), &reading)?;
        Some(Self { symbols: Symbols::of(&draft.models), draft })
    }

    pub(super) fn open(workspace: &Workspace, options: &Options, uri: &Uri) -> Option<Self> {
        Self::read(workspace, options, &workspace.document(uri)?.path)
    }

    /// With the offset of the cursor.
    pub(super) fn under(
        workspace: &Workspace,
        options: &Options,
        cursor: &TextDocumentPositionParams,
    ) -> Option<(Self, usize)> {
        let model = Self::open(workspace, options, &cursor.text_document.uri)?;
        let offset = model.places(workspace).offset(model.draft.file, cursor.position);
        Some((model, offset))
    }

    pub(super) fn mention_at(&self, offset: usize) -> Option<&Mention> {
        let mut own =
            self.symbols.mentions.iter().filter(|it| it.name.span.file == self.draft.file);
        let touches =
            |it: &&Mention| (it.name.span.start..=it.name.span.end).contains(&(offset as u32));
        own.rfind(touches)
    }

    pub(super) fn places<'a>(&'a self, workspace: &'a Workspace) -> Places<'a> {
        Places::new(&self.draft.sources, workspace)
    }

    pub(super) fn path(&self, file: FileId) -> &Path {
        Path::new(self.draft.sources.name(file))
    }

    pub(super) fn place(&self, workspace: &Workspace, span: Span) -> Place {
        (workspace.identity(self.path(span.file)), span.start)
    }

    /// This model, and each other in the project that has the symbol, with its numbers there.
    pub(super) fn with_sharers(
        self,
        symbol: SymbolId,
        workspace: &Workspace,
        options: &Options,
    ) -> Result<Vec<(Self, BTreeSet<SymbolId>)>, String> {
        let places = |model: &Self, symbols: &BTreeSet<SymbolId>| {
            let all = symbols.iter().flat_map(|&it| model.symbols.mentions_of(it));
            Vec::from_iter(all.map(|it| model.place(workspace, it.name.span)))
        };
        let name = self.symbols.mentions_of(symbol).map(|it| it.name.text.clone()).next();
        let own = BTreeSet::from([symbol]);
        let mut known = BTreeSet::from_iter(places(&self, &own));
        let others = self.neighbours(workspace, options)?.into_iter();
        let others =
            others.filter_map(|path| Some((Self::read(workspace, options, &path)?, [].into())));
        let mut all: Vec<_> = [(self, own)].into_iter().chain(others).collect();
        // What one file declares again may join symbols that another keeps apart.
        loop {
            let before = known.len();
            for (model, symbols) in &mut all {
                let alike =
                    model.symbols.mentions.iter().filter(|it| Some(&it.name.text) == name.as_ref());
                let same = alike.filter(|it| known.contains(&model.place(workspace, it.name.span)));
                symbols.extend(same.map(|it| it.symbol));
                known.extend(places(model, symbols));
            }
            if known.len() == before {
                all.retain(|(_, symbols)| !symbols.is_empty());
                return Ok(all);
            }
        }
    }

    /// The other models of the project that import something, and those that this one imports.
    fn neighbours(
        &self,
        workspace: &Workspace,
        options: &Options,
    ) -> Result<BTreeSet<PathBuf>, String> {
        let own = self.path(self.draft.file);
        let folder = project(options, own);
        let walk = ignore::WalkBuilder::new(&folder).require_git(false).build().flatten();
        let entries: Vec<_> = walk.take(MOST_ENTRIES + 1).map(|it| it.into_path()).collect();
        if entries.len() > MOST_ENTRIES {
            return Err(format!(
                "`{}` has more than {MOST_ENTRIES} files; give `veristate lsp` a smaller `--project`",
                folder.display()
            ));
        }
        let files = workspace.files();
        let imports = |path: &PathBuf| {
            let bytes = files.read(path, MAX_FILE_BYTES);
            bytes.is_ok_and(|it| decode(&it).to_lowercase().contains("import"))
        };
        let all = entries.into_iter().chain(workspace.documents().map(|it| it.path.clone()));
        let imported = self.draft.sources.files().map(|file| self.path(file).to_owned());
        let all = all.filter(|it| is_model(it) && imports(it)).chain(imported);
        let mut paths: BTreeSet<_> = all.map(|it| workspace.identity(&it)).collect();
        paths.remove(&workspace.identity(own));
        Ok(paths)
    }
}

pub(super) fn is_model(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("vsm"))
}

fn project(options: &Options, path: &Path) -> PathBuf {
    options.project.clone().unwrap_or_else(|| project_of(path))
}
