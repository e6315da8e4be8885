//! What the Hub remembers of logins, privilege and the pager, so that it never repeats what has failed.

use std::hash::{BuildHasher, RandomState};

use secrecy::{ExposeSecret, SecretString};

const MAX_REMEMBERED: usize = 64;

/// What holds until the next logout.
#[derive(Default)]
pub struct ThisLogin {
    pub pager_seen: bool,
    pub pager_off_tried: bool,
    /// Escalating asked for no password and changed nothing.
    pub escalation_futile: bool,
    pub escalation_wants_password: bool,
    /// Commands that were refused, and then worked with more privilege.
    needing_privilege: Vec<u64>,
}

#[derive(Default)]
pub struct Memory {
    pub login: ThisLogin,
    /// The credentials whose password was sent, until the device shows what it made of them.
    pub on_trial: Option<u64>,
    rejected: Vec<u64>,
    hasher: RandomState,
    logouts: u64,
    reboots: u64,
}

impl Memory {
    /// Forgets what the tracker's counts of logouts and reboots have ended.
    pub fn follow(&mut self, logouts: u64, reboots: u64) {
        if std::mem::replace(&mut self.logouts, logouts) != logouts {
            self.login = ThisLogin::default();
        }
        if std::mem::replace(&mut self.reboots, reboots) != reboots {
            (self.rejected, self.on_trial) = (Vec::new(), None);
        }
    }

    /// `user` is `None` for an enable password.
    pub fn fingerprint(&self, user: Option<&str>, password: Option<&SecretString>) -> u64 {
        self.hasher.hash_one((user, password.map(ExposeSecret::expose_secret)))
    }

    pub fn reject(&mut self, fingerprint: u64) {
        remember(&mut self.rejected, fingerprint);
    }

    pub fn is_rejected(&self, fingerprint: u64) -> bool {
        self.rejected.contains(&fingerprint)
    }

    pub fn prove_need(&mut self, command: &str) {
        remember(&mut self.login.needing_privilege, self.hasher.hash_one(command));
    }

    pub fn needs_privilege(&self, command: &str) -> bool {
        self.login.needing_privilege.contains(&self.hasher.hash_one(command))
    }
}

fn remember(list: &mut Vec<u64>, item: u64) {
    if !list.contains(&item) {
        list.truncate(MAX_REMEMBERED - 1);
        list.insert(0, item);
    }
}
