//! Writes a random machine, and gives its states and transitions their behaviours.

use super::Generator;
use super::behavior::Scope;
use super::dice::Feature;
use super::shape::{AreaId, Arrow, Guard, Kind, NodeId, ROOT, Shape, Trigger};

/// What is known of the machine that is being written, and later of its objects.
#[derive(Clone, Default)]
pub struct Machine {
    pub has_peer: bool,
    pub has_bias: bool,
    /// `self` is of the type that references have.
    pub is_referable: bool,
    pub states: Vec<String>,
    pub transitions: Vec<String>,
    /// The chance, in percent, that a place for a behaviour has one.
    pub busy: u32,
}

impl Generator {
    /// Writes the machine `name`, whose parameter `peer`, if any, refers to objects of that machine.
    pub(super) fn main_machine(&mut self, name: &str, peer: Option<&str>, size: usize) -> Machine {
        let mut shape = self.grow(size);
        self.wire(&mut shape);
        let redefined = peer.is_none() && self.dice.uses(Feature::Redefinition, 30);
        self.machine = Machine {
            has_peer: peer.is_some(),
            is_referable: name == "M0" && !redefined,
            ..self.describe(&shape)
        };
        let parameters = peer.map_or(String::new(), |peer| format!("(peer: {peer})"));
        let suffix = if redefined { "Base" } else { "" };
        self.draft.write(format!("\nmachine {name}{suffix}{parameters} {{\n"));
        let queue = self.dice.between(1, 3);
        self.draft.write(format!("queue {queue}\n"));
        self.machine_body(&shape);
        if redefined {
            self.redefinition(name, &shape);
        }
        self.machine.clone()
    }

    /// Writes the machine `Part`, which states of later machines may stand for.
    pub(super) fn write_submachine(&mut self) {
        let size = self.dice.between(2, 3);
        let mut shape = self.grow(size);
        self.wire(&mut shape);
        self.submachine = Some(self.connect(&mut shape));
        self.machine = Machine { has_bias: true, ..self.describe(&shape) };
        self.optional(&[], |this| {
            this.draft.write("\nmachine Part(bias: 0..2) {\n");
            this.machine_body(&shape);
        });
    }

    fn describe(&mut self, shape: &Shape) -> Machine {
        Machine {
            states: shape.states().iter().map(|&state| shape.nodes[state].name.clone()).collect(),
            transitions: shape.arrows.iter().filter_map(|arrow| arrow.name.clone()).collect(),
            busy: self.dice.one_of(&[10, 25, 25, 45]),
            ..Machine::default()
        }
    }

    fn machine_body(&mut self, shape: &Shape) {
        let start = self.dice.one_of(&["", "", " = 1"]);
        self.line(format!("var x: 0..2{start}"));
        self.line("var f: bool");
        if self.dice.allows(Feature::Array) {
            self.line("var seen: [bool; 2]");
            self.line("var colour: Colour");
        }
        if self.dice.allows(Feature::Reference) {
            self.line("var r: M0");
        }
        self.invariant(3);
        self.inside(shape, ROOT);
        for arrow in shape.arrows.iter().filter(|arrow| !arrow.targets.is_empty()) {
            self.arrow(shape, arrow);
        }
        self.draft.write("}\n");
    }

    /// The connection points and regions of a state.
    fn inside(&mut self, shape: &Shape, state: NodeId) {
        for point in shape.select(|_, node| node.parent == Some(state) && node.area.is_none()) {
            self.declare(shape, point);
        }
        match shape.nodes[state].areas[..] {
            [only] => self.region(shape, only),
            ref several => {
                for &area in several {
                    self.optional(&[], |this| {
                        this.draft.write(format!("region {} {{\n", shape.areas[area].name));
                        this.region(shape, area);
                        this.draft.write("}\n");
                    });
                }
            }
        }
    }

    fn region(&mut self, shape: &Shape, area: AreaId) {
        if let Some(target) = shape.areas[area].initial {
            self.optional(&shape.nodes[target].parts, |this| {
                this.draft.write(format!("initial -> {} :", shape.nodes[target].name));
                this.behavior(" /", &Scope::default(), this.machine.busy / 2);
                this.draft.write("\n");
            });
        }
        for vertex in shape.select(|_, node| node.area == Some(area)) {
            self.declare(shape, vertex);
        }
    }

    fn declare(&mut self, shape: &Shape, vertex: NodeId) {
        let node = &shape.nodes[vertex];
        let keyword = match node.kind {
            Kind::Borrowed => return,
            Kind::State | Kind::Submachine => {
                return self.optional(&node.parts, |this| this.write_state(shape, vertex));
            }
            Kind::Final => "final",
            Kind::Junction => "junction",
            Kind::Choice => "choice",
            Kind::Fork => "fork",
            Kind::Join => "join",
            Kind::History => "history",
            Kind::DeepHistory => "deep history",
            Kind::Terminate => "terminate",
            Kind::EntryPoint => "entrypoint",
            Kind::ExitPoint => "exitpoint",
        };
        self.optional(&node.parts, |this| this.draft.write(format!("{keyword} {}\n", node.name)));
    }

