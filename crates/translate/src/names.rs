//! Names that are identifiers in every target, and differ from its keywords and from each other.

use rustc_hash::FxHashSet;
use veristate_model::map::Datum;

/// How many characters of a name are kept.
const LONGEST: usize = 48;

#[derive(Clone, Debug, Default)]
pub struct Names {
    taken: FxHashSet<String>,
    /// What stands between two words.
    joint: char,
    /// Words in capitals that no name may be, in whatever case.
    barred: &'static str,
}

impl Names {
    /// `keywords` are separated by white space.
    pub fn new(keywords: &str, joint: char) -> Self {
        Self { taken: keywords.split_whitespace().map(str::to_owned).collect(), joint, barred: "" }
    }

    pub fn barring_in_any_case(self, barred: &'static str) -> Self {
        Self { barred, ..self }
    }

    /// A name that was not given before, as much like `wanted` as can be.
    pub fn fresh(&mut self, wanted: &str) -> String {
        let plain = self.identifier(wanted);
        let numbered = (2..).map(|number| format!("{plain}{}{number}", self.joint));
        let mut names = std::iter::once(plain.clone()).chain(numbered);
        let name = names.find(|name| self.is_open(name)).expect("there are names without end");
        self.taken.insert(name.clone());
        name
    }

    pub fn is_free(&self, wanted: &str) -> bool {
        self.is_open(&self.identifier(wanted))
    }

    /// The scope of a name has ended, so it can be given again.
    pub fn release(&mut self, name: &str) {
        self.taken.remove(name);
    }

    fn is_open(&self, name: &str) -> bool {
        // The map back would take such a name for a truth value.
        matches!(Datum::read(name), Datum::Symbol(_))
            && !self.taken.contains(name)
            && !self.barred.split_whitespace().any(|word| word.eq_ignore_ascii_case(name))
    }

    /// ASCII letters and digits, from a letter on, with single joints. An index stays with its name.
    fn identifier(&self, wanted: &str) -> String {
        let ascii = deunicode::deunicode(wanted).replace("][", " ").replace('[', "");
        let words = ascii.split(|letter: char| !letter.is_ascii_alphanumeric());
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let mut name = words.join(&self.joint.to_string());
        if !name.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
            name.insert(0, 'n');
        }
        name.truncate(LONGEST);
        name.trim_end_matches(self.joint).to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::Names;

    #[test]
    fn names_are_safe_and_stay_distinct() {
        let mut names = Names::new("do od", '_');
        let wanted =
            ["do", "do_2", "Wait for vote", "Wait/for/vote", "phil[2].x", "Arrêté", "3", "*/"];
        assert_eq!(
            wanted.map(|it| names.fresh(it)),
            ["do_2", "do_2_2", "Wait_for_vote", "Wait_for_vote_2", "phil2_x", "Arrete", "n3", "n"]
        );
    }
}
