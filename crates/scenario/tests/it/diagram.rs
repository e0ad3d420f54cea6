//! Random sequence diagrams, and their text in PlantUML.

use std::collections::BTreeSet;

use fastrand::Rng;

pub const LIFELINES: [&str; 3] = ["a", "b", "c"];
pub const SIGNALS: [&str; 2] = ["m", "n"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Message {
    pub from: usize,
    pub to: usize,
    pub signal: usize,
}

/// Whether the one variable `g` has to be true, or false. `None` goes either way.
pub type Guard = Option<bool>;

#[derive(Clone, Debug)]
pub enum Piece {
    Message(Message),
    /// The second operand is `else`.
    Alt(Guard, Vec<Piece>, Vec<Piece>),
    Opt(Guard, Vec<Piece>),
    Break(Guard, Vec<Piece>),
    Loop(Guard, usize, Option<usize>, Vec<Piece>),
    Par(Vec<Piece>, Vec<Piece>),
    Coregion(usize, Vec<Piece>),
    Strict(Vec<Piece>, Vec<Piece>),
    Critical(Vec<Piece>),
    Neg(Vec<Piece>),
    Assert(Vec<Piece>),
    Ref(Vec<Piece>),
    Consider(usize, Vec<Piece>),
    Ignore(usize, Vec<Piece>),
}

/// What a generator may draw beside the fragments that every diagram may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extra {
    /// `critical`, `neg` and `assert`.
    Regions,
    Filters,
    Guards,
}

pub struct Generator {
    pub random: Rng,
    extra: Extra,
    /// How many more it may draw.
    messages: usize,
    loops: usize,
}

impl Generator {
    pub fn new(seed: u64, extra: Extra, messages: usize) -> Self {
        Self { random: Rng::with_seed(seed), extra, messages, loops: 2 }
    }

    /// It has a message.
    pub fn operand(&mut self, depth: usize) -> Vec<Piece> {
        let mut pieces = vec![self.piece(depth)];
        while self.messages > 0 && self.random.u8(..5) < if depth == 0 { 4 } else { 2 } {
            pieces.push(self.piece(depth));
        }
        pieces
    }

    pub fn message(&mut self) -> Message {
        self.messages = self.messages.saturating_sub(1);
        let from = self.random.usize(..3);
        let to = (from + self.random.choice([0, 1, 1, 1, 1, 2, 2]).unwrap()) % 3;
        Message { from, to, signal: self.random.usize(..2) }
    }

    fn piece(&mut self, depth: usize) -> Piece {
        if depth == 3 || self.messages == 0 || self.random.bool() {
            return Piece::Message(self.message());
        }
        let guard =
            (self.extra == Extra::Guards && self.random.u8(..3) > 0).then(|| self.random.bool());
        let (number, first) = (self.random.usize(..6), self.operand(depth + 1));
        match (self.random.u8(..13), self.extra) {
            (0, _) => Piece::Alt(guard, first, self.operand(depth + 1)),
            (1, _) => Piece::Break(guard, first),
            (2..=4, _) if self.loops > 0 => {
                self.loops -= 1;
                let (least, most) =
                    [(0, None), (0, None), (1, None), (0, Some(2)), (1, Some(2)), (2, Some(2))]
                        [number];
                Piece::Loop(guard, least, most, first)
            }
            (5, _) => Piece::Par(first, self.operand(depth + 1)),
            (6, _) => Piece::Strict(first, self.operand(depth + 1)),
            (7, _) if number < 3 => Piece::Ref(first),
            (7, _) => {
                Piece::Coregion(number % 3, vec![Piece::Ref(first), Piece::Message(self.message())])
            }
            (8..=10, Extra::Regions) => Piece::Critical(first),
            (11, Extra::Regions) if number < 3 => Piece::Neg(first),
            (11, Extra::Regions) => Piece::Assert(first),
            (8 | 9, Extra::Filters) => Piece::Consider(number % 2, first),
            (10 | 11, Extra::Filters) => Piece::Ignore(number % 2, first),
            _ => Piece::Opt(guard, first),
        }
    }
}

