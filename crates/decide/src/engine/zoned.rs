//! The zone graph of an engine, as an engine. A packed state has the number of a zone after it.
//!
//! Its runs are just those of the timed model, so all that asks about runs can take it for an untimed
//! one. What can follow a state is another matter: a step may be open to only a part of its zone.

use veristate_model::checked::{CheckedModel, ObjectId, VertexId};
use veristate_model::run::Snapshot;
use veristate_search::{GoalSet, GroupId, Limits, States, Stop};
use veristate_zones::{Frame, Location, Numbering, TimedSystem, TimedWorker, ZoneGraph};

use super::{
    Backend, Cast, Goal, Goals, Grouping, Letter, Lettered, Move, Space, Stepper, Telling,
    Transcripts,
};

pub struct Zoned<'a> {
    inner: &'a dyn Backend,
    cast: Cast,
    numbering: Numbering,
    /// Tells a stepper how time passes in each state.
    system: Box<dyn TimedSystem + 'a>,
}

impl<'a> Zoned<'a> {
    pub fn new(model: &CheckedModel, inner: &'a dyn Backend) -> Self {
        let system = inner.timed(Telling::Goals(Goals::none()));
        Self { inner, cast: Cast::of(model), numbering: Numbering::default(), system }
    }
}

impl Backend for Zoned<'_> {
    fn space<'a>(&'a self, goals: &'a Goals<'a>, _: Grouping) -> Space<'a> {
        let (system, actors) = (self.inner.timed(Telling::Goals(goals)), self.cast.actors());
        Space { states: Box::new(ZoneGraph::new(system, actors.len(), 0, &self.numbering)), actors }
    }

    fn lettered<'a>(&'a self, conditions: &'a [usize]) -> Lettered<'a> {
        let actors = self.cast.actors();
        let letter_words = Letter::words(conditions.len()) + self.transcripts().words();
        let system = self.inner.timed(Telling::Letters(conditions));
        let system = Box::new(StayingForEver { system, stay: self.cast.stay() });
        Lettered {
            states: Box::new(ZoneGraph::new(system, actors.len(), letter_words, &self.numbering)),
            letter_words,
            is_by_state: false,
            actors,
            instant_expiries: self.cast.instant_expiries(),
            progress: Some(Box::new(|state| self.numbering.is_tick(split(state).1))),
        }
    }

    fn timed<'a>(&'a self, telling: Telling<'a>) -> Box<dyn TimedSystem + 'a> {
        self.inner.timed(telling)
    }

    fn transcripts(&self) -> &Transcripts {
        self.inner.transcripts()
    }

    fn stepper(&self) -> Box<dyn Stepper + '_> {
        Box::new(ZonedStepper { zoned: self, inner: self.inner.stepper() })
    }
}

fn split(state: &[u64]) -> (&[u64], u64) {
    let (&zone, location) = state.split_last().expect("a state has its zone");
    (location, zone)
}

struct ZonedStepper<'a> {
    zoned: &'a Zoned<'a>,
    inner: Box<dyn Stepper + 'a>,
}

impl Stepper for ZonedStepper<'_> {
    fn moves(&mut self, from: Option<&[u64]>, limits: &Limits) -> Result<Vec<Move>, Stop> {
        let Zoned { numbering, system, .. } = self.zoned;
        let mut worker = system.worker(*limits);
        let mut frame = |state: &[u64]| -> Result<Frame, Stop> {
            Ok(worker.locations(&States::of(state), &GoalSet::all())?.remove(0).frame)
        };
        let (location, zone) = from.map(split).unzip();
        let zone = zone.unwrap_or(Numbering::START);
        let source = location.map(&mut frame).transpose()?.unwrap_or_default();
        let mut moves = self.inner.moves(location, limits)?;
        moves.retain(|step| numbering.passes(zone, &source, step.timing.guard));
        for Move { outcome, timing, .. } in &mut moves {
            if let Ok(target) = outcome {
                let to = frame(target)?;
                target.extend(numbering.after(zone, &source, [(&*timing, &to)]));
            }
        }
        Ok(moves)
    }

    fn conditions(&mut self, state: &[u64]) -> Vec<Goal> {
        self.inner.conditions(split(state).0)
    }

    fn blocked(&self, state: &[u64], object: ObjectId) -> Vec<VertexId> {
        self.inner.blocked(split(state).0, object)
    }

    fn snapshot(&self, state: &[u64]) -> Snapshot {
        self.inner.snapshot(split(state).0)
    }
}

/// A lettered system, or its worker, with a stay only where it can last for ever.
struct StayingForEver<S> {
    system: S,
    stay: GroupId,
}

impl TimedSystem for StayingForEver<Box<dyn TimedSystem + '_>> {
    fn words(&self) -> usize {
        self.system.words()
    }

    fn worker<'a>(&'a self, limits: Limits<'a>) -> Box<dyn TimedWorker + 'a> {
        Box::new(StayingForEver { system: self.system.worker(limits), stay: self.stay })
    }
}

impl TimedWorker for StayingForEver<Box<dyn TimedWorker + '_>> {
    fn start(&mut self) -> Result<Location, Stop> {
        self.system.start()
    }

    fn locations(&mut self, from: &States, settled: &GoalSet) -> Result<Vec<Location>, Stop> {
        let mut locations = self.system.locations(from, settled)?;
        for Location { frame, steps, .. } in &mut locations {
            steps.pop_if(|step| step.group == self.stay && !frame.may_stay());
        }
        Ok(locations)
    }
}
