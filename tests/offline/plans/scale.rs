//! Labs of the size that labctl promises to handle.

use std::collections::BTreeMap;

use labctl::model::{LiveLink, LiveNode, Power, Project, Version, port};
use labctl::plan::{self, Action, Plan};

use super::bench::Bench;

/// 5,999 nodes and 10,000 links: a ring of routers with chords, and a switch port for most of them.
const LARGE: &str = "
name: large
nodes:
  SW1..1000: {template: Ethernet switch}
  R1..4999: {template: FRR, properties: {adapters: 5}, config: hostname %h}
links:
  - R1..4998:eth0 -- R2..4999:eth1
  - R1..1002:eth2 -- R101..1102:eth3
  - {link: R1..1000:eth4 -- SW1..1000:e1, vlan: 10}
  - {link: R1001..2000:eth4 -- SW1..1000:e2, vlan: 10}
  - {link: R2001..3000:eth4 -- SW1..1000:e3, vlan: 10}
  - {link: R3001..4000:eth4 -- SW1..1000:e4, vlan: 10}
";

#[test]
fn a_large_lab_is_planned_from_nothing_and_then_has_nothing_to_do() {
    let mut bench = Bench::empty(Version::V3_0, LARGE);

    let plan = bench.plan("apply").unwrap();

    assert_eq!(plan.steps().len(), 1 + 5_999 + 10_000 + 3 * 4_999);
    let edges: usize = plan.steps().map(|(id, _)| plan.needs(id).len()).sum();
    assert!(edges < 3 * plan.steps().len(), "{edges} edges");
    bench.server.live.project = Some(built(&plan));

    let next_plan = bench.plan("apply").unwrap();
    assert_eq!(next_plan.steps().map(|(_, step)| format!("{step:?}")).next(), None);
}

/// What a first build leaves. The simulator checks each step against all the rest, which is too slow here.
fn built(plan: &Plan) -> Project {
    let mut project = Project { name: plan.project.clone(), open: true, ..Project::default() };
    let mut record = plan.record.clone().unwrap();
    plan.steps().for_each(|(_, step)| plan::enter(&mut record, &step.before, None));
    for (id, step) in plan.steps() {
        plan::enter(&mut record, &step.after, None);
        match step.action.clone() {
            Action::Create { node, description } => project.nodes.push(LiveNode {
                id: node.id,
                ports: port::compute(node.node_type, &description.properties).unwrap(),
                description: *description,
                power: Power::Started,
                console: None,
                locked: false,
                files: BTreeMap::new(),
            }),
            Action::Link { link, impairment } => {
                project.links.push(LiveLink {
                    paused: false,
                    id: uuid::Uuid::from_u128(id.index() as u128),
                    cable: link.cable,
                    impairment,
                });
            }
            _ => {}
        }
    }
    Project { record: Some(record), ..project }
}
