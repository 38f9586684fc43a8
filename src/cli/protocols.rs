use super::Globals;
use super::ui::{self, Exit};
use crate::ops::{Error, analyze};
use crate::render;

/// List the protocol packs, or show the fields, filters and checks of one
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labctl protocols ospf")]
pub struct Args {
    /// The pack to show
    name: Option<String>,
}

impl Args {
    pub fn run(self, globals: &Globals) -> Result<Exit, Error> {
        let packs = analyze::packs(globals.file.as_deref())?;
        Ok(match &self.name {
            Some(name) => ui::show(globals, analyze::protocol(&packs, name)?, render::analysis::protocol),
            None => ui::show(globals, &analyze::protocols(&packs), |packs| render::analysis::protocols(packs)),
        })
    }
}
