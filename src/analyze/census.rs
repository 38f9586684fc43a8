//! Counts the packets and speakers of one protocol.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::{Names, Pack, ProtocolSeen, Speaker};

const COUNTED: usize = 1024;
const LISTED: usize = 16;

pub struct ProtocolStats<'a> {
    pub pack: &'a Pack,
    pub packets: u64,
    speakers: HashMap<String, u64>,
}

impl<'a> ProtocolStats<'a> {
    pub fn new(pack: &'a Pack) -> Self {
        Self { pack, packets: 0, speakers: HashMap::new() }
    }

    pub fn count(&mut self, speaker: &str) {
        self.packets += 1;
        if let Some(packets) = self.speakers.get_mut(speaker) {
            *packets += 1;
        } else if !speaker.is_empty() && self.speakers.len() < COUNTED {
            self.speakers.insert(speaker.to_owned(), 1);
        }
    }

    pub fn report(&self, names: &Names) -> Option<ProtocolSeen> {
        let mut busiest: Vec<_> = self.speakers.iter().collect();
        busiest.sort_by_key(|(address, packets)| (Reverse(**packets), *address));
        let speakers: Vec<Speaker> = busiest.iter().take(LISTED).map(|(address, _)| names.speaker(address)).collect();
        let more_speakers = busiest.len() > LISTED;
        (self.packets > 0).then(|| ProtocolSeen {
            name: self.pack.name.clone(),
            packets: self.packets,
            speakers,
            more_speakers,
        })
    }
}
