//! Sequence diagrams: from what is drawn to a [`Scenario`].
//!
//! `fragments` gives the structure its meaning, whatever the [`Names`] are: those of a model (`names`),
//! or mere text.

mod fragments;
mod names;

use rustc_hash::FxHashMap;

use super::report::{Outcome, Report};
use crate::Diagnostic;
use crate::checked::scenario::{Party, Scenario, Topic};
use crate::checked::{EventId, Expr, Value};
use crate::syntax::interaction::{Interaction, Lifeline, Message};
use crate::syntax::{self, Name};

/// The diagrams that a requirement or a `ref` can name. Untitled ones of one file share a name.
#[derive(Clone, Default)]
pub(super) struct Diagrams<'a>(FxHashMap<&'a str, Vec<(&'a Name, &'a Interaction)>>);

/// What the words of a diagram stand for.
trait Names<'a> {
    fn report(&mut self) -> &mut Report;

    /// Whether there is a model, whose every name has to be right.
    fn has_model(&self) -> bool;

    fn party(&mut self, lifeline: &Lifeline) -> Outcome<Party>;

    fn is_operation(&self, event: EventId) -> bool;

    /// A name in `consider` or `ignore`.
    fn topic(&mut self, name: &Name) -> Outcome<Topic>;

    /// `calls` are the operations that it may be the reply to, the latest last.
    fn meaning(&mut self, message: &'a Message, calls: &[EventId]) -> Outcome<Meaning>;

    /// `None` for prose.
    fn condition(&mut self, guard: &'a syntax::Expr) -> Option<Expr>;
}

/// What a message says.
struct Meaning {
    topic: Topic,
    arguments: Vec<Option<Value>>,
    /// It is a reply that seems to say its result, and does not.
    has_prose: bool,
}

/// The meaning of a sequence diagram without a model. A `ref` names one of `others`.
pub fn scenario_of_text<'a>(
    (name, interaction): (&'a Name, &'a Interaction),
    others: impl IntoIterator<Item = (&'a Name, &'a Interaction)>,
) -> Result<Scenario, Vec<Diagnostic>> {
    let mut diagrams = Diagrams::default();
    others.into_iter().for_each(|(name, interaction)| diagrams.add(name, interaction));
    let mut text = MereText(Report::default());
    fragments::resolve(name, interaction, &diagrams, &mut text).map_err(|_| text.0.finish())
}

impl<'a> Diagrams<'a> {
    pub fn add(&mut self, name: &'a Name, interaction: &'a Interaction) {
        self.0.entry(&name.text).or_default().push((name, interaction));
    }

    fn has(&self, name: &Name) -> bool {
        self.0.contains_key(name.text.as_str())
    }

    fn find(&self, name: &Name, report: &mut Report) -> Outcome<(&'a Name, &'a Interaction)> {
        let Name { text, span } = name;
        match self.0.get(text.as_str()).map_or(&[][..], Vec::as_slice) {
            [only] => Ok(*only),
            [] => {
                let error =
                    Diagnostic::error(*span, format!("there is no sequence diagram `{text}`"));
                let cure = format!("import one with that title, or `import \"…\" as {text}`");
                Err(report.unknown(error, text, self.0.keys().copied(), cure))
            }
            several => {
                let message = format!("{} sequence diagrams are called `{text}`", several.len());
                let error = Diagnostic::error(*span, message).with_hint("give each its own title");
                let places = several.iter().map(|(own, _)| own.span);
                Err(report.add(places.fold(error, |all, at| all.with_related(at, "one of them"))))
            }
        }
    }
}

struct MereText(Report);

impl<'a> Names<'a> for MereText {
    fn report(&mut self) -> &mut Report {
        &mut self.0
    }

    fn has_model(&self) -> bool {
        false
    }

    fn party(&mut self, lifeline: &Lifeline) -> Outcome<Party> {
        Ok(Party::Text(lifeline.name.clone()))
    }

    fn is_operation(&self, _: EventId) -> bool {
        false
    }

    fn topic(&mut self, name: &Name) -> Outcome<Topic> {
        Ok(Topic::Text(name.text.clone()))
    }

    fn meaning(&mut self, message: &'a Message, _: &[EventId]) -> Outcome<Meaning> {
        let topic = self.topic(&message.label.words)?;
        Ok(Meaning { topic, arguments: Vec::new(), has_prose: false })
    }

    fn condition(&mut self, _: &'a syntax::Expr) -> Option<Expr> {
        None
    }
}
