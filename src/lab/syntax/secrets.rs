//! Finds where passwords are written, even in a login that is misspelt or of the wrong shape.

use std::collections::HashSet;
use std::ops::Range;

use super::{Entry, Kind, Text, Tree};

/// The maximum bytes masked after a `password` key with no value. This exceeds the length of an error excerpt.
const REST_OF_LINE: usize = 4096;

#[derive(Default)]
pub struct Secrets {
    /// The byte ranges to mask. A set, because aliases repeat the same range.
    hidden: HashSet<Range<usize>>,
    /// The words in templated passwords, any of which may name a variable.
    words: HashSet<String>,
}

impl Secrets {
    /// Records the ranges to mask if `entry` is a `password` or `login`.
    pub fn notice(&mut self, entry: &Entry, source: &str) {
        let is = |name: &str| entry.name().eq_ignore_ascii_case(name);
        if is("password") && entry.value.is_null() {
            // YAML takes an unquoted `#secret` for a comment, and `&secret` for an anchor.
            let start = entry.key.span.offset + entry.key.span.len;
            let rest = source.bytes().skip(start).take(REST_OF_LINE).take_while(|byte| *byte != b'\n');
            self.hidden.insert(start..start + rest.count());
        } else if is("password") || is("login") {
            self.hide(&entry.value);
        }
    }

    /// Returns the ranges to mask, including variables used in passwords. Variables refer only to earlier variables, so
    /// one reverse pass is enough.
    pub fn finish(mut self, root: &Tree) -> Vec<Range<usize>> {
        let vars = root.entries().iter().filter(|entry| entry.name() == "vars");
        for var in vars.flat_map(|vars| vars.value.entries()).rev() {
            if self.words.contains(var.name()) {
                self.hide(&var.value);
            }
        }
        self.hidden.into_iter().collect()
    }

    fn hide(&mut self, tree: &Tree) {
        match &tree.kind {
            Kind::Null => {}
            Kind::Text(text) => self.hide_text(text),
            Kind::List(items) => items.iter().for_each(|item| self.hide(item)),
            Kind::Map(entries) => {
                for entry in entries.iter().filter(|entry| entry.name() != "user") {
                    // A stray key may be the rest of a password that has a comma in it.
                    if entry.name() != "password" {
                        self.hide_text(&entry.key);
                    }
                    self.hide(&entry.value);
                }
            }
        }
    }

    fn hide_text(&mut self, text: &Text) {
        if self.hidden.insert(text.span.offset..text.span.offset + text.span.len) && text.templated {
            self.words.extend(text.value.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_owned));
        }
    }
}
