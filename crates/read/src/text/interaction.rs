//! Puts together the sequence diagram that a text draws, one line after another.

use rustc_hash::FxHashMap;
use veristate_model::syntax::interaction::MAX_FRAGMENT_DEPTH;
use veristate_model::{Diagnostic, Span};

use super::line::{Line, split_word};
use crate::drawing::{
    Content, Drawing, Fragment, Interaction, Lifeline, LifelineId, Operand, Operator, Text,
};

#[derive(Default)]
pub struct InteractionBuilder {
    interaction: Interaction,
    lifelines: FxHashMap<String, LifelineId>,
    /// Outermost first.
    open: Vec<OpenFragment>,
    /// The first fragment that lies past the limit on nesting.
    too_deep: Option<Span>,
}

struct OpenFragment {
    operator: Operator,
    span: Span,
    done: Vec<Operand>,
    current: Operand,
}

impl InteractionBuilder {
    /// The lifeline of that name, which exists from its first mention.
    pub fn lifeline(&mut self, name: &Line) -> LifelineId {
        *self.lifelines.entry(name.text.clone()).or_insert_with(|| {
            let (name, span) = (name.text.clone(), name.span);
            self.interaction.lifelines.push(Lifeline { name, display: None, is_actor: false, span })
        })
    }

    pub fn declare(&mut self, name: &Line, display: Option<String>, is_actor: bool) -> LifelineId {
        let id = self.lifeline(name);
        let lifeline = &mut self.interaction.lifelines[id];
        lifeline.display = display.or(lifeline.display.take());
        lifeline.is_actor |= is_actor;
        id
    }

    pub fn push(&mut self, fragment: Fragment) {
        match self.open.last_mut() {
            _ if self.too_deep.is_some() => {}
            Some(open) => open.current.fragments.push(fragment),
            None => self.interaction.fragments.push(fragment),
        }
    }

    pub fn open(&mut self, operator: Operator, guard: Option<Text>, span: Span) {
        if self.open.len() == MAX_FRAGMENT_DEPTH {
            self.too_deep.get_or_insert(span);
        }
        let current = Operand { guard, fragments: vec![] };
        self.open.push(OpenFragment { operator, span, done: vec![], current });
    }

    /// Starts the next operand of the innermost fragment. False if none is open.
    pub fn next_operand(&mut self, guard: Option<Text>) -> bool {
        let Some(open) = self.open.last_mut() else { return false };
        open.done.push(std::mem::replace(&mut open.current, Operand { guard, fragments: vec![] }));
        true
    }

    /// Ends the innermost fragment. False if none is open.
    pub fn close(&mut self) -> bool {
        let Some(OpenFragment { operator, span, done: mut operands, current }) = self.open.pop()
        else {
            return false;
        };
        operands.push(current);
        self.push(Fragment::Combined { operator, operands, span });
        true
    }

    /// Makes the interaction the drawing's content. Open fragments end with the diagram.
    pub fn finish(mut self, drawing: &mut Drawing) {
        while self.close() {}
        if let Some(span) = self.too_deep {
            let message = format!("fragments are nested more than {MAX_FRAGMENT_DEPTH} deep");
            drawing
                .diagnostics
                .push(Diagnostic::error(span, message).with_hint("is an `end` missing?"));
        }
        drawing.content = Content::Interaction(self.interaction);
    }
}

/// The condition that follows `alt`, `else` or the like, without brackets around it.
pub fn condition(words: &Line) -> Option<Line> {
    let inner = words.text.strip_prefix('[').and_then(|text| text.strip_suffix(']'));
    // In `[a] or [b]` the outer brackets are no pair.
    let inner = inner.filter(|inner| inner.find('[') <= inner.find(']'));
    words.part(inner.unwrap_or(&words.text)).unless_empty()
}

/// The operator that a heading such as `neg` or `consider {a, b}` names, and what follows it.
pub fn named_operator(heading: &Line) -> Option<(Operator, Line)> {
    let (word, rest) = split_word(&heading.text);
    let rest = heading.part(rest);
    let is_prose = !rest.text.is_empty() && !rest.text.starts_with(['[', '{', '(']);
    // The other operators are also words with which a title may begin.
    Some((Operator::named(word).filter(|&it| !is_prose || it == Operator::Neg)?, rest))
}

/// Whether the title of a plain group may be meant as a fragment that PlantUML lacks.
pub fn resembles_operator(title: &Line) -> bool {
    use Operator::{Assert, Consider, Ignore, Strict};
    matches!(Operator::named(split_word(&title.text).0), Some(Assert | Consider | Ignore | Strict))
}
