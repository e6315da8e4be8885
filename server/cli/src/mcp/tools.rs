//! Each tool as a call to the agent.

use eve_iac_api::*;
use eve_iac_client::{Client, Options};
use tokio::sync::OnceCell;

use super::bounds::{Bounds, TEXT_BYTES};
use super::results::{self, Console, Reply};
use super::{Scope, inputs, many};
use crate::output::json::short_name;
use crate::output::progress::phase_name;

const HISTORY_BYTES: u32 = 8 << 10;
/// Enough of an output is fetched for its tail to be its real end.
const FETCHED_BYTES: u32 = 32 << 20;
const MAX_TARGETS: usize = 256;
const MAX_LISTED: usize = 256;
const MAX_REMARKS: usize = 32;
const MAX_GROUPS: usize = 32;

pub type Called<T> = Result<Reply<T>, Error>;

pub struct Tools {
    pub labs: Vec<(String, Lab)>,
    pub scope: Scope,
    options: Options,
    client: OnceCell<Client>,
}

impl Tools {
    pub fn new(labs: Vec<(String, Lab)>, options: Options, scope: Scope) -> Self {
        Self { labs, scope, options, client: OnceCell::new() }
    }

    pub fn lab_names(&self) -> String {
        self.labs.iter().map(|(name, _)| format!("{name:?}")).collect::<Vec<_>>().join(", ")
    }

    pub async fn exec(&self, input: inputs::Exec, bounds: &Bounds) -> Called<results::Executed> {
        let inputs::Exec { lab, node, command, timeout_ms, session_id, interrupt, again, wake, prompt } = input;
        let request = ExecConsoleRequest {
            lab: self.lab(lab).await?,
            node: Some(node),
            command: Some(command),
            only_print: self.only_print(wake || prompt.is_some()).await?,
            timeout_ms,
            session_id,
            interrupt,
            wake,
            again,
            prompt,
            max_output_bytes: Some(FETCHED_BYTES),
            ..Default::default()
        };
        Ok(results::executed(&self.client().await?.exec_console(request).await?, TEXT_BYTES, bounds))
    }

    pub async fn exec_many(&self, input: inputs::ExecMany, bounds: &Bounds) -> Called<results::Many> {
        let inputs::ExecMany { lab, command, nodes, all, groups, targets, timeout_ms, wake } = input;
        let (lab, client, only_print) = (self.lab(lab).await?, self.client().await?, self.only_print(wake).await?);
        let may_be_several = |name: &&String| name.contains(['*', '?', '[', ',']);
        let patterns: Vec<_> = nodes.iter().filter(may_be_several).cloned().collect();
        let mut count = nodes.len() - patterns.len() + targets.len();
        if all || !groups.is_empty() || !patterns.is_empty() {
            let request = ListNodesRequest { lab: lab.clone(), nodes: patterns, groups: groups.clone() };
            count += client.list_nodes(request).await?.nodes.len();
        }
        if count > MAX_TARGETS {
            return Err(invalid(format!("that is more than {MAX_TARGETS} nodes; name fewer in `nodes`")));
        }
        let target =
            |inputs::ManyTarget { node, command, session_id }| ExecTarget { node: Some(node), command, session_id };
        let targets = targets.into_iter().map(target).collect();
        let request = ExecConsoleManyRequest {
            lab,
            command,
            nodes,
            all,
            groups,
            targets,
            timeout_ms,
            wake,
            only_print,
            ..Default::default()
        };
        let results = client.exec_console_many(request).await?.results;
        let all_failed = results.iter().all(|result| !result.ok);
        let error = results.first().and_then(|result| result.error.clone()).filter(|_| all_failed);
        Ok(Reply::new(error, bounds, many::fitted(&results, bounds)))
    }

