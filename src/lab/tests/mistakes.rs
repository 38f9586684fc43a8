//! Each mistake gives one message, which names it.

use super::*;

/// Wrong keys and values, which the schema refuses too.
pub const OF_SHAPE: &[(&str, &str)] = &[
    ("node: {A: }", "3:1: unknown key `node` (did you mean `nodes`?)"),
    ("server: http://x", "unknown key `server` (use name, id, vars,"),
    ("nodes: {A: {tempalte: X}}", "3:13: unknown key `tempalte` (did you mean `template`?)"),
    ("nodes: [A, B]", "expected keys with values, found a list"),
    ("nodes: {A: {state: stoped}}", "unknown state `stoped` (did you mean `stopped`?)"),
    ("nodes: {A: {ip: [a]}}", "expected a single value"),
    ("nodes: {A: {at: [1]}}", "a position is a list of two"),
    ("nodes: {A: {at: [1, 1.5]}}", "`1.5` is not a whole number"),
    ("nodes: {A: {ready: 30}}", "`30` is not `prompt`, `none` or a duration"),
    ("nodes: {A: {ready: {matchs: x}}}", "did you mean `matches`?"),
    ("templates: {T: {type: quemu}}", "did you mean `qemu`?"),
    ("links: A -- B", "`links` is a list"),
    ("links: [{vlan: 1}]", "a link needs `link`"),
    ("nodes: {A: , B: }\nlinks: [{link: A -- B, vlan: 0}]", "`0` is not a whole number from 1 to 4094"),
    ("nodes: {A: , B: }\nlinks: [{link: A -- B, vlan: 4095}]", "`4095` is not a whole number"),
    ("nodes: {A: , B: }\nlinks: [{link: A -- B, trunk: maybe}]", "`maybe` is not true or false"),
    ("nodes: {A: , B: }\nlinks: [{link: A -- B, loss: 101%}]", "`101%` is not a whole percentage"),
    ("nodes: {A: , B: }\nlinks: [{link: A -- B, loss: 1}]", "`1` is not a whole percentage"),
    ("nodes: {A: , B: }\nlinks: [{link: A -- B, delay: 20}]", "`20` is not a time"),
    ("nodes: {A: , B: }\nlinks: [{link: A -- B, state: off}]", "unknown link state `off` (use up, down)"),
    ("nodes: {A: , B: }\ntests: {t: {from: A, ping: B, expect: no}}", "unknown result `no`"),
    ("nodes: {A: , B: }\ntests: {t: {from: A, ping: B, points: -1}}", "`-1` is not a whole number"),
];

#[track_caller]
fn check(prefix: &str, cases: &[(&str, &str)]) {
    for (body, expected) in cases {
        assert_refused(yaml(&format!("{prefix}{body}")), expected);
    }
}

#[test]
fn in_shape() {
    check("", OF_SHAPE);
}

#[test]
fn in_yaml() {
    check(
        "",
        &[
            ("name: again", "3:1: `name` is given twice"),
            ("nodes: {A: {ip: dhcp, ip: dhcp}}", "3:23: `ip` is given twice"),
            ("nodes:\n  A:\n  A:", "5:3: `A` is given twice"),
            ("nodes: {A: {ip: {{ x }}}}", "needs quotes"),
            ("nodes: {A: {ip: 10.{{ x }}.0.1/24}}", "needs quotes"),
            ("nodes: !include other.yaml", "no YAML tags"),
            ("nodes: &a {A: *a}", "inside its own anchor"),
            ("nodes: {<<: text}", "`<<` takes a map"),
            ("vars:\u{a0}{}\nnodes: {}", "line 3 has a no-break space"),
            ("---\nname: u", "one YAML document"),
        ],
    );
}

#[test]
fn in_the_name() {
    assert_refused(load("lab.yaml", ""), "the lab needs `name`");
    for name in ["a/b", r"a\b", "..", r#""a\nb""#] {
        assert_refused(load("lab.yaml", &format!("name: {name}")), "GNS3 cannot call a project");
    }
    assert_refused(load("lab.toml", ""), "cannot tell the syntax");
}

