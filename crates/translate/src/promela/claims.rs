//! What is asserted at the end of each step, and the claims on whole runs.
//!
//! With `-DLTL` a step asserts nothing. It notes the propositions of the claims instead, and after a
//! violation the run has `stopped`, with all of them false.

use veristate_ir::commands::{TermId, Terms};
use veristate_logic::Ltl;
use veristate_model::checked::RequirementId;
use veristate_model::map::Entry;

use super::{Writer, inline};
use crate::frame::Sought;
use crate::lines::Lines;
use crate::runs::{Atom, Operators, Runs};

const OPERATORS: Operators =
    Operators { truths: ["false", "true"], not: "!", and: "&&", or: "||", next: "X", release: "V" };

/// SPIN's own translation of LTL takes too long on a formula with more temporal operators, of
/// which a binary one counts as three. It refuses a longer one.
const MOST_OPERATORS: usize = 4;
const LONGEST_FORMULA: usize = 400;

pub(super) struct Claims {
    pub assertions: Vec<Assertion>,
    pub runs: Runs,
    /// The name of each proposition.
    bits: Vec<String>,
    formulas: Vec<(RequirementId, String)>,
    may_stay: TermId,
}

pub(super) struct Assertion {
    pub flag: String,
    remark: Option<String>,
    breach: TermId,
}

impl Claims {
    pub fn new(writer: &mut Writer) -> Self {
        let (mut assertions, mut others) = (Vec::new(), Vec::new());
        for (check, breach) in writer.frame.state_checks() {
            let flag = writer.fresh(&format!("without {check}"));
            writer.map.entries.push(Entry::Check { name: flag.clone(), check: check.to_owned() });
            assertions.push(Assertion { flag, remark: None, breach });
        }
        for (id, requirement) in writer.frame.model.requirements.iter() {
            let Some(Sought::Breach(breach)) = writer.frame.sought(id) else {
                others.push(id);
                continue;
            };
            let flag = writer.fresh(&format!("holds {}", requirement.name));
            writer.map.entries.push(Entry::Requirement { name: flag.clone(), id });
            assertions.push(Assertion {
                flag,
                remark: Some(writer.frame.requirement_text(id)),
                breach,
            });
        }
        // Only a step asserts, so one must lead to an initial state that breaks a check.
        if assertions.iter().any(|it| writer.holds_at_first(it.breach)) {
            writer.initial = None;
        }
        let runs = Runs::new(&mut writer.frame, others, writer.initial.is_none());
        let bits: Vec<_> =
            runs.atoms.iter().map(|it| writer.fresh(&format!("is {}", it.title))).collect();
        let formulas =
            runs.claims.iter().filter_map(|(id, it)| Some((*id, writer.claim(*id, it, &bits)?)));
        let formulas = formulas.collect();
        Self { assertions, runs, bits, formulas, may_stay: writer.frame.may_stay() }
    }

    pub fn has_runs(&self) -> bool {
        !self.formulas.is_empty()
    }
}

