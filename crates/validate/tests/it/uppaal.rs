use veristate_validate::uppaal::Network;
use veristate_validate::{Answer, Comparison, Look};

use crate::{FILE, assert_equivalent, compared, difference, edited, model, own_map};

const KETTLE: &str = "
machine Kettle {
  initial -> Cold
  state Cold
  state Heating
  state Hot
  Cold -> Heating
  Heating -> Hot : after(200..300)
}
check boils: reachable Kettle in Hot
";

const TEXT: &str = r#"<nta><declaration>
// Map back to the model
//   Kettle = Cold : Kettle.Cold
//   Kettle = Heating : Kettle.Heating
//   Kettle = Hot : Kettle.Hot
//   boils : requirement boils
//   lives : check deadlock
// End of the map
urgent broadcast chan go;
</declaration>
<template><name>Kettle</name><declaration>clock x;</declaration>
<location id="a"><name>Cold</name></location>
<location id="b"><name>Heating</name><label kind="invariant">x &lt;= 300</label></location>
<location id="c"><name>Hot</name></location>
<init ref="a"/>
<transition><source ref="a"/><target ref="b"/>
<label kind="synchronisation">go!</label><label kind="assignment">x = 0</label></transition>
<transition><source ref="b"/><target ref="c"/><label kind="guard">x &gt;= 200</label></transition>
</template>
<system>system Kettle;</system>
<queries>
<query><formula>A[] not deadlock</formula><comment>lives</comment></query>
<query><formula>E&lt;&gt; Kettle.Hot</formula><comment>boils: it gets hot</comment></query>
</queries></nta>"#;

fn beside(text: &str) -> Comparison {
    let model = model(KETTLE);
    let network = Network::read(FILE, text, model.time_unit()).unwrap();
    compared(&model, &network, &own_map(text, &model))
}

#[test]
fn time_goes_in_the_greatest_unit_and_an_idle_clock_does_not_count() {
    let comparison = beside(TEXT);
    assert_equivalent(&comparison);
    assert_eq!((comparison.model_states, comparison.text_states), (6, 6));
    let answers: Vec<_> = comparison.answers.into_iter().map(|it| it.1).collect();
    assert_eq!(answers, [Answer::Violated, Answer::Holds, Answer::Holds]);
}

#[test]
fn a_bound_that_is_off_by_one_is_found_at_its_time() {
    let early = difference(beside(&edited(TEXT, "200", "199")));
    assert!(early.run.time == 199 && early.only_model.is_none());
    let late = difference(beside(&edited(TEXT, "300", "301")));
    assert!(late.run.time == 300 && matches!(late.only_text, Some((_, Look::Delay))));
}

#[test]
fn only_an_urgent_channel_holds_time_still() {
    let found = difference(beside(&edited(TEXT, "urgent ", "")));
    assert!(matches!(found.only_text, Some((_, Look::Delay))));
}

#[test]
fn a_binary_channel_needs_a_partner() {
    let found = difference(beside(&edited(TEXT, "broadcast ", "")));
    assert!(matches!(found.only_model, Some((Some(_), _))));
}

#[test]
fn a_clock_that_is_read_after_all_is_not_forgotten() {
    assert_equivalent(&beside(&edited(TEXT, "x = 0", "")));
    let unbounded = edited(TEXT, "x &lt;= 300", "");
    let found = difference(beside(&unbounded));
    assert!(found.run.time == 300 && matches!(found.only_text, Some((_, Look::Delay))));
}

#[test]
fn an_open_bound_is_noted() {
    let read = |text: &str| Network::read(FILE, text, 1).unwrap().open_bound().is_some();
    assert!(read(&edited(TEXT, "&gt;= 200", "&gt; 199")) && !read(TEXT));
}

#[test]
fn what_uppaal_would_not_take_is_refused() {
    let cases = [
        ("x &gt;= 200", "y &gt;= 200", "`y` has no value here"),
        ("x &gt;= 200", "x + 1 &gt;= 200", "expected a number"),
        (r#""assignment">x = 0"#, r#""guard">x &gt;= 0"#, "no clock may be read here"),
        (
            r#"<target ref="c"/>"#,
            r#"<target ref="d"/>"#,
            "its `target` is no location of the template",
        ),
        ("clock x;", "clock x; int[1,2] n;", "the initial value of `n` does not fit"),
        (r#"kind="guard""#, r#"kind="probability""#, "a label `probability` is not read here"),
    ];
    for (old, new, message) in cases {
        assert_eq!(Network::read(FILE, &edited(TEXT, old, new), 1).err().unwrap().message, message);
    }
}
