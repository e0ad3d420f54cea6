//! Tests that run the real program.

mod automata;
mod browser;
mod checkers;
mod checkpoint;
mod cluster;
mod draw;
mod examples;
mod explain;
mod export;
mod folders;
mod formats;
mod implementations;
mod input;
mod interface;
mod limits;
mod lock_step;
mod lsp;
#[cfg(unix)]
mod manual;
mod monitor;
mod program;
mod report;
mod requirements;
mod round_trip;
mod scenario_automata;
mod scenarios;
mod schemas;
mod selection;
mod serve;
mod shell;
mod simulate;
mod stored;
mod suite;
mod suites;
mod tchecker;
mod validate;
