//! Reports as text, JSON, SARIF and JUnit. Every piece of users' text passes through `printable`.

pub(crate) mod closing;
pub(crate) mod json;
pub(crate) mod junit;
pub(crate) mod sarif;
mod snippet;
pub(crate) mod table;
pub(crate) mod text;
mod validation;

use std::fmt;

use crate::printable::printable;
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
        f.write_str(&printable(&(place.collect::<String>() + &self.message)))
    }
}

fn plain(styled: &str) -> String {
    anstream::adapter::strip_str(styled).to_string()
}
