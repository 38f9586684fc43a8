//! What is known of single GNS3 properties.

mod changes;
mod defaults;
mod files;
mod limits;
mod support;
#[cfg(test)]
mod tests;
mod values;

pub use changes::{changes_live, drops_cables, is_fixed};
pub use defaults::{add_implied, complete, default, required};
pub use files::{BASE_CONFIGS, IMAGES, MACHINES, is_base_config, listed_images};
pub use limits::check_value;
pub use support::{PORT_LIST, names, refusal, suits};
pub use values::{satisfies, text, typed};

fn among(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|known| known == name)
}
