//! The global declarations: channels, names of values, and variables.

use rustc_hash::FxHashSet;
use veristate_ir::commands::Commands;
use veristate_ir::{Role, SlotId, Storage};
use veristate_model::checked::Value;
use veristate_model::map::{Datum, Entry};

use super::{Writer, status};

use crate::lines::{Lines, wrapped};
use crate::vocabulary::Sort;

impl Writer<'_> {
    pub(super) fn declare(&mut self, commands: &Commands, out: &mut Lines) {
        out.gap();
        out.line("// No time passes while a step on `go` is possible.\nurgent broadcast chan go;");
        out.lines(
            self.has_observers
                .then_some("broadcast chan step;  // any other step, for the observers"),
        );
        out.lines(self.has_start.then_some("broadcast chan begin;"));
        out.lines(self.has_rest.then_some("broadcast chan rest;"));
        out.gap();
        let mut declared = FxHashSet::default();
        for domain in self.printer.vocabulary.domains.values() {
            let symbols = domain.symbols.iter().cloned().zip(0..);
            out.lines(constants(symbols.filter(|it| declared.insert(it.0.clone()))));
        }
        self.declare_status(out);
        out.gap();
        let initial =
            self.frame.initial_state(commands).unwrap_or_else(|| self.frame.program.blank());
        let observed = self.frame.observed();
        out.lines(self.frame.stored().into_iter().filter_map(|slot| self.variable(slot, &initial)));
        if !observed.is_empty() {
            out.gap();
            out.line("// What the last step did.");
            out.lines(observed.iter().filter_map(|&slot| self.variable(slot, &initial)));
            out.gap();
            out.line("void forget_last_step() {");
            let vocabulary = &self.printer.vocabulary;
            let zero = |slot| self.printer.constant(0, vocabulary.sorts[slot]).0;
            out.lines(
                observed.iter().map(|&it| format!("  {} = {};", vocabulary.slots[it], zero(it))),
            );
            out.lines(self.has_rest.then_some("  if (status == resting) status = ok;"));
            out.line("}");
        }
        for (id, queue) in self.frame.program.queues.iter() {
            let first = &self.frame.program.slots[queue.first];
            if first.storage == Storage::Stored {
                self.arrays[id].declare_functions(queue, &format!("int[0,{}]", first.high), out);
            }
        }
        self.clocks.declare(out);
        out.gap();
        out.line(self.functions.text());
    }

    fn declare_status(&mut self, out: &mut Lines) {
        let statuses = self.statuses();
        let Some(values) = constants(statuses.iter().map(|it| status(it.0)).zip(0..)) else {
            return;
        };
        let first = if self.has_start { "starting_up" } else { "ok" };
        out.gap();
        out.line(format!("{values}\nint[0,{}] status = {first};", statuses.len() - 1));
        for (value, (_, meaning)) in (0..).zip(statuses) {
            let (variable, value) = ("status".to_owned(), Datum::Number(value));
            self.map.entries.extend(meaning.map(|meaning| Entry::When {
                variable,
                value,
                meaning,
            }));
        }
    }

    /// `None` for the later places of a queue, which are declared with its first.
    fn variable(&self, slot: SlotId, initial: &[Value]) -> Option<String> {
        let (program, vocabulary) = (&self.frame.program, &self.printer.vocabulary);
        let (declared, name) = (&program.slots[slot], &vocabulary.slots[slot]);
        let value =
            |it: SlotId| self.printer.constant(initial[it.0 as usize], vocabulary.sorts[it]).0;
        let ty = match vocabulary.sorts[slot] {
            Sort::Truth => "bool".to_owned(),
            _ => format!("int[{},{}]", declared.low, declared.high),
        };
        let Role::Queued(queue) = declared.role else {
            return Some(format!("{ty} {name} = {};", value(slot)));
        };
        let (array, queue) = (&self.arrays[queue].name, &program.queues[queue]);
        let values = wrapped(queue.slots().map(value), ", ", "  ");
        (slot == queue.first).then(|| format!("{ty} {array}[{}] = {{{values}}};", queue.capacity))
    }
}

fn constants(all: impl Iterator<Item = (String, Value)>) -> Option<String> {
    let all = wrapped(all.map(|(name, value)| format!("{name} = {value}")), ", ", "  ");
    (!all.is_empty()).then(|| format!("const int {all};"))
}
