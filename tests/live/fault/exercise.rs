//! Exercises as an instructor runs them, on two hosts.

use std::collections::HashSet;
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::json;
use xtask::bed::{Machine, Version};

use super::{SWITCHED, keys, latest, list, versions};
use crate::harness::{Lab, text};
use crate::server;

const REACH: &str = "tests: {reach: {from: PC1, ping: 10.1.0.12}}";

/// Defines a test for each scenario function, with a permit for its number of running hosts.
macro_rules! define_scenario_tests {
    ($($scenario:ident: $host_count:literal,)+) => {
        mod scenario {
            $(#[test]
            fn $scenario() {
                super::run_scenario(super::$scenario, $host_count);
            })+
        }
    };
}

define_scenario_tests! {
    ten_rounds_repeat_nothing: 4,
    a_killed_run_is_undone: 2,
    other_commands_keep_the_secret: 2,
    a_saved_or_lost_fault_is_undone: 2,
    a_class_gets_different_faults: 6,
    what_the_tests_cross_is_tried_first: 6,
}

fn run_scenario(scenario: fn(Version), host_count: usize) {
    let _permit = Machine::hosts(host_count).unwrap();
    versions(Version::V2_2).into_iter().for_each(scenario);
}

fn applied(version: Version, tests: &str) -> Lab<'static> {
    let lab = Lab::new(server(version), &format!("{SWITCHED}{tests}"));
    lab.apply("");
    lab
}

/// The rounds alternate between two labs that share a history.
fn ten_rounds_repeat_nothing(version: Version) {
    let labs = [applied(version, REACH), applied(version, REACH)];
    let shared = format!("--history {}", labs[0].path().join("term.jsonl").display());
    // Both runs of a pair start together, with one seed, and have only the history to tell them apart.
    let round = |lab: &Lab| {
        lab.ok(&format!("fault inject --yes --seed 7 {shared}")).assert_contains("Failing: reach");
        lab.ok("plan --detailed-exitcode");
        lab.ok("fault resolve --yes").assert_contains("1 passed");
    };
    for _ in 0..5 {
        thread::scope(|scope| {
            scope.spawn(|| round(&labs[0]));
            round(&labs[1]);
        });
    }
    let had = keys(&labs[1].ok(&format!("fault history --json {shared}")));
    assert_eq!((had.len(), had.iter().collect::<HashSet<_>>().len()), (10, 10), "{had:?}");
    let left = keys(&labs[1].ok(&format!("fault list --json {shared}")));
    assert!(!left.is_empty() && left.iter().all(|key| !had.contains(key)), "{left:?}");
    labs[1]
        .run(&format!("fault inject --yes {shared} --exclude {}", left.join(",")))
        .assert_exit_code(1)
        .assert_contains("no fault is left");
    labs[1]
        .run(&format!("fault inject --yes {shared} {}", had[0]))
        .assert_exit_code(1)
        .assert_contains("no fault is left");
}

/// The run dies between its steps: the link is down, and the address is being typed.
fn a_killed_run_is_undone(version: Version) {
    let lab = applied(version, REACH);
    let project = lab.project();
    let mut run = lab.command("fault inject host-duplicate-address --yes").stdout(Stdio::null()).spawn().unwrap();
    let (began, is_down) = (Instant::now(), || project.list("links").iter().any(|link| link["suspend"] == true));
    while !is_down() && began.elapsed() < Duration::from_secs(120) {
        thread::sleep(Duration::from_millis(20));
    }
    thread::sleep(Duration::from_millis(700));
    run.kill().unwrap();
    run.wait().unwrap();
    assert!(is_down());
    assert_eq!(latest(&lab)["resolved"], false);
    lab.ok("fault resolve --yes").assert_contains("Duplicate address").assert_contains("1 passed");
    assert!(!is_down() && project.pings("PC1", "10.1.0.12") && project.pings("PC2", "10.1.0.11"));
    lab.ok("fault resolve --yes").assert_contains("Nothing to undo");
    lab.ok("plan --detailed-exitcode");
}

/// The lab has no tests, so labctl's own pings are the proof.
fn other_commands_keep_the_secret(version: Version) {
    let lab = applied(version, "");
    let project = lab.project();
    let outputs = || ["plan", "status", "apply --yes"].map(|command| lab.ok(command).stdout);
    let observed = || {
        let mut project = lab.ok("observe").json()["project"].take();
        project["record"]["serial"].take();
        let links = project["links"].as_array_mut().unwrap();
        links.iter_mut().for_each(|link| link["id"] = json!(null));
        links.sort_by_key(ToString::to_string);
        project
    };
    let (before, seen) = (outputs(), observed());
    lab.run("fault inject").assert_exit_code(1).assert_contains("--yes");
    lab.run("fault inject link-dwon --yes").assert_exit_code(1).assert_contains("did you mean `link-down`?");
    lab.run("fault inject --type ospf --yes").assert_exit_code(1).assert_contains("no matching fault applies");

    let only = ["link-wrong-port", "switch-trunk-as-access"];
    let mut others = keys(&lab.ok("fault list --all --json"));
    others.retain(|key| !only.contains(&key.as_str()));
    let run =
        lab.run(&format!("fault inject --yes --json --count 3 --exclude {}", others.join(","))).assert_exit_code(3);
    let dealt = run.json();
    assert_eq!((&dealt["short_by"], &dealt["tickets"][1]["verified"]), (&json!(1), &json!(true)), "{run}");
    assert_eq!(outputs(), before);
    assert_eq!(observed(), seen);
    lab.write("observed.json", &lab.ok("observe").stdout);
    lab.ok("plan --from observed.json --detailed-exitcode");
    assert!(!project.pings("PC1", "10.1.0.12"));

    let hint = lab.ok("fault reveal link-wrong-port").assert_contains("Hint 1");
    assert!(!hint.stdout.contains("Hint 2") && !hint.stdout.contains("Answer"), "{hint}");
    lab.ok("fault reveal link-wrong-port").assert_contains("Hint 2");
    lab.ok("fault reveal link-wrong-port").assert_contains("Answer: The cable");
    lab.ok("fault resolve link-wrong-port --yes").assert_contains("1 fault still active");
    assert!(!project.pings("PC1", "10.1.0.12"));
    lab.ok("reset --yes");
    lab.ok("fault check").assert_contains("No fault is active");
    assert!(project.pings("PC1", "10.1.0.12"));
    let history = list(&lab.ok("fault history --json"));
    let endings: HashSet<_> = history.iter().map(|fault| text(&fault["resolution"])).collect();
    assert_eq!(endings, ["undone", "reset"].map(String::from).into());
}

