//! The images and the template that the bed puts on a server.

use std::fs;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Api, Version};
use crate::cache::{Cache, DISK, INITRD, KERNEL};

/// Passes for a Cisco IOS image of any Dynamips platform until the node is started.
pub const STUB_IOS_IMAGE: &str = "stub-ios.image";
/// Passes for an IOU image until the node is started.
pub const STUB_IOU_IMAGE: &str = "stub-iou.bin";

/// The Docker image of the `FRR container` template.
pub const FRR_IMAGE: &str = "labctl-frr:test";
/// The Docker image of the `Linux container` template.
pub const HOST_IMAGE: &str = "labctl-host:test";

/// Skips work that is slow under emulation and of no use in a lab.
const KERNEL_COMMAND_LINE: &str =
    "console=ttyS0 quiet loglevel=1 nokaslr mitigations=off cryptomgr.notests no_timer_check tsc=reliable";

/// An empty `romfile` leaves out each adapter's network boot ROM.
const QEMU_OPTIONS: &str =
    "-nographic -vga none -global virtio-net-pci.romfile= -fw_cfg name=opt/hostname,string=%vm-name%";

/// Returns the `FRR` template as it is sent to every server.
pub fn frr_template() -> Result<Value> {
    Ok(json!({
        "name": "FRR",
        "template_type": "qemu",
        "compute_id": "local",
        "category": "router",
        "symbol": ":/symbols/classic/router.svg",
        "platform": "x86_64",
        "qemu_path": Cache::locate()?.program("qemu-system-x86_64").to_string_lossy(),
        "ram": 192,
        "adapters": 4,
        "adapter_type": "virtio-net-pci",
        "port_name_format": "eth{0}",
        "console_type": "telnet",
        "linked_clone": true,
        "hda_disk_image": DISK,
        "hda_disk_interface": "virtio",
        "kernel_image": KERNEL,
        "initrd": INITRD,
        "kernel_command_line": KERNEL_COMMAND_LINE,
        "options": QEMU_OPTIONS,
    }))
}

pub fn install_frr(api: &Api, version: Version, cache: &Cache) -> Result<()> {
    for name in [KERNEL, INITRD, DISK] {
        let image = fs::read(cache.image(name)).with_context(|| format!("no {name}; run `cargo xtask setup`"))?;
        upload(api, version, "qemu", name, &image)?;
    }
    api.post("/templates", &frr_template()?)?;
    Ok(())
}

pub fn install_container_templates(api: &Api) -> Result<()> {
    for (name, image, adapters, volumes) in
        [("FRR container", FRR_IMAGE, 4, &["/etc/frr"][..]), ("Linux container", HOST_IMAGE, 1, &[])]
    {
        let template = json!({
            "name": name,
            "template_type": "docker",
            "compute_id": "local",
            "image": image,
            "adapters": adapters,
            "console_type": "telnet",
            "extra_volumes": volumes,
        });
        api.post("/templates", &template)?;
    }
    Ok(())
}

/// GNS3 looks only at the ELF header: big-endian is IOS, little-endian is IOU.
pub fn install_stubs(api: &Api, version: Version) -> Result<()> {
    for (emulator, name, header) in
        [("dynamips", STUB_IOS_IMAGE, b"\x7fELF\x01\x02\x01"), ("iou", STUB_IOU_IMAGE, b"\x7fELF\x01\x01\x01")]
    {
        upload(api, version, emulator, name, &[&header[..], &[0; 1024]].concat())?;
    }
    Ok(())
}

fn upload(api: &Api, version: Version, emulator: &str, name: &str, image: &[u8]) -> Result<()> {
    let path = match version {
        Version::V2_2 => format!("/computes/local/{emulator}/images/{name}"),
        Version::V3_0 | Version::V3_1 => format!("/images/upload/{name}"),
    };
    api.post_bytes(&path, image)
}
