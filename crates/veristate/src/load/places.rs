//! Spans as the places that a report gives.

use std::collections::BTreeMap;
use std::sync::Arc;

use veristate_model::{FileId, Sources, Span};

use crate::{Diagnostic, Location, Related, Remark};

#[derive(Debug)]
pub(crate) struct Places {
    pub sources: Arc<Sources>,
    /// The ids that a modelling tool gave its elements.
    elements: BTreeMap<Span, String>,
}

impl Places {
    pub(crate) fn new(sources: Sources, elements: Vec<(Span, String)>) -> Self {
        Self { sources: Arc::new(sources), elements: elements.into_iter().collect() }
    }

    /// Takes in a text that is no part of the model.
    pub(crate) fn add(&mut self, name: String, text: String) -> FileId {
        Arc::make_mut(&mut self.sources).add(name, text)
    }

    pub(crate) fn location(&self, span: Span) -> Location {
        let veristate_model::Location { file, line, column } = self.sources.location(span);
        Location { file: file.to_owned(), line, column, element: self.element(span), span }
    }

    /// The element at `span`, or the nearest before it if that one holds it.
    fn element(&self, span: Span) -> Option<String> {
        let before = self.elements.range(..=Span { end: u32::MAX, ..span }).next_back();
        let around = before.filter(|(outer, _)| outer.file == span.file && span.start < outer.end);
        self.elements.get(&span).or(around.map(|(_, id)| id)).cloned()
    }

    pub(crate) fn remark(&self, span: Span, message: impl Into<String>) -> Remark {
        Remark { location: Some(self.location(span)), ..Remark::new(message) }
    }

    pub(crate) fn related(&self, span: Span, message: impl Into<String>) -> Related {
        Related { message: message.into(), location: self.location(span) }
    }

    pub(crate) fn diagnostic(&self, diagnostic: &veristate_model::Diagnostic) -> Diagnostic {
        let related = diagnostic.related.iter().map(|(span, words)| self.related(*span, words));
        let remark = Remark {
            hint: diagnostic.hint.clone(),
            related: related.collect(),
            ..self.remark(diagnostic.span, &diagnostic.message)
        };
        Diagnostic { severity: diagnostic.severity.into(), remark }
    }
}