    fn write_state(&mut self, shape: &Shape, state: NodeId) {
        let node = &shape.nodes[state];
        if self.dice.chance(15) {
            self.optional(&[], |this| this.draft.write("idle "));
        }
        self.draft.write(format!("state {}", node.name));
        if node.kind == Kind::Submachine {
            let bias = self.dice.between(0, 2);
            self.optional(&[], |this| this.draft.write(format!(" : Part({bias})")));
        }
        self.draft.write(" {\n");
        self.state_behaviors();
        if self.dice.uses(Feature::Defer, 20) {
            let call = if self.dice.allows(Feature::Call) { "ask" } else { "p" };
            let events = self.dice.one_of(&["a", "b", "p", "p, v", "a, p", call]);
            self.line(format!("defer {events}"));
        }
        self.invariant(5);
        for arrow in shape.arrows.iter().filter(|it| it.targets.is_empty() && it.sources == [state])
        {
            self.arrow(shape, arrow);
        }
        self.inside(shape, state);
        self.draft.write("}\n");
    }

    fn state_behaviors(&mut self) {
        let busy = self.machine.busy;
        let activity = if self.dice.allows(Feature::Activity) { 18 } else { 0 };
        for (keyword, percent) in [("entry", busy), ("exit", busy), ("do", activity)] {
            let special = self.dice.one_of(&["a", "v(k)", "v(k)", "ask(k)"]);
            for (event, percent) in [("", percent), (special, percent / 4)] {
                let in_activity = keyword == "do";
                let scope = Scope {
                    in_activity,
                    may_return: event == "ask(k)" && !in_activity,
                    ..Scope::with_parameter(event.ends_with("(k)"))
                };
                if self.dice.chance(percent) {
                    self.optional(&[], |this| {
                        this.draft.write(format!("{} / ", [keyword, event].join(" ").trim_end()));
                        this.block(&scope, 1);
                        this.draft.write("\n");
                    });
                }
            }
        }
    }

    fn invariant(&mut self, percent: u32) {
        if self.dice.chance(percent) {
            self.is_judging = true;
            let condition = self.condition(&Scope::default(), 1);
            self.is_judging = false;
            self.line(format!("invariant {condition}"));
        }
    }

    fn arrow(&mut self, shape: &Shape, arrow: &Arrow) {
        let ends = arrow.sources.iter().chain(&arrow.targets);
        let parts: Vec<_> = ends.flat_map(|&end| shape.nodes[end].parts.clone()).collect();
        let names = |ends: &[NodeId]| {
            ends.iter().map(|&end| shape.nodes[end].name.as_str()).collect::<Vec<_>>().join(", ")
        };
        let trigger = match arrow.trigger {
            Trigger::None => String::new(),
            Trigger::Events(events) => format!(" {events}"),
            Trigger::Time => format!(" {}", self.timer()),
            Trigger::Change => format!(" when({})", self.condition(&Scope::default(), 1)),
        };
        let name = arrow.name.as_ref().map_or(String::new(), |name| format!(" as {name}"));
        let (sources, targets) = (names(&arrow.sources), names(&arrow.targets));
        let head = match (targets.is_empty(), arrow.local) {
            (true, _) => format!("on{trigger}{name}"),
            (false, true) => format!("local {sources} -> {targets}{name} :{trigger}"),
            (false, false) => format!("{sources} -> {targets}{name} :{trigger}"),
        };
        self.optional(&parts, |this| {
            this.draft.write(head);
            this.guard_and_effect(arrow);
            this.draft.write("\n");
        });
    }

    fn guard_and_effect(&mut self, arrow: &Arrow) {
        let scope = Scope {
            has_sender: arrow.trigger == Trigger::Events("w(who)"),
            may_return: arrow.trigger == Trigger::Events("ask(k)"),
            ..Scope::with_parameter(arrow.has_parameter)
        };
        let guard = match arrow.guard {
            Guard::None => None,
            Guard::Condition => Some(self.condition(&scope, 1)),
            Guard::Else => Some("else".to_owned()),
        };
        if let Some(guard) = guard {
            self.optional(&[], |this| this.draft.write(format!(" [{guard}]")));
        }
        let eager = arrow.targets.is_empty() || scope.may_return || scope.has_sender;
        self.behavior(" /", &scope, if eager { 85 } else { self.machine.busy + 15 });
    }

    fn behavior(&mut self, head: &str, scope: &Scope, percent: u32) {
        if self.dice.chance(percent) {
            self.optional(&[], |this| {
                this.draft.write(format!("{head} "));
                this.block(scope, 1);
            });
        }
    }

    /// `name` extends the machine just written: a new state, new behaviours, transitions led elsewhere.
    fn redefinition(&mut self, name: &str, shape: &Shape) {
        self.draft.write(format!("\nmachine {name} extends {name}Base {{\n"));
        if let [top] = shape.nodes[ROOT].areas[..] {
            let mut states = shape.states();
            states.retain(|&state| shape.nodes[state].area == Some(top));
            let old = &shape.nodes[self.dice.one_of(&states)];
            let (old_name, new) = (&old.name, self.name("S"));
            self.optional(&old.parts, |this| {
                this.draft.write(format!("state {new}\nstate {old_name} {{\n"));
                this.state_behaviors();
                this.draft.write("}\n");
                this.line(format!("{old_name} -> {new} : b"));
                this.line(format!("{new} -> {old_name} : a"));
            });
        }
        let states = shape.states();
        for arrow in shape.arrows.iter().filter(|arrow| arrow.name.is_some() && !arrow.local) {
            if let ([source], [_]) = (&arrow.sources[..], &arrow.targets[..])
                && arrow.trigger == Trigger::Events("a")
                && states.contains(&arrow.targets[0])
            {
                let (targets, trigger) = (vec![*source], Trigger::Events("b"));
                self.arrow(shape, &Arrow { targets, trigger, guard: Guard::None, ..arrow.clone() });
            }
        }
        self.draft.write("}\n");
    }
}
