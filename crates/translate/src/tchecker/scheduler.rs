//! The scheduler, which takes part in every step and says when time may pass.

use veristate_ir::commands::{Command, Terms};

use super::Writer;
use super::process::{Edge, Location, Pace, Process};

const REMARK: &str = "Takes part in every step, and then has the observer read the new state.\n\
    No time passes while an object has a step of its own.";

impl Writer<'_> {
    /// `start` is empty if the declarations give the one initial state. The processes in `placed` can
    /// start in several locations.
    pub(super) fn scheduler(&mut self, start: &[Command], placed: &[String]) -> Option<Process> {
        let mut process = Process::new("scheduler", REMARK);
        self.add_start(&mut process, start, placed)?;
        let settling = Location::new("settling", Pace::Committed);
        process.locations.push(Location { is_initial: start.is_empty(), ..settling });
        process
            .locations
            .extend([Location::new("busy", Pace::Urgent), Location::new("resting", Pace::Free)]);
        if self.clocks.values().any(|it| it.keeper.is_some()) {
            process.edges.push(Edge::new("settling", "settling", "switch"));
        }
        let busy = self.frame.predicates.busy;
        let quiet = self.frame.terms.not(busy);
        let (agree, resets) = (self.keepers_agree()?, self.idle_resets());
        let settle =
            |target| Edge::new("settling", target, "settle").provided(&agree).doing(&resets);
        if self.has_pauses {
            let pause = Edge::new("busy", "resting", "pause").provided(self.guard(quiet)?);
            process.edges.extend([settle("busy"), pause.doing(["paused = 0"])]);
        } else {
            for (target, term) in [("busy", busy), ("resting", quiet)] {
                if term != Terms::FALSE {
                    process.edges.push(settle(target).provided(self.guard(term)?));
                }
            }
        }
        if self.has_steps() {
            process.edges.push(Edge::new("busy", "settling", "step"));
            let has_paused = self.has_pauses.then_some("paused >= 1");
            process.edges.push(Edge::new("resting", "settling", "step").provided(has_paused));
        }
        if self.has_stays {
            self.add_stay(&mut process)?;
        }
        for event in self.readings() {
            self.meet([format!("scheduler@{event}"), format!("observer@{event}")]);
        }
        Some(process)
    }

    /// Without any, the event `step` would be shared with nobody, and so be taken alone.
    fn has_steps(&self) -> bool {
        self.meetings.iter().flatten().any(|it| it == "scheduler@step")
    }

    /// The events at which the observer reads a state.
    pub(super) fn readings(&self) -> Vec<&'static str> {
        let others = [self.has_pauses.then_some("pause"), self.has_stays.then_some("stay")];
        ["settle"].into_iter().chain(others.into_iter().flatten()).collect()
    }

    fn add_start(
        &mut self,
        process: &mut Process,
        start: &[Command],
        placed: &[String],
    ) -> Option<()> {
        if start.is_empty() {
            return Some(());
        }
        process.locations.push(Location::new("starting", Pace::Committed).initial());
        let next = if placed.is_empty() { "settling" } else { "placing" };
        let blank = Edge::new("starting", next, "start").doing(["status = 0"]);
        start.iter().try_for_each(|command| self.add_edges(process, &blank, command))?;
        if !placed.is_empty() {
            process.locations.push(Location::new("placing", Pace::Committed));
            process.edges.push(Edge::new("placing", "settling", "place"));
            let parties = placed.iter().map(String::as_str).chain(["scheduler"]);
            self.meet(parties.map(|it| format!("{it}@place")));
        }
        Some(())
    }

    fn add_stay(&mut self, process: &mut Process) -> Option<()> {
        let (is_timed, may_stay) = (self.any_runs(|_| true), self.frame.may_stay());
        let is_untimed = self.frame.terms.not(is_timed);
        let may_stay = self.frame.terms.all([is_untimed, may_stay]);
        process.locations.push(Location::new("staying", Pace::Free));
        let remarks =
            vec!["Where nothing has to happen, a run may stay, even for ever.".to_owned()];
        let stay =
            |source| Edge { remarks: remarks.clone(), ..Edge::new(source, "staying", "stay") };
        process.edges.extend([stay("resting").provided(self.guard(may_stay)?), stay("staying")]);
        process.edges.extend(self.has_steps().then(|| Edge::new("staying", "settling", "step")));
        Some(())
    }
}
