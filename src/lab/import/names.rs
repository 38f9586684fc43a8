//! The names of an imported lab's nodes, templates, notes and files.

use std::collections::HashMap;

use super::{ImportWarnings, Named};
use crate::lab::limits::NAME_BYTES;
use crate::lab::notation;
use crate::layout::natural_key;
use crate::model::LiveNode;

const SLUG_CHARACTERS: usize = 40;

/// Allocates names that are unique ignoring case, as template lookup and some file systems are case-insensitive.
#[derive(Default)]
pub struct Names {
    /// Each lowercase name in use, with the last numeric suffix tried for it.
    taken: HashMap<String, usize>,
}

impl Names {
    pub fn reserve(&mut self, name: &str) {
        self.taken.entry(name.to_lowercase()).or_insert(1);
    }

    /// Returns the name, with a number after it if it is taken.
    pub fn claim(&mut self, request: &str) -> String {
        let mut name = request.to_owned();
        while self.taken.contains_key(&name.to_lowercase()) {
            let number = self.taken.entry(request.to_lowercase()).or_default();
            *number += 1;
            name = format!("{request}-{number}");
        }
        self.reserve(&name);
        name
    }
}

/// Makes a short name of a text's letters and digits.
pub fn slug(text: &str, otherwise: &str) -> String {
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty()).collect();
    let slug: String = words.join("-").chars().take(SLUG_CHARACTERS).collect();
    if slug.is_empty() { otherwise.to_owned() } else { slug.trim_end_matches('-').to_owned() }
}

/// Sorts the nodes in natural order, and renames those whose names are invalid in a lab file.
pub fn of_nodes<'a>(nodes: &'a [LiveNode], remarks: &mut ImportWarnings) -> Vec<Named<'a>> {
    let mut sorted: Vec<&LiveNode> = nodes.iter().collect();
    sorted.sort_by_cached_key(|node| (natural_key(&node.description.name), node.description.name.clone()));
    let mut names = Names::default();
    nodes.iter().for_each(|node| names.reserve(&node.description.name));
    let mut previous = None;
    let named = |live: &'a LiveNode| {
        let own = &live.description.name;
        let is_repeated = previous.replace(own) == Some(own);
        if notation::is_node_name(own) && !own.contains("..") && own.len() <= NAME_BYTES && !is_repeated {
            return Named { name: own.clone(), live };
        }
        let name = names.claim(&slug(own, "node"));
        remarks.add("names that a lab file cannot hold", &format!("`{own}` is now {name}"));
        Named { name, live }
    };
    sorted.into_iter().map(named).collect()
}

/// Returns a renamed node's original name, if it is valid as a `was` value.
pub fn earlier<'a>(node: &Named<'a>) -> Option<&'a str> {
    let own = node.live.description.name.as_str();
    (!notation::is_node_name(own) && !own.contains("..") && own.trim() == own && !own.is_empty()).then_some(own)
}
