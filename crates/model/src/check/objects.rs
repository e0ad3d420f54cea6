//! Makes the objects, and gives each its parameters and variables.
//!
//! A machine that nothing uses gets a *stand-in*: an object after the real ones, with made-up
//! arguments, which is checked like any other and is no part of the model.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::chart::{Chart, InstanceId, OUTERMOST};
use super::declarations::{Distinct, MachineId};
use super::limits::MAX_OBJECTS;
use super::report::Outcome;
use super::scope::{Meaning, Purpose, Scope};
use super::types::{NUMBER, Ty, Typed};
use super::{Checker, fold, rules};
use crate::Span;
use crate::arena::IdMap;
use crate::checked::{ObjectId, RegionId, TransitionId, Value, Variable, VertexId};
use crate::syntax::{self, Instantiation, Item, Name};

/// An object while it is being checked.
pub(super) struct Entry<'a> {
    pub name: String,
    pub span: Span,
    pub machine: MachineId,
    pub chart: Rc<Chart<'a>>,
    /// The parameters and variables of each instance.
    pub attributes: IdMap<InstanceId, FxHashMap<&'a str, Meaning>>,
    pub origin: Origin<'a>,
    /// The ids in the model of its first vertex, region and transition.
    first: (VertexId, RegionId, TransitionId),
}

#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    /// With its index in its family.
    Declared(&'a syntax::Object, Value),
    Implicit,
    StandIn,
}

impl Entry<'_> {
    pub fn vertex(&self, in_chart: VertexId) -> VertexId {
        VertexId(self.first.0.0 + in_chart.0)
    }

    pub fn region(&self, in_chart: RegionId) -> RegionId {
        RegionId(self.first.1.0 + in_chart.0)
    }

    pub fn transition(&self, in_chart: TransitionId) -> TransitionId {
        TransitionId(self.first.2.0 + in_chart.0)
    }

    pub fn is_stand_in(&self) -> bool {
        matches!(self.origin, Origin::StandIn)
    }
}

impl<'a> Checker<'a> {
    pub(super) fn only_object(&self) -> Option<ObjectId> {
        let mut real = self.objects.iter().take_while(|(_, entry)| !entry.is_stand_in());
        real.next().map(|(id, _)| id).filter(|_| self.objects_are_ready && real.next().is_none())
    }

    pub(super) fn make_objects(&mut self, file: &'a syntax::File) {
        let mut any_declared = false;
        for item in &file.items {
            if let Item::Object(object) = item {
                any_declared = true;
                let meaning = self.declare_object(object).into();
                self.globals.entry(&object.name.text).or_insert(meaning);
            }
        }
        if !any_declared {
            self.make_implicit_objects();
        }
        let mut members = self.declarations.machines.map(|_| Vec::new());
        for (id, entry) in self.objects.iter() {
            self.hierarchy.lineage(entry.machine).for_each(|machine| members[machine].push(id));
        }
        self.members = members.map(|objects| objects[..].into());
        for machine in self.declarations.machines.ids() {
            if members[machine].is_empty() && !self.hierarchy.is_part(machine) {
                self.make_stand_in(machine);
            }
        }
    }

    fn declare_object(&mut self, object: &'a syntax::Object) -> Outcome<Typed> {
        let Name { text, span } = &object.name;
        let machine = self.declarations.machine(&object.machine.machine, &mut self.report)?;
        let Some(family) = &object.family else {
            let id = self.make_object(text.clone(), *span, machine, Origin::Declared(object, 0))?;
            return Ok(self.reference_to(id, *span));
        };
        let count = self.number_in(&family.count, 0..=MAX_OBJECTS, "the number of objects")?;
        let member = |index| {
            let id = self.make_object(
                format!("{text}[{index}]"),
                *span,
                machine,
                Origin::Declared(object, index),
            )?;
            Ok(fold::constant(id.reference(), *span))
        };
        let scalars = (0..count as Value).map(member).collect::<Outcome<_>>()?;
        Ok(Typed { ty: Ty::Array(Ty::Reference(Some(machine)).into(), count), scalars })
    }

    fn make_implicit_objects(&mut self) {
        for (machine, syntax) in self.declarations.machines.clone().iter() {
            let has_parameters = |each| !self.declarations.machines[each].parameters.is_empty();
            if self.hierarchy.is_part(machine)
                || self.hierarchy.lineage(machine).any(has_parameters)
            {
                continue;
            }
            let Name { text, span } = &syntax.name;
            let object = self.make_object(text.clone(), *span, machine, Origin::Implicit);
            if self.declarations.values.insert(text) {
                self.globals.insert(text, object.map(|id| self.reference_to(id, *span)).into());
            }
        }
    }

    fn make_stand_in(&mut self, machine: MachineId) {
        let Name { text, span } = &self.declarations.machines[machine].name;
        if let Ok(object) = self.make_object(text.clone(), *span, machine, Origin::StandIn) {
            self.hierarchy.lineage(machine).for_each(|each| self.stand_ins[each] = Some(object));
        }
    }

