//! Walks an engine beside the reference semantics.
//!
//! Their states must pair off one to one. Paired states must have the same steps, facts and
//! conditions; each of the engine's labels must replay; and its fast form must agree with its slow one.
//! Clocks play no part: each timer may expire at any step, and both sides must keep the same timers.

use std::collections::{BTreeSet, HashMap};

use veristate_decide::engine::{
    self, Condition, Goal, Goals, Grouping, Move, Stepper, goals_of_state, goals_of_step,
};
use veristate_decide::{Engine, Settings};
use veristate_ir::{Layout, Program};
use veristate_model::checked::{CheckedModel, StatementKind};
use veristate_model::run::{Cause, Fact, Label, Violation};
use veristate_search::{GoalSet, Limits, Outgoing, States};
use veristate_semantics::{Step, System, SystemState};

use crate::Difference;
use crate::timers::{self, Timers};
use crate::words::{Words, list};

/// Of a larger model, this many states are compared, some of them deep.
const MOST_STATES: usize = 60;
/// The same where logs tell steps apart, which makes many more of them.
const MOST_STATES_WITH_LOGS: usize = 20;
/// The walk ends once the semantics has made this many moves: it tries every order of the branches.
const MOST_MOVES: usize = 1500;
const NO_LIMIT: &str = "there is no limit";

#[derive(Clone, Copy)]
pub struct Walked {
    pub states: usize,
    pub is_complete: bool,
}

/// The first engine is held to the semantics, and each of the others to the first.
pub fn compare(model: &CheckedModel, text: &str, engines: &[Engine]) -> Result<Walked, Difference> {
    let words = Words { model, text };
    let walked = walk(words, engines, false)?;
    if has_log(model) {
        walk(words, engines, true)?;
    }
    Ok(walked)
}

fn has_log(model: &CheckedModel) -> bool {
    let mut found = false;
    model.walk_statements(&mut |it| found |= matches!(it.kind, StatementKind::Log(_)));
    found
}

fn walk(words: Words, engines: &[Engine], logs: bool) -> Result<Walked, Difference> {
    let conditions = &Condition::all(words.model, &Settings::default());
    let system = System::new(words.model).ignoring_clocks();
    let prepare = |&engine| engine::prepare(words.model, conditions, engine, logs);
    let backends = engines.iter().map(prepare).collect::<Result<Vec<_>, _>>()?;
    let goals = Goals::new(|_| true);
    // Each grouping is compiled anew, so models take them in turns.
    let grouping = [Grouping::ByObject, Grouping::ByRule][words.model.transitions.len() % 2];
    // Whom a patient environment waits for is, with time, for the search of zones to say.
    let has_fast_form = !logs && (words.model.timed.is_empty() || !words.model.options.patient);
    let spaces: Vec<_> =
        backends.iter().filter(|_| has_fast_form).map(|it| it.space(&goals, grouping)).collect();
    let mut walk = Walk {
        words,
        system: if logs { system.with_logs() } else { system },
        logs,
        conditions,
        program: backends[0].program().expect("the first engine runs a step program"),
        stepper: backends[0].stepper(),
        others: backends[1..].iter().map(|it| it.stepper()).collect(),
        goals: &goals,
        fast: spaces.iter().map(|it| Outgoing::new(&*it.states, &Limits::default())).collect(),
        pairs: Vec::new(),
        by_state: HashMap::new(),
        by_packed: HashMap::new(),
        has_doubt: false,
        moves: 0,
    };
    walk.steps(None).map_err(|difference| walk.located(None, difference))?;
    let mut random = fastrand::Rng::with_seed(0);
    let mut open: Vec<usize> = (0..walk.pairs.len()).collect();
    let mut states = 0;
    while !open.is_empty()
        && walk.moves <= MOST_MOVES
        && states < if logs { MOST_STATES_WITH_LOGS } else { MOST_STATES }
    {
        let reach = if random.bool() { open.len() } else { open.len().min(3) };
        let pair = open.remove(open.len() - 1 - random.u32(..reach as u32) as usize);
        let known = walk.pairs.len();
        walk.state(pair).map_err(|difference| walk.located(Some(pair), difference))?;
        open.extend(known..walk.pairs.len());
        states += 1;
    }
    Ok(Walked {
        states,
        is_complete: open.is_empty() && !walk.has_doubt && walk.moves <= MOST_MOVES,
    })
}

