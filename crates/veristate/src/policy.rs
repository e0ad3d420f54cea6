//! Which checks count, and how much: `--only`, `--allow`, `--deny` and a diagram's comments.
//!
//! The first of these that applies to a check decides:
//!
//! 1. The command line names it.
//! 2. `--only` names others.
//! 3. A comment names it.
//! 4. It is a warning, and the command line, or else a comment, says `warnings`.

use veristate_decide::Check;
use veristate_model::checked::CheckedModel;

use crate::{Options, Remark, Severity};

/// The id that stands for every warning.
pub(crate) const WARNINGS: &str = "warnings";

pub(crate) struct Policy<'a> {
    pub options: &'a Options,
    pub allowed_in_comments: Vec<String>,
    pub denied_in_comments: Vec<String>,
}

impl Policy<'_> {
    /// The severity of `id`, which would be `usual` if nothing were said. `None` leaves it out.
    pub(crate) fn severity(&self, id: &str, usual: Severity) -> Option<Severity> {
        let Options { only, allow, deny, .. } = self.options;
        let all_warnings = |ids: &[String]| usual == Severity::Warning && includes(ids, WARNINGS);
        let denied = all_warnings(deny) || all_warnings(&self.denied_in_comments);
        if includes(deny, id) {
            Some(Severity::Error)
        } else if includes(allow, id) {
            None
        } else if includes(only, id) {
            let denied = denied || includes(&self.denied_in_comments, id);
            Some(if denied { Severity::Error } else { usual })
        } else if !only.is_empty() {
            None
        } else if includes(&self.denied_in_comments, id) {
            Some(Severity::Error)
        } else if includes(&self.allowed_in_comments, id) || all_warnings(allow) {
            None
        } else if denied {
            Some(Severity::Error)
        } else {
            Some(usual).filter(|_| !all_warnings(&self.allowed_in_comments))
        }
    }

    /// Whether `id` is asked for by name.
    pub(crate) fn insists_on(&self, id: &str) -> bool {
        includes(&self.options.only, id)
            || self.severity(id, Severity::Warning) == Some(Severity::Error)
    }
}

/// An id that is both asked for and allowed has no safe reading.
pub(crate) fn contradictions(options: &Options) -> impl Iterator<Item = Remark> {
    let asked = [("--only", &options.only), ("--deny", &options.deny)];
    asked.into_iter().flat_map(move |(flag, ids)| {
        ids.iter().filter(|id| includes(&options.allow, id)).map(move |id| {
            Remark::new(format!("`{id}` is given to both `{flag}` and `--allow`"))
                .with_hint("take it out of one of them")
        })
    })
}

pub(crate) fn id(model: &CheckedModel, check: Check) -> &str {
    match check {
        Check::BuiltIn(check) => check.id(),
        Check::Requirement(requirement) => &model.requirements[requirement].name,
    }
}

pub(crate) fn usual_severity(check: Check) -> Severity {
    match check {
        Check::BuiltIn(check) if !check.is_error() => Severity::Warning,
        _ => Severity::Error,
    }
}

/// The name that `served[2]` shares with the other requirements of its family.
pub(crate) fn family(id: &str) -> &str {
    id.split_once('[').map_or(id, |(family, _)| family)
}

fn includes(ids: &[String], id: &str) -> bool {
    ids.iter().any(|each| each == id || each == family(id))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Severity::{Error, Warning};

    /// The severity of the warning `w`, given flags and comments such as `deny=w`.
    fn severity(flags: &str, comments: &str) -> Option<Severity> {
        let ids = |text: &str, prefix| {
            text.split(' ').filter_map(|word| word.strip_prefix(prefix)).map(String::from).collect()
        };
        let (only, allow, deny) = (ids(flags, "only="), ids(flags, "allow="), ids(flags, "deny="));
        let policy = Policy {
            options: &Options { only, allow, deny, ..Options::default() },
            allowed_in_comments: ids(comments, "allow="),
            denied_in_comments: ids(comments, "deny="),
        };
        policy.severity("w", Warning)
    }

    #[test]
    fn a_name_wins_over_warnings() {
        assert_eq!(severity("deny=warnings allow=w", ""), None);
        assert_eq!(severity("allow=warnings deny=w", ""), Some(Error));
        assert_eq!(severity("deny=warnings", "allow=w"), None);
        assert_eq!(severity("allow=warnings", "deny=w"), Some(Error));
    }

    #[test]
    fn the_command_line_wins_over_a_comment() {
        assert_eq!(severity("deny=w", "allow=w"), Some(Error));
        assert_eq!(severity("allow=w", "deny=w"), None);
        assert_eq!(severity("only=w", "allow=w"), Some(Warning));
        assert_eq!(severity("deny=warnings", "allow=warnings"), Some(Error));
    }

    #[test]
    fn only_keeps_what_is_denied_by_name() {
        assert_eq!(severity("only=x deny=w", ""), Some(Error));
        assert_eq!(severity("only=x deny=warnings", ""), None);
        assert_eq!(severity("only=w deny=warnings", ""), Some(Error));
    }
}
