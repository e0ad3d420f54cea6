//! Which formulas of CTL a zone graph decides.
//!
//! It has just the runs of the model, but two of them that part in a zone may have had other values on
//! their clocks there. So it decides what one run from the start can show or refute.

use veristate_model::checked::{Branching, Ctl, Formula, Property, Runs};

/// Whether the requirement asks what can happen in the middle of a run.
pub(crate) fn needs_clock_values(property: &Property) -> bool {
    matches!(property, Property::Ctl(formula) if !is_about_runs(formula))
}

/// At the start all clocks are 0, so there the runs of several formulas can be told apart.
fn is_about_runs(formula: &Ctl) -> bool {
    match formula {
        Formula::Temporal(_) => one_run_shows(formula, true) || one_run_shows(formula, false),
        _ => formula.operands().into_iter().all(is_about_runs),
    }
}

/// Whether, wherever the formula has this value, a single run from there shows it.
fn one_run_shows(formula: &Ctl, value: bool) -> bool {
    let (needs_all, operands) = match formula {
        Formula::Condition(_) => return true,
        Formula::Not(operand) => return one_run_shows(operand, !value),
        Formula::And(all) => (value, all.iter().map(|it| (it, value)).collect()),
        Formula::Or(all) => (!value, all.iter().map(|it| (it, value)).collect()),
        Formula::Implies(premise, then) => (!value, vec![(&**premise, !value), (&**then, value)]),
        Formula::Temporal(operator) => return one_run_shows_operator(operator, value),
    };
    let temporal = operands.iter().filter(|(it, _)| !is_local(it)).count();
    (!needs_all || temporal <= 1) && operands.iter().all(|&(it, value)| one_run_shows(it, value))
}

fn one_run_shows_operator(operator: &Branching, value: bool) -> bool {
    use Branching::{Finally, Globally, Next, Until};
    let (Next(runs, _) | Finally(runs, _) | Globally(runs, _) | Until(runs, ..)) = operator;
    let goes_on_once = match (operator, value) {
        (Next(_, then), _) | (Finally(_, then), true) | (Globally(_, then), false) => {
            one_run_shows(then, value)
        }
        (Finally(_, always), false) | (Globally(_, always), true) => is_local(always),
        (Until(_, meanwhile, then), true) => is_local(meanwhile) && one_run_shows(then, true),
        (Until(_, meanwhile, then), false) => is_local(then) && one_run_shows(meanwhile, false),
    };
    (*runs == Runs::Some) == value && goes_on_once
}

fn is_local(formula: &Ctl) -> bool {
    !matches!(formula, Formula::Temporal(_)) && formula.operands().into_iter().all(is_local)
}
