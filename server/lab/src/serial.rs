//! The line settings after a `serial:` console's path.

use crate::settings::whole_number;

const MAX_BAUD: u32 = 12_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SerialLine {
    pub baud: u32,
    pub data_bits: u8,
    pub parity: Parity,
    pub stop_bits: u8,
    pub flow: Flow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Parity {
    None,
    Even,
    Odd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flow {
    None,
    RtsCts,
    XonXoff,
}

impl Default for SerialLine {
    /// What nearly every console port ships with.
    fn default() -> Self {
        Self { baud: 9600, data_bits: 8, parity: Parity::None, stop_bits: 1, flow: Flow::None }
    }
}

impl SerialLine {
    /// The error completes a sentence about the console.
    pub(crate) fn set(&mut self, name: &str, value: &str) -> Result<(), &'static str> {
        match (name, value) {
            ("baud", _) => {
                let baud = whole_number(value).filter(|baud| (50..=MAX_BAUD).contains(baud));
                self.baud = baud.ok_or("has no valid baud; write a number from 50 to 12000000")?;
            }
            ("data_bits", "7") => self.data_bits = 7,
            ("data_bits", "8") => self.data_bits = 8,
            ("data_bits", _) => return Err("has no valid data_bits; write 7 or 8"),
            ("parity", "none") => self.parity = Parity::None,
            ("parity", "even") => self.parity = Parity::Even,
            ("parity", "odd") => self.parity = Parity::Odd,
            ("parity", _) => return Err("has no valid parity; write none, even or odd"),
            ("stop_bits", "1") => self.stop_bits = 1,
            ("stop_bits", "2") => self.stop_bits = 2,
            ("stop_bits", _) => return Err("has no valid stop_bits; write 1 or 2"),
            ("flow", "none") => self.flow = Flow::None,
            ("flow", "rtscts") => self.flow = Flow::RtsCts,
            ("flow", "xonxoff") => self.flow = Flow::XonXoff,
            ("flow", _) => return Err("has no valid flow; write none, rtscts or xonxoff"),
            _ => return Err("has an unknown line setting; use baud, data_bits, parity, stop_bits and flow"),
        }
        Ok(())
    }
}
