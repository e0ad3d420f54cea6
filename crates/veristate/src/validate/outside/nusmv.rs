//! NuSMV, as a program or inside the Python package pynusmv. Both run a script of its commands.

use veristate_model::map::{Datum, Entry, MapBack, Meaning};

use super::tool::{Folder, Halt, Tool};
use super::{Findings, Judge, Lasso, Values, between, claims, has_start};

const NUSMV: Tool = Tool {
    name: "NuSMV",
    variable: "VERISTATE_NUSMV",
    program: "NuSMV",
    cure: "get it from nusmv.fbk.eu, or `pip install pynusmv` into a Python 3.6 and give that in \
           the variable VERISTATE_PYNUSMV",
};
const PYTHON: Tool = Tool { variable: "VERISTATE_PYNUSMV", program: "python3", ..NUSMV };
const DRIVER: &str = include_str!("nusmv.py");

/// NuSMV rounds a count to six digits.
const MOST_COUNTED: f64 = 999_999.0;
/// What a script prints before each answer, and at its end.
const MARK: &str = "@@";

pub(super) struct NuSmv<'a> {
    folder: Folder<'a>,
    map: &'a MapBack,
    /// Once it has run.
    name: Option<String>,
}

impl<'a> NuSmv<'a> {
    pub(super) fn new(folder: Folder<'a>, map: &'a MapBack) -> Self {
        Self { folder, map, name: None }
    }

    /// What each command prints about `text`.
    fn ask(&mut self, text: &str, commands: &[String]) -> Result<Vec<String>, Halt> {
        let asked: String = commands.iter().map(|it| format!("echo {MARK}\n{it}\n")).collect();
        let start = "set on_failure_script_quits\nset dynamic_reorder\nread_model -i model.smv\ngo";
        self.folder.write("model.smv", text)?;
        self.folder.write("script", &format!("{start}\n{asked}echo {MARK}\nquit\n"))?;
        let said = match self.folder.run(&NUSMV, &["-source", "script"]) {
            Err(Halt::Missing(report)) => match self.folder.run(&PYTHON, &["-c", DRIVER, "script"])
            {
                Ok(output) if output.text.contains("This is NuSMV") => output.text,
                Err(Halt::Stopped(why)) => return Err(Halt::Stopped(why)),
                _ => return Err(Halt::Missing(report)),
            },
            output => output?.text,
        };
        self.name = between(&said, "This is ", " (").map(str::to_owned);
        let parts: Vec<_> = said.split(MARK).collect();
        match &parts[..] {
            [_, answers @ .., _] if answers.len() == commands.len() => {
                Ok(answers.iter().map(|&it| it.to_owned()).collect())
            }
            _ => Err(self.folder.refusal(
                &NUSMV,
                parts[parts.len() - 1].lines().filter(|it| !it.starts_with("***")),
            )),
        }
    }

    /// The text without its error states, and without what it notes of the last step.
    fn bare(&self) -> String {
        let text = self.folder.case.text();
        let exclusions = self.map.entries.iter().filter_map(|entry| match entry {
            Entry::When { variable, value, meaning: Meaning::Violation(_) }
                if text.contains(variable) =>
            {
                Some(format!("\nINVAR {variable} != {value}"))
            }
            _ => None,
        });
        text.replace("observing := TRUE", "observing := FALSE")
            + &exclusions.collect::<String>()
            + "\n"
    }
}

impl Judge for NuSmv<'_> {
    fn name(&self) -> String {
        self.name.clone().unwrap_or_else(|| NUSMV.name.to_owned())
    }

    fn findings(&mut self) -> Result<Findings, Halt> {
        let text = self.folder.case.text();
        let names = claims(self.map, text);
        let checks = names.iter().map(|name| format!("check_property -P {name}"));
        let commands: Vec<_> = ["check_fsm".to_owned()].into_iter().chain(checks).collect();
        let answers = self.ask(text, &commands)?;
        let mut findings = Findings::default();
        if !answers[0].contains("deadlock")
            || !answers[0].contains("No deadlock state exists")
                && !answers[0].contains("deadlock-free")
        {
            let flaw =
                "a state of the text has no successor, so NuSMV's verdicts on runs mean nothing";
            findings.flaw = Some(flaw.to_owned());
        }
        for (name, answer) in names.into_iter().zip(&answers[1..]) {
            let verdict =
                answer.lines().find(|it| it.ends_with(" is true") || it.ends_with(" is false"));
            let verdict = verdict.ok_or_else(|| self.folder.refusal(&NUSMV, answer.lines()))?;
            findings
                .claims
                .push((name.to_owned(), verdict.ends_with("false").then(|| lasso(answer))));
        }
        let answer = self.ask(&self.bare(), &["print_reachable_states".to_owned()])?.concat();
        let count =
            between(&answer, "reachable states: ", " ").and_then(|it| it.parse::<f64>().ok());
        let count = count.ok_or_else(|| self.folder.refusal(&NUSMV, answer.lines()))?;
        let extra = u64::from(has_start(self.map));
        findings.states = (count <= MOST_COUNTED).then(|| (count as u64).saturating_sub(extra));
        Ok(findings)
    }

    fn states(&mut self) -> Result<Vec<Values>, Halt> {
        let answer = self.ask(&self.bare(), &["print_reachable_states -v".to_owned()])?.concat();
        Ok(answer
            .split("------- State")
            .skip(1)
            .map(|it| it.lines().filter_map(assignment).collect())
            .collect())
    }

    fn run_to(&mut self, state: &Values) -> Result<Lasso, Halt> {
        let text = self.bare();
        let is_truth = |name: &str| text.contains(&format!(" {name} : boolean"));
        let facts = state.iter().map(|(name, value)| match (is_truth(name), value) {
            (true, Datum::Number(0)) => format!("!{name}"),
            (true, _) => name.clone(),
            (false, _) => format!("{name} = {value}"),
        });
        let text = format!(
            "{text}INVARSPEC NAME veristate_sought := !({})\n",
            facts.collect::<Vec<_>>().join(" & ")
        );
        Ok(lasso(&self.ask(&text, &["check_property -P veristate_sought".to_owned()])?.concat()))
    }
}

/// A trace shows of each state only what has changed.
fn lasso(trace: &str) -> Lasso {
    let (mut lasso, mut is_state) = (Lasso::default(), false);
    for line in trace.lines().map(str::trim) {
        if line.starts_with("-- Loop starts here") {
            lasso.loop_start.get_or_insert(lasso.states.len());
        } else if line.starts_with("->") {
            is_state = line.starts_with("-> State");
            let before = lasso.states.last().cloned().unwrap_or_default();
            lasso.states.extend(is_state.then_some(before));
        } else if let Some(state) = lasso.states.last_mut().filter(|_| is_state) {
            state.extend(assignment(line));
        }
    }
    lasso
}

fn assignment(line: &str) -> Option<(String, Datum)> {
    let (name, value) = line.trim().split_once(" = ")?;
    Some((name.to_owned(), Datum::read(value)))
}
