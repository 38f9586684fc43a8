//! A whole term, as an instructor's CI runs it.

use std::fs;
use std::io::Read;

use serde_json::Value;
use xtask::bed::{Machine, Server, Version};

use super::{access, class, copy, enrol, listed, log_in, login};
use crate::harness::{Lab, Project, text};

const FIRST: &str = r#"
defaults: {template: VPCS}
nodes:
  SW: {template: Ethernet switch}
  PC1..2: {ip: "10.{{ student.n }}.0.{{ i }}/24"}
links: ["PC1..2 -- SW:e1..2"]
"#;

/// PC1 is renamed, PC2's cable moves, and PC3 is new.
const SECOND: &str = r#"
defaults: {template: VPCS}
nodes:
  SW: {template: Ethernet switch}
  Staff: {ip: "10.{{ student.n }}.0.1/24", was: PC1}
  PC2..3: {ip: "10.{{ student.n }}.0.{{ i }}/24"}
links: ["Staff -- SW:e1", "PC2 -- SW:e4", "PC3 -- SW:e3"]
tests:
  new: {from: PC2, ping: PC3, points: 3}
"#;

const AS_IN_SECOND: [&str; 3] = ["PC2:0/0 SW:0/4", "PC3:0/0 SW:0/3", "SW:0/1 Staff:0/0"];
const APPLY: &str = "apply --yes --logins logins.csv";

#[test]
#[ignore = "runs in `cargo xtask matrix`"]
fn a_term_loses_no_work() {
    let server = Server::start(Version::V3_0).unwrap();
    let untouched = access(&server);
    let lab = Lab::new(&server, FIRST);
    let permit = Machine::hosts(39).unwrap();
    hand_out(&lab);
    students_work(&lab);
    change_the_lab(&lab);
    add_drop_and_reset(&lab);
    grade(&lab);
    night_and_restart(&lab);
    class(&lab, "destroy --yes")
        .assert_exit_code(0)
        .assert_contains("Logins deleted: 12 students")
        .assert_contains("left alone: s12");
    drop(permit);

    assert_eq!(lab.projects(), [format!("{}-s12", lab.name)]);
    assert!(archived(&lab, "s02").contains("10.2.0.22"));
    class(&lab, "destroy --yes --student s12").assert_exit_code(0);
    assert!(archived(&lab, "s12").contains("10.12.0.1"));
    assert_eq!((lab.projects().len(), access(&server)), (0, untouched));

    let last_term = login(&lab, "s01");
    lab.edit(&FIRST.replace("{template: VPCS}", "{template: VPCS, state: stopped}"));
    enrol(&lab, 1..=12);
    class(&lab, APPLY).assert_exit_code(0).assert_contains("Logins created: 12 students");
    assert_eq!(listed(&log_in(&lab, "s01"), "/projects", "name"), [format!("{}-s01", lab.name)]);
    assert!(server.api_as(&last_term.0, &last_term.1).is_err());
}

fn hand_out(lab: &Lab) {
    enrol(lab, 1..=12);
    let run = class(lab, APPLY)
        .assert_exit_code(0)
        .assert_contains("== 12 students (s01,")
        .assert_contains("Done: 12 students");
    assert_eq!(run.stdout.matches("create PC1").count(), 1, "{run}");
    assert!(copy(lab, "s07").pings("PC1", "10.7.0.2"));
    class(lab, "plan --detailed-exitcode --logins logins.csv").assert_exit_code(0);
}

fn students_work(lab: &Lab) {
    let as_student = |student: &str, work: &dyn Fn(&Project)| {
        let api = log_in(lab, student);
        let own = listed(&api, "/projects", "project_id");
        assert_eq!(own.len(), 1);
        work(&Project { api: &api, path: format!("/projects/{}", own[0]) });
    };
    as_student("s01", &|own| drop([own.send_command("PC1", "ip 10.1.0.11/24"), own.send_command("PC1", "save")]));
    as_student("s02", &|own| drop(own.send_command("PC1", "ip 10.2.0.22/24")));
    as_student("s03", &|own| {
        own.add_host("Mine");
        own.plug([("Mine", 0), ("SW", 4)]);
    });
    as_student("s04", &|own| own.api.delete(&own.node_path("PC1")).unwrap());
    as_student("s05", &|own| own.add_host("Staff"));
    as_student("s06", &|own| {
        own.add_host("Mess");
        drop([own.send_command("PC2", "ip 10.66.0.2/24"), own.send_command("PC2", "save")]);
    });

    let status = class(lab, "status --json").assert_exit_code(0).json();
    let changed = |student| {
        let changed = result(&status, student)["changed"].clone();
        changed.as_array().unwrap().iter().map(|work| text(&work["target"])).collect::<Vec<_>>()
    };
    assert_eq!(["s01", "s04", "s05", "s07"].map(changed), [&["PC1"][..], &["PC1"], &["Staff"], &[]]);
    class(lab, "plan --detailed-exitcode")
        .assert_exit_code(0)
        .assert_contains("left alone for 5 students (s01, s03, s04, s05, s06)");
}

