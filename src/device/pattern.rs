//! Lazily compiled regular expressions.

use std::sync::OnceLock;

use regex::{Captures, Regex, RegexBuilder};
use serde::Deserialize;

/// A regular expression in multi-line mode. A pattern that the profile omits matches nothing.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "Option<String>")]
pub struct Pattern {
    source: Option<String>,
    compiled: OnceLock<Result<Regex, regex::Error>>,
}

impl From<Option<String>> for Pattern {
    fn from(source: Option<String>) -> Self {
        Self { source, compiled: OnceLock::new() }
    }
}

impl Pattern {
    pub fn is_set(&self) -> bool {
        self.source.is_some()
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text))
    }

    /// Returns each match with its groups.
    pub fn captures<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Captures<'a>> {
        self.regex().into_iter().flat_map(move |regex| regex.captures_iter(text))
    }

    /// Returns the text before the first match, if there is one.
    pub fn before<'a>(&self, text: &'a str) -> Option<&'a str> {
        Some(&text[..self.regex()?.find(text)?.start()])
    }

    pub(super) fn error(&self) -> Option<&regex::Error> {
        self.compile()?.as_ref().err()
    }

    /// Ignores compile errors: a lab's patterns are validated at load time, and the embedded patterns by a test.
    fn regex(&self) -> Option<&Regex> {
        self.compile()?.as_ref().ok()
    }

    fn compile(&self) -> Option<&Result<Regex, regex::Error>> {
        let source = self.source.as_ref()?;
        Some(self.compiled.get_or_init(|| RegexBuilder::new(source).multi_line(true).build()))
    }
}
