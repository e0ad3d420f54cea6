//! Reading guards, effects and invariants: as code where they type-check, else as prose.

use rustc_hash::FxHashSet;
use veristate_model::Span;
use veristate_model::syntax::{
    Behavior, BehaviorKind, Binding, Expr, ExprKind, Guard, Item, Label, Member, StateBehavior,
    Statement, StatementKind, Trigger,
};

use super::graph::{EdgeId, Graph, NodeId};
use super::notes::{Notes, Reading};
use super::probe::{Probe, Scope};
use super::timers::Durations;
use super::{condition, label, names, scan, spelling, walk};
use crate::drawing::{self, Text, VertexKind, not_understood};

/// `is_annotated` says that the author is known to write in the model language.
pub(super) fn read(
    graph: &mut Graph,
    items: &[Item],
    surroundings: &[Item],
    is_annotated: bool,
    durations: Durations,
    notes: &mut Notes,
) {
    let variables = variables(graph, items.iter().chain(surroundings));
    let mut probe = Probe::default();
    let pass = |probe: &mut Probe, may_send| {
        Pass {
            graph,
            variables: &variables,
            probe,
            may_send,
            durations,
            has_prose_action: false,
            notes: Notes::default(),
        }
        .run()
    };
    pass(&mut probe, true);
    probe.settle(graph, items.iter().chain(surroundings));
    let mut outcome = pass(&mut probe, true);
    // Among actions in prose, `send ACK` is one too, and most likely goes to a peer.
    if outcome.has_prose_action && !is_annotated {
        outcome = pass(&mut probe, false);
    }
    notes.absorb(outcome.notes);
    for (edge, label) in outcome.labels {
        graph.edges[edge].label = label;
    }
    for (state, member) in outcome.members {
        graph.nodes[state].written.members.push(member);
    }
}

fn variables<'a>(graph: &Graph, items: impl Iterator<Item = &'a Item>) -> FxHashSet<String> {
    let members = graph.roots.iter().flat_map(|&root| &graph.nodes[root].written.members);
    let own = members.filter_map(|member| match member {
        Member::Variable(variable) => Some(variable.name.text.clone()),
        _ => None,
    });
    let shared = items.filter_map(|item| match item {
        Item::Variable(variable) => Some(variable.name.text.clone()),
        _ => None,
    });
    own.chain(shared).collect()
}

struct Outcome {
    labels: Vec<(EdgeId, Label)>,
    members: Vec<(NodeId, Member)>,
    has_prose_action: bool,
    notes: Notes,
}

/// One reading of the whole graph, with the answers that the probe has so far.
struct Pass<'a> {
    graph: &'a Graph,
    variables: &'a FxHashSet<String>,
    probe: &'a mut Probe,
    may_send: bool,
    durations: Durations,
    has_prose_action: bool,
    notes: Notes,
}

impl<'a> Pass<'a> {
    fn run(mut self) -> Outcome {
        let (mut labels, mut members) = (Vec::new(), Vec::new());
        for node in self.graph.node_ids() {
            members.extend(self.state(node).into_iter().map(|member| (node, member)));
            let edges = self.graph.outgoing(node);
            let asks = self.asks_a_question(node, &edges);
            labels.extend(edges.into_iter().map(|edge| (edge, self.label(edge, asks))));
        }
        Outcome { labels, members, has_prose_action: self.has_prose_action, notes: self.notes }
    }

    /// Whether `true` and `false` out of `node` are answers rather than constants.
    fn asks_a_question(&self, node: NodeId, edges: &[EdgeId]) -> bool {
        let says = |word: &str| {
            let mut guards = edges.iter().flat_map(|&edge| &self.graph.edges[edge].words.guards);
            guards.any(|guard| guard.text.eq_ignore_ascii_case(word))
        };
        self.graph.nodes[node].kind == VertexKind::Choice || says("true") && says("false")
    }

