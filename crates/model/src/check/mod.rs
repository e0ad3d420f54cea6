//! Gives a [`syntax::File`] its meaning: names, types, elaboration and well-formedness.
//!
//! Each machine becomes a [`Chart`], which the well-formedness rules judge. Each object then gets
//! its own copy, whose labels are checked with its parameters known. After an error the checker
//! goes on, and stays silent about whatever depends on the faulty part.

pub mod chart;
mod constants;
mod cycles;
mod declarations;
mod environment;
mod events;
mod expressions;
mod fold;
mod formulas;
mod functions;
mod hierarchy;
mod limits;
mod machines;
mod names;
mod objects;
mod observations;
mod options;
mod report;
mod requirements;
mod rules;
mod scenario;
mod scope;
mod statements;
pub mod symbols;
mod time;
mod types;

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::chart::Chart;
use self::constants::Memo;
use self::declarations::{Declarations, MachineId};
use self::hierarchy::Hierarchy;
pub use self::options::variations;
use self::report::{Outcome, Report};
pub use self::scenario::scenario_of_text;
use self::scope::{Meaning, Scope};
use self::types::{Ty, Typed};
use crate::arena::IdMap;
use crate::checked::scenario::Scenario;
use crate::checked::{CheckedModel, EventId, Expr, ObjectId, Type, UnknownId};
use crate::run::Message;
use crate::syntax::{self, Item};
use crate::{Diagnostic, FileId, Span};

/// What the command line adds to a file.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// New values for constants.
    pub defines: Vec<(syntax::Name, syntax::Expr)>,
    /// Names and values that override the file's options.
    pub options: Vec<(syntax::Name, syntax::Name)>,
    /// Requirements after the file's own.
    pub requirements: Vec<syntax::Check>,
    /// Scalar expressions to resolve as a requirement's conditions are.
    pub watches: Vec<syntax::Expr>,
    /// Events to resolve.
    pub deliveries: Vec<syntax::Delivery>,
    /// Sequence diagrams to resolve, whether or not a requirement names them.
    pub scenarios: Vec<syntax::Name>,
    /// Also enforce the constraints of UML that the language relaxes.
    pub strict: bool,
}

/// The outcome of [`check`].
#[derive(Clone, Debug, Default)]
pub struct Checked {
    /// Present unless a diagnostic is an error.
    pub model: Option<CheckedModel>,
    /// With a model, one for each of [`Settings::watches`].
    pub watches: Vec<(Expr, Type)>,
    /// With a model, one for each of [`Settings::deliveries`].
    pub deliveries: Vec<(ObjectId, Message)>,
    /// With a model, one for each of [`Settings::scenarios`].
    pub scenarios: Vec<Scenario>,
    /// In the order of the text, and each once however many objects share a machine.
    pub diagnostics: Vec<Diagnostic>,
}

/// Checks `file` and elaborates it into a model that is ready to run.
pub fn check(file: &syntax::File, settings: &Settings) -> Checked {
    let mut report = Report::default();
    let declarations = Declarations::of(file, &mut report);
    let Ok(hierarchy) = Hierarchy::of(&declarations, &mut report) else {
        return Checked { diagnostics: report.finish(), ..Checked::default() };
    };
    let mut checker = Checker {
        settings,
        report,
        charts: declarations.machines.map(|_| None),
        members: declarations.machines.map(|_| Arc::default()),
        stand_ins: declarations.machines.map(|_| None),
        declarations,
        hierarchy,
        model: CheckedModel::default(),
        objects: IdMap::default(),
        objects_are_ready: false,
        globals: FxHashMap::default(),
        constants: Memo::default(),
        aliases: Memo::default(),
        signatures: IdMap::default(),
        unknowns: FxHashMap::default(),
        mentions: BTreeSet::new(),
        sent: FxHashSet::default(),
        durations: time::Durations::default(),
        scope: Scope::default(),
        calls: Vec::new(),
        rehearsing: false,
        depth: 0,
        size: 0,
    };
    checker.declare(file);
    let checked = checker.elaborate_system(file);
    checker.rehearse_unused();
    checker.refuse_mixed_units();
    let diagnostics = checker.report.finish();
    if diagnostics.is_empty() { checked } else { Checked { diagnostics, ..Checked::default() } }
}

struct Checker<'a> {
    settings: &'a Settings,
    report: Report,
    declarations: Declarations<'a>,
    hierarchy: Hierarchy,
    model: CheckedModel,

    charts: IdMap<MachineId, Option<Outcome<Rc<Chart<'a>>>>>,
    /// The model's objects, then the stand-ins.
    objects: IdMap<ObjectId, objects::Entry<'a>>,
    /// Whether all have their parameters and variables, so that one may be read from outside.
    objects_are_ready: bool,
    /// The objects of each machine, and of those that extend it.
    members: IdMap<MachineId, Arc<[ObjectId]>>,
    stand_ins: IdMap<MachineId, Option<ObjectId>>,

    /// Objects and shared variables.
    globals: FxHashMap<&'a str, Meaning>,
    constants: Memo<'a, Rc<Typed>>,
    aliases: Memo<'a, Ty>,
    signatures: IdMap<EventId, Outcome<Rc<events::Signature>>>,
    unknowns: FxHashMap<&'a str, UnknownId>,
    /// By the object that is being elaborated.
    mentions: BTreeSet<EventId>,
    /// By any object.
    sent: FxHashSet<EventId>,
    durations: time::Durations,

    scope: Scope<'a>,
    /// The functions that are being inlined.
    calls: Vec<&'a syntax::Function>,
    /// Whether the code at hand never runs, so that only its names and types matter.
    rehearsing: bool,
    depth: usize,
    size: usize,
}

