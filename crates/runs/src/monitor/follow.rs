//! Follows each run of a log, entry by entry.

use std::collections::BTreeSet;
use std::io::Read;

use rustc_hash::FxHashMap;
use veristate_model::checked::CheckedModel;
use veristate_semantics::System;

use super::entry::Entry;
use super::explain::Explainer;
use super::memory::{Memory, SetId};
use super::names::Names;
use super::observation::{Observer, Unobserved};
use super::sight::Sight;
use super::{Allowed, Fault, Settings, Stop, Summary};
use crate::closure::Passage;
use crate::graph::Graph;
use crate::log::{Complaint, Log, SECOND, Timeline, unit_named};
use crate::requirement::Requirements;
use crate::zone::Ticks;

pub struct Follower<'m> {
    model: &'m CheckedModel,
    settings: &'m Settings,
    names: Names,
    memory: Memory<'m>,
    /// `None` if nothing in the model depends on time.
    timeline: Option<Timeline>,
    /// When the user says that the system started.
    started: Option<Ticks>,
    /// The ways to start, once they are needed.
    start: Option<SetId>,
    runs: FxHashMap<Box<str>, Run>,
    entry: Entry,
    summary: Summary,
}

#[derive(Clone, Copy)]
struct Run {
    set: SetId,
    /// The last time that is known.
    time: Option<Ticks>,
}

/// A fault, and what was allowed in its place.
type Refusal = (Fault, Vec<Allowed>);

fn unreadable(complaint: Complaint) -> Refusal {
    (Fault::Unreadable(complaint), Vec::new())
}

impl<'m> Follower<'m> {
    pub fn new(model: &'m CheckedModel, settings: &'m Settings) -> Result<Self, Complaint> {
        let named = |name: &String| {
            let hint = "the units are `ns`, `us`, `ms`, `s`, `min` and `h`".to_owned();
            let unknown = || Complaint::new(format!("`{name}` is no unit of time")).with_hint(hint);
            unit_named(name).ok_or_else(unknown)
        };
        let bare = settings.time_unit.as_ref().map(named).transpose()?;
        let unit = if model.has_units { SECOND / 1000 } else { bare.unwrap_or(SECOND) };
        let mut timeline = Timeline::new(bare);
        let started = settings.start.as_deref().filter(|&it| it != "any");
        let started = started.map(|time| timeline.read(time)).transpose()?;

        let invariants = !settings.allows_broken_invariants;
        let requirements = Requirements::new(model, &settings.requirements, invariants, unit);
        let is_timed = !model.timed.is_empty() || requirements.need_time();
        let explainer = Explainer {
            graph: Graph::new(System::new(model), requirements, unit),
            sight: Sight::new(model, settings),
            allows_unhandled: settings.allows_unhandled,
            most: settings.most,
        };
        Ok(Self {
            model,
            settings,
            names: Names::new(model),
            memory: Memory::new(explainer),
            timeline: is_timed.then_some(timeline),
            started,
            start: None,
            runs: FxHashMap::default(),
            entry: Entry::default(),
            summary: Summary::default(),
        })
    }

    pub fn follow(mut self, mut log: Log<impl Read>) -> Summary {
        let refusal = loop {
            self.entry.clear();
            let by = self.settings.by.as_deref();
            let taken = match log
                .next(&self.names, &mut |name, text| self.entry.add(name, text, &self.names, by))
            {
                Ok(true) => self.take(),
                Ok(false) => break None,
                Err(complaint) => Err(unreadable(complaint)),
            };
            if let Err(refusal) = taken {
                break Some(refusal);
            }
        };
        if refusal.is_none() {
            self.settle();
        }
        let Entry { said, run, ignored, .. } = self.entry;
        let (line, text) = log.place();
        let run = Some(run).filter(|it| !it.is_empty());
        let stop = |(fault, allowed)| Stop {
            line,
            text: text.to_owned(),
            event: said.event,
            run,
            fault,
            allowed,
        };
        Summary {
            skipped: log.skipped,
            titles: log.titles,
            runs: self.runs.len(),
            ignored: ignored.into_iter().collect(),
            coverage: self.memory.explainer.sight.coverage(),
            stop: refusal.map(stop),
            ..self.summary
        }
    }

