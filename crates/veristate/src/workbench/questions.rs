//! The server's side of the requirement builder: its menus, and what a requirement says.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use veristate_decide::BuiltIn;
use veristate_export::as_name;
use veristate_model::checked::{CheckedModel, EventId, ObjectId, Type, VertexId};
use veristate_read::DiagramKind;
use veristate_read::files::DiskFiles;

use crate::check::Speaker;
use crate::load::{Input, requirement_name};
use crate::narrate::Narrator;
use crate::{Options, Report, Script};

/// A variable with more values than this is offered with its two ends.
const MOST_VALUES: i64 = 8;

/// A requirement, for one diagram of the file.
#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Question {
    pub diagram: usize,
    requirement: String,
}

/// The conditions that the menus offer for one diagram, each in the model language.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Vocabulary {
    groups: Vec<Group>,
    has_time: bool,
    /// What goes before a line of the model language in this file.
    prefix: String,
}

#[derive(Serialize)]
struct Group {
    group: String,
    conditions: Vec<String>,
}

impl Question {
    /// The options that decide it, and whether it holds for an empty reason.
    pub(super) fn alone(&self, options: &Options) -> Options {
        Options {
            diagram: options
                .diagram
                .clone()
                .or_else(|| Some(self.diagram.saturating_add(1).to_string())),
            requirements: vec![self.requirement.clone()],
            only: vec![requirement_name(1), BuiltIn::Vacuous.id().to_owned()],
            allow: Vec::new(),
            deny: Vec::new(),
            ..options.clone()
        }
    }

    /// As a report would say it.
    pub(super) fn sentence(&self, path: &Path, options: &Options) -> Result<String, Box<Report>> {
        let input = Input::load_named(path, &DiskFiles, &self.alone(options), &Script::default())?;
        let machine = input.machine()?;

        let requirement = machine.model.requirements.values().last().expect("it was added");
        let narrator =
            Narrator::new(&machine.model, &input.places, &input.diagrams[machine.diagram].invented);
        Ok(Speaker { narrator: &narrator, requirement }.sentence())
    }
}

impl Vocabulary {
    /// One for each diagram that has a well-formed model.
    pub(super) fn all(input: &Input) -> Vec<Option<Self>> {
        let vocabulary = |diagram: &veristate_read::Diagram| {
            let model = input.elaborate(diagram.model.as_ref()?).model?;
            let narrator = Narrator::new(&model, &input.places, &diagram.invented);
            let mut groups: Vec<Group> =
                model.objects.ids().flat_map(|it| groups(&narrator, it)).collect();
            groups.push(Group {
                group: "Shared variables".to_owned(),
                conditions: values(&model, None, ""),
            });
            groups.retain(|it| !it.conditions.is_empty());
            let prefix = match diagram.kind {
                DiagramKind::Model => String::new(),
                _ => format!("{} veristate: ", diagram.comment_mark).trim_start().to_owned(),
            };
            Some(Self { groups, has_time: model.has_time(), prefix })
        };
        input.diagrams.iter().map(vocabulary).collect()
    }
}

fn groups(narrator: &Narrator, id: ObjectId) -> [Group; 4] {
    let (model, object) = (narrator.model, &narrator.model.objects[id]);
    let name = indexed(&object.name);
    let (subject, owner, of) = match narrator.several_objects() {
        true => (format!("{name} "), format!("{name}."), format!(" of {}", object.name)),
        false => Default::default(),
    };
    let events = |verb: &str, events: BTreeSet<EventId>| {
        let written = events.into_iter().filter(|&it| !narrator.is_invented(it));
        written.map(|it| format!("{subject}{verb} {}", as_name(&model.events[it].name))).collect()
    };
    let mut states: Vec<String> =
        paths(model, id).map(|path| format!("{subject}in {path}")).collect();
    let is_end =
        |it: &veristate_model::checked::Vertex| it.is_final() && it.parent == Some(object.root);
    states.extend(model.vertices.values().any(is_end).then(|| format!("{name} finished")));
    // An object can send what any object listens to.
    let sendable =
        model.objects.values().flat_map(|it| &it.mentions).filter(|_| narrator.several_objects());
    [
        ("States", states),
        ("Signals taken", events("received", object.mentions.iter().copied().collect())),
        ("Signals sent", events("sent", sendable.copied().collect())),
        ("Variables", values(model, Some(id), &owner)),
    ]
    .map(|(title, conditions)| Group { group: format!("{title}{of}"), conditions })
}

/// `phil[2]` or `seen[1]`, with backticks only round the name.
fn indexed(name: &str) -> String {
    let bare = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '[' || it == ']');
    match name[bare.len()..].find('[').filter(|_| name.ends_with(']')) {
        Some(at) => as_name(&name[..bare.len() + at]) + &name[bare.len() + at..],
        None => as_name(name),
    }
}

/// Of each state of an object. A path names its regions if it would else be that of another too.
fn paths(model: &CheckedModel, object: ObjectId) -> impl Iterator<Item = String> {
    let is_state = move |&id: &VertexId| {
        let vertex = &model.vertices[id];
        vertex.object == object && vertex.parent.is_some() && vertex.pseudostate().is_none()
    };
    let mut uses: BTreeMap<String, usize> = BTreeMap::new();
    model
        .vertices
        .ids()
        .filter(is_state)
        .for_each(|it| *uses.entry(model.path(it)).or_default() += 1);
    model.vertices.ids().filter(is_state).map(move |state| {
        let needs_regions = uses[&model.path(state)] > 1;
        let mut names = Vec::new();
        for vertex in
            [state].into_iter().chain(model.ancestors(state)).map(|it| &model.vertices[it])
        {
            let Some(region) = vertex.container else { continue };
            names.push(as_name(&vertex.name));
            names.extend(
                model.regions[region].name.as_deref().filter(|_| needs_regions).map(as_name),
            );
        }
        names.reverse();
        names.join(".")
    })
}

/// Those of a submachine state, whose names have a dot, are not offered.
fn values(model: &CheckedModel, owner: Option<ObjectId>, prefix: &str) -> Vec<String> {
    let mut conditions = Vec::new();
    for variable in
        model.variables.values().filter(|it| it.owner == owner && !it.name.contains('.'))
    {
        let name = format!("{prefix}{}", indexed(&variable.name));
        let values: Vec<i64> = match &variable.ty {
            Type::Bool => {
                conditions.push(name);
                continue;
            }
            &Type::Range(low, high) if high.saturating_sub(low) >= MOST_VALUES => vec![low, high],
            ty => ty.values().collect(),
        };
        let equal = |value| format!("{name} == {}", model.show(&variable.ty, value));
        conditions.extend(values.into_iter().map(equal));
    }
    conditions
}
