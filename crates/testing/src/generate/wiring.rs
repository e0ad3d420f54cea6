//! Draws the transitions of a random machine, adding pseudostates as they need them.

use super::Generator;
use super::dice::Feature;
use super::shape::{AreaId, Arrow, Guard, Kind, NodeId, ROOT, Shape, Trigger};

/// How many pseudostates a compound transition may add.
const DEPTH: usize = 3;

/// Where a compound transition has got to.
#[derive(Clone, Copy)]
struct Way {
    from: NodeId,
    /// The target must lie in this region, at any depth.
    within: AreaId,
    has_parameter: bool,
    depth: usize,
}

impl Generator {
    pub(super) fn wire(&mut self, shape: &mut Shape) {
        for area in shape.areas.ids() {
            if shape.areas[area].owner == ROOT || self.dice.chance(93) {
                shape.areas[area].initial = Some(self.default_target(shape, area));
            }
        }
        for state in shape.states() {
            if shape.nodes[state].kind == Kind::Submachine {
                self.leave_submachine(shape, state);
            }
            for count in 0..self.dice.one_of(&[1, 1, 2, 2, 3]) {
                let mut arrow = self.triggered(vec![state]);
                // Most states get a sure way on, or few runs would get far.
                if count == 0 && self.dice.chance(70) {
                    let trigger = match self.times(Feature::Plain, 45) {
                        true => Trigger::Time,
                        false => Trigger::Events(self.dice.one_of(&["a", "a", "b"])),
                    };
                    arrow = Arrow { trigger, guard: Guard::None, has_parameter: false, ..arrow };
                }
                self.transition(shape, arrow);
            }
        }
    }

    /// Gives a submachine an entry point and an exit point, and returns their names.
    pub(super) fn connect(&mut self, shape: &mut Shape) -> [String; 2] {
        let entry = self.entry_point(shape, ROOT, false, 1);
        let exit = self.node(shape, Kind::ExitPoint, Some(ROOT), None);
        for _ in 0..self.dice.between(1, 2) {
            let source = self.dice.one_of(&shape.states());
            let arrow = self.triggered(vec![source]);
            shape.arrows.push(Arrow { targets: vec![exit], ..arrow });
        }
        [entry, exit].map(|point| shape.nodes[point].name.clone())
    }

    fn default_target(&mut self, shape: &mut Shape, area: AreaId) -> NodeId {
        let first = shape.select(|_, node| node.area == Some(area))[0];
        if self.dice.chance(80) {
            return first;
        }
        self.target(shape, Way { from: first, within: area, has_parameter: false, depth: 1 })
    }

    fn transition(&mut self, shape: &mut Shape, mut arrow: Arrow) {
        use Feature::{Fork, Internal, Join, Local, Plain};
        let source = arrow.sources[0];
        let way = way_from(shape, source, arrow.has_parameter, DEPTH);
        let inner = self.dice.any(&shape.nodes[source].areas);
        let kind =
            self.dice.feature(&[(Plain, 12), (Internal, 2), (Local, 3), (Fork, 1), (Join, 4)]);
        match (kind, inner) {
            (Internal, _) if arrow.trigger != Trigger::None => {}
            (Local, Some(within)) => {
                arrow.local = true;
                let from = self.dice.one_of(&shape.states_in(within));
                arrow.targets = vec![self.target(shape, Way { from, within, ..way })];
            }
            (Join, _) if shape.nodes[source].areas.len() > 1 => return self.join(shape, source),
            (Fork, _) if let Some(owner) = self.orthogonal(shape, way.within) => {
                arrow.targets = self.one_in_several_regions(shape, owner);
            }
            _ => arrow.targets = vec![self.target(shape, way)],
        }
        shape.arrows.push(arrow);
    }

