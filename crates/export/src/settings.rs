//! How the findings of a model are judged, as `veristate:` comments.

use rustc_hash::FxHashSet;
use veristate_model::Span;
use veristate_model::syntax::Member;

use crate::{Part, vsm};

/// The `veristate:` comments of `part` that are no lines of the model language.
pub(crate) fn comments(part: &Part) -> Vec<String> {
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
