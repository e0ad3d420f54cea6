//! Ctrl-C.

use std::io;

use veristate::Verdict;

/// The first Ctrl-C ends the search with the findings so far, and a second ends the program.
pub fn cancel_on_interrupt(monitor: &veristate::Monitor) -> io::Result<()> {
    let monitor = monitor.clone();
    let mut pressed = false;
    ctrlc::set_handler(move || {
        if std::mem::replace(&mut pressed, true) {
            std::process::exit(Verdict::Incomplete.exit_status().into());
        }
        monitor.cancel();
    })
    .map_err(io::Error::other)
}
