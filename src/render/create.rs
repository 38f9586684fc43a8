//! The output of `init` and `import`.

use super::printable;
use crate::lab::some_of;
use crate::ops::create::{Imported, Started};

pub fn started(started: &Started) -> String {
    let file = printable(&started.file.display().to_string());
    format!("Wrote {file}. Next: `labctl apply`, then `labctl test`.\n")
}

/// Formats the import summary, which does not include the lab file's text.
pub fn imported(imported: &Imported) -> String {
    let Imported { name, nodes, links, written, left_out, secrets, .. } = imported;
    let mut lines = vec![format!("Imported {name}. Nodes: {nodes}. Links: {links}.")];
    lines.extend(written.split_first().map(
        |(lab, configs)| match configs.first().and_then(|config| config.parent()) {
            Some(directory) => format!("Wrote {}, with its configs in {}.", lab.display(), directory.display()),
            None => format!("Wrote {}.", lab.display()),
        },
    ));
    if imported.all_stopped {
        lines.push("No node was running, so `defaults` has `state: stopped`. Take that out to start them.".to_owned());
    }
    if !left_out.is_empty() {
        lines.push("Left out:".to_owned());
        lines.extend(left_out.iter().map(|line| format!("  {line}")));
    }
    if !secrets.is_empty() {
        lines.push(format!("Passwords or keys were copied as they are. Look before you commit: {}", some_of(secrets)));
    }
    lines.iter().map(|line| printable(line) + "\n").collect()
}
