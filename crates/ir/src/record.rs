//! The marks of a step, and the label and facts that they spell.

use veristate_model::checked::Value;
use veristate_model::run::{Action, Cause, Exchange, Fact, Label};

use crate::{Mark, Path, Program, Rule, RuleKind};

/// The marks of one or more paths in a row, each with its values.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record(Vec<(Mark, Vec<Value>)>);

/// A mark and its values.
pub(crate) type Line = (Mark, Vec<Value>);

impl Record {
    /// Without `labelled`, only the marks that a search needs are kept.
    pub(crate) fn of(program: &Program, path: &Path<'_>, labelled: bool) -> Record {
        let mut kept = Vec::new();
        let mut attempt = 0;
        let mut rest = path.values;
        for &(mark, count) in path.marks {
            let values;
            (values, rest) = rest.split_at(count as usize);
            match program.marks[mark] {
                Mark::Attempt => attempt = kept.len(),
                Mark::Retract => kept.truncate(attempt),
                mark if labelled || mark.fact().is_some() || tells_apart(mark) => {
                    kept.push((mark, values.to_vec()));
                }
                _ => {}
            }
        }
        Record(kept)
    }

    pub(crate) fn append(&mut self, next: &Record) {
        self.0.extend_from_slice(&next.0);
    }

    pub(crate) fn facts(&self) -> impl Iterator<Item = Fact> + '_ {
        self.0.iter().filter_map(|(mark, _)| mark.fact())
    }

    /// The marks by which two steps with one outcome are still two.
    pub(crate) fn log(&self) -> impl Iterator<Item = &Line> {
        self.0.iter().filter(|(mark, _)| tells_apart(*mark))
    }

    pub(crate) fn exchanges(&self) -> Vec<Exchange> {
        let exchange = |(mark, values): &Line| match *mark {
            Mark::Exchange(route, end) => Some(Exchange { route, end, arguments: values.clone() }),
            _ => None,
        };
        self.0.iter().filter_map(exchange).collect()
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// The label of a step that began with `rule`.
    pub(crate) fn label(&self, program: &Program, rule: &Rule) -> Label {
        let (mut picked, mut actions, mut arguments) = (Vec::new(), Vec::new(), Vec::new());
        for (mark, values) in &self.0 {
            match *mark {
                Mark::Picked(transition) => picked.push(transition),
                Mark::Action(action) => actions.push(action),
                Mark::Pick => actions.push(Action::Pick(values[0])),
                Mark::Arguments => arguments.clone_from(values),
                Mark::Fact(_)
                | Mark::Log(_)
                | Mark::Exchange(..)
                | Mark::Attempt
                | Mark::Retract => {}
            }
        }
        picked.sort_unstable();
        picked.dedup();
        let cause = match rule.kind {
            RuleKind::Start => Cause::Start,
            RuleKind::Completion => Cause::Completion(rule.object),
            RuleKind::Pool => Cause::Pool(rule.object),
            RuleKind::Environment(stimulus) => Cause::Environment(stimulus, arguments),
            RuleKind::Change => Cause::Change(rule.object),
            RuleKind::Activity => Cause::Activity(rule.object),
            RuleKind::Return => Cause::Return(rule.object),
            RuleKind::Expiry(timer) => Cause::Expiry(program.timers[timer].name),
            RuleKind::Overdue(timer) => Cause::Overdue(program.timers[timer].name),
            RuleKind::Branch | RuleKind::Interlude => unreachable!("no step begins after a pause"),
        };
        Label { cause, picked, actions }
    }
}

fn tells_apart(mark: Mark) -> bool {
    matches!(mark, Mark::Log(_) | Mark::Exchange(..) | Mark::Arguments)
}
