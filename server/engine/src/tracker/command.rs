//! What a command's words suggest will follow it. These are hints for how long to wait, never a reason to type.

/// Words that open a command which only prints, so that a new prompt after it would be a surprise.
const PRINTING: &[&str] = &[
    "sh",
    "sho",
    "show",
    "dis",
    "disp",
    "display",
    "get",
    "cat",
    "more",
    "less",
    "head",
    "tail",
    "grep",
    "dmesg",
    "journalctl",
    "ls",
    "dir",
    "info",
    "print",
    "ping",
    "traceroute",
    "tracert",
    "copy",
    "write",
    "wr",
    "diagnose",
];
/// As in `file show` and `/ip firewall filter print`.
const VERB_WITHIN_WORDS: usize = 4;
const RENAMING: &[&str] = &["hostname", "sysname", "switchname", "host-name", "pcname", "identity", "prompt", "name"];
const MOVING: &[&str] = &["cd", "pushd", "popd", "su", "sudo", "exit", "logout", "source", ".", "deactivate", "bash"];
const LEAVING: &[&str] = &["exit", "logout", "quit", "logoff", "reload", "reboot", "reset", "restart", "/quit"];
const RESTARTING: &[&str] = &["reload", "reboot", "reset", "restart", "boot", "shutdown"];
const ESCALATING: &[&str] = &["en", "ena", "enab", "enabl", "enable", "enable-admin", "su", "super"];
const REMOTE: &[&str] = &["ssh", "scp", "sftp", "ftp", "telnet", "rsync", "passwd", "login", "connect", "rsh"];

/// Whose password a command asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Escalation {
    Enable,
    Sudo,
}

#[derive(Clone, Default)]
pub struct Command(pub String);

impl Command {
    fn words(&self) -> impl Iterator<Item = &str> {
        self.0.split([' ', '\t', ';', '=', '"', '\'', '&', '|']).filter(|word| !word.is_empty())
    }

    fn starts_with(&self, words: &[&str]) -> bool {
        let first = self.words().find(|word| !matches!(*word, "do" | "run"));
        first.is_some_and(|first| words.iter().any(|word| word.eq_ignore_ascii_case(first)))
    }

    fn has(&self, words: &[&str]) -> bool {
        self.words().any(|word| words.contains(&word))
    }

    pub fn only_prints(&self) -> bool {
        let mut opening = self.words().take(VERB_WITHIN_WORDS).filter_map(|word| word.rsplit('/').next());
        let prints = self.starts_with(PRINTING) || opening.any(|word| ["show", "print", "display"].contains(&word));
        prints && !self.0.contains([';', '&']) && self.0.trim() != "sh"
    }

    pub fn never_asks(&self) -> bool {
        self.only_prints() && !self.starts_with(&["copy", "write", "wr", "ping", "traceroute"])
    }

    /// Whoever names a pager has asked for it, so it says nothing about the device's own.
    pub fn names_pager(&self) -> bool {
        self.has(&["more", "less", "man"])
    }

    pub fn may_enter_environment(&self) -> bool {
        !self.only_prints() && !self.starts_with(&["printf", "echo"])
    }

    /// Whether a quote or a bracket is still open at its end.
    pub fn is_unfinished(&self) -> bool {
        let count = |mark| self.0.matches(mark).count();
        let open = [('(', ')'), ('{', '}'), ('[', ']')].into_iter().any(|(left, right)| count(left) > count(right));
        open || count('"') % 2 == 1 || count('\'') % 2 == 1 || self.0.ends_with('\\')
    }

    pub fn shows_version(&self) -> bool {
        self.has(&["version", "ver", "uname", "status"])
    }

    /// Whether it may give the device the name that a prompt now has.
    pub fn names(&self, host: &str) -> bool {
        let host = host.rsplit('@').next().unwrap_or(host);
        !self.only_prints() && self.has(RENAMING) && self.words().last().is_some_and(|word| word == host)
    }

    pub fn moves_shell(&self) -> bool {
        self.has(MOVING)
    }

    pub fn may_log_out(&self) -> bool {
        self.starts_with(LEAVING)
    }

    pub fn prints_logs(&self) -> bool {
        self.has(&["dmesg", "journalctl", "cat", "head", "tail", "grep"])
    }

    /// An empty one is the answer to a question, such as whether to reload.
    pub fn only_restarts(&self) -> bool {
        self.0.is_empty() || self.has(RESTARTING) && !self.0.contains([';', '&', '|'])
    }

    /// Whether a login that follows is for something other than this console.
    pub fn opens_login(&self) -> bool {
        self.has(REMOTE) || self.has(&["attach", "session", "stelnet"]) || self.escalation().is_some()
    }

    pub fn escalation(&self) -> Option<Escalation> {
        if self.has(REMOTE) {
            return None;
        }
        let sudo = self.starts_with(&["sudo"]).then_some(Escalation::Sudo);
        sudo.or(self.starts_with(ESCALATING).then_some(Escalation::Enable))
    }
}
