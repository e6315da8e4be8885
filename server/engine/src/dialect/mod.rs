//! Vendors as data: every dialect's patterns, compiled into one table for each kind.

mod file;
mod recognition;
#[cfg(test)]
mod tests;

use std::sync::{Arc, LazyLock, OnceLock};

use regex::bytes::{Regex, RegexBuilder, RegexSet, RegexSetBuilder};

pub(crate) use file::{Dialect, Kind};
pub(crate) use recognition::Recognition;

include!(concat!(env!("OUT_DIR"), "/dialect_files.rs"));

/// The dialect whose patterns hold on every platform.
const COMMON: &str = "common";
const MAX_DIALECTS: usize = Set::BITS as usize;
const MAX_FILE_BYTES: usize = 64 << 10;
/// Longer lines are matched by this much of their start.
const MAX_LINE_BYTES: usize = 512;

/// Some dialects, one bit each.
pub(crate) type Set = u128;

#[derive(Debug, thiserror::Error)]
#[error("{file}: {message}")]
pub struct DialectError {
    file: String,
    message: String,
}

pub struct Dialects {
    dialects: Vec<Dialect>,
    common: Set,
    /// Each is compiled on first use, so that the agent starts at once.
    tables: [OnceLock<Table>; Kind::ALL.len()],
    pagers: OnceLock<Option<Regex>>,
}

struct Table {
    patterns: RegexSet,
    owners: Vec<Set>,
}

impl Dialects {
    pub fn built_in() -> Arc<Self> {
        static SHARED: LazyLock<Arc<Dialects>> = LazyLock::new(|| Arc::new(Dialects::new(built_in_dialects())));
        SHARED.clone()
    }

    /// The built-in dialects and those in `files`, given by name and content. One with a built-in name replaces it.
    pub fn with_files(files: &[(String, String)]) -> Result<Arc<Self>, DialectError> {
        let mut dialects = built_in_dialects();
        for (file, text) in files {
            let error = |message| DialectError { file: file.clone(), message };
            let dialect = parse(text).and_then(|dialect| check(&dialect).map(|()| dialect)).map_err(error)?;
            dialects.retain(|other| other.name != dialect.name);
            dialects.push(dialect);
            if dialects.len() > MAX_DIALECTS {
                return Err(error(format!("there are more than {MAX_DIALECTS} dialects; remove some")));
            }
        }
        let all = Self::new(dialects);
        let mut outranked = all.dialects.iter().flat_map(|dialect| &dialect.outranks);
        if let Some(name) = outranked.find(|name| all.named(name) == 0) {
            let file = files.iter().find(|(_, text)| text.contains(name)).map(|(file, _)| file.clone());
            let names = all.names().collect::<Vec<_>>().join(", ");
            let message = format!("`outranks` has {name:?}, which is no dialect; use one of {names}");
            return Err(DialectError { file: file.unwrap_or_default(), message });
        }
        for kind in Kind::ALL {
            if let (Err(cause), Some((file, _))) = (all.compile(kind), files.last()) {
                let message = format!("the dialects are too large together ({cause}); simplify their patterns");
                return Err(DialectError { file: file.clone(), message });
            }
        }
        Ok(Arc::new(all))
    }

    fn new(dialects: Vec<Dialect>) -> Self {
        let mut all = Self { dialects, common: 0, tables: Default::default(), pagers: OnceLock::new() };
        all.common = all.named(COMMON);
        all
    }

