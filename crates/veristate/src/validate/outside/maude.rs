//! Maude: it runs the commands of the text, and repeats each before its answer.
//!
//! It exits with 0 after a statement that it cannot read, so any warning refuses the text.

use veristate_model::map::{Datum, MapBack};

use super::tool::{Folder, Halt, Tool};
use super::{Findings, Judge, Lasso, Values, between, claims, has_start};

const MAUDE: Tool = Tool {
    name: "Maude",
    variable: "VERISTATE_MAUDE",
    program: "maude",
    cure: "install it with `apt-get install maude` or `brew install maude`",
};

/// What Maude prints before each answer.
const RULE: &str = "==========================================\n";

pub(super) struct Maude<'a> {
    folder: Folder<'a>,
    map: &'a MapBack,
    version: String,
    /// The search for all states, once the text has named their module.
    listing: String,
    /// Those that it found, each with its number.
    listed: Vec<(String, Values)>,
}

impl<'a> Maude<'a> {
    pub(super) fn new(folder: Folder<'a>, map: &'a MapBack) -> Result<Self, Halt> {
        let version = folder.run(&MAUDE, &["--version"])?.text.trim().to_owned();
        Ok(Self { folder, map, version, listing: String::new(), listed: Vec::new() })
    }

    /// The answers to the commands of `text`.
    fn run(&self, text: &str) -> Result<Vec<String>, Halt> {
        self.folder.write("model.maude", &format!("{text}\n"))?;
        let flags =
            ["-no-banner", "-no-advise", "-no-wrap", "-no-ansi-color", "-batch", "model.maude"];
        let said = self.folder.run(&MAUDE, &flags)?;
        match said.text.find("Warning:") {
            Some(at) => Err(self.folder.refusal(&MAUDE, said.text[at..].lines())),
            None if !said.is_success => Err(self.folder.refusal(&MAUDE, said.text.lines().rev())),
            None => Ok(said.text.split(RULE).skip(1).map(str::to_owned).collect()),
        }
    }

    /// The answers to other commands on the modules of the text.
    fn ask(&self, commands: &str) -> Result<Vec<String>, Halt> {
        let is_command = |line: &&str| {
            ["search ", "red ", "reduce ", "quit"].iter().any(|it| line.starts_with(it))
        };
        let modules: Vec<_> =
            self.folder.case.text().lines().filter(|it| !is_command(it)).collect();
        self.run(&format!("{}\n{commands}", modules.join("\n")))
    }
}

