//! Where the value of a variable cannot matter: no rule or condition reads it before it is written.
//!
//! States that differ only in dead variables have the same steps, which show the same, to states that
//! again differ only in dead variables (Bozga, Fernandez and Ghirvu, "State space reduction based on
//! live variables analysis", 1999). A variable is dead everywhere if its value flows into nothing but
//! variables that are. One that only a single object reads may be dead in some states of a region of
//! that object. Objects that are symmetric get the same answers, so both reductions can be used at once.

mod liveness;
mod relevance;

use veristate_model::arena::IdMap;
use veristate_model::checked::ObjectId;

use self::liveness::{Liveness, MOST_VARIABLES};
use self::relevance::Relevance;
use crate::sharing::{Users, rules_by_object};
use crate::{Footprint, ProcedureId, Program, Role, Rule, SlotId};

/// The analysis of an object may visit each of its statements this often, on average.
const VISITS: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct DeadSlots {
    pub everywhere: Vec<SlotId>,
    /// The slot of a region, and for each of its values, from the lowest, what is dead there.
    pub by_region: Vec<(SlotId, Vec<Vec<SlotId>>)>,
}

/// The liveness problem of one object.
#[derive(Default)]
struct Problem {
    /// Variables that no other object reads.
    variables: Vec<SlotId>,
    /// Its regions, which no other object writes.
    regions: Vec<SlotId>,
    /// The conditions that read any of the variables.
    conditions: Vec<ProcedureId>,
}

impl DeadSlots {
    pub fn of(program: &Program) -> Self {
        let rules = rules_by_object(program);
        let footprints =
            rules.map(|rules| Footprint::of(program, rules.iter().map(|rule| rule.procedure)));
        // `region-order` compares what each order of the branches leaves in a slot. One that leaves it
        // alone is compared by its old value, so all that a branch may write counts as read.
        let compared = program.objects.map(|object| {
            let scheduler = object.scheduler.iter().map(|&rule| program.rules[rule].procedure);
            Footprint::of(program, scheduler).writes
        });
        let relevance = Relevance::of(program, compared.values().flatten().copied());
        let reads = footprints.iter().flat_map(|(object, footprint)| {
            footprint.reads.iter().chain(&compared[object]).map(move |&run| (object, run))
        });
        let writes = (footprints.iter())
            .flat_map(|(object, it)| it.writes.iter().map(move |&run| (object, run)));
        let (readers, writers) =
            (Users::of_slots(program, reads), Users::of_slots(program, writes));

        let mut dead = Self::default();
        let mut problems = program.objects.map(|_| Problem::default());
        let mut homes = program.slots.map(|_| None);
        for (id, slot) in program.slots.iter().filter(|(_, slot)| slot.low < slot.high) {
            match (&slot.role, slot.owner, readers[id]) {
                // One that nothing writes never differs.
                _ if writers[id] == Users::Nobody => {}
                (Role::Variable(_), ..) if !relevance.has_slot(id) => dead.everywhere.push(id),
                (Role::Variable(_), _, Users::Only(home))
                | (Role::Variable(_), Some(home), Users::Nobody) => {
                    homes[id] = Some(home);
                    problems[home].variables.push(id);
                }
                (Role::Region(_), Some(owner), _) if writers[id] == Users::Only(owner) => {
                    problems[owner].regions.push(id);
                }
                _ => {}
            }
        }
        add_conditions(program, &homes, &mut problems);
        for (object, problem) in problems.iter() {
            let fuel = VISITS * (footprints[object].statements + problem.conditions.len());
            dead.solve(program, &relevance, &rules[object], problem, fuel);
        }
        dead
    }

    /// What is not known when the `fuel` runs out is live.
    fn solve(
        &mut self,
        program: &Program,
        relevance: &Relevance,
        rules: &[&Rule],
        problem: &Problem,
        mut fuel: usize,
    ) {
        let steps = rules.iter().filter(|rule| rule.kind.begins_step()).map(|rule| rule.procedure);
        let roots: Vec<_> = steps.chain(problem.conditions.iter().copied()).collect();
        for &region in &problem.regions {
            for variables in problem.variables.chunks(MOST_VARIABLES) {
                let liveness = Liveness::new(program, relevance, region, variables, &mut fuel);
                let Some(dead) = liveness.dead(&roots) else { return };
                if dead.iter().any(|slots| !slots.is_empty()) {
                    self.by_region.push((region, dead));
                }
            }
        }
    }
}

fn add_conditions(
    program: &Program,
    homes: &IdMap<SlotId, Option<ObjectId>>,
    problems: &mut IdMap<ObjectId, Problem>,
) {
    for condition in program.conditions.values() {
        let reads = Footprint::of(program, [condition.procedure]).reads;
        for home in reads.into_iter().flat_map(|run| run.slots()).filter_map(|slot| homes[slot]) {
            if problems[home].conditions.last() != Some(&condition.procedure) {
                problems[home].conditions.push(condition.procedure);
            }
        }
    }
}
