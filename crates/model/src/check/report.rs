//! Collects the checker's diagnostics, each once.

use rustc_hash::FxHashSet;

use crate::{Diagnostic, Span, did_you_mean};

/// A failure that the user has been told of, so that what depends on it can stay silent.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reported;

pub(super) type Outcome<T> = Result<T, Reported>;

/// All values, having tried each one so that every error is reported.
pub(super) fn all<T>(outcomes: impl Iterator<Item = Outcome<T>>) -> Outcome<Vec<T>> {
    outcomes.collect::<Vec<_>>().into_iter().collect()
}

#[derive(Default)]
pub(super) struct Report {
    diagnostics: Vec<Diagnostic>,
    seen: FxHashSet<(Span, Option<String>)>,
}

impl Report {
    /// The copies of a machine repeat an error, perhaps with other values in its message. So a
    /// place gets one error of names or types, and one finding of each wording.
    pub fn add(&mut self, diagnostic: Diagnostic) -> Reported {
        let wording = diagnostic.check.map(|_| diagnostic.message.clone());
        if self.seen.insert((diagnostic.span, wording)) {
            self.diagnostics.push(diagnostic);
        }
        Reported
    }

    pub fn error(
        &mut self,
        span: Span,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Reported {
        self.add(Diagnostic::error(span, message).with_hint(hint))
    }

    /// A name that means nothing. The hint is a near one of the `known` names, or else `cure`.
    pub fn unknown<'a>(
        &mut self,
        error: Diagnostic,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
        cure: impl Into<String>,
    ) -> Reported {
        /// Each guess reads every known name, so guessing for ever would take quadratic time.
        const GUESSES: usize = 50;
        let worthwhile =
            self.diagnostics.len() < GUESSES && !self.seen.contains(&(error.span, None));
        let guess = worthwhile.then(|| did_you_mean(name, known)).flatten();
        self.add(error.with_hint(guess.unwrap_or_else(|| cure.into())))
    }

    pub fn declared_twice(&mut self, name: &str, again: Span, first: Span) -> Reported {
        let error = Diagnostic::error(again, format!("`{name}` is declared twice"));
        self.add(error.with_related(first, "first declared here").with_hint("rename or remove one"))
    }

    pub fn has_errors(&self) -> bool {
        !self.diagnostics.is_empty()
    }

    /// In the order of the text.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.diagnostics.sort_by_key(|each| (each.span.file, each.span.start));
        self.diagnostics
    }
}

/// A finding of the built-in check `ill-formed`.
pub(super) fn ill_formed(
    span: Span,
    subject: &str,
    message: impl Into<String>,
    hint: impl Into<String>,
) -> Diagnostic {
    Diagnostic::error(span, message).of_check("ill-formed").about(subject).with_hint(hint)
}

/// `1 argument`, `2 arguments`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    match count {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{count} {noun}s"),
    }
}
