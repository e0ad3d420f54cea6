//! A command as a rewrite rule, and a condition as an equation.

use std::collections::BTreeMap;

use veristate_ir::commands::{Choice, Command, Term, TermId};
use veristate_ir::{RuleKind, SlotId, Storage};
use veristate_model::checked::Operator;

use super::{Requirements, Writer};
use crate::lines::{broken, wrapped};
use crate::printer::Level;
use crate::vocabulary::Sort;

/// The left side of a statement and its conditions, as they are gathered.
#[derive(Default)]
struct Match {
    /// For each slot that is named, a variable or the value that it must have.
    slots: BTreeMap<SlotId, String>,
    conditions: Vec<String>,
    chosen: Vec<Choice>,
}

impl Writer<'_> {
    pub(super) fn rule(&mut self, command: &Command, requirements: &Requirements) -> String {
        let label = self.fresh(&self.frame.command_title(command));
        let names = self.printer.vocabulary.names.clone();
        let values: Vec<_> = command.terms().skip(1).collect();
        let mut matched = self.matching(command.guard, &values);
        let is_start = self.frame.program.rules[command.rule].kind == RuleKind::Start;
        let right = match &command.outcome {
            Err(violation) => format!("violation({})", violation.check()),
            Ok(update) => {
                let mut after = matched.slots.clone();
                for &(slot, value) in &update.slots {
                    let variable = || self.printer.vocabulary.slots[slot].clone();
                    matched.slots.entry(slot).or_insert_with(variable);
                    after.insert(
                        slot,
                        self.value(value, self.printer.vocabulary.sorts[slot], &mut matched),
                    );
                }
                let happened = update.observed.iter().map(|&(slot, value)| {
                    match self.value(value, Sort::Truth, &mut matched).as_str() {
                        "true" => self.attributes[slot].clone(),
                        condition => format!("({} when {condition})", self.attributes[slot]),
                    }
                });
                let happened = happened.collect();
                let blank = |slot: SlotId| {
                    let value = self.frame.program.slots[slot].initial;
                    is_start.then(|| {
                        self.printer.constant(value, self.printer.vocabulary.sorts[slot]).0
                    })
                };
                let state = self
                    .configuration(|it| after.get(&it).cloned().or_else(|| blank(it)), !is_start);
                requirements.step(command.rule, happened, state)
            }
        };
        self.printer.vocabulary.names = names;
        let left = match is_start {
            true => "init".to_owned(),
            false => self.configuration(|it| matched.slots.get(&it).cloned(), true),
        };
        let remarks: String =
            self.frame.command_text(command).iter().map(|it| format!("--- {it}\n")).collect();
        let (prefix, conditions) = matched.ending();
        format!("{remarks}{prefix}rl [{label}] :\n    {left}\n => {right}{conditions} .")
    }

    /// The equation by which a state with `condition` satisfies the proposition.
    pub(super) fn equation(&mut self, proposition: &str, condition: TermId) -> String {
        let names = self.printer.vocabulary.names.clone();
        let matched = self.matching(condition, &[]);
        self.printer.vocabulary.names = names;
        let mut left = self.configuration(|it| matched.slots.get(&it).cloned(), true);
        if self.frame.reads_step(condition) {
            left = left.replacen('{', "{ last(HAPPENED, TURN)", 1);
        }
        let (prefix, conditions) = matched.ending();
        format!("{prefix}eq {left}\n    |= {proposition} = true{conditions} .")
    }

    /// The rule that lets a run stay in a state with `condition`.
    pub(super) fn stay(&mut self, condition: TermId) -> String {
        let matched = self.matching(condition, &[]);
        let state = self.configuration(|it| matched.slots.get(&it).cloned(), true);
        let (prefix, conditions) = matched.ending();
        format!(
            "{prefix}rl [stay] :\n    {state}\n => step(-1, stayed,\n    {state}){conditions} ."
        )
    }

    /// The objects that have one of these attributes. An open configuration may hold more.
    pub(super) fn configuration(
        &self,
        value: impl Fn(SlotId) -> Option<String>,
        is_open: bool,
    ) -> String {
        let stored = self.frame.stored();
        let objects = self.objects.iter().filter_map(|object| {
            let own = stored.iter().filter(|&&it| self.frame.program.slots[it].owner == object.id);
            let own =
                own.filter_map(|&it| Some(format!("{} : {}", self.attributes[it], value(it)?)));
            let mut attributes: Vec<_> = own.collect();
            attributes.first()?;
            attributes.extend(is_open.then(|| object.rest.clone()));
            Some(format!(
                "< {} : {} | {} >",
                object.name,
                object.class,
                wrapped(attributes, ", ", "          ")
            ))
        });
        let objects = objects.collect::<Vec<_>>().join("\n      ");
        match (objects.is_empty(), is_open) {
            (true, true) => "{ REST }".to_owned(),
            (true, false) => "{ none }".to_owned(),
            (false, true) => format!("{{ {objects} REST }}"),
            (false, false) => format!("{{ {objects} }}"),
        }
    }

    /// Begins a statement that needs `guard` and the values. A slot that only has to equal a constant
    /// is matched; the other facts are conditions, each after the choices and values that it needs.
    fn matching(&mut self, guard: TermId, values: &[TermId]) -> Match {
        let (terms, mut matched) = (&self.frame.terms, Match::default());
        let is_stored = |slot: SlotId| self.frame.program.slots[slot].storage == Storage::Stored;
        let equation = |&fact: &TermId| match terms[fact] {
            Term::Binary(Operator::Equal, left, right) => match terms[left] {
                Term::Slot(slot) if is_stored(slot) => {
                    Some((fact, slot, terms.as_constant(right)?))
                }
                _ => None,
            },
            _ => None,
        };
        let mut facts = terms.conjuncts(guard);
        for (fact, slot, value) in facts.iter().filter_map(equation).collect::<Vec<_>>() {
            let others = facts.iter().filter(|&&it| it != fact).chain(values);
            if !self.frame.reads(others.copied()).contains(&slot) {
                matched.slots.insert(
                    slot,
                    self.printer.constant(value, self.printer.vocabulary.sorts[slot]).0,
                );
                facts.retain(|&it| it != fact);
            }
        }
        for slot in self.frame.reads(facts.iter().chain(values).copied()) {
            let variable = self.printer.vocabulary.slots[slot].clone();
            match is_stored(slot) {
                true => _ = matched.slots.insert(slot, variable),
                false => matched
                    .conditions
                    .push(format!("{variable} := {} in HAPPENED", self.attributes[slot])),
            }
        }
        self.printer.begin(terms, facts.iter().chain(values).copied());
        facts.sort_by_cached_key(|&it| terms.choices([it]).pop());
        for fact in facts {
            let text = self.printer.truth(&self.frame.terms, fact).0;
            self.prepare(fact, &mut matched);
            matched.conditions.push(text);
        }
        matched
    }

    /// It needs no parentheses.
    fn value(&mut self, term: TermId, sort: Sort, matched: &mut Match) -> String {
        let text = self.printer.print(&self.frame.terms, term, sort).at(Level::Atom);
        self.prepare(term, matched);
        text
    }

    /// Binds the choices and the named values of a term that has just been printed.
    fn prepare(&mut self, term: TermId, matched: &mut Match) {
        for choice in self.frame.terms.choices([term]) {
            if !matched.chosen.contains(&choice) {
                matched.chosen.push(choice);
                let (name, others) = (self.printer.choice(choice), matched.chosen.len());
                matched.conditions.push(format!(
                    "pick({name}) ; OTHERS{others}:Choices := picks({})",
                    choice.count
                ));
            }
        }
        let definitions = self.printer.take_definitions().into_iter();
        matched
            .conditions
            .extend(definitions.map(|it| format!("{} := {}", it.name, broken(&it.text, "or"))));
    }
}

impl Match {
    /// What goes before `rl` or `eq`, and after the right side.
    fn ending(&self) -> (&'static str, String) {
        match self.conditions.is_empty() {
            true => ("", String::new()),
            false => ("c", format!("\n if {}", self.conditions.join("\n /\\ "))),
        }
    }
}