impl Writer<'_> {
    /// An `ltl` where SPIN can translate it, and else a `never` claim.
    fn claim(&mut self, id: RequirementId, formula: &Ltl, bits: &[String]) -> Option<String> {
        let name = self.fresh(&self.frame.model.requirements[id].name);
        let text = OPERATORS.write(formula, bits);
        let count = |word| text.matches(word).count();
        let weight = count("[]") + count("<>") + 3 * (count(" U ") + count(" V ") + count(" W "));
        let is_easy = count("X ") == 0 && weight <= MOST_OPERATORS;
        let claim = if is_easy && text.len() <= LONGEST_FORMULA {
            format!("ltl {name} {{ {text} }}")
        } else if let Ok(automaton) = veristate_logic::translate(&!formula.clone()) {
            automaton.never_claim(&text, bits, &[]).replacen(
                "never {",
                &format!("never {name} {{"),
                1,
            )
        } else {
            self.frame.leave_out(id, "would need too large a claim");
            return None;
        };
        self.map.entries.push(Entry::Requirement { name, id });
        Some(claim)
    }

    pub(super) fn declare_propositions(&self, claims: &Claims, out: &mut Lines) {
        if !claims.has_runs() {
            return;
        }
        out.gap();
        out.line("bool stopped;  /* The run has ended in a step that failed. */\n#ifdef LTL");
        for (bit, proposition) in claims.bits.iter().zip(&claims.runs.atoms) {
            let value = match proposition.atom {
                Atom::Holds(term) => self.holds_at_first(term),
                atom => atom == Atom::Starting,
            };
            out.line(format!("bool {bit} = {value};"));
        }
        out.line(format!("bool may_stay = {};", self.holds_at_first(claims.may_stay)));
        out.line("byte turn;  /* Who must move next, or be unable to, for the run to be fair. */\n#endif");
    }

    /// The inlines that end a step, down to `conclude`.
    pub(super) fn ending(&mut self, claims: &Claims) -> String {
        let observed = self.frame.observed().into_iter();
        let forget: Vec<_> =
            observed.map(|it| format!("{} = false", self.printer.vocabulary.slots[it])).collect();
        let judge = [self.assertions(claims), forget.clone()].concat();
        let observe = claims.has_runs().then(|| [self.observations(claims), forget].concat());
        let mut restart = self.resets();

        restart.extend(self.initial.is_none().then(|| "started = false".to_owned()));
        restart.push("failed = false".to_owned());
        let prints = self.prints();

        let names = &mut self.printer.vocabulary.names;
        // The temporaries were named in scopes that have ended.
        self.temporaries.iter().for_each(|it| _ = names.fresh(it));
        let mut out = Lines::default();
        out.line(inline(names, "print_state", "", &prints));
        out.gap();
        if let Some(observe) = observe {
            out.line("#ifdef LTL\n#define check(name, condition) skip\n\n/* Notes what the claims ask, after a step. */");
            out.line(inline(names, "judge", "who", &observe));
            if self.may_fail {
                let falsified = claims.bits.iter().map(|it| format!("{it} = false"));
                let ends = ["may_stay = false", "turn = 0", "stopped = true"].map(str::to_owned);
                out.gap();
                out.line(inline(
                    names,
                    "restart",
                    "",
                    &[restart.clone(), falsified.chain(ends).collect()].concat(),
                ));
            }
            out.line("#else");
        }
        // As an `inline`, it could not take a conditional expression on arrays.
        out.line("#define check(name, condition) name = (condition); assert(name)");
        out.gap();
        out.line("/* The checks on a state, after a step. */");
        out.line(inline(names, "judge", "who", &judge));
        if self.may_fail {
            out.gap();
            out.line("/* Back to the first state, so that a step that fails adds none. */");
            out.line(inline(names, "restart", "", &restart));
        }
        out.lines(claims.has_runs().then_some("#endif"));
        out.gap();
        out.line("inline conclude(who) {");
        out.indented(|out| match self.may_fail {
            true => {
                out.line("if\n:: failed -> restart()\n:: else -> print_state(); judge(who)\nfi")
            }
            false => out.line("print_state(); judge(who)"),
        });
        out.line("}");
        out.finish()
    }

    fn assertions(&mut self, claims: &Claims) -> Vec<String> {
        let sound: Vec<_> =
            claims.assertions.iter().map(|it| self.frame.terms.not(it.breach)).collect();
        self.computed(sound.clone(), |this, out| {
            for (Assertion { flag, remark, .. }, term) in claims.assertions.iter().zip(sound) {
                let condition = this.truth(term, out);
                let remark = remark.as_ref().map(|it| format!("/* {it} */\n")).unwrap_or_default();
                out.push(format!("{remark}check({flag}, {condition})"));
            }
        })
    }

    fn observations(&mut self, claims: &Claims) -> Vec<String> {
        let runs = &claims.runs;
        let unable: Vec<_> = runs.turns().map(|(_, it)| self.frame.terms.not(it.enabled)).collect();
        let conditions = runs
            .atoms
            .iter()
            .map(|it| if let Atom::Holds(term) = it.atom { term } else { Terms::TRUE });
        self.computed(conditions.chain(unable.clone()).chain([claims.may_stay]).collect(), |this, out| {
            let last = unable.len();
            for (turn, ((who, duty), unable)) in runs.turns().zip(unable).enumerate() {
                let (title, unable) = (crate::words::comment(&duty.title), this.truth(unable, out));
                out.push(format!(
                    "if  /* {title} */\n:: turn == {turn} && (who == {who} || ({unable})) -> turn++\n:: else\nfi"
                ));
            }
            for (bit, proposition) in claims.bits.iter().zip(&runs.atoms) {
                let value = match proposition.atom {
                    Atom::Holds(term) => this.truth(term, out),
                    Atom::Round => format!("turn == {last}"),
                    Atom::Moved(who) => format!("who == {who}"),
                    Atom::Starting => "false".to_owned(),
                };
                out.push(format!("{bit} = ({value})"));
            }
            out.extend((last > 0).then(|| format!("turn = turn % {last}")));
            let may_stay = this.truth(claims.may_stay, out);
            out.push(format!("may_stay = ({may_stay})"));
        })
    }

    pub(super) fn formulas(&self, claims: &Claims, out: &mut Lines) {
        if !claims.has_runs() {
            return;
        }
        out.gap();
        out.line("#ifdef LTL\n/* Where nothing has to happen, a run may stay. */");
        out.line("active proctype stay() provided (!stopped) {\nend:");
        out.line("  do\n  :: atomic { may_stay -> judge(-1) }\n  od\n}");
        for (id, formula) in &claims.formulas {
            out.gap();
            out.line(format!("/* {} */\n{formula}", self.frame.requirement_text(*id)));
        }
        out.line("#endif");
    }
}
