//! The observer, which reads each state and comes to a label where it has seen what was asked for.
//!
//! It starts in one of several small automata, so that their states add up and do not multiply. Where
//! one has no edge for a state, nothing that comes later matters to it, and the run ends.

use rustc_hash::FxHashMap;
use veristate_ir::commands::{TermId, Terms};
use veristate_model::checked::{Expr, Fairness, Property, RequirementId, Value};
use veristate_model::map::Entry;

use super::process::{Edge, Location, Pace, Process};
use super::{KEYWORDS, Writer, label_of};
use crate::frame::Sought;
use crate::names::Names;

const REMARK: &str =
    "Is `watching` for what a single state shows, or follows one requirement along a run.";

/// The place of an [`Arc`] that has the label.
const FOUND: &str = "";

/// How to come to a label from `watching`, or else an automaton that starts where its first arc does.
struct Watch {
    label: String,
    remark: String,
    arcs: Vec<Arc>,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// It asks about single states.
    State,
    /// It has a bound, and sees that nothing is received, sent or fired while time passes.
    Bounded,
    /// It has none, and sees that only of a stay for ever.
    Unbounded,
}

struct Arc {
    source: &'static str,
    target: &'static str,
    /// `None` if it reads no state, and is taken whenever the stopwatch lets it.
    condition: Option<TermId>,
    test: Option<String>,
    restarts: bool,
}

fn arc(source: &'static str, target: &'static str, condition: TermId) -> Arc {
    Arc { source, target, condition: Some(condition), test: None, restarts: false }
}

impl Arc {
    fn restarting(self) -> Self {
        Self { restarts: true, ..self }
    }

    fn from(self, least: Value) -> Self {
        Self { test: Some(format!("stopwatch >= {least}")), ..self }
    }

    /// With a negative time, it is never taken.
    fn until(self, most: Value) -> Self {
        let condition = if most < 0 { Some(Terms::FALSE) } else { self.condition };
        Self { condition, test: Some(format!("stopwatch <= {most}")), ..self }
    }
}

/// How TChecker's answer on the label of a requirement is to be taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Question {
    /// It is asked for a cycle through the label, and not for a run to it.
    pub is_cycle: bool,
    /// The requirement holds if it finds one, and not if it finds none.
    pub is_wanted: bool,
}

impl Question {
    /// That of a built-in check.
    pub const CHECK: Self = Self { is_cycle: false, is_wanted: false };

    pub fn of(property: &Property) -> Self {
        use Property::{
            Eventually, LeadsTo, PossiblyAlways, Reachable, ReachableWithin, Repeatedly,
        };
        Self {
            is_cycle: matches!(
                property,
                Eventually(_) | Repeatedly(_) | LeadsTo(..) | PossiblyAlways(_)
            ),
            is_wanted: matches!(property, Reachable(_) | ReachableWithin(..) | PossiblyAlways(_)),
        }
    }

    fn explanation(self) -> &'static str {
        match (self.is_cycle, self.is_wanted) {
            (false, false) => "must not be REACHABLE",
            (false, true) => "must be REACHABLE",
            (true, false) => "must be on no CYCLE",
            (true, true) => "must be on a CYCLE",
        }
    }
}

