//! Values that stand for objects, as in `turn = id` and `[turn == id]`.
//!
//! If the code only stores constants in a variable and tests it for being one, its values can be
//! exchanged like names. The *badge* of an object is the one value that it alone stores there.

use std::collections::{BTreeMap, BTreeSet};

use veristate_model::checked::{ObjectId, Operator, Value};

use crate::sharing::rules_by_object;
use crate::{Expr, Place, Program, Role, SlotId, Stmt};

/// For each such variable, the objects that have a badge in it.
pub(super) type Badges = BTreeMap<SlotId, BTreeMap<ObjectId, Value>>;

pub(super) fn badges(program: &Program) -> Badges {
    let mut storers = BTreeMap::<(SlotId, Value), BTreeSet<ObjectId>>::new();
    for (object, rules) in rules_by_object(program).iter() {
        let mut pending: Vec<_> = rules.iter().map(|rule| rule.procedure).collect();
        let mut seen = BTreeSet::from_iter(pending.clone());
        while let Some(procedure) = pending.pop() {
            Stmt::walk(&program.procedures[procedure].body, &mut |statement| match statement {
                Stmt::Call(callee) if seen.insert(*callee) => pending.push(*callee),
                _ if let Some(store) = stored(statement) => {
                    storers.entry(store).or_default().insert(object);
                }
                _ => {}
            });
        }
    }
    let computed = computed(program);
    let mut own = BTreeMap::<(SlotId, ObjectId), Vec<Value>>::new();
    for ((slot, value), objects) in storers {
        let is_variable = matches!(program.slots[slot].role, Role::Variable(_));
        if let [object] = Vec::from_iter(objects)[..]
            && is_variable
            && !computed.contains(&slot)
        {
            own.entry((slot, object)).or_default().push(value);
        }
    }
    let mut badges = Badges::new();
    for ((slot, object), values) in own.into_iter().filter(|(_, values)| values.len() == 1) {
        badges.entry(slot).or_default().insert(object, values[0]);
    }
    badges
}

/// The slot and the constant of `slot = constant`.
pub(super) fn stored(statement: &Stmt) -> Option<(SlotId, Value)> {
    match *statement {
        Stmt::Assign(Place::Slot(slot), Expr::Constant(value)) => Some((slot, value)),
        _ => None,
    }
}

/// The slot and the constant of `slot == constant` or `slot != constant`, either way round.
pub(super) fn tested(expr: &Expr) -> Option<(SlotId, Value)> {
    let Expr::Binary(Operator::Equal | Operator::NotEqual, left, right) = expr else { return None };
    match (&**left, &**right) {
        (&Expr::Read(Place::Slot(slot)), &Expr::Constant(value))
        | (&Expr::Constant(value), &Expr::Read(Place::Slot(slot))) => Some((slot, value)),
        _ => None,
    }
}

/// The slots that some code uses in any other way.
fn computed(program: &Program) -> BTreeSet<SlotId> {
    let mut slots = BTreeSet::new();
    for procedure in program.procedures.values() {
        Stmt::walk(&procedure.body, &mut |statement| {
            if let (Stmt::Assign(place, _), None) = (statement, stored(statement)) {
                slots.extend(place.slots());
            }
            statement.operands().into_iter().for_each(|it| add_computed(it, &mut slots));
        });
    }
    slots
}

fn add_computed(expr: &Expr, slots: &mut BTreeSet<SlotId>) {
    let operands = match expr {
        _ if tested(expr).is_some() => Vec::new(),
        Expr::Constant(_) => Vec::new(),
        Expr::Read(_) => return expr.for_each_read(&mut |place| slots.extend(place.slots())),
        Expr::Binary(_, left, right) => vec![&**left, &**right],
        Expr::Not(operand) => vec![&**operand],
        Expr::And(all) | Expr::Or(all) => all.iter().collect(),
        Expr::If(a, b, c) => vec![&**a, &**b, &**c],
    };
    operands.into_iter().for_each(|operand| add_computed(operand, slots));
}
