//! How large code is, in statements and operators, which decides what is inlined and what is cut.

use veristate_ir::{Expr, Place, ProcedureId, Program, Stmt};
use veristate_model::arena::IdMap;

/// The size at which a function is cut: a few hundred statements. The time that Cranelift takes
/// grows much faster than a function does.
pub(crate) const FUNCTION: usize = 2000;
/// Code up to this size costs about as much to call as to copy.
pub(crate) const TRIFLE: usize = 24;

pub(crate) struct Sizes {
    pub own: IdMap<ProcedureId, usize>,
    /// With every call inlined.
    pub expanded: IdMap<ProcedureId, usize>,
    pub callers: IdMap<ProcedureId, usize>,
}

impl Sizes {
    pub fn new(program: &Program) -> Self {
        let own = program.procedures.map(|procedure| of_block(&procedure.body));
        let mut callers = own.map(|_| 0);
        let callees = program.procedures.map(|procedure| {
            let mut callees = Vec::new();
            Stmt::walk(&procedure.body, &mut |statement| {
                if let Stmt::Call(callee) = *statement {
                    callers[callee] += 1;
                    callees.push(callee);
                }
            });
            callees
        });
        let mut expanded = own.map(|_| None);
        let mut pending: Vec<_> = own.ids().collect();
        while let Some(&procedure) = pending.last() {
            let add =
                |sum: usize, callee: &ProcedureId| Some(sum.saturating_add(expanded[*callee]?));
            expanded[procedure] = callees[procedure].iter().try_fold(own[procedure], add);
            match expanded[procedure] {
                Some(_) => drop(pending.pop()),
                None => {
                    pending.extend(callees[procedure].iter().filter(|&&it| expanded[it].is_none()))
                }
            }
        }
        Self {
            own,
            expanded: expanded.map(|size| size.expect("procedures do not recurse")),
            callers,
        }
    }

    /// Whether the procedure is spread over several functions.
    pub fn is_cut(&self, procedure: ProcedureId) -> bool {
        self.own[procedure] > FUNCTION
    }
}

pub(crate) fn of_block(block: &[Stmt]) -> usize {
    let mut size = 0;
    Stmt::walk(block, &mut |statement| size += of_statement_alone(statement));
    size
}

/// Without the blocks inside it.
pub(crate) fn of_statement_alone(statement: &Stmt) -> usize {
    let own = match statement {
        Stmt::Switch(_, cases, _) => 1 + cases.len(),
        Stmt::Push(..) | Stmt::Remove(..) | Stmt::Choose(..) => 6,
        _ => 1,
    };
    own + statement.operands().into_iter().map(of_expression).sum::<usize>()
}

fn of_expression(expression: &Expr) -> usize {
    1 + match expression {
        Expr::Read(Place::Element { offset: operand, .. }) | Expr::Not(operand) => {
            of_expression(operand)
        }
        Expr::Constant(_) | Expr::Read(_) => 0,
        Expr::Binary(_, left, right) => of_expression(left) + of_expression(right),
        Expr::And(all) | Expr::Or(all) => all.iter().map(of_expression).sum(),
        Expr::If(a, b, c) => of_expression(a) + of_expression(b) + of_expression(c),
    }
}
