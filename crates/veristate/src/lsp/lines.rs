//! Bytes of a text as the protocol's positions: lines and units of UTF-16, from zero.

use lsp_types::Position;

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
