//! Whether a run can stay in some locations for ever, while time diverges.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use veristate_search::{Components, Limits, Stop};

use crate::locations::{LocationId, START};
use crate::{Exploration, Numbering};

/// The search gives up at so many zones.
const MOST_ZONES: usize = 1 << 21;

impl Exploration {
    /// After a complete search. If the locations alone do not tell, all zones are searched, without
    /// inclusion; too many of them count as a lack of memory.
    pub fn may_linger(
        &self,
        is_inside: impl Fn(&[u64]) -> bool,
        limits: &Limits,
    ) -> Result<bool, Stop> {
        let locations = &self.locations;
        let has = |id| id != START && locations.is_described(id) && is_inside(locations.state(id));
        if (0..locations.len() as LocationId).any(|id| has(id) && locations.frame(id).may_stay()) {
            return Ok(true);
        }
        if !self.may_go_round(|state, _| is_inside(state)) {
            return Ok(false);
        }
        let numbering = Numbering::default();
        let mut nodes = IndexSet::<_, FxBuildHasher>::from_iter([(START, Numbering::START)]);
        let mut inner_edges: Vec<Vec<u32>> = Vec::new();
        while let Some(&(location, zone)) = nodes.get_index(inner_edges.len()) {
            let from = locations.frame(location);
            let steps: Vec<_> = (locations.edges(location))
                .filter_map(|edge| Some((&locations.label(edge).timing, locations.target(edge)?)))
                .filter(|(timing, _)| numbering.passes(zone, from, timing.guard))
                .collect();
            let zones =
                numbering.after(zone, from, steps.iter().map(|it| (it.0, locations.frame(it.1))));
            let targets =
                steps.iter().zip(zones).map(|(step, zone)| nodes.insert_full((step.1, zone)).0);
            inner_edges.push(targets.filter(|_| has(location)).map(|it| it as u32).collect());

            let done = inner_edges.len();
            if done.is_power_of_two() || done == nodes.len() {
                let edges = |at: u32| inner_edges.get(at as usize).into_iter().flatten().copied();
                let components = Components::of(nodes.len(), edges);
                let ticks_round = |at: usize| {
                    components.is_on_a_cycle(at as u32) && numbering.is_tick(nodes[at].1)
                };
                if (0..done).any(ticks_round) {
                    return Ok(true);
                }
            }
            if done.is_multiple_of(1024) {
                limits.check_time()?;
                limits.check_memory(nodes.len() as u64 * Components::BYTES_FOR_A_NODE)?;
            }
            if done > MOST_ZONES {
                return Err(Stop::Memory);
            }
        }
        Ok(false)
    }
}
