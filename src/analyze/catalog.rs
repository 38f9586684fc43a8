//! Loads the embedded protocol packs and those that a lab defines.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::{Error, Pack, Result};
use crate::model::did_you_mean;

macro_rules! embed {
    ($($name:literal),*) => { [$(include_str!(concat!("packs/", $name, ".yaml"))),*] };
}

static EMBEDDED: LazyLock<Vec<Pack>> = LazyLock::new(|| {
    let files = embed!("link", "switching", "internet", "ospf", "bgp", "routing", "gateways", "services", "security");
    let parse = |text| serde_saphyr::from_multiple::<Pack>(text).expect("a test reads every embedded pack");
    files.into_iter().flat_map(parse).collect()
});

/// Every pack that a lab can use, from the lowest layer up.
#[derive(Clone, Debug)]
pub struct Packs(Vec<Pack>);

impl Default for Packs {
    fn default() -> Self {
        Self(EMBEDDED.clone())
    }
}

impl Packs {
    /// Adds a lab's files, as path and text, to the embedded packs. A pack with a known name extends that one.
    pub fn load(extra: &[(String, String)]) -> Result<Self> {
        let mut packs = Self::default();
        for (path, text) in extra {
            let added = serde_saphyr::from_multiple::<Pack>(text);
            for pack in added.map_err(|source| Error::Yaml { path: path.clone(), source: source.into() })? {
                match packs.0.iter_mut().find(|known| known.is_named(&pack.name)) {
                    Some(known) => known.extend(pack),
                    None => packs.0.push(pack),
                }
            }
            if let Some(problem) = packs.validation_error() {
                return Err(Error::BadPack { path: path.clone(), problem });
            }
        }
        Ok(packs)
    }

    pub fn all(&self) -> &[Pack] {
        &self.0
    }

    /// Finds a pack by its name or an alias.
    pub fn get(&self, name: &str) -> Result<&Pack> {
        self.0.iter().find(|pack| pack.is_named(name)).ok_or_else(|| {
            let guess = did_you_mean(name, self.0.iter().flat_map(Pack::names));
            Error::UnknownPack { name: name.to_owned(), help: guess.unwrap_or("`labctl protocols` lists them".into()) }
        })
    }

    pub fn is_secret(&self, field: &str) -> bool {
        self.0.iter().flat_map(|pack| &pack.secrets).any(|secret| secret == field)
    }

    pub(super) fn validation_error(&self) -> Option<String> {
        let checks = || self.0.iter().flat_map(|pack| &pack.checks);
        let mut names = HashSet::new();
        if let Some((name, _)) = checks().find(|(name, _)| !names.insert(*name)) {
            return Some(format!("two packs have a check `{name}`; rename one"));
        }
        if let Some(name) = checks().flat_map(|(_, check)| &check.explained_by).find(|name| !names.contains(name)) {
            return Some(format!("`explained_by` names `{name}`, which is not a check"));
        }
        self.0.iter().find_map(Pack::validation_error)
    }
}
