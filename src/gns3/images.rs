//! Finding out, before any node is made, which images the server lacks, and the checksums of those it has.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use serde::Deserialize;

use super::{Client, Error, Result};
use crate::model::{Compute, NodeDescription, NodeType, Version, property};

#[derive(Deserialize)]
struct Image {
    filename: String,
    md5sum: Option<String>,
}

/// Checksums by the name of the image.
type Listing = HashMap<String, Option<String>>;

/// What a server says of the images that some nodes name.
#[derive(Clone, Debug, Default)]
pub struct Images {
    /// The images that are confirmed missing.
    pub missing: BTreeSet<String>,
    /// Image listings by API path. Empty on 2.2, which does not need checksums.
    listings: BTreeMap<String, Option<Listing>>,
}

impl Images {
    /// Returns the files in which 3.x keeps the checksums of a node's images.
    ///
    /// 3.x caches checksums in each node's directory. Without these files it hashes every image once per node.
    pub fn checksum_files(&self, node: &NodeDescription) -> BTreeMap<String, Arc<[u8]>> {
        let listing = self.listings.get(&listing_path(&node.compute, node.node_type)).and_then(Option::as_ref);
        let file = |image: &str| Some((format!("{image}.md5sum"), listing?.get(image)?.as_ref()?.as_bytes().into()));
        let names = property::IMAGES.iter().chain(property::listed_images(node.node_type));
        names.filter_map(|name| file(node.properties.text(name)?)).collect()
    }
}

impl Client {
    pub async fn images_of(&self, nodes: &[NodeDescription]) -> Result<Images> {
        let mut wanted = BTreeMap::<_, BTreeSet<&str>>::new();
        for node in nodes {
            wanted.entry((node.node_type, node.compute.as_str())).or_default().extend(listable_images(node));
        }
        let mut listings = BTreeMap::new();
        let mut missing = BTreeSet::new();
        for ((node_type, compute), mut images) in wanted {
            // The controller uploads missing images to a compute, and on 3.x it also indexes subdirectories.
            let on_computes = [compute, Compute::LOCAL].map(|compute| listing_path(compute, node_type));
            let index = (self.version() != Version::V2_2).then(|| "images".to_owned());
            for path in on_computes.into_iter().chain(index) {
                if images.is_empty() {
                    break;
                }
                if !listings.contains_key(&path) {
                    listings.insert(path.clone(), self.list_images(&path).await?);
                }
                images.retain(|image| listings[&path].as_ref().is_some_and(|listed| !listed.contains_key(*image)));
            }
            missing.extend(images.into_iter().map(str::to_owned));
        }
        listings.retain(|_, _| self.version() != Version::V2_2);
        Ok(Images { missing, listings })
    }

    /// Returns `None` if the server rejects the request, as when a privilege is missing or the compute is down.
    async fn list_images(&self, path: &str) -> Result<Option<Listing>> {
        match self.http().get::<Vec<Image>>(path).await {
            Ok(images) => Ok(Some(images.into_iter().map(|image| (image.filename, image.md5sum)).collect())),
            Err(Error::Refused { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

fn listing_path(compute: &str, node_type: NodeType) -> String {
    format!("computes/{compute}/{node_type}/images")
}

/// Skips paths with a directory component, as those images can exist without being listed.
fn listable_images(node: &NodeDescription) -> impl Iterator<Item = &str> {
    let images = property::listed_images(node.node_type).iter().filter_map(|name| node.properties.text(name));
    images.filter(|image| !image.contains(['/', '\\']))
}
