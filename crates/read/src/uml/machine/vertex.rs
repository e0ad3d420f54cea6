//! Regions and vertices. A region in which nothing is drawn is left out.

use rustc_hash::FxHashMap;

use super::{Builder, MAX_BASES, is_empty, key, parts};
use crate::drawing::{Owner, Region, RegionId, Vertex, VertexId, VertexKind};
use crate::uml::{Habit, Node, Repository, value};

impl<'a> Builder<'a> {
    pub(super) fn add_vertices(&mut self, machine: Node<'a>) {
        for node in parts(machine).filter(|part| part.is_vertex()) {
            if is_deleted(node) {
                let name = node.name().or(node.value("kind")).unwrap_or(node.class());
                self.labels.assume(Habit::NotInDiagram, name, node);
                continue;
            }
            let kind = kind(node).unwrap_or_else(|| self.guess_kind(node));
            let id = self.redefine(node, kind).unwrap_or_else(|| {
                let owner = self.owner(node, kind);
                let name = node.name().unwrap_or_default();
                self.machine.vertices.push(Vertex::new(name, kind, owner, node.span()))
            });
            self.vertices.insert(node, id);
            self.machine.vertices[id].element = node.id().map(str::to_owned);
            self.fill(id, node);
        }
    }

    /// The inherited vertex that `node` declares again.
    fn redefine(&mut self, node: Node<'a>, kind: VertexKind) -> Option<VertexId> {
        let old = node.get("redefinedState").or_else(|| node.get("redefinedVertex"))?;
        let id = *self.vertices.get(&old)?;
        let vertex = &mut self.machine.vertices[id];
        // An inherited state may already hold regions, which only a state can.
        if vertex.kind != VertexKind::State && is_point(vertex.kind) == is_point(kind) {
            vertex.kind = kind;
        }
        vertex.span = node.span();
        Some(id)
    }

    fn guess_kind(&mut self, node: Node<'a>) -> VertexKind {
        let (what, kind, reading) = match node.value("kind") {
            Some(kind) => (kind, VertexKind::Junction, "junction"),
            None => (node.class(), VertexKind::State, "state"),
        };
        let message =
            format!("a vertex of the kind `{what}` is not known, and is read as a {reading}");
        self.labels.warn(node, node.name().unwrap_or(what), message);
        kind
    }

    /// The innermost state around `node`, within its machine.
    fn state_around(&self, node: Node<'a>) -> Option<VertexId> {
        let mut around = node.owners().take_while(|owner| !owner.is_machine());
        around.find_map(|owner| {
            let id = *self.vertices.get(&owner)?;
            (self.machine.vertices[id].kind == VertexKind::State).then_some(id)
        })
    }

    fn owner(&mut self, node: Node<'a>, kind: VertexKind) -> Owner {
        let state = self.state_around(node);
        if is_point(kind) {
            return state.map_or(Owner::Machine, Owner::State);
        }
        let holder = node.owner().expect("a part of a machine has an owner");
        let region = if holder.is("Region") {
            holder
        } else {
            let first = || holder.children_of_class("Region").next().unwrap_or(holder);
            *self.first_regions.entry(holder).or_insert_with(first)
        };
        Owner::Region(self.region(region, state))
    }

    fn region(&mut self, node: Node<'a>, owner: Option<VertexId>) -> RegionId {
        let extended = std::iter::successors(Some(node), |region| {
            region.resolve(region.value("extendedRegion")?)
        });
        let first = extended.take(MAX_BASES).last().unwrap_or(node);
        *self.regions.entry(first).or_insert_with(|| {
            let name = node.name().filter(|name| node.is("Region") && !name.starts_with('<'));
            self.machine.regions.push(Region { owner, name: name.map(str::to_owned) })
        })
    }

    /// Behaviours replace those that the vertex inherits; deferred triggers add to them.
    fn fill(&mut self, id: VertexId, node: Node<'a>) {
        let name = node.name().unwrap_or_default();
        for habit in &node.data().habits {
            self.labels.assume(*habit, name, node);
        }
        let vertex = &mut self.machine.vertices[id];
        let slots = [
            ("entry", &mut vertex.entry),
            ("exit", &mut vertex.exit),
            ("doActivity", &mut vertex.activity),
        ];
        for (feature, slot) in slots {
            let behaviors = self.labels.behaviors(node, feature, name);
            if !behaviors.is_empty() {
                *slot = behaviors;
            }
        }
        vertex.deferred.extend(self.labels.triggers(node, "deferrableTrigger", name));
        vertex.descriptions.extend(node.values("description").map(|line| node.text(line)));
        self.constraints.extend(node.get("stateInvariant"));
        if let Some(invariant) = value::of_feature(node, "stateInvariant") {
            vertex.invariant = Some(node.get("stateInvariant").unwrap_or(node).text(invariant));
        }
        self.add_submachine(id, node);
    }

