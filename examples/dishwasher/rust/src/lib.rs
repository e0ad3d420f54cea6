//! The controller of a dishwasher.

const DRYING_MS: u64 = 20 * 60 * 1000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum State {
    #[default]
    Idle,
    Washing,
    Rinsing,
    Drying,
    Paused,
}

#[derive(Default)]
pub struct Dishwasher {
    pub state: State,
    pub rinses: u8,
    pub tap_is_on: bool,
    interrupted: State,
    dried_ms: u64,
}

impl Dishwasher {
    pub fn start(&mut self) {
        if self.state == State::Idle && self.tap_is_on {
            self.state = State::Washing;
        }
    }

    pub fn drained(&mut self) {
        match self.state {
            State::Washing => (self.state, self.rinses) = (State::Rinsing, 1),
            State::Rinsing if self.rinses < 2 => self.rinses += 1,
            State::Rinsing => (self.state, self.rinses, self.dried_ms) = (State::Drying, 0, 0),
            _ => {}
        }
    }

    pub fn open(&mut self) {
        if !matches!(self.state, State::Idle | State::Paused) {
            self.interrupted = self.state;
            self.state = State::Paused;
        }
    }

    pub fn close(&mut self) {
        if self.state == State::Paused {
            (self.state, self.dried_ms) = (self.interrupted, 0);
        }
    }

    pub fn tick(&mut self, ms: u64) {
        self.dried_ms += ms;
        if self.state == State::Drying && self.dried_ms >= DRYING_MS {
            self.state = State::Idle;
        }
    }
}
