//! `unreachable-state` and `dead-transition`: what is drawn, and happens in none of its copies.
//!
//! What is meant never to happen is left out, with all that only it leads to. What is missed
//! because an earlier state is missed says so, for reports to tell the cause from its consequences.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use veristate_model::checked::{
    Behavior, CheckedModel, Expr, Guard, StatementKind, TransitionId, VertexId,
};
use veristate_model::run::Fact;

use crate::blame::Drawn;
use crate::engine::Goal;
use crate::{Defect, Subject, Violated};

/// The drawn states and transitions that no step has `met`, in the order of the text.
pub(crate) fn missed(model: &CheckedModel, met: &BTreeSet<Goal>) -> Vec<Violated> {
    let diagram = Diagram::new(model, met);
    let missed = diagram.unintended();
    let causes = diagram.causes(&missed);
    let mut reported: HashMap<Drawn, Subject> = HashMap::new();
    for &element in &missed {
        reported.entry(element.drawn(model)).or_insert(element);
    }
    let reported_copy = |state: &VertexId| match reported[&Subject::Vertex(*state).drawn(model)] {
        Subject::Vertex(copy) => copy,
        _ => *state,
    };
    let finding = |&subject: &Subject| {
        let follows_from = causes.get(&subject).map(reported_copy);
        let defect = match subject {
            Subject::Vertex(id) if model.vertices[id].pseudostate().is_some() => return None,
            Subject::Vertex(id) => {
                Defect::UnreachableState { follows_from: follows_from.filter(|&cause| cause != id) }
            }
            _ => Defect::DeadTransition { follows_from },
        };
        Some(Violated { defect, subject, span: subject.drawn(model).0, trace: None })
    };
    missed.iter().filter(|it| reported[&it.drawn(model)] == **it).filter_map(finding).collect()
}

struct Diagram<'m> {
    model: &'m CheckedModel,
    /// The vertices and transitions of which no copy was met.
    unseen: BTreeSet<Subject>,
}

impl<'m> Diagram<'m> {
    fn new(model: &'m CheckedModel, met: &BTreeSet<Goal>) -> Self {
        let roots = model.objects.values().map(|object| Subject::Vertex(object.root));
        let mut seen: Vec<Subject> = roots.collect();
        for goal in met {
            match *goal {
                Goal::Fact(Fact::Entered(state)) => seen.push(Subject::Vertex(state)),
                Goal::Fact(Fact::Traversed(id)) => {
                    seen.push(Subject::Transition(id));
                    let targets = model.transitions[id].targets.iter();
                    let passed = targets.filter(|&&it| model.vertices[it].pseudostate().is_some());
                    seen.extend(passed.map(|&it| Subject::Vertex(it)));
                }
                _ => {}
            }
        }
        let seen: HashSet<Drawn> = seen.into_iter().map(|it| it.drawn(model)).collect();
        Self {
            model,
            unseen: elements(model).filter(|it| !seen.contains(&it.drawn(model))).collect(),
        }
    }

    /// What may come next, if `element` happens.
    fn after(&self, element: Subject) -> Vec<Subject> {
        let model = self.model;
        match element {
            Subject::Vertex(id) => {
                let vertex = &model.vertices[id];
                let initial = vertex.regions().iter().filter_map(|&it| model.regions[it].initial);
                let transitions = vertex.outgoing.iter().copied().chain(initial);
                transitions
                    .map(Subject::Transition)
                    .chain(vertex.parent.map(Subject::Vertex))
                    .collect()
            }
            Subject::Transition(id) => {
                model.transitions[id].targets.iter().map(|&it| Subject::Vertex(it)).collect()
            }
            Subject::Stimulus(_) | Subject::Requirement(_) => Vec::new(),
        }
    }

    /// What cannot happen without `element`, or may come after it.
    fn behind(&self, element: Subject) -> Vec<Subject> {
        let mut behind = self.after(element);
        if let Subject::Vertex(id) = element {
            let regions = self.model.vertices[id].regions().iter();
            let inside = regions.flat_map(|&it| &self.model.regions[it].vertices);
            behind.extend(inside.map(|&it| Subject::Vertex(it)));
        }
        behind
    }

    /// The unseen elements that `next` leads to from `from`, past only those that `enters` accepts.
    fn flood(
        &self,
        from: impl IntoIterator<Item = Subject>,
        next: fn(&Self, Subject) -> Vec<Subject>,
        enters: impl Fn(Subject) -> bool,
    ) -> BTreeSet<Subject> {
        let mut reached = BTreeSet::new();
        let mut work: Vec<Subject> = from.into_iter().collect();
        while let Some(element) = work.pop() {
            let open = next(self, element).into_iter().filter(|it| self.unseen.contains(it));
            work.extend(open.filter(|&it| enters(it) && reached.insert(it)));
        }
        reached
    }

    fn seen(&self) -> impl Iterator<Item = Subject> {
        elements(self.model).filter(|element| !self.unseen.contains(element))
    }

