//! Formulas, and what they mean.

/// A formula of linear temporal logic.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ltl {
    Constant(bool),
    Proposition(usize),
    Not(Box<Ltl>),
    And(Vec<Ltl>),
    Or(Vec<Ltl>),
    /// `X`.
    Next(Box<Ltl>),
    /// `F`.
    Eventually(Box<Ltl>),
    /// `G`.
    Always(Box<Ltl>),
    /// `U`.
    Until(Box<Ltl>, Box<Ltl>),
    /// `R`.
    Release(Box<Ltl>, Box<Ltl>),
    /// `W`.
    WeakUntil(Box<Ltl>, Box<Ltl>),
}

impl std::ops::Not for Ltl {
    type Output = Self;

    fn not(self) -> Self {
        Self::Not(self.into())
    }
}

impl Ltl {
    pub fn implies(self, conclusion: Self) -> Self {
        Self::Or(vec![!self, conclusion])
    }

    /// Evaluates the formula, without any automaton, on the word that has the positions `0..length`
    /// and then `loop_start..length` for ever. `value(position, proposition)` gives its letters.
    pub fn holds_on(
        &self,
        length: usize,
        loop_start: usize,
        value: &dyn Fn(usize, usize) -> bool,
    ) -> bool {
        assert!(loop_start < length, "a lasso has a loop");
        Lasso { length, loop_start, value }.truth(self)[0]
    }
}

struct Lasso<'a> {
    length: usize,
    loop_start: usize,
    value: &'a dyn Fn(usize, usize) -> bool,
}

impl Lasso<'_> {
    /// Whether `formula` holds from each position on.
    fn truth(&self, formula: &Ltl) -> Vec<bool> {
        let each = |at: &dyn Fn(usize) -> bool| (0..self.length).map(at).collect::<Vec<_>>();
        let all = |operands: &[Ltl]| operands.iter().map(|it| self.truth(it)).collect::<Vec<_>>();
        match formula {
            Ltl::Constant(value) => each(&|_| *value),
            Ltl::Proposition(proposition) => each(&|at| (self.value)(at, *proposition)),
            Ltl::Not(operand) => self.truth(operand).into_iter().map(|it| !it).collect(),
            Ltl::And(operands) => {
                let operands = all(operands);
                each(&|at| operands.iter().all(|it| it[at]))
            }
            Ltl::Or(operands) => {
                let operands = all(operands);
                each(&|at| operands.iter().any(|it| it[at]))
            }
            Ltl::Next(operand) => {
                let operand = self.truth(operand);
                each(&|at| operand[self.after(at)])
            }
            Ltl::Eventually(operand) => {
                let operand = self.truth(operand);
                self.fixpoint(false, |at, later| operand[at] || later)
            }
            Ltl::Always(operand) => {
                let operand = self.truth(operand);
                self.fixpoint(true, |at, later| operand[at] && later)
            }
            Ltl::Until(left, right) | Ltl::WeakUntil(left, right) => {
                let (left, right) = (self.truth(left), self.truth(right));
                let weak = matches!(formula, Ltl::WeakUntil(..));
                self.fixpoint(weak, |at, later| right[at] || left[at] && later)
            }
            Ltl::Release(left, right) => {
                let (left, right) = (self.truth(left), self.truth(right));
                self.fixpoint(true, |at, later| right[at] && (left[at] || later))
            }
        }
    }

    fn after(&self, position: usize) -> usize {
        if position + 1 == self.length { self.loop_start } else { position + 1 }
    }

    /// One sweep backwards settles the start of the loop, and a second all the rest.
    fn fixpoint(&self, greatest: bool, step: impl Fn(usize, bool) -> bool) -> Vec<bool> {
        let mut truth = vec![greatest; self.length];
        for at in (self.loop_start..self.length).rev().chain((0..self.length).rev()) {
            truth[at] = step(at, truth[self.after(at)]);
        }
        truth
    }
}
