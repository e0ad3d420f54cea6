//! The text of a model, made of parts that can be taken out again to shrink it.
//!
//! A piece of text may belong to several parts, and goes with any of them: a transition goes with
//! its source, with its target, or by itself.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part(u32);

#[derive(Clone, Debug, Default)]
pub struct Draft {
    pieces: Vec<Piece>,
    /// The parts that what is written now belongs to.
    open: Vec<Part>,
    parts: u32,
}

#[derive(Clone, Debug)]
struct Piece {
    text: String,
    parts: Vec<Part>,
}

impl Draft {
    pub(crate) fn part(&mut self) -> Part {
        self.parts += 1;
        Part(self.parts - 1)
    }

    pub(crate) fn write(&mut self, text: impl Into<String>) {
        self.pieces.push(Piece { text: text.into(), parts: self.open.clone() });
    }

    /// Until [`Self::close`] is given the result, all that is written belongs to `parts` too.
    pub(crate) fn open(&mut self, parts: &[Part]) -> usize {
        self.open.extend(parts);
        parts.len()
    }

    pub(crate) fn close(&mut self, count: usize) {
        self.open.truncate(self.open.len() - count);
    }

    /// The model, indented.
    pub fn text(&self) -> String {
        let raw: String = self.pieces.iter().map(|piece| piece.text.as_str()).collect();
        let mut text = String::new();
        let mut depth = 0;
        for line in raw.replace("; }", " }").replace(" {\n}", " { }").lines() {
            depth -= usize::from(line.starts_with('}'));
            text += &format!("{}{}\n", "  ".repeat(depth), line.trim_end_matches([' ', ':']));
            depth += usize::from(line.ends_with('{'));
        }
        text
    }

    /// Takes parts out for as long as `still_fails` holds of the text.
    pub fn shrink(mut self, still_fails: impl Fn(&str) -> bool) -> Self {
        loop {
            let before = self.pieces.len();
            for part in (0..self.parts).map(Part) {
                let mut smaller = self.clone();
                smaller.pieces.retain(|piece| !piece.parts.contains(&part));
                if smaller.pieces.len() < self.pieces.len() && still_fails(&smaller.text()) {
                    self = smaller;
                }
            }
            if self.pieces.len() == before {
                return self;
            }
        }
    }
}
