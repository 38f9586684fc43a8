//! Cuts the pcap stream that a server sends into packets.

use pcap_parser::{parse_pcap_frame, parse_pcap_frame_be, parse_pcap_header};

use super::pcap::LONGEST_PACKET;
use super::{Error, Result};

#[derive(Default)]
pub struct Splitter {
    unread: Vec<u8>,
    /// Known once the file's header has come.
    is_big_endian: Option<bool>,
}

/// A packet with its header.
pub struct Record {
    /// Seconds, microseconds, the length kept and the length on the wire.
    header: [u32; 4],
    pub frame: Vec<u8>,
}

impl Splitter {
    /// Appends `bytes` to the buffer and returns the packets that are now complete.
    pub fn push(&mut self, bytes: &[u8]) -> Result<Vec<Record>> {
        self.unread.extend_from_slice(bytes);
        let (mut rest, mut records) = (&self.unread[..], Vec::new());
        if self.is_big_endian.is_none() {
            match parse_pcap_header(rest) {
                Ok((packets, header)) if !header.is_nanosecond_precision() => {
                    (self.is_big_endian, rest) = (Some(header.is_bigendian()), packets);
                }
                Err(error) if error.is_incomplete() => return Ok(records),
                _ => return Err(Error::BadStream),
            }
        }
        let parse = if self.is_big_endian == Some(true) { parse_pcap_frame_be } else { parse_pcap_frame };
        while let Ok((next, packet)) = parse(rest) {
            let header = [packet.ts_sec, packet.ts_usec, packet.caplen, packet.origlen];
            records.push(Record { header, frame: packet.data.to_vec() });
            rest = next;
        }
        if rest.len() > 2 * LONGEST_PACKET as usize {
            return Err(Error::BadStream);
        }
        self.unread = rest.to_vec();
        Ok(records)
    }
}

impl Record {
    pub fn time(&self) -> f64 {
        f64::from(self.header[0]) + f64::from(self.header[1]) / 1e6
    }

    pub fn write_to(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.header.map(u32::to_le_bytes).as_flattened());
        bytes.extend(&self.frame);
    }
}
