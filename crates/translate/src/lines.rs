//! Text that is written line by line.

#[derive(Default)]
pub struct Lines {
    text: String,
    depth: usize,
}

impl Lines {
    /// Each line of `text`, indented.
    pub fn line(&mut self, text: impl AsRef<str>) {
        for line in text.as_ref().lines() {
            self.text
                .extend(std::iter::repeat_n("  ", if line.is_empty() { 0 } else { self.depth }));
            self.text.push_str(line.trim_end());
            self.text.push('\n');
        }
    }

    pub fn lines(&mut self, lines: impl IntoIterator<Item = impl AsRef<str>>) {
        lines.into_iter().for_each(|line| self.line(line));
    }

    /// An empty line, unless there is one.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// What `write` writes is indented.
    pub fn indented<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let result = write(self);
        self.depth -= 1;
        result
    }

    /// A heading and the lines under it, if there are any.
    pub fn section(&mut self, heading: &str, lines: impl IntoIterator<Item = impl AsRef<str>>) {
        let mut lines = lines.into_iter().peekable();
        if lines.peek().is_some() {
            self.gap();
            self.line(heading);
            self.indented(|out| out.lines(lines));
        }
    }

    pub fn has(&self, text: &str) -> bool {
        self.text.contains(text)
    }

    pub fn finish(self) -> String {
        self.text
    }
}

/// How wide a line should be.
pub const WIDTH: usize = 96;

/// A long condition, broken where it has `or`.
pub fn broken(text: &str, or: &str) -> String {
    let separator = format!(" {or} ");
    wrapped(text.split(&separator), &separator, "    ")
}

/// The parts with `separator` between them, on as many lines as they need. A line that goes on
/// starts with `indent`.
pub fn wrapped(
    parts: impl IntoIterator<Item = impl AsRef<str>>,
    separator: &str,
    indent: &str,
) -> String {
    let mut text = String::new();
    for (position, part) in parts.into_iter().enumerate() {
        let used = text.len() - text.rfind('\n').unwrap_or(0);
        match position {
            0 => {}
            _ if used + part.as_ref().len() > WIDTH => {
                text += &format!("{}\n{indent}", separator.trim_end());
            }
            _ => text += separator,
        }
        text += part.as_ref();
    }
    text
}
