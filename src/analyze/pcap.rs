//! Capture files, and the pcap stream that a server sends.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use serde::Serialize;
use strum::{Display, EnumString, VariantNames};

use super::{Error, Result};

const MICROSECONDS: u32 = 0xa1b2_c3d4;
const NANOSECONDS: u32 = 0xa1b2_3c4d;
const PCAPNG: u32 = 0x0a0d_0d0a;
const GZIP: [u8; 2] = [0x1f, 0x8b];
pub(super) const LONGEST_PACKET: u32 = 262_144;

/// The link-layer header type of a capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum LinkType {
    Ethernet = 1,
    Ppp = 50,
    Atm = 100,
    Hdlc = 104,
    FrameRelay = 107,
}

impl LinkType {
    /// Detects the encapsulation of a serial link from the address bytes at the start of `frame`.
    pub(super) fn of_serial(frame: &[u8]) -> Option<Self> {
        match frame {
            [0xff, 0x03, ..] => Some(Self::Ppp),
            [0x0f | 0x8f, 0x00, ..] => Some(Self::Hdlc),
            [first, second, ..] if first & 1 == 0 && second & 1 == 1 => Some(Self::FrameRelay),
            _ => None,
        }
    }

    pub(super) fn gns3_name(self) -> &'static str {
        match self {
            Self::Ethernet => "DLT_EN10MB",
            Self::Ppp => "DLT_PPP_SERIAL",
            Self::Atm => "DLT_ATM_RFC1483",
            Self::Hdlc => "DLT_C_HDLC",
            Self::FrameRelay => "DLT_FRELAY",
        }
    }

    /// The start of a pcap file.
    pub(super) fn header(self) -> Vec<u8> {
        let version = 2 | 4 << 16;
        [MICROSECONDS, version, 0, 0, LONGEST_PACKET, self as u32].map(u32::to_le_bytes).concat()
    }
}

/// An open file with a capture magic number. The check is needed because tshark accepts almost any text file.
#[derive(Debug)]
pub struct CaptureFile {
    path: PathBuf,
    file: File,
}

impl CaptureFile {
    pub fn open(path: &Path) -> Result<Self> {
        Self::new(path, File::open(path).map_err(unreadable(path))?)
    }

    /// Takes a file that is open already. `path` is for messages.
    pub fn new(path: &Path, file: File) -> Result<Self> {
        let capture = Self { path: path.to_owned(), file };
        let start = capture.start()?;
        let is = |magic: u32| start == magic.to_le_bytes() || start == magic.to_be_bytes();
        match start[..] {
            [] => Err(Error::Empty),
            _ if [MICROSECONDS, NANOSECONDS, PCAPNG].into_iter().any(is) || start.starts_with(&GZIP) => Ok(capture),
            _ => Err(capture.is_no_capture()),
        }
    }

    pub(super) fn empty() -> Result<Self> {
        let mut file = tempfile::tempfile().map_err(Error::Write)?;
        file.write_all(&LinkType::Ethernet.header()).map_err(Error::Write)?;
        Ok(Self::temporary(file))
    }

    pub(super) fn temporary(file: File) -> Self {
        Self { path: "a temporary file".into(), file }
    }

    pub(super) fn unpacked(&self) -> Result<Box<dyn Read + Send>> {
        let is_packed = self.start()?.starts_with(&GZIP);
        let file = self.reopen()?;
        Ok(if is_packed { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) })
    }

    pub(super) fn is_no_capture(&self) -> Error {
        Error::NotCapture(self.path.clone())
    }

    fn start(&self) -> Result<Vec<u8>> {
        let mut start = Vec::new();
        self.reopen()?.take(4).read_to_end(&mut start).map_err(unreadable(&self.path))?;
        Ok(start)
    }

    pub(super) fn reopen(&self) -> Result<File> {
        let mut file = self.file.try_clone().map_err(unreadable(&self.path))?;
        file.rewind().map_err(unreadable(&self.path))?;
        Ok(file)
    }
}

fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Read { path: path.to_owned(), source }
}
