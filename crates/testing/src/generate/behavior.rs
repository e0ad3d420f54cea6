//! Random statements and expressions.
//!
//! Every machine has the attributes `x: 0..2` and `f: bool`, and where the model uses them `seen`,
//! `colour` and the reference `r`. Most of what is written here stays within its type.

use super::Generator;
use super::dice::Feature;

/// What a behaviour may name besides the attributes.
#[derive(Clone, Default)]
pub struct Scope {
    /// Names of values in `0..2`.
    pub numbers: Vec<String>,
    pub in_activity: bool,
    /// The reference `who` is bound.
    pub has_sender: bool,
    /// The event may be a call that wants a result.
    pub may_return: bool,
}

impl Scope {
    pub fn with_parameter(bound: bool) -> Self {
        Self { numbers: Vec::from_iter(bound.then(|| "k".to_owned())), ..Self::default() }
    }
}

impl Generator {
    /// A block of statements on one line.
    pub(super) fn block(&mut self, scope: &Scope, depth: usize) {
        let mut scope = scope.clone();
        self.draft.write("{ ");
        let longest = if scope.in_activity { 3 } else { 2 };
        for _ in 0..self.dice.between(1, longest) {
            self.optional(&[], |this| {
                this.statement(&mut scope, depth);
                this.draft.write("; ");
            });
        }
        self.draft.write("}");
    }

    fn statement(&mut self, scope: &mut Scope, depth: usize) {
        use Feature::*;
        if scope.may_return && self.dice.chance(40) {
            let value = self.number(scope);
            return self.draft.write(format!("return {value}"));
        }
        if depth > 0 && self.dice.chance(15) {
            return self.compound(scope, depth - 1);
        }
        if scope.in_activity && self.times(Feature::Wait, 35) {
            let bounds = self.interval(scope);
            return self.draft.write(format!("wait {bounds}"));
        }
        if self.times(Feature::Delay, 15) {
            let (signal, receiver) = (self.signal(scope), self.receiver(scope).unwrap_or("self"));
            let bounds = self.interval(scope);
            return self.draft.write(format!("send {signal} to {receiver} after {bounds}"));
        }
        let accepts = if scope.in_activity { 8 } else { 0 };
        let weights = [
            (Plain, 14),
            (Send, 4),
            (Call, 3),
            (Reference, 1),
            (Array, 2),
            (Pick, 1),
            (Failure, 1),
            (Log, 2),
            (Activity, accepts),
        ];
        let text = match self.dice.feature(&weights) {
            Send => self.send(scope),
            Call => self.call(scope),
            Reference if scope.has_sender => "r = who".to_owned(),
            Reference => self.dice.one_of(&["r = any", "r = none", "r = any"]).to_owned(),
            Array => self.array_statement(scope),
            Pick => format!("{} = any", self.dice.one_of(&["x", "f"])),
            Failure => self.risky(scope),
            Log => format!("log \"{} {{x}}\"", self.name("at")),
            Activity => self.accept(scope),
            _ => self.assignment(scope),
        };
        self.draft.write(text);
    }

    fn compound(&mut self, scope: &Scope, depth: usize) {
        let mut scope = scope.clone();
        let (head, link) = match self.dice.between(0, 5) {
            0 if self.dice.allows(Feature::Pick) => ("choose ".to_owned(), Some(" or ")),
            1 => {
                let index = self.name("i");
                scope.numbers.push(index.clone());
                (format!("for {index} in 0..1 "), None)
            }
            2 => (format!("if {} ", self.condition(&scope, 1)), None),
            _ => (format!("if {} ", self.condition(&scope, 1)), Some(" else ")),
        };
        self.draft.write(head);
        self.block(&scope, depth);
        if let Some(link) = link {
            self.draft.write(link);
            self.block(&scope, depth);
        }
    }

    fn assignment(&mut self, scope: &mut Scope) -> String {
        match self.dice.between(0, 9) {
            0..=3 => format!("x = {}", self.number(scope)),
            4 if self.shares_variable => format!("g = {}", self.number(scope)),
            5 => {
                let (name, value) = (self.name("n"), self.number(scope));
                scope.numbers.push(name.clone());
                format!("let {name} = {value}")
            }
            6 => "f = not f".to_owned(),
            _ => format!("f = {}", self.condition(scope, 1)),
        }
    }

    fn array_statement(&mut self, scope: &Scope) -> String {
        match self.dice.between(0, 5) {
            0 => "seen = [seen[1], f]".to_owned(),
            1 => "colour = if f then Red else Colour.Green".to_owned(),
            _ => format!("seen[({}) % 2] = {}", self.number(scope), self.condition(scope, 0)),
        }
    }

    /// A statement that may well be a violation.
    fn risky(&mut self, scope: &Scope) -> String {
        match self.dice.between(0, 6) {
            0 => "x += 1".to_owned(),
            1 => "x -= 1".to_owned(),
            2 => format!("x = 2 / ({})", self.number(scope)),
            3 => "send v(x + 1)".to_owned(),
            4 if self.dice.allows(Feature::Array) => "seen[x] = true".to_owned(),
            _ => format!("assert {}", self.condition(scope, 1)),
        }
    }

