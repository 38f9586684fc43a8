//! Links: their ends, VLANs and impairments.

use std::collections::HashSet;

use super::{Decoder, Fields, values};
use crate::lab::jinja::Scope;
use crate::lab::syntax::{Kind, Tree};
use crate::lab::{keys, limits, notation};
use crate::model::{EndSpec, Impairment, LinkSpec, PortMode, Span, Spanned};

/// The maximum delay that GNS3 accepts.
const MAX_DELAY_MS: u16 = 32_767;

#[derive(Default)]
struct Cabling {
    links: Vec<LinkSpec>,
    /// The number of links, including invalid links.
    count: usize,
    /// The node and port pairs in use, as written. Two spellings of one port are detected when ports are resolved.
    taken: HashSet<(String, String)>,
}

impl Decoder<'_> {
    pub(super) fn links(&mut self, tree: Option<&Tree>) -> Vec<LinkSpec> {
        if let Some(tree) = tree.filter(|tree| !matches!(tree.kind, Kind::List(_))) {
            return self.fail_with(tree.span, "`links` is a list", "start each link with `- `").unwrap_or_default();
        }
        let mut cabling = Cabling::default();
        for item in self.items(tree) {
            self.link_entry(item, &mut cabling);
            self.scope = Scope::default();
        }
        cabling.links
    }

    fn link_entry(&mut self, item: &Tree, cabling: &mut Cabling) -> Option<()> {
        let (fields, link) = match item.kind {
            Kind::Text(_) => (Fields::default(), item),
            _ => {
                let fields = self.fields(item, keys::LINK)?;
                let link = self.required(&fields, "link", "a link")?;
                (fields, link)
            }
        };
        let [a, b] = self.written_ends(link)?;
        let (left, right) = (self.series(&a, a.span), self.series(&b, b.span));
        let (left, right) = (left?, right?);
        if left.is_range() && right.is_range() && left.count() != right.count() {
            return self
                .fail(link.span, format!("these ranges do not pair up: {} and {} ends", left.count(), right.count()));
        }
        let count = left.count().max(right.count());
        cabling.count += count;
        self.within_limit(link.span, cabling.count, limits::LINKS, "links")?;

        for ((left, i), (right, j)) in left.members().cycle().zip(right.members().cycle()).take(count) {
            self.scope = Scope { i: i.or(j), node: None };
            let (mode, impairment) = (self.port_mode(&fields), self.impairment(&fields));
            let (left, right) = (self.end(&left, a.span), self.end(&right, b.span));
            let ends = [left?, right?];
            if ends[0].node == ends[1].node {
                return self.fail(link.span, format!("GNS3 cannot link `{}` to itself", ends[0].node));
            }
            for EndSpec { span, node, port } in &ends {
                if let Some(port) = port.as_ref().filter(|port| !cabling.taken.insert((node.clone(), (*port).clone())))
                {
                    self.fail::<()>(*span, format!("`{node}:{port}` already has a link"));
                }
            }
            cabling.links.push(LinkSpec { span: link.span, ends, mode, impairment });
        }
        Some(())
    }

    fn written_ends(&mut self, link: &Tree) -> Option<[Spanned<String>; 2]> {
        let text = match link.items() {
            [a, b] => return Some([self.spanned(a)?, self.spanned(b)?]),
            [text] => self.spanned(text)?,
            _ => return self.fail(link.span, "a link has two ends"),
        };
        let Spanned { value, span } = &text;
        let [a, b] = self.notation(notation::link_ends(value), *span)?;
        // A templated end does not appear literally in the source, so it gets the span of the whole link.
        let written = self.source.text.get(span.offset..span.offset + span.len).unwrap_or_default();
        Some([(a, written.find(a)), (b, written.rfind(b))].map(|(end, found)| Spanned {
            value: end.to_owned(),
            span: found.map_or(*span, |at| Span { offset: span.offset + at, len: end.len() }),
        }))
    }

    pub(super) fn end(&mut self, text: &str, span: Span) -> Option<EndSpec> {
        self.spend(span, 2 * text.len())?;
        let (node, port) = self.notation(notation::node_and_port(text), span)?;
        self.node_index(node, span)?;
        Some(EndSpec { span, node: node.to_owned(), port: port.map(str::to_owned) })
    }

    fn port_mode(&mut self, fields: &Fields) -> Option<PortMode> {
        let is_trunk = fields.get("trunk").map_or(Some(false), |trunk| self.boolean(trunk))?;
        match (is_trunk, fields.get("vlan"), fields.get("native_vlan")) {
            (true, Some(vlan), _) => {
                let help = "a trunk carries every VLAN; its untagged one is `native_vlan`";
                self.fail_with(vlan.span, "`vlan` cannot go with `trunk`", help)
            }
            (true, None, native) => native.map_or(Some(1), |vlan| self.integer(vlan, keys::VLANS)).map(PortMode::Trunk),
            (false, _, Some(native)) => self.fail(native.span, "`native_vlan` needs `trunk`"),
            (false, vlan, None) => self.integer(vlan?, keys::VLANS).map(PortMode::Access),
        }
    }

    fn impairment(&mut self, fields: &Fields) -> Impairment {
        let [delay, jitter] =
            ["delay", "jitter"].map(|key| fields.get(key).map_or(Some(0), |time| self.milliseconds(time)));
        if let (Some(0), Some(1..), Some(jitter)) = (delay, jitter, fields.get("jitter")) {
            self.fail::<()>(jitter.span, "`jitter` needs a `delay` to vary");
        }
        let [loss, corrupt] = ["loss", "corrupt"].map(|key| self.percent(fields.get(key)?));
        let drops: Vec<String> =
            self.items(fields.get("drop")).iter().filter_map(|drop| self.bpf_expression(drop)).collect();
        Impairment {
            delay_ms: delay.unwrap_or_default(),
            jitter_ms: jitter.unwrap_or_default(),
            loss_percent: loss.unwrap_or_default(),
            corrupt_percent: corrupt.unwrap_or_default(),
            drop: (!drops.is_empty()).then(|| drops.join("\n")),
            down: fields.get("state").and_then(|state| self.choice(state, "link state", keys::LINK_STATES))
                == Some("down"),
            ..Impairment::default()
        }
    }

    fn bpf_expression(&mut self, tree: &Tree) -> Option<String> {
        let expression = self.spanned(tree)?.value;
        if expression.trim().lines().any(|line| line.trim().is_empty() || line.contains(['"', '#'])) {
            let help = "write one whole expression on each line; GNS3 takes an empty line to drop all traffic";
            return self.fail_with(tree.span, "`drop` cannot have an empty line, a `\"` or a comment", help);
        }
        Some(expression)
    }

    fn milliseconds(&mut self, tree: &Tree) -> Option<u16> {
        self.parsed(tree, format_args!("a time in whole milliseconds up to {MAX_DELAY_MS}ms, such as 20ms"), |text| {
            let time = values::duration(text).filter(|time| time.subsec_nanos() % 1_000_000 == 0)?;
            time.as_millis().try_into().ok().filter(|ms| *ms <= MAX_DELAY_MS)
        })
    }

    fn percent(&mut self, tree: &Tree) -> Option<u8> {
        // Require `%`, because a bare 1 could mean either 1% or 100%.
        self.parsed(tree, "a whole percentage from 0% to 100%, such as 10%", |text| {
            let number = if text == "0" { text } else { text.strip_suffix('%')? };
            number.trim_end().parse().ok().filter(|percent| *percent <= 100)
        })
    }
}
