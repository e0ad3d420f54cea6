//! Steps as sequential code, for a model with one that is no command, or too large a one.
//!
//! A procedure that is called from several places is written once, and jumped to. Where a step can
//! go round, it keeps its last pauses and one of ever greater age: to meet one again is a `livelock`.

use std::collections::{BTreeMap, BTreeSet};

use veristate_ir::commands::Terms;
use veristate_ir::{
    CAREFUL, Expr, Footprint, Mark, Place, ProcedureId, Register, RuleId, RuleKind, SlotId, Stmt,
    Storage,
};
use veristate_model::checked::{ObjectId, Operator, PseudostateKind, Value};
use veristate_model::run::Action;

use super::{Process, SYNTAX, Writer, sequence};
use crate::lines::wrapped;

/// How many of its last pauses a step keeps.
const KEPT_PAUSES: usize = 16;

/// The code of some rules of one object, within one process.
struct Section<'w, 'a> {
    writer: &'w mut Writer<'a>,
    /// From how many places each procedure is called.
    calls: BTreeMap<ProcedureId, usize>,
    /// The first register of each, above those of all its callers. The next holds where to return.
    bases: BTreeMap<ProcedureId, u32>,
    /// Of each procedure that is jumped to: its label, and those of its callers.
    shared: BTreeMap<ProcedureId, (String, Vec<String>)>,
    paused: String,
    over: String,
    /// Those that are used.
    registers: BTreeSet<u32>,
}

/// The procedure that is being written.
struct Site {
    base: u32,
    /// The label of its end, once something jumps there.
    end: Option<String>,
    /// The greatest magnitude that each of its registers has been given.
    magnitudes: BTreeMap<Register, u64>,
}

impl Writer<'_> {
    /// Whether a step of the object can come round to where it was.
    pub(super) fn can_go_round(&self, object: ObjectId) -> bool {
        use PseudostateKind::{Choice, DeepHistory, ShallowHistory};
        let mut own = self.frame.model.vertices.values().filter(|it| it.object == object);
        !self.frame.program.objects[object].scheduler.is_empty()
            && own.any(|it| matches!(it.pseudostate(), Some(Choice | DeepHistory | ShallowHistory)))
    }

    pub(super) fn coded_options(&mut self, process: &Process) -> Vec<String> {
        self.may_fail = true;
        let object_of = |this: &Self, rule: RuleId| this.frame.program.rules[rule].object;
        let option = |guard, code: &[String]| format!(":: {guard} ->\n{}", sequence(code, "   "));
        if self.frame.program.rules[process.rules[0]].kind == RuleKind::Start {
            let mut code = Vec::new();
            for &rule in &process.rules {
                let section = Section::write(self, object_of(self, rule), &[rule]);
                code.push(format!("if\n{}\n:: else\nfi", option("!failed", &section)));
            }
            let observed = self.frame.observed().into_iter();
            code.extend(
                observed.map(|it| format!("{} = false", self.printer.vocabulary.slots[it])),
            );
            code.push("started = true".to_owned());
            return vec![option("!started", &code)];
        }
        let mut options = Vec::new();
        for object in self.frame.model.objects.ids() {
            let rules: Vec<_> =
                process.rules.iter().copied().filter(|&it| object_of(self, it) == object).collect();
            options.extend(
                (!rules.is_empty())
                    .then(|| option("started", &Section::write(self, object, &rules))),
            );
        }
        options
    }
}

impl Section<'_, '_> {
    fn write(writer: &mut Writer, object: ObjectId, rules: &[RuleId]) -> Vec<String> {
        let (paused, over) = (writer.fresh("paused"), writer.fresh("over"));
        let (calls, bases, shared, registers) = Default::default();
        let mut this = Section { writer, calls, bases, shared, paused, over, registers };
        let code = this.writer.frame.program.objects[object].clone();
        for &rule in rules.iter().chain(&code.scheduler) {
            this.survey(this.writer.frame.program.rules[rule].procedure, 0, true);
        }
        let mut out = Vec::from_iter(code.care.map(|it| format!("{} = {CAREFUL}", this.name(it))));
        out.push(this.one_of(rules));
        out.push(format!("goto {}", this.over));
        let mut clearing = Vec::new();
        if !code.scheduler.is_empty() {
            out.push(format!("{}: skip", this.paused));
            if this.writer.can_go_round(object) {
                clearing = this.watch(&code.scheduler, &mut out);
            }
            out.push(this.one_of(&code.scheduler));
            out.push(format!("goto {}", this.over));
        }
        this.subroutines(&mut out);
        out.push(format!("{}: skip", this.over));
        out.extend(clearing);
        out.extend(this.registers.iter().map(|it| format!("tmp_r{it} = 0")));
        for number in &this.registers {
            this.writer.variables.add_scratch(format!("tmp_r{number}"), super::RANGE, 1);
        }
        let slots = this.writer.frame.program.slots.iter();
        let transient = slots.filter(|(_, it)| {
            it.storage == Storage::Transient && it.owner.is_none_or(|it| it == object)
        });
        out.extend(transient.map(|(id, slot)| format!("{} = {}", this.name(id), slot.low)));
        out
    }

