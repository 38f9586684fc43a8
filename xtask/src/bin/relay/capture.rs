//! Writes Ethernet frames to a pcap file.

use std::fs::File;
use std::io::{self, Write};
use std::time::{SystemTime, UNIX_EPOCH};

const MAGIC: u32 = 0xa1b2_c3d4;
const FORMAT_2_4: u32 = 0x0004_0002;
const MAX_FRAME_LENGTH: u32 = 65_535;
const ETHERNET: u32 = 1;

/// Unbuffered, because GNS3 streams the file while it grows.
pub struct Capture(File);

impl Capture {
    pub fn create(path: &str) -> io::Result<Self> {
        let mut file = File::create(path)?;
        file.write_all([MAGIC, FORMAT_2_4, 0, 0, MAX_FRAME_LENGTH, ETHERNET].map(u32::to_le_bytes).as_flattened())?;
        Ok(Self(file))
    }

    pub fn record(&mut self, frame: &[u8]) -> io::Result<()> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let length = frame.len() as u32;
        let header = [now.as_secs() as u32, now.subsec_micros(), length, length].map(u32::to_le_bytes);
        self.0.write_all(&[header.as_flattened(), frame].concat())
    }
}
