//! Random runs are logged, and judged as they are and with one line changed.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use fastrand::Rng;
use veristate_model::checked::{CheckedModel, ObjectId, Value, VertexId};
use veristate_model::run::{Cause, Message};
use veristate_runs::monitor::{Fault, Settings, monitor};
use veristate_semantics::{Step, System, SystemState, Untaken};

const MOST_STATES: usize = 100;
/// The moves of `semantics` that the plain search may make in one model.
const MOST_MOVES: u64 = 4000;

#[derive(Clone, Debug)]
struct Line {
    time: Value,
    object: ObjectId,
    message: Message,
    active: Option<VertexId>,
}

#[test]
fn the_monitor_judges_as_a_plain_search_does() {
    let (mut accepted, mut refused, mut lines) = (0, 0, 0);
    let (mut too_large, mut undecided) = (0, 0);
    for (seed, text, model) in super::models(12) {
        let mut rng = Rng::with_seed(seed);
        // A timed signal comes whether or not it fires anything.
        let is_lenient = seed % 4 == 0 || model.environment.values().any(|it| it.every.is_some());
        let mut plain =
            Plain { system: System::new(&model), is_lenient, known: [].into(), moves: 0 };
        let run = plain.random_run(&mut rng);
        for round in (0..8).filter(|_| !run.is_empty()) {
            let mut log = run.clone();
            let (at, other) = (rng.usize(..log.len()), &run[rng.usize(..run.len())]);
            match round {
                0 => {}
                1 if model.has_time() => log[at..].iter_mut().for_each(|line| line.time += 2),
                2 if other.active.is_some() => log[at].active = other.active,
                _ => (log[at].object, log[at].message) = (other.object, other.message.clone()),
            }
            let searched = plain.first_unexplained(&log);
            too_large += usize::from(round == 0 && searched.is_none());
            // The run itself explains its log, however large the model.
            let Some(expected) = searched.or((round == 0).then_some(None)) else { break };
            assert!(round > 0 || expected.is_none(), "{log:?}\n{text}");
            let settings = Settings {
                allows_unhandled: is_lenient,
                allows_broken_invariants: true,
                most: if searched.is_some() { 100 * MOST_STATES } else { MOST_STATES },
                ..Settings::default()
            };
            let written = write(&model, &log);
            let stop = monitor(&model, &settings, written.as_bytes()).unwrap().stop;
            if searched.is_none()
                && stop.as_ref().is_some_and(|it| matches!(it.fault, Fault::TooLarge))
            {
                undecided += 1;
                break;
            }
            let line = stop.as_ref().map(|stop| stop.line as usize - 1);
            // A line after which a violation cannot be averted is refused, though it has not come yet.
            let is_doomed = stop.as_ref().is_some_and(|it| matches!(it.fault, Fault::Breach(_)))
                && line.map(|it| it + 1) == Some(expected.unwrap_or(log.len()));
            assert!(line == expected || is_doomed, "{stop:?}, not {expected:?}\n{written}\n{text}");
            *(if expected.is_some() { &mut refused } else { &mut accepted }) += 1;
            lines += log.len();
        }
    }
    println!("{accepted} logs were accepted and {refused} refused, of {lines} lines in all");
    println!("{too_large} models were too large for the plain search, {undecided} for the monitor");
    assert!(accepted > 10 && refused > 3, "{accepted} accepted, {refused} refused");
}

fn write(model: &CheckedModel, log: &[Line]) -> String {
    let row = |Line { time, object, message, active }: &Line| {
        let event = &model.events[message.event];
        let arguments = event.parameters.iter().zip(&message.arguments);
        let arguments: Vec<_> = arguments.map(|(it, &value)| model.show(&it.ty, value)).collect();
        format!(
            "{{\"time\": {time}, \"event\": \"{}.{}({})\", \"active\": \"{}\"}}\n",
            model.objects[*object].name,
            event.name,
            arguments.join(", "),
            active.map(|state| model.path(state)).unwrap_or_default()
        )
    };
    log.iter().map(row).collect()
}

struct Plain<'m> {
    system: System<'m>,
    is_lenient: bool,
    known: BTreeMap<SystemState, Rc<[Step]>>,
    moves: u64,
}

