//! Telling a label, as typed, into triggers, guards and effects.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::graph::LabelWords;
use super::scan::{self, is_word_character, pattern};
use crate::drawing::{Text, Trigger};

pub(super) fn split(label: &Text) -> LabelWords {
    static PREFIX: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^\s*(?:<<\w+>>\s*)?(?:(\d{1,6})\.\s)?"));
    let prefix = PREFIX.captures(&label.text).expect("the pattern matches every text");
    let priority = prefix.get(1).and_then(|number| number.as_str().parse().ok());
    let label = label.after(prefix[0].len());
    let mut words = LabelWords { priority, ..LabelWords::default() };
    match separator(&label.text) {
        Some(slash) => {
            read_head(&label.part(0..slash.start), &mut words);
            read_tail(&label.after(slash.end), &mut words);
        }
        None => read_head(&label, &mut words),
    }
    words.effects.retain(|effect| !effect.text.is_empty());
    words
}

/// What stands before the effect: a slash that is in no request's path and does not join two words
/// of prose, or a rule of dashes on a line of its own.
pub(super) fn separator(label: &str) -> Option<Range<usize>> {
    static RULE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^ *--+ *$"));
    static REQUEST: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\b(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)\s+/\S+"));
    if let Some(rule) = RULE.find(label) {
        return Some(rule.range());
    }
    let is_one_word = !label.contains(char::is_whitespace);
    let request = REQUEST.find(label).filter(|it| !it.as_str().contains(['(', ';']));
    let request = request.map_or(0..0, |it| it.range());
    let separates = |at: usize| {
        let (before, after) = (&label[..at], &label[at + 1..]);
        let joins_words =
            before.ends_with(is_word_character) && after.starts_with(is_word_character);
        let is_double = before.ends_with('/') || after.starts_with('/');
        !is_double
            && !request.contains(&at)
            && (!joins_words || is_one_word || starts_like_code(after))
    };
    let mut slashes = scan::top_level(label).filter(|&(_, character)| character == '/');
    slashes.find(|&(at, _)| separates(at)).map(|(at, _)| at..at + 1)
}

/// Whether `effect` starts with a call, an assignment or a send.
pub(super) fn starts_like_code(effect: &str) -> bool {
    static CODE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(?:[\w.:]+(?:[(\[;]|\s*(?:[-+*:]?=|\+\+|--))|send\s|\{|\+\+|--)")
    });
    CODE.is_match(effect)
}

fn read_head(head: &Text, words: &mut LabelWords) {
    let mut guards = scan::groups(&head.text, '[', ']');
    // `buffer[0] is full` has an index, and `byte[]` a type.
    guards.retain(|group| {
        let rest = head.text[group.end..].trim_start();
        let is_index = head.text[..group.start].ends_with(is_word_character);
        group.len() > 2 && (!is_index || rest.is_empty() || rest.starts_with('['))
    });
    let (Some(first), Some(last)) = (guards.first(), guards.last()) else {
        if is_comparison(&head.text) || is_else(&head.text) {
            words.guards.push(head.clone());
        } else {
            words.triggers = triggers(head);
        }
        return;
    };
    let (before, after) = (head.part(0..first.start), head.after(last.end));
    let is_conjunction = |pair: &[Range<usize>]| {
        matches!(head.text[pair[0].end..pair[1].start].trim(), "" | "," | "&&" | "and")
    };
    if guards.windows(2).all(is_conjunction) {
        words.guards.extend(guards.iter().map(|group| head.part(group.start + 1..group.end - 1)));
    } else {
        words.guards.push(head.part(first.start..last.end));
    }
    if before.text.is_empty() {
        words.triggers = triggers(&after);
    } else {
        words.triggers = triggers(&before);
        words.effects.push(after);
    }
}

/// Reads the effect, which some authors follow with the guard.
fn read_tail(tail: &Text, words: &mut LabelWords) {
    let (mut end, mut guards) = (tail.text.len(), Vec::new());
    for group in
        scan::groups(&tail.text, '[', ']').into_iter().rev().filter(|_| words.guards.is_empty())
    {
        let before = &tail.text[..group.start];
        let is_operand = before.ends_with(is_word_character) || before.ends_with(']');
        if group.end != end || is_operand || before.trim_end().ends_with('=') {
            break;
        }
        guards.push(tail.part(group.start + 1..group.end - 1));
        end = before.trim_end().len();
    }
    words.guards.extend(guards.into_iter().rev());
    words.effects.push(tail.part(0..end));
}

/// Whether `text` is a condition that lacks its brackets, such as `pending >= limit`.
fn is_comparison(text: &str) -> bool {
    static COMPARISON: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^[\w.\[\]()]+\s*(?:[=!]=|[<>]=?|[≤≥≠])\s*[-\w]"));
    COMPARISON.is_match(text)
}

pub(super) fn is_else(text: &str) -> bool {
    ["else", "otherwise"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Whether `text` is one name, perhaps with arguments, rather than a phrase.
pub(super) fn is_name(text: &str) -> bool {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?s)^(?:[\w.:$-]+|`[^`]+`)(?:\(.*\))?$"));
    NAME.is_match(text) && scan::top_level(text).all(|(_, character)| !character.is_whitespace())
}

/// One trigger for each name of a list. A phrase is one trigger, whatever commas it has.
pub(super) fn triggers(text: &Text) -> Vec<Trigger> {
    static LIST: LazyLock<Regex> = LazyLock::new(|| pattern(r",|\|\|?|\s(?i:or)\s"));
    static LINES: LazyLock<Regex> = LazyLock::new(|| pattern(r",?\s*\n"));
    static SPACED_TIMER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?i:after)\s+\([^()]*\)$"));
    if text.text.is_empty() {
        return Vec::new();
    }
    let list = text.inside('(', ')').unwrap_or_else(|| text.clone());
    let (names, lines) = (list.split(&LIST), list.split(&LINES));
    if names.iter().all(|name| is_name(&name.text) || SPACED_TIMER.is_match(&name.text)) {
        names.into_iter().map(trigger).collect()
    } else if lines.iter().all(|line| is_name(&line.text) && line.text.ends_with(')')) {
        lines.into_iter().map(trigger).collect()
    } else {
        vec![trigger(text.clone())]
    }
}

fn trigger(text: Text) -> Trigger {
    static TIMER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?i:(?:after|at|tm)\s*\(|after\s*\d)"));
    let condition = text.text.starts_with("when").then(|| text.after(4).inside('(', ')')).flatten();
    match condition {
        Some(condition) => Trigger::Change(condition),
        None if TIMER.is_match(&text.text) => Trigger::Time(text),
        None if text.text == "any" => Trigger::Any(text.span),
        None => Trigger::Named(text),
    }
}

/// A trigger in the author's words.
pub(super) fn text_of(trigger: &Trigger) -> Text {
    match trigger {
        Trigger::Named(text) | Trigger::Time(text) | Trigger::Change(text) => text.clone(),
        Trigger::Any(span) => Text::new("any", *span),
    }
}
