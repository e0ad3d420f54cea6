//! One remark as a compiler would show it: the message, the source lines, the run and the hint.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use veristate_model::Sources;

use super::table;
use crate::printable::{printable, visible};
use crate::{Location, Remark, Severity, Trace};

/// A longer line was not written by a person, and is not quoted.
const LONGEST_LINE: usize = 2_000;

/// Places further apart than this many bytes are quoted separately.
const WIDEST_QUOTE: usize = 20_000;

const LONG_HINT: usize = 88;

pub(super) struct Block<'a> {
    pub level: Level<'static>,
    pub id: Option<&'a str>,
    pub subject: Option<&'a str>,
    pub remark: &'a Remark,
    /// The requirement in plain words.
    pub sentence: Option<&'a str>,
    pub trace: Option<&'a Trace>,
    /// A reduced search found the run, and no plain one got as far.
    pub is_roundabout: bool,
}

/// A place to underline, with its few words unless it is the main one.
struct Mark<'a> {
    location: &'a Location,
    label: Option<&'a str>,
    /// The first line of its span, without the line break.
    line: Range<usize>,
}

pub(super) fn level(severity: Severity) -> Level<'static> {
    match severity {
        Severity::Warning => Level::WARNING,
        Severity::Error => Level::ERROR,
    }
}

impl<'a> Block<'a> {
    pub(super) fn new(level: Level<'static>, remark: &'a Remark) -> Self {
        Self {
            level,
            id: None,
            subject: None,
            remark,
            sentence: None,
            trace: None,
            is_roundabout: false,
        }
    }

    pub(super) fn render(&self, sources: &Sources, in_full: bool) -> String {
        let mut title = self.level.clone().primary_title(printable(&self.remark.message));
        if let Some(id) = self.id {
            title = title.id(printable(id));
        }
        let mut group = Group::with_title(title).elements(self.places(sources));
        if let Some(sentence) = self.sentence.filter(|it| *it != self.remark.message) {
            group = group.element(footer("asked", printable(sentence)));
        }
        if let Some(trace) = self.trace {
            group = group.element(footer("run", table::run(trace, in_full)));
        }
        if self.is_roundabout {
            let note = "a shorter run may exist; `--no-reduce` searches for the shortest";
            group = group.element(footer("note", note.to_owned()));
        }
        if let Some(hint) = &self.remark.hint {
            group = group.element(footer("hint", clauses(printable(hint))));
        }
        Renderer::styled().render(&[group]) + "\n"
    }

    fn places(&self, sources: &Sources) -> Vec<Element<'static>> {
        let main = self.remark.location.iter().map(|location| (location, None));
        let related = self.remark.related.iter().map(|it| (&it.location, Some(&*it.message)));
        let mut quotes: Vec<Vec<Mark>> = Vec::new();
        let mut unquoted = Vec::new();
        for (location, label) in main.chain(related) {
            let Some(line) = quotable_line(location, sources) else {
                unquoted.extend(self.unquoted(location, label));
                continue;
            };
            let near = |quote: &&mut Vec<Mark>| {
                quote[0].location.span.file == location.span.file
                    && quote[0].line.start.abs_diff(line.start) < WIDEST_QUOTE
            };
            match quotes.iter_mut().find(near) {
                Some(quote) => quote.push(Mark { location, label, line }),
                None => quotes.push(vec![Mark { location, label, line }]),
            }
        }
        quotes.iter().map(|marks| quote(marks, sources)).chain(unquoted).collect()
    }

    /// A place in a file that a tool wrote, where the element's path and id say more than its text.
    fn unquoted(&self, location: &Location, label: Option<&str>) -> Vec<Element<'static>> {
        let id = location.element.as_ref().map(|id| format!("id `{id}`"));
        if let Some(label) = label {
            let place = id.unwrap_or_else(|| format!("line {}", location.line));
            return vec![footer("see", printable(&format!("{place}: {label}")))];
        }
        let origin = Origin::path(printable(&location.file));
        let mut elements = vec![origin.line(location.line).char_column(location.column).into()];
        if let Some(id) = id {
            let path = self.subject.map(|path| format!(", at `{path}`")).unwrap_or_default();
            elements.push(footer("element", printable(&(id + &path))));
        }
        elements
    }
}

fn footer(name: &'static str, text: String) -> Element<'static> {
    Level::NOTE.with_name(name).message(text).into()
}

/// A long hint gets a line for each of its clauses.
fn clauses(hint: String) -> String {
    if hint.len() > LONG_HINT { hint.replace("; ", ";\n") } else { hint }
}

fn quotable_line(location: &Location, sources: &Sources) -> Option<Range<usize>> {
    let text = sources.text(location.span.file);
    if location.element.is_some() || location.column > LONGEST_LINE || text.is_empty() {
        return None;
    }
    let at = text.floor_char_boundary(location.span.start as usize);
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    (line.len() <= LONGEST_LINE).then_some(start..start + line.len())
}

fn quote(marks: &[Mark], sources: &Sources) -> Element<'static> {
    let first = marks.iter().min_by_key(|mark| mark.line.start).expect("a quote has a mark");
    let end = marks.iter().map(|mark| mark.line.end).max().expect("a quote has a mark");
    let text = sources.text(first.location.span.file);
    let start = first.line.start;
    let offset = |at: usize| quoted(&text[start..text.floor_char_boundary(at)]).len();
    let annotations = marks.iter().map(|Mark { location, label, line }| {
        let within = |at: u32| offset((at as usize).clamp(line.start, line.end));
        let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
        kind.span(within(location.span.start)..within(location.span.end))
            .label(label.map(printable))
    });
    Snippet::source(quoted(&text[start..end]) + "\n")
        .path(printable(&first.location.file))
        .line_start(first.location.line)
        .annotations(annotations)
        .into()
}

/// Source text that is safe to print, and keeps its lines and tabs.
fn quoted(text: &str) -> String {
    let kept = |character| matches!(character, '\n' | '\t');
    text.replace("\r\n", "\n").chars().map(|it| if kept(it) { it } else { visible(it) }).collect()
}
