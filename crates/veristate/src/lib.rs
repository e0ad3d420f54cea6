//! A model checker for UML state machines.
//!
//! ```
//! use veristate::{Options, Verdict};
//!
//! let diagram = "
//! stateDiagram-v2
//!   [*] --> Closed
//!   Closed --> Open : push
//!   Closed --> Jammed : kick
//!   Open --> [*]
//! ";
//! let report = veristate::check_text("door.mmd", diagram, &Options::default());
//! assert_eq!(report.verdict, Verdict::Fail);
//!
//! let finding = report.findings().next().unwrap();
//! assert_eq!(finding.id, "deadlock");
//! let run = finding.trace.as_ref().unwrap();
//! assert_eq!(run.steps[0].event.as_deref(), Some("kick"));
//! println!("{report}");
//! ```
//!
//! To run a model, and to write it for another checker:
//!
//! ```
//! use veristate::{Notation, Options, Script, Simulator};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("lamp.mmd");
//! std::fs::write(&path, "stateDiagram-v2\n [*] --> Off\n Off --> On : push\n On --> Off : push")?;
//! let (options, mut script) = (Options::default(), Script::default());
//! script.send.push("push".into());
//!
//! let simulation = Simulator::open(&path, &options, &script)?.run()?;
//! assert_eq!(simulation.outcomes[0].active, ["lamp.On"]);
//!
//! let promela = veristate::export(&path, Notation::Promela, &options)?;
//! assert!(promela.text.contains("proctype"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Monitor`] follows a search, and ends it from any thread:
//!
//! ```
//! use veristate::{Options, Stopped, Verdict};
//!
//! let mut options = Options::default();
//! let monitor = options.monitor.clone();
//! std::thread::spawn(move || monitor.cancel());
//!
//! let model = "
//! signal tick
//! machine Counter {
//!   var n: 0..4000000000
//!   initial -> On
//!   state On { on tick [n < 4000000000] / n += 1 }
//! }";
//! let report = veristate::check_text("counter.vsm", model, &options);
//! assert_eq!(report.verdict, Verdict::Incomplete);
//! assert_eq!(report.search.stopped, Some(Stopped::Interrupted));
//! ```
//!
//! It reads PlantUML and Mermaid (also inside Markdown and AsciiDoc), XMI, StarUML, and its own
//! language, `.vsm`.
//!
//! | To | Use |
//! |---|---|
//! | Check a file, a text or folders | [`check_file`], [`check_text`], [`check_paths`] |
//! | Write reports as text, JSON, SARIF or JUnit | [`Reporter`] |
//! | Draw machines and runs | [`draw`] |
//! | Serve a file to a browser | [`Workbench`] |
//! | Run a model | [`Simulator`] |
//! | Write a model in another notation | [`export`] |
//! | Write a formula as a Büchi automaton | [`export_automaton`] |
//! | Check a translation against its model | [`validate`] |
//! | Hold an implementation to a model | [`tests`], [`monitor`] |
//!
//! Nothing here prints or exits. Input that cannot be understood gives a [`Report`] whose verdict
//! is [`Verdict::Invalid`], and so does a bug in this crate. That is also the error of every function
//! that can fail: its [`diagnostics`](Report::diagnostics) have the places, causes and hints.

#![forbid(unsafe_code)]
// So `pub` means public, which the test of the interface relies on.
#![warn(unreachable_pub, unnameable_types)]

mod catalogue;
mod check;
mod events;
mod export;
mod guard;
mod load;
mod lsp;
mod member;
mod monitor;
mod narrate;
mod options;
mod policy;
mod printable;
mod render;
mod report;
mod reporter;
#[cfg(test)]
mod schemas;
mod show;
mod simulate;
mod suite;
mod validate;
mod words;
mod workbench;

pub use catalogue::Check;
pub use check::{Summary, check_file, check_paths, check_text};
pub use export::{AutomatonOf, Export, Notation, export, export_automaton};
pub use lsp::language_server;
pub use member::Member;
pub use monitor::{Arrow, LogOptions, Monitoring, monitor};
pub use options::{AfterError, Engine, Monitor, Options, Progress, Script};
pub use render::Format;
pub use report::{
    Answers, Assumption, Cause, CheckResult, ClusterSearch, Diagnostic, Diagram, DiagramKind,
    Difference, Fired, Growth, Location, Reduction, Related, Relation, Remark, Report, Search,
    Severity, Sides, Size, Status, Step, Stopped, Time, Trace, Validation, Value, Verdict,
};
pub use reporter::Reporter;
pub use show::{Image, ImageFormat, Motif, draw};
pub use simulate::{End, Outcome, Session, Simulation, Simulator};
pub use suite::{Cover, Suite, SuiteFormat, Uncovered, tests};
pub use validate::validate;
pub use workbench::Workbench;
