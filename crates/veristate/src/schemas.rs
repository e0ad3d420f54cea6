//! Holds the published JSON Schemas to the types that are written. `INSTA_UPDATE=always` rewrites them.

use std::path::Path;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

fn is_current<T: JsonSchema>(command: &str) -> bool {
    let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let text = format!("{:#}\n", generator.into_root_schema_for::<T>().as_value());
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("schemas/{command}.json"));
    if std::env::var_os("INSTA_UPDATE").is_some_and(|it| it == "always") {
        std::fs::write(&path, &text).unwrap();
    }
    std::fs::read_to_string(path).unwrap().lines().eq(text.lines())
}

#[test]
fn the_published_schemas_are_current() {
    assert!(is_current::<crate::Report>("check"));
    assert!(is_current::<crate::Simulation>("simulate"));
    assert!(is_current::<crate::Validation>("validate"));
    assert!(is_current::<crate::Suite>("tests"));
    assert!(is_current::<crate::Monitoring>("monitor"));
}