impl<'a> Checker<'a> {
    /// Works out all that a label may name.
    fn declare(&mut self, file: &'a syntax::File) {
        self.refuse_unknown_defines();
        self.make_objects(file);
        // Each is worked out now, so that an error in it is reported even if nothing uses it.
        for item in &file.items {
            match item {
                Item::Constant(name, _)
                    if self.declarations.constants.contains_key(name.text.as_str()) =>
                {
                    self.named_constant(&name.text, name.span).ok();
                }
                Item::Type(name, _) => drop(self.named_type(&name.text, name.span)),
                Item::Variable(variable) => {
                    let meaning = self.variable(variable, "", None);
                    self.globals.entry(&variable.name.text).or_insert(meaning);
                }
                _ => {}
            }
        }
        self.declare_events();
        for object in self.objects.ids() {
            self.rehearse(self.objects[object].is_stand_in(), |this| this.equip(object));
        }
        self.objects_are_ready = true;
    }

    fn elaborate_system(&mut self, file: &'a syntax::File) -> Checked {
        for object in self.objects.ids() {
            if !self.objects[object].is_stand_in() {
                self.elaborate_object(object);
            }
        }
        self.require_objects(file);
        self.environment(file);
        let settings = self.settings;
        let (mut checks, mut options) = (Vec::new(), Vec::new());
        for item in &file.items {
            match item {
                Item::Check(check) => checks.push(check),
                Item::Option(name, value) => options.push((name, value)),
                _ => {}
            }
        }
        for (name, value) in
            options.into_iter().chain(settings.options.iter().map(|(name, value)| (name, value)))
        {
            options::set(&mut self.model.options, name, value, &mut self.report).ok();
        }
        let requirements = checks
            .into_iter()
            .chain(&settings.requirements)
            .flat_map(|check| self.requirement(check));
        self.model.requirements = requirements.flatten().collect();
        let watches = settings.watches.iter().flat_map(|watch| self.watch(watch)).collect();
        let deliveries =
            settings.deliveries.iter().flat_map(|delivery| self.delivery(delivery)).collect();
        let scenarios =
            settings.scenarios.iter().flat_map(|name| self.scenario_by_itself(name)).collect();
        Checked {
            model: Some(self.take_model()),
            watches,
            deliveries,
            scenarios,
            diagnostics: Vec::new(),
        }
    }

    fn require_objects(&mut self, file: &syntax::File) {
        let failed = self.globals.values().any(|meaning| matches!(meaning, Meaning::Failed));
        if !self.model.objects.is_empty() || failed {
            return;
        }
        match file.machines().last() {
            Some(syntax::Machine { name, .. }) => {
                let hint =
                    format!("make one, with its arguments: `object first = {}(…)`", name.text);
                self.report.error(name.span, "the model has no object to check", hint)
            }
            None => {
                let hint = "start with `machine Door { … }`, or `import` a diagram";
                self.report.error(
                    Span::new(FileId(0), 0..0),
                    "the model has no machine to check",
                    hint,
                )
            }
        };
    }

    /// The finished model. The variables of stand-ins stay behind, with the others, for rehearsals.
    fn take_model(&mut self) -> CheckedModel {
        let rest =
            CheckedModel { variables: self.model.variables.clone(), ..CheckedModel::default() };
        let mut model = std::mem::replace(&mut self.model, rest);
        let is_real = |owner: ObjectId| !self.objects[owner].is_stand_in();
        model.variables =
            model.variables.values().filter(|it| it.owner.is_none_or(is_real)).cloned().collect();
        model
    }

    /// Checks the names and types in machines with no object, and in functions that nothing calls.
    fn rehearse_unused(&mut self) {
        let mut functions: Vec<functions::Callee> =
            self.declarations.functions.values().map(|&it| (it, None)).collect();
        let mut seen = FxHashSet::default();
        for object in self.objects.ids() {
            let chart = self.objects[object].chart.clone();
            for (id, instance) in
                chart.instances.iter().filter(|(_, it)| seen.insert(&it.machine.text))
            {
                functions.extend(
                    instance.functions.values().map(|&it| (it, Some((object, chart.site_of(id))))),
                );
            }
            if self.objects[object].is_stand_in() {
                self.rehearse(true, |this| this.elaborate_object(object));
            }
        }
        functions.sort_by_key(|(function, _)| function.name.span);
        for callee in functions {
            let in_stand_in =
                callee.1.is_some_and(|(object, _)| self.objects[object].is_stand_in());
            self.rehearse(in_stand_in, |this| this.rehearse_function(callee));
        }
    }
}
