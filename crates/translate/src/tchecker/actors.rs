//! The processes of the objects, of timed signals and of delayed ones: an edge for each command, and
//! for each value of its choices.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use veristate_ir::commands::{Command, Term, TermId, Terms};
use veristate_ir::{RuleId, RuleKind};
use veristate_model::checked::Value;
use veristate_model::run::Timer;

use super::process::{Edge, Location, Pace, Process};
use super::{KEYWORDS, STARTING, Writer, label_of};
use crate::automata::{Actor, Automaton, MOST_EDGES};
use crate::names::Names;
use crate::words::comment;

impl Writer<'_> {
    pub(super) fn actor(&mut self, automaton: &Automaton) -> Option<Process> {
        let mut process = self.empty_process(automaton.actor);
        let labels = self.violations.iter().map(|it| label_of(it));
        let mut names =
            Names::new(&format!("{KEYWORDS} start {}", Vec::from_iter(labels).join(" ")), '_');
        for (at, location) in automaton.locations.iter().enumerate() {
            let state = automaton.states(&self.frame.program, at).pop();
            let title = state.map_or("top", |it| &self.frame.model.vertices[it].name);
            let invariant = location.timers.iter().filter_map(|it| self.deadline(it.0));
            process.locations.push(Location {
                is_initial: at == 0 && automaton.initial == 1,
                invariant: IndexSet::<_>::from_iter(invariant).into_iter().collect(),
                ..Location::new(&names.fresh(title), Pace::Free)
            });
        }
        if automaton.initial != 1 {
            self.add_placing(&mut process, automaton);
        }
        let mut events = FxHashMap::default();
        for edge in &automaton.edges {
            let (rule, fails) = (edge.command.rule, edge.target.is_none());
            let (event, earliest) = events
                .entry((rule, fails))
                .or_insert_with(|| self.event(&process.name, rule, fails));
            let name = |at: usize| process.locations[at].name.as_str();
            let blank = Edge::new(name(edge.source), edge.target.map_or("", name), event)
                .provided(earliest.clone());
            self.add_edges(&mut process, &blank, &edge.command)?;
        }
        Some(process)
    }

    fn empty_process(&mut self, actor: Actor) -> Process {
        let model = self.frame.model;
        let (title, remark) = match actor {
            Actor::Object(id) => {
                let object = &model.objects[id];
                (
                    object.name.clone(),
                    format!("{}, of the machine {}.", object.name, object.machine),
                )
            }
            Actor::Every(id) => {
                let stimulus = &model.environment[id];
                let (signal, object) =
                    (&model.events[stimulus.event].name, &model.objects[stimulus.target].name);
                (
                    format!("{signal} to {object}"),
                    format!("The environment sends {signal} to {object}."),
                )
            }
            Actor::Deliveries(id) => {
                let object = &model.objects[id].name;
                (
                    format!("post to {object}"),
                    format!("Delayed signals arrive in the pool of {object}."),
                )
            }
        };
        Process::new(self.vocabulary.names.fresh(&title), comment(&remark))
    }

    /// Once the scheduler has picked an initial state, the process goes to the location that fits it.
    fn add_placing(&self, process: &mut Process, automaton: &Automaton) {
        for (location, named) in
            automaton.locations[..automaton.initial].iter().zip(&process.locations)
        {
            let pairs = automaton.spine.iter().zip(&location.values);
            let fits =
                pairs.map(|(&slot, value)| format!("{} == {value}", self.vocabulary.slots[slot]));
            process.edges.push(Edge::new("start", &named.name, "place").provided(fits));
        }
        process.locations.push(Location::new("start", Pace::Free).initial());
    }

    /// The event of a rule's steps or of its violations, and what their guards ask of a clock.
    fn event(&mut self, process: &str, rule: RuleId, fails: bool) -> (String, Option<String>) {
        let title = self.frame.rule_title(rule);
        let event =
            self.vocabulary.names.fresh(&if fails { format!("{title} fails") } else { title });
        let (earliest, keeper) = match self.frame.program.rules[rule].kind {
            RuleKind::Expiry(timer) => self.expiry(timer, &event),
            _ => (None, None),
        };
        let scheduler = (!fails).then(|| "scheduler@step".to_owned());
        self.meet([format!("{process}@{event}")].into_iter().chain(keeper).chain(scheduler));
        (event, earliest)
    }

    /// Completes `blank` for each value of the command's choices. A violation gets its own target,
    /// where everything stops.
    pub(super) fn add_edges(
        &mut self,
        process: &mut Process,
        blank: &Edge,
        command: &Command,
    ) -> Option<()> {
        let mut blank = Edge { remarks: self.frame.command_text(command), ..blank.clone() };
        if let Err(violation) = command.outcome {
            let position = self.violations.iter().position(|&it| it == violation.check())?;
            blank.target = label_of(violation.check());
            blank.statements = vec![format!("status = {}", STARTING + 1 + position as Value)];
            if process.locations.iter().all(|it| it.name != blank.target) {
                let label = Some(blank.target.clone());
                process
                    .locations
                    .push(Location { label, ..Location::new(&blank.target, Pace::Committed) });
            }
        }
        let mut edges = IndexSet::<_>::default();
        for mut chosen in self.choices(command)? {
            let guard = self.frame.terms.substitute(command.guard, &mut chosen);
            if guard != Terms::FALSE {
                edges.insert(
                    blank
                        .clone()
                        .provided(self.guard(guard)?)
                        .doing(self.update(command, &mut chosen)?),
                );
            }
        }
        process.edges.extend::<IndexSet<Edge>>(edges);
        (process.edges.len() <= MOST_EDGES).then_some(())
    }

    /// Each way to give the choices values.
    fn choices(&mut self, command: &Command) -> Option<Vec<FxHashMap<TermId, TermId>>> {
        let (terms, mut ways) = (&mut self.frame.terms, vec![FxHashMap::default()]);
        for term in terms.within(command.terms()) {
            let Term::Choice(choice) = terms[term] else { continue };
            if choice.count > (MOST_EDGES / ways.len()) as Value {
                return None;
            }
            let values = Vec::from_iter((0..choice.count).map(|it| terms.constant(it)));
            let with = |way: &FxHashMap<_, _>, value| {
                way.clone().into_iter().chain([(term, value)]).collect()
            };
            ways = ways
                .iter()
                .flat_map(|way| values.iter().map(move |&value| with(way, value)))
                .collect();
        }
        Some(ways)
    }

    fn update(
        &mut self,
        command: &Command,
        chosen: &mut FxHashMap<TermId, TermId>,
    ) -> Option<Vec<String>> {
        let Ok(update) = &command.outcome else { return Some(Vec::new()) };
        let (program, kind) = (&self.frame.program, self.frame.program.rules[command.rule].kind);
        let is_arrival = matches!(kind, RuleKind::Expiry(it) if matches!(program.timers[it].name, Timer::Delivery(..)));
        let (mut values, mut clocks) = (update.slots.clone(), Vec::new());
        // Nothing counts as done in an initial state, and there every clock is 0.
        if kind != RuleKind::Start {
            let done = |slot| {
                update.observed.iter().find(|it| it.0 == slot).map_or(Terms::FALSE, |it| it.1)
            };
            values.extend(self.frame.observed().into_iter().map(|slot| (slot, done(slot))));
            clocks.clone_from(&update.clocks);
        }
        for term in
            values.iter_mut().map(|it| &mut it.1).chain(clocks.iter_mut().map(|it| &mut it.1))
        {
            *term = self.frame.terms.substitute(*term, chosen);
        }
        values.retain(|&(slot, value)| value != self.frame.terms.slot(slot));
        let clocks = self.clock_changes(&clocks, is_arrival);
        self.code.statements(&self.frame.terms, &clocks, &values)
    }
}
