//! Behaviours and their statements.

use veristate_model::syntax::{
    Behavior, Binding, Delivery, Expr, ExprKind, LogPart, Message, Name, Operator, Statement,
    StatementKind,
};

use super::Parsed;
use super::lexer::Kind;
use super::parser::{Parser, error};

pub(super) const KEYWORDS: [&str; 12] = [
    "let",
    "if",
    "choose",
    "for",
    "send",
    "broadcast",
    "call",
    "return",
    "assert",
    "log",
    "accept",
    "wait",
];

impl Parser<'_> {
    /// A block, or statements to the end of the line.
    pub(super) fn behavior(&mut self) -> Parsed<Behavior> {
        let start = self.span();
        let mut body = Vec::new();
        if self.at_block() {
            body = self.statement_block()?;
        } else {
            self.statement_line(&mut body)?;
        }
        Ok(Behavior { body, span: self.since(start) })
    }

    /// A block, or statements on any number of lines.
    pub(super) fn behavior_lines(&mut self) -> Parsed<Behavior> {
        let mut behavior = self.behavior()?;
        while self.eat(Kind::Newline) {
            self.statement_line(&mut behavior.body)?;
        }
        Ok(Behavior { span: self.since(behavior.span), ..behavior })
    }

    fn statement_block(&mut self) -> Parsed<Vec<Statement>> {
        let mut body = Vec::new();
        self.block(&mut |p| p.statement_line(&mut body))?;
        Ok(body)
    }

    fn statement_line(&mut self, body: &mut Vec<Statement>) -> Parsed<()> {
        while !self.at_line_end() {
            body.push(self.statement()?);
            if !self.eat(Kind::Semicolon) {
                break;
            }
        }
        Ok(())
    }

    fn statement(&mut self) -> Parsed<Statement> {
        let start = self.span();
        let kind = self.nested(|p| match p.statement_keyword().as_str() {
            "if" => p.if_statement(),
            "choose" => p.choose(),
            "for" => p.for_statement(),
            keyword => p.simple_statement(keyword),
        })?;
        Ok(Statement { kind, span: self.since(start) })
    }

    /// The word that starts the statement, or nothing if that is an assignment.
    fn statement_keyword(&self) -> String {
        let assigns = matches!(
            self.kind(1),
            Kind::Assign | Kind::AddAssign | Kind::SubtractAssign | Kind::OpenBracket | Kind::Dot
        );
        if assigns && self.is_name(0) { String::from("=") } else { self.keyword() }
    }

    fn if_statement(&mut self) -> Parsed<StatementKind> {
        self.advance();
        let condition = self.expression()?;
        let then = self.statement_block()?;
        let otherwise = if !self.eat_continuation("else") {
            Vec::new()
        } else if self.is_keyword(0, "if") {
            vec![self.statement()?]
        } else {
            self.statement_block()?
        };
        Ok(StatementKind::If { condition, then, otherwise })
    }

    fn choose(&mut self) -> Parsed<StatementKind> {
        self.advance();
        let mut branches = vec![self.statement_block()?];
        while self.eat_continuation("or") {
            branches.push(self.statement_block()?);
        }
        Ok(StatementKind::Choose(branches))
    }

    fn for_statement(&mut self) -> Parsed<StatementKind> {
        self.advance();
        Ok(StatementKind::For(self.loop_range()?, self.statement_block()?))
    }

    /// Takes `else` or `or` after a block, on its line or the next.
    fn eat_continuation(&mut self, keyword: &str) -> bool {
        let opens =
            matches!(self.kind(2), Kind::OpenBrace | Kind::Newline) || self.is_keyword(2, "if");
        if self.at(Kind::Newline) && self.is_keyword(1, keyword) && opens {
            self.advance();
        }
        self.eat_keyword(keyword)
    }

    fn simple_statement(&mut self, keyword: &str) -> Parsed<StatementKind> {
        if keyword == "=" {
            return self.assignment();
        }
        if !KEYWORDS.contains(&keyword) {
            let mut error = self.expected_one_of("a statement", &KEYWORDS);
            if (self.kind(1), self.kind(2)) == (Kind::Plus, Kind::Plus) {
                error.hint = Some(format!("write `{} += 1`", self.text(0)));
            }
            return Err(error);
        }
        self.advance();
        Ok(match keyword {
            "let" => {
                let name = self.new_name("value")?;
                self.expect_over_line(Kind::Assign, "`=`")?;
                StatementKind::Let(name, self.expression()?)
            }
            "send" => StatementKind::Send {
                message: self.message("a signal")?,
                target: self.clause("to", Self::expression)?,
                delay: self.clause("after", Self::interval)?.map(Box::new),
            },
            "broadcast" => StatementKind::Broadcast(self.message("a signal")?),
            "call" => self.call(None)?,
            "return" if self.at_line_end() || self.at(Kind::Semicolon) => {
                StatementKind::Return(None)
            }
            "return" => StatementKind::Return(Some(self.expression()?)),
            "assert" => StatementKind::Assert(self.expression()?),
            "log" => StatementKind::Log(self.log_text()?),
            "accept" => StatementKind::Accept(self.binding()?),
            _ => StatementKind::Wait(self.interval()?),
        })
    }

    fn assignment(&mut self) -> Parsed<StatementKind> {
        let place = self.selected()?;
        let operator = match self.kind(0) {
            Kind::Assign => None,
            Kind::AddAssign => Some(Operator::Add),
            Kind::SubtractAssign => Some(Operator::Subtract),
            _ => return Err(self.expected("`=`, `+=` or `-=`")),
        };
        self.advance_over_line();
        if operator.is_none() && self.is_reserved(0, "any") {
            self.advance();
            return Ok(StatementKind::AssignAny(place));
        }
        if operator.is_none()
            && self.is_name(1)
            && self.starts_operand(1)
            && self.eat_keyword("call")
        {
            return self.call(Some(place));
        }
        Ok(StatementKind::Assign { place, operator, value: self.expression()? })
    }

    fn call(&mut self, result: Option<Expr>) -> Parsed<StatementKind> {
        let message = self.message("an operation")?;
        self.expect_keyword("on")?;
        Ok(StatementKind::Call { message, target: self.expression()?, result })
    }

    fn message(&mut self, what: &str) -> Parsed<Message> {
        Ok(Message { event: self.name(what)?, arguments: self.arguments(Self::expression)? })
    }

    pub(super) fn delivery(&mut self) -> Parsed<Delivery> {
        if !matches!(self.kind(1), Kind::Dot | Kind::OpenBracket) {
            return Ok(Delivery { target: None, message: self.message("a signal")? });
        }
        let Name { text, span } = self.name("an object")?;
        let mut target = Expr { kind: ExprKind::Name(text), span };
        if self.at(Kind::OpenBracket) {
            let kind = ExprKind::Index(target.into(), self.bracketed(Self::expression)?.into());
            target = Expr { kind, span: self.since(span) };
        }
        self.expect(Kind::Dot, "`.` and a signal")?;
        Ok(Delivery { target: Some(target), message: self.message("a signal")? })
    }

    pub(super) fn binding(&mut self) -> Parsed<Binding> {
        let event = self.name("a signal")?;
        let parameters =
            self.arguments(|p| (!p.eat_keyword("_")).then(|| p.new_name("parameter")).transpose())?;
        Ok(Binding { event, parameters })
    }

    fn log_text(&mut self) -> Parsed<Vec<LogPart>> {
        if !self.at(Kind::Text) {
            return Err(self.expected("a text between `\"`"));
        }
        let quoted = self.text(0);
        let mut characters = quoted[..quoted.len() - 1].char_indices().skip(1);
        let (mut parts, mut text) = (Vec::new(), String::new());
        while let Some((at, character)) = characters.next() {
            match character {
                '\\' => match characters.next().map(|(_, escaped)| escaped) {
                    Some(escaped @ ('\\' | '"' | '{' | '}')) => text.push(escaped),
                    other => text.extend(std::iter::once('\\').chain(other)),
                },
                '{' => {
                    let Some((end, _)) = characters.find(|&(_, each)| each == '}') else {
                        let hint = "write `{x}` for a value, and `\\{` for a brace";
                        return Err(error(self.span(), "a `{` in this text is not closed", hint));
                    };
                    parts.push(LogPart::Text(std::mem::take(&mut text)));
                    parts.push(LogPart::Value(
                        self.within_token(at + 1..end).whole(Self::expression)?,
                    ));
                }
                _ => text.push(character),
            }
        }
        parts.push(LogPart::Text(text));
        parts.retain(|part| !matches!(part, LogPart::Text(text) if text.is_empty()));
        self.advance();
        Ok(parts)
    }
}
