//! What finding a console needs of the file system. That may hang, so it is asked on another thread, and before the
//! table of Hubs is locked.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use eve_iac_engine::{Code, Fault};
use eve_iac_lab::{SshAlias, SshLogin};
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout};

use crate::endpoint::CONNECT_TIMEOUT;
use crate::transport::{OpenSshConfig, Route, expanded};

/// An edit of the file itself shows at once, and one of a file that it includes after this long.
const CONFIG_LIFETIME: Duration = Duration::from_secs(2);

/// One call may be for thousands of nodes that share a configuration, so each is read once.
#[derive(Default)]
pub struct SshConfigs(Mutex<HashMap<PathBuf, ReadConfig>>);

struct ReadConfig {
    config: Result<Arc<OpenSshConfig>, String>,
    modified: Option<SystemTime>,
    read_at: Instant,
}

impl SshConfigs {
    pub async fn route(&self, alias: &SshAlias, login: &SshLogin) -> Result<Route, Fault> {
        let file = expanded(&alias.file);
        let route = self.config(&file).await?.and_then(|config| Route::configured(&config, alias, login));
        route.map_err(|cause| Fault::new(Code::InvalidLab, format!("the SSH configuration {file:?} {cause}")))
    }

    async fn config(&self, file: &Path) -> Result<Result<Arc<OpenSshConfig>, String>, Fault> {
        let mut known = self.0.lock().await;
        let modified = ask(file, |file| file.metadata().and_then(|about| about.modified()).ok()).await?;
        known.retain(|_, read| read.read_at.elapsed() < CONFIG_LIFETIME);
        if let Some(read) = known.get(file).filter(|read| read.modified == modified) {
            return Ok(read.config.clone());
        }
        let config = ask(file, OpenSshConfig::read).await?.map(Arc::new);
        known.insert(file.to_owned(), ReadConfig { config: config.clone(), modified, read_at: Instant::now() });
        Ok(config)
    }
}

/// Where a port's or a socket's path leads, if it exists.
pub async fn real_path(path: &Path) -> Result<Option<PathBuf>, Fault> {
    ask(path, |path| path.canonicalize().ok()).await
}

async fn ask<T: Send + 'static>(path: &Path, question: fn(&Path) -> T) -> Result<T, Fault> {
    let asked = path.to_owned();
    let answer = timeout(CONNECT_TIMEOUT, spawn_blocking(move || question(&asked))).await;
    answer.ok().and_then(Result::ok).ok_or_else(|| {
        Fault::new(Code::ConnectFailed, format!("the file system does not answer for {path:?}; check its mount"))
    })
}
