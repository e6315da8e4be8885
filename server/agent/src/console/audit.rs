//! One log line for each write: who, node, session and what. It holds no secret, and no attached person's keys.

use eve_iac_api::{Error, ErrorCode};
use eve_iac_engine::{Body, Call, Keys, MASK, Mode, Reply, Request, Step, StepResult, WatchRequest, head};
use eve_iac_lab::Node;
use secrecy::{ExposeSecret, SecretString};

use crate::access::Access;
use crate::wire;

const MAX_TEXT_BYTES: usize = 1024;
/// The rest of a session's id is what makes it unguessable.
const SESSION_BYTES: usize = 29;
/// What follows a word that holds one of these is likely a secret.
const BEFORE_SECRETS: &[&str] = &["pass", "secret", "key", "community", "token", "psk", "auth", "cipher"];

/// The line is written when this is dropped, so that a caller who leaves is logged too.
pub struct Audit {
    who: String,
    node: String,
    session: String,
    what: String,
    /// What a run's steps send, by their place. A line is shown only once it is known where it went.
    steps: Vec<(usize, Sent)>,
    outcome: Option<Option<ErrorCode>>,
}

enum Sent {
    Line(String),
    Shown(String),
}

impl Audit {
    /// `None` for a call that is not logged. Every kind is named, so that a new one must say how it is logged.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn of(call: &Call, node: &Node, access: &Access) -> Option<Self> {
        if !tracing::enabled!(tracing::Level::INFO) {
            return None;
        }
        let mut secrets: Vec<_> = call.settings.password.iter().chain(&call.settings.enable_password).collect();
        let mut steps = Vec::new();
        let what = match &call.request {
            Request::Exec(exec) if exec.interrupt => format!("interrupt, exec {}", masked(&exec.command, &secrets)),
            Request::Exec(exec) => format!("exec {}", masked(&exec.command, &secrets)),
            Request::Run(run) => {
                let all =
                    run.steps.iter().flat_map(|step| step.send.iter().chain(step.answers.iter().map(|a| &a.send)));
                secrets
                    .extend(all.filter_map(|keys| if let Keys::Secret(secret) = keys { Some(secret) } else { None }));
                let sent = run.steps.iter().enumerate().filter_map(|(at, step)| Some((at, described(step, &secrets)?)));
                steps.extend(sent.take(MAX_TEXT_BYTES / 16));
                "run ".to_owned()
            }
            Request::Watch(WatchRequest { attach: Some(Mode::Interact | Mode::Exclusive), .. }) => "attach".to_owned(),
            Request::Watch(WatchRequest { attach: None | Some(Mode::Observe), .. }) => return None,
            // Getting a node ready takes many of these, and has one line for them all.
            Request::Ready(_) => return None,
            // These send at most a wake's Enter.
            Request::Wait(_) | Request::History { .. } | Request::Open { .. } => return None,
        };
        let who = access.label(&call.owner);
        let (node, what) = (node.key.clone(), head(&what, MAX_TEXT_BYTES).to_owned());
        Some(Self { who, node, session: call.session.clone().unwrap_or_default(), what, steps, outcome: None })
    }

    /// For all the keys that getting a node ready may take: wakes, credentials and answers to a pager.
    pub fn of_ready(node: &Node, owner: &str, session: Option<&str>, access: &Access) -> Self {
        let session = session.unwrap_or_default().to_owned();
        let what = "ready".to_owned();
        Self { who: access.label(owner), node: node.key.clone(), session, what, steps: Vec::new(), outcome: None }
    }

    pub fn conclude_with(&mut self, error: Option<&Error>) {
        self.outcome = Some(error.map(Error::code));
    }

    pub fn conclude(&mut self, reply: &Reply) {
        // A run that was not cued has sent nothing.
        if matches!(&reply.body, Body::Run(ran) if ran.steps.is_empty()) && reply.fault.is_none() {
            self.what.clear();
        }
        let results = if let Body::Run(ran) = &reply.body { &ran.steps[..] } else { &[] };
        for (place, sent) in &mut self.steps {
            if let (Sent::Line(text), Some(StepResult { in_the_clear: true, .. })) = (&mut *sent, results.get(*place)) {
                *sent = Sent::Shown(std::mem::take(text));
            }
        }
        reply.session.iter().for_each(|session| self.session.clone_from(&session.id));
        let was_rejected = matches!(&reply.body, Body::Exec(executed) if !executed.device_error.is_empty());
        let code = reply.fault.clone().map(|fault| wire::error(fault).code());
        self.outcome = Some(code.or(was_rejected.then_some(ErrorCode::DeviceError)));
    }
}

impl Drop for Audit {
    fn drop(&mut self) {
        if self.what.is_empty() {
            return;
        }
        let outcome = self.outcome.map_or("abandoned".to_owned(), |code| code.map_or("ok".to_owned(), ErrorCode::name));
        let steps = self.steps.iter().map(|(_, sent)| if let Sent::Shown(text) = sent { text } else { MASK });
        let what = self.what.clone() + &steps.collect::<Vec<_>>().join("; ");
        let (who, node, session, what) =
            (&self.who, &self.node, head(&self.session, SESSION_BYTES), head(&what, MAX_TEXT_BYTES));
        tracing::info!(target: "eve_iac::write", ?who, ?node, ?session, ?what, %outcome);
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
