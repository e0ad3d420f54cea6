//! The checks that need the edges between states: cycles of completion steps, `timelock`,
//! `stuck-object` and `always reachable`.
//!
//! What cannot follow a zone cannot follow any values of the clocks in it, so among zones each
//! violation of the last two is a real one. That there is none has to be shown apart.

mod judge;

use std::collections::{BTreeMap, BTreeSet};

use veristate_model::checked::{ObjectId, RequirementId};
use veristate_search::{AfterError, Components, GroupId, Limits, Tally, first_pass_until};

use self::judge::{Judge, violated};
use crate::conditions::Purpose;
use crate::engine::{ActorKind, Condition, Goals, Grouping};
use crate::first::Pass;
use crate::stuck_limit::most_for_stuck_object;
use crate::trace::Halt;
use crate::walk::Retracer;
use crate::{
    BuiltIn, Check, Context, Defect, Error, Reduction, Subject, Undecided, Violated, completion,
    timed,
};

/// For each check, what violates it, which may be nothing, or why that is not known.
pub(crate) type Verdicts = BTreeMap<Check, Result<Vec<Violated>, Undecided>>;

/// What the graph is needed for.
struct Questions {
    /// The objects whose diagrams do not rule a cycle out.
    cyclic: BTreeSet<ObjectId>,
    timelock: bool,
    stuck_object: bool,
    /// Each `always reachable`, with the position of its condition.
    homes: Vec<(RequirementId, usize)>,
}

/// After a complete first pass. A check that is left out of the result has nothing against it.
pub(crate) fn pass(context: &Context, first: &Pass) -> Result<Verdicts, Error> {
    let (model, settings) = (context.model, context.settings);
    let mut verdicts = Verdicts::new();
    let home = |(index, condition): (usize, &Condition)| match condition.purpose {
        Purpose::Home(id) => Some((id, index)),
        _ => None,
    };
    let mut questions = Questions {
        cyclic: if settings.wants(BuiltIn::Livelock) && first.may_complete_for_ever {
            completion::may_cycle(model)
        } else {
            BTreeSet::new()
        },
        timelock: settings.wants(BuiltIn::Timelock) && model.has_time() && first.may_lock_time,
        stuck_object: settings.wants(BuiltIn::StuckObject) && model.objects.len() > 1,
        homes: context.conditions.iter().enumerate().filter_map(home).collect(),
    };
    if questions.stuck_object && is_too_large_for_stuck_object(context, first) {
        questions.stuck_object = false;
        verdicts.insert(BuiltIn::StuckObject.into(), Err(too_many_states(context)));
    }
    let cut_short = match questions.checks().next() {
        Some(_) => Halt::split(answer(context, &questions, &mut verdicts))?.err(),
        None => None,
    };
    for (check, stop) in questions.checks().zip(cut_short.into_iter().cycle()) {
        verdicts.entry(check).or_insert(Err(Undecided::CutShort(stop.into())));
    }
    Ok(verdicts)
}

impl Questions {
    fn checks(&self) -> impl Iterator<Item = Check> {
        let livelock = (!self.cyclic.is_empty()).then_some(BuiltIn::Livelock);
        let timelock = self.timelock.then_some(BuiltIn::Timelock);
        let built_in = [livelock, timelock, self.stuck_object.then_some(BuiltIn::StuckObject)]
            .into_iter()
            .flatten();
        built_in.map(Check::BuiltIn).chain(self.homes.iter().map(|&(id, _)| Check::Requirement(id)))
    }
}

/// Merged states tell little of how many there are, and to count is far quicker than to keep edges.
fn is_too_large_for_stuck_object(context: &Context, first: &Pass) -> bool {
    let most = most_for_stuck_object(context);
    let has_merged = first.search.reductions.iter().any(|&it| it != Reduction::PartialOrder);
    let count = || {
        let space = context.backend.space(Goals::none(), Grouping::ByObject).states;
        let limits = Limits { progress: None, ..context.limits };
        let is_enough = &mut |tally: Tally| tally.states > most;
        first_pass_until(&*space, &limits, AfterError::KeepGoing, &|_| false, is_enough).states
    };
    first.least_states > most || (has_merged && most < u64::MAX && count() > most)
}

fn too_many_states(context: &Context) -> Undecided {
    Undecided::TooManyStates(most_for_stuck_object(context))
}

fn answer(context: &Context, questions: &Questions, verdicts: &mut Verdicts) -> Result<(), Halt> {
    let conditions: Vec<usize> = questions.homes.iter().map(|&(_, index)| index).collect();
    let space = &context.backend.lettered(&conditions);
    let needs_all_edges = questions.stuck_object || !conditions.is_empty();
    let keep = |group: GroupId| {
        needs_all_edges
            || (questions.timelock && space.is_instant(group))
            || space.actors[group.0 as usize].is_some_and(|it| it.kind == ActorKind::Completion)
    };
    let is_optional = questions.cyclic.is_empty() && !questions.timelock && conditions.is_empty();
    let most = if is_optional { most_for_stuck_object(context) } else { u64::MAX };
    space.with_graph(&context.limits, |graph| {
        let is_whole = graph.explore(most, &keep)?;
        let is_small = graph.size() as u64 <= most_for_stuck_object(context);
        if questions.stuck_object && !is_small {
            verdicts.insert(BuiltIn::StuckObject.into(), Err(too_many_states(context)));
        }
        if !is_whole {
            return Ok(());
        }
        let retracer = Retracer::new(context, space, &conditions);
        let mut judge = Judge { context, graph, space, retracer };
        verdicts.insert(BuiltIn::Livelock.into(), Ok(judge.completion_cycles(&questions.cyclic)?));
        if questions.timelock {
            let found = timed::timelocks(context, graph, space, &mut judge.retracer)?;
            verdicts.insert(BuiltIn::Timelock.into(), Ok(found));
        }
        if needs_all_edges {
            let may_hide = |found: &[Violated]| found.is_empty() && !context.knows_what_can_follow;
            let verdict =
                |is_open, found| if is_open { Err(Undecided::ClockValues) } else { Ok(found) };
            let components = Components::of(graph.size(), |state| graph.targets(state));
            for (position, &(id, index)) in questions.homes.iter().enumerate() {
                let on_step = context.conditions[index].on_step;
                let trace = judge.run_out_of_reach(&components, position, on_step)?;
                let found = trace
                    .map(|it| violated(context, Defect::Requirement, Subject::Requirement(id), it));
                let found = Vec::from_iter(found);
                let is_open = may_hide(&found) && !judge.is_surely_in_reach(position)?;
                verdicts.insert(Check::Requirement(id), verdict(is_open, found));
            }
            if questions.stuck_object && is_small {
                let found = judge.stuck_objects(&components)?;
                let is_open = may_hide(&found) && !judge.is_surely_none_stuck()?;
                verdicts.insert(BuiltIn::StuckObject.into(), verdict(is_open, found));
            }
        }
        Ok(())
    })
}
