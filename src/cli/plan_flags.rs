//! The flags that `plan` and `apply` share.

use super::safety_flags::SafetyFlags;
use crate::ops::{Workspace, pick};
use crate::plan::{DriftPolicy, Options};

#[derive(clap::Args)]
#[group(id = "plan_flags", multiple = true)]
// clap leaves a group empty if its struct has a flattened field, and other flags refer to this one.
#[group(args = ["target", "replace", "adopt", "prune", "overwrite", "restart", "drift", "forget_var", "no_wait"])]
#[group(args = ["no_backup", "force"])]
pub struct PlanFlags {
    /// Change only this node, its links and what they need
    #[arg(long, value_name = "NODE")]
    target: Vec<String>,
    /// Delete this node, disk included, and build it again
    #[arg(long, value_name = "NODE")]
    replace: Vec<String>,
    /// Take over nodes that labctl did not make, by name, and with --logins, accounts that exist already
    #[arg(long)]
    adopt: bool,
    /// Delete nodes, links and drawings that are not part of the lab
    #[arg(long)]
    prune: bool,
    /// Let the file win over what was changed, saved or locked in GNS3
    #[arg(long)]
    overwrite: bool,
    /// Under `--drift keep`, restart running nodes where a change needs it
    #[arg(long)]
    restart: bool,
    /// What to do about changes made in GNS3 [default: revert; with a roster, keep]
    #[arg(long, value_enum)]
    drift: Option<Drift>,
    /// Let a variable that was overridden last time return to the file's value
    #[arg(long, value_name = "NAME")]
    forget_var: Vec<String>,
    /// Do not wait for devices to answer, unless a later step needs it
    #[arg(long)]
    no_wait: bool,
    #[command(flatten)]
    safety: SafetyFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Drift {
    Revert,
    Keep,
}

impl PlanFlags {
    pub fn options(self, workspace: &Workspace) -> Options {
        let keeps = self.drift.map_or(workspace.is_class(), |drift| matches!(drift, Drift::Keep));
        self.safety.add_to(Options {
            drift: if keeps { DriftPolicy::Keep } else { DriftPolicy::Revert },
            targets: pick::targets(workspace, &self.target),
            replace: pick::targets(workspace, &self.replace),
            adopt: self.adopt,
            prune: self.prune,
            overwrite: self.overwrite,
            restart: self.restart,
            forget_vars: self.forget_var.into_iter().collect(),
            no_wait: self.no_wait,
            ..Options::default()
        })
    }
}
