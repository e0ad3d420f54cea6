//! Lays the body of each machine in a lineage over the one before, and expands submachines.

mod members;

use rustc_hash::FxHashMap;

use super::connect::Drafts;
use super::{Chart, Instance, InstanceId, Kind, OUTERMOST, ROOT, Region, Site, Vertex, Written};
use crate::Span;
use crate::check::declarations::{Declarations, MachineId};
use crate::check::hierarchy::Hierarchy;
use crate::check::limits::MAX_CHART;
use crate::check::report::{Outcome, Report, Reported, ill_formed};
use crate::checked::{PseudostateKind, RegionId, VertexId};
use crate::syntax::{self, MAX_STATE_DEPTH, Member, Name};

impl<'a> Chart<'a> {
    pub(in crate::check) fn build(
        machine: MachineId,
        declarations: &Declarations<'a>,
        hierarchy: &Hierarchy,
        report: &mut Report,
    ) -> Outcome<Self> {
        let mut builder = Builder {
            declarations,
            hierarchy,
            report,
            chart: Chart::default(),
            drafts: Drafts::default(),
            vertices: FxHashMap::default(),
            regions: FxHashMap::default(),
            attributes: FxHashMap::default(),
            machine: "",
            depth: 0,
            size: 0,
        };
        let name = &declarations.machines[machine].name;
        let site = Site { instance: OUTERMOST, generation: 0, state: ROOT, region: None };
        builder.chart.vertices.push(Vertex::new(&name.text, name.span, Kind::State, site));
        builder.instantiate(machine, ROOT, None);
        if builder.size > MAX_CHART {
            return Err(builder.too_large());
        }
        let Builder { mut chart, drafts, .. } = builder;
        chart.index();
        drafts.connect(&mut chart, report);
        Ok(chart)
    }
}

impl<'a> Vertex<'a> {
    fn new(name: &'a str, span: Span, kind: Kind, site: Site) -> Self {
        Self {
            name,
            span,
            subject: name.to_owned(),
            kind,
            site,
            parent: None,
            container: None,
            regions: Vec::new(),
            connection_points: Vec::new(),
            submachine: None,
            idle: false,
            behaviors: Vec::new(),
            deferred: Vec::new(),
            invariants: Vec::new(),
            outgoing: Vec::new(),
            incoming: Vec::new(),
            extent: 0..0,
        }
    }
}

/// What a name stands for, with the generation and the place that last declared it.
type Declared<T> = (T, usize, Span);

