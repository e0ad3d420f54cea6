//! Checks one diagram: what the reader and the checker say of it, and then the search.

use std::collections::BTreeSet;
use std::time::Instant;

use veristate_decide::{self as decide, BuiltIn, Limit, Outcome, Settings, Watch};
use veristate_model::checked::CheckedModel;
use veristate_model::syntax::{self, Item};

use super::venue::Venue;
use super::wording::Writer;
use super::{effort, results, scenario, slips};
use crate::load::{Declared, Input, ids, undecidable};
use crate::narrate::Narrator;
use crate::policy::{self, Policy, WARNINGS};
use crate::report::RUNS_CUT_OFF;
use crate::{
    AfterError, Assumption, Check, CheckResult, Diagnostic, Diagram, DiagramKind, Options, Remark,
    Report, Search, Severity, Size, Status, Stopped, Verdict,
};

/// Adds the diagram at `index` to `report`. The file's time limit has run since `started`.
pub(super) fn check(
    input: &Input,
    index: usize,
    options: &Options,
    started: Instant,
    report: &mut Report,
) {
    let drawn = &input.diagrams[index];
    let policy = Policy {
        options,
        allowed_in_comments: ids(&drawn.allow),
        denied_in_comments: ids(&drawn.deny),
    };
    let mut task = Task { input, drawn, policy, started, venue: None, found: Found::default() };
    let search = task.run();
    let Found { mut results, mut assumptions, diagnostics, skipped } = task.found;
    results.iter_mut().for_each(|result| result.diagram = index);
    assumptions.iter_mut().for_each(|assumption| assumption.diagram = index);
    let verdict = search.as_ref().map_or(Verdict::Invalid, |search| Verdict::of(&results, search));
    let search = search.unwrap_or_default();
    let verdict = task.venue.map_or(verdict, |venue| venue.close(verdict, &search));
    let is_sequence = drawn.kind == veristate_read::DiagramKind::Sequence;
    let veristate_read::Counts { machines, states, transitions, messages } = drawn.counts;
    report.diagrams.push(Diagram {
        name: drawn.name.clone(),
        kind: if is_sequence { DiagramKind::Sequence } else { DiagramKind::State },
        line: input.places.sources.location(drawn.span).line,
        verdict,
        model: Size { machines, states, transitions, messages: is_sequence.then_some(messages) },
        search,
        skipped,
    });
    report.results.extend(results);
    report.assumptions.extend(assumptions);
    report.diagnostics.extend(diagnostics);
}

struct Task<'a> {
    input: &'a Input,
    drawn: &'a veristate_read::Diagram,
    policy: Policy<'a>,
    started: Instant,
    venue: Option<Venue<'a>>,
    found: Found,
}

#[derive(Default)]
struct Found {
    results: Vec<CheckResult>,
    assumptions: Vec<Assumption>,
    diagnostics: Vec<Diagnostic>,
    skipped: Vec<String>,
}

