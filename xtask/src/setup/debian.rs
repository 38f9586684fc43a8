//! Debian packages unpacked into the cache, with their own libc.
//!
//! Installing them would need the non-free component and the unstable suite in the machine's apt sources, and QEMU's
//! package removes a backported `qemu-utils`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::cache::Cache;
use crate::command::Run;

const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";
const LIBRARY_DIRECTORIES: [&str; 3] =
    ["lib/x86_64-linux-gnu", "usr/lib/x86_64-linux-gnu", "usr/lib/x86_64-linux-gnu/frr"];

/// Packages of one suite, unpacked into one directory.
#[derive(Debug, Clone, Copy)]
pub struct Tree {
    pub name: &'static str,
    /// A fixed suite where possible, so that every machine tests the same versions.
    suite: &'static str,
    packages: &'static [&'static str],
    /// False for programs that run on the machine's own C library.
    with_dependencies: bool,
}

pub const QEMU: Tree = Tree::new(
    "qemu",
    "bookworm",
    &[
        "busybox-static",
        "e2fsprogs",
        "frr",
        "libpam-modules",
        "linux-image-cloud-amd64",
        "qemu-system-x86",
        "qemu-utils",
    ],
);

pub const DYNAMIPS: Tree = Tree::new("dynamips", "bookworm", &["dynamips"]);

/// GNS3 refuses the VPCS of Debian's releases, 0.5.
pub const VPCS: Tree = Tree::new("vpcs", "sid", &["vpcs"]);

/// Bookworm's Docker 20.10 requests every capability for a privileged container, even one that the caller lacks.
pub const DOCKER: Tree = Tree {
    with_dependencies: false,
    ..Tree::new("docker", "trixie", &["busybox-static", "containerd", "docker-cli", "docker.io", "tini"])
};

/// Trixie's runc needs a newer C library than bookworm has.
pub const RUNC: Tree = Tree { with_dependencies: false, ..Tree::new("runc", "bookworm", &["runc"]) };

pub const FRR_CONTAINER: Tree = Tree::new(
    "frr-container",
    "trixie",
    &["base-files", "busybox-static", "frr", "frr-pythontools", "iproute2", "libpam-modules"],
);

impl Tree {
    const fn new(name: &'static str, suite: &'static str, packages: &'static [&'static str]) -> Self {
        Self { name, suite, packages, with_dependencies: true }
    }

    pub fn root(self, cache: &Cache) -> PathBuf {
        cache.path("debian").join(self.name)
    }

    pub fn unpack(self, cache: &Cache) -> Result<()> {
        let work = tempfile::tempdir_in(cache.path(""))?;
        let state = work.path();
        for directory in ["lists/partial", "archives/partial", "empty"] {
            fs::create_dir_all(state.join(directory))?;
        }
        // With nothing listed as installed, apt downloads every dependency.
        fs::write(state.join("status"), "")?;
        let source = format!("deb [arch=amd64 signed-by={KEYRING}] {} {} main non-free\n", mirror()?, self.suite);
        fs::write(state.join("sources.list"), source)?;
        private_apt_get(state).args(["update", "--error-on=any"]).read()?;
        let download: &[&str] = match self.with_dependencies {
            true => &["install", "--download-only", "--yes", "--no-install-recommends"],
            false => &["download"],
        };
        private_apt_get(state).current_dir(state.join("archives")).args(download).args(self.packages).read()?;

        let unpacked = state.join("root");
        for entry in fs::read_dir(state.join("archives"))? {
            let package = entry?.path();
            if package.extension().is_some_and(|extension| extension == "deb") {
                Command::new("dpkg-deb").arg("--extract").arg(package).arg(&unpacked).read()?;
            }
        }
        let root = self.root(cache);
        if root.exists() {
            fs::remove_dir_all(&root)?;
        }
        fs::create_dir_all(cache.path("debian"))?;
        Ok(fs::rename(unpacked, root)?)
    }

    /// Returns the tree's dynamic loader, set to use the tree's libraries. The program to run is its next argument.
    pub fn loader(self, cache: &Cache) -> Result<Command> {
        let directories = LIBRARY_DIRECTORIES.map(|directory| self.root(cache).join(directory));
        let loader =
            directories.iter().map(|directory| directory.join("ld-linux-x86-64.so.2")).find(|path| path.exists());
        let mut command = Command::new(loader.with_context(|| format!("{} has no dynamic loader", self.name))?);
        command.args(["--inhibit-cache", "--library-path"]).arg(std::env::join_paths(directories)?);
        Ok(command)
    }
}

/// Returns an `apt-get` that keeps the machine's proxy and login settings but none of its sources or state.
fn private_apt_get(state: &Path) -> Command {
    let mut command = Command::new("apt-get");
    for (option, name) in [
        ("Dir::State", ""),
        ("Dir::State::status", "status"),
        ("Dir::Cache", ""),
        ("Dir::Cache::archives", "archives"),
        ("Dir::Etc::SourceList", "sources.list"),
        ("Dir::Etc::SourceParts", "empty"),
        ("Dir::Etc::Preferences", "empty/preferences"),
        ("Dir::Etc::PreferencesParts", "empty"),
    ] {
        command.arg("-o").arg(format!("{option}={}", state.join(name).display()));
    }
    command.args(["-o", "APT::Default-Release=", "-o", "Acquire::Retries=3"]);
    command
}

/// Returns the address of the Debian mirror in the machine's apt sources.
fn mirror() -> Result<String> {
    let format = "$(RELEASE) $(COMPONENT) $(REPO_URI)";
    let targets = Command::new("apt-get").args(["indextargets", "--no-release-info", "--format", format]).read()?;
    let os_release = fs::read_to_string("/etc/os-release")?;
    let codename = os_release.lines().find_map(|line| line.strip_prefix("VERSION_CODENAME=")).unwrap_or("stable");
    let is_debian = os_release.lines().any(|line| line == "ID=debian");
    is_debian
        .then(|| find_mirror(&targets, codename))
        .flatten()
        .map(str::to_owned)
        .context("apt's sources name no Debian mirror; on another distribution, run the test bed in a Debian container")
}

/// Prefers a directory named `debian`, because other vendors' repositories reuse Debian's suite names.
fn find_mirror<'a>(targets: &'a str, codename: &str) -> Option<&'a str> {
    let suites = [codename, "stable", "oldstable", "testing", "unstable", "sid"];
    targets
        .lines()
        .filter_map(|line| line.split_once(" main "))
        .filter(|(suite, _)| suites.contains(suite))
        .min_by_key(|&(suite, address)| (!address.ends_with("/debian/"), suite != codename))
        .map(|(_, address)| address)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mirror_is_neither_the_security_archive_nor_a_vendor() {
        let others = "bookworm-security main http://mirror.example/debian-security/\n\
                      stable main http://vendor.example/apt/\n";
        let targets = format!("{others}bookworm main http://mirror.example/debian/\n");
        assert_eq!(find_mirror(&targets, "bookworm"), Some("http://mirror.example/debian/"));
        assert_eq!(find_mirror("", "bookworm"), None);
    }
}
