//! An observer for each requirement that has to remember something of a run.
//!
//! It hears every step, and then reads the state that the step has led to. It never holds a step up.
//! While time passes, nothing is received, sent or fired, and an observer has to allow for that.

use rustc_hash::FxHashMap;
use veristate_ir::commands::{Term, TermId, Terms};
use veristate_model::checked::{Property, RequirementId, Value, common_unit};
use veristate_model::map::{Datum, Entry, Meaning};

use super::Writer;
use super::template::{Edge, Location, Template};
use crate::frame::Frame;
use crate::printer::Level;

pub fn is_needed(property: &Property) -> bool {
    property.bound().is_some()
        || matches!(property, Property::Precedes(..) | Property::NeverBetween { .. })
}

/// What an observer is made of.
#[derive(Default)]
struct Plan {
    /// With their initial values.
    flags: &'static str,
    /// What it does after each step.
    watch: String,
    /// It arms itself once this long has passed after a step that set `held`.
    patience: Option<Value>,
    /// The query speaks of the states in which this holds.
    premise: String,
    /// What must hold there. With none, such a state must be reachable.
    claim: Option<String>,
}

impl Writer<'_> {
    /// Adds the observer of a requirement that needs one, and gives the query.
    pub(super) fn observe(&mut self, id: RequirementId) -> Option<String> {
        let requirement = &self.frame.model.requirements[id];
        let is_timed = requirement.property.bound().is_some();
        let name = self.printer.vocabulary.names.fresh(&format!("{} observer", requirement.name));
        let Some(Plan { flags, watch, patience, premise, claim }) = self.plan(id, &name) else {
            self.frame.leave_out(
                id,
                "cannot time a condition that changes when time passes after a step",
            );
            return None;
        };
        let mut template = Template::new(name);
        let clock = if is_timed { "\nclock stopwatch;" } else { "" };

        template
            .functions
            .add(&format!("// {}{clock}\nbool {flags};", self.frame.requirement_text(id)));
        template.functions.add(&format!("void watch() {{\n  {}\n}}", watch.replace('\n', "\n  ")));

        let starting =
            template.add(Location { is_committed: !self.has_start, ..Location::new("starting") });
        let watching = template.add(Location::new("watching"));
        let first = (starting, if self.has_start { "begin?" } else { "" });
        let rest = (self.has_rest && !is_timed).then_some((watching, "rest?"));
        for (source, sync) in
            [first, (watching, "go?"), (watching, "step?")].into_iter().chain(rest)
        {
            template.edges.push(Edge {
                sync,
                update: "watch()".to_owned(),
                ..Edge::new(source, watching)
            });
        }
        if let Some(patience) = patience {
            template.edges.push(Edge {
                comments: vec!["The answer has passed, and the question still stands.".to_owned()],
                guard: vec!["held".to_owned(), format!("stopwatch >= {patience}")],
                update: "armed = true,\nheld = false".to_owned(),
                ..Edge::new(watching, watching)
            });
            self.map.entries.push(Entry::Stay { name: template.name.clone() });
        }
        if !self.has_start {
            let (variable, value) = (template.name.clone(), Datum::Symbol("starting".into()));
            self.map.entries.push(Entry::When { variable, value, meaning: Meaning::Start });
        }
        let premise = format!("{}{}.watching && {premise}", self.running(), template.name);
        self.templates.push(template);
        Some(
            claim.map_or_else(
                || format!("E<> {premise}"),
                |it| format!("A[] ({premise}) imply {it}"),
            ),
        )
    }

    /// `None` if time that passes after a step is news that no such observer can hear.
    fn plan(&mut self, id: RequirementId, own: &str) -> Option<Plan> {
        let frame = &mut self.frame;
        let requirement = &frame.model.requirements[id];
        let terms: Vec<_> =
            requirement.property.conditions().into_iter().map(|it| frame.is_true(it)).collect();
        let lasting: Vec<_> = terms.iter().map(|&it| afterwards(frame, it)).collect();
        if requirement.property.bound().is_some() && !terms.iter().all(|&it| only_fades(frame, it))
        {
            return None;
        }
        let unanswered = frame.terms.not(lasting[terms.len() - 1]);
        let stands = frame.terms.all([lasting[0], unanswered]);
        let mut say = |term| {
            self.global_condition(term, &format!("{} condition", requirement.name)).at(Level::Atom)
        };
        let conditions: Vec<_> = terms.iter().map(|&it| say(it)).collect();
        let (first, last) = (&conditions[0], &conditions[terms.len() - 1]);
        let (premise, stopwatch) = (format!("{own}.armed"), format!("{own}.stopwatch"));
        let arm = "{ armed = true; stopwatch = 0; }";
        let plan = Plan { flags: "armed = false", premise, ..Plan::default() };
        Some(match requirement.property {
            Property::LeadsToWithin(_, _, bound)
                if lasting[1] == terms[1] || stands == Terms::FALSE =>
            {
                Plan {
                    watch: format!("if ({last}) armed = false;\nelse if ({first} && !armed) {arm}"),
                    claim: Some(format!("{stopwatch} <= {bound}")),
                    ..plan
                }
            }
            Property::LeadsToWithin(_, _, bound) => Plan {
                flags: "armed = false, held = false",
                watch: format!(
                    "held = {last} && {};\nif ({last}) {{ armed = false; stopwatch = 0; }}\n\
                     else if ({first} && !armed) {arm}",
                    say(stands)
                ),
                patience: Some(common_unit(self.frame.model.time_unit(), bound).max(1)),
                claim: Some(format!("{stopwatch} <= {bound}")),
                ..plan
            },
            Property::LeadsToNotBefore(_, _, bound) => {
                let (flags, watch) = match lasting[0] {
                    Terms::FALSE => (plan.flags, format!("if ({first}) {arm}")),
                    it if it == terms[0] => (
                        "armed = false, held = false",
                        format!("if ({first} && !held) {arm}\nheld = {first};"),
                    ),
                    _ => return None,
                };
                let (premise, claim) =
                    (format!("{} && {last}", plan.premise), format!("{stopwatch} >= {bound}"));
                Plan { flags, watch, premise, claim: Some(claim), ..plan }
            }
            Property::EventuallyWithin(_, bound) => Plan {
                flags: "armed = true",
                watch: format!("if ({first}) armed = false;"),
                claim: Some(format!("{stopwatch} <= {bound}")),
                ..plan
            },
            Property::ReachableWithin(_, bound) => Plan {
                watch: format!("armed = {first};"),
                premise: format!("{} && {stopwatch} <= {bound}", plan.premise),
                ..plan
            },
            Property::Precedes(..) => Plan {
                flags: "armed = true",
                watch: format!("if ({first}) armed = false;"),
                claim: Some(format!("!{last}")),
                ..plan
            },
            _ => {
                let closes = conditions.get(2).map(|it| format!("\nif ({it}) armed = false;"));
                let watch =
                    format!("if ({}) armed = true;{}", conditions[1], closes.unwrap_or_default());
                Plan { watch, claim: Some(format!("!{first}")), ..plan }
            }
        })
    }
}

/// The condition once nothing is received, sent or fired any more.
pub fn afterwards(frame: &mut Frame, condition: TermId) -> TermId {
    let cleared = frame.observed().into_iter().map(|slot| (frame.terms.slot(slot), Terms::FALSE));
    let mut cleared: FxHashMap<_, _> = cleared.collect();
    frame.terms.substitute(condition, &mut cleared)
}

/// Whether it is plain that the condition cannot become true as time passes after a step.
fn only_fades(frame: &mut Frame, condition: TermId) -> bool {
    match frame.terms[condition].clone() {
        _ if [condition, Terms::FALSE].contains(&afterwards(frame, condition)) => true,
        Term::And(all) | Term::Or(all) => all.into_iter().all(|it| only_fades(frame, it)),
        _ => false,
    }
}
