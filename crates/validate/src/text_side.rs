//! The text's side: its moves as they are, and the steps that they make when seen through the map.
//!
//! A step is a chain of moves through extra states, such as the one before the start.

use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexSet;
use veristate_model::checked::{CheckedModel, Value};
use veristate_model::map::{Entry, MapBack, View};

use crate::graph::{Budget, END, Edge, FIRST, Look, Looks, Node, ROOT, Side, Stopped};
use crate::questions::Questions;
use crate::text::{Move, State, Text};

pub struct TextSide<'a> {
    pub text: &'a dyn Text,
    pub map: &'a MapBack,
    model: &'a CheckedModel,
    questions: &'a Questions<'a>,
    looks: &'a Looks,
    budget: Budget<'a>,
    states: IndexSet<State>,
    nodes: Vec<Known>,
    /// The [`Edge::origin`] is a position in these.
    names: IndexSet<Arc<str>>,
}

#[derive(Default)]
struct Known {
    /// `None` for an extra state that a step goes through.
    look: Option<usize>,
    /// A state of the model, as opposed to an extra one.
    is_proper: bool,
    moves: Option<Rc<[Link]>>,
    edges: Option<Rc<[Edge]>>,
}

/// A move between numbered states.
#[derive(Clone)]
pub struct Link {
    name: Option<Arc<str>>,
    pub to: Result<Node, String>,
}

impl<'a> TextSide<'a> {
    pub fn new(
        model: &'a CheckedModel,
        text: &'a dyn Text,
        map: &'a MapBack,
        questions: &'a Questions,
        looks: &'a Looks,
        budget: Budget<'a>,
    ) -> Self {
        let end = Known { moves: Some(Rc::default()), ..Known::default() };
        let nodes = vec![Known::default(), end];
        let (states, names) = (IndexSet::new(), IndexSet::new());
        Self { text, map, model, questions, looks, budget, states, nodes, names }
    }

    /// How many nodes it has met.
    pub fn nodes(&self) -> usize {
        self.nodes.len()
    }

    pub fn state(&self, node: Node) -> &[Value] {
        &self.states[node - FIRST]
    }

    pub fn look_at(&self, node: Node) -> Option<Look> {
        self.nodes[node].look.map(|it| self.looks.get(it))
    }

    pub fn tell(&self, edge: Edge) -> (String, Look) {
        (self.names[edge.origin].to_string(), self.look(edge))
    }

    pub fn moves(&mut self, from: Node) -> Result<Rc<[Link]>, Stopped> {
        if self.nodes[from].moves.is_none() {
            self.budget.allows(self.states.len())?;
            let moves = self.text.moves((from != ROOT).then(|| self.state(from)));
            let link = |Move { name, to }| Link { name, to: to.map(|state| self.node(state)) };
            self.nodes[from].moves = Some(moves.into_iter().map(link).collect());
        }
        Ok(self.nodes[from].moves.clone().expect("it has just been expanded"))
    }

    fn node(&mut self, state: State) -> Node {
        let (position, is_new) = self.states.insert_full(state);
        if is_new {
            let state = &self.states[position];
            let look = match self.map.view(self.model, |name| self.text.value(state, name)) {
                View::Start | View::Between => None,
                View::Violation(check) => Some(Look::Violation(check)),
                View::Unfit(why) => Some(Look::Unfit(why)),
                View::State(snapshot) => Some(match self.questions.of_text(state) {
                    Ok(answers) => Look::Step(snapshot, answers),
                    Err(why) => Look::Unfit(why),
                }),
            };
            let is_proper = matches!(look, Some(Look::Step(..)));
            let look = look.map(|it| self.looks.number(it));
            self.nodes.push(Known { look, is_proper, ..Known::default() });
        }
        FIRST + position
    }

    fn steps(&mut self, from: Node) -> Result<Rc<[Edge]>, Stopped> {
        let mut edges = Vec::new();
        if from != ROOT && !self.nodes[from].is_proper {
            return Ok(edges.into());
        }
        if from != ROOT && self.questions.is_deadlock(self.state(from)) {
            edges.push(self.edge(Look::Deadlock, END, "".into()));
        }
        for link in self.moves(from)?.iter() {
            // The name of an edge of Uppaal begins with that of its template.
            let origin = link.name.as_deref().and_then(|it| it.split(':').next());
            let stays =
                |entry: &Entry| matches!(entry, Entry::Stay { name } if Some(&**name) == origin);
            match (&link.name, &link.to) {
                (None, &Ok(to)) if self.shows_the_same(from, to) => {
                    edges.push(self.edge(Look::Delay, to, "".into()));
                }
                (_, &Ok(to))
                    if self.map.entries.iter().any(stays) && self.shows_the_same(from, to) => {}
                _ => self.finish_step(link, &mut edges)?,
            }
        }
        Ok(edges.into())
    }

    /// Adds an edge for each way in which the step that begins with `first` can end.
    fn finish_step(&mut self, first: &Link, edges: &mut Vec<Edge>) -> Result<(), Stopped> {
        let name = first.name.clone().unwrap_or_default();
        let mut passed = IndexSet::new();
        let mut pending = vec![first.to.clone()];
        while let Some(to) = pending.pop() {
            match to.map(|to| (to, self.nodes[to].look)) {
                Ok((to, Some(look))) => {
                    let to = if self.nodes[to].is_proper { to } else { END };
                    edges.push(Edge { look, to, origin: self.names.insert_full(name.clone()).0 });
                }
                Ok((to, None)) if passed.insert(to) => {
                    let moves = self.moves(to)?;
                    if moves.is_empty() {
                        pending.push(Err("it stops in the middle of a step".to_owned()));
                    }
                    pending.extend(moves.iter().map(|link| match link.name {
                        Some(_) => link.to.clone(),
                        None => Err("time passes in the middle of a step".to_owned()),
                    }));
                }
                Ok(_) => {}
                Err(why) => edges.push(self.edge(Look::Unfit(why), END, name.clone())),
            }
        }
        Ok(())
    }

    fn shows_the_same(&self, one: Node, other: Node) -> bool {
        one == other
            || matches!(
                (self.look_at(one), self.look_at(other)),
                (Some(Look::Step(one, _)), Some(Look::Step(other, _))) if one == other
            )
    }

    fn edge(&mut self, look: Look, to: Node, name: Arc<str>) -> Edge {
        Edge { look: self.looks.number(look), to, origin: self.names.insert_full(name).0 }
    }
}

impl Side for TextSide<'_> {
    fn edges(&mut self, from: Node) -> Result<Rc<[Edge]>, Stopped> {
        if self.nodes[from].edges.is_none() {
            self.nodes[from].edges = Some(self.steps(from)?);
        }
        Ok(self.nodes[from].edges.clone().expect("it has just been expanded"))
    }

    fn look(&self, edge: Edge) -> Look {
        self.looks.get(edge.look)
    }

    fn states(&self) -> usize {
        self.nodes.iter().filter(|it| it.is_proper).count()
    }
}
