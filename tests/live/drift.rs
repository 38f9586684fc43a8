//! What people do to a lab by hand, and what `apply` then does and leaves alone.

use serde_json::json;
use xtask::bed::{Machine, Version};

use crate::harness::{Lab, Project, text};
use crate::server;

/// `PC1` beside `PC10`, as tools that match by prefix confuse them.
const SWITCHED: &str = "
nodes:
  SW: {template: Ethernet switch}
  PC1: {template: VPCS, ip: 10.0.0.1/24, at: [0, 300]}
  PC10: {template: VPCS, ip: 10.0.0.10/24}
links:
  - {link: PC1 -- SW:e1, vlan: 10}
  - {link: PC10 -- SW:e2, vlan: 10}
notes:
  hello: {text: 'a <note> & more'}
";

fn stopped() -> String {
    format!("defaults: {{state: stopped}}{SWITCHED}")
}

fn hand_changes_are_put_back(version: Version) {
    let _permit = Machine::hosts(2).unwrap();
    let lab = Lab::new(server(version), SWITCHED);
    lab.apply("");
    let project = lab.project();
    let bystander = (project.node("PC10")["node_id"].clone(), project.links().remove(0));
    assert_eq!(bystander.1.0, "PC10:0/0 SW:0/2");

    project.power("PC1", "stop");
    lab.ok("plan --detailed-exitcode --drift keep").assert_contains("stopped");
    project.api.put(&project.node_path("PC1"), &json!({"name": "Mine"})).unwrap();
    assert_eq!(lab.apply(""), ["rename PC1", "start PC1", "wait PC1"]);
    project.api.delete(&project.node_path("PC1")).unwrap();
    lab.ok("plan --detailed-exitcode --drift keep").assert_contains("deleted in GNS3");
    assert_eq!(lab.apply(""), ["create PC1", "configure PC1", "link PC1:e0 -- SW:e1", "start PC1", "wait PC1"]);
    assert!(project.pings("PC1", "10.0.0.10"));
    assert_eq!((project.node("PC10")["node_id"].clone(), project.links().remove(0)), bystander);

    lab.edit(&SWITCHED.replace("PC1 -- SW:e1", "SW:Ethernet1 -- PC1:e0"));
    assert!(lab.apply("").is_empty());
    lab.edit(&SWITCHED.replace("PC1 -- SW:e1", "PC1 -- SW:e2").replace("PC10 -- SW:e2", "PC10 -- SW:e1"));
    assert_eq!(lab.apply("").len(), 4);
    assert_eq!(project.cables(), ["PC10:0/0 SW:0/1", "PC1:0/0 SW:0/2"]);
    assert!(project.pings("PC1", "10.0.0.10"));

    let grown = SWITCHED.replace("SW:e2", "SW:e11");
    lab.edit(&grown);
    assert!(lab.apply("").iter().all(|step| !step.starts_with("stop")));
    assert_eq!(project.node("SW")["ports"].as_array().unwrap().len(), 12);
    assert!(project.pings("PC1", "10.0.0.10"));

    for (setting, passes) in [("loss: 100%", false), ("state: up", true), ("state: down", false), ("state: up", true)] {
        lab.edit(&grown.replace("SW:e1,", &format!("SW:e1, {setting},")));
        assert_eq!(lab.apply(""), ["update PC1:e0 -- SW:e1"]);
        assert_eq!(project.pings("PC1", "10.0.0.10"), passes, "{setting}");
    }
}

fn peoples_work_survives(version: Version) {
    let _permit = Machine::hosts(2).unwrap();
    let lab = Lab::new(server(version), SWITCHED);
    lab.apply("");
    let project = lab.project();
    project.add_host("Theirs");
    project.plug([("Theirs", 0), ("SW", 3)]);
    project.send_command("PC1", "ip 10.0.0.77/24");
    project.send_command("PC1", "save");
    project.api.put(&project.node_path("PC1"), &json!({"x": 555})).unwrap();
    assert!(lab.apply("").is_empty());
    assert_eq!(project.node("PC1")["x"], 555);
    assert_eq!(project.cables().len(), 3);

    // The config changed in both, and a cable is to move onto their port.
    lab.edit(&SWITCHED.replace("10.0.0.1/", "10.0.0.2/").replace("SW:e2", "SW:e3"));
    assert!(
        lab.run("apply --yes --json")
            .assert_exit_code(3)
            .assert_contains("--overwrite")
            .assert_contains("--prune")
            .steps()
            .is_empty()
    );
    assert!(project.pings("PC10", "10.0.0.77"));
    lab.apply("--overwrite --prune");
    assert_eq!(project.names(), ["PC1", "PC10", "SW"]);
    assert!(project.pings("PC10", "10.0.0.2"));
    assert!(lab.backups().contains("10.0.0.77"));

    project.send_command("PC10", "ip 10.0.0.88/24");
    lab.ok("stop PC10");
    assert!(project.startup_config("PC10").contains("10.0.0.88"), "a stop saves what was not saved");
    lab.ok("reset PC10 --yes");
    assert!(project.pings("PC1", "10.0.0.10"));
}

