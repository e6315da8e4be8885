//! The console's size beside people's terminals, and its true screen.

use eve_iac_engine::*;

use crate::rig::*;

const WIDE: Size = Size { columns: 121, rows: 37 };
const NARROW: Size = Size { columns: 60, rows: 20 };
const EDITOR: &str = "\x1b[?1049h\x1b[?1002h\x1b[H\x1b[2Jfirst\x1b[3;5Hthird\x1b[2H";

fn attach(rig: &mut Rig, mode: Mode, size: Size) -> CallId {
    let request = WatchRequest { attach: Some(mode), size: Some(size), max_bytes: Some(4096), ..Default::default() };
    rig.call(Request::Watch(request))
}

fn told_its_size() -> Rig {
    let mut rig = Rig::new();
    rig.console.disconnected(rig.now);
    rig.console.connected(Wire::BytesAndSize, rig.now);
    rig
}

fn leave(rig: &mut Rig, id: CallId) {
    rig.console.cancel(id, rig.now);
    rig.advance();
}

fn screen(rig: &mut Rig) -> Snapshot {
    let Body::Screen(screen) = rig.during(Request::Screen, "").0.body else { panic!("no screen") };
    screen
}

/// All that the stream's terminal has been given for itself alone.
fn drawn(rig: &mut Rig, id: CallId) -> String {
    let own = rig.events.extract_if(.., |(to, _)| *to == Some(id));
    own.filter_map(|(_, event)| match event {
        Event::Drawing { drawing, .. } => Some(drawing),
        Event::Data { bytes, .. } => Some(String::from_utf8_lossy(&bytes).into_owned()),
        _ => None,
    })
    .collect()
}

#[test]
fn the_size_is_that_of_the_last_to_type_and_never_an_observers() {
    at("R1#", |rig| {
        attach(rig, Mode::Observe, NARROW);
        assert_eq!(rig.console.take_size(), None);
        let first = attach(rig, Mode::Interact, WIDE);
        assert_eq!(rig.console.take_size(), Some(WIDE));
        rig.press(first, "\r").plays("<<=\r>>\r\nR1#<<100>>");
        let second = attach(rig, Mode::Interact, NARROW);
        assert_eq!(rig.console.take_size(), None);
        rig.press(second, "\r").plays("<<=\r>>\r\nR1#<<100>>");
        assert_eq!(rig.console.take_size(), Some(NARROW));
        rig.console.resize(second, Size { columns: 1, rows: 1 });
        rig.advance();
        assert_eq!(rig.console.take_size(), Some(Size::SMALLEST));
        leave(rig, second);
        assert_eq!(rig.console.take_size(), Some(WIDE));
        rig.redial();
        assert_eq!(rig.console.take_size(), Some(WIDE));
        leave(rig, first);
        assert_eq!(rig.console.take_size(), Some(Size::USUAL));
    });
}

#[test]
fn queries_are_answered_with_the_persons_size() {
    at("R1#", |rig| {
        let person = attach(rig, Mode::Interact, WIDE);
        rig.press(person, "vi\r")
            .plays("<<=vi\r>>vi\r\n\x1b[999;999H\x1b[6n<<=\x1b[37;121R>>\x1b[18t<<=\x1b[8;37;121t>>");
        leave(rig, person);
        rig.plays("\x1b[999;999H\x1b[6n<<=\x1b[24;511R>>");
    });
}

#[test]
fn the_size_waits_for_the_end_of_an_exec() {
    at("R1#", |rig| {
        let exec = rig.call(Request::Exec(exec("show a")));
        rig.plays("<<=show a\r>>show a\r\none\r\n");
        attach(rig, Mode::Interact, WIDE);
        assert_eq!(rig.console.take_size(), None);
        rig.plays("R1#").reply(exec).prints("one\n");
        assert_eq!(rig.console.take_size(), Some(WIDE));
    });
}

