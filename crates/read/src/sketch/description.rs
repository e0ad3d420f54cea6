//! Telling the lines in a state's box into behaviours, internal transitions and prose.

use std::sync::LazyLock;

use regex::Regex;
use veristate_model::syntax::BehaviorKind;

use super::graph::{Action, LabelWords};
use super::label;
use super::scan::{self, pattern};
use crate::drawing::{Text, Trigger};

pub(super) enum Line {
    Action(Action),
    Defer(Vec<Trigger>),
    Invariant(Text),
    /// An internal transition, by a keyword, a guard or the code in it.
    Internal(LabelWords),
    /// `this / that`, which is an internal transition in some diagrams and a caption in others.
    Slashed(LabelWords),
    Prose,
}

/// Cuts a description where a new line starts a new item rather than goes on with the last.
pub(super) fn items(description: &Text) -> Vec<Text> {
    static ITEM: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^ *(?:(?:on )?[\w()]+ *(?:\[[^\n]*\] *)?/|(?i:entry|exit|do) *:|defer |invariant )",
        )
    });
    let text = &description.text;
    let breaks =
        scan::top_level(text).filter(|&(at, each)| each == '\n' && ITEM.is_match(&text[at + 1..]));
    let cuts: Vec<usize> =
        [0].into_iter().chain(breaks.map(|(at, _)| at)).chain([text.len()]).collect();
    let items = cuts.windows(2).map(|pair| description.part(pair[0]..pair[1]));
    items.filter(|item| !item.text.is_empty()).collect()
}

pub(super) fn read(line: &Text) -> Line {
    static KEYWORD: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^:?\s*(?i:(defer)(?:\s*[/:]|\s)|(invariant)(?:\s*[/:]|\s)|(comment\s*/)|(internal\s*:)|(?:on|event)\s+\w)",
        )
    });
    if let Some(action) = action(line) {
        return Line::Action(action);
    }
    let Some(found) = KEYWORD.captures(&line.text) else { return transition(line, false) };
    let rest = line.after(found[0].len());
    match (1..=4).find(|&group| found.get(group).is_some()) {
        Some(1) => {
            let triggers = label::triggers(&rest);
            let is_list = triggers.iter().all(|each| label::is_name(&label::text_of(each).text));
            if is_list { Line::Defer(triggers) } else { Line::Prose }
        }
        Some(2) => Line::Invariant(rest),
        Some(3) => Line::Prose,
        Some(_) => Line::Internal(label::split(&rest)),
        None => {
            let keyword_end = found[0].trim_end_matches(scan::is_word_character).len();
            transition(&line.after(keyword_end), true)
        }
    }
}

/// The behaviour that `word` names, in any of its usual spellings.
pub(super) fn behavior_kind(word: &str) -> Option<BehaviorKind> {
    let word = word.to_lowercase().replace([' ', '_'], "");
    match word.strip_prefix("on").unwrap_or(&word) {
        "entry" | "enter" | "entering" => Some(BehaviorKind::Entry),
        "exit" | "leave" | "leaving" => Some(BehaviorKind::Exit),
        "do" | "doactivity" | "activity" | "during" => Some(BehaviorKind::Do),
        _ => None,
    }
}

fn action(line: &Text) -> Option<Action> {
    static ACTION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^:?\s*(?:\d+\.\s+)?(?:<<|«)?((?i:on )?\w+)(?:>>|»)?\s*(?:\[([^\n]*?)\]\s*)?[/:]")
    });
    let found = ACTION.captures(&line.text)?;
    let guard = found.get(2).map(|guard| line.part(guard.range()));
    Some(Action { kind: behavior_kind(&found[1])?, guard, effect: line.after(found[0].len()) })
}

fn transition(line: &Text, has_keyword: bool) -> Line {
    let words = label::split(line);
    let has_slash = label::separator(&line.text).is_some();
    let has_guard = !words.guards.is_empty();
    let names: Vec<Text> = words.triggers.iter().map(label::text_of).collect();
    let is_named = names.iter().all(|name| label::is_name(&name.text));
    let is_code = words.effects.iter().all(|effect| label::starts_like_code(&effect.text));
    if names.is_empty() || !(has_slash || has_keyword && has_guard) {
        Line::Prose
    } else if matches!(&words.effects[..], [only] if only.text.eq_ignore_ascii_case("defer")) {
        Line::Defer(words.triggers)
    } else if has_keyword || has_guard || is_named && is_code {
        Line::Internal(words)
    } else {
        Line::Slashed(words)
    }
}
