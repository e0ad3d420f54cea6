//! What the outside may send: the environment, and the events given on the command line.

use super::Checker;
use super::objects::Origin;
use super::report::{Outcome, all};
use crate::Span;
use crate::checked::{EventId, Expr, ObjectId, Stimulus, Type};
use crate::run::Message;
use crate::syntax::{self, Item, Sending};

impl<'a> Checker<'a> {
    pub(super) fn environment(&mut self, file: &'a syntax::File) {
        let mut is_declared = false;
        for item in &file.items {
            if let Item::Environment(stimuli) = item {
                is_declared = true;
                self.stimuli(stimuli);
            }
        }
        if !is_declared {
            self.implicit_environment();
        }
    }

    fn implicit_environment(&mut self) {
        let implicit =
            self.objects.iter().filter(|(_, entry)| matches!(entry.origin, Origin::Implicit));
        let mentioned = implicit
            .flat_map(|(id, _)| self.model.objects[id].mentions.iter().map(move |&it| (id, it)));
        for (target, event) in mentioned.collect::<Vec<_>>() {
            if self.sent.contains(&event) || self.declarations.events[event].is_operation {
                continue;
            }
            let declared = &self.model.events[event];
            let (arguments, span) = (vec![None; declared.parameters.len()], declared.span);
            if self.require_few_arguments(event, &arguments, span).is_ok() {
                let stimulus = Stimulus {
                    event,
                    arguments,
                    target,
                    when: None,
                    fair: false,
                    at_most: None,
                    every: None,
                    span,
                };
                self.model.environment.push(stimulus);
            }
        }
    }

    fn stimuli(&mut self, stimuli: &'a [syntax::Stimulus]) {
        for stimulus in stimuli {
            // A line with an error is left out, and the error has been reported.
            match stimulus {
                syntax::Stimulus::Send(sending) => {
                    all(sending.signals.iter().map(|signal| self.stimulus(sending, signal)))
                }
                syntax::Stimulus::For(range, body) => self.nested(range.index.span, |this| {
                    this.unroll_loop(range, |this| {
                        this.stimuli(body);
                        Ok(())
                    })
                }),
            }
            .ok();
        }
    }

    fn stimulus(&mut self, sending: &'a Sending, signal: &'a syntax::EventPattern) -> Outcome<()> {
        let target = self.recipient(sending.target.as_ref(), sending.span);
        let when = sending.when.as_ref().map(|when| self.condition(when)).transpose();
        let every = sending.every.as_ref().map(|every| self.interval(every, "every")).transpose();
        let at_most = sending
            .at_most
            .as_ref()
            .map(|most| self.number_in(most, 0..=u32::MAX as usize, "a budget"))
            .transpose();
        let event = self.signal(&signal.event)?;
        let arguments = self.open_arguments(event, signal)?;
        self.require_few_arguments(event, &arguments, signal.event.span)?;
        let at_most = at_most?.map(|most| most as u32);
        let Sending { fair, span, .. } = *sending;
        let stimulus = Stimulus {
            event,
            arguments,
            target: target?,
            when: when?,
            fair,
            at_most,
            every: every?,
            span,
        };
        if !self.rehearsing {
            self.model.environment.push(stimulus);
        }
        Ok(())
    }

    fn require_few_arguments(
        &mut self,
        event: EventId,
        arguments: &[Option<Expr>],
        span: Span,
    ) -> Outcome<()> {
        let parameters = self.model.events[event].parameters.iter().zip(arguments);
        let open: Vec<Type> =
            parameters.filter(|(_, given)| given.is_none()).map(|(it, _)| it.ty.clone()).collect();
        self.require_few_choices(&open, span)
    }

    fn recipient(&mut self, target: Option<&'a syntax::Expr>, line: Span) -> Outcome<ObjectId> {
        let reference = self.subject(target, line)?.scalars;
        let span = target.map_or(line, |target| target.span);
        ObjectId::referred_to_by(self.require_constants(&reference)?[0]).ok_or_else(|| {
            self.wrong_value(span, "nothing can be sent to `none`", "name an object")
        })
    }

    /// With no object named, it is for the only one, or the only one that mentions the signal.
    pub(super) fn delivery(
        &mut self,
        delivery: &'a syntax::Delivery,
    ) -> Outcome<(ObjectId, Message)> {
        let name = &delivery.message.event;
        let event = self.signal(name)?;
        let arguments =
            self.arguments(event, &delivery.message).and_then(|it| self.require_constants(&it));
        let mut mentioning =
            self.model.objects.iter().filter(|(_, object)| object.mentions.contains(&event));
        let target =
            match (&delivery.target, mentioning.next().map(|(id, _)| id), mentioning.count()) {
                (None, Some(only), 0) => only,
                (target, ..) => self.recipient(target.as_ref(), name.span)?,
            };
        Ok((target, Message { event, arguments: arguments? }))
    }
}
