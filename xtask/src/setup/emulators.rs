//! Launchers that let GNS3 run the unpacked emulators like installed ones.

use std::ffi::OsStr;
use std::iter;
use std::process::Command;

use anyhow::Result;

use super::debian::{QEMU, Tree};
use super::publish;
use crate::cache::Cache;

/// Installs a launcher for `usr/bin/<program>` of `tree`.
pub fn install_launcher(cache: &Cache, tree: Tree, program: &str) -> Result<()> {
    let mut command = tree.loader(cache)?;
    command.arg(tree.root(cache).join("usr/bin").join(program));
    publish(&cache.program(program), launcher(&command).as_bytes())
}

pub fn install_qemu_launchers(cache: &Cache) -> Result<()> {
    install_launcher(cache, QEMU, "qemu-img")?;
    let root = QEMU.root(cache);
    let mut qemu = QEMU.loader(cache)?;
    qemu.env("QEMU_MODULE_DIR", root.join("usr/lib/x86_64-linux-gnu/qemu"));
    qemu.arg(root.join("usr/bin/qemu-system-x86_64"));
    for firmware in ["usr/share/seabios", "usr/lib/ipxe/qemu", "usr/share/qemu"] {
        qemu.arg("-L").arg(root.join(firmware));
    }
    publish(&cache.program("qemu-system-x86_64"), launcher(&qemu).as_bytes())
}

/// Returns a shell script that runs `command` with the script's arguments added.
fn launcher(command: &Command) -> String {
    let variables =
        command.get_envs().filter_map(|(name, value)| Some(format!("{}={}", name.display(), quote(value?))));
    let words = iter::once(command.get_program()).chain(command.get_args()).map(quote);
    let line: Vec<_> = variables.chain(["exec".to_owned()]).chain(words).collect();
    format!("#!/bin/sh\n{} \"$@\"\n", line.join(" "))
}

fn quote(word: &OsStr) -> String {
    format!("'{}'", word.to_string_lossy().replace('\'', r"'\''"))
}
