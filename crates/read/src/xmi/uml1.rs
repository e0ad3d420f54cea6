//! Puts the elements of UML 1 into the words of UML 2.
//!
//! UML 1 has no regions: a machine has a `top` state, and the composite states directly inside a
//! concurrent one are its regions.

use crate::uml::{ElementId, Node, Repository};

pub(super) fn modernise(repository: &mut Repository) {
    let classes: Vec<_> =
        repository.nodes().filter_map(|node| Some((node.element, class(node)?))).collect();
    for (element, class) in classes {
        let element = repository.edit(element);
        class.clone_into(&mut element.class);
        if class == "Region" {
            "region".clone_into(&mut element.role);
        }
    }
    let elements: Vec<ElementId> = repository.nodes().map(|node| node.element).collect();
    for element in elements {
        rename_features(repository, element);
        let node = repository.node(element);
        if node.is_machine() && node.name() == Some("ActivityModel") {
            let package = node.owner().and_then(Node::name).unwrap_or_default().to_owned();
            repository.set_value(element, "name", &package);
        }
        if let Some(kind) = kind(repository.node(element)) {
            repository.set_value(element, "kind", kind);
        }
    }
    let moves: Vec<_> =
        repository.nodes().filter_map(|node| Some((node.element, owner(node)?.element))).collect();
    repository.reown(moves);
}

fn is_concurrent(state: Node) -> bool {
    state.value("isConcurrent") == Some("true")
}

fn class(node: Node) -> Option<&'static str> {
    Some(match node.class() {
        "CompositeState" | "State" if node.role() == "top" => "Region",
        "CompositeState" if node.owner().is_some_and(is_concurrent) => "Region",
        "CompositeState" | "SimpleState" | "SubmachineState" => "State",
        "Pseudostate" | "PseudoState" if node.value("kind") == Some("final") => "FinalState",
        "PseudoState" => "Pseudostate",
        "Attribute" => "Property",
        "Guard" => "Constraint",
        // Enterprise Architect keeps a package's states in this, as it does its activities.
        "ActivityModel" if node.descendants(|_| false).any(|each| each.is("SimpleState")) => {
            "StateMachine"
        }
        "ActivityModel" => "ActivityGraph",
        _ => return None,
    })
}

fn rename_features(repository: &mut Repository, element: ElementId) {
    let element = repository.edit(element);
    let is_parameter = element.class == "Parameter";
    let features = element.values.iter_mut().map(|(feature, _)| feature);
    for feature in features.chain([&mut element.role]) {
        let modern = match feature.as_str() {
            "deferrableEvent" => "deferrableTrigger",
            "initialValue" => "defaultValue",
            "substate" => "subvertex",
            "parent" => "general",
            "kind" if is_parameter => "direction",
            _ => continue,
        };
        modern.clone_into(feature);
    }
}

fn kind(node: Node) -> Option<&'static str> {
    if node.is_transition() && node.role() == "internalTransition" {
        return Some("internal");
    }
    if !node.is("Pseudostate") {
        return None;
    }
    // Enterprise Architect tells the kinds of a state node apart by number.
    Some(
        match tagged(node, "ea_ntype").filter(|_| tagged(node, "ea_stype") == Some("StateNode"))? {
            "3" | "100" => "initial",
            "4" | "101" | "102" => "final",
            "5" => "shallowHistory",
            "10" => "junction",
            "11" => "choice",
            "12" => "terminate",
            "13" => "entryPoint",
            "14" => "exitPoint",
            "15" => "deepHistory",
            _ => return None,
        },
    )
}

/// Where an element belongs, if that is not where it is written.
fn owner(node: Node<'_>) -> Option<Node<'_>> {
    if node.is("Region") {
        // The regions of a concurrent top state are those of the machine.
        return node.owner().filter(|top| top.is("Region"))?.owner().filter(|it| it.is_machine());
    }
    // Enterprise Architect writes all vertices side by side, and tags each with its owner.
    let owner = node.is_vertex().then(|| node.resolve(tagged(node, "owner")?))??;
    (owner.is("State") || owner.is_machine()).then_some(owner)
}

fn tagged<'a>(node: Node<'a>, tag: &str) -> Option<&'a str> {
    node.children_of_class("TaggedValue")
        .find(|each| each.value("tag") == Some(tag))?
        .value("value")
}
