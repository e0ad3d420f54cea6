//! From a diagram as drawn to a model: the readings of docs/diagrams.md.
//!
//! An error must hold under every sensible reading, and nothing is dropped in silence: each reading
//! that is taken leaves an assumption. What comes out is plain [`syntax`], so that no later step
//! knows of sketches.

mod alternatives;
mod attributes;
mod bars;
mod branches;
mod build;
mod code;
mod comments;
mod condition;
mod description;
mod emit;
mod ends;
pub(crate) mod environment;
mod exact;
mod exclusion;
mod graph;
mod habits;
mod interaction;
mod label;
mod loose;
mod merge;
mod names;
mod notes;
mod probe;
mod scan;
mod signals;
mod spelling;
mod starts;
mod timers;
mod triggerless;
mod walk;
mod words;

use rustc_hash::FxHashMap;
use veristate_model::Severity;
use veristate_model::syntax::{self, Item};

use self::comments::Comments;
use self::environment::Open;
use self::graph::Graph;
use self::notes::Notes;
use self::timers::{Durations, Light};
use crate::document::{Counts, Diagram, DiagramKind};
use crate::drawing::{Content, Drawing, Machine, Text, VertexKind};

/// Reads each drawing of a file as a system of its own. `name` serves for those without a title.
pub(crate) fn read(drawings: &[Drawing], name: &str, strict: bool) -> Vec<Diagram> {
    let setting = Setting { name, strict, surroundings: &[] };
    let finish = |(mut diagram, open): (Diagram, Open)| {
        if let Some(mut model) = diagram.model.take() {
            environment::complete(&mut model, &open, &mut diagram);
            diagram.model = Some(model);
        }
        diagram
    };
    read_open(drawings, &setting).into_iter().map(finish).collect()
}

/// Reads the `veristate:` comments of a file in the model language.
pub(crate) fn read_settings(comments: &[Text], model: &syntax::File, diagram: &mut Diagram) {
    let comments = comments::read(comments, diagram);
    comments.refuse_model_lines("a model file", diagram);
    ends::doubt(&comments.maybe_idle, model, diagram);
}

/// What a file's drawings are read in the light of.
pub(crate) struct Setting<'a> {
    pub name: &'a str,
    pub strict: bool,
    /// Declarations elsewhere that labels may use.
    pub surroundings: &'a [Item],
}

/// Reads drawings, but leaves the signals that they need from outside to the caller.
pub(crate) fn read_open(drawings: &[Drawing], setting: &Setting) -> Vec<(Diagram, Open)> {
    let mut systems = systems(drawings);
    let mut diagrams = Vec::new();
    for (index, drawing) in drawings.iter().enumerate() {
        let name = drawing.name.as_deref().map(names::clean).filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| names::clean(setting.name));
        let mut diagram = Diagram::new(name, DiagramKind::StateMachine, drawing.span);
        diagram.comment_mark = drawing.comment_mark;
        let mut open = Open::default();
        match (&drawing.content, systems.remove(&index)) {
            (Content::Machine(machine), _) if machine.foreign => continue,
            (Content::Machine(machine), Some(parts)) => {
                diagram.counts = drawn(machine);
                open = read_system(&parts, setting, &mut diagram);
            }
            (Content::Machine(machine), None) => {
                diagram.counts = drawn(machine);
                diagram.drawings.push(named(drawing, &diagram.name));
            }
            (Content::Interaction(drawn), _) => {
                diagram.kind = DiagramKind::Sequence;
                diagram.counts.messages = drawn.message_count();
                diagram.interaction = Some(interaction::read(drawn));
                adopt(drawing, &mut diagram).refuse_model_lines("a sequence diagram", &mut diagram);
            }
        }
        diagrams.push((diagram, open));
    }
    diagrams
}

/// The indices of the state machines that are no submachine of another.
pub(crate) fn standalone(drawings: &[Drawing]) -> Vec<usize> {
    systems(drawings).into_keys().collect()
}

/// A drawing that is a state machine.
#[derive(Clone, Copy)]
struct Part<'a> {
    drawing: &'a Drawing,
    machine: &'a Machine,
}

/// The machines that are checked on their own, by index, each followed by its submachines.
fn systems(drawings: &[Drawing]) -> FxHashMap<usize, Vec<Part<'_>>> {
    let parts: Vec<(usize, Part)> = (drawings.iter().enumerate())
        .filter_map(|(index, drawing)| match &drawing.content {
            Content::Machine(machine) => Some((index, Part { drawing, machine })),
            Content::Interaction(_) => None,
        })
        .collect();
    let by_element: FxHashMap<&str, usize> = (parts.iter().enumerate())
        .filter_map(|(at, (_, part))| Some((part.machine.element.as_deref()?, at)))
        .collect();
    let uses = |at: usize| {
        let vertices = parts[at].1.machine.vertices.values();
        vertices.filter_map(|vertex| by_element.get(&*vertex.submachine.as_ref()?.text).copied())
    };
    let mut used = vec![false; parts.len()];
    (0..parts.len()).flat_map(uses).for_each(|at| used[at] = true);

    // Machines that use each other in a ring come last, and the first of a ring stands for it.
    let mut order: Vec<usize> =
        (0..parts.len()).filter(|&at| !parts[at].1.machine.foreign).collect();
    order.sort_by_key(|&at| used[at]);
    let mut last_seen_from = vec![None; parts.len()];
    let mut systems = FxHashMap::default();
    for first in order {
        if last_seen_from[first].is_some() {
            continue;
        }
        let (mut system, mut pending) = (Vec::new(), vec![first]);
        while let Some(at) = pending.pop() {
            if last_seen_from[at].replace(first) != Some(first) {
                system.push(parts[at].1);
                pending.extend(uses(at));
            }
        }
        systems.insert(parts[first].0, system);
    }
    systems
}

