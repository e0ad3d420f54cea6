//! The checks and requirements: a search for each that speaks of states, a formula for each other.

use veristate_ir::RuleId;
use veristate_ir::commands::{TermId, Terms};
use veristate_model::map::Entry;

use super::Writer;
use crate::frame::Sought;
use crate::lines::{Lines, wrapped};
use crate::runs::{Atom, Operators, Runs};

const OPERATORS: Operators = Operators {
    truths: ["False", "True"],
    not: "~ ",
    and: "/\\",
    or: "\\/",
    next: "O",
    release: "R",
};

pub(super) struct Requirements {
    searches: Vec<Search>,
    runs: Runs,
    /// The name of each proposition, and of each claim.
    propositions: Vec<String>,
    formulas: Vec<String>,
}

struct Search {
    /// Of the proposition that is sought.
    name: String,
    remark: String,
    sought: TermId,
    is_on_step: bool,
}

impl Requirements {
    pub fn new(writer: &mut Writer) -> Self {
        let (model, mut searches, mut others) = (writer.frame.model, Vec::new(), Vec::new());
        for (check, sought) in writer.frame.state_checks() {
            let name = writer.fresh(&format!("breaks {check}"));
            writer.map.entries.push(Entry::Check { name: name.clone(), check: check.to_owned() });
            searches.push((name, format!("The built-in check `{check}`."), sought));
        }
        for (id, requirement) in model.requirements.iter() {
            let (verb, sought) = match writer.frame.sought(id) {
                Some(Sought::Breach(term)) => ("breaks", term),
                Some(Sought::Aim(term)) => ("shows", term),
                None => {
                    others.push(id);
                    continue;
                }
            };
            let name = writer.fresh(&format!("{verb} {}", requirement.name));
            writer.map.entries.push(Entry::Requirement { name: name.clone(), id });
            searches.push((name, writer.frame.requirement_text(id), sought));
        }
        let search = |(name, remark, sought)| Search {
            name,
            remark,
            sought,
            is_on_step: writer.frame.reads_step(sought),
        };
        let searches = searches.into_iter().map(search).collect();
        let runs = Runs::new(&mut writer.frame, others, writer.initial.is_none());
        let propositions = runs.atoms.iter().map(|it| writer.fresh(&it.title)).collect();
        let mut formulas = Vec::new();
        for &(id, _) in &runs.claims {
            let name = writer.fresh(&model.requirements[id].name);
            writer.map.entries.push(Entry::Requirement { name: name.clone(), id });
            formulas.push(name);
        }
        Self { searches, runs, propositions, formulas }
    }

    fn notes_steps(&self) -> bool {
        !self.formulas.is_empty() || self.searches.iter().any(|it| it.is_on_step)
    }

    /// The right side of a rule that leads to `state`.
    pub fn step(&self, rule: RuleId, mut happened: Vec<String>, state: String) -> String {
        if !self.notes_steps() {
            return state;
        }
        let duty = self.runs.duty_of(rule);
        happened.extend(
            duty.filter(|&it| self.runs.duties[it].is_strong).map(|it| format!("moved({it})")),
        );
        happened.extend(happened.is_empty().then(|| "nothing".to_owned()));
        format!("step({}, {},\n    {state})", duty.map_or(-1, |it| it as i64), happened.join(" & "))
    }
}

