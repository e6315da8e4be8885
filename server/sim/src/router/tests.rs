use super::*;

const INVALID: &str = "% Invalid input detected at '^' marker.";

/// Everything that the router prints by `seconds`, with LF line ends.
fn output_at(router: &mut Router, seconds: u64) -> (String, Next) {
    let mut bytes = Vec::new();
    loop {
        let (output, next) = router.advance(Duration::from_secs(seconds));
        bytes.extend(output);
        if next != Next::Now {
            return (String::from_utf8_lossy(&bytes).replace("\r\n", "\n"), next);
        }
    }
}

fn send(router: &mut Router, keys: &str) -> String {
    router.receive(keys.bytes());
    output_at(router, 0).0
}

fn router_after(keys: &str) -> Router {
    let mut router = Router::new(Options { boot: false, ..Options::default() });
    send(&mut router, keys);
    router
}

fn privileged() -> Router {
    router_after("enable\rexample-placeholder\rterminal length 0\r")
}

fn running_config(router: &mut Router) -> String {
    send(router, "\x1a");
    send(router, "show running-config\r")
}

#[test]
fn boots_as_a_simulator_and_waits_for_enter() {
    let mut router = Router::new(Options { hostname: "r1".into(), ..Options::default() });
    let (boot, next) = output_at(&mut router, 0);
    assert!(boot.contains("simulator") && boot.ends_with("Press RETURN to get started!\n\n"));
    assert_eq!(next, Next::OnInput);
    assert_eq!(send(&mut router, "ignored\r"), "\nr1>");
}

#[test]
fn a_small_reply_comes_in_one_piece() {
    let mut router = router_after("");
    router.receive(*b"sh ver\r");
    let (output, next) = router.advance(Duration::ZERO);
    let text = String::from_utf8(output).unwrap();
    assert!(text.starts_with("sh ver\r\n") && text.contains("simulator") && text.ends_with("\r\nRouter>"));
    assert_eq!(next, Next::OnInput);
}

#[test]
fn every_line_end_is_one_enter_even_when_split() {
    for end in ["\r", "\n", "\r\n", "\r\0"] {
        let mut router = router_after("");
        let output: String = end.repeat(2).chars().map(|key| send(&mut router, &key.to_string())).collect();
        assert_eq!(output, "\nRouter>\nRouter>", "{end:?}");
    }
}

#[test]
fn enable_hides_the_secret_and_allows_three_tries() {
    let mut router = router_after("");
    assert_eq!(send(&mut router, "en\ra\rb\rc\r"), "en\nPassword: \nPassword: \nPassword: \n% Bad secrets\n\nRouter>");
    assert_eq!(send(&mut router, "en\rhalf\x03"), "en\nPassword: \nRouter>");
    assert_eq!(send(&mut router, "en\rexample-placeholder\r"), "en\nPassword: \nRouter#");
}

#[test]
fn prompts_follow_the_mode() {
    let mut router = privileged();
    for (keys, end) in [
        ("conf t\r", "Router(config)#"),
        ("int gi 0/1\r", "Router(config-if)#"),
        ("do sh clock\r", "2000\nRouter(config-if)#"),
        ("router ospf 1\r", "Router(config-router)#"),
        ("line con 0\r", "Router(config-line)#"),
        ("! note\r", "! note\nRouter(config-line)#"),
        ("exit\r", "Router(config)#"),
        ("end\r", "Router#"),
        ("conf t\rint lo0\r\x1a", "Router#"),
        ("disable\r", "Router>"),
        ("logout\r", "Router con0 is now available\n\nPress RETURN to get started.\n\n"),
    ] {
        let output = send(&mut router, keys);
        assert!(output.ends_with(end), "{keys:?} gave {output:?}");
    }
}

#[test]
fn mistakes_are_named() {
    let mut router = router_after("");
    assert_eq!(send(&mut router, "show run\r"), format!("show run\n            ^\n{INVALID}\n\nRouter>"));
    assert!(send(&mut router, "show run | i x\r").contains("\n            ^\n"));
    assert!(send(&mut router, "terminal length 513\r").contains(INVALID));
    assert!(send(&mut router, "show ip\r").contains("% Incomplete command."));
    assert!(send(&mut router, "e\r").contains("% Ambiguous command:  \"e\""));
}

