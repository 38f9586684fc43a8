//! Every lab in `examples/labs` applies, passes its tests, plans nothing more, and fails its tests once it is broken.

use std::fs;
use std::path::PathBuf;

use regex::Regex;
use serde_json::json;
use xtask::bed::{Machine, Version};

use crate::check::outcomes;
use crate::exec::half_type;
use crate::harness::Lab;
use crate::server;

/// Makes a test of each example on each of its servers, and sees that no example is left out.
macro_rules! examples {
    ($($example:ident: $versions:tt)+) => {
        $(crate::on_versions!($versions $example);)+

        #[test]
        fn none_is_left_out() {
            for entry in fs::read_dir(directory()).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_dir()) {
                let name = entry.file_name().into_string().unwrap().replace('-', "_");
                // `class::course` applies that one, with its roster.
                assert!(["course", $(stringify!($example)),+].contains(&&*name), "no test applies the example {name}");
            }
        }
    };
}

// The test bed cannot run 3.1's built-in switch.
examples! {
    two_hosts: [on_3_1: V3_1; on_2_2: V2_2, on_3_0: V3_0]
    kdl: [on_2_2: V2_2; on_3_0: V3_0, on_3_1: V3_1]
    vlans: [on_2_2: V2_2; on_3_0: V3_0]
    campus: [on_3_0: V3_0]
    ospf: [on_2_2: V2_2; on_3_0: V3_0, on_3_1: V3_1]
}

fn directory() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("examples/labs")
}

/// Copies an example into a lab directory, under a unique name.
fn copy_example(example: &str, version: Version) -> Lab<'static> {
    let lab = Lab::new(server(version), "");
    fs::remove_file(lab.path().join("lab.yaml")).unwrap();
    let name = Regex::new(&format!("(?m)^(name:? ){example}$")).unwrap();
    for entry in fs::read_dir(directory().join(example)).unwrap().map(Result::unwrap).filter(|it| it.path().is_file()) {
        let text = fs::read_to_string(entry.path()).unwrap();
        lab.write(entry.file_name().to_str().unwrap(), &name.replace(&text, format!("${{1}}{}", lab.name)));
    }
    lab
}

/// Rewrites the lab's QEMU routers as containers with the same config file.
fn convert_routers_to_containers(lab: &Lab) {
    let original = fs::read_to_string(lab.path().join("lab.yaml")).unwrap();
    let router = Regex::new(r"template: FRR, device: frr, config_file: ([\w.]+)").unwrap();
    assert!(router.is_match(&original), "no QEMU router in {original}");
    let container = "template: FRR container, device: frr, files: {etc/frr/frr.conf: ${1}}";
    lab.write("lab.yaml", &router.replace_all(&original, container));
}

/// Applies the lab, and checks that its tests pass and change nothing.
#[track_caller]
fn apply_and_test(lab: &Lab) {
    lab.apply("");
    lab.ok("test");
    lab.ok("plan --detailed-exitcode");
}

#[track_caller]
fn assert_broken(lab: &Lab, expected: &[&str]) {
    let run = lab.run("test --json --max-within 0s").assert_exit_code(3);
    assert_eq!(outcomes(&run), expected, "{run}");
}

fn unplug(lab: &Lab, node: &str) {
    let project = lab.project();
    let (_, link) = project.links().into_iter().find(|(cable, _)| cable.contains(node)).unwrap();
    project.api.delete(&format!("{}/links/{link}", project.path)).unwrap();
}

fn two_hosts(version: Version) {
    let _permit = Machine::hosts(2).unwrap();
    let lab = copy_example("two-hosts", version);
    apply_and_test(&lab);
    unplug(&lab, "PC2");
    assert_broken(&lab, &["there: fail", "back: fail"]);
}

fn kdl(version: Version) {
    let _permit = Machine::hosts(3).unwrap();
    let lab = copy_example("kdl", version);
    apply_and_test(&lab);
    unplug(&lab, "PC3");
    assert_broken(&lab, &["reach/PC2: pass", "reach/PC3: fail"]);
}

