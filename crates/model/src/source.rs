//! The text of the files that were read, and places in it.

use crate::arena::IdMap;

crate::id!(
    /// A file in [`Sources`].
    FileId
);

/// Bytes of a file's decoded text. For an embedded diagram, the file is the outer one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, bytes: std::ops::Range<usize>) -> Self {
        let offset = |at| u32::try_from(at).expect("files are smaller than 4 GiB");
        Self { file, start: offset(bytes.start), end: offset(bytes.end) }
    }

    /// From the start of `self` to the end of `other`.
    pub fn to(self, other: Span) -> Self {
        Self { end: other.end.max(self.end), ..self }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A place as people give it. Lines and columns count from 1, and a column is a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    pub file: &'a str,
    pub line: usize,
    pub column: usize,
}

/// Every file that one model was read from.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: IdMap<FileId, File>,
}

#[derive(Clone, Debug)]
struct File {
    name: String,
    text: String,
    line_starts: Vec<usize>,
}

impl Sources {
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<String>) -> FileId {
        let text = text.into();
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        self.files.push(File { name: name.into(), text, line_starts })
    }

    pub fn name(&self, file: FileId) -> &str {
        &self.files[file].name
    }

    pub fn text(&self, file: FileId) -> &str {
        &self.files[file].text
    }

    /// Where `span` starts.
    pub fn location(&self, span: Span) -> Location<'_> {
        let file = &self.files[span.file];
        let start = file.text.floor_char_boundary(span.start as usize);
        let line = file.line_starts.partition_point(|&at| at <= start);
        let column = file.text[file.line_starts[line - 1]..start].chars().count() + 1;
        Location { file: &file.name, line, column }
    }
}
