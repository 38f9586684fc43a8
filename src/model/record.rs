//! The record of what was last applied to a project.
//!
//! Students can read and write it, so it holds only names, ids and salted hashes.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};
use uuid::Uuid;

use super::{Cable, FieldKey, Power};

const FORMAT_VERSION: u32 = 1;

/// The state that labctl last applied to a project.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// Incremented on each write.
    pub serial: u64,
    pub lab: String,
    /// The `id` of the lab file.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lab_id: Option<String>,
    pub student: String,
    /// The project that the record was written to. A duplicate of the project has another id.
    #[serde(default, skip_serializing_if = "is_default")]
    pub project_id: Option<Uuid>,
    /// The random ids of the active faults. Only the instructor's fault history says what they are.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exercises: BTreeSet<Uuid>,
    pub salt: Uuid,
    /// The names of the variables that were overridden.
    pub overridden: BTreeSet<String>,
    /// The project was closed, and is open only for the duration of a run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub close_pending: bool,
    /// The process that is importing the project. It has exclusive access until it writes the next record.
    #[serde(default, skip_serializing_if = "is_default")]
    pub importer: Option<Process>,
    pub nodes: BTreeMap<Uuid, NodeRecord>,
    #[serde(with = "as_pairs")]
    pub links: BTreeMap<Cable<Uuid>, LinkRecord>,
    pub notes: BTreeMap<String, NoteRecord>,
}

/// A process of labctl, on any machine.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    /// Equal for two processes only if each can see the other's PID.
    pub process_table: Option<Uuid>,
}

/// A node of the lab.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeRecord {
    /// Its name in the lab file.
    pub name: String,
    pub node_type: super::NodeType,
    pub fields: BTreeMap<FieldKey, Field>,
    /// Each line of the config that was typed on the console, to tell whether a new one only adds lines.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub typed: Vec<Digest>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub pending: Pending,
    #[serde(default, skip_serializing_if = "is_default")]
    pub baseline: Option<Baseline>,
}

/// A device's configs when labctl last booted or saved it. `stop` compares against them to find unsaved changes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    pub startup: Digest,
    /// `None` if labctl did not wait for the device to boot.
    pub running: Option<Digest>,
}

/// Operations on a node that a run began and has not confirmed as complete.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pending {
    /// The node may or may not exist, and holds no user data yet.
    pub create: bool,
    pub rename: bool,
    /// The state to leave the node in.
    pub power: Option<Power>,
    /// The node may still be booting.
    pub wait: bool,
    /// The first start of a container may have replaced the lab's files with the image's.
    #[serde(skip_serializing_if = "is_default")]
    pub volumes: bool,
}

/// A link of the lab.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LinkRecord {
    pub impairment: Field,
    /// A run began creating the link.
    #[serde(default, skip_serializing_if = "is_default")]
    pub plug_pending: bool,
    /// A run began changing the impairment, which takes two requests on 3.0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub impair_pending: bool,
}

/// A note of the lab.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NoteRecord {
    pub id: Uuid,
    pub text: Field,
    pub position: Option<Field>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub pending: bool,
}

/// The digests of a field at its last apply: `said` of the declared value, `seen` of the server's value.
///
/// The default matches no value, and marks a field whose declared and live values never matched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    pub said: Digest,
    pub seen: Digest,
}

impl Field {
    pub fn agreed(digest: Digest) -> Self {
        Self { said: digest, seen: digest }
    }
}

/// A salted hash of a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(#[serde(with = "hex")] [u8; 8]);

impl Digest {
    /// Sentinel for a field that the lab file does not declare.
    pub const UNDECLARED: Self = Self([0xff; 8]);
}

/// Why a record file cannot be used.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum RecordError {
    #[error("it is cut short or was edited")]
    Damaged,
    #[error("it has format version {0}, which needs a newer labctl")]
    Newer(u32),
}

/// The first line of a record file. The rest is the record.
#[derive(Serialize, Deserialize)]
struct Header {
    format_version: u32,
    checksum: String,
}

impl Record {
    /// The two files in the project's root that writes alternate between, as a write is not atomic.
    pub const FILES: [&str; 2] = ["labctl-record-0.json", "labctl-record-1.json"];

    pub fn is_of(&self, lab: &super::Lab) -> bool {
        self.lab == lab.name && self.student == lab.student && self.lab_id == lab.id
    }

    /// Whether the record is unchanged since its import. A user may still have changed the project.
    pub fn never_ran(&self) -> bool {
        self.serial == 1 && !self.nodes.is_empty() && self.nodes.values().all(|node| node.pending.create)
    }

    /// The file that this serial is written to.
    pub fn file_name(&self) -> &'static str {
        Self::FILES[usize::from(self.serial % 2 == 1)]
    }

    pub fn digest(&self, value: &str) -> Digest {
        let hash = Sha256::new().chain_update(self.salt).chain_update(value).finalize();
        Digest(std::array::from_fn(|index| hash[index]))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let body = serde_json::to_vec(self).expect("a record has only text keys");
        let header = Header { format_version: FORMAT_VERSION, checksum: hex::encode(Sha256::digest(&body)) };
        [serde_json::to_vec(&header).expect("a header is plain data"), body].join(&b'\n')
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, RecordError> {
        let line_end = bytes.iter().position(|byte| *byte == b'\n').ok_or(RecordError::Damaged)?;
        let (header, body) = (&bytes[..line_end], &bytes[line_end + 1..]);
        let header: Header = serde_json::from_slice(header).map_err(|_| RecordError::Damaged)?;
        if header.format_version > FORMAT_VERSION {
            return Err(RecordError::Newer(header.format_version));
        }
        if header.checksum != hex::encode(Sha256::digest(body)) {
            return Err(RecordError::Damaged);
        }
        serde_json::from_slice(body).map_err(|_| RecordError::Damaged)
    }

    /// Picks the newest valid record among the contents of those of [`Self::FILES`] that exist.
    pub fn newest<'a>(files: impl IntoIterator<Item = &'a [u8]>) -> Result<Option<Self>, RecordError> {
        let (mut newest, mut damaged) = (None::<Self>, false);
        for bytes in files {
            match Self::from_bytes(bytes) {
                Ok(record) => newest = newest.filter(|other| other.serial > record.serial).or(Some(record)),
                Err(RecordError::Damaged) => damaged = true,
                Err(newer) => return Err(newer),
            }
        }
        if newest.is_none() && damaged { Err(RecordError::Damaged) } else { Ok(newest) }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Serializes a map as a list of pairs, because JSON keys must be strings and a `Cable` is not.
mod as_pairs {
    use super::{BTreeMap, Cable, Deserialize, LinkRecord, Uuid};

    type Links = BTreeMap<Cable<Uuid>, LinkRecord>;

    pub fn serialize<S: serde::Serializer>(links: &Links, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(links)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Links, D::Error> {
        Ok(Vec::<(Cable<Uuid>, LinkRecord)>::deserialize(deserializer)?.into_iter().collect())
    }
}
