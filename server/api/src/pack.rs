//! A lab on disk as a `Lab` message. Every SDK must produce the same bytes, so nothing here parses YAML.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use base16ct::lower::encode_string as hex;
use serde_json::{Map, json};
use sha2::{Digest, Sha256};

use crate::{Error, ErrorCode, Lab, LabVariable, MAX_LAB_BYTES};

/// The file that a lab's directory stands for.
pub const TOPOLOGY_FILE: &str = "topology.yml";
const MANIFEST_FILE: &str = ".eve-iac.yml";

/// Packs a lab directory, or a topology file of any name, with the environment variables that its files name.
pub fn pack_lab(path: impl AsRef<Path>) -> Result<Lab, Error> {
    pack_lab_with(path, |name| std::env::var_os(name))
}

/// The same as [`pack_lab`], with `env` in place of the process's environment.
pub fn pack_lab_with(path: impl AsRef<Path>, env: impl Fn(&str) -> Option<OsString>) -> Result<Lab, Error> {
    let path = path.as_ref();
    let topology_path = if path.is_dir() { path.join(TOPOLOGY_FILE) } else { path.to_owned() };
    let topology = match read(&topology_path) {
        // The manifest's lab server knows the nodes.
        Err(error) if error.kind() == ErrorKind::NotFound && path.join(MANIFEST_FILE).exists() => Vec::new(),
        other => other.map_err(|error| unreadable(&topology_path, &error))?,
    };

    // A topology that is a symbolic link belongs to the directory that holds the link.
    let parent = topology_path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let directory = fs::canonicalize(parent).map_err(|error| unreadable(parent, &error))?;
    let manifest_path = parent.join(MANIFEST_FILE);
    let manifest = match read(&manifest_path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        other => other.map_err(|error| unreadable(&manifest_path, &error))?,
    };

    assemble(&directory, &utf8(topology_path.file_name().unwrap_or_default())?, topology, manifest, env)
}

/// Packs a topology that is in no file, as a lab in the current directory. Errors call it `name`.
pub fn pack_lab_from(name: &str, topology: impl Read) -> Result<Lab, Error> {
    let topology = read_to_limit(topology).map_err(|error| unreadable(Path::new(name), &error))?;
    assemble(&current_directory()?, name, topology, Vec::new(), |name| std::env::var_os(name))
}

/// Packs a lab whose one node, [`url_node`], has this console. Its credentials are `EVE_IAC_USERNAME`, `EVE_IAC_PASSWORD`
/// and `EVE_IAC_ENABLE_PASSWORD`.
pub fn pack_console(url: &str) -> Result<Lab, Error> {
    let mut node = Map::from_iter([("console".to_owned(), url.replace("${", "$${").into())]);
    for setting in ["username", "password", "enable_password"] {
        let variable = format!("EVE_IAC_{}", setting.to_ascii_uppercase());
        if std::env::var_os(&variable).is_some_and(|value| !value.is_empty()) {
            node.insert(setting.to_owned(), format!("${{{variable}}}").into());
        }
    }
    let name = url_node(url);
    let lab = pack_lab_from("URL", json!({"nodes": {&name: node}}).to_string().as_bytes())?;
    Ok(Lab { name, ..lab })
}

/// The name of the one node that a console's URL stands for. Files are named by it, so each console has its own; and it is
/// shown, so it has nothing of a URL's credentials or of a program's arguments.
pub fn url_node(url: &str) -> String {
    const DIGEST_BYTES: usize = 4;
    let (scheme, rest) = url.split_once(':').unwrap_or_default();
    match (scheme, rest.strip_prefix("//").filter(|address| !address.starts_with('/'))) {
        // As in the SDKs, so that all reach the same simulated router.
        ("sim", _) => "device".to_owned(),
        (_, Some(address)) => {
            let is_plain = |character: char| character.is_ascii_alphanumeric() || ".-".contains(character);
            // A terminal server may choose the line by a user such as `admin%3A7001`, so a name that has no password stays.
            let shown = address
                .rsplit_once('@')
                .filter(|(user, _)| user.contains(':') || scheme != "ssh")
                .map_or(address, |(_, host)| host);
            format!("{scheme}_{}", shown.trim_end_matches('/').replace(|character| !is_plain(character), "_"))
        }
        (_, None) => format!("{scheme}_{}", hex(&Sha256::digest(url)[..DIGEST_BYTES])),
    }
}

fn assemble(
    directory: &Path,
    topology_file: &str,
    topology: Vec<u8>,
    manifest: Vec<u8>,
    env: impl Fn(&str) -> Option<OsString>,
) -> Result<Lab, Error> {
    let variables = variables(named_variables(&topology).chain(named_variables(&manifest)).collect(), &env)?;
    let variable_bytes: usize = variables.iter().map(|variable| variable.name.len() + variable.value.len()).sum();
    if topology.len() + manifest.len() + variable_bytes > MAX_LAB_BYTES {
        let (path, limit) = (directory.join(topology_file), MAX_LAB_BYTES >> 20);
        let message = format!("the files and variables of {} exceed {limit} MiB; split the lab", path.display());
        return Err(Error::past_limit(message));
    }
    Ok(Lab {
        name: utf8(directory.file_name().unwrap_or_default())?,
        directory: utf8(directory.as_os_str())?,
        topology_file: topology_file.to_owned(),
        topology: topology.into(),
        manifest: manifest.into(),
        variables,
        search_path: env("PATH").unwrap_or_default().to_string_lossy().into_owned(),
    })
}

