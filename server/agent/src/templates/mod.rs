//! Renders configuration templates, in a process of their own.
//!
//! Fuel bounds a template's steps, but a few steps can double a text until no memory is left, and an agent that dies takes
//! every console with it. So the agent starts its own program again, with limits that the kernel enforces.

mod renderer;

use std::process::Stdio;
use std::time::Duration;

use eve_iac_api::{Error, ErrorCode};
pub use renderer::render_templates;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

/// The hidden verb of the binary that calls [`render_templates`].
pub const RENDER_VERB: &str = "render-templates";
/// It names this very program, even after its file has been replaced.
const OWN_PROGRAM: &str = "/proc/self/exe";
const LONGEST_RENDER: Duration = Duration::from_secs(10);
static RENDERERS: Semaphore = Semaphore::const_new(2);

/// One line of the renderer's input.
#[derive(Deserialize, Serialize)]
struct Order {
    /// Without one, the last is rendered again.
    template: Option<String>,
    context: serde_json::Value,
}

#[derive(Deserialize, Serialize)]
pub struct TemplateError {
    pub line: Option<usize>,
    pub message: String,
}

pub struct Renderer {
    _child: Child,
    orders: ChildStdin,
    answers: Lines<BufReader<ChildStdout>>,
    last_template: Option<String>,
    _permit: Option<SemaphorePermit<'static>>,
}

impl Renderer {
    pub async fn start() -> Result<Self, Error> {
        let failed = |cause: String| Error::new(ErrorCode::Internal, format!("cannot render templates: {cause}"));
        let permit = RENDERERS.acquire().await.ok();
        let mut command = Command::new(OWN_PROGRAM);
        command.arg(RENDER_VERB).env_clear().kill_on_drop(true);
        // The allocator would map a gigabyte at its start, which the renderer's limit on memory then could not touch.
        command.env("MIMALLOC_ARENA_RESERVE", "0");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().map_err(|error| failed(error.to_string()))?;
        let (orders, answers) = child.stdin.take().zip(child.stdout.take()).ok_or_else(|| failed("no pipes".into()))?;
        let answers = BufReader::new(answers).lines();
        Ok(Self { _child: child, orders, answers, last_template: None, _permit: permit })
    }

    pub async fn render(&mut self, template: &str, context: serde_json::Value) -> Result<String, TemplateError> {
        let is_new = self.last_template.as_deref() != Some(template);
        if is_new {
            self.last_template = Some(template.to_owned());
        }
        let order = Order { template: is_new.then(|| template.to_owned()), context };
        let answer = timeout(LONGEST_RENDER, self.ask(&order)).await.ok().flatten();
        answer.unwrap_or_else(|| {
            let message = "it takes too much time or memory; make its loops and texts smaller".to_owned();
            Err(TemplateError { line: None, message })
        })
    }

    async fn ask(&mut self, order: &Order) -> Option<Result<String, TemplateError>> {
        let line = serde_json::to_string(order).ok()? + "\n";
        self.orders.write_all(line.as_bytes()).await.ok()?;
        serde_json::from_str(&self.answers.next_line().await.ok()??).ok()
    }
}
