//! The lines of a stream, each as soon as it has come, and without a terminal's colours.

use std::io::{BufRead, BufReader, ErrorKind, Read};

use anstream::adapter::strip_str;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::Complaint;

/// The most bytes that a line may have.
const LONGEST: usize = 1 << 20;

pub struct Lines<R> {
    /// The number of the line in `text`, from 1.
    pub number: u64,
    pub text: String,
    source: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    bytes: Vec<u8>,
    read: u64,
    /// A line feed that comes next belongs to the last line.
    after_return: bool,
}

impl<R: Read> Lines<R> {
    /// The text is UTF-8, or what a byte order mark says.
    pub fn new(source: R) -> Self {
        let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(source);
        let (source, text, bytes) = (BufReader::new(decoded), String::new(), Vec::new());
        Self { number: 0, text, source, bytes, read: 0, after_return: false }
    }

    /// Moves on to the next line, if there is one.
    pub fn advance(&mut self) -> Result<bool, Complaint> {
        self.text.clear();
        self.number = self.read + 1;
        let more = self.append()?;
        self.number = self.read;
        Ok(more)
    }

    /// Adds the next line to this one, if there is one.
    pub fn append(&mut self) -> Result<bool, Complaint> {
        self.bytes.clear();
        loop {
            let buffer = match self.source.fill_buf() {
                Ok(buffer) => buffer,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) => return Err(Complaint::new(format!("cannot read the log: {error}"))),
            };
            if buffer.is_empty() && self.bytes.is_empty() {
                return Ok(false);
            }
            if std::mem::take(&mut self.after_return) && buffer.starts_with(b"\n") {
                self.source.consume(1);
                continue;
            }
            let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            self.bytes.extend_from_slice(&buffer[..end.unwrap_or(buffer.len())]);
            self.after_return = end.is_some_and(|end| buffer[end] == b'\r');
            let (is_over, used) = (end.is_some() || buffer.is_empty(), buffer.len());
            self.source.consume(end.map_or(used, |end| end + 1));
            if self.text.len() + self.bytes.len() > LONGEST {
                return Err(Complaint::new(format!(
                    "the line is longer than {} MiB",
                    LONGEST >> 20
                )));
            }
            if is_over {
                self.read += 1;
                // Logs that were joined end to end have a byte order mark at each seam.
                let line = String::from_utf8_lossy(&self.bytes);
                match line.trim_start_matches('\u{feff}') {
                    coloured if coloured.contains('\x1b') => self.text.extend(strip_str(coloured)),
                    plain => self.text.push_str(plain),
                }
                return Ok(true);
            }
        }
    }

    /// Points at the beginning of the log, for a complaint about all of it.
    pub fn rewind(&mut self) {
        self.number = 1;
        self.text.clear();
    }
}