impl Writer<'_> {
    pub(super) fn step_signature(&self, requirements: &Requirements) -> Vec<String> {
        if !requirements.notes_steps() {
            return Vec::new();
        }
        let mut lines = vec![
            "--- Whose fair share a step is, what is received, sent or fired in it, and where it leads.\n\
             op step : Int Happened System -> System .\nop nothing : -> Happened [ctor] .\n\
             op moved : Int -> Happened [ctor] .\n\
             op _&_ : Happened Happened -> Happened [ctor assoc comm id: nothing] .\n\
             op _when_ : Happened Bool -> Happened .\neq HAPPENED:Happened when true = HAPPENED:Happened .\n\
             eq HAPPENED:Happened when false = nothing ."
                .to_owned(),
        ];
        lines.insert(0, "sort Happened .".to_owned());
        let flags = self.frame.observed().into_iter();
        lines.extend(flags.map(|it| format!("op {} : -> Happened [ctor] .", self.attributes[it])));
        lines
    }

    pub(super) fn searches_on_states(&mut self, requirements: &Requirements, out: &mut Lines) {
        for search in requirements.searches.iter().filter(|it| !it.is_on_step) {
            self.proposition(&search.name, Some(&search.remark), search.sought, out);
        }
    }

    fn proposition(
        &mut self,
        name: &str,
        remark: Option<&str>,
        condition: TermId,
        out: &mut Lines,
    ) {
        out.gap();
        out.lines(remark.map(|it| format!("--- {it}")));
        out.line(format!("op {name} : -> Prop ."));
        if condition != Terms::FALSE {
            out.line(self.equation(name, condition));
        }
    }

    /// The modules that give `step` a meaning, and what Maude is asked.
    pub(super) fn commands(&mut self, requirements: &Requirements, out: &mut Lines) {
        let module = self.module.clone();
        let mut states = format!("{module}-RULES");
        if requirements.notes_steps() {
            out.gap();
            out.line(format!(
                "--- The model's states.\nmod {module}-STATES is\n  including {states} .\n  \
                 eq step(WHO:Int, HAPPENED:Happened, SYSTEM:System) = SYSTEM:System .\nendm\n\n\
                 --- The states with the last step, and whose turn it is in a fair run.\nmod {module}-RUNS is"
            ));
            out.indented(|out| {
                out.line(format!(
                    "including {states} .\nincluding MODEL-CHECKER .\nincluding LTL-SIMPLIFIER ."
                ));
                self.runs(requirements, out);
            });
            out.line("endm");
            states = format!("{module}-STATES");
        }
        out.gap();
        out.line(format!("search in {states} : init =>* violation(CHECK:Check) ."));
        for Search { name, is_on_step, .. } in &requirements.searches {
            let from = if *is_on_step {
                format!("{module}-RUNS : begin")
            } else {
                format!("{states} : init")
            };
            let state = "{ REST:Configuration }";
            let is_step = is_on_step
                .then(|| format!(" /\\ ({state} |= has-stayed) =/= true"))
                .unwrap_or_default();
            out.line(format!(
                "search [1] in {from} =>* {state} such that {state} |= {name}{is_step} ."
            ));
        }
        out.lines(
            requirements
                .formulas
                .iter()
                .map(|it| format!("reduce in {module}-RUNS : modelCheck(begin, {it}) .")),
        );
    }

    fn runs(&mut self, requirements: &Requirements, out: &mut Lines) {
        let runs = &requirements.runs;
        let round = runs.turns().count();
        let begin = if self.initial.is_some() { "step(-1, nothing, init)" } else { "init" };
        out.gap();
        self.variables(out);
        out.line(format!(
            "vars WHO TURN : Int .\nvars HAPPENED BEFORE FLAG : Happened .\nvar SYSTEM : System .\nvar PROP : Prop .\n\n\
             op last : Happened Int -> Msg [ctor] .\nop begin : -> System .\neq begin = {begin} .\n\
             eq step(WHO, HAPPENED, {{ last(BEFORE, TURN) REST }}) =\n    \
             {{ last(HAPPENED, turn(if TURN == {round} then 0 else TURN fi, WHO, {{ REST }})) REST }} .\n\
             eq step(WHO, HAPPENED, {{ REST }}) = {{ last(nothing, 0) REST }} [owise] .\n\n\
             op _in_ : Happened Happened -> Bool .\neq FLAG in FLAG & HAPPENED = true .\n\
             eq FLAG in HAPPENED = false [owise] .\n\n\
             --- The turn passes on when its holder moves or cannot. In a fair run it goes round for ever.\n\
             op turn : Int Int System -> Int .\neq turn({round}, WHO, SYSTEM) = {round} ."
        ));
        for (turn, (who, duty)) in runs.turns().enumerate() {
            let name = self.fresh(&format!("{} can move", duty.title));
            self.proposition(&name, None, duty.enabled, out);
            out.line(format!(
                "eq turn({turn}, WHO, SYSTEM) =\n    if WHO == {who} or (SYSTEM |= {name}) =/= true \
                 then turn({}, WHO, SYSTEM) else {turn} fi .",
                turn + 1
            ));
        }
        out.gap();
        out.line("--- Where nothing has to happen, a run may stay. That is no step for a search.");
        out.line("op stayed : -> Happened [ctor] .\nop has-stayed : -> Prop .");
        out.line("eq { last(stayed, TURN) REST } |= has-stayed = true .");
        let may_stay = self.frame.may_stay();
        if may_stay != Terms::FALSE {
            out.line(self.stay(may_stay));
        }
        for search in requirements.searches.iter().filter(|it| it.is_on_step) {
            self.proposition(&search.name, Some(&search.remark), search.sought, out);
        }
        for (name, proposition) in requirements.propositions.iter().zip(&runs.atoms) {
            let state = match proposition.atom {
                Atom::Holds(term) => {
                    self.proposition(name, None, term, out);
                    continue;
                }
                Atom::Round => format!("{{ last(HAPPENED, {round}) REST }}"),
                Atom::Moved(who) => format!("{{ last(moved({who}) & HAPPENED, TURN) REST }}"),
                Atom::Starting => "init".to_owned(),
            };
            out.gap();
            out.line(format!("op {name} : -> Prop .\neq {state} |= {name} = true ."));
        }
        for ((id, formula), name) in runs.claims.iter().zip(&requirements.formulas) {
            let text = OPERATORS.write(formula, &requirements.propositions);
            out.gap();
            out.line(format!("--- {}\nop {name} : -> Formula .", self.frame.requirement_text(*id)));
            out.line(format!("eq {name} = {} .", wrapped(text.split(' '), " ", "    ")));
        }
    }
}