fn named(drawing: &Drawing, name: &str) -> Drawing {
    Drawing { name: Some(name.to_owned()), ..drawing.clone() }
}

fn drawn(machine: &Machine) -> Counts {
    let is_state = |kind| matches!(kind, VertexKind::State | VertexKind::Final);
    let states = machine.vertices.values().filter(|vertex| is_state(vertex.kind)).count();
    let (states, transitions) = machine.drawn.unwrap_or((states, machine.arrows.len()));
    Counts { machines: 1, states, transitions, messages: 0 }
}

/// Takes over what the reader of a drawing had to say, and reads its comments.
fn adopt(drawing: &Drawing, diagram: &mut Diagram) -> Comments {
    diagram.assumptions.extend_from_slice(&drawing.assumptions);
    diagram.diagnostics.extend_from_slice(&drawing.diagnostics);
    comments::read(&drawing.directives, diagram)
}

fn read_system(parts: &[Part], setting: &Setting, diagram: &mut Diagram) -> Open {
    let comments: Vec<Comments> = parts.iter().map(|part| adopt(part.drawing, diagram)).collect();
    if is_unreadable(diagram) {
        return Open::default();
    }
    let is_exact = comments[0].exact;
    let is_annotated = comments.iter().any(Comments::has_model_lines);
    let maybe_idle: Vec<_> = comments.iter().flat_map(|each| each.maybe_idle.clone()).collect();
    let mut notes = Notes::default();
    let mut graph = build::graph(parts, &diagram.name, is_exact, &mut notes);
    build::warn_of_lost_letters(&graph, &mut notes);
    if !is_exact {
        let names = graph.roots.iter().map(|&root| &graph.nodes[root].name);
        diagram.drawings =
            parts.iter().zip(names).map(|(it, name)| named(it.drawing, name)).collect();
        habits::see_through(&mut graph, setting.strict, &mut notes);
    }
    let mut items = Vec::new();
    for (root, comments) in graph.roots.clone().into_iter().zip(comments) {
        items.extend(merge::comments(&mut graph, root, comments, &mut notes));
    }
    diagram.is_sketch = !is_exact && !setting.strict;
    let mut open = Open::default();
    if is_exact {
        exact::read(&mut graph, &mut notes);
    } else {
        diagram.counts.transitions += words::read(&mut graph, diagram.is_sketch, &mut notes);
        names::make_unique(&mut graph);
        attributes::declare(&mut graph, parts, &mut items, diagram.is_sketch, &mut notes);
        open = signals::declare(&mut graph, parts, &mut items, setting.surroundings, &mut notes);
        let (surroundings, is_sketch) = (setting.surroundings, diagram.is_sketch);
        let is_annotated = is_annotated || !surroundings.is_empty();
        let durations = Durations::of(&graph, is_annotated);
        code::read(&mut graph, &items, surroundings, is_annotated, durations, &mut notes);
        let light = Light { surroundings, durations, is_sketch };
        timers::read(&mut graph, &mut items, &light, &mut open, &mut notes);
        if diagram.is_sketch {
            read_as_meant(&mut graph, &mut items, &mut open, &mut notes);
        }
        names::make_unique(&mut graph);
    }
    let model = emit::file(&graph, items, is_exact, &mut notes);
    if is_exact {
        diagram.counts = syntax::File::counts(&model).into();
    }
    notes.hand_to(diagram);
    ends::doubt(&maybe_idle, &model, diagram);
    let has_error = diagram.diagnostics.iter().any(|each| each.severity == Severity::Error);
    diagram.model = (!has_error).then_some(model);
    open
}

/// The readings that `--strict` does not take. Each relies on those before it.
fn read_as_meant(graph: &mut Graph, items: &mut Vec<Item>, open: &mut Open, notes: &mut Notes) {
    loose::read(graph, notes);
    bars::read(graph, notes);
    branches::read_choices(graph, notes);
    starts::read(graph, notes);
    loose::leave_out_unentered(graph, notes);
    alternatives::read(graph, notes);
    triggerless::read(graph, items, open, notes);
    ends::read(graph, notes);
}

fn is_unreadable(diagram: &Diagram) -> bool {
    diagram.diagnostics.iter().any(|each| each.severity == Severity::Error && each.check.is_none())
}
