//! `veristate simulate`.

use std::io;

use veristate::{Format, Script, Session, Simulator, Verdict};

use crate::arguments::{SimulateArguments, SimulateFormat};
use crate::output;

const HELP: &str =
    "Type the number of a step to take it, `u` to undo, `t` for the run so far, or `q` to quit.\n";

pub fn run(arguments: SimulateArguments) -> io::Result<Verdict> {
    let SimulateArguments { file, send, all, watch, replay, result, engine, format, reading } =
        arguments;
    let as_json = format == SimulateFormat::Json;
    let by_hand = send.is_empty() && !all && !as_json;
    let mut options = reading.into_options();
    options.engine = engine.into();
    let mut script = Script::default();
    (script.send, script.watch, script.all) = (send, watch, all);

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
    output::print(&format!("{HELP}\n{session}> "))?;
    for line in io::stdin().lines() {
        let answer = match line?.trim().to_lowercase().as_str() {
            "q" | "quit" | "exit" => return Ok(()),
            "" => session.to_string(),
            "u" | "undo" if session.undo() => session.to_string(),
            "u" | "undo" => "This is the start.\n".to_owned(),
            "t" | "trace" => {
                session.trace().map_or("No step has been taken.\n".to_owned(), |it| it.to_string())
            }
            other => match other.parse::<usize>() {
                Ok(number) if session.take(number.wrapping_sub(1)) => session.to_string(),
                Ok(number) => format!("There is no step {number}.\n"),
                Err(_) => HELP.to_owned(),
            },
        };
        output::print(&format!("\n{answer}> "))?;
    }
    output::print("\n")
}
