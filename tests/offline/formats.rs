//! Files that a released labctl stored must open whole. `tests/fixtures/format-1/README.md` lists them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use labctl::apply::StateDir;
use labctl::class::Logins;
use labctl::fault::History;
use labctl::model::{Live, Record};
use labctl::ops::saved_plan::SavedPlan;
use secrecy::ExposeSecret;
use serde_json::{Value, json};

fn get_fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1").join(name)
}

fn read_fixture(name: &str) -> String {
    fs::read_to_string(get_fixture_path(name)).unwrap()
}

/// Asserts that every value in `stored` is at the same path in `loaded`, which may have more keys.
#[track_caller]
fn assert_preserved(stored: &Value, loaded: &Value, path: &str) {
    match (stored, loaded) {
        (Value::Object(stored), Value::Object(_)) => {
            stored.iter().for_each(|(key, value)| assert_preserved(value, &loaded[key], &format!("{path}.{key}")));
        }
        (Value::Array(stored), Value::Array(loaded)) if stored.len() == loaded.len() => {
            stored.iter().zip(loaded).for_each(|(stored, loaded)| assert_preserved(stored, loaded, path));
        }
        _ => assert_eq!(stored, loaded, "at {path}"),
    }
}

/// Plans `lab_text` against the pinned `observe` output, and returns the plan's JSON.
fn plan_against_observed(lab_text: &str) -> Value {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("lab.yaml"), lab_text).unwrap();
    fs::copy(get_fixture_path("motd.txt"), directory.path().join("motd.txt")).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_labctl"))
        .args(["plan", "--json", "--var", "site=2", "--drift", "keep", "--from"])
        .arg(get_fixture_path("observed.json"))
        .current_dir(&directory)
        .env_clear()
        .output()
        .unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

#[test]
fn records_load_without_loss() {
    for name in ["labctl-record-0.json", "labctl-record-1.json", "importing-record.json"] {
        let text = read_fixture(name);
        let record = Record::from_bytes(text.as_bytes()).unwrap();
        let stored = serde_json::from_str(text.split_once('\n').unwrap().1).unwrap();
        assert_preserved(&stored, &json!(record), name);
    }
}

#[test]
fn observe_output_loads_without_loss_and_holds_the_newest_record() {
    let stored: Value = serde_json::from_str(&read_fixture("observed.json")).unwrap();
    let observed: Live = serde_json::from_value(stored.clone()).unwrap();
    assert_preserved(&stored, &json!(observed), "observed.json");
    let files = Record::FILES.map(read_fixture);
    assert_eq!(observed.project.unwrap().record, Record::newest(files.iter().map(String::as_bytes)).unwrap());
}

#[test]
fn unchanged_lab_has_an_empty_plan() {
    let plan = plan_against_observed(&read_fixture("lab.yaml"));
    assert_eq!(json!([plan["steps"], plan["held"], plan["drift"]]), json!([[], [], []]));
}

/// If a stored digest no longer matched the observed value, `--drift keep` would hold the edit as a conflict.
#[test]
fn stored_digests_match_every_kind_of_field() {
    for (old, new, expected_step) in [
        ("at: [-120, -200]", "at: [0, 0]", "update R1"),
        ("firewall.svg", "router.svg", "update R1"),
        ("console_auto_start: false", "console_auto_start: true", "update R1"),
        ("      ! uplink\n", "      ip forwarding\n", "configure R1"),
        ("SW1:e1, vlan: 10", "SW1:e1, vlan: 20", "update SW1"),
        ("native_vlan: 10", "native_vlan: 20", "update SW1"),
        ("SW2:e0, trunk: true", "SW2:e0, vlan: 30", "update SW2"),
        ("SW2:e1, vlan: 10", "SW2:e1, vlan: 10, loss: 5%", "update PC2:e0 -- SW2:e1"),
        ("delay: 20ms", "delay: 30ms", "update SW1:e3 -- Spare1:e0"),
        ("state: down", "state: up", "update Spare2:e0 -- Spare3:e0"),
        ("ip: dhcp", "ip: 10.9.0.1/24", "configure Spare1"),
        ("ip dns 10.9.0.53", "ip dns 10.9.0.54", "configure Spare2"),
        ("Spare3: {state: stopped}", "Spare3: {}", "start Spare3"),
        ("Start here", "Read this", "update note hint"),
        ("at: [-300, 150]", "at: [-300, 100]", "update note title"),
    ] {
        let plan = plan_against_observed(&read_fixture("lab.yaml").replace(old, new));
        assert_eq!(json!([plan["held"], plan["drift"]]), json!([[], []]), "after `{new}`");
        let describe = |step: &Value| format!("{} {}", step["action"], step["target"]).replace('"', "");
        let steps: Vec<_> = plan["steps"].as_array().unwrap().iter().map(describe).collect();
        assert!(steps.iter().any(|step| step == expected_step), "after `{new}`: {steps:?}");
    }
}

#[test]
fn saved_plans_load_without_loss() {
    for name in ["saved.plan", "class.plan"] {
        let saved = SavedPlan::read(&get_fixture_path(name)).unwrap();
        assert_preserved(&serde_json::from_str(&read_fixture(name)).unwrap(), &json!(saved), name);
    }
}

#[test]
fn fault_history_replays_every_event() {
    let directory = tempfile::tempdir().unwrap();
    let cases = History::new(&StateDir::beside(directory.path()), Some(&get_fixture_path("faults.jsonl"))).cases();
    let cases = cases.unwrap();
    let summaries = cases.iter().map(|case| {
        json!([case.fault.label.issue_key, case.broke, case.revealed, case.ended.map(|(how, _)| how), case.remark])
    });
    let expected = json!([
        ["link-wrong-port", ["reach"], 1, "undone", null],
        ["switch-access-vlan", ["reach"], 0, "reset", null],
        ["host-address", ["reach"], 3, "repaired", null],
        ["link-unplugged", ["reach"], 0, "destroyed", null],
        ["harmless", null, 0, "withdrawn", "it broke no test"],
        ["link-delay", ["reach"], 0, null, null],
    ]);
    assert_eq!(Value::from_iter(summaries), expected);

    let lines: Vec<Value> = read_fixture("faults.jsonl").lines().map(|line| line.parse().unwrap()).collect();
    for (stored, case) in lines.iter().filter_map(|line| line["event"].get("dealt")).zip(&cases) {
        assert_preserved(stored, &json!(case), "faults.jsonl");
    }
}

#[test]
fn logins_file_keeps_its_rows_when_one_is_added() {
    const URL: &str = "http://127.0.0.1:13800";
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("logins.csv");
    fs::copy(get_fixture_path("logins.csv"), &path).unwrap();
    let mut logins = Logins::read(&path).unwrap();
    assert_eq!(logins.password(URL, "student-s2").unwrap().expose_secret(), "p4nbsiu3k6mazap");
    logins.list(URL, "s03", "s03", "course-s03");
    logins.save().unwrap();
    let expected = format!("{}s03,s03,,course-s03,{URL}\n", read_fixture("logins.csv"));
    assert_eq!(fs::read_to_string(&path).unwrap(), expected);
}