#[test]
fn configuration_is_shown_and_undone() {
    let mut router = privileged();
    let original = running_config(&mut router);
    let blocks = [
        "hostname core1\n",
        "interface Loopback0\n description a | b\n ip address 192.0.2.1 255.255.255.0\n shutdown\n",
        "router ospf 1\n network 192.0.2.0 0.0.0.255 area 0\n",
        "ip route 0.0.0.0 0.0.0.0 192.0.2.254\n",
        "banner motd ^C\nWho is there?\n^C\n",
        "line con 0\n exec-timeout 0 0\n logging synchronous\n",
    ];
    assert!(!send(&mut router, &format!("conf t\r{}", blocks.concat())).contains("\n%"));
    let changed = running_config(&mut router);
    for block in blocks {
        assert!(changed.contains(block), "{block} is not in {changed}");
    }
    send(&mut router, "conf t\rno hostname\rno int lo0\rno router ospf 1\rno ip route 0.0.0.0 0.0.0.0\r");
    send(&mut router, "no banner motd\rline con 0\rno exec-timeout\rno logging sync\r");
    assert_eq!(running_config(&mut router), original);
}

#[test]
fn an_interface_coming_up_is_logged_and_routed() {
    let mut router = privileged();
    let event = "%LINK-3-UPDOWN: Interface GigabitEthernet0/0, changed state to up";
    assert!(send(&mut router, "conf t\rint g0/0\rip add 192.0.2.1 255.255.255.0\rno shut\rend\r").contains(event));
    assert!(send(&mut router, "show logging\r").contains(event));
    assert!(send(&mut router, "sh ip int br\r").contains("192.0.2.1       YES manual up"));
    assert!(send(&mut router, "sh ip route\r").contains("192.0.2.0/24 is directly connected, GigabitEthernet0/0"));
    assert!(send(&mut router, "ping 192.0.2.1 repeat 3\r").contains("\n!!!\nSuccess rate is 100 percent (3/3)"));
}

#[test]
fn a_new_secret_works_and_is_never_shown() {
    let mut router = privileged();
    send(&mut router, "conf t\renable secret hunter2\r");
    let config = running_config(&mut router);
    assert!(config.contains("enable secret 5 ") && !config.contains("hunter2"));
    assert!(send(&mut router, "disable\renable\rhunter2\r").ends_with("Router#"));
}

#[test]
fn a_banner_greets_the_next_login_and_the_pager_is_back() {
    let mut router = privileged();
    send(&mut router, "conf t\rbanner motd #one\rtwo#\rend\rexit\r");
    assert_eq!(send(&mut router, "\r"), "one\ntwo\nRouter>");
    assert!(send(&mut router, "show filler 8000\r").ends_with(" --More-- "));
}

#[test]
fn the_pager_gives_a_page_or_a_line_or_quits() {
    let mut router = router_after("enable\rexample-placeholder\r");
    assert!(send(&mut router, "show run\r").ends_with("\n --More-- "));
    assert_eq!(send(&mut router, "q").as_bytes(), [ERASE_MORE, b"Router#"].concat());
    for (keys, lines) in [("show filler 8000\r", 23), (" ", 23), ("\r\n", 1)] {
        let page = send(&mut router, keys);
        assert_eq!(page.matches("-filler-\n").count(), lines);
        assert!(page.ends_with(" --More-- "));
    }
    assert!(send(&mut router, "qshow filler 1840\r").ends_with("-filler-\nRouter#"));
}

#[test]
fn filters_match_plain_text() {
    let mut router = privileged();
    assert_eq!(send(&mut router, "sh run | i hostname\r"), "sh run | i hostname\nhostname Router\nRouter#");
    assert_eq!(send(&mut router, "sh run | b line con\r"), "sh run | b line con\nline con 0\n!\nend\nRouter#");
    assert_eq!(send(&mut router, "sh clock | e UTC\r"), "sh clock | e UTC\nRouter#");
}

