//! Automata as other tools read them: the Hanoi Omega-Automata format, and SPIN's never claims.

use std::collections::BTreeMap;

use crate::{Buchi, Literal, State};

impl Buchi {
    /// The automaton in HOA v1. `propositions` names each, in any words; `remarks` become comments.
    pub fn hoa(&self, name: &str, propositions: &[String], remarks: &[String]) -> String {
        let names: String = propositions.iter().map(|it| format!(" {}", quoted(it))).collect();
        let mut text = format!("HOA: v1\nname: {}\ntool: \"veristate\"\n", quoted(name));
        text.extend(remarks.iter().map(|remark| comment(remark)));
        text += &format!("States: {}\nStart: 0\n", self.states.len());
        text += &format!("AP: {}{names}\n", propositions.len());
        text += "acc-name: Buchi\nAcceptance: 1 Inf(0)\n";
        text += "properties: trans-labels explicit-labels state-acc\n--BODY--\n";
        for (number, state) in self.states.iter().enumerate() {
            text += &format!("State: {number}{}\n", if state.accepting { " {0}" } else { "" });
            for (to, guard) in guards(state, ["t", "&", " | "], &|it| it.to_string()) {
                text += &format!("[{guard}] {to}\n");
            }
        }
        text + "--END--\n"
    }

    /// The automaton as a never claim. Each of `propositions` is a name of Promela, or an expression
    /// in parentheses.
    pub fn never_claim(&self, name: &str, propositions: &[String], remarks: &[String]) -> String {
        let label = |number: usize| match (self.states[number].accepting, number) {
            (true, 0) => "accept_init".to_owned(),
            (false, 0) => "T0_init".to_owned(),
            (true, _) => format!("accept_S{number}"),
            (false, _) => format!("T0_S{number}"),
        };
        let mut text: String = remarks.iter().map(|remark| comment(remark)).collect();
        text += &format!("never {{ {}", comment(name));
        for (number, state) in self.states.iter().enumerate() {
            text += &format!("{}:\n", label(number));
            if state.edges.is_empty() {
                text += "  false;\n";
                continue;
            }
            text += "  if\n";
            for (to, guard) in guards(state, ["1", " && ", " || "], &|it| propositions[it].clone())
            {
                text += &format!("  :: ({guard}) -> goto {}\n", label(to));
            }
            text += "  fi;\n";
        }
        text + "}\n"
    }
}

/// For each target, the condition under which `state` goes there.
fn guards(
    state: &State,
    [truth, and, or]: [&str; 3],
    name: &dyn Fn(usize) -> String,
) -> impl Iterator<Item = (usize, String)> {
    let literal =
        |it: &Literal| format!("{}{}", if it.value { "" } else { "!" }, name(it.proposition));
    let mut ways = BTreeMap::<_, Vec<_>>::new();
    for edge in &state.edges {
        let literals: Vec<_> = edge.guard.iter().map(literal).collect();
        let guard = if literals.is_empty() { truth.to_owned() } else { literals.join(and) };
        ways.entry(edge.to).or_default().push(guard);
    }
    ways.into_iter().map(move |(to, guards)| (to, guards.join(or)))
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", one_line(text).replace('\\', "\\\\").replace('"', "\\\""))
}

/// Comments nest in HOA, so neither end of one may stand inside.
fn comment(text: &str) -> String {
    format!("/* {} */\n", one_line(text).replace("*/", "* /").replace("/*", "/ *"))
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
