//! Counts, groups and tables.

use std::hash::Hash;

use comfy_table::{Table, presets};
use indexmap::IndexMap;

use super::printable;

/// Formats a count with a pluralized noun, such as `1 node` or `2 nodes`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Groups the values by key, largest group first.
pub(super) fn grouped<K: Hash + Eq, V>(pairs: impl Iterator<Item = (K, V)>) -> IndexMap<K, Vec<V>> {
    let mut groups = IndexMap::<K, Vec<V>>::new();
    for (key, value) in pairs {
        groups.entry(key).or_default().push(value);
    }
    groups.sort_by(|_, a, _, b| b.len().cmp(&a.len()));
    groups
}

/// Aligned columns with no borders, so that `grep` and `awk` work on them.
pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    wide_table(header.map(str::to_owned), rows)
}

/// Like [`table`], but with a column count that is known only at run time.
pub fn wide_table<R: IntoIterator<Item = String>>(header: R, rows: impl IntoIterator<Item = R>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header.into_iter());
    table.add_rows(rows.into_iter().map(|row| row.into_iter().map(|cell| printable(&cell))));
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    table.trim_fmt() + "\n"
}
