//! Letters that tell of the state alone are asked for once for each state, and not for each step.
//!
//! That also keeps what they read out of the memos of the steps, which would else seldom know an answer.

use super::labels::Labels;
use super::{Edge, NOWHERE};
use crate::{GoalSet, GroupId, StateStore, States, Stop, Successors, Worker};

pub(super) struct ByState<'s> {
    worker: Box<dyn Worker + 's>,
    stay: GroupId,
    letters: StateStore,
    /// For each state, the number of its letter.
    of_state: Vec<u32>,
    /// For the start and then each group, and for the number of a letter: their label, or `NOWHERE`.
    labels: Vec<Vec<u32>>,
}

impl<'s> ByState<'s> {
    pub fn new(worker: Box<dyn Worker + 's>, stay: GroupId, letter_words: usize) -> Self {
        let (letters, labels) =
            (StateStore::new(letter_words), vec![Vec::new(); stay.0 as usize + 2]);
        Self { worker, stay, letters, of_state: Vec::new(), labels }
    }

    /// Takes the states that are next in number. They need have only the parts of the stay.
    pub fn add(&mut self, states: &States, words: usize, letter_words: usize) -> Result<(), Stop> {
        let mut stays = Successors::new(words);
        self.worker.expand(self.stay, states, &GoalSet::all(), &mut stays)?;
        assert_eq!(stays.sources.len(), states.len(), "a stay gives each state its letter");
        let mut letters = Vec::with_capacity(states.len() * letter_words);
        stays.states.iter().for_each(|state| letters.extend(&state[words - letter_words..]));
        let mut numbers = Vec::new();
        self.letters.insert_all(&letters, &mut numbers);
        self.of_state.extend(numbers);
        Ok(())
    }

    /// Gives each edge that leads somewhere the letter of its target.
    pub fn relabel(&mut self, edges: &mut [Edge], labels: &mut Labels) {
        for edge in edges.iter_mut().filter(|edge| edge.to != NOWHERE) {
            let (group, letter) =
                (labels.all[edge.label as usize].group, self.of_state[edge.to as usize]);
            let row = &mut self.labels[group.map_or(0, |it| it.0 as usize + 1)];
            if row.len() <= letter as usize {
                row.resize(letter as usize + 1, NOWHERE);
            }
            if row[letter as usize] == NOWHERE {
                row[letter as usize] = labels.add(group, self.letters.get(letter).to_vec());
            }
            edge.label = row[letter as usize];
        }
    }
}
