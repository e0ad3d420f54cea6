//! Reports as text, JSON, SARIF, JUnit and HTML. Every piece of users' text passes through `printable`.

pub(crate) mod closing;
pub(crate) mod json;
mod junit;
pub(crate) mod printable;
mod sarif;
mod snippet;
pub(crate) mod table;
mod text;
mod validation;

use std::fmt;

use crate::show::Page;
use crate::{Remark, Report};

/// A way to write reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For people, with ANSI colours. Long runs and long lists of like findings are shortened.
    Text,
    /// As `Text`, with nothing shortened and with every assumption.
    VerboseText,
    /// One object on one line for each report.
    Json,
    /// One SARIF 2.1.0 log.
    Sarif,
    /// One JUnit XML document.
    Junit,
    /// One page that needs nothing beside it, with pictures and with runs to step through.
    Html,
}

/// Turns reports into one document, piece by piece as they come.
#[derive(Debug)]
pub struct Reporter {
    format: Format,
    sarif: sarif::Log,
    junit: junit::Suites,
    html: Page,
}

impl Reporter {
    pub fn new(format: Format) -> Self {
        Self {
            format,
            sarif: sarif::Log::default(),
            junit: junit::Suites::default(),
            html: Page::default(),
        }
    }

    /// What can be written of `report` now.
    pub fn add(&mut self, report: &Report) -> String {
        match self.format {
            Format::Text => return text::report(report, false),
            Format::VerboseText => return text::report(report, true),
            Format::Json => return json::line(report),
            Format::Sarif => self.sarif.add(report),
            Format::Junit => self.junit.add(report),
            Format::Html => self.html.add(report),
        }
        String::new()
    }

    /// The rest of the document.
    pub fn finish(self) -> String {
        match self.format {
            Format::Text | Format::VerboseText | Format::Json => String::new(),
            Format::Sarif => self.sarif.finish(),
            Format::Junit => self.junit.finish(),
            Format::Html => self.html.finish(),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&plain(&text::report(self, false)))
    }
}

impl std::error::Error for Report {}

/// The place and the message, on one line.
impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place =
            self.location.iter().map(|at| format!("{}:{}:{}: ", at.file, at.line, at.column));
        f.write_str(&printable::printable(&(place.collect::<String>() + &self.message)))
    }
}

fn plain(styled: &str) -> String {
    anstream::adapter::strip_str(styled).to_string()
}
