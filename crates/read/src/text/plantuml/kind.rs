//! Which kind of diagram a text is.
//!
//! `@startuml` does not say. PlantUML takes the first kind that accepts every line, in the order
//! sequence, class, old activity, component, state. So arrows alone are a sequence diagram, and a
//! state diagram has some line that the kinds before it reject. If neither of ours accepts every
//! line, the text is of another kind or has a fault, and its other lines must tell which.

use super::{sequence, state};
use crate::text::line::Line;

pub enum Kind {
    State(Vec<(Line, state::Statement)>),
    Sequence(Vec<(Line, sequence::Statement)>),
}

pub fn decide(lines: &[Line]) -> Option<Kind> {
    let lines = with_braces_joined(lines);
    let sequence = sequence::parse(&lines);
    let rejected: Vec<&Line> = lines_where(&sequence, sequence::Statement::is_unknown).collect();
    if rejected.is_empty() && has(&sequence, sequence::Statement::draws_lifeline) {
        return Some(Kind::Sequence(sequence));
    }
    let machine = state::parse(&lines);
    if is_machine(&machine) {
        return Some(Kind::State(machine));
    }
    let is_sequence = has(&sequence, sequence::Statement::is_between_lifelines)
        && !rejected.iter().any(|line| declares_other_element(line))
        && (sequence.iter().any(|(line, _)| is_only_in_sequences(line))
            || !rejected.iter().any(|line| has_other_shape(line)));
    is_sequence.then_some(Kind::Sequence(sequence))
}

/// Whether a text has a start or an end, and few lines that are no statements.
pub fn is_mostly_machine(statements: &[(Line, state::Statement)]) -> bool {
    let rejected = lines_where(statements, state::Statement::is_unknown).count();
    has(statements, state::Statement::has_star) && rejected * 5 <= statements.len()
}

fn is_machine(statements: &[(Line, state::Statement)]) -> bool {
    let rejected: Vec<&Line> = lines_where(statements, state::Statement::is_unknown).collect();
    let declares_state = has(statements, |each| matches!(each, state::Statement::Declaration(_)));
    let is_particular = |(line, statement): &(Line, state::Statement)| match statement {
        // A class's member has a space on each side of its colon, or two colons.
        state::Statement::Description { .. } => {
            !pattern!(r"^(?:%Q|[^:]*)(?:\s:\s|::)").is_match(&line.text)
        }
        state::Statement::Arrow { source, target, .. } => {
            [source, target].iter().any(|end| pattern!(r"^[^:]+(?::[^:]|\[H)").is_match(&end.text))
        }
        _ => false,
    };
    has(statements, state::Statement::has_star)
        || (declares_state && !rejected.iter().any(|line| declares_other_element(line)))
        || (rejected.is_empty() && statements.iter().any(is_particular))
}

fn lines_where<S>(
    statements: &[(Line, S)],
    test: impl Fn(&S) -> bool,
) -> impl Iterator<Item = &Line> {
    statements.iter().filter(move |(_, statement)| test(statement)).map(|(line, _)| line)
}

fn has<S>(statements: &[(Line, S)], test: impl Fn(&S) -> bool) -> bool {
    lines_where(statements, test).next().is_some()
}

fn is_only_in_sequences(line: &Line) -> bool {
    pattern!(
        r"^(?i-u:(?:participant|activate|deactivate|alt|opt|loop|note\s+over)\s|autonumber|==)"
    )
    .is_match(&line.text)
}

/// A line of a class, object, component, use case, activity or timing diagram.
fn declares_other_element(line: &Line) -> bool {
    let declaration = pattern!(
        r#"(?x)^(?i-u:
            (?: class|abstract|interface|enum|annotation|struct|protocol|exception|object|namespace|package
              | component|node|usecase|rectangle|cloud|folder|artifact|card|agent|storage|file|person
              | archimate|robust|concise|binary|clock|nwdiag|together ) (?u:\s+[^-<:\s])
          | (?:if|while|switch) \s*[("] | \(\*
          | (?:start|stop|salt|allow_?mixing) $
        )"#
    );
    declaration.is_match(&line.text)
}

/// A line that is more like another kind of diagram, or a library's macro, than like a slip.
fn has_other_shape(line: &Line) -> bool {
    let shape = pattern!(
        r#"(?x) ^[\[(:}@|] | [{\[;]$ | ^\$?[%L]+\( | ^(?:%Q|[%L.]+)\s*(?::|$|\sas\s) | ^(?i-u:note|remove) | direction$
          | ^(?i-u:actor|entity|database|queue|boundary|control|collections|frame|map|json|circle|label)\s
          | ^[^:]*(?: \.\.|\.>|<\.|==|~~|\|>|<\||[*o+\#}|]-|-[*o+\#{|(]|--[\s"]|\s-\s|-[A-Za-z]+[-\[>]
                    | >\s*[\[(:"]|"\s*[-<]|::|>.*:: )"#
    );
    shape.is_match(&line.text)
}

/// A block's `{` may stand on a line of its own.
fn with_braces_joined(lines: &[Line]) -> Vec<Line> {
    let mut joined: Vec<Line> = Vec::new();
    for line in lines {
        let opens_block = |last: &&mut Line| {
            line.text == "{"
                && pattern!(r"^(?i-u:state|frame|skinparam)(?:\s.*[^{])?$").is_match(&last.text)
        };
        match joined.last_mut().filter(opens_block) {
            Some(last) => *last = Line::made(&format!("{} {{", last.text), last.span),
            None => joined.push(line.clone()),
        }
    }
    joined
}
