//! Offers a node's credentials, each once: key files, an ssh-agent's keys, then the password in both its ways.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use russh::client::{AuthResult, Handle, KeyboardInteractiveAuthResponse as Asked};
use russh::keys::agent::client::AgentClient;
use russh::keys::{self, HashAlg, PrivateKey, PrivateKeyWithHashAlg};
use russh::{MethodKind, MethodSet};

use super::{Failure, Hop, HostKeys, expanded};

const USUAL_KEYS: [&str; 3] = ["~/.ssh/id_ed25519", "~/.ssh/id_ecdsa", "~/.ssh/id_rsa"];
const MAX_KEY_BYTES: u64 = 64 << 10;
/// Servers hang up after six failures.
const MAX_AGENT_KEYS: usize = 5;
const MAX_ROUNDS: usize = 4;

struct Attempt<'a> {
    session: &'a mut Handle<HostKeys>,
    user: &'a str,
    /// What the server last said that it takes. One that wants two proofs names the second only after the first.
    methods: MethodSet,
}

pub(super) async fn log_in(session: &mut Handle<HostKeys>, hop: &Hop) -> Result<(), Failure> {
    let login = &hop.login;
    let AuthResult::Failure { remaining_methods, .. } = session.authenticate_none(&login.user).await? else {
        return Ok(());
    };
    let mut attempt = Attempt { session, user: &login.user, methods: remaining_methods };
    if attempt.keys(hop).await? {
        return Ok(());
    }
    if let Some(password) = &login.password
        && (attempt.password(password).await? || attempt.type_password(password).await?)
    {
        return Ok(());
    }
    let advice = "check the user, and the node's `password`, `ssh.key` or `ssh.agent`";
    Err(Failure::Refused(format!("the server rejected the login of {:?}; {advice}", login.user)))
}

impl Attempt<'_> {
    fn may_try(&self, method: MethodKind) -> bool {
        self.methods.contains(&method)
    }

    fn is_accepted(&mut self, result: AuthResult) -> bool {
        let AuthResult::Failure { remaining_methods, .. } = result else { return true };
        self.methods = remaining_methods;
        false
    }

    async fn password(&mut self, password: &str) -> Result<bool, Failure> {
        if !self.may_try(MethodKind::Password) {
            return Ok(false);
        }
        let result = self.session.authenticate_password(self.user, password).await?;
        Ok(self.is_accepted(result))
    }

    async fn keys(&mut self, Hop { login, identity_files, .. }: &Hop) -> Result<bool, Failure> {
        if !self.may_try(MethodKind::PublicKey) {
            return Ok(false);
        }
        if let Some(file) = &login.key
            && self.key(load(expanded(file), login.passphrase.clone()).await?).await?
        {
            return Ok(true);
        }
        if self.any_key(identity_files.clone(), &login.passphrase).await? {
            return Ok(true);
        }
        if let Some(socket) = &login.agent {
            return self.agent(&expanded(socket)).await;
        }
        if !login.default_keys {
            return Ok(false);
        }
        if let Some(socket) = std::env::var_os("SSH_AUTH_SOCK")
            && let Ok(true) = self.agent(socket.as_ref()).await
        {
            return Ok(true);
        }
        Ok(identity_files.is_empty() && self.any_key(USUAL_KEYS.map(expanded).into(), &login.passphrase).await?)
    }

    /// Files that are missing or locked are passed over, as `ssh` does.
    async fn any_key(&mut self, files: Vec<PathBuf>, passphrase: &Option<String>) -> Result<bool, Failure> {
        for file in files {
            if let Ok(key) = load(file, passphrase.clone()).await
                && self.key(key).await?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn key(&mut self, key: PrivateKey) -> Result<bool, Failure> {
        if !self.may_try(MethodKind::PublicKey) {
            return Ok(false);
        }
        let hash = self.hash_for(key.public_key()).await?;
        let key = PrivateKeyWithHashAlg::new(Arc::new(key), hash);
        let result = self.session.authenticate_publickey(self.user, key).await?;
        Ok(self.is_accepted(result))
    }

    async fn agent(&mut self, socket: &Path) -> Result<bool, Failure> {
        let unusable = || Failure::Refused(format!("the ssh-agent at {socket:?} does not answer; check `ssh.agent`"));
        let mut agent = AgentClient::connect_uds(socket).await.map_err(|_| unusable())?;
        for identity in agent.request_identities().await.map_err(|_| unusable())?.iter().take(MAX_AGENT_KEYS) {
            if !self.may_try(MethodKind::PublicKey) {
                break;
            }
            let key = identity.public_key().into_owned();
            let hash = self.hash_for(&key).await?;
            let outcome = self.session.authenticate_publickey_with(self.user, key, hash, &mut agent).await;
            if self.is_accepted(outcome.map_err(|_| unusable())?) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn hash_for(&mut self, key: &keys::PublicKey) -> Result<Option<HashAlg>, Failure> {
        Ok(if key.algorithm().is_rsa() { self.session.best_supported_rsa_hash().await?.flatten() } else { None })
    }

    /// Many devices take a password only as the answer to a question. It is given once, to one that is not echoed.
    async fn type_password(&mut self, password: &str) -> Result<bool, Failure> {
        if !self.may_try(MethodKind::KeyboardInteractive) {
            return Ok(false);
        }
        let mut password = Some(password.to_owned());
        let mut asked = self.session.authenticate_keyboard_interactive_start(self.user, None).await?;
        for _ in 0..MAX_ROUNDS {
            let Asked::InfoRequest { prompts, .. } = &asked else { break };
            let answers = match &prompts[..] {
                [] => Vec::new(),
                [only] if !only.echo && password.is_some() => password.take().into_iter().collect(),
                _ => break,
            };
            asked = self.session.authenticate_keyboard_interactive_respond(answers).await?;
        }
        Ok(matches!(asked, Asked::Success))
    }
}

async fn load(file: PathBuf, passphrase: Option<String>) -> Result<PrivateKey, Failure> {
    // A passphrase is slow to check, by design.
    let loading = tokio::task::spawn_blocking(move || {
        let is_usable = file.metadata().is_ok_and(|found| found.is_file() && found.len() <= MAX_KEY_BYTES);
        let text = is_usable.then(|| std::fs::read_to_string(&file).ok()).flatten();
        let text = text.ok_or_else(|| format!("the key {file:?} cannot be read; check `ssh.key`"))?;
        keys::decode_secret_key(&text, passphrase.as_deref()).map_err(|error| match error {
            keys::Error::KeyIsEncrypted => {
                format!("the key {file:?} is encrypted; set `ssh.passphrase` or `ssh.agent`")
            }
            _ => format!("{file:?} is not a private key, or `ssh.passphrase` is wrong; check both"),
        })
    });
    loading.await.map_err(|error| Failure::Refused(error.to_string()))?.map_err(Failure::Refused)
}
