//! The `show` commands.

use super::{Command, Reply};
use crate::clock;
use crate::config::Config;
use crate::device::Device;
use crate::grammar::Values;
use crate::listing::{Filter, Source};

pub const USER: &[Command] = &[
    ("show clock", |device, _| list(clock::full(device.now))),
    ("show filler <0-1073741824>", filler),
    ("show ip interface brief", interfaces),
    ("show ip route", routes),
    ("show logging", logging),
    ("show version", version),
];

pub const PRIVILEGED: &[Command] = &[
    ("show running-config", |device, _| configuration("Building configuration...\n\nCurrent", &device.running)),
    ("show startup-config", |device, _| configuration("Saved", &device.startup)),
];

fn list(text: String) -> Reply {
    Reply::List(Source::Text { text, offset: 0 }, Filter::All)
}

fn filler(_: &mut Device, values: &Values) -> Reply {
    Reply::List(Source::Filler { bytes_left: values.number(0), number: 0 }, Filter::All)
}

fn configuration(heading: &str, config: &Config) -> Reply {
    let text = config.to_string();
    list(format!("{heading} configuration : {} bytes\n{text}", text.len()))
}

fn version(device: &mut Device, _: &Values) -> Reply {
    list(format!(
        "eve-iac simulated router, Version {}\n\
         This is a simulator with an IOS-like command line. It forwards no packets.\n\n\
         {} uptime is {} minutes\n\
         4 Gigabit Ethernet interfaces\n\
         Configuration register is 0x2102\n",
        env!("CARGO_PKG_VERSION"),
        device.running.hostname,
        device.now.saturating_sub(device.booted_at).as_secs() / 60,
    ))
}

fn logging(device: &mut Device, _: &Values) -> Reply {
    let lines: String = device.log.iter().map(String::as_str).collect();
    list(format!("Syslog logging: enabled\n\nLog Buffer ({} messages):\n{lines}", device.log.len()))
}

fn interfaces(device: &mut Device, _: &Values) -> Reply {
    let mut text = String::from("Interface              IP-Address      OK? Method Status                Protocol\n");
    for (name, interface) in &device.running.interfaces {
        let (address, method) = match interface.address {
            Some(subnet) => (subnet.address.to_string(), "manual"),
            None => ("unassigned".into(), "unset"),
        };
        let (status, protocol) = if interface.shutdown { ("administratively down", "down") } else { ("up", "up") };
        text += &format!("{:<22} {address:<15} YES {method:<6} {status:<21} {protocol}\n", name.to_string());
    }
    list(text)
}

fn routes(device: &mut Device, _: &Values) -> Reply {
    let Config { interfaces, routes, .. } = &device.running;
    let gateway = match routes.iter().find(|route| route.destination.mask.is_unspecified()) {
        Some(route) => format!("{} to network 0.0.0.0", route.next_hop),
        None => "not set".into(),
    };
    let mut text = format!("Codes: C - connected, S - static\n\nGateway of last resort is {gateway}\n\n");
    for (name, interface) in interfaces {
        if let Some(subnet) = interface.address.filter(|_| !interface.shutdown) {
            text += &format!("C     {} is directly connected, {name}\n", subnet.cidr());
        }
    }
    for route in routes {
        text += &format!("S     {} [1/0] via {}\n", route.destination.cidr(), route.next_hop);
    }
    list(text)
}