impl Writer<'_> {
    /// With a line on each label.
    pub(super) fn observer(&mut self) -> Option<(Process, Vec<String>)> {
        let mut watches = self.checks();
        let mut checks = Vec::from_iter(watches.iter().map(|it| it.remark.clone()));
        // A step that goes round for ever is only one kind of livelock.
        let others = self
            .violations
            .iter()
            .filter(|&&it| it != "livelock" && !checks.iter().any(|known| known == it));
        checks.extend(Vec::from_iter(others.map(|&it| it.to_owned())));
        let mut lines = Vec::new();
        for check in checks {
            lines.push(format!("{} {}", label_of(&check), Question::CHECK.explanation()));
            self.map.entries.push(Entry::Check { name: label_of(&check), check });
        }
        let taken = "picking watching deadlock invariant range assertion queue_overflow stuck_choice livelock";
        let mut names = Names::new(&format!("{KEYWORDS} {taken}"), '_');
        for (id, requirement) in self.frame.model.requirements.iter() {
            let Some((kind, arcs)) = self.arcs(id) else { continue };
            let label = names.fresh(&requirement.name);
            lines.push(format!("{label} {}", Question::of(&requirement.property).explanation()));
            self.map.entries.push(Entry::Requirement { name: label.clone(), id });
            watches.push(Watch { label, remark: self.frame.requirement_text(id), arcs, kind });
        }
        for watch in &watches {
            let mut conditions = watch.arcs.iter().filter_map(|it| it.condition);
            let reads_steps = conditions.any(|it| self.at_rest(it) != it);
            self.has_pauses |= watch.kind == Kind::Bounded && reads_steps;
            self.has_stays |= watch.kind == Kind::Unbounded
                && (reads_steps || watch.arcs.iter().any(|it| it.source == FOUND));
        }
        let mut process = Process::new("observer", REMARK);
        process.locations.push(Location::new("watching", Pace::Free).initial());
        let events = self.readings().into_iter().filter(|&it| it != "stay");
        process.edges.extend(events.map(|event| Edge::new("watching", "watching", event)));
        watches.iter().try_for_each(|watch| self.add_watch(&mut process, watch, &mut names))?;
        pick_at_the_start(&mut process);
        Some((process, lines))
    }

    pub(super) fn asks_for_a_cycle(&self, entry: &Entry) -> bool {
        let requirements = &self.frame.model.requirements;
        matches!(entry, Entry::Requirement { id, .. } if Question::of(&requirements[*id].property).is_cycle)
    }

    /// The built-in checks that a state can break.
    fn checks(&mut self) -> Vec<Watch> {
        let frame = &mut self.frame;
        let (has_step, is_unfinished) = (frame.has_step(), frame.is_unfinished());
        let has_none = frame.terms.not(has_step);
        let deadlock = frame.terms.all([has_none, is_unfinished]);
        let others =
            [("invariant", frame.broken_invariant()), ("range", frame.undefined_condition())];
        let checks = [("deadlock", deadlock)]
            .into_iter()
            .chain(others.into_iter().filter(|it| it.1 != Terms::FALSE));
        let watch = |(check, term): (&str, _)| Watch {
            label: label_of(check),
            remark: check.to_owned(),
            arcs: vec![arc("watching", FOUND, term)],
            kind: Kind::State,
        };
        checks.map(watch).collect()
    }

    /// What a condition comes to while nothing is received, sent or fired.
    fn at_rest(&mut self, condition: TermId) -> TermId {
        let observed = self.frame.observed().into_iter();
        let mut nothing =
            FxHashMap::from_iter(observed.map(|it| (self.frame.terms.slot(it), Terms::FALSE)));
        self.frame.terms.substitute(condition, &mut nothing)
    }

    fn add_watch(&mut self, process: &mut Process, watch: &Watch, names: &mut Names) -> Option<()> {
        let mut places = indexmap::IndexMap::<_, String>::from([(FOUND, watch.label.clone())]);
        let label = Some(watch.label.clone());
        process.locations.push(Location { label, ..Location::new(&watch.label, Pace::Free) });
        for place in watch.arcs.iter().flat_map(|it| [it.source, it.target]) {
            if watch.kind == Kind::State {
                places.entry(place).or_insert(place.to_owned());
            } else if !places.contains_key(place) {
                let name = names.fresh(&format!("{} {place}", watch.label));
                process.locations.push(Location {
                    is_initial: places.len() == 1,
                    ..Location::new(&name, Pace::Free)
                });
                places.insert(place, name);
            }
        }
        let rest = match watch.kind {
            Kind::Bounded if self.has_pauses => Some("pause"),
            Kind::Unbounded if self.has_stays => Some("stay"),
            _ => None,
        };
        let (first, mut almost) = (process.edges.len(), None);
        for Arc { source, target, condition, test, restarts } in &watch.arcs {
            let mut readings = vec![condition.map_or(("alarm", Terms::TRUE), |it| ("settle", it))];
            readings.extend(rest.zip(condition.map(|it| self.at_rest(it))));
            for (event, condition) in readings.into_iter().filter(|it| it.1 != Terms::FALSE) {
                let target = match (event, *target) {
                    ("pause", FOUND) => &*almost
                        .get_or_insert_with(|| names.fresh(&format!("{} almost", watch.label))),
                    _ => &places[target],
                };
                let edge =
                    Edge::new(&places[source], target, event).provided(self.guard(condition)?);
                process.edges.push(edge.provided(test).doing(restarts.then_some("stopwatch = 0")));
            }
        }
        // What is seen as a pause begins counts once time has passed, since it may be unable to.
        if let Some(almost) = almost {
            process.locations.push(Location::new(&almost, Pace::Free));
            process.edges.push(Edge::new(&almost, &watch.label, "alarm").provided(["paused >= 1"]));
        }
        if watch.kind == Kind::Unbounded && self.has_pauses {
            process.edges.extend(places.values().map(|it| Edge::new(it, it, "pause")));
        }
        process.edges[first..]
            .iter_mut()
            .for_each(|edge| edge.remarks = vec![watch.remark.clone()]);
        Some(())
    }

    /// The truth that a condition holds, and that it does not.
    fn truths(&mut self, condition: &Expr) -> (TermId, TermId) {
        let holds = self.frame.is_true(condition);
        (holds, self.frame.terms.not(holds))
    }

    /// `None` for a requirement that is left out.
    fn arcs(&mut self, id: RequirementId) -> Option<(Kind, Vec<Arc>)> {
        if let Some(Sought::Breach(term) | Sought::Aim(term)) = self.frame.sought(id) {
            return Some((Kind::State, vec![arc("watching", FOUND, term)]));
        }
        let property = &self.frame.model.requirements[id].property;
        let truths = Vec::from_iter(property.conditions().into_iter().map(|it| self.truths(it)));
        if let Some(bound) = property.bound() {
            return Some((Kind::Bounded, bounded(&mut self.frame.terms, property, bound, &truths)));
        }
        let arcs = match property {
            Property::Precedes(first, second) => {
                let (is_open, forbidden) = (self.truths(first).1, self.truths(second).0);
                let breach = self.frame.terms.all([is_open, forbidden]);
                vec![arc("before", "before", is_open), arc("before", FOUND, breach)]
            }
            Property::NeverBetween { never, opens, closes } => {
                let (forbidden, opens) = (self.truths(never).0, self.truths(opens).0);
                let is_open = closes.as_ref().map_or(Terms::TRUE, |it| self.truths(it).1);
                let terms = &mut self.frame.terms;
                vec![
                    arc("outside", "outside", Terms::TRUE),
                    arc("outside", "inside", terms.all([opens, is_open])),
                    arc("outside", FOUND, terms.all([opens, is_open, forbidden])),
                    arc("inside", "inside", is_open),
                    arc("inside", FOUND, terms.all([is_open, forbidden])),
                ]
            }
            _ if !Question::of(property).is_cycle => {
                self.frame.leave_out_form(id);
                return None;
            }
            _ if self.needs_fairness() => {
                self.frame.leave_out(id, "has no fairness");
                return None;
            }
            Property::LeadsTo(..) => self.endless_wait(Some(truths[0].0), truths[1].1),
            Property::Repeatedly(_) => self.endless_wait(Some(Terms::TRUE), truths[0].1),
            Property::PossiblyAlways(_) => self.endless_wait(None, truths[0].0),
            _ => self.endless_wait(None, truths[0].1),
        };
        Some((Kind::Unbounded, arcs))
    }

    /// Where time goes on, each object has had its turn, so weak fairness asks no more.
    fn needs_fairness(&self) -> bool {
        let model = self.frame.model;
        let has_fair_signal = model.environment.values().any(|it| it.fair && it.every.is_none());
        self.frame.program.timers.is_empty()
            || has_fair_signal
            || model.options.fairness == Fairness::Strong
    }

    /// From some `premise` on, or from the start, `lasts` holds for ever. The label is passed each time
    /// that the longest timer could have run, so a cycle through it takes time.
    fn endless_wait(&mut self, premise: Option<TermId>, lasts: TermId) -> Vec<Arc> {
        let program = &self.frame.program;
        let longest =
            program.timers.values().map(|it| program.range_of(it.high).1).fold(1, Value::max);
        let mut arcs = Vec::new();
        if let Some(premise) = premise {
            let begins = self.frame.terms.all([premise, lasts]);
            arcs.extend([
                arc("idle", "idle", Terms::TRUE),
                arc("idle", "waiting", begins).restarting(),
            ]);
        }
        let tick = arc("waiting", FOUND, lasts).from(longest).restarting();
        arcs.extend([arc("waiting", "waiting", lasts), tick, arc(FOUND, "waiting", lasts)]);
        arcs
    }
}

