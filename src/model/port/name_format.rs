//! Expands `port_name_format`, which is a Python format string.

/// The numbers that a format can use.
#[derive(Clone, Copy)]
pub(super) struct Counters {
    pub interface: u32,
    pub segment: u32,
    pub adapter: u32,
}

impl Counters {
    fn field(self, name: &str) -> Option<u32> {
        let offset = |prefix| match name.strip_prefix(prefix)?.as_bytes() {
            [digit @ b'0'..=b'8'] => Some(u32::from(digit - b'0')),
            _ => None,
        };
        match name {
            "0" => Some(self.interface),
            "1" => Some(self.segment),
            "adapter" => Some(self.adapter),
            _ => offset("port").map(|n| self.interface + n).or_else(|| Some(self.segment + offset("segment")?)),
        }
    }
}

/// Returns nothing for a field that GNS3 does not define, or a specifier other than a width such as `02d`.
pub(super) fn expand(format: &str, counters: Counters) -> Option<String> {
    let mut name = String::new();
    let mut unnamed_fields = ["0", "1"].into_iter();
    let mut rest = format;
    while let Some(at) = rest.find(['{', '}']) {
        name.push_str(&rest[..at]);
        rest = &rest[at..];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            name.push_str(&rest[..1]);
            rest = &rest[2..];
            continue;
        }
        let (inside, after) = rest.strip_prefix('{')?.split_once('}')?;
        let (field, specifier) = inside.split_once(':').unwrap_or((inside, ""));
        let field = if field.is_empty() { unnamed_fields.next()? } else { field };
        name.push_str(&pad(counters.field(field)?, specifier)?);
        rest = after;
    }
    Some(name + rest)
}

fn pad(number: u32, specifier: &str) -> Option<String> {
    let digits = specifier.trim_suffix('d');
    let width = if digits.is_empty() { 0 } else { usize::from(digits.parse::<u8>().ok()?) };
    Some(if digits.starts_with('0') { format!("{number:0width$}") } else { format!("{number:width$}") })
}
