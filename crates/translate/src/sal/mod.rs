//! SAL: one module of guarded commands, and the requirements as theorems.
//!
//! The commands are the model's own (`commands`), or the transitions of its net (`places`). Every
//! state has a successor, as SAL's checkers require: a run may `stay` where the model lets it, and is
//! `halted` after a violation.

mod commands;
mod places;
mod terms;
mod theorems;

use rustc_hash::FxHashMap;
use veristate_ir::commands::{Command, TermId, Terms};
use veristate_ir::{RuleId, SlotId};
use veristate_model::checked::{Property, Value};
use veristate_model::map::{Entry, MapBack};

use self::terms::SYNTAX;
use crate::frame::{Duty, Frame};
use crate::lines::{Lines, wrapped};
use crate::names::Names;
use crate::net::{Net, Pools};
use crate::printer::{Definition, Level, Printer};
use crate::vocabulary::{DomainId, Sort, Symbols, Vocabulary};
use crate::{Refusal, Source, Translation};

/// In any case of letters.
const KEYWORDS: &str = "AND ARRAY BEGIN BOOLEAN CLAIM CONTEXT DATATYPE DEFINITION DIV ELSE ELSIF END \
    ENDIF EXISTS FALSE FORALL GLOBAL IF IMPLEMENTS IMPORTING IN INIT_PRED INITIALIZATION INPUT \
    INTEGER LAMBDA LEMMA LET LOCAL MOD MODULE NATURAL NOT NZINTEGER NZREAL OBLIGATION OBSERVE OF OR \
    OUTPUT REAL RENAME RINGSET SCALARSET STATE_TYPE THEN THEOREM TO TRANS_PRED TRANSITION TRUE TYPE \
    WITH XOR";

/// Those of SAL's prelude, and our own.
const RESERVED: &str = "X F G U W R M B AX EX AF EF AG EG AU EU AR ER AW EW bool nat int number \
    char string any min max exp rsucc rpred accepting \
    system status Status ok starting assertion range livelock queue_overflow stuck_choice \
    last Mover anybody nobody stay halted";

struct Writer<'a> {
    frame: Frame<'a>,
    printer: Printer<'a>,
    context: String,
    types: FxHashMap<DomainId, String>,
    /// There is a state before the initial ones.
    has_start: bool,
    /// The checks that a step can break.
    violations: Vec<&'static str>,
    /// The slots that the module has no value for.
    missing: Vec<SlotId>,
    /// In a net: for each region, the sum of the places of its states.
    regions: Vec<String>,
    /// Those that the theorems assume, each with its value of `last`.
    duties: Vec<(String, Duty)>,
    /// The variable `last` says who took the last step.
    has_last: bool,
    /// What `terms` has put in place of each term.
    rewritten: FxHashMap<TermId, TermId>,
    /// The named values that depend on a choice, and so are no variables of the module.
    bindings: Vec<Definition>,
    variables: Vec<Variable>,
    definitions: Vec<Variable>,
    /// The lines of each command.
    commands: Vec<String>,
    map: MapBack,
}

/// With its initial value, or its definition.
struct Variable {
    name: String,
    ty: String,
    value: String,
}

/// A guarded command.
struct Guarded {
    name: String,
    comments: Vec<String>,
    /// The variables that make it a family of commands.
    choices: Vec<String>,
    guard: Vec<String>,
    assignments: Vec<String>,
}

/// The model's own commands or, with `via_net`, the transitions of its net.
///
/// # Errors
/// If the model has time, or a step that is no command, or the net would be too large.
pub fn sal(source: Source, via_net: Option<Pools>) -> Result<Translation, Refusal> {
    let mut frame = Frame::untimed(source, "SAL")?;
    let commands =
        if via_net.is_some() { frame.commands()? } else { frame.enumerable_commands()? };
    let net = via_net.map(|pools| Net::of(&frame, &commands, pools)).transpose()?;
    let mut writer = Writer::new(frame);
    match &net {
        Some(net) => writer.take_net(net),
        None => writer.take_commands(&commands),
    }
    let text = writer.text(via_net);
    Ok(writer.frame.finish(text, writer.map))
}

