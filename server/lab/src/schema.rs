//! JSON Schemas of the files, for editors. A test holds these types to the keys that the readers take.
#![expect(dead_code, reason = "the types are only described, and never built")]

use std::borrow::Cow;
use std::collections::BTreeMap;

use eve_iac_engine::Dialects;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use crate::settings::MAX_WAKE_AFTER_MS;
use crate::steps::MAX_TIMEOUT_MS;
use crate::{MAX_ANSWERS, MAX_ON_FAILURE, MAX_REPEATS, MAX_STEPS};

pub fn topology() -> Value {
    of::<Topology>()
}

pub fn manifest() -> Value {
    of::<Manifest>()
}

pub fn run_file() -> Value {
    of::<RunFile>()
}

fn of<T: JsonSchema>() -> Value {
    SchemaSettings::draft07().for_deserialize().into_generator().into_root_schema_for::<T>().into()
}

macro_rules! values {
    ($($(#[$doc:meta])* $name:ident = $schema:tt;)*) => {$(
        $(#[$doc])*
        #[derive(Default)]
        struct $name;

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn inline_schema() -> bool {
                true
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

values! {
    /// An editor takes `0123` for a number, and we for text.
    Text = {"type": ["string", "number", "boolean"]};
    Lines = {"type": ["string", "array"], "items": {"type": ["string", "number", "boolean"]}};
    Mapping = {"type": "object"};
    Flag = {"anyOf": [{"type": "boolean"}, {"enum": ["true", "false", "yes", "no", "on", "off"]}]};
    Timeout = {"type": ["integer", "string"], "minimum": 0, "maximum": MAX_TIMEOUT_MS, "pattern": "^[0-9]+$"};
    Repeats = {"type": ["integer", "string"], "minimum": 1, "maximum": MAX_REPEATS, "pattern": "^[0-9]+$"};
    WakeAfter = {
        "type": ["integer", "string"], "minimum": 1, "maximum": MAX_WAKE_AFTER_MS,
        "pattern": r"^(never|[0-9]+)$|\$\{", "examples": ["never"]
    };
    Enter = {"anyOf": one_of(&["cr", "lf", "crlf"])};
    Pacing = {"anyOf": one_of(&["echo", "none"])};
    Dialect = {"type": "string", "examples": Dialects::built_in().names().collect::<Vec<_>>()};
    ConsoleAddress = {
        "type": "string",
        "pattern": r"^((telnet|tcp|ssh)://|(serial|unix|command|sim):|\$\{)",
        "examples": ["sim:router", "telnet://HOST:PORT", "tcp://HOST:PORT", "ssh://USER@HOST", "serial:/dev/ttyUSB0?baud=9600", "unix:PATH", "command:PROGRAM"]
    };
    GuestAddress = {"type": "string", "pattern": r"^((unix|command):|console$|\$\{)", "examples": ["unix:PATH", "command:PROGRAM", "console"]};
}

fn one_of(words: &[&str]) -> Value {
    json!([{"enum": words}, {"type": "string", "pattern": r"\$\{"}])
}

/// An eve-iac lab. Other tools' keys are ignored.
#[derive(JsonSchema)]
struct Topology {
    /// A label; by default the directory's name.
    name: Option<Text>,
    /// Settings for every node that does not give its own.
    defaults: Option<Settings>,
    /// A directory in which the agent writes down each console's output and calls, as NODE.log.
    record: Option<Text>,
    /// The nodes, by key. Without them, those of the server in .eve-iac.yml.
    nodes: Option<BTreeMap<String, Option<NodeSchema>>>,
}

#[derive(JsonSchema)]
#[schemars(rename = "Node")]
struct NodeSchema {
    /// A second way to address it, and its name on a lab server.
    name: Option<Text>,
    /// The host's end of its guest agent, or `console` to use a shell there.
    guest: Option<GuestAddress>,
    #[schemars(flatten)]
    settings: Settings,
}

#[derive(JsonSchema)]
struct Settings {
    /// Where its console is. Without one, the server in .eve-iac.yml is asked.
    console: Option<ConsoleAddress>,
    /// Typed at a login.
    username: Option<Text>,
    /// Typed at a login. Write "${NAME}" to take it from the environment.
    password: Option<Text>,
    /// Typed when a command needs privilege.
    enable_password: Option<Text>,
    /// The platform; by default it is recognised from what the device prints.
    dialect: Option<Dialect>,
    /// A Go regexp: a last line that matches is a prompt. By default prompts are learnt.
    prompt: Option<Text>,
    /// What Enter sends; cr by default.
    enter: Option<Enter>,
    /// With echo, each character waits for the echo of the last.
    pacing: Option<Pacing>,
    /// The silence before a console with no known prompt gets one Enter: 5000 by default, or never.
    wake_after_ms: Option<WakeAfter>,
    /// Go regexps: a line of output that matches one is the device's complaint.
    errors: Option<Lines>,
    /// Go regexps: a line of output that matches one is neither a complaint nor a remark.
    notices: Option<Lines>,
    /// Steps for `console ready`, where credentials alone do not reach a prompt.
    login: Option<Vec<Step>>,
    /// A directory for this node's record, in place of the lab's; or false for none.
    record: Option<Text>,
    /// Names by which --group selects it.
    groups: Option<Lines>,
    /// What its configuration templates see.
    vars: Option<Mapping>,
    /// How to log in to an ssh:// console.
    ssh: Option<Ssh>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Ssh {
    /// The SSH server's, if it is not the node's `password`.
    password: Option<Text>,
    /// A private key's file.
    key: Option<Text>,
    /// Unlocks the key.
    passphrase: Option<Text>,
    /// An ssh-agent's socket.
    agent: Option<Text>,
    /// A file in place of ~/.ssh/known_hosts.
    known_hosts: Option<Text>,
    /// The server's fingerprint, as SHA256:..., in place of any known_hosts; or `any`, which checks nothing.
    host_key: Option<Text>,
    /// Run in place of the shell.
    command: Option<Text>,
    /// Also offer the outdated algorithms that old routers and console servers need.
    legacy: Option<Flag>,
    /// Look the host up in ~/.ssh/config (true), or in this file.
    config: Option<Text>,
}

/// The lab server that knows where a lab's consoles are.
#[derive(JsonSchema)]
struct Manifest {
    /// An EVE-NG server.
    eve: Option<Eve>,
    /// A GNS3 server.
    gns3: Option<Gns3>,
}

#[derive(JsonSchema)]
struct Eve {
    /// Its path there, as /folder/name.unl.
    lab: Text,
    #[schemars(flatten)]
    server: Server,
}

#[derive(JsonSchema)]
struct Gns3 {
    /// Its name or id there.
    project: Text,
    #[schemars(flatten)]
    server: Server,
}

#[derive(JsonSchema)]
struct Server {
    /// http://HOST:PORT or https://HOST; by default the one in the agent's configuration.
    url: Option<Text>,
    /// The user there.
    username: Option<Text>,
    /// Write "${NAME}" to take it from the environment.
    password: Option<Text>,
    /// PEM certificates to trust, or the server's own.
    ca_file: Option<Text>,
    /// With false, any certificate is accepted.
    verify_tls: Option<Flag>,
}

/// A dialogue for `eve-iac console run`.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct RunFile {
    /// Taken in order. Each expects, or sends in one way, or both.
    #[schemars(length(min = 1, max = MAX_STEPS))]
    steps: Vec<Step>,
}

#[derive(Default, JsonSchema)]
#[schemars(default, deny_unknown_fields, extend("minProperties" = 1))]
struct Step {
    /// A Go regexp to wait for first.
    expect: Text,
    /// One line, then Enter; "" is Enter alone.
    send: Text,
    /// The same as `send`, never shown.
    send_secret: Text,
    /// The name of an environment variable that holds a secret to send.
    send_secret_env: Text,
    /// Any keys, with no Enter.
    send_raw: Text,
    /// Lines, each sent at its prompt. The first that the device rejects ends the run.
    send_lines: Lines,
    /// A file of such lines, relative to the run file.
    send_file: Text,
    /// Fail at a line to which the device, in configuration mode, says anything but a known notice.
    strict: Flag,
    /// Send a BREAK.
    send_break: Flag,
    /// Questions to answer, in any order, while the step waits.
    #[schemars(length(max = MAX_ANSWERS))]
    answers: Vec<Answer>,
    /// Skip the step if its wait times out.
    optional: Flag,
    /// Steps to take if this one fails, such as leaving configuration mode.
    #[schemars(length(min = 1, max = MAX_ON_FAILURE))]
    on_failure: Vec<Step>,
    /// This step's wait: 10000 by default.
    timeout_ms: Timeout,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Answer {
    /// A Go regexp for the question.
    expect: Text,
    /// One line, then Enter.
    #[schemars(default)]
    send: Text,
    /// The same, never shown.
    #[schemars(default)]
    send_secret: Text,
    /// The name of an environment variable that holds a secret to send.
    #[schemars(default)]
    send_secret_env: Text,
    /// How many times it may be given: 1 by default.
    #[schemars(default)]
    max: Repeats,
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::spelling::*;

    fn assert_keys<T: JsonSchema>(read: &[&[&str]]) {
        let schema = of::<T>();
        let described: BTreeSet<_> = schema["properties"].as_object().unwrap().keys().map(String::as_str).collect();
        assert_eq!(described, read.concat().into_iter().collect());
    }

    #[test]
    fn the_schemas_have_the_keys_that_are_read() {
        assert_keys::<Topology>(&[TOPOLOGY_KEYS, &["record"]]);
        assert_keys::<NodeSchema>(&[NODE_KEYS, SETTING_KEYS, WORDING_KEYS, &["ssh", "record", "groups", "vars"]]);
        assert_keys::<Ssh>(&[SSH_KEYS]);
        assert_keys::<Manifest>(&[MANIFEST_KEYS]);
        assert_keys::<Eve>(&[SERVER_KEYS, &["lab"]]);
        assert_keys::<Gns3>(&[SERVER_KEYS, &["project"]]);
        assert_keys::<RunFile>(&[RUN_FILE_KEYS]);
        assert_keys::<Step>(&[STEP_KEYS]);
        assert_keys::<Answer>(&[ANSWER_KEYS]);
    }
}
