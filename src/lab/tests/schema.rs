//! Checks that the JSON Schema and the example labs agree with the loader.

use std::fs;

use serde_json::Value;

use super::*;
use crate::lab::{find, keys, schema};

fn in_repository(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn validator() -> impl Fn(&str) -> bool {
    let validator = jsonschema::validator_for(&serde_json::from_str(&schema()).unwrap()).unwrap();
    move |yaml| validator.is_valid(&serde_saphyr::from_str::<Value>(yaml).unwrap())
}

#[test]
fn the_checked_in_schema_is_current() {
    let file = fs::read_to_string(in_repository("schema/lab.schema.json")).unwrap();
    assert!(file.lines().eq(schema().lines()), "run `labctl schema > schema/lab.schema.json`");
}

#[test]
fn schema_and_decoder_agree() {
    let is_valid = validator();
    assert!(is_valid(FULL_YAML));
    let sparse =
        format!("{HEAD}x-a: 1\nnodes: {{A: , B: {{state: null, ready: none}}}}\nlinks: [{{link: A -- B, loss: 0}}]");
    assert!(is_valid(&sparse) && load("lab.yaml", &sparse).is_ok());
    assert!(!is_valid("nodes: {}"));
    for (body, _) in mistakes::OF_SHAPE {
        assert!(!is_valid(&format!("{HEAD}{body}")), "the schema takes {body}");
    }
}

#[test]
fn each_example_loads_has_tests_and_fits_the_schema() {
    let is_valid = validator();
    let directories: Vec<_> =
        fs::read_dir(in_repository("examples/labs")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(directories.len() >= 4);
    for directory in directories.iter().filter(|directory| directory.is_dir()) {
        let path = find(directory).unwrap();
        // The course has a roster with this column.
        let mut inputs = Inputs::default();
        inputs.student.columns.insert("group".to_owned(), "A".to_owned());
        let lab = Source::read(&path).unwrap().load(&inputs).unwrap();
        assert!(directory.ends_with(&lab.name) && !lab.tests.is_empty(), "{path:?}");
        assert!(path.ends_with("lab.kdl") || is_valid(&fs::read_to_string(&path).unwrap()), "{path:?}");
    }
}

#[test]
fn the_manual_has_every_key_and_one_lab_in_both_syntaxes() {
    let manual = fs::read_to_string(in_repository("docs/lab-file.md")).unwrap();
    for key in [keys::LAB, keys::TEMPLATE, keys::NODE, keys::LINK, keys::NOTE, keys::TEST].into_iter().flatten() {
        assert!(manual.contains(&format!("`{}`", key.name)), "{}", key.name);
    }
    let [yaml, kdl] = ["yaml", "kdl"].map(|syntax| {
        let block = manual.split("```").find_map(|block| block.strip_prefix(syntax)).unwrap();
        meaning(&load(format!("lab.{syntax}"), block).unwrap())
    });
    assert_eq!(yaml, kdl);
}
