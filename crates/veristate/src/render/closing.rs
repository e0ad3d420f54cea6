//! The last line of a text report: the verdict, and what it rests on.

use std::fmt;

use annotate_snippets::renderer::{AnsiColor, Style};

use crate::policy::family;
use crate::printable::printable;
use crate::{
    Check, CheckResult, DiagramKind, Reduction, Report, Severity, Status, Stopped, Verdict, words,
};

/// A shorter search has its time left out, so that small reports are the same from run to run.
const SECONDS_WORTH_TELLING: f64 = 2.0;

const ASSUMPTIONS_TOLD: usize = 2;

pub(crate) fn line(report: &Report) -> String {
    let style = style(report.verdict);
    let parts = summary(report).into_iter().chain(assumed(report));
    let text = printable(&format!("{}: {}", report.file, parts.collect::<Vec<_>>().join("; ")));
    format!("{style}{}{style:#}: {text}\n", report.verdict)
}

/// What was found, and how far the search went.
pub(crate) fn summary(report: &Report) -> Vec<String> {
    let parts = [findings(report), requirements(report), search(report), scope(report)];
    parts.into_iter().flatten().collect()
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Verdict::Pass => "pass",
            Verdict::Incomplete => "incomplete",
            Verdict::Fail => "fail",
            Verdict::Invalid => "invalid",
        })
    }
}

pub(crate) fn style(verdict: Verdict) -> Style {
    let colour = match verdict {
        Verdict::Pass => AnsiColor::BrightGreen,
        Verdict::Incomplete => AnsiColor::Yellow,
        Verdict::Fail | Verdict::Invalid => AnsiColor::BrightRed,
    };
    colour.on_default().bold()
}

fn findings(report: &Report) -> Option<String> {
    let results = report.findings().filter(|it| !it.folded).map(|it| it.severity);
    let all = results.chain(report.diagnostics.iter().map(|it| it.severity));
    let (errors, warnings): (Vec<_>, Vec<_>) = all.partition(|&it| it == Severity::Error);
    let mut text = match (errors.len(), report.verdict) {
        (0, Verdict::Pass) => "no errors".to_owned(),
        (0, _) => "no errors so far".to_owned(),
        (errors, _) => words::count(errors, "error"),
    };
    if !warnings.is_empty() {
        text += &format!(", {}", words::count(warnings.len(), "warning"));
    }
    Some(text)
}

fn requirements(report: &Report) -> Option<String> {
    let is_requirement = |it: &&CheckResult| Check::all().iter().all(|check| check.id != it.id);
    let with = |status| report.results.iter().filter(move |it| it.status == status);
    let mut parts = match with(Status::Holds).filter(is_requirement).count() {
        0 => Vec::new(),
        1 => vec!["1 requirement holds".to_owned()],
        many => vec![format!("{many} requirements hold")],
    };
    let open = words::distinct(with(Status::Unknown).map(|it| family(&it.id)));
    if report.search.complete && !open.is_empty() {
        parts.push(format!("{} undecided", words::names(open, "and")));
    }
    (!parts.is_empty()).then(|| parts.join(", "))
}

fn search(report: &Report) -> Option<String> {
    let Report { search, diagrams, .. } = report;
    let ran = !matches!(search.stopped, None | Some(Stopped::IllFormed));
    if search.states == 0 && !ran {
        if report.findings().any(|it| it.trace.is_some()) {
            return Some("no run gets past its start".to_owned());
        }
        let sequences =
            !diagrams.is_empty() && diagrams.iter().all(|it| it.kind == DiagramKind::Sequence);
        let why = if sequences { "only sequence diagrams, so " } else { "" };
        return Some(format!("{why}nothing was searched"));
    }
    let states = words::count(search.states, "state");
    let mut text = match search.stopped {
        Some(Stopped::Random) => format!("{} taken at random", words::count(search.steps, "step")),
        Some(Stopped::IllFormed) | None => format!("searched {states}"),
        Some(_) => format!("cut short after {states}"),
    };
    let searched = diagrams.iter().filter(|it| it.search.states > 0).count();
    if diagrams.len() > 1 {
        let of = if searched < diagrams.len() { format!("{searched} of ") } else { String::new() };
        text += &format!(" in {of}{} diagrams", diagrams.len());
    }
    if let Some(cluster) = &search.cluster {
        text += &format!(" on {}", words::count(cluster.members, "member"));
    }
    if let Some(resumed) = search.resumed {
        text += &format!(" ({} from a checkpoint)", words::count(resumed, "state"));
    }
    if search.seconds >= SECONDS_WORTH_TELLING {
        text += &format!(" in {:.1} s", search.seconds);
    }
    if !search.reductions.is_empty() {
        let name = |reduction: &Reduction| match reduction {
            Reduction::PartialOrder => "partial order",
            Reduction::Symmetry => "symmetry",
            Reduction::DeadSlots => "dead slots",
        };
        text += &format!(", reduced by {}", words::list(search.reductions.iter().map(name), "and"));
    }
    Some(text)
}

/// What was left out, or what was not, whichever is shorter.
fn scope(report: &Report) -> Option<String> {
    let skipped = words::distinct(report.diagrams.iter().flat_map(|it| &it.skipped));
    let checked = words::distinct(report.results.iter().map(|it| &it.id));
    if skipped.is_empty() {
        None
    } else if checked.is_empty() {
        Some("none of the checks asked for applies".to_owned())
    } else if checked.len() < skipped.len() {
        Some(format!("checked only {}", words::names(checked, "and")))
    } else {
        Some(format!("did not check {}", words::names(skipped, "or")))
    }
}

fn assumed(report: &Report) -> Option<String> {
    let gists = words::distinct(report.assumptions.iter().map(|it| it.gist));
    let text = match gists.split_at_checked(ASSUMPTIONS_TOLD) {
        Some((told, rest)) if rest.len() > 1 => {
            format!("{}; and {} more, which `-v` lists", told.join("; "), rest.len())
        }
        _ => gists.join("; "),
    };
    (!gists.is_empty()).then(|| format!("assumed: {text}"))
}
