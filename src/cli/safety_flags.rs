//! The flags of every command that can delete or overwrite something.

use crate::plan::Options;

#[derive(clap::Args)]
pub struct SafetyFlags {
    /// Make no backup first
    #[arg(long)]
    no_backup: bool,
    /// Stop or delete a node even if its running config cannot be read or saved, or its backup fails
    #[arg(long)]
    force: bool,
}

impl SafetyFlags {
    pub fn add_to(self, options: Options) -> Options {
        Options { no_backup: self.no_backup, force: self.force || options.force, ..options }
    }
}
