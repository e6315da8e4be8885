//! Why a call on a console failed.
//!
//! A fault has a code for programs, a message that tells a person what to do next, and a promise: it is `recoverable`
//! only if repeating the call cannot repeat a change.

/// What opens the part of a message that suggests a `prompt` setting.
pub const PROMPT_ADVICE: &str = ". If the last line is a prompt,";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    CommandTimeout,
    WaitTimeout,
    StepTimeout,
    NoPrompt,
    ConsoleBusy,
    ConnectFailed,
    ConnectionLost,
    Interrupted,
    LimitExceeded,
    AuthRequired,
    InputRequired,
    ReadOnly,
    NotReadOnly,
    NoHub,
    InvalidArgument,
    Unsupported,
    NodeStopped,
    DeviceError,
    InvalidLab,
    NodeNotFound,
    PermissionDenied,
    EchoMismatch,
    CommandNotFound,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub code: Code,
    /// What happened and what to do next.
    pub message: String,
    pub recoverable: bool,
}

impl Fault {
    /// Not recoverable: the command has run.
    pub fn output_budget_spent() -> Self {
        let message = "the command ran, but the agent is collecting too much output to keep all of it; \
                       ask for less at once, or have `limits.output_bytes` raised";
        Self { recoverable: false, ..Self::new(Code::LimitExceeded, message) }
    }

    pub(crate) fn wording_too_slow() -> Self {
        let message = "the command ran, but the node's `errors`, `notices` or a push's `allow` are too slow to search \
                       this much output, so a rejection may have been missed; use smaller repeat counts in them";
        Self { recoverable: false, ..Self::new(Code::LimitExceeded, message) }
    }

    pub fn no_hub() -> Self {
        let message =
            "the agent is not connected to this console, so it has no history; run a command or open a session";
        Self::new(Code::NoHub, message)
    }

    pub fn command_not_found() -> Self {
        let message = "no command of yours with that id is running or kept on this console; a result is kept only if its \
                       caller did not get it, and for 10 minutes, so see `console history` for what it printed";
        Self::new(Code::CommandNotFound, message)
    }

    /// `key` is the limit's name in the agent's configuration.
    pub fn at_limit(holder: &str, count: usize, things: &str, key: &str) -> Self {
        let message = format!("{holder} has {count} {things} already; try again later, or have `limits.{key}` raised");
        Self::new(Code::LimitExceeded, message)
    }

    pub fn new(code: Code, message: impl Into<String>) -> Self {
        use Code::*;
        let recoverable = !matches!(
            code,
            AuthRequired
                | InputRequired
                | ReadOnly
                | NotReadOnly
                | NoHub
                | InvalidArgument
                | Unsupported
                | DeviceError
                | InvalidLab
                | NodeNotFound
                | PermissionDenied
                | CommandNotFound
        );
        Self { code, message: message.into(), recoverable }
    }

    /// Once something was sent, a retry could repeat a change.
    pub(crate) fn after_sending(self, sent: bool) -> Self {
        Self { recoverable: self.recoverable && !sent, ..self }
    }
}
