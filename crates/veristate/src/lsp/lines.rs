//! Bytes of a text as the protocol's positions: lines and units of UTF-16, from zero.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;

use lsp_types::{Location, Position, Range};
use veristate_model::{FileId, Sources, Span};

use super::workspace::Workspace;

pub(super) const BYTE_ORDER_MARK: char = '\u{feff}';

pub(super) struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    /// The editor counts a byte order mark before `text`.
    has_mark: bool,
}

impl<'a> Lines<'a> {
    pub(super) fn new(text: &'a str, has_mark: bool) -> Self {
        let ends =
            text.match_indices(['\r', '\n']).filter(|(at, _)| !text[*at..].starts_with("\r\n"));
        Self {
            text,
            starts: std::iter::once(0).chain(ends.map(|(at, _)| at + 1)).collect(),
            has_mark,
        }
    }

    pub(super) fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let units = self.text[self.starts[line]..offset].encode_utf16().count();
        Position::new(line as u32, (units + self.margin(line)) as u32)
    }

    /// A position past the end of its line, or of the text, is that end.
    pub(super) fn offset(&self, Position { line, character }: Position) -> usize {
        let Some(&start) = self.starts.get(line as usize) else { return self.text.len() };
        let mut units = self.margin(line as usize);
        let is_reached = |each: char| {
            units += each.len_utf16();
            units > character as usize || matches!(each, '\r' | '\n')
        };
        self.text[start..].find(is_reached).map_or(self.text.len(), |at| start + at)
    }

    fn margin(&self, line: usize) -> usize {
        usize::from(self.has_mark && line == 0)
    }
}

/// Spans as the places that the editor knows.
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