impl Task<'_> {
    /// `None` if the diagram could not be understood.
    fn run(&mut self) -> Option<Search> {
        let checked = self.drawn.model.as_ref().map(|model| self.input.elaborate(model));
        let said =
            self.drawn.diagnostics.iter().chain(checked.iter().flat_map(|it| &it.diagnostics));
        said.clone().for_each(|diagnostic| self.take(diagnostic));
        self.check_comments();
        self.check_requirement_names();
        if self.found.diagnostics.iter().any(|it| it.severity == Severity::Error) {
            return None;
        }
        if said.into_iter().any(|it| it.severity == veristate_model::Severity::Error) {
            return Some(Search { stopped: Some(Stopped::IllFormed), ..Search::default() });
        }
        self.take_assumptions();
        self.add_checks_that_hold_as_drawn();
        match &checked {
            Some(_) if self.policy.options.as_drawn => Some(Search::default()),
            Some(checked) => self.search(checked.model.as_ref().expect("no error leaves a model")),
            None => Some(Search::needless()),
        }
    }

    /// An error keeps the model from being searched, so no option can allow it.
    fn take(&mut self, diagnostic: &veristate_model::Diagnostic) {
        let said = self.input.places.diagnostic(diagnostic);
        let Some(id) = diagnostic.check else { return self.found.diagnostics.push(said) };
        let severity = match said.severity {
            Severity::Error => Some(Severity::Error),
            Severity::Warning => self.policy.severity(id, Severity::Warning),
        };
        match severity {
            Some(severity) => self.found.results.push(CheckResult {
                subject: diagnostic.subject.clone(),
                remark: Some(said.remark),
                ..CheckResult::new(id, Status::Violated, severity)
            }),
            None => self.skip(id),
        }
    }

    fn skip(&mut self, id: &str) {
        if !self.found.skipped.iter().any(|each| each == id) {
            self.found.skipped.push(id.to_owned());
        }
    }

    fn check_comments(&mut self) {
        let declared = Declared::of(std::slice::from_ref(self.drawn));
        for (word, ids) in [("allow", &self.drawn.allow), ("deny", &self.drawn.deny)] {
            for id in ids.iter().filter(|id| id.text != WARNINGS) {
                let location = Some(self.input.places.location(id.span));
                let remark =
                    declared.unknown_id(&id.text, word).map(|it| Remark { location, ..it });
                self.found.diagnostics.extend(remark.map(Diagnostic::error));
            }
        }
    }

    /// An id names one check, so that no option can leave out more than was meant.
    fn check_requirement_names(&mut self) {
        for item in self.drawn.model.iter().flat_map(|model| &model.items) {
            if let Item::Check(syntax::Check { name, .. }) = item
                && (name.text == WARNINGS || Check::all().iter().any(|it| it.id == name.text))
            {
                let message = format!("`{}` already names a built-in check", name.text);
                let remark = self.input.places.remark(name.span, message);
                let remark = remark.with_hint("give the requirement another name");
                self.found.diagnostics.push(Diagnostic::error(remark));
            }
        }
    }

    fn take_assumptions(&mut self) {
        self.found.assumptions.extend(self.drawn.assumptions.iter().map(|taken| Assumption {
            subject: Some(taken.subject.clone()),
            location: Some(self.input.places.location(taken.span)),
            ..Assumption::new(
                taken.id,
                taken.reading,
                format!("`{}`: {}", taken.subject, taken.reading),
            )
        }));
    }

    /// The checks that need no search, and that nothing has violated.
    fn add_checks_that_hold_as_drawn(&mut self) {
        let searched = |check: &&Check| BuiltIn::ALL.iter().any(|each| each.id() == check.id);
        for Check { id, severity, .. } in Check::all().iter().filter(|check| !searched(check)) {
            let Found { results, skipped, .. } = &mut self.found;
            if results.iter().any(|it| it.id == *id) || skipped.iter().any(|it| it == id) {
                continue;
            }
            match self.policy.severity(id, *severity) {
                Some(severity) => results.push(CheckResult::new(*id, Status::Holds, severity)),
                None => self.skip(id),
            }
        }
    }

    fn search(&mut self, model: &CheckedModel) -> Option<Search> {
        let diagrams = self.input.diagrams.iter().filter(|it| it.model.is_some()).count();
        let search = match Venue::misuse(self.policy.options, model, diagrams) {
            Some(misuse) => Err(vec![misuse]),
            None => self.search_at_venue(model),
        };
        let refuse = |remarks: Vec<Remark>| {
            self.found.results.clear();
            self.found.diagnostics.extend(remarks.into_iter().map(Diagnostic::error));
        };
        search.map_err(refuse).ok()
    }

    fn search_at_venue(&mut self, model: &CheckedModel) -> Result<Search, Vec<Remark>> {
        let (options, places) = (self.policy.options, &self.input.places);
        let settings = effort::settings(model, &self.policy);
        let venue = Venue::open(options, model, &settings).map_err(|it| undecidable(it, places))?;
        let search = venue.at_site(|site| {
            effort::watched(&options.monitor, site, |watch| {
                match (venue.is_short(), venue.leads()) {
                    (true, _) => Ok(Search::default()),
                    (false, true) => self.lead(model, settings, watch),
                    // The leader keeps the time for all.
                    (false, false) => {
                        decide::follow(model, &Settings { timeout: None, ..settings }, watch)
                            .map(|()| Search::default())
                    }
                }
            })
        });
        if !venue.leads() {
            self.found = Found::default();
        }
        let venue = self.venue.insert(venue);
        venue.account(search.map_err(|it| undecidable(it, places))?).map_err(|it| vec![it])
    }

    fn lead(
        &mut self,
        model: &CheckedModel,
        mut settings: Settings,
        watch: Watch,
    ) -> Result<Search, decide::Error> {
        let narrator = Narrator::new(model, &self.input.places, &self.drawn.invented);
        let writer = Writer::new(&narrator, self.drawn);
        self.found
            .skipped
            .extend(settings.skipped.iter().map(|&it| policy::id(model, it).to_owned()));
        let begun = Instant::now();
        let (outcome, results) = loop {
            settings.timeout =
                self.policy.options.timeout.map(|it| it.saturating_sub(self.started.elapsed()));
            let outcome = decide::check(model, &settings, watch)?;
            let results = results::of(&outcome, &writer, &self.policy);
            // A deadlock that turns out to be only a warning is no reason to have stopped.
            let stopped_in_vain = outcome.search.stopped == Some(Limit::Error)
                && !results.iter().any(CheckResult::is_failure);
            if !stopped_in_vain || settings.after_error == AfterError::KeepGoing.for_decide() {
                break (outcome, results);
            }
            settings.after_error = AfterError::KeepGoing.for_decide();
        };
        self.found.results.extend(results);
        self.found.assumptions.extend(runs_cut_off(&outcome));
        let wanted = model
            .requirements
            .iter()
            .filter(|&(id, _)| !settings.skipped.contains(&decide::Check::Requirement(id)));
        let prose = wanted.flat_map(|(_, it)| scenario::prose(it, &narrator));
        let mut told = BTreeSet::new();
        self.found
            .assumptions
            .extend(prose.filter(|it| told.insert(it.location.as_ref().map(|at| at.span))));
        if self.policy.options.member.is_some() && !model.timed.is_empty() {
            let gist = "a model with time is searched by the first member alone";
            self.found.assumptions.push(Assumption::new("one-member", gist, gist.to_owned()));
        }
        if self.drawn.kind != veristate_read::DiagramKind::Model {
            self.found.assumptions.extend(slips::similar_triggers(&narrator));
        }
        Ok(effort::search(&outcome.search, begun.elapsed(), &narrator))
    }
}

/// A step that is a violation has no successor, whether or not that check is wanted.
fn runs_cut_off(outcome: &Outcome) -> impl Iterator<Item = Assumption> {
    outcome.search.hidden.iter().map(|check| {
        let message = format!(
            "some runs end in `{}`, which is not checked; the verdict says nothing of what would follow",
            check.id()
        );
        Assumption::new(RUNS_CUT_OFF, "a run ends at a violation that is not checked", message)
    })
}
