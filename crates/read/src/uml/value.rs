//! Value specifications and behaviours, as the text that their author would type.

use super::Node;

/// How many references may be followed from one value, so that a cycle of them ends.
const MAX_STEPS: usize = 1000;

/// The text of a feature that is a value or a constraint, whether owned or written as text.
pub(super) fn of_feature(node: Node, feature: &str) -> Option<String> {
    Speller { steps: 0 }.nested(node, feature, 0)
}

/// The text of a value or a constraint.
pub(super) fn of(node: Node) -> Option<String> {
    Speller { steps: 0 }.value(node, 0)
}

/// A behaviour's code, or else its name.
pub(super) fn of_behavior(behavior: Node) -> Option<String> {
    let sent = || Some(format!("send {}", behavior.name_of("signal")?));
    let called = || {
        let operation = behavior.get("ownedOperation").or_else(|| behavior.get("specification"));
        operation.and_then(Node::name).or_else(|| behavior.name_of("operation"))
    };
    let script = || behavior.get("script")?.value("body");
    let code = behavior.value("body").or_else(script).map(str::to_owned).or_else(sent);
    code.or_else(|| behavior.name().or_else(called).map(str::to_owned))
}

/// Whether the behaviour is drawn, not written.
pub(super) fn is_structured(behavior: Node) -> bool {
    let is_part = |part: Node| {
        matches!(part.role(), "node" | "ownedNode" | "group" | "structuredNode" | "region")
    };
    behavior.is("Interaction") || behavior.children().any(is_part)
}

struct Speller {
    steps: usize,
}

impl Speller {
    fn nested(&mut self, node: Node, feature: &str, depth: usize) -> Option<String> {
        let text = node.value(feature);
        // An id may well be a number or a word, so what can only be text is never looked up.
        let referred = || node.resolve(text.filter(|_| !matches!(feature, "body" | "value"))?);
        match node.children().find(|child| child.role() == feature).or_else(referred) {
            Some(value) => self.value(value, depth + 1),
            None => text.map(str::to_owned),
        }
    }

    fn value(&mut self, node: Node, depth: usize) -> Option<String> {
        self.steps += 1;
        if self.steps > MAX_STEPS || depth > 32 {
            return Some("…".to_owned());
        }
        let literal = |default: &str| Some(node.value("value").unwrap_or(default).to_owned());
        let written = match node.class() {
            "LiteralBoolean" => literal("false"),
            "LiteralInteger" | "LiteralUnlimitedNatural" | "LiteralReal" => literal("0"),
            "LiteralNull" => literal("null"),
            "InstanceValue" => node.name_of("instance").map(str::to_owned),
            "Expression" if node.value("symbol").is_some() => self.expression(node, depth),
            "Interval" | "DurationInterval" | "TimeInterval" => {
                let low = self.nested(node, "min", depth)?;
                Some(format!("{low}..{}", self.nested(node, "max", depth)?))
            }
            _ => ["body", "value", "specification", "expression", "expr", "defaultValue"]
                .into_iter()
                .find_map(|feature| self.nested(node, feature, depth))
                .or_else(|| of_behavior(node.get("behavior")?)),
        };
        written.or_else(|| node.name().map(str::to_owned))
    }

    fn expression(&mut self, node: Node, depth: usize) -> Option<String> {
        let symbol = node.value("symbol")?;
        let operands = node.all("operand").into_iter();
        let operands: Vec<_> = operands.filter_map(|each| self.value(each, depth + 1)).collect();
        let is_infix = !symbol.starts_with(char::is_alphabetic) || matches!(symbol, "and" | "or");
        Some(match operands.len() {
            0 => symbol.to_owned(),
            2.. if is_infix => format!("({})", operands.join(&format!(" {symbol} "))),
            _ => format!("{symbol}({})", operands.join(", ")),
        })
    }
}
