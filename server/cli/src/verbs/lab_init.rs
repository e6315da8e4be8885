//! `lab init`. It calls no agent, and replaces no file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueHint};
use eve_iac_api::pack::TOPOLOGY_FILE;
use eve_iac_api::{Error, ErrorCode};
use eve_iac_lab::{Lab, MANIFEST_FILE, ServerKind, Source};
use serde_json::json;

use crate::Outcome;
use crate::exit::Exit;
use crate::output::Output;

const EXAMPLES: &str = "\
Examples:
  eve-iac lab init ./lab
  eve-iac lab init ./lab --eve /campus.unl --url https://eve.example.net --username automation
  eve-iac lab init ./lab --gns3 campus --url http://gns3.example.net:3080";

const OWN_NODES: &str = r#"# defaults: {username: admin, password: "${LAB_PASSWORD}"}
nodes:
  n_1: {console: "sim:router"}
  # n_2: {console: "telnet://192.0.2.10:32769"}
  # n_3: {console: "ssh://admin@192.0.2.11"}
  # n_4: {console: "serial:/dev/ttyUSB0?baud=9600"}
"#;

const SERVERS_NODES: &str = r#"# Without `nodes`, the server's nodes are the lab. List them only to choose some, or to give them settings.
# defaults: {username: admin, password: "${LAB_PASSWORD}"}
# nodes:
#   n_1: {name: R1, enable_password: "${ENABLE}"}
"#;

#[derive(Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("server"))]
pub struct Init {
    /// The directory to write; it is made if need be
    #[arg(value_hint = ValueHint::DirPath)]
    directory: PathBuf,
    /// Use this lab of an EVE-NG server
    #[arg(long, value_name = "/PATH.unl", group = "server")]
    eve: Option<String>,
    /// Use this project of a GNS3 server
    #[arg(long, value_name = "PROJECT", group = "server")]
    gns3: Option<String>,
    /// The server [default: the one in the agent's configuration]
    #[arg(long, requires = "server")]
    url: Option<String>,
    /// The user there, whose password will come from EVE_PASSWORD or GNS3_PASSWORD
    #[arg(long, value_name = "NAME", requires = "server")]
    username: Option<String>,
}

impl Init {
    pub fn run(self, output: &Output) -> Outcome {
        let server = [(ServerKind::Eve, &self.eve), (ServerKind::Gns3, &self.gns3)];
        let server = server.into_iter().find_map(|(kind, lab)| Some((kind, lab.as_ref()?)));
        let files = match server {
            Some((kind, lab)) => {
                vec![(TOPOLOGY_FILE, SERVERS_NODES.into()), (MANIFEST_FILE, self.manifest(kind, lab)?)]
            }
            None => vec![(TOPOLOGY_FILE, OWN_NODES.into())],
        };
        let paths = self.write(&files).map_err(|error| {
            invalid(format!("cannot write a lab in {}: {error}; choose another directory", self.directory.display()))
        })?;
        if output.is_json() {
            output.json(&json!({"ok": true, "error": null, "files": paths}));
        } else {
            output.lines(&paths.join("\n"));
            let export = server.filter(|_| self.username.is_some());
            let export = export.map(|(kind, _)| format!("export {}, then ", variable(kind))).unwrap_or_default();
            output.note(format_args!("next, {export}run `eve-iac lab nodes {}`", self.directory.display()));
        }
        Ok(Exit::Ok)
    }

    fn manifest(&self, kind: ServerKind, lab: &str) -> Result<String, Error> {
        let line = |key: &str, value: &str| format!("  {key}: {}\n", json!(value.replace("${", "$${")));
        let mut text = format!("{}:\n{}", kind.key(), line(kind.lab_key(), lab));
        text.extend(self.url.iter().map(|url| line("url", url)));
        let variable = variable(kind);
        if let Some(username) = &self.username {
            text += &format!("{}  password: \"${{{variable}}}\"\n", line("username", username));
        }
        let source = Source { manifest: text.as_bytes(), variables: vec![(&variable, "")], ..Source::default() };
        Lab::parse(&source).map_err(|error| invalid(format!("the options would give a faulty {error}")))?;
        Ok(text)
    }

    fn write(&self, files: &[(&str, String)]) -> io::Result<Vec<String>> {
        let is_there = |name: &&str| self.directory.join(name).symlink_metadata().is_ok();
        if let Some(name) = [TOPOLOGY_FILE, MANIFEST_FILE].into_iter().find(is_there) {
            return Err(io::Error::other(format!("it has a {name} already")));
        }
        fs::create_dir_all(&self.directory)?;
        let mut made = Vec::new();
        let written = files.iter().try_for_each(|(name, text)| {
            let mut file = File::create_new(self.directory.join(name))?;
            made.push(self.directory.join(name));
            file.write_all(text.as_bytes())
        });
        if written.is_err() {
            made.iter().for_each(|path| _ = fs::remove_file(path));
        }
        written.map(|()| made.iter().map(|path| path.display().to_string()).collect())
    }
}

fn variable(kind: ServerKind) -> String {
    format!("{}_PASSWORD", kind.key().to_ascii_uppercase())
}

fn invalid(message: String) -> Error {
    Error::new(ErrorCode::InvalidArgument, message)
}