    fn add_submachine(&mut self, id: VertexId, node: Node<'a>) {
        let name = node.name().unwrap_or_default();
        if let Some(why) = node.why_missing("submachine") {
            let message =
                format!("`{name}` is read as a simple state, without its submachine: {why}");
            return self.labels.warn(node, name, message);
        }
        let Some(named) = node.get("submachine") else { return };
        // Visual Paradigm wraps the drawn machine in an empty one.
        let mut candidates = std::iter::once(named).chain(named.children());
        let Some(submachine) = candidates.find(|each| each.is_machine() && !is_empty(*each)) else {
            return self.labels.assume(Habit::EmptySubmachine, name, node);
        };
        let vertex = &mut self.machine.vertices[id];
        vertex.submachine = Some(node.text(key(submachine)));
        if vertex.name.is_empty() {
            vertex.name = submachine.name().unwrap_or_default().to_owned();
        }
        self.submachine_of.insert(id, submachine);
        self.user_of.entry(submachine).and_modify(|user| *user = None).or_insert(Some(id));
        self.submachines.push(submachine);
    }

    /// A submachine's connection point, as it appears on `state`.
    pub(super) fn point_on(
        &mut self,
        state: VertexId,
        point: Node<'a>,
        place: Node,
    ) -> Option<VertexId> {
        let kind = kind(point).filter(|kind| is_point(*kind))?;
        Some(*self.points.entry((state, point)).or_insert_with(|| {
            let vertex = Vertex::new(
                point.name().unwrap_or_default(),
                kind,
                Owner::State(state),
                place.span(),
            );
            self.machine.vertices.push(Vertex { element: place.id().map(str::to_owned), ..vertex })
        }))
    }
}

fn kind(node: Node) -> Option<VertexKind> {
    match node.class() {
        "State" => return Some(VertexKind::State),
        "FinalState" => return Some(VertexKind::Final),
        "Pseudostate" => {}
        _ => return None,
    }
    Some(match node.value("kind").unwrap_or("initial").to_ascii_lowercase().as_str() {
        "initial" => VertexKind::Initial,
        "final" => VertexKind::Final,
        "choice" | "branch" => VertexKind::Choice,
        "junction" => VertexKind::Junction,
        "fork" => VertexKind::Fork,
        "join" => VertexKind::Join,
        "shallowhistory" | "history" => VertexKind::ShallowHistory,
        "deephistory" => VertexKind::DeepHistory,
        "entrypoint" => VertexKind::EntryPoint,
        "exitpoint" => VertexKind::ExitPoint,
        "terminate" => VertexKind::Terminate,
        _ => return None,
    })
}

fn is_point(kind: VertexKind) -> bool {
    matches!(kind, VertexKind::EntryPoint | VertexKind::ExitPoint)
}

pub(super) fn is_deleted(vertex: Node) -> bool {
    vertex.data().habits.contains(&Habit::NotInDiagram)
}

/// Gives each connection point of a machine a name of its own, by which a submachine state finds it.
pub(in crate::uml) fn name_points(repository: &mut Repository) {
    let mut uses: FxHashMap<(Node, &str), usize> = FxHashMap::default();
    let mut names = Vec::new();
    for point in repository.nodes() {
        let fallback = match kind(point) {
            Some(VertexKind::EntryPoint) => "Entry",
            Some(VertexKind::ExitPoint) => "Exit",
            _ => continue,
        };
        let owner = point.owners().find(|owner| !owner.is("Region"));
        let Some(machine) = owner.filter(|owner| owner.is_machine()) else { continue };
        let name = point.name().unwrap_or(fallback);
        let count = *uses.entry((machine, name)).and_modify(|count| *count += 1).or_insert(1);
        names.push((
            point.element,
            if count == 1 { name.to_owned() } else { format!("{name} ({count})") },
        ));
    }
    for (point, name) in names {
        repository.set_value(point, "name", &name);
    }
}
