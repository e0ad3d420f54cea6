//! The events of a sequence diagram, in its own names.

use veristate_model::checked::scenario::{Party, Scenario, Topic};
use veristate_model::checked::{CheckedModel, EventKind};
use veristate_model::run::MessageEnd;
use veristate_scenario::Event;

use crate::words;

#[derive(Clone, Copy)]
pub(crate) struct Events<'a> {
    pub scenario: &'a Scenario,
    /// `None` where names are mere text.
    pub model: Option<&'a CheckedModel>,
    /// What stands on each side of a name.
    pub quote: &'static str,
}

impl Events<'_> {
    /// Such as "`atm` sends `verify(true)` to `bank`".
    pub(crate) fn clause(&self, event: &Event) -> String {
        let (channel, quote) = (&self.scenario.channels[event.channel], self.quote);
        let (own, verb, preposition, other) = match event.end {
            MessageEnd::Sending => (&channel.sender, "sends", "to", &channel.receiver),
            MessageEnd::Receipt => (&channel.receiver, "receives", "from", &channel.sender),
        };
        let what = match (&channel.topic, self.label(event)) {
            (Topic::Reply(_), (name, values)) => match values.first() {
                Some(result) => format!("the reply {quote}{result}{quote} of {quote}{name}{quote}"),
                None => format!("the reply of {quote}{name}{quote}"),
            },
            (_, (name, _)) if name.is_empty() => "a message with no label".to_owned(),
            (_, (name, values)) if values.is_empty() => format!("{quote}{name}{quote}"),
            (_, (name, values)) => format!("{quote}{name}({}){quote}", values.join(", ")),
        };
        let other = self.party(other).map(|it| format!(" {preposition} {quote}{it}{quote}"));
        let own = self.party(own).expect("an open end is no event");
        format!("{quote}{own}{quote} {verb} {what}{}", other.unwrap_or_default())
    }

    /// The name of its message, and its arguments unless all are open.
    fn label(&self, event: &Event) -> (String, Vec<String>) {
        let topic = &self.scenario.channels[event.channel].topic;
        let (model, declared) = match (topic, self.model) {
            (Topic::Text(text), _) => return (words::one_line(text), Vec::new()),
            (Topic::Event(id) | Topic::Reply(id), Some(model)) => (model, &model.events[*id]),
            (_, None) => unreachable!("with no model, names are mere text"),
        };
        let types = match (topic, &declared.kind) {
            (Topic::Reply(_), EventKind::Operation { result }) => Vec::from_iter(result),
            _ => declared.parameters.iter().map(|it| &it.ty).collect(),
        };
        let is_open = event.arguments.iter().all(Option::is_none);
        let values = types.into_iter().zip(&event.arguments).filter(|_| !is_open);
        let values =
            values.map(|(ty, it)| it.map_or("_".to_owned(), |value| model.show(ty, value)));
        (declared.name.clone(), values.collect())
    }

    /// `None` for the open end of a found or a lost message.
    fn party(&self, party: &Option<Party>) -> Option<&str> {
        let lifeline =
            self.scenario.lifelines.values().find(|it| Some(&it.party) == party.as_ref())?;
        Some(match (&lifeline.party, self.model) {
            (Party::Object(object), Some(model)) => &model.objects[*object].name,
            _ => &lifeline.name,
        })
    }
}
