//! Random runs, in constant memory. A run depends only on the seed and on its number.

use std::collections::{BTreeMap, HashMap};

use crate::{GoalId, GoalSet, GroupId, Limits, NextState, Outgoing, States, Stop, Successors};

/// The length of the shortest runs. Every 2nd may be twice as long, every 4th four times, and so on,
/// so that each length gets the same share of the time.
const SHORT_RUN: u64 = 512;
const MOST_DOUBLINGS: u32 = 10;
/// How many steps may be spent on shortening one run.
const SHORTENING_STEPS: usize = 200_000;

#[derive(Clone, Debug, Default)]
pub struct RandomRuns {
    pub steps: u64,
    /// `None` if all runs were taken.
    pub stopped: Option<Stop>,
    /// The earliest step at which each goal was met. `None` is on the way to the initial states.
    pub raised: BTreeMap<GoalId, Option<Visit>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visit {
    /// How many steps the run had taken.
    pub steps: u64,
    run: u64,
}

/// A step, as its group and its position among the group's: much the same step in a similar state.
#[derive(Clone, Copy)]
struct Turn(GroupId, usize);

pub struct Walker<'a> {
    space: &'a dyn NextState,
    limits: Limits<'a>,
    seed: u64,
    initial: Successors,
}

impl<'a> Walker<'a> {
    pub fn new(space: &'a dyn NextState, limits: &Limits<'a>, seed: u64) -> Result<Self, Stop> {
        let mut initial = Successors::new(space.shape().words);
        space.initial(limits, &mut initial)?;
        Ok(Self { space, limits: *limits, seed, initial })
    }

    /// Takes `count` runs, or stops after the one that raises a goal that `ends_all`.
    pub fn runs(&self, count: u64, ends_all: &dyn Fn(GoalId) -> bool) -> RandomRuns {
        let raised = self.initial.raised.iter().map(|&(_, goal)| (goal, None)).collect();
        let mut runs = RandomRuns { raised, ..RandomRuns::default() };
        let mut outgoing = Outgoing::new(self.space, &self.limits);
        for run in 0..if self.initial.states.is_empty() { 0 } else { count } {
            let length = SHORT_RUN << (run + 1).trailing_zeros().min(MOST_DOUBLINGS);
            let walked = self.walk(&mut outgoing, run, length, |steps, at, turn| {
                runs.steps += u64::from(turn.is_some());
                for &(_, goal) in &at.raised {
                    let visit = Some(Visit { steps, run });
                    let earliest = runs.raised.entry(goal).or_insert(visit);
                    if earliest.is_some_and(|earliest| steps < earliest.steps) {
                        *earliest = visit;
                    }
                }
            });
            let has_error =
                || runs.raised.keys().any(|&goal| ends_all(goal)).then_some(Stop::Error);
            runs.stopped = walked.err().or_else(has_error);
            if runs.stopped.is_some() {
                break;
            }
        }
        runs
    }

    /// Shows `visit` the steps of each state, with the number of steps before it and the next turn.
    /// Returns the initial state.
    fn walk(
        &self,
        outgoing: &mut Outgoing,
        run: u64,
        length: u64,
        mut visit: impl FnMut(u64, &Outgoing, Option<Turn>),
    ) -> Result<&[u64], Stop> {
        let mut random =
            fastrand::Rng::with_seed(fastrand::Rng::with_seed(self.seed).u64(..) ^ run);
        let mut any_below = |count: usize| random.u64(..count.max(1) as u64) as usize;
        let start = self.initial.states.get(any_below(self.initial.states.len()));
        let mut state = States::of(start);
        for steps in 0..=length {
            self.limits.check_time()?;
            outgoing.expand(&state, &GoalSet::default())?;
            let count = turns(outgoing).count();
            let next = turns(outgoing).nth(any_below(count)).filter(|_| steps < length);
            visit(steps, outgoing, next.map(|(turn, _)| turn));
            let Some((_, successor)) = next else { break };
            state = States::of(successor);
        }
        Ok(start)
    }

    /// The states of a run that raises `goal` at its last: that of `visit`, less the steps that
    /// turn out not to be needed (Zeller's delta debugging).
    pub fn path(&self, goal: GoalId, visit: Visit) -> Result<States, Stop> {
        let mut outgoing = Outgoing::new(self.space, &self.limits);
        let mut taken = Vec::new();
        let start =
            self.walk(&mut outgoing, visit.run, visit.steps, |_, _, turn| taken.extend(turn))?;
        let mut follow = |turns: &[Turn]| self.follow(&mut outgoing, start, turns, goal);
        let (mut best, mut states) = follow(&taken)?.expect("a run is the same each time");
        let mut spent = 0;
        let mut chunk = best.len() / 2;
        let mut length_before = best.len();
        while chunk > 0 && spent < SHORTENING_STEPS {
            let mut at = 0;
            while at + chunk <= best.len() && spent < SHORTENING_STEPS {
                spent += best.len();
                match follow(&[&best[..at], &best[at + chunk..]].concat())? {
                    Some(shorter) => (best, states) = shorter,
                    // Steps that belong together may lie at any offset.
                    None => at += chunk.div_ceil(4),
                }
            }
            chunk = if chunk > 4 { chunk / 2 } else { chunk - 1 };
            if chunk == 0 && std::mem::replace(&mut length_before, best.len()) > best.len() {
                chunk = best.len() / 2;
            }
        }
        Ok(states)
    }

    /// Takes those of `wanted` that are possible, until `goal` is raised, and cuts out all loops.
    fn follow(
        &self,
        outgoing: &mut Outgoing,
        start: &[u64],
        wanted: &[Turn],
        goal: GoalId,
    ) -> Result<Option<(Vec<Turn>, States)>, Stop> {
        let mut wanted = wanted.iter();
        let (mut taken, mut path) = (Vec::new(), States::of(start));
        let mut positions = HashMap::from([(start.to_vec(), 0)]);
        loop {
            self.limits.check_time()?;
            outgoing.expand(&States::of(path.get(taken.len())), &GoalSet::default())?;
            if outgoing.raised.iter().any(|&(_, raised)| raised == goal) {
                return Ok(Some((taken, path)));
            }
            let next = wanted.find_map(|&Turn(group, position)| {
                turns(outgoing).filter(|(turn, _)| turn.0 == group).take(position + 1).last()
            });
            let Some((turn, state)) = next else { return Ok(None) };
            taken.push(turn);
            path.push(state);
            let earlier =
                positions.get(state).filter(|&&at| at < path.len() && path.get(at) == state);
            taken.truncate(earlier.copied().unwrap_or(taken.len()));
            path.words_mut().truncate((taken.len() + 1) * start.len());
            positions.insert(state.to_vec(), taken.len());
        }
    }
}

/// The steps of one state that have a successor.
fn turns<'e>(outgoing: &'e Outgoing) -> impl Iterator<Item = (Turn, &'e [u64])> {
    outgoing.steps.chunk_by(|left, right| left.group == right.group).flat_map(move |steps| {
        let successors = steps.iter().filter_map(move |step| outgoing.successor(step));
        successors.enumerate().map(move |(position, state)| (Turn(steps[0].group, position), state))
    })
}