    pub async fn history(&self, input: inputs::History, bounds: &Bounds) -> Called<results::Recalled> {
        let inputs::History { lab, node, max_bytes, after_seq, screen, session_id } = input;
        if max_bytes.is_some_and(|bytes| bytes as usize > TEXT_BYTES) {
            return Err(invalid(format!("`max_bytes` is too large; give {TEXT_BYTES} or less")));
        }
        let request = GetConsoleHistoryRequest {
            lab: self.lab(lab).await?,
            node: Some(node),
            session_id: self.session(session_id),
            max_bytes: max_bytes.or(Some(HISTORY_BYTES)).filter(|_| !screen),
            after_seq,
            screen,
            mask_secrets: false,
        };
        let got = self.client().await?.get_console_history(request).await?;
        let console = Console::new(&got.node, &got.prompt, got.phase(), (got.session_id, got.recovered), bounds);
        let (text, cut) = bounds.text(&got.text, TEXT_BYTES);
        let recalled = results::Recalled {
            console,
            text,
            truncated: cut || got.truncated,
            start_seq: got.start_seq,
            end_seq: got.end_seq,
            cursor_row: got.cursor_row,
            highlighted_rows: got.highlighted_rows,
        };
        Ok(Reply::new(got.error, bounds, recalled))
    }

