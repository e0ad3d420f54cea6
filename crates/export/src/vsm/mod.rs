//! The model language, printed so that it reads back as the same tree.

mod expression;
mod item;
mod member;
mod statement;

pub(crate) use item::file;
pub use item::instantiation;
pub(crate) use member::line as member_line;
pub use member::{label, member_text};
use veristate_model::syntax::{Name, Path};

/// The width past which a list or a behaviour goes on over several lines.
const WIDTH: usize = 96;

/// Words that some place of the grammar would take for its own rather than for a name.
const KEYWORDS: [&str; 22] = [
    "_", "after", "and", "any", "between", "call", "else", "every", "false", "if", "implies", "in",
    "leads", "none", "not", "or", "precedes", "self", "then", "to", "true", "when",
];

pub(crate) fn name(name: &Name) -> String {
    word(&name.text)
}

/// `text` as a name of the model language: in backticks, if it needs them.
pub fn word(text: &str) -> String {
    let mut characters = text.chars();
    let starts_well =
        characters.next().is_some_and(|first| first == '_' || unicode_ident::is_xid_start(first));
    let is_keyword = matches!(text, "initial" | "within")
        || KEYWORDS.iter().any(|each| text.eq_ignore_ascii_case(each));
    if starts_well && characters.all(unicode_ident::is_xid_continue) && !is_keyword {
        text.to_owned()
    } else {
        format!("`{text}`")
    }
}

fn path(path: &Path) -> String {
    path.0.iter().map(name).collect::<Vec<_>>().join(".")
}

fn list<T>(items: &[T], each: impl Fn(&T) -> String) -> String {
    items.iter().map(each).collect::<Vec<_>>().join(", ")
}

/// `(a, b)`, or nothing.
fn arguments<T>(items: &[T], each: impl Fn(&T) -> String) -> String {
    if items.is_empty() { String::new() } else { format!("({})", list(items, each)) }
}

/// `before` and the text of `value`, if there is one.
fn clause<T>(before: &str, value: Option<&T>, text: impl Fn(&T) -> String) -> String {
    value.map_or_else(String::new, |value| format!("{before}{}", text(value)))
}

/// `head { … }`, with each of `lines` indented.
fn block(head: &str, lines: &[String]) -> String {
    let lines = lines.iter().flat_map(|each| each.split('\n'));
    let indent = |line: &str| if line.is_empty() { "\n".to_owned() } else { format!("  {line}\n") };
    let inside: String = lines.map(indent).collect();
    let braces = if inside.is_empty() { "{}".to_owned() } else { format!("{{\n{inside}}}") };
    format!("{head} {braces}").trim_start().to_owned()
}

/// `head a, b, c`, broken after a comma where it grows too wide.
fn wrapped(head: &str, items: impl Iterator<Item = String>) -> String {
    let (mut text, mut width) = (head.to_owned(), head.len());
    for (index, item) in items.enumerate() {
        let fits = index == 0 || width + item.len() + 2 <= WIDTH;
        text += if index == 0 {
            " "
        } else if fits {
            ", "
        } else {
            ",\n  "
        };
        width = if fits { width } else { 0 } + item.len() + 2;
        text += &item;
    }
    text
}
