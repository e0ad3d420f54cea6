//! SMV, for NuSMV: a command is a value of the input `step`, with a guard and an update.
//!
//! Every state has a successor, or NuSMV would find every property true on a run that ends: a run
//! may `stay` where the model lets it, and does so after a violation.

mod specifications;

use veristate_ir::SlotId;
use veristate_ir::commands::{Command, Commands, TermId};
use veristate_model::checked::{Operator, Value};
use veristate_model::map::{Datum, Entry, MapBack, Meaning};

use crate::frame::Frame;
use crate::lines::{Lines, broken, wrapped};
use crate::names::Names;
use crate::printer::{Level, Printer, Syntax};
use crate::vocabulary::{Sort, Symbols, Vocabulary};
use crate::{Refusal, Source, Translation};

const KEYWORDS: &str = "MODULE DEFINE MDEFINE CONSTANTS VAR IVAR FROZENVAR INIT TRANS INVAR SPEC \
    CTLSPEC LTLSPEC PSLSPEC COMPUTE NAME INVARSPEC FAIRNESS JUSTICE COMPASSION ISA ASSIGN CONSTRAINT \
    SIMPWFF CTLWFF LTLWFF PSLWFF COMPWFF NEXTWFF COMPID IN MIN MAX MIRROR PRED PREDICATES READ WRITE \
    CONSTARRAY FUN ITYPE CTLWFF Word Integer Real process array of boolean integer real word word1 \
    bool signed unsigned extend resize sizeof uwconst swconst toint floor typeof count abs max min \
    EX AX EF AF EG AG E F O G H X Y Z A U S V T BU EBF ABF EBG ABG case esac mod next init union in \
    xor xnor self TRUE FALSE running main pi pow sin cos tan exp ln sqrt time clock \
    step stay stayed status starting ok observing may_stay deadlock invariant assertion range livelock \
    queue_overflow stuck_choice";

const SYNTAX: Syntax = Syntax {
    truths: ["FALSE", "TRUE"],
    not: "!",
    and: "&",
    or: "|",
    operator: |operator| match operator {
        Operator::Remainder => "mod",
        Operator::Min | Operator::Max => "",
        Operator::Equal => "=",
        other => other.symbol(),
    },
    select: |cases, otherwise| match cases {
        [(condition, then)] => format!("({condition} ? {then} : {otherwise})"),
        _ => {
            let cases: String =
                cases.iter().map(|(test, then)| format!("{test} : {then}; ")).collect();
            format!("case {cases}TRUE : {otherwise}; esac")
        }
    },
    is_untyped: false,
};

/// NuSMV computes with the `int` of C.
const RANGE: (Value, Value) = (-(i32::MAX as Value), i32::MAX as Value);

struct Writer<'a> {
    frame: Frame<'a>,
    printer: Printer<'a>,
    /// Each with its value of `step`. Those of the start come first, if there is a start state.
    commands: Vec<(String, Command)>,
    /// How many those are.
    starts: usize,
    initial: Vec<Value>,
    /// The checks that a step can break.
    violations: Vec<&'static str>,
    map: MapBack,
}

/// # Errors
/// If the model has time, or a step that is no command, or numbers too large for NuSMV.
pub fn smv(source: Source) -> Result<Translation, Refusal> {
    let mut frame = Frame::untimed(source, "SMV")?;
    let commands = frame.symbolic_commands()?;
    let all_terms = commands.start.iter().chain(&commands.steps).flat_map(Command::terms);
    let answers = frame.predicates.conditions.values().flat_map(|it| [it.holds, it.fails]);
    let roots: Vec<_> = all_terms.chain(answers).collect();
    frame.check_range(roots.iter().copied(), RANGE)?;
    let mut writer = Writer::new(frame, commands, roots);
    let text = writer.text();
    Ok(writer.frame.finish(text, writer.map))
}

