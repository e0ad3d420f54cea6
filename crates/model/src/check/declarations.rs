//! The names that a file declares at its top level.
//!
//! Values, types, events, functions and scenarios each have names of their own, so an object may
//! be named as its machine.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::report::{Outcome, Report};
use super::scenario::Diagrams;
use crate::arena::IdMap;
use crate::checked::{Enumeration, EventId, Value};
use crate::syntax::{self, Item, Name};
use crate::{Diagnostic, Span};

crate::id!(MachineId);

#[derive(Clone)]
pub(super) enum NamedType<'a> {
    Alias(&'a syntax::Type),
    Enum(Arc<Enumeration>),
    Machine(MachineId),
}

#[derive(Default)]
pub(super) struct Declarations<'a> {
    pub constants: FxHashMap<&'a str, &'a syntax::Expr>,
    /// Constants, shared variables and objects.
    pub values: FxHashSet<&'a str>,
    /// Several enums may share a literal.
    pub literals: FxHashMap<&'a str, Vec<(Arc<Enumeration>, Value)>>,
    pub types: FxHashMap<&'a str, NamedType<'a>>,
    pub functions: FxHashMap<&'a str, &'a syntax::Function>,
    pub scenarios: Diagrams<'a>,
    pub event_ids: FxHashMap<&'a str, EventId>,
    pub events: IdMap<EventId, DeclaredEvent<'a>>,
    pub machines: IdMap<MachineId, &'a syntax::Machine>,
}

#[derive(Clone, Copy)]
pub(super) struct DeclaredEvent<'a> {
    pub syntax: &'a syntax::Event,
    pub is_operation: bool,
}

/// Tells whether each name is the first of its spelling, and reports it if not.
#[derive(Default)]
pub(super) struct Distinct<'a>(FxHashMap<&'a str, Span>);

impl<'a> Distinct<'a> {
    pub fn admits(&mut self, name: &'a Name, report: &mut Report) -> bool {
        if let Some(&first) = self.0.get(name.text.as_str()) {
            report.declared_twice(&name.text, name.span, first);
            return false;
        }
        self.0.insert(&name.text, name.span);
        true
    }

    pub fn require(names: impl IntoIterator<Item = &'a Name>, report: &mut Report) {
        let mut distinct = Self::default();
        for name in names {
            distinct.admits(name, report);
        }
    }
}

impl<'a> Declarations<'a> {
    pub fn of(file: &'a syntax::File, report: &mut Report) -> Self {
        let mut this = Self::default();
        let mut namespaces: FxHashMap<&str, Distinct> = FxHashMap::default();
        for item in &file.items {
            let (namespace, name) = match item {
                Item::Constant(name, _)
                | Item::Variable(syntax::Variable { name, .. })
                | Item::Object(syntax::Object { name, .. }) => ("value", name),
                Item::Type(name, _)
                | Item::Enum(name, _)
                | Item::Machine(syntax::Machine { name, .. }) => ("type", name),
                Item::Signal(event) | Item::Operation(event) => ("event", &event.name),
                Item::Function(function) => ("function", &function.name),
                Item::Scenario(name, interaction) => {
                    this.scenarios.add(name, interaction);
                    continue;
                }
                Item::Check(check) => ("requirement", &check.name),
                Item::Option(name, _) => ("option", name),
                Item::Environment(_) => continue,
                Item::Import(import) => {
                    let hint = "put it in a `.vsm` file that is read from a path";
                    report.error(import.span, "this `import` cannot be followed", hint);
                    continue;
                }
            };
            if namespaces.entry(namespace).or_default().admits(name, report) {
                this.declare(&name.text, item, report);
            }
        }
        this
    }

    fn declare(&mut self, name: &'a str, item: &'a Item, report: &mut Report) {
        match item {
            Item::Constant(_, value) => {
                self.values.insert(name);
                self.constants.insert(name, value);
            }
            Item::Variable(_) | Item::Object(_) => {
                self.values.insert(name);
            }
            Item::Type(_, ty) => {
                self.types.insert(name, NamedType::Alias(ty));
            }
            Item::Enum(Name { span, .. }, literals) if literals.is_empty() => {
                report.error(
                    *span,
                    format!("the enum `{name}` has no literals"),
                    "give it at least one",
                );
            }
            Item::Enum(_, literals) => self.declare_enum(name, literals, report),
            Item::Machine(machine) => {
                self.types.insert(name, NamedType::Machine(self.machines.push(machine)));
            }
            Item::Signal(syntax) | Item::Operation(syntax) => {
                let is_operation = matches!(item, Item::Operation(_));
                self.event_ids
                    .insert(name, self.events.push(DeclaredEvent { syntax, is_operation }));
            }
            Item::Function(function) => {
                self.functions.insert(name, function);
            }
            Item::Scenario(..)
            | Item::Check(_)
            | Item::Option(..)
            | Item::Environment(_)
            | Item::Import(_) => {}
        }
    }

    fn declare_enum(&mut self, name: &'a str, literals: &'a [Name], report: &mut Report) {
        let mut distinct = Distinct::default();
        let literals: Vec<&Name> =
            literals.iter().filter(|each| distinct.admits(each, report)).collect();
        let spellings = literals.iter().map(|literal| literal.text.clone()).collect();
        let enumeration = Arc::new(Enumeration { name: name.to_owned(), literals: spellings });
        for (value, literal) in (0..).zip(literals) {
            self.literals.entry(&literal.text).or_default().push((enumeration.clone(), value));
        }
        self.types.insert(name, NamedType::Enum(enumeration));
    }

    pub fn find_machine(&self, name: &str) -> Option<MachineId> {
        match self.types.get(name) {
            Some(NamedType::Machine(machine)) => Some(*machine),
            _ => None,
        }
    }

    pub fn machine(&self, name: &Name, report: &mut Report) -> Outcome<MachineId> {
        self.find_machine(&name.text).ok_or_else(|| {
            let error =
                Diagnostic::error(name.span, format!("there is no machine `{}`", name.text));
            let known = self.machines.values().map(|machine| machine.name.text.as_str());
            report.unknown(error, &name.text, known, "declare it, or `import` the file that has it")
        })
    }
}
