//! The line on a terminal that shows how a long search goes.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressStyle};
use veristate::{Monitor, Progress};

/// A search that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct ProgressLine(Arc<Mutex<Line>>);

struct Line {
    since: Instant,
    bar: Option<ProgressBar>,
}

impl ProgressLine {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(Line { since: Instant::now(), bar: None })))
    }

    pub fn monitor(&self) -> Monitor {
        let line = self.clone();
        Monitor::new(move |progress| line.show(progress))
    }

    /// Makes way for a report, and starts to wait for the next search.
    pub fn clear(&self) {
        let mut line = self.0.lock().expect("drawing does not panic");
        if let Some(bar) = line.bar.take() {
            bar.finish_and_clear();
        }
        line.since = Instant::now();
    }

    fn show(&self, Progress { states, depth, bytes, .. }: Progress) {
        let mut line = self.0.lock().expect("drawing does not panic");
        let elapsed = line.since.elapsed();
        if elapsed < PATIENCE {
            return;
        }
        // A bar draws nothing unless standard error is a terminal.
        let bar = line.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner} {elapsed_precise} {wide_msg}");
            let bar = ProgressBar::new_spinner().with_elapsed(elapsed);
            bar.set_style(style.expect("the template is valid"));
            bar.enable_steady_tick(Duration::from_millis(120));
            bar
        });
        let rate = (states as f64 / elapsed.as_secs_f64()) as u64;
        let [states, rate, depth] = [states, rate, depth].map(HumanCount);
        bar.set_message(format!(
            "{states} states, {rate} a second, depth {depth}, {}",
            HumanBytes(bytes)
        ));
    }
}
