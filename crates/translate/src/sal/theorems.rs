//! The built-in checks and the requirements, as theorems.
//!
//! SAL has no fairness of its own, so a theorem of LTL has it as a premise, and one of CTL is stated
//! only where fairness makes no difference. A run that ends in a violation is no run for liveness.

use veristate_ir::commands::{TermId, Terms};
use veristate_model::checked::{
    Branching, Ctl, Expr, Formula, Linear, Ltl, Property, RequirementId, Runs,
};
use veristate_model::map::{Entry, ONE_STATE_PER_REGION};

use super::{Writer, status};
use crate::frame::Sought;
use crate::lines::{Lines, wrapped};
use crate::printer::Level;
use crate::vocabulary::Sort;

/// Some run from here has no violation.
const GOES_ON: &str = "EG(status = ok)";

impl Writer<'_> {
    pub(super) fn theorems(&mut self, out: &mut Lines) {
        self.printer.prefix = "condition".to_owned();
        out.line("% The built-in checks.");
        for (check, claim) in self.checks() {
            let name = self.printer.vocabulary.names.fresh(&format!("check {check}"));
            out.line(format!("{name}: THEOREM system |- G({claim});"));
            self.map.entries.push(Entry::Check { name, check: check.to_owned() });
        }
        for (id, requirement) in self.frame.model.requirements.iter() {
            let Some(formula) = self.requirement(id) else { continue };
            let name = self.printer.vocabulary.names.fresh(&requirement.name);
            out.gap();
            out.line(format!("% {}", self.frame.requirement_text(id)));
            out.line(format!("{name}: THEOREM system |- {formula};"));
            self.map.entries.push(Entry::Requirement { name, id });
        }
    }

    /// Each with what every state must satisfy.
    fn checks(&mut self) -> Vec<(&'static str, String)> {
        let (has_step, unfinished) = (self.frame.has_step(), self.frame.is_unfinished());
        self.printer.entitle(has_step, "some step is possible");
        let no_step = self.frame.terms.not(has_step);
        let deadlock = self.frame.terms.all([no_step, unfinished]);
        let of_states = [
            ("deadlock", deadlock),
            ("invariant", self.frame.broken_invariant()),
            ("range", self.frame.undefined_condition()),
        ];
        let of_steps = self.violations.iter().map(|&it| (it, format!("status /= {}", status(it))));
        let mut checks: Vec<_> = of_steps.collect();
        for (check, breach) in of_states {
            if !self.can_say(breach) {
                self.frame.leave_out_check(check, "reads what the net does not keep");
                checks.retain(|it| it.0 != check);
            } else if breach != Terms::FALSE || check == "deadlock" {
                let claim = self.never(breach);
                match checks.iter_mut().find(|it| it.0 == check) {
                    Some((_, of_steps)) => *of_steps += &format!(" AND ({claim})"),
                    None => checks.push((check, claim)),
                }
            }
        }
        if !self.regions.is_empty() {
            let each = self.regions.iter().map(|sum| format!("{sum} <= 1"));
            checks.push((ONE_STATE_PER_REGION, wrapped(each, " AND ", "    ")));
        }
        checks
    }

    fn requirement(&mut self, id: RequirementId) -> Option<String> {
        let property = &self.frame.model.requirements[id].property;
        let terms: Vec<_> =
            property.conditions().into_iter().map(|it| self.frame.is_true(it)).collect();
        let is_first_pass = matches!(property, Property::Reachable(_)) || property.is_safety();
        if !terms.iter().all(|&it| self.can_say(it)) {
            self.frame
                .leave_out(id, "has only the places of the net, which do not tell its condition");
            return None;
        } else if self.map.counts_pools() && !is_first_pass {
            self.frame.leave_out(id, "would judge it on runs that only the counted net has");
            return None;
        }
        match (self.frame.sought(id), property) {
            (Some(Sought::Breach(term)), _) => Some(format!("G({})", self.never(term))),
            (Some(Sought::Aim(term)), _) => Some(format!("EF({})", self.comes_to(term))),
            (_, Property::AlwaysReachable(_)) => {
                // A run that stays counts here, and so who moved last does not.
                let home = self.say(terms[0], Sort::Truth);
                Some(match self.has_status() {
                    true => {
                        format!("AG(status = ok => EF(status = ok AND {}))", home.at(Level::And))
                    }
                    false => format!("AG(EF({}))", home.0),
                })
            }
            (_, Property::PossiblyAlways(claim)) => {
                let formula = Branching::Globally(Runs::Some, Formula::Condition(claim.clone()));
                let formula = self.of_ctl(id, &formula.into())?;
                Some(if self.has_start { format!("EX({formula})") } else { formula })
            }
            (_, Property::Ctl(formula)) => {
                let formula = self.of_ctl(id, formula)?;
                Some(if self.has_start { format!("AX(status = ok => {formula})") } else { formula })
            }
            _ => property.ltl().map(|it| self.on_runs(&it, property.is_safety())).or_else(|| {
                self.frame.leave_out_form(id);
                None
            }),
        }
    }

    /// The tests that a step of the model has led here.
    fn is_proper(&self) -> Vec<String> {
        let is_after_step = self.frame.observed().iter().any(|it| !self.missing.contains(it));
        let tests = [(self.has_status(), "status = ok"), (is_after_step, "last /= nobody")];
        tests.into_iter().filter(|it| it.0).map(|it| it.1.to_owned()).collect()
    }

    /// The claim that this is no state of the model with `term`.
    fn never(&mut self, term: TermId) -> String {
        let absent = self.frame.terms.not(term);
        let absent = self.say(absent, Sort::Truth).0;
        match self.is_proper().join(" AND ") {
            none if none.is_empty() => absent,
            premise => format!("{premise} => {absent}"),
        }
    }

    /// The claim that this is one.
    fn comes_to(&mut self, term: TermId) -> String {
        let present = self.say(term, Sort::Truth);
        match self.is_proper().join(" AND ") {
            none if none.is_empty() => present.0,
            premise => format!("{premise} AND {}", present.at(Level::And)),
        }
    }

    /// It is false after a violation, and needs no parentheses.
    fn condition(&mut self, condition: &Expr) -> String {
        let term = self.frame.is_true(condition);
        let text = self.say(term, Sort::Truth);
        match self.violations.is_empty() {
            true => text.at(Level::Atom),
            false => format!("(status = ok AND {})", text.at(Level::And)),
        }
    }

    /// A formula, for the runs that count. A finite run can break a safety requirement.
    fn on_runs(&mut self, formula: &Ltl, is_safety: bool) -> String {
        let mut premises = Vec::new();
        if !is_safety && !self.violations.is_empty() {
            premises.push(format!("G(NOT ({}))", self.has_failed()));
        }
        for at in (0..self.duties.len()).filter(|_| !is_safety) {
            let (name, duty) = &self.duties[at];
            let (moves, enabled, is_strong) =
                (format!("last = {name}"), duty.enabled, duty.is_strong);
            self.printer.entitle(enabled, format!("{} can move", duty.title));
            let enabled = self.say(enabled, Sort::Truth);
            premises.push(match is_strong {
                true => format!("(G(F({})) => G(F({moves})))", enabled.0),
                false => format!("G(F({} OR {moves}))", self.printer.negation(&enabled).0),
            });
        }
        let claim = self.linear(formula);
        let claim = if self.has_start { format!("X({claim})") } else { claim };
        match premises.join(" AND\n  ") {
            none if none.is_empty() => claim,
            premises => format!("\n  {premises}\n  => {claim}"),
        }
    }

    fn of_ctl(&mut self, id: RequirementId, formula: &Ctl) -> Option<String> {
        let can_differ = !self.violations.is_empty() || needs_endless_runs(formula);
        if can_differ && !self.frame.duties().is_empty() {
            self.frame.leave_out(id, "has no fairness for CTL");
            return None;
        }
        Some(self.branching(formula))
    }

    fn connectives<T>(
        &mut self,
        formula: &Formula<T>,
        temporal: fn(&mut Self, &T) -> String,
    ) -> String {
        let mut of = |operand: &Formula<T>| self.connectives(operand, temporal);
        let mut joined = |all: &[Formula<T>], word, neutral: &str| match all {
            [] => neutral.to_owned(),
            _ => format!("({})", all.iter().map(&mut of).collect::<Vec<_>>().join(word)),
        };
        match formula {
            Formula::And(all) => joined(all, " AND ", "TRUE"),
            Formula::Or(all) => joined(all, " OR ", "FALSE"),
            Formula::Not(operand) => format!("(NOT {})", of(operand)),
            Formula::Implies(premise, then) => format!("({} => {})", of(premise), of(then)),
            Formula::Condition(condition) => self.condition(condition),
            Formula::Temporal(operator) => temporal(self, operator),
        }
    }

    fn linear(&mut self, formula: &Ltl) -> String {
        self.connectives(formula, |this, operator| {
            let (name, operands) = match operator {
                Linear::Next(only) => ('X', vec![only]),
                Linear::Finally(only) => ('F', vec![only]),
                Linear::Globally(only) => ('G', vec![only]),
                Linear::Until(left, right) => ('U', vec![left, right]),
                Linear::Release(left, right) => ('R', vec![left, right]),
                Linear::WeakUntil(left, right) => ('W', vec![left, right]),
            };
            let operands: Vec<_> = operands.into_iter().map(|it| this.linear(it)).collect();
            format!("{name}({})", operands.join(", "))
        })
    }

    fn branching(&mut self, formula: &Ctl) -> String {
        self.connectives(formula, |this, operator| {
            let (name, runs, first, last) = match operator {
                Branching::Next(runs, last) => ('X', runs, None, last),
                Branching::Finally(runs, last) => ('F', runs, None, last),
                Branching::Globally(runs, last) => ('G', runs, None, last),
                Branching::Until(runs, first, last) => ('U', runs, Some(first), last),
            };
            let first = first.map(|it| this.branching(it) + ", ").unwrap_or_default();
            let (quantifier, link) = if *runs == Runs::All { ('A', "=>") } else { ('E', "AND") };
            let last = this.branching(last);
            match this.violations.is_empty() {
                true => format!("{quantifier}{name}({first}{last})"),
                false => format!("{quantifier}{name}({first}{GOES_ON} {link} {last})"),
            }
        })
    }
}

fn needs_endless_runs(formula: &Ctl) -> bool {
    use Branching::{Finally, Globally, Until};
    let is_own = matches!(formula, Formula::Temporal(it)
        if matches!(**it, Finally(Runs::All, _) | Until(Runs::All, ..) | Globally(Runs::Some, _)));
    is_own || formula.operands().into_iter().any(needs_endless_runs)
}
