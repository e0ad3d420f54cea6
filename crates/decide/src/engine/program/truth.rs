//! The truth of conditions at many states, by machine code that never refers a state back.
//!
//! Each condition is compiled as if it were a rule: it has a successor just where it is true.

use std::sync::OnceLock;

use veristate_ir::ConditionId;
use veristate_jit::{Bare, BareRunner, Compiler, Ended, Output, Task};
use veristate_search::{States, Successors};

use super::Executable;
use crate::Engine;

/// Conditions are interpreted at so many states first.
const WARM_UP: usize = 2000;

/// What the threads share.
pub(super) struct TruthCode<'a> {
    executable: &'a Executable,
    conditions: Vec<ConditionId>,
    words: usize,
    code: OnceLock<Option<Vec<Bare>>>,
}

pub(super) struct Evaluator<'a> {
    shared: &'a TruthCode<'a>,
    interpreted: usize,
    runners: Option<Vec<BareRunner<'a>>>,
    where_true: Successors,
    failed: Vec<bool>,
}

impl<'a> TruthCode<'a> {
    /// For states of so many `words`.
    pub fn new(executable: &'a Executable, conditions: &[ConditionId], words: usize) -> Self {
        Self { executable, conditions: conditions.to_vec(), words, code: OnceLock::new() }
    }

    pub fn evaluator(&'a self) -> Evaluator<'a> {
        let where_true = Successors::new(self.words);
        Evaluator { shared: self, interpreted: 0, runners: None, where_true, failed: Vec::new() }
    }

    /// `None` where there can be no machine code.
    fn compile(&self) -> Option<Vec<Bare>> {
        let Executable { program, layout, .. } = self.executable;
        if self.words > layout.all_words {
            return None;
        }
        let compiler = Compiler::new(program, layout).ok()?;
        let compile = |&id: &ConditionId| {
            let procedures = vec![program.conditions[id].procedure];
            let watched = vec![false; layout.parts.len()];
            let task = Task { procedures, are_rules: true, words: self.words, watched };
            Bare::compile(&compiler, &task).ok()
        };
        self.conditions.iter().map(compile).collect()
    }
}

impl Evaluator<'_> {
    /// Calls `note` with the position of a state, that of a condition which holds or fails there, and
    /// whether it fails. False if there is no machine code yet, and nothing was done.
    pub fn evaluate(&mut self, states: &States, mut note: impl FnMut(usize, usize, bool)) -> bool {
        let shared = self.shared;
        let is_due = match shared.executable.engine {
            Engine::Auto => self.interpreted >= WARM_UP,
            engine => engine == Engine::Compiled,
        };
        if is_due && self.runners.is_none() {
            let code = shared.code.get_or_init(|| shared.compile()).as_ref();
            self.runners = code.map(|code| code.iter().map(Bare::runner).collect());
        }
        let Some(runners) = &mut self.runners else {
            self.interpreted += states.len();
            return false;
        };
        let (copies, sources) = (self.where_true.states.words_mut(), &mut self.where_true.sources);
        for (position, runner) in runners.iter_mut().enumerate() {
            copies.clear();
            copies.reserve(states.words().len());
            sources.clear();
            sources.reserve(states.len());
            self.failed.clear();
            self.failed.resize(states.len(), false);
            let output = Output { states: copies, sources, failed: &mut self.failed };
            let ended = runner.run(states.words(), 0, output);
            assert_eq!(ended, Ended::Done, "a condition has one way, and no alarm is armed");
            sources.iter().for_each(|&at| note(at as usize, position, false));
            if self.failed.iter().fold(false, |any, &it| any | it) {
                let failing = (0..states.len()).filter(|&at| self.failed[at]);
                failing.for_each(|at| note(at, position, true));
            }
        }
        true
    }
}
