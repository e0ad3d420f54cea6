//! A requirement on a sequence diagram, in words: what was expected, and what came in its place.

use veristate_decide::Trace;
use veristate_model::checked::scenario::{ArrowId, Fragment, Party, ProseKind, Scenario};
use veristate_model::checked::{Modality, Property, Requirement};
use veristate_model::run::MessageEnd;
use veristate_scenario::{Account, Event, Finding, Occurrence};

use super::wording::Writer;
use crate::events::Events;
use crate::narrate::Narrator;
use crate::report::SCENARIO_PROSE;
use crate::{Assumption, Related, Remark, words};

/// How many of the events that were expected a message names.
const EXPECTED: usize = 3;

/// What the requirement asks for, and whether that is of fair runs.
pub(super) fn claim(scenario: &Scenario, modality: Modality) -> (String, bool) {
    let name = &scenario.name;
    let has = |wanted: fn(&Fragment) -> bool| scenario.fragments.iter().any(|it| it.has(wanted));
    let has_neg = has(|it| matches!(it, Fragment::Neg(..)));
    let has_assert = has(|it| matches!(it, Fragment::Assert(..)));
    let forbids = format!("no run has what a `neg` of `{name}` forbids");
    let demands = format!("every fair run has what an `assert` of `{name}` demands");
    match modality {
        Modality::Possible => (format!("some run has the messages of `{name}` as drawn"), false),
        Modality::Never if has_neg => (forbids, false),
        Modality::Never => (format!("no run has the messages of `{name}` as drawn"), false),
        Modality::Always => match (has_neg, has_assert) {
            (true, true) => (format!("{forbids}, and {demands}"), true),
            (true, false) => (forbids, false),
            (false, true) => (demands, true),
            (false, false) => {
                (format!("every run is `{name}` over and over, and no fair one stops midway"), true)
            }
        },
    }
}

/// The words in the diagram of a requirement that its verdict does not rest on.
pub(super) fn prose(requirement: &Requirement, narrator: &Narrator) -> Vec<Assumption> {
    let Property::Scenario(scenario, _) = &requirement.property else { return Vec::new() };
    let assumptions = scenario.prose.iter().map(|prose| {
        let gist = match prose.kind {
            ProseKind::Guard => "a guard that is no condition of the model may go either way",
            ProseKind::Result => "a reply that names no value of the result may have any",
            ProseKind::Reference => "a `ref` that names no diagram is left out",
        };
        let message = format!("`{}` in `{}`: {gist}", prose.words, scenario.name);
        Assumption {
            subject: Some(prose.words.clone()),
            location: Some(narrator.places.location(prose.span)),
            ..Assumption::new(SCENARIO_PROSE, gist, message)
        }
    });
    assumptions.collect()
}

pub(super) struct Teller<'a> {
    writer: &'a Writer<'a>,
    requirement: &'a Requirement,
    scenario: &'a Scenario,
    modality: Modality,
}

impl<'a> Teller<'a> {
    pub(super) fn new(writer: &'a Writer<'a>, requirement: &'a Requirement) -> Self {
        let Property::Scenario(scenario, modality) = &requirement.property else {
            unreachable!("only a scenario has the defects of one");
        };
        Self { writer, requirement, scenario, modality: *modality }
    }

    pub(super) fn broken(&self, account: &Account, trace: Option<&Trace>) -> Remark {
        let (name, places) = (&self.scenario.name, self.writer.narrator.places);
        let since = match account.since {
            None | Some(0) => "from the start".to_owned(),
            Some(step) => format!("from step {step} on"),
        };
        let at_rule = |message| places.remark(account.rule.unwrap_or(self.scenario.span), message);
        let is_wished = self.modality == Modality::Possible;
        let opening = match account.rule {
            _ if is_wished && trace.is_none() => format!("no run even begins `{name}`: it"),
            _ if is_wished => format!("no run has all of `{name}`: the nearest, {since},"),
            Some(_) => format!("the `assert` of `{name}`"),
            None => format!("`{name}`"),
        };
        let remark = match &account.finding {
            Finding::Trace if account.rule.is_some() => {
                at_rule(format!("{since}, a run has what this `neg` of `{name}` forbids"))
            }
            Finding::Trace => at_rule(format!("{since}, a run has the messages of `{name}`")),
            Finding::Stray { came, expected, barred } => {
                let when = match trace.map_or(0, |it| it.steps.len()) {
                    0 => "at the start".to_owned(),
                    step => format!("in step {step}"),
                };
                let instead = format!("but {when} {}", self.events().clause(came));
                let mut remark = self.expecting(&opening, expected, &instead);
                let why = "it is drawn here, behind a guard that went the other way";
                remark.related.extend(barred.map(|it| self.related(it, why)));
                Remark { hint: Some(self.about_a_stray(came).to_owned()), ..remark }
            }
            Finding::Silence { expected } if is_wished => {
                let hint = self.about_the_outside(expected.iter().map(|it| it.arrow));
                Remark { hint, ..self.expecting(&opening, expected, "which never happens") }
            }
            Finding::Silence { expected } => {
                let hint = self.about_the_outside(expected.iter().map(|it| it.arrow));
                let hint = hint.or_else(|| trace.map(|it| self.writer.about_the_end(it)));
                let instead = "but on a fair run nothing more of it happens";
                Remark { hint, ..self.expecting(&opening, expected, instead) }
            }
            Finding::Endless => Remark {
                hint: trace.map(|it| self.writer.about_the_end(it)),
                ..at_rule(format!(
                    "on a fair run, this `assert` of `{name}` never comes to its end"
                ))
            },
        };
        self.with_requirement(remark)
    }

