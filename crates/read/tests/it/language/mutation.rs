//! No damage to a file makes the parser or the checker panic. `MUTANTS=1000000` tries more.

use regex::Regex;
use veristate_model::Settings;

use super::{EVERYTHING, check_with};
use crate::cases;
use crate::random::Random;

const ODD_TOKENS: [&str; 16] = [
    "0",
    "-1",
    "9223372036854775807",
    "none",
    "self",
    "?",
    "any",
    "[]",
    "[0]",
    "1s",
    "é",
    "\u{0}",
    "`",
    "\"",
    "/*",
    "\\",
];

fn mutant<'t>(tokens: &[&'t str], random: &mut Random) -> String {
    let mut mutant: Vec<&'t str> = tokens.to_vec();
    for _ in 0..=random.below(3) {
        let (at, other) = (random.below(mutant.len()), tokens[random.below(tokens.len())]);
        let initial = |token: &str| {
            token.chars().next().map(|c| (c.is_uppercase(), c.is_lowercase(), c.is_numeric()))
        };
        match random.below(8) {
            0 => mutant[at] = "",
            1 => mutant.insert(at, other),
            2 => mutant[at] = ODD_TOKENS[random.below(ODD_TOKENS.len())],
            // A token of the same sort most often parses, and so reaches the checker.
            _ => {
                let alike: Vec<_> =
                    tokens.iter().filter(|it| initial(it) == initial(mutant[at])).collect();
                if mutant[at].starts_with(char::is_alphanumeric) && !alike.is_empty() {
                    mutant[at] = alike[random.below(alike.len())];
                }
            }
        }
    }
    mutant.concat()
}

#[test]
fn a_damaged_model_gives_a_model_or_a_message() {
    let faulty = super::messages::FAULTY.into_iter().flat_map(cases::split);
    let mut texts: Vec<String> = faulty.map(|(_, text)| text).collect();
    texts.extend(vec![EVERYTHING.to_owned(); texts.len()]);
    let token = Regex::new(r"(?s)\w+|->|\.\.|[<>=!+-]=|\s+|.").unwrap();
    let seeds: Vec<Vec<&str>> =
        texts.iter().map(|text| token.find_iter(text).map(|it| it.as_str()).collect()).collect();
    for seed in 0..std::env::var("MUTANTS").map_or(600, |count| count.parse().unwrap()) {
        let mut random = Random(seed);
        let text = mutant(&seeds[random.below(seeds.len())], &mut random);
        let consistent = std::panic::catch_unwind(|| {
            let outcome =
                check_with(&text, |_| Settings { strict: seed % 4 == 0, ..Settings::default() });
            outcome.checked.model.is_some() == outcome.messages().is_empty()
        });
        assert!(consistent.unwrap_or(false), "seed {seed}:\n{text}");
    }
}
