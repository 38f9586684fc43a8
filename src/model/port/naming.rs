//! Resolves user-supplied port names, and formats ports as names.

use super::{Port, PortError, PortId};
use crate::model::did_you_mean;

/// Short forms in common use that are not the start of the word they stand for.
const ALIASES: [(&str, &str); 3] = [("ge", "gigabitethernet"), ("gige", "gigabitethernet"), ("fe", "fastethernet")];

/// How many ports a message lists before it leaves some out.
const MOST_LISTED: usize = 12;

/// Resolves the name `typed` among `ports`. If `typed` is `None`, the node must have exactly one port.
///
/// The first of these that matches anything decides: `@ADAPTER/PORT`, the name, the short name, either of them
/// ignoring case and spaces, and an abbreviation of the name or a longer form of it.
pub fn resolve<'a>(ports: &'a [Port], typed: Option<&str>) -> Result<&'a Port, PortError> {
    let all = || listing(ports.iter(), |port| port.name.clone());
    let typed = match (ports, typed) {
        ([], _) => return Err(PortError::NoPorts),
        ([only], None) => return Ok(only),
        (_, None) => return Err(PortError::Unnamed { ports: all() }),
        (_, Some(typed)) => typed.trim(),
    };
    match meanings(ports, typed)[..] {
        [port] => Ok(port),
        [] => Err(PortError::Unknown { typed: typed.to_owned(), suggestion: suggestion(ports, typed), ports: all() }),
        ref several => Err(PortError::Ambiguous {
            typed: typed.to_owned(),
            ports: listing(several.iter().copied(), |port| spelling(ports, port.id)),
        }),
    }
}

/// Returns the shortest natural text that resolves to exactly this port, or `@ADAPTER/PORT` when there is none.
pub fn spelling(ports: &[Port], id: PortId) -> String {
    let candidates = ports.iter().find(|port| port.id == id).map(natural_spellings).unwrap_or_default();
    candidates
        .into_iter()
        // A link expression would parse these as a separator, a range or a template.
        .filter(|text| ![":", "--", "..", "{"].iter().any(|reserved| text.contains(reserved)))
        .find(|text| matches!(meanings(ports, text)[..], [port] if port.id == id))
        .unwrap_or_else(|| id.to_string())
}

/// Shortest first.
fn natural_spellings(port: &Port) -> Vec<String> {
    let name: String = port.name.split_whitespace().collect();
    let (kind, number) = split(&name);
    // GNS3's short names are natural when they have one letter; the rest are like `Gigabite0/0`.
    let short = (split(&port.short_name).0.len() == 1).then(|| port.short_name.clone());
    let abbreviated = match kind.to_ascii_lowercase().strip_suffix("ethernet") {
        Some(_) if number.is_empty() => None,
        Some("") => Some(format!("e{number}")),
        Some(_) => kind.get(..2).map(|start| format!("{start}{number}")),
        None => None,
    };
    let mut spellings: Vec<String> = [Some(name), short, abbreviated].into_iter().flatten().collect();
    spellings.sort_by_key(String::len);
    spellings
}

/// Returns the ports that match `typed` under the first rule that matches any.
pub(super) fn meanings<'a>(ports: &'a [Port], typed: &str) -> Vec<&'a Port> {
    let id = parse_id(typed);
    let (kind, number) = split(typed);
    let rules: [&dyn Fn(&Port) -> bool; 6] = [
        &|port| Some(port.id) == id,
        &|port| port.name == typed,
        &|port| port.short_name == typed,
        &|port| same(&port.name, typed),
        &|port| same(&port.short_name, typed),
        &|port| {
            let (port_kind, port_number) = split(&port.name);
            !typed.is_empty() && same(number, port_number) && abbreviates(kind, port_kind)
        },
    ];
    let mut found = rules.iter().map(|rule| ports.iter().filter(|port| rule(port)).collect::<Vec<_>>());
    found.find(|found| !found.is_empty()).unwrap_or_default()
}

fn parse_id(typed: &str) -> Option<PortId> {
    let (adapter, port) = typed.strip_prefix('@')?.split_once('/')?;
    Some(PortId { adapter: adapter.parse().ok()?, port: port.parse().ok()? })
}

/// Splits `Gi0/1` into its kind and its number.
fn split(name: &str) -> (&str, &str) {
    name.split_at(name.bytes().position(|byte| byte.is_ascii_digit()).unwrap_or(name.len()))
}

fn folded(text: &str) -> impl DoubleEndedIterator<Item = char> {
    text.chars().filter(|c| !c.is_whitespace()).map(|c| c.to_ascii_lowercase())
}

/// Compares from the end, because that is where a node's ports differ.
fn same(a: &str, b: &str) -> bool {
    folded(a).rev().eq(folded(b).rev())
}

fn abbreviates(typed: &str, kind: &str) -> bool {
    let [typed, kind] = [typed, kind].map(|text| folded(text.trim_end_matches('-')).collect::<String>());
    // A bare number matches any port kind, but a port with no kind matches no named kind.
    let related = |typed: &str, kind: &str| kind.starts_with(typed) || !kind.is_empty() && typed.starts_with(kind);
    related(&typed, &kind) || related(in_full(&typed), in_full(&kind))
}

fn in_full(kind: &str) -> &str {
    ALIASES.iter().find(|(alias, _)| *alias == kind).map_or(kind, |(_, full)| full)
}

/// Suggests only a port with the same number, since other port numbers are also within one edit.
fn suggestion(ports: &[Port], typed: &str) -> Option<String> {
    let names = ports.iter().map(|port| port.name.as_str());
    let names: Vec<&str> = names.filter(|name| same(split(name).1, split(typed).1)).collect();
    match names[..] {
        [only] => Some(format!("did you mean `{only}`?")),
        _ => did_you_mean(typed, names),
    }
}

fn listing<'a>(
    mut ports: impl DoubleEndedIterator<Item = &'a Port> + ExactSizeIterator,
    name: impl Fn(&Port) -> String,
) -> String {
    let count = ports.len();
    let last = if count > MOST_LISTED { ports.next_back() } else { None };
    let shown = ports.take(if last.is_some() { MOST_LISTED / 2 } else { count });
    let shown = shown.map(&name).collect::<Vec<_>>().join(", ");
    match last {
        Some(last) => format!("{shown} ... {} ({count} in all)", name(last)),
        None => shown,
    }
}
