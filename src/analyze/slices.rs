//! Splits a capture into files, each read by a separate tshark process, because tshark's memory grows per packet.
//!
//! tshark's `-M` option should bound memory too, but in 4.0 it leaks 9 MB per reset.

use std::io::{BufWriter, Write};

use pcap_parser::traits::PcapReaderIterator;
use pcap_parser::{Block, PcapBlockOwned, PcapError};

use super::{CaptureFile, Error, Result};

/// tshark takes as long to start as to read 10,000 packets.
pub const PACKETS: usize = 1 << 17;
const BYTES: usize = 64 << 20;
/// Room for the longest packet, with its comments.
const BUFFER: usize = 1 << 20;

pub struct Slices {
    blocks: Box<dyn PcapReaderIterator + Send>,
    packets_each: usize,
    /// What every slice begins with: the file's header, and in pcapng the interfaces so far.
    preamble: Vec<u8>,
    packets: u64,
    pub is_cut_short: bool,
}

impl Slices {
    pub fn of(file: &CaptureFile, packets_each: usize) -> Result<Self> {
        let blocks = pcap_parser::create_reader(BUFFER, file.unpacked()?).map_err(|_| file.is_no_capture())?;
        Ok(Self { blocks, packets_each, preamble: Vec::new(), packets: 0, is_cut_short: false })
    }

    /// Returns the next packets as a capture, or `None` after the last.
    pub fn next(&mut self) -> Result<Option<CaptureFile>> {
        let mut slice = BufWriter::new(tempfile::tempfile().map_err(Error::Write)?);
        slice.write_all(&self.preamble).map_err(Error::Write)?;
        let (mut packets, mut bytes) = (0, 0);
        while packets < self.packets_each && bytes < BYTES {
            let Some((length, role)) = self.next_block()? else { break };
            let block = &self.blocks.data()[..length];
            slice.write_all(block).map_err(Error::Write)?;
            match role {
                Role::Header => self.preamble = block.to_vec(),
                Role::Interface => self.preamble.extend(block),
                Role::Packet => (packets, bytes, self.packets) = (packets + 1, bytes + length, self.packets + 1),
                Role::Other => {}
            }
            self.blocks.consume(length);
        }
        let slice = slice.into_inner().map_err(|error| Error::Write(error.into_error()))?;
        Ok((packets > 0).then(|| CaptureFile::temporary(slice)))
    }

    fn next_block(&mut self) -> Result<Option<(usize, Role)>> {
        let damaged = Error::Damaged { after: self.packets };
        loop {
            match self.blocks.next() {
                Ok((length, block)) => return Ok(Some((length, Role::of(&block)))),
                Err(PcapError::Eof) => return Ok(None),
                Err(PcapError::UnexpectedEof) => break,
                Err(PcapError::Incomplete(_)) => {}
                Err(_) => return Err(damaged),
            }
            // For example, a truncated compressed file.
            if self.blocks.refill().is_err() {
                break;
            }
        }
        self.is_cut_short = true;
        Ok(None)
    }
}

enum Role {
    Header,
    Interface,
    Packet,
    Other,
}

impl Role {
    fn of(block: &PcapBlockOwned) -> Self {
        use PcapBlockOwned::{Legacy, LegacyHeader, NG};
        match block {
            LegacyHeader(_) | NG(Block::SectionHeader(_)) => Self::Header,
            NG(Block::InterfaceDescription(_)) => Self::Interface,
            Legacy(_) | NG(Block::EnhancedPacket(_) | Block::SimplePacket(_)) => Self::Packet,
            NG(_) => Self::Other,
        }
    }
}
