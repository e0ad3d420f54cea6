//! The environment that sends a sketch the signals that it needs from outside.

use rustc_hash::{FxHashMap, FxHashSet};
use veristate_model::Span;
use veristate_model::syntax::{
    EventPattern, Expr, ExprKind, File, Item, Loop, Machine, Member, Name, Object, Operator,
    Sending, StatementKind, Stimulus, Trigger,
};

use super::notes::Reading;
use super::walk;
use crate::document::Diagram;

/// The signals that a sketch brought in without declaring them.
#[derive(Default)]
pub(crate) struct Open {
    /// Triggers as drawn. They come from outside unless something sends them.
    pub(super) drawn: FxHashSet<String>,
    /// Those that stand for time passing, which is not withheld for ever.
    pub(super) fair: FxHashSet<String>,
}

impl Open {
    pub(crate) fn is_invented(&self, signal: &str) -> bool {
        self.fair.contains(signal)
    }

    pub(crate) fn extend(&mut self, other: Open) {
        self.drawn.extend(other.drawn);
        self.fair.extend(other.fair);
    }
}

/// Has the environment send each object the open signals that it mentions. Since that turns the
/// language's implicit environment off, it is spelled out too where it would have applied.
pub(crate) fn complete(file: &mut File, open: &Open, diagram: &mut Diagram) {
    let is_implicit =
        !file.items.iter().any(|item| matches!(item, Item::Object(_) | Item::Environment(_)));

    let sent = sent_signals(file);
    let signals: FxHashMap<&str, usize> = (file.items.iter())
        .filter_map(|item| match item {
            Item::Signal(signal) => Some((signal.name.text.as_str(), signal.parameters.len())),
            _ => None,
        })
        .collect();
    let mut stimuli = Vec::new();
    for object in objects(file) {
        let (mut plain, mut fair) = (Vec::new(), Vec::new());
        for name in mentioned(file, &object.machine.machine.text) {
            let Some(&arity) = signals.get(name.text.as_str()) else { continue };
            let signal = EventPattern { event: name.clone(), arguments: vec![None; arity] };
            let is_drawn = open.drawn.contains(&name.text);
            if open.fair.contains(&name.text) {
                fair.push(signal);
            } else if (is_implicit || is_drawn) && !sent.contains(name.text.as_str()) {
                plain.push(signal);
                diagram
                    .assumptions
                    .extend(is_drawn.then(|| Reading::OUTSIDE.of(&name.text, name.span)));
            }
        }
        let lines =
            [(plain, false), (fair, true)].into_iter().filter(|(signals, _)| !signals.is_empty());
        stimuli.extend(lines.map(|(signals, fair)| stimulus(&object, signals, fair, diagram.span)));
    }
    if is_implicit && open.fair.is_empty() {
        return;
    }
    let existing = file.items.iter_mut().find_map(|item| match item {
        Item::Environment(existing) => Some(existing),
        _ => None,
    });
    match existing {
        Some(existing) => existing.extend(stimuli),
        None if stimuli.is_empty() => {}
        None => {
            let at = file.items.iter().rposition(|item| !matches!(item, Item::Check(_)));
            file.items.insert(at.map_or(0, |at| at + 1), Item::Environment(stimuli));
        }
    }
}

fn stimulus(object: &Object, signals: Vec<EventPattern>, fair: bool, span: Span) -> Stimulus {
    let expr = |kind| Expr { kind, span };
    let send = |target| {
        Stimulus::Send(Box::new(Sending { fair, ..Sending::new(signals, Some(target), span) }))
    };
    let name = Expr::from(object.name.clone());
    let Some(family) = &object.family else { return send(name) };
    let one = Box::new(expr(ExprKind::Integer(1)));
    let high = expr(ExprKind::Binary(Operator::Subtract, Box::new(family.count.clone()), one));
    let each = expr(ExprKind::Index(Box::new(name), Box::new(family.index.clone().into())));
    let range = Loop { index: family.index.clone(), low: expr(ExprKind::Integer(0)), high };
    Stimulus::For(Box::new(range), vec![send(each)])
}

/// The objects that the file declares, or else those that the language gives it.
fn objects(file: &File) -> Vec<Object> {
    let declared = file.items.iter().filter_map(|item| match item {
        Item::Object(object) => Some(object.clone()),
        _ => None,
    });
    let declared: Vec<Object> = declared.collect();
    if !declared.is_empty() {
        return declared;
    }
    let used: FxHashSet<&str> = file.machines().flat_map(machines_used).collect();
    let free = file
        .machines()
        .filter(|each| each.parameters.is_empty() && !used.contains(&*each.name.text));
    free.map(|Machine { name, .. }| Object {
        name: name.clone(),
        family: None,
        machine: veristate_model::syntax::Instantiation {
            machine: name.clone(),
            arguments: vec![],
        },
    })
    .collect()
}

/// The machine that `machine` extends, and its submachines.
fn machines_used(machine: &Machine) -> impl Iterator<Item = &str> {
    let submachines = walk::members(&machine.body).into_iter().filter_map(|member| match member {
        Member::State(state) => Some(&state.submachine.as_ref()?.machine),
        _ => None,
    });
    machine.extends.iter().chain(submachines).map(|name| name.text.as_str())
}

/// The events that a machine names in a trigger, a `defer` or an `accept`, each once.
fn mentioned<'a>(file: &'a File, machine: &'a str) -> Vec<&'a Name> {
    let (mut names, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![machine]);
    while let Some(name) = pending.pop() {
        let found = file.machines().find(|each| each.name.text == name);
        let Some(machine) = found.filter(|_| seen.insert(name)) else { continue };
        pending.extend(machines_used(machine));
        for member in walk::members(&machine.body) {
            if let Member::Defer(deferred) = member {
                names.extend(deferred);
            }
            for trigger in walk::label(member).into_iter().flat_map(|label| &label.triggers) {
                if let Trigger::Event(binding) = trigger {
                    names.push(&binding.event);
                }
            }
            for statement in
                walk::behavior(member).into_iter().flat_map(|own| walk::statements(&own.body))
            {
                if let StatementKind::Accept(binding) = statement {
                    names.push(&binding.event);
                }
            }
        }
    }
    let mut seen = FxHashSet::default();
    names.retain(|name| seen.insert(&name.text));
    names
}

/// The signals that a behaviour or the declared environment sends.
fn sent_signals(file: &File) -> FxHashSet<&str> {
    let mut sent = FxHashSet::default();
    let members = file.machines().flat_map(|machine| walk::members(&machine.body));
    for statement in members.filter_map(walk::behavior).flat_map(|own| walk::statements(&own.body))
    {
        if let StatementKind::Send { message, .. } | StatementKind::Broadcast(message) = statement {
            sent.insert(message.event.text.as_str());
        }
    }
    let mut stimuli: Vec<&Stimulus> = Vec::new();
    for item in &file.items {
        if let Item::Environment(own) = item {
            stimuli.extend(own);
        }
    }
    while let Some(stimulus) = stimuli.pop() {
        match stimulus {
            Stimulus::Send(sending) => {
                sent.extend(sending.signals.iter().map(|each| &*each.event.text))
            }
            Stimulus::For(_, inner) => stimuli.extend(inner),
        }
    }
    sent
}
