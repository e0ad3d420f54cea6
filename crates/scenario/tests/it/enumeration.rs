//! The traces of a diagram, plainly: make every choice, and then try every order that is allowed.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::diagram::{Guard, Message, Piece, messages};

/// A message, and whether this is its receipt.
pub type Event = (Message, bool);

/// An event of a run, and the value of `g` before and after its step.
pub type Happening = (Event, [bool; 2]);

fn lifeline((message, is_receipt): Event) -> usize {
    if is_receipt { message.to } else { message.from }
}

#[derive(Clone, Default)]
pub struct Alphabet {
    pub unseen: BTreeSet<Message>,
    ignored: BTreeSet<Message>,
}

#[derive(Clone)]
enum Point {
    Event(Event, Alphabet),
    /// Where a lifeline comes to a fragment, with the number of its guard.
    Guard(usize),
}

/// A diagram in which every choice has been made.
#[derive(Clone, Default)]
pub struct Unfolding {
    /// Each on its lifeline.
    points: Vec<(usize, Point)>,
    /// The first point comes before the second.
    order: Vec<(usize, usize)>,
    critical: Vec<(Range<usize>, BTreeSet<usize>)>,
    /// The value that each guard needs.
    guards: Vec<bool>,
}

#[derive(Clone)]
pub struct Traces {
    pub unfoldings: Vec<Unfolding>,
    pub outer: Alphabet,
    /// All that is drawn or considered.
    pub alphabet: BTreeSet<Message>,
}

impl Traces {
    /// Those of `pieces` with at most so many drawn events. They are part of the diagram `whole`.
    pub fn of(pieces: &[Piece], whole: &[Piece], most: usize) -> Self {
        let (drawn, mut alphabet) = (messages(whole, true), considered(whole));
        let mut outer = Alphabet { unseen: &alphabet - &drawn, ignored: BTreeSet::new() };
        let mut around = whole;
        while let [
            only @ (Piece::Consider(_, inner) | Piece::Ignore(_, inner) | Piece::Ref(inner)),
        ] = around
        {
            (outer, around) = (outer.within(only), inner);
        }
        alphabet.extend(drawn);
        Self { unfoldings: sequence(pieces, &outer, most), outer, alphabet }
    }

    /// Whether the word is a trace.
    pub fn has(&self, word: &[Happening]) -> bool {
        let may_skip =
            self.unfoldings.iter().flat_map(Unfolding::events).any(|it| !it.1.unseen.is_empty());
        let may_skip = may_skip || !self.outer.unseen.is_empty();
        let fits = |it: &&Unfolding| it.size() == word.len() || may_skip && it.size() < word.len();
        self.unfoldings.iter().filter(fits).any(|it| it.reads(word, &mut Vec::new(), &self.outer))
    }
}

fn listed(signal: usize, body: &[Piece]) -> BTreeSet<Message> {
    let ends = lifelines(body, true);
    let pairs = ends.iter().flat_map(|&from| ends.iter().map(move |&to| (from, to)));
    pairs.map(|(from, to)| Message { from, to, signal }).collect()
}

fn considered(pieces: &[Piece]) -> BTreeSet<Message> {
    let mut all = BTreeSet::from_iter(pieces.iter().flat_map(Piece::operands).flat_map(considered));
    for piece in pieces {
        if let Piece::Consider(signal, body) = piece {
            all.extend(listed(*signal, body));
        }
    }
    all
}

fn lifelines(pieces: &[Piece], with_neg: bool) -> BTreeSet<usize> {
    messages(pieces, with_neg).into_iter().flat_map(|it| [it.from, it.to]).collect()
}

impl Alphabet {
    fn within(&self, piece: &Piece) -> Self {
        let Self { unseen, ignored } = self;
        match piece {
            Piece::Consider(signal, body) => {
                let listed = listed(*signal, body);
                Self { unseen: unseen - &listed, ignored: ignored - &listed }
            }
            Piece::Ignore(signal, body) => {
                let listed = listed(*signal, body);
                Self { unseen: unseen | &listed, ignored: ignored | &listed }
            }
            _ => self.clone(),
        }
    }
}

