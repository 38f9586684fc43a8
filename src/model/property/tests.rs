use serde_json::json;

use super::*;
use crate::model::{NodeType, Version};

#[test]
fn a_circuit_taken_out_is_a_change_and_a_key_added_to_a_port_is_not() {
    assert!(!satisfies(&json!({"1:101": "2:202", "1:102": "3:303"}), &json!({"1:101": "2:202"})));
    assert!(satisfies(&json!([{"name": "e0", "ethertype": "0x8100"}]), &json!([{"name": "e0"}])));
}

#[test]
fn a_default_passes_over_a_type_that_lacks_it() {
    use NodeType::{Docker, Dynamips, Iou, Nat, Qemu, Virtualbox, Vmware};
    let takers =
        |name| [Qemu, Docker, Dynamips, Iou, Virtualbox, Vmware, Nat].into_iter().filter(move |it| suits(name, *it));
    assert!(takers("ram").eq([Qemu, Dynamips, Iou, Virtualbox]));
    assert!(takers("cpus").eq([Qemu, Docker]));
    assert!(takers("adapter_type").eq([Qemu, Virtualbox, Vmware]));
    assert!(takers("idlepc").eq([Dynamips]));
    assert_eq!(takers(PORT_LIST).count(), 0);
}

#[test]
fn a_property_of_another_type_or_a_later_version_is_refused() {
    assert!(refusal("ram", NodeType::Docker, Version::V3_1).is_some());
    assert!(refusal("memory", NodeType::Docker, Version::V2_2).is_some());
    assert!(refusal("extra_configs", NodeType::Docker, Version::V3_0).is_some());
    assert!(refusal("usage", NodeType::Vpcs, Version::V3_1).is_some());
    assert_eq!(refusal("memory", NodeType::Docker, Version::V3_0), None);
    assert_eq!(refusal("tags", NodeType::Cloud, Version::V2_2), None);
}

#[test]
fn what_no_update_reaches_is_fixed() {
    for (name, node_type) in [
        ("vmname", NodeType::Virtualbox),
        ("vmx_path", NodeType::Vmware),
        ("linked_clone", NodeType::Vmware),
        ("usage", NodeType::Docker),
        ("private_config", NodeType::Iou),
    ] {
        assert!(is_fixed(name, node_type), "{name}");
    }
}

#[test]
fn a_removed_property_returns_only_to_a_default_that_all_versions_share() {
    assert_eq!(default("ram", NodeType::Iou), None);
    assert_eq!(default("extra_hosts", NodeType::Docker), Some(json!("")));
    assert_eq!(default("idlepc", NodeType::Dynamips), Some(json!("")));
}
