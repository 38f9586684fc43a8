//! YAML as people write it: an entry on one line where it fits, and quotes only where they are needed.

use super::{Entries, Item, Outline, WIDTH, block_lines, entry, indented, literal, quoted};

/// Words that some YAML parsers read as a boolean or null.
const KEYWORDS: [&str; 9] = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];

pub fn sections(lab: &Outline) -> Vec<String> {
    let link = |([a, b], keys): &([String; 2], Entries)| {
        let ends = format!("{a} -- {b}");
        if keys.is_empty() { ends.into() } else { Item::Map([&[entry("link", ends)], &keys[..]].concat()) }
    };
    let section = |key: &str, item: Item| {
        let body = block(&item, "  ");
        if body.is_empty() { body } else { format!("{key}:\n{body}") }
    };
    vec![
        format!("name: {}\n", scalar(&literal(&lab.name)))
            + &lab.id.map(|id| format!("id: {id}\n")).unwrap_or_default(),
        section("templates", lab.templates.clone().into()),
        section("defaults", lab.defaults.clone().into()),
        section("nodes", lab.nodes.clone().into()),
        section("links", Item::List(lab.links.iter().map(link).collect())),
        section("notes", lab.notes.clone().into()),
    ]
}

/// The entries of a map or the items of a list, one under the other.
fn block(item: &Item, indent: &str) -> String {
    match item {
        Item::Map(entries) => {
            entries.iter().map(|(key, value)| after(&format!("{}:", scalar(key)), value, indent)).collect()
        }
        Item::List(items) => items.iter().map(|item| format!("{indent}- {}\n", flow(item))).collect(),
        _ => String::new(),
    }
}

fn after(key: &str, value: &Item, indent: &str) -> String {
    let (line, deeper) = (format!("{indent}{key} {}\n", flow(value)), format!("{indent}  "));
    match value {
        Item::Text(text) => match block_lines(text) {
            Some(lines) => format!("{indent}{key} |\n{}", indented(lines, &deeper)),
            None => line,
        },
        Item::Map(entries) if entries.iter().any(|(_, value)| is_block(value)) => {
            format!("{indent}{key}\n{}", block(value, &deeper))
        }
        Item::Map(_) | Item::List(_) if line.len() > WIDTH => format!("{indent}{key}\n{}", block(value, &deeper)),
        _ => line,
    }
}

fn is_block(item: &Item) -> bool {
    matches!(item, Item::Text(text) if block_lines(text).is_some())
}

fn flow(item: &Item) -> String {
    match item {
        Item::Null => "null".to_owned(),
        Item::Flag(flag) => flag.to_string(),
        Item::Number(number) => number.clone(),
        Item::Text(text) => scalar(text),
        Item::List(items) => format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Item::Map(entries) => {
            let entries = entries.iter().map(|(key, value)| format!("{}: {}", scalar(key), flow(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
    }
}

/// Formats `text` as a YAML scalar, quoted if a parser could read it as anything but that string.
pub fn scalar(text: &str) -> String {
    let is_measure = ["ms", "%"].iter().any(|unit| text.strip_suffix(unit).is_some_and(|n| n.parse::<u16>().is_ok()));
    let is_address = text.starts_with(|c: char| c.is_ascii_digit()) && text.matches('.').count() == 3;
    let is_plain = (text.starts_with(|c: char| c.is_alphabetic() || c == '/') || is_address || is_measure)
        && text.chars().all(|c| c.is_alphanumeric() || " -_./:@%+=()".contains(c))
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !KEYWORDS.contains(&text.to_lowercase().as_str());
    if is_plain { text.to_owned() } else { quoted(text, |number| format!("\\u{number:04x}")) }
}
