//! The clocks, and what a step does to them.

use std::collections::BTreeMap;

use veristate_ir::commands::{TermId, Terms};
use veristate_ir::{Clock, ClockId};
use veristate_model::arena::IdMap;

use crate::frame::Frame;
use crate::lines::Lines;
use crate::names::Names;
use crate::printer::{Level, Printer};
use crate::vocabulary::Sort;

pub struct Clocks {
    names: IdMap<ClockId, String>,
    /// By their first clocks. A clock that is in none is only ever restarted.
    families: BTreeMap<ClockId, Family>,
}

/// The clocks of the delayed signals on their way to one object. The signals move up and down their
/// list, and Uppaal cannot copy a clock, so a table says which clock each place of the list has.
struct Family {
    size: u32,
    clocks: String,
    table: String,
    restart: String,
    shift: String,
}

impl Clocks {
    pub fn new(frame: &Frame, names: &mut Names) -> Self {
        let clocks = &frame.program.clocks;
        let owner = |clock: &Clock| &frame.model.objects[clock.owner].name;
        let mut families = BTreeMap::new();
        for (id, clock) in clocks.iter().filter(|(id, it)| it.family == *id) {
            let size = clocks.values().filter(|it| it.family == id).count() as u32;
            if size > 1 {
                let [clocks, table, restart, shift] =
                    ["delay", "delay of", "restart delay", "shift delays"]
                        .map(|it| names.fresh(&format!("{} {it}", owner(clock))));
                families.insert(id, Family { size, clocks, table, restart, shift });
            }
        }
        let name = |(id, clock): (ClockId, &Clock)| match families.get(&clock.family) {
            Some(Family { clocks, table, .. }) => {
                format!("{clocks}[{table}[{}]]", id.0 - clock.family.0)
            }
            None => names.fresh(&format!("{} {}", owner(clock), clock.name)),
        };
        Self { names: clocks.iter().map(name).collect(), families }
    }

    pub fn name(&self, clock: ClockId) -> &str {
        &self.names[clock]
    }

    /// The statements that make these changes. They read the state before the step.
    pub fn changes(
        &self,
        changes: &[(ClockId, TermId)],
        terms: &Terms,
        printer: &mut Printer,
    ) -> Vec<String> {
        let mut number = |term| printer.print(terms, term, Sort::Number).at(Level::Sum);
        let mut statements = Vec::new();
        for &(clock, change) in changes.iter().filter(|it| self.is_alone(it.0)) {
            statements.push(match change {
                Terms::FALSE => continue,
                Terms::TRUE => format!("{} = 0", self.names[clock]),
                _ => format!("if ({} == 1) {} = 0", number(change), self.names[clock]),
            });
        }
        for (first, family) in &self.families {
            let change = |at| {
                changes
                    .iter()
                    .find(|it| it.0 == ClockId(first.0 + at))
                    .map_or(Terms::FALSE, |it| it.1)
            };
            let own: Vec<_> = (0..family.size).map(change).collect();
            if own.iter().any(|&it| it != Terms::FALSE) {
                let own: Vec<_> = own.into_iter().map(&mut number).collect();
                statements.push(format!("{}({})", family.shift, own.join(", ")));
            }
        }
        statements
    }

    pub fn declare(&self, out: &mut Lines) {
        let alone = self.names.iter().filter(|(id, _)| self.is_alone(*id));
        out.gap();
        out.lines(alone.map(|(_, name)| format!("clock {name};")));
        self.families.values().for_each(|family| family.declare(out));
    }

    fn is_alone(&self, clock: ClockId) -> bool {
        let nearest = self.families.range(..=clock).next_back();
        nearest.is_none_or(|(first, family)| clock.0 >= first.0 + family.size)
    }
}

impl Family {
    fn declare(&self, out: &mut Lines) {
        let Self { size, clocks, table, restart, shift } = self;
        let (index, places) = (format!("int[0,{}]", size - 1), || 0..*size);
        let first: Vec<_> = places().map(|it| it.to_string()).collect();
        let parameters: Vec<_> =
            places().map(|at| format!("int[0,{}] change{at}", size + 1)).collect();
        out.gap();
        out.line(format!(
            "// How long each delayed signal has been on its way, and the clock of each place in their list.
clock {clocks}[{size}];
{index} {table}[{size}] = {{{}}};

// Gives a place a clock that no other has.
void {restart}({index} place) {{
  for (candidate : {index}) {{
    bool is_free = true;
    for (other : {index}) {{
      if (other != place && {table}[other] == candidate) is_free = false;
    }}
    if (is_free) {table}[place] = candidate;
  }}
  {clocks}[{table}[place]] = 0;
}}

// For each place: 0 keeps its clock, 1 starts one, and 2 + n takes over that of place n.
void {shift}({}) {{",
            first.join(", "),
            parameters.join(", "),
        ));
        out.indented(|out| {
            out.lines(places().map(|at| {
                format!("{index} new{at} = {table}[change{at} >= 2 ? change{at} - 2 : {at}];")
            }));
            out.lines(places().map(|at| format!("{table}[{at}] = new{at};")));
            out.lines(places().map(|at| format!("if (change{at} == 1) {restart}({at});")));
        });
        out.line("}");
    }
}