    /// An arrow out of states, with no target yet.
    fn triggered(&mut self, sources: Vec<NodeId>) -> Arrow {
        use Feature::{AnyTrigger, Call, Change, Completion, Plain, Reference, Send};
        let weights = [
            (Plain, 16),
            (Completion, 5),
            (Change, 1),
            (AnyTrigger, 1),
            (Call, 3),
            (Send, 3),
            (Reference, 1),
        ];
        let trigger = match self.dice.feature(&weights) {
            _ if self.times(Plain, 40) => Trigger::Time,
            Completion => Trigger::None,
            Change => Trigger::Change,
            AnyTrigger => Trigger::Events("any"),
            Call => Trigger::Events(self.dice.one_of(&["ask(k)", "ask(k)", "ping", "ping, a"])),
            Send => Trigger::Events(self.dice.one_of(&["p", "p", "p, b", "v(_)"])),
            Reference => Trigger::Events("w(who)"),
            _ => Trigger::Events(self.dice.one_of(&["a", "a", "a", "b", "b", "a, b", "v(k)"])),
        };
        let guarded = self.dice.chance(if trigger == Trigger::None { 50 } else { 25 });
        Arrow {
            name: self.dice.chance(20).then(|| self.name("T")),
            sources,
            trigger,
            guard: if guarded { Guard::Condition } else { Guard::None },
            has_parameter: matches!(trigger, Trigger::Events("v(k)" | "ask(k)")),
            ..Arrow::default()
        }
    }

    fn target(&mut self, shape: &mut Shape, way: Way) -> NodeId {
        use Feature::*;
        let near = self.near(shape, way);
        let to_vertex = [(Plain, 14), (FarTarget, 8), (Final, 2), (History, 3), (Terminate, 1)];
        let onward = [(Junction, 3), (Choice, 3), (Fork, 3), (EntryPoint, 4), (ExitPoint, 3)];
        let weights = [&to_vertex[..], if way.depth > 0 { &onward } else { &[] }].concat();
        let special = match self.dice.feature(&weights) {
            FarTarget => self.dice.any(&shape.states_in(way.within)),
            Final => Some(self.shared(shape, Kind::Final, near)),
            Terminate => self.dice.chance(50).then(|| self.shared(shape, Kind::Terminate, near)),
            History => Some(self.history(shape, way)),
            Junction => Some(self.branch(shape, Kind::Junction, way)),
            Choice => Some(self.branch(shape, Kind::Choice, way)),
            Fork => self.fork(shape, way),
            EntryPoint => self.way_in(shape, way),
            ExitPoint => self.way_out(shape, way),
            _ => None,
        };
        special.unwrap_or_else(|| {
            let mut siblings = shape.states();
            siblings.retain(|&state| shape.nodes[state].area == Some(near));
            let unentered = |state: &&NodeId| {
                **state != siblings[0] && !shape.arrows.iter().any(|it| it.targets.contains(state))
            };
            siblings.iter().find(unentered).copied().unwrap_or_else(|| self.dice.one_of(&siblings))
        })
    }

    /// Mostly the region that the way is in, else any that it may lead to.
    fn near(&mut self, shape: &Shape, way: Way) -> AreaId {
        let around = shape.areas_around(way.from);
        if around.contains(&way.within) && !self.dice.uses(Feature::FarTarget, 20) {
            return around[0];
        }
        self.any_area(shape, way.within)
    }

    fn any_area(&mut self, shape: &Shape, within: AreaId) -> AreaId {
        shape.areas_around(self.dice.one_of(&shape.states_in(within)))[0]
    }

    /// The region's one vertex of this kind.
    fn shared(&mut self, shape: &mut Shape, kind: Kind, area: AreaId) -> NodeId {
        let drawn = shape.select(|_, node| node.kind == kind && node.area == Some(area));
        drawn.first().copied().unwrap_or_else(|| self.vertex(shape, kind, area))
    }

    fn history(&mut self, shape: &mut Shape, way: Way) -> NodeId {
        let area = self.any_area(shape, way.within);
        let kind = self.dice.one_of(&[Kind::History, Kind::DeepHistory]);
        let history = self.shared(shape, kind, area);
        if !std::mem::replace(&mut shape.nodes[history].wired, true) && self.dice.chance(50) {
            let targets = vec![self.default_target(shape, area)];
            shape.arrows.push(Arrow { sources: vec![history], targets, ..Arrow::default() });
        }
        history
    }

