//! Requirements, and the operators of LTL and CTL.

use veristate_model::Diagnostic;
use veristate_model::syntax::{Expr, ExprKind, Modality, Property, Requirement};

use super::Parsed;
use super::expression::Precedence;
use super::lexer::Kind;
use super::parser::{Logic, Parser, error};

impl Parser<'_> {
    pub(super) fn requirement(&mut self) -> Parsed<Requirement> {
        let start = self.span();
        let (property, text) = self.spelled(Self::property)?;
        Ok(Requirement { property, text: text.replace('\r', ""), span: self.since(start) })
    }

    fn property(&mut self) -> Parsed<Property> {
        if let Some(query) = self.uppaal_query() {
            for _ in 0..3 {
                self.advance();
            }
            return self.expression().map(query);
        }
        Ok(if self.eat_form("always") {
            let reachable = self.eat_form("reachable");
            let form = if reachable { Property::AlwaysReachable } else { Property::Always };
            form(self.expression()?)
        } else if self.eat_form("never") {
            self.never()?
        } else if self.eat_form("reachable") {
            self.perhaps_within(Property::Reachable, Property::ReachableWithin)?
        } else if self.eat_form("eventually") {
            self.perhaps_within(Property::Eventually, Property::EventuallyWithin)?
        } else if self.eat_form("repeatedly") {
            Property::Repeatedly(self.expression()?)
        } else if self.eat_form("ltl") {
            Property::Ltl(self.formula(Logic::Linear)?)
        } else if self.eat_form("ctl") {
            Property::Ctl(self.formula(Logic::Branching)?)
        } else if self.eat_form("scenario") {
            self.scenario()?
        } else {
            self.relation()?
        })
    }

    /// Takes `keyword` if what follows shows that it is not a name.
    fn eat_form(&mut self, keyword: &str) -> bool {
        let is_form = self.starts_operand(1)
            || matches!(self.kind(1), Kind::Minus | Kind::Invalid(_))
            || (keyword != "reachable" && matches!(self.kind(1), Kind::Newline | Kind::End));
        is_form && self.eat_keyword(keyword)
    }

    fn uppaal_query(&self) -> Option<fn(Expr) -> Property> {
        Some(match (self.text(0), self.kind(1), self.kind(2)) {
            ("A", Kind::OpenBracket, Kind::CloseBracket) => Property::Always,
            ("E", Kind::OpenBracket, Kind::CloseBracket) => Property::PossiblyAlways,
            ("A", Kind::Less, Kind::Greater) => Property::Eventually,
            ("E", Kind::Less, Kind::Greater) => Property::Reachable,
            _ => return None,
        })
    }

    fn never(&mut self) -> Parsed<Property> {
        let condition = self.expression()?;
        if self.eat_keyword("between") {
            let opens = self.expression_from(Precedence::Not)?;
            if !self.eat_keyword("and") {
                let hint =
                    "write `between Q and R`, with parentheses around a Q that has `and` or `or`";
                return Err(Box::new(self.expected("`and`").with_hint(hint)));
            }
            self.eat(Kind::Newline);
            return Ok(Property::NeverBetween(condition, opens, self.expression()?));
        }
        Ok(match self.clause("after", Self::expression)? {
            Some(opens) => Property::NeverAfter(condition, opens),
            None => Property::Never(condition),
        })
    }

    fn perhaps_within(
        &mut self,
        untimed: fn(Expr) -> Property,
        timed: fn(Expr, Expr) -> Property,
    ) -> Parsed<Property> {
        let condition = self.expression()?;
        Ok(match self.clause("within", Self::expression)? {
            Some(bound) => timed(condition, bound),
            None => untimed(condition),
        })
    }

    fn scenario(&mut self) -> Parsed<Property> {
        let name = self.name("the name of a sequence diagram")?;
        let modality = match self.keyword().as_str() {
            "possible" => Modality::Possible,
            "never" => Modality::Never,
            "always" => Modality::Always,
            _ => return Err(self.expected("`possible`, `never` or `always`")),
        };
        self.advance();
        Ok(Property::Scenario(name, modality))
    }

    /// `P leads to Q` and the other forms that start with a condition.
    fn relation(&mut self) -> Parsed<Property> {
        let unknown_form = self.expected_one_of(
            "a requirement",
            &["always", "never", "reachable", "eventually", "repeatedly", "ltl", "ctl", "scenario"],
        );
        let left = self.expression()?;
        let precedes = self.is_keyword(0, "precedes");
        if self.eat_keyword("leads") {
            self.expect_keyword("to")?;
        } else if !self.eat(Kind::LongArrow) && !self.eat_keyword("precedes") {
            return Err(unknown_form);
        }
        if let Some(quantifier) = self.quantifier.filter(|last| last.end == left.span.end) {
            let message = "this quantifier seems to span both sides of the requirement";
            let hint = "put it in parentheses, or write one requirement for each index: `check name[i: N]: …`";
            return Err(error(quantifier, message, hint));
        }
        self.eat(Kind::Newline);
        let right = self.expression()?;
        Ok(if precedes {
            Property::Precedes(left, right)
        } else if self.eat_keyword("within") {
            Property::LeadsToWithin(left, right, self.expression()?)
        } else if self.eat_keyword("not") {
            self.expect_keyword("before")?;
            Property::LeadsToNotBefore(left, right, self.expression()?)
        } else {
            Property::LeadsTo(left, right)
        })
    }

    pub(super) fn formula(&mut self, logic: Logic) -> Parsed<Expr> {
        self.logic = logic;
        let mut formula = self.expression();
        if formula.is_ok() && self.at_linear_infix() {
            formula = Err(self.foreign_operator());
        }
        self.logic = Logic::Plain;
        formula
    }

    /// A temporal operator with its operands, if one comes next.
    pub(super) fn temporal(&mut self) -> Parsed<Option<ExprKind>> {
        let word = self.text(0);
        if let Some(operator) = self.box_or_diamond(0).filter(|_| self.logic == Logic::Linear) {
            self.advance();
            self.advance();
            let operand = self.expression_from(Precedence::Not)?;
            return Ok(Some(ExprKind::Temporal(operator, vec![operand])));
        }
        if self.logic == Logic::Branching && self.kind(1) == Kind::OpenBracket {
            return match word {
                "A" => self.until("AU").map(Some),
                "E" => self.until("EU").map(Some),
                _ => Ok(None),
            };
        }
        if self.logic == Logic::Plain || !self.at(Kind::Word) || !self.starts_operand(1) {
            return Ok(None);
        }
        let Some((logic, operators)) = prefixes(word) else { return Ok(None) };
        // In `GF in Open`, and in `X in Open` of CTL, the word names an object.
        if self.infix_word(1) && (logic != self.logic || operators.len() > 1) {
            return Ok(None);
        }
        if logic != self.logic {
            return Err(self.foreign_operator());
        }
        let start = self.advance();
        let mut formula = self.expression_from(Precedence::Not)?;
        for operator in operators.into_iter().rev() {
            self.deepen()?;
            let kind = ExprKind::Temporal(operator, vec![formula]);
            formula = Expr { kind, span: self.since(start) };
        }
        Ok(Some(formula.kind))
    }

    fn at_linear_infix(&self) -> bool {
        self.at(Kind::Word) && ["U", "R", "W"].contains(&self.text(0))
    }

    /// The next word is an operator of the other logic.
    fn foreign_operator(&self) -> Box<Diagnostic> {
        let (theirs, ours, hint) = match self.logic {
            Logic::Linear => {
                ("CTL", "ltl", "write `ctl`, or use only `X`, `F`, `G`, `U`, `R` and `W`")
            }
            _ => ("LTL", "ctl", "write `ltl`, or say of which runs: `AG P`, `EF P`, `A[P U Q]`"),
        };
        let message =
            format!("`{}` is an operator of {theirs}, but this is `{ours}`", self.text(0));
        error(self.span(), message, hint)
    }

    fn until(&mut self, operator: &'static str) -> Parsed<ExprKind> {
        self.advance();
        self.bracketed(|p| {
            let left = p.expression()?;
            p.expect_keyword("U")?;
            Ok(ExprKind::Temporal(operator, vec![left, p.expression()?]))
        })
    }
}

/// The prefix operators that `word` spells, the outermost first. Those of LTL may be joined: `GF`.
fn prefixes(word: &str) -> Option<(Logic, Vec<&'static str>)> {
    if let Some(operator) = ["AX", "EX", "AF", "EF", "AG", "EG"].into_iter().find(|it| *it == word)
    {
        return Some((Logic::Branching, vec![operator]));
    }
    let linear = |letter| ["X", "F", "G"].into_iter().find(|it| it.starts_with(letter));
    Some((Logic::Linear, word.chars().map(linear).collect::<Option<_>>()?))
}
