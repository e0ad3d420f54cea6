//! Who has to move in a fair run, and where a run may stay, as terms.

use veristate_ir::commands::{TermId, Terms};
use veristate_ir::{RuleId, RuleKind};
use veristate_model::checked::{Fairness, ObjectId};

use super::Frame;

/// An object or a signal of the environment that a fair run does not pass over for ever.
pub struct Duty {
    pub title: String,
    pub rules: Vec<RuleId>,
    /// One of the rules has a step.
    pub enabled: TermId,
    pub is_strong: bool,
}

impl Frame<'_> {
    /// Each can have a step.
    pub fn duties(&mut self) -> Vec<Duty> {
        let (model, mut duties) = (self.model, Vec::new());
        let fairness = model.options.fairness;
        for (id, object) in model.objects.iter().filter(|_| fairness != Fairness::None) {
            duties.push(Duty {
                title: object.name.clone(),
                rules: self.own_rules(id),
                enabled: self.is_busy(id),
                is_strong: fairness == Fairness::Strong,
            });
        }
        duties.extend(self.fair_signals());
        duties.retain(|duty| duty.enabled != Terms::FALSE);
        duties
    }

    fn fair_signals(&self) -> Vec<Duty> {
        let is_fair =
            |kind| matches!(kind, RuleKind::Environment(it) if self.model.environment[it].fair);
        let rules = self.program.rules.iter().filter(|(_, rule)| is_fair(rule.kind));
        let duty = |(id, _)| Duty {
            title: self.rule_title(id),
            rules: vec![id],
            enabled: self.predicates.enabled[id],
            is_strong: false,
        };
        rules.map(duty).collect()
    }

    /// The rules by which an object moves of itself.
    pub fn own_rules(&self, object: ObjectId) -> Vec<RuleId> {
        let rules = self.program.rules.iter();
        let own = rules.filter(|(_, it)| it.object == object && it.kind.holds_time_still());
        own.map(|(id, _)| id).collect()
    }

    /// The object has a step of its own.
    pub fn is_busy(&mut self, object: ObjectId) -> TermId {
        let each = self.own_rules(object).into_iter().map(|it| self.predicates.enabled[it]);
        self.terms.any(each)
    }

    /// In an untimed model, a run may stay here for ever: all steps are the environment's, and none
    /// is `fair`.
    pub fn may_stay(&mut self) -> TermId {
        let fair = self.fair_signals().into_iter().map(|duty| duty.enabled);
        let must_move = self.terms.any([self.predicates.busy].into_iter().chain(fair));
        self.terms.not(must_move)
    }
}
