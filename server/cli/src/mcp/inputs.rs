//! The tools' arguments. These comments are what a model reads, so an argument that several tools have is explained once.

use eve_iac_api::{ConsoleRunAnswer, ConsoleRunStep};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Exec {
    /// Optional if there is only one.
    pub lab: Option<String>,
    pub node: String,
    /// Empty with interrupt only aborts.
    pub command: String,
    /// 10000 by default, 60000 at most.
    pub timeout_ms: Option<u32>,
    /// Only one that a person gave you.
    pub session_id: Option<String>,
    /// First abort what runs or asks; also abort at a timeout.
    #[serde(default)]
    pub interrupt: bool,
    /// Run afresh, and do not collect after a timeout.
    #[serde(default)]
    pub again: bool,
    /// Send Enter if no prompt shows.
    #[serde(default)]
    pub wake: bool,
    /// Regexp for a prompt mistaken for a question; never for a real question.
    pub prompt: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExecMany {
    pub lab: Option<String>,
    pub command: Option<String>,
    /// Give one of nodes, all, groups and targets.
    #[serde(default)]
    pub nodes: Vec<String>,
    #[serde(default)]
    pub all: bool,
    #[serde(default)]
    pub groups: Vec<String>,
    #[serde(default)]
    pub targets: Vec<ManyTarget>,
    pub timeout_ms: Option<u32>,
    #[serde(default)]
    pub wake: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub struct ManyTarget {
    pub node: String,
    pub command: Option<String>,
    pub session_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct History {
    pub lab: Option<String>,
    pub node: String,
    /// 8192 by default, 32768 at most.
    pub max_bytes: Option<u32>,
    /// An earlier end_seq or rx_to.
    pub after_seq: Option<u64>,
    /// The present screen instead, for menus and installers.
    #[serde(default)]
    pub screen: bool,
    pub session_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wait {
    pub lab: Option<String>,
    pub node: String,
    /// Go regexp.
    pub pattern: String,
    /// 10000 by default, 600000 at most.
    pub timeout_ms: Option<u32>,
    /// An earlier rx_to. Without it or from_now, old output matches too.
    pub after_seq: Option<u64>,
    #[serde(default)]
    pub from_now: bool,
    pub session_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Run {
    pub lab: Option<String>,
    pub node: String,
    /// Each waits for its expect, then sends in one way.
    pub steps: Vec<Step>,
    /// 600000 at most.
    pub timeout_ms: Option<u32>,
    pub session_id: Option<String>,
    #[serde(default)]
    pub wake: bool,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(inline)]
pub struct Step {
    /// Go regexp.
    expect: Option<String>,
    /// Text and Enter. For Enter alone give "", and leave the other sends out.
    send: Option<String>,
    /// The same, never shown.
    send_secret: Option<String>,
    /// Keys with no Enter.
    send_raw: Option<String>,
    /// Configuration lines. It enters no mode: include your own `configure terminal` and `end`.
    send_lines: Vec<String>,
    /// Stop at a remark too.
    strict: bool,
    send_break: bool,
    /// For questions that may come before expect.
    answers: Vec<Answer>,
    /// Skip at a timeout.
    optional: bool,
    /// 10000 by default, 600000 at most.
    timeout_ms: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
struct Answer {
    expect: String,
    send: Option<String>,
    send_secret: Option<String>,
    max: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sessions {
    pub lab: Option<String>,
    /// Part of a name.
    pub node: Option<String>,
}

impl From<Step> for ConsoleRunStep {
    fn from(step: Step) -> Self {
        let Step { expect, send, send_secret, send_raw, send_lines, strict, send_break, answers, optional, timeout_ms } =
            step;
        let answer = |Answer { expect, send, send_secret, max }| ConsoleRunAnswer {
            expect: Some(expect),
            send,
            send_secret,
            max,
        };
        let answers = answers.into_iter().map(answer).collect();
        Self {
            expect,
            send,
            send_secret,
            send_raw,
            send_lines,
            strict,
            send_break,
            answers,
            optional,
            timeout_ms,
            on_failure: Vec::new(),
        }
    }
}
