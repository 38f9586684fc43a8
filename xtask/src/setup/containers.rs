//! The programs of the private Docker engine, and the root file systems of its two images.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::debian::{DOCKER, FRR_CONTAINER, RUNC, Tree};
use super::guest::{PING, TRACEROUTE};
use super::write_executable;
use crate::cache::{Cache, FRR_ROOTFS, HOST_ROOTFS};
use crate::command::Run;

/// Each program's tree, its path there, and its name on the engine's `PATH`.
const ENGINE_PROGRAMS: [(Tree, &str, &str); 8] = [
    (DOCKER, "usr/bin/busybox", "busybox"),
    (DOCKER, "usr/bin/containerd", "containerd"),
    (DOCKER, "usr/bin/containerd-shim-runc-v2", "containerd-shim-runc-v2"),
    (DOCKER, "usr/bin/docker", "docker"),
    (DOCKER, "usr/bin/tini-static", "docker-init"),
    (DOCKER, "usr/sbin/docker-proxy", "docker-proxy"),
    (DOCKER, "usr/sbin/dockerd", "dockerd"),
    (RUNC, "usr/sbin/runc", "runc"),
];

/// vtysh aborts unless PAM accepts the user.
const PAM_PERMIT: &str = "auth sufficient pam_permit.so\naccount sufficient pam_permit.so\n";

const HOST_FILES: [(&str, &str); 2] = [
    ("etc/passwd", "root:x:0:0::/root:/bin/sh\nfrr:x:100:100::/run/frr:/bin/false\n"),
    ("etc/group", "root:x:0:\nfrr:x:100:\nfrrvty:x:101:frr\n"),
];

const FRR_FILES: [(&str, &str); 7] = [
    ("usr/local/bin/start-frr", include_str!("../../guest/start-frr")),
    ("usr/local/bin/ping", PING),
    ("usr/local/bin/ping6", PING),
    ("usr/local/bin/traceroute", TRACEROUTE),
    ("usr/local/bin/traceroute6", TRACEROUTE),
    ("etc/pam.d/frr", PAM_PERMIT),
    ("etc/pam.d/other", PAM_PERMIT),
];

const FRR_EXCLUDED_DIRECTORIES: [&str; 5] =
    ["etc/pam.d", "usr/share/doc", "usr/share/locale", "usr/share/man", "usr/lib/x86_64-linux-gnu/gconv"];

/// Returns a text that changes whenever the installed files do.
pub fn recipe() -> String {
    format!("{ENGINE_PROGRAMS:?} {FRR_CONTAINER:?} {HOST_FILES:?} {FRR_FILES:?} {FRR_EXCLUDED_DIRECTORIES:?}")
}

pub fn install(cache: &Cache) -> Result<()> {
    for (tree, path, name) in ENGINE_PROGRAMS {
        let source = tree.root(cache).join(path);
        let _ = fs::remove_file(cache.program(name));
        fs::hard_link(&source, cache.program(name)).with_context(|| format!("cannot link {}", source.display()))?;
    }
    let work_directory = tempfile::tempdir_in(cache.path(""))?;
    let (host_root, frr_root) = (work_directory.path().join("host"), work_directory.path().join("frr"));
    write_executable(&host_root.join("usr/bin/busybox"), &fs::read(cache.program("busybox"))?)?;
    add_base_system(&host_root)?;
    write_archive(&host_root, &cache.image(HOST_ROOTFS))?;

    Command::new("cp").arg("--archive").arg(FRR_CONTAINER.root(cache)).arg(&frr_root).read()?;
    for directory in FRR_EXCLUDED_DIRECTORIES {
        fs::remove_dir_all(frr_root.join(directory)).with_context(|| format!("cannot remove {directory}"))?;
    }
    for (path, content) in FRR_FILES {
        write_executable(&frr_root.join(path), content.as_bytes())?;
    }
    add_base_system(&frr_root)?;
    write_archive(&frr_root, &cache.image(FRR_ROOTFS))
}

/// Adds accounts, standard directories and a link for each BusyBox applet that `root` lacks.
fn add_base_system(root: &Path) -> Result<()> {
    for (path, content) in HOST_FILES {
        write_executable(&root.join(path), content.as_bytes())?;
    }
    for directory in ["root", "run", "tmp", "usr/sbin", "var/tmp"] {
        fs::create_dir_all(root.join(directory))?;
    }
    let applets = Command::new(root.join("usr/bin/busybox")).arg("--list").read()?;
    let applet_links = applets.lines().map(|applet| (format!("usr/bin/{applet}"), "busybox"));
    let directory_links = [("bin", "usr/bin"), ("sbin", "usr/sbin"), ("var/run", "/run")];
    for (path, target) in applet_links.chain(directory_links.map(|(path, target)| (path.to_owned(), target))) {
        if root.join(&path).symlink_metadata().is_err() {
            symlink(target, root.join(path))?;
        }
    }
    Ok(())
}

fn write_archive(root: &Path, archive: &Path) -> Result<()> {
    let mut tar = Command::new("tar");
    tar.current_dir(root).args(["--create", "--owner=0", "--group=0", "--file"]).arg(archive).arg(".").read().map(drop)
}
