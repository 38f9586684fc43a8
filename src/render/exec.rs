//! What a command printed on several nodes.

use anstyle::{AnsiColor, Style};

use super::{printable, printable_lines};
use crate::ops::consoles::{Execution, NodeOutput};

const HEADING: Style = AnsiColor::Cyan.on_default().bold();

/// The output of each node that ran the command, under its name if `headings` is set.
pub fn outputs(execution: &Execution, headings: bool) -> String {
    let block = |node: &NodeOutput| {
        let heading = headings.then(|| format!("{HEADING}--- {} ---{HEADING:#}\n", printable(&node.node)));
        heading.unwrap_or_default() + &printable_lines(&node.output)
    };
    execution.nodes.iter().filter(|node| node.error.is_none()).map(block).collect()
}

/// Formats the error of each node on which the command failed.
pub fn errors(execution: &Execution) -> String {
    let project = &execution.project;
    let message = |node: &NodeOutput| Some(format!("Error on {} in {project}: {}", node.node, node.error.as_ref()?));
    execution.nodes.iter().filter_map(message).map(|message| printable_lines(&message)).collect()
}
