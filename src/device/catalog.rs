//! Loads the embedded device profiles and those that a lab defines.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::Profile;
use crate::model::{NodeType, Properties, did_you_mean, property};

macro_rules! embed {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("profiles/", $name, ".yaml")))),*] };
}

/// The embedded profiles, in the order in which `Profiles::guess` tries them.
const EMBEDDED: [(&str, &str); 12] =
    embed!("vpcs", "ios", "frr", "nxos", "iosxr", "asa", "eos", "junos", "routeros", "vyos", "linux", "generic");
const GENERIC: &str = "generic";

type Keys = Map<String, Value>;

/// A profile file that cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{path} is not a device profile")]
    Yaml { path: String, source: Box<serde_saphyr::Error> },
    #[error("{path} has a wrong key or value")]
    Keys { path: String, source: serde_json::Error },
    #[error("{path} has a bad regular expression")]
    Pattern { path: String, source: regex::Error },
    #[error("{path} extends `{base}`, which is not a device profile; {hint}")]
    UnknownBase { path: String, base: String, hint: String },
    #[error("{path} extends itself through other profiles; make one of them extend a built-in profile")]
    Cycle { path: String },
    #[error("{path} and {other} give the same profile name; rename one")]
    Twice { path: String, other: String },
}

/// Every profile that a lab can name.
#[derive(Debug, Default)]
pub struct Profiles {
    own: IndexMap<String, Arc<Profile>>,
}

impl Profiles {
    /// Adds a lab's files, as path and text, to the embedded profiles. A file's stem is its profile's name.
    pub fn load(extra: &[(String, String)]) -> Result<Self, Error> {
        let mut files = Files::new();
        for (path, text) in extra {
            let name = Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or(path);
            if let Some((other, _)) = files.insert(name, (path, text)) {
                return Err(Error::Twice { path: path.clone(), other: other.to_owned() });
            }
        }
        files.sort_keys();
        let mut own = IndexMap::new();
        for (&name, &(path, _)) in &files {
            let profile = build(name, path, &files)?;
            if let Some(source) = profile.patterns().into_iter().find_map(|pattern| pattern.error()) {
                return Err(Error::Pattern { path: path.to_owned(), source: source.clone() });
            }
            own.insert(name.to_owned(), Arc::new(profile));
        }
        Ok(Self { own })
    }

    pub fn get(&self, name: &str) -> Option<Arc<Profile>> {
        self.own.get(name).cloned().or_else(|| embedded_index(name).map(embedded))
    }

    /// Returns the profile names in detection order: those that the lab adds, then the embedded profiles.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let added = self.own.keys().map(String::as_str).filter(|name| embedded_index(name).is_none());
        added.chain(EMBEDDED.iter().map(|(name, _)| *name))
    }

    /// Picks the profile for a node that names none.
    pub fn guess(&self, node_type: NodeType, template_name: &str, properties: &Properties) -> Arc<Profile> {
        // Match only the image's file name, because its directory name is arbitrary.
        let images = property::IMAGES.iter().filter_map(|key| properties.text(key)?.rsplit(['/', '\\']).next());
        let names: Vec<&str> = images.chain([template_name]).collect();
        (self.names().filter_map(|name| self.get(name)))
            .find(|it| it.guess.types.contains(&node_type) || names.iter().any(|name| it.guess.names.is_match(name)))
            .or_else(|| self.own.get(GENERIC).cloned())
            .unwrap_or_else(|| embedded(EMBEDDED.len() - 1))
    }
}

/// A lab's files: path and text by profile name.
type Files<'a> = IndexMap<&'a str, (&'a str, &'a str)>;

fn embedded_index(name: &str) -> Option<usize> {
    EMBEDDED.iter().position(|(embedded, _)| *embedded == name)
}

fn embedded(index: usize) -> Arc<Profile> {
    static PARSED: [OnceLock<Arc<Profile>>; EMBEDDED.len()] = [const { OnceLock::new() }; EMBEDDED.len()];
    let (name, _) = EMBEDDED[index];
    let parse = || Arc::new(build(name, name, &Files::new()).expect("a test builds every embedded profile"));
    PARSED[index].get_or_init(parse).clone()
}

fn build(name: &str, path: &str, files: &Files) -> Result<Profile, Error> {
    let mut keys = resolve(name, path, files, 0)?;
    keys.insert("name".to_owned(), name.into());
    serde_json::from_value(keys.into()).map_err(|source| Error::Keys { path: path.to_owned(), source })
}

/// Returns a profile's keys merged over those of its base profiles. `wanted_by` is the file that refers to `name`.
fn resolve(name: &str, wanted_by: &str, files: &Files, depth: usize) -> Result<Keys, Error> {
    let built_in = embedded_index(name).map(|index| EMBEDDED[index]);
    let no_files = Files::new();
    let ((path, text), files) = match (files.get(name), built_in) {
        (Some(_), _) if depth > files.len() => return Err(Error::Cycle { path: wanted_by.to_owned() }),
        (Some(file), _) => (*file, files),
        (None, Some(file)) => (file, &no_files),
        (None, None) => {
            let known = EMBEDDED.iter().map(|(name, _)| *name).chain(files.keys().copied());
            let hint = did_you_mean(name, known.clone())
                .unwrap_or_else(|| format!("choose from {}", known.collect::<Vec<_>>().join(", ")));
            return Err(Error::UnknownBase { path: wanted_by.to_owned(), base: name.to_owned(), hint });
        }
    };
    let mut keys: Keys =
        serde_saphyr::from_str(text).map_err(|source| Error::Yaml { path: path.to_owned(), source: source.into() })?;
    let overrides = built_in.is_some() && !files.is_empty();
    let base = match keys.remove("extends") {
        Some(base) => serde_json::from_value(base).map_err(|source| Error::Keys { path: path.to_owned(), source })?,
        None if overrides => name.to_owned(),
        None if name == GENERIC => return Ok(keys),
        None => GENERIC.to_owned(),
    };
    let mut merged = if overrides && base == name {
        resolve(name, path, &no_files, 0)?
    } else {
        // Do not inherit `guess`, or the derived profile would be selected for its base profile's devices.
        let mut inherited = resolve(&base, path, files, depth + 1)?;
        inherited.remove("guess");
        inherited
    };
    merge(&mut merged, keys);
    Ok(merged)
}

/// Merges maps recursively. Any other value replaces the base value, so `null` disables a capability.
fn merge(base: &mut Keys, over: Keys) {
    for (key, value) in over {
        match (base.get_mut(&key), value) {
            (Some(Value::Object(base)), Value::Object(over)) => merge(base, over),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}
