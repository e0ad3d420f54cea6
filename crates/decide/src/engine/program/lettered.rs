//! The space of a step program, with the letter of each step.

use std::cmp::Ordering;

use veristate_ir::{ConditionId, Stepper};
use veristate_model::checked::CheckedModel;
use veristate_search::{
    GoalSet, Group, GroupId, Limits, NextState, PartId, Shape, States, Stop, Successors, Worker,
};

use super::groups::{Groups, parts_of};
use super::{Executable, ProgramSpace, Runner};
use crate::engine::{Goals, Letter, Lettered};

impl Executable {
    pub fn lettered<'a>(&'a self, model: &CheckedModel, conditions: &[usize]) -> Lettered<'a> {
        let is_of_state = |&it: &usize| !self.program.conditions[ConditionId(it as u32)].on_step;
        let is_by_state = !conditions.is_empty()
            && conditions.iter().all(is_of_state)
            && self.transcripts.words() == 0;
        let space = self.lettered_space(model, conditions, is_by_state);
        Lettered {
            is_by_state,
            actors: space.steps.groups.actors.iter().copied().chain([None]).collect(),
            states: Box::new(space),
            letter_words: Letter::words(conditions.len()) + self.transcripts.words(),
            instant_expiries: 0..0,
            progress: None,
        }
    }

    /// If `is_by_state`, the steps of objects come with a blank letter.
    pub(super) fn lettered_space(
        &self,
        model: &CheckedModel,
        conditions: &[usize],
        is_by_state: bool,
    ) -> LetteredSpace<'_> {
        let Executable { program, layout, transcripts, .. } = self;
        let conditions: Vec<_> = conditions.iter().map(|&it| ConditionId(it as u32)).collect();
        let asks_of_steps = conditions.iter().any(|&id| program.conditions[id].on_step);
        let words = if asks_of_steps { layout.all_words } else { layout.state_words };
        let groups = Groups::of_steps(self, model, words);

        let letter_words = Letter::words(conditions.len()) + transcripts.words();
        let mut shape = Shape { words: layout.state_words + letter_words, ..groups.shape.clone() };
        shape.parts.extend(Letter::parts(conditions.len(), layout.state_words));
        shape.parts.extend(transcripts.part(shape.words));
        shape.groups.push(Group { tier: u8::MAX, ..Group::default() });
        let procedures = conditions.iter().map(|&id| program.conditions[id].procedure);
        let mut asked = parts_of(program, layout, procedures);
        asked.extend((layout.parts.len()..shape.parts.len()).map(|it| PartId(it as u32)));
        let first = if is_by_state { shape.groups.len() - 1 } else { 0 };
        for group in &mut shape.groups[first..] {
            group.parts.retain(|part| !asked.contains(part));
            group.rare_parts.retain(|part| !asked.contains(part));
            group.parts.extend(&asked);
        }
        LetteredSpace {
            #[cfg(feature = "jit")]
            code: super::truth::TruthCode::new(self, &conditions, groups.shape.words),
            steps: ProgramSpace::new(self, Goals::none(), Box::new(|_| Vec::new()), groups),
            shape,
            conditions,
            is_by_state,
        }
    }
}

pub(super) struct LetteredSpace<'a> {
    /// Its states have the words of the observed slots too, if a condition reads those.
    pub steps: ProgramSpace<'a>,
    shape: Shape,
    conditions: Vec<ConditionId>,
    is_by_state: bool,
    #[cfg(feature = "jit")]
    code: super::truth::TruthCode<'a>,
}

impl LetteredSpace<'_> {
    fn letterer<'a>(&'a self, limits: Limits<'a>) -> Letterer<'a> {
        let (executable, words) = (self.steps.executable, self.steps.shape().words);
        Letterer {
            space: self,
            worker: self.steps.worker(limits),
            stepper: Stepper::new(&executable.program, executable.runner(), false),
            #[cfg(feature = "jit")]
            evaluator: self.code.evaluator(),
            sources: States::new(words),
            made: Successors::new(words),
        }
    }
}

impl NextState for LetteredSpace<'_> {
    fn shape(&self) -> &Shape {
        &self.shape
    }

    fn initial(&self, limits: &Limits, into: &mut Successors) -> Result<(), Stop> {
        let mut letterer = self.letterer(*limits);
        self.steps.initial(limits, &mut letterer.made)?;
        letterer.pass_on(into, !self.is_by_state);
        Ok(())
    }

    fn worker<'a>(&'a self, limits: Limits<'a>) -> Box<dyn Worker + 'a> {
        Box::new(self.letterer(limits))
    }

    fn compare(&self, left: &[u64], right: &[u64]) -> Ordering {
        left.cmp(right)
    }
}

struct Letterer<'a> {
    space: &'a LetteredSpace<'a>,
    worker: Box<dyn Worker + 'a>,
    stepper: Stepper<'a, Runner<'a>>,
    #[cfg(feature = "jit")]
    evaluator: super::truth::Evaluator<'a>,
    sources: States,
    made: Successors,
}

impl Worker for Letterer<'_> {
    fn expand(
        &mut self,
        group: GroupId,
        from: &States,
        _: &GoalSet,
        into: &mut Successors,
    ) -> Result<(), Stop> {
        let steps = &self.space.steps;
        self.sources.clear();
        self.sources.extend_with_prefixes(from, steps.executable.layout.state_words);
        self.made.clear();
        let is_step = (group.0 as usize) < steps.shape().groups.len();
        if is_step {
            self.worker.expand(group, &self.sources, &GoalSet::all(), &mut self.made)?;
        } else {
            self.made.states.clone_from(&self.sources);
            self.made.sources.extend(0..from.len() as u32);
        }
        self.pass_on(into, !is_step || !self.space.is_by_state);
        Ok(())
    }
}

impl Letterer<'_> {
    /// Adds the steps that were made, each with its letter or a blank one.
    fn pass_on(&mut self, into: &mut Successors, with_letters: bool) {
        let LetteredSpace { steps, shape, conditions, .. } = self.space;
        let Executable { program, layout, .. } = steps.executable;
        let (made, first) = (&self.made, into.states.words().len());
        into.states.extend_with_prefixes(&made.states, layout.state_words);
        into.sources.extend(&made.sources);
        into.failed.extend(&made.failed);
        into.touched.extend(&made.touched);
        if !with_letters {
            return;
        }
        let lettered = &mut into.states.words_mut()[first..];
        if steps.groups.transcribes {
            for (own, state) in lettered.chunks_exact_mut(shape.words).zip(made.states.iter()) {
                own[shape.words - 1] = state[state.len() - 1];
            }
        }
        let mut note = |step: usize, position: usize, fails: bool| {
            let letter = &mut lettered[step * shape.words + layout.state_words..];
            Letter::note(letter, position, fails);
        };
        #[cfg(feature = "jit")]
        if self.evaluator.evaluate(&made.states, &mut note) {
            return;
        }
        for (step, state) in made.states.iter().enumerate().filter(|_| !conditions.is_empty()) {
            let slots = layout.unpack(state);
            for (position, &id) in conditions.iter().enumerate() {
                match self.stepper.holds(program.conditions[id], &slots) {
                    Ok(false) => {}
                    answer => note(step, position, answer.is_err()),
                }
            }
        }
    }
}
