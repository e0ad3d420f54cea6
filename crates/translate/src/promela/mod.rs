//! Promela, for SPIN: a process for each object, and an `atomic` for each step.
//!
//! SPIN stores just the model's states. Whatever a step uses on its way is cleared at its end, where
//! the checks are asserted too. A step that fails, or whose choices prove to be none of the model's,
//! goes back to the first state, which SPIN has stored already.

mod claims;
mod code;
mod names;
mod steps;
mod variables;

use std::collections::BTreeSet;

use veristate_ir::commands::{Command, Commands, TermId, Terms};
use veristate_ir::{RuleId, RuleKind};
use veristate_model::Diagnostic;
use veristate_model::checked::{Operator, Value};
use veristate_model::map::{Datum, Entry, MapBack, Meaning};

use self::claims::Claims;
pub use self::names::promela_names;
use self::variables::Variables;
use crate::frame::Frame;
use crate::lines::{Lines, broken};
use crate::names::Names;
use crate::printer::{Printer, Syntax};
use crate::vocabulary::{Symbols, Vocabulary};
use crate::{Refusal, Source, Translation};

const SYNTAX: Syntax = Syntax {
    truths: ["false", "true"],
    not: "!",
    and: "&&",
    or: "||",
    operator: |operator| match operator {
        Operator::Min | Operator::Max => "",
        other => other.symbol(),
    },
    select: |cases, otherwise| {
        let nest = |rest, (test, then): &(String, String)| format!("({test} -> {then} : {rest})");
        cases.iter().rev().fold(otherwise.to_owned(), nest)
    },
    is_untyped: true,
};

/// SPIN computes with the `int` of C.
const RANGE: (Value, Value) = (-(i32::MAX as Value), i32::MAX as Value);
const MOST_PROCESSES: usize = 250;
/// How many statements and bytes SPIN takes in one `d_step` and one `inline`, with room to spare.
const MOST_STATEMENTS: usize = 400;
const MOST_BYTES: usize = 30_000;

struct Writer<'a> {
    frame: Frame<'a>,
    printer: Printer<'a>,
    variables: Variables,
    /// `None` if a start state comes before the initial ones.
    initial: Option<Vec<Value>>,
    /// The flags of the checks that a step can break.
    violations: BTreeSet<String>,
    /// The greatest magnitude of a value in sequential code.
    greatest: u64,
    /// Some step can set `failed`.
    may_fail: bool,
    /// Values on the way, which are no part of the state.
    temporaries: BTreeSet<String>,
    map: MapBack,
}

struct Process {
    name: String,
    remark: &'static str,
    /// The duty that its steps fulfil.
    duty: Option<usize>,
    rules: Vec<RuleId>,
}

/// # Errors
/// If the model has time, or numbers too large or objects too many for SPIN.
pub fn promela(source: Source) -> Result<Translation, Refusal> {
    let mut frame = Frame::untimed(source, "Promela")?;
    let commands = frame.commands().ok().filter(|it| steps::suits_spin(it, &frame.terms));
    let all = commands.iter().flat_map(|it| it.start.iter().chain(&it.steps));
    let answers = frame.predicates.conditions.values().flat_map(|it| [it.holds, it.fails]);
    let enabled = frame.predicates.enabled.values().copied();
    frame.check_range(all.flat_map(Command::terms).chain(answers).chain(enabled), RANGE)?;
    let initial = commands.as_ref().and_then(|it| frame.initial_state(it));
    let mut writer = Writer::new(frame, initial, commands.is_none());
    let claims = Claims::new(&mut writer);
    let mut processes = writer.processes(&claims)?;
    let (macros, options) = match commands {
        Some(Commands { start, steps }) => {
            let start = if writer.initial.is_some() { Vec::new() } else { start };
            let commands = [start, steps].concat();
            processes.retain(|process| commands.iter().any(|it| process.rules.contains(&it.rule)));
            writer.options(&commands, &processes)
        }
        None => (Vec::new(), processes.iter().map(|it| writer.coded_options(it)).collect()),
    };
    if writer.greatest > RANGE.1.unsigned_abs() {
        let beyond = writer.frame.terms.constant(Value::MAX);
        writer.frame.check_range([beyond], RANGE)?;
    }
    let text = writer.text(&claims, &macros, processes.iter().zip(options));
    Ok(writer.frame.finish(text, writer.map))
}

