//! States, events and runs in the model's own names.

use std::collections::{BTreeMap, BTreeSet};

use veristate_decide::TraceStep;
use veristate_export::as_name;
use veristate_model::checked::{
    self, CheckedModel, EventId, ObjectId, Trigger, Type, VariableId, VertexId,
};
use veristate_model::run::{self, Message, Snapshot};

use crate::load::Places;
use crate::{Cause, Fired, Step, Time, Trace, Value};

pub(crate) struct Narrator<'a> {
    pub model: &'a CheckedModel,
    pub places: &'a Places,
    /// The signals that stand for "at some later moment", which the author never wrote.
    invented: BTreeSet<&'a str>,
}

impl<'a> Narrator<'a> {
    pub(crate) fn new(model: &'a CheckedModel, places: &'a Places, invented: &'a [String]) -> Self {
        Self { model, places, invented: invented.iter().map(String::as_str).collect() }
    }

    pub(crate) fn several_objects(&self) -> bool {
        self.model.objects.len() > 1
    }

    pub(crate) fn is_invented(&self, event: EventId) -> bool {
        self.invented.contains(self.model.events[event].name.as_str())
    }

    /// A vertex by its dotted path, which starts with its object if there are several.
    pub(crate) fn vertex(&self, vertex: VertexId) -> String {
        let path = self.model.path(vertex);
        let object = &self.model.objects[self.model.vertices[vertex].object].name;
        match path.strip_prefix(&format!("{object}.")) {
            Some(inside) if !self.several_objects() => inside.to_owned(),
            _ => path,
        }
    }

    pub(crate) fn variable(&self, variable: VariableId) -> String {
        let checked::Variable { owner, name, .. } = &self.model.variables[variable];
        match *owner {
            Some(object) => format!("{}.{name}", self.model.objects[object].name),
            None => name.clone(),
        }
    }

    pub(crate) fn message(&self, message: &Message) -> String {
        let event = &self.model.events[message.event];
        if message.arguments.is_empty() {
            return event.name.clone();
        }
        let pairs = event.parameters.iter().zip(&message.arguments);
        let arguments: Vec<String> =
            pairs.map(|(it, &value)| self.model.show(&it.ty, value)).collect();
        format!("{}({})", event.name, arguments.join(", "))
    }

    /// An event for an object, as `--send` spells it. With no `arguments`, each is `_`.
    pub(crate) fn delivery(
        &self,
        object: ObjectId,
        event: EventId,
        arguments: Option<&[checked::Value]>,
    ) -> String {
        let (event, object) = (&self.model.events[event], &self.model.objects[object].name);
        let shown = |(at, parameter): (usize, &checked::Parameter)| match arguments {
            Some(values) => self.model.show(&parameter.ty, values[at]),
            None => "_".to_owned(),
        };
        let list: Vec<String> = event.parameters.iter().enumerate().map(shown).collect();
        let list = if list.is_empty() { String::new() } else { format!("({})", list.join(", ")) };
        let (family, index) = match object.rfind('[') {
            Some(at) if object.ends_with(']') => object.split_at(at),
            _ => (object.as_str(), ""),
        };
        format!("{}{index}.{}{list}", as_name(family), as_name(&event.name))
    }

