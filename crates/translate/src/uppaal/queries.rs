//! The built-in checks and the requirements, as queries.
//!
//! A run that ends in a violation is no run for liveness, so there every aim counts as reached.

use veristate_ir::commands::{TermId, Terms};
use veristate_model::checked::{Expr, Property, RequirementId};
use veristate_model::map::Entry;

use super::template::{Edge, Location, Template};
use super::{Writer, observers, status};
use crate::frame::{Frame, Sought};
use crate::lines::Lines;
use crate::printer::{Level, Text};
use crate::xml;

pub struct Query {
    formula: String,
    /// It begins with the name that the map has for the query.
    comment: String,
}

/// Whether some requirement can tell that nothing is received, sent or fired while a run stays.
pub fn needs_rest(frame: &mut Frame) -> bool {
    use Property::{Eventually, LeadsTo, NeverBetween, PossiblyAlways, Precedes, Repeatedly};
    let sees_stays = |it: &&Property| {
        matches!(
            it,
            Eventually(_)
                | Repeatedly(_)
                | PossiblyAlways(_)
                | LeadsTo(..)
                | Precedes(..)
                | NeverBetween { .. }
        )
    };
    let properties = frame.model.requirements.values().map(|it| &it.property).filter(sees_stays);
    properties.flat_map(Property::conditions).any(|condition| {
        let term = frame.is_true(condition);
        observers::afterwards(frame, term) != term
    })
}

impl Query {
    pub fn write(&self, out: &mut Lines) {
        out.line("<query>");
        out.line(format!("  <formula>{}</formula>", xml::content(&self.formula)));
        out.line(format!("  <comment>{}</comment>", xml::content(&self.comment)));
        out.line("</query>");
    }
}

