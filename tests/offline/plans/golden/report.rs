//! How a plan is shown.

use insta::assert_snapshot;
use labctl::model::{Live, Version};
use labctl::plan::conceal;
use labctl::render::plan::{PlanReport, json, text};
use uuid::Uuid;

use super::{Bench, campus};

#[test]
fn as_json() {
    let mut lab = campus();
    lab.edit("10.0.0.1", "10.0.0.9");
    lab.edit("ip forwarding\\n", "");
    lab.add_keys("PC1", "at: [1, 2]");
    lab.server.save_line("PC2", "ip dns 10.0.0.53");
    let report = json(&lab.plan("apply").unwrap());
    let printed = serde_json::to_string_pretty(&report).unwrap();
    assert_eq!(serde_json::from_str::<PlanReport>(&printed).unwrap(), report);
    assert_snapshot!(printed);
}

#[test]
fn a_changed_secret_shows_as_a_change_and_no_more() {
    let routes: String = (1..9).map(|n| format!("ip route 10.{n}.0.0 255.255.0.0 Null0\\n")).collect();
    let file = format!(
        r#"
name: secrets
nodes:
  R1: {{template: c3725, config: "hostname %h\nenable secret hunter2\n{routes}banner motd hunter\n"}}
  Web: {{template: Alpine, properties: {{environment: "MODE=test\nAPI_TOKEN=hunter2"}}}}"#
    );
    let mut lab = Bench::empty(Version::V3_0, &file);
    let first = lab.run("apply");
    lab.edit("hunter", "tiger");
    assert_snapshot!(first + &lab.run("apply"));
}

#[test]
fn the_server_cannot_steer_the_terminal() {
    let mut lab = campus();
    lab.server.add_node("\x1b]0;title\x07", "VPCS");
    lab.server.rename_node("SW1", "\x1b[2JSW\r1");
    lab.server.save_line("PC1", "echo \x1b[2J\u{9b}2J\u{202e}");
    let coloured = text(&lab.plan("apply --overwrite").unwrap());
    assert!(!coloured.contains("\x1b[2J") && !coloured.contains(['\x07', '\r', '\u{9b}']));
    assert_snapshot!(lab.run("apply --overwrite"));
}

const NOTED: &str = "name: noted\nnodes: {PC1: {template: VPCS}}\nnotes: {login: {text: 'password hunter2'}}";

#[test]
fn an_observed_note_is_masked_and_plans_the_same() {
    let applied = Bench::built(Version::V3_0, NOTED);
    let [mut in_file, mut in_gns3, mut unrecorded] = [(); 3].map(|()| applied.clone());
    in_file.edit("hunter2", "hunter3");
    in_gns3.server.drawing("password hunter2").unwrap().text = Some("password hunter3".to_owned());
    unrecorded.server.project().record = None;
    for mut lab in [applied, in_file, in_gns3, unrecorded] {
        for command in ["apply --adopt", "apply --adopt --drift keep"] {
            let observed = lab.plan_with(command, |lab, live, options| {
                options.seed = Uuid::nil();
                conceal(lab, live);
                let printed = serde_json::to_string(live).unwrap();
                assert!(!printed.contains("hunter"), "{printed}");
                *live = serde_json::from_str::<Live>(&printed).unwrap();
            });
            assert_eq!(json(&observed.unwrap()), json(&lab.plan(command).unwrap()));
        }
    }
}

#[test]
fn projects_with_no_record_conceal_one_secret_differently() {
    let mut lab = Bench::built(Version::V3_0, NOTED);
    lab.server.project().record = None;
    let [first, second] = [1, 2].map(|id| {
        lab.server.project().id = Uuid::from_u128(id);
        let mut live = lab.server.live.clone();
        conceal(&lab.lab, &mut live);
        live.project.unwrap().drawings[0].concealed.unwrap()
    });
    assert_ne!(first, second);
}

#[test]
fn a_salted_digest_follows_the_salt_and_the_secrets() {
    let digest = |password: &str, salt| {
        let plan = Bench::empty(Version::V3_0, &NOTED.replace("hunter2", password)).plan("apply").unwrap();
        plan.salted_digest(Uuid::from_u128(salt))
    };
    assert_eq!(digest("a", 1), digest("a", 1));
    assert_ne!(digest("a", 1), digest("a", 2));
    assert_ne!(digest("a", 1), digest("b", 1));
}
