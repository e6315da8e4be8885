//! The client's half of Telnet: it strips commands, answers offers and never starts a negotiation.
//!
//! Many terminal servers pass on what they do not understand, so any byte that we volunteered could reach the device as
//! a key. For the same reason an offer is answered only when it changes an option's state.

use std::borrow::Cow;

use crate::text::Size;

const IAC: u8 = 0xff;
const DONT: u8 = 0xfe;
const DO: u8 = 0xfd;
const WONT: u8 = 0xfc;
const WILL: u8 = 0xfb;
const SB: u8 = 0xfa;
const SE: u8 = 0xf0;

const BINARY: u8 = 0;
const ECHO: u8 = 1;
const SGA: u8 = 3;
const WINDOW_SIZE: u8 = 31;

/// A subnegotiation this long was a stray byte pair, and must not swallow the console.
const MAX_SUBNEGOTIATION: usize = 256;

#[derive(Clone, Copy, Default)]
enum TelnetState {
    #[default]
    Data,
    Command,
    Option(u8),
    Sub(usize),
    SubCommand(usize),
}

/// The options that one side has asked for, one bit each.
#[derive(Default)]
struct Options([u64; 4]);

impl Options {
    fn has(&self, option: u8) -> bool {
        self.0[usize::from(option / 64)] >> (option % 64) & 1 == 1
    }

    /// Returns whether that was a change.
    fn set(&mut self, option: u8, on: bool) -> bool {
        let changed = self.has(option) != on;
        self.0[usize::from(option / 64)] ^= u64::from(changed) << (option % 64);
        changed
    }
}

#[derive(Default)]
pub struct Telnet {
    state: TelnetState,
    spoken: bool,
    theirs: Options,
    ours: Options,
    /// Set once a person has given the console a size. Until then the device keeps its own idea of one.
    size: Option<Size>,
    has_agreed_to_size: bool,
}

/// The command that stands for a BREAK on the line.
pub const BREAK: [u8; 2] = [IAC, 243];

