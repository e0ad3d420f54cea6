//! The shape of one machine: its redefinitions merged, its submachines expanded, and the ends of
//! its transitions resolved.
//!
//! A chart depends on no constant, so all objects of a machine share it, and its labels are still
//! syntax. Its ids count from zero, and a state's id is less than the ids inside it.

mod build;
mod connect;
mod lookup;

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::Declarations;
use super::hierarchy::Hierarchy;
use super::report::Report;
use crate::Span;
use crate::arena::IdMap;
use crate::checked::{PseudostateKind, RegionId, TransitionId, TransitionKind, VertexId};
use crate::syntax::{self, Name};

crate::id!(InstanceId);

pub const ROOT: VertexId = VertexId(0);
pub const OUTERMOST: InstanceId = InstanceId(0);

/// The chart of each machine, well-formed or not. One that is too large has none, and if a machine
/// contains itself, none has; [`check`](super::check) tells of that, and of every other fault.
pub fn charts(file: &syntax::File) -> Vec<Chart<'_>> {
    let mut report = Report::default();
    let declarations = Declarations::of(file, &mut report);
    let Ok(hierarchy) = Hierarchy::of(&declarations, &mut report) else { return Vec::new() };
    let machines = declarations.machines.ids();
    machines.flat_map(|it| Chart::build(it, &declarations, &hierarchy, &mut report)).collect()
}

#[derive(Default)]
pub struct Chart<'a> {
    pub vertices: IdMap<VertexId, Vertex<'a>>,
    pub regions: IdMap<RegionId, Region<'a>>,
    pub transitions: IdMap<TransitionId, Transition<'a>>,
    pub instances: IdMap<InstanceId, Instance<'a>>,
    /// Something could not be resolved, so what seems to be missing may be just that.
    pub has_gaps: bool,
    /// By name, and by the name of the region or state around them too. Each list is in preorder.
    by_name: FxHashMap<(Option<&'a str>, &'a str), Vec<VertexId>>,
    transitions_by_name: FxHashMap<&'a str, Vec<TransitionId>>,
    lost_parameters: FxHashSet<&'a str>,
}

/// The machine itself, or one use of a submachine in it.
pub struct Instance<'a> {
    pub machine: &'a Name,
    /// The root, or the submachine state.
    pub host: VertexId,
    /// Where a submachine is given its arguments.
    pub origin: Option<Written<'a, syntax::Instantiation>>,
    pub parameters: Vec<&'a syntax::Parameter>,
    pub variables: Vec<&'a syntax::Variable>,
    pub functions: FxHashMap<&'a str, &'a syntax::Function>,
    pub queue: Option<&'a syntax::Expr>,
}

/// The body in which something is written, which decides what its names mean.
#[derive(Clone, Copy)]
pub struct Site {
    pub instance: InstanceId,
    /// 0 in a machine that extends none, and one more with each `extends`.
    pub generation: usize,
    pub state: VertexId,
    pub region: Option<RegionId>,
}

pub type Written<'a, T> = (Site, &'a T);

/// The triggers that may have started a compound transition. `None` is any that names no event.
pub type Origins<'a> = Rc<[Option<&'a syntax::Binding>]>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    State,
    Final,
    Pseudostate(PseudostateKind),
}

pub struct Vertex<'a> {
    pub name: &'a str,
    pub span: Span,
    pub subject: String,
    pub kind: Kind,
    /// Where it was first declared.
    pub site: Site,
    pub parent: Option<VertexId>,
    pub container: Option<RegionId>,
    pub regions: Vec<RegionId>,
    pub connection_points: Vec<VertexId>,
    pub submachine: Option<InstanceId>,
    pub idle: bool,
    pub behaviors: Vec<Written<'a, syntax::StateBehavior>>,
    pub deferred: Vec<&'a Name>,
    pub invariants: Vec<Written<'a, syntax::Expr>>,
    pub outgoing: Vec<TransitionId>,
    pub incoming: Vec<TransitionId>,
    /// Positions in preorder: its own, then those of all that is inside it.
    extent: Range<usize>,
}

pub struct Region<'a> {
    pub name: Option<&'a str>,
    pub span: Span,
    pub state: VertexId,
    pub vertices: Vec<VertexId>,
    pub initial: Option<VertexId>,
    extent: Range<usize>,
}

/// One whose ends could not be resolved has neither sources nor targets.
pub struct Transition<'a> {
    pub name: Option<&'a Name>,
    pub span: Span,
    pub subject: String,
    pub site: Site,
    pub kind: TransitionKind,
    pub sources: Vec<VertexId>,
    pub targets: Vec<VertexId>,
    pub triggers: Vec<Written<'a, syntax::Trigger>>,
    pub guard: Option<Written<'a, syntax::Guard>>,
    pub effect: Option<Written<'a, syntax::Behavior>>,
    pub origins: Origins<'a>,
}

