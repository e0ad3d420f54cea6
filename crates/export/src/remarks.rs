//! What is said of a model outside it: the author's prose, and how its findings are judged.

use rustc_hash::{FxHashMap, FxHashSet};
use veristate_model::Span;
use veristate_model::syntax::Member;

use crate::{Part, vsm};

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

/// The `veristate:` comments of `part` that are no lines of the model language.
pub(crate) fn settings(part: &Part) -> Vec<String> {
    let doubtful: FxHashSet<Span> = part.doubtful_ends.iter().map(|&(span, _)| span).collect();
    let mut ends = Vec::new();
    for machine in part.model.machines() {
        find_states(&machine.body, "", &doubtful, &mut ends);
    }
    let lists = [("allow", part.allow), ("deny", part.deny), ("maybe idle", &ends)];
    let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
    lists.map(|(word, names)| format!("{word} {}", names.join(", "))).collect()
}

fn find_states(body: &[Member], outer: &str, wanted: &FxHashSet<Span>, paths: &mut Vec<String>) {
    for member in body {
        match member {
            Member::State(state) => {
                let path = format!("{outer}{}", vsm::name(&state.name));
                find_states(&state.body, &format!("{path}."), wanted, paths);
                paths.extend(wanted.contains(&state.name.span).then_some(path));
            }
            Member::Region(region) => find_states(&region.body, outer, wanted, paths),
            _ => {}
        }
    }
}
