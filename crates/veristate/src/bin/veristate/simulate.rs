//! `veristate simulate`.

use std::io;
use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use veristate::{Format, Script, Session, Simulator, Verdict};

use crate::arguments::{EngineName, Reading, TextOrJson};
use crate::output;

const HELP: &str =
    "Type the number of a step to take it, `u` to undo, `t` for the run so far, or `q` to quit.\n";
const HELP_WITH_TIME: &str =
    "`w` waits for the next timer, and `w 5` or `w 2s` lets that much time pass.\n";

#[derive(Args)]
pub struct SimulateArguments {
    /// A model, or a file with a diagram
    file: PathBuf,
    #[command(flatten)]
    cues: Cues,
    /// Follow every possible run, and list each distinct outcome once
    #[arg(long)]
    all: bool,
    /// Show the value of an expression at each step
    #[arg(long, value_name = "EXPR")]
    watch: Vec<String>,
    /// Take the steps of a trace that `check --format json` saved
    #[arg(long, value_name = "REPORT.json", conflicts_with_all = ["send", "wait", "all", "engine"])]
    replay: Option<PathBuf>,
    /// The id or subject of the result to replay [default: the first error]
    #[arg(long, value_name = "ID", requires = "replay")]
    result: Option<String>,
    /// Who makes the successors of a state in an unattended run
    #[arg(long, value_enum, default_value_t)]
    engine: EngineName,
    /// How to write the outcomes
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    #[command(flatten)]
    reading: Reading,
}

/// `--send` and `--wait`, whose order among each other matters.
struct Cues {
    send: Vec<String>,
    wait: Vec<(usize, String)>,
}

impl Args for Cues {
    fn augment_args(command: Command) -> Command {
        let cue = |name: &'static str| Arg::new(name).long(name).action(ArgAction::Append);
        let send = "Send an event once the system is at rest, such as coin, take(2) or door.kick";
        let wait = "Let time pass before the next --send or the end, such as 5 or 2s";
        command
            .arg(cue("send").value_name("EVENT").help(send))
            .arg(cue("wait").value_name("TIME").help(wait))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Cues {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let values = |name| matches.get_many::<String>(name).into_iter().flatten().cloned();
        let places = |name| matches.indices_of(name).into_iter().flatten();
        let sent_before = |place| places("send").filter(|&each| each < place).count();
        let wait = places("wait").map(sent_before).zip(values("wait")).collect();
        Ok(Self { send: values("send").collect(), wait })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|cues| *self = cues)
    }
}

pub fn run(arguments: SimulateArguments) -> io::Result<Verdict> {
    let SimulateArguments { file, cues, all, watch, replay, result, engine, format, reading } =
        arguments;
    let as_json = format == TextOrJson::Json;
    let by_hand = cues.send.is_empty() && cues.wait.is_empty() && !all && !as_json;
    let mut options = reading.into_options();
    options.engine = engine.into();
    let mut script = Script::default();
    (script.send, script.wait, script.watch, script.all) = (cues.send, cues.wait, watch, all);

    let simulation = match replay {
        Some(saved) => Simulator::replay(&file, saved, result.as_deref(), &options, &script),
        None => match Simulator::open(&file, &options, &script) {
            Ok(simulator) if by_hand => {
                return converse(simulator.session()).map(|()| Verdict::Pass);
            }
            opened => opened.and_then(|simulator| simulator.run()),
        },
    };
    match simulation {
        Ok(simulation) => {
            output::print(&if as_json { simulation.to_json() } else { simulation.to_string() })?;
            Ok(simulation.verdict)
        }
        Err(report) => output::refuse(&report, if as_json { Format::Json } else { Format::Text }),
    }
}

fn converse(mut session: Session) -> io::Result<()> {
    let help = [HELP, if session.has_time() { HELP_WITH_TIME } else { "" }].concat();
    output::print(&format!("{help}\n{session}> "))?;
    for line in io::stdin().lines() {
        let answer = match line?.trim().to_lowercase().as_str() {
            "q" | "quit" | "exit" => return Ok(()),
            "" => session.to_string(),
            "u" | "undo" if session.undo() => session.to_string(),
            "u" | "undo" => "This is the start.\n".to_owned(),
            "t" | "trace" => {
                session.trace().map_or("No step has been taken.\n".to_owned(), |it| it.to_string())
            }
            "w" | "wait" => wait(&mut session, None),
            other if let Some(("w" | "wait", length)) = other.split_once(' ') => {
                wait(&mut session, Some(length.trim()))
            }
            other => match other.parse::<usize>() {
                Ok(number) if session.take(number.wrapping_sub(1)) => session.to_string(),
                Ok(number) => format!("There is no step {number}.\n"),
                Err(_) => help.clone(),
            },
        };
        output::print(&format!("\n{answer}> "))?;
    }
    output::print("\n")
}

fn wait(session: &mut Session, length: Option<&str>) -> String {
    match session.wait(length) {
        Ok(()) => session.to_string(),
        Err(remark) => match &remark.hint {
            Some(hint) => format!("{remark}: {hint}\n"),
            None => format!("{remark}\n"),
        },
    }
}
