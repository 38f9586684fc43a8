//! Decides whether a running config has changes that a stop would lose.

use std::collections::BTreeSet;

use super::Profile;
use crate::model::{Baseline, Digest, FieldKey, LiveNode, NodeType, Record, config, vpcs};

/// What to do with a running config before its device stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveDecision {
    /// The running config is what the device booted with or last saved.
    Unchanged,
    Save,
    /// The running config changed and the startup file was edited, so saving would overwrite the edit.
    Conflict,
}

/// Compares the configs of one node with each other and with the record.
#[derive(Clone, Copy)]
pub struct ConfigComparer<'a> {
    pub profile: &'a Profile,
    pub node: &'a LiveNode,
    pub record: &'a Record,
}

impl Profile {
    /// Returns the node file that the device boots from and saves to, if GNS3 can read it.
    pub fn get_startup_path(&self, node: &LiveNode) -> Option<String> {
        match node.description.node_type {
            NodeType::Docker => self.save.as_ref()?.file.clone(),
            _ => config::path(&node.description),
        }
    }

    /// Returns a running config without the lines that are output only, so that it can be a startup file.
    pub fn to_startup_config(&self, running_config: &str) -> String {
        let is_heading = |line: &&str| line.trim().is_empty() || self.is_skipped(line);
        running_config.split_inclusive('\n').skip_while(is_heading).collect()
    }

    /// Returns the lines of a config that hold settings, in order.
    pub fn normalize_config(&self, text: &str, node: &LiveNode) -> Vec<String> {
        let (node_type, name) = (node.description.node_type, &node.description.name);
        if node_type == NodeType::Vpcs {
            return vpcs::evaluate_script(text);
        }
        let is_implicit = |line: &str| self.running_config.as_ref().is_some_and(|it| it.implicit.is_match(line));
        // `meaning` has removed the comments, so a line that still looks like one is banner text.
        let is_setting = |line: &String| line.starts_with(['!', '#']) || !self.is_skipped(line) && !is_implicit(line);
        config::meaning(text, node_type, name).into_iter().filter(is_setting).collect()
    }

    fn is_skipped(&self, line: &str) -> bool {
        self.configure.as_ref().is_some_and(|configure| configure.skip.is_match(line))
    }
}

impl ConfigComparer<'_> {
    /// Returns the baseline of a device that boots from `startup`, as far as it is known without its console.
    pub fn create_boot_baseline(self, startup: &str) -> Baseline {
        let is_predictable = self.node.description.node_type == NodeType::Vpcs;
        Baseline { startup: self.hash_startup(startup), running: is_predictable.then(|| self.hash_running(startup)) }
    }

    pub fn hash_running(self, running: &str) -> Digest {
        self.record.digest(&self.profile.normalize_config(running, self.node).join("\n"))
    }

    /// Whether a person has changed the startup file since the baseline.
    pub fn is_startup_edited(self, startup: &str) -> bool {
        self.is_startup_changed(startup) && !self.profile.save.as_ref().is_some_and(|it| it.written.is_match(startup))
    }

    /// Whether the startup file differs from the baseline's. Without a baseline that is unknown, and taken as false.
    pub fn is_startup_changed(self, startup: &str) -> bool {
        self.get_baseline().is_some_and(|baseline| baseline.startup != self.hash_startup(startup))
    }

    /// `startup` is `None` for a device that saves to its own disk, where a needless save changes nothing.
    pub fn decide(self, running: &str, startup: Option<&str>) -> SaveDecision {
        let Some(startup) = startup else { return SaveDecision::Save };
        let booted_running = self.get_baseline().and_then(|baseline| baseline.running);
        if booted_running == Some(self.hash_running(running)) || self.is_failed_dhcp(running, startup) {
            return SaveDecision::Unchanged;
        }
        // An exact baseline also detects reordered lines, which the comparison as sets does not.
        let is_baseline_exact = booted_running.is_some()
            && self.node.description.node_type != NodeType::Vpcs
            && !self.is_startup_changed(startup);
        if !is_baseline_exact && self.to_line_set(running) == self.to_line_set(startup) {
            SaveDecision::Unchanged
        } else if self.is_startup_edited(startup) {
            SaveDecision::Conflict
        } else {
            SaveDecision::Save
        }
    }

    /// A VPCS host that got no lease shows no address, and saving that would delete its `ip dhcp`.
    fn is_failed_dhcp(self, running: &str, startup: &str) -> bool {
        self.node.description.node_type == NodeType::Vpcs
            && vpcs::evaluate_script(&format!("{running}\nip dhcp")) == vpcs::evaluate_script(startup)
            && !vpcs::has_address(running)
    }

    /// Returns the recorded baseline. For a node that only the GUI has started, that is the file as last applied.
    fn get_baseline(self) -> Option<Baseline> {
        let entry = self.record.nodes.get(&self.node.id)?;
        entry.baseline.or_else(|| {
            let (key, is_vpcs) = match self.node.description.node_type {
                NodeType::Docker => (FieldKey::File(self.profile.get_startup_path(self.node)?), false),
                node_type => (FieldKey::Config, node_type == NodeType::Vpcs),
            };
            let applied = entry.fields.get(&key)?.seen;
            Some(Baseline { startup: applied, running: is_vpcs.then_some(applied) })
        })
    }

    /// Hashes a startup file as the record hashes the field that holds it.
    fn hash_startup(self, startup: &str) -> Digest {
        match self.node.description.node_type {
            NodeType::Docker => self.record.digest(startup),
            node_type => {
                self.record.digest(&config::meaning(startup, node_type, &self.node.description.name).join("\n"))
            }
        }
    }

    /// Returns each setting with the header of its section, as devices print sections in their own order.
    fn to_line_set(self, text: &str) -> BTreeSet<(String, String)> {
        if self.node.description.node_type == NodeType::Vpcs {
            return vpcs::evaluate_script(text).into_iter().map(|line| (String::new(), line)).collect();
        }
        let (mut settings, mut header) = (BTreeSet::new(), String::new());
        for line in text.lines() {
            for setting in self.profile.normalize_config(line, self.node) {
                if !line.starts_with(char::is_whitespace) {
                    header.clone_from(&setting);
                }
                settings.insert((header.clone(), setting));
            }
        }
        settings
    }
}