impl Judge for Maude<'_> {
    fn name(&self) -> String {
        format!("Maude {}", self.version)
    }

    fn findings(&mut self) -> Result<Findings, Halt> {
        let text = self.folder.case.text();
        let (names, mut findings) = (claims(self.map, text), Findings::default());
        // Each claim that a search breaks, with the commands that show the run.
        let mut paths = Vec::new();
        for answer in self.run(text)? {
            let (command, result) = answer.split_once('\n').unwrap_or_default();
            let is_own = |word: &&str| names.contains(word);
            let name = command.split([' ', '(', ')']).rfind(is_own).map(str::to_owned);
            if command.contains("=>* violation(") {
                let found: Vec<_> = solutions(result)
                    .filter_map(|(number, it)| Some((number, it.rsplit(' ').next()?)))
                    .collect();
                let total = result
                    .rsplit_once("states: ")
                    .and_then(|it| it.1.split(' ').next()?.parse::<u64>().ok());
                findings.states = total.map(|it| {
                    it.saturating_sub(found.len() as u64 + u64::from(has_start(self.map)))
                });
                self.listing = format!(
                    "{} =>* SYSTEM:System .",
                    command.split(" =>*").next().unwrap_or_default()
                );
                for (number, check) in found {
                    let search = self.listing.replacen("search", "search [1]", 1);
                    let search = search.replace("SYSTEM:System", &format!("violation({check})"));
                    paths.push((check.to_owned(), format!("{search}\nshow path {number} .\n")));
                }
            } else if let (Some(name), true) = (name.clone(), command.starts_with("search")) {
                match solutions(result).next() {
                    Some((number, _)) => {
                        paths.push((name, format!("{command}\nshow path {number} .\n")))
                    }
                    None => findings.claims.push((name, None)),
                }
            } else if let Some(name) = name {
                let value = result
                    .split_once("result ")
                    .and_then(|it| it.1.split_once(": "))
                    .unwrap_or_default()
                    .1;
                findings.claims.push((
                    name,
                    match value.lines().next().unwrap_or_default() {
                        "true" => None,
                        "false" => Some(Lasso::default()),
                        value if value.starts_with("counterexample(") => {
                            Some(counterexample(value))
                        }
                        _ => return Err(self.folder.refusal(&MAUDE, answer.lines())),
                    },
                ));
            }
        }
        if findings.states.is_none() {
            return Err(self.folder.refusal(
                &MAUDE,
                ["it has no search for `violation(CHECK:Check)`, which counts the states"],
            ));
        }
        if !paths.is_empty() {
            let answers = self.ask(&paths.iter().map(|it| it.1.as_str()).collect::<String>())?;
            let mut runs = answers.iter().map(|it| path(it));
            findings.claims.extend(
                paths.into_iter().map(|(name, _)| (name, Some(runs.next().unwrap_or_default()))),
            );
        }
        Ok(findings)
    }

    fn states(&mut self) -> Result<Vec<Values>, Halt> {
        let answer = self.ask(&self.listing)?.concat();
        self.listed = solutions(&answer)
            .map(|(number, binding)| (number.to_owned(), state(binding)))
            .collect();
        Ok(self.listed.iter().map(|it| it.1.clone()).collect())
    }

    fn run_to(&mut self, state: &Values) -> Result<Lasso, Halt> {
        let Some((number, _)) = self.listed.iter().find(|it| it.1 == *state) else {
            return Ok(Lasso::default());
        };
        Ok(path(&self.ask(&format!("{}\nshow path {number} .", self.listing))?.concat()))
    }
}

/// The number of each state that a search found, and the value of its variable there.
fn solutions(answer: &str) -> impl Iterator<Item = (&str, &str)> {
    answer.split("\nSolution ").skip(1).filter_map(|solution| {
        let binding = solution.lines().find_map(|it| it.split_once(" --> ")).unwrap_or_default().1;
        Some((between(solution, "(state ", ")")?, binding))
    })
}

/// What `show path` prints.
fn path(answer: &str) -> Lasso {
    let terms = answer.lines().filter_map(|line| line.strip_prefix("state ")?.split_once(": "));
    Lasso { states: terms.map(|(_, term)| state(term)).collect(), ..Lasso::default() }
}

/// `counterexample({state,'rule} {state,'rule}, {state,'rule})`: a way to a loop, and the loop.
fn counterexample(term: &str) -> Lasso {
    let (mut lasso, mut depth, mut start) = (Lasso::default(), 0, 0);
    for (at, letter) in term.char_indices() {
        match (letter, depth) {
            ('{', 0) => (depth, start) = (1, at + 1),
            ('{', _) => depth += 1,
            ('}', 1) => {
                lasso.states.push(state(term[start..at].rsplit_once(',').unwrap_or_default().0));
                depth = 0;
            }
            ('}', _) => depth -= 1,
            (',', 0) => lasso.loop_start = Some(lasso.states.len()),
            _ => {}
        }
    }
    lasso.states.extend(lasso.loop_start.and_then(|it| lasso.states.get(it)).cloned());
    lasso
}

/// The attributes of a configuration; or `init`, or `violation(range)`.
fn state(term: &str) -> Values {
    let words: Vec<_> =
        term.split([' ', ',', '(', ')', '{', '}']).filter(|it| !it.is_empty()).collect();
    match words[..] {
        [only] => Values::from([(only.to_owned(), Datum::Number(1))]),
        [name, value] => Values::from([(name.to_owned(), Datum::read(value))]),
        _ => words
            .windows(3)
            .filter(|it| it[1] == ":")
            .map(|it| (it[0].to_owned(), Datum::read(it[2])))
            .collect(),
    }
}
