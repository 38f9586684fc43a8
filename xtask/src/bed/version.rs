use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result};

/// A release of gns3-server that the bed installs. It prints in full, such as `3.0.6`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Version {
    V2_2,
    V3_0,
    V3_1,
}

impl Version {
    pub const ALL: [Self; 3] = [Self::V2_2, Self::V3_0, Self::V3_1];

    /// Returns what every API path starts with.
    pub fn api_prefix(self) -> &'static str {
        if self == Self::V2_2 { "/v2" } else { "/v3" }
    }

    fn series_and_release(self) -> [&'static str; 2] {
        match self {
            Self::V2_2 => ["2.2", "2.2.61"],
            Self::V3_0 => ["3.0", "3.0.6"],
            Self::V3_1 => ["3.1", "3.1.0a7"],
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [_, release] = self.series_and_release();
        formatter.pad(release)
    }
}

impl FromStr for Version {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::ALL
            .into_iter()
            .find(|version| version.series_and_release().contains(&text))
            .with_context(|| format!("the test bed has no GNS3 {text}; use 2.2, 3.0 or 3.1"))
    }
}
