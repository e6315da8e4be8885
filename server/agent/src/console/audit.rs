//! One log line for each write: who, lab, node, session and what. It holds no secret, and no attached person's keys.

use std::fmt::Write;
use std::sync::Arc;

use eve_iac_api::{Error, ErrorCode};
use eve_iac_engine::{
    Body, Call, ConfigWork, Executed, Keys, MASK, Mode, Reply, Request, Step, StepResult, WatchRequest, head,
};
use eve_iac_hub::Record;
use eve_iac_lab::Node;
use secrecy::{ExposeSecret, SecretString};

use super::marks::{MAX_TEXT_BYTES, Marks};
use crate::caller::Caller;
use crate::wire;

/// The rest of a session's id is what makes it unguessable.
const SESSION_BYTES: usize = 29;
/// What follows a word that holds one of these is likely a secret.
const BEFORE_SECRETS: &[&str] = &["pass", "secret", "key", "community", "token", "psk", "auth", "cipher"];

/// The line is written when this is dropped, so that a caller who leaves is logged too.
pub struct Audit {
    who: String,
    pid: Option<i32>,
    lab: Arc<str>,
    node: String,
    session: String,
    what: String,
    /// It may type, and so has a line in the log. Any other call is only in the node's records.
    is_write: bool,
    /// What a run's steps send, by their place. A line is shown only once it is known where it went.
    steps: Vec<(usize, Sent)>,
    outcome: Option<Option<ErrorCode>>,
    marks: Option<Marks>,
}

enum Sent {
    Line(String),
    Shown(String),
}

impl Audit {
    /// `None` for a call that is not logged. Every kind is named, so that a new one must say how it is logged.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn of(call: &Call, node: &Node, caller: &Caller, records: &[Record]) -> Option<Self> {
        if !tracing::enabled!(tracing::Level::INFO) && records.is_empty() {
            return None;
        }
        let mut secrets: Vec<_> = call.settings.password.iter().chain(&call.settings.enable_password).collect();
        let mut steps = Vec::new();
        let (what, is_write) = match &call.request {
            Request::Exec(exec) if exec.interrupt => {
                (format!("interrupt, exec {}", masked(&exec.command, &secrets)), true)
            }
            Request::Exec(exec) => {
                let commands = [&exec.command].into_iter().chain(&exec.later).map(|command| masked(command, &secrets));
                (format!("exec {}", commands.collect::<Vec<_>>().join("; ")), true)
            }
            Request::Run(run) => {
                secrets.extend(run.steps.iter().flat_map(Step::secrets));
                let sent = run.steps.iter().enumerate().filter_map(|(at, step)| Some((at, described(step, &secrets)?)));
                steps.extend(sent.take(MAX_TEXT_BYTES / 16));
                ("run ".to_owned(), true)
            }
            Request::Config(config) => (config_work(&config.work), true),
            Request::Reconnect => ("reconnect".to_owned(), true),
            Request::Watch(WatchRequest { attach: Some(Mode::Interact | Mode::Exclusive), .. }) => {
                ("attach".to_owned(), true)
            }
            // Getting a node ready takes many of these, and has one line for them all.
            Request::Ready(_) => return None,
            // It is logged as the machine call that it serves.
            Request::Converse(_) => return None,
            // These send at most a wake's Enter.
            Request::Watch(WatchRequest { attach: None | Some(Mode::Observe), .. }) => ("watch".to_owned(), false),
            Request::Wait(wait) => (format!("wait {}", masked(wait.pattern.as_str(), &secrets)), false),
            Request::Collect(collect) => (format!("collect {}", collect.command_id), false),
            // It does nothing to the console, and a spinner asks twice a second.
            Request::History { .. } | Request::Screen => return None,
            Request::Open { .. } => ("open".to_owned(), false),
        };
        if !is_write && records.is_empty() {
            return None;
        }
        let mut audit = Self::new(&what, node, caller, call.session.as_deref(), records);
        audit.is_write = is_write;
        audit.steps = steps;
        Some(audit)
    }

    /// For all the keys that getting a node ready may take: wakes, credentials and answers to a pager.
    pub fn of_ready(node: &Node, caller: &Caller, session: Option<&str>) -> Self {
        Self::new("ready", node, caller, session, &caller.records(node))
    }

    fn new(what: &str, node: &Node, caller: &Caller, session: Option<&str>, records: &[Record]) -> Self {
        Self {
            who: caller.access.label(&caller.owner),
            pid: caller.pid,
            lab: node.lab.clone(),
            node: node.key.clone(),
            session: session.unwrap_or_default().to_owned(),
            what: head(what, MAX_TEXT_BYTES).to_owned(),
            is_write: true,
            steps: Vec::new(),
            outcome: None,
            marks: Marks::begin(records, node, caller, what.trim_end()),
        }
    }

    /// For a stream, which is logged when it opens and whose end is marked in the records much later.
    pub fn take_marks(&mut self) -> Option<Marks> {
        self.marks.take()
    }

    pub fn conclude_with(&mut self, error: Option<&Error>) {
        self.outcome = Some(error.map(Error::code));
        self.end_marks(error.map(|error| &*error.message), None);
    }

    pub fn conclude(&mut self, reply: &Reply) {
        // A run that was not cued has sent nothing.
        if matches!(&reply.body, Body::Run(ran) if ran.steps.is_empty()) && reply.fault.is_none() {
            self.is_write = false;
        }
        let results = if let Body::Run(ran) = &reply.body { &ran.steps[..] } else { &[] };
        for (place, sent) in &mut self.steps {
            if let (Sent::Line(text), Some(StepResult { in_the_clear: true, .. })) = (&mut *sent, results.get(*place)) {
                *sent = Sent::Shown(std::mem::take(text));
            }
        }
        reply.session.iter().for_each(|session| self.session.clone_from(&session.id));
        let executed = if let Body::Exec(executed) = &reply.body { Some(executed) } else { None };
        let complaint = executed.map(|executed| &*executed.device_error).filter(|complaint| !complaint.is_empty());
        let code = reply.fault.clone().map(|fault| wire::error(fault).code());
        self.outcome = Some(code.or(complaint.map(|_| ErrorCode::DeviceError)));
        // A configuration's error quotes a line of its source.
        let fault = reply.fault.as_ref().filter(|_| !matches!(reply.body, Body::Config(_)));
        self.end_marks(fault.map(|fault| &*fault.message).or(complaint), executed);
    }

    fn end_marks(&mut self, message: Option<&str>, executed: Option<&Executed>) {
        let Some(marks) = &mut self.marks else { return };
        let mut ending = format!("outcome={}", outcome_name(self.outcome));
        if let Some(executed) = executed {
            let _ = write!(ending, " sent={} resumed={}", executed.sent, executed.resumed);
        }
        if let Some(execution) = executed.and_then(|executed| executed.execution.as_ref()) {
            let _ = write!(ending, " command_id={}", execution.id);
        }
        marks.end(ending, message);
    }
}

