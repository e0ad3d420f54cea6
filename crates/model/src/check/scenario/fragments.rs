//! The structure of a sequence diagram: references, replies, guards and each operator.

use std::collections::BTreeSet;

use super::{Diagrams, Meaning, Names};
use crate::arena::IdMap;
use crate::check::report::{Outcome, Reported, all};
use crate::checked::EventId;
use crate::checked::scenario::{
    Arrow, Channel, ChannelId, Fragment, Guard, Lifeline, LifelineId, MAX_GUARDS, MAX_LIFELINES,
    Party, Prose, ProseKind, Scenario, Topic,
};
use crate::syntax::Name;
use crate::syntax::interaction::{
    self as drawn, Interaction, MAX_FRAGMENT_DEPTH, Operand, Operator,
};
use crate::{Diagnostic, Span};

/// Messages and fragments in one diagram, with those of the diagrams that it refers to.
const MAX_PARTS: usize = 2_000;

pub(super) fn resolve<'a>(
    name: &'a Name,
    interaction: &'a Interaction,
    diagrams: &Diagrams<'a>,
    names: &mut dyn Names<'a>,
) -> Outcome<Scenario> {
    let scenario = Scenario {
        name: name.text.clone(),
        span: name.span,
        lifelines: IdMap::default(),
        channels: IdMap::default(),
        arrows: IdMap::default(),
        conditions: Vec::new(),
        fragments: Vec::new(),
        prose: Vec::new(),
    };
    let mut resolver =
        Resolver { names, diagrams, scenario, open: Vec::new(), calls: Vec::new(), parts: 0 };
    let fragments = resolver.diagram(name, interaction, 0)?;
    Ok(Scenario { fragments, ..resolver.scenario })
}

struct Resolver<'r, 'a> {
    names: &'r mut dyn Names<'a>,
    diagrams: &'r Diagrams<'a>,
    scenario: Scenario,
    /// The diagram at hand and those that refer to it, each with what its lifelines have become.
    open: Vec<(Span, IdMap<drawn::LifelineId, Outcome<LifelineId>>)>,
    /// The messages above that may still await a reply, the latest last.
    calls: Vec<(Option<LifelineId>, Option<LifelineId>, EventId)>,
    parts: usize,
}

