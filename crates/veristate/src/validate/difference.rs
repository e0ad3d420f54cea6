//! Where a text and its model part, in the model's own names.

use std::collections::BTreeMap;

use veristate_model::checked::CheckedModel;
use veristate_model::map::View;
use veristate_model::run::Snapshot;
use veristate_validate::{self as validate, Look, Subject, has_one_state_per_region};

use super::Case;
use crate::report::Difference;
use crate::words;

pub(super) struct Teller<'a> {
    pub case: &'a Case<'a>,
}

pub(super) fn id(model: &CheckedModel, subject: Subject) -> &str {
    match subject {
        Subject::Deadlock => "deadlock",
        Subject::Invariant => "invariant",
        Subject::Regions => Subject::REGIONS,
        Subject::Requirement(id) => &model.requirements[id].name,
    }
}

impl Teller<'_> {
    pub(super) fn difference(&self, difference: validate::Difference) -> Difference {
        let validate::Difference { mut run, only_model, only_text } = difference;
        let last = run.steps.last().map(|it| &it.step.outcome);
        let before = last.and_then(|it| it.as_ref().ok()).map(|state| state.snapshot());
        let mut when = match run.steps.len() {
            0 => "at the start".to_owned(),
            1 => "in an initial state".to_owned(),
            length => format!("after {}", words::count(length - 1, "step")),
        };
        if run.time > 0 {
            when += &format!(", at time {}", run.time);
        }
        let looks = (only_model.as_ref().map(|it| &it.1), only_text.as_ref().map(|it| &it.1));
        let message = format!("{when}, {}", self.headline(looks.0, looks.1));
        let mut details = Vec::new();
        if let Some(deed) = looks.0.and_then(|look| self.deed(look, before.as_ref())) {
            details.push(format!("only in the model: the last step of the run, which {deed}"));
        }
        if let Some((name, look)) = &only_text
            && let Some(deed) = self.deed(look, before.as_ref())
        {
            let name = if name.is_empty() { "a move".to_owned() } else { format!("`{name}`") };
            details.push(format!("only in the text: {name}, which {deed}"));
        }
        run.steps.extend(only_model.and_then(|(step, _)| step));
        Difference { message, details, trace: self.case.trace(&run, None, true) }
    }

    /// A state that only the text has.
    pub(super) fn extra(&self, view: &View) -> Option<String> {
        let look = match view.clone() {
            View::State(snapshot) => Look::Step(snapshot, Vec::new()),
            View::Unfit(why) => Look::Unfit(why),
            _ => return None,
        };
        Some(format!("only in the text: a run, which {}", self.deed(&look, None)?))
    }

    fn headline(&self, only_model: Option<&Look>, only_text: Option<&Look>) -> String {
        let model = self.case.system.model();
        match (only_model, only_text) {
            (Some(Look::Step(one, ours)), Some(Look::Step(other, theirs))) if one == other => {
                let unlike = ours.iter().zip(theirs).filter(|(ours, theirs)| ours != theirs);
                let subjects: Vec<_> = unlike.map(|((subject, _), _)| *subject).collect();
                let is_timed = |it: &Subject| matches!(it, Subject::Requirement(id) if model.requirements[*id].property.bound().is_some());
                let what = if subjects.iter().any(is_timed) {
                    "a condition or the time"
                } else {
                    "a condition"
                };
                let ids = words::distinct(subjects.into_iter().map(|it| id(model, it)));
                let ids = words::names(ids, "and");
                format!("a step leads to a state in which the text gets {what} of {ids} wrong")
            }
            (_, Some(Look::Step(state, _))) if !has_one_state_per_region(model, state) => {
                "the text has a step that leaves a region with two active states".to_owned()
            }
            (Some(Look::Delay), _) => "time may pass in the model, but not in the text".to_owned(),
            (Some(Look::Deadlock), _) => "the text does not see the model's deadlock".to_owned(),
            (Some(_), _) => "the model has a step that the text lacks".to_owned(),
            (_, Some(Look::Delay)) => "time may pass in the text, but not in the model".to_owned(),
            (_, Some(Look::Deadlock)) => "the text sees a deadlock, and there is none".to_owned(),
            (None, _) => "the text has a step that the model lacks".to_owned(),
        }
    }

    /// What a step does. `None` for what is no step.
    fn deed(&self, look: &Look, before: Option<&Snapshot>) -> Option<String> {
        Some(match look {
            Look::Step(after, _) => {
                let before = before.map(|it| self.parts(it)).unwrap_or_default();
                let changed =
                    self.parts(after).into_iter().filter(|(key, it)| before.get(key) != Some(it));
                match changed.map(|(_, it)| it).collect::<Vec<_>>() {
                    changed if changed.is_empty() => "changes nothing that is shown".to_owned(),
                    changed => format!("leaves {}", words::list(changed, "and")),
                }
            }
            Look::Violation(Some(check)) => format!("stops with `{check}`"),
            Look::Violation(None) => "stops with a violation".to_owned(),
            Look::Unfit(why) => format!("goes wrong: {why}"),
            Look::Delay | Look::Deadlock => return None,
        })
    }

    /// Each part of a state in words, by its kind and its number.
    fn parts(&self, state: &Snapshot) -> BTreeMap<(u8, u32), String> {
        let (narrator, model) = (&self.case.narrator, self.case.system.model());
        let mut parts = BTreeMap::new();
        for (id, object) in model.objects.iter() {
            let own = state.active.iter().filter(|&&it| model.vertices[it].object == id);
            let inside = |&it| {
                let path = model.path(it);
                path.strip_prefix(&format!("{}.", object.name)).unwrap_or(&path).to_owned()
            };
            let active = match words::names(own.map(inside), "and") {
                none if none.is_empty() => "no state".to_owned(),
                some => some,
            };
            parts.insert((0, id.0), format!("`{}` in {active}", object.name));
            let events: Vec<_> = state.pools[id].iter().map(|it| narrator.message(it)).collect();
            parts.insert(
                (2, id.0),
                format!("[{}] in the pool of `{}`", events.join(", "), object.name),
            );
        }
        for (id, &value) in state.variables.iter() {
            let value = model.show(&model.variables[id].ty, value);
            parts.insert((1, id.0), format!("`{} = {value}`", narrator.variable(id)));
        }
        parts
    }
}
