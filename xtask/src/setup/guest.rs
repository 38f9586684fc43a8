//! The FRR router guest: a kernel, an initramfs and an empty disk for the saved configuration.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::debian::QEMU;
use super::{publish, write_executable};
use crate::cache::{Cache, DISK, INITRD, KERNEL};
use crate::command::Run;

pub const PING: &str = include_str!("../../guest/ping");
pub const TRACEROUTE: &str = include_str!("../../guest/traceroute");

const FILES: [(&str, &str); 8] = [
    ("init", include_str!("../../guest/init")),
    ("usr/local/bin/ping", PING),
    ("usr/local/bin/ping6", PING),
    ("usr/local/bin/traceroute", TRACEROUTE),
    ("usr/local/bin/traceroute6", TRACEROUTE),
    ("etc/passwd", "root:x:0:0::/root:/bin/sh\nfrr:x:100:100::/var/run/frr:/bin/false\n"),
    ("etc/group", "root:x:0:\nfrr:x:100:\nfrrvty:x:101:frr\n"),
    ("etc/pam.d/frr", "auth sufficient /lib/pam_permit.so\naccount sufficient /lib/pam_permit.so\n"),
];

const PROGRAMS: [&str; 5] =
    ["usr/bin/vtysh", "usr/lib/frr/zebra", "usr/lib/frr/staticd", "usr/lib/frr/ospfd", "usr/lib/frr/bgpd"];

/// Files that no program lists as a library: where each is in the Debian tree, and where it goes.
const EXTRAS: [(&str, &str); 4] = [
    ("bin/busybox", "bin/busybox"),
    ("lib/x86_64-linux-gnu/ld-linux-x86-64.so.2", "lib64/ld-linux-x86-64.so.2"),
    ("lib/x86_64-linux-gnu/libgcc_s.so.1", "lib/libgcc_s.so.1"),
    ("lib/x86_64-linux-gnu/security/pam_permit.so", "lib/pam_permit.so"),
];

/// In the order they must be loaded.
const MODULES: [&str; 10] = [
    "drivers/virtio/virtio_ring",
    "drivers/virtio/virtio",
    "drivers/virtio/virtio_pci_modern_dev",
    "drivers/virtio/virtio_pci_legacy_dev",
    "drivers/virtio/virtio_pci",
    "drivers/block/virtio_blk",
    "net/core/failover",
    "drivers/net/net_failover",
    "drivers/net/virtio_net",
    "drivers/firmware/qemu_fw_cfg",
];

/// Returns a text that changes whenever the guest's contents do.
pub fn recipe() -> String {
    format!("{QEMU:?} {FILES:?} {PROGRAMS:?} {EXTRAS:?} {MODULES:?}")
}

pub fn assemble(cache: &Cache) -> Result<()> {
    let tree = QEMU.root(cache);
    let work = tempfile::tempdir()?;
    let release = fs::read_dir(tree.join("lib/modules"))?.next().context("no kernel was unpacked")??.file_name();
    let release = release.to_string_lossy();

    let root = work.path().join("root");
    fill_root(cache, &root, &tree.join(format!("lib/modules/{release}/kernel")))?;
    // Not compressed: under emulation, unpacking costs more than copying.
    Command::new("sh")
        .current_dir(&root)
        .args(["-c", "find . | bin/busybox cpio -o -H newc -R 0:0 >../initrd"])
        .read()?;

    publish(&cache.image(KERNEL), &fs::read(tree.join(format!("boot/vmlinuz-{release}")))?)?;
    publish(&cache.image(INITRD), &fs::read(work.path().join("initrd"))?)?;
    publish(&cache.image(DISK), &empty_disk(cache, work.path())?)
}

fn fill_root(cache: &Cache, root: &Path, modules: &Path) -> Result<()> {
    let tree = QEMU.root(cache);
    let copy = |from: &Path, to: &str| {
        let content = fs::read(from).with_context(|| format!("cannot read {}", from.display()))?;
        write_executable(&root.join(to), &content)
    };
    for (path, content) in FILES {
        write_executable(&root.join(path), content.as_bytes())?;
    }
    for program in PROGRAMS {
        copy(&tree.join(program), program)?;
        for (name, path) in libraries(cache, &tree.join(program))? {
            copy(&path, &format!("lib/{name}"))?;
        }
    }
    for (from, to) in EXTRAS {
        copy(&tree.join(from), to)?;
    }
    for (position, module) in MODULES.iter().enumerate() {
        copy(&modules.join(format!("{module}.ko")), &format!("modules/{position:02}.ko"))?;
    }
    Ok(())
}

/// Returns the name and path of each library that `program` loads.
fn libraries(cache: &Cache, program: &Path) -> Result<Vec<(String, PathBuf)>> {
    let listing = QEMU.loader(cache)?.arg("--list").arg(program).read()?;
    let parse = |line: &str| {
        let (name, rest) = line.trim().split_once(" => ")?;
        let (path, _address) = rest.rsplit_once(" (")?;
        (!name.contains('/')).then(|| (name.to_owned(), PathBuf::from(path)))
    };
    Ok(listing.lines().filter_map(parse).collect())
}

fn empty_disk(cache: &Cache, work: &Path) -> Result<Vec<u8>> {
    let tree = QEMU.root(cache);
    QEMU.loader(cache)?
        .current_dir(work)
        .env("MKE2FS_CONFIG", tree.join("etc/mke2fs.conf"))
        .arg(tree.join("sbin/mke2fs"))
        .args(["-q", "-t", "ext4", "-E", "lazy_itable_init=0", "disk.raw", "8M"])
        .read()?;
    Command::new(cache.program("qemu-img"))
        .current_dir(work)
        .args(["convert", "-O", "qcow2", "disk.raw", DISK])
        .read()?;
    Ok(fs::read(work.join(DISK))?)
}
