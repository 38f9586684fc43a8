//! What a server is told: its configuration file, certificate and command line.

use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;

use super::ports::PortBlock;
use super::{Options, Version, sandbox};
use crate::cache::Cache;
use crate::command::{Run, find_on_path};

pub const USER: &str = "admin";
pub const PASSWORD: &str = "testbed-password";

const CONFIG_FILE: &str = "config/gns3_server.conf";

/// Returns the command that runs the server with nothing of the caller's environment but `PATH`.
pub fn server_command(cache: &Cache, version: Version, data: &Path, options: &Options) -> Result<Command> {
    let mut command = Command::new(cache.venv(version).join("bin/gns3server"));
    command.arg("--config").arg(data.join(CONFIG_FILE));
    command.env("PATH", cache.search_path()?);
    command.envs(sandbox::is_active().then_some((sandbox::MARKER_VARIABLE, "1")));
    let libraries = options.alias.map(|_| cache.alias_library()).into_iter().chain([cache.confinement_library()]);
    command.env("LANG", "C.UTF-8").env("LD_PRELOAD", env::join_paths(libraries)?);
    command.envs(["HOME", "TMPDIR", "XDG_RUNTIME_DIR"].map(|name| (name, data)));
    Ok(command)
}

/// Writes one file for all versions: each ignores the keys of the others.
pub fn write_config(cache: &Cache, data: &Path, ports: &PortBlock, options: &Options) -> Result<()> {
    let ubridge = find_on_path("ubridge").unwrap_or_else(|| cache.program("ubridge"));
    let (first, last) = ports.for_nodes().into_inner();
    let tls = if options.tls { tls_settings(data)? } else { String::new() };
    let config = format!(
        "[Server]
host = {host}
port = {port}
console_start_port_range = {first}
console_end_port_range = {last}
udp_start_port_range = {first}
udp_end_port_range = {last}
marker_listen_port = 0
ubridge_path = {ubridge}
enable_kernel_datapath = False
report_errors = False
skills_auto_update = False
auto_discover_images = False
auth = {auth}
user = {USER}
password = {PASSWORD}
compute_username = {USER}
compute_password = {PASSWORD}
{tls}
[Controller]
default_admin_username = {USER}
default_admin_password = {PASSWORD}

[Qemu]
enable_kvm = False
require_kvm = False
enable_hardware_acceleration = False
require_hardware_acceleration = False

[WebWireshark]
enabled = False
",
        host = options.alias.unwrap_or(Ipv4Addr::LOCALHOST),
        port = ports.api,
        ubridge = ubridge.display(),
        auth = options.basic_auth,
    );
    fs::create_dir_all(data.join("config"))?;
    Ok(fs::write(data.join(CONFIG_FILE), config)?)
}

pub fn certificate(data: &Path) -> PathBuf {
    data.join("certificate.pem")
}

/// Makes a self-signed certificate and returns the settings that use it.
fn tls_settings(data: &Path) -> Result<String> {
    let (certificate, key) = (certificate(data), data.join("key.pem"));
    Command::new("openssl")
        .args(["req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"])
        .args(["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"])
        // rustls refuses a server whose own certificate is a CA, which is openssl's default.
        .args(["-addext", "basicConstraints=critical,CA:FALSE", "-out"])
        .arg(&certificate)
        .arg("-keyout")
        .arg(&key)
        .read()?;
    Ok(format!(
        "protocol = https\nssl = True\nenable_ssl = True\ncertfile = {}\ncertkey = {}\n",
        certificate.display(),
        key.display()
    ))
}
