//! SPIN: it writes a verifier in C, which is compiled and run.
//!
//! The verifier exits with 0 whatever it finds, and goes on after its stack is full, so all is read
//! from its words. One search finds every assertion that fails; each claim has its own.

use veristate_model::map::{Datum, Entry, MapBack};
use veristate_search::Stop;

use super::tool::{Folder, Halt, Tool};
use super::{Findings, Judge, Lasso, Values, between, claims, has_start};
use crate::validate::cut_short;

const SPIN: Tool = Tool {
    name: "SPIN",
    variable: "VERISTATE_SPIN",
    program: "spin",
    cure: "install it with `apt-get install spin` or `brew install spin`",
};
const COMPILER: Tool = Tool {
    name: "a C compiler",
    variable: "VERISTATE_CC",
    program: "cc",
    cure: "install one with `apt-get install gcc`",
};

const FILE: &str = "model.pml";
/// The depths that are tried in turn. A shallow search gives a short run.
const DEPTHS: [u32; 7] = [32, 128, 1_024, 100_000, 2_000_000, 20_000_000, 200_000_000];
/// Where a search starts that must be complete.
const DEEP: usize = 3;

pub(super) struct Spin<'a> {
    folder: Folder<'a>,
    map: &'a MapBack,
    version: String,
}

impl<'a> Spin<'a> {
    pub(super) fn new(folder: Folder<'a>, map: &'a MapBack) -> Result<Self, Halt> {
        let banner = folder.run(&SPIN, &["-V"])?.text;
        let version = between(&banner, "Version ", " ").unwrap_or_default().to_owned();
        folder.write(FILE, folder.case.text())?;
        Ok(Self { folder, map, version })
    }

    /// Makes the verifier. SPIN's own reductions are off, as they change the count.
    fn build(&self, for_spin: &[&str], for_compiler: &[&str]) -> Result<(), Halt> {
        _ = std::fs::remove_file(self.folder.path("pan.c"));
        let said =
            self.folder.run(&SPIN, &[for_spin, &["-o1", "-o2", "-o3", "-a", FILE]].concat())?;
        if !said.is_success || !self.folder.path("pan.c").exists() {
            // SPIN has the compiler read its macros.
            self.folder.run(&COMPILER, &["--version"])?;
            return Err(self
                .folder
                .refusal(&SPIN, said.text.lines().filter(|it| !it.starts_with("ltl "))));
        }
        let text = self.folder.case.text();
        let room =
            between(text, "-DVECTORSZ=", " ").and_then(|it| it.parse().ok()).unwrap_or(4_096_u32);
        let megabytes = self.folder.case.limits.memory.map_or(1 << 20, |it| (it >> 20).max(64));
        let limits = [format!("-DVECTORSZ={room}"), format!("-DMEMLIM={megabytes}")];
        let flags = ["-w", "-DNOREDUCE", &limits[0], &limits[1], "-o", "pan", "pan.c"];
        let said = self.folder.run(&COMPILER, &[for_compiler, &flags].concat())?;
        match said.is_success {
            true => Ok(()),
            false => {
                Err(self.folder.refusal(&SPIN, said.text.lines().filter(|it| it.contains("error"))))
            }
        }
    }

    fn pan(&self, arguments: &[&str]) -> Result<String, Halt> {
        let output = self.folder.run_program(&self.folder.path("pan"), arguments)?;
        let text = output.map_err(|error| self.folder.missing(&COMPILER, &error.to_string()))?.text;
        if text.contains("out of memory") || text.contains("MEMLIM bound") {
            return Err(Halt::Stopped(cut_short(Stop::Memory)));
        }
        Ok(text)
    }

    fn search(&self, depth: u32, arguments: &[&str]) -> Result<String, Halt> {
        let text = self.pan(&[&["-n", "-w18", &format!("-m{depth}")], arguments].concat())?;
        let lacks_room = ["pan: error, VECTORSZ too small", "VECTORSZ is too small, edit pan.h"];
        match stored(&text) {
            Some(_) if !lacks_room.iter().any(|it| text.contains(it)) => Ok(text),
            _ => Err(self.folder.refusal(&SPIN, text.lines())),
        }
    }

    /// Searches deeper and deeper, until the search is complete or `is_enough`.
    fn deepen(
        &self,
        depths: &[u32],
        arguments: &[&str],
        is_enough: impl Fn(&str) -> bool,
    ) -> Result<(u32, String), Halt> {
        for &depth in depths {
            let text = self.search(depth, arguments)?;
            if is_enough(&text) || !text.contains("max search depth too small") {
                return Ok((depth, text));
            }
        }
        Err(Halt::Stopped(cut_short(Stop::Memory)))
    }

    /// The run of the last error.
    fn trail(&self, arguments: &[&str]) -> Result<Lasso, Halt> {
        let mut lasso = Lasso::default();
        for line in self.pan(&[&["-r", "-S"], arguments].concat())?.lines() {
            lasso.states.extend(state(line));
            if line.contains("START OF CYCLE") {
                // Without a state so far, it is the one that is not shown.
                lasso.loop_start = Some(lasso.states.len().saturating_sub(1));
            }
        }
        Ok(lasso)
    }

