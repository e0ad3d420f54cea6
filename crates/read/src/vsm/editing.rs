//! What an editor asks of text that may not parse: how far an item goes, and what may be typed next.

use std::ops::Range;

use super::lexer::{Fault, Kind, Token, tokens};
use super::{item, member, statement};

const OF_EXPRESSIONS: &[&str] = &[
    "true", "false", "none", "self", "not", "and", "or", "implies", "in", "if", "then", "else",
    "forall", "exists", "count", "min", "max", "abs",
];
const OF_REQUIREMENTS: &[&str] = &[
    "always",
    "never",
    "reachable",
    "eventually",
    "repeatedly",
    "leads to",
    "precedes",
    "between",
    "after",
    "within",
    "not before",
    "ltl",
    "ctl",
    "scenario",
    "received",
    "sent",
    "fired",
    "finished",
];

/// The tokens of a text, for finding its items.
pub struct Layout(Vec<Token>);

impl Layout {
    pub fn of(text: &str) -> Self {
        Self(tokens(text))
    }

    /// The item that has `name` in its first line, with its body.
    pub fn item_around(&self, name: Range<usize>) -> Range<usize> {
        let at =
            self.0.partition_point(|token| token.bytes.end <= name.start).min(self.0.len() - 1);
        let is_inside = |it: &&Token| !matches!(it.kind, Kind::Newline | Kind::OpenBrace);
        let first = self.0[..at].iter().rev().take_while(is_inside).last();
        let (mut end, mut depth) = (name.end, 0);
        for pair in self.0[at..].windows(2) {
            match pair[0].kind {
                Kind::Newline if depth > 0 || pair[1].kind == Kind::OpenBrace => continue,
                Kind::Newline | Kind::CloseBrace if depth == 0 => break,
                Kind::OpenBrace => depth += 1,
                Kind::CloseBrace => depth -= 1,
                _ => {}
            }
            end = end.max(pair[0].bytes.end);
        }
        first.map_or(name.start, |it| it.bytes.start)..end
    }

    /// How many blocks are open at the end.
    pub(crate) fn open_blocks(&self) -> usize {
        self.0.iter().fold(0, |open: usize, token| match token.kind {
            Kind::OpenBrace => open + 1,
            Kind::CloseBrace => open.saturating_sub(1),
            _ => open,
        })
    }
}

/// The kind of name that may come next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wanted {
    /// The cursor is in a comment or a text, or only a keyword or a new name may come.
    #[default]
    Nothing,
    Vertex,
    /// After `in`.
    State,
    Transition,
    Event,
    Type,
    Machine,
    Scenario,
    Value,
    /// After a dot.
    Member,
}

/// What may be typed at the end of a text.
#[derive(Debug, Default)]
pub struct Cursor<'a> {
    /// Where the name that is being typed begins.
    pub start: usize,
    pub wanted: Wanted,
    pub keywords: Vec<&'static str>,
    /// The machine in whose body it stands.
    pub machine: Option<&'a str>,
    /// The name before the dot, the `in` or the `fired`.
    pub subject: Option<&'a str>,
    /// The names that the item has bound so far.
    pub locals: Vec<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Block {
    Members,
    Environment,
    Literals,
    Statements,
}

/// A token of the line at hand.
type Word<'a> = (Kind, &'a str);

impl<'a> Cursor<'a> {
    pub fn after(text: &'a str) -> Self {
        let mut tokens = tokens(text);
        tokens.pop();
        let rest = &text[tokens.last().map_or(0, |last| last.bytes.end)..];
        let is_in_comment = rest.rsplit(['\r', '\n']).next().is_some_and(|it| it.contains("//"));
        let is_open =
            |it: &Token| matches!(it.kind, Kind::Invalid(Fault::OpenComment | Fault::OpenText));
        let mut cursor = Self { start: text.len(), ..Self::default() };
        if is_in_comment || tokens.last().is_some_and(is_open) {
            return cursor;
        }
        let is_name =
            |it: &mut Token| matches!(it.kind, Kind::Word | Kind::Invalid(Fault::OpenName));
        if let Some(typed) = tokens.pop_if(|last| rest.is_empty() && is_name(last)) {
            cursor.start = typed.bytes.start;
        }
        let words = tokens.into_iter().map(|it| (it.kind, &text[it.bytes]));
        let (block, line) = cursor.follow(words);
        (cursor.wanted, cursor.keywords) = expected(block, &line);
        let has_subject =
            matches!(cursor.wanted, Wanted::Member | Wanted::State | Wanted::Transition);
        cursor.subject = subject(&line).filter(|_| has_subject);
        cursor
    }

    /// Gives the innermost open block, and the last line so far.
    fn follow(&mut self, words: impl Iterator<Item = Word<'a>>) -> (Option<Block>, Vec<Word<'a>>) {
        // Each with the number of locals that were bound before it.
        let mut blocks: Vec<(Block, usize)> = Vec::new();
        let (mut line, mut words) = (Vec::<Word>::new(), words.peekable());
        let mut is_trigger = false;
        while let Some(word @ (kind, text)) = words.next() {
            let (block, last) = (blocks.last().copied(), line.last().map_or("", |it| it.1));
            match kind {
                Kind::Newline if last == "," || words.peek().is_some_and(|it| it.1 == "{") => {
                    continue;
                }
                Kind::Newline if block.is_some_and(|it| it.0 == Block::Statements) => {}
                Kind::Newline => self.locals.truncate(block.map_or(0, |it| it.1)),
                Kind::OpenBrace => {
                    let opened = match line.first().map_or("", |it| it.1) {
                        "machine" | "state" | "idle" | "region" => Block::Members,
                        "environment" => Block::Environment,
                        "enum" => Block::Literals,
                        _ => block
                            .map(|it| it.0)
                            .filter(|&it| it == Block::Environment)
                            .unwrap_or(Block::Statements),
                    };
                    if let [(_, "machine"), name, ..] = line[..] {
                        self.machine = Some(name.1.trim_matches('`'));
                    }
                    blocks.push((opened, self.locals.len()));
                }
                Kind::CloseBrace => {
                    self.locals.truncate(blocks.pop().map_or(0, |it| it.1));
                    self.machine = self.machine.filter(|_| !blocks.is_empty());
                }
                _ => {
                    let is_bound = matches!(last, "let" | "for" | "forall" | "exists" | "count")
                        || is_trigger
                            && matches!(last, "(" | ",")
                            && words.peek().is_some_and(|it| matches!(it.1, "," | ")" | ":"));
                    self.locals.extend((is_bound && kind == Kind::Word).then_some(text));
                    is_trigger = match text {
                        "(" => binds_parameters(&line),
                        ")" => false,
                        _ => is_trigger,
                    };
                    line.push(word);
                    continue;
                }
            }
            line.clear();
            is_trigger = false;
        }
        (blocks.last().map(|it| it.0), line)
    }
}

