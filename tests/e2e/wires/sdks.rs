//! The binary's requests, and the streams of the other tests, against the vendors' own SDKs.

use std::process::Command;

use serde_json::{Value, json};

use super::requests::relay;
use super::{project, vendors};
use crate::harness::Ran;

#[test]
#[ignore = "needs PALISADE_SDKS: a Python environment with tests/sdks/requirements.txt installed"]
fn requests_and_streams_have_only_the_fields_of_the_vendors_types() {
    let environment = std::env::var("PALISADE_SDKS").expect("PALISADE_SDKS names the Python environment");
    let project = project()
        .with("check.py", include_str!("../../sdks/check.py"))
        .with("fim.json", include_str!("../../sdks/fim.json"))
        .with("strict.py", include_str!("../../sdks/strict.py"));
    let recorded = relay().into_iter().map(|mut vendor| {
        vendor.stream(vendor.events("Cut", &[], true));
        vendor.run(&project, "syntax = 'caret'\nreasoning = 3000", &[]);
        let requests = vendor.requests().into_iter().map(|body| serde_json::from_str::<Value>(&body).unwrap());
        let bodies = Vec::from_iter(vendor.streamed.iter().map(|events| vendors::body(vendor.name, events)));
        (vendor.name, json!({"requests": Value::from_iter(requests), "events": vendor.streamed.concat(), "bodies": bodies}))
    });
    project.write("recorded.json", Value::from_iter(recorded).to_string());
    let ran = Ran::of(
        project
            .surround(Command::new(format!("{environment}/bin/python")).args(["check.py", "recorded.json"])),
    );
    assert_eq!((ran.status, ran.stdout.lines().count()), (0, 2 * super::VENDORS.len()), "{}", ran.stderr);
    println!("{}", ran.stdout);
}
