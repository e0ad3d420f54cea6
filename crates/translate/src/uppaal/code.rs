//! Guards and updates: on the edge while they are short, and else as functions.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use veristate_ir::commands::{Term, TermId, Terms, Update};
use veristate_ir::{QueueId, SlotId};
use veristate_model::checked::Operator;

use super::Writer;
use super::queues::Traffic;
use crate::lines::wrapped;
use crate::printer::{Level, Syntax, Text};

pub const SYNTAX: Syntax = Syntax {
    truths: ["false", "true"],
    not: "!",
    and: "&&",
    or: "||",
    operator: |operator| match operator {
        Operator::Min | Operator::Max => "",
        other => other.symbol(),
    },
    select: |cases, otherwise| {
        let cases: String =
            cases.iter().map(|(test, then)| format!("{test} ? {then} : ")).collect();
        format!("({cases}{otherwise})")
    },
    is_untyped: true,
};

/// How many characters a guard or an update may have on its edge.
const LONGEST_LABEL: usize = 72;

/// The declarations of one scope. Equal functions are declared once.
#[derive(Default)]
pub struct Functions {
    text: String,
    /// The name of each, by its parameters and body.
    names: FxHashMap<String, String>,
}

/// The body of a function.
struct Body {
    /// The name and the declaration of each.
    locals: Vec<(String, String)>,
    statements: Vec<String>,
}

struct Assignment {
    slot: SlotId,
    term: TermId,
    value: String,
    /// The other slots that its value needs as they were.
    reads: BTreeSet<SlotId>,
}