/// Whether a `(` after these words opens a list of new names.
fn binds_parameters(line: &[Word]) -> bool {
    match line {
        [.., (_, "when" | "after")] => false,
        [.., (_, "accept" | "function" | "on" | "entry" | "exit" | "do"), _] => true,
        [before @ .., (_, ":" | ","), _] => is_in_triggers(before),
        _ => false,
    }
}

fn is_in_triggers(line: &[Word]) -> bool {
    let has = |text| line.iter().any(|it| it.1 == text);
    let head = line.first().map_or("", |it| it.1);
    (head == "on" || has("->") && head != "check") && !has("[") && !has("/")
}

/// The name before the last word, without its indices.
fn subject<'a>(line: &[Word<'a>]) -> Option<&'a str> {
    let mut depth = 0;
    let mut before = line.iter().rev().skip(1).skip_while(|(kind, _)| {
        depth += i32::from(*kind == Kind::CloseBracket);
        let is_index = depth > 0;
        depth -= i32::from(*kind == Kind::OpenBracket);
        is_index
    });
    let name = before.next().filter(|it| matches!(it.0, Kind::Word | Kind::Quoted))?;
    Some(name.1.trim_matches('`'))
}

fn expected(block: Option<Block>, line: &[Word]) -> (Wanted, Vec<&'static str>) {
    let count = |text| line.iter().filter(|it| it.1 == text).count();
    let head = line.first().map_or("", |it| it.1);
    let is_bracketed = count("(") > count(")");
    let (wanted, keywords): (_, &[&str]) = match (block, line) {
        (None, []) => (Wanted::Nothing, &item::KEYWORDS),
        (Some(Block::Members), []) => (Wanted::Vertex, &member::KEYWORDS),
        (Some(Block::Environment), [] | [_]) if head != "send" => {
            (Wanted::Nothing, &["send", "fair", "for"])
        }
        (Some(Block::Literals), _) => (Wanted::Nothing, &[]),
        (_, [] | [.., (_, "/" | ";")]) => (Wanted::Value, &statement::KEYWORDS),
        (_, [.., (Kind::Dot, _)]) => (Wanted::Member, &[]),
        (_, [.., (_, "for" | "forall" | "exists" | "count"), _, (_, "in")]) => (Wanted::Value, &[]),
        (_, [.., (_, "in")]) => (Wanted::State, &[]),
        (_, [.., (_, "fired")]) => (Wanted::Transition, &[]),
        (_, [.., (_, "scenario")]) => (Wanted::Scenario, &[]),
        (_, [.., (_, "extends")] | [(_, "object"), .., (_, "=")]) => (Wanted::Machine, &[]),
        (_, [.., (_, "state"), _, (_, ":")]) => (Wanted::Machine, &[]),
        (_, [.., (_, "send" | "broadcast" | "accept" | "call" | "received" | "sent")]) => {
            (Wanted::Event, &[])
        }
        (_, [(_, "defer" | "entry" | "exit" | "do")]) => (Wanted::Event, &[]),
        (_, [(_, "defer" | "send" | "fair"), .., (_, ",")]) if !is_bracketed => {
            (Wanted::Event, &[])
        }
        (_, [(_, "on")] | [.., (_, ":" | ",")])
            if is_in_triggers(line) && (head == "on" || count(":") > 0) =>
        {
            match is_bracketed {
                true => (Wanted::Nothing, &[]),
                false => (Wanted::Event, &["after", "when", "any"]),
            }
        }
        (Some(Block::Members), [.., (_, "->" | "local")]) => (Wanted::Vertex, &[]),
        (Some(Block::Members), [.., (_, ",")]) if count("(") + count("[") == 0 => {
            (Wanted::Vertex, &[])
        }
        (_, [(_, "var" | "signal" | "operation" | "function" | "machine"), .., (_, ":")])
        | (_, [(_, "type"), _, (_, "=")]) => (Wanted::Type, &["bool"]),
        (_, [(_, "signal" | "operation" | "machine" | "option" | "import"), ..])
        | (_, [.., (_, "as" | "let" | "for" | "forall" | "exists" | "state" | "history")]) => {
            (Wanted::Nothing, &[])
        }
        (None, [_]) => (Wanted::Nothing, &[]),
        (Some(Block::Members), [_]) if !matches!(head, "invariant" | "queue") => {
            (Wanted::Nothing, &[])
        }
        _ if head == "check" => return (Wanted::Value, [OF_REQUIREMENTS, OF_EXPRESSIONS].concat()),
        _ => (Wanted::Value, OF_EXPRESSIONS),
    };
    (wanted, keywords.to_vec())
}
