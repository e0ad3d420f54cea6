//! The signals, attributes and enumerations that a machine's labels may name.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Node, Repository, value};
use crate::drawing::{Attribute, AttributeType, Enumeration, Machine, Signal};

/// The most classifiers that one may inherit from.
const MAX_GENERALS: usize = 256;

/// The attributes of each classifier met so far, since many machines may share a large class.
pub(super) type Attributes<'a> = FxHashMap<Node<'a>, Vec<Node<'a>>>;

/// Declares the attributes of `machines` and of their classes, and the `signals` that they name.
pub(super) fn declare<'a>(
    machines: &[Node<'a>],
    signals: &[Node<'a>],
    known: &mut Attributes<'a>,
    into: &mut Machine,
) {
    let mut types = Types::default();
    let mut names = FxHashSet::default();
    for signal in signals {
        let Some(name) = signal.name().filter(|name| names.insert(*name)) else { continue };
        let parameters = parameters(*signal).filter_map(|each| types.attribute(each)).collect();
        into.signals.push(Signal { name: signal.text(name), parameters });
    }

    let mut names = FxHashSet::default();
    let holders = machines.iter().rev().flat_map(|machine| [Some(*machine), context(*machine)]);
    for holder in holders.flatten() {
        for &property in &*known.entry(holder).or_insert_with(|| properties(holder).collect()) {
            if property.name().is_some_and(|name| names.insert(name)) {
                into.attributes.extend(types.attribute(property));
            }
        }
    }
    into.enumerations = types.enumerations;
}

/// The class whose behaviour the machine is.
pub(super) fn context(machine: Node<'_>) -> Option<Node<'_>> {
    let is_class = |node: &Node| {
        matches!(node.class(), "Class" | "Component" | "Interface" | "Actor" | "Node" | "Device")
    };
    machine.get("context").filter(is_class).or_else(|| machine.owners().find(is_class))
}

/// The classifiers that this one directly specialises.
pub(super) fn generals(classifier: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let owned = classifier.children_of_class("Generalization");
    let referred = classifier.values("generalization").flat_map(str::split_whitespace);
    let all = owned.chain(referred.filter_map(move |id| classifier.resolve(id)));
    all.filter_map(|each| each.get("general"))
}

/// The classifier, then all that it specialises, directly or not.
pub(super) fn with_generals(classifier: Node<'_>) -> Vec<Node<'_>> {
    let mut lineage = vec![classifier];
    let mut next = 0;
    while let Some(&known) = lineage.get(next) {
        for general in generals(known) {
            if lineage.len() < MAX_GENERALS && !lineage.contains(&general) {
                lineage.push(general);
            }
        }
        next += 1;
    }
    lineage
}

/// For each signal that has any, all that specialise it, directly or not.
pub(super) type Specials<'a> = FxHashMap<Node<'a>, Vec<Node<'a>>>;

pub(super) fn special_signals(repository: &Repository) -> Specials<'_> {
    let mut specials = Specials::default();
    for signal in repository.nodes().filter(|node| node.is("Signal")) {
        for general in with_generals(signal).into_iter().skip(1) {
            specials.entry(general).or_default().push(signal);
        }
    }
    specials
}

/// A classifier's own attributes, then those that it inherits.
fn properties(classifier: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    with_generals(classifier).into_iter().flat_map(|each| each.children_of_class("Property"))
}

/// What a signal or a call carries.
fn parameters(signal: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_passed = |each: &Node| !matches!(each.value("direction"), Some("return" | "out"));
    properties(signal).chain(signal.children_of_class("Parameter").filter(is_passed))
}

/// An activity is prose, so the value of an attribute that one writes is not known: it loses its type.
pub(super) fn untype_written_attributes(repository: &mut Repository) {
    let actions = repository.nodes().filter(|action| !action.is("ReadStructuralFeatureAction"));
    let written = actions.filter_map(|action| action.resolve(action.value("structuralFeature")?));
    for attribute in written.map(|attribute| attribute.element).collect::<Vec<_>>() {
        repository.edit(attribute).values.retain(|(feature, _)| !feature.starts_with("type"));
    }
}

#[derive(Default)]
struct Types<'a> {
    enumerations: Vec<Enumeration>,
    seen: FxHashSet<&'a str>,
}

impl<'a> Types<'a> {
    fn attribute(&mut self, property: Node<'a>) -> Option<Attribute> {
        Some(Attribute {
            name: property.text(property.name()?),
            kind: if is_many(property) { AttributeType::Other } else { self.kind(property) },
            default: value::of_feature(property, "defaultValue").map(|text| property.text(text)),
        })
    }

    fn kind(&mut self, property: Node<'a>) -> AttributeType {
        let name = property.name_of("type").or(property.value("type")).unwrap_or_default();
        let Some(enumeration) = property.get("type").filter(|each| each.is("Enumeration")) else {
            return primitive(name);
        };
        let mut literals = enumeration
            .children_of_class("EnumerationLiteral")
            .filter_map(|literal| Some(literal.text(literal.name()?)))
            .peekable();
        // UML 1 makes an enumeration of `Boolean`.
        if name.is_empty() || literals.peek().is_none() || primitive(name) != AttributeType::Other {
            return primitive(name);
        }
        if self.seen.insert(name) {
            let name = enumeration.text(name);
            self.enumerations.push(Enumeration { name, literals: literals.collect() });
        }
        AttributeType::Enumeration(name.to_owned())
    }
}

fn is_many(property: Node) -> bool {
    let upper = value::of_feature(property, "upperValue");
    upper.is_some_and(|upper| !matches!(upper.rsplit('.').next(), Some("0" | "1")))
}

/// A type of UML's, Ecore's, Java's or C's library, by its name.
fn primitive(name: &str) -> AttributeType {
    // Enterprise Architect writes `EAJava_int`, and Ecore `//EInt`.
    let name =
        name.strip_prefix("EA").and_then(|rest| rest.split_once('_')).map_or(name, |it| it.1);
    let name = name.rsplit(['/', ':']).next().unwrap_or(name).to_ascii_lowercase();
    let name = name.trim_end_matches("_t").trim_end_matches(|c: char| c.is_ascii_digit());
    match name.trim_start_matches("unsigned ") {
        "bool" | "boolean" | "eboolean" => AttributeType::Boolean,
        "integer" | "int" | "uint" | "short" | "long" | "byte" | "unsigned" | "natural"
        | "unlimitednatural" | "eint" | "elong" | "eshort" => AttributeType::Integer,
        _ => AttributeType::Other,
    }
}
