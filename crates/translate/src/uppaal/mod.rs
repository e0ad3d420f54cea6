//! Uppaal: a template for each automaton, and the requirements as queries.
//!
//! No guard of Uppaal can read a location, so a variable also holds the state of each region. A step
//! that holds time still sends on the urgent channel `go`. A violation leads to a committed location
//! with no way out, which stops the whole network.

mod clocks;
mod code;
mod declarations;
mod observers;
mod queries;
mod queues;
mod steps;
mod template;
mod titles;

use veristate_ir::QueueId;
use veristate_ir::commands::{Command, Commands};
use veristate_model::Diagnostic;
use veristate_model::arena::IdMap;
use veristate_model::checked::Value;
use veristate_model::map::{MapBack, Meaning};

use self::clocks::Clocks;
use self::code::{Functions, SYNTAX};
use self::queues::Array;
use self::template::Template;
use crate::automata::{Actor, MOST_EDGES, TooLarge, automata};
use crate::frame::Frame;
use crate::lines::{Lines, wrapped};
use crate::names::Names;
use crate::printer::Printer;
use crate::vocabulary::{Symbols, Vocabulary};
use crate::{Refusal, Source, Translation, xml};

/// Uppaal's keywords and built-in names, and then our own.
const KEYWORDS: &str = "after_update and assert assign before_update bool bounds branchpoint break \
    broadcast case chan clock commit committed const continue control deadlock default do double \
    dynamic else enum exists exit false for forall foreach gantt guard hybrid if imply import inf \
    init int invariant IO loadStrategy location max maxE maxPr meta min minE minPr not numOf or Pr \
    priority probability process progress query rate return saveStrategy scalar select simulate \
    spawn state strategy string struct sum sup switch sync system trans true typedef under urgent \
    void while xor abs fabs fmod fma fmax fmin fdim exp ln log pow sqrt sin cos tan ceil floor trunc \
    round fint random int8_t uint8_t int16_t uint16_t int32_t \
    go step begin status ok rest resting starting_up starting placing started violation assertion \
    range livelock queue_overflow stuck_choice forget_last_step Start Rest watching watch stopwatch \
    armed held place entry";

/// Uppaal computes with 32 bits, and keeps one of them beside each bound of a clock.
const RANGE: (Value, Value) = (-(i32::MAX as Value), i32::MAX as Value);
const LONGEST_TIME: Value = (i32::MAX >> 1) as Value - 1;

const DOCTYPE: &str = "<!DOCTYPE nta PUBLIC '-//Uppaal Team//DTD Flat System 1.1//EN' \
    'http://www.it.uu.se/research/group/darts/uppaal/flat-1_2.dtd'>";

struct Writer<'a> {
    frame: Frame<'a>,
    printer: Printer<'a>,
    arrays: IdMap<QueueId, Array>,
    clocks: Clocks,
    /// The template `Start` picks an initial state.
    has_start: bool,
    /// The template `Rest` clears what the last step did, where nothing has to happen.
    has_rest: bool,
    /// Every step is broadcast.
    has_observers: bool,
    /// The checks that a step can break.
    violations: Vec<&'static str>,
    /// Those that the queries and observers call.
    functions: Functions,
    templates: Vec<Template>,
    map: MapBack,
}

/// # Errors
/// If the model has a step that is no command, too many edges, or numbers too large for Uppaal.
pub fn uppaal(source: Source) -> Result<Translation, Refusal> {
    let mut frame = Frame::new(source, "Uppaal")?;
    let commands = frame.enumerable_commands()?;
    let all_terms = commands.start.iter().chain(&commands.steps).flat_map(Command::terms);
    let answers = frame.predicates.conditions.values().flat_map(|it| [it.holds, it.fails]);
    frame.check_range(all_terms.chain(answers), RANGE)?;
    check_times(&frame)?;
    let automata = automata(frame.model, &frame.program, &commands, &mut frame.terms)
        .map_err(|TooLarge(actor)| too_large(source, actor))?;

    let mut names = Names::new(KEYWORDS, '_');
    let titles = titles::of(&frame, &automata, &mut names);
    let mut writer = Writer::new(frame, names, &commands);
    for (automaton, titles) in automata.iter().zip(titles) {
        writer.add_automaton(automaton, titles);
    }
    if writer.has_start {
        writer.add_start(&commands.start);
    }
    let queries = writer.queries();
    let text = writer.text(&commands, &queries);
    Ok(writer.frame.finish(text, writer.map))
}