    fn survey(&mut self, id: ProcedureId, base: u32, is_new_call: bool) {
        let is_first = !self.calls.contains_key(&id);
        *self.calls.entry(id).or_default() += usize::from(is_new_call);
        if self.bases.get(&id).is_none_or(|&known| known < base) {
            self.bases.insert(id, base);
            let procedure = &self.writer.frame.program.procedures[id];
            let above = base + procedure.registers + 1;
            procedure.callees().into_iter().for_each(|it| self.survey(it, above, is_first));
        }
    }

    fn one_of(&mut self, rules: &[RuleId]) -> String {
        let mut text = "if\n".to_owned();
        for &id in rules {
            let (frame, mut out) = (&self.writer.frame, vec!["skip".to_owned()]);
            let (rule, busy) = (frame.program.rules[id].clone(), frame.predicates.busy);
            text += &format!(":: /* {} */\n", frame.rule_text(id));
            if frame.program.patient
                && matches!(rule.kind, RuleKind::Environment(_))
                && busy != Terms::FALSE
            {
                out.extend(self.writer.computed(vec![busy], |writer, out| {
                    let busy = writer.truth(busy, out);
                    out.push(format!("failed = ({busy})"));
                }));
                out.push(format!("if :: failed -> goto {} :: else fi", self.over));
            }
            self.call(rule.procedure, &mut out);
            text += &format!("{}\n", sequence(&out, "   "));
        }
        text + "fi"
    }

    /// Adds the test for a `livelock`, and returns the statements that forget the pauses.
    fn watch(&mut self, scheduler: &[RuleId], out: &mut Vec<String>) -> Vec<String> {
        let program = &self.writer.frame.program;
        let written =
            Footprint::of(program, scheduler.iter().map(|&it| program.rules[it].procedure)).writes;
        let slots: BTreeSet<_> = written.into_iter().flat_map(|it| it.slots()).collect();
        let ranges = slots.iter().map(|&it| (program.slots[it].low, program.slots[it].high));
        let range = ranges.fold((0, 2), |all, one| (all.0.min(one.0), all.1.max(one.1)));
        let (width, size) = (slots.len(), slots.len() * (KEPT_PAUSES + 1));
        let cells = |with: &str| -> Vec<_> {
            slots
                .iter()
                .enumerate()
                .map(|(at, &it)| format!("tmp_seen[tmp_cell + {at}] {with} {}", self.name(it)))
                .collect()
        };
        let (same, keep) = (wrapped(cells("=="), " && ", "       "), sequence(&cells("="), "  "));
        let livelock = self.writer.failure("livelock");
        out.push(format!(
            "d_step {{\n  tmp_cell = 0;\n  do\n  :: tmp_cell < {size} && !({same}) ->\n     tmp_cell = tmp_cell + {width}\n  \
             :: else -> break\n  od;\n  if :: tmp_cell < {size} -> {livelock} :: else fi;\n  \
             tmp_cell = {width} * (1 + tmp_pauses % {KEPT_PAUSES});\n{keep};\n  \
             tmp_cell = ((tmp_pauses & (tmp_pauses - 1)) == 0 -> 0 : tmp_cell);\n{keep};\n  tmp_pauses++\n}}"
        ));
        out.push(format!("if :: failed -> goto {} :: else fi", self.over));
        // SPIN does not undo what a `d_step` does to a hidden variable, so no other code may use it.
        self.writer.temporaries.insert("tmp_cell".to_owned());
        self.writer.variables.add_scratch("tmp_pauses".to_owned(), super::RANGE, 1);
        self.writer.variables.add_scratch("tmp_seen".to_owned(), range, size);
        vec![format!(
            "d_step {{ for (tmp_cell : 0 .. {}) {{ tmp_seen[tmp_cell] = 0 }}; tmp_pauses = 0 }}",
            size - 1
        )]
    }

