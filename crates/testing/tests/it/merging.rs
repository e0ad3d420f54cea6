//! Symmetry and dead slots cut the states of random models, and change no finding.

use veristate_decide::Reduction;
use veristate_testing::try_family;

#[test]
fn merged_states_give_the_same_findings_in_families_of_objects() {
    let searches = (0..40).filter_map(|seed| try_family(seed).unwrap_or_else(|it| panic!("{it}")));
    let cuts: Vec<_> = searches.filter(|[plain, reduced]| reduced.states < plain.states).collect();
    for reduction in [Reduction::Symmetry, Reduction::DeadSlots] {
        let count = cuts.iter().filter(|[_, it]| it.reductions.contains(&reduction)).count();
        assert!(count >= 2, "{reduction:?} cut only {count} models");
    }
}
