//! Patterns and scanners against Go's own answers, recorded by tests/go-patterns.

use eve_iac_engine::{Pattern, Scan, Scanner};
use serde::Deserialize;

const TABLE: &str = include_str!("../../../tests/go-patterns/table.jsonl");

#[derive(Deserialize)]
struct Row {
    pattern: String,
    /// Absent when Go refuses the pattern.
    cases: Option<Vec<Case>>,
}

#[derive(Deserialize)]
struct Case {
    text: String,
    span: Option<[usize; 2]>,
    #[serde(default)]
    groups: Vec<String>,
}

fn agrees(pattern: &Pattern, case: &Case) -> bool {
    let span = case.span.map(|[start, end]| start..end);
    let expected = span.clone().map(|span| (span.end as u64, case.text[span].to_owned(), case.groups.clone()));
    let characters: Vec<&str> = case.text.split("").collect();
    let scans_agree = [&[case.text.as_str()], characters.as_slice()].into_iter().all(|pieces| {
        let mut scanner = Scanner::new(pattern);
        let scan = pieces.iter().fold(Scan::Nothing, |_, piece| scanner.push(piece));
        (scan != Scan::Nothing) == expected.is_some()
            && scanner.found().map(|found| (found.end, found.text, found.groups)) == expected
    });
    scans_agree && pattern.find(&case.text) == span && pattern.is_match(&case.text) == span.is_some()
}

#[test]
fn every_answer_is_gos() {
    let (mut pairs, mut refused, mut differences) = (0, 0, Vec::new());
    for line in TABLE.lines() {
        let row: Row = serde_json::from_str(line).unwrap();
        match (Pattern::new(&row.pattern), row.cases) {
            (Ok(pattern), Some(cases)) => {
                pairs += cases.len();
                let wrong = cases.iter().find(|case| !agrees(&pattern, case));
                differences.extend(wrong.map(|case| {
                    format!("{} on {:?}: Go finds {:?} {:?}", row.pattern, case.text, case.span, case.groups)
                }));
            }
            (Err(_), None) => refused += 1,
            (Ok(_), None) => differences.push(format!("{}: Go refuses it", row.pattern)),
            (Err(error), Some(_)) => differences.push(format!("{}: {error}", row.pattern)),
        }
    }
    assert!(differences.is_empty(), "{} differences:\n{}", differences.len(), differences.join("\n"));
    assert!(pairs >= 2000 && refused >= 100, "the table has only {pairs} pairs and {refused} refusals");
}
