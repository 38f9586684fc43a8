//! Small files that would exhaust memory or CPU time without the limits.

use super::*;
use crate::lab::limits;

#[test]
fn an_alias_bomb_is_refused() {
    let levels: String = (1..30).map(|n| format!("x-{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9))).collect();
    assert_refused(yaml(&format!("x-0: &a0 lol\n{levels}")), "more than 1000000 keys and values");
}

#[test]
fn deep_yaml_is_refused_however_it_is_built() {
    assert_refused(yaml(&format!("vars: {}{}", "[".repeat(65), "]".repeat(65))), "nests more than 64");
    assert!(yaml(&format!("vars: {}", "[".repeat(50_000))).is_err());
    let levels: String = (1..100).map(|n| format!("x-{n}: &a{n} [*a{}]\n", n - 1)).collect();
    assert_refused(yaml(&format!("x-0: &a0 []\n{levels}")), "nests more than 64");
}

#[test]
fn huge_ranges_are_refused() {
    assert_refused(yaml("nodes: {A1..999999999999: }"), "a range has 50000 members at most");
    assert_refused(yaml("nodes: {A1..10000: , B: }"), "10000 nodes at most, and this makes 10001");
    assert_refused(yaml("nodes: {A: , B: }\nlinks: [A -- B, 'A:1..50000 -- B:1..50000']"), "50000 links at most");
    assert_refused(yaml("nodes: {A1..200: }\ntests: {t: {from: A1..200, ping: A1..200}}"), "10000 tests at most");
}

#[test]
fn ranges_cannot_multiply_a_large_value() {
    let symbol = "x".repeat(100_000);
    assert_refused(yaml(&format!("nodes: {{A1..10000: {{symbol: {symbol}}}}}")), "expands to more than 256 MiB");
}

#[test]
fn runaway_templating_is_stopped() {
    for (template, expected) in [
        ("{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}", "too much work"),
        ("{{ 'x' * 99999999 }}", "too much work"),
        ("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "recursion"),
        (&format!("{{{{ {}1 }}}}", "(".repeat(400)), "recursion"),
    ] {
        assert_refused(yaml(&format!("nodes: {{A1..10000: {{config: \"{template}\"}}}}")), expected);
    }
}

#[test]
fn a_long_expression_does_not_overflow_the_stack() {
    let render = |template: String| yaml(&format!("nodes: {{A1..1: {{config: '{template}'}}}}"));
    for step in [" + i", " | abs", ".a", "[0]", " and i", " if i", "()", r#" ~ "}}""#] {
        assert_refused(render(format!("{{{{ i{} }}}}", step.repeat(5000))), "500 words and signs at most");
    }
    assert_eq!(config(&render(format!("{{{{ i{} }}}}", " + i".repeat(249))).unwrap(), "A1"), "250");
    assert_refused(render(format!("{{% if i %}}{}{{% endif %}}", "{% elif i %}".repeat(5000))), "chain of `elif`");
}

#[test]
fn a_huge_file_is_refused() {
    assert_refused(yaml(&" ".repeat(limits::FILE_BYTES)), "larger than 16 MiB");
}
