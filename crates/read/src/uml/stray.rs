//! Brings vertices, transitions and comments into the machine that they were drawn in.
//!
//! Visual Paradigm keeps states in packages and all transitions in one nameless machine.
//! Enterprise Architect leaves some of each in the package, and lets a machine end a transition.
//! In Modelio and StarUML, a state pasted into a diagram still belongs to the machine it came from.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ElementId, Habit, Node, Repository};

const ENDS: [&str; 2] = ["source", "target"];

pub(super) fn gather(repository: &mut Repository) {
    stand_in_for_machines(repository);
    house_vertices(repository);
    merge_tied_machines(repository);
    let moves: Vec<_> = transitions(repository)
        .filter_map(|transition| Some((transition.element, home(transition)?.element)))
        .chain(repository.nodes().filter_map(|node| Some((node.element, annotated(node)?.element))))
        .collect();
    repository.reown(moves);
}

/// The machine that a comment outside any machine is about.
fn annotated(comment: Node<'_>) -> Option<Node<'_>> {
    if !comment.is("Comment") || comment.machine().is_some() {
        return None;
    }
    let mut about = comment.all("annotatedElement").into_iter();
    about.find_map(|each| if each.is_machine() { Some(each) } else { each.machine() })
}

/// UML 1 draws activities with states and transitions too.
fn in_activity_graph(node: Node) -> bool {
    let graph = node.owners().find(|owner| owner.is_machine() || owner.is("ActivityGraph"));
    graph.is_some_and(|graph| !graph.is_machine())
}

fn transitions(repository: &Repository) -> impl Iterator<Item = Node<'_>> {
    repository.nodes().filter(|node| node.is_transition() && !in_activity_graph(*node))
}

/// Puts a submachine state beside each machine that ends a transition, to end it instead.
fn stand_in_for_machines(repository: &mut Repository) {
    let mut ends = Vec::new();
    for transition in transitions(repository) {
        for end in ENDS {
            let Some(machine) = transition.get(end).filter(|end| end.is_machine()) else {
                continue;
            };
            let Some(owner) = machine.owner() else { continue };
            ends.push((transition.element, end, machine.element, owner.element));
        }
    }
    let mut states = FxHashMap::default();
    for (transition, end, machine, owner) in ends {
        let state = *states.entry(machine).or_insert_with(|| {
            let state = imply(repository, owner, "State", machine, Habit::MachineAsVertex);
            repository.link(state, "submachine", machine);
            state
        });
        repository.link(transition, end, state);
    }
}

/// A new element with the name and the place of `like`.
fn imply(
    repository: &mut Repository,
    owner: ElementId,
    class: &str,
    like: ElementId,
    habit: Habit,
) -> ElementId {
    let like = repository.node(like);
    let (name, span) = (like.name().unwrap_or_default().to_owned(), like.span());
    let element = repository.add(owner, "", class, span);
    repository.set_value(element, "name", &name);
    repository.edit(element).implied = true;
    repository.edit(element).habits.push(habit);
    element
}

/// The outermost vertex around `vertex`, if no machine holds it.
fn stray(vertex: Node<'_>) -> Option<Node<'_>> {
    if vertex.machine().is_some() || in_activity_graph(vertex) {
        return None;
    }
    std::iter::once(vertex).chain(vertex.owners()).filter(|node| node.is_vertex()).last()
}

/// A stray vertex joins the machine that a transition ties it to, or else its package's strays.
fn house_vertices(repository: &mut Repository) {
    let mut tied: FxHashMap<ElementId, ElementId> = FxHashMap::default();
    let mut used = FxHashSet::default();
    for transition in transitions(repository) {
        let ends = ENDS.map(|end| transition.get(end));
        let machine = ends.iter().flatten().find_map(|end| end.machine());
        for vertex in ends.into_iter().flatten().filter_map(stray) {
            used.insert(vertex.element);
            tied.extend(machine.map(|machine| (vertex.element, machine.element)));
        }
    }
    // Visual Paradigm writes the nodes of activity diagrams as pseudostates that nothing uses.
    let strays: Vec<_> = repository
        .nodes()
        .filter(|node| node.is_vertex() && stray(*node) == Some(*node))
        .filter(|node| node.is("State") || used.contains(&node.element))
        .filter_map(|node| Some((node.element, node.owner()?.element)))
        .collect();
    let mut machines = FxHashMap::default();
    let mut moves = Vec::new();
    for (vertex, package) in strays {
        let machine = tied.get(&vertex).copied().unwrap_or_else(|| {
            *machines.entry(package).or_insert_with(|| {
                imply(repository, package, "StateMachine", package, Habit::OutsideMachine)
            })
        });
        moves.push((vertex, machine));
    }
    repository.reown(moves);
}

/// Makes one of any two machines with a transition between them, unless UML gives it a meaning.
fn merge_tied_machines(repository: &mut Repository) {
    let mut apart: FxHashSet<Node> = FxHashSet::default();
    for node in repository.nodes().filter(|node| node.is_machine() || node.is("State")) {
        let bases = if node.is_machine() { super::machine::bases(node) } else { Vec::new() };
        let is_orthogonal = node.children_of_class("Region").count() > 1;
        apart.extend((!bases.is_empty() || is_orthogonal || node.is_foreign()).then_some(node));
        apart.extend(bases.into_iter().chain(node.get("submachine")));
    }
    let mut ties: BTreeMap<ElementId, Vec<ElementId>> = BTreeMap::new();
    for transition in transitions(repository) {
        let ends = ENDS.map(|end| transition.get(end)?.machine().filter(|it| !apart.contains(it)));
        if let [Some(from), Some(to)] = ends
            && from != to
        {
            ties.entry(from.element).or_default().push(to.element);
            ties.entry(to.element).or_default().push(from.element);
        }
    }
    let (mut moves, mut merged) = (Vec::new(), Vec::new());
    while let Some((first, mut pending)) = ties.pop_first() {
        merged.push(first);
        while let Some(other) = pending.pop() {
            let Some(next) = ties.remove(&other) else { continue };
            pending.extend(next);
            let parts = repository.node(other).descendants(|part| !part.is("Region"));
            let drawn = parts
                .filter(|part| !part.is("Region") && (part.holds_parts() || part.is("Comment")));
            moves.extend(drawn.map(|part| (part.element, first)));
        }
    }
    for machine in merged {
        repository.edit(machine).habits.push(Habit::TiedMachines);
    }
    repository.reown(moves);
}

/// The machine to move a transition to, if it is written in one that holds neither end.
fn home(transition: Node<'_>) -> Option<Node<'_>> {
    let written = transition.machine();
    let mut machines = ENDS.into_iter().filter_map(|end| transition.get(end)?.machine());
    let inherits = || written.is_some_and(|machine| !super::machine::bases(machine).is_empty());
    if machines.clone().any(|machine| Some(machine) == written) || inherits() {
        return None;
    }
    machines.next()
}
