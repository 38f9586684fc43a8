//! What is particular to KDL.

use super::*;

fn kdl(body: &str) -> Result<Lab, Error> {
    load("lab.kdl", &format!("name t\ndefaults template=VPCS\n{body}"))
}

#[test]
fn both_syntaxes_mean_the_same() {
    assert_eq!(meaning(&load("lab.kdl", FULL_KDL).unwrap()), meaning(&load("lab.yaml", FULL_YAML).unwrap()));
}

#[test]
fn comments_of_every_kind_are_left_out() {
    let lab = kdl(r##"
        node A /-ip = "x" config="// {/* \" /-" /-{ at 1; } // node X
        /- node Y \
            template=Z { at 1 2; }
        /* node Z /* " */ é */ node B \
            /-state=stopped config=#"\"#; /-node W; node "Ç"
        /-
        node V"##)
    .unwrap();
    assert_eq!(node_names(&lab), ["A", "B", "Ç"]);
    assert_eq!([config(&lab, "A"), config(&lab, "B")], ["// {/* \" /-", "\\"]);
}

#[test]
fn mistakes_are_named() {
    for (body, expected) in [
        ("node A ip=10.0.0.1", "3:11: this is not valid KDL (quote a value"),
        ("node A ip=dhcp ip=dhcp", "3:16: `ip` is given twice"),
        ("node A\nnode A", "4:6: `A` is given twice"),
        ("name u", "`name` is given twice"),
        ("nodes A", "unknown entry `nodes` (did you mean `node`?)"),
        ("node template=X", "`node` needs a name"),
        ("node A template=Ethernet switch", "3:26: this value has no key"),
        ("node A\nlink A B", "4:8: the lab has no node `B`"),
        ("node A\nlink A A A", "a link has two ends"),
        ("link", "a link needs `link`"),
        ("node A {", "3:8: this `{` is never closed"),
        ("node A config=\"x\nnode B", "3:15: this string is never closed"),
        (r#"node A config="\d""#, "3:15: this is not a valid KDL string"),
        ("node (t)A", "no type annotations"),
    ] {
        assert_refused(kdl(body), expected);
    }
}

#[test]
fn nothing_overflows_the_parser() {
    let nested = |open: &str, depth: usize| format!("{}{}", open.repeat(depth), "}".repeat(depth));
    assert_refused(kdl(&nested("a {", 5000)), "nests more than 64");
    assert_refused(kdl(&nested("a {", 64)), "unknown entry `a`");
    assert_refused(kdl(&"/*".repeat(50_000)), "comment is never closed");
    assert!(kdl(&format!("a\"b {}\"", "{".repeat(5000))).is_err());
    for harmless in [
        format!("/*{}*/", " *\n".repeat(30_000)),
        format!("{}{}", "/* ".repeat(50_000), "*/ ".repeat(50_000)),
        format!("node A{}", " /-a".repeat(5000)),
        nested("/- a {", 60),
    ] {
        assert_eq!(kdl(&harmless).unwrap().name, "t");
    }
}
