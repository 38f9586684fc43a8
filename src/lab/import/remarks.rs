//! Warnings about project content that could not be imported.

use indexmap::IndexMap;

/// The maximum number of names listed in one warning. The rest are only counted.
const MOST_NAMED: usize = 8;

/// The locations at which each kind of warning occurred.
#[derive(Default)]
pub struct ImportWarnings(IndexMap<String, Vec<String>>);

impl ImportWarnings {
    pub fn add(&mut self, what: &str, place: &str) {
        self.0.entry(what.to_owned()).or_default().push(place.to_owned());
    }

    pub fn count(&mut self, what: &str, count: usize) {
        if count > 0 {
            self.add(what, &count.to_string());
        }
    }

    pub fn into_lines(self) -> Vec<String> {
        self.0.into_iter().map(|(what, places)| format!("{what}: {}", some_of(&places))).collect()
    }
}

/// Lists the first few names, and counts the rest.
pub fn some_of(names: &[String]) -> String {
    match names.split_at_checked(MOST_NAMED) {
        Some((named, rest @ [_, ..])) => format!("{} and {} more", named.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
