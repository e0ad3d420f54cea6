//! Fixtures that hold many small inputs, each under a line `=== what it shows`.

/// Each input, with what it shows.
pub fn split(fixture: &str) -> Vec<(String, String)> {
    let case =
        |text: &str| text.split_once('\n').map(|(name, text)| (name.into(), format!("{text}\n")));
    format!("\n{fixture}").split("\n=== ").skip(1).filter_map(case).collect()
}