/// Each of the first with each of the second, ordered where `orders` says so of their lifelines.
fn join(
    firsts: &[Unfolding],
    seconds: &[Unfolding],
    most: usize,
    orders: impl Fn(usize, usize) -> bool,
) -> Vec<Unfolding> {
    let pairs = firsts.iter().flat_map(|first| seconds.iter().map(move |second| (first, second)));
    let join = |(first, second): (&Unfolding, &Unfolding)| {
        let (mut both, shift) = (first.clone(), first.points.len());
        for (later, (on, point)) in (shift..).zip(&second.points) {
            let earlier = (0..shift).filter(|&it| orders(first.points[it].0, *on));
            both.order.extend(earlier.map(|it| (it, later)));
            both.points.push(match point {
                Point::Guard(number) => (*on, Point::Guard(number + first.guards.len())),
                event => (*on, event.clone()),
            });
        }
        both.order.extend(second.order.iter().map(|it| (it.0 + shift, it.1 + shift)));
        let regions = second.critical.iter().cloned();
        both.critical.extend(regions.map(|(it, on)| (it.start + shift..it.end + shift, on)));
        both.guards.extend(&second.guards);
        both
    };
    pairs.filter(|(first, second)| first.size() + second.size() <= most).map(join).collect()
}

fn weakly(firsts: &[Unfolding], seconds: &[Unfolding], most: usize) -> Vec<Unfolding> {
    join(firsts, seconds, most, |one, other| one == other)
}

/// The ways through an operand, behind a guard that these lifelines come to.
fn guarded(guard: Guard, covered: &BTreeSet<usize>, ways: &[Unfolding]) -> Vec<Unfolding> {
    let points = covered.iter().filter(|_| guard.is_some()).map(|&on| (on, Point::Guard(0)));
    let gate = Unfolding {
        points: points.collect(),
        guards: Vec::from_iter(guard),
        ..Unfolding::default()
    };
    weakly(&[gate], ways, usize::MAX)
}

fn either(guard: Guard, covered: &BTreeSet<usize>, ways: [Vec<Unfolding>; 2]) -> Vec<Unfolding> {
    [guarded(guard, covered, &ways[0]), guarded(guard.map(|it| !it), covered, &ways[1])].concat()
}

fn sequence(pieces: &[Piece], alphabet: &Alphabet, most: usize) -> Vec<Unfolding> {
    let Some((first, rest)) = pieces.split_first() else { return vec![Unfolding::default()] };
    let rest = sequence(rest, alphabet, most);
    match first {
        Piece::Break(guard, body) => {
            either(*guard, &lifelines(pieces, false), [sequence(body, alphabet, most), rest])
        }
        _ => weakly(&unfold(first, alphabet, most), &rest, most),
    }
}

fn unfold(piece: &Piece, alphabet: &Alphabet, most: usize) -> Vec<Unfolding> {
    let ways = |pieces: &[Piece]| sequence(pieces, &alphabet.within(piece), most);
    let covered = lifelines(std::slice::from_ref(piece), false);
    match piece {
        Piece::Message(message) => {
            let point = |event| (lifeline(event), Point::Event(event, alphabet.clone()));
            let points = vec![point((*message, false)), point((*message, true))];
            vec![Unfolding { points, order: vec![(0, 1)], ..Unfolding::default() }]
        }
        Piece::Alt(guard, one, other) => either(*guard, &covered, [ways(one), ways(other)]),
        Piece::Opt(guard, body) => either(*guard, &covered, [ways(body), ways(&[])]),
        Piece::Loop(guard, least, highest, body) => {
            let (mut done, mut body, mut all) = (ways(&[]), ways(body), Vec::new());
            for round in 0.. {
                if Some(round) == *highest || done.is_empty() {
                    break;
                } else if round == *least {
                    // With no upper bound, a round of no events adds nothing.
                    body.retain(|it| it.size() > 0 || highest.is_some());
                    body = guarded(*guard, &covered, &body);
                }
                if round >= *least {
                    all.extend(weakly(
                        &done,
                        &guarded(guard.map(|it| !it), &covered, &ways(&[])),
                        most,
                    ));
                }
                done = weakly(&done, &body, most);
            }
            [all, done].concat()
        }
        Piece::Par(one, other) => join(&ways(one), &ways(other), most, |_, _| false),
        Piece::Strict(one, other) => join(&ways(one), &ways(other), most, |_, _| true),
        Piece::Coregion(free, parts) => parts.chunks(1).fold(ways(&[]), |before, part| {
            join(&before, &ways(part), most, |one, other| one == other && one != *free)
        }),
        Piece::Critical(body) => {
            let mut all = ways(body);
            all.iter_mut().for_each(|it| it.critical.push((0..it.points.len(), covered.clone())));
            all
        }
        Piece::Neg(_) => ways(&[]),
        Piece::Break(..) => unreachable!("its operand sees to it"),
        Piece::Assert(body)
        | Piece::Ref(body)
        | Piece::Consider(_, body)
        | Piece::Ignore(_, body) => ways(body),
    }
}

