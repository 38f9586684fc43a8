//! The few packages that are installed on the machine itself.

use std::env::consts::{ARCH, OS};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::command::{Run, find_on_path};

/// A program on `PATH`, and the Debian package that provides it.
pub type Requirement = (&'static str, &'static str);

pub const FOR_SERVERS: &[Requirement] = &[("cc", "gcc"), ("python3", "python3")];
pub const FOR_TESTS: &[Requirement] = &[("openssl", "openssl"), ("tcpdump", "tcpdump"), ("tshark", "tshark")];

pub fn install_packages(requirements: &[Requirement]) -> Result<()> {
    ensure!(
        (OS, ARCH) == ("linux", "x86_64") && find_on_path("apt-get").is_some(),
        "the test bed needs Debian on x86-64, as it takes QEMU, Dynamips, VPCS and FRR from Debian's packages; \
         on this machine, run it in a Debian container or virtual machine"
    );
    let missing = find_missing_packages(requirements);
    if missing.is_empty() {
        return Ok(());
    }
    let names = missing.join(" ");
    eprintln!("Installing {names}");
    apt_get_as_root()
        .arg("update")
        .read()
        .and_then(|_| apt_get_as_root().args(["install", "--yes", "--no-install-recommends"]).args(missing).read())
        .with_context(|| format!("packages are missing; run `apt-get install {names}` as root, then try again"))?;
    Ok(())
}

fn find_missing_packages(requirements: &[Requirement]) -> Vec<&'static str> {
    let mut missing: Vec<_> = requirements
        .iter()
        .filter(|(program, _)| find_on_path(program).is_none())
        .map(|&(_, package)| package)
        .collect();
    if Command::new("python3").args(["-c", "import ensurepip"]).read().is_err() {
        missing.push("python3-venv");
    }
    missing
}

fn apt_get_as_root() -> Command {
    let mut command = Command::new(if rustix::process::geteuid().is_root() { "env" } else { "sudo" });
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get"]);
    command
}
