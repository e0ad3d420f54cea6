//! Maude: the system is a configuration of objects, and each command a rewrite rule.
//!
//! Where a requirement speaks of steps or of runs, a rule leads to `step(who, happened, state)`. One
//! module then forgets the first two, and so has the model's states; another notes them.

mod diagram;
mod requirements;
mod rules;

use std::collections::BTreeSet;

use veristate_ir::SlotId;
use veristate_ir::commands::Command;
use veristate_model::arena::IdMap;
use veristate_model::checked::{ObjectId, Operator, Value};
use veristate_model::map::{Datum, Entry, MapBack, Meaning};
use veristate_model::syntax::File;
use veristate_model::{Sources, Span};

use self::requirements::Requirements;
use crate::frame::Frame;
use crate::lines::{Lines, wrapped};
use crate::names::Names;
use crate::printer::{Printer, Syntax};
use crate::vocabulary::{Sort, Symbols, Vocabulary};
use crate::{Refusal, Source, Translation, words};

/// The words of Maude, and of the modules that are imported.
const PRELUDE: &str = "mod endm fmod endfm is sort sorts subsort subsorts op ops var vars eq ceq cq rl crl \
    mb cmb if then else fi in to such that with load protecting including extending pr inc ex assoc comm id \
    ctor owise frozen label metadata print nonexec s sd quo rem abs min max gcd lcm divides modExp xor and \
    or not implies true false and-then or-else True False O U R W none nil deadlock unlabeled \
    counterexample modelCheck string qid char ascii length substr find rfind notFound upperCase lowerCase \
    Infinity NaN Bool Nat Int NzNat NzInt Zero String Char Qid FindResult State Prop Formula Object Oid \
    Cid Msg Attribute AttributeSet Configuration Portal Transition TransitionList RuleName \
    ModelCheckResult";

const KEYWORDS: &str = "System Check Choices Happened init begin violation step stayed has-stayed stay last nothing \
    when moved turn pick picks no-pick shared Shared range assertion livelock queue-overflow stuck-choice \
    REST SYSTEM NUMBER WHO TURN HAPPENED BEFORE FLAG PROP CHECK";

const SYNTAX: Syntax = Syntax {
    truths: ["false", "true"],
    not: "not ",
    and: "and",
    or: "or",
    operator: |operator| match operator {
        Operator::Divide => "quo",
        Operator::Remainder => "rem",
        Operator::NotEqual => "=/=",
        other => other.symbol(),
    },
    select: |cases, otherwise| {
        let nest =
            |rest, (test, then): &(String, String)| format!("if {test} then {then} else {rest} fi");
        cases.iter().rev().fold(otherwise.to_owned(), nest)
    },
    is_untyped: false,
};

struct Writer<'a> {
    frame: Frame<'a>,
    /// It calls a slot by the variable that is bound to its value.
    printer: Printer<'a>,
    attributes: IdMap<SlotId, String>,
    objects: Vec<Object>,
    module: String,
    /// `None` if `init` is a start state before the initial ones.
    initial: Option<Vec<Value>>,
    map: MapBack,
}

struct Object {
    /// `None` for the one that holds the shared variables.
    id: Option<ObjectId>,
    name: String,
    class: String,
    /// The variable for the attributes that a rule does not name.
    rest: String,
}

/// `file` is what the model was checked from.
///
/// # Errors
/// If the model has time, or a step that is no command.
pub fn maude(source: Source, file: &File) -> Result<Translation, Refusal> {
    let mut frame = Frame::untimed(source, "Maude")?;
    let commands = frame.enumerable_commands()?;
    let initial = frame.initial_state(&commands);
    let start = if initial.is_some() { Vec::new() } else { commands.start };
    let commands: Vec<_> = start.into_iter().chain(commands.steps).collect();
    let mut writer = Writer::new(frame, initial);
    let requirements = Requirements::new(&mut writer);
    let mut body = Lines::default();
    diagram::write(file, &writer.module, &mut body);
    writer.behavior(&commands, &requirements, &mut body);

    let mut header = header(source.sources, source.span);
    header.extend([
        "A search for a check, `always` or `never` looks for a state that breaks it, and one for"
            .to_owned(),
        "`reachable` for one that shows it; `show path N .` then gives the run to state N. The"
            .to_owned(),
        "formula of `E[]` denies it, so its counterexample is the run sought. The first search"
            .to_owned(),
        "counts the model's states, one for each kind of violation, and `init` if it is none."
            .to_owned(),
    ]);
    header.extend(writer.frame.untimed_omissions());
    let map = writer.map.lines(source.model);
    let text =
        format!("{}\nload model-checker\n\n{}\n{}", remarks(&header), body.finish(), remarks(&map));
    Ok(writer.frame.finish(text, writer.map))
}

