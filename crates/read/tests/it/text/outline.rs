//! A reading as a few lines of text, and as the facts that the real tools are asked for.

use veristate_model::{Severity, Span};
use veristate_read::drawing::{
    Content, Interaction, Label, Machine, Message, Owner, VertexId, VertexKind,
};

use super::Reading;
use crate::outline::{fragments, path};

impl Reading {
    pub fn outline(&self) -> String {
        let mut lines = Vec::new();
        for drawing in &self.drawings {
            let (kind, mut body) = match &drawing.content {
                Content::Machine(content) => ("machine", machine(content)),
                Content::Interaction(content) => ("interaction", interaction(content)),
            };
            body.extend(drawing.directives.iter().map(|line| format!("veristate: {}", line.text)));
            body.extend(drawing.diagnostics.iter().map(|each| {
                let id =
                    each.check.filter(|_| each.severity == Severity::Warning).unwrap_or("error");
                format!("{} {id}: {}", self.place(each.span), each.message)
            }));
            lines.push(format!("{kind} {}", drawing.name.as_deref().unwrap_or("_")));
            lines.extend(body.iter().map(|line| format!("  {line}")));
        }
        lines.join("\n")
    }

    pub fn place(&self, span: Span) -> String {
        let at = self.sources.location(span);
        format!("{}:{}:{}", at.file.trim_start_matches("project/"), at.line, at.column)
    }

    /// For each arrow with a label: its place, and the file's text there.
    pub fn labels(&self) -> Vec<String> {
        let arrows = self.machines().flat_map(|machine| &machine.arrows);
        let spans = arrows.filter_map(|arrow| match &arrow.label {
            Label::Raw(text) => Some(text.span),
            _ => None,
        });
        spans
            .map(|span| {
                format!("{} {}", self.place(span), &self.sources.text(span.file)[span.range()])
            })
            .collect()
    }

    pub fn machines(&self) -> impl Iterator<Item = &Machine> {
        self.drawings.iter().filter_map(|drawing| match &drawing.content {
            Content::Machine(machine) => Some(machine),
            Content::Interaction(_) => None,
        })
    }

    pub fn facts(&self) -> Vec<String> {
        let mut facts = Vec::new();
        for drawing in &self.drawings {
            match &drawing.content {
                Content::Machine(machine) => facts.extend(machine_facts(machine)),
                Content::Interaction(interaction) => {
                    facts.extend(
                        interaction
                            .lifelines
                            .values()
                            .map(|each| format!("lifeline {}", each.name)),
                    );
                    facts.extend(
                        interaction.messages().iter().map(|each| message_fact(interaction, each)),
                    );
                }
            }
        }
        facts.sort();
        facts
    }
}

fn machine(machine: &Machine) -> Vec<String> {
    let vertices = machine.vertices.iter().map(|(id, vertex)| {
        let Owner::Region(region) = vertex.owner else { panic!("a text has no other owners") };
        let display = vertex.display.iter().map(|display| format!(" as {display:?}"));
        let descriptions = vertex.descriptions.iter().map(|text| format!(" : {:?}", text.text));
        let more: String = display.chain(descriptions).collect();
        format!("{:?} {} (region {}){more}", vertex.kind, path(machine, id), region.0)
    });
    let arrows = machine.arrows.iter().map(|arrow| crate::outline::arrow(machine, arrow));
    let notes = machine.notes.iter().map(|note| {
        format!(
            "note on {} {:?}",
            note.on.map_or("_".into(), |on| path(machine, on)),
            note.text.text
        )
    });
    vertices.chain(arrows).chain(notes).collect()
}

fn interaction(interaction: &Interaction) -> Vec<String> {
    let lifelines = interaction.lifelines.values().map(|each| {
        let display =
            each.display.as_ref().map(|display| format!(" as {display:?}")).unwrap_or_default();
        format!("{} {}{display}", if each.is_actor { "actor" } else { "lifeline" }, each.name)
    });
    lifelines.chain(fragments(interaction, &interaction.fragments)).collect()
}

fn machine_facts(machine: &Machine) -> Vec<String> {
    // The tools do not number the vertices that have no name.
    let path = |id: VertexId| match path(machine, id) {
        path if machine.vertices[id].name.is_empty() => path.replace(&format!("#{}", id.0), "*"),
        path => path,
    };
    let vertices = machine.vertices.iter().map(|(id, vertex)| match vertex.kind {
        VertexKind::State => format!("state {}", path(id)),
        VertexKind::Final => format!("final {}", path(id)),
        _ => format!("pseudostate {}", path(id)),
    });
    let arrows = machine
        .arrows
        .iter()
        .map(|arrow| format!("arrow {} -> {}", path(arrow.source), path(arrow.target)));
    vertices.chain(arrows).collect()
}

fn message_fact(interaction: &Interaction, message: &Message) -> String {
    let [sender, receiver] = [message.sender, message.receiver]
        .map(|end| end.map_or("?", |id| &interaction.lifelines[id].name));
    format!("message {sender} -> {receiver}")
}
