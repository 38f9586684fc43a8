//! The volumes of a Docker node. GNS3 mounts `<node directory>/<path>` at `/<path>` in the container.

use super::{Properties, Value};

pub const PROPERTY: &str = "extra_volumes";
/// GNS3 copies the image's files over a volume at each start until the volume has this file.
pub const MARKER_FILE: &str = ".gns3_perms";
/// Every container has this volume, and GNS3 never copies the image's files into it.
pub const NETWORK: &str = "etc/network";
/// Top-level directories in which a volume would hide the kernel's or GNS3's own mounts.
const RESERVED_DIRECTORIES: [&str; 5] = ["dev", "proc", "sys", "gns3", "gns3volumes"];

/// Returns the volumes that a node's properties give it, as relative paths. The image can declare more.
pub fn list_volumes(properties: &Properties) -> impl Iterator<Item = &str> {
    let extra = properties.get(PROPERTY).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    extra.map(|volume| volume.trim().trim_matches('/')).chain([NETWORK])
}

/// Returns the volume that holds `path`. Of nested volumes, GNS3 mounts only the outermost.
pub fn find_volume<'a>(properties: &'a Properties, path: &str) -> Option<&'a str> {
    let contains_path = |volume: &&str| path.strip_prefix(volume).is_some_and(|rest| rest.starts_with('/'));
    list_volumes(properties).filter(contains_path).min_by_key(|volume| volume.len())
}

/// Returns the directory that must be a volume for the file at `path` to reach the container, if it can be one.
pub fn get_mountable_parent(path: &str) -> Option<&str> {
    let (parent, _) = path.rsplit_once('/')?;
    let is_reserved = parent.split('/').next().is_some_and(|top| RESERVED_DIRECTORIES.contains(&top));
    // GNS3 rejects `..` anywhere in a volume's path.
    (!is_reserved && !parent.contains("..")).then_some(parent)
}

pub fn is_marker(path: &str) -> bool {
    path.rsplit('/').next() == Some(MARKER_FILE)
}
