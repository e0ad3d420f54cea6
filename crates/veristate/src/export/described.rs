//! A Büchi automaton in words, as HOA or as a never claim.

use veristate_logic::Buchi;

use super::{Export, Notation};

/// An automaton, with the words for its header.
pub(super) struct Described {
    pub buchi: Buchi,
    pub name: String,
    /// In the order of their numbers, in any words.
    pub propositions: Vec<String>,
    pub remarks: Vec<String>,
}

impl Described {
    pub(super) fn export(self, notation: Notation) -> Export {
        let Self { buchi, name, propositions, mut remarks } = self;
        let text = match notation {
            Notation::NeverClaim => {
                let names = veristate_translate::promela_names(&propositions);
                let renamed = names.iter().zip(&propositions).filter(|(name, text)| name != text);
                remarks.extend(renamed.map(|(name, text)| format!("{name} stands for: {text}")));
                buchi.never_claim(&name, &names, &remarks)
            }
            _ => buchi.hoa(&name, &distinct(propositions), &remarks),
        };
        Export { text, left_out: Vec::new() }
    }
}

/// The rounds of a quantifier share their text, and each gets its number.
fn distinct(texts: Vec<String>) -> Vec<String> {
    let numbered = |(at, text): (usize, &String)| {
        let count = |among: &[String]| among.iter().filter(|it| *it == text).count();
        if count(&texts) > 1 {
            format!("{text} #{}", count(&texts[..at]) + 1)
        } else {
            text.clone()
        }
    };
    texts.iter().enumerate().map(numbered).collect()
}
