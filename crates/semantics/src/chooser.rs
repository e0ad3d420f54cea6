//! Nondeterminism for code that is written as if there were none: run it once for each way.

use std::cell::{Cell, RefCell};

/// Calls `run` once for each sequence of choices that it can make, in lexical order.
/// What `run` does must depend on its choices alone.
pub(crate) fn each_way<T>(mut run: impl FnMut(&Chooser) -> T) -> Vec<T> {
    let mut chooser = Chooser::default();
    let mut results = vec![run(&chooser)];
    while chooser.advance() {
        results.push(run(&chooser));
    }
    results
}

#[derive(Default)]
pub(crate) struct Chooser {
    choices: RefCell<Vec<Choice>>,
    made: Cell<usize>,
}

struct Choice {
    taken: u64,
    last: u64,
}

impl Chooser {
    /// A number in `0..=last`.
    pub fn up_to(&self, last: u64) -> u64 {
        let mut choices = self.choices.borrow_mut();
        let position = self.made.replace(self.made.get() + 1);
        if position == choices.len() {
            choices.push(Choice { taken: 0, last });
        }
        choices[position].taken
    }

    /// One of the options, if there are any.
    pub fn one_of<T>(&self, mut options: Vec<T>) -> Option<T> {
        let last = options.len().checked_sub(1)?;
        Some(options.swap_remove(self.up_to(last as u64) as usize))
    }

    /// Moves on to the next sequence, if there is one.
    fn advance(&mut self) -> bool {
        self.made.set(0);
        let choices = self.choices.get_mut();
        while choices.pop_if(|choice| choice.taken == choice.last).is_some() {}
        choices.last_mut().map(|choice| choice.taken += 1).is_some()
    }
}
