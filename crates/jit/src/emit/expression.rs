//! Expressions. None can fail, so all operands are evaluated, and no branch is needed.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use veristate_ir::Expr;
use veristate_model::checked::Operator;

use super::Emitter;

impl Emitter<'_, '_> {
    pub(super) fn value(&mut self, expression: &Expr) -> Value {
        match expression {
            Expr::Constant(value) => self.constant(*value),
            Expr::Read(place) => self.read(place),
            Expr::Binary(operator, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                self.binary(*operator, left, right)
            }
            Expr::If(condition, then, otherwise) => {
                let condition = self.condition(condition);
                let (then, otherwise) = (self.value(then), self.value(otherwise));
                self.builder.ins().select(condition, then, otherwise)
            }
            Expr::Not(_) | Expr::And(_) | Expr::Or(_) => {
                let truth = self.condition(expression);
                self.builder.ins().uextend(I64, truth)
            }
        }
    }

    fn binary(&mut self, operator: Operator, left: Value, right: Value) -> Value {
        let build = self.builder.ins();
        let comparison = match operator {
            Operator::Add => return build.iadd(left, right),
            Operator::Subtract => return build.isub(left, right),
            Operator::Multiply => return build.imul(left, right),
            Operator::Divide => return build.sdiv(left, right),
            Operator::Remainder => return build.srem(left, right),
            Operator::Min => return build.smin(left, right),
            Operator::Max => return build.smax(left, right),
            Operator::Equal => IntCC::Equal,
            Operator::NotEqual => IntCC::NotEqual,
            Operator::Less => IntCC::SignedLessThan,
            Operator::LessOrEqual => IntCC::SignedLessThanOrEqual,
            Operator::Greater => IntCC::SignedGreaterThan,
            Operator::GreaterOrEqual => IntCC::SignedGreaterThanOrEqual,
        };
        let truth = build.icmp(comparison, left, right);
        self.builder.ins().uextend(I64, truth)
    }

    /// A byte that is 0 or 1.
    pub(super) fn condition(&mut self, expression: &Expr) -> Value {
        match expression {
            Expr::Not(operand) => {
                let truth = self.condition(operand);
                self.builder.ins().icmp_imm_u(IntCC::Equal, truth, 0)
            }
            Expr::And(operands) | Expr::Or(operands) => {
                let is_and = matches!(expression, Expr::And(_));
                let neutral = self.builder.ins().iconst(I8, i64::from(is_and));
                let mut truths = None;
                for operand in operands {
                    let truth = self.condition(operand);
                    truths = Some(match truths {
                        None => truth,
                        Some(before) if is_and => self.builder.ins().band(before, truth),
                        Some(before) => self.builder.ins().bor(before, truth),
                    });
                }
                truths.unwrap_or(neutral)
            }
            _ => {
                let value = self.value(expression);
                self.builder.ins().icmp_imm_u(IntCC::NotEqual, value, 0)
            }
        }
    }
}
