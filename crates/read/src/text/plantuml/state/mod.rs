//! The machine that PlantUML builds from a state diagram.
//!
//! It reads the text twice: declarations and descriptions first, then arrows. So a declaration
//! places a state even if an arrow names it earlier, and any other state lies where it is first
//! named. The line that makes a vertex decides whether it is a choice, a fork or the like.

mod names;
mod statement;

use rustc_hash::{FxHashMap, FxHashSet};
use veristate_model::Span;

use self::names::Names;
use self::statement::Declaration;
pub use self::statement::{Statement, parse};
use super::common::{Common, Note, Place};
use crate::drawing::{Drawing, VertexId, VertexKind, not_understood};
use crate::text::line::Line;
use crate::text::machine::Scope;
use crate::text::markup::Markup;

const WHAT: &str = "a PlantUML state diagram";

pub fn build(statements: &[(Line, Statement)], drawing: &mut Drawing) {
    let mut states = States::default();
    states.walk(statements, |states, line, statement| states.declare(line, statement, drawing));
    states.walk(statements, |states, line, statement| states.connect(line, statement, drawing));
    states.tell_joins_from_forks();
    states.names.builder.finish(drawing);
}

#[derive(Default)]
struct States {
    names: Names,
    /// For each open block, the scope around it.
    outer: Vec<Scope>,
    /// Notes and tables with a name. An arrow to one is no transition.
    annotations: FxHashSet<String>,
    frames: FxHashSet<String>,
    declared: FxHashSet<VertexId>,
    /// The vertices written `==name==`.
    bars: Vec<VertexId>,
}

impl States {
    /// Visits each statement in its scope. `visit` gives the state that a declaration names.
    fn walk(
        &mut self,
        statements: &[(Line, Statement)],
        mut visit: impl FnMut(&mut Self, &Line, &Statement) -> Option<VertexId>,
    ) {
        self.names.restart();
        self.outer.clear();
        for (line, statement) in statements {
            let declared = visit(self, line, statement);
            let scope = &mut self.names.scope;
            match (statement, declared) {
                (Statement::Declaration(declaration), Some(state)) if declaration.opens => {
                    self.outer.push(std::mem::replace(scope, Scope::inside(state)));
                }
                (Statement::Frame(_), _) => self.outer.push(*scope),
                (Statement::Close, _) => *scope = self.outer.pop().unwrap_or(*scope),
                (Statement::Separator, _) => scope.region += 1,
                (Statement::NoPaths, _) => self.names.has_paths = false,
                _ => {}
            }
        }
    }

    fn declare(
        &mut self,
        line: &Line,
        statement: &Statement,
        drawing: &mut Drawing,
    ) -> Option<VertexId> {
        match statement {
            Statement::Declaration(declaration) => {
                drawing
                    .diagnostics
                    .extend(declaration.unknown.as_ref().map(|words| words.not_understood(WHAT)));
                return Some(self.declaration(declaration));
            }
            Statement::Description { name, text } => {
                let state = self.names.refer(name, VertexKind::State);
                self.describe(state, text.as_ref());
            }
            Statement::Frame(name) => self.frames.extend([name.text.clone()]),
            Statement::Table(name)
            | Statement::Common(Common::Note(Note { place: Place::Floating(name), .. })) => {
                self.annotations.insert(name.text.clone());
            }
            Statement::Common(common) => common.apply(drawing),
            Statement::Close if self.outer.is_empty() => {
                drawing.diagnostics.push(
                    not_understood(line.span, "no block is open here").with_hint("remove it"),
                );
            }
            Statement::Unknown => drawing.diagnostics.push(line.not_understood(WHAT)),
            _ => {}
        }
        None
    }

    fn declaration(&mut self, declaration: &Declaration) -> VertexId {
        let state = self.names.declare(&declaration.name, declaration.kind);
        let vertex = self.names.builder.vertex(state);
        if self.declared.insert(state) {
            vertex.span = declaration.name.span;
        }
        // These two are states to PlantUML, so a later line can still make them what they are.
        if declaration.opens
            || matches!(declaration.kind, VertexKind::EntryPoint | VertexKind::ExitPoint)
        {
            vertex.kind = declaration.kind;
        }
        if let Some(display) = &declaration.display {
            vertex.display = Some(Markup::Creole.plain(&display.text));
        }
        self.describe(state, declaration.description.as_ref());
        state
    }