impl Functions {
    pub fn add(&mut self, declaration: &str) {
        self.text += if self.text.is_empty() { "" } else { "\n" };
        self.text += declaration;
        self.text += "\n";
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

impl Writer<'_> {
    /// Empty if it is always true.
    pub(super) fn guard(
        &mut self,
        term: TermId,
        title: &str,
        scope: &mut Functions,
    ) -> Vec<String> {
        Vec::from_iter(
            (term != Terms::TRUE).then(|| self.condition(term, title, scope).at(Level::And)),
        )
    }

    pub(super) fn condition(&mut self, term: TermId, title: &str, scope: &mut Functions) -> Text {
        self.printer.begin(&self.frame.terms, [term]);
        let mut text = self.printer.truth(&self.frame.terms, term);
        let mut definitions = self.printer.take_definitions();
        if let Some(whole) = definitions.pop_if(|it| it.name == text.0) {
            self.printer.vocabulary.names.release(&whole.name);
            text = Text(whole.text, Level::Or);
        }
        let locals: Vec<_> =
            definitions.into_iter().map(|it| self.local(it.name, it.term, &it.text)).collect();
        if locals.is_empty() && text.0.len() <= LONGEST_LABEL {
            return text;
        }
        let body = Body {
            locals,
            statements: vec![format!("return {}", wrapped(text.0.split(" || "), " || ", "    "))],
        };
        Text(self.function("bool", title, body, vec![term], scope), Level::Atom)
    }

    /// The assignment label of a step.
    pub(super) fn effect(
        &mut self,
        guard: TermId,
        update: &Update,
        title: &str,
        scope: &mut Functions,
    ) -> String {
        let mut assigned = [&update.slots[..], &update.observed].concat();
        let mut traffic = Vec::new();
        for (id, queue) in self.frame.program.queues.iter() {
            if let Some(found) = Traffic::of(queue, guard, &update.slots, &mut self.frame.terms) {
                assigned.retain(|it| !queue.range().contains(&(it.0.0 as usize)));
                traffic.push((id, found));
            }
        }
        let changes = update.clocks.iter().map(|it| it.1);
        let pushed = traffic.iter().flat_map(|(_, it)| it.pushes.clone());
        let roots: Vec<_> = assigned.iter().map(|it| it.1).chain(changes).chain(pushed).collect();
        self.printer.begin(&self.frame.terms, roots.iter().copied());
        let mut statements =
            self.clocks.changes(&update.clocks, &self.frame.terms, &mut self.printer);
        let has_branch = statements.iter().any(|it| it.starts_with("if "));
        statements
            .extend((!self.frame.observed().is_empty()).then(|| "forget_last_step()".to_owned()));

        let terms = &self.frame.terms;
        let assignment = |&(slot, term): &(SlotId, TermId)| {
            let value = self.printer.print(terms, term, self.printer.vocabulary.sorts[slot]).0;
            let read = |it| if let Term::Slot(slot) = terms[it] { Some(slot) } else { None };
            let reads = terms.within([term]).into_iter().filter_map(read).filter(|&it| it != slot);
            Assignment { slot, term, value, reads: reads.collect() }
        };
        let assignments: Vec<_> = assigned.iter().map(assignment).collect();
        let mut body = Body { locals: self.take_locals(), statements };
        let calls: Vec<_> =
            traffic.iter().flat_map(|(queue, it)| self.calls(*queue, it, &mut body)).collect();
        self.one_by_one(assignments, &mut body);
        body.statements.extend(calls);
        let label = body.statements.join(",\n");
        if body.locals.is_empty() && !has_branch && label.len() <= LONGEST_LABEL {
            return label;
        }
        self.function("void", title, body, roots, scope)
    }

    /// They come last, so an entry that depends on the state is put aside first.
    fn calls(&mut self, queue: QueueId, traffic: &Traffic, body: &mut Body) -> Vec<String> {
        let sort = self.printer.vocabulary.sorts[self.frame.program.queues[queue].first];
        let mut calls =
            Vec::from_iter(traffic.pops.then(|| format!("{}()", self.arrays[queue].pop)));
        for &term in &traffic.pushes {
            let mut entry = self.printer.print(&self.frame.terms, term, sort).0;
            body.locals.extend(self.take_locals());
            if self.frame.terms.as_constant(term).is_none() {
                let name = self.printer.vocabulary.names.fresh("event");
                let value = std::mem::replace(&mut entry, name.clone());
                body.locals.push(self.local(name, term, &value));
            }
            calls.push(format!("{}({entry})", self.arrays[queue].push));
        }
        calls
    }

    /// Makes a simultaneous update one assignment after the other: a slot is written once nothing has
    /// to read it. Where several wait for each other, one value is put aside.
    fn one_by_one(&mut self, mut pending: Vec<Assignment>, body: &mut Body) {
        while !pending.is_empty() {
            let is_read =
                |it: &Assignment| pending.iter().any(|other| other.reads.contains(&it.slot));
            if let Some(at) = pending.iter().position(|it| !is_read(it)) {
                let Assignment { slot, value, .. } = pending.remove(at);
                body.statements.push(format!("{} = {value}", self.printer.vocabulary.slots[slot]));
                continue;
            }
            let aside =
                pending.iter_mut().rfind(|it| !it.reads.is_empty()).expect("a slot is read");
            let vocabulary = &mut self.printer.vocabulary;
            let name = vocabulary.names.fresh(&format!("new {}", vocabulary.slots[aside.slot]));
            let value = std::mem::replace(&mut aside.value, name.clone());
            aside.reads.clear();
            body.locals.push(self.local(name, aside.term, &value));
        }
    }

    fn take_locals(&mut self) -> Vec<(String, String)> {
        let definitions = self.printer.take_definitions().into_iter();
        definitions.map(|it| self.local(it.name, it.term, &it.text)).collect()
    }

    fn local(&self, name: String, term: TermId, value: &str) -> (String, String) {
        let ty = match self.frame.terms.bounds(term) {
            _ if self.frame.terms.is_truth(term) => "bool".to_owned(),
            (low, high) => format!("int[{low},{high}]"),
        };
        let declaration = format!("{ty} {name} = {value}");
        (name, declaration)
    }

    /// Declares a function of the choices in `terms`, and gives the call.
    fn function(
        &mut self,
        result: &str,
        title: &str,
        body: Body,
        terms: Vec<TermId>,
        scope: &mut Functions,
    ) -> String {
        let choices = self.frame.terms.choices(terms);
        let arguments: Vec<_> = choices.iter().map(|&it| self.printer.choice(it)).collect();
        let parameters = choices
            .iter()
            .zip(&arguments)
            .map(|(it, name)| format!("int[0,{}] {name}", it.count - 1));
        let lines = body.locals.iter().map(|it| &it.1).chain(&body.statements);
        let lines: String = lines.map(|it| format!("  {it};\n")).collect();
        let rest = format!("({}) {{\n{lines}}}", parameters.collect::<Vec<_>>().join(", "));
        let names = &mut self.printer.vocabulary.names;
        if !scope.names.contains_key(&rest) {
            let name = names.fresh(title);
            scope.add(&format!("{result} {name}{rest}"));
            scope.names.insert(rest.clone(), name);
        }
        body.locals.iter().for_each(|(name, _)| names.release(name));
        format!("{}({})", scope.names[&rest], arguments.join(", "))
    }
}