    fn label(&mut self, id: EdgeId, asks: bool) -> Label {
        let edge = &self.graph.edges[id];
        let scope = Scope {
            root: self.graph.root_of(edge.source),
            event: self.event(id),
            is_activity: false,
        };
        let mut triggers = edge.label.triggers.clone();
        let mut conditions = Vec::new();
        for trigger in &edge.words.triggers {
            let drawing::Trigger::Change(text) = trigger else { continue };
            match self.condition(Scope { event: None, ..scope }, text) {
                change if !condition::has_prose(&change) => triggers.push(Trigger::When(change)),
                prose if edge.words.triggers.len() == 1 => conditions.push(prose),
                prose => triggers.push(Trigger::When(prose)),
            }
        }
        let guard = match &edge.words.guards[..] {
            [only] if label::is_else(&only.text) => Some(Guard::Else(only.span)),
            guards => {
                for guard in guards {
                    let answer = answer(guard, self.graph.called(edge.source), asks);
                    answer.iter().for_each(|_| self.notes.assume_of(Reading::PROSE_GUARD, guard));
                    conditions.push(answer.unwrap_or_else(|| self.condition(scope, guard)));
                }
                let span = conditions.first().map(|first| first.span);
                span.map(|span| Guard::If(condition::all(conditions, span)))
            }
        };
        let effects = edge.words.effects.iter();
        let body =
            effects.flat_map(|effect| self.statements(scope, effect, edge.span, "/")).collect();
        Label { triggers, guard, effect: behavior(body) }
    }

