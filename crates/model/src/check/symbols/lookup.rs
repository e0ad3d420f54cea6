//! What a name means where it stands, in the order of the checker's `names` and `functions`.

use rustc_hash::FxHashMap;

use super::Links;
use crate::Span;
use crate::arena::IdMap;
use crate::check::chart::{Chart, InstanceId, OUTERMOST, Origins, Site};
use crate::check::declarations::{Declarations, MachineId, NamedType};
use crate::check::events::position_of;
use crate::check::report::Report;
use crate::checked::VertexId;
use crate::syntax::{self, Binding, MAX_EXPRESSION_DEPTH, Name, Path, TypeKind};

/// An object of a machine, or a submachine state in it.
pub(super) type Holder = (MachineId, InstanceId);

/// Where a name is declared, and what it or each of its elements refers to.
pub(super) type Meaning = (Span, Option<Holder>);

pub(super) struct Walker<'a, 'w> {
    pub links: &'w mut Links<'a>,
    pub declarations: &'w Declarations<'a>,
    pub charts: &'w IdMap<MachineId, Option<Chart<'a>>>,
    /// Each machine, its base, and so on.
    pub lineages: &'w IdMap<MachineId, Vec<MachineId>>,
    /// Constants, shared variables and objects.
    pub values: FxHashMap<&'a str, Meaning>,
    /// Each with its enum.
    pub literals: FxHashMap<&'a str, Vec<(&'a str, Span)>>,
    pub types: FxHashMap<&'a str, Span>,
    pub scenarios: FxHashMap<&'a str, Span>,
    pub only_object: Option<MachineId>,
    pub home: Option<(MachineId, Site)>,
    pub origins: Origins<'a>,
    pub locals: Vec<(&'a str, Meaning)>,
}

impl<'a, 'w> Walker<'a, 'w> {
    pub fn value(&mut self, name: &'a str, span: Span) -> Option<Holder> {
        let meanings = self.meanings(name);
        meanings.iter().for_each(|&(declared, _)| self.links.join(name, span, declared));
        meanings.first()?.1
    }

    pub fn meanings(&self, name: &str) -> Vec<Meaning> {
        let local = self.locals.iter().rfind(|it| it.0 == name).map(|it| vec![it.1]);
        let arguments = || {
            let all = self.origins.iter().map(|&origin| self.argument(origin?, name));
            all.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
        };
        let own = || {
            let own = self.home.and_then(|(it, site)| self.variable((it, site.instance), name));
            own.or(self.values.get(name).copied()).map(|it| vec![it])
        };
        let literals =
            || self.literals.get(name).map(|all| all.iter().map(|it| (it.1, None)).collect());
        let around = || self.around().find_map(|it| self.attribute(it, name)).map(|it| vec![it]);
        local.or_else(arguments).or_else(own).or_else(literals).or_else(around).unwrap_or_default()
    }

    pub fn argument(&self, binding: &Binding, name: &str) -> Option<Meaning> {
        let position = position_of(name, binding)?;
        let event = self.declared_event(&binding.event);
        let declared = event.and_then(|event| event.parameters.get(position));
        let span = binding.parameters[position].as_ref()?.span;
        Some((span, declared.and_then(|it| self.holder(&it.ty))))
    }

    pub fn field(&mut self, holder: Holder, name: &'a Name) -> Option<Holder> {
        let meanings = self.within(holder, |it| self.attribute(it, &name.text));
        meanings.iter().for_each(|&(declared, _)| self.join(name, declared));
        meanings.first()?.1
    }

    /// `ty` is an enum, or another name for one.
    pub fn literal(&mut self, ty: &'a str, name: &'a Name) {
        let of = self.unaliased(ty);
        let mut all = self.literals.get(&*name.text).into_iter().flatten();
        if let Some(&(_, declared)) = all.find(|it| Some(it.0) == of) {
            self.join(name, declared);
        }
    }

    pub fn function(&mut self, name: &'a Name) -> Option<Holder> {
        let own = |(machine, instance): Holder| {
            self.chart(machine)?.instances[instance].functions.get(&*name.text).copied()
        };
        let function = (self.home.and_then(|(machine, site)| own((machine, site.instance))))
            .or(self.declarations.functions.get(&*name.text).copied())
            .or_else(|| self.around().find_map(own))?;
        self.join(name, function.name.span);
        self.holder(&function.result)
    }

    pub fn event(&mut self, name: &'a Name) {
        if let Some(event) = self.declared_event(name) {
            self.join(name, event.name.span);
        }
    }

    pub fn named_type(&mut self, name: &'a str, span: Span) {
        if let Some(&declared) = self.types.get(name) {
            self.links.join(name, span, declared);
        }
    }

    /// A path after `in`. With no `holder` it is the machine's own, or the only object's.
    pub fn state(&mut self, holder: Option<Holder>, path: &'a Path) {
        let find = |machine, site| {
            let chart = self.chart(machine)?;
            Some((chart, chart.vertex(path, site, &mut Report::default()).ok()?))
        };
        let from_outside = |(it, _): Holder| find(it, self.chart(it)?.site_of(OUTERMOST));
        let found = match (holder, self.home) {
            (None, Some((machine, site))) => Vec::from_iter(find(machine, site)),
            _ => holder.or(self.own()).map_or(Vec::new(), |it| self.within(it, from_outside)),
        };
        found.into_iter().for_each(|(chart, vertex)| self.path(chart, vertex, &path.0));
    }

