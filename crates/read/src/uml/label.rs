//! Triggers, guards and behaviours, as text.

use std::rc::Rc;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::{Habit, Node, declaration, value};
use crate::drawing::{Assumption, Label, Text, Trigger, not_understood};
use veristate_model::Diagnostic;

/// The most kinds of a signal that a trigger on it takes.
const MAX_SPECIALS: usize = 256;

/// Reads the labels of one machine, and keeps what there is to say about them.
#[derive(Default)]
pub(super) struct Labels<'a> {
    /// Whether any transition has a trigger. If none has, the author typed them as names.
    pub uses_triggers: bool,
    /// The signals and operations that the triggers name.
    pub signals: Vec<Node<'a>>,
    pub specials: Rc<declaration::Specials<'a>>,
    pub assumptions: Vec<Assumption>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Labels<'a> {
    /// The label of a transition, which findings call `subject`.
    pub fn label(&mut self, transition: Node<'a>, subject: &str) -> Label {
        if let Some(text) = transition.value("label") {
            return Label::Raw(transition.text(text));
        }
        let mut triggers = self.triggers(transition, "trigger", subject);
        if triggers.is_empty() {
            for operation in transition.all("referred") {
                self.signals.push(operation);
                triggers.extend(operation.name().map(|name| Trigger::Named(operation.text(name))));
            }
        }
        let guard = self.guard(transition, subject);
        let effects = self.behaviors(transition, "effect", subject);
        let typed =
            transition.name().filter(|name| triggers.is_empty() && self.is_label(transition, name));
        if let Some(name) = typed {
            if guard.is_none() && effects.is_empty() {
                self.assume(Habit::LabelInName, name, transition);
                return Label::Raw(transition.text(name));
            }
            if transition.get("source").is_some_and(|source| source.is("State")) {
                self.assume(Habit::LabelInName, name, transition);
                let event = name.split(['[', '/']).next().unwrap_or(name).trim();
                triggers
                    .extend((!event.is_empty()).then(|| Trigger::Named(transition.text(event))));
            }
        }
        if triggers.is_empty() && guard.is_none() && effects.is_empty() {
            return Label::None;
        }
        Label::Parts { triggers, guard, effects }
    }

    fn is_label(&self, transition: Node, name: &str) -> bool {
        static GENERATED: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^(?i:transition(_.*|\s*\d*)|(t|tr|trans)_?[\d._]+|initial)$")
                .expect("a valid pattern")
        });
        let end = |end| transition.get(end).and_then(Node::name);
        let names_ends = end("source").zip(end("target")).is_some_and(|(source, target)| {
            name.strip_prefix(source).is_some_and(|rest| rest.ends_with(target))
        });
        let only_a_name = self.uses_triggers && transition.get("trigger").is_none();
        name.contains(['[', '/']) || !(only_a_name || names_ends || GENERATED.is_match(name))
    }

    /// The distinct triggers of a feature. UML 1 has events where UML 2 has triggers.
    pub fn triggers(&mut self, owner: Node<'a>, feature: &'a str, subject: &str) -> Vec<Trigger> {
        let nodes = owner.all(feature);
        if let Some(why) = owner.why_missing(feature) {
            self.warn(owner, subject, format!("a trigger of `{subject}` is left out: {why}"));
        }
        let mut events = FxHashSet::default();
        let (mut triggers, known) = (Vec::new(), self.signals.len());
        for node in nodes {
            let event = node.get("event").unwrap_or(node);
            if !events.insert(event.id().ok_or(event.element)) {
                continue;
            }
            match self.trigger(node, event) {
                Some(trigger) => triggers.push(trigger),
                None => self.assume(Habit::EmptyTrigger, subject, node),
            }
        }
        triggers.extend(self.special_triggers(known, owner, subject));
        triggers
    }

    /// A trigger on a general signal also takes its special ones. These are the triggers on those of
    /// the signals from the position `first` on.
    fn special_triggers(&mut self, first: usize, owner: Node<'a>, subject: &str) -> Vec<Trigger> {
        let mut named: FxHashSet<Node> = self.signals[first..].iter().copied().collect();
        let all = self.signals[first..].iter().filter_map(|it| self.specials.get(it)).flatten();
        let mut specials =
            Vec::from_iter(all.copied().filter(|&it| named.insert(it)).take(MAX_SPECIALS + 1));
        if specials.len() > MAX_SPECIALS {
            specials.pop();
            let message = format!(
                "the triggers of `{subject}` take only {MAX_SPECIALS} kinds of their signals"
            );
            self.warn(owner, subject, message);
        }
        self.signals.extend(&specials);
        let names = specials.into_iter().filter_map(|it| it.name().or(it.id()));
        names.map(|name| Trigger::Named(owner.text(name))).collect()
    }

    fn trigger(&mut self, trigger: Node<'a>, event: Node<'a>) -> Option<Trigger> {
        // An event may lie far away, or in a library; a finding belongs at the transition.
        let place = if trigger.machine().is_some() { trigger } else { event };
        let name = event.name().or(trigger.name());
        for habit in &event.data().habits {
            self.assume(*habit, name.unwrap_or_default(), place);
        }
        let text = |feature| {
            let written = value::of_feature(event, feature);
            written.or_else(|| event.value("expression").or(name).map(str::to_owned))
        };
        match event.class() {
            "AnyReceiveEvent" => Some(Trigger::Any(place.span())),
            "TimeEvent" | "TimeTrigger" => {
                let when = text("when").unwrap_or_default();
                // Tools leave the mark out unless their user sets it.
                let is_number = when.starts_with(|first: char| first.is_ascii_digit());
                Some(Trigger::Time(match event.value("isRelative").filter(|_| is_number) {
                    Some("false") => place.text(format!("at({when})")),
                    None if is_number => {
                        self.assume(Habit::UnmarkedDuration, &when, place);
                        place.text(when)
                    }
                    _ => place.text(when),
                }))
            }
            "ChangeEvent" | "ChangeTrigger" => {
                Some(Trigger::Change(place.text(text("changeExpression")?)))
            }
            _ => {
                let declared = event.get("signal").or_else(|| event.get("operation"));
                self.signals.extend(declared);
                let elsewhere = || {
                    ["signal", "operation", "event"].into_iter().find_map(|it| event.name_of(it))
                };
                let name = declared.and_then(Node::name).or(name).or_else(elsewhere);
                // A nameless signal is still one event, told from others by its id.
                Some(Trigger::Named(place.text(name.or_else(|| declared?.id())?)))
            }
        }
    }

    fn guard(&mut self, transition: Node<'a>, subject: &str) -> Option<Text> {
        let feature =
            if transition.get("preCondition").is_some() { "preCondition" } else { "guard" };
        let constraint = transition.get(feature);
        for other in transition.children_of_class("Constraint") {
            let is_guard = constraint
                .is_some_and(|it| it == other || it.id().is_some_and(|id| other.id() == Some(id)));
            let Some(text) = value::of(other).filter(|text| !is_guard && text != "true") else {
                continue;
            };
            if other.role() == "ownedRule" && transition.get("postCondition").is_none() {
                self.assume(Habit::UnusedConstraint, &text, other);
            } else {
                let message = format!(
                    "the constraint `{text}` on `{subject}` is not its guard, and is not checked"
                );
                self.warn(other, subject, message);
            }
        }
        let text = value::of_feature(transition, feature)?;
        let inner = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let text = inner.filter(|inner| !inner.contains(']')).unwrap_or(&text).trim();
        (!text.is_empty()).then(|| constraint.unwrap_or(transition).text(text))
    }

    /// An entry, exit or do behaviour, or an effect. Some tools allow several.
    pub fn behaviors(&mut self, owner: Node<'a>, feature: &'a str, subject: &str) -> Vec<Text> {
        let mut texts = Vec::new();
        for behavior in owner.all(feature) {
            let steps =
                if behavior.is("ActionSequence") { behavior.all("action") } else { vec![behavior] };
            for step in steps {
                let text = value::of_behavior(step);
                if value::is_structured(step) || step.is("ActionSequence") {
                    self.assume(
                        Habit::StructuredBehavior,
                        text.as_deref().unwrap_or(subject),
                        step,
                    );
                }
                texts.extend(text.map(|text| step.text(text)));
            }
        }
        if let Some(why) = owner.why_missing(feature) {
            self.warn(owner, subject, format!("a behaviour of `{subject}` is left out: {why}"));
        }
        texts
    }

    pub fn assume(&mut self, habit: Habit, subject: &str, place: Node) {
        self.assumptions.push(habit.assumption(subject, place.span()));
    }

    pub fn warn(&mut self, place: Node, subject: &str, message: String) {
        self.diagnostics.push(not_understood(place.span(), message).about(subject));
    }
}
