//! `labctl mcp`, driven by the official Python client.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use xtask::bed::{Machine, Version};

use crate::harness::{Lab, text};
use crate::server;

/// One client, with a server process of its own.
struct Assistant {
    client: Child,
    answers: BufReader<ChildStdout>,
    greeting: Value,
}

impl Assistant {
    fn start(lab: &Lab, flags: &str) -> Self {
        let server = lab.command(&format!("mcp {flags}"));
        let mut command = xtask::python::mcp_client().unwrap();
        command.arg(server.get_program()).args(server.get_args()).current_dir(lab.path()).envs(lab.server.env());
        let mut client = Command::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped())).unwrap();
        let answers = BufReader::new(client.stdout.take().unwrap());
        let mut assistant = Self { client, answers, greeting: Value::Null };
        assistant.greeting = assistant.read();
        assistant
    }

    fn read(&mut self) -> Value {
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        serde_json::from_str(&line).expect("the client answers")
    }

    fn ask(&mut self, tool: &str, arguments: Value) -> Value {
        writeln!(self.client.stdin.as_ref().unwrap(), "{}", json!({"tool": tool, "arguments": arguments})).unwrap();
        self.read()
    }

    /// Calls a tool that must work, for every item.
    #[track_caller]
    fn ok(&mut self, tool: &str, arguments: Value) -> Value {
        let answer = self.ask(tool, arguments);
        assert!(answer["failed"] == false && answer["result"]["failed"].as_u64().unwrap_or(0) == 0, "{tool}: {answer}");
        answer["result"].clone()
    }

    /// Calls a tool that must refuse, as a whole or for an item, with this reason.
    #[track_caller]
    fn refused(&mut self, tool: &str, arguments: Value, reason: &str) {
        let answer = self.ask(tool, arguments);
        let failed = answer["failed"] == true || answer["result"]["failed"].as_u64() > Some(0);
        assert!(failed && answer.to_string().contains(reason), "{tool} should say `{reason}`: {answer}");
    }

    fn tools(&self) -> Vec<String> {
        self.greeting["tools"].as_array().unwrap().iter().map(text).collect()
    }
}

impl Drop for Assistant {
    fn drop(&mut self) {
        drop(self.client.stdin.take());
        let _ = self.client.wait();
    }
}

