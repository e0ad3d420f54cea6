//! The text of the files that were read, and places in it.

use std::sync::OnceLock;

use crate::arena::IdMap;

/// A column is counted over at most this many bytes, since a tool may write a whole file on one line.
const BLOCK: usize = 4096;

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
    /// How many characters come before each block. Only a long line asks for it.
    block_starts: OnceLock<Vec<usize>>,
}

impl Sources {
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<String>) -> FileId {
        let text = text.into();
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        self.files.push(File {
            name: name.into(),
            text,
            line_starts,
            block_starts: OnceLock::new(),
        })
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.files.ids()
    }

    pub fn name(&self, file: FileId) -> &str {
        &self.files[file].name
    }

    /// In the order in which they were read.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.values().map(|file| file.name.as_str())
    }

    pub fn text(&self, file: FileId) -> &str {
        &self.files[file].text
    }

    /// Where `span` starts.
    pub fn location(&self, span: Span) -> Location<'_> {
        let file = &self.files[span.file];
        let start = file.text.floor_char_boundary(span.start as usize);
        let line = file.line_starts.partition_point(|&at| at <= start);
        let column = file.characters_between(file.line_starts[line - 1], start) + 1;
        Location { file: &file.name, line, column }
    }
}

impl File {
    fn characters_between(&self, start: usize, end: usize) -> usize {
        let bytes = self.text.as_bytes();
        if end - start <= BLOCK {
            return characters(&bytes[start..end]);
        }
        let block_starts = self.block_starts.get_or_init(|| {
            let sums = bytes.chunks(BLOCK).scan(0, |sum, block| {
                *sum += characters(block);
                Some(*sum)
            });
            std::iter::once(0).chain(sums).collect()
        });
        let before = |at: usize| block_starts[at / BLOCK] + characters(&bytes[at - at % BLOCK..at]);
        before(end) - before(start)
    }
}

/// Each character of UTF-8 has one byte that continues none.
fn characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_counts_characters_on_a_line_of_any_length() {
        for length in [3, BLOCK / 3, BLOCK, 5 * BLOCK + 1] {
            let text = format!("é\n{}", "€".repeat(length));
            let mut sources = Sources::default();
            let end = Span::new(sources.add("wide", &*text), text.len()..text.len());
            assert_eq!(
                sources.location(end),
                Location { file: "wide", line: 2, column: length + 1 }
            );
        }
    }
}