fn a_project_of_someone_else_is_refused_until_adopted(version: Version) {
    let lab = Lab::new(server(version), &stopped());
    lab.server.api().post("/projects", &json!({"name": lab.name})).unwrap();
    let project = lab.project();
    project.add_host("PC1");
    project.add_host("Other");
    project.api.post_bytes(&format!("{}/files/startup.vpc", project.node_path("PC1")), b"ip 10.5.5.5/24\n").unwrap();
    let id = project.node("PC1")["node_id"].clone();
    for command in ["apply --yes", "destroy --yes", "reset --yes", "stop"] {
        lab.run(command).assert_exit_code(1).assert_contains("--adopt");
    }
    assert_eq!(project.names(), ["Other", "PC1"]);

    lab.run("apply --yes --adopt").assert_exit_code(3).assert_contains("--overwrite");
    lab.run("apply --yes").assert_exit_code(3);
    assert_eq!(project.names(), ["Other", "PC1", "PC10", "SW"]);
    assert_eq!(
        (project.node("PC1")["node_id"].clone(), project.startup_config("PC1")),
        (id, "ip 10.5.5.5/24\n".to_owned())
    );
}

fn restores_and_copies_converge(version: Version) {
    let _permit = Machine::hosts(2).unwrap();
    let lab = Lab::new(server(version), &stopped());
    lab.apply("");
    let project = lab.project();
    let snapshot = project.api.post(&format!("{}/snapshots", project.path), &json!({"name": "before"})).unwrap();
    let larger = stopped().replace("links:\n", "  PC3: {template: VPCS}\nlinks:\n  - PC3 -- SW:e3\n");
    lab.edit(&larger);
    lab.apply("");
    let restore = format!("{}/snapshots/{}/restore", project.path, text(&snapshot["snapshot_id"]));
    project.api.post(&restore, &json!({})).unwrap();
    let mut steps = lab.apply("");
    steps.retain(|step| step != "update project");
    assert_eq!(steps, ["create PC3", "link PC3:e0 -- SW:e3"]);
    assert_eq!(project.list("drawings").len(), 1);

    // The copy takes the place of the original, with every id renewed.
    let copy_name = format!("{}-copy", lab.name);
    project.api.post(&format!("{}/duplicate", project.path), &json!({"name": copy_name})).unwrap();
    assert!(lab.apply("").is_empty());
    let copy = Project::named(lab.server, &copy_name).unwrap();
    copy.api.put(&copy.path, &json!({"name": lab.name})).unwrap();
    lab.run("apply --yes").assert_exit_code(1).assert_contains("2 projects");
    project.api.delete(&project.path).unwrap();
    lab.edit(&larger.replace("defaults: {state: stopped}", "").replace("VPCS}", "VPCS, state: stopped}"));
    assert!(lab.apply("").iter().all(|step| !step.starts_with("create") && !step.starts_with("link")));
    assert!(copy.pings("PC1", "10.0.0.10"));
}

fn a_closed_project_is_opened_only_for_a_change(version: Version) {
    let lab = Lab::new(server(version), &stopped());
    lab.apply("");
    let project = lab.project();
    let status = || project.api.get(&project.path).unwrap()["status"].clone();
    project.api.post(&format!("{}/close", project.path), &json!({})).unwrap();
    assert!(lab.apply("").is_empty());
    assert_eq!(status(), "closed");

    lab.edit(&SWITCHED.replace("10.0.0.1/", "10.0.0.2/"));
    let steps = lab.ok("apply --yes --json --drift keep").steps();
    assert_eq!(steps, ["open project", "configure PC1", "close project"]);
    assert_eq!(status(), "closed");
    lab.ok("plan --detailed-exitcode --drift keep");
    assert_eq!(project.list("drawings").len(), 1, "the lock is gone");
    lab.ok("destroy --yes --archive old").assert_contains(".gns3project");
    assert!(lab.projects().is_empty());
}