    /// The unseen elements, less those that are meant never to happen.
    fn unintended(&self) -> BTreeSet<Subject> {
        let forbidden = forbidden(self.model);
        let expected = self.flood(self.seen(), Self::after, |it| !forbidden.contains(&it));
        let barriers = forbidden.intersection(&self.unseen).copied();
        let excused = self.flood(barriers, Self::behind, |it| !expected.contains(&it));
        let is_meant = |element: &Subject| forbidden.contains(element) || excused.contains(element);
        self.unseen.iter().copied().filter(|element| !is_meant(element)).collect()
    }

    /// For each missed element that lies behind a missed state, the first such state.
    fn causes(&self, missed: &BTreeSet<Subject>) -> BTreeMap<Subject, VertexId> {
        let vertices = &self.model.vertices;
        let is_state =
            |it: Subject| matches!(it, Subject::Vertex(id) if vertices[id].pseudostate().is_none());
        let is_missed = |it: Subject| missed.contains(&it);
        let arrows = self.flood(self.seen(), Self::after, |it| is_missed(it) && !is_state(it));
        let entered: BTreeSet<Subject> = arrows.iter().flat_map(|&it| self.after(it)).collect();
        let has_way_in = |id: VertexId| !vertices[id].incoming.is_empty();

        let outermost = missed.iter().filter_map(|&element| match element {
            Subject::Vertex(id) if is_state(element) => Some(id),
            _ => None,
        });
        let outermost = outermost
            .filter(|&id| !vertices[id].parent.is_some_and(|it| is_missed(Subject::Vertex(it))));
        let (first, rest): (Vec<_>, Vec<_>) =
            outermost.partition(|&id| entered.contains(&Subject::Vertex(id)) || !has_way_in(id));
        let mut causes: BTreeMap<_, _> =
            first.iter().map(|&id| (Subject::Vertex(id), id)).collect();
        for cause in first.into_iter().chain(rest) {
            let element = Subject::Vertex(cause);
            if *causes.entry(element).or_insert(cause) == cause {
                let is_open =
                    |it| is_missed(it) && !arrows.contains(&it) && !causes.contains_key(&it);
                let behind = self.flood([element], Self::behind, is_open);
                causes.extend(behind.into_iter().map(|it| (it, cause)));
            }
        }
        causes
    }
}

fn elements(model: &CheckedModel) -> impl Iterator<Item = Subject> {
    model
        .vertices
        .ids()
        .map(Subject::Vertex)
        .chain(model.transitions.ids().map(Subject::Transition))
}

/// What the author has marked as never to happen, and the transitions that lead nowhere else.
fn forbidden(model: &CheckedModel) -> BTreeSet<Subject> {
    let states = model.vertices.iter().filter(|(_, vertex)| {
        vertex.state().is_some_and(|state| {
            state.invariants.iter().any(|it| is_false(&it.condition))
                || state.entry.plain.iter().chain(&state.do_activity.plain).any(asserts_false)
        })
    });
    let transitions = model
        .transitions
        .ids()
        .filter(|&id| is_shut(model, id) || model.transitions[id].effect.iter().any(asserts_false));
    let mut work: Vec<Subject> = states
        .map(|(id, _)| Subject::Vertex(id))
        .chain(transitions.map(Subject::Transition))
        .collect();
    let mut forbidden = BTreeSet::new();
    while let Some(element) = work.pop() {
        match element {
            _ if !forbidden.insert(element) => {}
            Subject::Vertex(id) => {
                work.extend(model.vertices[id].incoming.iter().map(|&it| Subject::Transition(it)));
            }
            Subject::Transition(id) => {
                let source = model.transitions[id].sources[0];
                let vertex = &model.vertices[source];
                let is_forbidden =
                    |&it: &TransitionId| forbidden.contains(&Subject::Transition(it));
                if vertex.pseudostate().is_some() && vertex.outgoing.iter().all(is_forbidden) {
                    work.push(Subject::Vertex(source));
                }
            }
            Subject::Stimulus(_) | Subject::Requirement(_) => {}
        }
    }
    forbidden
}

/// Whether the constants make the transition's guard, or all its change events, false.
fn is_shut(model: &CheckedModel, id: TransitionId) -> bool {
    use veristate_model::checked::Trigger::Change;
    let transition = &model.transitions[id];
    let is_open = |&other: &TransitionId| matches!(&model.transitions[other].guard, Guard::If(guard) if guard.bounds.0 == 1);
    let triggers = &transition.triggers;
    let never_changes = triggers.iter().all(|it| matches!(it, Change(when) if is_false(when)));
    match &transition.guard {
        _ if never_changes && !triggers.is_empty() => true,
        Guard::None => false,
        Guard::If(guard) => is_false(guard),
        Guard::Else => model.vertices[transition.sources[0]].outgoing.iter().any(is_open),
    }
}

fn asserts_false(behavior: &Behavior) -> bool {
    behavior
        .body
        .iter()
        .any(|it| matches!(&it.kind, StatementKind::Assert(claim) if is_false(claim)))
}

fn is_false(condition: &Expr) -> bool {
    condition.bounds.1 == 0
}
