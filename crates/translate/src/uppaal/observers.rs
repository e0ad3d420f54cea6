//! An observer for each requirement that has to remember something of a run.
//!
//! It hears every step, and then reads the state that the step has led to. It never holds a step up.

use veristate_model::checked::{Property, RequirementId};
use veristate_model::map::{Datum, Entry, Meaning};

use super::Writer;
use super::template::{Edge, Location, Template};
use crate::printer::Level;

pub fn is_needed(property: &Property) -> bool {
    property.bound().is_some()
        || matches!(property, Property::Precedes(..) | Property::NeverBetween { .. })
}

/// What an observer is made of.
struct Plan {
    variables: &'static str,
    /// What it does after each step.
    watch: String,
    /// The query speaks of the states in which this holds.
    premise: String,
    /// What must hold there. With none, such a state must be reachable.
    claim: Option<String>,
}

impl Writer<'_> {
    /// Adds the observer of a requirement that needs one, and gives the query.
    pub(super) fn observe(&mut self, id: RequirementId) -> String {
        let requirement = &self.frame.model.requirements[id];
        let name = self.printer.vocabulary.names.fresh(&format!("{} observer", requirement.name));
        let conditions = requirement.property.conditions().into_iter().map(|condition| {
            let term = self.frame.is_true(condition);
            self.global_condition(term, &format!("{} condition", requirement.name)).at(Level::Atom)
        });
        let Plan { variables, watch, premise, claim } =
            Plan::of(&requirement.property, &name, &conditions.collect::<Vec<_>>());

        let mut template = Template::new(name);
        template.functions.add(&format!("// {}\n{variables}", self.frame.requirement_text(id)));
        let update = if watch.is_empty() { "" } else { "watch()" };
        if !watch.is_empty() {
            template
                .functions
                .add(&format!("void watch() {{\n  {}\n}}", watch.replace('\n', "\n  ")));
        }
        let starting =
            template.add(Location { is_committed: !self.has_start, ..Location::new("starting") });
        let watching = template.add(Location::new("watching"));
        let first = if self.has_start { "begin?" } else { "" };
        for (source, sync) in [(starting, first), (watching, "go?"), (watching, "step?")] {
            template.edges.push(Edge {
                sync,
                update: update.to_owned(),
                ..Edge::new(source, watching)
            });
        }
        if !self.has_start {
            let (variable, value) = (template.name.clone(), Datum::Symbol("starting".into()));
            self.map.entries.push(Entry::When { variable, value, meaning: Meaning::Start });
        }
        let premise = format!("{}{}.watching && {premise}", self.proper(), template.name);
        self.templates.push(template);
        match claim {
            Some(claim) => format!("A[] ({premise}) imply {claim}"),
            None => format!("E<> {premise}"),
        }
    }
}

impl Plan {
    fn of(property: &Property, own: &str, conditions: &[String]) -> Self {
        let (first, last) = (&conditions[0], &conditions[conditions.len() - 1]);
        let (armed, stopwatch) = (format!("{own}.armed"), format!("{own}.stopwatch"));
        let (variables, watch, premise, claim) = match *property {
            Property::LeadsToWithin(_, _, bound) => (
                "clock stopwatch;\nbool armed = false;",
                format!(
                    "if ({last}) armed = false;\nelse if ({first} && !armed) {{ armed = true; stopwatch = 0; }}"
                ),
                armed,
                Some(format!("{stopwatch} <= {bound}")),
            ),
            Property::EventuallyWithin(_, bound) => (
                "clock stopwatch;\nbool armed = true;",
                format!("if ({first}) armed = false;"),
                armed,
                Some(format!("{stopwatch} <= {bound}")),
            ),
            Property::LeadsToNotBefore(_, _, bound) => (
                "clock stopwatch;\nbool armed = false, held = false;",
                format!(
                    "if ({first} && !held) {{ armed = true; stopwatch = 0; }}\nheld = {first};"
                ),
                format!("{armed} && {last}"),
                Some(format!("{stopwatch} >= {bound}")),
            ),
            Property::ReachableWithin(_, bound) => (
                "clock stopwatch;",
                String::new(),
                format!("{first} && {stopwatch} <= {bound}"),
                None,
            ),
            Property::Precedes(..) => (
                "bool armed = true;",
                format!("if ({first}) armed = false;"),
                armed,
                Some(format!("!{last}")),
            ),
            _ => {
                let closes = conditions.get(2).map(|it| format!("\nif ({it}) armed = false;"));
                let watch =
                    format!("if ({}) armed = true;{}", conditions[1], closes.unwrap_or_default());
                ("bool armed = false;", watch, armed, Some(format!("!{first}")))
            }
        };
        Self { variables, watch, premise, claim }
    }
}
