//! Installs the test bed from the machine's own apt and pip sources.

mod containers;
mod debian;
mod emulators;
mod guest;
mod system;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::bed::Version;
use crate::cache::Cache;
use crate::command::{self, Run};

const CONFINEMENT_SOURCE: &str = include_str!("confine.c");
const ALIASES_SOURCE: &str = include_str!("aliases.c");

/// Installs what a server of `version` needs to run VPCS hosts and QEMU routers.
pub fn install_minimal(version: Version) -> Result<()> {
    let cache = Cache::locate()?;
    let _lock = cache.lock("setup")?;
    system::install_packages(system::FOR_SERVERS)?;
    install_server(&cache, version)?;
    unpack_tree(&cache, debian::VPCS)?;
    emulators::install_launcher(&cache, debian::VPCS, "vpcs")?;
    unpack_tree(&cache, debian::QEMU)?;
    emulators::install_qemu_launchers(&cache)?;
    step(&cache, "frr-guest", &guest::recipe(), || guest::assemble(&cache))?;
    step(&cache, "confinement", CONFINEMENT_SOURCE, || compile(CONFINEMENT_SOURCE, &cache.confinement_library()))?;
    for (binary, name) in [("keeper", "keeper"), ("relay", "ubridge")] {
        publish(&cache.program(name), &fs::read(command::build("xtask", binary)?)?)?;
    }
    Ok(fs::write(cache.ready_mark(), "")?)
}

/// Installs whatever is missing or out of date. A second caller waits for the first.
pub fn install() -> Result<()> {
    install_minimal(Version::V3_0)?;
    let cache = Cache::locate()?;
    let _lock = cache.lock("setup")?;
    system::install_packages(system::FOR_TESTS)?;
    Version::ALL.into_iter().try_for_each(|version| install_server(&cache, version))?;
    for tree in [debian::DYNAMIPS, debian::DOCKER, debian::RUNC, debian::FRR_CONTAINER] {
        unpack_tree(&cache, tree)?;
    }
    emulators::install_launcher(&cache, debian::DYNAMIPS, "dynamips")?;
    emulators::install_launcher(&cache, debian::FRR_CONTAINER, "ip")?;
    step(&cache, "containers", &containers::recipe(), || containers::install(&cache))?;
    step(&cache, "aliases", ALIASES_SOURCE, || compile(ALIASES_SOURCE, &cache.alias_library()))?;
    // The tests cannot install it themselves, as their network namespace has no route to a package index.
    crate::python::mcp_client().map(drop)
}

/// Returns the `bin` directory of a virtual environment with these packages, which is made when first asked for.
pub fn python_tools(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let cache = Cache::locate()?;
    let name = format!("python-{name}");
    let (_lock, venv) = (cache.lock(&name)?, cache.path(&name));
    step(&cache, &name, &packages.join(" "), || pip_install(&venv, packages))?;
    Ok(venv.join("bin"))
}

/// Does `work` unless it has already succeeded with the same `recipe`.
fn step(cache: &Cache, name: &str, recipe: &str, work: impl FnOnce() -> Result<()>) -> Result<()> {
    let stamp = cache.path("stamps").join(name);
    if fs::read_to_string(&stamp).is_ok_and(|done| done == recipe) {
        return Ok(());
    }
    eprintln!("Setting up {name}");
    work().with_context(|| format!("cannot set up {name}"))?;
    fs::create_dir_all(cache.path("stamps"))?;
    Ok(fs::write(stamp, recipe)?)
}

fn install_server(cache: &Cache, version: Version) -> Result<()> {
    let package = format!("gns3-server=={version}");
    step(cache, &format!("gns3-server-{version}"), "", || pip_install(&cache.venv(version), &[&package]))
}

fn unpack_tree(cache: &Cache, tree: debian::Tree) -> Result<()> {
    step(cache, &format!("debian-{}", tree.name), &format!("{tree:?}"), || tree.unpack(cache))
}

fn pip_install(venv: &Path, packages: &[&str]) -> Result<()> {
    if !venv.join("bin/pip").exists() {
        Command::new("python3").args(["-m", "venv", "--clear"]).arg(venv).read()?;
    }
    Command::new(venv.join("bin/python"))
        .args(["-m", "pip", "install", "--quiet", "--compile"])
        .args(packages)
        .read()?;
    Ok(())
}

fn compile(source: &str, library: &Path) -> Result<()> {
    let work = tempfile::tempdir()?;
    fs::write(work.path().join("library.c"), source)?;
    Command::new("cc").current_dir(&work).args(["-shared", "-fPIC", "-O", "-o", "library.so", "library.c"]).read()?;
    publish(library, &fs::read(work.path().join("library.so"))?)
}

/// Writes an executable file if it differs, by a rename, since running servers may be using the old one.
fn publish(path: &Path, content: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == content) {
        return Ok(());
    }
    let draft = path.with_added_extension("new");
    write_executable(&draft, content)?;
    fs::rename(draft, path).with_context(|| format!("cannot replace {}", path.display()))
}

fn write_executable(path: &Path, content: &[u8]) -> Result<()> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, content))
        .and_then(|()| fs::set_permissions(path, Permissions::from_mode(0o755)))
        .with_context(|| format!("cannot write {}", path.display()))
}