    /// The event with parameters that starts the compound transition of `edge`, if there is one.
    fn event(&self, mut edge: EdgeId) -> Option<&'a Binding> {
        const MAX_SEGMENTS: usize = 16;
        for _ in 0..MAX_SEGMENTS {
            let own = &self.graph.edges[edge];
            if self.graph.nodes[own.source].kind == VertexKind::State {
                return match own.label.triggers.first()? {
                    Trigger::Event(binding) => Some(binding),
                    _ => None,
                };
            }
            edge = *self.graph.incoming(own.source).first()?;
        }
        None
    }

    fn state(&mut self, id: NodeId) -> Vec<Member> {
        let (node, root) = (&self.graph.nodes[id], self.graph.root_of(id));
        let mut members = Vec::new();
        for kind in [BehaviorKind::Entry, BehaviorKind::Do, BehaviorKind::Exit] {
            let scope = Scope { root, event: None, is_activity: kind == BehaviorKind::Do };
            let prefix = format!("{} /", kind.keyword());
            let mut body = Vec::new();
            for action in node.words.actions.iter().filter(|action| action.kind == kind) {
                let then = self.statements(scope, &action.effect, node.span, &prefix);
                match action.guard.as_ref().map(|guard| self.condition(scope, guard)) {
                    Some(condition) if !then.is_empty() => {
                        let kind = StatementKind::If { condition, then, otherwise: vec![] };
                        body.push(Statement { kind, span: action.effect.span });
                    }
                    _ => body.extend(then),
                }
            }
            let own = behavior(body).map(|behavior| StateBehavior { kind, event: None, behavior });
            members.extend(own.map(Member::Behavior));
        }
        for text in &node.words.invariants {
            let text = text
                .inside('{', '}')
                .or_else(|| text.inside('[', ']'))
                .unwrap_or_else(|| text.clone());
            match self.code_condition(Scope { root, event: None, is_activity: false }, &text) {
                Ok(invariant) => members.push(Member::Invariant(invariant)),
                Err(reason) => {
                    self.prose(Reading::PROSE_INVARIANT, &text, &reason);
                    self.notes.remark(node.span, &format!("invariant {}", text.text));
                }
            }
        }
        members
    }

    fn code_condition(&mut self, scope: Scope, text: &Text) -> Result<Expr, String> {
        let as_typed = self.probe.condition(scope, &text.text, text.span);
        as_typed
            .or_else(|_| self.probe.condition(scope, &spelling::condition(&text.text), text.span))
    }

    fn condition(&mut self, scope: Scope, text: &Text) -> Expr {
        condition::read(text, &mut |piece, is_whole| {
            let code = self.code_condition(scope, piece);
            if let (Err(reason), true) = (&code, is_whole) {
                self.prose(Reading::PROSE_GUARD, piece, reason);
            }
            code.ok()
        })
    }

    /// The code in `effect`. Its prose is kept as a remark at `place`, after `prefix`.
    fn statements(
        &mut self,
        scope: Scope,
        effect: &Text,
        place: Span,
        prefix: &str,
    ) -> Vec<Statement> {
        if let Ok(whole) = self.code(scope, effect) {
            return whole;
        }
        let (mut body, mut prose) = (Vec::new(), Vec::new());
        let pieces = spelling::statements(effect);
        let count = pieces.len();
        for piece in pieces {
            match self.code(scope, &piece) {
                Ok(code) => body.extend(code),
                Err(reason) => {
                    body.extend(self.unknown_values(scope, &piece));
                    prose.push((piece, reason));
                }
            }
        }
        if prose.len() == count && count > 1 {
            let names_variable = |(piece, _): &(Text, String)| self.variable_in(piece).is_some();
            let reason =
                prose.iter().find(|each| names_variable(each)).map(|(_, reason)| reason.clone());
            prose = vec![(effect.clone(), reason.unwrap_or_default())];
        }
        for (piece, reason) in prose {
            self.has_prose_action = true;
            self.prose(Reading::PROSE_ACTION, &piece, &reason);
            self.notes.remark(place, &format!("{prefix} {}", piece.text));
        }
        body
    }

    fn code(&mut self, scope: Scope, text: &Text) -> Result<Vec<Statement>, String> {
        let as_typed = self.probe.behavior(scope, &text.text, text.span);
        let code = as_typed
            .or_else(|_| self.probe.behavior(scope, &spelling::statement(&text.text), text.span))?;
        for statement in walk::statements(&code.body) {
            match statement {
                StatementKind::Wait(_) | StatementKind::Send { delay: Some(_), .. }
                    if !self.durations.admit(&text.text) =>
                {
                    return Err("its duration has no unit, but another has one".to_owned());
                }
                StatementKind::Send { .. }
                | StatementKind::Broadcast(_)
                | StatementKind::Accept(_)
                    if !self.may_send =>
                {
                    return Err(String::new());
                }
                _ => {}
            }
        }
        Ok(code.body)
    }

    /// `x = any` for each variable that prose assigns to, as in `x = read()`.
    fn unknown_values(&mut self, scope: Scope, prose: &Text) -> Vec<Statement> {
        let mut body = Vec::new();
        for name in spelling::assigned_names(&prose.text) {
            if self.variables.contains(&name)
                && let Ok(code) = self.probe.behavior(scope, &format!("`{name}` = any"), prose.span)
            {
                self.notes.assume_of(Reading::PROSE_VALUE, prose);
                body.extend(code.body);
            }
        }
        body
    }

    fn variable_in<'t>(&self, text: &'t Text) -> Option<&'t str> {
        scan::words(&text.text).find(|word| self.variables.contains(*word))
    }

    /// Prose that names a variable was most likely meant as code, so it also gets a warning.
    fn prose(&mut self, reading: Reading, text: &Text, reason: &str) {
        self.notes.assume_of(reading, text);
        if let Some(variable) = self.variable_in(text) {
            let message =
                format!("`{}` names `{variable}`, but is read as prose", names::clean(&text.text));
            let hint = format!("it is not valid in the model language: {reason}");
            self.notes.diagnostics.push(not_understood(text.span, message).with_hint(hint));
        }
    }
}

/// `yes` and `no` answer the question that their own source asks, and no other.
fn answer(guard: &Text, source: &str, asks: bool) -> Option<Expr> {
    let holds = match guard.text.to_lowercase().as_str() {
        "yes" => true,
        "no" => false,
        word @ ("true" | "false") if asks => word == "true",
        _ => return None,
    };
    let question = Expr { kind: ExprKind::Unknown(Some(format!("{source}?"))), span: guard.span };
    Some(if holds { question } else { condition::not(question) })
}

fn behavior(body: Vec<Statement>) -> Option<Behavior> {
    let span = body.first()?.span;
    Some(Behavior { body, span })
}
