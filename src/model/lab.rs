//! A lab as its file describes it: ranges expanded, templating rendered, files read, and nothing asked of a server.

use std::collections::{BTreeMap, BTreeSet};
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use ipnet::Ipv4Net;
use regex::Regex;
use secrecy::SecretString;

use super::{FieldKey, Impairment, NodeType, PortMode, Position, Power, Properties, Span, Spanned, TestSpec};

/// The desired topology, for one student if there is a roster.
#[derive(Clone, Debug, Default)]
pub struct Lab {
    pub name: String,
    /// Distinguishes unrelated labs that have the same name.
    pub id: Option<String>,
    /// The student's id, empty with no roster.
    pub student: String,
    /// The student's GNS3 account, if the roster has a `user` for them.
    pub user: Option<String>,
    /// The names of the variables that a flag or the environment overrode.
    pub overridden: BTreeSet<String>,
    pub templates: Vec<TemplateSpec>,
    pub nodes: Vec<NodeSpec>,
    pub links: Vec<LinkSpec>,
    pub notes: Vec<NoteSpec>,
    pub tests: Vec<TestSpec>,
}

impl Lab {
    /// The name of this lab's GNS3 project.
    pub fn project_name(&self) -> String {
        if self.student.is_empty() { self.name.clone() } else { format!("{}-{}", self.name, self.student) }
    }

    pub fn node(&self, name: &str) -> Option<&NodeSpec> {
        self.nodes.iter().find(|node| *node.name == name)
    }
}

/// A template defined in the lab file, with its inheritance chain already flattened.
#[derive(Clone, Debug)]
pub struct TemplateSpec {
    pub name: String,
    pub base: TemplateBase,
    pub symbol: Option<String>,
    pub properties: Properties,
}

/// What a lab's template starts from.
#[derive(Clone, Debug)]
pub enum TemplateBase {
    /// A template on the server, by name.
    Server(Spanned<String>),
    /// A node type, with no server template.
    Type(NodeType),
}

/// A node, with `defaults` applied, and the console keys of its lab template too.
#[derive(Clone, Debug)]
pub struct NodeSpec {
    pub name: Spanned<String>,
    pub template: Spanned<String>,
    /// `None` when the node's own entry has no `state`, or has only a default that a built-in type must ignore.
    pub state: Option<Spanned<Power>>,
    /// The power state if `state` is `None`: from `defaults`, else started.
    pub default_state: Power,
    pub was: Vec<String>,
    pub config: Option<Spanned<ConfigSpec>>,
    /// Content by path in the node's directory.
    pub files: BTreeMap<String, Arc<[u8]>>,
    /// A scalar is always its text here; planning gives it the type that GNS3 has for that property.
    pub properties: Properties,
    pub device: Option<Spanned<String>>,
    pub login: Option<Login>,
    pub ready: Ready,
    pub after: Vec<String>,
    pub at: Option<Position>,
    pub symbol: Option<String>,
    pub compute: Option<Spanned<String>>,
    /// The config and the properties that come from `defaults`. A type that cannot take them ignores them.
    pub defaulted: BTreeSet<FieldKey>,
}

impl NodeSpec {
    /// Creates a spec with only `name` and `template` set.
    pub fn new(name: Spanned<String>, template: Spanned<String>) -> Self {
        Self {
            name,
            template,
            state: None,
            default_state: Power::Started,
            was: Vec::new(),
            config: None,
            files: BTreeMap::new(),
            properties: Properties::default(),
            device: None,
            login: None,
            ready: Ready::Prompt,
            after: Vec::new(),
            at: None,
            symbol: None,
            compute: None,
            defaulted: BTreeSet::new(),
        }
    }
}

/// A startup configuration, whole or in the short form for hosts.
#[derive(Clone, Debug, PartialEq)]
pub enum ConfigSpec {
    /// Text with LF line ends and no BOM.
    Text(Arc<str>),
    Address {
        ip: Ipv4Net,
        gateway: Option<Ipv4Addr>,
    },
    Dhcp,
}

/// A login on a device's console.
#[derive(Clone, Debug)]
pub struct Login {
    pub user: String,
    pub password: SecretString,
}

/// How labctl knows that a node it started can be used.
#[derive(Clone, Debug, Default)]
pub enum Ready {
    #[default]
    Prompt,
    /// Ready immediately.
    None,
    After(Duration),
    Matches {
        pattern: Regex,
        timeout: Option<Duration>,
    },
}

/// A link, with its ports as they were typed.
#[derive(Clone, Debug)]
pub struct LinkSpec {
    pub span: Span,
    pub ends: [EndSpec; 2],
    /// The VLAN mode of each end that is on a built-in switch.
    pub mode: Option<PortMode>,
    pub impairment: Impairment,
}

/// `NODE` or `NODE:PORT`. The node is one of the lab's.
#[derive(Clone, Debug)]
pub struct EndSpec {
    pub span: Span,
    pub node: String,
    pub port: Option<String>,
}

/// A text on the canvas.
#[derive(Clone, Debug)]
pub struct NoteSpec {
    pub name: String,
    /// The span of `text`.
    pub span: Span,
    pub text: String,
    pub at: Option<Position>,
}