    pub async fn wait(&self, input: inputs::Wait, bounds: &Bounds) -> Called<results::Waited> {
        let request = WaitConsoleRequest {
            lab: self.lab(input.lab).await?,
            node: Some(input.node),
            pattern: Some(input.pattern),
            timeout_ms: input.timeout_ms,
            session_id: self.session(input.session_id),
            after_seq: input.after_seq,
            from_now: input.from_now,
            observe: self.scope != Scope::Full,
            ..Default::default()
        };
        let got = self.client().await?.wait_console(request).await?;
        let console = Console::new(&got.node, &got.prompt, got.phase(), (got.session_id, got.recovered), bounds);
        let (output, cut) = bounds.text(&got.output, HISTORY_BYTES as usize);
        let (r#match, groups) = (bounds.line(&got.r#match), got.groups.iter().take(MAX_GROUPS));
        let truncated = cut || got.truncated || r#match != got.r#match || got.groups.len() > MAX_GROUPS;
        let groups = groups.map(|group| bounds.line(group)).collect();
        Ok(Reply::new(
            got.error,
            bounds,
            results::Waited { console, r#match, groups, output, truncated, rx_to: got.rx_to },
        ))
    }

    pub async fn run(&self, input: inputs::Run, bounds: &Bounds) -> Called<results::Ran> {
        let inputs::Run { lab, node, steps, timeout_ms, session_id, wake } = input;
        let steps = steps.into_iter().map(Into::into).collect();
        let request = RunConsoleRequest {
            lab: self.lab(lab).await?,
            node: Some(node),
            steps,
            timeout_ms,
            session_id,
            wake,
            ..Default::default()
        };
        let got = self.client().await?.run_console(request).await?;
        let (transcript, cut) = bounds.text(&got.transcript, TEXT_BYTES);
        let remark = |remark: &ConsoleRemark| results::Remark {
            step: remark.step,
            line: remark.line,
            text: bounds.line(&remark.text),
        };
        let ran = results::Ran {
            console: Console::new(&got.node, &got.prompt, got.phase(), (got.session_id, got.recovered), bounds),
            failed_step: got.failed_step.try_into().ok(),
            failed_line: Some(got.failed_line).filter(|line| *line > 0),
            device_error: bounds.line(&got.device_error),
            remarks: got.remarks.iter().take(MAX_REMARKS).map(remark).collect(),
            skipped_steps: (0..got.steps.len()).filter(|place| got.steps[*place].skipped).collect(),
            transcript,
            truncated: cut || got.truncated || got.remarks.len() > MAX_REMARKS,
            rx_to: got.rx_to,
        };
        Ok(Reply::new(got.error, bounds, ran))
    }

    pub async fn sessions(&self, input: inputs::Sessions, bounds: &Bounds) -> Called<results::Listing> {
        let only = if input.lab.is_some() { self.lab(input.lab).await? } else { None };
        let (client, wanted, mut listing) =
            (self.client().await?, input.node.unwrap_or_default(), results::Listing::default());
        for (name, lab) in self.labs.iter().filter(|(_, lab)| only.as_ref().is_none_or(|only| only == lab)) {
            let mut nodes =
                client.list_nodes(ListNodesRequest { lab: Some(lab.clone()), ..Default::default() }).await?.nodes;
            nodes.retain(|node| node.node.contains(&wanted) || node.name.contains(&wanted));
            let request = ListConsoleSessionsRequest { lab: Some(lab.clone()), node: None };
            let mut sessions = client.list_console_sessions(request).await?.sessions;
            sessions.retain(|session| nodes.iter().any(|node| node.node == session.node));
            listing.sessions.extend(sessions.into_iter().map(|session| results::Session {
                lab: name.clone(),
                node: bounds.line(&session.node),
                mode: short_name("SessionMode", session.mode().as_str_name()),
                owner: session.owner,
                idle_ms: session.idle_ms,
                session_id: session.session_id,
            }));
            listing.nodes.extend(nodes.into_iter().map(|node| results::Node {
                lab: name.clone(),
                node: bounds.line(&node.node),
                name: bounds.line(&node.name),
                connected: node.connected,
                phase: phase_name(node.phase()),
                prompt: bounds.line(&node.prompt),
                dialect: bounds.line(&node.dialect),
                groups: node.groups.iter().take(MAX_GROUPS).map(|group| bounds.line(group)).collect(),
            }));
        }
        listing.truncated = listing.nodes.len().max(listing.sessions.len()) > MAX_LISTED;
        listing.nodes.truncate(MAX_LISTED);
        listing.sessions.truncate(MAX_LISTED);
        Ok(Reply::new(None, bounds, listing))
    }

    /// Connects on first use, so that a missing agent is a tool's error and not the end of the server.
    async fn client(&self) -> Result<&Client, Error> {
        self.client.get_or_try_init(|| Client::connect_with(self.options.clone())).await
    }

    /// A lab answers to its directory's name, and to the `name` in its file, which only the agent reads.
    async fn lab(&self, name: Option<String>) -> Result<Option<Lab>, Error> {
        let name = name.filter(|name| !name.is_empty());
        let mut found: Vec<_> = match (&name, self.labs.as_slice()) {
            (None, [only]) => vec![only],
            (name, labs) => labs.iter().filter(|(known, _)| Some(known) == name.as_ref()).take(1).collect(),
        };
        if let Some(name) = name.filter(|_| found.is_empty()) {
            for known @ (_, lab) in &self.labs {
                let request = ListNodesRequest { lab: Some(lab.clone()), ..Default::default() };
                let listing = self.client().await?.list_nodes(request).await;
                found.extend(listing.is_ok_and(|listing| listing.lab_name == name).then_some(known));
            }
        }
        match found[..] {
            [(_, lab)] => Ok(Some(lab.clone())),
            _ => Err(invalid(format!("give `lab` as one of {}", self.lab_names()))),
        }
    }

    /// Whether an exec is to be limited to commands that only print. `may_answer` says that it could answer a question.
    async fn only_print(&self, may_answer: bool) -> Result<bool, Error> {
        if self.scope == Scope::Full {
            return Ok(false);
        }
        if may_answer {
            return Err(invalid(
                "this server only diagnoses, so it takes no `wake` or `prompt`; leave them out".to_owned(),
            ));
        }
        // An agent that is too old for this call would also ignore the limit. Any other refuses the empty request.
        match self.client().await?.exec_console_all(ExecConsoleAllRequest::default()).await {
            Err(error) if error.code() != ErrorCode::InvalidArgument => Err(error),
            _ => Ok(true),
        }
    }

    /// Reading needs no session, and naming one that has ended would open a lease.
    fn session(&self, id: Option<String>) -> Option<String> {
        id.filter(|_| self.scope == Scope::Full)
    }
}

pub fn invalid(message: String) -> Error {
    Error::new(ErrorCode::InvalidArgument, message)
}