#[test]
fn filler_has_exactly_the_size_asked_for() {
    for size in [0, 1, 5, 79, 80, 81, 1_000_003] {
        let command = format!("show filler {size}\r");
        let output = send(&mut privileged(), &command);
        let filler = output[command.len()..].strip_suffix("Router#").unwrap();
        assert_eq!(filler.len(), size);
        for (index, line) in filler.lines().take(size / 80).enumerate() {
            assert_eq!((line.len(), line[..8].parse()), (79, Ok(index + 1)));
        }
    }
}

#[test]
fn help_comes_at_once_and_leaves_the_line_typed() {
    let mut router = router_after("");
    assert_eq!(send(&mut router, "show c?"), "show c?\nclock\n\nRouter>show c");
    assert!(send(&mut router, "\r").contains("UTC"));
    let help = send(&mut router, "show ?");
    assert!(help.contains("\n  version ") && !help.contains("running-config") && help.ends_with("Router>show "));
}

#[test]
fn the_line_can_be_edited() {
    let mut router = router_after("");
    assert_eq!(send(&mut router, "aé\x15\x7f"), "aé\x08 \x08\x08 \x08");
    assert_eq!(send(&mut router, "junk\x03"), "junk^C\nRouter>");
    assert!(send(&mut router, "show clox\x08\x1b[1;5Dck\r").contains("UTC"));
    assert_eq!(send(&mut router, &"x".repeat(2000)).matches('x').count(), 1024);
}

#[test]
fn reload_asks_first_and_keeps_only_what_was_written() {
    let mut router = privileged();
    send(&mut router, "conf t\rhostname saved\rdo wr\rhostname unsaved\rend\r");
    assert_eq!(send(&mut router, "reload\rn"), "reload\nProceed with reload? [confirm]\nunsaved#");
    assert!(send(&mut router, "clear counters\r").ends_with("[confirm]"));
    assert!(send(&mut router, "y").contains("%CLEAR-5-COUNTERS"));
    assert!(send(&mut router, "reload\r\r").ends_with("Press RETURN to get started!\n\n"));
    assert_eq!(send(&mut router, "\r"), "\nsaved>");
}

#[test]
fn an_unanswered_ping_prints_a_dot_a_second_and_holds_typed_keys() {
    let mut router = router_after("ping 192.0.2.9 repeat 3\rsh");
    assert_eq!(output_at(&mut router, 1), (".".into(), Next::At(Duration::from_secs(2))));
    assert_eq!(output_at(&mut router, 3), ("..\nSuccess rate is 0 percent (0/3)\nRouter>sh".into(), Next::OnInput));
}

#[test]
fn an_abort_key_stops_a_ping_however_much_was_typed_before_it() {
    for keys in ["\x1e".into(), "\x03".into(), "x".repeat(100_000) + "\x1e"] {
        let mut router = router_after("ping 192.0.2.9\r");
        assert_eq!(send(&mut router, &keys), "\nSuccess rate is 0 percent (0/0)\nRouter>");
    }
}

#[test]
fn the_configuration_cannot_grow_without_bound() {
    let mut router = privileged();
    send(&mut router, "conf t\r");
    let route = |n: u32| format!("ip route 10.{}.{}.0 255.255.255.0 192.0.2.1\r", n / 256, n % 256);
    assert_eq!((0..5000).position(|n| send(&mut router, &route(n)).contains("% Too many routes")), Some(4096));
}

#[test]
fn the_prompt_comes_back_after_any_input() {
    let words = "show ,sh run,|,i ,do ,no ,conf t\r,int ,lo0,banner motd ,^C,é,\u{2003},ping 127.0.0.1,ip ,route ,\
                 hostname ,1.2.3.4 ,0 ,?,\r,\r,\r, ,\x08,\x15,\x1b,[,!,line con 0,router ospf 1,description ,exit,reload";
    let words: Vec<&str> = words.split(',').collect();
    let mut seed = 1_u64;
    for _ in 0..500 {
        let mut router = privileged();
        for _ in 0..100 {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            match words.get((seed >> 33) as usize % (words.len() + 2)) {
                Some(word) => router.receive(word.bytes()),
                None => router.receive([(seed >> 24) as u8]),
            }
            assert!(!router.advance(Duration::ZERO).0.contains(&0xff));
        }
        assert!(send(&mut router, "\x03\x03\r").ends_with(['>', '#']));
    }
}
