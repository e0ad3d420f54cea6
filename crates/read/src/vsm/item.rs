//! What stands at the top level of a file.

use veristate_model::syntax::{
    Check, Event, ExprKind, Family, File, Function, Import, Instantiation, Item, Machine, Name,
    Object, Parameter, Sending, Stimulus, Type, TypeKind, Variable,
};

use super::lexer::Kind;
use super::parser::{Parser, error};
use super::{Directive, Parsed};

pub(super) const KEYWORDS: [&str; 13] = [
    "machine",
    "signal",
    "operation",
    "object",
    "environment",
    "check",
    "const",
    "type",
    "enum",
    "var",
    "function",
    "option",
    "import",
];

impl Parser<'_> {
    pub(super) fn file(&mut self) -> File {
        let mut items = Vec::new();
        loop {
            self.lines(&mut |p| p.item(&mut items));
            if self.at(Kind::End) {
                return File { items };
            }
            let brace = self.advance();
            self.report(*error(
                brace,
                "this `}` closes nothing",
                "remove it, or add the missing `{`",
            ));
        }
    }

    pub(super) fn directive(&mut self) -> Parsed<Directive> {
        let keyword = if self.is_name(1) || self.kind(1) != Kind::Arrow {
            self.keyword()
        } else {
            String::new()
        };
        match keyword.as_str() {
            "allow" => self.after_keyword(|p| p.list(Self::check_id)).map(Directive::Allow),
            "idle" if !(self.is_keyword(1, "state") && self.is_name(2)) => {
                self.after_keyword(|p| p.list(|p| p.path("a state"))).map(Directive::Idle)
            }
            word if KEYWORDS.contains(&word) && !super::member::KEYWORDS.contains(&word) => {
                let mut items = Vec::new();
                self.item(&mut items)?;
                Ok(Directive::Items(items))
            }
            _ => {
                let mut body = Vec::new();
                self.member(false, &mut body)?;
                Ok(Directive::Member(Box::new(body.remove(0))))
            }
        }
    }

    /// Words joined by hyphens, as in `dead-transition`.
    fn check_id(&mut self) -> Parsed<Name> {
        let mut id = self.name("the id of a check")?;
        while self.eat(Kind::Minus) {
            let word = self.name("the rest of the id")?;
            id = Name::new(format!("{}-{}", id.text, word.text), id.span.to(word.span));
        }
        Ok(id)
    }

    fn item(&mut self, items: &mut Vec<Item>) -> Parsed<()> {
        let item = match self.keyword().as_str() {
            "signal" => return self.events("signal", Item::Signal, items),
            "operation" => return self.events("operation", Item::Operation, items),
            "const" => Item::Constant(self.defined("constant")?, self.expression()?),
            "type" => Item::Type(self.defined("type")?, self.ty()?),
            "option" => Item::Option(self.defined("option")?, self.option_value()?),
            "enum" => self.enumeration()?,
            "var" => Item::Variable(self.variable()?),
            "function" => Item::Function(self.function()?),
            "machine" => Item::Machine(self.machine()?),
            "object" => Item::Object(self.object()?),
            "environment" => Item::Environment(self.after_keyword(Self::stimuli)?),
            "check" => Item::Check(self.check()?),
            "import" => Item::Import(self.import()?),
            word if super::member::KEYWORDS.contains(&word) || self.kind(1) == Kind::Arrow => {
                let message = "this can only stand inside a machine";
                return Err(error(self.span(), message, "put it in `machine Name { … }`"));
            }
            _ => return Err(self.expected_one_of("a declaration", &KEYWORDS)),
        };
        items.push(item);
        Ok(())
    }

    /// `keyword name =`.
    fn defined(&mut self, what: &str) -> Parsed<Name> {
        self.advance();
        let name = self.new_name(what)?;
        self.expect_over_line(Kind::Assign, "`=`")?;
        Ok(name)
    }

    fn option_value(&mut self) -> Parsed<Name> {
        if self.at(Kind::Number) {
            return Ok(Name::new(self.text(0), self.advance()));
        }
        self.name("the value of the option")
    }

    fn events(&mut self, what: &str, item: fn(Event) -> Item, items: &mut Vec<Item>) -> Parsed<()> {
        self.advance();
        let events = self.list(|p| {
            let (name, parameters) = (p.new_name(what)?, p.parameters()?);
            let result = (what == "operation" && p.eat(Kind::Colon)).then(|| p.ty()).transpose()?;
            Ok(item(Event { name, parameters, result }))
        })?;
        items.extend(events);
        Ok(())
    }

    fn enumeration(&mut self) -> Parsed<Item> {
        self.advance();
        let name = self.new_name("enum")?;
        let open = self.open_block()?;
        self.eat(Kind::Newline);
        let mut literals = Vec::new();
        loop {
            literals.push(self.new_name("literal")?);
            let separated = self.eat(Kind::Comma) | self.eat(Kind::Newline);
            if self.at_line_end() {
                self.close_block(open)?;
                return Ok(Item::Enum(name, literals));
            }
            if !separated {
                return Err(self.expected("`,` or `}`"));
            }
        }
    }

    fn parameters(&mut self) -> Parsed<Vec<Parameter>> {
        self.arguments(|p| Ok(Parameter { name: p.new_name("parameter")?, ty: p.annotation()? }))
    }

    /// `: Type`.
    fn annotation(&mut self) -> Parsed<Type> {
        self.expect(Kind::Colon, "`:` and a type, such as `bool` or `0..3`")?;
        self.ty()
    }

    fn ty(&mut self) -> Parsed<Type> {
        let start = self.span();
        let kind = self.nested(|p| {
            if p.at(Kind::OpenBracket) {
                return p.bracketed(|p| {
                    let element = p.ty()?;
                    p.expect(Kind::Semicolon, "`;` and the length of the array")?;
                    Ok(TypeKind::Array(element.into(), p.expression()?.into()))
                });
            }
            if p.is_reserved(0, "bool") {
                return Ok(p.after_keyword(|_| TypeKind::Bool));
            }
            if !p.is_name(0) && !p.starts_operand(0) && !p.at(Kind::Minus) {
                return Err(p.expected("a type, such as `bool` or `0..3`"));
            }
            let range = p.interval()?;
            match (range.high, &range.low.kind) {
                (Some(high), _) => Ok(TypeKind::Range(range.low.into(), high.into())),
                (None, ExprKind::Name(name)) => Ok(TypeKind::Named(name.clone())),
                (None, _) => Err(p.expected("`..` and the end of the range")),
            }
        })?;
        Ok(Type { kind, span: self.since(start) })
    }

    pub(super) fn variable(&mut self) -> Parsed<Variable> {
        self.advance();
        let (name, ty) = (self.new_name("variable")?, self.annotation()?);
        let initial = self.at(Kind::Assign).then(|| {
            self.advance_over_line();
            self.expression()
        });
        Ok(Variable { name, ty, initial: initial.transpose()? })
    }

    pub(super) fn function(&mut self) -> Parsed<Function> {
        self.advance();
        let (name, parameters) = (self.new_name("function")?, self.parameters()?);
        let result = self.annotation()?;
        self.expect_over_line(Kind::Assign, "`=` and the function's value")?;
        Ok(Function { name, parameters, result, body: self.expression()? })
    }

    fn machine(&mut self) -> Parsed<Machine> {
        self.advance();
        let (name, parameters) = (self.new_name("machine")?, self.parameters()?);
        let extends = self.clause("extends", |p| p.name("a machine"))?;
        Ok(Machine { name, parameters, extends, body: self.body(false)? })
    }

    fn object(&mut self) -> Parsed<Object> {
        self.advance();
        let (name, family) = (self.new_name("object")?, self.family()?);
        self.expect_over_line(Kind::Assign, "`=` and a machine")?;
        Ok(Object { name, family, machine: self.instantiation()? })
    }

    pub(super) fn instantiation(&mut self) -> Parsed<Instantiation> {
        let machine = self.name("a machine")?;
        Ok(Instantiation { machine, arguments: self.arguments(Self::expression)? })
    }

    fn family(&mut self) -> Parsed<Option<Family>> {
        let inside = |p: &mut Self| {
            let index = p.new_name("index, as in `[i: 3]`")?;
            p.expect(Kind::Colon, "`:` and how many, as in `[i: 3]`")?;
            Ok(Family { index, count: p.expression()? })
        };
        self.at(Kind::OpenBracket).then(|| self.bracketed(inside)).transpose()
    }

    fn check(&mut self) -> Parsed<Check> {
        self.advance();
        let (name, family) = (self.name("a name for the requirement")?, self.family()?);
        self.expect_over_line(Kind::Colon, "`:`, as in `check name: always …`")?;
        Ok(Check { name, family, requirement: self.requirement()? })
    }

    fn import(&mut self) -> Parsed<Import> {
        self.advance();
        let quoted = self.text(0);
        let span = self.expect(Kind::Text, "a path between `\"`")?;
        let path = quoted[1..quoted.len() - 1].to_owned();
        Ok(Import { path, alias: self.clause("as", |p| p.new_name("machine"))?, span })
    }

    fn stimuli(&mut self) -> Parsed<Vec<Stimulus>> {
        let mut stimuli = Vec::new();
        self.block(&mut |p| {
            loop {
                stimuli.push(p.nested(Self::stimulus)?);
                if !p.eat(Kind::Semicolon) || p.at_line_end() {
                    return Ok(());
                }
            }
        })?;
        Ok(stimuli)
    }

    fn stimulus(&mut self) -> Parsed<Stimulus> {
        if self.eat_keyword("for") {
            return Ok(Stimulus::For(self.loop_range()?.into(), self.stimuli()?));
        }
        self.sending().map(Stimulus::Send)
    }

    fn sending(&mut self) -> Parsed<Box<Sending>> {
        let start = self.span();
        let fair = self.eat_keyword("fair");
        if !self.eat_keyword("send") {
            return Err(
                self.expected_one_of("what the environment sends", &["send", "fair", "for"])
            );
        }
        let signals = self.list(Self::event_pattern)?;
        let mut sending = Sending::new(signals, self.clause("to", Self::expression)?, start);
        loop {
            match self.keyword().as_str() {
                "when" if sending.when.is_none() => {
                    sending.when = self.clause("when", Self::expression)?;
                }
                "every" if sending.every.is_none() => {
                    sending.every = self.clause("every", Self::interval)?;
                }
                "at" if sending.at_most.is_none() => {
                    self.after_keyword(|p| p.expect_keyword("most"))?;
                    sending.at_most = Some(self.expression()?);
                }
                _ => return Ok(Box::new(Sending { fair, span: self.since(start), ..sending })),
            }
        }
    }
}