    /// The names that a node's `dialect` may have.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.dialects.iter().map(|dialect| dialect.name.as_str()).filter(|name| *name != COMMON)
    }

    /// Compiles every table now.
    pub fn prepare(&self) {
        Kind::ALL.into_iter().for_each(|kind| _ = self.table(kind));
    }

    pub(crate) fn named(&self, name: &str) -> Set {
        self.dialects.iter().position(|dialect| dialect.name == name).map_or(0, |index| 1 << index)
    }

    /// `set` without those that another of them outranks.
    pub(crate) fn foremost(&self, set: Set) -> Set {
        let outranked = self.members(set).flat_map(|dialect| &dialect.outranks);
        Some(outranked.fold(set, |left, name| left & !self.named(name))).filter(|left| *left != 0).unwrap_or(set)
    }

    pub(crate) fn members(&self, set: Set) -> impl Iterator<Item = &Dialect> {
        self.dialects.iter().enumerate().filter(move |(index, _)| set >> index & 1 == 1).map(|(_, dialect)| dialect)
    }

    pub(crate) fn is(&self, kind: Kind, line: &str) -> bool {
        self.table(kind).patterns.is_match(start_of(line))
    }

    /// The dialects for which `line` is of this kind.
    pub(crate) fn owners(&self, kind: Kind, line: &str) -> Set {
        let table = self.table(kind);
        if !table.patterns.is_match(start_of(line)) {
            return 0;
        }
        table.patterns.matches(start_of(line)).iter().fold(0, |set, index| set | table.owners[index])
    }

    /// Where a pager's marker starts, if `line` ends with one.
    pub(crate) fn pager_start(&self, line: &str) -> Option<usize> {
        let any = self.pagers.get_or_init(|| regex(&self.patterns(Kind::Pager).0.join("|")).ok());
        any.as_ref()?.find(line.as_bytes()).map(|marker| line.floor_char_boundary(marker.start()))
    }

    fn table(&self, kind: Kind) -> &Table {
        // `with_files` and the tests have compiled each table once, so none is really empty.
        let empty = |_| Table { patterns: RegexSet::empty(), owners: Vec::new() };
        self.tables[kind as usize].get_or_init(|| self.compile(kind).unwrap_or_else(empty))
    }

    fn compile(&self, kind: Kind) -> Result<Table, regex::Error> {
        let (patterns, owners) = self.patterns(kind);
        Ok(Table { patterns: RegexSetBuilder::new(patterns).unicode(false).build()?, owners })
    }

    fn patterns(&self, kind: Kind) -> (Vec<String>, Vec<Set>) {
        let each = self.dialects.iter().enumerate().flat_map(|(index, dialect)| {
            dialect.patterns.get(&kind).into_iter().flatten().map(move |pattern| (kind.anchored(pattern), 1 << index))
        });
        each.unzip()
    }
}

fn start_of(line: &str) -> &[u8] {
    &line.as_bytes()[..line.len().min(MAX_LINE_BYTES)]
}

fn built_in_dialects() -> Vec<Dialect> {
    DIALECT_FILES.iter().filter_map(|text| parse(text).ok()).collect()
}

fn regex(pattern: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(pattern).unicode(false).build()
}

fn parse(text: &str) -> Result<Dialect, String> {
    if text.len() > MAX_FILE_BYTES {
        return Err(format!("the file is larger than {MAX_FILE_BYTES} bytes; shorten it"));
    }
    serde_yaml::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| error.to_string())
}

fn check(dialect: &Dialect) -> Result<(), String> {
    let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if dialect.name.is_empty() || !is_name(&dialect.name) {
        return Err("`name` must be made of letters, digits, _ and -".into());
    }
    let is_line = |command: &String| !command.trim().is_empty() && !command.contains(char::is_control);
    if !dialect.pager_off.iter().chain(&dialect.escalate).all(is_line) {
        return Err("`pager_off` and `escalate` must each be one command line".into());
    }
    if dialect.abort.iter().any(|keys| keys.is_empty() || keys.contains(['\r', '\n'])) {
        return Err("each of `abort` must be some keys, with no Enter among them".into());
    }
    for kind in Kind::ALL {
        let mut compiled = Vec::new();
        for pattern in dialect.patterns.get(&kind).into_iter().flatten() {
            let regex = regex(pattern).and_then(|_| regex(&kind.anchored(pattern)));
            let regex = regex.map_err(|error| format!("the pattern {pattern:?} is not valid: {error}"))?;
            if regex.is_match(b"") {
                return Err(format!("the pattern {pattern:?} matches an empty line; make it stricter"));
            }
            compiled.push(regex);
        }
        let mut samples = dialect.samples.get(&kind).into_iter().flatten();
        if let Some(sample) = samples.find(|sample| !compiled.iter().any(|regex| regex.is_match(sample.as_bytes()))) {
            return Err(format!("no pattern of its kind matches the sample {sample:?}; correct one of them"));
        }
    }
    Ok(())
}