    fn call(&mut self, id: ProcedureId, out: &mut Vec<String>) {
        if self.calls[&id] == 1 || self.writer.frame.program.procedures[id].body.is_empty() {
            return self.procedure(id, out);
        }
        let (name, back) =
            (self.writer.frame.program.procedures[id].name.clone(), self.writer.fresh("back"));
        let register = self.return_register(id);
        let (label, callers) = self
            .shared
            .entry(id)
            .or_insert_with(|| (self.writer.fresh(&format!("run {name}")), Vec::new()));
        out.push(format!("{register} = {}; goto {label};\n{back}: skip", callers.len()));
        callers.push(back);
    }

    fn return_register(&mut self, id: ProcedureId) -> String {
        let number = self.bases[&id] + self.writer.frame.program.procedures[id].registers;
        self.registers.insert(number);
        format!("tmp_r{number}")
    }

    /// Each is written after all its callers, which have lesser bases.
    fn subroutines(&mut self, out: &mut Vec<String>) {
        while let Some(id) = self.shared.keys().copied().min_by_key(|it| self.bases[it]) {
            let (label, callers) = self.shared.remove(&id).expect("it is one of them");
            out.push(format!("{label}: skip"));
            self.procedure(id, out);
            let register = self.return_register(id);
            let returns = callers
                .iter()
                .enumerate()
                .map(|(at, back)| format!(":: {register} == {at} -> goto {back}\n"));
            out.push(format!("if\n{}fi", returns.collect::<String>()));
        }
    }

    fn procedure(&mut self, id: ProcedureId, out: &mut Vec<String>) {
        let mut site = Site { base: self.bases[&id], end: None, magnitudes: BTreeMap::new() };
        for statement in &self.writer.frame.program.procedures[id].body.clone() {
            self.statement(statement, &mut site, out);
        }
        out.extend(site.end.map(|label| format!("{label}: skip")));
    }

    fn option(&mut self, guard: &str, block: &[Stmt], site: &mut Site) -> String {
        let mut out = Vec::new();
        block.iter().for_each(|it| self.statement(it, site, &mut out));
        match out.is_empty() {
            true => format!(":: {guard}\n"),
            false => format!(":: {guard} ->\n{}\n", sequence(&out, "   ")),
        }
    }

    fn statement(&mut self, statement: &Stmt, site: &mut Site, out: &mut Vec<String>) {
        let operands: Vec<_> =
            statement.operands().into_iter().map(|it| self.expression(it, site)).collect();
        let (operand, magnitude) = operands.last().cloned().unwrap_or_default();
        let text = match statement {
            Stmt::Assign(Place::Register(register), _) => {
                format!("{} = {operand}", self.assigned(*register, magnitude, site))
            }
            Stmt::Assign(place, value) => format!(
                "{} = {}",
                self.place(place, site).0,
                self.symbol(place, value).unwrap_or(operand)
            ),
            Stmt::If(_, then, otherwise) => {
                format!(
                    "if\n{}{}fi",
                    self.option(&operand, then, site),
                    self.option("else", otherwise, site)
                )
            }
            Stmt::Switch(_, cases, default) => {
                let mut text = "if\n".to_owned();
                for (low, high, block) in cases {
                    let guard = match low == high {
                        true => format!("{operand} == {low}"),
                        false => format!("{operand} >= {low} && {operand} <= {high}"),
                    };
                    text += &self.option(&guard, block, site);
                }
                text + &self.option("else", default, site) + "fi"
            }
            Stmt::While(_, body) => {
                format!("do\n{}:: else -> break\nod", self.option(&operand, body, site))
            }
            Stmt::Call(callee) => return self.call(*callee, out),
            Stmt::Return => {
                format!("goto {}", site.end.get_or_insert_with(|| self.writer.fresh("returned")))
            }
            Stmt::Choose(register, _) => {
                let name = self.assigned(*register, magnitude, site);
                format!("{name} = 0;\ndo :: {name} + 1 < {operand} -> {name}++ :: break od")
            }
            Stmt::Require(Expr::Constant(0)) => format!("failed = true; goto {}", self.over),
            Stmt::Require(_) => {
                format!("if :: {operand} :: else -> failed = true; goto {} fi", self.over)
            }
            Stmt::Fail(violation) => {
                format!("{}; goto {}", self.writer.failure(violation.check()), self.over)
            }
            Stmt::Pause => format!("goto {}", self.paused),
            Stmt::Mark(mark, _) => match self.writer.frame.program.marks[*mark] {
                Mark::Action(Action::Traverse(it)) => {
                    format!("skip /* {} */", self.writer.frame.transition_text(it))
                }
                _ => return,
            },
            Stmt::Push(queue, _) | Stmt::Remove(queue, _) => {
                let queue = self.writer.frame.program.queues[*queue].clone();
                let (array, last) = (self.array(queue.first).0, queue.capacity - 1);
                self.writer.temporaries.insert("tmp_at".to_owned());
                match statement {
                    Stmt::Push(..) => format!(
                        "tmp_at = 0;\ndo :: {array}[tmp_at] != 0 -> tmp_at++ :: else -> break od;\n{array}[tmp_at] = {operand}"
                    ),
                    _ => format!(
                        "tmp_at = {operand};\ndo :: tmp_at < {last} -> {array}[tmp_at] = {array}[tmp_at + 1]; tmp_at++ \
                         :: else -> break od;\n{array}[{last}] = 0"
                    ),
                }
            }
        };
        out.push(text);
    }