fn too_large(source: Source, actor: Actor) -> Refusal {
    let name = titles::of_actor(source.model, actor);
    let message = format!("the template of `{name}` would pass its limit of {MOST_EDGES} edges");
    let hint = "try `--option regions=ordered`, or split the machine into several objects";
    Box::new(Diagnostic::error(source.span, message).with_hint(hint))
}

fn check_times(frame: &Frame) -> Result<(), Refusal> {
    let (model, program) = (frame.model, &frame.program);
    let of_timers = program.timers.values().map(|timer| {
        (program.range_of(timer.high).1, model.objects[program.clocks[timer.clock].owner].span)
    });
    let of_requirements =
        model.requirements.values().filter_map(|it| Some((it.property.bound()?, it.span)));
    let Some((time, span)) = of_timers.chain(of_requirements).find(|it| it.0 > LONGEST_TIME) else {
        return Ok(());
    };
    let message =
        format!("a time of {time} here passes the greatest bound of Uppaal, {LONGEST_TIME}");
    Err(Box::new(Diagnostic::error(span, message).with_hint("count time in a longer unit")))
}

impl<'a> Writer<'a> {
    fn new(mut frame: Frame<'a>, names: Names, commands: &Commands) -> Self {
        let mut vocabulary = Vocabulary::new(&frame, names, Symbols::Shared);
        let arrays = queues::arrays(&frame, &mut vocabulary);
        let mut properties = frame.model.requirements.values().map(|it| &it.property);
        Self {
            arrays,
            clocks: Clocks::new(&frame, &mut vocabulary.names),
            has_start: frame.initial_state(commands).is_none(),
            has_rest: queries::needs_rest(&mut frame),
            has_observers: properties.any(observers::is_needed),
            violations: Command::checks_broken_by(commands.start.iter().chain(&commands.steps)),
            functions: Functions::default(),
            templates: Vec::new(),
            map: vocabulary.map(&frame, true),
            printer: Printer::new(&SYNTAX, vocabulary),
            frame,
        }
    }

    /// The values of `status`, from 0 on. There is no such variable if it would always be `ok`.
    fn statuses(&self) -> Vec<(&'static str, Option<Meaning>)> {
        let broken =
            self.violations.iter().map(|&it| (it, Some(Meaning::Violation(Some(it.to_owned())))));
        let extra = (self.has_rest.then_some(("resting", None)).into_iter())
            .chain(self.has_start.then_some(("starting_up", Some(Meaning::Start))))
            .chain(broken);
        let all: Vec<_> = [("ok", None)].into_iter().chain(extra).collect();
        if all.len() > 1 { all } else { Vec::new() }
    }

    fn text(&mut self, commands: &Commands, queries: &[queries::Query]) -> String {
        let mut declarations = Lines::default();
        declarations.lines(self.header().iter().map(|line| format!("// {line}")));
        self.declare(commands, &mut declarations);
        declarations.gap();
        declarations
            .lines(self.map.lines(self.frame.model).iter().map(|line| format!("// {line}")));

        let mut out = Lines::default();
        out.lines([r#"<?xml version="1.0" encoding="utf-8"?>"#, DOCTYPE, "<nta>"]);
        out.line(format!("<declaration>{}</declaration>", xml::content(&declarations.finish())));
        let mut first_id = 0;
        for template in &self.templates {
            template.write(first_id, &mut out);
            first_id += template.locations.len();
        }
        let names = self.templates.iter().map(|it| &it.name);
        out.line(format!("<system>system {};</system>", wrapped(names, ", ", "  ")));
        out.line("<queries>");
        out.indented(|out| queries.iter().for_each(|query| query.write(out)));
        out.lines(["</queries>", "</nta>"]);
        out.finish()
    }

    fn header(&self) -> Vec<String> {
        let mut lines = vec![
            self.frame.title("Uppaal"),
            String::new(),
            format!("  verifyta {}.xml", self.frame.stem()),
            String::new(),
            "An edge is one whole step of one object. Uppaal has no fairness, and counts runs in which".into(),
            "time stands still. So if it finds a query of liveness false, or `E[]` true, the run that".into(),
            "it gives may be one that the model does not count.".into(),
        ];
        if self.frame.model.has_units {
            lines.push("Time is in milliseconds.".to_owned());
        }
        if !self.statuses().is_empty() {
            lines.push("A state whose `status` is not `ok` is no state of the model.".to_owned());
        }
        lines.extend(self.frame.omissions());
        lines
    }
}

/// The value of `status` after a violation of the check.
fn status(check: &str) -> String {
    check.replace('-', "_")
}
