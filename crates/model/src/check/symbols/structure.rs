//! Walks the items of a file, and the bodies of its machines in each chart that they are part of.

use rustc_hash::FxHashMap;

use super::lookup::{Holder, Walker};
use super::{DeclarationId, Kind, Links};
use crate::Span;
use crate::check::chart::{self, Chart, InstanceId, OUTERMOST, Origins, Site};
use crate::check::declarations::{Declarations, MachineId};
use crate::check::hierarchy::Hierarchy;
use crate::check::report::Report;
use crate::checked::VertexId;
use crate::syntax::{self, Family, Guard, Instantiation, Item, Member, Name, Source, Stimulus};

pub(super) fn walk<'a>(file: &'a syntax::File, links: &mut Links<'a>) {
    let report = &mut Report::default();
    let declarations = &Declarations::of(file, report);
    let hierarchy = Hierarchy::of(declarations, report).ok();
    let machines = || declarations.machines.ids();
    let chart = |it| Chart::build(it, declarations, hierarchy.as_ref()?, report).ok();
    let lineage = |it| hierarchy.iter().flat_map(|all| all.lineage(it)).collect();
    let mut walker = Walker {
        links,
        declarations,
        charts: &machines().map(chart).collect(),
        lineages: &machines().map(lineage).collect(),
        values: FxHashMap::default(),
        literals: FxHashMap::default(),
        types: FxHashMap::default(),
        scenarios: FxHashMap::default(),
        only_object: None,
        home: None,
        origins: Origins::default(),
        locals: Vec::new(),
    };
    file.items.iter().for_each(|item| walker.declare(item));
    walker.find_objects(file, |it| hierarchy.as_ref().is_some_and(|all| all.is_part(it)));
    file.items.iter().for_each(|item| walker.in_block(|this| this.item(item)));
    machines().for_each(|machine| walker.machine(machine));
}

/// One chart, with what its declarations are found by.
struct Bodies<'a, 'w> {
    machine: MachineId,
    chart: &'w Chart<'a>,
    /// By the state and the named region around them.
    vertices: FxHashMap<(VertexId, Option<&'a str>, &'a str), VertexId>,
    transitions: FxHashMap<(InstanceId, &'a str), Span>,
}

impl<'a, 'w> Walker<'a, 'w> {
    fn declare(&mut self, item: &'a Item) {
        let machine = |name: &Name| Some((self.declarations.find_machine(&name.text)?, OUTERMOST));
        let (name, kind, holder) = match item {
            Item::Constant(name, _) => (name, Kind::Constant, None),
            Item::Variable(it) => (&it.name, Kind::Variable, self.holder(&it.ty)),
            Item::Object(it) => (&it.name, Kind::Object, machine(&it.machine.machine)),
            Item::Type(name, _) => (name, Kind::Type, None),
            Item::Enum(name, _) => (name, Kind::Enum, None),
            Item::Machine(it) => (&it.name, Kind::Machine, it.extends.as_ref().and_then(machine)),
            Item::Signal(it) => (&it.name, Kind::Signal, None),
            Item::Operation(it) => (&it.name, Kind::Operation, None),
            Item::Function(it) => (&it.name, Kind::Function, None),
            Item::Check(it) => (&it.name, Kind::Requirement, None),
            Item::Scenario(name, _) => (name, Kind::Scenario, None),
            Item::Environment(_) | Item::Option(..) | Item::Import(_) => return,
        };
        let id = self.declare_name(name, kind, None, holder);
        let (text, span) = (&*name.text, name.span);
        match kind {
            Kind::Constant | Kind::Variable | Kind::Object => {
                self.values.entry(text).or_insert((span, holder));
            }
            Kind::Type | Kind::Enum | Kind::Machine => _ = self.types.entry(text).or_insert(span),
            Kind::Scenario => _ = self.scenarios.entry(text).or_insert(span),
            _ => {}
        }
        let Item::Enum(_, literals) = item else { return };
        for literal in literals {
            self.declare_name(literal, Kind::Literal, Some(id), None);
            self.literals.entry(&literal.text).or_default().push((text, literal.span));
        }
    }

    /// With no `object` in the file, some machines are their own.
    fn find_objects(&mut self, file: &'a syntax::File, is_part: impl Fn(MachineId) -> bool) {
        let machines = &self.declarations.machines;
        let declared = file.items.iter().filter_map(|item| match item {
            Item::Object(it) => Some(self.declarations.find_machine(&it.machine.machine.text)),
            _ => None,
        });
        let mut objects: Vec<_> = declared.collect();
        if objects.is_empty() {
            let is_plain =
                |it| self.lineages[it].iter().all(|&it| machines[it].parameters.is_empty());
            for (id, machine) in machines.iter().filter(|it| !is_part(it.0) && is_plain(it.0)) {
                let Name { text, span } = &machine.name;
                self.values.entry(text).or_insert((*span, Some((id, OUTERMOST))));
                objects.push(Some(id));
            }
        }
        self.only_object = if let [only] = objects[..] { only } else { None };
    }

