//! The vertices and regions of one random machine, and the arrows between them.

use veristate_model::arena::IdMap;

use super::Generator;
use super::dice::Feature;
use crate::draft::Part;

veristate_model::id!(NodeId);
veristate_model::id!(AreaId);

pub const ROOT: NodeId = NodeId(0);

#[derive(Default)]
pub struct Shape {
    pub nodes: IdMap<NodeId, Node>,
    /// The regions.
    pub areas: IdMap<AreaId, Area>,
    pub arrows: Vec<Arrow>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    State,
    Submachine,
    /// A connection point of a submachine state, which the submachine declares.
    Borrowed,
    Final,
    Junction,
    Choice,
    Fork,
    Join,
    History,
    DeepHistory,
    Terminate,
    EntryPoint,
    ExitPoint,
}

pub struct Node {
    pub name: String,
    pub kind: Kind,
    pub parent: Option<NodeId>,
    /// `None` for the root and for connection points.
    pub area: Option<AreaId>,
    pub areas: Vec<AreaId>,
    /// The segments out of it may read the trigger's parameter `k`.
    pub needs_parameter: bool,
    /// All segments out of it are drawn, so a further way in closes no cycle through it alone.
    pub wired: bool,
    /// Its own part, and those of the states around it.
    pub parts: Vec<Part>,
}

pub struct Area {
    pub name: String,
    pub owner: NodeId,
    pub initial: Option<NodeId>,
}

#[derive(Clone, Default)]
pub struct Arrow {
    pub name: Option<String>,
    pub sources: Vec<NodeId>,
    /// None for an internal transition.
    pub targets: Vec<NodeId>,
    pub local: bool,
    pub trigger: Trigger,
    pub guard: Guard,
    /// Its guard and effect may read `k`.
    pub has_parameter: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Trigger {
    #[default]
    None,
    Events(&'static str),
    Change,
    Time,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Guard {
    #[default]
    None,
    Condition,
    Else,
}

impl Shape {
    pub fn select(&self, wanted: impl Fn(NodeId, &Node) -> bool) -> Vec<NodeId> {
        self.nodes.iter().filter(|(id, node)| wanted(*id, node)).map(|(id, _)| id).collect()
    }

    pub fn states(&self) -> Vec<NodeId> {
        self.select(|id, node| id != ROOT && matches!(node.kind, Kind::State | Kind::Submachine))
    }

    /// `node`, then the states around it up to the root.
    pub fn chain(&self, node: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        std::iter::successors(Some(node), |&each| self.nodes[each].parent)
    }

    /// The regions around `node`, from the innermost.
    pub fn areas_around(&self, node: NodeId) -> Vec<AreaId> {
        self.chain(node).filter_map(|each| self.nodes[each].area).collect()
    }

    /// The states in `area`, at any depth.
    pub fn states_in(&self, area: AreaId) -> Vec<NodeId> {
        let mut states = self.states();
        states.retain(|&state| self.areas_around(state).contains(&area));
        states
    }
}

impl Generator {
    /// A machine's states, about `size` of them, with no arrows yet.
    pub(super) fn grow(&mut self, size: usize) -> Shape {
        let mut shape = Shape::default();
        self.node(&mut shape, Kind::State, None, None);
        let regions = if self.dice.uses(Feature::Regions, 12) { 2 } else { 1 };
        for _ in 0..regions {
            self.area(&mut shape, ROOT);
        }
        while shape.states().len() < size {
            let leaves = shape.select(|_, it| it.kind == Kind::State && it.areas.is_empty());
            match self.dice.any(&leaves) {
                Some(leaf) if self.dice.uses(Feature::Nesting, 85) => self.split(&mut shape, leaf),
                _ => {
                    let area = self.dice.one_of(&shape.areas.ids().collect::<Vec<_>>());
                    self.state(&mut shape, area);
                }
            }
        }
        shape
    }

    fn split(&mut self, shape: &mut Shape, state: NodeId) {
        let orthogonal = self.dice.uses(Feature::Regions, 60);
        for _ in 0..if orthogonal { self.dice.one_of(&[2, 2, 2, 2, 3]) } else { 1 } {
            self.area(shape, state);
        }
    }

    fn area(&mut self, shape: &mut Shape, owner: NodeId) {
        let area = shape.areas.push(Area { name: self.name("R"), owner, initial: None });
        shape.nodes[owner].areas.push(area);
        for _ in 0..self.dice.one_of(&[1, 2, 2]) {
            self.state(shape, area);
        }
    }

    fn state(&mut self, shape: &mut Shape, area: AreaId) {
        let borrows = self.submachine.is_some() && self.dice.chance(30);
        self.vertex(shape, if borrows { Kind::Submachine } else { Kind::State }, area);
    }

    pub(super) fn vertex(&mut self, shape: &mut Shape, kind: Kind, area: AreaId) -> NodeId {
        self.node(shape, kind, Some(shape.areas[area].owner), Some(area))
    }

    pub(super) fn node(
        &mut self,
        shape: &mut Shape,
        kind: Kind,
        parent: Option<NodeId>,
        area: Option<AreaId>,
    ) -> NodeId {
        let name = self.name(match kind {
            Kind::State | Kind::Submachine | Kind::Borrowed => "S",
            Kind::Final => "End",
            Kind::Junction => "J",
            Kind::Choice => "C",
            Kind::Fork => "Fork",
            Kind::Join => "Join",
            Kind::History | Kind::DeepHistory => "H",
            Kind::Terminate => "Stop",
            Kind::EntryPoint => "In",
            Kind::ExitPoint => "Out",
        });
        let mut parts = parent.map_or(Vec::new(), |parent| shape.nodes[parent].parts.clone());
        parts.extend(parent.map(|_| self.draft.part()));
        let (areas, needs_parameter, wired) = (Vec::new(), false, false);
        shape.nodes.push(Node { name, kind, parent, area, areas, needs_parameter, wired, parts })
    }
}