fn a_saved_plan_runs_only_while_it_holds(version: Version) {
    let lab = Lab::new(
        server(version),
        &format!("vars: {{site: 1}}\n{}", stopped().replace("10.0.0.1/24", "'10.{{ site }}.0.1/24'")),
    );
    lab.ok("plan --out first.plan --var site=2");
    lab.run("apply first.plan").assert_exit_code(1).assert_contains("stale");
    lab.ok("apply first.plan --var site=2");
    for command in ["apply --yes", "inventory", "fault list"] {
        lab.run(command).assert_exit_code(1).assert_contains("--var site");
    }

    lab.ok("plan --out plans/second.plan --var site=3 --target PC1");
    let project = lab.project();
    project.api.delete(&project.node_path("PC1")).unwrap();
    lab.run("apply plans/second.plan --var site=3").assert_exit_code(1).assert_contains("stale");
    lab.write("observed.json", &lab.ok("observe --var site=3").stdout);
    assert_eq!(lab.ok("plan --from observed.json --var site=3").stdout, lab.ok("plan --var site=3").stdout);
    lab.apply("--forget-var site");
    assert!(project.startup_config("PC1").contains("10.1.0.1"));
}

fn a_damaged_record_changes_nothing(version: Version) {
    let lab = Lab::new(server(version), &stopped());
    lab.apply("");
    let project = lab.project();
    let path = |number| format!("{}/files/labctl-record-{number}.json", project.path);
    let record = String::from_utf8(project.api.get_bytes(&path(0)).unwrap()).unwrap();
    project.api.post_bytes(&path(0), &record.as_bytes()[..record.len() / 2]).unwrap();
    lab.apply("");

    for number in [0, 1] {
        project.api.post_bytes(&path(number), record.replace("PC10", "PC11").as_bytes()).unwrap();
    }
    lab.edit("nodes: {SW: {template: Ethernet switch}}");
    lab.run("apply --yes").assert_exit_code(1).assert_contains("cut short or was edited").assert_contains("--adopt");
    lab.apply("--adopt");
    assert_eq!(project.names(), ["PC1", "PC10", "SW"]);
}

/// One router serves for three things, as each boot is costly.
fn a_router_gains_adapters_and_lines_and_leaks_no_secret(version: Version) {
    let _permit = Machine::reserve(1, 1).unwrap();
    let file = "
nodes:
  R1:
    template: FRR
    login: {user: admin, password: hunter-login}
    config: |
      interface eth0
       ip address 10.0.0.1/24
       ip ospf authentication-key hunter2
  PC1: {template: VPCS, ip: 10.0.0.2/24, gateway: 10.0.0.1}
links:
  - PC1 -- R1:eth0
";
    let lab = Lab::new(server(version), file);
    let mut printed = String::new();
    let mut run = |args: &str, code| {
        let run = lab.run(&format!("{args} -vv")).assert_exit_code(code);
        printed += &run.to_string();
        run
    };
    run("plan --out saved.plan", 0).assert_contains("authentication-key <secret>");
    run("plan --json", 0);
    run("apply saved.plan", 0);
    run("observe", 0);

    let with_line = |line: &str| file.replace("  PC1: {", &format!("      {line}\n  PC1: {{"));
    lab.edit(&with_line("no such password hunter3"));
    run("apply --yes", 1).assert_contains("rejected line 4");
    let longer = with_line("interface lo\n       ip address 10.9.9.9/32");
    lab.edit(&longer);
    assert_eq!(run("apply --yes --json", 0).steps(), ["configure R1"]);
    lab.edit(file);
    run("apply --yes", 3).assert_contains("--replace R1");

    lab.edit(&longer.replace("FRR\n", "FRR\n    properties: {adapters: 6}\n"));
    run("apply --yes --drift keep", 3).assert_contains("--restart");
    let steps = run("apply --yes --json", 0).steps();
    assert_eq!(
        steps,
        ["stop R1", "unlink PC1:e0 -- R1:eth0", "update R1", "link PC1:e0 -- R1:eth0", "start R1", "wait R1"]
    );
    let project = lab.project();
    assert!(project.send_command("R1", "show interface brief").contains("eth5"));
    assert!(project.pings("PC1", "10.9.9.9"));

    for file in ["saved.plan", ".labctl/audit.log"] {
        printed += &std::fs::read_to_string(lab.path().join(file)).unwrap();
    }
    for number in [0, 1] {
        let record = project.api.get_bytes(&format!("{}/files/labctl-record-{number}.json", project.path)).unwrap();
        printed += &String::from_utf8(record).unwrap();
    }
    // Every JSON Web Token begins with `eyJ`.
    for secret in ["hunter", "eyJ"].into_iter().chain(lab.server.password()) {
        let leak = printed.lines().find(|line| line.contains(secret));
        assert_eq!(leak, None);
    }
}

crate::on_versions! {
    [on_2_2: V2_2; on_3_0: V3_0]
    hand_changes_are_put_back,
    peoples_work_survives,
    a_project_of_someone_else_is_refused_until_adopted,
    restores_and_copies_converge,
    a_closed_project_is_opened_only_for_a_change,
    a_saved_plan_runs_only_while_it_holds,
    a_damaged_record_changes_nothing,
    a_router_gains_adapters_and_lines_and_leaks_no_secret
}
