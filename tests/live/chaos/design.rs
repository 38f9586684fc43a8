//! A small switched lab with a choice for each kind of change, and what the server must hold for it.

use fastrand::Rng;
use serde_json::json;

use crate::harness::Lab;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Design {
    /// PC1 is called Lab. GNS3 makes `Lab0` of the `PC10` in its config.
    renamed: bool,
    readdressed: bool,
    recabled: bool,
    other_vlan: bool,
    /// PC2 is on a port that the switch must grow to have.
    grown: bool,
    lossy: bool,
    /// There is a second switch, with PC3 on it.
    annex: bool,
}

impl Design {
    pub const MOST_HOSTS: usize = 3;

    pub fn random(rng: &mut Rng) -> Self {
        let (lossy, annex) = (rng.bool(), rng.bool());
        Self { renamed: false, readdressed: false, recabled: false, other_vlan: false, grown: false, lossy, annex }
    }

    pub fn changed(self, rng: &mut Rng) -> Self {
        let mut next = self;
        while next.yaml() == self.yaml() {
            let Self { renamed, readdressed, recabled, other_vlan, grown, lossy, annex } = &mut next;
            for choice in [renamed, readdressed, recabled, other_vlan, grown, lossy, annex] {
                *choice ^= rng.u8(..5) < 2;
            }
        }
        next
    }

    pub fn yaml(&self) -> String {
        let (first, was) = if self.renamed { ("Lab", "PC1") } else { ("PC1", "Lab") };
        let mut nodes = json!({
            "SW1": {"template": "Ethernet switch"},
            first: {"template": "VPCS", "was": was, "config": "echo PC10 Lab7\nip 10.0.0.1/24"},
            "PC2": {"template": "VPCS", "ip": format!("{}/24", self.address())},
        });
        let vlan = self.vlan();
        let mut links = vec![
            json!({"link": format!("{first} -- SW1:e1"), "vlan": vlan}),
            json!({"link": format!("PC2 -- SW1:e{}", self.port()), "vlan": vlan}),
        ];
        if self.lossy {
            links[0]["loss"] = json!("100%");
        }
        if self.annex {
            nodes["SW2"] = json!({"template": "Ethernet switch"});
            nodes["PC3"] = json!({"template": "VPCS", "ip": "10.0.0.3/24"});
            links.push(json!({"link": "SW1:e0 -- SW2:e0", "vlan": vlan}));
            links.push(json!({"link": "PC3 -- SW2:e1", "vlan": vlan}));
        }
        format!("nodes: {nodes}\nlinks: {}", json!(links))
    }

    pub fn assert_built(&self, lab: &Lab) {
        let project = lab.project();
        let first = if self.renamed { "Lab" } else { "PC1" };
        let mut names = vec![first, "PC2", "SW1"];
        let mut cables = vec![format!("{first}:0/0 SW1:0/1"), format!("PC2:0/0 SW1:0/{}", self.port())];
        if self.annex {
            names.extend(["PC3", "SW2"]);
            cables.extend(["PC3:0/0 SW2:0/1", "SW1:0/0 SW2:0/0"].map(str::to_owned));
        }
        names.sort_unstable();
        assert_eq!(project.names(), names, "{self:?}");
        assert_eq!(project.cables(), cables, "{self:?}");
        assert_eq!(project.list("links").len(), cables.len(), "{self:?}");
        assert_eq!(project.node("SW1")["properties"]["ports_mapping"][self.port()]["vlan"], self.vlan(), "{self:?}");
        assert_eq!(project.startup_config(first), format!("set pcname {first}\necho PC10 Lab7\nip 10.0.0.1/24\n"));
        assert_eq!(project.pings(first, self.address()), !self.lossy, "{self:?}");
        assert!(!self.annex || project.pings("PC3", self.address()), "{self:?}");
    }

    fn address(&self) -> &'static str {
        if self.readdressed { "10.0.0.22" } else { "10.0.0.2" }
    }

    fn port(&self) -> usize {
        2 + usize::from(self.recabled) + 8 * usize::from(self.grown)
    }

    fn vlan(&self) -> u32 {
        if self.other_vlan { 20 } else { 10 }
    }
}
