//! Spans as the places that the editor knows.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;

use lsp_types::{Location, Position, Range};
use veristate_model::{FileId, Sources, Span};

use super::lines::{BYTE_ORDER_MARK, Lines};
use super::workspace::Workspace;

pub(super) struct Places<'a> {
    sources: &'a Sources,
    workspace: &'a Workspace,
    lines: RefCell<BTreeMap<FileId, Lines<'a>>>,
}

impl<'a> Places<'a> {
    pub(super) fn new(sources: &'a Sources, workspace: &'a Workspace) -> Self {
        Self { sources, workspace, lines: RefCell::default() }
    }

    pub(super) fn location(&self, span: Span) -> Location {
        Location::new(self.workspace.uri(self.path(span.file)), self.range(span))
    }

    pub(super) fn range(&self, span: Span) -> Range {
        let position = |offset| self.with_lines(span.file, |it| it.position(offset as usize));
        Range::new(position(span.start), position(span.end))
    }

    pub(super) fn offset(&self, file: FileId, position: Position) -> usize {
        self.with_lines(file, |lines| lines.offset(position))
    }

    fn with_lines<T>(&self, file: FileId, read: impl FnOnce(&Lines) -> T) -> T {
        read(self.lines.borrow_mut().entry(file).or_insert_with(|| {
            let open = self.workspace.at(self.path(file));
            Lines::new(
                self.sources.text(file),
                open.is_some_and(|it| it.text.starts_with(BYTE_ORDER_MARK)),
            )
        }))
    }

    fn path(&self, file: FileId) -> &Path {
        Path::new(self.sources.name(file))
    }
}
