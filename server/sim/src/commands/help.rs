//! The answer to `?`.

use super::{FILTERS, commands_of, pipe_position, resolve_do};
use crate::device::Mode;
use crate::grammar::{self, END_OF_LINE};

/// After a space, what may come next; within a word, the keywords that it could become.
pub fn help(mode: Mode, line: &str) -> String {
    let (mode, line) = resolve_do(mode, line.trim_start());
    let (finished, partial) = line.rsplit_once(' ').unwrap_or(("", line));
    let terms = match pipe_position(finished) {
        Some(pipe) => grammar::next_terms(&[FILTERS], &finished[pipe + 1..]),
        None => grammar::next_terms(commands_of(mode), finished),
    };
    let mut terms = Vec::from_iter(terms.unwrap_or_default());
    terms.retain(|term| partial.is_empty() || grammar::abbreviates(partial, term));
    terms.sort_by_key(|&term| term == END_OF_LINE);
    if terms.is_empty() {
        "% Unrecognized command\n".into()
    } else if partial.is_empty() {
        let row = |term: &&str| format!("  {term:<16} {}", meaning(term)).trim_end().to_owned() + "\n";
        terms.iter().map(row).collect::<String>() + "\n"
    } else {
        terms.join("  ") + "\n\n"
    }
}

fn meaning(term: &str) -> &'static str {
    match term {
        "A.B.C.D" => "An IPv4 address or mask",
        "INTERFACE" => "GigabitEthernet0/0 to 0/3, or Loopback0 to 255",
        "LINE" => "The rest of the line",
        "WORD" => "A name",
        "address" => "The interface's address and mask",
        "area" => "The OSPF area",
        "banner" | "motd" => "The message shown at login",
        "begin" => "Start at the first line that holds a text",
        "brief" => "One line for each",
        "clear" | "counters" => "Reset the interface counters",
        "clock" => "The time",
        "configure" => "Enter configuration mode",
        "console" | "line" => "The console line",
        "description" => "A note on the interface",
        "disable" => "Leave privileged mode",
        "do" => "Run a privileged command",
        "domain-lookup" => "Name resolution",
        "enable" => "Privileged access",
        "end" => "Leave configuration mode",
        "exclude" => "Drop the lines that hold a text",
        "exec-timeout" => "Idle time in minutes and seconds",
        "exit" => "Leave this mode",
        "filler" => "Numbered lines, to a size in bytes",
        "hostname" => "The router's name",
        "include" => "Keep the lines that hold a text",
        "interface" => "Interfaces",
        "ip" => "IPv4",
        "length" => "Lines on a page, or 0 for no pager",
        "logging" | "synchronous" => "Log messages",
        "logout" => "Log out",
        "memory" | "write" => "Save the configuration",
        "network" => "Addresses that take part in OSPF",
        "no" => "Undo a command",
        "ospf" | "router" => "An OSPF process",
        "ping" => "Send echo requests",
        "reload" => "Restart with the saved configuration",
        "repeat" => "How many to send",
        "route" => "Routes",
        "running-config" => "The configuration in use",
        "secret" => "The password for privileged mode",
        "show" => "Show information",
        "shutdown" => "Turn the interface off",
        "startup-config" => "The saved configuration",
        "terminal" => "This terminal",
        "version" => "Software and uptime",
        "width" => "Columns on a line",
        _ => "",
    }
}
