//! From the ways of a rule to commands and predicates that are fit to read.

use rustc_hash::FxHashMap;
use veristate_model::checked::Value;
use veristate_model::run::Violation;

use super::knowledge::Knowledge;
use super::run::Runner;
use super::schedule::Among;
use super::way::{Way, group};
use super::{Answer, Choice, Command, Excess, TermId, Terms, Update};
use crate::{ProcedureId, RuleId, Storage};

/// How many values of a choice are tried, to drop it from a guard and to rid a predicate of it.
const FEW_VALUES: Value = 16;
const MOST_VALUES: Value = 4_096;

impl Runner<'_> {
    pub fn enabled(&mut self, rule: RuleId) -> Result<TermId, Excess> {
        let mut ways = Vec::new();
        for among in [Among::Free, Among::Suspended(&[])] {
            if let Some(way) = self.outset(rule, among) {
                ways.extend(self.call(self.program.rules[rule].procedure, way)?);
            }
        }
        ways.append(&mut self.paused);
        ways.extend(self.failed.drain(..).map(|(_, way)| way));
        self.is_taken(ways)
    }

    pub fn answer(&mut self, condition: ProcedureId) -> Result<Answer, Excess> {
        let way = self.any_state(true);
        let ways = self.call(condition, way)?;
        let failed = self.failed.drain(..).map(|(_, way)| way).collect();
        Ok(Answer { holds: self.is_taken(ways)?, fails: self.is_taken(failed)? })
    }

    /// The truth that some choices lead along one of the ways.
    fn is_taken(&mut self, mut ways: Vec<Way>) -> Result<TermId, Excess> {
        if ways.is_empty() {
            return Ok(Terms::FALSE);
        }
        for way in &mut ways {
            let mut condition = way.condition(self.terms);
            for choice in self.terms.choices([condition]).into_iter().rev() {
                if choice.count > MOST_VALUES {
                    return Err(Excess::Values);
                }
                condition = self.without_choice(condition, choice, true);
                self.spend(1).map_err(|_| Excess::Values)?;
            }
            *way = Way { facts: self.terms.conjuncts(condition), ..Way::default() };
        }
        let condition = Way::merge(self.terms, ways).condition(self.terms);
        Ok(Knowledge::default().tighten(self.terms, condition))
    }

    /// The truth that `condition` holds for some value of the choice. Unless it `must` go, the choice
    /// stays where the rest of the condition does not ensure such a value.
    fn without_choice(&mut self, condition: TermId, choice: Choice, must: bool) -> TermId {
        let terms = &mut *self.terms;
        let (about, mut rest): (Vec<_>, Vec<_>) = (terms.conjuncts(condition).into_iter())
            .partition(|&fact| terms.choices([fact]).contains(&choice));
        let (about, leaf) = (terms.all(about), terms.choice(choice));
        let cases: Vec<_> = (0..choice.count)
            .map(|value| {
                let mut replaced = FxHashMap::from_iter([(leaf, terms.constant(value))]);
                terms.substitute(about, &mut replaced)
            })
            .collect();
        let some = terms.any(cases);
        let mut known = Knowledge::default();
        if rest.iter().try_for_each(|&fact| known.assume(terms, fact)).is_none() {
            return Terms::FALSE;
        }
        let none = terms.not(some);
        if !known.refutes(terms, none) {
            if !must {
                return condition;
            }
            rest.push(some);
        }
        terms.all(rest)
    }

    /// The commands of the ways that began as `before`: these, and those that failed.
    pub fn conclude(&mut self, rule: RuleId, before: &Way, done: Vec<Way>) -> Vec<Command> {
        let failed = std::mem::take(&mut self.failed);
        let mut ends: Vec<_> = done.into_iter().map(|way| (None, way)).collect();
        for alike in group(failed, |(violation, way)| (*violation, self.telling_deeds(way))) {
            let violation = alike[0].0;
            let bare = |(_, way)| Way { slots: Default::default(), registers: Vec::new(), ..way };
            let way = Way::merge(self.terms, alike.into_iter().map(bare).collect());
            ends.push((Some(violation), way));
        }
        ends.into_iter().filter_map(|(end, way)| self.command(rule, before, way, end)).collect()
    }

    fn command(
        &mut self,
        rule: RuleId,
        before: &Way,
        way: Way,
        violation: Option<Violation>,
    ) -> Option<Command> {
        let (guard, mut known) = (way.condition(self.terms), Knowledge::default());
        let guard = known.tighten(self.terms, guard);
        if known.refutes(self.terms, guard) {
            return None;
        }
        known.assume(self.terms, guard)?;
        let outcome = violation.map_or_else(|| Ok(self.update(before, &way, &known)), Err);
        let mut command = Command { rule, deeds: way.deeds, choices: Vec::new(), guard, outcome };
        let needed = self.terms.choices(command.terms().skip(1));
        for choice in self.terms.choices([guard]).into_iter().rev() {
            if choice.count <= FEW_VALUES && !needed.contains(&choice) {
                command.guard = self.without_choice(command.guard, choice, false);
            }
        }
        command.choices = self.terms.choices(command.terms());
        Some(command)
    }

    fn update(&mut self, before: &Way, way: &Way, known: &Knowledge) -> Update {
        let (mut update, mut memo) = (Update::default(), FxHashMap::default());
        for (id, slot) in self.program.slots.iter() {
            if way.slots[id] == before.slots[id] {
                continue;
            }
            let [old, new] =
                [before, way].map(|it| known.simplify(self.terms, it.slots[id], &mut memo));
            let clock = self.program.clocks.iter().find(|(_, clock)| clock.change == id);
            match clock {
                _ if old == new => {}
                Some((clock, _)) => update.clocks.push((clock, new)),
                None if slot.storage == Storage::Observed => update.observed.push((id, new)),
                None => update.slots.push((id, new)),
            }
        }
        update
    }
}
