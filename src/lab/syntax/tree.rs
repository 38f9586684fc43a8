//! The syntax tree: maps, lists and scalars, each with its source span.

use std::sync::Arc;

use crate::lab::jinja;
use crate::model::Span;

/// A value in a lab file. A clone shares its content, so an alias costs nothing.
#[derive(Clone)]
pub struct Tree {
    pub span: Span,
    pub kind: Kind,
}

#[derive(Clone)]
pub enum Kind {
    Null,
    Text(Text),
    List(Arc<[Tree]>),
    Map(Arc<[Entry]>),
}

/// An untyped scalar. The decoder types it by its key, so `no` and `010` are never misread.
#[derive(Clone)]
pub struct Text {
    pub span: Span,
    pub value: Arc<str>,
    pub templated: bool,
}

#[derive(Clone)]
pub struct Entry {
    pub key: Text,
    pub value: Tree,
}

impl Text {
    pub fn new(span: Span, value: &str) -> Self {
        Self { span, value: value.replace("\r\n", "\n").into(), templated: jinja::is_template(value) }
    }
}

impl From<Text> for Tree {
    fn from(text: Text) -> Self {
        Self { span: text.span, kind: Kind::Text(text) }
    }
}

impl Tree {
    pub fn null(span: Span) -> Self {
        Self { span, kind: Kind::Null }
    }

    pub fn list(span: Span, items: Vec<Self>) -> Self {
        Self { span, kind: Kind::List(items.into()) }
    }

    pub fn map(span: Span, entries: Vec<Entry>) -> Self {
        Self { span, kind: Kind::Map(entries.into()) }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Null)
    }

    /// The entries of a map, or none.
    pub fn entries(&self) -> &[Entry] {
        if let Kind::Map(entries) = &self.kind { entries } else { &[] }
    }

    /// The items of a list. Any other value is a list of one.
    pub fn items(&self) -> &[Self] {
        match &self.kind {
            Kind::Null => &[],
            Kind::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }
}

impl Entry {
    /// Creates an entry. A non-scalar value takes the span of `key`, so that diagnostics point at the key.
    pub fn new(key: Text, mut value: Tree) -> Self {
        if !matches!(value.kind, Kind::Text(_)) {
            value.span = key.span;
        }
        Self { key, value }
    }

    pub fn name(&self) -> &str {
        &self.key.value
    }
}
