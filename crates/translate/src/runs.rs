//! Requirements on whole runs as plain LTL, for targets that have no fairness of their own.
//!
//! A premise for each weak duty would make the automaton grow exponentially. So the duties take turns:
//! the turn passes on when its holder moves or cannot, and a run is fair if it goes round for ever.

use veristate_ir::RuleId;
use veristate_ir::commands::{TermId, Terms};
use veristate_logic::Ltl;
use veristate_model::checked::{self, Expr, Formula, Linear, Property, RequirementId};

use crate::frame::{Duty, Frame};

#[derive(Default)]
pub struct Runs {
    /// Empty unless some claim assumes fairness.
    pub duties: Vec<Duty>,
    /// The propositions of the claims. All are false after a violation.
    pub atoms: Vec<Proposition>,
    /// That of `reachable` or `E[]` denies the requirement, so its counterexample is the run sought.
    pub claims: Vec<(RequirementId, Ltl)>,
}

pub struct Proposition {
    pub atom: Atom,
    /// What to call it.
    pub title: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Atom {
    Holds(TermId),
    /// The turn has just gone round.
    Round,
    /// The last step was of this duty.
    Moved(usize),
    /// The extra state before the initial ones.
    Starting,
}

/// How a target spells the operators of LTL.
pub struct Operators {
    /// False and true.
    pub truths: [&'static str; 2],
    pub not: &'static str,
    pub and: &'static str,
    pub or: &'static str,
    pub next: &'static str,
    pub release: &'static str,
}

impl Runs {
    /// Claims those of the requirements that LTL can say, and lists the others as left out.
    pub fn new(frame: &mut Frame, requirements: Vec<RequirementId>, has_start: bool) -> Self {
        let mut runs = Self::default();
        for id in requirements {
            let requirement = &frame.model.requirements[id];
            let denial = |aim: &Expr| Formula::Not(Formula::Condition(aim.clone()).into());
            let (formula, is_finite) = match &requirement.property {
                Property::Reachable(aim) => (Some(Linear::Globally(denial(aim)).into()), true),
                Property::PossiblyAlways(claim) => {
                    (Some(Linear::Finally(denial(claim)).into()), false)
                }
                property => (property.ltl(), property.is_safety()),
            };
            let Some(formula) = formula else {
                frame.leave_out_form(id);
                continue;
            };
            let mut claim = runs.formula(frame, &formula, &requirement.name);
            if has_start {
                let starting = runs.proposition(Atom::Starting, "starting");
                let then = Ltl::And(vec![!starting.clone(), claim]);
                claim = Ltl::WeakUntil(starting.into(), then.into());
            }
            if !is_finite {
                claim = runs.fairness(frame).implies(claim);
            }
            runs.claims.push((id, claim));
        }
        runs
    }

    /// The duty that a step of the rule fulfils.
    pub fn duty_of(&self, rule: RuleId) -> Option<usize> {
        self.duties.iter().position(|it| it.rules.contains(&rule))
    }

    /// The duties that take turns, each with its number.
    pub fn turns(&self) -> impl Iterator<Item = (usize, &Duty)> {
        self.duties.iter().enumerate().filter(|(_, it)| !it.is_strong)
    }

    fn fairness(&mut self, frame: &mut Frame) -> Ltl {
        let repeatedly = |it: Ltl| Ltl::Always(Ltl::Eventually(it.into()).into());
        let duties = frame.duties();
        let mut premises = vec![repeatedly(self.proposition(Atom::Round, "fair"))];
        for (number, duty) in duties.iter().enumerate().filter(|(_, it)| it.is_strong) {
            let can =
                self.proposition(Atom::Holds(duty.enabled), &format!("{} can move", duty.title));
            let does = self.proposition(Atom::Moved(number), &format!("{} moved", duty.title));
            premises.push(repeatedly(can).implies(repeatedly(does)));
        }
        self.duties = duties;
        Ltl::And(premises)
    }

    fn proposition(&mut self, atom: Atom, title: &str) -> Ltl {
        let known = self.atoms.iter().position(|it| it.atom == atom);
        Ltl::Proposition(known.unwrap_or_else(|| {
            self.atoms.push(Proposition { atom, title: title.to_owned() });
            self.atoms.len() - 1
        }))
    }

    fn formula(&mut self, frame: &mut Frame, formula: &checked::Ltl, name: &str) -> Ltl {
        if let Formula::Condition(condition) = formula {
            let term = frame.is_true(condition);
            let title = frame.condition_title(condition).unwrap_or(format!("{name} condition"));
            return match term {
                Terms::FALSE => Ltl::Constant(false),
                _ => self.proposition(Atom::Holds(term), &title),
            };
        }
        let mut of = |operand| Box::new(self.formula(frame, operand, name));
        match formula {
            Formula::Condition(_) => unreachable!("a condition is a proposition"),
            Formula::Not(operand) => Ltl::Not(of(operand)),
            Formula::And(all) => Ltl::And(all.iter().map(|it| *of(it)).collect()),
            Formula::Or(all) => Ltl::Or(all.iter().map(|it| *of(it)).collect()),
            Formula::Implies(premise, then) => of(premise).implies(*of(then)),
            Formula::Temporal(operator) => match &**operator {
                Linear::Next(only) => Ltl::Next(of(only)),
                Linear::Finally(only) => Ltl::Eventually(of(only)),
                Linear::Globally(only) => Ltl::Always(of(only)),
                Linear::Until(left, right) => Ltl::Until(of(left), of(right)),
                Linear::Release(left, right) => Ltl::Release(of(left), of(right)),
                Linear::WeakUntil(left, right) => Ltl::WeakUntil(of(left), of(right)),
            },
        }
    }
}

impl Operators {
    /// `names` has one for each proposition.
    pub fn write(&self, formula: &Ltl, names: &[String]) -> String {
        let of = |operand: &Ltl| match (operand, self.write(operand, names)) {
            (Ltl::Constant(_) | Ltl::Proposition(_), text) => text,
            (_, text) => format!("({text})"),
        };
        let joined =
            |all: &[Ltl], word| all.iter().map(of).collect::<Vec<_>>().join(&format!(" {word} "));
        match formula {
            Ltl::Constant(value) => self.truths[usize::from(*value)].to_owned(),
            Ltl::Proposition(number) => names[*number].clone(),
            Ltl::Not(operand) => format!("{}{}", self.not, of(operand)),
            Ltl::And(all) | Ltl::Or(all) => match (formula, &all[..]) {
                (_, []) => self.truths[usize::from(matches!(formula, Ltl::And(_)))].to_owned(),
                (_, [only]) => self.write(only, names),
                (Ltl::Or(_), [Ltl::Not(premise), then]) => {
                    format!("{} -> {}", of(premise), of(then))
                }
                (Ltl::Or(_), _) => joined(all, self.or),
                _ => joined(all, self.and),
            },
            Ltl::Next(operand) => format!("{} {}", self.next, of(operand)),
            Ltl::Eventually(operand) => format!("<> {}", of(operand)),
            Ltl::Always(operand) => format!("[] {}", of(operand)),
            Ltl::Until(left, right) => format!("{} U {}", of(left), of(right)),
            Ltl::Release(left, right) => format!("{} {} {}", of(left), self.release, of(right)),
            Ltl::WeakUntil(left, right) => format!("{} W {}", of(left), of(right)),
        }
    }
}
