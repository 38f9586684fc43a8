//! Links: their ends, their impairments and the VLAN of a switch port.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::PortId;

/// One end of a link. `N` is the node identifier, such as a name or an id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct End<N = String> {
    pub node: N,
    pub port: PortId,
}

/// The identity of a link: its two ends, sorted so that direction does not matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Cable<N = String>([End<N>; 2]);

impl<N: Ord> Cable<N> {
    pub fn new(a: End<N>, b: End<N>) -> Self {
        Self(if a <= b { [a, b] } else { [b, a] })
    }

    pub fn ends(&self) -> &[End<N>; 2] {
        &self.0
    }

    /// Maps the node identifier at both ends. Returns `None` if `node` does for either.
    pub fn map<M: Ord>(&self, mut node: impl FnMut(&N) -> Option<M>) -> Option<Cable<M>> {
        let [a, b] = &self.0;
        Some(Cable::new(End { node: node(&a.node)?, port: a.port }, End { node: node(&b.node)?, port: b.port }))
    }
}

/// What a link does to traffic. The default is a clean link that is up.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Impairment {
    pub delay_ms: u16,
    pub jitter_ms: u16,
    pub loss_percent: u8,
    pub corrupt_percent: u8,
    /// BPF expressions, one a line, whose matches are dropped.
    pub drop: Option<String>,
    /// Drops every nth packet, or all for -1. It can be set in GNS3 but not in a lab file.
    pub drop_every: i16,
    pub down: bool,
}

impl Impairment {
    pub fn is_clean(&self) -> bool {
        *self == Self::default()
    }

    /// Whether ping results are nondeterministic. Delay counts, as VPCS attributes a late reply to a later ping.
    pub fn is_random(&self) -> bool {
        self.loss_percent > 0 || self.corrupt_percent > 0 || self.delay_ms > 0
    }
}

impl fmt::Display for Impairment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.down.then(|| "down".to_owned()),
            (self.delay_ms > 0).then(|| format!("delay {}ms", self.delay_ms)),
            (self.jitter_ms > 0).then(|| format!("jitter {}ms", self.jitter_ms)),
            (self.loss_percent > 0).then(|| format!("loss {}%", self.loss_percent)),
            (self.corrupt_percent > 0).then(|| format!("corrupt {}%", self.corrupt_percent)),
            self.drop.as_ref().map(|expression| format!("drop {expression:?}")),
            (self.drop_every != 0).then(|| format!("drop every {}", self.drop_every)),
        ];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        f.write_str(&if parts.is_empty() { "clean".to_owned() } else { parts.join(", ") })
    }
}

/// The VLANs that a port can be given.
pub const VLANS: RangeInclusive<u16> = 1..=4094;

pub fn is_vlan(number: u16) -> bool {
    VLANS.contains(&number)
}

/// How a port of the built-in switch treats VLANs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PortMode {
    Access(u16),
    /// An 802.1Q trunk with this native VLAN.
    Trunk(u16),
    /// A QinQ port with this outer VLAN. It can be set in GNS3 but not by a link key.
    Tunnel(u16),
}

impl Default for PortMode {
    fn default() -> Self {
        Self::Access(1)
    }
}

impl fmt::Display for PortMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Access(vlan) => write!(f, "vlan {vlan}"),
            Self::Trunk(1) => f.write_str("trunk"),
            Self::Trunk(native) => write!(f, "trunk, native vlan {native}"),
            Self::Tunnel(vlan) => write!(f, "qinq, outer vlan {vlan}"),
        }
    }
}
