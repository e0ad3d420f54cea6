//! Terms as expressions of SAL.
//!
//! A named value is a defined variable of the module. One that depends on a choice cannot be, and is
//! bound by `LET` wherever it is used.

use veristate_ir::commands::{Term, TermId, Terms};
use veristate_model::checked::Operator;

use super::{Variable, Writer};
use crate::printer::{Level, Syntax, Text};
use crate::vocabulary::Sort;

pub const SYNTAX: Syntax = Syntax {
    truths: ["FALSE", "TRUE"],
    not: "NOT ",
    and: "AND",
    or: "OR",
    operator: |operator| match operator {
        Operator::Divide => "DIV",
        Operator::Remainder => "MOD",
        Operator::Min | Operator::Max => "",
        Operator::Equal => "=",
        Operator::NotEqual => "/=",
        other => other.symbol(),
    },
    select,
    is_untyped: false,
};

pub fn select(cases: &[(String, String)], otherwise: &str) -> String {
    let cases: Vec<_> = cases.iter().map(|(test, then)| format!("{test} THEN {then}")).collect();
    match cases.join(" ELSIF ") {
        none if none.is_empty() => otherwise.to_owned(),
        cases => format!("IF {cases} ELSE {otherwise} ENDIF"),
    }
}

impl Writer<'_> {
    /// Tells the printer which terms will be used, and so which are worth a name.
    pub(super) fn begin(&mut self, roots: Vec<TermId>) {
        let predicates = &self.frame.predicates;
        let answers = predicates.conditions.values().flat_map(|it| [it.holds, it.fails]);
        let roots = roots.into_iter().chain(answers).chain(predicates.enabled.values().copied());
        let roots: Vec<_> = roots.collect();
        let roots: Vec<_> =
            roots.into_iter().map(|it| self.without_negative_division(it)).collect();
        self.printer.begin(&self.frame.terms, roots);
    }

    pub(super) fn can_say(&self, term: TermId) -> bool {
        let terms = &self.frame.terms;
        let is_missing = |it| matches!(terms[it], Term::Slot(slot) if self.missing.contains(&slot));
        !terms.within([term]).into_iter().any(is_missing)
    }

    pub(super) fn say(&mut self, term: TermId, sort: Sort) -> Text {
        let term = self.without_negative_division(term);
        let terms = &self.frame.terms;
        let text = self.printer.print(terms, term, sort);
        for definition in self.printer.take_definitions() {
            if terms.choices([definition.term]).is_empty() {
                let ty = self.type_of(definition.sort, terms.bounds(definition.term));
                self.definitions.push(Variable {
                    name: definition.name,
                    ty,
                    value: definition.text,
                });
            } else {
                self.bindings.push(definition);
            }
        }
        let inside = terms.within([term]);
        let bound = self.bindings.iter().filter(|it| inside.binary_search(&it.term).is_ok());
        let lets = bound.map(|it| {
            let ty = self.type_of(it.sort, terms.bounds(it.term));
            format!("LET {}: {ty} = {} IN\n      ", it.name, it.text)
        });
        match lets.collect::<String>() {
            none if none.is_empty() => text,
            lets => Text(format!("({lets}{})", text.0), Level::Atom),
        }
    }

    /// The model rounds a quotient towards zero, and SAL does not.
    fn without_negative_division(&mut self, root: TermId) -> TermId {
        let (terms, rewritten) = (&mut self.frame.terms, &mut self.rewritten);
        for term in terms.within([root]) {
            if let Term::Binary(operator @ (Operator::Divide | Operator::Remainder), left, right) =
                terms[term]
                && (terms.bounds(left).0 < 0 || terms.bounds(right).0 < 0)
                && !rewritten.contains_key(&term)
            {
                let operands = [left, right].map(|it| terms.substitute(it, rewritten));
                rewritten.insert(term, by_magnitudes(terms, operator, operands));
            }
        }
        terms.substitute(root, rewritten)
    }
}

fn by_magnitudes(terms: &mut Terms, operator: Operator, operands: [TermId; 2]) -> TermId {
    let negated_if = |terms: &mut Terms, condition, value| {
        let negative = terms.binary(Operator::Subtract, Terms::FALSE, value);
        terms.select(condition, negative, value)
    };
    let signs = operands.map(|it| terms.with_constant(Operator::Less, it, 0));
    let [left, right] = [0, 1].map(|at| negated_if(terms, signs[at], operands[at]));
    let is_negative = match operator {
        Operator::Divide => terms.binary(Operator::NotEqual, signs[0], signs[1]),
        _ => signs[0],
    };
    let magnitude = terms.binary(operator, left, right);
    negated_if(terms, is_negative, magnitude)
}
