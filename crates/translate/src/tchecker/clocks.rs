//! Clocks: where their bounds stand, and what a step does to them.
//!
//! Where an object's location tells which timers run, and their bounds are constants, these are its
//! invariants and guards. Any other clock has a *keeper*: a process that is `running` while one of the
//! clock's timers is, and that takes part in their expiries.

use veristate_ir::commands::{TermId, Terms};
use veristate_ir::{Bound, ClockChange, ClockId, Timer, TimerId};
use veristate_model::arena::IdMap;
use veristate_model::checked::{Operator, Value};
use veristate_model::{Diagnostic, run};

use super::process::{Edge, Location, Pace, Process};
use super::{LONGEST, Writer};
use crate::Refusal;
use crate::automata::Automaton;
use crate::frame::Frame;

pub struct Clock {
    pub name: String,
    pub keeper: Option<Keeper>,
}

#[derive(Clone)]
pub struct Keeper {
    pub name: String,
    /// The variable that is 1 while it is `running`.
    pub flag: String,
    /// The events of expiries that it takes part in.
    events: Vec<(TimerId, String)>,
}

pub fn check_durations(frame: &Frame) -> Result<(), Refusal> {
    let Frame { model, program, .. } = frame;
    let timers = program.timers.values().map(|timer| {
        let span = match timer.name {
            run::Timer::After(transition, _) => model.transitions[transition].span,
            run::Timer::Wait(state) => model.vertices[state].span,
            run::Timer::Every(stimulus) => model.environment[stimulus].span,
            run::Timer::Delivery(object, _) => model.objects[object].span,
        };
        (program.range_of(timer.high).1, span)
    });
    let bounds = model.requirements.values().filter_map(|it| Some((it.property.bound()?, it.span)));
    let Some((_, span)) = timers.chain(bounds).find(|it| it.0 > LONGEST) else { return Ok(()) };
    let message =
        format!("a duration here can pass {}, the longest for TChecker", model.show_time(LONGEST));
    Err(Box::new(
        Diagnostic::error(span, message)
            .with_hint("write the durations with no unit, and count in a larger one"),
    ))
}

