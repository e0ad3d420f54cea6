//! Reports in the format that is asked for.

use crate::Report;
use crate::render::{Format, json, junit, sarif, text};
use crate::show::Page;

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
