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
//! is [`Verdict::Invalid`], and so does a bug in this crate.

#![forbid(unsafe_code)]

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
mod render;
mod report;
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
pub use options::{AfterError, Engine, Monitor, Options, Progress};
pub use render::{Format, Reporter};
pub use report::{
    Answers, Assumption, Cause, CheckResult, ClusterSearch, Diagnostic, Diagram, DiagramKind,
    Difference, Fired, Growth, Location, Reduction, Related, Relation, Remark, Report, Search,
    Severity, Sides, Size, Status, Step, Stopped, Time, Trace, Validation, Value, Verdict,
};
pub use show::{Image, ImageFormat, Motif, draw};
pub use simulate::{End, Outcome, Script, Session, Simulation, Simulator};
pub use suite::{Cover, Suite, SuiteFormat, Uncovered, tests};
pub use validate::validate;
pub use workbench::Workbench;