impl Kind {
    pub fn is(self, kind: PseudostateKind) -> bool {
        self == Kind::Pseudostate(kind)
    }

    pub fn is_pseudostate(self) -> bool {
        matches!(self, Kind::Pseudostate(_))
    }

    pub fn is_connection_point(self) -> bool {
        self.is(PseudostateKind::EntryPoint) || self.is(PseudostateKind::ExitPoint)
    }

    pub fn noun(self) -> &'static str {
        match self {
            Kind::State => "state",
            Kind::Final => "final state",
            Kind::Pseudostate(PseudostateKind::Initial) => "initial pseudostate",
            Kind::Pseudostate(PseudostateKind::Choice) => "choice",
            Kind::Pseudostate(PseudostateKind::Junction) => "junction",
            Kind::Pseudostate(PseudostateKind::Fork) => "fork",
            Kind::Pseudostate(PseudostateKind::Join) => "join",
            Kind::Pseudostate(PseudostateKind::ShallowHistory) => "history",
            Kind::Pseudostate(PseudostateKind::DeepHistory) => "deep history",
            Kind::Pseudostate(PseudostateKind::EntryPoint) => "entry point",
            Kind::Pseudostate(PseudostateKind::ExitPoint) => "exit point",
            Kind::Pseudostate(PseudostateKind::Terminate) => "terminate",
        }
    }
}

impl Vertex<'_> {
    pub fn position(&self) -> usize {
        self.extent.start
    }

    /// ``the choice `C` ``.
    pub fn described(&self) -> String {
        match self.kind {
            Kind::Pseudostate(PseudostateKind::Initial) => format!("the {}", self.kind.noun()),
            kind => format!("the {} `{}`", kind.noun(), self.name),
        }
    }
}

impl<'a> Chart<'a> {
    /// The body of an instance's machine, in its last generation.
    pub fn site_of(&self, instance: InstanceId) -> Site {
        Site {
            instance,
            generation: usize::MAX,
            state: self.instances[instance].host,
            region: None,
        }
    }

    /// The instance, the one whose submachine it is, and so on.
    pub fn instances_around(&self, instance: InstanceId) -> impl Iterator<Item = InstanceId> + '_ {
        let around =
            |&each: &InstanceId| self.instances[each].origin.map(|(site, _)| site.instance);
        std::iter::successors(Some(instance), around)
    }

    /// The vertex and the states around it, up to the root.
    pub fn chain(&self, vertex: VertexId) -> impl Iterator<Item = VertexId> + '_ {
        std::iter::successors(Some(vertex), |&each| self.vertices[each].parent)
    }

    /// Whether `inner` lies inside `outer` or is its connection point, at any depth.
    pub fn is_inside(&self, inner: VertexId, outer: VertexId) -> bool {
        inner != outer && self.vertices[outer].extent.contains(&self.vertices[inner].position())
    }

    pub fn is_in_region(&self, vertex: VertexId, region: RegionId) -> bool {
        self.regions[region].extent.contains(&self.vertices[vertex].position())
    }

    /// The region of `state` that holds `vertex`, at any depth.
    pub fn region_holding(&self, state: VertexId, vertex: VertexId) -> Option<RegionId> {
        let regions = &self.vertices[state].regions;
        let position = self.vertices[vertex].position();
        let found = regions.partition_point(|&region| self.regions[region].extent.end <= position);
        regions.get(found).copied().filter(|&region| self.is_in_region(vertex, region))
    }

    /// The innermost state that is or holds each of the two.
    pub fn common_state(&self, one: VertexId, other: VertexId) -> VertexId {
        let holds = |&each: &VertexId| each == other || self.is_inside(other, each);
        self.chain(one).find(holds).unwrap_or(ROOT)
    }

    /// ``the region `R` ``, or for one with no name, what it is the region of.
    pub fn describe_region(&self, region: RegionId) -> String {
        let Region { name, state, .. } = self.regions[region];
        let owner = self.vertices[state].name;
        match name {
            Some(name) => format!("the region `{name}` of `{owner}`"),
            None if state == ROOT => format!("the top region of `{owner}`"),
            None => format!("the only region of `{owner}`"),
        }
    }

    /// The dotted path below the root, with or without the regions that have a name.
    pub fn path(&self, vertex: VertexId, with_regions: bool) -> String {
        let mut names = Vec::new();
        for each in self.chain(vertex).take_while(|&each| each != ROOT) {
            let Vertex { name, container, .. } = self.vertices[each];
            names.push(name);
            names.extend(
                container.filter(|_| with_regions).and_then(|region| self.regions[region].name),
            );
        }
        names.reverse();
        names.join(".")
    }
}
