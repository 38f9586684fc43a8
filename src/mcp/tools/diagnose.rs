//! The tools that read packets.

use std::path::Path;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Tool;
use crate::analyze::{Packs, Query, Tshark};
use crate::lab;
use crate::mcp::call::{Call, ProjectName};
use crate::model::secret;
use crate::ops::Error;
use crate::ops::analyze::{self, Listen, Question};

const MOST_SECONDS: u64 = 300;
const MOST_ROWS: usize = 200;

/// Capture on a link, or read a capture file, and name what is wrong, with evidence and a likely fix.
/// With `filter` or `fields`, list the matching packets instead. Too little traffic is `inconclusive`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Analyze {
    #[serde(default)]
    project: ProjectName,
    /// The link to capture, as `NODE:PORT`. Give this or `file`.
    link: Option<String>,
    /// A pcap or pcapng file in the lab's repository.
    file: Option<String>,
    /// How long to capture: 10 unless given, and 300 at most.
    seconds: Option<u64>,
    /// Only these, by their names in `list_protocols`.
    #[serde(default)]
    protocols: Vec<String>,
    /// A Wireshark display filter.
    filter: Option<String>,
    /// Field names, as `search_fields` finds them.
    #[serde(default)]
    fields: Vec<String>,
}

impl Tool for Analyze {
    const READ_ONLY: bool = true;

    async fn run(self, call: &Call<'_>) -> Result<impl Serialize, Error> {
        let packs = packs(call)?;
        if let Some(field) = self.fields.iter().find(|field| packs.is_secret(field) || secret::is_packet_field(field)) {
            let help = "ask for other fields; a `filter` can still count such packets".to_owned();
            return Err(Error::refused(format!("`{field}` can hold a credential, so no tool returns it"), help));
        }
        let query = Query { filter: self.filter, fields: self.fields };
        let question = Question { protocols: self.protocols, query, limit: MOST_ROWS, ..Question::default() };
        match (self.link, self.file) {
            (Some(target), None) => {
                let context = call.context(&self.project).await?;
                let duration = Some(Duration::from_secs(self.seconds.unwrap_or(10).clamp(1, MOST_SECONDS)));
                let listen =
                    Listen { target, duration, link_type: None, out: None, interrupt: call.request.ct.clone() };
                analyze::link(&context, context.workspace.only_lab()?, &listen, &question).await
            }
            (None, Some(file)) => {
                let path = lab::confined(call.server.selection.directory(), Path::new(&file))?;
                analyze::file(&packs, &path, &question).await
            }
            _ => Err(Error::refused("give one of `link` and `file`", None)),
        }
    }
}

/// List the protocols that `analyze` knows, with the names of their checks.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListProtocols {}

impl Tool for ListProtocols {
    const READ_ONLY: bool = true;

    async fn run(self, call: &Call<'_>) -> Result<impl Serialize, Error> {
        Ok(json!({"protocols": analyze::protocols(&packs(call)?)}))
    }
}

/// Get a protocol's display filter, useful fields, example filters and checks.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetProtocol {
    name: String,
}

impl Tool for GetProtocol {
    const READ_ONLY: bool = true;

    async fn run(self, call: &Call<'_>) -> Result<impl Serialize, Error> {
        analyze::protocol(&packs(call)?, &self.name).cloned()
    }
}

/// Search the names and descriptions of the installed tshark's fields.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SearchFields {
    /// Words that must all occur, as in `ospf hello`.
    words: String,
}

impl Tool for SearchFields {
    const READ_ONLY: bool = true;

    async fn run(self, _: &Call<'_>) -> Result<impl Serialize, Error> {
        analyze::fields(&Tshark::default(), &self.words, MOST_ROWS).await
    }
}

fn packs(call: &Call) -> Result<Packs, Error> {
    analyze::packs(call.server.selection.file.as_deref())
}
