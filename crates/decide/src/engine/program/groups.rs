//! Divides the work at a state into the groups that the search runs and remembers one by one.

use std::collections::{BTreeMap, BTreeSet};

use veristate_ir::{ConditionId, Footprint, Layout, ProcedureId, Program, RuleId, RuleKind};
use veristate_model::checked::{CheckedModel, ObjectId};
use veristate_search::{Group, Part, PartId, Shape};

use super::Executable;
use crate::engine::{Actor, ActorKind, Goal, Goals, Grouping};

/// A group is compiled as one function, so it has no more procedures than this.
const MOST_PROCEDURES: usize = 32;

pub(super) enum Work {
    /// Rules of one object. The conditions on steps are asked of each successor.
    Steps(ObjectId, Vec<RuleId>),
    Conditions(Vec<ConditionId>),
    /// Finds out what is blocked, in a state with no step.
    Rest,
}

pub(super) struct Groups {
    pub shape: Shape,
    /// One for each group of the shape.
    pub work: Vec<Work>,
    pub actors: Vec<Option<Actor>>,
    pub step_conditions: Vec<ConditionId>,
    /// The last word of a successor is the number of its step's transcript.
    pub transcribes: bool,
}

impl Groups {
    pub fn new(
        executable: &Executable,
        model: &CheckedModel,
        goals: &Goals,
        grouping: Grouping,
    ) -> Self {
        let Executable { program, layout, .. } = executable;
        let may_matter = |&id: &ConditionId| {
            goals.id(Goal::Condition(id.0 as usize)).is_some() || may_fail(program, id)
        };
        let (step_conditions, state_conditions) = program
            .conditions
            .ids()
            .filter(may_matter)
            .partition(|&id| program.conditions[id].on_step);
        let mut groups = Self { step_conditions, ..Self::empty(layout, layout.state_words) };
        groups.add_conditions(program, layout, state_conditions);
        groups.add_steps(executable, model, grouping);
        let parts = (0..layout.parts.len() as u32).map(PartId).collect();
        groups.add(Group { tier: u8::MAX, parts, rare_parts: Vec::new() }, Work::Rest, None);
        groups
    }

    /// The steps alone, by rule. A state has so many `words`, which are those of a packed one or all;
    /// or all and one more, if transcripts are kept.
    pub fn of_steps(executable: &Executable, model: &CheckedModel, words: usize) -> Self {
        let Executable { layout, transcripts, .. } = executable;
        let transcribes = transcripts.words() > 0;
        let words = if transcribes { layout.all_words + 1 } else { words };
        let mut groups = Self { transcribes, ..Self::empty(layout, words) };
        groups.add_steps(executable, model, Grouping::ByRule);
        groups
    }

    fn empty(layout: &Layout, words: usize) -> Self {
        let parts = layout.parts.iter().map(|it| Part {
            word: it.bits.word,
            shift: it.bits.shift,
            bits: it.bits.count,
        });
        let shape = Shape { words, parts: parts.collect(), groups: Vec::new() };
        Self {
            shape,
            work: Vec::new(),
            actors: Vec::new(),
            step_conditions: Vec::new(),
            transcribes: false,
        }
    }

    /// Conditions that read the same parts go together.
    fn add_conditions(&mut self, program: &Program, layout: &Layout, conditions: Vec<ConditionId>) {
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for id in conditions {
            alike
                .entry(parts_of(program, layout, [program.conditions[id].procedure]))
                .or_default()
                .push(id);
        }
        for (parts, conditions) in alike {
            for conditions in conditions.chunks(MOST_PROCEDURES) {
                let group = Group { tier: 0, parts: parts.clone(), rare_parts: Vec::new() };
                self.add(group, Work::Conditions(conditions.to_vec()), None);
            }
        }
    }

    fn add_steps(&mut self, executable: &Executable, model: &CheckedModel, grouping: Grouping) {
        let Executable { program, layout, .. } = executable;
        let mut by_object = BTreeMap::<_, Vec<_>>::new();
        for (id, rule) in program.rules.iter().filter(|(_, rule)| rule.kind.begins_step()) {
            let waits = program.patient && matches!(rule.kind, RuleKind::Environment(_));
            let kind = match rule.kind {
                _ if grouping == Grouping::ByObject => ActorKind::Own,
                RuleKind::Completion => ActorKind::Completion,
                RuleKind::Environment(stimulus) => ActorKind::of_stimulus(model, stimulus),
                RuleKind::Expiry(_) => ActorKind::Timer,
                _ => ActorKind::Own,
            };
            // A search of zones has to know which clock a step waits for.
            let timer = (kind == ActorKind::Timer).then_some(id);
            by_object.entry((u8::from(waits), rule.object, kind, timer)).or_default().push(id);
        }
        for ((tier, object, kind, _), rules) in by_object {
            for rules in rules.chunks(MOST_PROCEDURES) {
                let all = rules.iter().chain(&program.objects[object].scheduler);
                let of_rules = all.map(|&rule| program.rules[rule].procedure);
                let of_conditions =
                    self.step_conditions.iter().map(|&id| program.conditions[id].procedure);
                let used = parts_of(program, layout, of_rules.chain(of_conditions));
                let is_own = |part: &PartId| layout.parts[part.0 as usize].owner == Some(object);
                let (parts, rare_parts) = used.into_iter().partition(is_own);
                let (group, actor) = (Group { tier, parts, rare_parts }, Actor { object, kind });
                self.add(group, Work::Steps(object, rules.to_vec()), Some(actor));
            }
        }
    }

    fn add(&mut self, group: Group, work: Work, actor: Option<Actor>) {
        self.shape.groups.push(group);
        self.work.push(work);
        self.actors.push(actor);
    }
}

/// Ascending.
pub(super) fn parts_of(
    program: &Program,
    layout: &Layout,
    procedures: impl IntoIterator<Item = ProcedureId>,
) -> Vec<PartId> {
    let footprint = Footprint::of(program, procedures);
    let parts: BTreeSet<_> = footprint.runs().flat_map(|run| layout.parts_of(run)).collect();
    parts.into_iter().map(PartId).collect()
}

fn may_fail(program: &Program, condition: ConditionId) -> bool {
    Footprint::of(program, [program.conditions[condition].procedure]).fails
}