    /// The arrow with no trigger that an invented signal stands for.
    pub(crate) fn later_arrow(&self, object: ObjectId, event: EventId) -> Option<&'a str> {
        let is_its = |trigger: &Trigger| matches!(trigger, Trigger::Event(it) if *it == event);
        let mut own = self.model.transitions.values().filter(|it| it.object == object);
        let arrow = own.find(|it| self.is_invented(event) && it.triggers.iter().any(is_its));
        arrow.map(|it| it.subject.as_str())
    }

    pub(crate) fn value(&self, ty: &Type, value: checked::Value) -> Value {
        match ty {
            Type::Bool => Value::Bool(value != 0),
            Type::Range(..) => Value::Number(value),
            Type::Enum(_) | Type::Reference(_) => Value::Name(self.model.show(ty, value)),
        }
    }

    /// The active states that have no active state inside them.
    pub(crate) fn leaf_states(&self, snapshot: &Snapshot) -> Vec<VertexId> {
        let active = snapshot.active.iter().copied();
        let parents: BTreeSet<_> =
            active.clone().map(|it| self.model.vertices[it].parent).collect();
        active.filter(|&vertex| !parents.contains(&Some(vertex))).collect()
    }

    /// Their paths, sorted.
    pub(crate) fn leaves(&self, snapshot: &Snapshot) -> Vec<String> {
        let leaves = self.leaf_states(snapshot).into_iter();
        let mut paths: Vec<String> = leaves.map(|vertex| self.model.path(vertex)).collect();
        paths.sort();
        paths
    }

    /// The variables for which `wanted` is true, with their values.
    pub(crate) fn variables(
        &self,
        snapshot: &Snapshot,
        wanted: impl Fn(VariableId) -> bool,
    ) -> BTreeMap<String, Value> {
        let entry =
            |(id, &value)| (self.variable(id), self.value(&self.model.variables[id].ty, value));
        snapshot.variables.iter().filter(|&(id, _)| wanted(id)).map(entry).collect()
    }

    pub(crate) fn pools(&self, snapshot: &Snapshot) -> BTreeMap<String, Vec<String>> {
        let entry = |(object, pool): (_, &Vec<Message>)| {
            let events = pool.iter().map(|message| self.message(message));
            (self.model.objects[object].name.clone(), events.collect())
        };
        snapshot.pools.iter().filter(|(_, pool)| !pool.is_empty()).map(entry).collect()
    }

    pub(crate) fn trace(&self, trace: &veristate_decide::Trace) -> Trace {
        let before = std::iter::once(&trace.start).chain(&trace.steps).map(|step| &step.after);
        let steps =
            trace.steps.iter().zip(before).map(|(step, before)| self.step(step, Some(before)));
        Trace {
            start: self.step(&trace.start, None),
            steps: steps.collect(),
            loop_start: trace.loop_start,
            pauses: trace.pauses.clone(),
            shortest: trace.shortest,
            until: trace.until.and_then(|until| self.time(until)),
            time_unit: self.model.has_units.then_some("ms"),
            several_objects: self.several_objects(),
        }
    }

    /// `None` in a model with no time.
    pub(crate) fn time(&self, elapsed: i64) -> Option<Time> {
        self.model.has_time().then(|| Time { elapsed, words: self.model.show_time(elapsed) })
    }

    /// `before` is `None` for the start, when the variables have their declared values.
    pub(crate) fn step(&self, step: &TraceStep, before: Option<&Snapshot>) -> Step {
        let TraceStep { story, after, .. } = step;
        let earlier = |id| before.map_or(self.model.variables[id].initial, |it| it.variables[id]);
        let event = story.received.as_ref().filter(|message| !self.is_invented(message.event));
        let sent = story.sent.iter().flat_map(|sent| {
            let name = |&receiver| self.model.objects[receiver].name.as_str();
            sent.receivers
                .iter()
                .map(move |to| format!("{}.{}", name(to), self.message(&sent.message)))
        });
        let is_start = step.label.cause == run::Cause::Start;
        let first_states = if is_start { self.leaf_states(after) } else { Vec::new() };
        let mut first_states: Vec<_> = first_states.into_iter().map(|it| self.vertex(it)).collect();
        first_states.sort();
        Step {
            first_states,
            object: story.object.map(|object| self.model.objects[object].name.clone()),
            event: event.map(|message| self.message(message)),
            cause: match step.label.cause {
                run::Cause::Start => Cause::Start,
                run::Cause::Environment(..) | run::Cause::Pool(_) if event.is_none() => {
                    Cause::Later
                }
                run::Cause::Environment(..) => Cause::Environment,
                run::Cause::Pool(_) => Cause::Pool,
                run::Cause::Completion(_) => Cause::Completion,
                run::Cause::Change(_) => Cause::Change,
                run::Cause::Activity(_) => Cause::Activity,
                run::Cause::Return(_) => Cause::Return,
                run::Cause::Expiry(timer) | run::Cause::Overdue(timer) => match timer {
                    run::Timer::After(..) => Cause::After,
                    run::Timer::Wait(_) => Cause::Wait,
                    run::Timer::Every(_) => Cause::Every,
                    run::Timer::Delivery(..) => Cause::Arrival,
                },
            },
            time: self.time(step.time),
            arrived: story.arrived.as_ref().map(|message| self.message(message)),
            active: self.leaves(after),
            fired: story.fired.iter().map(|&id| self.fired(&self.model.transitions[id])).collect(),
            sent: sent.collect(),
            changed: self.variables(after, |id| earlier(id) != after.variables[id]),
            pools: self.pools(after),
            log: story.log.clone(),
            watched: BTreeMap::new(),
            taken: step.clone(),
            violation: step.violation.map(|violation| violation.check().to_owned()),
        }
    }

    fn fired(&self, transition: &checked::Transition) -> Fired {
        let names = |vertices: &[VertexId]| {
            let names: Vec<&str> =
                vertices.iter().map(|&it| &*self.model.vertices[it].name).collect();
            names.join(", ")
        };
        Fired {
            transition: transition.subject.clone(),
            location: self.places.location(transition.span),
            source: names(&transition.sources),
            target: (!transition.targets.is_empty()).then(|| names(&transition.targets)),
            is_initial: self.model.vertices[transition.sources[0]].pseudostate()
                == Some(checked::PseudostateKind::Initial),
        }
    }
}
