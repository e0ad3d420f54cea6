//! The attributes of a tool's file, as variables where their values can be known.

use rustc_hash::{FxHashMap, FxHashSet};
use veristate_model::syntax::{
    Expr, ExprKind, Item, Member, Name, StatementKind, Type, TypeKind, Variable,
};

use super::graph::{Graph, NodeId};
use super::notes::{Notes, Reading};
use super::{Part, names, scan, spelling, walk};
use crate::drawing::{Attribute, AttributeType, Enumeration, Text};
use crate::vsm;

pub(super) fn declare(
    graph: &mut Graph,
    parts: &[Part],
    items: &mut Vec<Item>,
    is_sketch: bool,
    notes: &mut Notes,
) {
    let mut needed: FxHashSet<&str> = FxHashSet::default();
    for (part, root) in parts.iter().zip(graph.roots.clone()) {
        let uses = Uses::of(graph, root);
        let mut seen = FxHashSet::default();
        for attribute in &part.machine.attributes {
            let name = attribute.name.text.as_str();
            let initial =
                attribute.default.as_ref().and_then(|text| initial_value(attribute, text, part));
            let members = &mut graph.nodes[root].written.members;
            if let Some(declared) = declared_in_comment(members, name) {
                declared.initial = declared.initial.take().or(initial);
            } else if uses.named.contains(name) && seen.insert(name) {
                let is_known = attribute.default.is_none() || initial.is_some();
                match is_known
                    .then(|| uses.type_of(attribute, initial.as_ref(), is_sketch, notes))
                    .flatten()
                {
                    Some(ty) => {
                        let initial = initial.or_else(|| zero(attribute));
                        let name = Name::new(name, attribute.name.span);
                        members.push(Member::Variable(Variable { name, ty, initial }));
                    }
                    None => notes.assume_of(Reading::PROSE_ATTRIBUTE, &attribute.name),
                }
            }
        }
        let parameters = part.machine.signals.iter().flat_map(|signal| &signal.parameters);
        for each in part.machine.attributes.iter().chain(parameters) {
            if let AttributeType::Enumeration(name) = &each.kind
                && uses.named.contains(each.name.text.as_str())
            {
                needed.insert(name);
            }
        }
    }
    for name in items.iter().filter_map(names::declared_name) {
        needed.remove(name.text.as_str());
    }
    let enumerations = parts.iter().flat_map(|part| &part.machine.enumerations);
    items.extend(
        enumerations.filter(|each| needed.remove(each.name.text.as_str())).map(enumeration),
    );
}

fn enumeration(drawn: &Enumeration) -> Item {
    let name = |text: &Text| Name::new(&text.text, text.span);
    Item::Enum(name(&drawn.name), drawn.literals.iter().map(name).collect())
}

fn declared_in_comment<'a>(members: &'a mut [Member], name: &str) -> Option<&'a mut Variable> {
    members.iter_mut().find_map(|member| match member {
        Member::Variable(variable) if variable.name.text == name => Some(variable),
        _ => None,
    })
}

pub(super) fn finite_type(attribute: &Attribute) -> Option<Type> {
    let kind = match &attribute.kind {
        AttributeType::Boolean => TypeKind::Bool,
        AttributeType::Enumeration(name) => TypeKind::Named(name.clone()),
        AttributeType::Integer | AttributeType::Other => return None,
    };
    Some(Type { kind, span: attribute.name.span })
}

fn zero(attribute: &Attribute) -> Option<Expr> {
    let zero = Expr { kind: ExprKind::Integer(0), span: attribute.name.span };
    (attribute.kind == AttributeType::Integer).then_some(zero)
}