impl<'a> Writer<'a> {
    fn new(mut frame: Frame<'a>, commands: Commands, roots: Vec<TermId>) -> Self {
        let vocabulary = Vocabulary::new(&frame, Names::new(KEYWORDS, '_'), Symbols::Shared);
        let map = vocabulary.map(&frame, false);
        let mut printer = Printer::new(&SYNTAX, vocabulary);
        let enabled = frame.predicates.enabled.values().copied();
        printer.begin(&frame.terms, roots.into_iter().chain(enabled));
        for object in frame.model.objects.ids() {
            let name = &frame.model.objects[object].name;
            printer.entitle(frame.is_busy(object), format!("{name} can move"));
            printer.entitle(frame.is_blocked(object), format!("{name} is not idle"));
        }
        printer.entitle(frame.predicates.busy, "some object can move");
        let initial = frame.initial_state(&commands);
        let start = if initial.is_some() { Vec::new() } else { commands.start };
        let starts = start.len();
        let named = |it: Command| (printer.vocabulary.names.fresh(&frame.command_title(&it)), it);
        let commands: Vec<_> = start.into_iter().chain(commands.steps).map(named).collect();
        let failures = commands.iter().filter_map(|(_, it)| it.outcome.as_ref().err());
        let mut violations: Vec<_> = failures.map(|it| it.check()).collect();
        violations.sort_unstable();
        violations.dedup();
        let initial = initial.unwrap_or_else(|| frame.program.blank());
        Self { frame, printer, commands, starts, initial, violations, map }
    }

    fn text(&mut self) -> String {
        let mut body = Lines::default();
        body.section("INIT", [self.initial_values()]);
        body.section("-- When each step is possible.\nTRANS", [self.guards()]);
        body.gap();
        body.line("-- What each step changes.");
        self.updates(&mut body);
        self.fairness(&mut body);
        self.specifications(&mut body);
        let may_stay = self.frame.may_stay();
        let may_stay = self.printer.truth(&self.frame.terms, may_stay).0;
        let definitions = self.printer.take_definitions().into_iter();
        let definitions = definitions.map(|it| define(&it.name, &it.text));

        let mut out = Lines::default();
        out.lines(self.header().iter().map(|line| format!("-- {line}")));
        out.gap();
        out.line("MODULE main");
        // NuSMV orders its diagrams as the variables are declared, and all depends on the step.
        out.section("IVAR", self.inputs());
        out.section("VAR", self.variables());
        let observing = self.observes().then(|| define("observing", "TRUE"));
        out.section(
            "DEFINE",
            observing.into_iter().chain(definitions).chain([define("may_stay", &may_stay)]),
        );
        out.gap();
        out.line(body.finish());
        out.gap();
        out.lines(self.map.lines(self.frame.model).iter().map(|line| format!("-- {line}")));
        out.finish()
    }

    fn header(&self) -> Vec<String> {
        let mut lines = vec![
            self.frame.title("SMV"),
            String::new(),
            format!("  NuSMV -r {}.smv", self.frame.stem()),
            String::new(),
            "The input `step` picks one whole step of one object. A run may `stay` where"
                .to_owned(),
            "nothing has to happen. A requirement `reachable P` holds if NuSMV finds its"
                .to_owned(),
            "invariant false: the counterexample is the run to P.".to_owned(),
        ];
        if self.has_status() {
            lines.push("A state whose `status` is not `ok` is no state of the model.".to_owned());
        }
        if self.observes() {
            lines.push(
                "Some variables say what the last step did. To count the model's states, define"
                    .to_owned(),
            );
            lines.push("`observing` as FALSE.".to_owned());
        }
        lines.extend(self.frame.untimed_omissions());
        lines
    }

    /// Some variables say what the last step did.
    fn observes(&self) -> bool {
        !self.frame.observed().is_empty()
    }

    fn has_status(&self) -> bool {
        self.starts > 0 || !self.violations.is_empty()
    }

