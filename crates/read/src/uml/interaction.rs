//! One interaction, as a sequence diagram.
//!
//! A message stands where the first of its occurrences does. One that has none comes after the
//! others, in the file's order. Where the format gives heights instead, `top` is the order.

use rustc_hash::{FxHashMap, FxHashSet};
use veristate_model::Diagnostic;
use veristate_model::syntax::Name;

use super::{Habit, Node, value};
use crate::drawing::{
    Assumption, Content, Drawing, Fragment, Interaction, Lifeline, LifelineId, Message, Operand,
    Operator, Text, not_understood,
};

/// The drawing of an interaction, unless it is empty.
pub(super) fn draw(node: Node) -> Option<Drawing> {
    let parts = || node.descendants(|part| part.is("Interaction") || part.is_machine());
    let messages: Vec<Node> = parts().filter(|part| part.is("Message")).collect();
    let mut builder = Builder::default();
    for lifeline in node.children_of_class("Lifeline") {
        builder.lifeline(lifeline);
    }
    for &message in &messages {
        let ends = ["sendEvent", "receiveEvent"].into_iter().filter_map(|end| message.get(end));
        builder.message_at.extend(ends.map(|occurrence| (occurrence, message)));
    }
    let mut fragments = builder.fragments(node);
    fragments.extend(messages.into_iter().filter_map(|message| builder.message(message)));
    if fragments.is_empty() && builder.interaction.lifelines.is_empty() {
        return None;
    }
    let content = Content::Interaction(Interaction { fragments, ..builder.interaction });
    Some(Drawing {
        assumptions: builder.assumptions,
        diagnostics: builder.diagnostics,
        ..Drawing::new(node.name().map(str::to_owned), node.span(), content)
    })
}

