//! CSV, with commas, semicolons, tabs or bars.

use std::io::Read;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::lines::Lines;
use super::{Complaint, EVENT, Events, Fields};

const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];

pub struct Table {
    reader: Reader,
    header: Vec<String>,
    /// A row that looks like the header is one, since it cannot be an event.
    may_repeat: bool,
    /// The cells of the last row, end to end, and where each ends.
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Table {
    /// The table whose header is `line`, if one of its cells is `event`.
    pub fn with_header(line: &str, events: &impl Events) -> Option<Self> {
        DELIMITERS.into_iter().find_map(|delimiter| {
            let reader = ReaderBuilder::new().delimiter(delimiter as u8).build();
            let (header, bytes, ends) = Default::default();
            let mut table = Self { reader, header, may_repeat: true, bytes, ends };
            let is_whole = table.split(line);
            table.header = table.cells().map(String::from).collect();
            let columns = table.header.iter().filter(|name| !name.is_empty()).count();
            table.may_repeat = columns > 1 || !events.has(EVENT);
            let has_event = table.header.iter().any(|name| name.eq_ignore_ascii_case(EVENT));
            (is_whole && has_event && !line.starts_with('{')).then_some(table)
        })
    }

    /// Gives the fields of the row that begins on this line. False if it is empty, or the header again.
    pub fn row<R: Read>(
        &mut self,
        lines: &mut Lines<R>,
        fields: Fields,
    ) -> Result<bool, Complaint> {
        self.ends.clear();
        self.bytes.clear();
        let mut done = lines.text.len() - lines.text.trim_start_matches(' ').len();
        while !self.split(&lines.text[done..]) {
            lines.text.push('\n');
            done = lines.text.len();
            if !lines.append()? {
                return Err(Complaint::new("a quotation mark is never closed"));
            }
        }
        if self.cells().all(str::is_empty) || self.may_repeat && self.is_header() {
            return Ok(false);
        }
        if self.cells().skip(self.header.len()).any(|cell| !cell.is_empty()) {
            let (cells, columns) = (self.ends.len(), self.header.len());
            let hint = "put quotation marks around a cell that holds the separator".to_owned();
            let message = format!("the row has {cells} cells, and the header has {columns}");
            return Err(Complaint::new(message).with_hint(hint));
        }
        self.header.iter().zip(self.cells()).for_each(|(name, cell)| fields(name, cell));
        Ok(true)
    }

    /// Adds the cells of a line. False if it ends inside quotation marks.
    fn split(&mut self, line: &str) -> bool {
        let mut written = self.bytes.len();
        self.bytes.resize(written + line.len() + 2, 0);
        let mut is_whole = false;
        for mut input in [line.as_bytes(), b"\n"] {
            while !input.is_empty() {
                let (result, read, wrote) =
                    self.reader.read_field(input, &mut self.bytes[written..]);
                (input, written) = (&input[read..], written + wrote);
                if let ReadFieldResult::Field { record_end } = result {
                    self.ends.push(written);
                    is_whole = record_end;
                    // A quotation mark counts only at the very start of a cell.
                    input = &input[input.iter().take_while(|&&byte| byte == b' ').count()..];
                }
            }
        }
        self.bytes.truncate(written);
        is_whole
    }

    fn is_header(&self) -> bool {
        self.ends.len() == self.header.len()
            && self.cells().zip(&self.header).all(|(cell, name)| cell.eq_ignore_ascii_case(name))
    }

    fn cells(&self) -> impl Iterator<Item = &str> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| {
            str::from_utf8(&self.bytes[start..end]).expect("cells end between characters").trim()
        })
    }
}

/// Whether some cell of the line is an event, whatever parts them.
pub fn has_event(line: &str, events: &impl Events) -> bool {
    line.split(DELIMITERS).chain([line]).any(|cell| events.has(cell.trim_matches([' ', '"'])))
}