impl Plain<'_> {
    /// `None` once the model has cost too much.
    fn steps(&mut self, state: &SystemState) -> Option<Rc<[Step]>> {
        if !self.known.contains_key(state) {
            let mut go_on = || {
                self.moves += 1;
                self.moves < MOST_MOVES
            };
            let steps = self.system.steps_while(Some(state), &mut go_on)?;
            self.known.insert(state.clone(), steps.into());
        }
        Some(self.known[state].clone())
    }

    fn shown(&self, step: &Step) -> Option<(ObjectId, Message)> {
        let (object, message) = (step.story.object?, step.story.received.clone()?);
        let mut timed = self.system.model().environment.values().filter(|it| it.every.is_some());
        let is_shown = matches!(step.label.cause, Cause::Environment(..))
            || timed.any(|it| (it.target, it.event) == (object, message.event));
        is_shown.then_some((object, message))
    }

    fn random_run(&mut self, rng: &mut Rng) -> Vec<Line> {
        let (mut log, mut time) = (Vec::new(), 0);
        let mut steps: Rc<[Step]> = self.system.initial_steps().into();
        for _ in 0..25 {
            let sound = Vec::from_iter(steps.iter().filter(|step| step.outcome.is_ok()));
            let Some(step) = rng.choice(sound) else { break };
            let shown = self.shown(step);
            let mut state = step.outcome.clone().expect("the step ends well");
            let active = rng.choice(state.snapshot().active).filter(|_| rng.bool());
            log.extend(shown.map(|(object, message)| Line { time, object, message, active }));
            while self.system.model().has_time()
                && (rng.bool() || self.steps(&state).is_some_and(|it| it.is_empty()))
                && let Some(later) = self.system.advance(&state, 1).filter(|_| time < 40)
            {
                (state, time) = (later, time + 1);
            }
            steps = self.steps(&state).unwrap_or_default();
        }
        log
    }

    /// The index of the first line that no run explains. `None` if there are too many states to tell.
    fn first_unexplained(&mut self, log: &[Line]) -> Option<Option<usize>> {
        let starts = self.system.initial_steps().into_iter();
        let mut states = self.close(starts.filter_map(|step| step.outcome.ok()).collect())?;
        let mut now = 0;
        for (index, line) in log.iter().enumerate() {
            for _ in now..line.time {
                states = self
                    .close(states.iter().filter_map(|it| self.system.advance(it, 1)).collect())?;
            }
            now = line.time;
            let taken: Option<Vec<_>> = states.iter().map(|it| self.take(it, line)).collect();
            states = self.close(taken?.concat())?;
            states.retain(|state| line.active.is_none_or(|it| self.system.is_active(state, it)));
            states = self.close(states.into_iter().collect())?;
            if states.is_empty() {
                return Some(Some(index));
            }
        }
        Some(None)
    }

    fn take(&mut self, state: &SystemState, line: &Line) -> Option<Vec<SystemState>> {
        let (model, steps) = (self.system.model(), self.steps(state)?);
        let waits =
            model.options.patient && steps.iter().any(|it| it.label.cause.holds_time_still());
        let wanted = Some((line.object, line.message.clone()));
        let steps = steps.iter().filter(|step| self.shown(step) == wanted);
        let mut next: Vec<_> = steps.filter_map(|step| step.outcome.clone().ok()).collect();
        let signal = (line.object, line.message.event);
        let same = model.environment.iter().filter(|(_, it)| (it.target, it.event) == signal);
        let is_timed = same.clone().any(|(_, it)| it.every.is_some());
        for (id, _) in same.filter(|(_, it)| it.every.is_none() && !waits) {
            next.extend(
                self.system.untaken(state, id, &line.message.arguments).into_iter().filter_map(
                    |untaken| match untaken {
                        Untaken::Deferred(state) => (!is_timed).then_some(state),
                        Untaken::Ignored => self.is_lenient.then(|| state.clone()),
                    },
                ),
            );
        }
        Some(next)
    }

    fn close(&mut self, mut pending: Vec<SystemState>) -> Option<BTreeSet<SystemState>> {
        let mut states = BTreeSet::new();
        while let Some(state) = pending.pop() {
            if states.insert(state.clone()) {
                let steps = self.steps(&state)?;
                pending.extend(
                    steps
                        .iter()
                        .filter(|it| self.shown(it).is_none())
                        .filter_map(|it| it.outcome.clone().ok()),
                );
            }
            if states.len() > MOST_STATES {
                return None;
            }
        }
        Some(states)
    }
}
