//! One step of a dialogue: something to wait for, and something to send.
//!
//! A run is a list of these, and so is a node's `login` setting. They arrive here already validated.

use std::time::Duration;

use secrecy::SecretString;

use crate::pattern::Pattern;

#[derive(Clone, Debug, Default)]
pub struct Step {
    pub expect: Option<Pattern>,
    pub answers: Vec<Answer>,
    pub send: Option<Keys>,
    pub timeout: Duration,
    /// Skip the step if its expect times out.
    pub optional: bool,
    /// A remark on one of its lines fails it.
    pub strict: bool,
    /// Taken if it fails, before the run ends. They have none of their own.
    pub on_failure: Vec<Step>,
}

impl Step {
    /// Every secret that it may send.
    pub fn secrets(&self) -> impl Iterator<Item = &SecretString> {
        let steps = std::iter::once(self).chain(&self.on_failure);
        let sent = steps.flat_map(|step| step.send.iter().chain(step.answers.iter().map(|answer| &answer.send)));
        sent.filter_map(|keys| if let Keys::Secret(secret) = keys { Some(secret) } else { None })
    }
}

/// Something that may be asked while a step waits.
#[derive(Clone, Debug)]
pub struct Answer {
    pub expect: Pattern,
    /// A line or a secret.
    pub send: Keys,
    pub max: u32,
}

#[derive(Clone, Debug)]
pub enum Keys {
    Line(String),
    Secret(SecretString),
    Raw(String),
    Lines(Vec<String>),
    Break,
}

impl Step {
    /// What it waits for: its own pattern, and the questions of its answers.
    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.expect.iter().chain(self.answers.iter().map(|answer| &answer.expect))
    }
}