    /// The run to the first error with this message.
    fn failure(&self, message: &str) -> Result<Lasso, Halt> {
        let number = |text: &str| errors(text).find(|it| it.1 == message).map(|it| it.0.to_owned());
        let (depth, text) = self.deepen(&DEPTHS, &["-c0"], |text| number(text).is_some())?;
        let Some(number) = number(&text) else { return Ok(Lasso::default()) };
        self.search(depth, &[&format!("-c{number}")])?;
        // Without `-A`, the replay ends at the first assertion that fails on the way.
        let mut lasso = self.trail(&["-A"])?;
        let flag = message.strip_prefix(FAILED).filter(|flag| {
            self.map
                .entries
                .iter()
                .any(|it| matches!(it, Entry::When { variable, .. } if variable == flag))
        });
        lasso.states.extend(flag.map(|flag| Values::from([(flag.to_owned(), Datum::Number(0))])));
        Ok(lasso)
    }

    fn counterexample(&self, arguments: &[&str]) -> Result<Option<Lasso>, Halt> {
        let has_error = |text: &str| errors(text).next().is_some();
        let (_, text) = self.deepen(&DEPTHS, &[&["-a"], arguments].concat(), has_error)?;
        has_error(&text).then(|| self.trail(arguments)).transpose()
    }
}

const FAILED: &str = "assertion violated ";

impl Judge for Spin<'_> {
    fn name(&self) -> String {
        format!("SPIN {}", self.version)
    }

    fn findings(&mut self) -> Result<Findings, Halt> {
        let text = self.folder.case.text();
        let is_claim =
            |name: &&str| ["ltl", "never"].iter().any(|it| text.contains(&format!("{it} {name} ")));
        let (formulas, flags): (Vec<_>, Vec<_>) =
            claims(self.map, text).into_iter().partition(is_claim);
        self.build(&[], &["-DSAFETY", "-DNOCLAIM"])?;
        let (_, report) = self.deepen(&DEPTHS[DEEP..], &["-c0"], |_| false)?;
        let extra = u64::from(has_start(self.map) && text.contains("started"));
        let mut findings = Findings {
            states: stored(&report).map(|it| it.saturating_sub(extra)),
            ..Findings::default()
        };
        findings.claims.push(("deadlock".to_owned(), None));
        findings.claims.extend(flags.iter().map(|&flag| (flag.to_owned(), None)));
        for (_, message) in errors(&report) {
            let name = match message.strip_prefix(FAILED) {
                Some(flag) if flags.contains(&flag) => flag,
                Some(_) => "assertion",
                None if message.starts_with("invalid end state") => "deadlock",
                None => return Err(self.folder.refusal(&SPIN, [message])),
            };
            if !findings.claims.iter().any(|(known, run)| known == name && run.is_some()) {
                findings.claims.retain(|(known, _)| known != name);
                findings.claims.push((name.to_owned(), Some(self.failure(message)?)));
            }
        }
        if !formulas.is_empty() {
            self.build(&["-DLTL"], &[])?;
        }
        for name in formulas {
            findings.claims.push((name.to_owned(), self.counterexample(&["-N", name])?));
        }
        Ok(findings)
    }

    fn states(&mut self) -> Result<Vec<Values>, Halt> {
        self.build(&[], &["-DSAFETY", "-DNOCLAIM", "-DPRINTF"])?;
        let (_, text) = self.deepen(&DEPTHS[DEEP..], &["-A", "-E"], |_| false)?;
        let lines: std::collections::BTreeSet<_> = text.lines().collect();
        Ok(lines.into_iter().filter_map(state).collect())
    }

    fn run_to(&mut self, state: &Values) -> Result<Lasso, Halt> {
        let facts: Vec<_> =
            state.iter().map(|(name, value)| format!("{name} == {value}")).collect();
        let started = if has_start(self.map) { "started && " } else { "" };
        let claim =
            format!("never sought {{ do :: {started}{} -> break :: else od }}", facts.join(" && "));
        self.folder.write(FILE, &format!("{}\n{claim}\n", self.folder.case.text()))?;
        self.build(&[], &["-DSAFETY"])?;
        let is_found = |text: &str| errors(text).next().is_some();
        self.deepen(&DEPTHS, &["-A", "-N", "sought"], is_found)?;
        self.trail(&["-A", "-N", "sought"])
    }
}

/// `pan:3: assertion violated paid (at depth 8)`, as its number and its message.
fn errors(report: &str) -> impl Iterator<Item = (&str, &str)> {
    report.lines().filter_map(|line| {
        let (number, rest) = line.strip_prefix("pan:")?.split_once(": ")?;
        number.parse::<u64>().ok()?;
        Some((number, rest.rsplit_once(" (at depth")?.0))
    })
}

fn stored(report: &str) -> Option<u64> {
    let count = report.lines().find_map(|line| line.split_once(" states, stored"))?.0;
    count.trim().parse::<f64>().ok().map(|it| it as u64)
}

/// `state: gate_state=1 gate_credit=0`
fn state(line: &str) -> Option<Values> {
    let pairs = line.strip_prefix("state:")?.split_whitespace().filter_map(|it| it.split_once('='));
    Some(pairs.map(|(name, value)| (name.to_owned(), Datum::read(value))).collect())
}
