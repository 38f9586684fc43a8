//! Takes telnet's commands out of a console's output (RFC 854).

const IAC: u8 = 255;
const DONT: u8 = 254;
const WILL: u8 = 251;
const SB: u8 = 250;
const SE: u8 = 240;

/// A filter for one stream. It never answers: GNS3 does not wait for that, and its WebSocket takes only text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Telnet {
    state: State,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum State {
    #[default]
    Data,
    AfterCr,
    Command,
    Option,
    Subnegotiation,
    SubnegotiationCommand,
}

impl Telnet {
    /// Returns the data in the next piece of the stream. A command may be split between pieces.
    pub fn feed(&mut self, input: &[u8]) -> Vec<u8> {
        input.iter().filter_map(|&byte| self.step(byte)).collect()
    }

    fn step(&mut self, byte: u8) -> Option<u8> {
        let (state, data) = match (self.state, byte) {
            (State::Data | State::AfterCr, IAC) => (State::Command, None),
            (State::Data | State::AfterCr, b'\r') => (State::AfterCr, Some(byte)),
            (State::AfterCr, 0) => (State::Data, None),
            (State::Data | State::AfterCr, _) | (State::Command, IAC) => (State::Data, Some(byte)),
            (State::Command, WILL..=DONT) => (State::Option, None),
            (State::Command, SB) => (State::Subnegotiation, None),
            (State::Command | State::Option, _) | (State::SubnegotiationCommand, SE) => (State::Data, None),
            (State::Subnegotiation, IAC) => (State::SubnegotiationCommand, None),
            (State::Subnegotiation | State::SubnegotiationCommand, _) => (State::Subnegotiation, None),
        };
        self.state = state;
        data
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn telnet_heavy_bytes() -> impl Strategy<Value = Vec<u8>> {
        let byte = prop_oneof![any::<u8>(), SE..=IAC, Just(IAC), Just(b'\r'), Just(0)];
        prop::collection::vec(byte, 0..24)
    }

    #[test]
    fn commands_are_dropped_and_data_is_kept() {
        let input = b"\xff\xfb\x01a\xff\xfa\x1f\x00\xff\xff\xf0\xff\xf0b\xff\xff\xff\xf1\r\0c\r\n\0";
        assert_eq!(Telnet::default().feed(input), b"ab\xff\rc\r\n\0");
    }

    proptest! {
        #[test]
        fn the_result_does_not_depend_on_how_input_is_split(pieces in prop::collection::vec(telnet_heavy_bytes(), 0..12)) {
            let mut telnet = Telnet::default();
            let piecewise: Vec<u8> = pieces.iter().flat_map(|piece| telnet.feed(piece)).collect();
            prop_assert_eq!(piecewise, Telnet::default().feed(&pieces.concat()));
        }

        #[test]
        fn escaped_data_comes_back_whole(data in telnet_heavy_bytes(), option: u8) {
            let escaped = data.iter().flat_map(|&byte| match byte {
                IAC => vec![IAC, IAC],
                b'\r' => vec![b'\r', 0],
                _ => vec![byte, IAC, WILL, option],
            });
            prop_assert_eq!(Telnet::default().feed(&escaped.collect::<Vec<u8>>()), data);
        }
    }
}
