//! One state machine, with all that it inherits merged into it.

mod transition;
mod vertex;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
pub(super) use vertex::name_points;

use super::label::Labels;
use super::{Node, comment, declaration, value};
use crate::drawing::{Content, Drawing, Machine, Note, RegionId, Text, VertexId};

/// The most machines that one may extend, directly or not.
const MAX_BASES: usize = 64;

const BASE_FEATURES: [&str; 3] =
    ["extendedStateMachine", "redefinedBehavior", "redefinedClassifier"];

/// The drawing of a machine, unless it is empty, and the machines that it uses as submachines.
pub(super) fn draw<'a>(
    machine: Node<'a>,
    attributes: &mut declaration::Attributes<'a>,
    specials: &Rc<declaration::Specials<'a>>,
) -> Option<(Drawing, Vec<Node<'a>>)> {
    if is_empty(machine) {
        return None;
    }
    let lineage = lineage(machine);
    let name = machine.name().or_else(|| declaration::context(machine)?.name());
    let mut builder = Builder::default();
    builder.labels.specials = Rc::clone(specials);
    builder.labels.uses_triggers = lineage.iter().flat_map(|each| parts(*each)).any(|part| {
        part.is_transition() && (part.get("trigger").is_some() || part.get("referred").is_some())
    });
    builder.check_bases(machine, &lineage, name.unwrap_or_default());
    for &layer in &lineage {
        builder.add_vertices(layer);
    }
    let (transitions, others): (Vec<_>, Vec<_>) =
        lineage.iter().flat_map(|layer| parts(*layer)).partition(|part| part.is_transition());
    for transition in transitions {
        builder.add_transition(transition);
    }
    for part in others {
        if part.is("Comment") {
            builder.add_comment(part);
        } else {
            builder.warn_if_unread(part);
        }
    }
    for habit in &machine.data().habits {
        builder.labels.assume(*habit, name.unwrap_or_default(), machine);
    }
    let Builder { machine: mut content, labels, directives, submachines, .. } = builder;
    declaration::declare(&lineage, &labels.signals, attributes, &mut content);
    content.element = Some(key(machine));
    content.foreign = machine.is_foreign();
    content.drawn = Some(count(machine));
    let drawing = Drawing {
        directives,
        assumptions: labels.assumptions,
        diagnostics: labels.diagnostics,
        ..Drawing::new(name.map(str::to_owned), machine.span(), Content::Machine(content))
    };
    Some((drawing, submachines))
}

/// What a machine holds, but for the insides of behaviours and of other machines.
fn parts(machine: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    machine.descendants(|node| !node.holds_parts())
}

fn is_empty(machine: Node) -> bool {
    let is_drawn = |part: Node| part.is_vertex() || part.is_transition();
    !parts(machine).any(is_drawn) && !lineage(machine).into_iter().flat_map(parts).any(is_drawn)
}

/// The states and the transitions that the machine itself draws.
fn count(machine: Node) -> (usize, usize) {
    let own = || parts(machine).filter(|part| !part.data().implied);
    let states = own().filter(|part| part.is("State") || part.is("FinalState")).count();
    (states, own().filter(|part| part.is_transition()).count())
}

/// What submachine states call the machine. Ids may repeat from file to file.
fn key(machine: Node) -> String {
    match machine.id() {
        Some(id) if !machine.is_foreign() => id.to_owned(),
        id => format!("{}#{}", id.unwrap_or_default(), machine.element.0),
    }
}

/// The machines that this one directly extends.
pub(super) fn bases(machine: Node<'_>) -> Vec<Node<'_>> {
    let named = BASE_FEATURES.into_iter().flat_map(|feature| machine.all(feature));
    named.chain(declaration::generals(machine)).filter(|base| base.is_machine()).collect()
}

/// The machine, after all that it extends; each comes after its own bases.
fn lineage(machine: Node<'_>) -> Vec<Node<'_>> {
    fn visit<'a>(machine: Node<'a>, seen: &mut FxHashSet<Node<'a>>, order: &mut Vec<Node<'a>>) {
        if seen.len() <= MAX_BASES && seen.insert(machine) {
            bases(machine).into_iter().for_each(|base| visit(base, seen, order));
            order.push(machine);
        }
    }
    let mut order = Vec::new();
    visit(machine, &mut FxHashSet::default(), &mut order);
    order
}

#[derive(Default)]
struct Builder<'a> {
    machine: Machine,
    labels: Labels<'a>,
    directives: Vec<Text>,
    submachines: Vec<Node<'a>>,
    /// By the element that first declared the region.
    regions: FxHashMap<Node<'a>, RegionId>,
    /// The region that takes the vertices which a state or a machine holds outside any.
    first_regions: FxHashMap<Node<'a>, Node<'a>>,
    vertices: FxHashMap<Node<'a>, VertexId>,
    /// Indices into the machine's arrows.
    arrows: FxHashMap<Node<'a>, usize>,
    /// The guards and the invariants.
    constraints: FxHashSet<Node<'a>>,
    /// The submachine of each state that has one.
    submachine_of: FxHashMap<VertexId, Node<'a>>,
    /// The one state that uses a submachine, or `None` where several do.
    user_of: FxHashMap<Node<'a>, Option<VertexId>>,
    /// A submachine's connection points, as they appear on a state that uses it.
    points: FxHashMap<(VertexId, Node<'a>), VertexId>,
}

impl<'a> Builder<'a> {
    fn check_bases(&mut self, machine: Node<'a>, lineage: &[Node<'a>], name: &str) {
        let missing = BASE_FEATURES.into_iter().find_map(|feature| machine.why_missing(feature));
        let cut = (lineage.len() > MAX_BASES).then(|| format!("the limit is {MAX_BASES} machines"));
        if let Some(why) = missing.or(cut) {
            self.labels.warn(
                machine,
                name,
                format!("some of what `{name}` extends is left out: {why}"),
            );
        }
    }

    fn add_comment(&mut self, node: Node<'a>) {
        let (directives, prose) = comment::read(node);
        self.directives.extend(directives);
        let about = node.all("annotatedElement").into_iter().chain(node.owner());
        let on = about.filter_map(|each| self.vertices.get(&each).copied()).next();
        self.machine.notes.extend(prose.map(|text| Note { text, on }));
    }

    /// Warns of a part that may bear on behaviour and that nothing here reads.
    fn warn_if_unread(&mut self, part: Node<'a>) {
        let Some(owner) = part.owner() else { return };
        let subject = owner.name().unwrap_or_default();
        if part.is("Constraint") && !owner.is_transition() {
            // Some tools keep guards beside the transitions, and invariants among the rules.
            let is_read = self.constraints.contains(&part);
            if let Some(text) = value::of(part).filter(|_| !is_read) {
                self.labels.warn(part, subject, format!("the constraint `{text}` is not checked"));
            }
        } else if owner.is("Region") && !part.is_vertex() && !part.is_machine() {
            let message =
                format!("this `{}` is no part of a region, and is left out", part.class());
            self.labels.warn(part, subject, message);
        }
    }
}
