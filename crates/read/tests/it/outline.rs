//! Drawings as a few lines of text, for snapshots.

use veristate_read::drawing::{
    Arrow, ArrowKind, Attribute, Content, Drawing, Fragment, Interaction, Label, LifelineId,
    Machine, Owner, Text, Trigger, VertexId, VertexKind,
};

pub fn of(drawings: &[Drawing]) -> String {
    let mut lines = Vec::new();
    for drawing in drawings {
        let name = drawing.name.as_deref().unwrap_or("_");
        let (heading, mut body) = match &drawing.content {
            Content::Machine(content) => {
                let foreign = if content.foreign { " foreign" } else { "" };
                let drawn = content.drawn.unwrap_or_default();
                (format!("machine {name} {drawn:?}{foreign}"), machine(content))
            }
            Content::Interaction(content) => {
                (format!("interaction {name}"), fragments(content, &content.fragments))
            }
        };
        body.extend(drawing.directives.iter().map(|line| format!("veristate: {}", line.text)));
        body.extend(
            drawing.assumptions.iter().map(|it| format!("assumed {}: {}", it.id, it.subject)),
        );
        body.extend(drawing.diagnostics.iter().map(|it| format!("warning: {}", it.message)));
        lines.push(heading);
        lines.extend(indented(body));
    }
    lines.join("\n")
}

fn indented(lines: Vec<String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("  {line}"))
}

fn list<'a, T: 'a>(items: impl IntoIterator<Item = &'a T>, show: impl Fn(&T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

fn texts<'a>(texts: impl IntoIterator<Item = &'a Text>) -> String {
    list(texts, |text| text.text.clone())
}

/// `before`, the text and `after`, unless the text is empty.
fn part(before: &str, text: String, after: &str) -> String {
    if text.is_empty() { text } else { format!("{before}{text}{after}") }
}

fn machine(machine: &Machine) -> Vec<String> {
    let mut lines = Vec::new();
    for (id, vertex) in machine.vertices.iter() {
        let region = match vertex.owner {
            Owner::Region(region) => format!("region {}", region.0),
            Owner::State(_) | Owner::Machine => "border".to_owned(),
        };
        let parts = [
            part(" : ", texts(&vertex.submachine), ""),
            part("; entry / ", texts(&vertex.entry), ""),
            part("; exit / ", texts(&vertex.exit), ""),
            part("; do / ", texts(&vertex.activity), ""),
            part("; defer ", list(&vertex.deferred, trigger), ""),
            part("; invariant ", texts(&vertex.invariant), ""),
            part("; ", texts(&vertex.descriptions), ""),
        ];
        lines.push(format!("{:?} {} ({region}){}", vertex.kind, path(machine, id), parts.concat()));
    }
    lines.extend(machine.arrows.iter().map(|each| arrow(machine, each)));
    lines.extend(machine.signals.iter().map(|signal| {
        format!(
            "signal {}{}",
            signal.name.text,
            part("(", list(&signal.parameters, attribute), ")")
        )
    }));
    lines.extend(machine.attributes.iter().map(|each| format!("var {}", attribute(each))));
    lines.extend(
        machine
            .enumerations
            .iter()
            .map(|it| format!("enum {} {{ {} }}", it.name.text, texts(&it.literals))),
    );
    lines.extend(machine.notes.iter().map(|note| format!("note {}", note.text.text)));
    lines
}

pub fn path(machine: &Machine, id: VertexId) -> String {
    let vertex = &machine.vertices[id];
    let owner = match vertex.owner {
        Owner::Region(region) => machine.regions[region].owner,
        Owner::State(state) => Some(state),
        Owner::Machine => None,
    };
    assert!(owner.is_none_or(|owner| machine.vertices[owner].kind == VertexKind::State));
    let name = if vertex.name.is_empty() { format!("#{}", id.0) } else { vertex.name.clone() };
    owner.map(|owner| path(machine, owner) + ".").unwrap_or_default() + &name
}

pub fn arrow(machine: &Machine, arrow: &Arrow) -> String {
    let label = match &arrow.label {
        Label::None => String::new(),
        Label::Raw(text) => format!(" {:?}", text.text),
        Label::Parts { triggers, guard, effects } => [
            part(" ", list(triggers, trigger), ""),
            part(" [", texts(guard), "]"),
            part(" / ", texts(effects), ""),
        ]
        .concat(),
    };
    let kind = if arrow.kind == ArrowKind::External {
        String::new()
    } else {
        format!("{:?} ", arrow.kind)
    };
    let [source, target] = [arrow.source, arrow.target].map(|end| path(machine, end));
    format!("{kind}{source} -> {target}{}", part(" :", label, ""))
}

fn trigger(trigger: &Trigger) -> String {
    match trigger {
        Trigger::Named(name) => name.text.clone(),
        Trigger::Time(when) => format!("after({})", when.text),
        Trigger::Change(condition) => format!("when({})", condition.text),
        Trigger::Any(_) => "any".to_owned(),
    }
}

fn attribute(attribute: &Attribute) -> String {
    let default = part(" = ", texts(&attribute.default), "");
    format!("{}: {:?}{default}", attribute.name.text, attribute.kind)
}

pub fn fragments(interaction: &Interaction, all: &[Fragment]) -> Vec<String> {
    let end = |end: Option<LifelineId>| end.map_or("?", |id| &interaction.lifelines[id].name);
    let mut lines = Vec::new();
    for fragment in all {
        match fragment {
            Fragment::Message(message) => {
                let arrow = if message.is_reply { "-->" } else { "->" };
                let (sender, receiver) = (end(message.sender), end(message.receiver));
                lines.push(format!("{sender} {arrow} {receiver} : {}", message.label.text));
            }
            Fragment::Reference(name) => lines.push(format!("ref {}", name.text)),
            Fragment::Combined { operator, operands, .. } => {
                for operand in operands {
                    lines.push(format!("{operator:?}{}", part(" ", texts(&operand.guard), "")));
                    lines.extend(indented(fragments(interaction, &operand.fragments)));
                }
            }
        }
    }
    lines
}
