//! KDL: single values as properties, lists and maps as children.

use super::{Entries, Item, Outline, WIDTH, block_lines, indented, literal, quoted};

const KEYWORDS: [&str; 5] = ["null", "true", "false", "inf", "nan"];
const INDENT: &str = "    ";

pub fn sections(lab: &Outline) -> Vec<String> {
    let each = |word: &str, entries: &Entries| -> String {
        entries.iter().map(|(name, item)| node(&format!("{word} {}", string(name)), item)).collect()
    };
    let link = |(ends, keys): &([String; 2], Entries)| {
        let [a, b] = ends.each_ref().map(|end| string(&literal(end)));
        node(&format!("link {a} {b}"), &keys.clone().into())
    };
    vec![
        format!("name {}\n", string(&literal(&lab.name)))
            + &lab.id.map(|id| format!("id \"{id}\"\n")).unwrap_or_default(),
        each("template", &lab.templates),
        if lab.defaults.is_empty() { String::new() } else { node("defaults", &lab.defaults.clone().into()) },
        each("node", &lab.nodes),
        lab.links.iter().map(link).collect(),
        each("note", &lab.notes),
    ]
}

/// Formats `item` as a KDL node that starts with `head`, including the trailing newline.
fn node(head: &str, item: &Item) -> String {
    let mut line = head.to_owned();
    let mut children = Vec::new();
    match item {
        Item::Map(entries) => {
            for (key, value) in entries {
                match single(value).map(|value| format!(" {}={value}", string(key))) {
                    Some(property) if line.len() + property.len() < WIDTH => line += &property,
                    _ => children.push(node(&string(key), value)),
                }
            }
        }
        Item::List(items) => match items.iter().map(single).collect::<Option<Vec<_>>>() {
            Some(values) if values.len() > 1 => line = format!("{head} {}", values.join(" ")),
            _ => children.extend(items.iter().map(|item| node("-", item))),
        },
        Item::Text(text) if block_lines(text).is_some() => {
            let text = text.replace('\\', "\\\\").replace('"', "\\\"");
            return format!("{head} \"\"\"\n{}{INDENT}\"\"\"\n", indented(text.split('\n'), INDENT));
        }
        _ => line = format!("{head} {}", single(item).unwrap_or_default()),
    }
    let body = children.concat();
    match body.lines().count() {
        0 => format!("{line}\n"),
        1 if line.len() + body.len() + 5 <= WIDTH => format!("{line} {{ {}; }}\n", body.trim_end()),
        _ => format!("{line} {{\n{}}}\n", indented(body.lines(), INDENT)),
    }
}

/// Formats a scalar that fits inline. Returns `None` for a list, a map or a block string.
fn single(item: &Item) -> Option<String> {
    match item {
        Item::Null => Some("#null".to_owned()),
        Item::Flag(flag) => Some(format!("#{flag}")),
        Item::Number(number) => Some(number.clone()),
        Item::Text(text) => block_lines(text).is_none().then(|| string(text)),
        Item::List(_) | Item::Map(_) => None,
    }
}

fn string(text: &str) -> String {
    let is_bare = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c))
        && !KEYWORDS.contains(&text);
    if is_bare { text.to_owned() } else { quoted(text, |number| format!("\\u{{{number:x}}}")) }
}