impl Piece {
    pub fn operands(&self) -> Vec<&[Piece]> {
        match self {
            Piece::Message(_) => vec![],
            Piece::Alt(_, one, two) | Piece::Par(one, two) | Piece::Strict(one, two) => {
                vec![one, two]
            }
            Piece::Opt(_, body)
            | Piece::Break(_, body)
            | Piece::Loop(.., body)
            | Piece::Coregion(_, body)
            | Piece::Critical(body)
            | Piece::Neg(body)
            | Piece::Assert(body)
            | Piece::Ref(body)
            | Piece::Consider(_, body)
            | Piece::Ignore(_, body) => vec![body],
        }
    }
}

/// The messages that are drawn, with those in a `neg` or without.
pub fn messages(pieces: &[Piece], with_neg: bool) -> BTreeSet<Message> {
    let of = |piece: &Piece| match piece {
        Piece::Message(message) => BTreeSet::from([*message]),
        Piece::Neg(_) if !with_neg => BTreeSet::new(),
        _ => piece.operands().into_iter().flat_map(|it| messages(it, with_neg)).collect(),
    };
    pieces.iter().flat_map(of).collect()
}

/// A file with the diagram `S`, and then those that it refers to.
pub fn plantuml(pieces: &[Piece]) -> String {
    let (mut diagrams, mut text) = (vec![pieces], String::new());
    let mut done = 0;
    while let Some(&pieces) = diagrams.get(done) {
        let title = if done == 0 { "S".to_owned() } else { format!("R{done}") };
        let lifelines = LIFELINES.map(|name| format!("participant {name}\n")).concat();
        text += &format!(
            "@startuml\ntitle {title}\n{lifelines}{}@enduml\n",
            lines(pieces, &mut diagrams)
        );
        done += 1;
    }
    text
}

fn lines<'a>(pieces: &'a [Piece], diagrams: &mut Vec<&'a [Piece]>) -> String {
    let guard = |guard: &Guard| guard.map_or("", |holds| if holds { "g" } else { "not g" });
    let mut text = String::new();
    for piece in pieces {
        let heading = match piece {
            Piece::Message(Message { from, to, signal }) => {
                text +=
                    &format!("{} -> {} : {}\n", LIFELINES[*from], LIFELINES[*to], SIGNALS[*signal]);
                continue;
            }
            Piece::Ref(body) => {
                text += &format!("ref over a : R{}\n", diagrams.len());
                diagrams.push(body);
                continue;
            }
            Piece::Alt(it, ..) => format!("alt {}", guard(it)),
            Piece::Opt(it, _) => format!("opt {}", guard(it)),
            Piece::Break(it, _) => format!("break {}", guard(it)),
            Piece::Loop(it, 0, None, _) => format!("loop {}", guard(it)),
            Piece::Loop(it, least, None, _) => format!("loop ({least}, *) {}", guard(it)),
            Piece::Loop(it, least, Some(most), _) => {
                format!("loop {least}..{most} [{}]", guard(it))
            }
            Piece::Par(..) => "par".to_owned(),
            Piece::Coregion(lifeline, _) => format!("group coregion [{}]", LIFELINES[*lifeline]),
            Piece::Strict(..) => "group strict".to_owned(),
            Piece::Critical(_) => "critical".to_owned(),
            Piece::Neg(_) => "group neg".to_owned(),
            Piece::Assert(_) => "group assert".to_owned(),
            Piece::Consider(signal, _) => format!("group consider {{{}}}", SIGNALS[*signal]),
            Piece::Ignore(signal, _) => format!("group ignore {{{}}}", SIGNALS[*signal]),
        };
        let operands = piece.operands().into_iter().map(|it| lines(it, diagrams));
        text += &format!("{heading}\n{}end\n", Vec::from_iter(operands).join("else\n"));
    }
    text
}