impl Writer<'_> {
    pub(super) fn name_clocks(&mut self, automata: &[Automaton]) -> IdMap<ClockId, Clock> {
        let (Frame { model, program, .. }, names) = (&self.frame, &mut self.vocabulary.names);
        let running = automata.iter().flat_map(|it| &it.locations).flat_map(|it| &it.timers);
        let doubtful = Vec::from_iter(running.filter(|it| it.1 != Terms::TRUE).map(|it| it.0));
        let is_plain = |(id, timer): (TimerId, &Timer)| {
            let is_own = matches!(timer.name, run::Timer::After(..) | run::Timer::Wait(_));
            is_own && timer.low.slot().or(timer.high.slot()).is_none() && !doubtful.contains(&id)
        };
        let clock = |(id, clock): (ClockId, &veristate_ir::Clock)| {
            let name = names.fresh(&format!("{} {}", model.objects[clock.owner].name, clock.name));
            let needs_keeper = !program.timers.iter().filter(|it| it.1.clock == id).all(is_plain);
            let keeper = needs_keeper.then(|| Keeper {
                name: names.fresh(&format!("keeper of {name}")),
                flag: names.fresh(&format!("{name} runs")),
                events: Vec::new(),
            });
            Clock { name, keeper }
        };
        program.clocks.iter().map(clock).collect()
    }

    /// What a timer that runs at a location adds to its invariant.
    pub(super) fn deadline(&self, timer: TimerId) -> Option<String> {
        let timer = &self.frame.program.timers[timer];
        let Clock { name, keeper } = &self.clocks[timer.clock];
        keeper.is_none().then(|| format!("{name} <= {}", self.bound(timer.high)))
    }

    /// What an edge with `event`, by which the timer expires, adds to its guard, and who takes part.
    pub(super) fn expiry(&mut self, id: TimerId, event: &str) -> (Option<String>, Option<String>) {
        let earliest = self.earliest(id);
        let Some(keeper) = &mut self.clocks[self.frame.program.timers[id].clock].keeper else {
            return (earliest, None);
        };
        if keeper.events.iter().all(|it| it.1 != event) {
            keeper.events.push((id, event.to_owned()));
        }
        (None, Some(format!("{}@{event}", keeper.name)))
    }

    fn earliest(&self, timer: TimerId) -> Option<String> {
        let Timer { clock, low, .. } = self.frame.program.timers[timer];
        (low != Bound::Constant(0))
            .then(|| format!("{} >= {}", self.clocks[clock].name, self.bound(low)))
    }

    fn bound(&self, bound: Bound) -> String {
        match bound {
            Bound::Constant(value) => value.to_string(),
            Bound::Slot(slot) => self.vocabulary.slots[slot].clone(),
        }
    }

    /// Statements with their conditions. The clocks of delayed signals move down their list when one
    /// arrives, and else up, so in this order none is overwritten before it is read.
    pub(super) fn clock_changes(
        &mut self,
        changes: &[(ClockId, TermId)],
        is_arrival: bool,
    ) -> Vec<(TermId, String)> {
        let (mut changes, mut out) = (changes.to_vec(), Vec::new());
        changes.sort_by_key(|it| if is_arrival { it.0.0 } else { !it.0.0 });
        for (clock, change) in changes {
            let (least, greatest) = self.frame.terms.bounds(change);
            for value in least..=greatest {
                let source = match self.frame.program.clocks[clock].changed(value) {
                    ClockChange::Kept => continue,
                    ClockChange::Restarted => "0",
                    ClockChange::Moved(source) => &self.clocks[source].name,
                };
                let condition = self.frame.terms.with_constant(Operator::Equal, change, value);
                out.push((condition, format!("{} = {source}", self.clocks[clock].name)));
            }
        }
        out.retain(|it| it.0 != Terms::FALSE);
        out
    }

    /// The truth that one of the timers runs.
    pub(super) fn any_runs(&mut self, is_meant: impl Fn(&Timer) -> bool) -> TermId {
        let Frame { program, terms, .. } = &mut self.frame;
        let timers = program.timers.values().filter(|it| is_meant(it));
        let each = Vec::from_iter(timers.map(|it| runs(terms, it)));
        terms.any(each)
    }

    fn kept(&self) -> Vec<(ClockId, Keeper)> {
        self.clocks.iter().filter_map(|(id, it)| Some((id, it.keeper.clone()?))).collect()
    }

    fn is_for_a_signal(&self, clock: ClockId) -> bool {
        let mut timers = self.frame.program.timers.values();
        timers.any(|it| it.clock == clock && matches!(it.name, run::Timer::Delivery(..)))
    }

    /// The parts of a guard that says each keeper is where it should be.
    pub(super) fn keepers_agree(&mut self) -> Option<Vec<String>> {
        let kept = self.kept();
        let agrees = |(clock, keeper): (ClockId, Keeper)| {
            let runs = self.any_runs(|it| it.clock == clock);
            Some(format!("{} == {}", keeper.flag, self.code.value(&self.frame.terms, runs)?))
        };
        kept.into_iter().map(agrees).collect()
    }

    /// TChecker forgets a clock that will be reset before it is read. It cannot tell that of one whose
    /// value may move to another, so these statements keep such clocks from drifting apart.
    pub(super) fn idle_resets(&self) -> Vec<String> {
        let moving = self.kept().into_iter().filter(|it| self.is_for_a_signal(it.0));
        moving
            .map(|(id, it)| format!("if {} == 0 then {} = 0 end", it.flag, self.clocks[id].name))
            .collect()
    }

    pub(super) fn keepers(&mut self) -> Option<Vec<Process>> {
        self.kept().into_iter().map(|(clock, keeper)| self.keeper(clock, keeper)).collect()
    }

    fn keeper(&mut self, clock: ClockId, Keeper { name, flag, events }: Keeper) -> Option<Process> {
        let clock_name = self.clocks[clock].name.clone();
        let mut process = Process::new(
            &name,
            format!("Holds {clock_name} to the bounds of the timers that run on it."),
        );
        let running =
            Location { invariant: self.deadlines(clock)?, ..Location::new("running", Pace::Free) };
        process.locations = vec![Location::new("off", Pace::Free).initial(), running];
        let runs = self.any_runs(|it| it.clock == clock);
        let is_off = self.frame.terms.not(runs);
        let restart = (!self.is_for_a_signal(clock)).then(|| format!("{clock_name} = 0"));
        process.edges = vec![
            Edge::new("off", "running", "switch")
                .provided(self.guard(runs)?)
                .doing([format!("{flag} = 1")])
                .doing(restart),
            Edge::new("running", "off", "switch")
                .provided(self.guard(is_off)?)
                .doing([format!("{flag} = 0")]),
        ];
        let expiry = |(timer, event): &(_, String)| {
            Edge::new("running", "running", event).provided(self.earliest(*timer))
        };
        process.edges.extend(events.iter().map(expiry));
        self.meet([format!("{name}@switch"), "scheduler@switch".to_owned()]);
        Some(process)
    }

    /// They hold also just after a step has stopped a timer, before its keeper has switched.
    fn deadlines(&mut self, clock: ClockId) -> Option<Vec<String>> {
        let Frame { program, terms, .. } = &mut self.frame;
        let timers = || program.timers.values().filter(|it| it.clock == clock);
        let longest: Value = timers().map(|it| program.range_of(it.high).1).max().unwrap_or(0);
        let mut deadlines = Vec::new();
        for timer in timers() {
            let high = match timer.high {
                Bound::Constant(value) => terms.constant(value),
                Bound::Slot(slot) => terms.slot(slot),
            };
            let (runs, longest) = (runs(terms, timer), terms.constant(longest));
            let high = terms.select(runs, high, longest);
            let deadline =
                format!("{} <= {}", self.clocks[clock].name, self.code.value(terms, high)?);
            deadlines.extend((!deadlines.contains(&deadline)).then_some(deadline));
        }
        Some(deadlines)
    }
}

fn runs(terms: &mut Terms, timer: &Timer) -> TermId {
    terms.between(terms.slot(timer.slot), *timer.running.start(), *timer.running.end())
}
