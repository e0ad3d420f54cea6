//! The machine that Mermaid builds from a state diagram.
//!
//! Names are global. A state lies in the last block that mentions it, and its first mention
//! decides whether it is a choice, a fork or a join.

use rustc_hash::FxHashMap;

use super::statement::{self, Statement};
use crate::drawing::{Drawing, VertexId, VertexKind};
use crate::text::line::Line;
use crate::text::machine::{MachineBuilder, Scope};
use crate::text::markup::Markup;

pub fn read(lines: &[Line], drawing: &mut Drawing) {
    let mut states = States::default();
    for statement in statement::parse(lines, drawing) {
        states.apply(statement);
    }
    states.builder.finish(drawing);
}

#[derive(Default)]
struct States {
    builder: MachineBuilder,
    names: FxHashMap<String, VertexId>,
    scope: Scope,
    outer: Vec<Scope>,
}

impl States {
    fn apply(&mut self, statement: Statement) {
        match statement {
            Statement::State { name, .. } if name.text == "[*]" => {}
            Statement::State { name, display, description } => {
                self.declare(&name, display, description);
            }
            Statement::Pseudostate { name, kind } => {
                self.mention(&name, kind);
            }
            Statement::Open { name, display } => {
                let state = self.declare(&name, display, None);
                let vertex = self.builder.vertex(state);
                (vertex.kind, vertex.span) = (VertexKind::State, name.span);
                self.outer.push(std::mem::replace(&mut self.scope, Scope::inside(state)));
            }
            Statement::Separator => self.scope.region += 1,
            Statement::Close => self.scope = self.outer.pop().unwrap_or_default(),
            Statement::Arrow { source, target, label, span } => {
                let source = self.end(&source, VertexKind::Initial);
                let target = self.end(&target, VertexKind::Final);
                self.builder.arrow(
                    source,
                    target,
                    label.map(|label| Markup::Mermaid.text(&label)),
                    span,
                );
            }
            Statement::Note { on, text } => {
                let on = on.filter(|name| name.text != "[*]");
                let on = on.map(|name| self.mention(&name, VertexKind::State));
                if let Some(text) = text {
                    self.builder.note(Markup::Mermaid.text(&text), on);
                }
            }
        }
    }

    fn declare(
        &mut self,
        name: &Line,
        display: Option<Line>,
        description: Option<Line>,
    ) -> VertexId {
        let state = self.mention(name, VertexKind::State);
        let vertex = self.builder.vertex(state);
        if display.is_some() || description.is_some() {
            // Words need a box, so Mermaid draws one even for a choice.
            vertex.kind = VertexKind::State;
        }
        if let Some(display) = display {
            vertex.display = Some(Markup::Mermaid.plain(&display.text));
            vertex.span = name.span;
        }
        vertex.descriptions.extend(description.map(|text| Markup::Mermaid.text(&text)));
        state
    }

    /// An end of an arrow, where `[*]` is of the kind `star`.
    fn end(&mut self, name: &Line, star: VertexKind) -> VertexId {
        match name.text.as_str() {
            "[*]" => self.builder.unnamed(star, self.scope, name.span),
            _ => self.mention(name, VertexKind::State),
        }
    }

    fn mention(&mut self, name: &Line, kind: VertexKind) -> VertexId {
        let known = self.names.entry(name.text.clone());
        let vertex =
            *known.or_insert_with(|| self.builder.add(&name.text, kind, self.scope, name.span));
        if self.scope.state.is_some() {
            self.builder.place(vertex, self.scope);
        }
        self.builder.mention(vertex)
    }
}
