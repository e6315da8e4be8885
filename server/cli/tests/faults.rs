//! Many clients on many consoles, while connections are cut, devices stall and flood, callers leave and the agent is
//! killed. `FAULT_EXECS` and `FAULT_SEED` make it longer or different.

#![allow(clippy::unwrap_used)]

use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use eve_iac_api::*;
use eve_iac_client::{Client, Options};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

/// The first so many clients have a console each. The rest share the other consoles.
const ALONE: u64 = 16;
const CONSOLES: u64 = 32;
const CLIENTS: u64 = 64;
const KILLS: u64 = 2;
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Default)]
struct World {
    seed: u64,
    execs: u64,
    next_id: AtomicU64,
    kills: AtomicU64,
    received: Mutex<HashSet<u64>>,
    repeated: Mutex<HashSet<u64>>,
    /// A new agent cannot know what the last one sent.
    retried_across_a_kill: Mutex<HashSet<u64>>,
    outcomes: Mutex<BTreeMap<String, u64>>,
}

impl World {
    fn roll(&self, what: &str, id: u64, sides: u64) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.seed, what, id).hash(&mut hasher);
        hasher.finish() % sides
    }

    fn output(&self, id: u64) -> String {
        let lines = if self.roll("flood", id, 100) == 0 { 10_000 } else { 1 + self.roll("lines", id, 8) };
        (0..lines).map(|line| format!("line {line} of command {id}\n")).collect()
    }

    fn count(&self, outcome: &str) {
        *self.outcomes.lock().unwrap().entry(outcome.to_owned()).or_default() += 1;
    }
}

async fn device(world: Arc<World>, stream: TcpStream) -> std::io::Result<()> {
    stream.set_nodelay(true)?;
    let (mut stream, mut line) = (tokio::io::BufReader::new(stream), Vec::new());
    stream.write_all(b"R1#").await?;
    while stream.read_until(b'\r', &mut line).await? > 0 && line.ends_with(b"\r") {
        let command = String::from_utf8(std::mem::take(&mut line)).unwrap();
        let Some(id) = command.trim().strip_prefix("clear ").map(|id| id.parse().unwrap()) else {
            assert_eq!(command, "\r", "only a wake may be typed unasked");
            stream.write_all(b"\r\nR1#").await?;
            continue;
        };
        if !world.received.lock().unwrap().insert(id) {
            world.repeated.lock().unwrap().insert(id);
        }
        let answer = format!("{command}\n{}R1#", world.output(id).replace('\n', "\r\n"));
        let (start, rest) = answer.split_at(world.roll("split", id, answer.len() as u64) as usize);
        stream.write_all(start.as_bytes()).await?;
        match world.roll("fault", id, 100) {
            0 if id < world.execs => return Ok(()),
            1..=3 => sleep(Duration::from_millis(world.roll("stall", id, 200))).await,
            _ => {}
        }
        stream.write_all(rest.as_bytes()).await?;
    }
    Ok(())
}

fn request(lab: &Lab, node: u64, id: u64, timeout_ms: u32) -> ExecConsoleRequest {
    let (lab, node, command) = (Some(lab.clone()), Some(format!("n{node}")), Some(format!("clear {id}")));
    ExecConsoleRequest { lab, node, command, timeout_ms: Some(timeout_ms), ..Default::default() }
}

async fn caller(world: Arc<World>, client: Client, lab: Lab, number: u64) {
    while let Some(id) = Some(world.next_id.fetch_add(1, SeqCst)).filter(|id| *id < world.execs) {
        let node = if number < ALONE { number } else { ALONE + world.roll("node", id, CONSOLES - ALONE) };
        let (kills, impatience) = (world.kills.load(SeqCst), world.roll("impatience", id, 10));
        let call = client.exec_console(request(&lab, node, id, if impatience < 2 { 20 } else { 60_000 }));
        let leaves_after = if impatience == 2 { Duration::from_millis(world.roll("leave", id, 5)) } else { PATIENCE };
        let Ok(mut result) = timeout(leaves_after, call).await else {
            assert_ne!(leaves_after, PATIENCE, "a call hung");
            world.count("cancelled");
            continue;
        };
        let is_recoverable = |result: &ExecResult| result.error.as_ref().is_some_and(|error| error.recoverable);
        if result.as_ref().is_ok_and(is_recoverable) {
            result = client.exec_console(request(&lab, node, id, 60_000)).await;
            if world.kills.load(SeqCst) != kills || kills % 2 == 1 {
                world.retried_across_a_kill.lock().unwrap().insert(id);
            }
        }
        match result {
            Ok(result) if result.ok => {
                assert_eq!(result.output, world.output(id));
                world.count(if result.resumed { "resumed" } else { "ok" });
            }
            Ok(result) => {
                assert!((world.output(id) + "R1#").starts_with(&result.output), "{id} got {:.200?}", result.output);
                world.count(&result.error.unwrap().code().name());
            }
            Err(error) => {
                assert_eq!(error.code(), ErrorCode::NoAgent, "{error}");
                world.count("no_agent");
                until(async || client.get_agent_status().await.is_ok()).await;
            }
        }
    }
}