impl<'a> Writer<'a> {
    fn new(mut frame: Frame<'a>) -> Self {
        let mut names = Names::new(RESERVED, '_').barring_in_any_case(KEYWORDS);
        let context = names.fresh(&frame.stem());
        let mut vocabulary = Vocabulary::new(&frame, names, Symbols::Distinct);
        let titles = vocabulary.domains.iter().map(|(id, it)| (id, format!("{} Type", it.title)));
        let types = titles.map(|(id, title)| (id, vocabulary.names.fresh(&title))).collect();

        let properties = || frame.model.requirements.values().map(|it| &it.property);
        let is_live = |it: &Property| !it.is_safety() && it.ltl().is_some();
        let assumes_fairness = properties().any(is_live);

        let duties = frame.duties().into_iter().filter(|_| assumes_fairness);
        let named = |it: Duty| (vocabulary.names.fresh(&format!("by {}", it.title)), it);
        let duties: Vec<_> = duties.map(named).collect();
        Self {
            has_last: !duties.is_empty() || !frame.observed().is_empty(),
            frame,
            printer: Printer::new(&SYNTAX, vocabulary),
            context,
            types,
            has_start: false,
            violations: Vec::new(),
            missing: Vec::new(),
            regions: Vec::new(),
            duties,
            rewritten: FxHashMap::default(),
            bindings: Vec::new(),
            variables: Vec::new(),
            definitions: Vec::new(),
            commands: Vec::new(),
            map: MapBack::default(),
        }
    }

    fn has_status(&self) -> bool {
        self.has_start || !self.violations.is_empty()
    }

    /// Adds a command that is a step of the model.
    fn add_step(&mut self, mut guarded: Guarded, command: &Command) {
        guarded.comments = self.frame.command_text(command);
        guarded.assignments.extend(self.note_mover(self.mover(command.rule)));
        self.commands.push(guarded.lines());
    }

    fn mover(&self, rule: RuleId) -> &str {
        let duty = self.duties.iter().find(|(_, duty)| duty.rules.contains(&rule));
        duty.map_or("anybody", |(name, _)| name)
    }

    fn note_mover(&self, mover: &str) -> Option<String> {
        self.has_last.then(|| format!("last' = {mover}"))
    }

    /// Adds the commands that are no steps.
    fn add_stays(&mut self) {
        let may_stay = Some(self.frame.may_stay()).filter(|&it| self.can_say(it));
        let may_stay = may_stay.unwrap_or(Terms::TRUE);
        self.printer.entitle(may_stay, "may stay");
        let is_ok = self.has_status().then(|| "status = ok".to_owned());
        let mut stay = Guarded::new("stay".to_owned());
        stay.comments.push("Nothing has to happen here.".to_owned());
        stay.guard =
            is_ok.into_iter().chain([self.say(may_stay, Sort::Truth).at(Level::And)]).collect();
        stay.assignments = self.forget(&[]).into_iter().chain(self.note_mover("nobody")).collect();
        self.commands.push(stay.lines());
        self.map.entries.push(Entry::Stay { name: stay.name });
        if !self.violations.is_empty() {
            let guard = vec![self.has_failed()];
            self.commands.push(Guarded { guard, ..Guarded::new("halted".to_owned()) }.lines());
        }
    }

    /// The assignments that clear what the step before did, but for these slots.
    fn forget(&self, but: &[(SlotId, TermId)]) -> Vec<String> {
        let observed = self.frame.observed().into_iter().filter(|it| !self.missing.contains(it));
        let cleared = observed.filter(|slot| but.iter().all(|it| it.0 != *slot));
        let vocabulary = &self.printer.vocabulary;
        let clear = |slot| {
            let zero = self.printer.constant(0, vocabulary.sorts[slot]).0;
            format!("{}' = {zero}", vocabulary.slots[slot])
        };
        cleared.map(clear).collect()
    }

    fn has_failed(&self) -> String {
        if self.has_start { "status /= ok AND status /= starting" } else { "status /= ok" }
            .to_owned()
    }

    fn type_of(&self, sort: Sort, (low, high): (Value, Value)) -> String {
        match sort {
            Sort::Truth => "BOOLEAN".to_owned(),
            Sort::Number => format!("[{low}..{high}]"),
            Sort::Symbol(domain) => self.types[&domain].clone(),
        }
    }

    /// A slot, which has this value at first or by definition.
    fn slot(&self, slot: SlotId, value: String) -> Variable {
        let (vocabulary, declared) = (&self.printer.vocabulary, &self.frame.program.slots[slot]);
        let ty = self.type_of(vocabulary.sorts[slot], (declared.low, declared.high));
        Variable { name: vocabulary.slots[slot].clone(), ty, value }
    }