impl Drop for Audit {
    fn drop(&mut self) {
        let steps = self.steps.iter().map(|(_, sent)| if let Sent::Shown(text) = sent { text } else { MASK });
        let what = self.what.clone() + &steps.collect::<Vec<_>>().join("; ");
        if let Some(marks) = self.marks.as_mut().filter(|_| !self.steps.is_empty()) {
            marks.describe(&what);
        }
        if self.is_write {
            let Self { who, pid, lab, node, .. } = &self;
            let what = head(&what, MAX_TEXT_BYTES);
            let (session, outcome) = (head(&self.session, SESSION_BYTES), outcome_name(self.outcome));
            tracing::info!(target: "eve_iac::write", ?who, pid, ?lab, ?node, ?session, ?what, %outcome);
        }
    }
}

fn outcome_name(outcome: Option<Option<ErrorCode>>) -> String {
    outcome.map_or("abandoned".to_owned(), |code| code.map_or("ok".to_owned(), ErrorCode::name))
}

/// A source may hold any secret, so only its size is logged.
fn config_work(work: &ConfigWork) -> String {
    match work {
        ConfigWork::Show => "config show".to_owned(),
        ConfigWork::Diff { source, .. } => format!("config diff ({} lines)", source.lines().count()),
        ConfigWork::Push { source, save, .. } => {
            format!("config push ({} lines){}", source.lines().count(), if *save { ", save" } else { "" })
        }
    }
}

fn described(step: &Step, secrets: &[&SecretString]) -> Option<Sent> {
    let answers_password = step
        .expect
        .as_ref()
        .is_some_and(|pattern| ["assw", "ecret"].iter().any(|part| pattern.as_str().to_lowercase().contains(part)));
    Some(Sent::Shown(match step.send.as_ref()? {
        Keys::Line(text) if !answers_password => return Some(Sent::Line(masked(text, secrets))),
        Keys::Line(_) | Keys::Secret(_) => MASK.to_owned(),
        Keys::Raw(keys) => format!("({} bytes of keys)", keys.len()),
        Keys::Lines(lines) => format!("({} lines)", lines.len()),
        Keys::Break => "(BREAK)".to_owned(),
    }))
}

fn masked(text: &str, secrets: &[&SecretString]) -> String {
    let known = secrets.iter().map(|secret| secret.expose_secret()).filter(|secret| !secret.is_empty());
    let known_at = known.filter_map(|secret| text.find(secret)).min();
    let lower = text.to_ascii_lowercase();
    let hint = BEFORE_SECRETS.iter().filter_map(|word| lower.find(word)).min();
    let hinted_at = hint.and_then(|at| Some(at + 1 + lower[at..].find([' ', '=', ':'])?));
    known_at.into_iter().chain(hinted_at).min().map_or_else(|| text.to_owned(), |at| [&text[..at], MASK].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_cut_where_a_secret_may_start() {
        for (text, logged) in [
            ("show ip route", "show ip route"),
            ("echo hunter2 | tee a", "echo ********"),
            ("username a Secret 0 b c", "username a Secret ********"),
            ("export API_TOKEN=b", "export API_TOKEN=********"),
        ] {
            assert_eq!(masked(text, &[&"hunter2".into()]), logged);
        }
    }
}
