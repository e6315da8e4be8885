use proptest::prelude::*;

use super::*;
use crate::testing::{pieces, seeded};

#[test]
fn text_is_what_a_terminal_would_show() {
    let cases: [(&[u8], &str); 14] = [
        (b"a\tb  \r\r\nc\n\rd\0\x07", "a\tb  \nc\nd"),
        (b"10%\r100%\r\n", "100%\n"),
        (b"wait\x08\x08\x08\x08    \x08\x08\x08\x08ok\r\n", "ok\n"),
        (b"long line\r\x1b[Kshort\r\n", "short\n"),
        (b"abef\x1b[2D\x1b[2@cd\r\nabXc\x1b[2D\x1b[P\r\n", "abcdef\nabc\n"),
        (b"a: 1%\r\nb: 1%\r\n\x1b[2Aa: done\r\nb: done\r\n", "a: done\nb: done\n"),
        (b"\x1b]0;title\x07\x1b]8;;x\x1b\\\x1b(B\x1b[1;32mR1#\x1b[m", "R1#"),
        (b"\x1b]unclosed\r\nnext\x1b[12\r\nlast", "unclosed\nnext\nlast"),
        (b"\xe2\x82\xac \xd6\xd0 \xe2\x82\r\n\xc2\x9b", "\u{20ac} \u{fffd}\u{fffd} \u{fffd}\n"),
        (b"one\r\n\x1b[H\x1b[Jtwo", "one\ntwo"),
        (b"\x1b[2J\x1b[1;1Hleft\x1b[2;3Hunder\x1b[1;6Hright\x1b[3;1H#", "left right\n  under\n#"),
        (b"\x1b[24;1Hsw# \x1b[24;5Hls\x1b[1;0H\x1b[1M\x1b[24;1H\x1b[1Lout\x1b[24;0H\x1bEsw# ", "sw# ls\nout\nsw# "),
        (b"a\x1b7\x1b[999;999H\x1b[6n\x1b8b", "ab"),
        (b"A:r1# \r\n\r\ntoolbar\x1b[2A\r\x1b[6C", "A:r1# \n\ntoolbar"),
    ];
    for (bytes, text) in cases {
        assert_eq!(render(bytes), text, "{}", bytes.escape_ascii());
    }
}

#[test]
fn a_line_with_no_end_is_kept_whole() {
    let line = "é0123456789".repeat(20_000);
    assert_eq!(render(line.as_bytes()), line);
}

#[test]
fn a_full_reset_ends_a_line_editor() {
    let mut screen = Screen::default();
    screen.feed(b"\x1b[?1h\x1b[?2004h$ ", 0);
    assert!(screen.in_line_editor() && screen.has_editor_on_line());
    screen.feed(b"\x1bcSeaBIOS", 15);
    assert!(!screen.in_line_editor() && !screen.has_editor_on_line());
}

#[test]
fn a_pager_marker_leaves_no_trace() {
    let after = |erase: &str| {
        let mut screen = Screen::default();
        screen.feed(b"one\r\n --More-- ", 0);
        screen.page_mut().remove_marker(0);
        screen.feed(format!("{erase}two\r\n").as_bytes(), 0);
        screen.page().since(0).to_owned()
    };
    for erase in ["\r          \r", "\r\x1b[K", "\r", "", "\r\n", " \r\n", "\x1b[10D          \x1b[10D", "\x1b[2K\r"] {
        assert_eq!(after(erase), "one\ntwo\n", "{erase:?}");
    }
    assert_eq!(after("\r\x1b[K\r\n"), "one\n\ntwo\n");
}

fn terminal_bytes() -> impl Strategy<Value = Vec<u8>> {
    let piece = prop_oneof![
        "[a-c é€\t]{1,6}".prop_map(String::into_bytes),
        "\r|\n|\r\n|\x08|\x07|\x1b[78EMc\\]\\\\]".prop_map(String::into_bytes),
        "\x1b\\[[0-9]{0,2}(;[0-9]{1,3})?[A-HJKMPX@dmsu]".prop_map(String::into_bytes),
        any::<u8>().prop_map(|byte| vec![byte]),
    ];
    prop::collection::vec(piece, 0..120).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded())]
    #[test]
    fn splitting_changes_nothing(bytes in terminal_bytes(), cuts in prop::collection::vec(1usize..9, 1..20)) {
        let mut screen = Screen::default();
        pieces(&bytes, &cuts).iter().for_each(|read| screen.feed(read, 0));
        let text = screen.page().between(0, u64::MAX).concat();
        prop_assert!(!text.chars().any(|character| character.is_control() && !"\n\t".contains(character)));
        prop_assert_eq!(text, render(&bytes));
    }
}

proptest! {
    #![proptest_config(seeded())]
    #[test]
    fn plain_lines_leave_what_they_would_a_byte_at_a_time(
        before in terminal_bytes(),
        lines in "([ a%]{0,90}\r\n){2,30}",
        after in terminal_bytes(),
    ) {
        let (mut whole, mut trickled, mut seq) = (Screen::default(), Screen::default(), 0);
        for (bytes, is_plain) in [(&before[..], false), (lines.as_bytes(), true), (&after, false)] {
            let feed = |screen: &mut Screen, size| (seq..).step_by(size).zip(bytes.chunks(size)).for_each(|(seq, read)| screen.feed(read, seq));
            feed(&mut whole, if is_plain { bytes.len() } else { 1 });
            feed(&mut trickled, 1);
            seq += bytes.len() as u64;
            let state = |screen: &mut Screen| {
                let page = screen.page();
                (page.between(0, u64::MAX).concat(), page.seq_of(page.end()), screen.take_printed(), screen.take_replies())
            };
            prop_assert_eq!(state(&mut whole), state(&mut trickled));
        }
    }
}
