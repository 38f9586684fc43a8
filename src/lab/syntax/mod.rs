//! YAML and KDL, lowered to one tree. Nothing past this module knows which of them a lab was written in.

mod kdl;
mod kdl_outline;
mod secrets;
mod tree;
mod yaml;

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use self::secrets::Secrets;
pub use self::tree::{Entry, Kind, Text, Tree};
use super::limits;
use crate::model::{Problem, Span};

/// The language of a lab file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Yaml,
    Kdl,
}

/// A parsed lab file.
pub struct Document {
    pub root: Tree,
    /// Mistakes that did not stop the parser, to be reported together with the decoder's.
    pub problems: Vec<Problem>,
    /// The byte ranges that must be masked in error messages.
    pub secrets: Vec<Range<usize>>,
}

impl Syntax {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "yaml" | "yml" => Some(Self::Yaml),
            "kdl" => Some(Self::Kdl),
            _ => None,
        }
    }

    pub fn parse(self, text: &str) -> Result<Document, Vec<Problem>> {
        let mut builder = Builder { text, problems: Vec::new(), secrets: Secrets::default() };
        let root = match self {
            Self::Yaml => yaml::lower(&mut builder).map_err(|problem| vec![problem])?,
            Self::Kdl => kdl::lower(&mut builder)?,
        };
        Ok(Document { secrets: builder.secrets.finish(&root), root, problems: builder.problems })
    }
}

/// What both syntaxes share while they build a tree.
struct Builder<'a> {
    text: &'a str,
    problems: Vec<Problem>,
    secrets: Secrets,
}

impl Builder<'_> {
    /// Scans the entries of one map for secrets, and reports and removes duplicate keys, keeping the first.
    fn admit(&mut self, entries: &mut Vec<Entry>) {
        let mut seen = HashSet::new();
        entries.retain(|entry| {
            self.secrets.notice(entry, self.text);
            let first = seen.insert(entry.key.value.clone());
            if !first {
                self.problems.push(Problem::at(entry.key.span, format!("`{}` is given twice", entry.name())));
            }
            first
        });
    }
}

fn too_deep(span: Span) -> Problem {
    Problem::at(span, format!("the file nests more than {} levels deep", limits::NESTING))
}

fn too_many_values(span: Span) -> Problem {
    Problem::at(span, format!("the file holds more than {} keys and values", limits::VALUES))
}