#[test]
fn in_nodes() {
    check(
        "nodes: ",
        &[
            ("{A: {template: null}}", "a node needs `template`"),
            ("{PC1..3: , PC2: }", "3:19: there is already a node `PC2`"),
            ("{PC1..PC3: }", "a range is two numbers"),
            ("{my pc: }", "`my pc` cannot be a node's name"),
            ("{A: {was: B}, B: }", "`B` is still the name of a node"),
            ("{A1..2: {was: Old}}", "`Old` is an earlier name twice"),
            ("{A1..2: {was: B1..2}}", "`was` takes no range"),
            ("{A: {after: Egde}, Edge: }", "no node `Egde` (did you mean `Edge`?)"),
            ("{A: {after: A}}", "`A` cannot start after itself"),
            ("{A: {after: B}, B: {after: C}, C: {after: A}, D: {after: A}}", "could start: A, B, C"),
            ("{A: {config: x, ip: dhcp}}", "`ip` cannot go with `config`"),
            ("{A: {config: x, config_file: y}}", "`config_file` cannot go with `config`"),
            ("{A: {ip: 10.0.0.1}}", "with a prefix length"),
            ("{A: {ip: 10.0.0.255/24}}", "network or broadcast"),
            ("{A: {ip: 10.0.0.1/24, gateway: 10.0.1.1}}", "outside the subnet 10.0.0.0/24"),
            ("{A: {ip: 10.0.0.1/24, gateway: 10.0.0.1}}", "own address"),
            ("{A: {ip: dhcp, gateway: 10.0.0.1}}", "`gateway` needs an address"),
            ("{A: {ready: {matches: '('}}}", "not a regular expression: unclosed group"),
            ("{A: {ready: 999years}}", "or a duration"),
            ("{A: {login: {user: u}}}", "a login needs `password`"),
            ("{A: {files: {../x: y}}}", "not a path inside the node's directory"),
            ("{A: {files: {/etc/x: y}}}", "not a path inside the node's directory"),
            (r"{A: {files: {'a\..\..\x': y}}}", "not a path inside the node's directory"),
        ],
    );
}

#[test]
fn in_templates() {
    check(
        "templates: ",
        &[
            ("{T: {}}", "a template needs `from` or `type`"),
            ("{T: {from: X, type: qemu}}", "`type` cannot go with `from`"),
            ("{ab: {from: X}, AB: {from: X}}\nnodes: {N: {template: Ab}}", "could be the template `ab` or `AB`"),
        ],
    );
    let lines = yaml("templates: {A: {from: B}, B: {from: A}}").unwrap_err().lines();
    assert_eq!(lines, [23, 37].map(|column| format!("lab.yaml:3:{column}: this `from` leads in a circle")));
}

#[test]
fn in_links() {
    check(
        "nodes: {PC1..3: , SW: }\nlinks:\n- ",
        &[
            ("PC1 - PC2", "a link is two ends"),
            ("PC1 -- sw:e0", "5:10: the lab has no node `sw` (did you mean `SW`?)"),
            ("'PC1: -- SW'", "a link end is"),
            ("SW:e0 -- SW:e1", "cannot link `SW` to itself"),
            ("PC1..3 -- SW:e0", "`SW:e0` already has a link"),
            ("PC1 -- SW:e0\n- SW:e0 -- PC2", "6:3: `SW:e0` already has a link"),
            ("PC1..3 -- SW:e1..2", "do not pair up: 3 and 2"),
            ("{link: PC1 -- SW, vlan: 2, trunk: true}", "`vlan` cannot go with `trunk`"),
            ("{link: PC1 -- SW, native_vlan: 2}", "`native_vlan` needs `trunk`"),
            ("{link: PC1 -- SW, jitter: 5ms}", "`jitter` needs a `delay`"),
            ("{link: PC1 -- SW, delay: 33s}", "up to 32767ms"),
            ("{link: PC1 -- SW, delay: 500us}", "whole milliseconds"),
        ],
    );
}

#[test]
fn in_tests() {
    check(
        "nodes: {PC1..2: }\ntests:\n  t: ",
        &[
            ("{from: PC1}", "a test needs `ping` or `run` or `capture`"),
            ("{ping: PC1}", "a `ping` test needs `from`"),
            ("{from: PC1, run: x}", "a `run` test needs `matches`"),
            ("{from: PC1, ping: PC2, sees: x}", "a `ping` test has no `sees`"),
            ("{from: PC1, ping: PC1}", "proves nothing"),
            ("{from: PC1..1, ping: PC1}", "proves nothing"),
            ("{from: PC1, ping: pc2}", "did you mean `PC2`?"),
            ("{from: PC1, ping: 10.0.0.256}", "is not an address"),
            ("{capture: X:e0, sees: arp}", "no node `X`"),
        ],
    );
}

#[test]
fn in_templating() {
    check(
        "vars: {site: 1, empty: }\nnodes: ",
        &[
            ("{A1..9: {config: '{{ stie }}'}}", "did you mean `site`?"),
            ("{A: {config: '{{ empty }}'}}", "needs a value under `vars`"),
            ("{A: {config: '{{ PATH }}'}}", "undefined"),
            ("{A: {config: '{{ i }}'}}", "has a range"),
            ("{A: {config: '{{ student.classroom }}'}}", "the columns of `--roster FILE`"),
            ("{A: {config: '{{ site '}}", "syntax error"),
            ("{A: {config: '{% include \"x\" %}'}}", "cannot include"),
            ("{A255..256: {ip: '10.0.{{ i }}.1/24'}}", "`10.0.256.1/24` is not"),
        ],
    );
    check("vars: ", &[("{node: 1}", "`node` is set by labctl"), ("{my-var: 1}", "cannot be a variable's name")]);
}
