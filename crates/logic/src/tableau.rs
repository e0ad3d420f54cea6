//! Unfolds a formula into an automaton whose states are sets of formulas that are yet to hold
//! (Couvreur, "On-the-fly verification of linear temporal logic").

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use indexmap::IndexSet;

use crate::automaton::{Automaton, Edge, Marks};
use crate::cube::{Cube, simplify};
use crate::limits::{Budget, MAX_EVENTUALITIES, MAX_STATES, TooLarge};
use crate::normal::{Formula, FormulaId, Formulas, Kind};

/// What is left to do after one letter.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Rest {
    formulas: BTreeSet<FormulaId>,
    /// The eventualities that were put off.
    pending: Marks,
}

/// The ways to make a formula hold: for each rest, the letters that leave it.
type Ways = BTreeMap<Rest, Vec<Cube>>;

/// Making a rest costs as much as looking at this many edges.
const REST: usize = 100;

pub(crate) fn unfold(formulas: &Formulas, root: FormulaId) -> Result<Automaton, TooLarge> {
    let mut tableau = Tableau {
        formulas,
        known: HashMap::new(),
        eventualities: IndexSet::new(),
        budget: Budget::for_unfolding(),
    };
    let mut states = IndexSet::from([BTreeSet::from_iter(formulas.operands(Kind::All, root))]);
    let mut automaton = Automaton { states: Vec::new() };
    while let Some(state) = states.get_index(automaton.states.len()) {
        let mut edges = Vec::new();
        for (Rest { formulas, pending }, guards) in tableau.all(&state.clone())? {
            let to = states.insert_full(tableau.essential(formulas)).0;
            edges.extend(guards.into_iter().map(|guard| Edge { to, pending, guard }));
        }
        if states.len() > MAX_STATES {
            return Err(TooLarge::States);
        }
        automaton.states.push(edges);
    }
    Ok(automaton)
}

struct Tableau<'f> {
    formulas: &'f Formulas,
    known: HashMap<FormulaId, Rc<Ways>>,
    eventualities: IndexSet<FormulaId>,
    budget: Budget,
}

impl Tableau<'_> {
    fn ways(&mut self, id: FormulaId) -> Result<Rc<Ways>, TooLarge> {
        if let Some(ways) = self.known.get(&id) {
            return Ok(ways.clone());
        }
        let ways = match &self.formulas[id] {
            Formula::Literal(literal) => Ways::from([(Rest::default(), vec![Cube::of(*literal)])]),
            Formula::Junction(Kind::All, operands) => self.all(operands)?,
            Formula::Junction(Kind::Some, operands) => {
                let each = operands.iter().map(|&it| self.ways(it));
                let each = each.collect::<Result<Vec<_>, _>>()?;
                self.either(each.iter().map(Rc::as_ref))?
            }
            Formula::Next(operand) => self.later(*operand, 0),
            &Formula::Temporal(Kind::Some, left, right) => {
                let eventuality = self.eventualities.insert_full(id).0;
                if eventuality >= MAX_EVENTUALITIES {
                    return Err(TooLarge::Eventualities);
                }
                let (left, right) = (self.ways(left)?, self.ways(right)?);
                let waiting = self.both(&left, &self.later(id, 1 << eventuality))?;
                self.either([&*right, &waiting])?
            }
            &Formula::Temporal(Kind::All, left, right) => {
                let (left, right) = (self.ways(left)?, self.ways(right)?);
                let released = self.either([&*left, &self.later(id, 0)])?;
                self.both(&right, &released)?
            }
        };
        Ok(self.known.entry(id).or_insert(Rc::new(ways)).clone())
    }

    fn later(&self, id: FormulaId, pending: Marks) -> Ways {
        let formulas = self.formulas.operands(Kind::All, id).into_iter().collect();
        Ways::from([(Rest { formulas, pending }, vec![Cube::TRUE])])
    }

    fn all(&mut self, operands: &BTreeSet<FormulaId>) -> Result<Ways, TooLarge> {
        let mut ways = Ways::from([(Rest::default(), vec![Cube::TRUE])]);
        for &operand in operands {
            let more = self.ways(operand)?;
            ways = self.both(&ways, &more)?;
        }
        Ok(ways)
    }

    fn both(&mut self, left: &Ways, right: &Ways) -> Result<Ways, TooLarge> {
        let mut ways = Ways::new();
        for (one, these) in left {
            for (other, those) in right {
                self.budget.spend(REST * these.len() * those.len())?;
                let guards = these.iter().flat_map(|a| those.iter().filter_map(|&b| a.and(b)));
                let formulas = &one.formulas | &other.formulas;
                let rest = Rest { formulas, pending: one.pending | other.pending };
                ways.entry(rest).or_default().extend(guards);
            }
        }
        self.prune(ways)
    }

    fn either<'w>(&mut self, each: impl IntoIterator<Item = &'w Ways>) -> Result<Ways, TooLarge> {
        let mut ways = Ways::new();
        for (rest, guards) in each.into_iter().flatten() {
            ways.entry(rest.clone()).or_default().extend(guards);
        }
        self.prune(ways)
    }

    /// Drops the guards whose letters can all be read with less left to do.
    fn prune(&mut self, mut ways: Ways) -> Result<Ways, TooLarge> {
        ways.retain(|_, guards| !guards.is_empty());
        self.budget.spend(ways.len() * ways.len())?;
        let mut pruned = Ways::new();
        for (rest, guards) in &ways {
            let is_less = |other: &Rest| {
                other.pending & !rest.pending == 0
                    && other.formulas.is_subset(&rest.formulas)
                    && other != rest
            };
            let better = ways.iter().filter(|(other, _)| is_less(other));
            let better: Vec<_> = better.flat_map(|(_, guards)| guards).copied().collect();
            let mut needed = Vec::new();
            for &guard in guards {
                if !guard.is_covered(&better, &mut self.budget)? {
                    needed.push(guard);
                }
            }
            if !needed.is_empty() {
                pruned.insert(rest.clone(), simplify(needed, &mut self.budget)?);
            }
        }
        Ok(pruned)
    }

    /// Leaves out each formula that another one unfolds anyway, as `G F a` does `F a`. To be implied
    /// is not enough: an eventuality that is never unfolded is never waited for.
    fn essential(&self, mut formulas: BTreeSet<FormulaId>) -> BTreeSet<FormulaId> {
        let mut open: Vec<_> = formulas.iter().copied().collect();
        while let Some(id) = open.pop() {
            if let Formula::Temporal(Kind::All, _, now) = self.formulas[id] {
                for unfolded in self.formulas.operands(Kind::All, now) {
                    formulas.remove(&unfolded);
                    open.push(unfolded);
                }
            }
        }
        formulas
    }
}
