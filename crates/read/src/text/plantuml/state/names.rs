//! What a name means in a PlantUML state diagram.
//!
//! A name that one vertex has means that vertex, wherever it lies. Any other name means a vertex of
//! the current block. `Outer.Inner` is a path, from the top if `Outer` is there.

use rustc_hash::FxHashMap;
use veristate_model::Span;

use crate::drawing::{VertexId, VertexKind};
use crate::text::line::Line;
use crate::text::machine::{MachineBuilder, Scope};

#[derive(Default)]
pub struct Names {
    pub builder: MachineBuilder,
    pub scope: Scope,
    /// A dot in a name separates the parts of a path, until `set separator` says otherwise.
    pub has_paths: bool,
    vertices: FxHashMap<String, FxHashMap<Scope, VertexId>>,
}

impl Names {
    /// Goes back to the start of the text.
    pub fn restart(&mut self) {
        (self.scope, self.has_paths) = (Scope::default(), true);
    }

    /// The vertex that `state name` declares. The states on its path come to exist with it.
    pub fn declare(&mut self, name: &Line, kind: VertexKind) -> VertexId {
        let Some((path, last)) = self.split_path(&name.text) else {
            // In its own block, a state's name declares another state.
            let known = self.unique(&name.text).filter(|&vertex| Some(vertex) != self.scope.state);
            return known
                .unwrap_or_else(|| self.child_or_new(self.scope, &name.text, kind, name.span));
        };
        let mut scope = self.start_of(path);
        for part in path.split('.') {
            let state = self.child_or_new(scope, part, VertexKind::State, name.span);
            scope = Scope::inside(self.builder.mention(state));
        }
        self.child_or_new(scope, last, kind, name.span)
    }

    /// The vertex that an arrow or a description names, which is made if there is none.
    pub fn refer(&mut self, name: &Line, kind: VertexKind) -> VertexId {
        self.find(name).unwrap_or_else(|| {
            let (scope, last) = self.follow(&name.text).unwrap_or((self.scope, &name.text));
            self.child_or_new(scope, last, kind, name.span)
        })
    }

    pub fn find(&mut self, name: &Line) -> Option<VertexId> {
        if let Some((scope, last)) = self.follow(&name.text) {
            return self.child(scope, last);
        }
        let around = self.scope.state.filter(|&state| self.builder.vertex(state).name == name.text);
        around.or_else(|| self.unique(&name.text)).or_else(|| self.child(self.scope, &name.text))
    }

    /// The scope that a path leads to, and its last part. Where it leads nowhere, as `v1.2` may,
    /// the dots are part of a plain name.
    fn follow<'a>(&self, name: &'a str) -> Option<(Scope, &'a str)> {
        let (path, last) = self.split_path(name)?;
        let mut parts = path.split('.');
        let first = parts.next()?;
        let first = self.child(self.start_of(path), first).or_else(|| self.unique(first))?;
        let state = parts.try_fold(first, |state, part| self.child(Scope::inside(state), part))?;
        Some((Scope::inside(state), last))
    }

    fn split_path<'a>(&self, name: &'a str) -> Option<(&'a str, &'a str)> {
        name.rsplit_once('.').filter(|_| self.has_paths && !name.split('.').any(str::is_empty))
    }

    fn start_of(&self, path: &str) -> Scope {
        let first = path.split('.').next().unwrap_or(path);
        if self.child(Scope::default(), first).is_some() { Scope::default() } else { self.scope }
    }

    fn unique(&self, name: &str) -> Option<VertexId> {
        self.vertices.get(name).filter(|all| all.len() == 1)?.values().next().copied()
    }

    fn child(&self, scope: Scope, name: &str) -> Option<VertexId> {
        self.vertices.get(name)?.get(&scope).copied()
    }

    fn child_or_new(&mut self, scope: Scope, name: &str, kind: VertexKind, span: Span) -> VertexId {
        let known = self.vertices.entry(name.to_owned()).or_default().entry(scope);
        *known.or_insert_with(|| self.builder.add(name, kind, scope, span))
    }
}
