//! A diagram marked `veristate: exact`: each label and description is in the model language.

use std::sync::LazyLock;

use regex::Regex;
use veristate_model::Diagnostic;
use veristate_model::syntax::Name;

use super::graph::{Edge, Graph};
use super::notes::Notes;
use super::{names, scan};
use crate::drawing::{ArrowKind, Label, Text};
use crate::vsm::{self, Directive, Parsed};

pub(super) fn read(graph: &mut Graph, notes: &mut Notes) {
    for edge in graph.edge_ids() {
        notes.diagnostics.extend(read_label(&mut graph.edges[edge]).err().map(|error| *error));
    }
    for node in graph.node_ids() {
        let node = &mut graph.nodes[node];
        for line in node.words.descriptions.iter().filter(|line| !line.text.starts_with("//")) {
            match vsm::directive(&line.text, line.span) {
                Ok(Directive::Member(member)) => node.written.members.push(*member),
                Ok(_) => notes
                    .diagnostics
                    .push(Diagnostic::error(line.span, "this cannot stand in a state")),
                Err(error) => notes.diagnostics.push(*error),
            }
        }
    }
    names::fill_in(graph);
}

/// A label may start with `local:`, `as Name:` or both. With `(see comment)`, the arrow only
/// illustrates a transition that a comment declares.
fn read_label(edge: &mut Edge) -> Parsed<()> {
    static PREFIX: LazyLock<Regex> =
        LazyLock::new(|| scan::pattern(r"^(local)?\s*(?:as\s+(\w+|`[^`]*`)\s*)?:"));
    let mut text: Text = match &edge.drawn {
        Label::None => return Ok(()),
        Label::Raw(text) => text.after(0),
        Label::Parts { .. } => {
            let message = "`veristate: exact` is for PlantUML and Mermaid";
            return Err(Box::new(Diagnostic::error(edge.span, message)));
        }
    };
    if text.text.starts_with("(see comment)") {
        edge.removed = true;
        return Ok(());
    }
    if let Some(prefix) = PREFIX.captures(&text.text) {
        if prefix.get(1).is_some() {
            edge.kind = ArrowKind::Local;
        }
        let name = prefix.get(2).map(|name| text.part(name.range()));
        edge.name = name.map(|name| Name::new(name.text.trim_matches('`'), name.span));
        text = text.after(prefix[0].len());
    }
    if !text.text.is_empty() {
        edge.label = vsm::label(&text.text, text.span)?;
    }
    Ok(())
}