    fn text(&mut self, via_net: Option<Pools>) -> String {
        self.add_stays();
        let mut theorems = Lines::default();
        self.theorems(&mut theorems);
        if self.has_last || self.variables.is_empty() {
            let (ty, value) = ("Mover".to_owned(), "anybody".to_owned());
            self.variables.push(Variable { name: "last".to_owned(), ty, value });
        }
        let mut out = Lines::default();
        out.lines(self.header(via_net).iter().map(|line| format!("% {line}")));
        out.gap();
        out.line(format!("{}: CONTEXT =\nBEGIN", self.context));
        out.indented(|out| {
            self.write_types(out);
            out.gap();
            self.write_module(out);
            out.gap();
            out.line(theorems.finish());
        });
        out.line("END");
        out.gap();
        out.lines(self.map.lines(self.frame.model).iter().map(|line| format!("% {line}")));
        out.finish()
    }

    fn header(&self, via_net: Option<Pools>) -> Vec<String> {
        let context = &self.context;
        let mut lines = vec![
            self.frame.title(if via_net.is_some() {
                "SAL, by way of its Petri net"
            } else {
                "SAL"
            }),
            String::new(),
            format!("  sal-smc {context} THEOREM     for a theorem of LTL"),
            format!("  sal-wmc {context} THEOREM     for one of CTL"),
            String::new(),
            format!(
                "SAL looks for this context in a file called {context}.sal. A command is one whole"
            ),
            "step of one object. A run may `stay` for ever where nothing has to happen.".to_owned(),
        ];
        if self.has_status() {
            lines.push("A state whose `status` is not `ok` is no state of the model.".to_owned());
        }
        lines.extend(via_net.into_iter().flat_map(Pools::caveat));
        lines.extend(self.frame.omissions());
        lines
    }

    fn write_types(&self, out: &mut Lines) {
        let mut scalar = |name: &str, symbols: Vec<String>| {
            out.line(format!("{name}: TYPE = {{{}}};", wrapped(symbols, ", ", "    ")));
        };
        for (id, domain) in self.printer.vocabulary.domains.iter() {
            scalar(&self.types[&id], domain.symbols.clone());
        }
        if self.has_status() {
            let own = ["ok"].into_iter().chain(self.has_start.then_some("starting"));
            scalar("Status", own.chain(self.violations.iter().copied()).map(status).collect());
        }
        if self.variables.iter().any(|it| it.name == "last") {
            let duties = self.duties.iter().map(|(name, _)| name.as_str());
            scalar(
                "Mover",
                ["anybody", "nobody"].into_iter().chain(duties).map(str::to_owned).collect(),
            );
        }
    }

    fn write_module(&self, out: &mut Lines) {
        let joined =
            |lines: Vec<String>, separator| (!lines.is_empty()).then(|| lines.join(separator));
        let equations = |all: &[Variable]| {
            joined(
                all.iter().map(|it| format!("{} = {}", it.name, folded(&it.value))).collect(),
                ";\n",
            )
        };
        let all = self.variables.iter().chain(&self.definitions);
        out.line("system: MODULE =\nBEGIN");
        out.indented(|out| {
            out.section(
                "LOCAL",
                joined(all.map(|it| format!("{}: {}", it.name, it.ty)).collect(), ",\n"),
            );
            out.section("DEFINITION", equations(&self.definitions));
            out.section("INITIALIZATION", equations(&self.variables));
            out.gap();
            out.line("TRANSITION");
            for (position, command) in self.commands.iter().enumerate() {
                out.line(if position == 0 { "[" } else { "[]" });
                out.indented(|out| out.line(command));
            }
            out.line("]");
        });
        out.line("END;");
    }
}

impl Guarded {
    fn new(name: String) -> Self {
        let (comments, choices, guard, assignments) = Default::default();
        Self { name, comments, choices, guard, assignments }
    }

    fn lines(&self) -> String {
        let guard = Some(wrapped(&self.guard, " AND ", "    ")).filter(|it| !it.is_empty());
        let assignments: Vec<_> = self.assignments.iter().map(|it| format!("\n    {it}")).collect();
        let command = format!(
            "{}:\n  {} -->{}",
            self.name,
            guard.as_deref().unwrap_or("TRUE"),
            assignments.join(";")
        );
        let comments: String = self.comments.iter().map(|it| format!("% {it}\n")).collect();
        match self.choices.join(", ") {
            none if none.is_empty() => comments + &command,
            choices => format!("{comments}([] ({choices}): {command})"),
        }
    }
}

/// The value of `status` after a violation of the check.
fn status(check: &str) -> String {
    check.replace('-', "_")
}

/// A long value on several lines.
fn folded(value: &str) -> String {
    let word = if value.starts_with("IF ") { " ELSIF " } else { " OR " };
    wrapped(value.split(word), word, "    ")
}
