//! A closed project, which its owner opens while a run is about to change it and close it again.

use serde_json::json;
use xtask::bed::{Machine, Version};

use super::{PAIR, finish, run_until};
use crate::harness::Lab;
use crate::server;

fn closed_lab() -> Lab<'static> {
    let lab = Lab::new(server(Version::V3_0), PAIR);
    lab.ok("apply --yes");
    lab.server.api().post(&format!("{}/close", lab.project().path), &json!({})).unwrap();
    lab
}

fn status(lab: &Lab) -> serde_json::Value {
    lab.server.api().get(&lab.project().path).unwrap()["status"].clone()
}

#[test]
fn it_is_not_closed_under_its_owner() {
    let _permit = Machine::hosts(1).unwrap();
    for is_late in [false, true] {
        let lab = closed_lab();
        let project = lab.project();
        lab.edit(&PAIR.replace("PC1..2", "PC1..3"));
        let moment = if is_late { format!("{}/open", project.path) } else { project.path.clone() };
        let (run, release) = run_until(&lab, "apply --yes --drift keep", move |request| request.ends_with(&moment));
        project.api.post(&format!("{}/open", project.path), &json!({})).unwrap();
        // So late, only a running node shows that someone is there.
        if is_late {
            project.power("PC1", "start");
        }
        drop(release);
        finish(run).assert_exit_code(0);
        assert_eq!((status(&lab), project.names().len()), (json!("opened"), 3));
        assert_eq!(project.node("PC1")["status"] == "started", is_late);
    }
}

#[test]
fn start_opens_it_even_with_nothing_to_start() {
    let lab = closed_lab();
    lab.ok("start");
    assert_eq!([status(&lab), lab.project().node("PC1")["status"].clone()], ["opened", "stopped"]);
}
