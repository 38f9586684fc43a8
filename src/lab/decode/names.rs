//! Validates names and resolves references to nodes.

use std::fmt::Display;

use super::{Decoder, suggestion};
use crate::lab::limits::NAME_BYTES;
use crate::lab::notation::{self, Series};
use crate::lab::syntax::Tree;
use crate::model::{Problem, Span};

impl Decoder<'_> {
    pub(super) fn lab_name(&mut self, tree: &Tree) -> Option<String> {
        let name = self.spanned(tree)?.value;
        if !notation::is_lab_name(&name) {
            let help = "a name is one line, has no `/` or `\\`, and is more than dots";
            return self.fail_with(tree.span, format!("GNS3 cannot call a project `{name}`"), help);
        }
        self.check_length(&name, tree.span).map(|()| name)
    }

    pub(super) fn check_node_name(&mut self, name: &str, span: Span) -> Option<()> {
        if !notation::is_node_name(name) {
            let help = "GNS3 changes a name that has spaces or braces, and in a link `:` starts the port";
            return self.fail_with(span, format!("`{name}` cannot be a node's name"), help);
        }
        self.check_length(name, span)
    }

    fn check_length(&mut self, name: &str, span: Span) -> Option<()> {
        if name.len() > NAME_BYTES {
            self.fail(span, format!("a name has {NAME_BYTES} bytes at most"))
        } else {
            Some(())
        }
    }

    /// Returns the index of the node `name`, or reports that the lab has no such node.
    pub(super) fn node_index(&mut self, name: &str, span: Span) -> Option<usize> {
        self.spend(span, name.len())?;
        if let Some(index) = self.node_indexes.get(name) {
            return Some(*index);
        }
        let help = self.may_suggest().then(|| suggestion(name, self.node_indexes.keys().map(String::as_str)));
        self.report(Problem::at(span, format!("the lab has no node `{name}`")).help(help.flatten()));
        None
    }

    pub(super) fn series<'t>(&mut self, text: &'t str, span: Span) -> Option<Series<'t>> {
        self.notation(Series::parse(text), span)
    }

    pub(super) fn notation<T>(&mut self, result: Result<T, impl Display>, span: Span) -> Option<T> {
        result.map_or_else(|error| self.fail(span, error.to_string()), Some)
    }
}