fn an_assistant_builds_and_operates_a_project_with_no_file(version: Version) {
    let _permit = Machine::reserve(1, 1).unwrap();
    let lab = Lab::new(server(version), "");
    std::fs::remove_file(lab.path().join("lab.yaml")).unwrap();
    let mut assistant = Assistant::start(&lab, "--mode automation");
    let named = |mut arguments: Value| {
        arguments["project"] = json!(lab.name);
        arguments
    };
    let templates = assistant.ok("list_templates", json!({})).to_string();
    assert!(templates.contains("FRR") && !templates.contains("Ethernet switch"), "{templates}");
    assistant.refused("get_topology", json!({}), "name a GNS3 project");

    let nodes = json!([
        {"name": "R1", "template": "FRR"},
        {"name": "Typo", "template": "VPSC"},
        {"name": "PC1", "template": "VPCS", "ip": "10.0.0.2/24"},
        {"name": "PC1", "template": "VPCS"},
    ]);
    let created = assistant.ask("create_nodes", named(json!({"nodes": nodes})))["result"].clone();
    assert_eq!((&created["succeeded"], &created["failed"]), (&json!(2), &json!(2)), "{created}");
    assert!(text(&created["items"][1]["error"]).contains("did you mean `VPCS`"), "{created}");
    let links = json!([{"a": "R1:eth9", "b": "PC1"}, {"a": "R1:eth1", "b": "PC1"}]);
    assistant.refused("create_links", named(json!({"links": links})), "eth9");
    assistant.ok("rename_nodes", named(json!({"nodes": [{"from": "PC1", "to": "Host"}]})));
    let project = lab.project();
    assert_eq!(project.cables(), ["Host:0/0 R1:1/0"]);

    let started = assistant.ask("start_nodes", named(json!({})));
    assert_eq!(started["result"]["succeeded"], 2, "{started}");
    assert!(started["progress"].as_array().unwrap().contains(&json!("start R1")), "{started}");
    let config = "interface eth1\n ip address 10.0.0.1/24\n ip ospf authentication-key hunter2";
    assistant.ok("configure", named(json!({"nodes": [{"node": "R1", "config": config}]})));
    let show = |node: &str, command: &str| named(json!({"nodes": [node], "command": command}));
    assert!(assistant.ok("show", show("Host", "ping 10.0.0.1 -c 1")).to_string().contains("ttl=64"));
    let running = assistant.ok("show", show("R1", "show running-config")).to_string();
    assert!(running.contains("authentication-key <secret>") && !running.contains("hunter2"), "{running}");
    for sneaky in [
        "configure terminal",
        "show version\nconfigure terminal",
        "show version | sh",
        "show run > x",
        "show ver; write",
    ] {
        assistant.refused("show", show("R1", sneaky), "");
    }
    let analysis = std::thread::scope(|scope| {
        scope.spawn(|| project.send_command("Host", "ping 10.0.0.1 -c 25 -i 200"));
        assistant.ok("analyze", named(json!({"link": "R1:eth1", "seconds": 3})))
    });
    assert!(analysis.to_string().contains("icmp") && analysis["findings"] == json!([]), "{analysis}");

    assistant.ok("rename_nodes", named(json!({"nodes": [{"from": "R1", "to": "Edge"}]})));
    for (tool, status) in [("suspend_nodes", "suspended"), ("start_nodes", "started")] {
        assistant.ok(tool, named(json!({"nodes": ["Edge"]})));
        assert_eq!(project.node("Edge")["status"], status);
    }
    assert!(project.pings("Host", "10.0.0.1"), "the unsaved address outlives a rename and a pause");
    assistant.refused("suspend_nodes", named(json!({"nodes": ["Host"]})), "cannot be suspended");
    assistant.ok("stop_nodes", named(json!({})));
    assert!(project.list("nodes").iter().all(|node| node["status"] == "stopped"));

    let audit = std::fs::read_to_string(lab.path().join(".labctl/audit.log")).unwrap();
    assert!(audit.contains("list_templates") && audit.contains("configure") && !audit.contains("hunter2"), "{audit}");
}

crate::on_versions!([on_3_0: V3_0] an_assistant_builds_and_operates_a_project_with_no_file);

const HOSTS: &str = "
nodes:
  PC1..2: {template: VPCS, ip: '10.0.0.{{ i }}/24'}
  SW: {template: Ethernet switch}
links:
  - PC1..2 -- SW:e1..2
tests:
  reach: {from: PC1, ping: 10.0.0.2}
";

