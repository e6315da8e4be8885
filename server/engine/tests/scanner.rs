//! What streaming adds to matching: finality, splits and bounds.

use eve_iac_engine::{Found, MAX_PATTERN_BYTES, Pattern, Scan, Scanner};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const KIB: usize = 1024;

fn scanner(pattern: &str) -> Scanner {
    Scanner::new(&Pattern::new(pattern).expect("a valid pattern"))
}

fn found_in_pieces(pattern: &str, text: &str, sizes: &[usize]) -> Option<Found> {
    let mut scanner = scanner(pattern);
    let mut characters = text.chars().peekable();
    for &size in sizes.iter().cycle() {
        scanner.push(&characters.by_ref().take(size).collect::<String>());
        if characters.peek().is_none() {
            break;
        }
    }
    scanner.found()
}

#[test]
fn a_match_is_final_as_soon_as_nothing_can_change_it() {
    for (pattern, text, expected) in [
        ("Router[#>]", "Router", Scan::Nothing),
        ("Router[#>]", "\r\nRouter#", Scan::Final),
        (r"(?m)^\bé", "x\né", Scan::Nothing),
        (r"(?im)^login:", "x\nLogin:", Scan::Final),
        (r"\d+", "12", Scan::Tentative),
        (r"\d+", "12 ", Scan::Final),
        (r"\d+?", "1", Scan::Final),
        ("#$", "#", Scan::Tentative),
        ("#$", "# ", Scan::Nothing),
        (r"up\b", "up", Scan::Tentative),
        (r"up\b", "up,", Scan::Final),
        ("abc|b", "ab", Scan::Tentative),
        ("a|ab", "a", Scan::Final),
        ("ab$|b", "ab", Scan::Tentative),
        ("(a)$|(a)", "a", Scan::Tentative),
        ("", "", Scan::Final),
    ] {
        assert_eq!(scanner(pattern).push(text), expected, "{pattern} on {text:?}");
    }
}

#[test]
fn text_after_a_final_match_is_ignored() {
    let mut scanner = scanner("b");
    scanner.push("ab");
    assert_eq!(scanner.push("b"), Scan::Final);
    assert_eq!(scanner.found().unwrap().end, 2);
    assert_eq!(scanner.tail(), ("ab".to_owned(), false));
}

#[test]
fn a_match_in_the_middle_of_a_large_push_keeps_the_text_before_it() {
    let filler = "€".repeat(170 * KIB);
    let mut scanner = scanner(r"up (\d+)(x)?");
    assert_eq!(scanner.push(&format!("{filler}up 42{filler}")), Scan::Final);
    let found = scanner.found().unwrap();
    assert_eq!((found.end, found.text.as_str()), (filler.len() as u64 + 5, "up 42"));
    assert_eq!(found.groups, ["42", ""]);
    assert!(found.truncated && found.output.ends_with("€up 42"));
    assert!((64 * KIB - 2..=64 * KIB).contains(&found.output.len()));
}

#[test]
fn a_tentative_match_outlives_the_window() {
    let mut scanner = scanner("(a)(?:.*z)?");
    assert_eq!(scanner.push(&format!("-a{}", "b".repeat(300 * KIB))), Scan::Tentative);
    let found = scanner.found().unwrap();
    assert_eq!((found.end, found.output.as_str(), found.truncated), (2, "-a", false));
    assert_eq!(scanner.tail(), ("b".repeat(64 * KIB), true));
}

#[test]
fn a_match_longer_than_the_window_gives_its_end() {
    let text = format!("<{}>", "x".repeat(200 * KIB));
    // The cut must not pass for the start of the text.
    for pattern in ["<(.*)>", "^(.*)>", r"\b(x+)>"] {
        for size in [1000, 64 * KIB, text.len()] {
            let found = found_in_pieces(pattern, &text, &[size]).unwrap();
            assert_eq!((found.end, found.text.len()), (text.len() as u64, 64 * KIB));
            assert_eq!(found.groups, [""]);
        }
    }
}

#[test]
fn a_pattern_with_more_states_than_the_cache_holds_still_matches() {
    let noise: String = (0..3000u32).map(|n| format!("{:032b}", n.wrapping_mul(0x9E37_79B9))).collect();
    let text = format!("{noise}1{}!", "0".repeat(20));
    for pattern in ["1[01]{20}!", "[01]*1[01]{20}!?"] {
        for size in [3, text.len()] {
            assert_eq!(found_in_pieces(pattern, &text, &[size]).unwrap().end, text.len() as u64);
        }
    }
}

#[test]
fn patterns_are_bounded() {
    let refusal = |pattern: &str| Pattern::new(pattern).unwrap_err().to_string();
    assert!(Pattern::new(&"a".repeat(MAX_PATTERN_BYTES)).is_ok());
    assert!(refusal(&"a".repeat(MAX_PATTERN_BYTES + 1)).contains("longer than 16384 bytes"));
    assert!(refusal(&"[a-z]{1000}".repeat(300)).contains("too complex"));
    assert!(refusal(&"()".repeat(2000)).contains("too complex"));
    assert!(refusal(&r"\pL".repeat(5000)).contains("too complex"));
    let nested = |depth| format!("{}a{}", "(b|".repeat(depth), ")*".repeat(depth));
    assert!(Pattern::new(&nested(100)).is_ok());
    assert!(refusal(&nested(800)).contains("too complex"));
}

#[test]
fn only_what_is_small_once_expanded_is_quick_to_compile() {
    assert!(["R1[>#]$", r"(?i)[ -\x{10ffff}]+", "(unclosed"].into_iter().all(Pattern::is_quick_to_compile));
    assert!(![r"\pL", "[a-z]{999}", &"a".repeat(999)].into_iter().any(Pattern::is_quick_to_compile));
}

#[test]
fn a_refusal_says_where_and_what_to_do() {
    assert_eq!(
        Pattern::new("é(config#").unwrap_err().to_string(),
        r"invalid pattern at character 2: a ( is never closed; close it, or write \( for the character itself"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn splitting_the_text_changes_nothing(
        pattern in r"(([ab1é .]|\\[dws]|\([ab]\|[b1]?\))[*+?]?\??|\\[bB]|[$^|]|\(\?m\)){1,5}",
        text in "[ab1é \n]{0,24}",
        sizes in prop::collection::vec(1..6usize, 1..5),
    ) {
        let whole = found_in_pieces(&pattern, &text, &[usize::MAX]);
        let span = Pattern::new(&pattern).unwrap().find(&text);
        prop_assert_eq!(whole.as_ref().map(|found| found.end as usize), span.map(|span| span.end));
        prop_assert_eq!(found_in_pieces(&pattern, &text, &sizes), whole);
    }
}
