//! Small pieces of English.

use std::fmt::Display;

/// How many names a sentence lists before it counts the rest.
const LISTED: usize = 6;

/// `1 state`, `12,000 states`.
pub(crate) fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", indicatif::HumanCount(number), if number == 1 { "" } else { "s" })
}

/// `a, b and c`, with a count in place of the end of a long list.
pub(crate) fn list(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.len() > LISTED + 1 {
        let rest = items.drain(LISTED..).count();
        items.push(format!("{rest} more"));
    }
    match items.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} {conjunction} {last}", others.join(", ")),
        None => String::new(),
    }
}

/// A [`list`] of names in backticks.
pub(crate) fn names(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    list(items.into_iter().map(|item| format!("`{item}`")), conjunction)
}

/// `text` with one space for each run of white space.
pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Each item once, in the order of its first appearance.
pub(crate) fn distinct<T: Ord + Clone>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = std::collections::BTreeSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}

/// `text` without the parentheses that enclose all of it.
pub(crate) fn without_outer_parentheses(text: &str) -> &str {
    let never_closes_early = |inner: &&str| {
        let depth = |depth: u32, letter| match letter {
            '(' => Some(depth + 1),
            ')' => depth.checked_sub(1),
            _ => Some(depth),
        };
        inner.chars().try_fold(0, depth).is_some()
    };
    let inner = text.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    inner.filter(never_closes_early).map_or(text, |it| without_outer_parentheses(it.trim()))
}

/// `text` with `replacement` wherever `word` stands as a name of its own, and not after a dot.
pub(crate) fn with_word_replaced(text: &str, word: &str, replacement: &str) -> String {
    let is_letter = |it: char| it.is_alphanumeric() || it == '_';
    let (mut replaced, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices(word) {
        let (before, after) = (&text[..at], &text[at + word.len()..]);
        let is_field = before.ends_with('.') && !before.ends_with("..");
        if !before.ends_with(is_letter) && !after.starts_with(is_letter) && !is_field {
            replaced.extend([&text[done..at], replacement]);
            done = at + word.len();
        }
    }
    replaced + &text[done..]
}
