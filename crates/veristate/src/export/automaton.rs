//! Büchi automata for other tools, of a formula, a requirement or a sequence diagram.

use std::path::Path;

use veristate_decide::{Propositions, too_large};
use veristate_logic::{Ltl, translate};
use veristate_model::checked::{CheckedModel, Property, Requirement};
use veristate_model::{Diagnostic, did_you_mean};
use veristate_read::files::DiskFiles;

use super::described::Described;
use super::{Export, Notation, bare, scenario};
use crate::check::condition_text;
use crate::guard::guarded;
use crate::load::{Input, Machine};
use crate::report::COMMAND_LINE;
use crate::{Options, Remark, Report, Script, words};

/// The runs that an automaton is to accept.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AutomatonOf {
    /// Those on which this formula of LTL holds. With no model, its conditions are mere text.
    Formula(String),
    /// Those that break the requirement of this name, fair or not. For one on a sequence diagram, as
    /// [`Scenario`](Self::Scenario).
    Requirement(String),
    /// Those that begin with a trace of the sequence diagram of this name.
    Scenario(String),
}

/// Writes a Büchi automaton as [`Notation::Hoa`] or [`Notation::NeverClaim`]. Names are those of the
/// model at `path`, if there is one.
///
/// ```
/// use veristate::{AutomatonOf, Notation, Options, export_automaton};
///
/// let of = AutomatonOf::Formula("G (request -> F grant)".into());
/// let export = export_automaton(None, &of, Notation::Hoa, &Options::default()).unwrap();
/// assert!(export.text.contains("States: 2"));
/// ```
///
/// # Errors
/// If the formula or the file cannot be understood, or the automaton would be too large.
pub fn export_automaton(
    path: Option<&Path>,
    of: &AutomatonOf,
    notation: Notation,
    options: &Options,
) -> Result<Export, Box<Report>> {
    let file = path.map_or(COMMAND_LINE.to_owned(), |it| it.display().to_string());
    let refused = |remark| Err(Box::new(Report::invalid(&file, remark)));
    if !notation.is_automaton() {
        let remark = Remark::new(format!("an automaton cannot be written as `{notation}`"));
        return refused(remark.with_hint("write `--to hoa` or `--to never-claim`"));
    }
    guarded(&file, || {
        let load = |path, options| Input::load_named(path, &DiskFiles, options, &Script::default());
        match (of, path) {
            (AutomatonOf::Formula(formula), None) => Ok(bare::automaton(formula)?.export(notation)),
            (AutomatonOf::Formula(formula), Some(path)) => {
                let requirements = vec![format!("ltl {formula}")];
                let input = load(path, &Options { requirements, ..options.clone() })?;
                let Machine { model, .. } = input.machine()?;
                let last = model.requirements.values().last().expect("the formula is one");
                Ok(of_requirement(&input, last, true)?.export(notation))
            }
            (AutomatonOf::Requirement(name), Some(path)) => {
                of_file(&load(path, options)?, Some(name), notation)
            }
            (AutomatonOf::Scenario(name), Some(path)) => {
                scenario::named(&load(path, options)?, name, notation)
            }
            (AutomatonOf::Requirement(name) | AutomatonOf::Scenario(name), None) => {
                refused(Remark::new(format!("there is no file to look for `{name}` in")))
            }
        }
    })?
}

/// With no name, of the only requirement that has an automaton; or, in a file that states none, of
/// its sequence diagrams.
pub(super) fn of_file(
    input: &Input,
    name: Option<&str>,
    notation: Notation,
) -> Result<Export, Box<Report>> {
    if name.is_none() && !input.has_requirements() {
        if scenario::sequences(input).next().is_some() {
            return scenario::of_all(input, notation);
        } else if let [only] = Vec::from_iter(input.imported_scenarios())[..] {
            return scenario::named(input, &only.text, notation);
        }
    }
    let machine = input.machine()?;
    let requirement =
        chosen(&machine.model, name, &input.file).map_err(|it| input.invalid([it]))?;
    match &requirement.property {
        Property::Scenario(diagram, _) => scenario::of_model(input, &machine, diagram, notation),
        _ => Ok(of_requirement(input, requirement, false)?.export(notation)),
    }
}

fn chosen<'m>(
    model: &'m CheckedModel,
    name: Option<&str>,
    file: &str,
) -> Result<&'m Requirement, Remark> {
    let all = || model.requirements.values();
    let fits = |it: &Property| it.ltl().is_some() || matches!(it, Property::Scenario(..));
    let fitting = Vec::from_iter(all().filter(|it| fits(&it.property)));
    let choices = match words::names(fitting.iter().map(|it| &it.name), "or") {
        names if names.is_empty() => {
            "give a formula with `--ltl`, or a sequence diagram with `--scenario`".to_owned()
        }
        names => format!("give `--requirement` {names}, or a formula with `--ltl`"),
    };
    match (name, &fitting[..]) {
        (Some(name), _) => all().find(|it| it.name == name).ok_or_else(|| {
            let hint = did_you_mean(name, all().map(|it| it.name.as_str())).unwrap_or(choices);
            Remark::new(format!("`{file}` has no requirement `{name}`")).with_hint(hint)
        }),
        (None, [only]) => Ok(only),
        (None, _) => {
            let count = words::count(fitting.len(), "requirement");
            Err(Remark::new(format!("`{file}` has {count} with an automaton")).with_hint(choices))
        }
    }
}

/// Of the runs on which the requirement has this `value`.
fn of_requirement(
    input: &Input,
    requirement: &Requirement,
    value: bool,
) -> Result<Described, Box<Report>> {
    let Requirement { name, property, span, .. } = requirement;
    let Some(formula) = property.ltl() else {
        let message = format!("a requirement of the form `{}` has no automaton", property.form());
        let hint = "only what speaks of every run, and not of time, is a formula of LTL";
        return Err(input.refusal(&[Diagnostic::error(*span, message).with_hint(hint)]));
    };
    let propositions = Propositions::of(property.conditions());
    let formula: Ltl = propositions.ltl(&formula);
    let buchi = translate(&if value { formula } else { !formula })
        .map_err(|why| input.refusal(&[too_large(why, *span)]))?;
    let text = words::one_line(&requirement.text);
    let spelled = |it| condition_text(&input.places, requirement, it);
    let (name, remark) = match value {
        true => (text.trim_start_matches("ltl ").to_owned(), bare::AS_WRITTEN.to_owned()),
        false => {
            (format!("not ({text})"), format!("Accepts the runs that break {name}, fair or not."))
        }
    };
    let propositions = propositions.conditions().iter().copied().map(spelled).collect();
    Ok(Described { buchi, name, propositions, remarks: vec![remark] })
}
