//! The lab's devices as an Ansible inventory.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;
use uuid::Uuid;

use super::{Context, Error};
use crate::lab::literal;
use crate::model::{ConfigSpec, Lab, NodeSpec, NodeType, Power};
use crate::plan::Device;

/// In the shape that Ansible's YAML plugin reads, from YAML or from JSON.
#[derive(Debug, Default, Serialize)]
pub struct Inventory {
    pub all: All,
}

#[derive(Debug, Default, Serialize)]
pub struct All {
    pub hosts: IndexMap<String, Host>,
    pub children: BTreeMap<String, Group>,
}

#[derive(Debug, Default, Serialize)]
pub struct Group {
    pub hosts: IndexMap<String, ()>,
}

/// A host's variables. They contain no passwords, and are escaped so that Ansible renders them literally.
#[derive(Debug, Serialize)]
pub struct Host {
    /// Where the console is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ansible_host: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ansible_port: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ansible_user: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ansible_network_os: Option<String>,
    pub gns3_console_type: String,
    pub gns3_project: String,
    pub gns3_node_id: Uuid,
    pub gns3_node_type: NodeType,
    pub gns3_state: Power,
    /// The `ip` of the file, with its prefix length.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lab_ip: Option<String>,
}

/// Lists the devices of some copies of a lab. A student's are called `NODE.ID`.
pub async fn inventory(context: &Context) -> Result<Inventory, Error> {
    let mut inventory = Inventory::default();
    for copy in context.each(|lab| context.applied(lab)).await {
        let (lab, live) = (copy.lab, copy.result?);
        context.check_variables(lab, live.project.as_ref().and_then(|project| project.record.as_ref()))?;
        if live.project.as_ref().is_some_and(|project| !project.open) {
            let message = format!("the project `{}` is closed, so its nodes have no consoles", lab.project_name());
            return Err(Error::refused(message, "`labctl start` opens it".to_owned()));
        }
        for device in context.devices(lab, &live).iter().filter(|device| device.node.node_type.has_power()) {
            if let Some(spec) = device.spec {
                inventory.add(lab, spec, device);
            }
        }
    }
    Ok(inventory)
}

impl Inventory {
    fn add(&mut self, lab: &Lab, spec: &NodeSpec, Device { node, live, .. }: &Device) {
        let student = Some(lab.student.as_str()).filter(|id| !id.is_empty());
        // Ansible takes brackets for a range of hosts.
        let own = node.name.replace(['[', ']'], "_");
        let mut name = student.map_or_else(|| own.clone(), |id| format!("{own}.{id}"));
        while self.all.hosts.contains_key(&name) {
            name.push('_');
        }
        let profile = node.profile.as_ref();
        let groups =
            [("template", Some(spec.template.as_str())), ("device", profile.map(|it| &*it.name)), ("student", student)];
        for group in groups.into_iter().filter_map(|(kind, value)| Some(group_name(kind, value?))) {
            self.all.children.entry(group).or_default().hosts.insert(name.clone(), ());
        }
        let host = Host {
            ansible_host: live.console.as_ref().map(|(host, _)| literal(host)),
            ansible_port: live.console.as_ref().map(|(_, port)| *port),
            ansible_user: spec.login.as_ref().map(|login| literal(&login.user)),
            ansible_network_os: profile.and_then(|profile| profile.ansible_network_os.as_deref()).map(literal),
            gns3_console_type: literal(live.description.properties.text("console_type").unwrap_or("none")),
            gns3_project: literal(&lab.project_name()),
            gns3_node_id: live.id,
            gns3_node_type: node.node_type,
            gns3_state: live.power,
            lab_ip: match spec.config.as_deref() {
                Some(ConfigSpec::Address { ip, .. }) => Some(ip.to_string()),
                _ => None,
            },
        };
        self.all.hosts.insert(name, host);
    }
}

/// Returns a group name that is a valid variable name, as Ansible requires.
fn group_name(kind: &str, value: &str) -> String {
    format!("{kind}_{}", value.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
}
