//! The bare form: successors of a batch, and nothing else.

use crate::batch::{Batch, ended};
use crate::frame::{Cell, Frame, FrameMap};
use crate::module::{Code, Form, Module};
use crate::{Alarm, Compiler, Task, Unavailable};

type Entry = unsafe extern "C" fn(*mut u64, *const u64, *mut u64, *mut u32) -> i64;

pub struct Bare {
    map: FrameMap,
    entry: Entry,
    words: usize,
    alarms: Vec<Alarm>,
    _code: Code,
}

impl Bare {
    pub fn compile(compiler: &Compiler, task: &Task) -> Result<Self, Unavailable> {
        assert!([compiler.layout.state_words, compiler.layout.all_words].contains(&task.words));
        let mut module = Module::new(compiler, Form::Bare, task.watched.clone());
        let function = module.declare(4);
        module.define(function, |emitter| Batch::emit(emitter, task))?;
        let (code, addresses, alarms) = module.finish(&[function])?;
        // SAFETY: the function was declared with four words in and one out, in the C convention.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(addresses[0]) };
        Ok(Self { map: compiler.frame.clone(), entry, words: task.words, alarms, _code: code })
    }

    /// What one thread needs to run the code. No alarm is armed at first.
    pub fn runner(&self) -> BareRunner<'_> {
        BareRunner { bare: self, frame: Frame::new(&self.map, self.alarms.len()) }
    }
}

pub struct BareRunner<'b> {
    bare: &'b Bare,
    frame: Frame<'b>,
}

pub struct Output<'o> {
    /// Successors are appended to these two, as far as their capacities go.
    pub states: &'o mut Vec<u64>,
    pub sources: &'o mut Vec<u32>,
    /// One for each state, set if it has a step that fails.
    pub failed: &'o mut [bool],
}

/// The states before the position are finished, and the one there has no successors in the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ended {
    Done,
    /// An alarm went off, a step paused, or there are very many choices.
    Referred(usize),
    /// The output has no more room.
    Full(usize),
}

impl BareRunner<'_> {
    pub fn arm(&mut self, mut is_armed: impl FnMut(Alarm) -> bool) {
        for (flag, &alarm) in self.frame.armed().iter_mut().zip(&self.bare.alarms) {
            *flag = is_armed(alarm).into();
        }
    }

    /// Runs the task at each of `states`, from the position `first` on.
    pub fn run(&mut self, states: &[u64], first: usize, output: Output) -> Ended {
        let words = self.bare.words;
        let count = states.len() / words;
        assert_eq!(output.failed.len(), count);
        let (successors, sources) =
            (output.states.spare_capacity_mut(), output.sources.spare_capacity_mut());
        // An earlier run may have stopped in the middle of a way.
        self.frame.words[words..self.bare.map.cells].fill(0);
        for (cell, value) in [
            (Cell::Source, first),
            (Cell::Sources, count),
            (Cell::Written, 0),
            (Cell::Room, sources.len().min(successors.len() / words)),
            (Cell::Failed, output.failed.as_mut_ptr().expose_provenance()),
        ] {
            *self.frame.cell(cell) = value as u64;
        }
        let (frame, successors) = (self.frame.words.as_mut_ptr(), successors.as_mut_ptr().cast());
        // SAFETY: the code lives as long as `bare`. It uses the frame at offsets from the map that made
        // it, with computed ones clamped to their arrays. It reads only the states below `Sources`,
        // stores only 1 in their flags, and writes only the successors and sources below `Room`.
        let status = unsafe {
            (self.bare.entry)(frame, states.as_ptr(), successors, sources.as_mut_ptr().cast())
        };
        let written = *self.frame.cell(Cell::Written) as usize;
        // SAFETY: the code has written that many whole successors and sources, in the spare capacity.
        unsafe {
            output.states.set_len(output.states.len() + written * words);
            output.sources.set_len(output.sources.len() + written);
        }
        let position = *self.frame.cell(Cell::Source) as usize;
        match status {
            ended::REFERRED => Ended::Referred(position),
            ended::FULL => Ended::Full(position),
            _ => Ended::Done,
        }
    }

    /// Calls `visit` with each watched part that was read or written since the last call.
    pub fn take_touched(&mut self, visit: &mut dyn FnMut(u32)) {
        self.frame.take_touched(visit);
    }
}
