//! Tests as programs: a runner that is the same for every model, and a function for each test.
//!
//! Users' text stands only in string literals, even inside a comment.

use super::{Outcome, Step, Suite, prose};
use crate::Value;
use crate::printable::is_unsafe;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    Python,
    Rust,
    Cpp,
}

use Language::{Cpp, Python, Rust};

pub(super) fn write(suite: &Suite, language: Language) -> String {
    let (runner, comment, gap) = match language {
        Python => (include_str!("runners/runner.py"), "#", "\n\n"),
        Rust => (include_str!("runners/runner.rs.in"), "//", "\n"),
        Cpp => (include_str!("runners/runner.cc"), "//", "\n"),
    };
    let mut code = format!("{runner}{gap}");
    let unit = suite.time_unit.map(|unit| format!("A wait is in {unit}"));
    for line in prose::summary(suite).chain(unit) {
        code += &format!("{comment} {}\n", language.string(&line));
    }
    for test in &suite.tests {
        let name = &test.name;
        let (head, end, tail) = match language {
            Python => (format!("def test_{name}() -> None:\n    run = Run()"), "", ""),
            Rust => {
                let run = "let mut run = Run::new(adapter::new());";
                (format!("#[test]\n#[rustfmt::skip]\nfn test_{name}() {{\n    {run}"), ";", "}\n")
            }
            Cpp => (format!("TEST(Model, {name}) {{\n    veristate::Run run;"), ";", "}\n"),
        };
        let calls = test.all_steps().flat_map(|step| language.calls(step));
        let body: String = calls.map(|call| format!("    run.{call}{end}\n")).collect();
        code += &format!("{gap}{head}\n{body}{tail}");
    }
    code
}

impl Language {
    fn calls(self, step: &Step) -> Vec<String> {
        let assume = |(text, &way): (&String, _)| {
            format!("assume({}, {})", self.string(text), self.truth(way))
        };
        let action = match (&step.signal, &step.wait) {
            (Some(signal), _) => {
                let arguments = self.list(signal.arguments.iter().map(|it| self.value(it)));
                let (object, name) = (self.string(&signal.object), self.string(&signal.name));
                format!("send({object}, {name}, {arguments})")
            }
            (_, Some(length)) => format!("wait({})", length.elapsed),
            _ => "start()".to_owned(),
        };
        let outcomes = step.outcomes.iter().map(|outcome| self.outcome(outcome));
        let expect = match step.outcomes.len() {
            1 => self.list(outcomes),
            _ => self.list(outcomes.map(|it| format!("\n        {it}"))).replace(", \n", ",\n"),
        };
        step.assume.iter().map(assume).chain([action, format!("expect({expect})")]).collect()
    }

    fn outcome(self, outcome: &Outcome) -> String {
        let active = self.list(outcome.active.iter().map(|state| self.string(state)));
        let pairs = outcome.variables.iter().map(|(name, it)| (self.string(name), self.value(it)));
        let variables = match self {
            Python => Cpp.list(pairs.map(|(name, value)| format!("{name}: {value}"))),
            Rust => self.list(pairs.map(|(name, value)| format!("({name}, {value})"))),
            Cpp => self.list(pairs.map(|(name, value)| format!("{{{name}, {value}}}"))),
        };
        let kind = if outcome.assumed_away { "unless_assumed" } else { "outcome" };
        let scope = if self == Cpp { "veristate::" } else { "" };
        format!("{scope}{kind}({active}, {variables})")
    }

    fn list(self, items: impl Iterator<Item = String>) -> String {
        let items = items.collect::<Vec<_>>().join(", ");
        match self {
            Python => format!("[{items}]"),
            Rust => format!("&[{items}]"),
            Cpp => format!("{{{items}}}"),
        }
    }

    /// Only Python has one type for all values. The others get them as text.
    fn value(self, value: &Value) -> String {
        match (self, value) {
            (Python, Value::Bool(truth)) => self.truth(*truth).to_owned(),
            (Python, Value::Number(number)) => number.to_string(),
            _ => self.string(&value.to_string()),
        }
    }

    fn truth(self, truth: bool) -> &'static str {
        match (self, truth) {
            (Python, true) => "True",
            (Python, false) => "False",
            (_, true) => "true",
            (_, false) => "false",
        }
    }

    fn string(self, text: &str) -> String {
        let mut literal = String::from('"');
        for character in text.chars() {
            let code = u32::from(character);
            literal += &match (character, self) {
                ('"' | '\\', _) => format!("\\{character}"),
                // Two of them may begin a trigraph.
                ('?', Cpp) if literal.ends_with('?') => r"\?".to_owned(),
                _ if !is_unsafe(character) => character.to_string(),
                (_, Python) => format!("\\u{code:04x}"),
                (_, Rust) => format!("\\u{{{code:x}}}"),
                (_, Cpp) => character.to_string().bytes().map(|it| format!("\\{it:03o}")).collect(),
            };
        }
        literal + "\""
    }
}