impl Writer<'_> {
    pub(super) fn queries(&mut self) -> Vec<Query> {
        if self.has_rest {
            self.add_rest();
        }
        let requirements = self.frame.model.requirements.iter();
        let stated = requirements.filter_map(|(id, it)| {
            let name = self.printer.vocabulary.names.fresh(&it.name);
            Some((id, name, self.requirement(id)?))
        });
        let stated: Vec<_> = stated.collect();
        let mut queries = Vec::new();
        for (check, claim) in self.checks() {
            let name = self.printer.vocabulary.names.fresh(&format!("check {check}"));
            queries.push(Query {
                formula: format!("A[] {claim}"),
                comment: format!("{name}: the built-in check"),
            });
            self.map.entries.push(Entry::Check { name, check: check.to_owned() });
        }
        for (id, name, formula) in stated {
            let (requirement, text) =
                (&self.frame.model.requirements[id], self.frame.requirement_text(id));
            let comment =
                if name == requirement.name { text } else { format!("{name} states {text}") };
            queries.push(Query { formula, comment });
            self.map.entries.push(Entry::Requirement { name, id });
        }
        queries
    }

    /// A condition that a query can name.
    pub(super) fn global_condition(&mut self, term: TermId, title: &str) -> Text {
        let mut functions = std::mem::take(&mut self.functions);
        let text = self.condition(term, title, &mut functions);
        self.functions = functions;
        text
    }

    /// What a conjunction begins with if it speaks only of the model's states.
    fn proper(&self) -> &'static str {
        if self.statuses().is_empty() { "" } else { "status == ok && " }
    }

    /// The same for those of a run, which may also rest.
    pub(super) fn running(&self) -> &'static str {
        if self.has_rest { "status <= resting && " } else { self.proper() }
    }

    /// Each with what every state must satisfy.
    fn checks(&mut self) -> Vec<(&'static str, String)> {
        let unfinished = self.frame.is_unfinished();
        // An edge that is no step of the model would hide a deadlock from Uppaal.
        let deadlock = if self.map.entries.iter().any(|it| matches!(it, Entry::Stay { .. })) {
            let has_step = self.frame.has_step();
            let no_step = self.frame.terms.not(has_step);
            let deadlock = self.frame.terms.all([no_step, unfinished]);
            self.never(deadlock, "is deadlock")
        } else {
            let unfinished = self.global_condition(unfinished, "some object is not idle");
            format!("!({}deadlock && {})", self.proper(), unfinished.at(Level::And))
        };
        let of_steps = self.violations.iter().map(|&it| (it, format!("status != {}", status(it))));
        let mut checks: Vec<_> = [("deadlock", deadlock)].into_iter().chain(of_steps).collect();
        let of_states = [
            ("invariant", self.frame.broken_invariant()),
            ("range", self.frame.undefined_condition()),
        ];
        for (check, breach) in of_states.into_iter().filter(|it| it.1 != Terms::FALSE) {
            let claim = self.never(breach, &format!("breaks {check}"));
            match checks.iter_mut().find(|it| it.0 == check) {
                Some((_, of_steps)) => *of_steps += &format!(" && {claim}"),
                None => checks.push((check, claim)),
            }
        }
        checks
    }

    fn requirement(&mut self, id: RequirementId) -> Option<String> {
        let requirement = &self.frame.model.requirements[id];
        let title = &format!("{} condition", requirement.name);
        Some(match (self.frame.sought(id), &requirement.property) {
            (Some(Sought::Breach(term)), _) => {
                format!("A[] {}", self.never(term, &format!("breaks {}", requirement.name)))
            }
            (Some(Sought::Aim(term)), _) => {
                let aim = self.global_condition(term, title).at(Level::And);
                format!("E<> {}{aim}", self.proper())
            }
            (_, Property::Eventually(aim)) => format!("A<> {}", self.aim(aim, title)),
            (_, Property::Repeatedly(aim)) => format!("true --> {}", self.aim(aim, title)),
            (_, Property::LeadsTo(premise, aim)) => {
                format!("{} --> {}", self.on_run(premise, title), self.aim(aim, title))
            }
            (_, Property::PossiblyAlways(claim)) => {
                let before = if self.has_start { "status == starting_up || " } else { "" };
                format!("E[] {before}{}", self.on_run(claim, title))
            }
            (_, property) if observers::is_needed(property) => self.observe(id)?,
            _ => {
                self.frame.leave_out_form(id);
                return None;
            }
        })
    }

    /// The claim that this is no state of the model with `term`.
    fn never(&mut self, term: TermId, title: &str) -> String {
        let breach = self.global_condition(term, title).at(Level::And);
        format!("!({}{breach})", self.proper())
    }

    /// The condition holds, in a state of the model or where a run rests.
    fn on_run(&mut self, condition: &Expr, title: &str) -> String {
        let term = self.frame.is_true(condition);
        let text = self.global_condition(term, title).at(Level::And);
        format!("({}{text})", self.running())
    }

    fn aim(&mut self, condition: &Expr, title: &str) -> String {
        let reached = self.on_run(condition, title);
        match self.violations.first() {
            Some(first) => format!("(status >= {} || {reached})", status(first)),
            None => reached,
        }
    }

    /// Letting time pass for ever would not clear what the last step did.
    fn add_rest(&mut self) {
        let frame = &mut self.frame;
        let runs = frame.program.timers.values().map(|timer| {
            let (slot, values) = (frame.terms.slot(timer.slot), &timer.running);
            frame.terms.between(slot, *values.start(), *values.end())
        });
        let reasons: Vec<_> = runs.collect();
        let must_move = frame.terms.any(reasons);
        let parts = [frame.may_stay(), frame.terms.not(must_move)];
        let may_rest = frame.terms.all(parts);
        let mut template = Template::new("Rest".to_owned());
        let only = template.add(Location::new("watching"));
        let guard = self.guard(may_rest, "may rest", &mut template.functions);
        template.edges.push(Edge {
            comments: vec!["Nothing has to happen, and for a while nothing does.".to_owned()],
            guard: ["status == ok".to_owned()].into_iter().chain(guard).collect(),
            sync: "rest!",
            update: "forget_last_step(),\nstatus = resting".to_owned(),
            ..Edge::new(only, only)
        });
        self.map.entries.push(Entry::Stay { name: template.name.clone() });
        self.templates.push(template);
    }
}