    fn name(&self, slot: SlotId) -> &str {
        &self.writer.printer.vocabulary.slots[slot]
    }

    /// The array that holds a slot, and its index there.
    fn array(&self, slot: SlotId) -> (String, String) {
        let (array, index) = self.name(slot).split_once('[').expect("it lies in an array");
        (array.to_owned(), index.trim_end_matches(']').to_owned())
    }

    /// The name of a constant that is stored in a slot or compared with it.
    fn symbol(&self, place: &Place, value: &Expr) -> Option<String> {
        let symbols = self.writer.printer.vocabulary.symbols(place.slots().next()?)?;
        symbols.get(usize::try_from(value.constant()?).ok()?).cloned()
    }

    fn assigned(&mut self, register: Register, magnitude: u64, site: &mut Site) -> String {
        self.registers.insert(site.base + register.0);
        let known = site.magnitudes.entry(register).or_default();
        *known = magnitude.max(*known);
        format!("tmp_r{}", site.base + register.0)
    }

    fn place(&mut self, place: &Place, site: &mut Site) -> (String, u64) {
        let (first, text) = match place {
            Place::Register(register) => {
                return (self.assigned(*register, 0, site), site.magnitudes[register]);
            }
            Place::Slot(first) | Place::Element { first, length: 1, .. } => {
                (*first, self.name(*first).to_owned())
            }
            Place::Element { first, offset, .. } => {
                let (array, index) = self.array(*first);
                let from = if index == "0" { String::new() } else { format!("{index} + ") };
                (*first, format!("{array}[{from}{}]", self.expression(offset, site).0))
            }
        };
        let slot = &self.writer.frame.program.slots[first];
        (text, slot.low.unsigned_abs().max(slot.high.unsigned_abs()))
    }

    /// With the greatest magnitude that it can have. It needs no parentheses.
    fn expression(&mut self, expr: &Expr, site: &mut Site) -> (String, u64) {
        let (text, magnitude) = match expr {
            Expr::Constant(value @ ..0) => (format!("({value})"), value.unsigned_abs()),
            Expr::Constant(value) => (Value::to_string(value), value.unsigned_abs()),
            Expr::Read(place) => self.place(place, site),
            Expr::Not(operand) => (format!("(!{})", self.expression(operand, site).0), 1),
            Expr::And(all) | Expr::Or(all) => {
                let parts: Vec<_> = all.iter().map(|it| self.expression(it, site).0).collect();
                let word = if matches!(expr, Expr::And(_)) { " && " } else { " || " };
                (format!("({})", wrapped(parts, word, "    ")), 1)
            }
            Expr::If(test, then, otherwise) => {
                let [test, then, otherwise] =
                    [test, then, otherwise].map(|it| self.expression(it, site));
                (format!("({} -> {} : {})", test.0, then.0, otherwise.0), then.1.max(otherwise.1))
            }
            Expr::Binary(operator, left, right) => {
                let symbol =
                    if let Expr::Read(place) = &**left { self.symbol(place, right) } else { None };
                let [(a, m), (b, n)] = [left, right].map(|it| self.expression(it, site));
                let b = symbol
                    .filter(|_| matches!(operator, Operator::Equal | Operator::NotEqual))
                    .unwrap_or(b);
                let infix = format!("({a} {} {b})", (SYNTAX.operator)(*operator));
                match operator {
                    Operator::Min => (format!("({a} < {b} -> {a} : {b})"), m.max(n)),
                    Operator::Max => (format!("({a} > {b} -> {a} : {b})"), m.max(n)),
                    Operator::Add | Operator::Subtract => (infix, m.saturating_add(n)),
                    Operator::Multiply => (infix, m.saturating_mul(n)),
                    Operator::Divide => (infix, m),
                    Operator::Remainder => (infix, m.min(n)),
                    _ => (infix, 1),
                }
            }
        };
        self.writer.greatest = self.writer.greatest.max(magnitude);
        (text, magnitude)
    }
}