    fn receiver(&mut self, scope: &Scope) -> Option<&'static str> {
        if scope.has_sender {
            Some("who")
        } else if self.dice.uses(Feature::Reference, 15) {
            Some("r")
        } else {
            (self.machine.has_peer && self.dice.chance(85)).then_some("peer")
        }
    }

    fn signal(&mut self, scope: &Scope) -> String {
        match self.dice.between(0, 5) {
            0 => format!("v({})", self.number(scope)),
            1 if self.machine.is_referable && self.dice.allows(Feature::Reference) => {
                "w(self)".to_owned()
            }
            2 => "a".to_owned(),
            _ => "p".to_owned(),
        }
    }

    fn send(&mut self, scope: &Scope) -> String {
        let signal = self.signal(scope);
        match self.receiver(scope) {
            _ if self.dice.chance(15) => format!("broadcast {signal}"),
            Some(receiver) => format!("send {signal} to {receiver}"),
            None => format!("send {signal}"),
        }
    }

    fn call(&mut self, scope: &mut Scope) -> String {
        // An object that calls itself waits for ever, unless it is a do-activity that calls.
        let itself = (scope.in_activity || self.dice.chance(3)).then_some("self");
        let Some(receiver) = self.receiver(scope).or(itself) else { return self.assignment(scope) };
        match self.dice.between(0, 3) {
            0 => format!("call ping on {receiver}"),
            1 => format!("call ask({}) on {receiver}", self.number(scope)),
            _ => format!("x = call ask({}) on {receiver}", self.number(scope)),
        }
    }

    fn accept(&mut self, scope: &mut Scope) -> String {
        if self.dice.chance(70) {
            return format!("accept {}", self.dice.one_of(&["a", "b", "p"]));
        }
        let name = self.name("n");
        scope.numbers.push(name.clone());
        format!("accept v({name})")
    }

    /// An expression in `0..2`.
    pub(super) fn number(&mut self, scope: &Scope) -> String {
        let name = self.numeric_name(scope);
        match self.dice.between(0, 11) {
            0..=1 => self.dice.between(0, 2).to_string(),
            2..=4 => name,
            5..=6 => format!("({name} + 1) % 3"),
            7 => format!("2 - {name}"),
            8 => format!("next({name})"),
            9 => format!("(x * 2 + {name}) % 3"),
            10 => self.dice.one_of(&["min(x + 1, 2)", "max(x - 1, 0)", "abs((x - 3) / 2)"]).into(),
            _ => format!("(if {} then {name} else 0)", self.condition(scope, 0)),
        }
    }

    fn numeric_name(&mut self, scope: &Scope) -> String {
        match self.dice.between(0, 9) {
            0..=4 if !scope.numbers.is_empty() => self.dice.one_of(&scope.numbers),
            5 if self.shares_variable => "g".to_owned(),
            6 if self.machine.has_peer && self.shares_variable => "peer.x".to_owned(),
            7 if self.machine.has_bias => "bias".to_owned(),
            _ => "x".to_owned(),
        }
    }

    pub(super) fn condition(&mut self, scope: &Scope, depth: usize) -> String {
        use Feature::{Array, Failure, Plain, Reference, Unknown};
        if depth > 0 && self.dice.chance(25) {
            let (left, right) =
                (self.condition(scope, depth - 1), self.condition(scope, depth - 1));
            return format!("({left} {} {right})", self.dice.one_of(&["and", "or", "implies"]));
        }
        let unknowns = if self.is_judging { 0 } else { 4 };
        let weights = [(Plain, 30), (Array, 4), (Unknown, unknowns), (Reference, 2), (Failure, 1)];
        let atoms: &[&str] = match self.dice.feature(&weights) {
            Array => &[
                "seen[x % 2]",
                "colour != Green",
                "(exists j in 0..1: seen[j])",
                "(forall j in 0..1: not seen[j])",
                "(count j in 0..1: seen[j]) == 1",
            ],
            Unknown => &["?", "?ready", "?ready", "(not ?ready)", "?late"],
            Reference => &["r == none", "(r != none and r.f)", "r != none"],
            Failure => &["2 / x == 1", "next(x + 1) == 0"],
            _ => return self.plain_condition(scope),
        };
        self.dice.one_of(atoms).to_owned()
    }

    fn plain_condition(&mut self, scope: &Scope) -> String {
        match self.dice.between(0, 9) {
            0 => "f".to_owned(),
            1..=2 => "(not f)".to_owned(),
            3 => format!("in {}", self.dice.one_of(&self.machine.states)),
            4 => format!("(not in {})", self.dice.one_of(&self.machine.states)),
            _ => {
                let operator = self.dice.one_of(&["==", "!=", "!=", "<", "<=", ">", ">="]);
                format!("{} {operator} {}", self.numeric_name(scope), self.dice.between(0, 2))
            }
        }
    }
}