struct Walk<'a> {
    words: Words<'a>,
    system: System<'a>,
    logs: bool,
    conditions: &'a [Condition],
    program: (&'a Program, &'a Layout),
    stepper: Box<dyn Stepper + 'a>,
    others: Vec<Box<dyn Stepper + 'a>>,
    goals: &'a Goals<'a>,
    fast: Vec<Outgoing<'a>>,
    pairs: Vec<Pair>,
    by_state: HashMap<SystemState, usize>,
    by_packed: HashMap<Vec<u64>, usize>,
    /// Some state was left out, because it could be paired in several ways.
    has_doubt: bool,
    moves: usize,
}

struct Pair {
    state: SystemState,
    packed: Vec<u64>,
    /// How it was first reached.
    from: Option<usize>,
    label: Label,
}

/// All that tells one step from another.
type Essence = (Cause, Result<SystemState, Violation>, Vec<Goal>, Vec<String>, Timers);

impl Walk<'_> {
    fn state(&mut self, pair: usize) -> Result<(), Difference> {
        let Some(moves) = self.steps(Some(pair))? else { return Ok(()) };
        let Pair { state, packed, .. } = &self.pairs[pair];
        let words = self.words;
        let wanted = goals_of_state(&self.system, self.conditions, state, false);
        let mut got = self.stepper.conditions(packed);
        for other in &mut self.others {
            same(
                "the engines judge a state differently",
                got.clone(),
                other.conditions(packed),
                |&it| words.goal(it),
            )?;
        }
        let blocked = words.model.objects.ids().flat_map(|it| self.stepper.blocked(packed, it));
        got.extend(blocked.map(Goal::Blocked));
        same("the conditions of a state differ", wanted, got.iter().copied(), |&it| {
            words.goal(it)
        })?;

        got.retain(|goal| moves.is_empty() || !matches!(goal, Goal::Blocked(_)));
        got.extend(moves.iter().flat_map(|step| &step.goals));
        for fast in &mut self.fast {
            fast.expand(&States::of(packed), &GoalSet::default()).expect(NO_LIMIT);
            let slow = moves.iter().map(|step| step.outcome.clone().ok());
            let state = |successor| timers::without_changes(self.program, successor);
            let show = |it: &Option<Vec<u64>>| {
                it.as_ref().map_or("a violation".to_owned(), |it| {
                    format!("{it:x?} {}", words.snapshot(&self.stepper.snapshot(it)))
                })
            };
            same(
                "the fast form has other successors",
                slow,
                fast.steps.iter().map(|it| fast.successor(it).map(state)),
                show,
            )?;
            let raised = fast.raised.iter().map(|&(_, id)| self.goals.goal(id));
            same("the fast form raises other goals", got.iter().copied(), raised, |&it| {
                words.goal(it)
            })?;
        }
        Ok(())
    }

    /// Compares the steps of a pair, or the ways to start, and pairs their successors. `None` if
    /// that takes too many moves.
    fn steps(&mut self, pair: Option<usize>) -> Result<Option<Vec<Move>>, Difference> {
        let state = pair.map(|it| self.pairs[it].state.clone());
        let steps = self.system.steps_while(state.as_ref(), &mut || {
            self.moves += 1;
            self.moves <= MOST_MOVES
        });
        let Some(steps) = steps else { return Ok(None) };
        let packed = pair.map(|it| &self.pairs[it].packed[..]);
        let moves = self.stepper.moves(packed, &Limits::default()).expect(NO_LIMIT);
        for other in &mut self.others {
            let whole = |it: &Move| (it.label.clone(), it.outcome.clone(), it.goals.clone());
            let theirs = other.moves(packed, &Limits::default()).expect(NO_LIMIT);
            same(
                "the engines take different steps",
                moves.iter().map(whole),
                theirs.iter().map(whole),
                |it| self.words.label(&it.0),
            )?;
        }
        let mut taken = Vec::new();
        for step in &moves {
            let replayed = self.replay(state.as_ref(), step)?;
            taken.extend(self.pair_off(pair, step, replayed)?);
        }

        let words = self.words;
        let essences = |steps: &[Step]| steps.iter().map(|it| self.essence(it)).collect::<Vec<_>>();
        same("the steps differ", essences(&steps), essences(&taken), |essence| {
            let example = steps.iter().chain(&taken).find(|it| self.essence(it) == *essence);
            self.describe(example.expect("the essence is that of a step"))
        })?;
        let wanted = steps
            .iter()
            .flat_map(|step| step.facts.iter().map(|&it| (&step.label.cause, Goal::Fact(it))));
        let got =
            moves.iter().flat_map(|step| step.goals.iter().map(|&it| (&step.label.cause, it)));
        let got = got.filter(|(_, goal)| matches!(goal, Goal::Fact(_)));
        same("the facts differ", wanted, got, |&(cause, goal)| {
            format!("{}: {}", words.cause(cause), words.goal(goal))
        })?;
        Ok(Some(moves))
    }

    /// The steps of the semantics that have the move's label, and end as it does.
    fn replay(&self, from: Option<&SystemState>, step: &Move) -> Result<Vec<Step>, Difference> {
        let end = step.outcome.as_ref().map(|it| self.stepper.snapshot(it)).map_err(|&it| it);
        let running = timers::after_move(self.program, step);
        let is_shown = |goal: &&Goal| !matches!(goal, Goal::Fact(Fact::RegionOrder(_)));
        let (fitting, others): (Vec<_>, Vec<_>) =
            self.system.replay(from, &step.label).into_iter().partition(|replayed| {
                let goals = goals_of_step(&self.system, self.conditions, replayed);
                let is_claimed = |it: &Goal| matches!(it, Goal::Fact(_)) || step.goals.contains(it);
                end == replayed
                    .outcome
                    .as_ref()
                    .map(SystemState::snapshot)
                    .map_err(|it| it.violation)
                    && step.goals.iter().filter(is_shown).all(|goal| goals.contains(goal))
                    && goals.iter().all(is_claimed)
                    && running == timers::after_step(replayed)
            });
        if !fitting.is_empty() {
            return Ok(fitting);
        }
        let words = self.words;
        let end = end.map_or_else(|it| words.violation(it), |it| words.snapshot(&it));
        let goals = list(step.goals.iter().map(|&it| words.goal(it)));
        let mut details = format!(
            "the engine's step:\n  {}\n    ends: {end}\n    shows: {goals}\n    timers: {running:?}\n",
            words.label(&step.label)
        );
        let (heading, rivals) = if others.is_empty() {
            let all = from.map_or_else(|| self.system.initial_steps(), |it| self.system.steps(it));
            ("no step of the semantics has that label; it has:", all)
        } else {
            ("with that label, the semantics gives:", others)
        };
        details += heading;
        for rival in rivals.iter().filter(|it| it.label.cause == step.label.cause).take(8) {
            details += &format!("\n  {}", self.describe(rival));
        }
        Err(Difference { kind: "a label does not replay", details })
    }

    /// Pairs the move's successor with that of one of `replayed`, and returns those that may be it.
    fn pair_off(
        &mut self,
        from: Option<usize>,
        step: &Move,
        mut replayed: Vec<Step>,
    ) -> Result<Vec<Step>, Difference> {
        let Ok(packed) = &step.outcome else { return Ok(replayed) };

        let partner = self.by_packed.get(packed).copied();
        let partner_of = |it: &Step| self.by_state.get(it.outcome.as_ref().ok()?).copied();
        if !replayed.iter().any(|it| partner_of(it) == partner) {
            let (kind, earlier) = match partner {
                Some(it) => ("the engine takes two states for one", it),
                None => (
                    "the engine has two forms of one state",
                    partner_of(&replayed[0]).expect("all are paired"),
                ),
            };
            let Pair { state, packed: before, .. } = &self.pairs[earlier];
            let details = format!(
                "after {}\n  engine: {packed:x?}\n  semantics: {:?}\nand after this run:\n{}  engine: {before:x?}\n  semantics: {state:?}",
                self.describe(&replayed[0]),
                replayed[0].outcome,
                self.run_to(Some(earlier)),
            );
            return Err(Difference { kind, details });
        }
        replayed.retain(|it| partner_of(it) == partner);
        if let (None, Ok(state)) = (partner, &replayed[0].outcome) {
            if replayed.iter().any(|it| it.outcome != replayed[0].outcome) {
                self.has_doubt = true;
            } else {
                self.by_state.insert(state.clone(), self.pairs.len());
                self.by_packed.insert(packed.clone(), self.pairs.len());
                self.pairs.push(Pair {
                    state: state.clone(),
                    packed: packed.clone(),
                    from,
                    label: step.label.clone(),
                });
            }
        }
        Ok(replayed)
    }

    fn essence(&self, step: &Step) -> Essence {
        let mut goals = goals_of_step(&self.system, self.conditions, step);
        goals.retain(|goal| !matches!(goal, Goal::Fact(_)));
        let outcome = step.outcome.clone().map_err(|stop| stop.violation);
        let log = if self.logs && outcome.is_ok() { step.story.log.clone() } else { Vec::new() };
        (step.label.cause.clone(), outcome, goals, log, timers::after_step(step))
    }

    fn describe(&self, step: &Step) -> String {
        let words = self.words;
        let end = match &step.outcome {
            Ok(state) => words.snapshot(&state.snapshot()),
            Err(stop) => words.violation(stop.violation),
        };
        let goals = list(
            goals_of_step(&self.system, self.conditions, step).into_iter().map(|it| words.goal(it)),
        );
        format!(
            "{}\n    ends: {end}\n    shows: {goals}\n    logs: {:?}\n    timers: {:?}",
            words.label(&step.label),
            step.story.log,
            timers::after_step(step)
        )
    }

    fn run_to(&self, pair: Option<usize>) -> String {
        let back: Vec<usize> = std::iter::successors(pair, |&it| self.pairs[it].from).collect();
        back.iter()
            .rev()
            .map(|&it| format!("  {}\n", self.words.label(&self.pairs[it].label)))
            .collect()
    }

    fn located(&self, pair: Option<usize>, difference: Difference) -> Difference {
        let state = pair.map_or("before the start".to_owned(), |it| {
            self.words.snapshot(&self.pairs[it].state.snapshot())
        });
        let details = format!(
            "logs kept: {}\nrun:\n{}state: {state}\n{}",
            self.logs,
            self.run_to(pair),
            difference.details
        );
        Difference { details, ..difference }
    }
}

/// Compares two collections as sets.
pub fn same<T: Ord>(
    kind: &'static str,
    wanted: impl IntoIterator<Item = T>,
    got: impl IntoIterator<Item = T>,
    show: impl Fn(&T) -> String,
) -> Result<(), Difference> {
    let (wanted, got) = (BTreeSet::from_iter(wanted), BTreeSet::from_iter(got));
    let missing = wanted.difference(&got).take(4).map(|it| format!("missing: {}\n", show(it)));
    let extra = got.difference(&wanted).take(4).map(|it| format!("extra: {}\n", show(it)));
    let details: String = missing.chain(extra).collect();
    if details.is_empty() { Ok(()) } else { Err(Difference { kind, details }) }
}
