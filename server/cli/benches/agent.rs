//! The agent from a Rust client, against devices on loopback: `cargo bench --bench agent`.

#![allow(clippy::unwrap_used)]

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use eve_iac_api::*;
use eve_iac_client::{Address, Client, Options};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpListener;

const WATCHERS: usize = 100;
const STREAM_SECONDS: u64 = 40;
const CHUNK_BYTES: u64 = 10_000;

fn main() {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let address = format!("unix:{}/agent.sock", folder.path().display());
    let mut serve = Command::new(env!("CARGO_BIN_EXE_eve-iac"));
    let log = std::fs::File::create(folder.path().join("log")).unwrap();
    let mut agent =
        serve.args(["serve", "--json", "--listen", &address]).stdout(Stdio::piped()).stderr(log).spawn().unwrap();
    BufReader::new(agent.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    let options = Options { address: Some(address.parse::<Address>().unwrap()), ..Options::default() };
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        commands(&Client::connect_with(options.clone()).await.unwrap()).await;
        watchers(&options, agent.id()).await;
    });
    agent.kill().unwrap();
    agent.wait().unwrap();
}

async fn listen() -> (TcpListener, Option<Lab>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let topology = format!("nodes: {{n_1: {{console: 'telnet://{}'}}}}", listener.local_addr().unwrap());
    (listener, Some(Lab { topology: topology.into(), ..Lab::default() }))
}

async fn timed<T>(rounds: usize, work: impl AsyncFn() -> T) -> Vec<Duration> {
    let mut times = Vec::new();
    for _ in 0..rounds {
        let began = Instant::now();
        work().await;
        times.push(began.elapsed());
    }
    times.sort();
    times
}

async fn commands(client: &Client) {
    let (listener, lab) = listen().await;
    let router = eve_iac_sim::Options { boot: false, enable_secret: None, ..Default::default() };
    tokio::spawn(eve_iac_sim::serve_telnet(listener, router));
    let exec = async |command: &str| {
        let (node, command, max_output_bytes) = (Some("n_1".into()), Some(command.into()), Some(64 << 20));
        let request = ExecConsoleRequest { lab: lab.clone(), node, command, max_output_bytes, ..Default::default() };
        let result = client.exec_console(request).await.unwrap();
        assert_eq!(result.error, None);
        result.output
    };
    exec("terminal length 0").await;
    let times = timed(10_000, async || assert!(exec("show clock").await.contains("UTC"))).await;
    println!("warm exec: median {:?}, 99th percentile {:?}", times[5000], times[9900]);
    for megabytes in [1, 10, 60] {
        let bytes = megabytes * 1_000_000;
        let median = timed(5, async || assert_eq!(exec(&format!("show filler {bytes}")).await.len(), bytes)).await[2];
        println!("{megabytes} MB of output: {median:?}, {:?} a megabyte", median / megabytes as u32);
    }

    exec("enable").await;
    exec("configure terminal").await;
    let pair = |number| [format!("interface Loopback{}", number % 250), format!(" description line {number}")];
    let steps = vec![ConsoleRunStep { send_lines: (0..500).flat_map(pair).collect(), ..Default::default() }];
    let request = RunConsoleRequest { lab: lab.clone(), node: Some("n_1".into()), steps, ..Default::default() };
    let times = timed(5, async || assert_eq!(client.run_console(request.clone()).await.unwrap().error, None)).await;
    println!("1,000 lines of configuration: {:?}", times[2]);
}

async fn watchers(options: &Options, agent: u32) {
    let (listener, lab) = listen().await;
    let request = WatchConsoleRequest { lab, node: Some("n_1".into()), ..Default::default() };
    let watch =
        async || Client::connect_with(options.clone()).await.unwrap().watch_console(request.clone()).await.unwrap();
    let mut stalled = watch().await;
    let mut readers = tokio::task::JoinSet::new();
    for _ in 0..WATCHERS {
        let mut events = watch().await;
        readers.spawn(async move {
            let mut received = 0;
            while received < STREAM_SECONDS * 1_000_000 {
                let event = events.next().await.unwrap().unwrap();
                assert!(event.data.is_empty() || event.seq == received, "bytes were lost");
                received += event.data.len() as u64;
            }
        });
    }
    let (mut device, _) = listener.accept().await.unwrap();
    let (mut tick, began) = (tokio::time::interval(Duration::from_micros(CHUNK_BYTES)), Instant::now());
    let (chunk, mut resident) = (format!("{:98}\r\n", "text").repeat(CHUNK_BYTES as usize / 100), Vec::new());
    for sent in 1..=STREAM_SECONDS * 1_000_000 / CHUNK_BYTES {
        tick.tick().await;
        device.write_all(chunk.as_bytes()).await.unwrap();
        if (sent * CHUNK_BYTES).is_multiple_of(5_000_000) {
            let status = std::fs::read_to_string(format!("/proc/{agent}/status")).unwrap();
            resident
                .extend(status.lines().find_map(|line| line.strip_prefix("VmRSS:")).map(|size| size.trim().to_owned()));
        }
    }
    readers.join_all().await;
    println!("{WATCHERS} watchers each got all of {STREAM_SECONDS} MB, sent at 1 MB/s, in {:?}", began.elapsed());
    println!("the agent's resident memory every 5 s: {}", resident.join(", "));
    while stalled.next().await.unwrap().unwrap().kind() != ConsoleEventKind::Gap {}
    println!("the watcher that never read was told of its gap");
}
