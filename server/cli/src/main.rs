//! The `eve-iac` binary: the agent, and the command line that calls it. `docs/cli.md` is its manual.

mod args;
mod exit;
mod lab_argument;
mod mcp;
mod output;
mod serve;
mod signals;
mod verbs;

use std::env;
use std::process::ExitCode;

use clap::Parser;
use eve_iac_api::{Error, ErrorCode};
use tokio::runtime::{Builder, Runtime};

use crate::args::{Cli, Verb};
use crate::exit::Exit;
use crate::output::Output;

/// With thousands of consoles, the C library's allocator loses as much memory to holes as they use.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A verb's exit status once it has printed its result, or a refusal that is still to be printed.
type Outcome = Result<Exit, Error>;

fn main() -> ExitCode {
    let (arguments, has_url) = lab_argument::complete(env::args_os().collect());
    let (output, outcome) = match Cli::try_parse_from(arguments) {
        Ok(cli) => {
            let output = Output::new(cli.json).for_url(has_url);
            let outcome = run(cli.verb, &output);
            (output, outcome)
        }
        Err(error) => {
            let output = Output::new(args::asks_for_json(env::args_os()));
            let outcome = args::explain(&error, &output);
            (output, outcome)
        }
    };
    output.finish(outcome).into()
}

fn run(verb: Verb, output: &Output) -> Outcome {
    // A client makes one call, and starting worker threads would be much of its run time.
    let client = || runtime(Builder::new_current_thread());
    match verb {
        Verb::Console(verb) => {
            let runtime = client()?;
            let outcome = runtime.block_on(verb.run(output));
            // After Ctrl-C, a write to a full pipe may still be waiting.
            runtime.shutdown_background();
            outcome
        }
        Verb::Config(verb) => client()?.block_on(verb.run(output)),
        Verb::RenderTemplates => Ok(eve_iac_agent::render_templates().map_or(Exit::Failed, |()| Exit::Ok)),
        Verb::Machine(verb) => client()?.block_on(verb.run(output)),
        Verb::Lab(verb) => client()?.block_on(verb.run(output)),
        Verb::Agent(verb) => client()?.block_on(verb.run(output)),
        Verb::Token(verb) => verb.run(output),
        Verb::Mcp(mcp) => mcp.run(),
        Verb::Serve(serve) => serve.run(output),
        Verb::Schema { file } => Ok(file.print(output)),
        Verb::Completions { shell } => Ok(args::print_completions(shell, output)),
    }
}

fn runtime(mut builder: Builder) -> Result<Runtime, Error> {
    builder.enable_all().build().map_err(|error| {
        Error::new(ErrorCode::Internal, format!("cannot start: {error}; check the limits that `ulimit -a` shows"))
    })
}
