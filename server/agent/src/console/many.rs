//! `ExecConsoleMany` and `ExecConsoleEach`.

use std::mem::take;
use std::sync::Arc;

use eve_iac_api::*;
use eve_iac_engine::{ExecRequest, Fault, Share, fair_share};
use eve_iac_lab::{Lab, MAX_NODES};
use futures_util::stream::{self, Stream, TryStreamExt};
use tokio::task::JoinSet;

use super::{exec, guard, sequence};
use crate::caller::{Caller, find};
use crate::checks::{self, MAX_EXEC_MS, MAX_OUTPUT_BYTES};
use crate::selection::Selection;
use crate::wire;

const PURPOSE: &str = "the devices, and exec-many is for reading; use exec on each";
/// The most results of one call, which are its targets times their commands.
const MAX_RESULTS: usize = 1_000_000;

/// What all of a request's targets share.
struct Batch {
    caller: Caller,
    lab: Arc<Lab>,
    /// For each target that has no command of its own.
    commands: Vec<String>,
    /// Each exec's request, but for its commands.
    limits: ExecRequest,
    wake: bool,
}

impl Caller {
    pub async fn exec_many(self, request: ExecConsoleManyRequest) -> Result<ExecConsoleManyResponse, Error> {
        let budget = self.agent.budget.clone();
        let mut finished = std::pin::pin!(self.exec_each(request).await?);
        let (mut results, mut bytes, mut share) = (Vec::new(), 0, budget.share());
        while let Some(ExecConsoleEachResponse { index, total, result }) = finished.try_next().await? {
            let result = afforded(result.unwrap_or_default(), &mut share);
            bytes += result.output.len();
            results.resize(total as usize, ExecResult::default());
            results[index as usize] = result;
            if bytes > 2 * MAX_OUTPUT_BYTES {
                bytes = share_out(&mut results, MAX_OUTPUT_BYTES);
                share.shrink_to(bytes);
            }
        }
        share_out(&mut results, MAX_OUTPUT_BYTES);
        Ok(ExecConsoleManyResponse { results })
    }

    /// Every target is under way before this returns, whether or not the stream is read. Dropping it cancels them.
    pub async fn exec_each(
        mut self,
        mut request: ExecConsoleManyRequest,
    ) -> Result<impl Stream<Item = Result<ExecConsoleEachResponse, Error>>, Error> {
        self.access.may_write()?;
        let limits = ExecRequest {
            timeout: checks::timeout(request.timeout_ms, MAX_EXEC_MS)?,
            max_output_bytes: checks::output_bytes(request.max_output_bytes)?,
            only_print: request.only_print,
            ..ExecRequest::default()
        };
        let lab = self.lab(request.lab.take(), None).await?;
        self = self.with_overrides(request.prompt.take(), request.dialect.take()).await?;
        let targets = targets(&mut request, &lab)?;
        let is_common_used = targets.iter().any(|target| target.command.is_none());
        let commands = if is_common_used { common_commands(request.command, request.commands)? } else { Vec::new() };
        for own in targets.iter().filter_map(|target| target.command.clone()) {
            guard::check(&exec::command(Some(own), false)?, PURPOSE)?;
        }
        let batch = Arc::new(Batch { caller: self, lab, commands, limits, wake: request.wake });
        let total: usize = targets.iter().map(|target| batch.commands_of(target).len()).sum();
        if total > MAX_RESULTS {
            return Err(checks::invalid(format!("that is more than {MAX_RESULTS} results; take fewer nodes at once")));
        }
        let (mut running, mut next_index) = (JoinSet::new(), 0);
        for target in targets {
            let indexes = next_index..;
            next_index += batch.commands_of(&target).len() as u32;
            let (batch, budget) = (batch.clone(), batch.caller.agent.budget.clone());
            running.spawn(async move {
                // Each result counts against the budget until the stream's reader takes it.
                let hold = |result| {
                    let mut share = budget.share();
                    (afforded(result, &mut share), share)
                };
                let held: Vec<_> = batch.exec(target).await?.into_iter().map(hold).collect();
                let each = move |(index, (result, _share))| ExecConsoleEachResponse {
                    index,
                    total: total as u32,
                    result: Some(result),
                };
                Ok::<_, Error>(stream::iter(indexes.zip(held).map(each).map(Ok)))
            });
        }
        let finished = stream::poll_fn(move |context| {
            let failed = |error: tokio::task::JoinError| Err(Error::new(ErrorCode::Internal, error.to_string()));
            running.poll_join_next(context).map(|joined| Some(joined?.unwrap_or_else(failed)))
        });
        Ok(finished.try_flatten())
    }
}

