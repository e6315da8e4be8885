//! Which platform a console is, judged by what it has printed. We act only on what all remaining candidates agree on.

use std::sync::Arc;

use super::{Dialect, Dialects, Kind, Set};
use crate::Phase;

const PROMPT_KINDS: [(Kind, Phase); 4] = [
    (Kind::Config, Phase::Config),
    (Kind::Shell, Phase::Shell),
    (Kind::Privileged, Phase::Privileged),
    (Kind::User, Phase::User),
];
/// A complaint is the whole of a short output, or opens a long one.
const SHORT_OUTPUT_LINES: usize = 12;
const OPENING_LINES: usize = 3;
const CTRL_C: &str = "\x03";

pub struct Recognition {
    pub dialects: Arc<Dialects>,
    /// The node's `dialect` setting.
    named: Set,
    prompt: Set,
    banner: Set,
    pager: Set,
    error: Set,
}

/// A line of output in which the device objects to a command.
pub struct Complaint {
    pub line: String,
    /// More privilege might help.
    pub refusal: bool,
}

impl Recognition {
    pub fn new(dialects: Arc<Dialects>) -> Self {
        Self { dialects, named: 0, prompt: 0, banner: 0, pager: 0, error: 0 }
    }

    /// Returns whether that was a change.
    pub fn set_named(&mut self, name: Option<&str>) -> bool {
        let named = name.map_or(0, |name| self.dialects.named(name));
        std::mem::replace(&mut self.named, named) != named
    }

    pub fn forget(&mut self) {
        *self = Self { named: self.named, ..Self::new(self.dialects.clone()) };
    }

    pub fn note_banner(&mut self, line: &str) {
        let owners = self.dialects.owners(Kind::Banner, line);
        self.banner = narrowed(self.banner | owners, self.prompt);
    }

    pub fn note_pager(&mut self, marker: &str) {
        self.pager = self.dialects.owners(Kind::Pager, marker);
    }

    pub fn note_prompt(&mut self, fits: Set) {
        self.prompt = fits;
    }

    /// The phase that a prompt stands for, and the dialects that have prompts of its shape.
    pub fn shape(&self, prompt: &str) -> (Option<Phase>, Set) {
        let owners = PROMPT_KINDS.map(|(kind, phase)| (self.dialects.owners(kind, prompt), phase));
        let all = owners.iter().fold(0, |all, (owners, _)| all | owners);
        let fits = self.dialects.foremost(all);
        let phase_among = |set: Set| owners.iter().find(|(owners, _)| owners & set != 0).map(|(_, phase)| *phase);
        let phase = [self.named, self.banner & fits, fits].into_iter().find_map(phase_among);
        (phase, fits)
    }

    /// If `line` can stand above a prompt that fits these dialects: whether it means configuration mode.
    pub fn header(&self, line: &str, fits: Set) -> Option<bool> {
        let is = |kind| self.dialects.owners(kind, line) & (fits | self.named | self.dialects.common) != 0;
        if is(Kind::ConfigHeader) { Some(true) } else { is(Kind::Header).then_some(false) }
    }

    fn candidates(&self) -> Set {
        if self.named != 0 {
            return self.named;
        }
        [self.banner, self.pager, self.error].into_iter().fold(self.prompt & !self.dialects.common, narrowed)
    }

    fn agreed<'a, T: PartialEq>(&'a self, among: Set, property: impl Fn(&'a Dialect) -> Option<T>) -> Option<T> {
        let mut values = self.dialects.members(among).map(property);
        let first = values.next()?;
        values.all(|value| value == first).then_some(first)?
    }

    /// The platform, once only one is left.
    pub fn name(&self) -> Option<&str> {
        let candidates = if self.prompt == 0 && self.named == 0 { self.banner } else { self.candidates() };
        self.agreed(candidates, |dialect| Some(dialect.name.as_str()))
    }

    /// The switch of the pager that was last seen.
    pub fn pager_off(&self) -> Option<&str> {
        let among = if self.named == 0 { self.candidates() & (self.pager | self.banner) } else { self.named };
        self.agreed(among, |dialect| dialect.pager_off.as_deref())
    }

    pub fn escalate(&self) -> Option<&str> {
        self.agreed(self.candidates(), |dialect| dialect.escalate.as_deref())
    }

    pub fn help_key(&self) -> Option<bool> {
        self.agreed(self.candidates(), |dialect| dialect.help_key)
    }

    pub fn answers_at_prompt(&self, fits: Set) -> bool {
        let among = if self.named == 0 { narrowed(fits, self.banner) } else { self.named };
        self.agreed(among, |dialect| Some(dialect.answers_at_prompt)) == Some(true)
    }

    /// The keys that may stop a command, in the order to try them.
    pub fn abort_keys(&self) -> Vec<String> {
        let mut keys = Vec::new();
        for key in self.dialects.members(self.candidates()).flat_map(|dialect| &dialect.abort) {
            if !keys.contains(key) && key != CTRL_C {
                keys.push(key.clone());
            }
        }
        keys.push(CTRL_C.into());
        keys
    }

    /// Finds the device's complaint in a command's output, and learns from its wording.
    pub fn complaint(&mut self, output: &str, phase: Phase) -> Option<Complaint> {
        let mut lines = output.lines().filter(|line| !line.trim().is_empty());
        let opening: Vec<_> = lines.by_ref().take(SHORT_OUTPUT_LINES).collect();
        let examined = if lines.next().is_some() { OPENING_LINES } else { SHORT_OUTPUT_LINES };
        // A shell prints files and other programs' text, so only its own wording counts there.
        let among =
            if phase == Phase::Shell { self.named | self.prompt | self.dialects.named("linux") } else { Set::MAX };
        // A listing may quote a refusal, and running that command again is not what anyone asked for.
        let belongs = |line: &&str| {
            let is_aside =
                ["^", "%", "(", "Translating ", "Type ? "].iter().any(|start| line.trim().starts_with(start));
            is_aside || [Kind::Refusal, Kind::Log].into_iter().any(|kind| self.dialects.is(kind, line))
        };
        let says_no_more = phase == Phase::User && examined == SHORT_OUTPUT_LINES && opening.iter().all(belongs);
        opening.into_iter().take(examined).filter(|line| !is_counter(line)).find_map(|line| {
            let refusals = self.dialects.owners(Kind::Refusal, line) & among;
            let owners = refusals | self.dialects.owners(Kind::Error, line) & among;
            if owners == 0 {
                return None;
            }
            self.error = owners;
            let refusal = says_no_more && refusals & (self.candidates() | self.dialects.common) != 0;
            Some(Complaint { line: line.trim().to_owned(), refusal })
        })
    }
}

/// A line of statistics, such as `Invalid input packets: 12` or `Error: none`.
fn is_counter(line: &str) -> bool {
    let Some((label, value)) = line.trim().rsplit_once(' ') else { return false };
    let is_number = value.bytes().all(|byte| byte.is_ascii_digit());
    let is_plural = label.ends_with("s:") || label.ends_with(' ');
    label.ends_with(':') && (value == "0" || value.eq_ignore_ascii_case("none")) || is_number && is_plural
}

/// Evidence that fits no candidate is ignored.
fn narrowed(candidates: Set, evidence: Set) -> Set {
    if candidates & evidence == 0 { candidates } else { candidates & evidence }
}