    /// A junction or a choice. A choice that is still being drawn may be taken again, as a loop.
    fn branch(&mut self, shape: &mut Shape, kind: Kind, way: Way) -> NodeId {
        let drawn = shape.select(|id, node| {
            node.kind == kind
                && (node.wired || kind == Kind::Choice)
                && (way.has_parameter || !node.needs_parameter)
                && shape.areas_around(id).contains(&way.within)
        });
        if self.dice.chance(30)
            && let Some(again) = self.dice.any(&drawn)
        {
            return again;
        }
        let area = self.near(shape, way);
        let from = self.vertex(shape, kind, area);
        let has_parameter = way.has_parameter && self.dice.chance(60);
        shape.nodes[from].needs_parameter = has_parameter;
        self.segments(shape, Way { from, has_parameter, ..way }, true);
        from
    }

    /// The segments out of `way.from`, of which usually one is open.
    fn segments(&mut self, shape: &mut Shape, way: Way, branches: bool) {
        use Guard::{Condition, Else, None};
        let guards: &[Guard] = match self.dice.between(0, 11) {
            0 => &[Condition],
            1 => &[Condition, Condition],
            2 => &[Condition, None],
            3 => &[Condition, Condition, Else],
            4..=5 => &[Condition, Else],
            6.. if branches => &[Condition, Else],
            _ => &[None],
        };
        for &guard in guards {
            let targets = vec![self.target(shape, Way { depth: way.depth - 1, ..way })];
            shape.arrows.push(self.segment(way, targets, guard));
        }
        shape.nodes[way.from].wired = true;
    }

    fn segment(&mut self, way: Way, targets: Vec<NodeId>, guard: Guard) -> Arrow {
        let name = self.dice.chance(8).then(|| self.name("T"));
        let (sources, has_parameter) = (vec![way.from], way.has_parameter);
        Arrow { name, sources, targets, guard, has_parameter, ..Arrow::default() }
    }

    fn orthogonal(&mut self, shape: &Shape, within: AreaId) -> Option<NodeId> {
        let mut states = shape.states_in(within);
        states.retain(|&state| shape.nodes[state].areas.len() > 1);
        self.dice.any(&states)
    }

    fn one_in_several_regions(&mut self, shape: &Shape, owner: NodeId) -> Vec<NodeId> {
        let mut areas = self.dice.shuffled(shape.nodes[owner].areas.clone());
        areas.truncate(self.dice.between(2, 3));
        areas.into_iter().map(|area| self.dice.one_of(&shape.states_in(area))).collect()
    }

    fn fork(&mut self, shape: &mut Shape, way: Way) -> Option<NodeId> {
        let owner = self.orthogonal(shape, way.within)?;
        let beside = self.dice.chance(75);
        let area = if beside { shape.areas_around(owner)[0] } else { self.near(shape, way) };
        let from = self.vertex(shape, Kind::Fork, area);
        for state in self.one_in_several_regions(shape, owner) {
            let within = shape.areas_around(state)[0];
            let target = match self.dice.between(0, 7) {
                0 => self.target(shape, Way { from: state, within, depth: 0, ..way }),
                1 if self.dice.allows(Feature::Choice) => {
                    self.branch(shape, Kind::Choice, Way { from: state, within, ..way })
                }
                _ => state,
            };
            let guard = if self.dice.chance(10) { Guard::Condition } else { Guard::None };
            shape.arrows.push(self.segment(Way { from, ..way }, vec![target], guard));
        }
        Some(from)
    }

