//! The first pass, or random runs in its place: which goals are met, and a run to those that need one.

mod zones;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use veristate_model::run::{Fact, Snapshot};
use veristate_search::{self as search, FirstPass, States, Stop, Walker};

use crate::conditions::Purpose;
use crate::engine::{Goal, Goals, Grouping};
use crate::reduce::{Merger, Race};
use crate::replay::Run;
use crate::shown::{choose, is_error, with_grace, with_runs};
use crate::trace::Tracer;
use crate::{
    AfterError, BuiltIn, Check, Context, Error, Growth, LARGE, Limit, Part, Random, Reduction,
    Search,
};

const GROWING_PARTS: usize = 5;

pub(crate) struct Pass {
    pub search: Search,
    /// The system has at least so many states, which may be more than a reduced search counts.
    pub least_states: u64,
    /// False if completion steps are known not to go round.
    pub may_complete_for_ever: bool,
    /// False if there is known to be no `timelock`.
    pub may_lock_time: bool,
    /// What can follow a state is known not to depend on what its clocks say.
    pub ignores_clocks: bool,
    pub met: BTreeSet<Goal>,
    /// The goals to report, the nearest first: one of those that differ only in the copy at fault.
    pub shown: Vec<(Goal, Option<Run>)>,
}

fn goals<'a>(context: &Context<'a>) -> Goals<'a> {
    let (settings, conditions) = (context.settings, context.conditions);
    Goals::new(move |goal| match (goal, goal.breaks(conditions)) {
        (Goal::Fact(Fact::Entered(_) | Fact::Traversed(_)), _) => {
            settings.wants(BuiltIn::UnreachableState) || settings.wants(BuiltIn::DeadTransition)
        }
        (Goal::Fact(_) | Goal::Blocked(_), Some(check)) => settings.wants(check),
        (Goal::Condition(index), _) => {
            !matches!(conditions[index].purpose, Purpose::Proposition(_))
        }
        _ => true,
    })
}

/// Searches the space that [`exhaustive`] does, as the leader orders.
pub(crate) fn follow(context: &Context) {
    let (goals, merger) = (goals(context), Merger::new(context));
    let plain = context.backend.space(&goals, Grouping::ByObject);
    let merged = merger.space(&plain);
    context.site.follow(&*merged.as_ref().unwrap_or(&plain).states, &context.limits);
}

pub(crate) fn pass(context: &Context) -> Result<Pass, Error> {
    let (settings, conditions, goals) = (context.settings, context.conditions, goals(context));
    let mut pass = match settings.random {
        Some(random) => context.on_zones(|context| random_runs(context, &goals, random))?,
        None if context.model.timed.is_empty() => exhaustive(context, &goals)?,
        None => zones::exhaustive(context, &goals)?,
    };
    let violations = pass.met.iter().filter(|goal| matches!(goal, Goal::Violation(_)));
    let broken: BTreeSet<Check> = violations.filter_map(|goal| goal.breaks(conditions)).collect();
    let is_hidden = |check: &BuiltIn| broken.contains(&(*check).into()) && !settings.wants(*check);
    pass.search.hidden = BuiltIn::ALL.into_iter().filter(is_hidden).collect();
    if pass.search.states == 0 && !pass.search.hidden.is_empty() {
        pass.search.stopped.get_or_insert(Limit::NoStart);
    }
    Ok(pass)
}

