mod common;

use eve_iac_lab::{Console, LabError, Node, Parity, SerialLine, SshLogin};

const VARIABLES: &[(&str, &str)] = &[
    ("HOST", "eve.example"),
    ("V6", "::1"),
    ("PORT", "2001"),
    ("PAIR", "eve.example:99"),
    ("SLY", "hunter2@other.example/"),
    ("WORDS", "hunter2 'b' ${HOST}"),
    ("WHOLE", "command:echo ${HOST} b"),
    ("LOGIN", "telnet://me:hunter2@eve.example"),
    ("SCHEME", "telnet"),
];

fn node(console: &str) -> Node {
    let lab = common::parse(&format!("nodes:\n  n:\n    console: {console:?}"), VARIABLES);
    lab.expect("a console never spoils the lab").nodes()[0].clone()
}

fn console(text: &str) -> Result<Console, LabError> {
    node(text).target.map(|target| target.console)
}

fn command(argv: &[&str]) -> Console {
    let argv = argv.iter().map(|&word| word.to_owned()).collect();
    Console::Command { argv, directory: "/labs/demo".into(), search_path: "/bin".into() }
}

#[test]
fn each_form_is_read() {
    let telnet = |host: &str, port| Console::Telnet { host: host.into(), port };
    for (text, expected) in [
        ("telnet://192.0.2.10:32769", telnet("192.0.2.10", 32769)),
        ("TELNET://Eve.Example/", telnet("eve.example", 23)),
        ("telnet://[2001:db8::1]", telnet("2001:db8::1", 23)),
        ("telnet://${HOST}:${PORT}", telnet("eve.example", 2001)),
        ("telnet://${V6}:1", telnet("::1", 1)),
        ("tcp://[::1]:65535", Console::Tcp { host: "::1".into(), port: 65535 }),
        ("unix:n.sock", Console::Unix { path: "/labs/demo/n.sock".into() }),
        ("serial:///dev/ttyS0", Console::Serial { path: "/dev/ttyS0".into(), line: SerialLine::default() }),
        (
            "serial:tty?baud=${PORT}&parity=even",
            Console::Serial {
                path: "/labs/demo/tty".into(),
                line: SerialLine { baud: 2001, parity: Parity::Even, ..SerialLine::default() },
            },
        ),
        ("sim:router", Console::Sim { lab: "/labs/demo/topology.yml".into(), node: "n".into() }),
        ("command:sh -c 'a b' ssh://u:p@h", command(&["sh", "-c", "a b", "ssh://u:p@h"])),
        ("command:echo x${WORDS} $${HOST} $HOST", command(&["echo", "xhunter2 'b' ${HOST}", "${HOST}", "$HOST"])),
        ("${WHOLE}", command(&["echo", "${HOST}", "b"])),
    ] {
        assert_eq!(console(text), Ok(expected), "{text}");
    }
}

#[test]
fn a_bad_console_is_explained_without_quoting_it() {
    for (text, cause) in [
        ("hunter2", "not a console address"),
        ("http://hunter2", "not a console address"),
        ("${SCHEME}://h:1", "not a console address"),
        ("tcp://hunter2", "no valid port"),
        ("telnet://h:0", "no valid port"),
        ("telnet://h:65536", "no valid port"),
        ("telnet://h:+1", "no valid port"),
        ("telnet://:23", "no valid host"),
        ("telnet://::1:23", "no valid host"),
        ("telnet://010.0.0.1", "no valid host"),
        ("telnet://${PAIR}", "no valid host"),
        ("telnet://${SLY}:23", "no valid host"),
        ("telnet://h:23/hunter2", "path or query"),
        ("telnet://me:hunter2/@h:23", "holds credentials"),
        ("ssh://me:hunter2@h", "holds credentials"),
        ("${LOGIN}", "holds credentials"),
        ("telnet://${UNSET}:23", "`UNSET`, which is not set"),
        ("command:a ${hunter2 }", "malformed variable"),
        ("command: ", "names no program"),
        ("command:a 'hunter2", "unclosed quote"),
        ("command:a \0", "NUL"),
        ("ssh://h", "names no user"),
        ("unix:", "no valid path"),
        ("serial:tty?baud=hunter2", "no valid baud"),
        ("serial:tty?hunter2=1", "unknown line setting"),
        ("sim:hunter2", "write sim:router"),
    ] {
        let error = console(text).unwrap_err();
        let message = error.to_string();
        assert!(message.starts_with("topology.yml line 3: node `n`: `console` "), "{message}");
        assert!(message.contains(cause) && !message.contains("hunter2"), "{text}: {message}");
    }
}

#[test]
fn ssh_settings_are_inherited_key_by_key() {
    let topology = "defaults: {username: admin, password: device, ssh: {key: id, command: a, known_hosts: ~/hosts}}
nodes:
  a: {console: 'ssh://${HOST}', ssh: {command: open /lab/R1/0, password: jump}}
  b: {console: 'ssh://me%3A2@h:2222', ssh: null}";
    let lab = common::parse(topology, VARIABLES).unwrap();
    let [a, b] = ["a", "b"].map(|key| lab.find(key).unwrap().target.clone().unwrap().console);
    let login = SshLogin {
        user: "admin".into(),
        password: Some("jump".into()),
        key: Some("/labs/demo/id".into()),
        known_hosts: Some("~/hosts".into()),
        command: Some("open /lab/R1/0".into()),
        ..SshLogin::default()
    };
    assert_eq!(a, Console::Ssh { host: "eve.example".into(), port: 22, login: login.into() });
    let login = SshLogin { user: "me:2".into(), password: Some("device".into()), ..SshLogin::default() };
    assert_eq!(b, Console::Ssh { host: "h".into(), port: 2222, login: login.into() });
}

#[test]
fn neither_the_listed_text_nor_debug_shows_a_secret() {
    assert_eq!(node("telnet://me:hunter2@h:23").console_text, "telnet://********@h:23");
    let node = node("command:login ${WORDS}");
    assert_eq!(node.console_text, "command:login ${WORDS}");
    assert!(!format!("{node:?}").contains("hunter2"));
}
