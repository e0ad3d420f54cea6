//! Büchi automata, as other crates see them.

/// It accepts a word on which some run from state 0 passes accepting states again and again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Buchi {
    /// Never empty.
    pub states: Vec<State>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct State {
    pub accepting: bool,
    pub edges: Vec<Edge>,
}

/// It reads one letter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// All of them hold.
    pub guard: Vec<Literal>,
    pub to: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal {
    pub proposition: usize,
    pub value: bool,
}

impl Edge {
    /// Whether it reads the letter that gives the propositions these values.
    pub fn reads(&self, value: impl Fn(usize) -> bool) -> bool {
        self.guard.iter().all(|literal| value(literal.proposition) == literal.value)
    }
}

impl Buchi {
    /// Whether `state` accepts whatever comes, by a loop of its own.
    pub fn is_accepting_sink(&self, state: usize) -> bool {
        let State { accepting, edges } = &self.states[state];
        *accepting && edges.iter().any(|edge| edge.guard.is_empty() && edge.to == state)
    }
}
