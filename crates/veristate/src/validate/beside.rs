//! Sets what was said of the text beside what our own search says of the model.

use std::time::Instant;

use veristate_decide::{
    self as decide, AfterError, BuiltIn, Check, Outcome, Settings, Site, Undecided,
};
use veristate_validate::{Answer, Doubt, Subject};

use super::{Case, Said, Testimony};
use crate::check::effort;
use crate::load::undecidable;
use crate::report::{Answers, Difference, Relation, Sides, VERSION};
use crate::{Remark, Report, Status, Validation, Verdict, policy, words};

pub(super) fn model(case: &Case, testimony: Testimony) -> Result<Validation, Box<Report>> {
    let Testimony { mut states, verdicts, mut difference, mut stopped, .. } = testimony;
    let needs_count = states.model.is_none() && states.text.is_some();
    let mut results = Vec::new();
    if !verdicts.is_empty() || needs_count {
        let outcome = search(case, &verdicts, needs_count)?;
        if let Some(limit) = limit(&outcome) {
            let reason = format!("on the model's side, {}", effort::stopped(limit).reason());
            stopped.get_or_insert(Remark::new(reason));
        }
        if needs_count && outcome.search.stopped.is_none() {
            states.model = Some(outcome.search.states);
        }
        for said in verdicts {
            let is_broken = matches!(said.answer, Answer::Broken(_));
            let answers = answers(case, &outcome, said);
            difference = difference.or_else(|| disagreement(&answers, is_broken));
            results.push(answers);
        }
    }
    if let (true, Some(model), Some(text)) = (needs_count, states.model, states.text)
        && model != text
    {
        let (model, text) = (words::count(model, "state"), words::count(text, "state"));
        difference
            .get_or_insert(Difference::new(format!("the model has {model}, and the text {text}")));
    }
    let (verdict, result) = match (&difference, &stopped) {
        (Some(_), _) => (Verdict::Fail, Relation::Differs),
        (None, Some(_)) => (Verdict::Incomplete, Relation::Unknown),
        (None, None) => (Verdict::Pass, testimony.relation),
    };
    let names = case.system.model().requirements.values().map(|it| it.name.clone());
    let is_silent =
        |name: &String| verdict == Verdict::Pass && results.iter().all(|it| it.id != *name);
    Ok(Validation {
        version: VERSION,
        file: case.input.file.clone(),
        against: case.against.name(),
        with: None,
        verdict,
        result,
        judge: testimony.judge,
        compared: testimony.compared,
        states,
        not_stated: names.filter(is_silent).collect(),
        not_understood: Vec::new(),
        results,
        difference,
        extra_run: testimony.extra_run,
        stopped,
        sources: case.input.places.sources.clone(),
    })
}

/// Decides just what the text has a verdict on.
fn search(case: &Case, verdicts: &[Said], needs_count: bool) -> Result<Outcome, Box<Report>> {
    let (model, options) = (case.system.model(), case.options);
    let requirements = model.requirements.ids().map(Check::Requirement);
    let checks = BuiltIn::ALL.map(Check::BuiltIn).into_iter().chain(requirements);
    let is_silent = |&check: &Check| verdicts.iter().all(|it| it.id != policy::id(model, check));
    let settings = Settings {
        threads: options.thread_count(),
        reduce: !needs_count,
        memory: case.limits.memory,
        timeout: case.limits.deadline.map(|it| it.saturating_duration_since(Instant::now())),
        after_error: AfterError::KeepGoing,
        skipped: checks.filter(is_silent).collect(),
        ..Settings::default()
    };
    effort::watched(&options.monitor, Site::default(), |watch| {
        decide::check(model, &settings, watch)
    })
    .map_err(|error| case.input.invalid(undecidable(error, &case.input.places)))
}

/// What cut any pass of the search short.
fn limit(outcome: &Outcome) -> Option<decide::Limit> {
    outcome.search.stopped.or(outcome.findings.iter().find_map(|it| match it.status {
        decide::Status::Unknown(Undecided::CutShort(limit)) => Some(limit),
        _ => None,
    }))
}

fn answers(case: &Case, outcome: &Outcome, Said { id, answer, trace }: Said) -> Answers {
    let mut findings = outcome.findings.iter();
    let finding = findings.find(|it| policy::id(case.system.model(), it.check) == id);
    let model = match finding.map(|it| &it.status) {
        Some(decide::Status::Holds(_)) => Status::Holds,
        Some(decide::Status::Violated(_)) => Status::Violated,
        // A state of the model has room for one state of each region.
        None if id == Subject::REGIONS => Status::Holds,
        // Only a well-formed model gets this far.
        None if id == "orthogonality" => Status::Holds,
        Some(decide::Status::Unknown(_)) | None => Status::Unknown,
    };
    let (text, message) = match answer {
        Answer::Holds => (Status::Holds, None),
        Answer::Violated => (Status::Violated, None),
        Answer::Doubtful(doubt) => (Status::Unknown, Some(reason(doubt).to_owned())),
        Answer::Broken(why) => (Status::Unknown, Some(why)),
    };
    let undecided = || (model == Status::Unknown).then(|| "`check` leaves it unknown".to_owned());
    Answers { id, status: Sides { model, text }, message: message.or_else(undecided), trace }
}

fn reason(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::EndlessRun => {
            "the text's verdict rests on a run that may be unfair, or take no time"
        }
        Doubt::ExtraRun => "the text's verdict may rest on a run that the model lacks",
        Doubt::TooLarge => "the automaton of the formula is too large",
    }
}

fn disagreement(answers: &Answers, is_broken: bool) -> Option<Difference> {
    let Answers { id, status, message, trace } = answers;
    let what = match (status.model, status.text) {
        _ if is_broken => format!("has no verdict in the text: {}", message.as_ref()?),
        (Status::Holds, Status::Violated) => {
            "holds in the model, and is violated in the text".into()
        }
        (Status::Violated, Status::Holds) => {
            "is violated in the model, and holds in the text".into()
        }
        _ => return None,
    };
    Some(Difference { trace: trace.clone(), ..Difference::new(format!("`{id}` {what}")) })
}
