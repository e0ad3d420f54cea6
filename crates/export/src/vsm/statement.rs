//! Behaviours and their statements.

use veristate_model::syntax::{
    Behavior, Binding, LogPart, Message, Operator, Statement, StatementKind,
};

use super::expression::{closed, expression, interval, range};
use super::{WIDTH, arguments, block, clause, name};

/// Whether a behaviour may take several lines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    OneLine,
    Free,
}

pub(super) fn behavior(behavior: &Behavior, layout: Layout) -> String {
    let line = one_line(&behavior.body);
    if line.is_empty() || layout == Layout::Free && line.len() > WIDTH * 2 / 3 {
        braces(&behavior.body, layout)
    } else {
        line
    }
}

fn one_line(body: &[Statement]) -> String {
    body.iter().map(|each| statement(each, Layout::OneLine)).collect::<Vec<_>>().join("; ")
}

fn braces(body: &[Statement], layout: Layout) -> String {
    let is_flat = |each: &Statement| {
        !matches!(
            each.kind,
            StatementKind::If { .. } | StatementKind::Choose(_) | StatementKind::For(..)
        )
    };
    match body {
        [] => "{}".to_owned(),
        [only] if is_flat(only) => format!("{{ {} }}", statement(only, layout)),
        _ if layout == Layout::OneLine => format!("{{ {} }}", one_line(body)),
        _ => block("", &body.iter().map(|each| statement(each, layout)).collect::<Vec<_>>()),
    }
}

fn statement(statement: &Statement, layout: Layout) -> String {
    match &statement.kind {
        StatementKind::Assign { place, operator, value } => {
            let sign = match operator {
                None => "=",
                Some(Operator::Subtract) => "-=",
                Some(_) => "+=",
            };
            format!("{} {sign} {}", expression(place), expression(value))
        }
        StatementKind::AssignAny(place) => format!("{} = any", expression(place)),
        StatementKind::Let(local, value) => format!("let {} = {}", name(local), expression(value)),
        StatementKind::If { condition, then, otherwise } => {
            let otherwise = match &otherwise[..] {
                [] => String::new(),
                [next @ Statement { kind: StatementKind::If { .. }, .. }] => {
                    format!(" else {}", self::statement(next, layout))
                }
                _ => format!(" else {}", braces(otherwise, layout)),
            };
            format!("if {} {}{otherwise}", closed(condition), braces(then, layout))
        }
        StatementKind::Choose(branches) => {
            format!(
                "choose {}",
                branches.iter().map(|each| braces(each, layout)).collect::<Vec<_>>().join(" or ")
            )
        }
        StatementKind::For(over, body) => format!("for {} {}", range(over), braces(body, layout)),
        StatementKind::Send { message: sent, target, delay } => {
            let (target, delay) = (
                clause(" to ", target.as_ref(), closed),
                clause(" after ", delay.as_deref(), interval),
            );
            format!("send {}{target}{delay}", message(sent))
        }
        StatementKind::Broadcast(sent) => format!("broadcast {}", message(sent)),
        StatementKind::Call { message: called, target, result } => {
            let result = clause("", result.as_ref(), |place| expression(place) + " = ");
            format!("{result}call {} on {}", message(called), closed(target))
        }
        StatementKind::Return(value) => {
            format!("return{}", clause(" ", value.as_ref(), expression))
        }
        StatementKind::Assert(condition) => format!("assert {}", expression(condition)),
        StatementKind::Log(parts) => {
            format!("log \"{}\"", parts.iter().map(log_part).collect::<String>())
        }
        StatementKind::Accept(event) => format!("accept {}", binding(event)),
        StatementKind::Wait(time) => format!("wait {}", interval(time)),
    }
}

fn message(message: &Message) -> String {
    name(&message.event) + &arguments(&message.arguments, expression)
}

pub(super) fn binding(binding: &Binding) -> String {
    name(&binding.event)
        + &arguments(&binding.parameters, |each| each.as_ref().map_or_else(|| "_".to_owned(), name))
}

fn log_part(part: &LogPart) -> String {
    match part {
        LogPart::Value(value) => format!("{{{}}}", expression(value)),
        LogPart::Text(text) => {
            let escape = |each| {
                matches!(each, '\\' | '"' | '{' | '}').then_some('\\').into_iter().chain([each])
            };
            text.chars().flat_map(escape).collect()
        }
    }
}
