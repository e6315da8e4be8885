//! OpenSSH's known_hosts. russh's own reader misses wildcards, markers and fields that a tab separates.

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use regex::Regex;
use sha1::Sha1;

/// A key in base64.
#[derive(Debug, PartialEq)]
pub enum HostLine<'a> {
    Known(&'a str),
    Revoked(&'a str),
}

/// The lines for this server, and every revoked key.
pub fn lines_for<'a>(text: &'a str, host: &str, port: u16) -> impl Iterator<Item = HostLine<'a>> {
    let name = if port == 22 { host.to_owned() } else { format!("[{host}]:{port}") }.to_ascii_lowercase();
    text.trim_start_matches('\u{feff}').lines().filter_map(move |line| {
        match line.split_whitespace().take(4).collect::<Vec<_>>()[..] {
            ["@revoked", _, _, key] => Some(HostLine::Revoked(key)),
            [hosts, _, key, ..] if !hosts.starts_with(['#', '@']) && names(hosts, &name) => Some(HostLine::Known(key)),
            _ => None,
        }
    })
}

fn names(hosts: &str, name: &str) -> bool {
    if let Some(hashed) = hosts.strip_prefix("|1|") {
        return is_hash_of(hashed, name).is_some();
    }
    let is_excluded = hosts.split(',').filter_map(|pattern| pattern.strip_prefix('!')).any(|not| fits(not, name));
    !is_excluded && hosts.split(',').any(|pattern| fits(pattern, name))
}

fn is_hash_of(hashed: &str, name: &str) -> Option<()> {
    let (salt, hash) = hashed.split_once('|')?;
    let keyed = Hmac::<Sha1>::new_from_slice(&BASE64_STANDARD.decode(salt).ok()?).ok()?;
    keyed.chain_update(name).verify_slice(&BASE64_STANDARD.decode(hash).ok()?).ok()
}

fn fits(pattern: &str, name: &str) -> bool {
    if !pattern.contains(['*', '?']) {
        return pattern.eq_ignore_ascii_case(name);
    }
    let pattern = regex::escape(&pattern.to_ascii_lowercase()).replace(r"\*", ".*").replace(r"\?", ".");
    Regex::new(&format!("^{pattern}$")).is_ok_and(|pattern| pattern.is_match(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_matched_as_openssh_does() {
        let text = "\u{feff}R1.lab\tssh-rsa\tA\r\n  other,*.lab  ssh-rsa  B note\n*.lab,!r?.lab ssh-rsa C\n#r1.lab ssh-rsa D\n\
            r1xlab ssh-rsa E\n[r1.lab]:22? ssh-rsa F\n@cert-authority * ssh-rsa G\n@revoked * ssh-rsa H\nr1.lab\n";
        let found = |port| lines_for(text, "r1.LAB", port).collect::<Vec<_>>();
        assert_eq!(found(22), [HostLine::Known("A"), HostLine::Known("B"), HostLine::Revoked("H")]);
        assert_eq!(found(222), [HostLine::Known("F"), HostLine::Revoked("H")]);
    }
}
