//! Comments: lines of the model language after `veristate:`, and notes.

use std::sync::LazyLock;

use regex::Regex;

use veristate_model::Diagnostic;

use super::{Node, Repository};
use crate::drawing::{Text, not_understood};

const MARK: &str = "veristate:";

/// A comment's directives, and the rest of its text.
///
/// If it starts with the mark, every line is a directive. Otherwise those that start with it are.
pub(super) fn read(comment: Node) -> (Vec<Text>, Option<Text>) {
    let body = plain(comment.value("body").or(comment.name()).unwrap_or_default());
    let all = body.trim_start().starts_with(MARK);
    let (mut directives, mut prose) = (Vec::new(), Vec::new());
    for line in body.lines().map(str::trim).filter(|line| !line.is_empty()) {
        match line.strip_prefix(MARK).or(all.then_some(line)).map(str::trim) {
            Some("") => {}
            Some(directive) => directives.push(comment.text(directive)),
            None => prose.push(line),
        }
    }
    (directives, (!prose.is_empty()).then(|| comment.text(prose.join("\n"))))
}

/// A warning for each comment with directives that is part of no machine.
pub(super) fn unclaimed(repository: &Repository) -> impl Iterator<Item = Diagnostic> {
    let comments = repository.nodes().filter(|node| node.is("Comment") && !node.is_foreign());
    let is_claimed = |comment: &Node| {
        comment.owners().find(|owner| !owner.holds_parts()).is_some_and(Node::is_machine)
    };
    comments.filter(move |comment| !is_claimed(comment) && !read(*comment).0.is_empty()).map(
        |comment| {
            not_understood(
                comment.span(),
                "this `veristate:` comment is in no state machine, and is not read",
            )
            .with_hint("make the machine its owner, or attach it to the machine")
        },
    )
}

/// MagicDraw keeps formatted text as a page of HTML.
fn plain(body: &str) -> String {
    static BREAK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)<br\s*/?>|</(p|div|li)>").expect("a valid pattern"));
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?is)^.*?</head>|<[^<>]*>").expect("a valid pattern"));
    if !body.starts_with("<html") {
        return body.to_owned();
    }
    let one_line = body.split_whitespace().collect::<Vec<_>>().join(" ");
    let lines = BREAK.replace_all(&one_line, "\n");
    html_escape::decode_html_entities(&TAG.replace_all(&lines, "")).replace('\u{a0}', " ")
}
