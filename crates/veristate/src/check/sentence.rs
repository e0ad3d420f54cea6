//! A requirement, said back in a plain sentence with the fairness that it assumes.

use veristate_model::checked::{
    Branching, Expr, Fairness, Formula, Linear, Property, Requirement, Runs, Value,
};

use super::scenario;
use crate::load::Places;
use crate::narrate::Narrator;
use crate::words;

/// Puts the parts of one requirement into words.
pub(crate) struct Speaker<'a> {
    pub narrator: &'a Narrator<'a>,
    pub requirement: &'a Requirement,
}

/// A condition as it was written, with the value of a family's index in the place of its name.
pub(crate) fn condition_text(
    places: &Places,
    requirement: &Requirement,
    condition: &Expr,
) -> String {
    let text = words::one_line(&places.sources.text(condition.span.file)[condition.span.range()]);
    let text = words::without_outer_parentheses(&text);
    match &requirement.index {
        Some((name, value)) => words::with_word_replaced(text, name, &value.to_string()),
        None => text.to_owned(),
    }
}

impl Speaker<'_> {
    pub(crate) fn sentence(&self) -> String {
        let claim = self.claim();
        let is_fair = match &self.requirement.property {
            Property::Scenario(it, modality) => scenario::claim(it, *modality).1,
            other => other.assumes_fairness(),
        };
        match is_fair {
            true => format!("{claim}, assuming {}", self.fairness()),
            false => claim,
        }
    }

    pub(crate) fn condition(&self, condition: &Expr) -> String {
        format!("`{}`", condition_text(self.narrator.places, self.requirement, condition))
    }

    fn claim(&self) -> String {
        let it = |condition| self.condition(condition);
        match &self.requirement.property {
            Property::Always(p) => format!("{} holds in every reachable state", it(p)),
            Property::Never(p) => format!("{} holds in no reachable state", it(p)),
            Property::Reachable(p) => format!("some run reaches {}", it(p)),
            Property::AlwaysReachable(p) => {
                format!("from every reachable state, {} can still be reached", it(p))
            }
            Property::Eventually(p) => format!("every fair run reaches {}", it(p)),
            Property::Repeatedly(p) => format!("every fair run reaches {} again and again", it(p)),
            Property::PossiblyAlways(p) => format!("on some fair run, {} always holds", it(p)),
            Property::LeadsTo(p, q) => {
                format!("on every fair run, {} is followed by {}, then or later", it(p), it(q))
            }
            Property::Precedes(p, q) => format!("no run has {} before its first {}", it(q), it(p)),
            Property::NeverBetween { never, opens, closes } => {
                let end = closes.as_ref().map_or("on".to_owned(), |r| format!("until {}", it(r)));
                format!("no run has {} from {} {end}", it(never), it(opens))
            }
            Property::LeadsToWithin(p, q, bound) => {
                let bound = self.duration(*bound);
                format!(
                    "{} is followed by {} within {bound}, on every run in which time goes on",
                    it(p),
                    it(q)
                )
            }
            Property::LeadsToNotBefore(p, q, bound) => {
                let bound = self.duration(*bound);
                format!("after {} becomes true, {} does not hold before {bound}", it(p), it(q))
            }
            Property::ReachableWithin(p, bound) => {
                format!("some run reaches {} within {}", it(p), self.duration(*bound))
            }
            Property::EventuallyWithin(p, bound) => {
                let bound = self.duration(*bound);
                format!("every run in which time goes on reaches {} within {bound}", it(p))
            }
            Property::Ltl(formula) => format!("on every fair run, {}", self.clause(formula)),
            Property::Ctl(formula) => format!("from the start, {}", self.clause(formula)),
            Property::Scenario(it, modality) => scenario::claim(it, *modality).0,
        }
    }

    fn fairness(&self) -> String {
        let model = self.narrator.model;
        let of_objects = match model.options.fairness {
            Fairness::None => "no fairness among objects",
            Fairness::Weak => "weak fairness among objects",
            Fairness::Strong => "strong fairness among objects",
        };
        let fair = model.environment.values().filter(|it| it.fair);
        let events = words::distinct(fair.map(|it| it.event));
        let (invented, signals): (Vec<_>, Vec<_>) =
            events.into_iter().partition(|&it| self.narrator.is_invented(it));
        let mut text = of_objects.to_owned();
        if !signals.is_empty() {
            let verb = if signals.len() == 1 { "is" } else { "are" };
            let names = words::names(signals.iter().map(|&it| &model.events[it].name), "and");
            text += &format!(", and that {names} {verb} not withheld for ever");
        }
        if !invented.is_empty() {
            text += ", and that an arrow with no trigger does not wait for ever";
        }
        text
    }

    fn duration(&self, time: Value) -> String {
        match self.narrator.model.has_units {
            true => self.narrator.model.show_time(time),
            false => words::count(time, "time unit"),
        }
    }

    fn clause<T: Spoken>(&self, formula: &Formula<T>) -> String {
        let joined = |all: &[Formula<T>], word: &str, quantifier: &str| {
            // The rounds of a quantifier share their text.
            match &words::distinct(all.iter().map(|it| self.operand(it)))[..] {
                [] => format!("`{}` holds", word == "and"),
                [only] if all.len() > 1 => format!("for {quantifier} index, {only}"),
                several => several.join(&format!(" {word} ")),
            }
        };
        match formula {
            Formula::Condition(condition) => format!("{} holds", self.condition(condition)),
            Formula::Not(operand) => format!("it is not so that {}", self.operand(operand)),
            Formula::And(all) => joined(all, "and", "each"),
            Formula::Or(all) => joined(all, "or", "some"),
            Formula::Implies(premise, conclusion) => {
                format!("if {}, {}", self.operand(premise), self.clause(conclusion))
            }
            Formula::Temporal(operator) => operator.spoken(self),
        }
    }

    /// A clause that something follows, in parentheses unless it is plain where it ends.
    fn operand<T: Spoken>(&self, formula: &Formula<T>) -> String {
        match formula {
            Formula::Condition(_) => self.clause(formula),
            _ => format!("({})", self.clause(formula)),
        }
    }
}