const OWN_FAULTS: &str = "
- &own
  issue_key: slip
  fault_type: own
  issue_name: A slip
  severity: minor
  difficulty: beginner
  site: host
  when: device == 'PC2'
  ways: [{inject: ip 10.1.0.99/24, undo: 'ip {{ address }}/{{ prefix }}'}]
  symptom: The printer is gone.
  hints: []
  answer: It moved.
- {<<: *own, issue_key: second}
- {<<: *own, issue_key: third}
- {<<: *own, issue_key: harmless, ways: [{impair: {delay_ms: 1}}]}
";

fn a_saved_or_lost_fault_is_undone(version: Version) {
    let lab = applied(version, REACH);
    let project = lab.project();
    lab.write("faults/own.yaml", OWN_FAULTS);
    lab.run("fault inject harmless --yes").assert_exit_code(1).assert_contains("1 tried and undone");
    assert!(keys(&lab.ok("fault history --json")).is_empty());
    assert!(keys(&lab.ok("fault list --json")).contains(&"harmless".to_owned()));

    // A restart from the GUI drops the fault, and the undo then has no reason to save.
    let startup = project.startup_config("PC2");
    lab.ok("fault inject slip --yes").assert_contains("The printer is gone.");
    project.power("PC2", "stop");
    lab.run("fault resolve --yes").assert_exit_code(1).assert_contains("`labctl start PC2`");
    lab.ok("start");
    lab.ok("fault resolve --yes");
    assert_eq!(project.startup_config("PC2"), startup);

    lab.ok("fault inject second --yes");
    lab.ok("stop PC2");
    lab.ok("start");
    assert!(project.startup_config("PC2").contains("10.1.0.99"));
    assert_eq!(lab.ok("plan --json").json()["drift"], json!([]));
    assert!(!lab.ok("observe").stdout.contains("10.1.0.99"));
    lab.ok("fault resolve --yes");
    assert!(project.startup_config("PC2").contains("10.1.0.12"));

    lab.ok("fault inject third --yes");
    lab.run("fault check").assert_exit_code(3).assert_contains("is still open");
    project.send_command("PC2", "ip 10.1.0.12/24");
    lab.ok("fault check").assert_contains("is repaired");
    assert_eq!(latest(&lab)["resolution"], "repaired");

    project.send_command("PC2", "ip 10.1.0.98/24");
    lab.run("fault inject --yes").assert_exit_code(1).assert_contains("fails its tests before any fault: reach");
}

fn what_the_tests_cross_is_tried_first(version: Version) {
    let nodes = "{SW: {template: Ethernet switch}, PC1..6: {ip: '10.1.0.1{{ i }}/24'}, Off1..20: {state: stopped}}";
    let links = "[PC1..6 -- SW:e1..6, Off1..20 -- SW:e11..30]";
    let lab =
        Lab::new(server(version), &format!("defaults: {{template: VPCS}}\nnodes: {nodes}\nlinks: {links}\n{REACH}"));
    lab.apply("");
    lab.ok("fault inject link-down --yes");
    assert_eq!(list(&lab.ok("fault history --all --json")).len(), 1);
}

fn a_class_gets_different_faults(version: Version) {
    let lab = Lab::new(server(version), &format!("{SWITCHED}{REACH}"));
    lab.write("class.csv", "id,n\ns1,1\ns2,2\ns3,3\n");
    lab.ok("apply --yes --roster class.csv");
    // The type has three faults, so chance alone would deal them apart two times in nine.
    lab.ok("fault inject --yes --type switch --roster class.csv");
    let dealt = keys(&lab.ok("fault history --json"));
    assert_eq!(dealt.iter().collect::<HashSet<_>>().len(), 3, "{dealt:?}");
    assert_eq!(list(&lab.ok("fault history --json --roster class.csv --student s2"))[0]["student"], "s2");
    lab.ok("fault resolve --yes --roster class.csv --student s1,s2");
    lab.ok("destroy --yes --roster class.csv");
    assert!(list(&lab.ok("fault history --json")).iter().all(|fault| fault["resolved"] == true));
    assert!(fs::read_to_string(lab.path().join(".labctl/faults.jsonl")).unwrap().contains("destroyed"));
}