fn change_the_lab(lab: &Lab) {
    lab.edit(SECOND);
    class(lab, APPLY).assert_exit_code(3).assert_contains("released by --restart");
    assert!(copy(lab, "s02").send_command("PC1", "show ip").contains("10.2.0.22"));
    class(lab, "apply --yes --restart")
        .assert_exit_code(3)
        .assert_contains("Changes held back: 3 students (s03, s04, s05)");

    for student in ["s01", "s02", "s06", "s07", "s08", "s09", "s10", "s11", "s12"] {
        assert_eq!(copy(lab, student).cables(), AS_IN_SECOND, "{student}");
    }
    assert!(copy(lab, "s01").pings("PC3", "10.1.0.11"));
    assert!(copy(lab, "s02").pings("PC2", "10.2.0.22"));
    assert_eq!(copy(lab, "s03").cables(), ["Mine:0/0 SW:0/4", "PC2:0/0 SW:0/2", "PC3:0/0 SW:0/3", "SW:0/1 Staff:0/0"]);
    assert_eq!(copy(lab, "s04").cables(), AS_IN_SECOND[..2]);
    assert_eq!(copy(lab, "s05").names(), ["PC1", "PC2", "PC3", "SW", "Staff"]);
    let plan = class(lab, "plan --json --restart").json();
    for (student, cause) in [("s03", "Mine"), ("s04", "deleted"), ("s05", "Staff")] {
        assert!(text(&result(&plan, student)["held"][0]["reason"]).contains(cause), "{}", result(&plan, student));
    }
}

fn add_drop_and_reset(lab: &Lab) {
    let password = login(lab, "s01");
    enrol(lab, (1..=11).chain([13]));
    class(lab, APPLY)
        .assert_exit_code(3)
        .assert_contains("Logins created: s13")
        .assert_contains("No longer in the roster, and left alone: s12");
    assert_eq!(login(lab, "s01"), password);
    assert_eq!(listed(&log_in(lab, "s13"), "/projects", "name"), [format!("{}-s13", lab.name)]);
    assert_eq!(copy(lab, "s13").cables(), AS_IN_SECOND);

    class(lab, "reset --yes --student s06").assert_exit_code(0);
    assert_eq!(copy(lab, "s06").names(), ["PC2", "PC3", "SW", "Staff"]);
    assert!(lab.backups().contains("10.66.0.2"));
}

fn grade(lab: &Lab) {
    copy(lab, "s08").power("PC3", "stop");
    class(lab, "test --csv grades.csv").assert_exit_code(3);
    let mut sheet = csv::Reader::from_path(lab.path().join("grades.csv")).unwrap();
    let column = sheet.headers().unwrap().iter().position(|name| name == "new").unwrap();
    let rows: Vec<_> = sheet.records().map(Result::unwrap).collect();
    let short: Vec<_> = rows.iter().filter(|row| &row[column] != "3").map(|row| &row[0]).collect();
    assert_eq!((rows.len(), short), (12, vec!["s08"]));
}

fn night_and_restart(lab: &Lab) {
    copy(lab, "s09").send_command("PC3", "ip 10.9.0.99/24");
    let changes = || result(&class(lab, "status --json").json(), "s07")["changed"].clone();
    let by_day = changes();
    class(lab, "stop").assert_exit_code(0);
    assert_eq!(changes(), by_day);
    lab.server.restart().unwrap();
    class(lab, "start").assert_exit_code(0);
    let api = log_in(lab, "s09");
    assert!(Project { api: &api, path: copy(lab, "s09").path }.pings("Staff", "10.9.0.99"));
    assert!(copy(lab, "s01").pings("PC2", "10.1.0.11"));
}

/// The text of the files in a student's archive.
fn archived(lab: &Lab, student: &str) -> String {
    let backups = fs::read_dir(lab.path().join(format!(".labctl/backups/{}-{student}", lab.name))).unwrap();
    let mut archives = backups.map(|it| it.unwrap().path().join("project.gns3project")).filter(|path| path.is_file());
    let mut archive = zip::ZipArchive::new(fs::File::open(archives.next().unwrap()).unwrap()).unwrap();
    let mut content = Vec::new();
    for index in 0..archive.len() {
        // GNS3 marks a directory as compressed, and gives it no data to unpack.
        if let Some(mut file) = Some(archive.by_index(index).unwrap()).filter(|entry| !entry.is_dir()) {
            file.read_to_end(&mut content).unwrap();
        }
    }
    String::from_utf8_lossy_owned(content)
}

/// A student's `result` in a class's JSON.
#[track_caller]
fn result(json: &Value, student: &str) -> Value {
    json["students"].as_array().unwrap().iter().find(|row| row["student"] == student).unwrap()["result"].clone()
}
