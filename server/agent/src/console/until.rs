//! `ExecConsoleUntil`. Each try is an ordinary exec, so others get their turns between two tries.

use std::time::Duration;

use eve_iac_api::{Error, ErrorCode, ExecConsoleUntilRequest, ExecResult};
use eve_iac_engine::{Effort, ExecRequest, Pattern, Request, Scan, Scanner, TOO_SLOW};
use eve_iac_hub::aside;
use tokio::task::yield_now;
use tokio::time::{Instant, sleep_until, timeout_at};

use super::{exec, guard};
use crate::caller::{Caller, find};
use crate::checks::{self, invalid};

const MAX_MS: u32 = 3_600_000;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
const DEFAULT_PAUSE: Duration = Duration::from_millis(500);
const SHORTEST_PAUSE: Duration = Duration::from_millis(10);
/// The last try begins as the time runs out. Every try gets at least this long, so that a quick command is not left running.
const SHORTEST_TRY: Duration = Duration::from_secs(1);

impl Caller {
    pub async fn exec_until(mut self, request: ExecConsoleUntilRequest) -> Result<ExecResult, Error> {
        self.access.may_write()?;
        let command = exec::command(request.command, false)?;
        guard::check(&command, "the device, so it is not repeated; run it once with exec")?;
        let source = checks::awaited(request.pattern)?;
        let timeout = checks::duration("timeout_ms", request.timeout_ms, MAX_MS)?.unwrap_or(DEFAULT_TIMEOUT);
        let pause = checks::duration("every_ms", request.every_ms, MAX_MS)?.unwrap_or(DEFAULT_PAUSE);
        if pause < SHORTEST_PAUSE {
            return Err(invalid(format!("`every_ms` is too small; give {} or more", SHORTEST_PAUSE.as_millis())));
        }
        let mut each_try = ExecRequest {
            command,
            timeout: timeout.max(SHORTEST_TRY),
            max_output_bytes: checks::output_bytes(request.max_output_bytes)?,
            // What an earlier call has left to be collected is not the present state.
            again: true,
            only_print: request.only_print,
            ..ExecRequest::default()
        };
        let lab = self.lab(request.lab, request.node.as_deref()).await?;
        let node = find(&lab, request.node.as_deref())?;
        self.check_rights(node).await?;
        self = self.with_overrides(request.prompt, request.dialect).await?;
        let pattern = checks::pattern("pattern", &source, self.agent.config.limits.pattern_bytes).await?;
        let deadline = Instant::now() + timeout;
        let mut tries = Tries { session_id: request.session_id.unwrap_or_default(), ..Tries::default() };
        loop {
            let (session, wake) = (Some(tries.session_id.clone()), request.wake && tries.count == 0);
            let result = tries.note(self.call(node, session, wake, Request::Exec(each_try.clone())).await?.into());
            let search =
                async { result.ok && result.device_error.is_empty() && is_found(&pattern, &result.output).await };
            let Ok(is_match) = timeout_at(deadline.max(Instant::now() + SHORTEST_TRY), search).await else {
                let error = Error::new(ErrorCode::WaitTimeout, format!("the pattern {TOO_SLOW}"));
                return Ok(ExecResult { ok: false, error: Some(error), ..result });
            };
            if is_match || !tries.may_go_on_after(&result) {
                return Ok(result);
            }
            if Instant::now() >= deadline {
                return Ok(tries.run_out(result, timeout));
            }
            tries.keep(result);
            sleep_until(deadline.min(Instant::now() + pause)).await;
            each_try.timeout = deadline.saturating_duration_since(Instant::now()).max(SHORTEST_TRY);
        }
    }
}

/// A search that may take long is made in pieces, so that dropping it ends it.
async fn is_found(pattern: &Pattern, mut output: &str) -> bool {
    if !Pattern::are_costly_to_find([pattern], output.len()) {
        return pattern.is_match(output);
    }
    let (mut scanner, mut scan) = (Scanner::new(pattern), Scan::Nothing);
    while !output.is_empty() && scan != Scan::Final {
        scan = aside(|| scanner.push_within(&mut output, &Effort::of(Effort::LONG))).await;
        yield_now().await;
    }
    scan != Scan::Nothing
}

#[derive(Default)]
struct Tries {
    count: u32,
    session_id: String,
    has_recovered: bool,
    /// The last try that ran to its prompt.
    finished: Option<ExecResult>,
}

impl Tries {
    /// Counts a try, and follows a session that it has had to replace.
    fn note(&mut self, result: ExecResult) -> ExecResult {
        self.count += 1;
        self.has_recovered |= result.recovered;
        if !result.session_id.is_empty() {
            self.session_id.clone_from(&result.session_id);
        }
        ExecResult { session_id: self.session_id.clone(), recovered: self.has_recovered, ..result }
    }

    /// A console that has answered once may be rebooting, or busy for a while. One that never has is reported at once.
    fn may_go_on_after(&self, result: &ExecResult) -> bool {
        use ErrorCode::*;
        match result.error.as_ref().map(Error::code) {
            None | Some(ConsoleBusy | CommandTimeout) => true,
            Some(NoPrompt | ConnectFailed | ConnectionLost | Interrupted | NodeStopped) => self.finished.is_some(),
            Some(_) => false,
        }
    }

    fn keep(&mut self, result: ExecResult) {
        if result.ok {
            self.finished = Some(result);
        }
    }

    /// The last whole output, with what has kept it from matching. With none, the last try's own failure says more.
    fn run_out(self, last: ExecResult, timeout: Duration) -> ExecResult {
        let (cause, shown) = match (&last.error, self.finished) {
            (Some(_), None) => return last,
            (Some(error), Some(finished)) => {
                let ExecResult { session_id, recovered, elapsed_ms, .. } = last;
                let cause = format!("the last of them failed: {}", error.message);
                (cause, ExecResult { session_id, recovered, elapsed_ms, ..finished })
            }
            (None, _) if !last.device_error.is_empty() => {
                (format!("the device rejected the last, so check the command: {}", last.device_error), last)
            }
            (None, _) if last.truncated => ("its end was cut off, so raise `max_output_bytes`".to_owned(), last),
            (None, _) => ("check the pattern against the last output, or give a larger timeout".to_owned(), last),
        };
        let (millis, count) = (timeout.as_millis(), self.count);
        let message = format!("the output did not match in {millis} ms and {count} tries; {cause}");
        let error = Error { recoverable: shown.only_prints, ..Error::new(ErrorCode::WaitTimeout, message) };
        ExecResult { ok: false, error: Some(error), ..shown }
    }
}
