//! The variation points of docs/semantics.md.

use super::report::{Outcome, Report};
use crate::Diagnostic;
use crate::checked::{Fairness, Options};
use crate::syntax::Name;

const NAMES: [&str; 4] = ["environment", "regions", "fairness", "lag"];

/// The options with these names and values, where there is no model.
pub fn variations(given: &[(Name, Name)]) -> Result<Options, Vec<Diagnostic>> {
    let (mut options, mut report) = (Options::default(), Report::default());
    let outcome =
        given.iter().try_for_each(|(name, value)| set(&mut options, name, value, &mut report));
    outcome.map(|()| options).map_err(|_| report.finish())
}

pub(super) fn set(
    options: &mut Options,
    name: &Name,
    value: &Name,
    report: &mut Report,
) -> Outcome<()> {
    match name.text.to_ascii_lowercase().as_str() {
        "environment" => {
            options.patient = pick(name, value, &[("eager", false), ("patient", true)], report)?
        }
        "regions" => {
            options.ordered_regions =
                pick(name, value, &[("interleaved", false), ("ordered", true)], report)?
        }
        "fairness" => {
            let choices =
                [("none", Fairness::None), ("weak", Fairness::Weak), ("strong", Fairness::Strong)];
            options.fairness = pick(name, value, &choices, report)?;
        }
        "lag" => {
            let wrong = |_| {
                report.error(
                    value.span,
                    format!("`lag` cannot be `{}`", value.text),
                    "give a whole number, such as 2",
                )
            };
            options.lag = Some(value.text.parse().map_err(wrong)?);
        }
        _ => {
            let error = Diagnostic::error(name.span, format!("there is no option `{}`", name.text));
            return Err(report.unknown(
                error,
                &name.text,
                NAMES,
                format!("the options are: {}", NAMES.join(", ")),
            ));
        }
    }
    Ok(())
}

fn pick<T: Copy>(
    name: &Name,
    value: &Name,
    choices: &[(&str, T)],
    report: &mut Report,
) -> Outcome<T> {
    let chosen = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(&value.text));
    chosen.map(|&(_, meaning)| meaning).ok_or_else(|| {
        let words: Vec<String> = choices.iter().map(|(word, _)| format!("`{word}`")).collect();
        let message = format!("`{}` cannot be `{}`", name.text, value.text);
        report.error(value.span, message, format!("it is {}", words.join(" or ")))
    })
}