impl<'a> Resolver<'_, 'a> {
    fn diagram(
        &mut self,
        name: &Name,
        it: &'a Interaction,
        depth: usize,
    ) -> Outcome<Vec<Fragment>> {
        let lifelines = it.lifelines.map(|lifeline| self.lifeline(lifeline));
        let named = all(lifelines.values().copied());
        self.open.push((name.span, lifelines));
        let fragments = self.sequence(&it.fragments, depth);
        self.open.pop();
        named.and(fragments)
    }

    /// An object has one lifeline however it is called, and the environment one for each actor.
    fn lifeline(&mut self, drawn: &drawn::Lifeline) -> Outcome<LifelineId> {
        let party = self.names.party(drawn)?;
        let lifelines = &mut self.scenario.lifelines;
        let is_same = |it: &Lifeline| {
            it.party == party && (party != Party::Environment || it.name == drawn.name)
        };
        match lifelines.ids().find(|&id| is_same(&lifelines[id])) {
            Some(known) => Ok(known),
            None if lifelines.len() == MAX_LIFELINES => {
                Err(self.too_large(format!("has more than {MAX_LIFELINES} lifelines")))
            }
            None => Ok(lifelines.push(Lifeline { name: drawn.name.clone(), party })),
        }
    }

    fn too_large(&mut self, what: String) -> Reported {
        let message = format!("this sequence diagram {what}");
        self.names.report().error(self.scenario.span, message, "split it into several")
    }

    /// The fragments of one operand. A plain group means nothing, not even to a `break` inside it.
    fn sequence(&mut self, drawn: &'a [drawn::Fragment], depth: usize) -> Outcome<Vec<Fragment>> {
        let mut pending: Vec<&drawn::Fragment> = drawn.iter().rev().collect();
        let (mut breaks, mut current) = (Vec::new(), Vec::new());
        while let Some(fragment) = pending.pop() {
            self.parts += 1;
            let depth = depth + breaks.len();
            if self.parts > MAX_PARTS {
                let what = format!("has more than {MAX_PARTS} messages and fragments");
                return Err(self.too_large(what));
            } else if depth > MAX_FRAGMENT_DEPTH {
                return Err(
                    self.too_large(format!("is nested more than {MAX_FRAGMENT_DEPTH} deep"))
                );
            }
            match fragment {
                drawn::Fragment::Message(message) => current.push(self.message(message)),
                drawn::Fragment::Reference(name) => current.push(self.reference(name, depth + 1)),
                drawn::Fragment::Combined { operator: Operator::Seq, operands, .. } => {
                    pending.extend(operands.iter().flat_map(|it| &it.fragments).rev());
                }
                drawn::Fragment::Combined { operator: Operator::Break, operands, .. } => {
                    breaks.push((std::mem::take(&mut current), self.option(operands, depth + 1)));
                }
                drawn::Fragment::Combined { operator, operands, span } => {
                    current.push(self.combined(*operator, operands, *span, depth + 1));
                }
            }
        }
        breaks.into_iter().rfold(all(current.into_iter()), |rest, (before, option)| {
            let (mut before, (mut operands, otherwise)) = (all(before.into_iter())?, option?);
            operands.push((otherwise, rest?));
            before.push(Fragment::Alt(operands));
            Ok(before)
        })
    }

    fn message(&mut self, message: &'a drawn::Message) -> Outcome<Fragment> {
        let (_, lifelines) = self.open.last().expect("a message is in a diagram");
        let [sender, receiver] =
            [message.sender, message.receiver].map(|end| end.map(|it| lifelines[it]).transpose());
        let (sender, receiver) = (sender?, receiver?);
        let back = self.calls.iter().filter(|call| (call.0, call.1) == (receiver, sender));
        let calls: Vec<EventId> = back.map(|call| call.2).collect();
        let Meaning { topic, arguments, has_prose } = self.names.meaning(message, &calls)?;
        match topic {
            Topic::Event(event) if self.names.is_operation(event) => {
                self.calls.push((sender, receiver, event));
            }
            Topic::Reply(event) => {
                let call = self.calls.iter().rposition(|it| *it == (receiver, sender, event));
                self.calls.remove(call.expect("a reply answers a call"));
            }
            _ => {}
        }
        if has_prose {
            self.note(ProseKind::Result, &message.label.words);
        }
        let channel = self.channel(sender, receiver, topic);
        self.require_one_spelling(&channel, message.span)?;
        let channel = self.join_alphabet(channel);
        let arrow = Arrow { channel, sender, receiver, arguments, span: message.span };
        Ok(Fragment::Message(self.scenario.arrows.push(arrow)))
    }

    /// A found message may be the environment's, and one message cannot be two events of a lifeline.
    fn require_one_spelling(&mut self, channel: &Channel, span: Span) -> Outcome<()> {
        let sender = match channel.sender {
            None => Some(Party::Environment),
            Some(Party::Environment) => None,
            Some(_) => return Ok(()),
        };
        let twin = self.scenario.channel(&Channel { sender, ..channel.clone() });
        let Some(other) = self.scenario.arrows.values().find(|it| Some(it.channel) == twin) else {
            return Ok(());
        };
        let error =
            Diagnostic::error(span, "this message is drawn both as found and as an actor's")
                .with_hint("draw it the same way everywhere")
                .with_related(other.span, "the other way");
        Err(self.names.report().add(error))
    }

    fn channel(&self, from: Option<LifelineId>, to: Option<LifelineId>, topic: Topic) -> Channel {
        let party = |id: LifelineId| self.scenario.lifelines[id].party.clone();
        Channel { sender: from.map(party), receiver: to.map(party), topic }
    }

    fn join_alphabet(&mut self, channel: Channel) -> ChannelId {
        self.scenario.channel(&channel).unwrap_or_else(|| self.scenario.channels.push(channel))
    }

    fn note(&mut self, kind: ProseKind, Name { text, span }: &Name) {
        if self.scenario.prose.iter().all(|it| it.span != *span) {
            self.scenario.prose.push(Prose { kind, words: text.clone(), span: *span });
        }
    }

    fn reference(&mut self, name: &Name, depth: usize) -> Outcome<Fragment> {
        if !self.names.has_model() && !self.diagrams.has(name) {
            self.note(ProseKind::Reference, name);
            return Ok(Fragment::Seq(Vec::new()));
        }
        let (own, interaction) = self.diagrams.find(name, self.names.report())?;
        if self.open.iter().any(|(span, _)| *span == own.span) {
            let message = format!("`{}` refers to itself", name.text);
            return Err(self.names.report().error(name.span, message, "draw a `loop` instead"));
        }
        self.diagram(own, interaction, depth).map(Fragment::Seq)
    }

    fn combined(
        &mut self,
        operator: Operator,
        operands: &'a [Operand],
        span: Span,
        depth: usize,
    ) -> Outcome<Fragment> {
        let Some(first) = operands.first() else { return Ok(Fragment::Seq(Vec::new())) };
        let drawn_before = self.scenario.arrows.len();
        use Operator::{Assert, Critical, Neg, Par, Strict};
        if matches!(operator, Assert | Critical | Neg | Par | Strict) {
            all(operands.iter().map(|it| self.refuse_guard(it)))?;
        }
        Ok(match operator {
            Operator::Alt => Fragment::Alt(self.option(operands, depth)?.0),
            Operator::Opt | Operator::Break => {
                let (mut operands, otherwise) = self.option(operands, depth)?;
                operands.push((otherwise, Vec::new()));
                Fragment::Alt(operands)
            }
            Operator::Loop => {
                let rounds = first.guard.as_ref().and_then(|it| it.rounds).unwrap_or_default();
                if rounds.most.is_some_and(|most| most < rounds.least) {
                    let message = "the bounds of this loop are reversed";
                    return Err(self.names.report().error(span, message, "put the lesser first"));
                }
                let again = self.guard(first)?;
                Fragment::Loop { rounds, again, body: self.operands(operands, depth)? }
            }
            Operator::Coregion if operands.len() == 1 => {
                Fragment::Coregion(self.free(first)?, self.sequence(&first.fragments, depth)?)
            }
            Operator::Par | Operator::Coregion => Fragment::Par(self.operands(operands, depth)?),
            Operator::Strict => Fragment::Strict(self.operands(operands, depth)?),
            // Mermaid's `option` is another way that the region may go.
            Operator::Critical => {
                let ways = operands.iter().map(|it| self.possibly(it, depth));
                let ways = all(ways)?.into_iter().map(|way| (Guard::default(), way));
                Fragment::Critical(vec![Fragment::Alt(ways.collect())])
            }
            Operator::Neg => {
                let parts = operands.iter().map(|it| self.possibly(it, depth).map(Fragment::Seq));
                Fragment::Neg(span, all(parts)?)
            }
            Operator::Assert => Fragment::Assert(span, self.operands(operands, depth)?),
            Operator::Seq => Fragment::Seq(self.operands(operands, depth)?),
            Operator::Consider => {
                let body = self.operands(operands, depth)?;
                let mut channels = self.listed(first, drawn_before, span)?;
                channels.retain(|it| !matches!(it.topic, Topic::Reply(_)));
                for channel in &channels {
                    self.join_alphabet(channel.clone());
                }
                Fragment::Consider(channels, body)
            }
            Operator::Ignore => {
                let body = self.operands(operands, depth)?;
                Fragment::Ignore(self.listed(first, drawn_before, span)?, body)
            }
        })
    }

    fn operands(&mut self, operands: &'a [Operand], depth: usize) -> Outcome<Vec<Fragment>> {
        all(operands.iter().map(|it| self.sequence(&it.fragments, depth).map(Fragment::Seq)))
    }

    /// An operand that need not happen, so that a call which it answers stays open for the others.
    fn possibly(&mut self, operand: &'a Operand, depth: usize) -> Outcome<Vec<Fragment>> {
        let mut calls = self.calls.clone();
        let fragments = self.sequence(&operand.fragments, depth);
        self.calls.retain(|call| !calls.contains(call));
        calls.append(&mut self.calls);
        self.calls = calls;
        fragments
    }

    /// The operands of a choice, each with its guard; and the guard under which none of theirs holds.
    fn option(&mut self, operands: &'a [Operand], depth: usize) -> Outcome<(Operands, Guard)> {
        let is_else = |position: usize, operand: &Operand| match &operand.guard {
            Some(heading) => heading.words.text.eq_ignore_ascii_case("else"),
            None => position > 0,
        };
        let own = |(position, operand)| match is_else(position, operand) {
            true => Ok(None),
            false => self.guard(operand).map(Some),
        };
        let guards = all(operands.iter().enumerate().map(own))?;
        let failing = guards.iter().flatten().fold(0, |all, guard| all | guard.holding);
        let otherwise = Guard { holding: 0, failing };
        let guarded = |(guard, operand): (Option<Guard>, _)| {
            Ok((guard.unwrap_or(otherwise), self.possibly(operand, depth)?))
        };
        Ok((all(guards.into_iter().zip(operands).map(guarded))?, otherwise))
    }

    fn guard(&mut self, operand: &'a Operand) -> Outcome<Guard> {
        let heading = operand.guard.as_ref().filter(|it| !it.words.text.is_empty());
        let Some(heading) = heading else { return Ok(Guard::default()) };
        let Some(condition) = heading.condition.as_ref().and_then(|it| self.names.condition(it))
        else {
            self.note(ProseKind::Guard, &heading.words);
            return Ok(Guard::default());
        };
        let conditions = &mut self.scenario.conditions;
        let position = conditions.iter().position(|it| *it == condition).unwrap_or_else(|| {
            conditions.push(condition);
            conditions.len() - 1
        });
        if position >= MAX_GUARDS {
            return Err(self.too_large(format!("has more than {MAX_GUARDS} guards")));
        }
        Ok(Guard { holding: 1 << position, failing: 0 })
    }

    /// For an operand whose heading is a mere title.
    fn refuse_guard(&mut self, operand: &'a Operand) -> Outcome<()> {
        let Some(heading) = &operand.guard else { return Ok(()) };
        if heading.condition.as_ref().and_then(|it| self.names.condition(it)).is_none() {
            return Ok(());
        }
        let (message, hint) =
            ("this fragment takes no guard", "put it inside an `opt` that has the guard");
        Err(self.names.report().error(heading.words.span, message, hint))
    }

    /// The lifelines that a coregion names. With no name it is on all.
    fn free(&mut self, operand: &Operand) -> Outcome<Vec<LifelineId>> {
        let lifelines = &self.scenario.lifelines;
        let Some(heading) = &operand.guard else {
            return Ok((0..MAX_LIFELINES as u32).map(LifelineId).collect());
        };
        all(heading.names.iter().map(|Name { text, span }| {
            lifelines.ids().find(|&id| lifelines[id].name == *text).ok_or_else(|| {
                let error = Diagnostic::error(*span, format!("there is no lifeline `{text}`"));
                let known = lifelines.values().map(|it| it.name.as_str());
                self.names.report().unknown(error, text, known, "name those of the coregion")
            })
        }))
    }

    /// The messages that `consider` or `ignore` lists and their replies, between all lifelines of the
    /// arrows from `first` on.
    fn listed(&mut self, operand: &Operand, first: usize, span: Span) -> Outcome<Vec<Channel>> {
        let Some(heading) = operand.guard.as_ref().filter(|it| !it.names.is_empty()) else {
            let message = "this fragment lists no messages";
            return Err(self.names.report().error(span, message, "list them, as in `{a, b}`"));
        };
        let mut topics = all(heading.names.iter().map(|name| self.names.topic(name)))?;
        let reply =
            |it: &Topic| if let Topic::Event(op) = it { Some(Topic::Reply(*op)) } else { None };
        topics.extend(Vec::from_iter(topics.iter().filter_map(reply)));
        let arrows = self.scenario.arrows.values().skip(first);
        let ends: BTreeSet<_> = arrows.flat_map(|it| [it.sender, it.receiver]).flatten().collect();
        self.parts += ends.len() * ends.len() * heading.names.len();
        if self.parts > MAX_PARTS {
            return Err(self.too_large(format!("considers more than {MAX_PARTS} messages")));
        }
        let mut channels = Vec::new();
        for (&from, &to) in ends.iter().flat_map(|from| ends.iter().map(move |to| (from, to))) {
            channels.extend(topics.iter().map(|it| self.channel(Some(from), Some(to), it.clone())));
        }
        Ok(channels)
    }
}

type Operands = Vec<(Guard, Vec<Fragment>)>;
