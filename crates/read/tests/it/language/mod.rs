//! The model language, from text to the checked model.

mod elaboration;
mod limits;
mod manual;
mod messages;
mod mutation;
mod text;

use veristate_model::checked::CheckedModel;
use veristate_model::{Checked, Diagnostic, Settings, Sources, Span};
use veristate_read::vsm;

/// A model that uses every construct.
const EVERYTHING: &str = include_str!("fixtures/everything.vsm");

struct Outcome {
    checked: Checked,
    sources: Sources,
}

/// `settings` is given a function that makes a place for each text of the command line.
fn check_with(
    text: &str,
    settings: impl FnOnce(&mut dyn FnMut(&str) -> Span) -> Settings,
) -> Outcome {
    let mut sources = Sources::default();
    let (file, diagnostics) = vsm::parse(text, sources.add("model.vsm", text));
    let settings = settings(&mut |text| Span::new(sources.add("argument", text), 0..text.len()));
    if !diagnostics.is_empty() {
        return Outcome { checked: Checked { diagnostics, ..Checked::default() }, sources };
    }
    Outcome { checked: veristate_model::check(&file, &settings), sources }
}

fn check(text: &str) -> Outcome {
    check_with(text, |_| Settings::default())
}

#[track_caller]
fn model(text: &str) -> CheckedModel {
    check(text).model()
}

impl Outcome {
    #[track_caller]
    fn model(self) -> CheckedModel {
        assert_eq!(self.messages(), "");
        self.checked.model.expect("there is a model unless there is an error")
    }

    /// Each diagnostic under its line, with `«` and `»` around its place.
    fn messages(&self) -> String {
        self.checked.diagnostics.iter().map(|each| self.message(each)).collect()
    }

    fn message(&self, diagnostic: &Diagnostic) -> String {
        let Diagnostic { check, subject, message, span, hint, .. } = diagnostic;
        let (text, bytes) = (self.sources.text(span.file), span.range());
        let before = text[..bytes.start].rsplit('\n').next().unwrap_or_default().trim_start();
        let after = text[bytes.end..].split('\n').next().unwrap_or_default();
        let subject = subject.as_ref().map(|subject| format!(" ({subject})")).unwrap_or_default();
        let (kind, hint) = (check.unwrap_or("error"), hint.as_deref().unwrap_or("none"));
        format!("{before}«{}»{after}\n  {kind}{subject}: {message}\n  hint: {hint}\n", &text[bytes])
    }
}