#[test]
fn teaching_mode_adds_and_looks_but_changes_nothing_that_exists() {
    let _permit = Machine::hosts(2).unwrap();
    let lab = Lab::new(server(Version::V3_0), HOSTS);
    let mut assistant = Assistant::start(&lab, "");
    for tool in
        ["stop_nodes", "suspend_nodes", "configure", "list_faults", "inject_fault", "fault_history", "resolve_fault"]
    {
        assert!(!assistant.tools().contains(&tool.to_owned()));
        assistant.refused(tool, json!({}), "not available in teaching mode");
    }
    assistant.refused("apply", json!({"digest": "0"}), "not the digest");
    assert!(lab.projects().is_empty());
    let digest = assistant.ok("plan", json!({}))["digest"].clone();
    Assistant::start(&lab, "").refused("apply", json!({"digest": digest}), "not the digest");
    assert_eq!(assistant.ok("apply", json!({"digest": digest}))["complete"], true);
    assert_eq!(assistant.ok("run_tests", json!({}))["tests"][0]["outcome"], "pass");

    let project = lab.project();
    let links = project.links();
    for (changed, step) in [
        (HOSTS.replace("VPCS,", "VPCS, state: stopped,"), "stop PC1"),
        (HOSTS.replace("}}/24", "}}/25"), "stop PC1"),
        (HOSTS.replace("e1..2", "e3..4"), "unlink"),
        (HOSTS.replace("- PC1..2 -- SW:e1..2", "- {link: PC1..2 -- SW:e1..2, vlan: 5}"), "update SW"),
        (HOSTS.replace("- PC1..2 -- SW:e1..2", "- {link: PC1..2 -- SW:e1..2, loss: 5%}"), "update PC1:e0"),
        ("nodes: {SW: {template: Ethernet switch}}".to_owned(), "delete PC1"),
    ] {
        lab.edit(&changed);
        let plan = assistant.ok("plan", json!({}));
        assert!(plan["digest"].is_null() && text(&plan["refused"]).contains(step), "{plan}");
        assistant.refused("apply", json!({"digest": "0"}), step);
    }
    lab.edit(HOSTS);
    assistant.refused("rename_nodes", json!({"nodes": [{"from": "PC1", "to": "A"}]}), "would stop");
    assistant.refused("show", json!({"nodes": ["PC1"], "command": "ip 10.0.0.9/24"}), "read-only");
    assistant.refused("show", json!({"nodes": ["PC1"], "command": "show history"}), "others typed");
    assistant.refused("get_topology", json!({"server": "http://127.0.0.1:1"}), "unknown field");
    assert_eq!(project.links(), links);
    assert!(project.pings("PC1", "10.0.0.2"));

    assistant.ok("create_nodes", json!({"nodes": [{"name": "Extra", "template": "VPCS"}]}));
    assistant.ok("create_links", json!({"links": [{"a": "Extra", "b": "SW"}]}));
    lab.ok("plan --detailed-exitcode").assert_contains("not part of the lab");

    let elsewhere = tempfile::NamedTempFile::new().unwrap();
    assistant.refused("analyze", json!({"file": elsewhere.path()}), "outside");
    assistant.refused("analyze", json!({"file": ".labctl/audit.log"}), ".labctl");
    assistant.refused("analyze", json!({"link": "PC1", "fields": ["ospf.auth.simple"]}), "credential");
    assert!(assistant.ok("search_fields", json!({"words": "ospf hello"})).to_string().contains("ospf.hello"));
    assistant.refused("get_protocol", json!({"name": "mine"}), "mine");
    lab.write("protocols/mine.yaml", "name: mine\ndescription: Port 9999\nfilter: udp.port == 9999\nlayers: [udp]\n");
    assert_eq!(assistant.ok("get_protocol", json!({"name": "mine"}))["filter"], "udp.port == 9999");
    assert!(assistant.ok("list_protocols", json!({})).to_string().contains("Port 9999"));
}

#[test]
fn each_process_deals_a_new_fault_and_teaching_mode_reveals_none() {
    let _permit = Machine::hosts(2).unwrap();
    let lab = Lab::new(server(Version::V2_2), HOSTS);
    lab.apply("");
    let mut first = Assistant::start(&lab, "--mode troubleshooting");
    for tool in ["plan", "apply", "create_nodes", "start_nodes", "stop_nodes", "analyze"] {
        first.refused(tool, json!({}), "not available in troubleshooting mode");
    }
    let before = Assistant::start(&lab, "").ok("get_topology", json!({}));
    first.ok("inject_fault", json!({"issue_key": "link-down"}));
    assert!(!lab.project().pings("PC1", "10.0.0.2"));

    let mut teacher = Assistant::start(&lab, "");
    assert!(!teacher.greeting.to_string().contains("link-down"));
    assert_eq!(teacher.ok("get_topology", json!({})), before);
    let plan = teacher.ok("plan", json!({}));
    assert_eq!((&plan["steps"], &plan["drift"]), (&json!([]), &json!([])));
    first.ok("resolve_fault", json!({}));
    drop(first);

    let mut second = Assistant::start(&lab, "--mode troubleshooting");
    assert!(
        text(&second.greeting["instructions"]).contains("link-down")
            && text(&second.greeting["prompt"]).contains("link-down")
    );
    let unused = second.ok("list_faults", json!({"exclude": ["link-loss"]})).to_string();
    assert!(
        unused.contains("link-unplugged") && !unused.contains("link-down") && !unused.contains("link-loss"),
        "{unused}"
    );
    second.ok("inject_fault", json!({"types": ["link"]}));
    let history = second.ok("fault_history", json!({}))["faults"].clone();
    assert_eq!(history[1]["issue_key"], "link-down");
    assert_ne!(history[0]["issue_key"], "link-down");
    second.ok("resolve_fault", json!({}));
    assert!(lab.project().pings("PC1", "10.0.0.2"));
}

