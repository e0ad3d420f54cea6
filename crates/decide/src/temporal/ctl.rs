//! CTL: the truth of a formula at each position of a graph, and a run that shows it.
//!
//! Every operator is put in terms of `EX`, `EU` and `EG`. A run shows that one of those is true, and
//! goes on to show why its operand is true there. No single run shows that one is false.

use veristate_model::checked::{self, Ctl, Formula, Runs};
use veristate_search::{Branching, Positions, Stop, Walk};

use super::Reading;

/// Whether the formula holds wherever a run starts, and a run that shows this, if one can.
pub(super) fn decide(
    formula: &Ctl,
    branching: &Branching,
    reading: &Reading,
) -> Result<(bool, Option<Walk>), Stop> {
    let evaluator = Evaluator { branching, reading };
    let root = evaluator.node(formula)?;
    let failing = branching.starts().find(|&start| !root.truth[start]);
    let Some(start) = failing.or(branching.starts().next()) else { return Ok((true, None)) };
    let walk = evaluator.show(&root, vec![start])?;
    let is_local = matches!(formula, Formula::Condition(_)) && failing.is_some();
    Ok((failing.is_none(), walk.or_else(|| is_local.then(|| branching.walk(&[start])))))
}

struct Node {
    truth: Positions,
    kind: Kind,
}

enum Kind {
    Condition,
    Not(Box<Node>),
    And(Vec<Node>),
    Next(Box<Node>),
    /// Where it may go meanwhile, and what it comes to.
    Until(Positions, Box<Node>),
    Globally(Positions),
}

struct Evaluator<'a> {
    branching: &'a Branching<'a>,
    reading: &'a Reading<'a>,
}

impl Evaluator<'_> {
    fn node(&self, formula: &Ctl) -> Result<Node, Stop> {
        let each = |all: &[Ctl]| all.iter().map(|it| self.node(it)).collect::<Result<Vec<_>, _>>();
        Ok(match formula {
            Formula::Condition(condition) => {
                let truth = self.branching.where_letter(|it| self.reading.holds(condition, it));
                Node { truth, kind: Kind::Condition }
            }
            Formula::Not(operand) => not(self.node(operand)?),
            Formula::And(operands) => self.and(each(operands)?),
            Formula::Or(operands) => not(self.and(each(operands)?.into_iter().map(not).collect())),
            Formula::Implies(premise, conclusion) => {
                not(self.and(vec![self.node(premise)?, not(self.node(conclusion)?)]))
            }
            Formula::Temporal(operator) => self.temporal(operator)?,
        })
    }

    fn temporal(&self, operator: &checked::Branching) -> Result<Node, Stop> {
        use checked::Branching::{Finally, Globally, Next, Until};
        let negated = |operand| self.node(operand).map(not);
        Ok(match operator {
            Next(Runs::Some, then) => self.next(self.node(then)?),
            Next(Runs::All, then) => not(self.next(negated(then)?)),
            Finally(Runs::Some, then) => self.until(self.everywhere(), self.node(then)?)?,
            Finally(Runs::All, then) => not(self.globally(negated(then)?.truth)?),
            Globally(Runs::Some, always) => self.globally(self.node(always)?.truth)?,
            Globally(Runs::All, always) => not(self.until(self.everywhere(), negated(always)?)?),
            Until(Runs::Some, meanwhile, then) => {
                self.until(self.node(meanwhile)?.truth, self.node(then)?)?
            }
            Until(Runs::All, meanwhile, then) => {
                let not_yet = negated(then)?;
                let waiting = not_yet.truth.clone();
                let gives_up =
                    self.until(waiting.clone(), self.and(vec![negated(meanwhile)?, not_yet]))?;
                self.and(vec![not(gives_up), not(self.globally(waiting)?)])
            }
        })
    }

    fn everywhere(&self) -> Positions {
        self.branching.where_letter(|_| true)
    }

    fn and(&self, operands: Vec<Node>) -> Node {
        let mut truth = self.everywhere();
        operands.iter().for_each(|operand| truth.intersect_with(&operand.truth));
        Node { truth, kind: Kind::And(operands) }
    }

    fn next(&self, then: Node) -> Node {
        Node { truth: self.branching.next(&then.truth), kind: Kind::Next(then.into()) }
    }

    fn until(&self, meanwhile: Positions, then: Node) -> Result<Node, Stop> {
        let truth = self.branching.until(&meanwhile, &then.truth)?;
        Ok(Node { truth, kind: Kind::Until(meanwhile, then.into()) })
    }

    fn globally(&self, always: Positions) -> Result<Node, Stop> {
        Ok(Node { truth: self.branching.globally(&always)?, kind: Kind::Globally(always) })
    }

    /// A run that begins with `path`, and shows why `node` has its value at the end of that.
    fn show(&self, node: &Node, mut path: Vec<usize>) -> Result<Option<Walk>, Stop> {
        let here = path[path.len() - 1];
        let value = node.truth[here];
        let then = match &node.kind {
            Kind::Not(operand) => return self.show(operand, path),
            Kind::And(operands) => {
                let reasons = operands.iter().filter(|it| it.truth[here] == value);
                let mut walks = reasons.map(|it| self.show(it, path.clone()).transpose());
                return walks.find_map(|walk| walk).transpose();
            }
            Kind::Globally(always) if value => {
                return self.branching.show_globally(&path, always).map(Some);
            }
            Kind::Next(then) if value => {
                self.branching.show_next(&mut path, &then.truth);
                then
            }
            Kind::Until(meanwhile, then) if value => {
                self.branching.show_until(&mut path, meanwhile, &then.truth);
                then
            }
            _ => return Ok(None),
        };
        Ok(Some(self.show(then, path.clone())?.unwrap_or_else(|| self.branching.walk(&path))))
    }
}

fn not(operand: Node) -> Node {
    let mut truth = operand.truth.clone();
    truth.toggle_range(..);
    Node { truth, kind: Kind::Not(operand.into()) }
}
