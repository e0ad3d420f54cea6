//! The interaction that PlantUML builds from a sequence diagram.
//!
//! Activations mean nothing in a scenario, but they are followed, since `return` answers the
//! message that began the latest one.

mod arrow;
mod participant;
mod statement;

use veristate_model::Span;
use veristate_model::syntax::Name;

use self::arrow::Arrow;
use self::participant::Participant;
pub use self::statement::{Statement, parse};
use super::common::{Common, Note, Place};
use crate::drawing::{Drawing, Fragment, LifelineId, Message, Operator, Text};
use crate::text::interaction::{InteractionBuilder, condition, resembles_operator};
use crate::text::line::Line;
use crate::text::markup::Markup;

pub fn build(statements: &[(Line, Statement)], drawing: &mut Drawing) {
    let mut sequence = Sequence::default();
    for (line, statement) in statements {
        if let Statement::Common(common) = statement {
            common.apply(drawing);
        }
        if sequence.apply(line.span, statement).is_none() {
            drawing.diagnostics.push(line.not_understood("a PlantUML sequence diagram"));
        }
    }
    sequence.builder.finish(drawing);
}

/// A message's sender and receiver.
type Ends = (Option<LifelineId>, Option<LifelineId>);

#[derive(Default)]
struct Sequence {
    builder: InteractionBuilder,
    last: Option<Ends>,
    /// The message that began each activation, oldest first.
    activations: Vec<Ends>,
    activates_itself: bool,
}

impl Sequence {
    /// `None` if the statement makes no sense here.
    fn apply(&mut self, span: Span, statement: &Statement) -> Option<()> {
        match statement {
            Statement::Participant(participant) => {
                self.declare(participant);
            }
            Statement::Arrow(arrow) => self.arrow(arrow, span),
            Statement::Return(label) => {
                let (caller, callee) = self.activations.pop().or(self.last)?;
                self.message((callee, caller), label.as_ref(), true, span);
            }
            Statement::Activation { name, change } => {
                self.mention(name.as_slice());
                self.change_activation(change);
            }
            Statement::AutoActivate(is_on) => self.activates_itself = *is_on,
            Statement::Open(operator, words) => {
                self.builder.open(*operator, guard(words), span);
                if *operator == Operator::Seq && resembles_operator(words) {
                    return None;
                }
            }
            Statement::Else(words) => self.builder.next_operand(guard(words)).then_some(())?,
            Statement::End => self.builder.close().then_some(())?,
            Statement::Reference { over, name } => {
                self.mention(over);
                let Text { text, span } = text(name.as_ref(), span);
                self.builder.push(Fragment::Reference(Name::new(text, span)));
            }
            Statement::Common(Common::Note(Note {
                place: Place::Beside { names, .. }, ..
            })) => self.mention(names),
            Statement::Common(_) => {}
            Statement::Unknown => return None,
        }
        Some(())
    }

    fn declare(&mut self, participant: &Participant) -> LifelineId {
        let display =
            participant.display.as_ref().map(|display| Markup::Creole.plain(&display.text));
        self.builder.declare(&participant.name, display, participant.is_actor)
    }

    fn mention(&mut self, names: &[Line]) {
        for name in names {
            self.builder.lifeline(name);
        }
    }

    fn arrow(&mut self, arrow: &Arrow, span: Span) {
        let left = arrow.left.as_ref().map(|participant| self.declare(participant));
        let right = arrow.right.as_ref().map(|participant| self.declare(participant));
        let others: Vec<_> =
            arrow.others.iter().map(|name| Some(self.builder.lifeline(name))).collect();
        for right in [right].into_iter().chain(others) {
            let ends = if arrow.is_reversed { (right, left) } else { (left, right) };
            self.message(ends, arrow.label.as_ref(), arrow.is_dashed, span);
        }
        if arrow.activation.is_empty() && self.activates_itself {
            self.change_activation(if arrow.is_dashed { "--" } else { "++" });
        }
        self.change_activation(&arrow.activation);
    }

    /// Applies `++`, `--`, or both in either order.
    fn change_activation(&mut self, change: &str) {
        for sign in change.bytes().step_by(2) {
            match sign {
                b'+' => self.activations.extend(self.last),
                b'-' => self.activations.truncate(self.activations.len().saturating_sub(1)),
                _ => {}
            }
        }
    }

    fn message(&mut self, ends: Ends, label: Option<&Line>, is_reply: bool, span: Span) {
        let (sender, receiver) = ends;
        self.builder.push(Fragment::Message(Message {
            sender,
            receiver,
            label: text(label, span),
            is_reply,
            span,
        }));
        self.last = Some(ends);
    }
}

fn text(words: Option<&Line>, line: Span) -> Text {
    words.map_or(Text::new("", line), |words| Markup::Creole.text(words))
}

fn guard(words: &Line) -> Option<Text> {
    condition(words).map(|words| Markup::Creole.text(&words))
}