/// The diagrams alone, which need not be well-formed. `span` lies in their file. `None` if
/// there is none to write, as when a machine contains itself.
pub fn maude_diagrams(file: &File, sources: &Sources, span: Span) -> Option<String> {
    veristate_model::chart::charts(file).first()?;
    let mut header = header(sources, span);
    header.push(
        "Left out: the behaviour and the requirements, as the model is ill-formed.".to_owned(),
    );
    let mut out = Lines::default();
    out.line(remarks(&header));
    out.gap();
    diagram::write(file, &module_name(sources, span), &mut out);
    Some(out.finish())
}

fn header(sources: &Sources, span: Span) -> Vec<String> {
    let command = format!("  maude -batch {}.maude < /dev/null", words::stem(sources, span));
    vec![words::title(sources, span, "Maude"), String::new(), command, String::new()]
}

/// The start of each module's name.
fn module_name(sources: &Sources, span: Span) -> String {
    Names::new("", '-').fresh(&words::stem(sources, span)).to_uppercase()
}

fn remarks(lines: &[String]) -> String {
    lines.iter().map(|line| format!("--- {line}").trim_end().to_owned() + "\n").collect()
}

impl<'a> Writer<'a> {
    fn new(mut frame: Frame<'a>, initial: Option<Vec<Value>>) -> Self {
        let names = Names::new(&format!("{PRELUDE} {KEYWORDS}"), '-');
        let mut vocabulary = Vocabulary::new(&frame, names, Symbols::Distinct);
        let mut map = vocabulary.map(&frame, false);
        map.entries.push(Entry::Check {
            name: diagram::TEST.to_owned(),
            check: "orthogonality".to_owned(),
        });
        if initial.is_none() {
            let (variable, value) = ("init".to_owned(), Datum::Number(1));
            map.entries.push(Entry::When { variable, value, meaning: Meaning::Start });
        }
        let names = &mut vocabulary.names;
        let variables = vocabulary.slots.map(|it| names.fresh(&it.to_uppercase()));
        let attributes = std::mem::replace(&mut vocabulary.slots, variables);
        for domain in vocabulary.domains.values_mut() {
            domain.title = names.fresh(&format!("{} Value", domain.title));
        }
        let mut objects: Vec<Object> = Vec::new();
        for (id, object) in frame.model.objects.iter() {
            let is_alike = |it: &&Object| {
                it.id.is_some_and(|it| frame.model.objects[it].machine == object.machine)
            };
            let class = objects.iter().find(is_alike).map(|it| it.class.clone());
            let class = class.unwrap_or_else(|| names.fresh(&object.machine));
            let name = match names.is_free(&object.name) {
                true => names.fresh(&object.name),
                false => names.fresh(&format!("the {}", object.name)),
            };
            let rest = names.fresh(&object.name.to_uppercase());
            objects.push(Object { id: Some(id), name, class, rest });
        }
        if frame.stored().iter().any(|&it| frame.program.slots[it].owner.is_none()) {
            let (name, class) = ("shared".to_owned(), "Shared".to_owned());
            objects.push(Object { id: None, name, class, rest: names.fresh("SHARED") });
        }
        let mut printer = Printer::new(&SYNTAX, vocabulary);
        printer.entitle(frame.has_step(), "HAS STEP");
        printer.entitle(frame.is_unfinished(), "IS BLOCKED");
        printer.brackets_sums = true;
        printer.prefix = "VALUE".to_owned();
        printer.annotation = |vocabulary, sort| format!(":{}", sort_name(vocabulary, sort));
        let module = module_name(frame.sources, frame.span);
        Self { frame, printer, attributes, objects, module, initial, map }
    }

    fn fresh(&mut self, wanted: &str) -> String {
        self.printer.vocabulary.names.fresh(wanted)
    }

