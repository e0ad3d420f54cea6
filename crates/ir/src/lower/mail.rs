//! Who can send what to whom, found before any code is made, so that each pool has few entries.

use std::collections::{BTreeMap, BTreeSet};

use veristate_model::Span;
use veristate_model::arena::IdMap;
use veristate_model::checked::{
    CheckedModel, EventId, Expr, ExprKind, Interval, ObjectId, Place, Statement, StatementKind,
    Type, Value,
};

use super::routine::Routine;

pub(super) struct Mail {
    /// For each pool, the events that can reach it, and for an operation the routines that call it.
    incoming: IdMap<ObjectId, BTreeMap<EventId, Vec<Routine>>>,
    /// The routines that hold a call.
    calling: BTreeSet<Routine>,
    suspending: BTreeSet<ObjectId>,
    delays: BTreeMap<ObjectId, Delays>,
}

/// What the delayed signals to one object can be.
#[derive(Clone)]
pub(super) struct Delays {
    /// Each statement that sends one, after its object.
    pub sends: BTreeSet<(ObjectId, Span)>,
    /// The least and the greatest value of each bound.
    pub low: (Value, Value),
    pub high: (Value, Value),
    /// One expression is both bounds of each.
    pub are_fixed: bool,
}

impl Mail {
    pub fn of(model: &CheckedModel) -> Self {
        let mut mail = Mail {
            incoming: model.objects.map(|_| BTreeMap::new()),
            calling: BTreeSet::new(),
            suspending: BTreeSet::new(),
            delays: BTreeMap::new(),
        };
        for stimulus in model.environment.values().filter(|it| it.every.is_some()) {
            mail.incoming[stimulus.target].entry(stimulus.event).or_default();
        }
        for routine in Routine::all(model) {
            for (_, behavior) in routine.forms(model) {
                Statement::walk(&behavior.body, &mut |statement| {
                    mail.note(model, routine, statement)
                });
            }
        }
        mail
    }

    fn note(&mut self, model: &CheckedModel, routine: Routine, statement: &Statement) {
        match &statement.kind {
            StatementKind::Send { event, target, delay, .. } => {
                for object in referents(model, target) {
                    self.incoming[object].entry(*event).or_default();
                    if let Some(bounds) = delay {
                        self.note_delay(object, (routine.object(model), statement.span), bounds);
                    }
                }
            }
            StatementKind::Broadcast { event, .. } => {
                for object in audience(model, routine.object(model), *event) {
                    self.incoming[object].entry(*event).or_default();
                }
            }
            StatementKind::Call { event, target, .. } => {
                self.calling.insert(routine);
                if !matches!(routine, Routine::Activity(_)) {
                    self.suspending.insert(routine.object(model));
                }
                for object in referents(model, target) {
                    let callers = self.incoming[object].entry(*event).or_default();
                    if callers.last() != Some(&routine) {
                        callers.push(routine);
                    }
                }
            }
            _ => {}
        }
    }

    fn note_delay(&mut self, receiver: ObjectId, send: (ObjectId, Span), bounds: &Interval) {
        let (low, high) = (bounds.low.bounds, bounds.high().bounds);
        let first = Delays { sends: BTreeSet::new(), low, high, are_fixed: true };
        let delays = self.delays.entry(receiver).or_insert(first);
        delays.sends.insert(send);
        delays.low = (delays.low.0.min(low.0), delays.low.1.max(low.1));
        delays.high = (delays.high.0.min(high.0), delays.high.1.max(high.1));
        delays.are_fixed &= bounds.high.is_none();
    }

    pub fn delays(&self, receiver: ObjectId) -> Option<&Delays> {
        self.delays.get(&receiver)
    }

    pub fn events_to(&self, object: ObjectId) -> Vec<EventId> {
        self.incoming[object].keys().copied().collect()
    }

    /// The routines that call `event` on `object`.
    pub fn callers(&self, object: ObjectId, event: EventId) -> &[Routine] {
        self.incoming[object].get(&event).map_or(&[], Vec::as_slice)
    }

    pub fn calls(&self, routine: Routine) -> bool {
        self.calling.contains(&routine)
    }

    /// Whether a call can hold up a step of the object.
    pub fn suspends(&self, object: ObjectId) -> bool {
        self.suspending.contains(&object)
    }

    /// Numbers the routines that hold a call, from 1.
    pub fn caller_code(&self, routine: Routine) -> Value {
        self.calling.range(..=routine).count() as Value
    }

    pub fn calling(&self) -> impl Iterator<Item = Routine> + '_ {
        self.calling.iter().copied()
    }
}

/// The objects that a broadcast reaches, unless they have finished.
pub(super) fn audience(model: &CheckedModel, sender: ObjectId, event: EventId) -> Vec<ObjectId> {
    let hears =
        |&object: &ObjectId| object != sender && model.objects[object].mentions.contains(&event);
    model.objects.ids().filter(hears).collect()
}

/// The objects that a reference may refer to.
pub(super) fn referents(model: &CheckedModel, reference: &Expr) -> BTreeSet<ObjectId> {
    let of_type =
        |ty: &Type| ty.values().filter_map(ObjectId::referred_to_by).collect::<BTreeSet<_>>();
    match &reference.kind {
        ExprKind::Read(Place::Variable(first) | Place::Element { first, .. }) => {
            of_type(&model.variables[*first].ty)
        }
        ExprKind::Local(local) => of_type(&model.locals[*local].ty),
        ExprKind::Argument(positions) => positions
            .iter()
            .flat_map(|&(event, position)| of_type(&model.events[event].parameters[position].ty))
            .collect(),
        ExprKind::If(_, then, otherwise) => &referents(model, then) | &referents(model, otherwise),
        ExprKind::Select { cases, .. } => {
            cases.iter().flat_map(|(_, case)| referents(model, case)).collect()
        }
        ExprKind::Let(_, body) => referents(model, body),
        _ => of_type(&Type::Range(reference.bounds.0, reference.bounds.1)),
    }
}
