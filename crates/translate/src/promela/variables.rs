//! The variables of a Promela text: how they are declared, shown and reset.

use std::collections::{BTreeMap, BTreeSet};

use veristate_ir::{Footprint, Role, Run, SlotId, Storage};
use veristate_model::checked::Value;

use super::{Claims, Writer};
use crate::frame::Frame;
use crate::lines::{Lines, wrapped};
use crate::vocabulary::{Sort, Vocabulary};
use crate::words::comment;

/// How many values one `printf` shows.
const SHOWN_AT_ONCE: usize = 6;

pub(super) struct Variables {
    /// Each variable or array that holds slots, with its name.
    runs: Vec<(String, Run)>,
    /// Those that a step uses on its way, each with its range and its length. They are 0 between steps.
    scratch: BTreeMap<String, ((Value, Value), usize)>,
}

impl Variables {
    /// Renames the slots that lie in arrays.
    pub fn new(frame: &Frame, vocabulary: &mut Vocabulary, is_sequential: bool) -> Self {
        let program = &frame.program;
        let indexed = Footprint::of(program, program.procedures.ids());
        let queues = program.queues.ids().map(|it| Run::of_queue(program, it));
        let follows: BTreeSet<_> =
            indexed.runs().chain(queues).flat_map(|it| it.slots().skip(1)).collect();
        let mut runs: Vec<(String, Run)> = Vec::new();
        for (id, slot) in program.slots.iter() {
            let own = vocabulary.slots[id].clone();
            let is_array =
                follows.contains(&SlotId(id.0 + 1)) || matches!(slot.role, Role::Queued(_));
            let name = match runs.last_mut().filter(|_| follows.contains(&id)) {
                Some((name, run)) => {
                    vocabulary.slots[id] = format!("{name}[{}]", run.length);
                    run.length += 1;
                    continue;
                }
                None if is_array => own.trim_end_matches(|it: char| it.is_ascii_digit()),
                None => &own,
            };
            // A bare name could be a macro of C.
            let name = match slot.owner {
                None => vocabulary.names.fresh(&format!("shared {name}")),
                Some(_) if is_array => vocabulary.names.fresh(name),
                Some(_) => own,
            };
            vocabulary.slots[id] = if is_array { format!("{name}[0]") } else { name.clone() };
            runs.push((name, Run { first: id, length: 1 }));
        }
        runs.retain(|(_, run)| {
            is_sequential || program.slots[run.first].storage != Storage::Transient
        });
        Self { runs, scratch: BTreeMap::new() }
    }

    /// It gets wider and longer if it is there already.
    pub fn add_scratch(&mut self, name: String, (low, high): (Value, Value), length: usize) {
        let (range, known) = self.scratch.entry(name).or_default();
        (*range, *known) = ((low.min(range.0), high.max(range.1)), length.max(*known));
    }

    /// At most how many bytes they take.
    pub fn bytes(&self) -> usize {
        let slots = self.runs.iter().map(|(_, run)| run.length as usize);
        4 * slots.chain(self.scratch.values().map(|it| it.1)).sum::<usize>()
    }
}

impl Writer<'_> {
    pub(super) fn declarations(&self, claims: &Claims, out: &mut Lines) {
        let vocabulary = &self.printer.vocabulary;
        out.lines(
            vocabulary
                .all_symbols()
                .iter()
                .map(|(symbol, value)| format!("#define {symbol} {value}")),
        );
        let mut last_owner = None;
        for (name, run) in &self.variables.runs {
            let slot = &self.frame.program.slots[run.first];
            if last_owner.replace(slot.owner) != Some(slot.owner) {
                out.gap();
                let owner = slot.owner.map(|it| &self.frame.model.objects[it]);
                out.lines(owner.map(|it| {
                    format!("/* {} */", comment(&format!("{}: {}", it.name, it.machine)))
                }));
            }
            let ranges =
                run.slots().map(|it| &self.frame.program.slots[it]).map(|it| (it.low, it.high));
            let range =
                ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).expect("a run has a slot");
            let ty =
                if vocabulary.sorts[run.first] == Sort::Truth { "bool" } else { type_of(range) };
            let values: Vec<_> = run.slots().map(|it| self.first_value(it)).collect();
            let value = match values.iter().all(|it| *it == values[0]) {
                true => values[0].clone(),
                false => format!("{{ {} }}", values.join(", ")),
            };
            match vocabulary.slots[run.first] == *name {
                true => out.line(format!("{ty} {name} = {value};")),
                false => out.line(format!("{ty} {name}[{}] = {value};", run.length)),
            }
        }
        out.gap();
        out.lines(self.initial.is_none().then_some("bool started;"));
        out.lines(
            self.may_fail
                .then_some("bool failed;  /* This way through a step leads to no state. */"),
        );
        out.lines(self.variables.scratch.iter().map(|(name, &(range, length))| match length {
            1 => format!("{} {name};", type_of(range)),
            _ => format!("{} {name}[{length}];", type_of(range)),
        }));
        let flags = self.violations.iter().chain(claims.assertions.iter().map(|it| &it.flag));
        out.lines(flags.map(|flag| format!("hidden byte {flag};")));
        if !self.temporaries.is_empty() {
            out.line(format!("hidden int {};", wrapped(&self.temporaries, ", ", "    ")));
        }
        self.declare_propositions(claims, out);
    }

    fn first_value(&self, slot: SlotId) -> String {
        let first = self.initial.as_ref().map(|it| it[slot.0 as usize]);
        let value = first.unwrap_or(self.frame.program.slots[slot].initial);
        self.printer.constant(value, self.printer.vocabulary.sorts[slot]).0
    }

    /// The statements that bring back the first state.
    pub(super) fn resets(&self) -> Vec<String> {
        let slots = self.variables.runs.iter().flat_map(|(_, run)| run.slots());
        slots
            .map(|it| format!("{} = {}", self.printer.vocabulary.slots[it], self.first_value(it)))
            .collect()
    }

    /// The statements that print the state on one line.
    pub(super) fn prints(&self) -> Vec<String> {
        let is_shown = |&it: &SlotId| {
            matches!(
                self.frame.program.slots[it].role,
                Role::Variable(_) | Role::Region(_) | Role::Queued(_)
            )
        };
        let shown = self.frame.stored().into_iter().filter(is_shown);
        let names: Vec<_> = shown.map(|it| self.printer.vocabulary.slots[it].as_str()).collect();
        let values = names.chunks(SHOWN_AT_ONCE).map(|names| {
            let format: String = names.iter().map(|name| format!(" {name}=%d")).collect();
            format!("printf(\"{format}\",\n       {})", names.join(", "))
        });
        let [first, last] = ["state:", "\\n"].map(|it| format!("printf(\"{it}\")"));
        [first].into_iter().chain(values).chain([last]).collect()
    }
}

fn type_of(range: (Value, Value)) -> &'static str {
    match range {
        (0.., ..=1) => "bit",
        (0.., ..=255) => "byte",
        (-32_768.., ..=32_767) => "short",
        _ => "int",
    }
}
