//! The server's side of Telnet: one greeting, and deafness to every command.

const IAC: u8 = 255;
const DONT: u8 = 254;
const DO: u8 = 253;
const WILL: u8 = 251;
const SB: u8 = 250;
const SE: u8 = 240;
const BINARY: u8 = 0;
const ECHO: u8 = 1;
const SGA: u8 = 3;

pub const GREETING: &[u8] = &[IAC, WILL, ECHO, IAC, WILL, SGA, IAC, WILL, BINARY, IAC, DO, BINARY];

/// Tells data from Telnet commands. Output needs no filter: the router never prints an IAC.
#[derive(Clone, Copy, Default)]
pub enum TelnetFilter {
    #[default]
    Data,
    Command,
    Option,
    Subnegotiation,
    SubnegotiationCommand,
}

impl TelnetFilter {
    pub fn is_data(&mut self, byte: u8) -> bool {
        let (next, is_data) = match (*self, byte) {
            (Self::Data, IAC) => (Self::Command, false),
            (Self::Data, _) | (Self::Command, IAC) => (Self::Data, true),
            (Self::Command, WILL..=DONT) => (Self::Option, false),
            (Self::Command, SB) => (Self::Subnegotiation, false),
            (Self::Command | Self::Option, _) | (Self::SubnegotiationCommand, SE) => (Self::Data, false),
            (Self::Subnegotiation, IAC) => (Self::SubnegotiationCommand, false),
            (Self::Subnegotiation | Self::SubnegotiationCommand, _) => (Self::Subnegotiation, false),
        };
        *self = next;
        is_data
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_data_passes() {
        let mut filter = TelnetFilter::default();
        let mut bytes = b"a\xff\xfb\x1fb\xff\xfa\x1f\0P\xff\xff\x18\xff\xf0c\xff\xf1d\xff\xff".to_vec();
        bytes.retain(|&byte| filter.is_data(byte));
        assert_eq!(bytes, b"abcd\xff");
    }
}