impl Unfolding {
    fn events(&self) -> impl Iterator<Item = (Event, &Alphabet)> {
        (0..self.points.len()).filter_map(|it| self.event(it))
    }

    fn event(&self, point: usize) -> Option<(Event, &Alphabet)> {
        match &self.points[point].1 {
            Point::Event(event, alphabet) => Some((*event, alphabet)),
            Point::Guard(_) => None,
        }
    }

    pub fn size(&self) -> usize {
        self.events().count()
    }

    /// The points that may come after those in `read`.
    fn ready(&self, read: &[Option<usize>]) -> Vec<usize> {
        let is_done = |point| self.event(point).is_none() || read.contains(&Some(point));
        let is_free = |&point: &usize| self.order.iter().all(|it| it.1 != point || is_done(it.0));
        (0..self.points.len()).filter(|&it| !is_done(it)).filter(is_free).collect()
    }

    /// Its events in some order that heeds all but the critical regions.
    pub fn shuffled(&self, random: &mut fastrand::Rng) -> Vec<Event> {
        let mut read = Vec::new();
        while let Some(point) = random.choice(self.ready(&read)) {
            read.push(Some(point));
        }
        read.into_iter().filter_map(|it| Some(self.event(it?)?.0)).collect()
    }

    /// `read` has the point of each event of the word so far, or `None` where it goes unseen.
    fn reads(&self, word: &[Happening], read: &mut Vec<Option<usize>>, outer: &Alphabet) -> bool {
        let lacking = self.size() - read.iter().flatten().count();
        let Some(&(event, _)) = word.get(read.len()) else {
            return self.keeps_regions(read)
                && self.keeps_guards(word, read)
                && self.is_blind(word, read, outer);
        };
        let points = self.ready(read).into_iter().filter(|&it| self.event(it).unwrap().0 == event);
        let unseen = (word.len() - read.len() > lacking).then_some(None);
        points.map(Some).chain(unseen).any(|point| {
            read.push(point);
            let fits = self.reads(word, read, outer);
            read.pop();
            fits
        })
    }

    fn keeps_regions(&self, read: &[Option<usize>]) -> bool {
        let read = Vec::from_iter(read.iter().flatten().copied());
        self.critical.iter().all(|(inside, covered)| {
            let first = read.iter().position(|it| inside.contains(it)).unwrap_or(0);
            let last = read.iter().rposition(|it| inside.contains(it)).unwrap_or(0);
            read[first..last]
                .iter()
                .all(|it| inside.contains(it) || !covered.contains(&self.points[*it].0))
        })
    }

    fn keeps_guards(&self, word: &[Happening], read: &[Option<usize>]) -> bool {
        self.guards.iter().enumerate().all(|(number, &needed)| {
            let is_gate =
                |point: usize| matches!(self.points[point].1, Point::Guard(it) if it == number);
            let is_past = |point: &Option<usize>| {
                self.order.iter().any(|it| is_gate(it.0) && Some(it.1) == *point)
            };
            match read.iter().position(is_past) {
                Some(first) => word[first].1[0] == needed,
                None => word.last().is_none_or(|last| last.1[1] == needed),
            }
        })
    }

    /// Whether each event that has no point may go unseen where it is.
    fn is_blind(&self, word: &[Happening], read: &[Option<usize>], outer: &Alphabet) -> bool {
        (0..word.len()).filter(|&at| read[at].is_none()).all(|at| {
            let event = word[at].0;
            let own = |point: &Option<usize>| {
                self.event((*point)?).filter(|it| lifeline(it.0) == lifeline(event))
            };
            let before = read[..at].iter().rev().find_map(own).map_or(outer, |it| it.1);
            let after = read[at..].iter().find_map(own).map_or(outer, |it| it.1);
            after.unseen.contains(&event.0) || (&before.ignored - &outer.ignored).contains(&event.0)
        })
    }
}
