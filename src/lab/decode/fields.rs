//! Decodes maps, with either fixed or user-defined keys.

use super::Decoder;
use crate::lab::keys::Key;
use crate::lab::syntax::{Entry, Kind, Tree};
use crate::model::Span;

/// The known keys that a map has.
#[derive(Clone, Default)]
pub struct Fields<'t> {
    pub span: Span,
    entries: Vec<&'t Entry>,
    /// Whether the map has unknown keys. A required key that appears to be missing may then just be misspelt.
    pub has_unknown: bool,
}

impl<'t> Fields<'t> {
    /// Returns a key's value, even if it is null.
    pub fn written(&self, key: &str) -> Option<&'t Tree> {
        self.entries.iter().find(|entry| entry.name() == key).map(|entry| &entry.value)
    }

    pub fn get(&self, key: &str) -> Option<&'t Tree> {
        self.written(key).filter(|value| !value.is_null())
    }

    /// Returns these fields plus the keys of `weaker` that they lack. An explicit null overrides a default.
    pub fn over(&self, weaker: &Self) -> Self {
        let inherited = weaker.entries.iter().filter(|entry| self.written(entry.name()).is_none());
        Self {
            span: self.span,
            entries: self.entries.iter().chain(inherited).copied().collect(),
            has_unknown: self.has_unknown || weaker.has_unknown,
        }
    }

    pub fn only(mut self, keys: &[&str]) -> Self {
        self.entries.retain(|entry| keys.contains(&entry.name()));
        self
    }
}

impl Decoder<'_> {
    pub(super) fn entries<'t>(&mut self, tree: Option<&'t Tree>) -> &'t [Entry] {
        tree.and_then(|tree| self.map(tree)).unwrap_or_default()
    }

    /// Returns the items of a list, or a single value as a list of one.
    pub(super) fn items<'t>(&self, tree: Option<&'t Tree>) -> &'t [Tree] {
        tree.filter(|_| !self.stopped).map(Tree::items).unwrap_or_default()
    }

    fn map<'t>(&mut self, tree: &'t Tree) -> Option<&'t [Entry]> {
        self.spend(tree.span, 0)?;
        match tree.kind {
            Kind::Map(_) | Kind::Null => Some(tree.entries()),
            Kind::List(_) => self.fail(tree.span, "expected keys with values, found a list"),
            Kind::Text(_) => self.fail(tree.span, "expected keys with values, found a single value"),
        }
    }

    pub(super) fn fields<'t>(&mut self, tree: &'t Tree, keys: &[Key]) -> Option<Fields<'t>> {
        self.fields_besides(tree, keys, |_| false)
    }

    pub(super) fn fields_besides<'t>(
        &mut self,
        tree: &'t Tree,
        keys: &[Key],
        skip: fn(&str) -> bool,
    ) -> Option<Fields<'t>> {
        let mut fields = Fields { span: tree.span, ..Fields::default() };
        for entry in self.map(tree)?.iter().filter(|entry| !skip(entry.name())) {
            self.spend(entry.key.span, 0)?;
            if keys.iter().any(|key| key.name == entry.name()) {
                fields.entries.push(entry);
            } else {
                fields.has_unknown = true;
                self.unknown::<()>(entry.key.span, "key", entry.name(), keys.iter().map(|key| key.name));
            }
        }
        Some(fields)
    }

    pub(super) fn required<'t>(&mut self, fields: &Fields<'t>, key: &str, owner: &str) -> Option<&'t Tree> {
        match fields.get(key) {
            None if !fields.has_unknown => self.fail(fields.span, format!("{owner} needs `{key}`")),
            found => found,
        }
    }

    /// Returns the first of `keys` that is set, and reports a problem if a second is set.
    pub(super) fn at_most_one<'t, 'k>(&mut self, fields: &Fields<'t>, keys: &[&'k str]) -> Option<(&'k str, &'t Tree)> {
        let mut set = keys.iter().filter_map(|key| Some((*key, fields.get(key)?)));
        let first = set.next()?;
        if let Some((second, value)) = set.next() {
            self.fail_with::<()>(value.span, format!("`{second}` cannot go with `{}`", first.0), "keep one of them");
        }
        Some(first)
    }

    /// Like [`Self::at_most_one`], but also reports a problem if none of `keys` is set.
    pub(super) fn exactly_one<'t, 'k>(
        &mut self,
        fields: &Fields<'t>,
        keys: &[&'k str],
        owner: &str,
    ) -> Option<(&'k str, &'t Tree)> {
        match self.at_most_one(fields, keys) {
            None if !fields.has_unknown => self.fail(fields.span, format!("{owner} needs `{}`", keys.join("` or `"))),
            found => found,
        }
    }
}
