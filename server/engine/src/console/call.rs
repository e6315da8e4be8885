//! What a console is asked, and what it answers.
//!
//! Requests arrive here already validated. Each kind says what it may do to the console in [`Request::effect`], and
//! every check of roles, leases and limits goes by that, so a new kind does not compile until it has said so.

use std::sync::Arc;
use std::time::Duration;

use crate::device::Device;
use crate::{Fault, Found, Pattern, Phase, Settings, Showing, Size, Snapshot, Step};

/// The most output that a caller may ask for, and so the most that is kept for one.
pub const MAX_OUTPUT_BYTES: usize = 64 << 20;

/// Chosen by the caller, to match a reply to its call.
pub type CallId = u64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    Observe,
    #[default]
    Interact,
    Exclusive,
}

pub struct Call {
    pub request: Request,
    /// Without one, the call is its own lease.
    pub session: Option<String>,
    /// How others see the caller.
    pub owner: String,
    /// The name of the caller's token. Without one, the caller may use anyone's session.
    pub token: Option<Arc<str>>,
    pub settings: Arc<Settings>,
    /// Send Enter at once if no prompt is known.
    pub wake: bool,
}

pub enum Request {
    Exec(ExecRequest),
    Wait(WaitRequest),
    Run(RunRequest),
    History {
        max_bytes: usize,
        after_seq: Option<u64>,
    },
    /// What a terminal would show now.
    Screen,
    Open {
        mode: Mode,
        ttl: Option<Duration>,
    },
    /// It brings [`Event`](super::Event)s, and is answered only when it ends.
    Watch(WatchRequest),
    Ready(ReadyRequest),
    Config(ConfigRequest),
    Collect(CollectRequest),
    /// It brings [`Event`](super::Event)s and takes keys, and is answered when the prompt is back.
    Converse(ConverseRequest),
    /// Drops the connection, and is answered when there is a new one.
    Reconnect,
}

/// What a request may do to a console.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    /// It only reads.
    Observes,
    /// It reads, but an Enter may be sent for it to wake the console.
    MayWake,
    /// It takes a lease in this mode.
    Opens(Mode),
    /// It takes a lease in this mode, and brings a person's keys unless that observes.
    Attaches(Mode),
    /// It types in its turn, or changes the connection for everyone.
    Writes,
}

impl Request {
    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn effect(&self) -> Effect {
        match self {
            Self::Exec(_) | Self::Run(_) | Self::Ready(_) | Self::Config(_) | Self::Converse(_) | Self::Reconnect => {
                Effect::Writes
            }
            Self::Wait(WaitRequest { observe: false, .. }) => Effect::MayWake,
            Self::Wait(WaitRequest { observe: true, .. }) | Self::History { .. } | Self::Screen | Self::Collect(_) => {
                Effect::Observes
            }
            Self::Watch(WatchRequest { attach, .. }) => attach.map_or(Effect::Observes, Effect::Attaches),
            Self::Open { mode, .. } => Effect::Opens(*mode),
        }
    }

    /// Whether it is a watch that a person's terminal draws.
    pub fn is_for_terminal(&self) -> bool {
        matches!(self, Self::Watch(WatchRequest { size: Some(_), .. }))
    }
}

#[derive(Clone, Copy, Default)]
pub struct WatchRequest {
    /// Replay what the ring has from this byte number on.
    pub after_seq: Option<u64>,
    /// Replay this much at most. With neither, nothing is replayed.
    pub max_bytes: Option<usize>,
    /// Open a session, and type unless it observes.
    pub attach: Option<Mode>,
    /// Go on dialling a console that has never been up.
    pub patient: bool,
    /// That of the terminal which shows the stream, if one does.
    pub size: Option<Size>,
}

/// An exec with no command, which waits behind every other writer.
#[derive(Clone, Copy)]
pub struct ReadyRequest {
    pub timeout: Duration,
    /// Answer an invitation to press Enter, and a login. Without this it stops there.
    pub enter: bool,
    /// Accept nothing until the device has restarted.
    pub after_reboot: bool,
}

#[derive(Clone, Default)]
pub struct ExecRequest {
    pub command: String,
    pub timeout: Duration,
    pub interrupt: bool,
    pub raw: bool,
    pub max_output_bytes: usize,
    /// Run the command even if an earlier execution of it is there to be collected.
    pub again: bool,
    /// With `interrupt`, abort nothing but the command that has this id.
    pub interrupt_only: Option<String>,
    /// Its output also comes as [`Event`](super::Event)s, line by line.
    pub follow: bool,
    /// The id that its caller has chosen for the command.
    pub command_id: Option<String>,
    /// Send nothing but a command that the dialect knows to print and do nothing else.
    pub only_print: bool,
    /// Commands that follow this one in the same turn, each with these limits, as long as none fails.
    pub later: Vec<String>,
    /// The device's rejection of a command also stops the later ones.
    pub stops_at_rejection: bool,
}

/// Starts a program at a POSIX shell, and has the console for as long as that runs.
pub struct ConverseRequest {
    pub command: String,
    /// How long it may take to get the turn and a prompt.
    pub timeout: Duration,
}

pub struct ConfigRequest {
    pub work: ConfigWork,
    pub timeout: Duration,
    /// How long one line may take, and how long the console may be silent in a command of the job's own.
    pub line_timeout: Duration,
}

/// A `source` is rendered and checked already. Replies that are `allowed` do not stop its lines.
pub enum ConfigWork {
    Show,
    Diff { source: Arc<str>, allowed: Vec<Pattern> },
    Push { source: Arc<str>, allowed: Vec<Pattern>, save: bool },
}

