//! Offers a node's credentials, each once: a key file, an ssh-agent's keys, then the password.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eve_iac_lab::SshLogin;
use russh::MethodKind;
use russh::client::{AuthResult, Handle, KeyboardInteractiveAuthResponse as Asked};
use russh::keys::agent::client::AgentClient;
use russh::keys::{self, HashAlg, PrivateKey, PrivateKeyWithHashAlg};

use super::{Failure, HostKeys, expanded};

const USUAL_KEYS: [&str; 3] = ["~/.ssh/id_ed25519", "~/.ssh/id_ecdsa", "~/.ssh/id_rsa"];
const MAX_KEY_BYTES: u64 = 64 << 10;
/// Servers hang up after six failures.
const MAX_AGENT_KEYS: usize = 5;
const MAX_ROUNDS: usize = 4;

struct Attempt<'a> {
    session: &'a mut Handle<HostKeys>,
    user: &'a str,
}

pub(super) async fn log_in(session: &mut Handle<HostKeys>, login: &SshLogin) -> Result<(), Failure> {
    let AuthResult::Failure { remaining_methods, .. } = session.authenticate_none(&login.user).await? else {
        return Ok(());
    };
    let mut attempt = Attempt { session, user: &login.user };
    let accepted = remaining_methods.contains(&MethodKind::PublicKey) && attempt.keys(login).await?
        || match &login.password {
            Some(password) if remaining_methods.contains(&MethodKind::Password) => {
                attempt.session.authenticate_password(attempt.user, password).await?.success()
            }
            Some(password) if remaining_methods.contains(&MethodKind::KeyboardInteractive) => {
                attempt.type_password(password).await?
            }
            _ => false,
        };
    if accepted {
        return Ok(());
    }
    let advice = "check the user, and the node's `password`, `ssh.key` or `ssh.agent`";
    Err(Failure::Refused(format!("the server rejected the login of {:?}; {advice}", login.user)))
}

impl Attempt<'_> {
    async fn keys(&mut self, login: &SshLogin) -> Result<bool, Failure> {
        if let Some(file) = &login.key
            && self.key(load(expanded(file), login.passphrase.clone()).await?).await?
        {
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
        for file in USUAL_KEYS {
            if let Ok(key) = load(expanded(file), login.passphrase.clone()).await
                && self.key(key).await?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn key(&mut self, key: PrivateKey) -> Result<bool, Failure> {
        let hash = self.hash_for(key.public_key()).await?;
        let key = PrivateKeyWithHashAlg::new(Arc::new(key), hash);
        Ok(self.session.authenticate_publickey(self.user, key).await?.success())
    }

    async fn agent(&mut self, socket: &Path) -> Result<bool, Failure> {
        let unusable = || Failure::Refused(format!("the ssh-agent at {socket:?} does not answer; check `ssh.agent`"));
        let mut agent = AgentClient::connect_uds(socket).await.map_err(|_| unusable())?;
        for identity in agent.request_identities().await.map_err(|_| unusable())?.iter().take(MAX_AGENT_KEYS) {
            let key = identity.public_key().into_owned();
            let hash = self.hash_for(&key).await?;
            let outcome = self.session.authenticate_publickey_with(self.user, key, hash, &mut agent).await;
            if outcome.map_err(|_| unusable())?.success() {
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
