//! The readers and the walk, on texts that no exporter wrote.

mod follow;
mod pnml;
mod sal;
mod uppaal;

use veristate_model::checked::CheckedModel;
use veristate_model::map::MapBack;
use veristate_model::{FileId, Settings, Sources, check};
use veristate_semantics::System;
use veristate_validate::{Comparison, Difference, Relation, Text, compare};

const LAMP: &str = "
signal push
machine Lamp {
  initial -> Off
  state Off
  state On
  Off -> On : push
  On -> Off : push
}
check lights: reachable Lamp in On
check again: Lamp in On leads to Lamp in Off
";

const FILE: FileId = FileId(0);

fn model(text: &str) -> CheckedModel {
    let (file, errors) =
        veristate_read::vsm::parse(text, Sources::default().add("model.vsm", text));
    assert!(errors.is_empty(), "{errors:?}");
    let checked = check(&file, &Settings::default());
    checked.model.unwrap_or_else(|| panic!("{:?}", checked.diagnostics))
}

fn own_map(text: &str, model: &CheckedModel) -> MapBack {
    MapBack::read(text, model).expect("the map is of this model").expect("there is a map")
}

fn compared(model: &CheckedModel, text: &dyn Text, map: &MapBack) -> Comparison {
    compare(&System::new(model), text, map, &|| true)
}

/// `text` with one piece of it replaced.
#[track_caller]
fn edited(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "`{old}` is not in the text");
    text.replacen(old, new, 1)
}

#[track_caller]
fn assert_equivalent(comparison: &Comparison) {
    assert!(matches!(comparison.relation, Relation::Equivalent), "{:?}", comparison.relation);
}

#[track_caller]
fn difference(comparison: Comparison) -> Difference {
    match comparison.relation {
        Relation::Differs(difference) => *difference,
        other => panic!("{other:?}"),
    }
}