    pub fn transition(&mut self, holder: Option<Holder>, path: &'a Path) {
        let find = |(machine, _): Holder| {
            let chart = self.chart(machine)?;
            Some((chart, &chart.transitions[chart.transition(path, &mut Report::default()).ok()?]))
        };
        let found = holder.or(self.own()).map_or(Vec::new(), |it| self.within(it, find));
        for (chart, transition) in found {
            transition.name.iter().for_each(|name| self.join(path.last(), name.span));
            let host = chart.instances[transition.site.instance].host;
            self.path(chart, host, &path.0[..path.0.len() - 1]);
        }
    }

    pub fn own(&self) -> Option<Holder> {
        self.home.map(|it| it.0).or(self.only_object).map(|machine| (machine, OUTERMOST))
    }

    pub fn holder(&self, ty: &'a syntax::Type) -> Option<Holder> {
        Some((self.declarations.find_machine(self.unaliased(element_name(ty)?)?)?, OUTERMOST))
    }

    pub fn chart(&self, machine: MachineId) -> Option<&'w Chart<'a>> {
        self.charts[machine].as_ref()
    }

    pub fn join(&mut self, name: &'a Name, declared: Span) {
        self.links.join(&name.text, name.span, declared);
    }

    /// A variable or a parameter.
    pub fn variable(&self, (machine, instance): Holder, name: &str) -> Option<Meaning> {
        let instance = &self.chart(machine)?.instances[instance];
        let parameters = instance.parameters.iter().map(|it| (&it.name, &it.ty));
        let mut all = instance.variables.iter().map(|it| (&it.name, &it.ty)).chain(parameters);
        all.find(|it| it.0.text == name).map(|(name, ty)| (name.span, self.holder(ty)))
    }

    /// Joins each of `names` to the state or the region that it names on the way to `vertex`.
    fn path(&mut self, chart: &Chart, mut vertex: VertexId, names: &'a [Name]) {
        let mut names = names.iter().rev().peekable();
        while let Some(name) = names.next() {
            self.join(name, chart.vertices[vertex].span);
            let Some(parent) = chart.vertices[vertex].parent else { return };
            let region = chart.vertices[vertex].container.map(|it| &chart.regions[it]);
            let names_parent = |name: &Name| name.text == chart.vertices[parent].name;
            // A region may be named as its state. Then it is meant only if the state comes too.
            let state_follows = names.clone().nth(1).is_some_and(names_parent);
            let is_region = |name: &&Name| {
                region.is_some_and(|it| it.name == Some(&name.text))
                    && (state_follows || !names_parent(name))
            };
            if let Some((name, region)) = names.next_if(is_region).zip(region) {
                self.join(name, region.span);
            }
            vertex = parent;
        }
    }

    /// A variable, a parameter or a submachine state.
    fn attribute(&self, holder @ (machine, instance): Holder, name: &str) -> Option<Meaning> {
        self.variable(holder, name).or_else(|| {
            let chart = self.chart(machine)?;
            let inner = chart.submachine(instance, name)?;
            Some((chart.vertices[chart.instances[inner].host].span, Some((machine, inner))))
        })
    }

    /// What `find` gives in the holder, or else in each machine that extends the holder's.
    fn within<T>(&self, holder: Holder, find: impl Fn(Holder) -> Option<T>) -> Vec<T> {
        let heirs = self.lineages.iter().filter(|(_, lineage)| lineage.contains(&holder.0));
        let inherited = heirs.filter_map(|(heir, _)| find((heir, OUTERMOST)));
        find(holder).map_or_else(|| inherited.collect(), |found| vec![found])
    }

    /// The instance at hand and those around it, or else the only object.
    fn around(&self) -> impl Iterator<Item = Holder> {
        let start = self.home.map(|(machine, site)| (machine, site.instance)).or(self.own());
        start.into_iter().flat_map(|(machine, instance)| {
            let all =
                self.chart(machine).into_iter().flat_map(move |it| it.instances_around(instance));
            all.map(move |each| (machine, each))
        })
    }

    fn declared_event(&self, name: &Name) -> Option<&'a syntax::Event> {
        Some(self.declarations.events[*self.declarations.event_ids.get(&*name.text)?].syntax)
    }

    /// The enum or the machine behind the name of a type. Aliases may form a cycle.
    fn unaliased(&self, name: &'a str) -> Option<&'a str> {
        let behind = |name: &&'a str| match self.declarations.types.get(name)? {
            NamedType::Alias(ty) => element_name(ty),
            _ => None,
        };
        std::iter::successors(Some(name), behind).take(MAX_EXPRESSION_DEPTH).last()
    }
}

fn element_name(ty: &syntax::Type) -> Option<&str> {
    match &ty.kind {
        TypeKind::Named(name) => Some(name),
        TypeKind::Array(element, _) => element_name(element),
        TypeKind::Bool | TypeKind::Range(..) => None,
    }
}
