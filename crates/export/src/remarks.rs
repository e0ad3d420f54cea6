//! The author's prose, which the model leaves out.

use rustc_hash::FxHashMap;
use veristate_model::Span;

/// Prose by the span that it belongs to. Each piece is handed out once.
#[derive(Default)]
pub(crate) struct Remarks<'a>(FxHashMap<Span, Vec<&'a str>>);

impl<'a> Remarks<'a> {
    pub fn new(remarks: &'a [(Span, String)]) -> Self {
        let mut by_span = Self::default();
        for (span, words) in remarks {
            by_span.0.entry(*span).or_default().push(words);
        }
        by_span
    }

    /// Each as a comment of the model language.
    pub fn take(&mut self, span: Span) -> Vec<String> {
        let words = self.0.remove(&span).unwrap_or_default();
        words
            .into_iter()
            .map(|words| format!("// {}", words.replace(char::is_control, " ")))
            .collect()
    }

    /// `line`, with all that belongs to `span` as one comment after it.
    pub fn after(&mut self, line: &str, span: Span) -> String {
        let comments = self.take(span).join(" ").replace(" // ", " ");
        [line, &comments].join(" ").trim().to_owned()
    }
}
