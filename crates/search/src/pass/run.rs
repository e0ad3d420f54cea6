//! Takes a first pass from level to level, alone or as one of several members.
//!
//! Goals are numbered by each process as it meets them. So only their witnesses are sent or saved,
//! and whoever gets a witness expands it to raise the goals again.

use std::collections::BTreeMap;

use super::{AfterError, FirstPass, Raised, Tally, Witness};
use crate::explore::{Crew, Explorer};
use crate::keys::Dictionary;
use crate::{Checkpoints, GoalId, GoalSet, Limits, NextState, Records, Site, States, Stop};

const SAMPLE_STATES: usize = 1 << 14;
const SAMPLE_WORDS: usize = 1 << 17;

pub(crate) struct Pass<'c, 's> {
    site: Site<'s>,
    words: usize,
    explorer: Explorer<'c, 's>,
    census: Census,
    raised: BTreeMap<GoalId, Raised>,
    is_error: &'c dyn Fn(GoalId) -> bool,
    states_at_first_error: Option<u64>,
    resumed: Option<u64>,
}

/// Sums over all members.
#[derive(Default)]
struct Census {
    states: u64,
    steps: u64,
    has_more: bool,
    is_due: bool,
}

impl Pass<'_, '_> {
    pub fn run(
        site: Site,
        space: &dyn NextState,
        limits: &Limits,
        after_error: AfterError,
        is_error: &dyn Fn(GoalId) -> bool,
        is_enough: &mut dyn FnMut(Tally) -> bool,
    ) -> FirstPass {
        let dictionary = Dictionary::new(space.shape(), space.reduction().is_some());
        let mut crew = Crew::new(space, &dictionary, *limits).among(site.peers);
        let mut pass = Pass {
            site,
            words: space.shape().words,
            explorer: Explorer::new(&mut crew, GoalSet::default()),
            census: Census::default(),
            raised: BTreeMap::new(),
            is_error,
            states_at_first_error: None,
            resumed: None,
        };
        let stopped = pass.levels(after_error, is_enough).err();
        let Pass { explorer, raised, census: Census { states, steps, .. }, words, resumed, .. } =
            pass;
        let depth = explorer.depth;
        let sample = match stopped {
            Some(_) => explorer.sample(SAMPLE_STATES.min(SAMPLE_WORDS / words + 1)),
            None => States::new(words),
        };
        FirstPass { states, steps, depth, stopped, raised, sample, resumed }
    }

    fn levels(
        &mut self,
        after_error: AfterError,
        is_enough: &mut dyn FnMut(Tally) -> bool,
    ) -> Result<(), Stop> {
        let peers = self.site.peers;
        let mut is_well = self.begin();
        while self.census.has_more && is_well.is_ok() {
            if let Some(checkpoints) = self.site.checkpoints.filter(|_| self.census.is_due) {
                self.save(checkpoints)?;
            }
            let (states, depth) = (self.census.states, self.explorer.depth);
            let ends = self
                .states_at_first_error
                .is_some_and(|then| after_error.has_had_enough(states - then))
                || is_enough(Tally { states, depth, raised: &self.raised });
            peers.agree(if ends { Err(Stop::Error) } else { Ok(()) })?;
            let advanced = self.explorer.advance();
            let counted = self.count(depth);
            is_well = advanced.and(counted);
        }
        is_well
    }

    fn begin(&mut self) -> Result<(), Stop> {
        let saved = self.site.checkpoints.map(Checkpoints::load).transpose()?.flatten();
        let is_resumed = saved.is_some();
        let begun = match saved {
            Some(records) => self.resume(records),
            None => self.explorer.start(),
        };
        let begun = self.site.peers.agree(begun);
        let counted = self.count(0);
        self.resumed = is_resumed.then_some(self.census.states);
        begun?.into_iter().for_each(|goal| self.settle(goal, Raised::AtStart));
        counted
    }

    /// Takes the census, and settles the goals that any member has raised at `level`.
    fn count(&mut self, level: usize) -> Result<(), Stop> {
        let Self { explorer, site: Site { peers, checkpoints }, .. } = self;
        let mut raised = explorer.take_raised();
        let is_due = checkpoints.is_some_and(Checkpoints::is_due);
        let mut own =
            vec![explorer.states(), explorer.steps(), (!explorer.is_done()).into(), is_due.into()];
        own.extend(raised.values().flatten());
        let mut result = peers.gather(own).map(|all| {
            let sum = |at: usize| all.iter().map(|words| words[at]).sum::<u64>();
            self.census =
                Census { states: sum(0), steps: sum(1), has_more: sum(2) > 0, is_due: sum(3) > 0 };
            Vec::from_iter(all.iter().flat_map(|words| &words[4..]).copied())
        });
        if let Ok(witnesses) = &result
            && peers.count() > 1
            && !witnesses.is_empty()
        {
            let revisited = explorer.revisit(&States::listing(self.words, witnesses));
            raised.append(&mut explorer.take_raised());
            result = peers.agree(revisited).and(result);
        }
        self.settle_at(level, raised);
        result.map(drop)
    }

    fn settle_at(&mut self, level: usize, raised: BTreeMap<GoalId, Vec<u64>>) {
        for (goal, state) in raised {
            self.settle(goal, Raised::At(Witness { level, state }));
        }
    }

    fn settle(&mut self, goal: GoalId, raised: Raised) {
        self.explorer.settled.insert(goal);
        self.raised.insert(goal, raised);
        if (self.is_error)(goal) {
            self.states_at_first_error.get_or_insert(self.census.states);
        }
    }

    fn save(&mut self, checkpoints: &dyn Checkpoints) -> Result<(), Stop> {
        let Self { explorer, raised, .. } = self;
        let depth = explorer.depth;
        let mut figures = vec![depth as u64, explorer.states(), explorer.steps()];
        figures.extend(self.states_at_first_error);
        let witnesses = Witness::to_words(raised.values().filter_map(|it| match it {
            Raised::AtStart => None,
            Raised::At(witness) => Some(witness),
        }));
        checkpoints.save(depth, &mut [figures, witnesses].into_iter().chain(explorer.records()))
    }

    /// Returns the goals that are raised at the start.
    fn resume(&mut self, mut records: Records) -> Result<Vec<GoalId>, Stop> {
        let mut record = || records.next().expect("a checkpoint that is cut short fails");
        let (figures, mut witnesses) = (record()?, Witness::from_words(&record()?, self.words));
        let (&sizes, first_error) = figures.split_first_chunk().expect("it was saved so");
        self.explorer.resume(&mut records, sizes)?;
        self.states_at_first_error = first_error.first().copied();
        let (_, at_start) = self.explorer.initial()?;
        at_start.iter().for_each(|&goal| self.explorer.settled.insert(goal));
        witnesses.sort_by_key(|witness| witness.level);
        for level in witnesses.chunk_by(|a, b| a.level == b.level) {
            let states = Vec::from_iter(level.iter().flat_map(|it| &it.state).copied());
            self.explorer.revisit(&States::listing(self.words, &states))?;
            let raised = self.explorer.take_raised();
            self.settle_at(level[0].level, raised);
        }
        Ok(at_start)
    }
}
