//! The embedded packs, and what a lab adds.

use super::routers::{R1, R2, hellos};
use super::*;
use crate::analyze::packet::Columns;
use crate::analyze::{Error, Query};

const PROTOCOLS: &str = "ip ipv6 arp icmp icmpv6 tcp udp ethernet ppp hdlc frame_relay vlan isl llc ospf eigrp rip bgp \
    isis pim dvmrp l2tp lacp pagp udld cdp lldp stp vtp dtp snmp telnet ssh radius tacacs dns http dhcp bootp gre esp \
    ah mpls eapol tls ssl isakmp nbns slarp ocsp wccp auto_rp loop hsrp vrrp";

fn load(text: &str) -> Result<Packs, Error> {
    Packs::load(&[("protocols/own.yaml".to_owned(), text.to_owned())])
}

#[test]
fn every_protocol_has_a_full_pack() {
    let packs = Packs::default();
    assert_eq!(packs.validation_error(), None);
    for name in PROTOCOLS.split_whitespace() {
        let pack = packs.get(name).unwrap();
        assert!(!pack.description.is_empty() && !pack.fields.is_empty() && !pack.examples.is_empty(), "{name}");
    }
}

#[tokio::test]
async fn tshark_compiles_every_field_and_filter() {
    let (packs, mut columns) = (Packs::default(), Columns::default());
    let (mut filters, mut fields) = (Vec::new(), Vec::new());
    for pack in packs.all() {
        filters.extend([&pack.filter].into_iter().chain(pack.examples.values()).map(|filter| format!("({filter})")));
        fields.extend(pack.fields.keys().chain(pack.meanings.keys()).chain(&pack.secrets).cloned());
        for check in pack.checks.values() {
            filters.extend(check.until.iter().chain([&check.when]).map(|condition| format!("({condition})")));
            check.clone().fields_mut().for_each(|field| columns.bind(field));
        }
    }
    fields.extend(columns.printed().map(str::to_owned));
    Query { filter: Some(filters.join(" || ")), fields }.validate(&Tshark::default()).await.unwrap();
}

#[tokio::test]
async fn a_lab_adds_checks_and_one_that_tshark_cannot_serve_is_left_out() {
    let text = "\
name: ospf
checks:
  slow-hellos: {severity: minor, problem: Slow, fix: Hurry., when: ospf.hello.hello_interval > 5, rule: {kind: match}}
---
name: own
filter: ip.proto == 89
layers: [ip]
checks:
  future: {severity: major, problem: P, fix: F, when: ip.no_such_field, rule: {kind: match}}
";
    let packs = load(text).unwrap();
    let capture = file(&hellos(2, [R1, R2.every(5)]).pcap());
    let analysis = diagnosis(&packs).run(&Tshark::default(), &capture).await.unwrap();
    let rules: Vec<_> = analysis.findings.iter().map(|finding| &finding.rule).collect();
    assert_eq!(rules, ["ospf-timers", "slow-hellos"]);
    assert_eq!(analysis.notices, ["the check future did not run: this tshark has no field `ip.no_such_field`"]);
}

#[test]
fn a_pack_that_could_never_work_is_refused_with_the_cause() {
    let check =
        |name: &str, rest: &str| format!("name: ip\nchecks:\n  {name}: {{severity: info, problem: P, fix: F, {rest}}}");
    for (text, cause) in [
        ("name: new".to_owned(), "needs a `filter`"),
        ("name: new\nfilter: udp.port == 9".to_owned(), "under `layers`"),
        ("name: ip\nfeilds: {}".to_owned(), "feilds"),
        (check("c", "when: ip.ttl >= 3, rule: {kind: match}"), "is not a number"),
        (check("c", "when: (ip.ttl), rule: {kind: match}"), "no parentheses"),
        (check("c", "when: ip, by: [-X], rule: {kind: match}"), "not a field name"),
        (check("c", "when: ip, rule: {kind: unanswered, tries: 2, grace: 1s}"), "needs `until`"),
        (check("c", "when: ip, explained_by: [x], rule: {kind: match}"), "not a check"),
        (check("latency", "when: ip, rule: {kind: match}"), "two packs have a check `latency`"),
    ] {
        let error = load(&text).unwrap_err();
        let message = format!("{error} {:?}", std::error::Error::source(&error).map(ToString::to_string));
        assert!(message.contains("protocols/own.yaml") && message.contains(cause), "{message}");
    }
}
