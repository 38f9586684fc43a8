//! What each control command does.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use crate::VERSION;
use crate::bridge::Bridge;
use crate::capture::Capture;
use crate::endpoint::{Endpoint, Tap, configure_interface};
use crate::filter::Filter;
use crate::protocol::{self, Code, Refusal, number};

#[derive(Default)]
pub struct Relay {
    bridges: HashMap<String, Bridge>,
    /// By the name of the host end. 3.1 asks for a veth pair for each adapter, and gets a TAP as the container's end.
    veth_pairs: HashMap<String, Arc<Tap>>,
}

/// Every server calls a container's new TAP device `tap-gns3-e0`, and the servers of a sandbox share one namespace.
fn make_unique_name(interface: &str) -> String {
    interface.replace("tap-gns3-e", &format!("t{}e", std::process::id()))
}

impl Relay {
    /// Carries out one request line and returns the reply line.
    pub fn answer(&mut self, line: &str) -> String {
        protocol::reply(self.execute(&protocol::words(line)))
    }

    fn execute(&mut self, words: &[&str]) -> Result<&'static str, Refusal> {
        match *words {
            ["hypervisor", "version"] => return Ok(VERSION),
            ["hypervisor", "close"] => {}
            ["hypervisor", "reset" | "stop"] => self.bridges.clear(),
            ["bridge", "create", name] => {
                if self.bridges.contains_key(name) {
                    return Err(Code::CannotCreate.because(format!("bridge '{name}' already exists")));
                }
                self.bridges.insert(name.to_owned(), Bridge::default());
            }
            ["bridge", "delete", name] => drop(self.bridges.remove(name).ok_or_else(|| no_bridge(name))?),
            ["bridge", "add_nio_udp", name, local_port, host, port] => {
                let (local_port, remote) = (number(local_port)?, (host, number(port)?));
                let bridge = self.bridge(name)?;
                bridge
                    .add_endpoint(Endpoint::bind_udp(local_port, remote).map_err(cannot_create)?)
                    .map_err(cannot_create)?;
            }
            ["bridge", "remove_nio_udp", name, local_port, _, _] => {
                self.bridge(name)?.remove_udp_endpoint(number(local_port)?).map_err(cannot_create)?;
            }
            ["bridge", "add_nio_tap", name, interface] => {
                let bridge = self.bridge(name)?;
                bridge
                    .add_endpoint(Endpoint::Tap(Tap::open(&make_unique_name(interface)).map_err(cannot_create)?))
                    .map_err(cannot_create)?;
            }
            ["docker", "set_mac_addr", interface, address] => {
                configure_interface(&make_unique_name(interface), &["address", address]).map_err(cannot_create)?;
            }
            ["docker", "move_to_ns", interface, pid, new_name] => {
                configure_interface(&make_unique_name(interface), &["netns", pid, "name", new_name])
                    .map_err(cannot_create)?;
            }
            ["docker", "create_veth", host_end, container_end] => {
                self.veth_pairs.insert(host_end.to_owned(), Tap::open(container_end).map_err(cannot_create)?);
            }
            ["docker", "delete_veth", host_end] => drop(self.veth_pairs.remove(host_end)),
            ["link", "set", host_end, state @ ("up" | "down")] => {
                self.find_veth_pair(host_end)?.is_connected.store(state == "up", Ordering::Relaxed);
            }
            ["bridge", "add_nio_ethernet", name, host_end] => {
                let endpoint = Endpoint::Tap(self.find_veth_pair(host_end)?);
                self.bridge(name)?.add_endpoint(endpoint).map_err(cannot_create)?;
            }
            ["bridge", "start", name] => {
                self.bridge(name)?.start().map_err(|error| Code::CannotStart.because(error))?
            }
            ["bridge", "stop", name] => self.bridge(name)?.stop(),
            ["bridge", "add_packet_filter", name, label, kind, ref values @ ..] => {
                let bridge = self.bridge(name)?;
                let filter = Filter::parse(kind, values)
                    .map_err(|error| Code::CannotCreate.because(format!("Failed to add filter '{label}': {error}")))?;
                bridge.wire().filters.push(filter);
            }
            ["bridge", "reset_packet_filters", name] => self.bridge(name)?.wire().filters.clear(),
            ["bridge", "start_capture", name, path] => {
                let mut wire = self.bridge(name)?.wire();
                if wire.capture.is_some() {
                    return Err(Code::CannotStart.because(format!("bridge '{name}' is already capturing")));
                }
                wire.capture = Some(Capture::create(path).map_err(|error| Code::File.because(error))?);
            }
            ["bridge", "stop_capture", name] => self.bridge(name)?.wire().capture = None,
            ["hypervisor" | "bridge", ..] => {
                return Err(Code::UnknownCommand.because(format!("the relay cannot do '{}'", words.join(" "))));
            }
            // GNS3 3.1 probes for kernel features, and falls back to UDP on this answer.
            _ => return Err(Code::UnknownModule.because(format!("the relay has no module for '{}'", words.join(" ")))),
        }
        Ok("OK")
    }

    fn find_veth_pair(&self, host_end: &str) -> Result<Arc<Tap>, Refusal> {
        let not_found = || Code::NotFound.because(format!("interface '{host_end}' is not a veth pair of this relay"));
        self.veth_pairs.get(host_end).cloned().ok_or_else(not_found)
    }

    fn bridge(&mut self, name: &str) -> Result<&mut Bridge, Refusal> {
        self.bridges.get_mut(name).ok_or_else(|| no_bridge(name))
    }
}

fn no_bridge(name: &str) -> Refusal {
    Code::NotFound.because(format!("bridge '{name}' does not exist"))
}

fn cannot_create(error: anyhow::Error) -> Refusal {
    Code::CannotCreate.because(format!("{error:#}"))
}