/// For the result of a command that an earlier call sent.
pub struct CollectRequest {
    pub command_id: String,
    pub timeout: Duration,
    pub raw: bool,
    pub max_output_bytes: usize,
}

pub struct WaitRequest {
    pub pattern: Pattern,
    pub timeout: Duration,
    /// The first byte to look at; `None` is the next to arrive.
    pub from: Option<u64>,
    pub raw: bool,
    pub observe: bool,
}

pub struct RunRequest {
    pub steps: Vec<Step>,
    pub timeout: Option<Duration>,
    /// Do nothing unless the console already shows what the run begins by expecting.
    pub only_if_cued: bool,
}

#[derive(Clone, Default)]
pub struct Reply {
    pub fault: Option<Fault>,
    pub session: Option<Granted>,
    pub prompt: String,
    pub phase: Phase,
    pub rx_to: u64,
    pub body: Body,
    /// The results of the commands that its call ran before this one.
    pub earlier: Vec<Reply>,
}

/// The session that a call used.
#[derive(Clone)]
pub struct Granted {
    pub id: String,
    pub mode: Mode,
    pub ttl: Duration,
    pub recovered: bool,
    /// This call is the first to use it.
    pub(super) opened: bool,
}

#[derive(Clone, Default)]
pub enum Body {
    #[default]
    Empty,
    Exec(Executed),
    /// On failure, only `output` and `truncated` are set.
    Wait(Found),
    Run(Ran),
    Config(Box<Configured>),
    History(History),
    Screen(Snapshot),
}

#[derive(Clone, Default)]
pub struct Executed {
    /// Set once the command has been sent.
    pub execution: Option<Arc<Execution>>,
    pub output: String,
    pub raw_output: Vec<u8>,
    pub rx_from: u64,
    pub sent: bool,
    pub resumed: bool,
    pub truncated: bool,
    pub device_error: String,
    /// What else the device said to a command in configuration mode, but for log messages and known notices.
    pub remark: String,
    pub prompt_guessed: bool,
    /// The command had not ended, and its result is kept for a later call.
    pub is_left_running: bool,
    /// The console's platform, or empty.
    pub dialect: String,
}

/// One sending of a command.
pub struct Execution {
    pub id: String,
    pub(super) command: String,
    /// Only this token may have its result.
    pub(super) token: Option<Arc<str>>,
    /// The dialect knows that it prints and does nothing else.
    pub only_prints: bool,
}

impl Execution {
    /// Whether this request, from this token, asks for what has already been done.
    pub(super) fn is_repeated_by(&self, request: &ExecRequest, token: Option<&str>) -> bool {
        // One that could not have sent the command must not use up the result that keeps it from running twice.
        let could_have_sent = self.only_prints || !request.only_print;
        !request.again && could_have_sent && request.command == self.command && token == self.token.as_deref()
    }
}

#[derive(Clone, Default)]
pub struct Ran {
    /// One for each step that began. If the run failed, it was at the last.
    pub steps: Vec<StepResult>,
    pub transcript: String,
    pub truncated: bool,
}

#[derive(Clone, Default)]
pub struct StepResult {
    /// Its keys went to a prompt or a question, and not to what may have asked for a password.
    pub in_the_clear: bool,
    pub ok: bool,
    pub found: Found,
    pub sent: bool,
    pub skipped: bool,
    /// How many questions its answers met.
    pub answered: u32,
    pub device_error: String,
    /// Of its lines, from 1; 0 if none failed.
    pub failed_line: u32,
    /// The text of that line.
    pub failed_text: String,
    pub remarks: Vec<Remark>,
}

/// What a configuration job found and did.
#[derive(Clone, Default)]
pub struct Configured {
    pub dialect: String,
    /// The configuration as it was read, before any change and after it.
    pub before: Option<String>,
    pub after: Option<String>,
    /// The device's own comparison of its candidate.
    pub comparison: Option<String>,
    pub is_committed: bool,
    pub lines_applied: u32,
    /// Of the source, from 1; 0 if no line failed.
    pub failed_line: u32,
    pub line: String,
    pub device_error: String,
    /// By the lines of the source. Line 0 is the commit.
    pub remarks: Vec<Remark>,
    pub saved: bool,
}

/// What a device said to a line of configuration that it did not reject.
#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    /// Of the step's lines, from 1.
    pub line: u32,
    pub text: String,
}

#[derive(Clone, Default)]
pub struct History {
    pub data: Vec<u8>,
    pub start_seq: u64,
    pub truncated: bool,
}

/// A summary of a console, for listings and metrics.
pub struct Status {
    pub connected: bool,
    pub phase: Phase,
    pub prompt: String,
    pub dialect: String,
    pub calls: usize,
    /// Oldest first.
    pub sessions: Vec<SessionStatus>,
}

pub struct SessionStatus {
    pub id: String,
    pub mode: Mode,
    pub owner: String,
    pub token: Option<Arc<str>>,
    pub age: Duration,
    pub idle: Duration,
    pub ttl: Duration,
}

impl Reply {
    /// A reply that says only what the console shows.
    pub(super) fn showing(device: &Device) -> Self {
        let Showing { prompt, phase } = device.latest_showing();
        Self { prompt, phase, rx_to: device.ring().end(), ..Self::default() }
    }
}

impl From<Fault> for Reply {
    fn from(fault: Fault) -> Self {
        Self { fault: Some(fault), ..Self::default() }
    }
}
