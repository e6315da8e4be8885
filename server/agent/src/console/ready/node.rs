//! Brings one node to a usable prompt, with the Hub's own exec and run.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use eve_iac_api::{Error, ErrorCode, Phase, ReadyResult};
use eve_iac_engine::{Body, Event, ReadyRequest, Request, RunRequest, SecretWords, Step, WatchRequest};
use eve_iac_lab::{Lab, Node};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until};

use crate::caller::{Caller, find};
use crate::console::audit::Audit;
use crate::console::call::Answer;
use crate::console::call::Prepared;
use crate::console::streams::LOOK_AGAIN;
use crate::wire;

/// A boot may ask a question and go on by itself.
const QUESTION_PATIENCE: Duration = Duration::from_secs(15);
/// How often `login` steps that begin with boot text get a chance.
const CUE_INTERVAL: Duration = Duration::from_secs(2);

pub struct Readying {
    pub caller: Caller,
    pub session: Option<String>,
    pub deadline: Instant,
    pub after_reboot: bool,
    /// The lab's, which an error must not quote.
    pub secrets: SecretWords,
    pub progress: watch::Sender<ReadyResult>,
}

/// What has been done since the console was last connected.
#[derive(Default)]
struct Attempt {
    ran_steps: bool,
    gave_credentials: bool,
    /// The count of bytes received when a question was first met, and when that was.
    asked: Option<(u64, Instant)>,
}

impl Readying {
    pub async fn run(self, lab: Arc<Lab>) {
        let name = self.progress.borrow().node.clone();
        let outcome = async {
            let node = find(&lab, Some(&name))?;
            self.progress.send_modify(|result| result.node.clone_from(&node.key));
            let mut audit = Audit::of_ready(node, &self.caller, self.session.as_deref());
            let outcome = tokio::select! {
                biased;
                answer = self.reach(node) => answer,
                never = self.follow(node) => match never {},
            };
            audit.conclude_with(outcome.as_ref().map_or_else(Some, |answer| answer.error.as_ref()));
            outcome
        };
        let outcome = outcome.await;
        self.progress.send_modify(|result| {
            result.elapsed_ms = self.caller.elapsed_ms();
            match outcome {
                Err(error) => result.error = Some(error),
                Ok(answer) => {
                    result.prompt_guessed = matches!(&answer.body, Body::Exec(executed) if executed.prompt_guessed);
                    (result.ok, result.connected) =
                        (answer.error.is_none(), result.connected || answer.error.is_none());
                    (result.error, result.phase, result.prompt) = (answer.error, answer.phase, answer.prompt);
                    (result.hub_id, result.session_id, result.recovered) =
                        (answer.hub_id, answer.session_id, answer.recovered);
                }
            }
        });
    }

    /// Keeps the console dialled between attempts, and reports what it shows.
    async fn follow(&self, node: &Node) -> Infallible {
        loop {
            let watch = WatchRequest { after_seq: None, max_bytes: None, attach: None, patient: true };
            if let Ok(Prepared { endpoint: Ok(endpoint), call, .. }) =
                self.caller.prepare(node, None, false, Request::Watch(watch)).await
                && let Ok(mut stream) = self.caller.agent.hubs.stream(endpoint, call).await
            {
                while let Ok(event) = stream.next().await {
                    self.progress.send_if_modified(|result| self.note(event, result));
                }
            }
            sleep(LOOK_AGAIN).await;
        }
    }

    fn note(&self, event: Event, result: &mut ReadyResult) -> bool {
        match event {
            Event::Opened { showing, .. } | Event::Phase(showing) => {
                (result.phase, result.prompt) = (wire::phase(showing.phase), showing.prompt);
            }
            Event::Connected | Event::Disconnected(_) => result.connected = matches!(event, Event::Connected),
            _ => return false,
        }
        result.elapsed_ms = self.caller.elapsed_ms();
        true
    }

