//! Reports as JUnit XML: a suite for each file, and a case for each result.
//!
//! A violated error is a failure. Input that is not understood, a search cut short and an undecided
//! error are errors, so that the document passes exactly when the exit status is 0.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{plain, text};
use crate::printable::printable;
use crate::{CheckResult, Report, Severity, Status, Verdict};

#[derive(Debug, Default)]
pub(crate) struct Suites(Vec<Suite>);

#[derive(Debug)]
struct Suite {
    file: String,
    seconds: f64,
    cases: Vec<Case>,
}

#[derive(Debug)]
struct Case {
    name: String,
    /// The element that tells how it went, unless it passed with nothing to say.
    element: Option<&'static str>,
    message: String,
    text: String,
}

const FAILURE: &str = "failure";
const ERROR: &str = "error";
const SKIPPED: &str = "skipped";
const OUTPUT: &str = "system-out";

impl Suites {
    pub(crate) fn add(&mut self, report: &Report) {
        let mut cases: Vec<Case> = report.results.iter().map(|it| case(report, it)).collect();
        let unfinished = match report.verdict {
            Verdict::Invalid => Some("the input could not be understood"),
            Verdict::Incomplete => report.search.reason(),
            Verdict::Pass | Verdict::Fail => None,
        };
        cases.extend(unfinished.map(|why| Case {
            name: report.verdict.to_string(),
            element: Some(ERROR),
            message: why.to_owned(),
            text: report.to_string(),
        }));
        self.0.push(Suite { file: printable(&report.file), seconds: report.search.seconds, cases });
    }

    pub(crate) fn finish(self) -> String {
        let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
        self.write(&mut writer).expect("writing to memory does not fail");
        String::from_utf8(writer.into_inner()).expect("only text was written") + "\n"
    }

    fn write(&self, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        let totals = totals(self.0.iter().flat_map(|suite| &suite.cases));
        writer
            .create_element("testsuites")
            .with_attribute(("name", "veristate"))
            .with_attributes(totals.iter().map(|(name, count)| (*name, count.as_str())))
            .write_inner_content(|writer| self.0.iter().try_for_each(|suite| suite.write(writer)))
            .map(drop)
    }
}

impl Suite {
    fn write(&self, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let totals = totals(self.cases.iter());
        writer
            .create_element("testsuite")
            .with_attribute(("name", self.file.as_str()))
            .with_attributes(totals.iter().map(|(name, count)| (*name, count.as_str())))
            .with_attribute(("time", format!("{:.3}", self.seconds).as_str()))
            .write_inner_content(|writer| {
                self.cases.iter().try_for_each(|case| case.write(&self.file, writer))
            })
            .map(drop)
    }
}

impl Case {
    fn write(&self, file: &str, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let attributes = [("name", self.name.as_str()), ("classname", file)];
        let case = writer.create_element("testcase").with_attributes(attributes);
        let Some(element) = self.element else { return case.write_empty().map(drop) };
        case.write_inner_content(|writer| {
            let message = (element != OUTPUT).then_some(("message", self.message.as_str()));
            let inner = writer.create_element(element).with_attributes(message);
            inner.write_text_content(BytesText::new(&self.text)).map(drop)
        })
        .map(drop)
    }
}

fn case(report: &Report, result: &CheckResult) -> Case {
    let element = match (result.status, result.severity) {
        (Status::Violated, Severity::Error) => Some(FAILURE),
        (Status::Unknown, Severity::Error) => Some(ERROR),
        (Status::Unknown, Severity::Warning) => Some(SKIPPED),
        _ => result.remark.as_ref().map(|_| OUTPUT),
    };
    let mut name = result.id.clone();
    if let Some(subject) = result.subject.as_ref().filter(|&subject| *subject != result.id) {
        name += &format!(": {subject}");
    }
    if report.diagrams.len() > 1 {
        name += &format!(" (diagram {})", result.diagram + 1);
    }
    Case {
        name: printable(&name),
        element,
        message: printable(result.remark.as_ref().map_or("", |it| &it.message)),
        text: plain(&text::result(report, result, false).unwrap_or_default()),
    }
}

fn totals<'a>(cases: impl Iterator<Item = &'a Case> + Clone) -> [(&'static str, String); 4] {
    let with = |element| cases.clone().filter(|it| it.element == Some(element)).count().to_string();
    let tests = cases.clone().count().to_string();
    [
        ("tests", tests),
        ("failures", with(FAILURE)),
        ("errors", with(ERROR)),
        ("skipped", with(SKIPPED)),
    ]
}