struct Builder<'a, 'b> {
    declarations: &'b Declarations<'a>,
    hierarchy: &'b Hierarchy,
    report: &'b mut Report,
    chart: Chart<'a>,
    drafts: Drafts<'a>,
    vertices: FxHashMap<(VertexId, Option<RegionId>, &'a str), Declared<VertexId>>,
    regions: FxHashMap<(VertexId, Option<&'a str>), Declared<RegionId>>,
    /// By the keyword that declares them: each one's position in its instance's list.
    attributes: FxHashMap<(InstanceId, &'static str, &'a str), Declared<usize>>,
    /// The one whose body is being read.
    machine: &'a str,
    depth: usize,
    size: usize,
}

impl<'a> Builder<'a, '_> {
    fn instantiate(
        &mut self,
        machine: MachineId,
        host: VertexId,
        origin: Option<Written<'a, syntax::Instantiation>>,
    ) {
        let instance = self.chart.instances.push(Instance {
            machine: &self.declarations.machines[machine].name,
            host,
            origin,
            parameters: Vec::new(),
            variables: Vec::new(),
            functions: FxHashMap::default(),
            queue: None,
        });
        self.chart.vertices[host].submachine = origin.map(|_| instance);
        let outer = self.machine;
        let lineage: Vec<MachineId> = self.hierarchy.lineage(machine).collect();
        for (generation, &each) in lineage.iter().rev().enumerate() {
            let machine = self.declarations.machines[each];
            let site = Site { instance, generation, state: host, region: None };
            self.size += 1 + machine.parameters.len();
            self.machine = &machine.name.text;
            self.parameters(&machine.parameters, site);
            self.body(&machine.body, site);
        }
        self.machine = outer;
    }

    /// Only states and regions recurse, and their frames are kept small for deep nesting.
    fn body(&mut self, body: &'a [Member], site: Site) {
        for member in body {
            self.size += 1;
            let outcome = match member {
                _ if self.size > MAX_CHART => return,
                Member::State(state) => self.state(state, site),
                Member::Region(region) => self.region(region, site),
                _ => self.flat_member(member, site),
            };
            self.chart.has_gaps |= outcome.is_err();
        }
    }

    fn too_large(&mut self) -> Reported {
        let Vertex { name, span, .. } = self.chart.vertices[ROOT];
        let message =
            format!("`{name}` has more than {MAX_CHART} items, with its submachines expanded");
        self.report.error(span, message, "each use of a submachine is a whole copy of it")
    }

    fn state(&mut self, state: &'a syntax::State, site: Site) -> Outcome<()> {
        if self.depth >= MAX_STATE_DEPTH {
            let message = format!("states are nested more than {MAX_STATE_DEPTH} deep");
            return Err(self.report.error(state.name.span, message, "submachines count too"));
        }
        let vertex = self.vertex(&state.name, Kind::State, site)?;
        self.chart.vertices[vertex].idle |= state.idle;
        self.depth += 1;
        let expanded =
            state.submachine.as_ref().map_or(Ok(()), |sub| self.submachine(vertex, (site, sub)));
        self.body(&state.body, Site { state: vertex, region: None, ..site });
        self.depth -= 1;
        expanded
    }

    fn submachine(
        &mut self,
        state: VertexId,
        origin: Written<'a, syntax::Instantiation>,
    ) -> Outcome<()> {
        let name = &origin.1.machine;
        let machine = self.declarations.machine(name, self.report)?;
        let vertex = &self.chart.vertices[state];
        match vertex.submachine.map(|instance| &mut self.chart.instances[instance]) {
            Some(instance) if instance.machine.text == name.text => instance.origin = Some(origin),
            None if vertex.regions.is_empty() && vertex.connection_points.is_empty() => {
                self.instantiate(machine, state, Some(origin));
            }
            _ => {
                let message = format!("`{}` already has other vertices inside it", vertex.name);
                let hint = "a state that is declared again keeps all that it had; use a new state";
                return Err(self.report.error(name.span, message, hint));
            }
        }
        Ok(())
    }

    fn region(&mut self, region: &'a syntax::Region, site: Site) -> Outcome<()> {
        let id = self.find_region(Some(&region.name.text), region.name.span, site)?;
        let declared = self.regions.get_mut(&(site.state, Some(region.name.text.as_str())));
        let (_, generation, first) = declared.expect("it has just been found");
        if *generation == site.generation && *first != region.name.span {
            let first = *first;
            self.used_twice(&region.name, first, site.state, "regions");
        } else {
            (*generation, *first) = (site.generation, region.name.span);
        }
        self.body(&region.body, Site { region: Some(id), ..site });
        Ok(())
    }

    /// The region of this name in the site's state, which is added if need be.
    fn find_region(&mut self, name: Option<&'a str>, span: Span, site: Site) -> Outcome<RegionId> {
        self.may_hold_vertices(span, site)?;
        if let Some(&(region, ..)) = self.regions.get(&(site.state, name)) {
            return Ok(region);
        }
        // Only a redefinition may add a region beside the one with no name.
        let unnamed = self.regions.get(&(site.state, None));
        let mixed = match name {
            Some(_) => unnamed
                .filter(|(_, generation, _)| *generation == site.generation)
                .map(|each| each.2),
            None => self.chart.vertices[site.state].regions.first().map(|_| span),
        };
        if let Some(stray) = mixed {
            let owner = self.chart.vertices[site.state].name;
            let message = format!("`{owner}` has regions, but this stands in none of them");
            self.report.error(stray, message, "move it into one of the regions");
            self.chart.has_gaps = true;
        }
        let region = Region {
            name,
            span,
            state: site.state,
            vertices: Vec::new(),
            initial: None,
            extent: 0..0,
        };
        let region = self.chart.regions.push(region);
        self.chart.vertices[site.state].regions.push(region);
        self.regions.insert((site.state, name), (region, site.generation, span));
        Ok(region)
    }

    fn may_hold_vertices(&mut self, span: Span, site: Site) -> Outcome<()> {
        let state = &self.chart.vertices[site.state];
        let Some(instance) = state.submachine.filter(|&inner| inner != site.instance) else {
            return Ok(());
        };
        let message =
            format!("the submachine state `{}` cannot have vertices of its own", state.name);
        let hint = format!(
            "declare this in the machine `{}`",
            self.chart.instances[instance].machine.text
        );
        Err(self.report.error(span, message, hint))
    }

    fn container(&mut self, span: Span, site: Site) -> Outcome<RegionId> {
        site.region.map_or_else(|| self.find_region(None, span, site), Ok)
    }

    /// Declares a vertex, or declares it again.
    fn vertex(&mut self, name: &'a Name, kind: Kind, site: Site) -> Outcome<VertexId> {
        let container = if kind.is_connection_point() {
            self.may_hold_vertices(name.span, site).map(|()| None)?
        } else {
            Some(self.container(name.span, site)?)
        };
        let key = (site.state, container, name.text.as_str());
        let vertex = match self.vertices.get(&key).copied() {
            None => self.add_vertex(&name.text, name.span, kind, container, site),
            Some((vertex, generation, first)) => {
                if generation == site.generation {
                    self.used_twice(name, first, vertex, "vertices side by side");
                    self.chart.has_gaps = true;
                } else if self.chart.vertices[vertex].kind != kind {
                    self.replace(vertex, name, kind)?;
                }
                vertex
            }
        };
        self.vertices.insert(key, (vertex, site.generation, name.span));
        Ok(vertex)
    }

    fn replace(&mut self, vertex: VertexId, name: &Name, kind: Kind) -> Outcome<()> {
        let old = &mut self.chart.vertices[vertex];
        if old.kind == Kind::State {
            let message = format!("the state `{}` cannot become a {}", old.name, kind.noun());
            let hint = "a state that is declared again stays a state; use a new name";
            return Err(self.report.add(ill_formed(name.span, &old.subject, message, hint)));
        }
        old.kind = kind;
        Ok(())
    }

    fn used_twice(&mut self, name: &Name, first: Span, subject: VertexId, among: &str) {
        let message = format!("two {among} are named `{}`", name.text);
        let subject = &self.chart.vertices[subject].subject;
        let error = ill_formed(name.span, subject, message, "rename one, or merge the two");
        self.report.add(error.with_related(first, "the first is here"));
    }

    fn add_vertex(
        &mut self,
        name: &'a str,
        span: Span,
        kind: Kind,
        container: Option<RegionId>,
        site: Site,
    ) -> VertexId {
        let at_top = self.chart.instances[site.instance].host == site.state;
        let around = if at_top { self.machine } else { &self.chart.vertices[site.state].subject };
        let subject = format!("{around}.{name}");
        let vertex = Vertex {
            subject,
            parent: Some(site.state),
            container,
            ..Vertex::new(name, span, kind, site)
        };
        let vertex = self.chart.vertices.push(vertex);
        match container {
            Some(region) => self.chart.regions[region].vertices.push(vertex),
            None => self.chart.vertices[site.state].connection_points.push(vertex),
        }
        vertex
    }

    fn initial(&mut self, span: Span, site: Site) -> Outcome<VertexId> {
        let region = self.container(span, site)?;
        let kind = Kind::Pseudostate(PseudostateKind::Initial);
        let known = self.chart.regions[region].initial;
        let vertex =
            known.unwrap_or_else(|| self.add_vertex("initial", span, kind, Some(region), site));
        self.chart.regions[region].initial = Some(vertex);
        Ok(vertex)
    }
}
