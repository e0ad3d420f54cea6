//! A command as one option of its process's `if`.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use veristate_ir::commands::{Choice, Command, Commands, Term, TermId, Terms, Update};
use veristate_ir::{RuleKind, SlotId};

use veristate_model::checked::Value;

use super::{MOST_STATEMENTS, Process, Writer, sequence};
use crate::lines::{WIDTH, wrapped};
use crate::printer::Level;

/// A guard is one expression, in which a macro is copied at each use. A part that would have more
/// operators than this is tested inside the step instead.
const LARGEST_GUARD: usize = 300;

/// Past so many terms in one command, or so many values of the choices in its guard, sequential code
/// is shorter and faster.
const MOST_TERMS: usize = 1_500;
const MOST_TRIES: Value = 1_024;

pub(super) fn suits_spin(commands: &Commands, terms: &Terms) -> bool {
    commands.start.iter().chain(&commands.steps).all(|command| {
        let tries = terms.choices([command.guard]).into_iter().map(|it| it.count);
        tries.fold(1, Value::saturating_mul) <= MOST_TRIES
            && terms.within(command.terms()).len() <= MOST_TERMS
    })
}

impl Writer<'_> {
    /// The macros of the guards, and the options of each process.
    pub(super) fn options(
        &mut self,
        commands: &[Command],
        processes: &[Process],
    ) -> (Vec<String>, Vec<Vec<String>>) {
        let choices: BTreeSet<Choice> = commands.iter().flat_map(|it| it.choices.clone()).collect();
        for choice in choices {
            self.variables.add_scratch(self.printer.choice(choice), (0, choice.count), 1);
        }
        let (terms, mut sizes) = (&self.frame.terms, FxHashMap::default());
        let mut is_plain = |&fact: &TermId| size(terms, fact, &mut sizes) <= LARGEST_GUARD;
        let parted = |it: &Command| terms.conjuncts(it.guard).into_iter().partition(&mut is_plain);
        let (plain, inner): (Vec<Vec<_>>, Vec<Vec<_>>) = commands.iter().map(parted).unzip();
        self.printer.begin(terms, plain.concat());
        let mut guards = Vec::new();
        for (command, facts) in commands.iter().zip(plain) {
            self.printer.prefix = format!("{} if", self.frame.command_title(command));
            let facts =
                facts.into_iter().map(|it| self.printer.truth(terms, it).at(Level::Comparison));
            let is_start = self.frame.program.rules[command.rule].kind == RuleKind::Start;
            guards.push(
                self.initial
                    .is_none()
                    .then(|| if is_start { "!started" } else { "started" }.to_owned())
                    .into_iter()
                    .chain(facts)
                    .collect::<Vec<_>>(),
            );
        }
        let macros = self.printer.take_definitions().into_iter();
        let macros = macros.map(|it| format!("#define {} ({})", it.name, it.text)).collect();
        let mut options = vec![Vec::new(); processes.len()];
        for ((command, guard), inner) in commands.iter().zip(guards).zip(inner) {
            let process = processes.iter().position(|it| it.rules.contains(&command.rule));
            options[process.expect("each rule has a process")]
                .push(self.option(command, guard, inner));
        }
        (macros, options)
    }

    fn option(&mut self, command: &Command, guard: Vec<String>, inner: Vec<TermId>) -> String {
        let guard =
            if guard.is_empty() { "true".to_owned() } else { wrapped(guard, " && ", "       ") };
        let mut text: String =
            self.frame.command_text(command).iter().map(|it| format!("/* {it} */\n")).collect();
        let values = command.terms().skip(1).chain(inner.clone()).collect();
        let statements = self.computed(values, |this, out| this.body(command, inner, out));
        let body = sequence(&statements, "     ");
        let is_short = body.lines().count() <= MOST_STATEMENTS;
        if is_short && command.choices.is_empty() {
            let line = format!(":: d_step {{ {guard} -> {} }}", statements.join("; "));
            return match line.len() <= WIDTH && !line.contains('\n') {
                true => text + &line,
                false => text + &format!(":: d_step {{\n     {guard} ->\n{body}\n   }}"),
            };
        }
        text += &format!(":: {guard} ->\n");
        for &choice in &command.choices {
            text += &format!("   {};\n", pick(&self.printer.choice(choice), choice.count));
        }
        text + &format!("   {}{{\n{body}\n   }}", if is_short { "d_step " } else { "" })
    }

    /// What follows the choices.
    fn body(&mut self, command: &Command, inner: Vec<TermId>, out: &mut Vec<String>) {
        let test = self.frame.terms.all(inner);
        let test = (test != Terms::TRUE).then(|| self.truth(test, out));
        let mut effect = Vec::new();
        match &command.outcome {
            Ok(update) => self.update(update, &mut effect),
            Err(violation) => effect.push(self.failure(violation.check())),
        }
        if self.frame.program.rules[command.rule].kind == RuleKind::Start {
            effect.push("started = true".to_owned());
        }
        if effect.is_empty() {
            effect.push("skip".to_owned());
        }
        match test {
            Some(test) => {
                self.may_fail = true;
                out.push(format!(
                    "if\n:: {test} ->\n{}\n:: else -> failed = true\nfi",
                    sequence(&effect, "   ")
                ));
            }
            None => out.extend(effect),
        }
        out.extend(command.choices.iter().map(|&it| format!("{} = 0", self.printer.choice(it))));
    }

    /// Assignments in an order in which none spoils what a later one reads.
    fn update(&mut self, update: &Update, out: &mut Vec<String>) {
        let mut pending: Vec<(SlotId, String, Vec<SlotId>)> = Vec::new();
        for &(slot, value) in update.observed.iter().chain(&update.slots) {
            let text =
                self.printer.print(&self.frame.terms, value, self.printer.vocabulary.sorts[slot]);
            let mut reads = self.frame.reads([value]);
            reads.retain(|&it| it != slot && text.0.contains(&self.printer.vocabulary.slots[it]));
            pending.push((slot, text.0, reads));
        }
        self.define(out);
        while !pending.is_empty() {
            let is_read = |slot| pending.iter().any(|(.., reads)| reads.contains(&slot));
            if let Some(free) = pending.iter().position(|it| !is_read(it.0)) {
                let (slot, text, _) = pending.remove(free);
                out.push(format!("{} = {text}", self.printer.vocabulary.slots[slot]));
                continue;
            }
            let (_, text, reads) =
                pending.iter_mut().find(|it| !it.2.is_empty()).expect("one is read");
            let kept = self.fresh("tmp value");
            out.push(format!("{kept} = {}", std::mem::replace(text, kept.clone())));
            reads.clear();
            self.temporaries.insert(kept);
        }
    }
}

/// Gives the variable any value below `count`.
fn pick(variable: &str, count: Value) -> String {
    match count {
        ..=4 => format!(
            "if{} fi",
            (0..count).map(|it| format!(" :: {variable} = {it}")).collect::<String>()
        ),
        // A long `select` ends in a jump, which may not lead into a `d_step`.
        _ => format!("select({variable} : 0 .. {}); skip", count - 1),
    }
}

/// How many operators a term has when it is written out. With a choice it is beyond measure.
fn size(terms: &Terms, term: TermId, known: &mut FxHashMap<TermId, usize>) -> usize {
    if let Some(&size) = known.get(&term) {
        return size;
    }
    let own = if matches!(terms[term], Term::Choice(_)) { usize::MAX } else { 1 };
    let operands = terms[term].operands().into_iter().map(|it| size(terms, it, known));
    let whole = operands.fold(own, usize::saturating_add);
    known.insert(term, whole);
    whole
}
