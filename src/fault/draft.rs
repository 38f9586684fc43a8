//! Renders a catalog entry at a site into a self-contained `Fault`.

use std::collections::BTreeSet;

use minijinja::{Environment, UndefinedBehavior, Value};
use serde::{Deserialize, Serialize};

use super::catalog::{Recabling, Way};
use super::edit::{Edit, NodeRef};
use super::site::Site;
use super::{Entry, Error, Label};
use crate::model::{FieldKey, Impairment, Mask, PortMode, is_vlan};

/// Instruction limit for template rendering, which stops runaway loops.
const FUEL: u64 = 100_000;

/// A fault rendered for one site.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    #[serde(flatten)]
    pub label: Label,
    pub device: String,
    /// As in `R1:eth0`. `None` if the site has no link.
    pub port: Option<String>,
    pub symptom: String,
    pub hints: Vec<String>,
    pub answer: String,
    /// The time in seconds that a protocol may need to detect the fault.
    pub(super) takes: u16,
    pub(super) inject: Vec<Edit>,
    pub(super) undo: Vec<Edit>,
    /// The file of the `device` container that would hold the fault once it is saved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) saved_file: Option<String>,
}

impl Fault {
    /// Returns the parts of the lab that this fault changes.
    pub fn masks(&self) -> BTreeSet<Mask> {
        let saved_file =
            self.saved_file.clone().map(|path| Mask::Field { node: self.device.clone(), field: FieldKey::File(path) });
        self.inject.iter().flat_map(Edit::masks).chain(saved_file).collect()
    }
}

/// An entry's templates and the facts of one site.
struct FaultRenderer<'a> {
    jinja: &'a Environment<'static>,
    entry: &'a Entry,
    site: &'a Site<'a>,
}

/// Returns the entry's fault at each of these sites that it applies to.
pub(super) fn faults<'a>(
    entry: &'a Entry,
    sites: impl Iterator<Item = &'a Site<'a>>,
) -> impl Iterator<Item = Result<Fault, Error>> {
    let mut jinja = Environment::new();
    jinja.set_undefined_behavior(UndefinedBehavior::Strict);
    jinja.set_fuel(Some(FUEL));
    let sites = sites.filter(|site| site.kind == entry.site);
    sites.filter_map(move |site| FaultRenderer { jinja: &jinja, entry, site }.fault().transpose())
}