    fn variables(&mut self) -> Vec<String> {
        let vocabulary = &self.printer.vocabulary;
        let declare = |slot: SlotId| {
            let declared = &self.frame.program.slots[slot];
            let ty = match vocabulary.sorts[slot] {
                Sort::Truth => "boolean".to_owned(),
                Sort::Number => format!("{}..{}", declared.low, declared.high),
                Sort::Symbol(domain) => enumeration(&vocabulary.domains[domain].symbols),
            };
            format!("{} : {ty};", vocabulary.slots[slot])
        };
        let slots = self.frame.stored().into_iter().chain(self.frame.observed());
        let mut lines: Vec<_> = slots.map(declare).collect();
        lines.extend(self.observes().then(|| "stayed : boolean;".to_owned()));
        if self.has_status() {
            let start = (self.starts > 0).then(|| ("starting".to_owned(), Meaning::Start));
            let broken =
                |check: &&str| (status(check), Meaning::Violation(Some((*check).to_owned())));
            let extra: Vec<_> =
                start.into_iter().chain(self.violations.iter().map(broken)).collect();
            let values = ["ok"].into_iter().chain(extra.iter().map(|(value, _)| value.as_str()));
            lines.push(format!("status : {};", enumeration(values)));
            self.map.entries.extend(extra.into_iter().map(|(value, meaning)| Entry::When {
                variable: "status".to_owned(),
                value: Datum::Symbol(value.into()),
                meaning,
            }));
        }
        lines
    }

    fn inputs(&self) -> Vec<String> {
        let steps = self.commands.iter().map(|(name, _)| name.as_str()).chain(["stay"]);
        let choices =
            self.printer.choices.iter().map(|(it, name)| format!("{name} : 0..{};", it.count - 1));
        std::iter::once(format!("step : {};", enumeration(steps))).chain(choices).collect()
    }

    fn guards(&mut self) -> String {
        let mut out = Lines::default();
        let has_status = self.has_status();
        out.line("case");
        out.indented(|out| {
            for (position, (name, command)) in self.commands.iter().enumerate() {
                if has_status && position == self.starts {
                    out.line(self.halted());
                }
                self.printer.prefix = format!("{name} if");
                let terms = &self.frame.terms;
                let facts = terms.conjuncts(command.guard).into_iter();
                let facts = facts.map(|it| self.printer.truth(terms, it).at(Level::Comparison));
                let start = (position < self.starts).then(|| "status = starting".to_owned());
                let guard = conjunction(start.into_iter().chain(facts));
                out.lines(self.frame.command_text(command).iter().map(|line| format!("-- {line}")));
                out.line(format!("step = {name} : {guard};"));
            }
            if has_status && self.commands.len() == self.starts {
                out.line(self.halted());
            }
            out.line("step = stay : may_stay;");
        });
        out.line("esac");
        out.finish()
    }