fn current_directory() -> Result<PathBuf, Error> {
    fs::canonicalize(".")
        .map_err(|error| invalid(format!("cannot use the current directory: {error}; change to another")))
}

/// Names a lab that is registered in the agent's configuration.
pub fn registered_lab(name: &str) -> Lab {
    Lab { name: name.to_owned(), ..Lab::default() }
}

/// The `x-eve-iac-lab` header: it depends on where the lab is, and not on what it says.
pub fn lab_key(lab: &Lab) -> String {
    let place = if lab.directory.is_empty() { &lab.name } else { &lab.directory };
    let digest = Sha256::new().chain_update(place).chain_update("\n").chain_update(&lab.topology_file);
    hex(&digest.finalize()[..16])
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a FIFO would wait for a writer.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    read_to_limit(File::open(path)?)
}

/// Reads one byte past the limit at most, which is enough to refuse the lab.
fn read_to_limit(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_LAB_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Every `${NAME}` and pyATS's `%ENV{NAME}`, in comments and after another `$` too. In a file that may be containerlab's,
/// also every `$NAME` and `${NAME:-default}`.
///
/// The SDKs use regular expressions. The command line would have to compile those anew for every call.
fn named_variables(file: &[u8]) -> impl Iterator<Item = &str> {
    let may_be_containerlab = after_each(file, b"topology").any(|rest| {
        let unquoted = rest.strip_prefix(b"\"").or(rest.strip_prefix(b"'")).unwrap_or(rest);
        without_blanks(unquoted).starts_with(b":")
    });
    let ours = after_each(file, b"$").filter_map(move |rest| {
        let braced = rest.strip_prefix(b"{");
        let (name, after) = split_word(braced.unwrap_or(rest))?;
        let is_closed = braced.is_some() && after.starts_with(b"}");
        (!name.starts_with(|first: char| first.is_ascii_digit()) && (is_closed || may_be_containerlab)).then_some(name)
    });
    let of_pyats = after_each(file, b"%ENV{").filter_map(|rest| {
        let (name, after) = split_word(without_blanks(rest))?;
        without_blanks(after).starts_with(b"}").then_some(name)
    });
    ours.chain(of_pyats)
}

/// What follows each place where the file has this mark.
fn after_each<'a>(file: &'a [u8], mark: &'static [u8]) -> impl Iterator<Item = &'a [u8]> {
    memchr::memmem::find_iter(file, mark).map(move |at| &file[at + mark.len()..])
}

/// The letters, digits and underscores at the start, if there are any, and the rest.
fn split_word(text: &[u8]) -> Option<(&str, &[u8])> {
    let length = text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
    let word = str::from_utf8(&text[..length]).ok().filter(|word| !word.is_empty())?;
    Some((word, &text[length..]))
}

fn without_blanks(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|byte| **byte == b' ').count()..]
}

fn variables(names: BTreeSet<&str>, env: impl Fn(&str) -> Option<OsString>) -> Result<Vec<LabVariable>, Error> {
    let set = names.into_iter().filter_map(|name| Some((name, env(name)?)));
    set.map(|(name, value)| match value.into_string() {
        Ok(value) => Ok(LabVariable { name: name.to_owned(), value }),
        Err(_) => Err(invalid(format!("the variable {name} is not UTF-8; export it again as text"))),
    })
    .collect()
}

fn utf8(name: &OsStr) -> Result<String, Error> {
    name.to_str().map(str::to_owned).ok_or_else(|| invalid(format!("{} is not UTF-8; rename it", name.display())))
}

fn unreadable(path: &Path, error: &io::Error) -> Error {
    let path = path.display();
    invalid(match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => {
            format!("{path} does not exist; give a directory that holds {TOPOLOGY_FILE}, or a topology file's path")
        }
        _ => format!("cannot read {path}: {error}; check the path and its permissions"),
    })
}

fn invalid(message: String) -> Error {
    Error::new(ErrorCode::InvalidLab, message)
}

#[cfg(test)]
mod tests {
    use std::os::unix::{ffi::OsStringExt, fs::symlink};

    use tempfile::{TempDir, tempdir};

    use super::*;

    fn directory_with(files: &[(&str, &str)]) -> TempDir {
        let directory = tempdir().unwrap();
        files.iter().for_each(|(name, text)| fs::write(directory.path().join(name), text).unwrap());
        directory
    }

