//! Expressions, by precedence climbing.

use veristate_model::Span;
use veristate_model::syntax::{
    EventPattern, Expr, ExprKind, Interval, Loop, Operator, Quantifier, Unit,
};

use super::Parsed;
use super::dialect::Derived;
use super::lexer::Kind;
use super::parser::{Logic, Parser, error};

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Implies,
    Xor,
    Or,
    And,
    Until,
    Not,
    Comparison,
    Sum,
    Product,
    Sign,
}

#[derive(Clone, Copy, PartialEq)]
enum Infix {
    Implies,
    Or,
    And,
    Until(&'static str),
    /// With the precedence of its right operand.
    Derived(Derived, Precedence),
    /// With the precedence of its right operand.
    Binary(Operator, Precedence),
    /// `in`, `finished`, `received`, `sent` or `fired`.
    Observation,
}

const OBSERVATIONS: [&str; 5] = ["in", "finished", "received", "sent", "fired"];

/// Words that may follow an expression, and so tell a name before them from a keyword.
const CONNECTIVES: [&str; 13] = [
    "and", "or", "implies", "then", "else", "to", "leads", "precedes", "within", "between",
    "after", "every", "when",
];

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.expression_from(Precedence::Implies)
    }

    /// An expression whose operators bind at least as tightly as `loosest`.
    pub(super) fn expression_from(&mut self, loosest: Precedence) -> Parsed<Expr> {
        self.nested(|p| {
            let start = p.span();
            let mut left = p.prefixed()?;
            while let Some((infix, _)) = p.infix().filter(|(_, binds)| *binds >= loosest) {
                let kind = p.continued(left, infix)?;
                left = p.node(kind, start);
                p.deepen()?;
            }
            Ok(left)
        })
    }

    fn node(&self, kind: ExprKind, start: Span) -> Expr {
        Expr { kind, span: self.since(start) }
    }

    fn operand(&mut self, loosest: Precedence) -> Parsed<Box<Expr>> {
        self.advance_over_line();
        self.expression_from(loosest).map(Box::new)
    }

    fn infix(&self) -> Option<(Infix, Precedence)> {
        let comparison =
            |operator| (Infix::Binary(operator, Precedence::Sum), Precedence::Comparison);
        let sum = |operator| (Infix::Binary(operator, Precedence::Product), Precedence::Sum);
        let product = |operator| (Infix::Binary(operator, Precedence::Sign), Precedence::Product);
        let derived = |operator, binds, right| (Infix::Derived(operator, right), binds);
        let is_formula = self.logic != Logic::Plain;
        Some(match (self.kind(0), self.keyword().as_str()) {
            (Kind::Less, _) if is_formula && self.kind(1) == Kind::Arrow => {
                derived(Derived::Equivalent, Precedence::Implies, Precedence::Implies)
            }
            (_, "xor") if is_formula => derived(Derived::Xor, Precedence::Xor, Precedence::Or),
            _ if is_formula && self.text(0) == "|" => (Infix::Or, Precedence::Or),
            _ if is_formula && self.text(0) == "&" => (Infix::And, Precedence::And),
            (Kind::Arrow, _) if is_formula => (Infix::Implies, Precedence::Implies),
            (_, "implies") => (Infix::Implies, Precedence::Implies),
            (Kind::Or, _) | (_, "or") => (Infix::Or, Precedence::Or),
            (Kind::And, _) | (_, "and") => (Infix::And, Precedence::And),
            (_, word) if OBSERVATIONS.contains(&word) => {
                (Infix::Observation, Precedence::Comparison)
            }
            (Kind::Word, _) if self.logic == Logic::Linear => match self.text(0) {
                "U" => (Infix::Until("U"), Precedence::Until),
                "R" | "V" => (Infix::Until("R"), Precedence::Until),
                "W" => (Infix::Until("W"), Precedence::Until),
                "M" => derived(Derived::StrongRelease, Precedence::Until, Precedence::Until),
                _ => return None,
            },
            (Kind::Equal, _) => comparison(Operator::Equal),
            (Kind::NotEqual, _) => comparison(Operator::NotEqual),
            (Kind::Less, _) => comparison(Operator::Less),
            (Kind::LessOrEqual, _) => comparison(Operator::LessOrEqual),
            (Kind::Greater, _) => comparison(Operator::Greater),
            (Kind::GreaterOrEqual, _) => comparison(Operator::GreaterOrEqual),
            (Kind::Plus, _) => sum(Operator::Add),
            (Kind::Minus, _) => sum(Operator::Subtract),
            (Kind::Star, _) => product(Operator::Multiply),
            (Kind::Slash, _) => product(Operator::Divide),
            (Kind::Percent, _) => product(Operator::Remainder),
            _ => return None,
        })
    }

    fn continued(&mut self, left: Expr, infix: Infix) -> Parsed<ExprKind> {
        Ok(match infix {
            Infix::Implies => ExprKind::Implies(left.into(), self.operand(Precedence::Implies)?),
            Infix::Or => ExprKind::Or(self.chain(left, infix, Precedence::And)?),
            Infix::And => ExprKind::And(self.chain(left, infix, Precedence::Until)?),
            Infix::Until(operator) => {
                ExprKind::Temporal(operator, vec![left, *self.operand(Precedence::Until)?])
            }
            Infix::Derived(operator, right) => {
                // `<->` is two tokens.
                self.eat(Kind::Less);
                let right = *self.operand(right)?;
                self.derived(operator, left, right)?
            }
            Infix::Binary(operator, right) => {
                ExprKind::Binary(operator, left.into(), self.operand(right)?)
            }
            Infix::Observation => self.observation(Some(left.into()))?,
        })
    }

    fn chain(&mut self, first: Expr, infix: Infix, operands: Precedence) -> Parsed<Vec<Expr>> {
        let mut chain = vec![first];
        while self.infix().is_some_and(|(next, _)| next == infix) {
            chain.push(*self.operand(operands)?);
        }
        Ok(chain)
    }

    fn observation(&mut self, object: Option<Box<Expr>>) -> Parsed<ExprKind> {
        let keyword = self.keyword();
        self.advance();
        Ok(match keyword.as_str() {
            "in" => ExprKind::In(object, self.path("a state")?),
            "received" => ExprKind::Received(object, self.event_pattern()?.into()),
            "sent" => ExprKind::Sent(object, self.event_pattern()?.into()),
            "fired" => ExprKind::Fired(object, self.path("the name of a transition")?),
            _ => ExprKind::Finished(object),
        })
    }

    /// Whether an operand starts at this token, other than with a sign.
    pub(super) fn starts_operand(&self, ahead: usize) -> bool {
        match self.kind(ahead) {
            Kind::Word => !CONNECTIVES.iter().any(|word| self.is_reserved(ahead, word)),
            Kind::Quoted | Kind::Number | Kind::OpenParenthesis | Kind::Not | Kind::Question => {
                true
            }
            _ => self.box_or_diamond(ahead).is_some(),
        }
    }

    fn prefixed(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let has_operand = self.starts_operand(1) || self.kind(1) == Kind::Minus;
        let has_range = self.is_name(1) && self.is_keyword(2, "in");
        let kind = match (self.kind(0), self.keyword().as_str()) {
            (Kind::Minus, _) => ExprKind::Negate(self.operand(Precedence::Sign)?),
            (Kind::Not, _) => ExprKind::Not(self.operand(Precedence::Not)?),
            (_, "not") if has_operand && self.is_reserved(0, "not") => {
                ExprKind::Not(self.operand(Precedence::Not)?)
            }
            (_, "if") if has_operand && self.is_reserved(0, "if") => self.conditional()?,
            (_, "forall") if has_range => self.quantified(Quantifier::Forall)?,
            (_, "exists") if has_range => self.quantified(Quantifier::Exists)?,
            (_, "count") if has_range => self.quantified(Quantifier::Count)?,
            (_, word) if self.observes_implied_object(word) => self.observation(None)?,
            _ => match self.temporal()? {
                Some(kind) => kind,
                None => return self.selected(),
            },
        };
        Ok(self.node(kind, start))
    }

    fn observes_implied_object(&self, word: &str) -> bool {
        // In `sent in S` and `sent received go`, the first word names an object.
        let is_object = self.infix_word(1) && self.is_name(2) && self.starts_operand(2);
        let has_subject = self.is_name(1) && (word == "in" || self.starts_operand(1)) && !is_object;
        has_subject && word != "finished" && OBSERVATIONS.contains(&word)
    }

    pub(super) fn infix_word(&self, ahead: usize) -> bool {
        OBSERVATIONS.iter().any(|word| self.is_reserved(ahead, word))
    }

    fn conditional(&mut self) -> Parsed<ExprKind> {
        let condition = self.operand(Precedence::Implies)?;
        Ok(ExprKind::If(condition, self.branch("then")?, self.branch("else")?))
    }

    fn branch(&mut self, keyword: &str) -> Parsed<Box<Expr>> {
        if self.at(Kind::Newline) && self.is_keyword(1, keyword) {
            self.advance();
        }
        self.expect_keyword(keyword)?;
        self.eat(Kind::Newline);
        self.expression().map(Box::new)
    }

    fn quantified(&mut self, quantifier: Quantifier) -> Parsed<ExprKind> {
        let start = self.advance();
        let range = self.loop_range()?;
        self.expect_over_line(Kind::Colon, "`:`")?;
        let body = self.expression()?;
        self.quantifier = Some(self.since(start));
        Ok(ExprKind::Quantified(quantifier, range.into(), body.into()))
    }

    /// A primary expression with its fields and indices.
    pub(super) fn selected(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let mut selected = self.primary()?;
        loop {
            let kind = if self.eat(Kind::Dot) {
                ExprKind::Field(selected.into(), self.name("the name of an attribute")?)
            } else if self.at(Kind::OpenBracket) {
                ExprKind::Index(selected.into(), self.bracketed(Self::expression)?.into())
            } else {
                return Ok(selected);
            };
            selected = self.node(kind, start);
            self.deepen()?;
        }
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let kind = match self.kind(0) {
            Kind::OpenParenthesis => match self.bracketed(Self::expression)? {
                // An editor renames the name, and not the parentheses.
                name @ Expr { kind: ExprKind::Name(_), .. } => return Ok(name),
                other => other.kind,
            },
            Kind::OpenBracket => ExprKind::Array(self.bracketed(|p| p.list(Self::expression))?),
            Kind::Number => self.number()?,
            Kind::Question => self.unknown()?,
            _ => self.word()?,
        };
        Ok(self.node(kind, start))
    }

    fn unknown(&mut self) -> Parsed<ExprKind> {
        self.advance();
        let named = self.is_name(0) && self.starts_operand(0);
        let name = named.then(|| self.name("a name")).transpose()?;
        Ok(ExprKind::Unknown(name.map(|name| name.text)))
    }

    fn word(&mut self) -> Parsed<ExprKind> {
        let literals = [
            ("true", ExprKind::Bool(true)),
            ("false", ExprKind::Bool(false)),
            ("none", ExprKind::None),
            ("self", ExprKind::SelfObject),
        ];
        if let Some((_, kind)) = literals.into_iter().find(|(word, _)| self.is_reserved(0, word)) {
            self.advance();
            return Ok(kind);
        }
        let built_in = ["min", "max", "abs"].into_iter().find(|word| self.is_reserved(0, word));
        let mut name = self.name("an expression")?;
        if !self.at(Kind::OpenParenthesis) {
            return Ok(ExprKind::Name(name.text));
        }
        name.text = built_in.map_or(name.text, String::from);
        Ok(ExprKind::Call(name, self.arguments(Self::expression)?))
    }

    fn number(&mut self) -> Parsed<ExprKind> {
        let text = self.text(0);
        let (digits, suffix) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let span = self.advance();
        if self.at(Kind::Dot) && self.kind(1) == Kind::Number {
            let hint = "scale it, or use a smaller unit: `1500ms`";
            return Err(error(span, "numbers are whole here", hint));
        }
        let Ok(value) = digits.replace('_', "").parse() else {
            let hint = format!("the largest is {}", i64::MAX);
            return Err(error(span, "this number is too large", hint));
        };
        match Unit::ALL.into_iter().find(|unit| unit.suffix().eq_ignore_ascii_case(suffix)) {
            Some(unit) => Ok(ExprKind::Duration(value, unit)),
            None if suffix.is_empty() => Ok(ExprKind::Integer(value)),
            None => Err(error(
                span,
                format!("`{text}` is neither a number nor a duration"),
                "numbers are decimal, and the units are `ms`, `s`, `min` and `h`",
            )),
        }
    }

    /// `i in low..high`.
    pub(super) fn loop_range(&mut self) -> Parsed<Loop> {
        let index = self.new_name("index")?;
        self.expect_keyword("in")?;
        let low = self.expression()?;
        self.expect_over_line(Kind::Dots, "`..` and the end of the range")?;
        Ok(Loop { index, low, high: self.expression()? })
    }

    pub(super) fn interval(&mut self) -> Parsed<Interval> {
        let low = self.expression()?;
        let high = self.at(Kind::Dots).then(|| self.operand(Precedence::Implies)).transpose()?;
        Ok(Interval { low, high: high.map(|high| *high) })
    }

    pub(super) fn event_pattern(&mut self) -> Parsed<EventPattern> {
        let event = self.name("a signal")?;
        let arguments = self.arguments(|p| {
            let is_alone = matches!(p.kind(1), Kind::Comma | Kind::CloseParenthesis);
            if is_alone && (p.is_keyword(0, "_") || p.is_reserved(0, "any")) {
                p.advance();
                return Ok(None);
            }
            p.expression().map(Some)
        })?;
        Ok(EventPattern { event, arguments })
    }
}
