//! Errors in computing a node's ports or resolving a port name.

/// An error in the properties that determine a node's ports, or in a port name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PortError {
    #[error("`{property}` must be a whole number from 0 to {max}")]
    Count { property: &'static str, max: u32 },
    #[error("`ports_mapping` lists more than {max} ports")]
    TooMany { max: u32 },
    #[error("`{property}` must be {expected}")]
    Malformed { property: &'static str, expected: &'static str },
    #[error("the port name format `{format}` cannot be expanded")]
    Format { format: String },
    #[error("`{property}` cannot be `{value}`")]
    Hardware { property: String, value: String, choices: String },
    #[error("a {model} has no `{slot}`")]
    NoSlot { model: String, slot: String },
    #[error("the node has no ports")]
    NoPorts,
    #[error("the node has several ports, so one must be named")]
    Unnamed { ports: String },
    #[error("there is no port `{typed}`")]
    Unknown { typed: String, suggestion: Option<String>, ports: String },
    #[error("`{typed}` could mean several ports")]
    Ambiguous { typed: String, ports: String },
}

impl PortError {
    /// Says what could be written instead.
    pub fn help(&self) -> Option<String> {
        match self {
            Self::Count { .. }
            | Self::TooMany { .. }
            | Self::Malformed { .. }
            | Self::NoSlot { .. }
            | Self::NoPorts => None,
            Self::Format { .. } => Some(
                "its fields are `{0}`, `{1}`, `{adapter}`, `{port0}` to `{port8}` and `{segment0}` to `{segment8}`"
                    .to_owned(),
            ),
            Self::Hardware { choices, .. } => Some(format!("use one of {choices}")),
            Self::Unknown { suggestion: Some(suggestion), ports, .. } => {
                Some(format!("{suggestion} The ports are {ports}"))
            }
            Self::Unnamed { ports } | Self::Unknown { ports, .. } => Some(format!("the ports are {ports}")),
            Self::Ambiguous { ports, .. } => Some(format!("write one of {ports}")),
        }
    }
}
