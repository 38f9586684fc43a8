//! Mutated files give a consistent lab or a renderable error, and never a panic.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::sample::Index;

use super::*;

const PIECES: &str = r##"(\.\.|--|\{\{|\}\}|/-|/\*|"""|<<: |&a |\*a |null|PC1|[0-9]{1,12}|[-{}\[\]:,;=#"'\\|()\n\t é\x00\u{2028}]){0,3}"##;

fn damaged(text: &'static str) -> impl Strategy<Value = String> {
    let edit = (any::<Index>(), 0..6usize, proptest::string::string_regex(PIECES).unwrap());
    proptest::collection::vec(edit, 1..4).prop_map(move |edits| {
        let mut text = text.to_owned();
        for (at, cut, piece) in edits {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + cut), &piece);
        }
        text
    })
}

fn check(file: &str, text: &str) {
    match load(file, text) {
        Ok(lab) => {
            let names: HashSet<&str> = node_names(&lab).into_iter().collect();
            assert_eq!(names.len(), lab.nodes.len());
            assert!(lab.nodes.iter().all(|node| !node.template.is_empty()));
            assert!(lab.links.iter().flat_map(|link| &link.ends).all(|end| names.contains(&*end.node)));
        }
        Err(error) => assert!(!drawn(&error).contains("is not a valid lab"), "an error must name its cause"),
    }
}

proptest! {
    #[test]
    fn yaml_survives_damage(text in damaged(FULL_YAML)) {
        check("lab.yaml", &text);
    }

    #[test]
    fn kdl_survives_damage(text in damaged(FULL_KDL)) {
        check("lab.kdl", &text);
    }
}
