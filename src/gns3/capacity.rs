//! The reachable computes and their free memory.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Client, Result};

#[derive(Deserialize)]
#[serde(untagged)]
enum Statistics {
    Listed(Vec<OfCompute>),
    /// The response format of 3.1.
    Nested {
        computes: Vec<OfCompute>,
    },
}

#[derive(Deserialize)]
struct OfCompute {
    compute_id: String,
    statistics: Memory,
}

#[derive(Deserialize)]
struct Memory {
    memory_free: u64,
}

impl Client {
    /// Returns the free bytes of memory of each compute that answers, by id.
    pub async fn free_memory(&self) -> Result<BTreeMap<String, u64>> {
        let (Statistics::Listed(computes) | Statistics::Nested { computes }) = self.http().get("statistics").await?;
        Ok(computes.into_iter().map(|compute| (compute.compute_id, compute.statistics.memory_free)).collect())
    }
}
