//! A sequence diagram as drawn: the interaction of a syntax tree, with its words not yet parsed.

use veristate_model::syntax::interaction;
pub use veristate_model::syntax::interaction::{Lifeline, LifelineId, Operator};

use super::Text;

pub type Interaction = interaction::Interaction<Text, Text>;
pub type Fragment = interaction::Fragment<Text, Text>;
pub type Operand = interaction::Operand<Text, Text>;
pub type Message = interaction::Message<Text>;