#[test]
fn an_assistant_restores_a_backup_only_with_the_digest_of_its_plan() {
    let file = "nodes: {PC1: {template: VPCS, state: stopped, config: echo original}}";
    let lab = Lab::new(server(Version::V3_0), file);
    lab.apply("");
    let mut assistant = Assistant::start(&lab, "--mode automation");
    let created = assistant.ask("create_backup", json!({"name": "before"}));
    assert_eq!(created["result"]["complete"], true, "{created}");
    assert_eq!(assistant.ok("list_backups", json!({}))["backups"][0]["name"], "before");
    lab.edit(&file.replace("original", "edited"));
    lab.apply("");

    let digest = assistant.ok("restore_backup", json!({"backup": "before"}))["digest"].clone();
    assistant.refused("restore_backup", json!({"backup": "before", "digest": "0"}), "not the digest");
    assert!(lab.project().startup_config("PC1").contains("echo edited"));
    assistant.ok("restore_backup", json!({"backup": "before", "digest": digest}));
    assert!(lab.project().startup_config("PC1").contains("echo original"));
}

#[test]
fn teaching_mode_adds_a_note_but_does_not_overwrite_one() {
    let lab = Lab::new(server(Version::V2_2), "notes: {task: {text: Original, at: [0, 0]}}");
    lab.apply("");
    let project = lab.project();
    let initial_drawings = project.list("drawings");
    let mut assistant = Assistant::start(&lab, "");

    lab.edit("notes: {task: {text: Replacement, at: [0, 0]}}");
    let plan = assistant.ok("plan", json!({}));
    assert!(plan["digest"].is_null() && text(&plan["refused"]).contains("task"), "{plan}");
    assistant.refused("apply", json!({"digest": "0"}), "teaching mode changes nothing that exists");
    assert_eq!(project.list("drawings"), initial_drawings);

    lab.edit("notes: {task: {text: Original, at: [0, 0]}, hint: {text: Added, at: [0, 100]}}");
    let digest = assistant.ok("plan", json!({}))["digest"].clone();
    assistant.ok("apply", json!({"digest": digest}));
    assert!(project.list("drawings").iter().any(|drawing| text(&drawing["svg"]).contains("Added")));
}

#[test]
fn create_nodes_applies_the_address_checks_of_the_lab_file() {
    let lab = Lab::new(server(Version::V2_2), "nodes: {PC1: {template: VPCS, state: stopped}}");
    lab.apply("");
    let mut assistant = Assistant::start(&lab, "--mode automation");
    let build_arguments = |ip: Option<&str>, gateway: Option<&str>| {
        let node = json!({"name": "Extra", "template": "VPCS", "ip": ip, "gateway": gateway});
        json!({"nodes": [node]})
    };
    for (ip, gateway, expected_message) in [
        (Some("10.0.0.0/24"), None, "network or broadcast address"),
        (Some("10.0.0.1/24"), Some("10.0.1.1"), "outside the subnet"),
        (Some("10.0.0.1/24"), Some("10.0.0.1"), "own address"),
        (None, Some("10.0.0.1"), "needs an address"),
        (Some("10.0.0.1/31"), None, "/31"),
    ] {
        assistant.refused("create_nodes", build_arguments(ip, gateway), expected_message);
    }
    let project = lab.project();
    assert_eq!(project.names(), ["PC1"]);

    assistant.ok("create_nodes", build_arguments(Some("10.0.0.1/24"), Some("10.0.0.254")));
    assert!(project.startup_config("Extra").contains("10.0.0.254"));
}
