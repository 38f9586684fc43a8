//! The installed tshark's own list of fields.

use std::process::Stdio;

use serde::Serialize;

use super::{Result, Tshark};
use crate::model::did_you_mean;

/// A field or a protocol that a filter can name.
#[derive(Clone, Debug, Serialize)]
pub struct FieldInfo {
    pub name: String,
    /// Such as `uint8`, `ipv4` or `protocol`.
    #[serde(rename = "type")]
    pub value_type: String,
    pub description: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct FieldMatches {
    /// Sorted by relevance, best match first.
    pub fields: Vec<FieldInfo>,
    /// The number of matches omitted because of the limit.
    pub more: usize,
}

impl Tshark {
    /// Finds the fields whose name or description contains all of `words`, ignoring case.
    pub async fn search(&self, words: &str, limit: usize) -> Result<FieldMatches> {
        let words = words.to_lowercase();
        let mut fields = Vec::new();
        self.each_field(|name, value_type, description| {
            let text = [name, " ", description].concat().to_ascii_lowercase();
            if words.split_whitespace().all(|word| text.contains(word)) {
                let value_type = value_type.trim_start_matches("FT_").to_lowercase();
                fields.push(FieldInfo { name: name.to_owned(), value_type, description: description.to_owned() });
            }
        })
        .await?;
        let first = words.split_whitespace().next().unwrap_or_default();
        fields.sort_by_cached_key(|it| (!it.name.starts_with(first), !it.name.contains(first), it.name.clone()));
        fields.dedup_by(|a, b| a.name == b.name);
        let more = fields.split_off(limit.min(fields.len())).len();
        Ok(FieldMatches { fields, more })
    }

    /// Returns help text that suggests a field name for a misspelt entry in `words`, or else a general hint.
    pub(super) async fn advise(&self, words: &[&str]) -> Result<String> {
        // There are a quarter of a million names, so only those with the same initial are compared.
        let mut names = Vec::new();
        self.each_field(|name, _, _| {
            let initial = name.bytes().next();
            if words.iter().any(|word| word.bytes().next().map(|it| it.to_ascii_lowercase()) == initial) {
                names.push(name.to_owned());
            }
        })
        .await?;
        let mut unknown = words.iter().filter(|word| !names.iter().any(|name| name == *word));
        let guess = unknown.find_map(|word| did_you_mean(word, names.iter().map(String::as_str)));
        Ok(guess.unwrap_or("`labctl fields WORD` finds fields, and `labctl protocols NAME` shows filters".to_owned()))
    }

    async fn each_field(&self, mut each: impl FnMut(&str, &str, &str)) -> Result<()> {
        let each_line = |line: &str| {
            let mut cells = line.split('\t').skip(1);
            if let (Some(description), Some(name)) = (cells.next(), cells.next()) {
                each(name, cells.next().unwrap_or("protocol"), description);
            }
        };
        self.run(&["-G", "fields"].map(str::to_owned), Stdio::null(), each_line).await.map(drop)
    }
}
