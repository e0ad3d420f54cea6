//! The model in words, for the comments and names of a translation.

use std::path::Path;

use veristate_ir::commands::{Command, Deed};
use veristate_ir::{RuleId, RuleKind};
use veristate_model::checked::{Expr, PseudostateKind, RequirementId, TransitionId, Trigger};
use veristate_model::run::{Message, Timer, Violation};
use veristate_model::{Sources, Span};

use crate::frame::Frame;

/// How many characters of the model's text a comment quotes.
const LONGEST: usize = 140;

/// Any text, as one line that neither ends nor opens a comment in any target.
pub fn comment(text: &str) -> String {
    let is_gap = |letter: char| letter.is_whitespace() || letter.is_control();
    let words: Vec<_> = text.split(is_gap).filter(|word| !word.is_empty()).collect();
    let mut line = words.join(" ").replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?");
    if let Some((end, _)) = line.char_indices().nth(LONGEST) {
        line.replace_range(end.., " ...");
    }
    match line.trim_end_matches('\\') {
        opening if opening.starts_with('(') => format!(". {opening}"),
        line => line.to_owned(),
    }
}

/// The name of the file that `span` lies in, without its folder and extension.
pub fn stem(sources: &Sources, span: Span) -> String {
    let stem = Path::new(sources.name(span.file)).file_stem().unwrap_or_default().to_string_lossy();
    stem.replace(|it: char| !it.is_alphanumeric() && !"-_.".contains(it), "_")
}

/// The first line of a translation.
pub fn title(sources: &Sources, span: Span, language: &str) -> String {
    let file = Path::new(sources.name(span.file)).file_name().unwrap_or_default().to_string_lossy();
    comment(&format!("{file} in {language}, written by veristate."))
}

