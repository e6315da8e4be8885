//! `console open`, `close` and `sessions`.

use clap::{Args, ValueEnum};
use eve_iac_api::{
    CloseConsoleSessionRequest, ConsoleSession, ListConsoleSessionsRequest, OpenConsoleSessionRequest, SessionMode,
};

use super::{LabPath, Target};
use crate::Outcome;
use crate::output::{Output, Table, duration, json::short_name, progress::phase_name};

const EXAMPLE: &str = "\
Example:
  id=$(eve-iac console open ./lab n_1 --mode exclusive --owner \"nightly upgrade\")
  eve-iac console exec ./lab n_1 \"show version\" --session \"$id\"
  eve-iac console sessions ./lab
  eve-iac console close ./lab \"$id\"";

#[derive(Clone, Copy, ValueEnum)]
pub enum Mode {
    /// Never writes
    Observe,
    /// Writes in turn with others
    Interact,
    /// The only writer; others may still read
    Exclusive,
}

impl From<Mode> for SessionMode {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Observe => Self::Observe,
            Mode::Interact => Self::Interact,
            Mode::Exclusive => Self::Exclusive,
        }
    }
}

#[derive(Args)]
#[command(after_help = EXAMPLE)]
pub struct Open {
    #[command(flatten)]
    target: Target,
    /// What the session may do [default: interact]
    #[arg(long, value_name = "M")]
    mode: Option<Mode>,
    /// End the session after this long unused [default: 600000, at most 86400000]
    #[arg(long, value_name = "N")]
    ttl_ms: Option<u32>,
    /// How others see the holder [default: your user name and this program]
    #[arg(long, value_name = "LABEL")]
    owner: Option<String>,
}

impl Open {
    pub async fn run(self, output: &Output) -> Outcome {
        let (lab, client) = self.target.lab.pack_and_connect().await?;
        let request = OpenConsoleSessionRequest {
            lab: Some(lab),
            node: Some(self.target.node),
            mode: self.mode.map(SessionMode::from).unwrap_or_default().into(),
            ttl_ms: self.ttl_ms,
            owner: self.owner,
            session_id: self.target.session,
        };
        let opened = client.open_console_session(request).await?;
        output.response(&opened, opened.error.as_ref(), || {
            output.lines(&opened.session_id);
            output.note_recovery(opened.recovered, &opened.session_id);
        })
    }
}

#[derive(Args)]
#[command(after_help = EXAMPLE)]
pub struct Close {
    #[command(flatten)]
    lab: LabPath,
    /// The id that `console open` printed
    id: String,
}

impl Close {
    pub async fn run(self, output: &Output) -> Outcome {
        let (lab, client) = self.lab.pack_and_connect().await?;
        let request = CloseConsoleSessionRequest { lab: Some(lab), session_id: Some(self.id) };
        let response = client.close_console_session(request).await?;
        output.response(&response, response.error.as_ref(), || {
            if !response.closed {
                output.note("the session had already ended");
            }
        })
    }
}

#[derive(Args)]
#[command(after_help = EXAMPLE)]
pub struct List {
    #[command(flatten)]
    lab: LabPath,
}

impl List {
    pub async fn run(self, output: &Output) -> Outcome {
        let (lab, client) = self.lab.pack_and_connect().await?;
        let listing = client.list_console_sessions(ListConsoleSessionsRequest { lab: Some(lab), node: None }).await?;
        output.response(&listing, listing.error.as_ref(), || output.lines(&table(&listing.sessions)))
    }
}

fn table(sessions: &[ConsoleSession]) -> String {
    let mut table = Table::new(["NODE", "MODE", "OWNER", "AGE", "IDLE", "PHASE", "PROMPT", "ID"]);
    for session in sessions {
        table.row([
            &session.node,
            &short_name("SessionMode", session.mode().as_str_name()),
            &session.owner,
            &duration(session.age_ms),
            &duration(session.idle_ms),
            &phase_name(session.phase()),
            &session.prompt,
            &session.session_id,
        ]);
    }
    table.render()
}