/// Leaves the process one initial location: with several, TChecker crashes as it writes a run.
fn pick_at_the_start(process: &mut Process) {
    let initial = process.locations.iter().filter(|it| it.is_initial);
    let picks = Vec::from_iter(initial.map(|it| Edge::new("picking", &it.name, "pick")));
    if picks.len() > 1 {
        process.locations.iter_mut().for_each(|it| it.is_initial = false);
        process.locations.insert(0, Location::new("picking", Pace::Committed).initial());
        process.edges.splice(0..0, picks);
    }
}

/// `truths` say of each condition that it holds, and that it does not.
fn bounded(
    terms: &mut Terms,
    property: &Property,
    bound: Value,
    truths: &[(TermId, TermId)],
) -> Vec<Arc> {
    let ((p, not_p), (q, not_q)) = (truths[0], truths[truths.len() - 1]);
    let late = Arc { condition: None, ..arc("waiting", FOUND, Terms::TRUE) }.from(bound + 1);
    match property {
        Property::LeadsToWithin(..) => {
            let begins = terms.all([p, not_q]);
            vec![
                arc("idle", "idle", terms.not(begins)),
                arc("idle", "waiting", begins).restarting(),
                arc("waiting", "waiting", not_q),
                arc("waiting", "idle", q),
                late,
            ]
        }
        Property::EventuallyWithin(..) => vec![arc("waiting", "waiting", not_p), late],
        Property::ReachableWithin(..) => {
            vec![
                arc("waiting", "waiting", Terms::TRUE).until(bound),
                arc("waiting", FOUND, p).until(bound),
            ]
        }
        _ => vec![
            arc("idle", "idle", not_p),
            arc("idle", "holding", p),
            arc("idle", "timing", p).restarting(),
            arc("idle", FOUND, if bound > 0 { terms.all([p, q]) } else { Terms::FALSE }),
            arc("holding", "holding", p),
            arc("holding", "idle", not_p),
            arc("timing", "timing", Terms::TRUE).until(bound - 1),
            arc("timing", FOUND, q).until(bound - 1),
        ],
    }
}
