//! The built-in checks and the requirements, as specifications of NuSMV.
//!
//! A run that ends in a violation is no run for liveness, though here it stays for ever. So a formula
//! speaks only of the runs whose `status` is always `ok`.

use veristate_ir::commands::TermId;
use veristate_model::checked::{
    Branching, Ctl, Expr, Fairness, Formula, Linear, Ltl, Property, RequirementId, Runs,
};
use veristate_model::map::Entry;

use super::{Writer, status};
use crate::frame::Sought;
use crate::lines::Lines;
use crate::printer::Level;

/// Some run from here has no violation.
const GOES_ON: &str = "(EG status = ok)";

impl Writer<'_> {
    pub(super) fn specifications(&mut self, out: &mut Lines) {
        self.printer.prefix = "condition".to_owned();
        out.gap();
        out.line("-- The built-in checks.");
        self.printer.entitle(self.frame.has_step(), "some step is possible");
        let of_states = self.frame.state_checks().into_iter();
        let mut checks: Vec<_> =
            of_states.map(|(check, breach)| (check, self.never(breach))).collect();
        checks.extend(self.violations.iter().map(|&it| (it, format!("status != {}", status(it)))));
        for (check, claim) in checks {
            let name = self.printer.vocabulary.names.fresh(&format!("check {check}"));
            out.line(format!("INVARSPEC NAME {name} := {claim}"));
            self.map.entries.push(Entry::Check { name, check: check.to_owned() });
        }
        for (id, requirement) in self.frame.model.requirements.iter() {
            let Some((keyword, formula)) = self.requirement(id) else { continue };
            let name = self.printer.vocabulary.names.fresh(&requirement.name);
            out.gap();
            out.line(format!("-- {}", self.frame.requirement_text(id)));
            out.line(format!("{keyword} NAME {name} := {formula}"));
            self.map.entries.push(Entry::Requirement { name, id });
        }
    }

    fn requirement(&mut self, id: RequirementId) -> Option<(&'static str, String)> {
        if let Some(Sought::Breach(term) | Sought::Aim(term)) = self.frame.sought(id) {
            return Some(("INVARSPEC", self.never(term)));
        }
        let model = self.frame.model;
        let property = &model.requirements[id].property;
        let branching = match property {
            Property::AlwaysReachable(home) => {
                let home = self.condition(home);
                let premise = if self.has_status() { "status = ok -> " } else { "" };
                return Some(("CTLSPEC", format!("AG ({premise}EF {home})")));
            }
            Property::PossiblyAlways(claim) => {
                Branching::Globally(Runs::Some, Formula::Condition(claim.clone())).into()
            }
            Property::Ctl(formula) => formula.clone(),
            _ => {
                let linear =
                    property.ltl().map(|it| ("LTLSPEC", self.on_runs(&it, property.is_safety())));
                return linear.or_else(|| {
                    self.frame.leave_out_form(id);
                    None
                });
            }
        };
        if model.options.fairness == Fairness::Strong {
            self.frame.leave_out(id, "has no strong fairness for CTL");
            return None;
        }
        let formula = self.branching(&branching);
        Some((
            "CTLSPEC",
            match (self.starts, property) {
                (0, _) => formula,
                (_, Property::PossiblyAlways(_)) => format!("EX {formula}"),
                _ => format!("AX (status = ok -> {formula})"),
            },
        ))
    }

    /// The claim that no state of the model has `term`.
    fn never(&mut self, term: TermId) -> String {
        let absent = self.frame.terms.not(term);
        let absent = self.printer.truth(&self.frame.terms, absent).0;
        let premises =
            [(self.has_status(), "status = ok"), (self.frame.reads_step(term), "!stayed")];
        let premises: Vec<_> = premises.iter().filter(|it| it.0).map(|it| it.1).collect();
        if premises.is_empty() { absent } else { format!("{} -> {absent}", premises.join(" & ")) }
    }

    /// It is false in the states that are not the model's, and needs no parentheses.
    fn condition(&mut self, condition: &Expr) -> String {
        let term = self.frame.is_true(condition);
        let text = self.printer.truth(&self.frame.terms, term);
        match self.violations.is_empty() {
            true => text.at(Level::Atom),
            false => format!("(status = ok & {})", text.at(Level::And)),
        }
    }

    /// A formula, for the runs that count. A finite run can break a safety requirement.
    fn on_runs(&mut self, formula: &Ltl, is_safety: bool) -> String {
        let mut premises = Vec::new();
        if !is_safety && !self.violations.is_empty() {
            premises.push("G status = ok".to_owned());
        }

        for duty in self.frame.duties().into_iter().filter(|it| it.is_strong && !is_safety) {
            let enabled = self.printer.truth(&self.frame.terms, duty.enabled).at(Level::Atom);
            let moves = self.takes(&duty.rules).unwrap_or("FALSE".to_owned());
            premises.push(format!("G F {enabled} -> G F {moves}"));
        }
        let claim = self.linear(formula);
        let premises: Vec<_> = premises.iter().map(|it| format!("({it})")).collect();
        let claim = if premises.is_empty() {
            claim
        } else {
            format!("{} -> {claim}", premises.join(" & "))
        };
        if self.starts > 0 { format!("X ({claim})") } else { claim }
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
            Formula::And(all) => joined(all, " & ", "TRUE"),
            Formula::Or(all) => joined(all, " | ", "FALSE"),
            Formula::Not(operand) => format!("!{}", of(operand)),
            Formula::Implies(premise, then) => format!("({} -> {})", of(premise), of(then)),
            Formula::Condition(condition) => self.condition(condition),
            Formula::Temporal(operator) => format!("({})", temporal(self, operator)),
        }
    }

    fn linear(&mut self, formula: &Ltl) -> String {
        self.connectives(formula, |this, operator| match operator {
            Linear::Next(only) => format!("X {}", this.linear(only)),
            Linear::Finally(only) => format!("F {}", this.linear(only)),
            Linear::Globally(only) => format!("G {}", this.linear(only)),
            Linear::Until(left, right) => format!("{} U {}", this.linear(left), this.linear(right)),
            Linear::Release(left, right) => {
                format!("{} V {}", this.linear(left), this.linear(right))
            }
            Linear::WeakUntil(left, right) => {
                let (left, right) = (this.linear(left), this.linear(right));
                format!("{right} V ({left} | {right})")
            }
        })
    }

    fn branching(&mut self, formula: &Ctl) -> String {
        self.connectives(formula, |this, operator| {
            let (Branching::Next(runs, last)
            | Branching::Finally(runs, last)
            | Branching::Globally(runs, last)
            | Branching::Until(runs, _, last)) = operator;
            let (quantifier, last) =
                (if *runs == Runs::All { "A" } else { "E" }, this.branching(last));
            let last = match runs {
                _ if this.violations.is_empty() => last,
                Runs::All => format!("({GOES_ON} -> {last})"),
                Runs::Some => format!("({GOES_ON} & {last})"),
            };
            match operator {
                Branching::Next(..) => format!("{quantifier}X {last}"),
                Branching::Finally(..) => format!("{quantifier}F {last}"),
                Branching::Globally(..) => format!("{quantifier}G {last}"),
                Branching::Until(_, first, _) => {
                    format!("{quantifier} [{} U {last}]", this.branching(first))
                }
            }
        })
    }
}
