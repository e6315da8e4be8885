//! The agent's configuration file. `docs/cli.md` describes it.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use eve_iac_engine::{DialectError, Dialects};
use serde::Deserialize;

const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("{}: {}", .0.display(), .1)]
    File(PathBuf, String),
    #[error(transparent)]
    Dialect(#[from] DialectError),
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConfigFile {
    /// Relative to the configuration file.
    dialects: Vec<PathBuf>,
}

pub struct Config {
    pub(crate) dialects: Arc<Dialects>,
}

impl Default for Config {
    fn default() -> Self {
        Self { dialects: Dialects::built_in() }
    }
}

impl Config {
    pub fn load(path: &Path) -> Result<Self, ConfigError> {
        let file: Option<ConfigFile> = serde_yaml::from_str(read(path)?.trim_start_matches('\u{feff}'))
            .map_err(|error| ConfigError::File(path.to_owned(), error.to_string()))?;
        let directory = path.parent().unwrap_or(Path::new(""));
        let paths = file.unwrap_or_default().dialects.into_iter().map(|dialect| directory.join(dialect));
        let files = paths.map(|path| Ok((path.display().to_string(), read(&path)?)));
        Ok(Self { dialects: Dialects::with_files(&files.collect::<Result<Vec<_>, ConfigError>>()?)? })
    }
}

fn read(path: &Path) -> Result<String, ConfigError> {
    let mut text = String::new();
    let cause = match File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_string(&mut text)) {
        Ok(bytes) if bytes as u64 <= MAX_FILE_BYTES => return Ok(text),
        Ok(_) => format!("it is larger than {MAX_FILE_BYTES} bytes; shorten it"),
        Err(error) => format!("{error}; it must be a readable file in UTF-8"),
    };
    Err(ConfigError::File(path.to_owned(), cause))
}
