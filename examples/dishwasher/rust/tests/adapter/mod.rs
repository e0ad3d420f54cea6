//! Lets the generated tests drive the dishwasher.

use dishwasher::Dishwasher;

pub fn new() -> Dishwasher {
    Dishwasher::default()
}

impl crate::Adapter for Dishwasher {
    fn start(&mut self) {
        *self = Dishwasher::default();
    }

    fn send(&mut self, _target: &str, signal: &str, _arguments: &[&str]) {
        match signal {
            "start" => Dishwasher::start(self),
            "drained" => self.drained(),
            "open" => self.open(),
            "close" => self.close(),
            _ => panic!("no signal is called {signal}"),
        }
    }

    fn active(&self) -> Vec<String> {
        vec![format!("{:?}", self.state)]
    }

    fn variables(&self) -> Vec<(String, String)> {
        vec![("rinses".to_owned(), self.rinses.to_string())]
    }

    fn wait(&mut self, length: u64) {
        self.tick(length);
    }

    fn assume(&mut self, _condition: &str, value: bool) -> bool {
        self.tap_is_on = value;
        true
    }
}
