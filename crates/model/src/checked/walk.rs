//! Visits to what lies inside statements and expressions.

use super::{Expr, ExprKind, Interval, LogPart, Place, Statement, StatementKind};

impl Expr {
    /// The expressions directly inside this one, in the order of evaluation.
    pub fn operands(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Read(place) => place.offset().into_iter().collect(),
            ExprKind::Not(value) | ExprKind::Abs(value) | ExprKind::Within { value, .. } => {
                vec![value]
            }
            ExprKind::Binary(_, left, right) => vec![left, right],
            ExprKind::And(all) | ExprKind::Or(all) | ExprKind::Count(all) => all.iter().collect(),
            ExprKind::If(condition, then, otherwise) => vec![condition, then, otherwise],
            ExprKind::Select { selector, cases } => {
                std::iter::once(&**selector).chain(cases.iter().map(|(_, case)| case)).collect()
            }
            ExprKind::Let(bindings, body) => {
                bindings.iter().map(|(_, value)| value).chain([&**body]).collect()
            }
            ExprKind::Constant(_)
            | ExprKind::Local(_)
            | ExprKind::Argument(_)
            | ExprKind::In(_)
            | ExprKind::Unknown(_)
            | ExprKind::Finished(_)
            | ExprKind::Happened(_) => Vec::new(),
        }
    }

    /// Calls `visit` with this expression and each one inside it, outer ones first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.operands().into_iter().for_each(|operand| operand.walk(visit));
    }

    /// Lets `visit` change the expression and all inside it, each before its operands.
    pub(crate) fn rewrite(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        visit(self);
        let operands: Vec<&mut Expr> = match &mut self.kind {
            ExprKind::Read(Place::Element { offset: only, .. })
            | ExprKind::Not(only)
            | ExprKind::Abs(only)
            | ExprKind::Within { value: only, .. } => vec![only],
            ExprKind::Binary(_, left, right) => vec![left, right],
            ExprKind::If(condition, then, otherwise) => vec![condition, then, otherwise],
            ExprKind::And(all) | ExprKind::Or(all) | ExprKind::Count(all) => {
                all.iter_mut().collect()
            }
            ExprKind::Select { selector, cases } => [&mut **selector]
                .into_iter()
                .chain(cases.iter_mut().map(|(_, case)| case))
                .collect(),
            ExprKind::Let(bindings, body) => {
                bindings.iter_mut().map(|(_, value)| value).chain([&mut **body]).collect()
            }
            ExprKind::Constant(_)
            | ExprKind::Read(Place::Variable(_))
            | ExprKind::Local(_)
            | ExprKind::Argument(_)
            | ExprKind::In(_)
            | ExprKind::Unknown(_)
            | ExprKind::Finished(_)
            | ExprKind::Happened(_) => Vec::new(),
        };
        for operand in operands {
            operand.rewrite(visit);
        }
    }

    /// Whether the two differ in nothing but where they are written.
    pub fn says_the_same_as(&self, other: &Expr) -> bool {
        let bare = |expr: &Expr| {
            let mut expr = expr.clone();
            expr.rewrite(&mut |each| each.span = self.span);
            expr
        };
        self.operands().len() == other.operands().len() && bare(self) == bare(other)
    }
}

impl Place {
    pub fn offset(&self) -> Option<&Expr> {
        match self {
            Place::Variable(_) => None,
            Place::Element { offset, .. } => Some(offset),
        }
    }
}

impl Statement {
    /// The expressions that this statement itself evaluates.
    pub fn operands(&self) -> Vec<&Expr> {
        fn ends(interval: &Interval) -> impl Iterator<Item = &Expr> {
            std::iter::once(&interval.low).chain(&interval.high)
        }
        match &self.kind {
            StatementKind::Assign(pairs) => {
                let places = pairs.iter().filter_map(|(place, _)| place.offset());
                pairs.iter().map(|(_, value)| value).chain(places).collect()
            }
            StatementKind::AssignAny(places) => places.iter().filter_map(Place::offset).collect(),
            StatementKind::Let(bindings) => bindings.iter().map(|(_, value)| value).collect(),
            StatementKind::If { condition, .. } | StatementKind::Assert(condition) => {
                vec![condition]
            }
            StatementKind::Send { arguments, target, delay, .. } => {
                arguments.iter().chain([target]).chain(delay.iter().flat_map(ends)).collect()
            }
            StatementKind::Broadcast { arguments, .. } => arguments.iter().collect(),
            StatementKind::Call { arguments, target, result, .. } => {
                let place = result.as_ref().and_then(Place::offset);
                arguments.iter().chain([target]).chain(place).collect()
            }
            StatementKind::Return(value) => value.iter().collect(),
            StatementKind::Log(parts) => parts
                .iter()
                .filter_map(|part| match part {
                    LogPart::Text(_) => None,
                    LogPart::Value(value, _) => Some(value),
                })
                .collect(),
            StatementKind::Wait(interval) => ends(interval).collect(),
            StatementKind::Choose(_) | StatementKind::Block(_) | StatementKind::Accept { .. } => {
                Vec::new()
            }
        }
    }

    /// The lists of statements directly inside this one.
    pub fn blocks(&self) -> Vec<&[Statement]> {
        match &self.kind {
            StatementKind::If { then, otherwise, .. } => vec![then, otherwise],
            StatementKind::Choose(branches) => branches.iter().map(Vec::as_slice).collect(),
            StatementKind::Block(body) => vec![body],
            _ => Vec::new(),
        }
    }

    /// Calls `visit` with each statement of `block`, at any depth, outer ones first.
    pub fn walk<'a>(block: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
        for statement in block {
            visit(statement);
            statement.blocks().into_iter().for_each(|inner| Statement::walk(inner, visit));
        }
    }
}
