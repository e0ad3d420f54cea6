//! The top level of a file.

use std::mem::discriminant;

use veristate_model::Span;
use veristate_model::syntax::{
    Event, Family, File, Function, Instantiation, Item, Parameter, Sending, Stimulus, Type,
    TypeKind, Variable,
};

use super::expression::{closed, expression, interval, pattern, range};
use super::{arguments, block, clause, list, member, name, word, wrapped};
use crate::remarks::Remarks;

/// Items of one kind stand together, with an empty line between two kinds and around a machine.
pub(crate) fn file(file: &File, remarks: &[(Span, String)]) -> String {
    let mut remarks = Remarks::new(remarks);
    let together =
        |a: &Item, b: &Item| discriminant(a) == discriminant(b) && !matches!(a, Item::Machine(_));
    let paragraphs = file.items.chunk_by(together).map(|items| paragraph(items, &mut remarks));
    paragraphs.collect::<Vec<_>>().join("\n")
}

fn paragraph(items: &[Item], remarks: &mut Remarks) -> String {
    let signals = items
        .iter()
        .filter_map(|each| if let Item::Signal(it) = each { Some(event(it)) } else { None });
    match items {
        [Item::Signal(_), ..] => wrapped("signal", signals) + "\n",
        _ => items.iter().map(|each| item(each, remarks) + "\n").collect(),
    }
}

fn item(item: &Item, remarks: &mut Remarks) -> String {
    match item {
        Item::Constant(own, value) => format!("const {} = {}", name(own), expression(value)),
        Item::Type(own, meaning) => format!("type {} = {}", name(own), ty(meaning)),
        Item::Enum(own, literals) => format!("enum {} {{ {} }}", name(own), list(literals, name)),
        Item::Signal(signal) => format!("signal {}", event(signal)),
        Item::Operation(operation) => format!("operation {}", event(operation)),
        Item::Variable(own) => variable(own),
        Item::Function(own) => function(own),
        Item::Machine(machine) => {
            let parameters = arguments(&machine.parameters, parameter);
            let head = format!(
                "machine {}{parameters}{}",
                name(&machine.name),
                clause(" extends ", machine.extends.as_ref(), name)
            );
            block(&head, &member::body(&machine.body, remarks))
        }
        Item::Object(object) => {
            format!(
                "object {}{} = {}",
                name(&object.name),
                clause("", object.family.as_ref(), family),
                instantiation(&object.machine)
            )
        }
        Item::Environment(stimuli) => stimuli_block("environment", stimuli),
        Item::Check(check) => {
            format!(
                "check {}{}: {}",
                name(&check.name),
                clause("", check.family.as_ref(), family),
                one_line(&check.requirement.text)
            )
        }
        Item::Option(own, value) => format!("option {} = {}", name(own), value.text),
        Item::Import(import) => {
            format!("import \"{}\"{}", import.path, clause(" as ", import.alias.as_ref(), name))
        }
        Item::Scenario(own, _) => {
            format!("// The scenario {} stays in its sequence diagram: import it.", name(own))
        }
    }
}

/// Text of the model language without its line breaks, and so without its line comments.
fn one_line(text: &str) -> String {
    let code = text.lines().map(|line| {
        let is_outside_names = |&at: &usize| line[..at].matches('`').count() % 2 == 0;
        let comment = line.match_indices("//").map(|(at, _)| at).find(is_outside_names);
        line[..comment.unwrap_or(line.len())].trim()
    });
    code.collect::<Vec<_>>().join(" ")
}

fn event(event: &Event) -> String {
    name(&event.name)
        + &arguments(&event.parameters, parameter)
        + &clause(": ", event.result.as_ref(), ty)
}

fn parameter(parameter: &Parameter) -> String {
    format!("{}: {}", name(&parameter.name), ty(&parameter.ty))
}

fn ty(ty: &Type) -> String {
    match &ty.kind {
        TypeKind::Bool => "bool".to_owned(),
        TypeKind::Range(low, high) => format!("{}..{}", closed(low), closed(high)),
        TypeKind::Named(text) if text.eq_ignore_ascii_case("bool") => format!("`{text}`"),
        TypeKind::Named(text) => word(text),
        TypeKind::Array(element, length) => {
            format!("[{}; {}]", self::ty(element), expression(length))
        }
    }
}

pub(super) fn variable(variable: &Variable) -> String {
    format!(
        "var {}: {}{}",
        name(&variable.name),
        ty(&variable.ty),
        clause(" = ", variable.initial.as_ref(), expression)
    )
}

pub(super) fn function(function: &Function) -> String {
    let parameters = list(&function.parameters, parameter);
    format!(
        "function {}({parameters}): {} = {}",
        name(&function.name),
        ty(&function.result),
        expression(&function.body)
    )
}

fn family(family: &Family) -> String {
    format!("[{}: {}]", name(&family.index), expression(&family.count))
}

/// `Machine(arguments)`.
pub fn instantiation(instantiation: &Instantiation) -> String {
    name(&instantiation.machine) + &arguments(&instantiation.arguments, expression)
}

fn stimuli_block(head: &str, stimuli: &[Stimulus]) -> String {
    let line = |stimulus: &Stimulus| match stimulus {
        Stimulus::Send(own) => sending(own),
        Stimulus::For(over, inner) => stimuli_block(&format!("for {}", range(over)), inner),
    };
    block(head, &stimuli.iter().map(line).collect::<Vec<_>>())
}

fn sending(sending: &Sending) -> String {
    let signals = sending.signals.iter().map(|signal| pattern(signal, "any"));
    wrapped(if sending.fair { "fair send" } else { "send" }, signals)
        + &clause(" to ", sending.target.as_ref(), closed)
        + &clause(" when ", sending.when.as_ref(), closed)
        + &clause(" at most ", sending.at_most.as_ref(), closed)
        + &clause(" every ", sending.every.as_ref(), interval)
}
