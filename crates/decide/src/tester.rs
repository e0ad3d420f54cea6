//! Testers: objects that are added to a model to send it a script's events, one event each.
//!
//! So every engine can run a script, and none needs a way to put an event in a pool from outside.
//! Their ids come after all of the model's own.

use veristate_model::arena::IdMap;
use veristate_model::checked::*;
use veristate_model::run::{Action, Message, Snapshot};

use crate::TraceStep;

/// The model without its environment and requirements, and with a tester for each event.
pub(crate) fn with_testers(model: &CheckedModel, events: &[(ObjectId, Message)]) -> CheckedModel {
    let mut tested = CheckedModel {
        environment: IdMap::default(),
        requirements: IdMap::default(),
        ..model.clone()
    };
    for (target, message) in events {
        let effect = delivery(model, *target, message);
        add_tester(&mut tested, effect);
    }
    tested
}

fn delivery(model: &CheckedModel, target: ObjectId, message: &Message) -> Behavior {
    let (event, span) = (message.event, model.events[message.event].span);
    let constant = |value| Expr { kind: ExprKind::Constant(value), bounds: (value, value), span };
    let arguments = message.arguments.iter().copied().map(constant).collect();
    let target = constant(target.reference());
    let kind = match model.events[event].kind {
        EventKind::Signal => StatementKind::Send { event, arguments, target, delay: None },
        EventKind::Operation { .. } => {
            StatementKind::Call { event, arguments, target, result: None }
        }
    };
    Behavior { parameters: Vec::new(), body: vec![Statement { kind, span }], span }
}

/// Adds the machine `initial -> Ready`, `Ready -> Done : / effect`.
fn add_tester(model: &mut CheckedModel, effect: Behavior) {
    let (object, region, span) = (model.objects.next_id(), model.regions.next_id(), effect.span);
    let mut vertex = |name: &str, kind, parent: Option<VertexId>| {
        model.vertices.push(Vertex {
            object,
            name: name.to_owned(),
            kind,
            parent,
            container: parent.map(|_| region),
            outgoing: Vec::new(),
            incoming: Vec::new(),
            subject: name.to_owned(),
            span,
        })
    };
    let state = |regions| VertexKind::State(Box::new(State { regions, ..State::default() }));
    let root = vertex("Tester", state(vec![region]), None);
    let initial = vertex("initial", VertexKind::Pseudostate(PseudostateKind::Initial), Some(root));
    let ready = vertex("Ready", state(Vec::new()), Some(root));
    let done = vertex("Done", VertexKind::Final, Some(root));

    let start = add_transition(model, initial, ready, None);
    add_transition(model, ready, done, Some(effect));
    let vertices = vec![initial, ready, done];
    model.regions.push(Region { name: None, state: root, vertices, initial: Some(start), span });
    let (name, machine) = (format!("tester[{}]", object.0), "Tester".to_owned());
    model.objects.push(Object { name, machine, root, queue: 1, mentions: Vec::new(), span });
}

fn add_transition(
    model: &mut CheckedModel,
    source: VertexId,
    target: VertexId,
    effect: Option<Behavior>,
) -> TransitionId {
    let (from, to) = (&model.vertices[source], &model.vertices[target]);
    let id = model.transitions.push(Transition {
        object: from.object,
        name: None,
        kind: TransitionKind::External,
        sources: vec![source],
        targets: vec![target],
        triggers: Vec::new(),
        guard: Guard::None,
        effect,
        subject: format!("{} -> {}", from.name, to.name),
        span: from.span,
    });
    model.vertices[source].outgoing.push(id);
    model.vertices[target].incoming.push(id);
    id
}

/// Takes out of a snapshot all that is not in `model`, which has no testers.
pub(crate) fn hide_in_snapshot(model: &CheckedModel, snapshot: &mut Snapshot) {
    snapshot.active.retain(|&state| state < model.vertices.next_id());
    snapshot.pools = snapshot.pools.values().take(model.objects.len()).cloned().collect();
}

/// The same for a step of the model's own objects, or the start, which the testers share.
pub(crate) fn hide_in_step(model: &CheckedModel, step: &mut TraceStep) {
    let is_own = |transition: &TransitionId| *transition < model.transitions.next_id();
    hide_in_snapshot(model, &mut step.after);
    step.story.fired.retain(is_own);
    step.label.picked.retain(is_own);
    step.label.actions.retain(|action| match action {
        Action::Exit(it) | Action::Enter(it) | Action::Activity(it) => {
            *it < model.vertices.next_id()
        }
        Action::Traverse(transition) => is_own(transition),
        Action::Pick(_) => true,
    });
}