impl Frame<'_> {
    pub fn stem(&self) -> String {
        stem(self.sources, self.span)
    }

    pub fn title(&self, language: &str) -> String {
        title(self.sources, self.span, language)
    }

    /// What is left out of a text that states every other check for an error.
    pub fn untimed_omissions(&self) -> Vec<String> {
        let completes = self.program.rules.values().any(|it| it.kind == RuleKind::Completion);
        let cycles = "Left out: the check for a `livelock` that is a cycle of completion steps.";
        completes.then(|| cycles.to_owned()).into_iter().chain(self.omissions()).collect()
    }

    /// A condition's own words, if they say all of it and are few: `gate in Locked`.
    pub fn condition_title(&self, condition: &Expr) -> Option<String> {
        let written = self.quote(condition.span);
        let is_plain = written.chars().all(|it| it.is_alphanumeric() || " ._[]".contains(it));
        (is_plain && (1..40).contains(&written.len())).then(|| written.to_owned())
    }

    /// Lines that list what is left out, or none.
    pub fn omissions(&self) -> Vec<String> {
        self.left_out.iter().map(|it| comment(&format!("Left out: {}.", it.message))).collect()
    }

    /// `paid: always …`
    pub fn requirement_text(&self, id: RequirementId) -> String {
        let requirement = &self.model.requirements[id];
        comment(&format!("{}: {}", requirement.name, requirement.text))
    }

    /// `Locked -> Unlocked : coin / credit = 1`
    pub fn transition_text(&self, id: TransitionId) -> String {
        let transition = &self.model.transitions[id];
        let written = self.quote(transition.span).trim();
        if written.starts_with("on ") {
            let source = &self.model.vertices[transition.sources[0]].name;
            return comment(&format!("{source}: {written}"));
        } else if written.contains("->") && !written.starts_with(['<', '{', '"']) {
            return comment(written);
        }
        let triggers = transition.triggers.iter().map(|trigger| match trigger {
            Trigger::Event(event) => self.model.events[*event].name.as_str(),
            Trigger::Any => "any",
            Trigger::Change(_) => "when",
            Trigger::Time(_) => "after",
        });
        match triggers.collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => comment(&transition.subject),
            triggers => comment(&format!("{} : {triggers}", transition.subject)),
        }
    }

    fn quote(&self, span: Span) -> &str {
        self.sources.text(span.file).get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    pub fn deed_text(&self, deed: Deed) -> String {
        match deed {
            Deed::Fires(transition) => self.transition_text(transition),
            Deed::Discards(event) => {
                comment(&format!("{} is discarded", self.model.events[event].name))
            }
            Deed::Runs(state) => {
                comment(&format!("the do-activity of {} goes on", self.model.vertices[state].name))
            }
        }
    }

    /// `range, in line 12`
    pub fn violation_text(&self, violation: Violation) -> String {
        let span = match violation {
            Violation::QueueOverflow(span, _)
            | Violation::Assertion(span)
            | Violation::Range(span) => span,
            Violation::StuckChoice(vertex) => self.model.vertices[vertex].span,
            Violation::Livelock(_) => return violation.check().to_owned(),
        };
        format!("{}, in line {}", violation.check(), self.sources.location(span).line)
    }

    /// A line for each thing that the command does.
    pub fn command_text(&self, command: &Command) -> Vec<String> {
        let mut lines: Vec<_> = command.deeds.iter().map(|&it| self.deed_text(it)).collect();
        if lines.is_empty() {
            lines.push(self.rule_text(command.rule));
        }
        lines.extend(
            command
                .outcome
                .as_ref()
                .err()
                .map(|&it| format!("violation: {}", self.violation_text(it))),
        );
        lines
    }

    /// `gate takes coin from the environment`
    pub fn rule_text(&self, rule: RuleId) -> String {
        let rule = &self.program.rules[rule];
        let deed = match rule.kind {
            RuleKind::Start => "takes its initial transitions".to_owned(),
            RuleKind::Completion => "dispatches a completion event".to_owned(),
            RuleKind::Pool => "dispatches an event from its pool".to_owned(),
            RuleKind::Environment(stimulus) => {
                let event = &self.model.events[self.model.environment[stimulus].event];
                format!("takes {} from the environment", event.name)
            }
            RuleKind::Change => "fires a transition whose `when` is true".to_owned(),
            RuleKind::Activity | RuleKind::Interlude => {
                "runs a statement of a do-activity".to_owned()
            }
            RuleKind::Return => "goes on after its call".to_owned(),
            RuleKind::Expiry(timer) => match self.program.timers[timer].name {
                Timer::Every(id) => format!(
                    "gets {} from the environment",
                    self.model.events[self.model.environment[id].event].name
                ),
                Timer::Delivery(..) => "gets a delayed signal".to_owned(),
                Timer::After(..) | Timer::Wait(_) => "has a timer that ends".to_owned(),
            },
            RuleKind::Overdue(_) => "takes up a timer that ended during its call".to_owned(),
            RuleKind::Branch => "goes on in one region".to_owned(),
        };
        comment(&format!("{} {deed}", self.model.objects[rule.object].name))
    }

    /// What to call a rule: `gate coin`, `gate pool`.
    pub fn rule_title(&self, rule: RuleId) -> String {
        let rule = &self.program.rules[rule];
        let kind = match rule.kind {
            RuleKind::Start => "start",
            RuleKind::Completion => "completes",
            RuleKind::Pool => "dispatches",
            RuleKind::Environment(id) => &self.model.events[self.model.environment[id].event].name,
            RuleKind::Change => "change",
            RuleKind::Activity | RuleKind::Interlude => "activity",
            RuleKind::Return => "returns",
            RuleKind::Expiry(_) | RuleKind::Overdue(_) => "timer",
            RuleKind::Branch => "branch",
        };
        format!("{} {kind}", self.model.objects[rule.object].name)
    }

    /// What to call a command: `gate Locked to Unlocked`.
    pub fn command_title(&self, command: &Command) -> String {
        let (model, rule) = (self.model, &self.program.rules[command.rule]);
        let name = |vertex| &model.vertices[vertex].name;
        let is_initial =
            |vertex| model.vertices[vertex].pseudostate() == Some(PseudostateKind::Initial);
        let deed = command.deeds.iter().find_map(|&deed| match deed {
            Deed::Fires(id) => match &model.transitions[id] {
                it if is_initial(it.sources[0]) => None,
                it if it.name.is_some() => it.name.clone(),
                it if it.targets.is_empty() => Some(format!("within {}", name(it.sources[0]))),
                it => Some(format!("{} to {}", name(it.sources[0]), name(it.targets[0]))),
            },
            Deed::Discards(event) => Some(format!("discards {}", model.events[event].name)),
            Deed::Runs(state) => Some(format!("do {}", name(state))),
        });
        let title = match deed {
            _ if rule.kind == RuleKind::Start => "start".to_owned(),
            Some(deed) => format!("{} {deed}", model.objects[rule.object].name),
            None => self.rule_title(command.rule),
        };
        match command.outcome {
            Ok(_) => title,
            Err(violation) => format!("{title} {}", violation.check()),
        }
    }

    /// `take 2`
    pub fn message_title(&self, message: &Message) -> String {
        let event = &self.model.events[message.event];
        let arguments = event.parameters.iter().zip(&message.arguments);
        let shown = arguments.map(|(parameter, &value)| self.model.show(&parameter.ty, value));
        std::iter::once(event.name.clone()).chain(shown).collect::<Vec<_>>().join(" ")
    }
}