    fn behavior(&mut self, commands: &[Command], requirements: &Requirements, out: &mut Lines) {
        let failures = commands.iter().filter_map(|it| it.outcome.as_ref().err());
        let checks: BTreeSet<_> = failures.map(|it| it.check()).collect();
        for check in &checks {
            let (variable, value) = ("violation".to_owned(), Datum::Symbol((*check).into()));
            let meaning = Meaning::Violation(Some((*check).to_owned()));
            self.map.entries.push(Entry::When { variable, value, meaning });
            self.map
                .entries
                .push(Entry::Check { name: (*check).to_owned(), check: (*check).to_owned() });
        }
        let choices: BTreeSet<_> = commands.iter().flat_map(|it| it.choices.clone()).collect();
        for choice in choices {
            let name = format!("PICK{}:Int", choice.ordinal + 1);
            let is_taken = self.printer.choices.values().any(|it| *it == name);
            let name =
                if is_taken { name.replace(':', &format!("-OF-{}:", choice.count)) } else { name };
            self.printer.choices.insert(choice, name);
        }
        out.gap();
        out.line(format!("mod {}-RULES is", self.module));
        out.indented(|out| {
            self.signature(&checks, out);
            out.gap();
            out.lines(self.step_signature(requirements));
            out.gap();
            self.variables(out);
            if let Some(initial) = &self.initial {
                let value = |slot: SlotId| {
                    Some(
                        self.printer
                            .constant(initial[slot.0 as usize], self.printer.vocabulary.sorts[slot])
                            .0,
                    )
                };
                out.gap();
                out.line(format!("eq init =\n    {} .", self.configuration(value, false)));
            }
            for command in commands {
                out.gap();
                out.line(self.rule(command, requirements));
            }
            self.searches_on_states(requirements, out);
        });
        out.line("endm");
        self.commands(requirements, out);
    }

    fn signature(&self, checks: &BTreeSet<&str>, out: &mut Lines) {
        let vocabulary = &self.printer.vocabulary;
        let constants = |names: Vec<&str>, sort: &str| match names[..] {
            [] => None,
            [only] => Some(format!("op {only} : -> {sort} [ctor] .")),
            _ => Some(format!("ops {} : -> {sort} [ctor] .", wrapped(names, " ", "    "))),
        };
        out.line("protecting INT .\nincluding CONFIGURATION .\nincluding SATISFACTION .\n");
        out.gap();
        out.line("sorts System Check .\nsubsort System < State .\nop {_} : Configuration -> System [ctor] .");
        out.line("op violation : Check -> System [ctor] .\nop init : -> System .");
        out.lines(constants(checks.iter().copied().collect(), "Check"));
        out.gap();
        for domain in vocabulary.domains.values() {
            out.line(format!("sort {} .", domain.title));
            out.lines(constants(
                domain.symbols.iter().map(String::as_str).collect(),
                &domain.title,
            ));
        }
        out.gap();
        let classes: BTreeSet<_> = self.objects.iter().map(|it| it.class.as_str()).collect();
        out.lines(constants(self.objects.iter().map(|it| it.name.as_str()).collect(), "Oid"));
        out.lines(constants(classes.into_iter().collect(), "Cid"));
        for slot in self.frame.stored() {
            let sort = sort_name(vocabulary, vocabulary.sorts[slot]);
            out.line(format!(
                "op {} :_ : {sort} -> Attribute [ctor gather (&)] .",
                self.attributes[slot]
            ));
        }
        if !self.printer.choices.is_empty() {
            out.gap();
            out.line(
                "--- To match `picks(N)` is to choose a number below N.\nsort Choices .\n\
                 op pick : Int -> Choices [ctor] .\nop no-pick : -> Choices [ctor] .\n\
                 op _;_ : Choices Choices -> Choices [ctor assoc comm id: no-pick] .\n\
                 op picks : Nat -> Choices [memo] .\neq picks(0) = no-pick .\n\
                 eq picks(s NUMBER:Nat) = pick(NUMBER:Nat) ; picks(NUMBER:Nat) .",
            );
        }
    }

    /// No module sees those of another.
    fn variables(&self, out: &mut Lines) {
        let vocabulary = &self.printer.vocabulary;
        let slots = self.frame.stored().into_iter().chain(self.frame.observed());
        let values = slots
            .map(|it| (vocabulary.slots[it].as_str(), sort_name(vocabulary, vocabulary.sorts[it])));
        let rests = self.objects.iter().map(|it| (it.rest.as_str(), "AttributeSet"));
        let mut sorts: Vec<(&str, Vec<&str>)> = vec![("Configuration", vec!["REST"])];
        for (name, sort) in rests.chain(values) {
            match sorts.iter_mut().find(|it| it.0 == sort) {
                Some((_, names)) => names.push(name),
                None => sorts.push((sort, vec![name])),
            }
        }
        for (sort, names) in sorts {
            let plural = if names.len() > 1 { "s" } else { "" };
            out.line(format!("var{plural} {} : {sort} .", wrapped(names, " ", "    ")));
        }
    }
}

fn sort_name(vocabulary: &Vocabulary, sort: Sort) -> &str {
    match sort {
        Sort::Truth => "Bool",
        Sort::Number => "Int",
        Sort::Symbol(domain) => &vocabulary.domains[domain].title,
    }
}
