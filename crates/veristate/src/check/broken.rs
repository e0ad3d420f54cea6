//! How a run breaks a requirement: who never gets what, and which fairness would rule the run out.

use veristate_decide::{Party, PassedOver, Trace};
use veristate_model::checked::{Expr, ExprKind, ObjectId, Occurrence, Property, Requirement};

use super::sentence::Speaker;
use super::wording::Writer;
use crate::{Remark, words};

impl Writer<'_> {
    /// `since` is the step from which on the requirement asks for what it does not get.
    pub(super) fn requirement(
        &self,
        requirement: &Requirement,
        trace: Option<&Trace>,
        since: Option<usize>,
    ) -> Remark {
        let speaker = Speaker { narrator: self.narrator, requirement };
        let it = |condition| speaker.condition(condition);
        let text = words::one_line(&requirement.text);
        let when = match since {
            None | Some(0) => "at the start".to_owned(),
            Some(step) => format!("after step {step}"),
        };
        let breaks = |hint: &str| Remark::new(format!("a run breaks `{text}`")).with_hint(hint);
        let missing = |hint| Remark::new(format!("no run satisfies `{text}`")).with_hint(hint);
        let message = match (&requirement.property, trace) {
            (Property::Always(_), _) => {
                return breaks("the condition is false at the end of the run");
            }
            (Property::Never(_), _) => {
                return breaks("the condition is true at the end of the run");
            }
            (Property::AlwaysReachable(_), _) => {
                return breaks("from the end of the run, no way leads to the condition");
            }
            (Property::Reachable(_), _) => {
                return missing(
                    "`unreachable-state` and `dead-transition` show where the way to it is blocked",
                );
            }
            (Property::Scenario(..), _) => {
                return missing("a limit left no room to find the run that comes nearest");
            }
            (Property::PossiblyAlways(_), _) => {
                return missing("every fair run comes to a state in which the condition is false");
            }
            (Property::Precedes(first, second), _) => {
                let (first, second) = (it(first), it(second));
                return breaks(&format!(
                    "{second} holds at the end of the run, and {first} never has"
                ));
            }
            (Property::NeverBetween { never, opens, closes }, _) => {
                let between = closes.iter().map(|r| format!(", with no {} between", it(r)));
                let (opens, never, between) = (it(opens), it(never), between.collect::<String>());
                return breaks(&format!("{opens} holds {when}, and {never} at the end{between}"));
            }
            (Property::Eventually(aim), _) => {
                format!("on a fair run, {}", self.never(&speaker, aim))
            }
            (Property::Repeatedly(aim), _) => {
                format!("on a fair run, from some point on {}", self.never(&speaker, aim))
            }
            (Property::LeadsTo(premise, aim), _) => {
                format!(
                    "{} holds {when}, and from there on {}",
                    it(premise),
                    self.never(&speaker, aim)
                )
            }
            (_, Some(_)) => format!("a fair run breaks `{text}`"),
            (_, None) => {
                return Remark::new(format!("`{text}` does not hold"))
                    .with_hint("it asks for a fair run that the model does not have");
            }
        };
        Remark { hint: trace.map(|it| self.about_the_end(it)), ..Remark::new(message) }
    }

    /// That a condition never holds, with the object as its subject where it has one.
    fn never(&self, speaker: &Speaker, condition: &Expr) -> String {
        let model = self.model;
        let of = |object: ObjectId, what: String| {
            format!("`{}` never {what}", model.objects[object].name)
        };
        let is_any = |arguments: &[Option<_>]| arguments.iter().all(Option::is_none);
        match &condition.kind {
            ExprKind::In(state) => {
                let state = &model.vertices[*state];
                of(state.object, format!("gets to `{}`", state.name))
            }
            ExprKind::Finished(object) => of(*object, "finishes".to_owned()),
            ExprKind::Happened(Occurrence::Received { object, event, arguments })
                if is_any(arguments) =>
            {
                of(*object, format!("receives `{}`", self.event(*event)))
            }
            ExprKind::Happened(Occurrence::Sent { object, event, arguments })
                if is_any(arguments) =>
            {
                of(*object, format!("sends `{}`", self.event(*event)))
            }
            _ => format!("{} never holds", speaker.condition(condition)),
        }
    }

    /// What goes on for ever at the end of a fair run, and the likeliest cure.
    pub(super) fn about_the_end(&self, trace: &Trace) -> String {
        let Some(start) = trace.loop_start else {
            return "the formula fails at the end of the run, however that goes on".to_owned();
        };
        let name = |object: ObjectId| &self.model.objects[object].name;
        let objects = |always: bool| {
            Vec::from_iter(trace.passed_over.iter().filter_map(
                |&PassedOver { party, all_the_time }| match party {
                    Party::Object(object) if all_the_time == always => Some(name(object)),
                    _ => None,
                },
            ))
        };
        let withheld = words::distinct(trace.passed_over.iter().filter_map(|it| match it.party {
            Party::Signal(stimulus) if it.all_the_time => {
                Some(self.model.environment[stimulus].event)
            }
            _ => None,
        }));
        let (invented, withheld): (Vec<_>, Vec<_>) =
            withheld.into_iter().partition(|&it| self.narrator.is_invented(it));
        let passed_over = |objects: Vec<&String>, how_often: &str, fairness: &str| {
            format!(
                "{} could step {how_often} in the loop, and never does; {} rules that out",
                words::names(objects, "and"),
                self.line(&format!("option fairness = {fairness}"))
            )
        };
        if !objects(true).is_empty() {
            passed_over(objects(true), "all the time", "weak")
        } else if !objects(false).is_empty() {
            passed_over(objects(false), "now and then", "strong")
        } else if !withheld.is_empty() {
            let signals = words::names(withheld.into_iter().map(|it| self.event(it)), "or");
            format!("the environment never sends {signals} any more; `fair send` says that it will")
        } else if !invented.is_empty() {
            "an arrow with no trigger is taken at some later moment, or never".to_owned()
        } else if start == trace.steps.len() {
            "no step is possible at the end of the run".to_owned()
        } else {
            "fairness never decides between an object's transitions; bound the loop, or give it a way \
             out that must be taken"
                .to_owned()
        }
    }
}
