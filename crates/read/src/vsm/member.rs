//! What stands in the body of a machine, a state or a region.

use veristate_model::syntax::{
    Behavior, BehaviorKind, Guard, InternalTransition, Label, MAX_STATE_DEPTH, Member, Name,
    PseudostateKind, Region, Source, State, StateBehavior, Transition, Trigger,
};

use super::Parsed;
use super::lexer::Kind;
use super::parser::{Parser, error};

pub(super) const KEYWORDS: [&str; 22] = [
    "state",
    "idle",
    "final",
    "initial",
    "region",
    "choice",
    "junction",
    "fork",
    "join",
    "history",
    "terminate",
    "entrypoint",
    "exitpoint",
    "entry",
    "exit",
    "do",
    "on",
    "defer",
    "invariant",
    "var",
    "function",
    "queue",
];

impl Parser<'_> {
    pub(super) fn body(&mut self, in_region: bool) -> Parsed<Vec<Member>> {
        let mut body = Vec::new();
        self.block(&mut |p| p.member(in_region, &mut body))?;
        Ok(body)
    }

    /// Only states and regions recurse, and their frames are kept small for deep nesting.
    pub(super) fn member(&mut self, in_region: bool, body: &mut Vec<Member>) -> Parsed<()> {
        match self.member_keyword().as_str() {
            "state" | "idle" => self.state(body),
            "region" if in_region => Err(error(
                self.span(),
                "a region cannot stand directly in another",
                "put a state between the two",
            )),
            "region" => self.region(body),
            keyword => self.flat_member(keyword, body),
        }
    }

    /// The word that starts the member, or `->` if that is a transition.
    fn member_keyword(&self) -> String {
        let is_source =
            matches!(self.kind(1), Kind::Arrow | Kind::LongArrow | Kind::Comma | Kind::Dot);
        if is_source { String::from("->") } else { self.keyword() }
    }

    fn state(&mut self, body: &mut Vec<Member>) -> Parsed<()> {
        let mut state = self.state_head()?;
        if self.at_block() {
            self.state_depth += 1;
            let inside = self.body(false);
            self.state_depth -= 1;
            state.body = inside?;
        }
        body.push(Member::State(state));
        Ok(())
    }

    fn state_head(&mut self) -> Parsed<State> {
        let idle = self.eat_keyword("idle");
        self.expect_keyword("state")?;
        let name = self.new_name("state")?;
        if self.state_depth >= MAX_STATE_DEPTH {
            let message = format!("states are nested more than {MAX_STATE_DEPTH} deep");
            return Err(error(name.span, message, "flatten some of the levels"));
        }
        let submachine = self.eat(Kind::Colon).then(|| self.instantiation()).transpose()?;
        Ok(State { name, idle, submachine, body: Vec::new() })
    }

    fn region(&mut self, body: &mut Vec<Member>) -> Parsed<()> {
        self.advance();
        let name = self.new_name("region")?;
        let inside = self.body(true)?;
        body.push(Member::Region(Region { name, body: inside }));
        Ok(())
    }

    fn flat_member(&mut self, keyword: &str, body: &mut Vec<Member>) -> Parsed<()> {
        let start = self.span();
        body.push(match keyword {
            "->" => Member::Transition(self.transition(false)?),
            "local" => Member::Transition(self.transition(true)?),
            "var" => Member::Variable(self.variable()?),
            "function" => Member::Function(self.function()?),
            "queue" => Member::Queue(self.after_keyword(Self::expression)?),
            "invariant" => Member::Invariant(self.after_keyword(Self::expression)?),
            "final" => Member::Final(self.after_keyword(|p| p.new_name("final state"))?),
            "defer" => Member::Defer(self.after_keyword(|p| p.list(|p| p.name("a signal")))?),
            "choice" => self.pseudostate(PseudostateKind::Choice)?,
            "junction" => self.pseudostate(PseudostateKind::Junction)?,
            "fork" => self.pseudostate(PseudostateKind::Fork)?,
            "join" => self.pseudostate(PseudostateKind::Join)?,
            "terminate" => self.pseudostate(PseudostateKind::Terminate)?,
            "history" => self.pseudostate(PseudostateKind::ShallowHistory)?,
            "deep" if self.is_keyword(1, "history") => {
                self.after_keyword(|p| p.pseudostate(PseudostateKind::DeepHistory))?
            }
            "entrypoint" => self.pseudostate(PseudostateKind::EntryPoint)?,
            "exitpoint" => self.pseudostate(PseudostateKind::ExitPoint)?,
            "entry" => self.state_behavior(BehaviorKind::Entry)?,
            "exit" => self.state_behavior(BehaviorKind::Exit)?,
            "do" => self.state_behavior(BehaviorKind::Do)?,
            "on" => {
                let triggers = self.after_keyword(Self::triggers)?;
                let name = self.transition_name()?;
                let label = self.label_with(triggers, Self::behavior)?;
                Member::Internal(InternalTransition { name, label, span: self.since(start) })
            }
            "initial" => return Err(self.after_keyword(|p| p.expected("`->` and a state"))),
            word if super::item::KEYWORDS.contains(&word) => {
                let message = format!("`{word}` cannot stand inside a machine");
                return Err(error(start, message, "move it out, or add the `}` that is missing above"));
            }
            _ => return Err(self.expected_one_of("a state, a transition or another item", &KEYWORDS)),
        });
        Ok(())
    }

    pub(super) fn after_keyword<T>(&mut self, part: impl FnOnce(&mut Self) -> T) -> T {
        self.advance();
        part(self)
    }

    fn pseudostate(&mut self, kind: PseudostateKind) -> Parsed<Member> {
        self.advance();
        Ok(Member::Pseudostate(kind, self.new_name("pseudostate")?))
    }

    fn state_behavior(&mut self, kind: BehaviorKind) -> Parsed<Member> {
        self.advance();
        let event = self.is_name(0).then(|| self.binding()).transpose()?;
        self.expect(Kind::Slash, "`/` and a behaviour")?;
        Ok(Member::Behavior(StateBehavior { kind, event, behavior: self.behavior()? }))
    }

    fn transition(&mut self, local: bool) -> Parsed<Transition> {
        let start = if local { self.advance() } else { self.span() };
        let source = if self.is_reserved(0, "initial") && self.kind(1) == Kind::Arrow {
            self.after_keyword(|_| Source::Initial)
        } else {
            Source::Vertices(self.list(|p| p.path("the source of the transition"))?)
        };
        self.expect_over_line(Kind::Arrow, "`->`")?;
        let targets = self.list(|p| p.path("the target of the transition"))?;
        let name = self.transition_name()?;
        self.eat(Kind::Colon);
        let label = self.label(Self::behavior)?;
        Ok(Transition { name, local, source, targets, label, span: self.since(start) })
    }

    fn transition_name(&mut self) -> Parsed<Option<Name>> {
        self.clause("as", |p| p.new_name("transition"))
    }

    pub(super) fn label(&mut self, effect: Effect<Self>) -> Parsed<Label> {
        let triggers = if self.is_name(0) { self.triggers()? } else { Vec::new() };
        self.label_with(triggers, effect)
    }

    fn label_with(&mut self, triggers: Vec<Trigger>, effect: Effect<Self>) -> Parsed<Label> {
        let guard = self.at(Kind::OpenBracket).then(|| self.bracketed(Self::guard)).transpose()?;
        let effect = self.eat(Kind::Slash).then(|| effect(self)).transpose()?;
        Ok(Label { triggers, guard, effect })
    }

    fn guard(&mut self) -> Parsed<Guard> {
        if self.is_reserved(0, "else") && self.kind(1) == Kind::CloseBracket {
            return Ok(Guard::Else(self.advance()));
        }
        self.expression().map(Guard::If)
    }

    pub(super) fn triggers(&mut self) -> Parsed<Vec<Trigger>> {
        self.list(|p| {
            let has_argument = p.kind(1) == Kind::OpenParenthesis;
            Ok(if has_argument && p.is_reserved(0, "when") {
                Trigger::When(p.after_keyword(|p| p.bracketed(Self::expression))?)
            } else if has_argument && p.is_reserved(0, "after") {
                Trigger::After(p.after_keyword(|p| p.bracketed(Self::interval))?)
            } else if p.is_reserved(0, "any") {
                Trigger::Any(p.advance())
            } else {
                Trigger::Event(p.binding()?)
            })
        })
    }
}

/// How a label's effect is read: to the end of the line in a file, to the end of a fragment.
type Effect<P> = fn(&mut P) -> Parsed<Behavior>;