fn exhaustive(context: &Context, goals: &Goals) -> Result<Pass, Error> {
    let began = Instant::now();
    let plain = context.backend.space(goals, Grouping::ByObject);
    let merger = Merger::new(context);
    let merged = merger.space(&plain);
    let race = Race::run(context, goals, merged.as_ref().unwrap_or(&plain));
    let first = &race.pass;
    let met = merger.sightings(goals, first, |id| race.is_shortest(id));
    let depths = met.iter().map(|(&goal, at)| (at.depth(), goal));
    let chosen = choose(context, depths.collect(), first.states > LARGE);

    let limits = with_grace(context.limits, began);
    let targets: Vec<_> = chosen
        .iter()
        .filter(|(_, gets_run)| *gets_run)
        .filter_map(|(it, _)| met[it].witness)
        .collect();
    let mut paths = race.paths(context.site, &limits, &targets).map(Vec::into_iter);
    let is_shortest = |goal| met[&goal].witness.is_none_or(|(id, _)| race.is_shortest(id));
    let mut tracer = Tracer::new(context, limits);
    let shown = with_runs(chosen, is_shortest, |goal| {
        let path = match (met[&goal].witness, &mut paths) {
            (None, _) => None,
            (Some(_), Ok(paths)) => paths.next(),
            (Some(_), Err(stop)) => return Err((*stop).into()),
        };
        let path = path.map(|path| merger.real_path(&mut tracer, path, &met[&goal])).transpose()?;
        tracer.run_to(goal, &path.unwrap_or_else(|| States::new(1)))
    })?;

    let partial_order = race.is_reduced().then_some(Reduction::PartialOrder);
    Ok(Pass {
        search: summary(
            context,
            first,
            &tracer,
            partial_order.into_iter().chain(merger.used()).collect(),
        ),
        least_states: race.least_states,
        may_complete_for_ever: true,
        may_lock_time: true,
        ignores_clocks: true,
        met: met.into_keys().collect(),
        shown,
    })
}

fn summary(
    context: &Context,
    first: &FirstPass,
    tracer: &Tracer,
    reductions: Vec<Reduction>,
) -> Search {
    let is_too_big = first.stopped.is_some_and(|stop| stop != Stop::Error);
    let sample = first.sample.iter().filter(|_| is_too_big);
    Search {
        states: first.states,
        steps: first.steps,
        resumed: first.resumed,
        stopped: first.stopped.map(Limit::from),
        growth: growth(context, &sample.map(|it| tracer.stepper.snapshot(it)).collect::<Vec<_>>()),
        reductions,
        ..Search::default()
    }
}

fn random_runs(context: &Context, goals: &Goals, random: Random) -> Result<Pass, Error> {
    let began = Instant::now();
    let space = context.backend.space(goals, Grouping::ByRule).states;
    let fails_fast = context.settings.after_error == AfterError::FailFast;
    let ends_all = |id| fails_fast && is_error(context, goals.goal(id));
    let runs = match Walker::new(&*space, &context.limits, random.seed) {
        Ok(walker) => walker.runs(random.runs, &ends_all),
        Err(stop) => search::RandomRuns { stopped: Some(stop), ..Default::default() },
    };
    let visits: BTreeMap<Goal, _> =
        runs.raised.iter().map(|(&id, visit)| (goals.goal(id), visit.map(|it| (id, it)))).collect();
    let depths = visits.iter().map(|(&goal, at)| (at.map_or(0, |(_, it)| it.steps + 1), goal));
    let chosen = choose(context, depths.collect(), false);

    let limits = with_grace(context.limits, began);
    let walker = Walker::new(&*space, &limits, random.seed);
    let mut tracer = Tracer::new(context, limits);
    let shown = with_runs(
        chosen,
        |_| false,
        |goal| {
            let walker = walker.as_ref().map_err(|&stop| stop)?;
            let path = visits[&goal].map(|(id, visit)| walker.path(id, visit)).transpose()?;
            tracer.run_to(goal, &path.unwrap_or_else(|| States::new(1)))
        },
    )?;
    let stopped = Some(runs.stopped.map_or(Limit::Random, Limit::from));
    let search = Search { steps: runs.steps, stopped, ..Search::default() };
    let met = visits.into_keys().collect();
    Ok(Pass {
        search,
        least_states: 0,
        may_complete_for_ever: true,
        may_lock_time: true,
        ignores_clocks: false,
        met,
        shown,
    })
}

fn growth(context: &Context, sample: &[Snapshot]) -> Vec<Growth> {
    fn count<T: Ord>(part: Part, values: impl Iterator<Item = T>) -> Growth {
        Growth { part, values: values.collect::<BTreeSet<T>>().len() as u64 }
    }
    let variables = (context.model.variables.ids())
        .map(|id| count(Part::Variable(id), sample.iter().map(|it| it.variables[id])));
    let pools = (context.model.objects.ids())
        .map(|id| count(Part::Pool(id), sample.iter().map(|it| &it.pools[id])));
    let mut growth: Vec<Growth> = variables.chain(pools).filter(|it| it.values > 1).collect();
    growth.sort_by_key(|it| std::cmp::Reverse(it.values));
    growth.truncate(GROWING_PARTS);
    growth
}
