//! The rules and conditions of a program.

use std::collections::BTreeMap;

use veristate_model::checked::{ExprKind, ObjectId, Value};

use super::enter::Goal;
use super::key::{Key, Summary};
use super::route::Track;
use super::slots::Use;
use super::{Lowering, Refusal};
use crate::{Block, Condition, ObjectCode, Rule, RuleId, RuleKind, Stmt};

impl Lowering<'_> {
    /// Declares the slots that other objects touch, so that each object has its own in the same order.
    pub(super) fn declare_object(&mut self, object: ObjectId) -> Result<(), Refusal> {
        self.frame.object = Some(object);
        for region in self.shape.regions[object].clone() {
            self.slot(Use::Region(region));
        }
        if self.can_finish(object) {
            self.slot(Use::Finished(object));
        }
        let (capacity, kinds) = (
            self.most_completions(self.model.objects[object].root),
            self.shape.completing[object].len(),
        );
        let completions = (capacity > 0)
            .then(|| self.declare_queue(object, "completions", capacity, kinds as Value));
        let pool = self.declare_pool(object)?;
        if pool.iter().flat_map(|pool| &pool.messages).any(|codes| codes.caller.is_some()) {
            self.slot(Use::Caller(object));
        }
        for routine in
            Vec::from_iter(self.mail.calling().filter(|each| each.object(self.model) == object))
        {
            self.slot(Use::Reply(routine));
            if self.count_replies_to(routine) > 0 {
                self.slot(Use::ReplyRoute(routine));
            }
        }
        let code = ObjectCode {
            name: self.model.objects[object].name.clone(),
            start: self.rule(RuleKind::Start, Key::Start(object)),
            scheduler: Vec::new(),
            care: None,
            held: Vec::new(),
            finished: self.is_finished(object),
            suspended: self.is_suspended(object),
            pool,
            completions,
        };
        self.program.objects.push(code);
        self.declare_timers(object);
        Ok(())
    }

    pub(super) fn declare_rules(&mut self, object: ObjectId) {
        self.frame.object = Some(object);
        let model = self.model;
        if self.program.objects[object].completions.is_some() {
            self.rule(RuleKind::Completion, Key::Completion(object));
        }
        if self.program.objects[object].pool.is_some() {
            self.rule(RuleKind::Pool, Key::Pool(object));
        }
        let mut most_changes = BTreeMap::new();
        for &vertex in &self.shape.vertices[object] {
            let most = most_changes.entry(Track::at(model, vertex)).or_insert(0);
            *most = self.changes(vertex).len().max(*most);
        }
        for (track, most) in most_changes {
            (0..most)
                .for_each(|position| _ = self.rule(RuleKind::Change, Key::Change(track, position)));
        }
        if !self.shape.activities[object].is_empty() {
            self.rule(RuleKind::Activity, Key::ActivityStep(object));
        }
        if self.can_suspend(object) {
            self.rule(RuleKind::Return, Key::Last(Summary::Return(object)));
        }
        for (id, stimulus) in model.environment.iter() {
            if stimulus.target == object && stimulus.every.is_none() {
                self.rule(RuleKind::Environment(id), Key::Environment(id));
            }
        }
    }

    pub(super) fn rule(&mut self, kind: RuleKind, key: Key) -> RuleId {
        let procedure = self.procedure(key);
        self.program.rules.push(Rule { object: self.frame.object(), kind, procedure })
    }

    pub(super) fn start_rule(&mut self, object: ObjectId) -> Block {
        let (model, root) = (self.model, self.model.objects[object].root);
        let initials =
            model.vertices[root].regions().iter().filter_map(|&each| model.regions[each].initial);
        let mut out = self
            .pick_paths(&Vec::from_iter(initials.map(|each| model.transitions[each].sources[0])));
        out.extend(self.after_entry(root, Goal::Vertex(root)));
        out.push(self.call_last(Summary::EndStep(object)));
        out
    }

    pub(super) fn declare_conditions(&mut self) {
        self.frame.object = None;
        for (index, condition) in self.settings.conditions.iter().enumerate() {
            let mut on_step = false;
            condition.walk(&mut |each| on_step |= matches!(each.kind, ExprKind::Happened(_)));
            let procedure = self.procedure(Key::Condition(index));
            self.program.conditions.push(Condition { procedure, on_step });
        }
    }

    pub(super) fn condition(&mut self, index: usize) -> Block {
        let mut out = Block::new();
        let holds = self.value(&self.settings.conditions[index], &mut out);
        out.push(Stmt::Require(holds));
        out
    }
}
