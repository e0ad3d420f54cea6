//! Finding one's way in an XML tree, whatever its namespace.

use roxmltree::Node;
use veristate_model::{Diagnostic, FileId, Span};

use crate::code::Read;

pub fn tag<'a>(node: &Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

pub fn children<'a, 'x>(parent: Node<'a, 'x>, name: &str) -> impl Iterator<Item = Node<'a, 'x>> {
    parent.children().filter(move |it| tag(it) == name)
}

pub fn child<'a, 'x>(parent: Node<'a, 'x>, name: &str) -> Option<Node<'a, 'x>> {
    children(parent, name).next()
}

/// Trimmed, and empty if there is no such child.
pub fn text_of<'a>(parent: Node<'a, '_>, name: &str) -> &'a str {
    child(parent, name).and_then(|it| it.text()).unwrap_or_default().trim()
}

/// Refuses any child element but these.
pub fn allow(file: FileId, parent: Node, known: &[&str], hint: &str) -> Read<()> {
    match parent.children().find(|it| it.is_element() && !known.contains(&tag(it))) {
        Some(it) => Err(fault(file, it, format!("`{}` is not read here", tag(&it)), hint)),
        None => Ok(()),
    }
}

pub fn fault(file: FileId, at: Node, message: impl Into<String>, hint: &str) -> Box<Diagnostic> {
    let start = at.range().start;
    let span = Span::new(file, start..start + 1 + tag(&at).len());
    Diagnostic::error(span, message).with_hint(hint).into()
}
