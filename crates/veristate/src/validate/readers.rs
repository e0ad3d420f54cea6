//! The targets that a reader of ours runs, in lock step with the model.

use std::cell::Cell;

use veristate_model::map::MapBack;
use veristate_validate::pnml::Net;
use veristate_validate::sal::Module;
use veristate_validate::uppaal::Network;
use veristate_validate::{self as validate, Comparison, MOST_STATES, Stopped, Subject, Text};

use super::difference::{Teller, id};
use super::{Case, Said, Testimony, cut_short};
use crate::report::{Relation, Sides};
use crate::{Remark, Report, words};

/// The limits are looked at once in this many moves.
const MOVES_BETWEEN_LOOKS: u32 = 256;

pub(super) fn pnml(case: &Case) -> Result<Testimony, Box<Report>> {
    let net = Net::read(case.file, case.text()).map_err(|fault| case.input.refusal(&[*fault]))?;
    let map = net.map(case.system.model()).map_or_else(case.fresh_map, Ok)?;
    Ok(testimony(case, "PNML", compare(case, &net, &map)))
}

pub(super) fn sal(case: &Case) -> Result<Testimony, Box<Report>> {
    let module =
        Module::read(case.file, case.text()).map_err(|fault| case.input.refusal(&[*fault]))?;
    Ok(unjudged(testimony(case, "SAL", compare(case, &module, &case.map()?))))
}

pub(super) fn uppaal(case: &Case) -> Result<Testimony, Box<Report>> {
    let model = case.system.model();
    let network = Network::read(case.file, case.text(), model.time_unit())
        .map_err(|fault| case.input.refusal(&[*fault]))?;
    let mut testimony = testimony(case, "Uppaal", compare(case, &network, &case.map()?));
    if let Some(unit) = network.time_unit().filter(|_| model.has_time()) {
        testimony
            .compared
            .push(format!("where time may pass, in steps of {}", model.show_time(unit)));
    }
    if let Some(bound) = network.open_bound() {
        testimony.stopped.get_or_insert(case.input.places.diagnostic(bound).remark);
    }
    Ok(unjudged(testimony))
}

fn unjudged(testimony: Testimony) -> Testimony {
    let judge = format!("{}, which no outside tool has confirmed", testimony.judge);
    Testimony { judge, ..testimony }
}

fn compare(case: &Case, text: &dyn Text, map: &MapBack) -> Comparison {
    let moves = Cell::new(0_u32);
    let go_on = || {
        let is_within =
            !moves.get().is_multiple_of(MOVES_BETWEEN_LOOKS) || case.check_limits().is_ok();
        moves.set(moves.get().wrapping_add(is_within.into()));
        is_within
    };
    validate::compare(&case.system, text, map, &go_on)
}

fn testimony(case: &Case, language: &str, comparison: Comparison) -> Testimony {
    let Comparison { relation, model_states, text_states, answers, conditions } = comparison;
    let model = case.system.model();
    let said = |(subject, answer)| Said { id: id(model, subject).to_owned(), answer, trace: None };
    let subjects = answers.iter().map(|it| it.0).filter(|it| !conditions.contains(it));
    let by_verdict =
        subjects.filter(|it| matches!(it, Subject::Requirement(_) | Subject::Invariant));
    let by_verdict = words::names(by_verdict.map(|it| id(model, it)), "and");
    let mut testimony = Testimony {
        states: Sides { model: Some(model_states as u64), text: Some(text_states as u64) },
        verdicts: answers.into_iter().map(said).collect(),
        compared: vec![
            "the initial states, and the steps of each pair of states: by the active states, \
             variables and pools that they lead to"
                .to_owned(),
        ],
        ..Testimony::new(format!("veristate's own reader of {language}"), Relation::Equivalent)
    };
    if !conditions.is_empty() {
        let ids = words::names(conditions.into_iter().map(|it| id(model, it)), "and");
        testimony.compared.push(format!("in each pair of states, the conditions of {ids}"));
    }
    if !by_verdict.is_empty() {
        testimony.compared.push(format!("by verdict alone: {by_verdict}"));
    }
    let teller = Teller { case };
    match relation {
        validate::Relation::Equivalent => {}
        validate::Relation::Includes(extra) => {
            testimony.relation = Relation::Includes;
            testimony.compared.push("pools without their order, which the text forgets".to_owned());
            testimony.extra_run = extra.map(|it| teller.difference(*it));
        }
        validate::Relation::Differs(it) => testimony.difference = Some(teller.difference(*it)),
        validate::Relation::Unknown(why) => testimony.stopped = Some(stopped(case, why)),
    }
    testimony
}

fn stopped(case: &Case, why: Stopped) -> Remark {
    match why {
        Stopped::ByCaller => {
            cut_short(case.limits.check_time().err().unwrap_or(veristate_search::Stop::Memory))
        }
        Stopped::TooManyStates => {
            let most = words::count(MOST_STATES, "state");
            Remark::new(format!("the comparison reached its limit of {most}"))
                .with_hint("make the model smaller with `-D`; time counts in whole units")
        }
    }
}