    fn describe(&mut self, state: VertexId, text: Option<&Line>) {
        let text = text.map(|text| Markup::Creole.text(text)).filter(|text| !text.text.is_empty());
        self.names.builder.vertex(state).descriptions.extend(text);
    }

    fn connect(
        &mut self,
        line: &Line,
        statement: &Statement,
        drawing: &mut Drawing,
    ) -> Option<VertexId> {
        match statement {
            Statement::Declaration(declaration) => {
                let state = self.names.declare(&declaration.name, declaration.kind);
                return Some(self.names.builder.mention(state));
            }
            Statement::Description { name, .. } => {
                let state = self.names.find(name)?;
                self.names.builder.mention(state);
            }
            Statement::Arrow { source, target, label, is_hidden } => {
                let ends =
                    (self.end(source, VertexKind::Initial), self.end(target, VertexKind::Final));
                match ends {
                    _ if *is_hidden => {}
                    (Some(source), Some(target)) => {
                        let label = label.as_ref().map(|label| Markup::Creole.text(label));
                        self.names.builder.arrow(source, target, label, line.span);
                    }
                    _ if [source, target]
                        .iter()
                        .any(|end| self.annotations.contains(&end.text)) => {}
                    _ => {
                        let warning = not_understood(
                            line.span,
                            "a frame is no state, so this arrow is left out",
                        );
                        drawing.diagnostics.push(warning.with_hint("write `state` for `frame`"));
                    }
                }
            }
            Statement::Common(Common::Note(Note { place, text: Some(text) })) => {
                let on = match place {
                    Place::Beside { names, .. } => {
                        names.first().and_then(|name| self.names.find(name))
                    }
                    Place::Floating(_) | Place::OnLink => None,
                };
                self.names.builder.note(Markup::Creole.text(text), on);
            }
            _ => {}
        }
        None
    }

    /// The vertex at an end of an arrow, where `[*]` is of the kind `star`.
    fn end(&mut self, name: &Line, star: VertexKind) -> Option<VertexId> {
        if name.text == "[*]" {
            return Some(self.unnamed(star, None, name.span));
        }
        if let Some(found) = pattern!(r"^(?<state>.*)\[[Hh](?<deep>\*)?\]$").captures(&name.text) {
            let kind =
                found.name("deep").map_or(VertexKind::ShallowHistory, |_| VertexKind::DeepHistory);
            let state =
                name.group(&found, "state").map(|state| self.mention(&state, VertexKind::State));
            return Some(self.unnamed(kind, state, name.span));
        }
        if name.text.starts_with("==") {
            let name = name.part(name.text.trim_matches('='));
            let is_new = self.names.find(&name).is_none();
            let bar = self.mention(&name, VertexKind::Fork);
            self.bars.extend(is_new.then_some(bar));
            return Some(bar);
        }
        let is_other = self.annotations.contains(&name.text) || self.frames.contains(&name.text);
        (!is_other || self.names.find(name).is_some())
            .then(|| self.mention(name, VertexKind::State))
    }

    fn mention(&mut self, name: &Line, kind: VertexKind) -> VertexId {
        let vertex = self.names.refer(name, kind);
        self.names.builder.mention(vertex)
    }

    fn unnamed(&mut self, kind: VertexKind, state: Option<VertexId>, span: Span) -> VertexId {
        self.names.builder.unnamed(kind, state.map_or(self.names.scope, Scope::inside), span)
    }

    /// A bar that several arrows enter is a join.
    fn tell_joins_from_forks(&mut self) {
        let mut entering: FxHashMap<VertexId, usize> = FxHashMap::default();
        for arrow in self.names.builder.arrows() {
            *entering.entry(arrow.target).or_default() += 1;
        }
        for bar in self.bars.iter().filter(|bar| entering.get(bar).is_some_and(|&count| count > 1))
        {
            self.names.builder.vertex(*bar).kind = VertexKind::Join;
        }
    }
}
