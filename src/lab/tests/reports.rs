//! How problems are shown.

use super::*;
use crate::model::{Problem, Span};

#[test]
fn all_problems_come_at_once_in_file_order() {
    let error = yaml("links:\n  - é -- pc1\nnodes:\n  é: {ip: dhcp, ip: x}\n  PC1: {stat: stopped}\n").unwrap_err();
    insta::assert_snapshot!(drawn(&error), @"
      x the lab has no node `pc1`
       ,-[lab.yaml:4:10]
     4 |   - é -- pc1
       :          ^^^
       `----
      help: did you mean `PC1`?

    Error: 
      x `ip` is given twice
       ,-[lab.yaml:6:17]
     6 |   é: {ip: dhcp, ip: x}
       :                 ^^
       `----

    Error: 
      x unknown key `stat`
       ,-[lab.yaml:7:9]
     7 |   PC1: {stat: stopped}
       :         ^^^^
       `----
      help: did you mean `state`?
    ");
}

#[test]
fn a_report_is_sorted_capped_and_free_of_repeats() {
    let source = Source::from_text(Path::new("lab.yaml"), HEAD).unwrap();
    let problems = (0..60).rev().map(|n| Problem::at(Span { offset: n / 2, len: 1 }, "bad")).collect();
    let lines = source.report(problems).lines();
    assert_eq!((lines.len(), &*lines[0], &*lines[20]), (21, "lab.yaml:1:1: bad", "and 10 more"));
}

#[test]
fn a_mistake_in_a_range_is_one_problem() {
    let source = Source::from_text(Path::new("lab.yaml"), HEAD).unwrap();
    let messages = ["SW1 is full", "SW2 is full", "SW3 is full", "SW3 is off"];
    let lines = source.report(messages.map(|message| Problem::at(Span { offset: 0, len: 1 }, message)).into()).lines();
    assert_eq!(lines, ["lab.yaml:1:1: SW1 is full (and 2 more like it)", "lab.yaml:1:1: SW3 is off"]);
}

#[test]
fn long_lines_are_cropped_and_escapes_defused() {
    let long = "é".repeat(70_000);
    let text = drawn(&yaml(&format!("nodes: {{A: {{config: {long}, ip: \"\\e[2J{long}\", config: x}}}}")).unwrap_err());
    assert!(text.len() < 2000 && text.contains("lab.yaml:3:140036"), "{text}");
    let text = drawn(&yaml(&format!("nodes: {{A: {{ip: \"\\e[2J{long}\"}}}}")).unwrap_err());
    assert!(text.len() < 3000 && !text.contains('\x1b'), "{text}");
}

#[test]
fn no_message_shows_a_password() {
    let yaml_cases = [
        "nodes: {A: {login: {user: u, password: hunter2}, bad: 1}}",
        "nodes: {A: {login: {user: u, pasword: hunter2}}}",
        "nodes: {A: {logn: {user: u, password: hunter2}}}",
        "nodes: {A: {login: {user: u, password:hunter2}}}",
        "nodes: {A: {login: {user: u, password: a,hunter2}}}",
        "nodes: {A: {login: {user: u, password: a, password: hunter2}}}",
        "nodes: {A: {login: u/hunter2}}",
        "nodes: {A: {login: {user: u, password: '{{ hunter2 }}'}}}",
        "nodes: {A: {login: {user: u, password: !hunter2 }}}",
        "nodes: {A: {login: {user: u, password: *hunter2 }}}",
        "nodes: {A: {login: {user: u, password: &hunter2 }}}",
        "nodes: {A: {login: {user: u, password: \"hunter2}}}",
        "nodes:\n  A:\n    login:\n      password: |\n        hunter2\n       hunter2: [",
        "vars: {a: &p hunter2, i: 1}\nnodes: {A: {login: {user: u, password: *p}}}",
        "vars: {a: hunter2, b: '{{ a }}', i: 1}\nnodes: {A: {login: {user: u, password: '{{ b }}'}}}",
    ];
    let kdl_cases = [
        "node A bad=1 { login user=u password=hunter2; }",
        "node A { login u hunter2; }",
        "node A { login user=u password=a hunter2; }",
        "node A { login user=u password=1hunter2; }",
        "login user=u password=hunter2",
    ];
    let kdl_errors = kdl_cases.map(|body| load("lab.kdl", body));
    for error in yaml_cases.map(yaml).into_iter().chain(kdl_errors).map(Result::unwrap_err) {
        let shown = format!("{} {error:?} {:?}", drawn(&error), error.lines());
        assert!(!shown.contains("hunter2") && shown.contains("lab."), "{shown}");
    }
    assert!(drawn(&yaml(yaml_cases[0]).unwrap_err()).contains("{user: u, password: ****}, bad: 1}"));
}
