//! Reports as one SARIF 2.1.0 log. A trace is a code flow.

use std::collections::BTreeSet;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{json, table};
use crate::report::COMMAND_LINE;
use crate::{Check, CheckResult, Location, Remark, Report, Severity, Status, Step, Trace, Verdict};

/// All but RFC 3986's unreserved characters, and the separator.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// The rule of results that are faults of the input.
const INVALID_INPUT: &str = "invalid-input";

#[derive(Debug, Default)]
pub(crate) struct Log {
    results: Vec<Value>,
    notifications: Vec<Value>,
    rules: BTreeSet<String>,
    /// Whether some file was not checked to the end.
    unfinished: bool,
}

impl Log {
    pub(crate) fn add(&mut self, report: &Report) {
        self.unfinished |= matches!(report.verdict, Verdict::Invalid | Verdict::Incomplete);
        for diagnostic in &report.diagnostics {
            self.push(INVALID_INPUT, remark(report, diagnostic.severity, &diagnostic.remark));
        }
        for result in report.findings() {
            self.push(&result.id, finding(report, result));
        }
        let open = report.results.iter().filter(|it| it.status == Status::Unknown);
        for CheckResult { id, severity, remark, .. } in open {
            let why = remark.as_ref().map_or("", |it| &it.message);
            self.notify(report, level(*severity), &format!("`{id}` is undecided: {why}"));
        }
        if let Some(reason) = report.search.reason() {
            self.notify(report, "warning", reason);
        }
        for assumption in &report.assumptions {
            self.notify(report, "note", &format!("assumed: {}", assumption.message));
        }
    }

    fn push(&mut self, rule: &str, mut result: Value) {
        result["ruleId"] = rule.into();
        self.rules.insert(rule.to_owned());
        self.results.push(result);
    }

    fn notify(&mut self, report: &Report, level: &str, text: &str) {
        let locations = whole_file(report);
        self.notifications
            .push(json!({"level": level, "message": message(text), "locations": locations}));
    }

    pub(crate) fn finish(self) -> String {
        let rules: Vec<Value> = self.rules.iter().map(|id| rule(id)).collect();
        json::line(&json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {
                    "name": "veristate",
                    "version": env!("CARGO_PKG_VERSION"),
                    "rules": rules,
                }},
                "columnKind": "unicodeCodePoints",
                "invocations": [{
                    "executionSuccessful": !self.unfinished,
                    "toolExecutionNotifications": self.notifications,
                }],
                "results": self.results,
            }],
        }))
    }
}

fn rule(id: &str) -> Value {
    match Check::named(id) {
        Ok(check) => json!({
            "id": id,
            "shortDescription": {"text": check.summary},
            "help": {"text": check.explanation, "markdown": check.explanation},
            "defaultConfiguration": {"level": level(check.severity)},
        }),
        Err(_) if id == INVALID_INPUT => {
            json!({"id": id, "shortDescription": {"text": "The input could not be understood"}})
        }
        Err(_) => json!({"id": id, "shortDescription": {"text": "A requirement of the model"}}),
    }
}

fn finding(report: &Report, result: &CheckResult) -> Value {
    let said = result.remark.as_ref().expect("a violation is put into words");
    let mut finding = remark(report, result.severity, said);
    if let (Some(subject), Some(place)) = (&result.subject, finding["locations"].get_mut(0)) {
        place["logicalLocations"] = json!([{"fullyQualifiedName": subject}]);
    }
    if let (Some(trace), Some(location)) = (&result.trace, &said.location) {
        finding["codeFlows"] =
            json!([{"threadFlows": [{"locations": flow(report, trace, location)}]}]);
    }
    finding
}

fn remark(report: &Report, severity: Severity, remark: &Remark) -> Value {
    let hint = remark.hint.iter().map(|hint| format!("\nHint: {hint}")).collect::<String>();
    let related = remark.related.iter().enumerate().map(|(id, related)| {
        let mut place = place(report, &related.location);
        place["id"] = id.into();
        place["message"] = message(&related.message);
        place
    });
    let locations = match &remark.location {
        Some(location) => vec![place(report, location)],
        None => whole_file(report),
    };
    json!({
        "level": level(severity),
        "message": message(&format!("{}{hint}", remark.message)),
        "locations": locations,
        "relatedLocations": related.collect::<Vec<_>>(),
    })
}

/// A step that fires nothing has no place of its own, and takes the finding's.
fn flow(report: &Report, trace: &Trace, finding: &Location) -> Vec<Value> {
    let entry = |step: &Step| {
        let mut place = place(report, step.fired.first().map_or(finding, |fired| &fired.location));
        place["message"] = message(&table::sentence(step));
        json!({"location": place})
    };
    std::iter::once(&trace.start).chain(&trace.steps).map(entry).collect()
}

/// The command line is no artifact, so what was said there is laid at the top of the checked file.
fn place(report: &Report, location: &Location) -> Value {
    match location.file.as_str() {
        COMMAND_LINE => physical(&report.file, 1, 1),
        file => physical(file, location.line, location.column),
    }
}

fn whole_file(report: &Report) -> Vec<Value> {
    if report.file == COMMAND_LINE { Vec::new() } else { vec![physical(&report.file, 1, 1)] }
}

fn physical(file: &str, line: usize, column: usize) -> Value {
    json!({"physicalLocation": {
        "artifactLocation": {"uri": uri(file)},
        "region": {"startLine": line, "startColumn": column},
    }})
}

/// A relative path stays a relative reference, which code hosts resolve against the checkout.
fn uri(file: &str) -> String {
    let path = file.replace(std::path::MAIN_SEPARATOR, "/");
    let encoded = utf8_percent_encode(path.trim_start_matches("./"), ESCAPED).to_string();
    if Path::new(file).is_absolute() {
        format!("file:///{}", encoded.trim_start_matches('/'))
    } else {
        encoded
    }
}

/// `[a](b)` would make a link of users' text (SARIF 3.11.6), and braces a placeholder (3.11.5).
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "] (").replace('{', "{{").replace('}', "}}")})
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Warning => "warning",
        Severity::Error => "error",
    }
}