#[derive(Default)]
struct Builder<'a> {
    interaction: Interaction,
    lifelines: FxHashMap<Node<'a>, LifelineId>,
    message_at: FxHashMap<Node<'a>, Node<'a>>,
    /// The position of each message that has its place.
    placed: FxHashMap<Node<'a>, usize>,
    /// For each lifeline, the greatest position of a message that has had an end on it.
    reached: FxHashMap<Node<'a>, usize>,
    assumptions: Vec<Assumption>,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Builder<'a> {
    fn lifeline(&mut self, node: Node<'a>) -> LifelineId {
        *self.lifelines.entry(node).or_insert_with(|| {
            let role = node.get("represents");
            let class = role.and_then(|role| role.get("type")).or_else(|| node.get("base"));
            let name = [Some(node), role, class].into_iter().flatten().find_map(Node::name);
            // `door : Door` is the object `door`, and `: Door` goes by its class.
            let name = name.unwrap_or_default().split(':').map(str::trim).find(|it| !it.is_empty());
            self.interaction.lifelines.push(Lifeline {
                name: name.or(node.id()).unwrap_or_default().to_owned(),
                display: None,
                is_actor: [role, class].into_iter().flatten().any(|each| each.is("Actor")),
                span: node.span(),
            })
        })
    }

    fn fragments(&mut self, holder: Node<'a>) -> Vec<Fragment> {
        let mut parts: Vec<Node> =
            holder.children().filter(|part| part.role() == "fragment").collect();
        parts.sort_by_cached_key(|part| {
            part.value("top")
                .and_then(|top| top.split('.').next()?.parse().ok())
                .unwrap_or(i64::MAX)
        });
        let mut fragments = Vec::new();
        for part in parts {
            match self.coregion_ends(part) {
                Some(ends) => self.coregion(part, &ends, &mut fragments),
                None => fragments.extend(self.fragment(part)),
            }
        }
        fragments
    }

    /// The occurrences in a coregion: a `par` on one lifeline, with just one end of some message.
    fn coregion_ends(&self, part: Node<'a>) -> Option<Vec<Node<'a>>> {
        part.value("interactionOperator").filter(|word| *word == "par")?;
        let inside = part.descendants(|_| false).filter(|it| self.message_at.contains_key(it));
        let ends: Vec<Node> = inside.collect();
        let messages: FxHashSet<Node> = ends.iter().map(|end| self.message_at[end]).collect();
        let lifelines: FxHashSet<_> = ends.iter().map(|end| end.get("covered")).collect();
        (lifelines.len() == 1 && 2 * messages.len() > ends.len()).then_some(ends)
    }

    /// A message stands in one place, so the coregion grows upwards to hold those sent before it.
    fn coregion(&mut self, node: Node<'a>, ends: &[Node<'a>], above: &mut Vec<Fragment>) {
        let messages: Vec<Node> = ends.iter().map(|end| self.message_at[end]).collect();
        let is_own = |it: &Message| messages.iter().any(|own| own.span() == it.span);
        let first = above.iter().position(|it| it.messages().into_iter().any(is_own));
        let mut fragments = above.split_off(first.unwrap_or(above.len()));
        fragments.extend(messages.iter().filter_map(|&message| self.message(message)));

        let lifeline = ends[0].get("covered").map(|it| self.lifeline(it));
        let all = fragments.iter().flat_map(Fragment::messages);
        let on_it: Vec<_> = all.filter(|it| [it.sender, it.receiver].contains(&lifeline)).collect();
        if on_it.len() != ends.len() || !on_it.into_iter().all(is_own) {
            let message =
                "other messages cross those of this coregion, so its bounds are not exact";
            self.diagnostics.push(not_understood(node.span(), message));
        }
        let guard = lifeline.map(|id| node.text(&self.interaction.lifelines[id].name));
        let operands = vec![Operand { guard, fragments }];
        above.push(Fragment::Combined {
            operator: Operator::Coregion,
            operands,
            span: node.span(),
        });
    }

    fn fragment(&mut self, part: Node<'a>) -> Option<Fragment> {
        match part.class() {
            "Message" => self.message(part),
            "CombinedFragment" | "ConsiderIgnoreFragment" => Some(self.combined(part)),
            "InteractionUse" | "InteractionOccurrence" | "PartDecomposition" => {
                let name = part.name_of("refersTo").or(part.name()).unwrap_or_default();
                Some(Fragment::Reference(Name::new(name, part.span())))
            }
            class
                if class.contains("Occurrence")
                    || class.contains("Execution")
                    || class == "Stop" =>
            {
                let message = *self.message_at.get(&part)?;
                let fragment = self.message(message);
                self.warn_if_crossed(part, message);
                fragment
            }
            class => {
                let message = format!("this `{class}` is left out of the sequence diagram");
                self.diagnostics.push(not_understood(part.span(), message));
                None
            }
        }
    }

    /// Warns of an end of a message that comes after one of a later message on its lifeline.
    fn warn_if_crossed(&mut self, end: Node<'a>, message: Node<'a>) {
        let Some(lifeline) = end.get("covered") else { return };
        let (position, reached) =
            (self.placed[&message], self.reached.entry(lifeline).or_default());
        if position < *reached {
            let words = "this message crosses another, and is read as if it did not";
            self.diagnostics.push(not_understood(message.span(), words));
        }
        *reached = position.max(*reached);
    }

    fn combined(&mut self, node: Node<'a>) -> Fragment {
        let word = node.value("interactionOperator").unwrap_or("seq");
        let operator = Operator::named(word).unwrap_or_else(|| {
            let message =
                format!("the operator `{word}` is not known, and is read as a plain group");
            self.diagnostics.push(not_understood(node.span(), message));
            Operator::Seq
        });
        let operands: Vec<Operand> = node
            .children_of_class("InteractionOperand")
            .map(|operand| Operand {
                guard: guard(node, operator, operand),
                fragments: self.fragments(operand),
            })
            .collect();
        if operands.iter().all(|operand| operand.fragments.is_empty()) {
            self.assumptions.push(Habit::EmptyFragment.assumption(word, node.span()));
        }
        Fragment::Combined { operator, operands, span: node.span() }
    }

    /// The message, unless it has its place already.
    fn message(&mut self, node: Node<'a>) -> Option<Fragment> {
        if self.placed.contains_key(&node) {
            return None;
        }
        self.placed.insert(node, self.placed.len());
        let mut lifeline = |occurrence, direct| {
            let covered = node.get(occurrence).and_then(|end| end.get("covered"));
            let end = covered.or_else(|| node.get(direct));
            end.filter(|end| !end.is("Gate") && !end.is("Endpoint")).map(|end| self.lifeline(end))
        };
        let (sender, receiver) =
            (lifeline("sendEvent", "sender"), lifeline("receiveEvent", "receiver"));
        let action = node.get("signature").or_else(|| node.get("action"));
        let is_reply = node.value("messageSort") == Some("reply")
            || action.is_some_and(|action| action.is("ReplyAction") || action.is("ReturnAction"));
        let declared = action.filter(|action| action.is("Operation") || action.is("Signal"));
        let name = declared.and_then(Node::name).or(node.name());
        let mut label =
            name.map(str::to_owned).or_else(|| value::of_behavior(action?)).unwrap_or_default();
        let mut arguments: Vec<_> =
            node.all("argument").into_iter().filter_map(value::of).collect();
        arguments.extend(node.value("arguments").map(str::to_owned));
        if !arguments.is_empty() && !label.contains('(') {
            label = format!("{label}({})", arguments.join(", "));
        }
        let span = node.span();
        Some(Fragment::Message(Message {
            sender,
            receiver,
            label: node.text(label),
            is_reply,
            span,
        }))
    }
}

/// An operand's condition, after a loop's bounds; or the messages to consider or ignore.
fn guard(fragment: Node, operator: Operator, operand: Node) -> Option<Text> {
    let condition = value::of_feature(operand, "guard");
    let text = match operator {
        Operator::Consider | Operator::Ignore => {
            let names: Vec<_> =
                fragment.all("message").into_iter().filter_map(Node::name).collect();
            (!names.is_empty()).then(|| names.join(", ")).or(condition)
        }
        Operator::Loop => {
            let bound = |feature| value::of_feature(operand.get("guard")?, feature);
            let bounds = bound("minint").map(|low| {
                let high = bound("maxint").filter(|high| high != "-1");
                format!("({low}, {})", high.as_deref().unwrap_or("*"))
            });
            let words: Vec<_> = bounds.into_iter().chain(condition).collect();
            (!words.is_empty()).then(|| words.join(" "))
        }
        _ => condition,
    };
    text.map(|text| operand.text(text))
}
