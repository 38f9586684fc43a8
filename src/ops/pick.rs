//! Nodes on a command line: a name, a range or a glob pattern.

use std::collections::{BTreeSet, HashSet};
use std::iter;

use glob::Pattern;

use super::Workspace;
use crate::lab::Series;

/// Returns the names that `pattern` matches, or the unmatched name as the error. An exact node name takes precedence,
/// and a glob matches only `globbed`.
pub(super) fn names<'a>(
    pattern: &str,
    all: &HashSet<&'a str>,
    globbed: impl Iterator<Item = &'a str>,
) -> Result<Vec<&'a str>, String> {
    if let Some(name) = all.get(pattern) {
        return Ok(vec![name]);
    }
    if let Some(range) = Series::parse(pattern).ok().filter(|series| series.is_range()) {
        return range.members().map(|(name, _)| all.get(name.as_str()).copied().ok_or(name)).collect();
    }
    let glob = Pattern::new(pattern).map_err(|_| pattern)?;
    let found: Vec<_> = globbed.filter(|name| glob.matches(name)).collect();
    if found.is_empty() { Err(pattern.to_owned()) } else { Ok(found) }
}

/// Expands `patterns` to the lab file's node names. An unmatched pattern is kept, as it may name a live node.
pub fn targets(workspace: &Workspace, patterns: &[String]) -> BTreeSet<String> {
    let all = node_names(workspace);
    let picked = patterns.iter().flat_map(|it| names(it, &all, all.iter().copied()).unwrap_or_else(|_| vec![it]));
    picked.map(str::to_owned).collect()
}

/// Those of the [`targets`] that only a glob picks.
pub fn globbed(workspace: &Workspace, patterns: &[String]) -> BTreeSet<String> {
    let all = node_names(workspace);
    let named: HashSet<&str> = patterns.iter().flat_map(|it| names(it, &all, iter::empty())).flatten().collect();
    let is_globbed = |name: &String| all.contains(name.as_str()) && !named.contains(name.as_str());
    targets(workspace, patterns).into_iter().filter(is_globbed).collect()
}

fn node_names(workspace: &Workspace) -> HashSet<&str> {
    workspace.labs.iter().flat_map(|lab| &lab.nodes).map(|node| node.name.as_str()).collect()
}