fn vlans(version: Version) {
    let _permit = Machine::hosts(4).unwrap();
    let lab = copy_example("vlans", version);
    apply_and_test(&lab);
    // A guest and a member of staff swap sockets.
    ["Guest1", "Staff1"].iter().for_each(|node| unplug(&lab, node));
    lab.project().plug([("Guest1", 0), ("SW1", 1)]);
    lab.project().plug([("Staff1", 0), ("SW1", 2)]);
    assert_broken(&lab, &["staff: fail", "guests: fail", "apart/Staff1: pass", "apart/Staff2: fail"]);
}

fn campus(version: Version) {
    let _permit = Machine::reserve_containers(2, 6).unwrap();
    let lab = copy_example("campus", version);
    convert_routers_to_containers(&lab);
    apply_and_test(&lab);
    unplug(&lab, "Staff3");
    assert_broken(&lab, &["local/Staff2: pass", "local/Staff3: fail", "both-links: pass", "across: pass"]);
}

/// Runs unmodified, with QEMU routers, on 3.0, and with containers on the other versions.
fn ospf(version: Version) {
    let uses_qemu = version == Version::V3_0;
    let _permit = if uses_qemu { Machine::reserve(2, 2) } else { Machine::reserve_containers(2, 2) }.unwrap();
    let lab = copy_example("ospf", version);
    if !uses_qemu {
        convert_routers_to_containers(&lab);
    }
    apply_and_test(&lab);
    check_exec_and_test_on_routers(&lab, if uses_qemu { "FRR" } else { "FRR container" });
    let project = lab.project();
    for line in ["configure terminal", "interface eth0", "ip ospf passive", "end"] {
        project.send_command("R2", line);
    }
    let is_down = || !project.send_command("R1", "show ip route ospf").contains("10.2.0.0");
    let is_alone = || !project.send_command("R1", "show ip ospf neighbor").contains("Full");
    assert!((0..60).any(|_| is_alone() && is_down()));
    assert_broken(&lab, &["adjacency/R1: fail", "adjacency/R2: fail", "route: fail", "across: fail"]);
}

/// Reuses the running routers of the `ospf` example, which are made from `router_template`.
fn check_exec_and_test_on_routers(lab: &Lab, router_template: &str) {
    let _person = half_type(&lab.project(), "R1", "configure terminal");
    let run = lab.ok("exec R? --json -- show running-config");
    for (index, name) in ["R1", "R2"].into_iter().enumerate() {
        let output = run.json()["nodes"][index]["output"].as_str().unwrap().to_owned();
        assert!(output.starts_with("Building configuration") && output.ends_with("\nend"), "{run}");
        assert!(output.contains(&format!("\nhostname {name}\n")), "{run}");
    }

    let nodes = format!("defaults: {{template: {router_template}}}\nnodes: {{R1..2: {{}}, PC1: {{template: VPCS}}}}");
    let tests = json!({
        "to-router": {"from": "PC1", "ping": "R2"},
        "from-router": {"from": "R2", "ping": "PC1"},
        "no-route": {"from": "R1", "ping": "10.9.9.9", "expect": "fail"},
        "quoted": {"from": "R1", "run": "show ip ruote 10.2.0.0/24", "matches": "10.2.0.0"},
        "absent": {"from": "R1", "run": "show ip route 10.9.0.0/24", "matches": "10.9.0.0", "expect": "fail"},
    });
    lab.write("more.yaml", &format!("name: {}\n{nodes}\ntests: {tests}\n", lab.name));
    let run = lab.run("test --json -f more.yaml").assert_exit_code(3);
    let mut found = outcomes(&run);
    found.sort();
    let expected =
        ["absent: pass", "from-router: pass", "no-route: could_not_test", "quoted: could_not_test", "to-router: pass"];
    assert_eq!(found, expected, "{run}");
}
