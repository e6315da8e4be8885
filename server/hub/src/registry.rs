//! All the Hubs of one agent.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use eve_iac_engine::{Budget, Call, Capacity, Code, Console, Dialects, Effect, Fault, Reply, Request, Status};
use eve_iac_lab_server::Directory;
use tokio::sync::{Semaphore, mpsc, oneshot};
use tokio::time::Instant;
use tracing::Instrument;
use uuid::Uuid;

use crate::call::{Ending, Following, Posted, Stopped, Stream};
use crate::endpoint::{Endpoint, Resolver};
use crate::entry::Entry;
use crate::feed::Feed;
use crate::line::{Line, now};
use crate::listed::Listed;
use crate::mailbox::{Handle, Message};
use crate::recording::Recording;
use crate::table::{SharedTable, Table};
use crate::task::Task;
use crate::unfinished::{Note, Notebook};

pub struct HubLimits {
    pub hubs: usize,
    /// In flight, on all Hubs together.
    pub calls: usize,
    pub each: Capacity,
}

pub struct Served {
    /// Empty if the call reached no Hub.
    pub hub_id: String,
    pub reply: Reply,
}

pub struct HubStatus {
    pub hub_id: String,
    pub status: Status,
}

pub struct Hubs {
    table: SharedTable,
    pub resolver: Resolver,
    dialects: Arc<Dialects>,
    budget: Budget,
    limits: HubLimits,
    notebook: Option<Arc<Notebook>>,
    room: Arc<Semaphore>,
    next_call: AtomicU64,
}

impl Hubs {
    /// Without a `notebook`, only this process remembers what a console was left at.
    pub fn new(dialects: Arc<Dialects>, budget: Budget, limits: HubLimits, notebook: Option<Notebook>) -> Arc<Self> {
        let (table, resolver, next_call) = Default::default();
        let room = Arc::new(Semaphore::new(limits.calls));
        Arc::new(Self { table, resolver, dialects, budget, limits, notebook: notebook.map(Arc::new), room, next_call })
    }

    /// Joins or opens the console's Hub. Dropping the future cancels the call.
    pub async fn call(&self, endpoint: Endpoint, call: Call) -> Result<Served, Stopped> {
        let mut posted = match self.post(endpoint, call, None).await? {
            Ok(posted) => posted,
            Err(fault) => return Ok(Served { hub_id: String::new(), reply: fault.into() }),
        };
        let reply = (&mut posted.replied).await.map_err(|_| Stopped)?;
        Ok(Served { hub_id: posted.hub.id.to_string(), reply })
    }

    /// The same for a call that is a watch.
    pub async fn stream(&self, endpoint: Endpoint, call: Call) -> Result<Stream, Ending> {
        let feed = Arc::new(if call.request.is_for_terminal() { Feed::for_terminal() } else { Feed::default() });
        let posted = self.post(endpoint, call, Some(feed.clone())).await.map_err(|Stopped| Ending::Stopped)?;
        Ok(Stream { posted: posted.map_err(Ending::Failed)?, feed, ending: None })
    }

    /// The same for an exec that follows its output, and for a conversation.
    pub async fn follow(&self, endpoint: Endpoint, call: Call) -> Result<Result<Following, Fault>, Stopped> {
        let feed = Arc::new(Feed::for_output());
        let posted = self.post(endpoint, call, Some(feed.clone())).await?;
        Ok(posted.map(|posted| Following { posted, feed, reply: None }))
    }

    async fn post(
        &self,
        endpoint: Endpoint,
        call: Call,
        feed: Option<Arc<Feed>>,
    ) -> Result<Result<Posted, Fault>, Stopped> {
        if let Err(fault) = self.check(&endpoint, &call).await {
            return Ok(Err(fault));
        }
        let Ok(place) = self.room.clone().try_acquire_owned() else {
            return Ok(Err(Fault::at_limit("the agent", self.limits.calls, "calls in flight", "calls")));
        };
        let (id, (reply, replied)) = (self.next_call.fetch_add(1, Ordering::Relaxed), oneshot::channel());
        let mut table = self.table.lock();
        let found = table.find(&endpoint);
        if let Err(fault) = check_node(&table, found.as_ref(), &endpoint, &call) {
            return Ok(Err(fault));
        }
        let hub = match found {
            Some(hub) => {
                if endpoint.listed.is_some() && endpoint.may_write {
                    table.assign(&hub, &endpoint);
                }
                hub
            }
            None if table.stopped => return Err(Stopped),
            None if matches!(call.request, Request::History { .. } | Request::Screen) => {
                return Ok(Err(Fault::no_hub()));
            }
            None if matches!(call.request, Request::Collect(_)) => return Ok(Err(Fault::command_not_found())),
            None if table.by_id.len() >= self.limits.hubs => {
                return Ok(Err(Fault::at_limit("the agent", self.limits.hubs, "consoles", "hubs")));
            }
            None => self.open(&mut table, &endpoint),
        };
        let (call, endpoint) = (Box::new(call), Box::new(endpoint));
        hub.mailbox.send(Message::Call { id, call, endpoint, reply, feed }).map_err(|_| Stopped)?;
        Ok(Ok(Posted { hub, id, replied, _place: place }))
    }

    async fn check(&self, endpoint: &Endpoint, call: &Call) -> Result<(), Fault> {
        call.check_mode()?;
        // A live session of another console is a slip, and must not be "recovered" as a second lease on this one.
        if let Some((id, holder)) = call.session.as_deref().and_then(|id| Some((id, self.holder_of(id)?)))
            && self.table.lock().find(endpoint).is_none_or(|hub| hub.id != holder.id)
            && holder.status().await.is_some_and(|hub| hub.status.sessions.iter().any(|session| session.id == id))
        {
            let message = "that session is on another node's console; name that node, or leave the session out";
            return Err(Fault::new(Code::InvalidArgument, message));
        }
        Ok(())
    }