/// The default, if it is a constant of the attribute's type.
fn initial_value(attribute: &Attribute, text: &Text, part: &Part) -> Option<Expr> {
    if let AttributeType::Enumeration(name) = &attribute.kind {
        let literal = text.text.rsplit([':', '.']).next()?.trim();
        let enumeration = part.machine.enumerations.iter().find(|each| each.name.text == *name)?;
        let ty = Box::new(Name::new(name, text.span).into());
        let value =
            Expr { kind: ExprKind::Field(ty, Name::new(literal, text.span)), span: text.span };
        return enumeration.literals.iter().any(|each| each.text == literal).then_some(value);
    }
    let value = vsm::expression(&spelling::condition(&text.text), text.span).ok()?;
    let fits = match attribute.kind {
        AttributeType::Boolean => matches!(value.kind, ExprKind::Bool(_)),
        _ => integer(&value).is_some(),
    };
    fits.then_some(value)
}

/// A literal small enough to be the end of a range.
fn integer(value: &Expr) -> Option<i32> {
    match &value.kind {
        ExprKind::Integer(number) => i32::try_from(*number).ok(),
        ExprKind::Negate(number) => integer(number)?.checked_neg(),
        _ => None,
    }
}

/// What the labels of one machine do with each word.
#[derive(Default)]
struct Uses {
    named: FxHashSet<String>,
    /// Each value that is assigned to it: a literal, or `None` for anything else.
    assigned: FxHashMap<String, Vec<Option<i32>>>,
    /// An action in prose names it, and so may change it.
    in_prose: FxHashSet<String>,
}

impl Uses {
    fn of(graph: &Graph, root: NodeId) -> Self {
        let mut uses = Self::default();
        for id in graph.subtree(root) {
            let own = &graph.nodes[id].words;
            own.invariants.iter().for_each(|text| uses.name(text));
            for action in &own.actions {
                action.guard.iter().for_each(|text| uses.name(text));
                uses.effect(&action.effect);
            }
            for edge in graph.outgoing(id) {
                let words = &graph.edges[edge].words;
                words.guards.iter().for_each(|text| uses.name(text));
                words.triggers.iter().for_each(|each| uses.name(&super::label::text_of(each)));
                words.effects.iter().for_each(|text| uses.effect(text));
            }
        }
        uses
    }

    fn name(&mut self, text: &Text) {
        self.named.extend(scan::words(&text.text).map(str::to_owned));
    }

    fn effect(&mut self, effect: &Text) {
        self.name(effect);
        for piece in spelling::statements(effect) {
            let Ok(behavior) = vsm::behavior(&spelling::statement(&piece.text), piece.span) else {
                self.in_prose.extend(scan::words(&piece.text).map(str::to_owned));
                continue;
            };
            for statement in walk::statements(&behavior.body) {
                let (place, value) = match statement {
                    StatementKind::Assign { place, operator: None, value } => {
                        (place, integer(value))
                    }
                    StatementKind::Assign { place, .. } | StatementKind::AssignAny(place) => {
                        (place, None)
                    }
                    _ => continue,
                };
                if let ExprKind::Name(name) = &place.kind {
                    self.assigned.entry(name.clone()).or_default().push(value);
                }
            }
        }
    }

    /// An attribute that the machine never sets is most likely an input, which others set.
    fn type_of(
        &self,
        attribute: &Attribute,
        initial: Option<&Expr>,
        is_sketch: bool,
        notes: &mut Notes,
    ) -> Option<Type> {
        let Text { text: name, span } = &attribute.name;
        let assigned = self.assigned.get(name).map_or(&[][..], Vec::as_slice);
        if self.in_prose.contains(name) || assigned.is_empty() && is_sketch {
            return None;
        }
        if attribute.kind != AttributeType::Integer {
            return finite_type(attribute);
        }
        let mut values = assigned.iter().copied().collect::<Option<Vec<i32>>>()?;
        values.push(initial.and_then(integer).unwrap_or(0));
        notes.assume_of(Reading::ATTRIBUTE_VALUES, &attribute.name);
        let end =
            |&value: &i32| Box::new(Expr { kind: ExprKind::Integer(value.into()), span: *span });
        Some(Type {
            kind: TypeKind::Range(end(values.iter().min()?), end(values.iter().max()?)),
            span: *span,
        })
    }
}