    pub(super) fn idle_rule(&self) -> Remark {
        let name = &self.requirement.name;
        Remark::new(format!("`{name}` holds here only because what is drawn above never happens"))
            .with_hint("check the messages of the premise, and their order")
    }

    pub(super) fn unsent(&self, arrow: ArrowId) -> Remark {
        let (name, drawn) = (&self.requirement.name, &self.scenario.arrows[arrow]);
        let end = if drawn.sender.is_some() { MessageEnd::Sending } else { MessageEnd::Receipt };
        let clause = self.drawn(Occurrence { arrow, end });
        let usual = || "check its sender, its receiver and its arguments".to_owned();
        Remark::new(format!("`{name}` holds, but it never happens that {clause}"))
            .with_hint(self.about_the_outside([arrow]).unwrap_or_else(usual))
    }

    /// At the first of the drawn events, and with the others beside it.
    fn expecting(&self, opening: &str, expected: &[Occurrence], instead: &str) -> Remark {
        let places = self.writer.narrator.places;
        let Some((first, others)) = expected.split_first() else {
            let message = format!("{opening} allows no message here, {instead}");
            return places.remark(self.scenario.span, message);
        };
        let mut clauses = words::distinct(expected.iter().map(|&it| self.drawn(it)));
        if clauses.len() > EXPECTED + 1 {
            let rest = clauses.drain(EXPECTED..).count();
            clauses.push(format!("one of {rest} more events comes"));
        }
        let message = format!("{opening} expects that {}, {instead}", clauses.join(" or that "));
        let others = others.iter().filter(|it| it.arrow != first.arrow).take(EXPECTED);
        Remark {
            related: others.map(|&it| self.related(it, "or this")).collect(),
            ..places.remark(self.scenario.arrows[first.arrow].span, message)
        }
    }

    fn about_a_stray(&self, came: &Event) -> &'static str {
        let is_outside = self.scenario.channels[came.channel].sender == Some(Party::Environment);
        match is_outside {
            true => {
                "the environment sends whenever it may; say when with `send … when`, or leave the \
                 message out with `ignore`"
            }
            false => {
                "no message that is drawn can be skipped; draw this way too, in an `alt` or an \
                 `opt`, or leave the message out with `ignore`"
            }
        }
    }

    /// Why these messages cannot happen, if each of them goes to the environment.
    fn about_the_outside(&self, arrows: impl IntoIterator<Item = ArrowId>) -> Option<String> {
        let receiver = |arrow: ArrowId| {
            let lifeline = &self.scenario.lifelines[self.scenario.arrows[arrow].receiver?];
            (lifeline.party == Party::Environment).then_some(&lifeline.name)
        };
        let names: Vec<&String> = arrows.into_iter().map(receiver).collect::<Option<_>>()?;
        names.first().map(|name| {
            format!("nothing can be sent to the environment; make `{name}` an object of the model")
        })
    }

    fn with_requirement(&self, mut remark: Remark) -> Remark {
        let places = self.writer.narrator.places;
        remark.related.push(places.related(self.requirement.span, "the requirement"));
        remark
    }

    fn related(&self, drawn: Occurrence, message: &str) -> Related {
        self.writer.narrator.places.related(self.scenario.arrows[drawn.arrow].span, message)
    }

    fn drawn(&self, Occurrence { arrow, end }: Occurrence) -> String {
        let arrow = &self.scenario.arrows[arrow];
        let arguments = arrow.arguments.clone();
        self.events().clause(&Event { channel: arrow.channel, end, arguments })
    }

    fn events(&self) -> Events<'a> {
        Events { scenario: self.scenario, model: Some(self.writer.model), quote: "`" }
    }
}
