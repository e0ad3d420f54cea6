//! The existential operators of CTL with fairness, on a whole graph (Clarke, Emerson and Sistla,
//! "Automatic verification of finite-state concurrent systems", 1986).
//!
//! Letters lie on edges, so a formula is true or false at a *position*: an edge, as the state at its
//! end together with the step that led there. What is said of an edge that fails means nothing.

use fixedbitset::FixedBitSet;

use crate::fair::{Arcs, Cycles};
use crate::walk::nearest;
use crate::{Components, Edge, Fairness, Graph, Stop, Walk};

/// A set of positions.
pub type Positions = FixedBitSet;

pub struct Branching<'a> {
    graph: &'a Graph<'a>,
    fairness: &'a Fairness<'a>,
    /// Those from which a fair run goes on.
    fair: Positions,
}

impl<'a> Branching<'a> {
    /// All states of the graph are expanded, with all their edges.
    pub fn new(graph: &'a Graph<'a>, fairness: &'a Fairness<'a>) -> Result<Self, Stop> {
        let mut this = Self { graph, fairness, fair: Positions::new() };
        this.fair = this.globally(&this.where_letter(|_| true))?;
        Ok(this)
    }

    /// The positions at which runs start.
    pub fn starts(&self) -> std::ops::Range<usize> {
        0..self.graph.starts().len()
    }

    pub fn where_letter(&self, fits: impl Fn(&[u64]) -> bool) -> Positions {
        let labels: Vec<bool> = self.graph.labels().iter().map(|it| fits(&it.letter)).collect();
        self.where_edge(|edge| labels[edge.label as usize])
    }

    /// `EX`.
    pub fn next(&self, then: &Positions) -> Positions {
        let leads = Vec::from_iter(self.graph.indices().map(|it| self.step(it, then).is_some()));
        self.arriving_at(&leads)
    }

    /// `E[… U …]`.
    pub fn until(&self, meanwhile: &Positions, then: &Positions) -> Result<Positions, Stop> {
        let leads = self.can_reach(meanwhile, |state| self.step(state, then).is_some())?;
        Ok(&(then & &self.fair) | &(meanwhile & &self.arriving_at(&leads)))
    }

    /// `EG`.
    pub fn globally(&self, always: &Positions) -> Result<Positions, Stop> {
        let components = self.with_cycles(always, |cycles| self.fair_components(cycles))?;
        let leads = self.can_reach(always, |state| components[state as usize].is_some())?;
        Ok(always & &self.arriving_at(&leads))
    }

    /// Extends a path that ends where [`next`](Self::next) holds, to show that.
    pub fn show_next(&self, path: &mut Vec<usize>, then: &Positions) {
        path.push(self.step(self.end(path), then).expect("`EX` holds here"));
    }

    /// Extends a path that ends where [`until`](Self::until) holds, by as few steps as show that.
    pub fn show_until(&self, path: &mut Vec<usize>, meanwhile: &Positions, then: &Positions) {
        let is_there = |&at: &usize| then[at] && self.fair[at];
        if !path.last().is_some_and(is_there) {
            let steps = |state| self.steps(state).filter(|(at, _)| meanwhile[*at] || is_there(at));
            path.extend(nearest(self.end(path), steps, is_there).expect("`EU` holds here"));
        }
    }

    /// A fair lasso that begins with a path which ends where [`globally`](Self::globally) holds.
    pub fn show_globally(&self, path: &[usize], always: &Positions) -> Result<Walk, Stop> {
        self.with_cycles(always, |cycles| {
            let components = self.fair_components(cycles)?;
            let component = |state: u32| components[state as usize];
            let (mut stem, mut entry) = (self.walk(path).stem, self.end(path));
            if component(entry).is_none() {
                let steps = |state| cycles.arcs.edges(state).map(|edge| (edge, edge.to));
                let way = nearest(entry, steps, |edge| component(edge.to).is_some());
                stem.extend(way.expect("`EG` holds here"));
                entry = stem[stem.len() - 1].to;
            }
            let cycle = cycles.cycle_from(entry, |state| component(state) == component(entry));
            Ok(Walk::lasso(stem, cycle))
        })
    }

    /// The finite run through these positions.
    pub fn walk(&self, path: &[usize]) -> Walk {
        let stem = path.iter().map(|&at| self.graph.all_edges()[at]).collect();
        Walk { stem, cycle: Vec::new() }
    }

    fn end(&self, path: &[usize]) -> u32 {
        self.graph.all_edges()[*path.last().expect("a path has its start")].to
    }

    /// The positions that follow a state, each with its own state.
    fn steps(&self, state: u32) -> impl Iterator<Item = (usize, u32)> {
        let places = self.graph.places(state);
        places.zip(self.graph.edges(state)).filter_map(|(at, edge)| Some((at, edge.target()?)))
    }

    /// One of `then` that follows the state on a fair run.
    fn step(&self, state: u32, then: &Positions) -> Option<usize> {
        self.graph.places(state).find(|&at| then[at] && self.fair[at])
    }

    fn where_edge(&self, fits: impl Fn(Edge) -> bool) -> Positions {
        let edges = self.graph.all_edges();
        let mut positions = Positions::with_capacity(edges.len());
        edges.iter().enumerate().for_each(|(at, &edge)| positions.set(at, fits(edge)));
        positions
    }

    fn arriving_at(&self, states: &[bool]) -> Positions {
        self.where_edge(|edge| edge.target().is_some_and(|to| states[to as usize]))
    }

    /// For each state, whether a `wanted` one can be reached from it by `allowed` positions.
    fn can_reach(
        &self,
        allowed: &Positions,
        wanted: impl Fn(u32) -> bool,
    ) -> Result<Vec<bool>, Stop> {
        let (size, limits) = (self.graph.size(), self.graph.limits());
        limits.check_time()?;
        limits.check_memory(size as u64 * Components::BYTES_FOR_A_NODE)?;
        let targets = |state| self.steps(state).filter(|&(at, _)| allowed[at]).map(|(_, to)| to);
        Ok(Components::of(size, targets).can_reach(targets, wanted))
    }

    fn with_cycles<T>(
        &self,
        allowed: &Positions,
        job: impl FnOnce(&Cycles) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let (graph, fairness) = (self.graph, self.fairness);
        graph.limits().check_memory(8 * (allowed.count_ones(..) + graph.size()) as u64)?;
        let mut arcs = Arcs::new();
        for state in graph.indices() {
            let steps = self.steps(state).filter(|&(at, _)| allowed[at]);
            steps.for_each(|(at, _)| arcs.push(graph.all_edges()[at]));
            arcs.finish_node();
        }
        job(&Cycles { graph, fairness, arcs: &arcs, state_of: &|it| it, is_accepting: &|_| true })
    }

    /// For each state in a fair component, a state that stands for that component.
    fn fair_components(&self, cycles: &Cycles) -> Result<Vec<Option<u32>>, Stop> {
        let mut components = vec![None; self.graph.size()];
        cycles.fair_components(|members| {
            members.iter().for_each(|&state| components[state as usize] = Some(members[0]));
        })?;
        Ok(components)
    }
}
