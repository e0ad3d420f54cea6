//! The templates whose edges are the model's steps: those of the automata, and `Start`.

use veristate_ir::commands::{Command, TermId, Terms};
use veristate_ir::{Bound, RuleKind, TimerId};
use veristate_model::checked::Operator;
use veristate_model::map::{Datum, Entry, Meaning};

use super::code::Functions;
use super::template::{Edge, Location, Template};
use super::titles::Titles;
use super::{Writer, status};
use crate::automata::{self, Actor, Automaton};
use crate::printer::Level;

impl Writer<'_> {
    pub(super) fn add_automaton(
        &mut self,
        automaton: &Automaton,
        Titles { name, locations }: Titles,
    ) {
        let mut template = Template::new(name);
        let waits = self.has_start && matches!(automaton.actor, Actor::Object(_));
        if waits || locations.is_empty() {
            template.add(Location::new("starting"));
        }
        let first = template.locations.len();
        for (at, (location, title)) in automaton.locations.iter().zip(locations).enumerate() {
            for state in automaton.states(&self.frame.program, at) {
                let (variable, value) =
                    (template.name.clone(), Datum::Symbol(title.as_str().into()));
                self.map.entries.push(Entry::When {
                    variable,
                    value,
                    meaning: Meaning::Active(state),
                });
            }
            let invariant = self.invariant(&location.timers, &mut template.functions);
            template.add(Location { invariant, ..Location::new(&title) });
        }
        for at in (0..automaton.initial).filter(|_| waits) {
            let terms = &mut self.frame.terms;
            let values = automaton.spine.iter().zip(&automaton.locations[at].values);
            let tests = values
                .map(|(&slot, &it)| terms.with_constant(Operator::Equal, terms.slot(slot), it));
            let tests: Vec<_> = tests.collect();
            let is_there = terms.all(tests);
            let guard = self.guard(
                is_there,
                &format!("{} starts here", template.name),
                &mut template.functions,
            );
            template.edges.push(Edge { guard, sync: "begin?", ..Edge::new(0, first + at) });
        }
        for automata::Edge { source, target, command } in &automaton.edges {
            self.add_step(&mut template, first + source, target.map(|it| first + it), command);
        }
        self.templates.push(template);
    }

    /// The variables get their values first, and then each object goes to the location that they say.
    pub(super) fn add_start(&mut self, commands: &[Command]) {
        let mut template = Template::new("Start".to_owned());
        let [starting, placing] =
            ["starting", "placing"].map(|it| template.add(Location::committed(it)));
        let started = template.add(Location::new("started"));
        for command in commands {
            self.add_step(
                &mut template,
                starting,
                command.outcome.is_ok().then_some(placing),
                command,
            );
        }
        let update = "status = ok".to_owned();
        template.edges.push(Edge { sync: "begin!", update, ..Edge::new(placing, started) });
        self.templates.push(template);
    }

    /// With no target, it is a violation.
    fn add_step(
        &mut self,
        template: &mut Template,
        source: usize,
        target: Option<usize>,
        command: &Command,
    ) {
        let kind = self.frame.program.rules[command.rule].kind;
        let title = self.frame.command_title(command);
        let mut guard = self.guard(command.guard, &format!("may {title}"), &mut template.functions);
        if let RuleKind::Expiry(timer) = kind {
            let low = self.frame.program.timers[timer].low;
            guard.extend((low != Bound::Constant(0)).then(|| self.clock_test(timer, ">=", low)));
        }
        let select = command
            .choices
            .iter()
            .map(|&it| format!("{} : int[0,{}]", self.printer.choice(it), it.count - 1));
        let select = select.collect::<Vec<_>>().join(", ");
        let update = match &command.outcome {
            Ok(update) => self.effect(command.guard, update, &title, &mut template.functions),
            Err(violation) => format!("status = {}", status(violation.check())),
        };
        let sync = match kind {
            _ if kind.holds_time_still() => "go!",
            _ if kind.begins_step() && self.has_observers => "step!",
            _ => "",
        };
        let target = target.unwrap_or_else(|| template.violation());
        let comments = self.frame.command_text(command);
        template.edges.push(Edge { source, target, comments, select, guard, sync, update });
    }

    /// No timer is past its high bound. Each comes with the truth that it runs.
    fn invariant(&mut self, timers: &[(TimerId, TermId)], scope: &mut Functions) -> String {
        let bounds = timers.iter().map(|&(timer, runs)| {
            let bound = self.clock_test(timer, "<=", self.frame.program.timers[timer].high);
            match runs {
                Terms::TRUE => bound,
                _ => format!(
                    "({} imply {bound})",
                    self.condition(runs, "timer runs", scope).at(Level::Comparison)
                ),
            }
        });
        bounds.collect::<Vec<_>>().join(" &&\n")
    }

    fn clock_test(&self, timer: TimerId, operator: &str, bound: Bound) -> String {
        let clock = self.clocks.name(self.frame.program.timers[timer].clock);
        match bound {
            Bound::Constant(value) => format!("{clock} {operator} {value}"),
            Bound::Slot(slot) => {
                format!("{clock} {operator} {}", self.printer.vocabulary.slots[slot])
            }
        }
    }
}
