//! Matches a typed line against syntax such as `ping A.B.C.D repeat <1-100>`.
//!
//! A lower-case term is a keyword, which any unique prefix selects. The others take a value: `A.B.C.D`, a range,
//! `WORD`, and `LINE` and `INTERFACE`, which take the rest of the line.

use std::collections::BTreeSet;
use std::net::Ipv4Addr;

use crate::config::InterfaceName;

/// What help offers when the line is complete.
pub const END_OF_LINE: &str = "<cr>";

pub type Rule<T> = (&'static str, T);

#[derive(Clone, Copy)]
pub enum Mismatch {
    /// Holds the length in bytes of the line from the offending word on.
    Invalid(usize),
    Incomplete,
    Ambiguous,
}

/// The values that a line gave. The grammar has checked them, so reading one cannot fail.
pub struct Values<'a>(Vec<&'a str>);

impl Values<'_> {
    pub fn text(&self, index: usize) -> &str {
        self.0.get(index).copied().unwrap_or_default()
    }

    pub fn number(&self, index: usize) -> u64 {
        self.text(index).parse().unwrap_or_default()
    }

    pub fn address(&self, index: usize) -> Ipv4Addr {
        self.text(index).parse().unwrap_or(Ipv4Addr::UNSPECIFIED)
    }
}

pub fn parse<'a, T: Copy>(rules: &[&[Rule<T>]], line: &'a str) -> Result<(T, Values<'a>), Mismatch> {
    let (candidates, values) = narrow(rules, line)?;
    let complete = candidates.into_iter().find(|(syntax, _)| syntax.is_empty());
    complete.map(|(_, action)| (action, values)).ok_or(Mismatch::Incomplete)
}

/// The terms that may follow `line`.
pub fn next_terms<T: Copy>(rules: &[&[Rule<T>]], line: &str) -> Result<BTreeSet<&'static str>, Mismatch> {
    let (candidates, _) = narrow(rules, line)?;
    Ok(candidates.iter().map(|(syntax, _)| if syntax.is_empty() { END_OF_LINE } else { split(syntax).0 }).collect())
}

pub fn abbreviates(word: &str, term: &str) -> bool {
    is_keyword(term) && term.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
}

/// The first word, and the rest.
pub fn split(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
    (word, rest.trim_start_matches(' '))
}

/// Keeps the rules that fit the whole line, each with the syntax that it has left.
fn narrow<'a, T: Copy>(rules: &[&[Rule<T>]], line: &'a str) -> Result<(Vec<Rule<T>>, Values<'a>), Mismatch> {
    let mut candidates = rules.concat();
    let mut values = Vec::new();
    let mut rest = line.trim_start_matches(' ');
    while !rest.is_empty() {
        let term = choose_term(&candidates, rest)?;
        candidates.retain_mut(|(syntax, _)| {
            let first;
            (first, *syntax) = split(syntax);
            first == term
        });
        let word;
        (word, rest) = if matches!(term, "LINE" | "INTERFACE") { (rest.trim_end(), "") } else { split(rest) };
        if !is_keyword(term) {
            values.push(word);
        }
    }
    Ok((candidates, Values(values)))
}

fn choose_term<T>(candidates: &[Rule<T>], rest: &str) -> Result<&'static str, Mismatch> {
    let word = split(rest).0;
    let mut terms = candidates.iter().map(|(syntax, _)| split(syntax).0);
    let mut keywords = terms.clone().filter(|term| abbreviates(word, term));
    match keywords.next() {
        Some(keyword) if keywords.all(|other| other == keyword) => Ok(keyword),
        Some(_) => Err(Mismatch::Ambiguous),
        None => terms.find(|term| accepts(term, rest)).ok_or(Mismatch::Invalid(rest.len())),
    }
}

fn is_keyword(term: &str) -> bool {
    term.starts_with(|c: char| c.is_ascii_lowercase())
}

fn accepts(term: &str, rest: &str) -> bool {
    let word = split(rest).0;
    match term {
        "WORD" | "LINE" => true,
        "INTERFACE" => InterfaceName::parse(rest.trim_end()).is_some(),
        "A.B.C.D" => word.parse::<Ipv4Addr>().is_ok(),
        _ => range(term).is_some_and(|range| word.parse().is_ok_and(|number| range.contains(&number))),
    }
}

fn range(term: &str) -> Option<std::ops::RangeInclusive<u64>> {
    let (low, high) = term.strip_prefix('<')?.strip_suffix('>')?.split_once('-')?;
    Some(low.parse().ok()?..=high.parse().ok()?)
}
