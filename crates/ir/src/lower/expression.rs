//! Expressions. What can fail or go either way becomes statements; what is left is pure.

use veristate_model::Span;
use veristate_model::checked::{self as model, ExprKind, LocalId, Operator, Value};
use veristate_model::run::Violation;

use super::Lowering;
use super::commute::Resource;
use crate::{Block, Expr, Mark, Place, Stmt};

impl Lowering<'_> {
    /// The value of `expr`, once the statements that this adds to `out` have run.
    pub(super) fn value(&mut self, expr: &model::Expr, out: &mut Block) -> Expr {
        match &expr.kind {
            ExprKind::Constant(value) => (*value).into(),
            ExprKind::Read(place) => {
                self.variables_of(place).for_each(|each| self.reads(Resource::Variable(each)));
                Expr::Read(self.place(place, out))
            }
            ExprKind::Local(local) => Expr::Read(self.frame.locals[local].clone()),
            ExprKind::Argument(positions) => self.argument(positions),
            ExprKind::In(state) => {
                self.reads(Resource::Active(*state));
                self.is_active(*state)
            }
            ExprKind::Not(operand) => Expr::negate(self.value(operand, out)),
            ExprKind::Binary(operator, left, right) => {
                let (dividend, divisor) = (self.value(left, out), self.value(right, out));
                let divides = matches!(operator, Operator::Divide | Operator::Remainder);
                if divides && (right.bounds.0..=right.bounds.1).contains(&0) {
                    let divisor = self.keep(divisor, out);
                    self.fail_if(Expr::equal(divisor.clone(), 0), Violation::Range(expr.span), out);
                    if divisor.constant() == Some(0) {
                        return expr.bounds.0.into();
                    }
                    return Expr::binary(*operator, dividend, divisor);
                }
                Expr::binary(*operator, dividend, divisor)
            }
            ExprKind::And(operands) => self.short_circuit(operands, true, out),
            ExprKind::Or(operands) => self.short_circuit(operands, false, out),
            ExprKind::Count(operands) => {
                let truths: Vec<_> = operands.iter().map(|each| self.value(each, out)).collect();
                Expr::sum(&truths)
            }
            ExprKind::Abs(operand) => {
                let value = self.value(operand, out);
                let value = self.keep(value, out);
                Expr::binary(
                    Operator::Max,
                    Expr::binary(Operator::Subtract, 0, value.clone()),
                    value,
                )
            }
            ExprKind::If(condition, then, otherwise) => {
                self.conditional(condition, then, otherwise, out)
            }
            ExprKind::Select { selector, cases } => self.selection(selector, cases, expr.span, out),
            ExprKind::Within { value, low, high } => {
                let checked = self.value(value, out);
                self.within(checked, value.bounds, (*low, *high), expr.span, out)
            }
            ExprKind::Let(bindings, body) => {
                self.bind(bindings, out);
                self.value(body, out)
            }
            ExprKind::Unknown(name) => self.unknown(*name, out),
            ExprKind::Finished(object) => self.is_finished(*object),
            ExprKind::Happened(occurrence) => self.observed(occurrence).into(),
        }
    }

    pub(super) fn place(&mut self, place: &model::Place, out: &mut Block) -> Place {
        match place {
            model::Place::Variable(variable) => self.program.variables[*variable].into(),
            model::Place::Element { first, length, offset } => {
                let offset = self.value(offset, out);
                let offset = Box::new(self.keep(offset, out));
                Place::Element { first: self.program.variables[*first], length: *length, offset }
            }
        }
    }

    /// The variables that `place` may be.
    pub(super) fn variables_of(
        &self,
        place: &model::Place,
    ) -> impl Iterator<Item = model::VariableId> + use<> {
        match *place {
            model::Place::Variable(variable) => variable.0..variable.0 + 1,
            model::Place::Element { first, length, .. } => first.0..first.0 + length,
        }
        .map(model::VariableId)
    }

    /// `value`, known to lie in `bounds`, after a check that it lies in `allowed`.
    pub(super) fn within(
        &mut self,
        value: Expr,
        bounds: (Value, Value),
        allowed: (Value, Value),
        span: Span,
        out: &mut Block,
    ) -> Expr {
        let value = self.keep(value, out);
        let below =
            (bounds.0 < allowed.0).then(|| Expr::binary(Operator::Less, value.clone(), allowed.0));
        let above = (bounds.1 > allowed.1)
            .then(|| Expr::binary(Operator::Greater, value.clone(), allowed.1));
        let outside = Expr::any(below.into_iter().chain(above));
        let always = outside.constant() == Some(1);
        self.fail_if(outside, Violation::Range(span), out);
        if always { allowed.0.into() } else { value }
    }

    /// Gives locals their values: in their slots if they have any, else in registers.
    pub(super) fn bind(&mut self, bindings: &[(LocalId, model::Expr)], out: &mut Block) {
        for (local, value) in bindings {
            let value = self.value(value, out);
            self.bind_one(*local, value, out);
        }
    }

    pub(super) fn bind_one(&mut self, local: LocalId, value: Expr, out: &mut Block) {
        let place = match self.frame.locals.get(&local) {
            Some(held @ Place::Slot(_)) => held.clone(),
            _ => self.register().into(),
        };
        out.push(Stmt::Assign(place.clone(), value));
        self.frame.locals.insert(local, place);
    }

    fn short_circuit(&mut self, operands: &[model::Expr], neutral: bool, out: &mut Block) -> Expr {
        let connect = |all: Vec<Expr>| if neutral { Expr::all(all) } else { Expr::any(all) };
        let mut so_far = Vec::new();
        for operand in operands {
            let mut first = Block::new();
            let value = self.value(operand, &mut first);
            if first.is_empty() {
                so_far.push(value);
                continue;
            }
            let result = self.register();
            out.push(Stmt::Assign(result.into(), connect(so_far)));
            first.push(Stmt::Assign(result.into(), value));
            out.extend(Stmt::when(Expr::equal(result, neutral), first));
            so_far = vec![result.into()];
        }
        connect(so_far)
    }

    fn conditional(
        &mut self,
        condition: &model::Expr,
        then: &model::Expr,
        otherwise: &model::Expr,
        out: &mut Block,
    ) -> Expr {
        let condition = self.value(condition, out);
        let (mut first, mut second) = (Block::new(), Block::new());
        let (then, otherwise) = (self.value(then, &mut first), self.value(otherwise, &mut second));
        if first.is_empty() && second.is_empty() {
            return Expr::select(condition, then, otherwise);
        }
        let result = self.register();
        first.push(Stmt::Assign(result.into(), then));
        second.push(Stmt::Assign(result.into(), otherwise));
        out.extend(Stmt::branch(condition, first, second));
        result.into()
    }

    fn selection(
        &mut self,
        selector: &model::Expr,
        cases: &[(Value, model::Expr)],
        span: Span,
        out: &mut Block,
    ) -> Expr {
        let (low, high) = selector.bounds;
        let covered = cases.iter().filter(|(value, _)| (low..=high).contains(value)).count();
        let selector = self.value(selector, out);
        let result = self.register();
        let mut arms = Vec::new();
        for (value, case) in cases {
            let mut body = Block::new();
            let case = self.value(case, &mut body);
            body.push(Stmt::Assign(result.into(), case));
            arms.push((*value, body));
        }
        let mut default = vec![Stmt::Assign(result.into(), 0.into())];
        if covered as u64 <= high.abs_diff(low) {
            self.fail(Violation::Range(span), &mut default);
        }
        out.extend(Stmt::switch(selector, arms, default));
        result.into()
    }

    fn unknown(&mut self, name: Option<model::UnknownId>, out: &mut Block) -> Expr {
        let pick = self.register();
        let choose = Stmt::Choose(pick, 2.into());
        let truth = match name {
            None => {
                out.push(choose);
                pick.into()
            }
            Some(name) => {
                let decided = self.unknown_slot(name);
                let decide = vec![choose, Stmt::Assign(decided.into(), Expr::plus(pick, 1))];
                out.extend(Stmt::when(Expr::equal(decided, 0), decide));
                Expr::equal(decided, 2)
            }
        };
        if self.frame.in_behavior {
            out.push(self.mark_with(Mark::Pick, vec![truth.clone()]));
        }
        truth
    }
}
