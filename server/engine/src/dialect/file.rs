//! A dialect as its file has it. `docs/dialects.md` describes the keys.

use std::collections::BTreeMap;

use serde::Deserialize;

/// What a pattern recognises.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Banner,
    User,
    Privileged,
    Config,
    Shell,
    Header,
    ConfigHeader,
    Pager,
    Error,
    Refusal,
    Question,
    Login,
    Password,
    NewPassword,
    PressReturn,
    Countdown,
    Log,
    Boot,
    Reboot,
    Restarted,
}

impl Kind {
    pub const ALL: [Self; 20] = {
        use Kind::*;
        [
            Banner,
            User,
            Privileged,
            Config,
            Shell,
            Header,
            ConfigHeader,
            Pager,
            Error,
            Refusal,
            Question,
            Login,
            Password,
            NewPassword,
            PressReturn,
            Countdown,
            Log,
            Boot,
            Reboot,
            Restarted,
        ]
    };

    /// The pattern with the anchors that its kind implies.
    pub fn anchored(self, pattern: &str) -> String {
        use Kind::*;
        match self {
            User | Privileged | Config | Shell => format!("^(?:{pattern})$"),
            Header | ConfigHeader => format!("^ *(?:{pattern}) *$"),
            Error | Refusal | Log => format!("^[ \t]*(?:{pattern})"),
            Pager => format!(" *(?:{pattern}) *$"),
            Question | Login | Password | NewPassword => format!("(?:{pattern}) *$"),
            Banner | PressReturn | Countdown | Boot | Reboot | Restarted => format!("(?:{pattern})"),
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dialect {
    pub name: String,
    /// Dialects that give way where a prompt fits both.
    #[serde(default)]
    pub outranks: Vec<String>,
    #[serde(default)]
    pub patterns: BTreeMap<Kind, Vec<String>>,
    /// Lines that the patterns of each kind must match.
    #[serde(default)]
    pub samples: BTreeMap<Kind, Vec<String>>,
    /// A command that stops paging and leaves the stored configuration alone.
    pub pager_off: Option<String>,
    pub escalate: Option<String>,
    /// Keys to try before Ctrl-C.
    #[serde(default)]
    pub abort: Vec<String>,
    /// Whether `?` is answered at once. Unless a dialect says, it is found out by typing it.
    pub help_key: Option<bool>,
    /// The shell waits for the reply to a terminal query that follows its prompt.
    #[serde(default)]
    pub answers_at_prompt: bool,
}