    fn open(&self, table: &mut Table, endpoint: &Endpoint) -> Handle {
        let keys = endpoint.keys();
        let id: Arc<str> = format!("{:016x}", Uuid::new_v4().as_u64_pair().1).into();
        let hub_id = id.clone();
        let new_session_id = Box::new(move || format!("{hub_id}_{}", Uuid::new_v4().simple()));
        let note = self.notebook.as_ref().zip(keys.first()).and_then(|(notebook, key)| notebook.note(key));
        let remembered = keys.iter().filter_map(|key| table.left_unfinished.remove(key)).last();
        let left = remembered.or(note.as_ref().and_then(Note::says));
        let mut console = Console::new(self.dialects.clone(), self.budget.clone(), new_session_id, left, now());
        console.capacity = self.limits.each;
        console.name = id.clone();
        let (sender, mailbox) = mpsc::unbounded_channel();
        let task = Box::new(Task {
            console,
            line: Line::new(endpoint.clone()),
            mailbox,
            callers: HashMap::new(),
            feeds: HashMap::new(),
            recording: Recording::default(),
        });
        let handle = Handle { id: id.clone(), mailbox: sender, peer: task.line.peer.clone() };
        table.by_id.insert(id.clone(), handle.clone());
        table.assign(&handle, endpoint);
        let entry = Entry {
            table: self.table.clone(),
            id,
            max_remembered: self.limits.hubs,
            notebook: self.notebook.clone(),
            note,
        };
        let subject = &endpoint.usage.subject;
        let span = tracing::info_span!(parent: None, "hub", id = %entry.id, lab = ?subject.lab, node = ?subject.node);
        tokio::spawn(task.run(entry).instrument(span));
        handle
    }

    /// Where a lab server's node is, by an answer that came after `since`. A connected console needs no asking.
    pub async fn look_up(
        &self,
        console: &eve_iac_lab::Console,
        directory: Arc<Directory>,
        node: &str,
        since: Instant,
    ) -> Result<Endpoint, Fault> {
        if let Some(known) = directory.last_known()
            && let Ok(listed) = Listed::new(directory.clone(), &known, node)
            && let Ok(endpoint) = self.resolver.resolve_listed(console, listed).await
            && self.peer(&endpoint).is_some_and(|peer| endpoint.addresses.contains(&peer))
            && self.table.lock().has_node(&endpoint)
        {
            return Ok(endpoint);
        }
        let listing = directory.listing(since).await?;
        self.resolver.resolve_listed(console, Listed::new(directory, &listing, node)?).await
    }

    /// The address that the console's Hub is connected to, if any.
    pub fn peer(&self, endpoint: &Endpoint) -> Option<SocketAddr> {
        self.table.lock().find(endpoint)?.peer.get()
    }

    /// `None` without a Hub. It never dials.
    pub async fn status(&self, endpoint: &Endpoint) -> Option<HubStatus> {
        let hub = self.table.lock().find(endpoint)?;
        hub.status().await
    }

    pub async fn statuses(&self) -> Vec<HubStatus> {
        let hubs: Vec<_> = self.table.lock().by_id.values().cloned().collect();
        let mut statuses = Vec::new();
        for hub in hubs {
            statuses.extend(hub.status().await);
        }
        statuses
    }

    /// Returns whether the session was open.
    pub async fn close_session(&self, id: String, token: Option<Arc<str>>) -> Result<bool, Fault> {
        let Some(hub) = self.holder_of(&id) else { return Ok(false) };
        hub.ask(|reply| Message::CloseSession { id, token, reply }).await.unwrap_or(Ok(false))
    }

    pub fn is_empty(&self) -> bool {
        self.table.lock().by_id.is_empty()
    }

    /// Closes every console, and fails the calls in flight with [`Stopped`].
    pub async fn stop(&self) {
        let table = std::mem::replace(&mut *self.table.lock(), Table::stopped());
        table.by_id.values().for_each(|hub| _ = hub.mailbox.send(Message::Stop));
        for hub in table.by_id.values() {
            hub.mailbox.closed().await;
        }
    }

    /// A session's id names its Hub.
    fn holder_of(&self, session: &str) -> Option<Handle> {
        self.table.lock().by_id.get(session.split('_').nth(1)?).cloned()
    }
}

/// Whether a call for a lab server's node may go on to `found`, or to a new Hub.
fn check_node(table: &Table, found: Option<&Handle>, endpoint: &Endpoint, call: &Call) -> Result<(), Fault> {
    let Some(listed) = &endpoint.listed else { return Ok(()) };
    let needs_no_device = matches!(call.request, Request::Ready(_) | Request::Reconnect);
    let types = call.request.effect() == Effect::Writes && !needs_no_device;
    match (found, listed.port) {
        (None, None) => Err(listed.stopped()),
        (None, Some(_)) if table.is_taken(endpoint) => Err(listed.port_taken()),
        (None, Some(_)) => Ok(()),
        // A stopped node's Hub still has its history, and its waits go on through the restart.
        (Some(hub), None) if types && hub.peer.get().is_some() => Err(listed.stopped()),
        (Some(hub), _) => hub.peer.title().map_or(Ok(()), |title| listed.check_title(&title)),
    }
}

impl Handle {
    async fn status(&self) -> Option<HubStatus> {
        Some(HubStatus { hub_id: self.id.to_string(), status: self.ask(Message::Status).await? })
    }
}