impl FaultRenderer<'_> {
    fn fault(&self) -> Result<Option<Fault>, Error> {
        let Self { entry, site, .. } = self;
        let profile = site.device.node.profile.as_ref().map(|profile| &profile.name);
        let suits = |way: &&Way| way.devices.is_empty() || profile.is_some_and(|name| way.devices.contains(name));
        let Some(way) = entry.ways.iter().find(suits).filter(|way| self.has_room_for(way)) else { return Ok(None) };
        if let Some(when) = &entry.when
            && self.text(&format!("{{% if {when} %}}yes{{% endif %}}"))?.is_empty()
        {
            return Ok(None);
        }
        let takes =
            entry.takes.as_ref().map_or(Ok("0".to_owned()), |takes| self.text(&format!("{{{{ {takes} }}}}")))?;
        let takes: u64 = takes.parse().map_err(|_| entry.mistake("needs whole seconds in `takes`"))?;
        let (inject, undo) = self.edits(way)?;
        Ok(Some(Fault {
            label: entry.label(),
            device: site.device.node.name.clone(),
            port: site.wire.as_ref().map(|wire| wire.name.clone()),
            symptom: self.text(&entry.symptom)?,
            hints: entry.hints.iter().map(|hint| self.text(hint)).collect::<Result<_, _>>()?,
            answer: self.text(&entry.answer)?,
            takes: takes.try_into().unwrap_or(u16::MAX),
            inject,
            undo,
            saved_file: None,
        }))
    }

    fn has_room_for(&self, way: &Way) -> bool {
        let filters = way.impair.is_some() || way.offline;
        let can_type = self.site.device.node.profile.as_ref().is_some_and(|profile| profile.can_configure());
        let cable_suits = match &self.site.wire {
            None => !filters && way.cable.is_none() && way.vlan.is_none(),
            Some(wire) => {
                !wire.impairment.down
                    && (!filters || wire.can_filter)
                    && (way.vlan.is_none() || wire.mode.is_some())
                    && (!matches!(way.cable, Some(Recabling::Move)) || wire.spare.is_some())
            }
        };
        cable_suits && (way.inject.is_none() || can_type)
    }

    /// Returns the edits that inject, and those that undo.
    fn edits(&self, way: &Way) -> Result<(Vec<Edit>, Vec<Edit>), Error> {
        let typed = |script: &Option<String>| {
            let node = NodeRef::of(self.site.device);
            let script = script.as_ref().map(|script| self.text(script)).transpose()?;
            Ok::<_, Error>(Vec::from_iter(script.map(|script| Edit::Type { node, script, startup: None, save: false })))
        };
        let (mut inject, mut undo) = (typed(&way.inject)?, typed(&way.undo)?);
        let Some(wire) = &self.site.wire else { return Ok((inject, undo)) };
        let ends = [wire.near.clone(), wire.far.clone()];
        let plug = |impairment| Edit::Plug { ends: ends.clone(), impairment };
        let was = &wire.impairment;
        if way.offline {
            inject.insert(0, plug(Impairment { down: true, ..was.clone() }));
            inject.push(plug(was.clone()));
        }
        if let Some(extra) = &way.impair {
            let drop = extra.drop.as_ref().map(|drop| self.text(drop)).transpose()?;
            inject.push(plug(merge_impairments(was, &Impairment { drop, ..extra.clone() })));
        }
        match (way.cable, &wire.spare) {
            (Some(Recabling::Move), Some(spare)) => {
                inject.push(Edit::Plug { ends: [spare.clone(), wire.far.clone()], impairment: was.clone() });
            }
            (Some(_), _) => inject.push(Edit::Unplug { ends: ends.clone() }),
            (None, _) => {}
        }
        if way.offline || way.impair.is_some() || way.cable.is_some() {
            undo.insert(0, plug(was.clone()));
        }
        if let Some((vlan, old)) = way.vlan.as_ref().zip(wire.mode) {
            let mode = match self.text(vlan)?.as_str() {
                "trunk" => Some(PortMode::Trunk(1)),
                number => number.parse().ok().filter(|vlan| is_vlan(*vlan)).map(PortMode::Access),
            };
            let mode = mode.ok_or_else(|| self.entry.mistake("needs `trunk` or a number from 1 to 4094 in `vlan`"))?;
            inject.push(Edit::Vlan { at: wire.near.clone(), mode });
            undo.push(Edit::Vlan { at: wire.near.clone(), mode: old });
        }
        Ok((inject, undo))
    }

    fn text(&self, template: &str) -> Result<String, Error> {
        let rendered = self.jinja.render_str(template, Value::from(self.site.facts.clone()));
        rendered.map(|text| text.trim().to_owned()).map_err(|error| {
            let facts: Vec<_> = self.site.facts.keys().map(String::as_str).collect();
            self.entry.mistake(format!("cannot be filled in: {error}. Its site has {}", facts.join(", ")))
        })
    }
}

/// Adds `extra` to the link's existing impairment `was`, so that the lab's own filters are preserved.
fn merge_impairments(was: &Impairment, extra: &Impairment) -> Impairment {
    let drops: Vec<_> = was.drop.iter().chain(&extra.drop).map(String::as_str).collect();
    Impairment {
        delay_ms: was.delay_ms.max(extra.delay_ms),
        jitter_ms: was.jitter_ms.max(extra.jitter_ms),
        loss_percent: was.loss_percent.max(extra.loss_percent),
        corrupt_percent: was.corrupt_percent.max(extra.corrupt_percent),
        drop: (!drops.is_empty()).then(|| drops.join("\n")),
        drop_every: if extra.drop_every == 0 { was.drop_every } else { extra.drop_every },
        down: extra.down,
    }
}