#[test]
fn a_prompt_that_is_drawn_again_late_is_no_part_of_an_exec() {
    at("u@box:~$ ", |rig| {
        attach(rig, Mode::Interact, WIDE);
        rig.echoes("uname", "\r\x1b[Ku@box:~$ uname", "\r\nLinux\r\nu@box:~$ ").prints("Linux\n");
        rig.still_works("u@box:~$ ");
    });
}

#[test]
fn a_full_screen_program_is_drawn_in_place_of_its_last_bytes_and_its_modes_end_with_its_connection() {
    at("R1#", |rig| {
        let early = attach(rig, Mode::Observe, WIDE);
        assert_eq!(drawn(rig, early), format!("R1#{RESET}"));
        rig.plays(EDITOR);
        let late = attach(rig, Mode::Observe, WIDE);
        let painted = "\x1b[?1049h\x1b[?1002h\x1b[H\x1b[2J\x1b[1Hfirst\x1b[3H    third\x1b[m\x1b[2;1H";
        assert_eq!(drawn(rig, late), format!("{RESET}{painted}"));
        rig.redial();
        assert_eq!([drawn(rig, early), drawn(rig, late)], [RESET; 2]);
        assert_eq!(screen(rig).text, "");
    });
}

#[test]
fn a_full_reset_ends_the_other_screen_and_the_mouse() {
    at("R1#", |rig| {
        rig.plays(EDITOR).plays("\x1bcR1#<<3000>>");
        let person = attach(rig, Mode::Observe, WIDE);
        assert!(drawn(rig, person).ends_with(&format!("\x1bcR1#{RESET}")));
    });
}

#[test]
fn a_screen_that_was_asked_for_outlives_its_first_painting_in_the_history() {
    let mut rig = Rig::new();
    rig.plays(EDITOR);
    assert_eq!(screen(&mut rig).text, "first\n\n    third\n");
    (0..20_000).for_each(|count| rig.shows_at_once(&format!("\x1b[2;1H{count}")));
    assert!(!rig.history().contains("first"));
    assert_eq!(screen(&mut rig).text, "first\n19999\n    third\n");
    rig.shows_at_once(&format!("\x1b[?1049l{}R1#", "plain\r\n".repeat(30_000)));
    assert_eq!(screen(&mut rig).text, "plain\n".repeat(23) + "R1#\n");
}

#[test]
fn each_byte_is_read_at_the_size_that_it_was_drawn_for() {
    let mut rig = told_its_size();
    let person = attach(&mut rig, Mode::Interact, NARROW);
    rig.plays(&format!("\x1b[?1049h\x1b[H{}next\x1b[20Hlast", "-".repeat(60)));
    leave(&mut rig, person);
    assert_eq!(screen(&mut rig).text, format!("{}\nnext{}last\n", "-".repeat(60), "\n".repeat(18)));
}

#[test]
fn a_device_that_was_not_told_keeps_its_screen_beside_a_small_terminal() {
    let mut rig = Rig::new();
    rig.plays("\x1b[2J\x1b[1;1Htop\x1b[24;70Hbottom\x1b[2;23r");
    let alone = screen(&mut rig);
    let person = attach(&mut rig, Mode::Interact, Size { columns: 50, rows: 12 });
    assert!(drawn(&mut rig, person).contains("\x1b[2;23r\x1b[H\x1b[2J\x1b[1Htop"));
    assert_eq!(screen(&mut rig), alone);
}

#[test]
fn a_switch_that_scrolls_24_rows_is_read_rightly_beside_a_tall_terminal() {
    at("\x1b[2J\x1b[24;1Hsw# ", |rig| {
        attach(rig, Mode::Interact, WIDE);
        rig.echoes("show a", "show a", "\r\none\r\n\x1b[24;1Htwo\r\n\x1b[24;1Hsw# ").prints("one\ntwo\n");
    });
}

#[test]
fn a_menu_for_25_rows_keeps_its_last() {
    let mut rig = Rig::new();
    rig.plays("\x1b[2J\x1b[1;1HBoot\x1b[24;1Habove\x1b[25;1Hbottom");
    assert!(screen(&mut rig).text.ends_with("\nabove\nbottom\n"));
}