    /// The case for the states that are not the model's.
    fn halted(&self) -> &'static str {
        match self.starts {
            0 => "status != ok : step = stay;",
            _ => "status != ok : step = stay & status != starting;",
        }
    }

    fn initial_values(&self) -> String {
        let vocabulary = &self.printer.vocabulary;
        let slots = self.frame.stored().into_iter().chain(self.frame.observed());
        let equations = slots.map(|slot| {
            let value =
                self.printer.constant(self.initial[slot.0 as usize], vocabulary.sorts[slot]);
            format!("{} = {}", vocabulary.slots[slot], value.0)
        });
        let status = if self.starts > 0 { "status = starting" } else { "status = ok" };
        let equations = equations.chain(self.observes().then(|| "!stayed".to_owned()));
        conjunction(equations.chain(self.has_status().then(|| status.to_owned())))
    }

    /// Outside its guard a command's values may not fit, which NuSMV would refuse in an `ASSIGN`.
    fn updates(&mut self, out: &mut Lines) {
        let (stored, observed) = (self.frame.stored(), self.frame.observed());
        let mut cases = self.frame.program.slots.map(|_| Vec::new());
        for (name, command) in &self.commands {
            for &(slot, value) in
                command.outcome.iter().flat_map(|it| it.slots.iter().chain(&it.observed))
            {
                self.printer.prefix = format!("new {}", self.printer.vocabulary.slots[slot]);
                let sort = self.printer.vocabulary.sorts[slot];
                cases[slot].push((self.printer.print(&self.frame.terms, value, sort).0, name));
            }
        }
        for &slot in &stored {
            let name = &self.printer.vocabulary.slots[slot];
            out.line(update(name, &cases[slot], name));
        }
        for &slot in &observed {
            let name = &self.printer.vocabulary.slots[slot];
            let update = update(name, &cases[slot], "FALSE");
            out.line(update.replacen("= case", "= case\n  !observing : FALSE;", 1));
        }
        out.lines(self.observes().then_some("TRANS next(stayed) = (observing & step = stay)"));
        if self.has_status() {
            let commands = self.commands.iter().enumerate();
            let changes = commands.filter_map(|(position, (name, it))| match it.outcome {
                Err(violation) => Some((status(violation.check()), name)),
                Ok(_) => (position < self.starts).then(|| ("ok".to_owned(), name)),
            });
            out.line(update("status", &changes.collect::<Vec<_>>(), "status"));
        }
    }

    fn fairness(&mut self, out: &mut Lines) {
        let mut lines = Vec::new();
        for duty in self.frame.duties() {
            self.printer.entitle(duty.enabled, format!("{} is possible", duty.title));
            let enabled = self.printer.truth(&self.frame.terms, duty.enabled);
            let halted = (!self.violations.is_empty()).then(|| "status != ok".to_owned());
            let spared = halted.into_iter().chain([self.printer.negation(&enabled).0]);
            let cases: Vec<_> = spared.chain(self.takes(&duty.rules)).collect();
            lines.push(format!("JUSTICE {}", cases.join(" | ")));
        }
        if !lines.is_empty() {
            out.gap();
            out.line("-- Weak fairness: whoever has a step all the time takes one.");
            out.lines(lines);
        }
    }

    /// The test that the step is one of these rules, if they have any.
    fn takes(&self, rules: &[veristate_ir::RuleId]) -> Option<String> {
        let own = self.commands.iter().filter(|(_, it)| rules.contains(&it.rule));
        let steps: Vec<_> = own.map(|(name, _)| name).collect();
        (!steps.is_empty()).then(|| is_among(&steps))
    }
}

/// The constraint on one variable, from each value with a step that gives it.
fn update(variable: &str, cases: &[(String, &String)], otherwise: &str) -> String {
    let mut values: Vec<(&str, Vec<&String>)> = Vec::new();
    for (value, step) in cases {
        match values.iter_mut().find(|it| it.0 == value) {
            Some((_, steps)) => steps.push(step),
            None => values.push((value, vec![step])),
        }
    }
    if values.is_empty() {
        return format!("TRANS next({variable}) = {otherwise}");
    }
    let cases = values.iter().map(|(value, steps)| format!("  {} : {value};\n", is_among(steps)));
    format!(
        "TRANS next({variable}) = case\n{}  TRUE : {otherwise};\nesac",
        String::from_iter(cases)
    )
}

fn is_among(steps: &[&String]) -> String {
    match steps {
        [only] => format!("step = {only}"),
        several => format!("step in {}", enumeration(several)),
    }
}

/// The value of `status` after a violation of the check.
fn status(check: &str) -> String {
    check.replace('-', "_")
}

fn define(name: &str, text: &str) -> String {
    format!("{name} := {};", broken(text, "|"))
}

fn enumeration(values: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    format!("{{{}}}", wrapped(values, ", ", "    "))
}

fn conjunction(parts: impl IntoIterator<Item = String>) -> String {
    Some(wrapped(parts, " & ", "    ")).filter(|it| !it.is_empty()).unwrap_or("TRUE".to_owned())
}
