use veristate_model::map::{Datum, View};
use veristate_semantics::System;
use veristate_validate::{Pace, follow};

use crate::{model, own_map};

const OVEN: &str = "
machine Oven {
  initial -> Cold
  state Cold
  state Hot
  Cold -> Hot : after(5)
  Hot -> Cold : after(10) / assert false
}
";

const MAP: &str = "
Map back to the model
  at = start : (start)
  at = error : (violation assertion)
  at = cold : Oven.Cold
  at = hot : Oven.Hot
End of the map
";

/// The time of each step, or how many of the values some run shows.
fn times(values: &str, pace: &Pace) -> Result<Vec<i64>, usize> {
    let model = model(OVEN);
    let map = own_map(MAP, &model);
    let view = |value| map.view(&model, |_| Some(Datum::read(value)));
    let views: Vec<View> = values.split(' ').map(view).collect();
    let (run, _) = follow(&System::new(&model), &views, pace, &|| true)?;
    Ok(run.steps.iter().map(|it| it.time).collect())
}

#[test]
fn time_passes_as_needed_and_extra_states_take_no_step() {
    assert_eq!(times("start cold cold hot error error", &Pace::Loose), Ok(vec![0, 5, 15]));
}

#[test]
fn a_run_that_the_model_lacks_is_not_followed() {
    assert_eq!(times("cold hot cold", &Pace::Loose), Err(2));
    assert_eq!(times("cold hot error cold", &Pace::Loose), Err(3));
}

#[test]
fn a_run_with_times_is_followed_at_just_those() {
    let at = |given: &[i64]| times("start cold hot", &Pace::Timed(given.to_vec()));
    assert_eq!(at(&[0, 0, 5, 15]), Ok(vec![0, 5]));
    assert_eq!([at(&[0, 0, 4]), at(&[0, 0, 6]), at(&[0, 0, 5, 16])], [Err(2), Err(2), Err(3)]);
    assert_eq!(times("cold cold", &Pace::Stepwise), Err(1));
}