trait Spoken: Sized {
    fn spoken(&self, speaker: &Speaker) -> String;
}

impl Spoken for Linear {
    fn spoken(&self, speaker: &Speaker) -> String {
        let (clause, operand) = (|it| speaker.clause(it), |it| speaker.operand(it));
        fn inner(formula: &Formula<Linear>) -> Option<&Linear> {
            if let Formula::Temporal(operator) = formula { Some(operator) } else { None }
        }
        match self {
            Linear::Next(then) => format!("after the next step {}", clause(then)),
            Linear::Finally(then) => match inner(then) {
                Some(Linear::Globally(always)) => format!("from some point on {}", clause(always)),
                _ => format!("then or later {}", clause(then)),
            },
            Linear::Globally(Formula::Implies(premise, conclusion)) => {
                format!("whenever {}, {}", operand(premise), clause(conclusion))
            }
            Linear::Globally(always) => match inner(always) {
                Some(Linear::Finally(then)) => format!("again and again {}", clause(then)),
                _ => format!("at all times {}", clause(always)),
            },
            Linear::Until(p, q) => format!("{} until, at some time, {}", operand(p), operand(q)),
            Linear::WeakUntil(p, q) => format!("{} until {}, or for ever", operand(p), operand(q)),
            Linear::Release(p, q) => {
                format!(
                    "{} up to and including a time when {}, or for ever",
                    operand(q),
                    operand(p)
                )
            }
        }
    }
}

impl Spoken for Branching {
    fn spoken(&self, speaker: &Speaker) -> String {
        let (clause, operand) = (|it| speaker.clause(it), |it| speaker.operand(it));
        let (runs, what) = match self {
            Branching::Next(runs, then) => (runs, format!("after the next step {}", clause(then))),
            Branching::Finally(runs, then) => (runs, format!("then or later {}", clause(then))),
            Branching::Globally(runs, Formula::Implies(premise, conclusion)) => {
                (runs, format!("whenever {}, {}", operand(premise), clause(conclusion)))
            }
            Branching::Globally(runs, always) => (runs, format!("at all times {}", clause(always))),
            Branching::Until(runs, p, q) => {
                (runs, format!("{} until, at some time, {}", operand(p), operand(q)))
            }
        };
        format!("on {} fair run, {what}", if *runs == Runs::All { "every" } else { "some" })
    }
}
