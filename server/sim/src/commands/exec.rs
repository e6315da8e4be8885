//! Commands outside configuration mode, other than `show`.

use std::net::Ipv4Addr;

use super::{Command, Confirmable, Reply, set};
use crate::device::{Device, Mode};
use crate::grammar::Values;
use crate::ping::Ping;

pub const USER: &[Command] = &[
    ("disable", |device, _| set(&mut device.mode, Mode::User)),
    ("enable", enable),
    ("exit", |_, _| Reply::LogOut),
    ("logout", |_, _| Reply::LogOut),
    ("ping A.B.C.D", |device, values| ping(device, values.address(0), 5)),
    ("ping A.B.C.D repeat <1-2147483647>", |device, values| ping(device, values.address(0), values.number(1))),
    ("terminal length <0-512>", |device, values| set(&mut device.terminal_length, values.number(0))),
    // Tools send this out of habit; lines are never wrapped anyway.
    ("terminal width <0-512>", |_, _| Reply::Nothing),
];

pub const PRIVILEGED: &[Command] = &[
    ("clear counters", |_, _| Reply::Confirm(Confirmable::ClearCounters)),
    ("configure terminal", configure),
    ("reload", |_, _| Reply::Confirm(Confirmable::Reload)),
    ("write", write),
    ("write memory", write),
];

fn enable(device: &mut Device, _: &Values) -> Reply {
    match device.mode {
        Mode::User if device.running.enable_secret.is_some() => Reply::AskSecret,
        Mode::User => set(&mut device.mode, Mode::Privileged),
        _ => Reply::Nothing,
    }
}

fn configure(device: &mut Device, _: &Values) -> Reply {
    device.mode = Mode::Config;
    Reply::Print("Enter configuration commands, one per line.  End with CNTL/Z.\n".into())
}

fn write(device: &mut Device, _: &Values) -> Reply {
    device.startup = device.running.clone();
    Reply::Print("Building configuration...\n[OK]\n".into())
}

fn ping(device: &Device, target: Ipv4Addr, count: u64) -> Reply {
    let mut own = device.running.interfaces.values().filter_map(|interface| interface.address);
    let is_answered = target.is_loopback() || own.any(|subnet| subnet.address == target);
    Reply::Ping(Ping::new(target, is_answered, count, device.now))
}
