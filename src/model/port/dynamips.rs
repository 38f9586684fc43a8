//! The ports of a Dynamips router, which follow from its model and the cards in it.

use super::{Medium, Port, PortError, PortId};
use crate::model::{Properties, Version, property};

/// A kind of interface: its name, GNS3's short form of it, and its cable.
type Kind = (&'static str, &'static str, Medium);

const ETHERNET: Kind = ("Ethernet", "e", Medium::Ethernet);
const FAST: Kind = ("FastEthernet", "f", Medium::Ethernet);
const GIGABIT: Kind = ("GigabitEthernet", "g", Medium::Ethernet);
const SERIAL: Kind = ("Serial", "s", Medium::Serial);
const ATM: Kind = ("ATM", "a", Medium::Serial);
const POS: Kind = ("POS", "p", Medium::Serial);

/// A card's name, and the kind and number of its ports.
type Card = (&'static str, Kind, u32);

const SLOT_CARDS: &[Card] = &[
    ("C1700-MB-1FE", FAST, 1),
    ("C1700-MB-WIC1", FAST, 0),
    ("C2600-MB-1E", ETHERNET, 1),
    ("C2600-MB-1FE", FAST, 1),
    ("C2600-MB-2E", ETHERNET, 2),
    ("C2600-MB-2FE", FAST, 2),
    ("C7200-IO-2FE", FAST, 2),
    ("C7200-IO-FE", FAST, 1),
    ("C7200-IO-GE-E", GIGABIT, 1),
    ("GT96100-FE", FAST, 2),
    ("Leopard-2FE", FAST, 2),
    ("NM-16ESW", FAST, 16),
    ("NM-1E", ETHERNET, 1),
    ("NM-1FE-TX", FAST, 1),
    ("NM-4E", ETHERNET, 4),
    ("NM-4T", SERIAL, 4),
    ("PA-2FE-TX", FAST, 2),
    ("PA-4E", ETHERNET, 4),
    ("PA-4T+", SERIAL, 4),
    ("PA-8E", ETHERNET, 8),
    ("PA-8T", SERIAL, 8),
    ("PA-A1", ATM, 1),
    ("PA-FE-TX", FAST, 1),
    ("PA-GE", GIGABIT, 1),
    ("PA-POS-OC3", POS, 1),
];
const WIC_CARDS: &[Card] = &[("WIC-1ENET", ETHERNET, 1), ("WIC-1T", SERIAL, 1), ("WIC-2T", SERIAL, 2)];

const MOST_SLOTS: u32 = 7;
const MOST_WICS: u32 = 3;
/// WIC ports are addressed on adapter 0, each card from its own multiple of this.
const WIC_STRIDE: u32 = 16;

/// A platform and chassis.
struct Model {
    name: String,
    slots: u32,
    wics: u32,
    /// The card in slot 0 when none is named.
    built_in: Option<&'static str>,
}

impl Model {
    fn of(properties: &Properties) -> Result<Self, PortError> {
        let platform = properties.text("platform").ok_or(PortError::Malformed {
            property: "platform",
            expected: "set for a Dynamips router, such as `c3725`",
        })?;
        let chassis = property::text(properties.get("chassis"));
        let (slots, wics, built_in) = match (platform, chassis.as_str()) {
            ("c1700", "1751" | "1760") => (2, 2, Some("C1700-MB-1FE")),
            ("c1700", _) => (1, 2, Some("C1700-MB-1FE")),
            ("c2600", "" | "2610") => (2, 3, Some("C2600-MB-1E")),
            ("c2600", "2611") => (2, 3, Some("C2600-MB-2E")),
            ("c2600", "2620" | "2610XM" | "2620XM" | "2650XM") => (2, 3, Some("C2600-MB-1FE")),
            ("c2600", _) => (2, 3, Some("C2600-MB-2FE")),
            ("c2691", _) => (2, 3, Some("GT96100-FE")),
            ("c3600", "3620") => (2, 0, None),
            ("c3600", "3660") => (7, 0, Some("Leopard-2FE")),
            ("c3600", _) => (4, 0, None),
            ("c3725", _) => (3, 3, Some("GT96100-FE")),
            ("c3745", _) => (5, 3, Some("GT96100-FE")),
            ("c7200", _) => (7, 0, Some("C7200-IO-FE")),
            _ => {
                return Err(PortError::Hardware {
                    property: "platform".to_owned(),
                    value: platform.to_owned(),
                    choices: "c1700, c2600, c2691, c3600, c3725, c3745, c7200".to_owned(),
                });
            }
        };
        let name = if chassis.is_empty() { platform.to_owned() } else { format!("{platform} with chassis {chassis}") };
        Ok(Self { name, slots, wics, built_in })
    }

    /// Returns the card configured in `slot`. A card is an error unless the model `has` that slot.
    fn card(
        &self,
        properties: &Properties,
        slot: String,
        has: bool,
        cards: &[Card],
    ) -> Result<Option<Card>, PortError> {
        let Some(value) = properties.get(&slot).map(|value| property::text(Some(value))) else { return Ok(None) };
        if !has {
            return Err(PortError::NoSlot { model: self.name.clone(), slot });
        }
        find(cards, &value).map(Some).ok_or_else(|| {
            let choices = cards.iter().map(|card| card.0).collect::<Vec<_>>().join(", ");
            PortError::Hardware { property: slot, value, choices }
        })
    }
}

/// The card that this server leaves in a router's `slot0`, whichever is asked for.
pub fn fixed_card(properties: &Properties, version: Version) -> Option<&'static str> {
    Model::of(properties).ok()?.built_in.filter(|_| version == Version::V3_1)
}

pub(super) fn ports(properties: &Properties) -> Result<Vec<Port>, PortError> {
    let model = Model::of(properties)?;
    let mut ports = Vec::new();
    for slot in 0..MOST_SLOTS {
        let built_in = model.built_in.filter(|_| slot == 0).and_then(|name| find(SLOT_CARDS, name));
        let card = model.card(properties, format!("slot{slot}"), slot < model.slots, SLOT_CARDS)?;
        if let Some((_, kind, count)) = card.or(built_in) {
            ports.extend((0..count).map(|n| port(kind, PortId { adapter: slot, port: n }, n)));
        }
    }
    let mut shown = 0..;
    for wic in 0..MOST_WICS {
        if let Some((_, kind, count)) = model.card(properties, format!("wic{wic}"), wic < model.wics, WIC_CARDS)? {
            let ids = (0..count).map(|n| PortId { adapter: 0, port: (wic + 1) * WIC_STRIDE + n });
            ports.extend(ids.zip(&mut shown).map(|(id, shown)| port(kind, id, shown)));
        }
    }
    Ok(ports)
}

fn find(cards: &[Card], name: &str) -> Option<Card> {
    cards.iter().copied().find(|card| card.0 == name)
}

fn port((long, short, medium): Kind, id: PortId, shown: u32) -> Port {
    let number = format!("{}/{shown}", id.adapter);
    Port { id, name: format!("{long}{number}"), short_name: format!("{short}{number}"), medium }
}