    fn refusal(path: &Path, env: impl Fn(&str) -> Option<OsString>) -> String {
        let error = pack_lab_with(path, env).unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidLab);
        error.message
    }

    #[test]
    fn files_go_as_they_are_with_the_set_variables_sorted() {
        let topology = "\u{feff}a: ${b} ${UNSET} ${B}\r\n# ${B}";
        let directory = directory_with(&[(TOPOLOGY_FILE, topology), (MANIFEST_FILE, "x: ${A}")]);
        let lab = pack_lab_with(directory.path(), |name| (name != "UNSET").then(|| format!("<{name}>").into()));
        let lab = lab.unwrap();
        assert_eq!((&lab.topology[..], &lab.manifest[..]), (topology.as_bytes(), &b"x: ${A}"[..]));
        let variables: Vec<_> = lab.variables.iter().map(|variable| (&*variable.name, &*variable.value)).collect();
        assert_eq!(variables, [("A", "<A>"), ("B", "<B>"), ("b", "<b>")]);
        assert_eq!((&*lab.topology_file, &*lab.search_path), (TOPOLOGY_FILE, "<PATH>"));
        assert!(lab.directory.ends_with(&format!("/{}", lab.name)));
    }

    #[test]
    fn only_well_formed_names_count() {
        let file = b"{A} $B ${} ${1C} ${D-x} ${E${F}} $${G} \xff${_h9} ${I";
        assert_eq!(named_variables(file).collect::<Vec<_>>(), ["F", "G", "_h9"]);
    }

    #[test]
    fn other_tools_files_name_variables_in_their_own_ways() {
        let names = |file| Vec::from_iter(named_variables(file).collect::<BTreeSet<_>>());
        assert_eq!(names(b"devices: %ENV{A} %ENV{ B } %ENV{C, x} $D"), ["A", "B"]);
        assert_eq!(names(b"topology: $A ${B:-$C} ${D} $1"), ["A", "B", "C", "D"]);
    }

    #[test]
    fn every_path_to_a_lab_packs_alike() {
        let (directory, elsewhere) = (directory_with(&[(TOPOLOGY_FILE, "nodes: {}")]), tempdir().unwrap());
        symlink(directory.path(), elsewhere.path().join("link")).unwrap();
        let lab = pack_lab(directory.path()).unwrap();
        for path in ["link", "link/.", "link/topology.yml"] {
            assert_eq!(pack_lab(elsewhere.path().join(path)).unwrap(), lab);
        }
    }

    #[test]
    fn a_topology_file_may_have_any_name() {
        let directory = directory_with(&[("campus.yml", "nodes: {}"), (MANIFEST_FILE, "{}")]);
        let lab = pack_lab(directory.path().join("campus.yml")).unwrap();
        assert_eq!((&*lab.topology_file, &lab.manifest[..]), ("campus.yml", &b"{}"[..]));
    }

    #[test]
    fn missing_and_irregular_files_are_named() {
        let directory = tempdir().unwrap();
        assert!(refusal(directory.path(), |_| None).contains("topology.yml does not exist"));
        assert!(refusal(&directory.path().join("nowhere"), |_| None).contains("nowhere does not exist"));
        fs::create_dir(directory.path().join(TOPOLOGY_FILE)).unwrap();
        assert!(refusal(directory.path(), |_| None).contains("not a regular file"));
    }

    #[test]
    fn variables_count_towards_the_size_limit() {
        let directory = directory_with(&[(TOPOLOGY_FILE, &format!("${{A}}{}", " ".repeat(MAX_LAB_BYTES - 4)))]);
        assert!(pack_lab_with(directory.path(), |_| None).is_ok());
        let refusal = pack_lab_with(directory.path(), |_| Some("x".into())).unwrap_err();
        assert_eq!(refusal.code(), ErrorCode::LimitExceeded);
    }

    #[test]
    fn a_value_that_is_not_text_is_refused_unquoted() {
        let directory = directory_with(&[(TOPOLOGY_FILE, "${SECRET}")]);
        let message = refusal(directory.path(), |_| Some(OsString::from_vec(b"hunter2\xff".to_vec())));
        assert!(message.contains("SECRET") && !message.contains("hunter2"));
    }

    #[test]
    fn each_console_has_a_name_of_its_own_with_no_secret_in_it() {
        let urls = ["telnet://192.0.2.1:2001/", "ssh://a%3A7001@ts", "ssh://a:hunter2@ts", "tcp://a@[::1]:1"];
        assert_eq!(urls.map(url_node), ["telnet_192.0.2.1_2001", "ssh_a_3A7001_ts", "ssh_ts", "tcp____1__1"]);
        let [first, second] = ["command:a hunter2", "command:b hunter2"].map(url_node);
        assert!(first != second && first.starts_with("command_") && !first.contains("hunter2"));
    }

    #[test]
    fn the_key_is_a_digest_of_the_place() {
        let lab = Lab { directory: "/labs/campus".into(), topology_file: TOPOLOGY_FILE.into(), ..Lab::default() };
        assert_eq!(lab_key(&lab), "a61e44c5a5bdffa9230dd6ff66ad9873");
    }
}
