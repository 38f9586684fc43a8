//! One row of tshark's output, and the fields that labctl derives from it.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::tshark::{NEXT_VALUE, is_field_name};

/// The fields that labctl derives. They take the first columns.
const DERIVED: [&str; 5] = ["src", "dst", "station", "pair", "family"];

/// The fields that every pass asks for, in the order in which [`Packet::parse`] reads them.
const BASE: [&str; 12] = [
    "frame.time_epoch",
    "frame.protocols",
    "eth.src",
    "eth.dst",
    "ip.src",
    "ip.dst",
    "ipv6.src",
    "ipv6.dst",
    "vlan.id",
    "isl.vlan_id",
    "fr.dlci",
    "arp.src.proto_ipv4",
];

/// A field that a check names, and its column once it is bound.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Field {
    pub name: String,
    column: usize,
}

impl Field {
    pub fn source() -> Self {
        Self { name: DERIVED[0].to_owned(), column: 0 }
    }
}

impl TryFrom<String> for Field {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        if is_field_name(&name) { Ok(Self { name, column: 0 }) } else { Err(format!("`{name}` is not a field name")) }
    }
}

impl From<Field> for String {
    fn from(field: Field) -> Self {
        field.name
    }
}

/// The columns of a pass. Fields are deduplicated, because tshark leaves a repeated field's column empty.
pub struct Columns(IndexSet<String>);

impl Default for Columns {
    fn default() -> Self {
        Self(DERIVED.into_iter().chain(BASE).map(str::to_owned).collect())
    }
}

impl Columns {
    pub fn bind(&mut self, field: &mut Field) {
        field.column = self.0.insert_full(field.name.clone()).0;
    }

    /// The fields to ask tshark for.
    pub fn printed(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.iter().skip(DERIVED.len()).map(String::as_str)
    }
}

pub struct Packet<'a> {
    pub frame: u64,
    pub time: f64,
    /// The protocols from the outside in, joined by colons, without those of a packet that an ICMP error quotes.
    pub layers: &'a str,
    /// A description of the VLAN, DLCI or tunnel. Empty for untagged, untunnelled traffic.
    pub segment: String,
    /// The innermost IP source, or else the MAC address.
    pub source: &'a str,
    /// The IP and MAC address of the sender, if the packet cannot have come through a router.
    pub neighbour: Option<(&'a str, &'a str)>,
    destination: &'a str,
    station: &'a str,
    pair: String,
    family: &'static str,
    quotes: bool,
    cells: Cells<'a>,
}

/// A row and the start offset of each cell. Cells are sliced on demand, because most are never read.
struct Cells<'a> {
    row: &'a str,
    starts: Vec<usize>,
}

impl<'a> Cells<'a> {
    fn of(row: &'a str, count: usize) -> Option<Self> {
        let (mut starts, mut cell) = (vec![0; count + 1], 1);
        for (at, byte) in row.bytes().enumerate() {
            *starts.get_mut(cell)? = at + 1;
            cell += usize::from(byte == b'\t');
        }
        starts[count] = row.len() + 1;
        (cell == count).then_some(Self { row, starts })
    }

    fn get(&self, column: usize) -> &'a str {
        &self.row[self.starts[column]..self.starts[column + 1] - 1]
    }
}

impl<'a> Packet<'a> {
    pub fn parse(row: &'a str, frame: u64, columns: &Columns) -> Option<Self> {
        let cells = Cells::of(row, columns.printed().len())?;
        let [time, stack, mac, to_mac, ip, to_ip, ip6, to_ip6, vlan, isl, dlci, arp] =
            std::array::from_fn(|column| cells.get(column));
        let quoting = [":icmp:ip", ":icmpv6:ip"].into_iter().filter(|it| stack.contains(it));
        let quote = quoting.filter_map(|it| Some(stack.find(it)? + it.len() - 3)).min();
        let layers = &stack[..quote.unwrap_or(stack.len())];

        let nth = |cell: &'a str, index| cell.split(NEXT_VALUE).nth(index).unwrap_or_default();
        let (mut ends, mut family, mut tunnel) = ((nth(mac, 0), nth(to_mac, 0)), "", None);
        let (mut v4, mut v6) = (0, 0);
        for layer in layers.split(':') {
            let (name, from, to, depth) = match layer {
                "ip" => ("IPv4", ip, to_ip, &mut v4),
                "ipv6" => ("IPv6", ip6, to_ip6, &mut v6),
                _ => continue,
            };
            tunnel = (!family.is_empty()).then_some(ends);
            (ends, family) = ((nth(from, *depth), nth(to, *depth)), name);
            *depth += 1;
        }
        let pair = |(a, b): (&str, &str)| [a.min(b), " and ", a.max(b)].concat();
        // VLAN 0 carries only a priority.
        let tags =
            [("VLAN", vlan), ("VLAN", isl), ("DLCI", dlci)].into_iter().filter(|(_, id)| !matches!(*id, "" | "0"));
        let tags = tags.map(|(kind, id)| format!("{kind} {}", id.replace(NEXT_VALUE, ".")));
        let segment: Vec<_> = tags.chain(tunnel.map(|ends| format!("the tunnel between {}", pair(ends)))).collect();

        let (source, destination) = ends;
        let stays_on_link =
            tunnel.is_none() && (destination.starts_with("224.0.0.") || destination.starts_with("ff02:"));
        let own_address = if stays_on_link { source } else { arp };
        let has_both = !mac.is_empty() && !matches!(own_address, "" | "0.0.0.0" | "::");
        Some(Self {
            frame,
            time: time.parse().unwrap_or_default(),
            layers,
            segment: segment.join(", "),
            source,
            neighbour: has_both.then(|| (own_address, nth(mac, 0))),
            destination,
            station: if mac.is_empty() { source } else { nth(mac, 0) },
            pair: pair(ends),
            family,
            quotes: quote.is_some(),
            cells,
        })
    }

    /// Returns all occurrences of `field` as tshark printed them, or only the first if the packet quotes another
    /// packet.
    pub fn text(&self, field: &Field) -> &str {
        match field.column.checked_sub(DERIVED.len()).map(|column| self.cells.get(column)) {
            Some(cell) if self.quotes => cell.split(NEXT_VALUE).next().unwrap_or_default(),
            Some(cell) => cell,
            None => [self.source, self.destination, self.station, &self.pair, self.family][field.column],
        }
    }

    /// Yields each occurrence of `field`. Newer tshark releases print flags as `True`/`False`; these become 1/0.
    pub fn values(&self, field: &Field) -> impl Iterator<Item = &str> {
        self.text(field).split_terminator(NEXT_VALUE).map(|value| match value {
            "True" => "1",
            "False" => "0",
            other => other,
        })
    }
}