    /// A join of some regions of `owner`, as a pseudostate or in one line.
    fn join(&mut self, shape: &mut Shape, owner: NodeId) {
        let sources = self.one_in_several_regions(shape, owner);
        let way = way_from(shape, owner, false, DEPTH - 1);
        if self.dice.chance(35) {
            let targets = vec![self.target(shape, Way { depth: 0, ..way })];
            let arrow = self.triggered(sources);
            return shape.arrows.push(Arrow { targets, ..arrow });
        }
        let area = self.near(shape, way);
        let join = self.vertex(shape, Kind::Join, area);
        for source in sources {
            let arrow = self.triggered(vec![source]);
            shape.arrows.push(Arrow { targets: vec![join], ..arrow });
        }
        self.segments(shape, Way { from: join, ..way }, false);
    }

    fn way_in(&mut self, shape: &mut Shape, way: Way) -> Option<NodeId> {
        let mut states = shape.states_in(way.within);
        states
            .retain(|&it| shape.nodes[it].kind != Kind::State || !shape.nodes[it].areas.is_empty());
        let state = self.dice.any(&states)?;
        Some(match shape.nodes[state].kind {
            Kind::Submachine => self.borrowed(shape, state, 0),
            _ => self.entry_point(shape, state, way.has_parameter, way.depth),
        })
    }

    fn entry_point(
        &mut self,
        shape: &mut Shape,
        state: NodeId,
        has_parameter: bool,
        depth: usize,
    ) -> NodeId {
        let from = self.node(shape, Kind::EntryPoint, Some(state), None);
        let mut areas = self.dice.shuffled(shape.nodes[state].areas.clone());
        areas.truncate(self.dice.between(1, 3));
        for (position, within) in areas.into_iter().enumerate() {
            let way = Way { from, within, has_parameter, depth: depth - 1 };
            let ways = self.dice.one_of(&[1, 1, 2]);
            for index in 0..ways {
                let guard = match (index, ways) {
                    (0, 2) => Guard::Condition,
                    (1, _) if position == 0 && self.dice.chance(60) => Guard::Else,
                    _ if self.dice.chance(10) => Guard::Condition,
                    _ => Guard::None,
                };
                let targets = vec![self.target(shape, way)];
                shape.arrows.push(self.segment(way, targets, guard));
            }
        }
        from
    }

    /// An exit point of a state around the way; one that other regions use already, if there is one.
    fn way_out(&mut self, shape: &mut Shape, way: Way) -> Option<NodeId> {
        let around = shape.areas_around(way.from);
        let inner = &around[..around.iter().position(|&area| area == way.within)?];
        let state = shape.areas[self.dice.any(inner)?].owner;
        let drawn = shape
            .select(|_, it| it.kind == Kind::ExitPoint && it.parent == Some(state) && it.wired);
        if !drawn.is_empty() && self.dice.chance(80) {
            return self.dice.any(&drawn);
        }
        let from = self.node(shape, Kind::ExitPoint, Some(state), None);
        self.segments(shape, Way { from, has_parameter: false, ..way }, false);
        if shape.nodes[state].areas.len() > 1 && self.dice.chance(50) {
            let source = self.one_in_several_regions(shape, state)[0];
            let arrow = self.triggered(vec![source]);
            shape.arrows.push(Arrow { targets: vec![from], ..arrow });
        }
        Some(from)
    }

    fn leave_submachine(&mut self, shape: &mut Shape, state: NodeId) {
        let exit = self.borrowed(shape, state, 1);
        self.segments(shape, way_from(shape, exit, false, DEPTH - 1), false);
    }

    fn borrowed(&mut self, shape: &mut Shape, state: NodeId, point: usize) -> NodeId {
        let node = self.node(shape, Kind::Borrowed, Some(state), None);
        let points = self.submachine.as_ref().expect("there is a submachine");
        shape.nodes[node].name = format!("{}.{}", shape.nodes[state].name, points[point]);
        node
    }
}

/// A way that may lead anywhere in its top region.
fn way_from(shape: &Shape, from: NodeId, has_parameter: bool, depth: usize) -> Way {
    let within = *shape.areas_around(from).last().expect("it lies in a region");
    Way { from, within, has_parameter, depth }
}
