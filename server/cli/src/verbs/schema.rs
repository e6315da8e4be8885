//! `schema`. It calls no agent.

use clap::ValueEnum;
use eve_iac_lab::schema;
use serde_json::json;

use crate::exit::Exit;
use crate::output::Output;

#[derive(Clone, Copy, ValueEnum)]
pub enum SchemaOf {
    /// topology.yml
    Topology,
    /// .eve-iac.yml
    Manifest,
    /// A file for `console run`
    Run,
}

impl SchemaOf {
    pub fn print(self, output: &Output) -> Exit {
        let schema = match self {
            Self::Topology => schema::topology(),
            Self::Manifest => schema::manifest(),
            Self::Run => schema::run_file(),
        };
        if output.is_json() {
            output.json(&json!({"ok": true, "error": null, "schema": schema}));
        } else {
            output.lines(&format!("{schema:#}"));
        }
        Exit::Ok
    }
}
