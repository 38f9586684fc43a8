//! Every key of a lab file. The decoder and the JSON Schema both read these tables.

use Shape::*;

use crate::model;

pub struct Key {
    pub name: &'static str,
    pub shape: Shape,
    pub about: &'static str,
}

/// What a key's value looks like.
#[derive(Clone, Copy)]
pub enum Shape {
    Text,
    /// One text, or a list of them.
    Texts,
    Integer(i64, i64),
    Boolean,
    Duration,
    Percent,
    Power,
    NodeType,
    Expect,
    OneOf(&'static [&'static str]),
    Position,
    Ready,
    Links,
    Any,
    Keys(&'static [Key]),
    /// A map whose keys the user chooses.
    Named(&'static Shape),
}

const fn key(name: &'static str, shape: Shape, about: &'static str) -> Key {
    Key { name, shape, about }
}

pub const VLANS: (i64, i64) = (*model::VLANS.start() as i64, *model::VLANS.end() as i64);
pub const POINTS: (i64, i64) = (0, 10_000);
pub const COORDINATES: (i64, i64) = (-1_000_000, 1_000_000);
pub const LINK_STATES: &[&str] = &["up", "down"];
/// Top-level keys that start with this are not read, so they can hold YAML anchors.
pub const EXTENSION_PREFIX: &str = "x-";

pub const LAB: &[Key] = &[
    key("name", Text, "The name of the GNS3 project."),
    key("id", Text, "Distinguishes this lab from others of the same name. `labctl init` writes a random one."),
    key("vars", Named(&Any), "Variables for templating, which --var and LABCTL_VAR_<name> override."),
    key("templates", Named(&Keys(TEMPLATE)), "Templates of this lab, looked up before the server's."),
    key("defaults", Keys(NODE), "Keys for every node that does not set them itself."),
    key("nodes", Named(&Keys(NODE)), "Nodes by name. A name may hold a range, as in PC1..4."),
    key("links", Links, "The cables, each as `NODE:PORT -- NODE:PORT`."),
    key("notes", Named(&Keys(NOTE)), "Texts on the canvas, by name."),
    key("tests", Named(&Keys(TEST)), "What `labctl test` checks, by name."),
];

const DEVICE: Key = key("device", Text, "The console profile. It is guessed when absent.");
const LOGIN_KEY: Key = key("login", Keys(LOGIN), "The login on the device's console.");
const READY_KEY: Key = key("ready", Ready, "When a started node is usable: prompt, none, a duration or a pattern.");
const SYMBOL: Key = key("symbol", Text, "The icon on the canvas.");
const PROPERTIES: Key = key("properties", Named(&Any), "GNS3 properties over the template's, such as ram.");
const AT: Key = key("at", Position, "The position on the canvas, [x, y].");

pub const TEMPLATE: &[Key] = &[
    key("from", Text, "The template to start from: another of the lab's, or the server's."),
    key("type", NodeType, "The node type, for a template that starts from no other."),
    PROPERTIES,
    SYMBOL,
    DEVICE,
    LOGIN_KEY,
    READY_KEY,
];

pub const NODE: &[Key] = &[
    key("template", Text, "A template of the lab or of the server, by name."),
    key("state", Power, "The power state. The default is started."),
    key("was", Texts, "Earlier names. A node that has one is renamed, and keeps its disk and cables."),
    key("config", Text, "The startup configuration."),
    key("config_file", Text, "A file with the startup configuration. One that ends in .j2 is templated."),
    key("ip", Text, "A host's address with its prefix length, or dhcp."),
    key("gateway", Text, "A host's default gateway."),
    key("files", Named(&Text), "Local files, by their path in the node's directory."),
    PROPERTIES,
    DEVICE,
    LOGIN_KEY,
    READY_KEY,
    key("after", Texts, "Nodes that must be ready before this one starts."),
    AT,
    SYMBOL,
    key("compute", Text, "The GNS3 compute that runs the node, by name."),
];

pub const LOGIN: &[Key] = &[key("user", Text, "The user name."), key("password", Text, "The password.")];

pub const READY: &[Key] = &[
    key("matches", Text, "A regular expression to wait for on the console."),
    key("timeout", Duration, "How long to wait for it."),
];

pub const LINK: &[Key] = &[
    key("link", Texts, "The ends, as `NODE:PORT -- NODE:PORT` or as a list of two."),
    key("vlan", Integer(VLANS.0, VLANS.1), "The access VLAN of each end that is on a built-in switch."),
    key("trunk", Boolean, "Makes each end that is on a built-in switch an 802.1Q trunk."),
    key("native_vlan", Integer(VLANS.0, VLANS.1), "The untagged VLAN of a trunk. The default is 1."),
    key("delay", Duration, "Latency, such as 20ms."),
    key("jitter", Duration, "How much the delay varies."),
    key("loss", Percent, "The share of packets that are lost, such as 10%."),
    key("corrupt", Percent, "The share of packets that are damaged."),
    key("drop", Texts, "BPF expressions whose matches are dropped."),
    key("state", OneOf(LINK_STATES), "Whether the link carries traffic. The default is up."),
];

pub const NOTE: &[Key] = &[key("text", Text, "What the note says."), AT];

pub const TEST: &[Key] = &[
    key("from", Text, "The node that pings or runs the command. A range makes a test for each."),
    key("ping", Text, "The node or address to ping. A range makes a test for each."),
    key("run", Text, "The command to run on the console."),
    key("matches", Text, "A regular expression that the command's output must match."),
    key("capture", Text, "The link end to listen on, as NODE:PORT. A range makes a test for each."),
    key("sees", Text, "A display filter that a captured packet must match."),
    key("within", Duration, "How long to keep trying."),
    key("expect", Expect, "With fail, the test passes when the ping, match or packet does not come."),
    key("points", Integer(POINTS.0, POINTS.1), "What the test is worth. The default is 1."),
];