    fn item(&mut self, item: &'a Item) {
        match item {
            Item::Constant(name, value) => {
                let holder = self.expression(value);
                self.values.entry(&name.text).and_modify(|it| it.1 = holder);
            }
            Item::Type(_, ty) => self.ty(ty),
            Item::Variable(variable) => self.typed(variable),
            Item::Signal(event) | Item::Operation(event) => {
                for parameter in &event.parameters {
                    self.ty(&parameter.ty);
                    self.declare_name(&parameter.name, Kind::Local, None, None);
                }
                event.result.iter().for_each(|ty| self.ty(ty));
            }
            Item::Function(function) => self.function_body(function),
            Item::Machine(machine) => {
                machine.extends.iter().for_each(|it| self.named_type(&it.text, it.span));
            }
            Item::Object(object) => {
                self.family(object.family.as_ref());
                self.instantiation(&object.machine);
            }
            Item::Environment(stimuli) => self.stimuli(stimuli),
            Item::Check(check) => {
                self.family(check.family.as_ref());
                self.property(&check.requirement.property);
            }
            Item::Enum(..) | Item::Option(..) | Item::Import(_) | Item::Scenario(..) => {}
        }
    }

    fn stimuli(&mut self, stimuli: &'a [Stimulus]) {
        for stimulus in stimuli {
            match stimulus {
                Stimulus::For(range, body) => self.in_loop(range, |this| this.stimuli(body)),
                Stimulus::Send(it) => {
                    it.signals.iter().for_each(|signal| self.pattern(signal));
                    self.expressions([&it.target, &it.when, &it.at_most].into_iter().flatten());
                    it.every.iter().for_each(|interval| self.interval(interval));
                }
            }
        }
    }

    fn machine(&mut self, machine: MachineId) {
        let Some(chart) = self.chart(machine) else { return };
        let vertices = chart.vertices.iter().filter_map(|(id, it)| {
            let region = it.container.and_then(|region| chart.regions[region].name);
            Some(((it.parent?, region, it.name), id))
        });
        let transitions = chart
            .transitions
            .values()
            .filter_map(|it| it.name.map(|name| ((it.site.instance, &*name.text), name.span)));
        let (vertices, transitions) = (vertices.collect(), transitions.collect());
        let bodies = Bodies { machine, chart, vertices, transitions };
        for (id, instance) in chart.instances.iter() {
            let own = self.declarations.find_machine(&instance.machine.text);
            let lineage = own.map_or(&[][..], |it| &self.lineages[it]);
            for (generation, &each) in lineage.iter().rev().enumerate() {
                let written = self.declarations.machines[each];
                let site = Site { generation, ..chart.site_of(id) };
                let parent = self.declare_name(&written.name, Kind::Machine, None, None);
                self.home = Some((machine, site));
                for parameter in &written.parameters {
                    self.declare_attribute(&parameter.name, Kind::Parameter, &parameter.ty, parent);
                    self.ty(&parameter.ty);
                }
                self.body(&bodies, &written.body, site, parent);
            }
        }
        // The chart knows which triggers may have led to a guard or an effect.
        for transition in chart.transitions.values() {
            self.origins = transition.origins.clone();
            if let Some((site, Guard::If(condition))) = transition.guard {
                self.home = Some((machine, site));
                self.expression(condition);
            }
            if let Some((site, effect)) = transition.effect {
                self.home = Some((machine, site));
                self.statements(&effect.body);
            }
        }
        self.origins = Origins::default();
    }

    fn body(
        &mut self,
        bodies: &Bodies<'a, 'w>,
        body: &'a [Member],
        site: Site,
        parent: DeclarationId,
    ) {
        for member in body {
            self.home = Some((bodies.machine, site));
            self.in_block(|this| this.member(bodies, member, site, parent));
        }
    }