    /// Takes the entry's run past it.
    fn take(&mut self) -> Result<(), Refusal> {
        self.summary.lines += 1;
        if self.memory.is_full(self.runs.len()) {
            self.memory
                .forget(self.runs.values_mut().map(|run| &mut run.set).chain(&mut self.start));
        }
        let time = self.require_fields().and_then(|()| self.time()).map_err(unreadable)?;
        let run = match self.runs.get(self.entry.run.as_str()) {
            Some(&run) => run,
            None => self.begin(time).map_err(|fault| (fault, Vec::new()))?,
        };
        let passage = match (run.time, time) {
            (Some(earlier), Some(now)) if now < earlier => return Err(self.backwards()),
            (Some(earlier), Some(now)) => Passage::Until(now - earlier),
            (Some(_), None) => Passage::Measured,
            (None, _) => Passage::Unmeasured,
        };
        let (model, names, said) = (self.model, &self.names, &self.entry.said);
        let observe = |it: &Explainer| Observer { model, names, sight: &it.sight }.observe(said);
        let next = match self.memory.observation(said, observe) {
            Ok(seen) => self.memory.after(run.set, passage, Some(seen)),
            Err(Unobserved::Foreign(_)) if self.settings.allows_unhandled => {
                self.summary.foreign += 1;
                if time.is_none() {
                    return Ok(());
                }
                self.memory.after(run.set, passage, None)
            }
            Err(Unobserved::Foreign(it) | Unobserved::Impossible(it)) => {
                Err(Fault::Impossible(it.clone()))
            }
            Err(Unobserved::Unreadable(complaint)) => return Err(unreadable(complaint.clone())),
        };
        let run = match next {
            Ok(set) => Run { set, time: time.or(run.time) },
            Err(Fault::TooLarge) => return Err((Fault::TooLarge, Vec::new())),
            Err(fault) => {
                let ways = self.memory.set(run.set);
                return Err((
                    fault,
                    self.memory.explainer.allowed(&ways, passage).unwrap_or_default(),
                ));
            }
        };
        match self.runs.get_mut(self.entry.run.as_str()) {
            Some(known) => *known = run,
            None => _ = self.runs.insert(self.entry.run.as_str().into(), run),
        }
        Ok(())
    }

    fn require_fields(&self) -> Result<(), Complaint> {
        if let Some(doubt) = &self.entry.doubt {
            return Err(doubt.clone());
        }
        let missing = match &self.settings.by {
            _ if self.entry.said.event.is_empty() => "event",
            Some(by) if self.entry.run.is_empty() => by,
            _ => return Ok(()),
        };
        let hint =
            veristate_model::did_you_mean(missing, self.entry.ignored.iter().map(|it| &**it));
        Err(Complaint::new(format!("the line has no `{missing}`")).with_hint(hint))
    }

    fn time(&mut self) -> Result<Option<Ticks>, Complaint> {
        let Some(timeline) = &mut self.timeline else { return Ok(None) };
        if self.entry.time().is_empty() {
            self.summary.untimed += 1;
            return Ok(None);
        }
        timeline.read(self.entry.time()).map(Some)
    }

    /// A run before its first entry, which is at `time`.
    fn begin(&mut self, time: Option<Ticks>) -> Result<Run, Fault> {
        let set = match self.start {
            Some(set) => set,
            None => {
                let ways = self.memory.explainer.start()?;
                *self.start.insert(self.memory.intern(ways))
            }
        };
        let is_from_zero = self.settings.start.is_none()
            && self.settings.by.is_none()
            && self.timeline.as_ref().is_some_and(Timeline::counts_from_start);
        Ok(Run { set, time: self.started.or(time.filter(|_| is_from_zero).map(|_| 0)) })
    }

    fn backwards(&self) -> Refusal {
        let message =
            format!("the time `{}` lies before an earlier one of this run", self.entry.time());
        let hint = "sort the log by time, or tell its runs apart with `--by`".to_owned();
        (Fault::Impossible(Complaint::new(message).with_hint(hint)), Vec::new())
    }

    /// Looks at what each run does by itself after its last entry. Each entry has done so before.
    fn settle(&mut self) {
        for set in BTreeSet::from_iter(self.runs.values().map(|run| run.set)) {
            let (ways, explainer) = (self.memory.set(set), &mut self.memory.explainer);
            let doom = explainer.settle(&ways).and_then(|()| explainer.doom(&ways));
            self.summary.doom = self.summary.doom.or(doom.unwrap_or_default());
        }
    }
}