    fn make_object(
        &mut self,
        name: String,
        span: Span,
        machine: MachineId,
        origin: Origin<'a>,
    ) -> Outcome<ObjectId> {
        if self.objects.len() >= MAX_OBJECTS && !matches!(origin, Origin::StandIn) {
            let message = format!("the model has more than {MAX_OBJECTS} objects");
            return Err(self.report.error(
                span,
                message,
                "a few objects show most faults; use a small constant",
            ));
        }
        self.spend(1, span)?;
        let chart = self.charts[machine].get_or_insert_with(|| {
            let chart =
                Chart::build(machine, &self.declarations, &self.hierarchy, &mut self.report)?;
            rules::check(&chart, self.settings.strict, &mut self.report);
            Ok(Rc::new(chart))
        });
        let chart = chart.clone()?;
        self.spend(chart.vertices.len() + chart.transitions.len(), span)?;
        let first = self.objects.values().last().map_or(
            (VertexId(0), RegionId(0), TransitionId(0)),
            |last| {
                let Chart { vertices, regions, transitions, .. } = &*last.chart;
                (
                    last.vertex(vertices.next_id()),
                    last.region(regions.next_id()),
                    last.transition(transitions.next_id()),
                )
            },
        );
        let attributes = chart.instances.map(|_| FxHashMap::default());
        Ok(self.objects.push(Entry { name, span, machine, chart, attributes, origin, first }))
    }

    /// Gives each instance in `object` its parameters and its variables.
    pub(super) fn equip(&mut self, object: ObjectId) {
        let chart = self.objects[object].chart.clone();
        for (id, instance) in chart.instances.iter() {
            let names = instance
                .parameters
                .iter()
                .map(|it| &it.name)
                .chain(instance.variables.iter().map(|it| &it.name));
            Distinct::require(names.clone(), &mut self.report);
            self.objects[object].attributes[id] =
                names.map(|name| (name.text.as_str(), Meaning::Pending)).collect();
            self.in_scope(
                Scope::new(Some((object, chart.site_of(id))), Purpose::Condition),
                |this| {
                    this.bind_arguments(object, id);
                    let prefix = if id == OUTERMOST {
                        String::new()
                    } else {
                        chart.path(instance.host, false) + "."
                    };
                    for variable in &instance.variables {
                        let meaning = this.variable(variable, &prefix, Some(object));
                        this.objects[object].attributes[id].insert(&variable.name.text, meaning);
                    }
                },
            );
        }
    }

    fn bind_arguments(&mut self, object: ObjectId, instance: InstanceId) {
        let chart = self.objects[object].chart.clone();
        let parameters = &chart.instances[instance].parameters;
        let given = self.instantiation(object, instance).map(|(given, _)| {
            self.require_arguments(&given.machine, parameters.len(), given.arguments.len())
                .map(|()| given)
        });
        for (position, parameter) in parameters.iter().enumerate() {
            let value = self.ty(&parameter.ty).and_then(|ty| {
                match (given, self.instantiation(object, instance)) {
                    (Some(given), Some((_, scope))) => self
                        .in_scope(scope, |this| this.argument_of(&given?.arguments[position], ty)),
                    _ => Ok(self.sample(ty, parameter.name.span)),
                }
            });
            self.objects[object].attributes[instance].insert(&parameter.name.text, value.into());
        }
    }

    /// Where an instance is given its arguments, and the names that those see.
    fn instantiation(
        &self,
        object: ObjectId,
        instance: InstanceId,
    ) -> Option<(&'a Instantiation, Scope<'a>)> {
        let entry = &self.objects[object];
        if let Some((site, given)) = entry.chart.instances[instance].origin {
            return Some((given, Scope::new(Some((object, site)), Purpose::Condition)));
        }
        let Origin::Declared(declaration, index) = entry.origin else { return None };
        let mut scope = Scope::default();
        if let Some(family) = &declaration.family {
            let index = Typed::scalar(NUMBER, fold::constant(index, family.index.span));
            scope.bind(&family.index.text, Ok(index).into());
        }
        Some((&declaration.machine, scope))
    }

    fn argument_of(&mut self, argument: &'a syntax::Expr, ty: Ty) -> Outcome<Typed> {
        let values = self.constant_of(argument, &ty)?.into_iter();
        Ok(Typed {
            ty,
            scalars: values.map(|value| fold::constant(value, argument.span)).collect(),
        })
    }

    /// A made-up constant. A number is 2 if it can be, so that `0..n-1` is a range.
    pub(super) fn sample(&self, ty: Ty, span: Span) -> Typed {
        let value = if let Ty::Range(low, high) = *ty.scalar() { 2.clamp(low, high) } else { 0 };
        Typed { scalars: vec![fold::constant(value, span); ty.size()], ty }
    }

    /// Adds the scalars of a variable to the model.
    pub(super) fn variable(
        &mut self,
        variable: &'a syntax::Variable,
        prefix: &str,
        owner: Option<ObjectId>,
    ) -> Meaning {
        let span = variable.name.span;
        let declared =
            self.ty(&variable.ty).and_then(|ty| self.spend(ty.size(), span).map(|()| ty));
        let Ok(ty) = declared else { return Meaning::Failed };
        let scalar = self.scalar_type(&ty);
        let given =
            variable.initial.as_ref().and_then(|initial| self.constant_of(initial, &ty).ok());
        let initials = given.unwrap_or_else(|| vec![scalar.default_value(); ty.size()]);
        let first = self.model.variables.next_id();
        for (name, initial) in
            ty.scalar_names(&format!("{prefix}{}", variable.name.text)).into_iter().zip(initials)
        {
            self.model.variables.push(Variable { name, owner, ty: scalar.clone(), initial, span });
        }
        Meaning::Variable(first, ty)
    }
}
