//! A process of TChecker, and its text.

use crate::lines::{Lines, WIDTH, wrapped};

const INDENT: &str = "      ";

pub struct Process {
    pub name: String,
    pub remark: String,
    pub locations: Vec<Location>,
    pub edges: Vec<Edge>,
}

#[derive(Default)]
pub struct Location {
    pub name: String,
    pub is_initial: bool,
    pub pace: Pace,
    pub invariant: Vec<String>,
    pub label: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Pace {
    #[default]
    Free,
    /// No time passes.
    Urgent,
    /// Nor does a process move that is not committed too, or taken along by one that is.
    Committed,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Edge {
    pub remarks: Vec<String>,
    pub source: String,
    pub target: String,
    pub event: String,
    pub provided: Vec<String>,
    pub statements: Vec<String>,
}

impl Location {
    pub fn new(name: &str, pace: Pace) -> Self {
        Self { name: name.to_owned(), pace, ..Self::default() }
    }

    pub fn initial(self) -> Self {
        Self { is_initial: true, ..self }
    }
}

impl Edge {
    pub fn new(source: &str, target: &str, event: &str) -> Self {
        let [source, target, event] = [source, target, event].map(str::to_owned);
        Self { source, target, event, ..Self::default() }
    }

    pub fn provided(mut self, parts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.provided.extend(parts.into_iter().map(Into::into));
        self
    }

    pub fn doing(mut self, statements: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.statements.extend(statements.into_iter().map(Into::into));
        self
    }
}

impl Process {
    pub fn new(name: impl Into<String>, remark: impl Into<String>) -> Self {
        Self { name: name.into(), remark: remark.into(), locations: Vec::new(), edges: Vec::new() }
    }

    pub fn events(&self) -> impl Iterator<Item = &str> {
        self.edges.iter().map(|edge| edge.event.as_str())
    }

    pub fn write(&self, out: &mut Lines) {
        out.gap();
        out.lines(self.remark.lines().map(|line| format!("# {line}")));
        out.line(format!("process:{}", self.name));
        for Location { name, is_initial, pace, invariant, label } in &self.locations {
            let flags = [
                (*is_initial, "initial:"),
                (*pace == Pace::Urgent, "urgent:"),
                (*pace == Pace::Committed, "committed:"),
            ];
            let flags = flags.into_iter().filter(|it| it.0).map(|it| it.1.to_owned());
            let lists =
                [list("invariant", invariant, " && "), list("labels", label.as_slice(), ",")];
            let attributes = flags.chain(lists.into_iter().flatten());
            out.line(declaration(format!("location:{}:{name}", self.name), attributes));
        }
        let mut said: &[String] = &[];
        for Edge { remarks, source, target, event, provided, statements } in &self.edges {
            if remarks != said {
                out.lines(remarks.iter().map(|line| format!("# {line}")));
                said = remarks;
            }
            let lists = [list("provided", provided, " && "), list("do", statements, "; ")];
            let head = format!("edge:{}:{source}:{target}:{event}", self.name);
            out.line(declaration(head, lists.into_iter().flatten()));
        }
    }
}

fn list(key: &str, parts: &[String], separator: &str) -> Option<String> {
    (!parts.is_empty()).then(|| format!("{key}: {}", wrapped(parts, separator, INDENT)))
}

fn declaration(head: String, attributes: impl Iterator<Item = String>) -> String {
    let attributes = Vec::from_iter(attributes);
    match attributes.join(" : ") {
        none if none.is_empty() => head,
        short if head.len() + short.len() <= WIDTH => format!("{head}{{{short}}}"),
        _ => format!("{head}{{\n    {}}}", attributes.join(" :\n    ")),
    }
}
