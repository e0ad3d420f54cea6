//! Guesses what a misspelt name was meant to be.

/// The candidate that `word` is most likely a slip for, if any is near enough.
fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    /// Longer names are sentences, and comparing two costs the product of their lengths.
    const LONGEST: usize = 64;
    let lower = word.to_lowercase();
    let tolerance = lower.chars().count().div_ceil(3).min(3);
    let near = candidates.into_iter().filter(|candidate| {
        *candidate != word && word.len() <= LONGEST && candidate.len().abs_diff(word.len()) <= 6
    });
    near.map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance && distance < lower.chars().count())
        .min()
        .map(|(_, candidate)| candidate)
}

/// A hint that offers the nearest candidate, if any is near enough.
pub fn did_you_mean<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    nearest(word, candidates).map(|meant| format!("did you mean `{meant}`?"))
}
