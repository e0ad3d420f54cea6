//! The automaton of a sequence diagram, in the names of a model or as mere text.

use veristate_decide::{lag, scenario_too_large};
use veristate_model::checked::CheckedModel;
use veristate_model::checked::scenario::{ProseKind, Scenario};
use veristate_model::syntax::Name;
use veristate_model::{Severity, did_you_mean, scenario_of_text};
use veristate_read::{Diagram, DiagramKind};
use veristate_scenario::buchi;

use super::described::Described;
use super::{Export, Notation};
use crate::events::Events;
use crate::load::{Input, Machine};
use crate::{Remark, Report, words};

const MEANING: &str = "Accepts a trace of the diagram, with letters of no event anywhere between, \
                       and then whatever comes. At most one proposition is true at a time.";

/// The sequence diagrams of the file itself, with no model. HOA takes one after another.
pub(super) fn of_all(input: &Input, notation: Notation) -> Result<Export, Box<Report>> {
    let diagrams = Vec::from_iter(sequences(input));
    if diagrams.len() > 1 && notation == Notation::NeverClaim {
        let message = format!("`{}` has several sequence diagrams", input.file);
        return Err(input.invalid([Remark::new(message).with_hint(input.choices())]));
    }
    let mut all = Export { text: String::new(), left_out: Vec::new() };
    for diagram in diagrams {
        let Export { text, left_out } = of_text(input, diagram, notation)?;
        all.text += &text;
        all.left_out.extend(left_out);
    }
    Ok(all)
}

/// A diagram of the file itself, or else one that its model imports.
pub(super) fn named(input: &Input, name: &str, notation: Notation) -> Result<Export, Box<Report>> {
    match Vec::from_iter(sequences(input).filter(|it| it.name == name))[..] {
        [only] => return of_text(input, only, notation),
        [] => {}
        _ => {
            let message = format!("several sequence diagrams are called `{name}`");
            return Err(input.invalid([Remark::new(message).with_hint(input.choices())]));
        }
    }
    let Some(name) = input.imported_scenarios().find(|it| it.text == name) else {
        // An import that has failed says more than that its diagram is missing.
        input.require_understood()?;
        let imported = input.imported_scenarios().map(|it| it.text.as_str());
        let known = Vec::from_iter(sequences(input).map(|it| it.name.as_str()).chain(imported));
        let hint = did_you_mean(name, known.iter().copied())
            .or_else(|| known.first().map(|_| format!("it has {}", words::names(&known, "and"))));
        let message = format!("`{}` has no sequence diagram `{name}`", input.file);
        return Err(input.invalid([Remark { hint, ..Remark::new(message) }]));
    };
    let (machine, scenario) = input.machine_with_scenario(name)?;
    of_model(input, &machine, &scenario, notation)
}

pub(super) fn sequences(input: &Input) -> impl Iterator<Item = &Diagram> {
    input.diagrams.iter().filter(|it| it.kind == DiagramKind::Sequence)
}

pub(super) fn of_model(
    input: &Input,
    Machine { diagram, model, .. }: &Machine,
    scenario: &Scenario,
    notation: Notation,
) -> Result<Export, Box<Report>> {
    let mut export = write(input, scenario, Some(model), lag(model), notation)?;
    export.left_out.extend(input.not_understood(&input.diagrams[*diagram]));
    Ok(export)
}

fn of_text(input: &Input, diagram: &Diagram, notation: Notation) -> Result<Export, Box<Report>> {
    let mut faults = diagram.diagnostics.clone();
    faults.retain(|it| it.severity == Severity::Error);
    let Some(interaction) = diagram.interaction.as_ref().filter(|_| faults.is_empty()) else {
        return Err(input.refusal(&faults));
    };
    let (name, others) = (Name::new(&diagram.name, diagram.span), input.interactions());
    let others = Vec::from_iter(others);
    let scenario = scenario_of_text((&name, interaction), others.iter().map(|it| (&it.0, it.1)))
        .map_err(|faults| input.refusal(&faults))?;
    let lag = input.variations()?.lag.map_or(1, |lag| lag as usize);
    let mut export = write(input, &scenario, None, lag, notation)?;
    export.left_out.extend(input.not_understood(diagram));
    Ok(export)
}

fn write(
    input: &Input,
    scenario: &Scenario,
    model: Option<&CheckedModel>,
    lag: usize,
    notation: Notation,
) -> Result<Export, Box<Report>> {
    let made =
        buchi(scenario, lag).map_err(|why| input.refusal(&[scenario_too_large(why, scenario)]))?;
    let references = scenario.prose.iter().filter(|it| it.kind == ProseKind::Reference);
    let mut left_out = Vec::from_iter(references.map(|it| {
        input.places.remark(it.span, format!("`{}` is no diagram of this file", it.words))
    }));
    left_out.extend(made.is_cut.then(|| {
        let (rounds, name) = (words::count(lag, "round"), &scenario.name);
        let message =
            format!("the traces of `{name}` in which a lifeline is over {rounds} of a loop ahead");
        input.places.remark(scenario.span, message).with_hint("`--option lag=N` allows more")
    }));
    let mut remarks = vec![MEANING.to_owned()];
    let has_guards = scenario.prose.iter().any(|it| it.kind == ProseKind::Guard);
    if has_guards || !scenario.conditions.is_empty() {
        remarks.push("Guards go either way.".to_owned());
    }
    remarks.extend(left_out.iter().map(|it| format!("Left out: {}.", it.message)));
    let events = Events { scenario, model, quote: "" };
    let propositions = made.events.iter().map(|it| events.clause(it)).collect();
    let name = scenario.name.clone();
    let described = Described { buchi: made.automaton, name, propositions, remarks };
    Ok(Export { left_out, ..described.export(notation) })
}
