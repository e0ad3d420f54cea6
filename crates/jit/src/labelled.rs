//! The labelled form: one way through one procedure at a time, with all its marks.

use rustc_hash::FxHashMap;
use veristate_ir::{End, Executor, Layout, Odometer, Path, ProcedureId};
use veristate_model::checked::Value;

use crate::frame::{Cell, Frame, FrameMap, status};
use crate::host::Host;
use crate::module::{Code, Form, Module};
use crate::{Alarm, Compiler, Unavailable};

type Entry = unsafe extern "C" fn(*mut u64) -> i64;

/// The code of all rules and conditions of a program.
pub struct Labelled {
    layout: Layout,
    map: FrameMap,
    entries: FxHashMap<ProcedureId, Entry>,
    /// The violations, by their numbers.
    alarms: Vec<Alarm>,
    _code: Code,
}

impl Labelled {
    pub fn compile(compiler: &Compiler) -> Result<Self, Unavailable> {
        let mut module =
            Module::new(compiler, Form::Labelled, vec![true; compiler.layout.parts.len()]);
        let rules = compiler.program.rules.values().map(|rule| rule.procedure);
        let conditions = compiler.program.conditions.values().map(|condition| condition.procedure);
        let procedures: Vec<_> = rules.chain(conditions).collect();
        let functions: Vec<_> =
            procedures.iter().map(|&it| module.function_for_whole(it)).collect();
        let (code, addresses, alarms) = module.finish(&functions)?;
        // SAFETY: each function was declared with one word in and one out, in the C convention.
        let entry = |address| unsafe { std::mem::transmute::<*const u8, Entry>(address) };
        let entries = procedures.into_iter().zip(addresses.into_iter().map(entry)).collect();
        Ok(Self {
            layout: compiler.layout.clone(),
            map: compiler.frame.clone(),
            entries,
            alarms,
            _code: code,
        })
    }

    pub fn executor(&self) -> LabelledExecutor<'_> {
        let frame = Frame::new(&self.map, 0);
        LabelledExecutor { labelled: self, frame, host: Host::default(), slots: Vec::new() }
    }
}

pub struct LabelledExecutor<'l> {
    labelled: &'l Labelled,
    frame: Frame<'l>,
    host: Host,
    slots: Vec<Value>,
}

impl Executor for LabelledExecutor<'_> {
    fn run(
        &mut self,
        procedure: ProcedureId,
        slots: &[Value],
        each: &mut dyn FnMut(Path<'_>) -> bool,
    ) {
        let (layout, entry) = (&self.labelled.layout, self.labelled.entries[&procedure]);
        self.host.odometer = Odometer::default();
        loop {
            layout.pack_into(slots, &mut self.frame.words[..layout.all_words]);
            self.host.marks.clear();
            self.host.values.clear();
            *self.frame.cell(Cell::Host) = (&raw mut self.host).expose_provenance() as u64;
            // SAFETY: the code lives as long as `labelled`. It uses the frame at offsets from the map
            // that made it, with computed ones clamped to their arrays, and passes the host, which
            // nothing else uses meanwhile, to the host's own methods.
            let status = unsafe { entry(self.frame.words.as_mut_ptr()) };
            if let Some(end) = self.end(status) {
                self.slots.clear();
                self.slots.extend(layout.values(&self.frame.words[..layout.all_words]));
                if !each(Path {
                    end,
                    slots: &self.slots,
                    marks: &self.host.marks,
                    values: &self.host.values,
                }) {
                    return;
                }
            }
            if !self.host.odometer.advance() {
                return;
            }
        }
    }
}

impl LabelledExecutor<'_> {
    fn end(&self, status: i64) -> Option<End> {
        match status {
            status::DONE | status::RETURNED => Some(End::Done),
            status::NO_STEP => None,
            status::SET_ASIDE => Some(End::Paused),
            failed => match self.labelled.alarms[(failed - status::FAILED) as usize] {
                Alarm::Violation(violation) => Some(End::Failed(violation)),
                other => unreachable!("labelled code numbers only violations, not {other:?}"),
            },
        }
    }

    /// Calls `visit` with each part that was read or written since the last call.
    pub fn take_touched(&mut self, visit: &mut dyn FnMut(u32)) {
        self.frame.take_touched(visit);
    }
}
