//! One login for each account, and one request at a time for each lab, whose answer everyone who waits shares.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use eve_iac_engine::{Code, Fault};
use eve_iac_lab::ServerKind;
use tokio::sync::Mutex as Turn;
use tokio::time::{Instant, sleep_until, timeout};

use crate::http::{Http, Server};
use crate::{Listing, eve, gns3};

/// For the login and the list together.
const PATIENCE: Duration = Duration::from_secs(10);
/// Many consoles that redial at once must not flood the server.
const PAUSE: Duration = Duration::from_millis(200);
const MAX_ACCOUNTS: usize = 256;
const MAX_LABS: usize = 1024;

#[derive(Default)]
pub struct Servers {
    logins: Mutex<HashMap<Server, Arc<Turn<Login>>>>,
    labs: Mutex<HashMap<(Server, String), Arc<Directory>>>,
}

#[derive(Default)]
struct Login {
    eve: eve::EveSession,
    gns3: gns3::Gns3Session,
}

type Answer = Result<Arc<Listing>, Fault>;

/// One lab on a server, as one account sees it.
pub struct Directory {
    server: Server,
    login: Arc<Turn<Login>>,
    lab: String,
    asking: Turn<Asking>,
    last_known: Mutex<Option<Arc<Listing>>>,
}

#[derive(Default)]
struct Asking {
    client: Option<reqwest::Client>,
    answered: Option<(Instant, Answer)>,
}

impl Servers {
    pub fn directory(&self, server: Server, lab: &str) -> Arc<Directory> {
        kept(&self.labs, MAX_LABS, (server.clone(), lab.to_owned()), || {
            // However a lab checks the certificate, its account must not log itself out.
            let login = kept(&self.logins, MAX_ACCOUNTS, Server { trust: None, ..server.clone() }, Turn::default);
            Directory { server, login, lab: lab.to_owned(), asking: Turn::default(), last_known: Mutex::default() }
        })
    }
}

fn kept<K: Hash + Eq, V>(all: &Mutex<HashMap<K, Arc<V>>>, max: usize, key: K, new: impl FnOnce() -> V) -> Arc<V> {
    let mut all = all.lock().unwrap_or_else(PoisonError::into_inner);
    if all.len() >= max {
        all.retain(|_, value| Arc::strong_count(value) > 1);
    }
    all.entry(key).or_insert_with(|| Arc::new(new())).clone()
}

impl Directory {
    pub fn server(&self) -> &Server {
        &self.server
    }

    /// The last list that came, however old.
    pub fn last_known(&self) -> Option<Arc<Listing>> {
        self.last_known.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// An answer that came after `since`.
    pub async fn listing(&self, since: Instant) -> Answer {
        let Asking { client, answered } = &mut *self.asking.lock().await;
        match &*answered {
            Some((at, answer)) if *at >= since => return answer.clone(),
            Some((at, _)) => sleep_until(*at + PAUSE).await,
            None => {}
        }
        let answer = timeout(PATIENCE, self.ask(client)).await.unwrap_or_else(|_| {
            let complaint = format!("did not answer in {} s; check the server and try again", PATIENCE.as_secs());
            Err(self.server().fault(Code::ConnectFailed, complaint))
        });
        let answer = answer.map(Arc::new);
        // A server that is down takes nothing away; one that says no does.
        if !answer.as_ref().is_err_and(|fault| fault.recoverable) {
            *self.last_known.lock().unwrap_or_else(PoisonError::into_inner) = answer.clone().ok();
        }
        *answered = Some((Instant::now(), answer.clone()));
        answer
    }

    async fn ask(&self, kept_client: &mut Option<reqwest::Client>) -> Result<Listing, Fault> {
        let (server, login) = (self.server(), &mut *self.login.lock().await);
        let client = kept_client.take().map_or_else(|| server.client(), Ok)?;
        let http = Http { server, client: &client };
        let listing = match server.kind {
            ServerKind::Eve => login.eve.list(&http, &self.lab).await,
            ServerKind::Gns3 => login.gns3.list(&http, &self.lab).await,
        }?;
        // After a failure it is made anew, which reads a mended CA file.
        *kept_client = Some(client);
        Ok(listing)
    }
}
