//! A node's optional settings, over the lab's defaults.

use std::rc::Rc;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use eve_iac_engine::{Enter, Pacing, Pattern, Settings};

use crate::error::LabError;
use crate::patterns::Patterns;
use crate::spelling::{SETTING_KEYS, WORDING_KEYS};
use crate::steps::{StepReader, Surroundings};
use crate::variables::Variables;
use crate::yaml::{self, Entry, Kind};

pub(crate) const MAX_WAKE_AFTER_MS: u64 = 600_000;

pub(crate) struct SettingsReader<'a> {
    variables: &'a Variables<'a>,
    /// Only our keys, so that looking one up costs each node little.
    defaults: Vec<Entry>,
    /// Shared by the nodes that set nothing themselves.
    of_defaults: Option<Result<Arc<Settings>, LabError>>,
    patterns: Patterns<'a>,
}

impl<'a> SettingsReader<'a> {
    pub fn new(defaults: &[Entry], variables: &'a Variables<'a>, patterns: Patterns<'a>) -> Self {
        let is_inherited = |entry: &&Entry| is_setting(entry) || ["console", "ssh"].contains(&&*entry.key);
        let defaults = defaults.iter().filter(is_inherited).cloned().collect();
        Self { variables, defaults, of_defaults: None, patterns }
    }

    /// The node's own entry, else the default. A null on the node cancels the default.
    pub fn effective(&self, node: &[Entry], key: &str) -> Option<Entry> {
        let entry = yaml::get(node, key).or_else(|| yaml::get(&self.defaults, key))?;
        (!matches!(entry.value.kind, Kind::Null)).then(|| entry.clone())
    }

    /// The node's own entry and the default, for a mapping that is inherited key by key.
    pub fn layers<'e>(&'e self, node: &'e [Entry], key: &str) -> [Option<&'e Entry>; 2] {
        [yaml::get(node, key), yaml::get(&self.defaults, key)]
    }

    pub fn read(&mut self, node: &[Entry]) -> Result<Arc<Settings>, LabError> {
        if node.iter().any(is_setting) {
            return self.build(node);
        }
        let shared = self.of_defaults.take().unwrap_or_else(|| self.build(&[]));
        self.of_defaults.insert(shared).clone()
    }

    fn build(&mut self, node: &[Entry]) -> Result<Arc<Settings>, LabError> {
        let mut settings = Settings::default();
        for &key in SETTING_KEYS {
            let Some(entry) = self.effective(node, key) else { continue };
            if key == "login" {
                let mut reader = StepReader { surroundings: self.variables, patterns: &mut self.patterns, lines: 0 };
                settings.login = reader.read_list(&entry)?.into_iter().map(|(_, step)| step).collect();
                self.variables
                    .charge(settings.login.iter().map(|step| size_of_val(step) + size_of_val(&*step.answers)).sum())?;
                continue;
            }
            let text = self.variables.expand_value(&entry)?;
            match key {
                "username" => settings.username = Some(credential(&entry, text)?),
                "password" => settings.password = Some(credential(&entry, text)?.into()),
                "enable_password" => settings.enable_password = Some(credential(&entry, text)?.into()),
                "dialect" => settings.dialect = Some(text),
                "prompt" => settings.prompt = Some(self.patterns.compile(&entry, text)?),
                "enter" => settings.enter = enter(&entry, &text)?,
                "pacing" => settings.pacing = pacing(&entry, &text)?,
                "wake_after_ms" => settings.wake_after = wake_after(&entry, &text)?,
                _ => {}
            }
        }
        settings.errors = self.wording(node, "errors");
        settings.notices = self.wording(node, "notices");
        Ok(Arc::new(settings))
    }

    /// One regexp or a list of them. What is no text is another tool's value, and text that is no regexp means itself.
    fn wording(&mut self, node: &[Entry], key: &str) -> Vec<Pattern> {
        let Some(entry) = self.effective(node, key) else { return Vec::new() };
        let values = match &entry.value.kind {
            Kind::List(items) => &items[..],
            Kind::Text(text) if is_count_or_flag(text) => &[],
            _ => std::slice::from_ref(&entry.value),
        };
        let texts =
            values.iter().filter_map(|value| if let Kind::Text(text) = &value.kind { Some(text) } else { None });
        let compile = |text: &Rc<str>| {
            let text = self.variables.expand(text, &entry).unwrap_or_else(|_| text.to_string());
            let pattern = self.patterns.compile(&entry, text.clone());
            pattern.or_else(|_| self.patterns.compile(&entry, literal(&text))).ok()
        };
        texts.filter_map(compile).collect()
    }
}

impl Surroundings for Variables<'_> {
    fn text(&self, entry: &Entry) -> Result<String, LabError> {
        self.expand_value(entry)
    }

    fn variable(&self, entry: &Entry) -> Result<String, LabError> {
        Err(entry.error("is for run files; in a lab, write send_secret: \"${NAME}\""))
    }

    fn file(&self, entry: &Entry) -> Result<String, LabError> {
        Err(entry.error("is for run files; in a lab, write the lines under `send_lines`"))
    }
}

fn is_setting(entry: &Entry) -> bool {
    SETTING_KEYS.contains(&&*entry.key) || WORDING_KEYS.contains(&&*entry.key)
}

pub(crate) fn is_count_or_flag(text: &str) -> bool {
    text.parse::<f64>().is_ok() || yaml::flag(text).is_some()
}

/// A pattern that matches this very text.
fn literal(text: &str) -> String {
    text.chars().flat_map(|mark| mark.is_ascii_punctuation().then_some('\\').into_iter().chain([mark])).collect()
}

fn credential(entry: &Entry, text: String) -> Result<String, LabError> {
    refuse_controls(entry, &text, &[], "remove it")?;
    Ok(text)
}

/// Text that is typed as one line must not press other keys.
pub(crate) fn refuse_controls(entry: &Entry, text: &str, allowed: &[char], advice: &str) -> Result<(), LabError> {
    let is_clean = |text: &str| text.chars().all(|c| !c.is_control() || allowed.contains(&c));
    if is_clean(text) {
        Ok(())
    } else if text.strip_suffix('\n').is_some_and(is_clean) {
        Err(entry.error("ends with a newline, as a | or > block scalar does; write |- or >-, or remove the newline"))
    } else {
        Err(entry.error(format!("holds a line break or another control character; {advice}")))
    }
}

fn enter(entry: &Entry, text: &str) -> Result<Enter, LabError> {
    match text {
        "cr" => Ok(Enter::Cr),
        "lf" => Ok(Enter::Lf),
        "crlf" => Ok(Enter::CrLf),
        _ => Err(entry.error("is not valid; write cr, lf or crlf")),
    }
}

fn pacing(entry: &Entry, text: &str) -> Result<Pacing, LabError> {
    match text {
        "none" => Ok(Pacing::None),
        "echo" => Ok(Pacing::Echo),
        _ => Err(entry.error("is not valid; write echo or none")),
    }
}

fn wake_after(entry: &Entry, text: &str) -> Result<Option<Duration>, LabError> {
    match whole_number(text) {
        Some(millis @ 1..=MAX_WAKE_AFTER_MS) => Ok(Some(Duration::from_millis(millis))),
        _ if text == "never" => Ok(None),
        _ => Err(entry.error(format!("is not valid; write never, or a whole number from 1 to {MAX_WAKE_AFTER_MS}"))),
    }
}

/// Decimal digits and nothing else.
pub(crate) fn whole_number<T: FromStr>(text: &str) -> Option<T> {
    text.parse().ok().filter(|_| text.bytes().all(|byte| byte.is_ascii_digit()))
}
