//! Tests for people to read: plain text, and Gherkin.

use super::{Cover, Outcome, Step, Suite};
use crate::printable::printable;
use crate::words;

pub(super) fn text(suite: &Suite) -> String {
    let mut lines = Vec::new();
    for test in &suite.tests {
        lines.push(format!("test {}", test.name));
        for (number, step) in test.all_steps().enumerate() {
            let action = match (&step.later, &step.send, &step.wait) {
                (Some(arrow), ..) => format!("let {arrow} happen"),
                (_, Some(event), _) => format!("send {event}"),
                (_, _, Some(length)) => format!("wait {length}"),
                _ => "start".to_owned(),
            };
            let given = step.assume.iter().map(|(text, way)| format!(", with [{text}] {way}"));
            lines.push(format!("{number:4}  {action}{}", given.collect::<String>()));
            for (at, outcome) in allowed(step).enumerate() {
                let parts = [outcome.active.join(", "), variables(outcome), log(outcome)];
                let parts: Vec<String> = parts.into_iter().filter(|it| !it.is_empty()).collect();
                let shown =
                    if parts.is_empty() { "nothing is active".into() } else { parts.join("; ") };
                lines.push(format!("      {} {shown}", if at == 0 { "=>" } else { "or" }));
            }
        }
        lines.push(String::new());
    }
    lines.extend(summary(suite));
    lines.iter().map(|line| printable(line) + "\n").collect()
}

pub(super) fn gherkin(suite: &Suite) -> String {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""));
    let mut lines = vec![format!("Feature: {}", suite.name)];
    lines.extend(summary(suite).map(|line| format!("  # {line}")));
    for test in &suite.tests {
        lines.extend([String::new(), format!("  Scenario: {}", test.name)]);
        for step in test.all_steps() {
            let given = step
                .assume
                .iter()
                .map(|(text, way)| format!("the condition {} is {way}", quoted(text)));
            lines.extend(clauses("Given", given));
            let action = match (&step.later, &step.send, &step.wait) {
                (Some(arrow), ..) => format!("{} happens", quoted(arrow)),
                (_, Some(event), _) => format!("{} is sent", quoted(event)),
                (_, _, Some(length)) => format!("time passes for {}", quoted(&length.to_string())),
                _ => "the system starts".to_owned(),
            };
            lines.push(format!("    When {action}"));
            if let [only] = allowed(step).collect::<Vec<_>>()[..] {
                let active = format!("the active states are {}", quoted(&only.active.join(", ")));
                let values = only.variables.iter().map(|(name, value)| {
                    format!("{} is {}", quoted(name), quoted(&value.to_string()))
                });
                let logged = only.log.iter().map(|line| format!("{} is logged", quoted(line)));
                lines.extend(clauses("Then", std::iter::once(active).chain(values).chain(logged)));
                continue;
            }
            lines.push(
                "    Then the outcome is the first of these, or inconclusive if another:".into(),
            );
            lines.push("      | active | variables | log |".to_owned());
            for outcome in allowed(step) {
                let cells = [outcome.active.join(", "), variables(outcome), outcome.log.join("; ")];
                let cells = cells.map(|cell| cell.replace('\\', r"\\").replace('|', r"\|"));
                lines.push(format!("      | {} |", cells.join(" | ")));
            }
        }
    }
    lines.iter().map(|line| printable(line) + "\n").collect()
}

/// What is left out and what is covered, in lines that may hold users' text.
pub(super) fn summary(suite: &Suite) -> impl Iterator<Item = String> {
    let noun = match suite.cover {
        Cover::States => "state",
        Cover::Transitions => "transition",
        Cover::Pairs => "pair",
    };
    let steps: usize = suite.tests.iter().map(|test| test.steps.len()).sum();
    let closing = format!(
        "{} of {} covered, by {} of {} in all",
        suite.covered,
        words::count(suite.total, noun),
        words::count(suite.tests.len(), "test"),
        words::count(steps, "step"),
    );
    let left_out = suite.left_out.iter().map(|remark| format!("left out: {remark}"));
    left_out.chain(suite.uncovered.iter().map(|it| it.remark.to_string())).chain([closing])
}

/// The outcomes that are allowed once the conditions go as the step says.
fn allowed(step: &Step) -> impl Iterator<Item = &Outcome> {
    step.outcomes.iter().filter(|outcome| !outcome.assumed_away)
}

fn clauses(first: &str, clauses: impl Iterator<Item = String>) -> impl Iterator<Item = String> {
    let keywords = std::iter::once(first).chain(std::iter::repeat("And"));
    keywords.zip(clauses).map(|(keyword, clause)| format!("    {keyword} {clause}"))
}

fn variables(outcome: &Outcome) -> String {
    let each = outcome.variables.iter().map(|(name, value)| format!("{name} = {value}"));
    each.collect::<Vec<_>>().join(", ")
}

fn log(outcome: &Outcome) -> String {
    outcome.log.iter().map(|line| format!("logs \"{line}\"")).collect::<Vec<_>>().join(", ")
}
