//! Puts a router on a byte stream and gives it the time.

use std::io;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpListener;
use tokio::task::{JoinSet, yield_now};
use tokio::time::{Instant, sleep, sleep_until};

use crate::Options;
use crate::router::{Next, Router};
use crate::telnet::{GREETING, TelnetFilter};

/// Small, because every idle router holds one.
const READ_BYTES: usize = 512;
/// `accept` fails at once while descriptors are exhausted, so retrying without a pause would spin.
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

/// Runs one router on a raw byte stream until the stream closes.
pub async fn serve<S: AsyncRead + AsyncWrite + Unpin>(stream: S, options: Options) {
    // An I/O error only means that the other end has gone.
    let _ = drive(stream, options, None).await;
}

/// Gives each connection its own router, behind a Telnet greeting. Dropping the future ends them all.
pub async fn serve_telnet(listener: TcpListener, options: Options) {
    let mut routers = JoinSet::new();
    loop {
        tokio::select! {
            accepted = listener.accept() => {
                let Ok((mut stream, _)) = accepted else {
                    sleep(ACCEPT_RETRY).await;
                    continue;
                };
                let options = options.clone();
                routers.spawn(async move {
                    stream.set_nodelay(true)?;
                    stream.write_all(GREETING).await?;
                    drive(stream, options, Some(TelnetFilter::default())).await
                });
            }
            Some(_) = routers.join_next() => {}
        }
    }
}

async fn drive<S>(mut stream: S, options: Options, mut telnet: Option<TelnetFilter>) -> io::Result<()>
where
    S: AsyncRead + AsyncWrite + Unpin,
{
    let started = Instant::now();
    let mut router = Router::new(options);
    let mut input = [0; READ_BYTES];
    loop {
        let (output, next) = router.advance(started.elapsed());
        stream.write_all(&output).await?;
        stream.flush().await?;
        drop(output);

        // Reading comes first, so that an abort key gets through a long listing.
        let count = tokio::select! {
            biased;
            count = stream.read(&mut input) => count?,
            () = until(next, started) => continue,
        };
        if count == 0 {
            return Ok(());
        }
        let keys = input[..count].iter().copied();
        router.receive(keys.filter(|&byte| telnet.as_mut().is_none_or(|filter| filter.is_data(byte))));
    }
}

async fn until(next: Next, started: Instant) {
    match next {
        Next::Now => yield_now().await,
        // Boxed, so that an idle router does not carry room for a timer.
        Next::At(time) => Box::pin(sleep_until(started + time)).await,
        Next::OnInput => std::future::pending().await,
    }
}

#[cfg(test)]
mod tests {
    use tokio::net::TcpStream;

    use super::*;

    fn at_prompt() -> Options {
        Options { boot: false, ..Options::default() }
    }

    async fn read_through(stream: &mut (impl AsyncRead + Unpin), end: &str) -> Vec<u8> {
        let mut received = Vec::new();
        while !received.ends_with(end.as_bytes()) {
            assert_ne!(stream.read_buf(&mut received).await.unwrap(), 0, "closed before {end}");
        }
        received
    }

    #[tokio::test]
    async fn a_long_listing_can_be_aborted_and_closing_ends_the_router() {
        let (mut client, device) = tokio::io::duplex(4096);
        let router = tokio::spawn(serve(device, at_prompt()));
        read_through(&mut client, "Router>").await;
        client.write_all(b"terminal length 0\rshow filler 1000000000\r").await.unwrap();
        client.read_exact(&mut [0; 1000]).await.unwrap();
        client.write_all(b"\x03").await.unwrap();
        assert!(read_through(&mut client, "Router>").await.len() < 1_000_000);
        drop(client);
        router.await.unwrap();
    }

    #[tokio::test]
    async fn each_telnet_client_gets_a_greeting_and_its_own_router() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(serve_telnet(listener, Options { enable_secret: None, ..at_prompt() }));
        for _ in 0..2 {
            let mut client = TcpStream::connect(address).await.unwrap();
            assert_eq!(read_through(&mut client, "Router>").await, [GREETING, b"\r\nRouter>"].concat());
            client.write_all(b"ena\xff\xfd\x03ble\r\0").await.unwrap();
            assert_eq!(read_through(&mut client, "Router#").await, b"enable\r\nRouter#");
        }
    }
}
