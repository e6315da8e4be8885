//! The tools' results.

use eve_iac_api::{self as api, ErrorCode, ExecResult};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::bounds::{Bounds, LINE_BYTES};
use crate::output::progress::phase_name;

/// The agent's advice names the command line's flags and verbs.
const WORDING: [(&str, &str); 7] = [
    ("--again", "`again: true`"),
    ("drop the connection with `console reconnect`", "ask the user to run `eve-iac console reconnect`"),
    ("--interrupt", "`interrupt: true`"),
    ("--wake", "`wake: true`"),
    ("`console history`", "eve_iac_console_history"),
    ("a larger timeout,", "a larger timeout_ms,"),
    ("with a run", "with eve_iac_console_run"),
];

#[derive(Default, Serialize, JsonSchema)]
pub struct Reply<T> {
    /// The call finished. It does not mean that the device accepted a command, or that the network works.
    pub ok: bool,
    pub error: Option<Failure>,
    #[serde(flatten)]
    pub body: T,
}

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Failure {
    code: String,
    /// What happened, and what to do next.
    message: String,
    /// Whether repeating the call is safe, and may succeed.
    recoverable: bool,
}

/// Where a call left a console.
#[derive(Default, Serialize, JsonSchema)]
pub struct Console {
    pub node: String,
    pub prompt: String,
    pub phase: String,
    /// If the session that you named had ended, this is its replacement.
    pub session_id: String,
    pub recovered: bool,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Executed {
    #[serde(flatten)]
    console: Console,
    output: String,
    /// Part of `output` was cut out.
    truncated: bool,
    /// The device's own complaint about the command, or empty.
    device_error: String,
    /// The command reached the device.
    sent: bool,
    /// This is the output of the same command, sent by an earlier call.
    resumed: bool,
    /// It ended at a prompt never seen before, so more output may follow.
    prompt_guessed: bool,
    rx_to: u64,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Many {
    /// In request order. One node's failure stays on its result.
    #[schemars(with = "Vec<Reply<Executed>>")]
    pub results: Vec<Value>,
    /// How many of the last results there was no room for.
    pub omitted: usize,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Recalled {
    #[serde(flatten)]
    pub console: Console,
    pub text: String,
    /// There was more before or inside `text`.
    pub truncated: bool,
    pub start_seq: u64,
    pub end_seq: u64,
    /// Of a screen, from 1.
    pub cursor_row: u32,
    pub highlighted_rows: Vec<u32>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Waited {
    #[serde(flatten)]
    pub console: Console,
    pub r#match: String,
    pub groups: Vec<String>,
    /// The text up to the match; on failure, the text that did not match.
    pub output: String,
    pub truncated: bool,
    pub rx_to: u64,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Ran {
    #[serde(flatten)]
    pub console: Console,
    /// From 0; null if no step failed.
    pub failed_step: Option<u32>,
    /// Of that step's `send_lines`, from 1.
    pub failed_line: Option<u32>,
    pub device_error: String,
    /// What the device said to lines of configuration that it did not reject. Read these: one may be a refusal.
    pub remarks: Vec<Remark>,
    /// The optional steps that timed out.
    pub skipped_steps: Vec<usize>,
    pub transcript: String,
    pub truncated: bool,
    pub rx_to: u64,
}

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Remark {
    /// From 0.
    pub step: u32,
    /// Of that step's `send_lines`, from 1.
    pub line: u32,
    pub text: String,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Listing {
    pub nodes: Vec<Node>,
    pub sessions: Vec<Session>,
    /// There are more: narrow the call with `lab` and `node`.
    pub truncated: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Node {
    pub lab: String,
    pub node: String,
    pub name: String,
    pub connected: bool,
    pub phase: String,
    pub prompt: String,
    pub dialect: String,
    pub groups: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Session {
    pub lab: String,
    pub node: String,
    /// Empty for an exclusive session: only its holder can give you that.
    pub session_id: String,
    pub mode: String,
    pub owner: String,
    pub idle_ms: u64,
}

impl<T> Reply<T> {
    pub fn new(error: Option<api::Error>, bounds: &Bounds, body: T) -> Self {
        Self { ok: error.is_none(), error: error.map(|error| Failure::new(&error, bounds)), body }
    }
}

impl Failure {
    fn new(error: &api::Error, bounds: &Bounds) -> Self {
        let message = WORDING.iter().fold(error.message.clone(), |text, (from, to)| text.replace(from, to));
        let advice = match error.code() {
            ErrorCode::CommandTimeout if error.recoverable => {
                ". Call exec again with the same command and a larger timeout_ms; do not use run"
            }
            ErrorCode::NodeNotFound => ". eve_iac_console_sessions lists the nodes",
            ErrorCode::InvalidLab | ErrorCode::AuthRequired => ". Do not edit the lab's files yourself: tell the user",
            _ => "",
        };
        let message = bounds.text(&message, 2 * LINE_BYTES).0 + advice;
        Self { code: error.code().name(), message, recoverable: error.recoverable }
    }
}

impl Console {
    pub fn new(node: &str, prompt: &str, phase: api::Phase, session: (String, bool), bounds: &Bounds) -> Self {
        let (session_id, recovered) = session;
        Self { node: bounds.line(node), prompt: bounds.line(prompt), phase: phase_name(phase), session_id, recovered }
    }
}

pub fn executed(result: &ExecResult, budget: usize, bounds: &Bounds) -> Reply<Executed> {
    let (mut output, cut) = bounds.text(&result.output, budget);
    if result.truncated {
        output += "\n[eve-iac: the output went on, and its end was not kept]";
    }
    let session = (result.session_id.clone(), result.recovered);
    let executed = Executed {
        console: Console::new(&result.node, &result.prompt, result.phase(), session, bounds),
        output,
        truncated: cut || result.truncated,
        device_error: bounds.line(&result.device_error),
        sent: result.sent,
        resumed: result.resumed,
        prompt_guessed: result.prompt_guessed,
        rx_to: result.rx_to,
    };
    Reply::new(result.error.clone(), bounds, executed)
}