    fn member(
        &mut self,
        bodies: &Bodies<'a, 'w>,
        member: &'a Member,
        site: Site,
        parent: DeclarationId,
    ) {
        let chart = bodies.chart;
        let mut vertex = |name: &'a Name, kind: chart::Kind, machine: Option<&Name>| {
            let region = site.region.filter(|_| !kind.is_connection_point());
            let region = region.and_then(|region| chart.regions[region].name);
            let vertex = *bodies.vertices.get(&(site.state, region, &name.text))?;
            self.links.join(&name.text, name.span, chart.vertices[vertex].span);
            let machine = machine.map(|it| &*it.text);
            Some((vertex, self.links.declare(name, Kind::Vertex(kind), Some(parent), machine)))
        };
        match member {
            Member::Final(name) => _ = vertex(name, chart::Kind::Final, None),
            Member::Pseudostate(kind, name) => {
                _ = vertex(name, chart::Kind::Pseudostate(*kind), None)
            }
            Member::State(it) => {
                let machine = it.submachine.as_ref().map(|it| &it.machine);
                let Some((state, id)) = vertex(&it.name, chart::Kind::State, machine) else {
                    return;
                };
                it.submachine.iter().for_each(|it| self.instantiation(it));
                self.body(bodies, &it.body, Site { state, region: None, ..site }, id);
            }
            Member::Region(it) => {
                let mut regions = chart.vertices[site.state].regions.iter().copied();
                let is_it = |&region: &_| chart.regions[region].name == Some(&it.name.text);
                let Some(region) = regions.find(is_it) else { return };
                self.join(&it.name, chart.regions[region].span);
                let id = self.declare_name(&it.name, Kind::Region, Some(parent), None);
                self.body(bodies, &it.body, Site { region: Some(region), ..site }, id);
            }
            Member::Variable(it) => {
                self.declare_attribute(&it.name, Kind::Variable, &it.ty, parent);
                self.typed(it);
            }
            Member::Function(it) => {
                self.declare_name(&it.name, Kind::Function, Some(parent), None);
                self.function(&it.name);
                self.function_body(it);
            }
            Member::Queue(it) | Member::Invariant(it) => _ = self.expression(it),
            Member::Defer(events) => events.iter().for_each(|event| self.event(event)),
            Member::Behavior(it) => {
                it.event.iter().for_each(|binding| self.bind_parameters(binding));
                self.statements(&it.behavior.body);
            }
            Member::Internal(it) => self.head(bodies, it.name.as_ref(), &it.label, site, parent),
            Member::Transition(it) => {
                let sources =
                    if let Source::Vertices(paths) = &it.source { &paths[..] } else { &[] };
                sources.iter().chain(&it.targets).for_each(|path| self.state(None, path));
                self.head(bodies, it.name.as_ref(), &it.label, site, parent);
            }
        }
    }

    /// The name and the triggers of a transition.
    fn head(
        &mut self,
        bodies: &Bodies<'a, 'w>,
        name: Option<&'a Name>,
        label: &'a syntax::Label,
        site: Site,
        parent: DeclarationId,
    ) {
        if let Some(name) = name {
            self.declare_name(name, Kind::Transition, Some(parent), None);
            let same = bodies.transitions.get(&(site.instance, &name.text));
            same.iter().for_each(|&&span| self.join(name, span));
        }
        label.triggers.iter().for_each(|it| self.in_block(|this| this.trigger(it)));
    }

    /// It is the same as one of that name in a base machine.
    fn declare_attribute(
        &mut self,
        name: &'a Name,
        kind: Kind,
        ty: &'a syntax::Type,
        parent: DeclarationId,
    ) {
        self.declare_name(name, kind, Some(parent), self.holder(ty));
        let same = self.home.and_then(|(it, site)| self.variable((it, site.instance), &name.text));
        same.iter().for_each(|&(span, _)| self.join(name, span));
    }

    pub fn declare_name(
        &mut self,
        name: &'a Name,
        kind: Kind,
        parent: Option<DeclarationId>,
        holder: Option<Holder>,
    ) -> DeclarationId {
        let machine = holder.map(|it| &*self.declarations.machines[it.0].name.text);
        self.links.declare(name, kind, parent, machine)
    }

    fn typed(&mut self, variable: &'a syntax::Variable) {
        self.ty(&variable.ty);
        self.expressions(&variable.initial);
    }

    fn function_body(&mut self, function: &'a syntax::Function) {
        let parameters = function.parameters.iter();
        parameters.clone().map(|it| &it.ty).chain([&function.result]).for_each(|ty| self.ty(ty));
        parameters.for_each(|it| self.bind(&it.name, self.holder(&it.ty)));
        self.expression(&function.body);
    }

    fn family(&mut self, family: Option<&'a Family>) {
        if let Some(Family { index, count }) = family {
            self.expression(count);
            self.bind(index, None);
        }
    }

    fn instantiation(&mut self, Instantiation { machine, arguments }: &'a Instantiation) {
        self.named_type(&machine.text, machine.span);
        self.expressions(arguments);
    }
}
