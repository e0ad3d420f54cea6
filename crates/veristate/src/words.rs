//! Small pieces of English.

use std::fmt::Display;

/// How many names a sentence lists before it counts the rest.
const LISTED: usize = 6;

/// `1 state`, `12,000 states`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", indicatif::HumanCount(number), if number == 1 { "" } else { "s" })
}

/// `a, b and c`, with a count in place of the end of a long list.
pub fn list(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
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
pub fn names(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    list(items.into_iter().map(|item| format!("`{item}`")), conjunction)
}

/// `text` with one space for each run of white space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Each item once, in the order of its first appearance.
pub fn distinct<T: Ord + Clone>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = std::collections::BTreeSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}