/// For what has no event to wait on.
async fn until(check: impl AsyncFn() -> bool) {
    let began = std::time::Instant::now();
    while !check().await {
        assert!(began.elapsed() < PATIENCE, "it never happened");
        sleep(Duration::from_millis(10)).await;
    }
}

struct Agent(Child);

impl Agent {
    fn start(address: &str, log: &Path) -> Self {
        let log = std::fs::File::options().create(true).append(true).open(log).unwrap();
        let mut serve = Command::new(env!("CARGO_BIN_EXE_eve-iac"));
        serve.args(["serve", "--json", "--listen", address]).env("RUST_LOG", "warn").stdout(Stdio::piped()).stderr(log);
        let mut agent = Self(serve.spawn().unwrap());
        BufReader::new(agent.0.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        agent
    }

    fn descriptors(&self) -> usize {
        std::fs::read_dir(format!("/proc/{}/fd", self.0.id())).unwrap().count()
    }

    fn heap_kib(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
        line.trim().trim_end_matches(" kB").parse().unwrap()
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[tokio::test]
async fn no_output_goes_astray_and_no_command_is_sent_twice() {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let world =
        Arc::new(World { seed: setting("FAULT_SEED", 1), execs: setting("FAULT_EXECS", 4000), ..World::default() });
    let (switch_off, power) = watch::channel(());
    let (mut devices, mut topology) = (JoinSet::new(), "nodes:\n".to_owned());
    for node in 0..CONSOLES {
        let (listener, world, mut power) =
            (TcpListener::bind("127.0.0.1:0").await.unwrap(), world.clone(), power.clone());
        topology += &format!("  n{node}: {{console: 'tcp://{}'}}\n", listener.local_addr().unwrap());
        devices.spawn(async move {
            let mut connections = JoinSet::new();
            loop {
                tokio::select! {
                    accepted = listener.accept() => drop(connections.spawn(device(world.clone(), accepted.unwrap().0))),
                    Some(ended) = connections.join_next() => drop(ended.unwrap()),
                    _ = power.changed() => return,
                }
            }
        });
    }
    let (lab, folder) = (Lab { topology: topology.into(), ..Lab::default() }, tempfile::tempdir().unwrap());
    let (address, log) = (format!("unix:{}/agent.sock", folder.path().display()), folder.path().join("log"));
    let mut agent = Agent::start(&address, &log);
    let (descriptors, heap_kib) = (agent.descriptors(), agent.heap_kib());
    let options = Options { address: Some(address.parse().unwrap()), ..Options::default() };
    let (local, mut callers) = (tokio::task::LocalSet::new(), JoinSet::new());
    for number in 0..CLIENTS {
        let client = Client::connect_with(options.clone()).await.unwrap();
        callers.spawn_local_on(caller(world.clone(), client, lab.clone(), number), &local);
    }
    let killing = async {
        // Early, so that the last agent lives long enough to show a leak.
        for kill in 1..=KILLS {
            until(async || world.next_id.load(SeqCst) >= world.execs * kill / 10).await;
            world.kills.fetch_add(1, SeqCst);
            let _ = (agent.0.kill(), agent.0.wait());
            agent = Agent::start(&address, &log);
            world.kills.fetch_add(1, SeqCst);
        }
    };
    local.run_until(async { tokio::join!(killing, callers.join_all()) }).await;

    let client = Client::connect_with(options).await.unwrap();
    let last = (0..CONSOLES).map(async |node| {
        let result = client.exec_console(request(&lab, node, world.execs + node, 60_000)).await.unwrap();
        assert_eq!(result.output, world.output(world.execs + node), "console {node} is stuck");
    });
    futures_util::future::join_all(last).await;
    assert_eq!(client.get_agent_status().await.unwrap().calls, 0);
    drop((client, switch_off));
    devices.join_all().await;
    until(async || agent.descriptors() <= descriptors).await;

    let outcomes = world.outcomes.lock().unwrap();
    println!("{outcomes:?}; the agent's heap was {heap_kib} KiB at first, and {} KiB at the end", agent.heap_kib());
    assert!(world.repeated.lock().unwrap().is_subset(&world.retried_across_a_kill.lock().unwrap()));
    assert!(
        ["ok", "resumed", "cancelled", "connection_lost", "no_agent"].iter().all(|kind| outcomes.contains_key(*kind))
    );
    assert!(agent.heap_kib() < heap_kib + (48 << 10));
    assert_eq!(std::fs::read_to_string(log).unwrap(), "");
}
