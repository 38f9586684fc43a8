//! Values that GNS3, Dynamips or VPCS would reject or change are refused before the apply.

use labctl::lab::{Inputs, Source};
use labctl::model::Version;

use super::Bench;

/// Returns the error of loading or planning a lab, or an empty string if there is none.
fn find_error(body: &str) -> String {
    let file = format!("name: limits\ndefaults: {{template: VPCS}}\n{body}");
    if let Err(error) = Source::from_text("lab.yaml".as_ref(), &file).and_then(|it| it.load(&Inputs::default())) {
        return format!("{error:?}");
    }
    let problems = Bench::empty(Version::V3_0, &file).plan("apply").err().unwrap_or_default();
    assert!(problems.iter().all(|problem| problem.span != Default::default()), "{problems:?}");
    problems.iter().map(|problem| format!("{} {:?}", problem.message, problem.help)).collect()
}

#[track_caller]
fn assert_refused(body: &str, expected: &str) {
    let error = find_error(body);
    assert!(error.contains(expected), "no `{expected}` in `{error}`");
}

#[test]
fn an_address_is_unique_on_its_segment() {
    let nodes = "nodes: {SW1..2: {template: Ethernet switch}, PC1..2: {ip: 10.0.0.1/24}}";
    let build_file = |vlan: u16| {
        let trunk = "{link: SW1:e0 -- SW2:e0, trunk: true}";
        format!("{nodes}\nlinks: [{trunk}, {{link: PC1 -- SW1:e1, vlan: 10}}, {{link: PC2 -- SW2:e1, vlan: {vlan}}}]")
    };
    assert_refused(&build_file(10), "PC1 and PC2 both have 10.0.0.1 on one segment");
    assert_refused(&format!("{nodes}\nlinks: [PC1 -- PC2]"), "both have 10.0.0.1");
    assert_eq!(find_error(&build_file(20)), "");
    assert_eq!(find_error(nodes), "");
}

#[test]
fn vpcs_takes_a_prefix_of_at_most_30_bits() {
    assert_refused("nodes: {PC1: {ip: 10.0.0.1/31}}", "30");
    assert_refused("nodes: {PC1: {config: ip 10.0.0.1/31}}", "30");
    assert_eq!(find_error("nodes: {PC1: {ip: 10.0.0.1/30}}"), "");
}

#[test]
fn a_gateway_is_in_the_subnet_of_its_host() {
    assert_refused("nodes: {PC1: {ip: 10.0.0.1/24, gateway: 10.0.1.1}}", "gateway");
}

#[test]
fn a_switch_name_has_no_quote() {
    assert_refused("nodes: {'rack19\"': {template: Ethernet switch}}", "rack19");
    assert_eq!(find_error("nodes: {rack19: {template: Ethernet switch}}"), "");
}

#[test]
fn a_switch_takes_64_links() {
    let build_file = |count: usize| {
        format!(
            "nodes: {{SW: {{template: Ethernet switch}}, PC1..{count}: {{}}}}\nlinks: [PC1..{count} -- SW:e1..{count}]"
        )
    };
    assert_refused(&build_file(65), "SW has more than 64 links");
    assert_eq!(find_error(&build_file(64)), "");
}

#[test]
fn an_enumerated_property_takes_only_its_values() {
    assert_refused("nodes: {R1: {template: FRR, properties: {boot_priority: sideways}}}", "boot_priority");
}

#[test]
fn the_host_name_placeholder_is_replaced_only_in_host_name_lines() {
    let file = "name: weather\nnodes: {R1: {template: c3725, config: \"hostname %h\\ndescription 80%humidity\"}}";
    let mut lab = Bench::built(Version::V3_0, file);
    let id = lab.server.project().nodes[0].id;
    let config = lab.server.config(id);
    assert!(config.contains("hostname R1\n") && config.contains("80%humidity"), "{config}");
}

#[test]
fn an_edit_to_a_banner_line_that_looks_like_a_comment_is_applied() {
    let file = "name: banner\nnodes: {R1: {template: c3725, config: \"banner motd ^\\n# Monday\\n! one\\n^\"}}";
    let mut lab = Bench::built(Version::V3_0, file);
    let id = lab.server.project().nodes[0].id;
    for (old, new) in [("# Monday", "# Tuesday"), ("! one", "! two")] {
        lab.edit(old, new);
        lab.run("apply");
        assert!(lab.server.config(id).contains(new));
    }
}

#[test]
fn a_note_holds_only_characters_of_xml() {
    assert_refused("nodes: {PC1: {}}\nnotes: {bell: {text: \"\\a\"}}", "a note cannot hold the character");
}
