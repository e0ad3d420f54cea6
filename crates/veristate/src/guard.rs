//! Runs work where deep nesting cannot overflow the stack, and a bug cannot take the caller along.

use std::thread;

use crate::{Remark, Report};

/// Passes recurse over states that nest 256 deep. Only the pages that they touch take memory.
const STACK_BYTES: usize = 256 << 20;

/// Does `work` on a thread with a large stack. A panic becomes a report on `file`.
pub(crate) fn guarded<T: Send>(
    file: &str,
    work: impl FnOnce() -> T + Send,
) -> Result<T, Box<Report>> {
    let refused = |remark| Box::new(Report::invalid(file, remark));
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread
            .map_err(|error| refused(Remark::new(format!("cannot start a thread: {error}"))))?;
        thread.join().map_err(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            refused(internal_error(
                text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic"),
            ))
        })
    })
}

pub(crate) fn internal_error(what: &str) -> Remark {
    Remark::new(format!("internal error: {what}"))
        .with_hint("this is a bug in veristate, and says nothing of the model; please report it")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Verdict;

    #[test]
    fn a_panic_is_an_invalid_report() {
        let report = guarded::<()>("door.vsm", || panic!("a fork has an owner")).unwrap_err();
        assert_eq!(report.verdict, Verdict::Invalid);
        assert_eq!(report.diagnostics[0].remark.message, "internal error: a fork has an owner");
    }
}