    async fn reach(&self, node: &Node) -> Result<Answer, Error> {
        let mut attempt = Attempt::default();
        loop {
            let answer = self.go_on(node, &mut attempt).await?;
            let pause = match answer.error.as_ref().map(Error::code) {
                Some(ErrorCode::ConnectFailed | ErrorCode::ConnectionLost | ErrorCode::NodeStopped) => {
                    attempt = Attempt::default();
                    LOOK_AGAIN
                }
                Some(ErrorCode::NoPrompt) => Duration::ZERO,
                Some(ErrorCode::ConsoleBusy) => LOOK_AGAIN,
                Some(ErrorCode::InputRequired) => {
                    attempt.asked.take_if(|(seq, _)| *seq != answer.rx_to);
                    if attempt.asked.get_or_insert((answer.rx_to, Instant::now())).1.elapsed() >= QUESTION_PATIENCE {
                        return Ok(explained(answer));
                    }
                    LOOK_AGAIN
                }
                _ => return Ok(answer),
            };
            sleep_until(self.deadline.min(Instant::now() + pause)).await;
            if Instant::now() >= self.deadline {
                return Ok(explained(answer));
            }
        }
    }

    /// Gets as far as it can: the node's `login` steps come first wherever they are cued, and then its credentials.
    async fn go_on(&self, node: &Node, attempt: &mut Attempt) -> Result<Answer, Error> {
        let settings = &self.caller.target(node)?.settings;
        loop {
            if settings.login.is_empty() || attempt.ran_steps {
                return self.probe(node, true, Duration::MAX, attempt).await;
            }
            let stop = self.probe(node, false, CUE_INTERVAL, attempt).await?;
            let code = stop.error.as_ref().map(Error::code);
            let blind = settings.login[0].expect.is_none()
                && if code.is_none() {
                    attempt.gave_credentials
                } else {
                    stop.phase == Phase::Login as i32 && settings.username.is_none()
                };
            let restarted = code != Some(ErrorCode::NoPrompt) || !self.after_reboot;
            if matches!(code, None | Some(ErrorCode::AuthRequired | ErrorCode::InputRequired | ErrorCode::NoPrompt))
                && restarted
            {
                let ran = self.run_steps(node, &settings.login, !blind).await?;
                attempt.ran_steps = matches!(&ran.body, Body::Run(ran) if !ran.steps.is_empty());
                match ran.error {
                    Some(error) if attempt.ran_steps => {
                        let message = format!("in the node's `login`: {}", self.secrets.hide_in(&error.message));
                        return Ok(Answer { error: Some(Error { message, ..error }), ..ran });
                    }
                    _ if attempt.ran_steps => continue,
                    _ => {}
                }
            }
            if code != Some(ErrorCode::AuthRequired) {
                return Ok(stop);
            }
            let entered = self.probe(node, true, Duration::MAX, attempt).await?;
            attempt.gave_credentials |= stop.phase != Phase::PressReturn as i32;
            let code = entered.error.as_ref().map(Error::code);
            // Credentials may lead to something that the steps are for, such as a second login.
            let moved =
                entered.rx_to != stop.rx_to && matches!(code, Some(ErrorCode::AuthRequired | ErrorCode::InputRequired));
            if code.is_some() && !moved {
                return Ok(entered);
            }
        }
    }

    async fn probe(&self, node: &Node, enter: bool, at_most: Duration, attempt: &Attempt) -> Result<Answer, Error> {
        let timeout = self.deadline.saturating_duration_since(Instant::now()).min(at_most);
        let after_reboot = self.after_reboot && !attempt.ran_steps && !attempt.gave_credentials;
        let request = Request::Ready(ReadyRequest { timeout, enter, after_reboot });
        self.caller.call(node, self.session.clone(), false, request).await
    }

    async fn run_steps(&self, node: &Node, steps: &[Step], only_if_cued: bool) -> Result<Answer, Error> {
        let timeout = Some(self.deadline.saturating_duration_since(Instant::now()));
        let request = Request::Run(RunRequest { steps: steps.to_vec(), timeout, only_if_cued });
        self.caller.call(node, self.session.clone(), false, request).await
    }
}

/// Exec's own advice names flags that this call does not have.
fn explained(mut answer: Answer) -> Answer {
    let Some(error) = &mut answer.error else { return answer };
    let message = match error.code() {
        ErrorCode::InputRequired => "the node asks a question; answer it in the node's `login` steps, or with a run",
        ErrorCode::NoPrompt if error.message.contains("--wake") => {
            "the node showed no prompt in time; give a larger timeout, or see what it printed with `console history`"
        }
        _ => return answer,
    };
    error.message = message.to_owned();
    answer
}
