//! The module of the model's own commands, with a variable for each slot.

use veristate_ir::commands::{Command, Commands};
use veristate_model::map::{Datum, Entry, Meaning};

use super::{Guarded, Variable, Writer, status};
use crate::printer::Level;
use crate::vocabulary::Sort;

impl Writer<'_> {
    pub(super) fn take_commands(&mut self, commands: &Commands) {
        let initial = self.frame.initial_state(commands);
        let start = if initial.is_some() { &[][..] } else { &commands.start };
        let all = || start.iter().chain(&commands.steps);
        self.has_start = initial.is_none();
        self.violations = Command::checks_broken_by(all());
        self.map = self.printer.vocabulary.map(&self.frame, false);
        self.begin(all().flat_map(Command::terms).collect());

        let initial = initial.unwrap_or_else(|| self.frame.program.blank());
        for slot in self.frame.stored().into_iter().chain(self.frame.observed()) {
            let sort = self.printer.vocabulary.sorts[slot];
            self.variables
                .push(self.slot(slot, self.printer.constant(initial[slot.0 as usize], sort).0));
        }
        if self.has_status() {
            self.add_status();
        }
        for (position, command) in all().enumerate() {
            let guarded = self.guarded(command, position < start.len());
            self.add_step(guarded, command);
        }
    }

    fn add_status(&mut self) {
        let value = if self.has_start { "starting" } else { "ok" }.to_owned();
        self.variables.push(Variable { name: "status".to_owned(), ty: "Status".to_owned(), value });
        let start = self.has_start.then_some(("starting", Meaning::Start));
        let broken =
            self.violations.iter().map(|&it| (it, Meaning::Violation(Some(it.to_owned()))));
        self.map.entries.extend(start.into_iter().chain(broken).map(|(value, meaning)| {
            Entry::When {
                variable: "status".to_owned(),
                value: Datum::Symbol(status(value).into()),
                meaning,
            }
        }));
    }

    fn guarded(&mut self, command: &Command, is_start: bool) -> Guarded {
        let title = self.frame.command_title(command);
        let mut guarded = Guarded::new(self.printer.vocabulary.names.fresh(&title));
        self.printer.prefix = format!("{title} value");
        for &choice in &command.choices {
            guarded.choices.push(format!(
                "{}: [0..{}]",
                self.printer.choice(choice),
                choice.count - 1
            ));
        }
        let before = if is_start { "status = starting" } else { "status = ok" };
        guarded.guard.extend(self.has_status().then(|| before.to_owned()));
        for fact in self.frame.terms.conjuncts(command.guard) {
            guarded.guard.push(self.say(fact, Sort::Truth).at(Level::Comparison));
        }
        match &command.outcome {
            Ok(update) => {
                for &(slot, value) in update.slots.iter().chain(&update.observed) {
                    let value = self.say(value, self.printer.vocabulary.sorts[slot]).at(Level::Sum);
                    guarded
                        .assignments
                        .push(format!("{}' = {value}", self.printer.vocabulary.slots[slot]));
                }
                guarded.assignments.extend(self.forget(&update.observed));
                guarded.assignments.extend(is_start.then(|| "status' = ok".to_owned()));
            }
            Err(violation) => {
                guarded.assignments.push(format!("status' = {}", status(violation.check())))
            }
        }
        guarded
    }
}
