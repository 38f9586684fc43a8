//! What a student's login can and cannot do, and whose accounts labctl touches.

use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::json;
use xtask::bed::{Server, Version};

use super::{access, class, copy, enrol, listed, log_in, login};
use crate::harness::{Lab, Project};
use crate::server;

const LAB: &str = "nodes: {PC1..2: {template: VPCS, state: stopped}}\nlinks: [PC1 -- PC2]";
const APPLY: &str = "apply --yes --logins logins.csv";

#[test]
fn logins_on_3_0() {
    logins(Version::V3_0);
}

#[test]
#[ignore = "runs in `cargo xtask matrix`"]
fn logins_on_3_1() {
    logins(Version::V3_1);
}

fn logins(version: Version) {
    let server = Server::start(version).unwrap();
    server.api().post("/access/users", &json!({"username": "s03", "password": "their-own-password"})).unwrap();
    let untouched = access(&server);
    let lab = Lab::new(&server, LAB);
    lab.write("roster.csv", "id,n\ns01,1\n7,2\ns03,3\n");

    class(&lab, APPLY).assert_exit_code(1).assert_contains("exist already").assert_contains("s03");
    class(&lab, "plan --adopt --logins logins.csv")
        .assert_contains("Logins to create: 2 students (7, s01)")
        .assert_contains("did not make: s03");
    class(&lab, "apply --yes --logins roster.csv").assert_exit_code(1).assert_contains("not a logins file");
    assert_eq!((lab.projects().len(), lab.path().join("logins.csv").exists()), (0, false));

    let run = class(&lab, &format!("-vv {APPLY} --adopt")).assert_exit_code(0);
    let file = lab.path().join("logins.csv");
    let written = fs::read_to_string(&file).unwrap();
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    assert!(!run.to_string().contains(&login(&lab, "s01").1));
    assert_eq!((login(&lab, "7").0, login(&lab, "s03").1), ("student-7".to_owned(), String::new()));
    assert_eq!(listed(&server.api_as("s03", "their-own-password").unwrap(), "/projects", "name").len(), 1);
    has_only_their_own(&lab);

    let given = access(&server);
    class(&lab, APPLY).assert_exit_code(0);
    class(&lab, "apply --yes --logins other.csv").assert_exit_code(0).assert_contains("never resets");
    assert_eq!((fs::read_to_string(&file).unwrap(), access(&server)), (written, given));

    // The pool keeps a deleted project's name, which would bar its successor.
    server.api().delete(&copy(&lab, "s01").path).unwrap();
    class(&lab, APPLY).assert_exit_code(0).assert_contains("Access given: s01");
    gets_in_after_a_restart(&lab);

    let other = Lab::new(&server, LAB);
    other.write("roster.csv", "id,n\ns01,1\n");
    class(&other, &format!("{APPLY} --adopt")).assert_exit_code(0);
    class(&lab, "destroy --yes").assert_exit_code(0).assert_contains("Logins deleted: 7");
    assert_eq!(listed(&log_in(&lab, "s01"), "/projects", "name"), [format!("{}-s01", other.name)]);
    class(&other, "destroy --yes").assert_exit_code(0);
    assert_eq!(access(&server), untouched);
    server.api_as("s03", "their-own-password").unwrap();
}

fn has_only_their_own(lab: &Lab) {
    let (api, own, neighbour) = (log_in(lab, "s01"), copy(lab, "s01").path, copy(lab, "7").path);
    assert_eq!(listed(&api, "/projects", "name"), [format!("{}-s01", lab.name)]);
    Project { api: &api, path: own.clone() }.add_host("Mine");
    api.get("/symbols").unwrap();
    for (method, path) in
        [("GET", neighbour.clone()), ("GET", neighbour + "/nodes"), ("DELETE", own.clone()), ("PUT", own)]
    {
        let body = (method == "PUT").then(|| json!({"name": "renamed"}));
        assert_eq!(api.request(method, &path, body.as_ref()).unwrap().status, 403, "{method} {path}");
    }
}

fn gets_in_after_a_restart(lab: &Lab) {
    lab.server.restart().unwrap();
    let (api, path, began) = (log_in(lab, "s01"), copy(lab, "s01").path, Instant::now());
    if lab.server.version() == Version::V3_1 {
        api.post(&format!("{path}/open"), &json!({})).unwrap();
    }
    while listed(lab.server.api(), "/projects", "status").contains(&"closed".to_owned())
        && lab.server.version() == Version::V3_0
    {
        assert!(
            began.elapsed() < Duration::from_secs(60),
            "the server does not open the projects:\n{}",
            lab.server.log()
        );
        thread::sleep(Duration::from_millis(200));
    }
    let own = Project { api: &api, path };
    own.add_host("Later");
    assert_eq!(own.cables(), ["PC1:0/0 PC2:0/0"]);
}

#[test]
#[ignore = "runs in `cargo xtask matrix`"]
fn runs_at_once_lose_no_password() {
    let server = Server::start(Version::V3_0).unwrap();
    let lab = Lab::new(&server, "nodes: {PC1: {template: VPCS, state: stopped}}");
    enrol(&lab, 1..=4);
    thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(|| class(&lab, APPLY).assert_exit_code(0)))));
    for student in ["s01", "s02", "s03", "s04"] {
        assert_eq!(listed(&log_in(&lab, student), "/projects", "name"), [format!("{}-{student}", lab.name)]);
    }
}

#[test]
fn a_server_with_no_users_refuses_before_it_builds() {
    let lab = Lab::new(server(Version::V2_2), LAB);
    lab.write("roster.csv", "id,n\ns01,1\n");
    class(&lab, APPLY).assert_exit_code(1).assert_contains("GNS3 2.2 has no users");
    assert_eq!(lab.projects().len(), 0);
}

#[test]
fn two_courses_with_the_same_student_id_do_not_share_an_account() {
    let server = Server::start(Version::V3_0).unwrap();
    let [first_course, second_course] = [Lab::new(&server, LAB), Lab::new(&server, LAB)];
    enrol(&first_course, [1]);
    enrol(&second_course, [1]);
    class(&first_course, APPLY).assert_exit_code(0);

    let initial_access = access(&server);
    class(&second_course, APPLY)
        .assert_exit_code(1)
        .assert_contains("these accounts exist already")
        .assert_contains("s01");
    assert_eq!((second_course.projects().len(), access(&server)), (0, initial_access));

    second_course.write("roster.csv", "id,n,user\ns01,1,second-s01\n");
    class(&second_course, APPLY).assert_exit_code(0);
    assert_eq!(login(&second_course, "s01").0, "second-s01");
    for (own_course, other_course) in [(&first_course, &second_course), (&second_course, &first_course)] {
        let api = log_in(own_course, "s01");
        assert_eq!(listed(&api, "/projects", "name"), [format!("{}-s01", own_course.name)]);
        let node_path = copy(other_course, "s01").node_path("PC1");
        assert_eq!(api.request("DELETE", &node_path, None).unwrap().status, 403);
    }
}