impl<'a> Writer<'a> {
    fn new(mut frame: Frame<'a>, initial: Option<Vec<Value>>, is_sequential: bool) -> Self {
        let mut vocabulary =
            Vocabulary::new(&frame, names::for_model(&frame.program), Symbols::Shared);
        let variables = Variables::new(&frame, &mut vocabulary, is_sequential);
        let map = vocabulary.map(&frame, true);
        let mut printer = Printer::new(&SYNTAX, vocabulary);
        printer.entitle(frame.has_step(), "tmp has step");
        printer.entitle(frame.is_unfinished(), "tmp is blocked");
        let (violations, temporaries) = Default::default();
        Self {
            frame,
            printer,
            variables,
            initial,
            violations,
            greatest: 0,
            may_fail: false,
            temporaries,
            map,
        }
    }

    fn fresh(&mut self, wanted: &str) -> String {
        self.printer.vocabulary.names.fresh(wanted)
    }

    /// The statements by which a step breaks a check.
    fn failure(&mut self, check: &'static str) -> String {
        let flag = format!("no_{}", check.replace('-', "_"));
        if self.violations.insert(flag.clone()) {
            let meaning = Meaning::Violation(Some(check.to_owned()));
            self.map.entries.extend([
                Entry::When { variable: flag.clone(), value: Datum::Number(0), meaning },
                Entry::Check { name: flag.clone(), check: check.to_owned() },
            ]);
        }
        self.may_fail = true;
        format!("check({flag}, false); failed = true")
    }

    fn processes(&mut self, claims: &Claims) -> Result<Vec<Process>, Refusal> {
        let (model, mut processes) = (self.frame.model, Vec::new());
        let of_kind = |frame: &Frame, wanted: fn(RuleKind) -> bool| -> Vec<RuleId> {
            frame.program.rules.iter().filter(|it| wanted(it.1.kind)).map(|it| it.0).collect()
        };
        if self.initial.is_none() {
            let (variable, value) = ("started".to_owned(), Datum::Number(0));
            self.map.entries.push(Entry::When { variable, value, meaning: Meaning::Start });
            let rules = of_kind(&self.frame, |it| it == RuleKind::Start);
            let remark = "The objects take their initial transitions.";
            processes.push(Process { name: "start".to_owned(), remark, duty: None, rules });
        }
        for (id, object) in model.objects.iter() {
            let rules = self.frame.own_rules(id);
            let duty = rules.first().and_then(|&it| claims.runs.duty_of(it));
            let remark = "The steps that the object takes of itself.";
            processes.push(Process { name: self.fresh(&object.name), remark, duty, rules });
        }
        let outside = of_kind(&self.frame, |it| matches!(it, RuleKind::Environment(_)));
        let (fair, rules) = outside.into_iter().partition(|&it| claims.runs.duty_of(it).is_some());
        let remark = "An object takes a signal of the environment.";
        processes.push(Process { name: "environment".to_owned(), remark, duty: None, rules });
        for rule in fair {
            let name = self.fresh(&format!("send {}", self.frame.rule_title(rule)));
            let remark = "A signal that the environment does not withhold for ever.";
            processes.push(Process {
                name,
                remark,
                duty: claims.runs.duty_of(rule),
                rules: vec![rule],
            });
        }
        processes.retain(|it| !it.rules.is_empty());
        if processes.len() > MOST_PROCESSES {
            let message =
                format!("the model needs more than the {MOST_PROCESSES} processes that SPIN runs");
            let hint =
                "each object and each `fair` signal is one; make the model smaller with `-D`";
            return Err(Box::new(Diagnostic::error(self.frame.span, message).with_hint(hint)));
        }
        Ok(processes)
    }

    /// Statements that work out the named values, and then what `write` makes of these terms.
    fn computed(
        &mut self,
        terms: Vec<TermId>,
        write: impl FnOnce(&mut Self, &mut Vec<String>),
    ) -> Vec<String> {
        let (names, mut statements) = (self.printer.vocabulary.names.clone(), Vec::new());
        self.printer.prefix = "tmp value".to_owned();
        self.printer.begin(&self.frame.terms, terms);
        write(self, &mut statements);
        self.printer.vocabulary.names = names;
        statements
    }

    /// Adds the statements that the terms printed so far need.
    fn define(&mut self, statements: &mut Vec<String>) {
        for definition in self.printer.take_definitions() {
            statements.push(format!("{} = {}", definition.name, broken(&definition.text, "||")));
            self.temporaries.insert(definition.name);
        }
    }

    fn truth(&mut self, term: TermId, statements: &mut Vec<String>) -> String {
        let text = self.printer.truth(&self.frame.terms, term).0;
        self.define(statements);
        text
    }

    /// Its value in the first state. In a start state nothing holds.
    fn holds_at_first(&self, term: TermId) -> bool {
        term != Terms::FALSE
            && self.initial.as_ref().is_some_and(|it| self.frame.holds_in(it, term))
    }

