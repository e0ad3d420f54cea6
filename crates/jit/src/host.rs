//! Where labelled code gets its choices, and leaves its marks.

use veristate_ir::{MarkId, Odometer};
use veristate_model::checked::Value;

/// What labelled code calls. Each method returns a word, as all generated signatures do.
#[derive(Default)]
pub(crate) struct Host {
    pub odometer: Odometer,
    pub marks: Vec<(MarkId, u32)>,
    pub values: Vec<Value>,
}

impl Host {
    pub extern "C" fn choose(&mut self, count: i64) -> i64 {
        self.odometer.choose(count)
    }

    pub extern "C" fn mark(&mut self, mark: i64, values: i64) -> i64 {
        self.marks.push((MarkId(mark as u32), values as u32));
        0
    }

    pub extern "C" fn value(&mut self, value: i64) -> i64 {
        self.values.push(value);
        0
    }
}
