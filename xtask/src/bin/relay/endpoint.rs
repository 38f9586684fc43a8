//! One side of a bridge: a UDP tunnel or a TAP device.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::os::fd::{AsFd, BorrowedFd};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use tun_rs::{DeviceBuilder, Layer, SyncDevice};
use xtask::command::Run;

pub enum Endpoint {
    Udp { socket: UdpSocket, remote: SocketAddr },
    Tap(Arc<Tap>),
}

pub struct Tap {
    device: SyncDevice,
    /// While false, frames are dropped in both directions.
    pub is_connected: AtomicBool,
}

impl Tap {
    /// Creates the TAP device `name`, or attaches to a persistent one.
    pub fn open(name: &str) -> Result<Arc<Self>> {
        let device = DeviceBuilder::new().name(name).layer(Layer::L2).build_sync()?;
        Ok(Arc::new(Self { device, is_connected: AtomicBool::new(true) }))
    }
}

impl Endpoint {
    pub fn bind_udp(local_port: u16, remote: (&str, u16)) -> Result<Self> {
        let remote = remote.to_socket_addrs()?.find(SocketAddr::is_ipv4).context("the peer has no IPv4 address")?;
        Ok(Self::Udp { socket: UdpSocket::bind((Ipv4Addr::LOCALHOST, local_port))?, remote })
    }

    pub fn is_connected(&self) -> bool {
        match self {
            Self::Udp { .. } => true,
            Self::Tap(tap) => tap.is_connected.load(Ordering::Relaxed),
        }
    }

    pub fn receive_frame(&self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Udp { socket, .. } => socket.recv(buffer),
            Self::Tap(tap) => tap.device.recv(buffer),
        }
    }

    pub fn send_frame(&self, frame: &[u8]) -> io::Result<usize> {
        match self {
            Self::Udp { socket, remote } => socket.send_to(frame, remote),
            Self::Tap(tap) => tap.device.send(frame),
        }
    }
}

impl AsFd for Endpoint {
    fn as_fd(&self) -> BorrowedFd<'_> {
        match self {
            Self::Udp { socket, .. } => socket.as_fd(),
            Self::Tap(tap) => tap.device.as_fd(),
        }
    }
}

/// Runs `ip link set INTERFACE ARGS`.
pub fn configure_interface(interface: &str, args: &[&str]) -> Result<()> {
    Command::new("ip").args(["link", "set", interface]).args(args).read().map(drop)
}
