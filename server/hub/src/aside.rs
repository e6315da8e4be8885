//! Takes slow work off the threads that serve the consoles.
//!
//! Such work runs where it is, while another thread takes over the runtime's other tasks. Only a few threads do so at
//! once, in the order of asking, so that they cannot take the processors from the rest.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::ready;
use std::thread::available_parallelism;
use std::time::Duration;

use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::sync::Semaphore;
use tokio::task::block_in_place;
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;

/// A place is given to the next after this long, as a single search may take seconds.
const LONGEST_TURN: Duration = Duration::from_millis(20);

/// For half of the processors.
static PLACES: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(available_parallelism().map_or(1, |count| count.get().div_ceil(2))));

/// Dropping the future before its turn saves the work.
pub async fn aside<T>(work: impl FnOnce() -> T) -> T {
    let _place = place().await;
    blocking(work)
}

/// Polls a task aside whenever it has set `is_costly`. It must then yield after each step, to let others have a turn.
pub async fn aside_while<F: Future>(is_costly: &AtomicBool, mut task: Pin<&mut F>) -> F::Output {
    let mut waiting = None;
    poll_fn(|context| {
        if !is_costly.load(Ordering::Relaxed) {
            return task.as_mut().poll(context);
        }
        let _place = ready!(waiting.get_or_insert_with(|| Box::pin(place())).as_mut().poll(context));
        waiting = None;
        blocking(|| task.as_mut().poll(context))
    })
    .await
}

/// Dropping it gives the place up.
async fn place() -> AbortOnDropHandle<()> {
    let place = PLACES.acquire().await;
    AbortOnDropHandle::new(tokio::spawn(async move {
        sleep(LONGEST_TURN).await;
        drop(place);
    }))
}

fn blocking<T>(work: impl FnOnce() -> T) -> T {
    // A runtime with one thread, as in tests, has nobody to take over.
    if Handle::current().runtime_flavor() == RuntimeFlavor::MultiThread { block_in_place(work) } else { work() }
}