impl Telnet {
    /// Returns the data in `input`, and adds any answers to `replies`.
    pub fn decode<'a>(&mut self, input: &'a [u8], replies: &mut Vec<u8>) -> Cow<'a, [u8]> {
        if matches!(self.state, TelnetState::Data) && memchr::memchr(IAC, input).is_none() {
            return Cow::Borrowed(input);
        }
        let mut data = Vec::with_capacity(input.len());
        for &byte in input {
            self.state = match (self.state, byte) {
                (TelnetState::Data, IAC) => TelnetState::Command,
                (TelnetState::Data, _) | (TelnetState::Command, IAC) => {
                    data.push(byte);
                    TelnetState::Data
                }
                (TelnetState::Command, WILL..=DONT) => TelnetState::Option(byte),
                (TelnetState::Command, SB) => TelnetState::Sub(0),
                (TelnetState::Command, SE..) => TelnetState::Data,
                // Line noise from a server that does not escape it.
                (TelnetState::Command, _) => {
                    data.extend([IAC, byte]);
                    TelnetState::Data
                }
                (TelnetState::Option(verb), option) => {
                    self.answer(verb, option, replies);
                    TelnetState::Data
                }
                (TelnetState::SubCommand(_), SE) | (TelnetState::Sub(MAX_SUBNEGOTIATION..), _) => TelnetState::Data,
                (TelnetState::Sub(length), IAC) => TelnetState::SubCommand(length + 1),
                (TelnetState::Sub(length) | TelnetState::SubCommand(length), _) => TelnetState::Sub(length + 1),
            };
        }
        Cow::Owned(data)
    }

    pub fn tells_size(&self) -> bool {
        self.has_agreed_to_size
    }

    /// Tells the server, if it has asked to be told. Returns whether it has.
    pub fn resize(&mut self, size: Size, out: &mut Vec<u8>) -> bool {
        self.size = Some(size);
        if !self.ours.has(WINDOW_SIZE) {
            return false;
        }
        if !std::mem::replace(&mut self.has_agreed_to_size, true) {
            out.extend([IAC, WILL, WINDOW_SIZE]);
        }
        // A byte that is IAC would have to be doubled, and not every server undoes that here.
        let side = |length: u16| (length - u16::from(length as u8 == IAC)).to_be_bytes();
        out.extend([[IAC, SB, WINDOW_SIZE].as_slice(), &side(size.columns), &side(size.rows), &[IAC, SE]].concat());
        true
    }

    fn answer(&mut self, verb: u8, option: u8, replies: &mut Vec<u8>) {
        self.spoken = true;
        if let (DO | DONT, WINDOW_SIZE, Some(size)) = (verb, option, self.size) {
            let is_change = self.ours.set(option, verb == DO);
            if is_change && !self.resize(size, replies) && std::mem::take(&mut self.has_agreed_to_size) {
                replies.extend([IAC, WONT, option]);
            }
            return;
        }
        let on = matches!(verb, WILL | DO);
        let (options, accepted, yes, no) = match verb {
            WILL | WONT => (&mut self.theirs, matches!(option, BINARY | ECHO | SGA), DO, DONT),
            _ => (&mut self.ours, matches!(option, BINARY | SGA), WILL, WONT),
        };
        if options.set(option, on) && (on || accepted) {
            replies.extend([IAC, if on && accepted { yes } else { no }, option]);
        }
    }

    /// Adds `keys` to `out` as Telnet carries them.
    pub fn encode(&self, keys: &[u8], out: &mut Vec<u8>) {
        let pads_cr = self.spoken && !self.ours.has(BINARY);
        for (index, &key) in keys.iter().enumerate() {
            out.push(key);
            match key {
                IAC => out.push(IAC),
                b'\r' if pads_cr && keys.get(index + 1) != Some(&b'\n') => out.push(0),
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{pieces, seeded};

    fn decode(reads: &[&[u8]]) -> (Vec<u8>, Vec<u8>) {
        let mut telnet = Telnet::default();
        let mut data = Vec::new();
        let mut replies = Vec::new();
        for read in reads {
            data.extend(telnet.decode(read, &mut replies).iter());
        }
        (data, replies)
    }

    #[test]
    fn only_changes_are_answered() {
        let offers = [IAC, WILL, ECHO, IAC, DO, ECHO, IAC, DO, 31, IAC, WONT, 5];
        let (_, replies) = decode(&[&offers, &offers, &[IAC, WONT, ECHO, IAC, DONT, 31]]);
        assert_eq!(replies, [IAC, DO, ECHO, IAC, WONT, ECHO, IAC, WONT, 31, IAC, DONT, ECHO]);
    }

    #[test]
    fn a_size_goes_only_to_a_server_that_has_asked_for_it() {
        let (mut telnet, mut sent) = (Telnet::default(), Vec::new());
        let told = |columns: u16, rows| [&[IAC, SB, 31][..], &columns.to_be_bytes(), &[0, rows, IAC, SE]].concat();
        telnet.resize(Size { columns: 121, rows: 37 }, &mut sent);
        assert_eq!(sent, []);
        telnet.decode(&[IAC, DO, 31, IAC, DO, 31], &mut sent);
        telnet.resize(Size::USUAL, &mut sent);
        telnet.decode(&[IAC, DONT, 31], &mut sent);
        telnet.resize(Size::SMALLEST, &mut sent);
        assert_eq!(sent, [vec![IAC, WILL, 31], told(121, 37), told(510, 24), vec![IAC, WONT, 31]].concat());

        let (mut asked_early, mut sent) = (Telnet::default(), Vec::new());
        asked_early.decode(&[IAC, DO, 31], &mut sent);
        asked_early.resize(Size { columns: 80, rows: 25 }, &mut sent);
        assert_eq!(sent, [vec![IAC, WONT, 31, IAC, WILL, 31], told(80, 25)].concat());
    }

    #[test]
    fn a_stray_iac_loses_no_text() {
        assert_eq!(decode(&[b"a\xffR1#"]).0, b"a\xffR1#");
        let unclosed = [&[IAC, SB][..], &[b'x'; 300], b"R1#"].concat();
        assert!(decode(&[&unclosed]).0.ends_with(b"xR1#"));
    }

    #[test]
    fn enter_is_padded_only_without_binary() {
        let enter_after = |greeting: &[u8]| {
            let mut telnet = Telnet::default();
            let mut out = Vec::new();
            telnet.decode(greeting, &mut Vec::new());
            telnet.encode(b"\xff\r", &mut out);
            out
        };
        assert_eq!(enter_after(b""), b"\xff\xff\r");
        assert_eq!(enter_after(&[IAC, WILL, SGA]), b"\xff\xff\r\0");
        assert_eq!(enter_after(&[IAC, DO, BINARY]), b"\xff\xff\r");
    }

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn splitting_changes_nothing(
            bytes in prop::collection::vec(prop_oneof![Just(IAC), SE.., 0u8..4, any::<u8>()], 0..400),
            cuts in prop::collection::vec(1usize..9, 1..20),
        ) {
            prop_assert_eq!(decode(&pieces(&bytes, &cuts)), decode(&[&bytes]));
        }
    }
}
