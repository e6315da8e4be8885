//! Checks a whole request, and only then starts a job on each of its nodes.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use eve_iac_api::{self as api, ConfigEachResponse, ConfigResult, ConfigSource, Error, ErrorCode};
use eve_iac_engine::{ConfigRequest, ConfigWork, Pattern, Request};
use eve_iac_lab::{Lab, Node};
use futures_util::stream::{self, Stream};
use tokio::task::{JoinSet, spawn_blocking};

use super::results::{self, Against};
use super::sources::Sources;
use crate::caller::{Caller, find};
use crate::checks::{self, MAX_WAIT_MS, invalid};
use crate::selection::Selection;

const MAX_TIMEOUT_MS: u32 = 3_600_000;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);
const DEFAULT_LINE_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_ALLOWED: usize = 32;

pub struct Batch {
    pub lab: Option<api::Lab>,
    pub selection: Selection,
    pub session_ids: Vec<String>,
    pub timeout_ms: Option<u32>,
    pub line_timeout_ms: Option<u32>,
    pub wake: bool,
    pub prompt: Option<String>,
    pub dialect: Option<String>,
    pub purpose: Purpose,
}

pub enum Purpose {
    Get { previous: Vec<ConfigSource> },
    Diff { sources: Vec<ConfigSource>, allow: Vec<String> },
    Push { sources: Vec<ConfigSource>, allow: Vec<String>, save: bool },
}

struct Job {
    key: String,
    session: Option<String>,
    wake: bool,
    request: ConfigRequest,
    against: Against,
}

impl Caller {
    /// Every node is under way before this returns, whether or not the stream is read. Dropping it cancels them.
    pub async fn configure(
        mut self,
        batch: Batch,
    ) -> Result<impl Stream<Item = Result<ConfigEachResponse, Error>>, Error> {
        self.access.may_write()?;
        let timeout = checks::duration("timeout_ms", batch.timeout_ms, MAX_TIMEOUT_MS)?.unwrap_or(DEFAULT_TIMEOUT);
        let line_timeout = checks::duration("line_timeout_ms", batch.line_timeout_ms, MAX_WAIT_MS)?;
        let lab = self.lab(batch.lab, None).await?;
        self = self.with_overrides(batch.prompt, batch.dialect).await?;
        batch.selection.check_sessions(&batch.session_ids, &lab)?;
        let nodes = distinct_nodes(batch.selection, &lab)?;
        let works = self.works(batch.purpose, &nodes, &lab).await?;
        let total = nodes.len() as u32;
        let timeout = timeout.saturating_sub(self.began.elapsed());
        let mut sessions = batch.session_ids.into_iter();
        let mut running = JoinSet::new();
        for (index, (node, (work, against))) in (0..).zip(nodes.into_iter().zip(works)) {
            let request = ConfigRequest { work, timeout, line_timeout: line_timeout.unwrap_or(DEFAULT_LINE_TIMEOUT) };
            let job = Job { key: node.key.clone(), session: sessions.next(), wake: batch.wake, request, against };
            let result = self.clone().run_job(job, lab.clone());
            running.spawn(async move { Ok(ConfigEachResponse { index, total, result: Some(result.await?) }) });
        }
        Ok(stream::poll_fn(move |context| {
            running.poll_join_next(context).map(|joined| Some(joined?.unwrap_or_else(|error| Err(internal(&error)))))
        }))
    }

    /// What each node is to do, and what its diff is made against.
    async fn works(&self, purpose: Purpose, nodes: &[&Node], lab: &Lab) -> Result<Vec<(ConfigWork, Against)>, Error> {
        let (sources, allow, save) = match purpose {
            Purpose::Get { previous } => {
                let previous = Sources::new(previous, lab)?;
                let backup =
                    |node: &&Node| Against::Backup(previous.own(node).map(|source| source.text.as_str().into()));
                return Ok(nodes.iter().map(|node| (ConfigWork::Show, backup(node))).collect());
            }
            Purpose::Diff { sources, allow } => (sources, allow, None),
            Purpose::Push { sources, allow, save } => (sources, allow, Some(save)),
        };
        let allowed = self.allowed(allow).await?;
        let texts = Sources::new(sources, lab)?.render(nodes, lab, self).await?;
        let work = |source: Arc<str>| match save {
            Some(save) => (ConfigWork::Push { source, allowed: allowed.clone(), save }, Against::Earlier),
            None => (ConfigWork::Diff { source: source.clone(), allowed: allowed.clone() }, Against::Source(source)),
        };
        Ok(texts.into_iter().map(work).collect())
    }

    async fn allowed(&self, allow: Vec<String>) -> Result<Vec<Pattern>, Error> {
        if allow.len() > MAX_ALLOWED || allow.iter().any(String::is_empty) {
            return Err(invalid(format!("give `allow` {MAX_ALLOWED} patterns at most, and none that is empty")));
        }
        let mut allowed = Vec::new();
        for source in &allow {
            allowed.push(checks::pattern("allow", source, self.agent.config.limits.pattern_bytes).await?);
        }
        Ok(allowed)
    }

    /// Fails only if the agent stops.
    async fn run_job(self, job: Job, lab: Arc<Lab>) -> Result<ConfigResult, Error> {
        let node = find(&lab, Some(&job.key))?;
        let name = node.name.clone();
        let result = match self.call(node, job.session, job.wake, Request::Config(job.request)).await {
            Ok(answer) => {
                let compare = move || results::of(answer, &job.against, &self.agent.config.dialects, lab.secrets());
                spawn_blocking(compare).await.map_err(|error| internal(&error))?
            }
            Err(error) if error.code() == ErrorCode::NoAgent => return Err(error),
            Err(error) => ConfigResult { error: Some(error), node: job.key, ..ConfigResult::default() },
        };
        Ok(ConfigResult { name, ..result })
    }
}

/// A node that was named twice would be changed twice.
fn distinct_nodes(selection: Selection, lab: &Lab) -> Result<Vec<&Node>, Error> {
    let nodes: Vec<_> = selection.resolve(lab)?.iter().map(|node| find(lab, Some(node))).collect::<Result<_, _>>()?;
    let mut seen = HashSet::new();
    match nodes.iter().find(|node| !seen.insert(&node.key)) {
        Some(twice) => Err(invalid(format!("the node {:?} is named twice; name it once", twice.key))),
        None => Ok(nodes),
    }
}

pub fn internal(error: &tokio::task::JoinError) -> Error {
    Error::new(ErrorCode::Internal, error.to_string())
}