impl Batch {
    fn commands_of<'a>(&'a self, target: &'a ExecTarget) -> &'a [String] {
        target.command.as_ref().map_or(&self.commands, std::slice::from_ref)
    }

    /// One result for each of the target's commands. Fails only if the agent stops.
    async fn exec(self: Arc<Self>, target: ExecTarget) -> Result<Vec<ExecResult>, Error> {
        let commands = self.commands_of(&target);
        let (node, outcome) = match find(&self.lab, target.node.as_deref()) {
            Ok(node) => {
                let request = sequence::request_for(commands, self.limits.clone());
                let answer = self.caller.call(node, target.session_id.clone(), self.wake, request).await;
                (node.key.clone(), answer.map(|answer| sequence::results(answer, commands, node)))
            }
            Err(error) => (target.node.clone().unwrap_or_default(), Err(error)),
        };
        let (mut results, error) = match outcome {
            Err(error) if error.code() == ErrorCode::NoAgent => return Err(error),
            Err(error) => (Vec::new(), error),
            Ok(results) if results.len() == commands.len() => return Ok(results),
            Ok(results) => {
                let error = results.last().and_then(|last| last.error.as_ref()).map_or_else(sequence::cut_off, after);
                (results, error)
            }
        };
        let unsent = |command: &String| ExecResult {
            error: Some(error.clone()),
            node: node.clone(),
            command: self.lab.secrets().hide_in(command),
            phase: Phase::Unknown.into(),
            ..ExecResult::default()
        };
        results.extend(commands[results.len()..].iter().map(unsent));
        Ok(results)
    }
}

/// The result, without its output if the budget has no room for that.
fn afforded(result: ExecResult, share: &mut Share) -> ExecResult {
    if share.grow(result.output.len()) {
        return result;
    }
    let error = result.error.or_else(|| Some(wire::error(Fault::output_budget_spent())));
    ExecResult { ok: false, error, output: String::new(), truncated: true, ..result }
}

/// The error of a command that was not sent, as the one before it had this one.
fn after(error: &Error) -> Error {
    let message = "it was not sent, as an earlier command on this node has failed; see that one's error".to_owned();
    Error { message, ..*error }
}

fn common_commands(command: Option<String>, commands: Vec<String>) -> Result<Vec<String>, Error> {
    let commands = match (command.filter(|command| !command.is_empty()), commands.is_empty()) {
        (command, true) => vec![exec::command(command, false)?],
        (None, false) => sequence::checked(commands)?,
        (Some(_), false) => return Err(checks::invalid("give `command` or `commands`, not both")),
    };
    commands.iter().try_for_each(|command| guard::check(command, PURPOSE))?;
    Ok(commands)
}

fn targets(request: &mut ExecConsoleManyRequest, lab: &Lab) -> Result<Vec<ExecTarget>, Error> {
    let named = |node| ExecTarget { node: Some(node), ..ExecTarget::default() };
    let selection = Selection { nodes: take(&mut request.nodes), all: request.all, groups: take(&mut request.groups) };
    let targets: Vec<_> = match (selection.is_empty(), request.targets.is_empty()) {
        (false, true) => selection.resolve(lab)?.into_iter().map(named).collect(),
        (true, false) => take(&mut request.targets),
        _ => return Err(checks::invalid("give exactly one of `nodes`, `all`, `groups` and `targets`")),
    };
    if targets.len() > MAX_NODES {
        return Err(checks::invalid(format!("there are {} targets; give from 1 to {MAX_NODES}", targets.len())));
    }
    Ok(targets)
}

/// Cuts the longest outputs to one length, so that all fit in `budget`. Returns their total.
fn share_out(results: &mut [ExecResult], budget: usize) -> usize {
    let share = fair_share(results.iter().map(|result| result.output.len()).collect(), budget);
    for result in results.iter_mut().filter(|result| result.output.len() > share) {
        result.output.truncate(result.output.floor_char_boundary(share));
        result.output.shrink_to_fit();
        result.truncated = true;
    }
    results.iter().map(|result| result.output.len()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_outputs_stay_whole_and_long_ones_share_the_rest() {
        let mut results = [100, 4, 50].map(|length| ExecResult { output: "x".repeat(length), ..Default::default() });
        share_out(&mut results, 64);
        assert_eq!(results.map(|result| (result.output.len(), result.truncated)), [(30, true), (4, false), (30, true)]);
    }
}
