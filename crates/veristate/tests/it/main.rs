//! Tests that run the real program.

mod automata;
mod browser;
mod checkpoint;
mod cluster;
mod draw;
mod examples;
mod explain;
mod export;
mod folders;
mod formats;
mod input;
mod limits;
#[cfg(unix)]
mod manual;
mod program;
mod report;
mod requirements;
mod round_trip;
mod scenario_automata;
mod scenarios;
mod selection;
mod serve;
mod shell;
mod simulate;