    fn text<'p>(
        &mut self,
        claims: &Claims,
        macros: &[String],
        processes: impl Iterator<Item = (&'p Process, Vec<String>)>,
    ) -> String {
        let ending = self.ending(claims);
        let mut out = Lines::default();
        out.line(block_comment(self.header(claims)));
        out.gap();
        self.declarations(claims, &mut out);
        out.gap();
        out.lines(macros);
        out.gap();
        out.line(ending);
        let provided = if claims.has_runs() { " provided (!stopped)" } else { "" };
        for (process, options) in processes {
            out.gap();
            out.line(format!("/* {} */", process.remark));
            out.line(format!("active proctype {}(){provided} {{\nend:", process.name));
            out.indented(|out| {
                out.line("do\n:: atomic {");
                out.indented(|out| {
                    out.indented(|out| {
                        out.line("if");
                        out.lines(options);
                        out.line(format!(
                            "fi;\nconclude({})",
                            process.duty.map_or(-1, |it| it as i64)
                        ));
                    })
                });
                out.line("   }\nod");
            });
            out.line("}");
        }
        if !out.has("active proctype") {
            out.gap();
            out.line(
                "/* The model has no step. */\nactive proctype environment() {\nend:\n  false\n}",
            );
        }
        self.formulas(claims, &mut out);
        out.gap();
        out.line(block_comment(self.map.lines(self.frame.model)));
        out.finish()
    }

    fn header(&self, claims: &Claims) -> Vec<String> {
        let file = format!("{}.pml", self.frame.stem());
        let room = match self.variables.bytes() {
            ..512 => String::new(),
            bytes => format!(" -DVECTORSZ={}", (2 * bytes + 1024).next_power_of_two()),
        };
        let mut lines = vec![
            self.frame.title("Promela"),
            String::new(),
            "The built-in checks, `always` and `never` are assertions, named in SPIN's message:"
                .to_owned(),
            format!(
                "  spin -o3 -a {file} && cc -O2 -DSAFETY -DNOREDUCE{room} -o pan pan.c && ./pan -m1000000"
            ),
        ];
        if claims.has_runs() {
            lines.extend([
                "Each other requirement is a claim. It assumes the model's fairness, so give no -f:".to_owned(),
                format!("  spin -DLTL -o3 -a {file} && cc -O2 -DNOREDUCE{room} -o pan pan.c && ./pan -m1000000 -a -N NAME"),
                "The claim of `reachable` or `E[]` denies it: its counterexample is the run sought.".to_owned(),
            ]);
        }
        lines.push(String::new());
        lines.push(match self.initial {
            Some(_) => "Each `atomic` is one step, and SPIN stores the model's states.".to_owned(),
            None => {
                "Each `atomic` is one step. SPIN stores the model's states, and one before them."
                    .to_owned()
            }
        });
        lines.extend(self.frame.untimed_omissions());
        lines
    }
}

fn block_comment(lines: Vec<String>) -> String {
    format!("/*\n{} */", lines.iter().map(|line| format!(" * {line}\n")).collect::<String>())
}

/// The statements, each on a line of its own with `indent` before it.
fn sequence(statements: &[String], indent: &str) -> String {
    let lines = statements.join(";\n");
    lines.lines().map(|line| format!("{indent}{line}")).collect::<Vec<_>>().join("\n")
}

/// An `inline` that runs these statements, in as many parts as SPIN needs.
fn inline(names: &mut Names, name: &str, parameter: &str, statements: &[String]) -> String {
    let (mut parts, mut bytes) = (vec![Vec::new()], 0);
    for statement in statements {
        bytes += statement.len();
        if bytes > MOST_BYTES || parts[parts.len() - 1].len() == MOST_STATEMENTS {
            bytes = statement.len();
            parts.push(Vec::new());
        }
        parts.last_mut().expect("there is a part").push(statement.clone());
    }
    let write = |name: &str, part: &[String]| match part {
        [] => format!("inline {name}({parameter}) {{ skip }}\n"),
        _ => format!(
            "inline {name}({parameter}) {{\n  d_step {{\n{}\n  }}\n}}\n",
            sequence(part, "    ")
        ),
    };
    if let [only] = &parts[..] {
        return write(name, only);
    }
    let own: Vec<_> = parts.iter().map(|_| names.fresh(name)).collect();
    let calls: Vec<_> = own.iter().map(|it| format!("{it}({parameter})")).collect();
    let parts: String = own.iter().zip(&parts).map(|(name, part)| write(name, part)).collect();
    format!("{parts}inline {name}({parameter}) {{\n{}\n}}\n", sequence(&calls, "  "))
}
