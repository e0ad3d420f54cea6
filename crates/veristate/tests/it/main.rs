//! Tests that run the real program.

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
mod round_trip;
mod selection;
mod serve;
mod shell;
mod simulate;
