//! Serves instant routers by Telnet on loopback, one for each connection, and prints the ports: `telnet [PORTS]`.

use eve_iac_sim::{Options, serve_telnet};
use tokio::net::TcpListener;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut servers = tokio::task::JoinSet::new();
    for _ in 0..std::env::args().nth(1).map_or(Ok(1), |count| count.parse())? {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        println!("{}", listener.local_addr()?.port());
        servers.spawn(serve_telnet(listener, Options { boot: false, enable_secret: None, ..Options::default() }));
    }
    servers.join_all().await;
    Ok(())
}
