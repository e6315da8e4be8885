//! Text that invites a key which nobody asked for.

use eve_iac_engine::*;

use crate::rig::*;

#[test]
fn a_question_is_one_however_it_is_indented_or_covered() {
    for shown in [
        "        Erase the flash? [confirm]",
        "\tContinue? [y/N] ",
        "Erase the flash? [confirm]\r\n*Mar  1 00:00:07.435: %SYS-5-A: b\r\n",
        "Erase the flash? [confirm]\r\nem0: link down\r\n",
    ] {
        each_way(|rig| {
            rig.wake = true;
            assert!(!rig.plays(shown).exec(exec("show a"), "").executed().sent);
        });
        at("R1#", |rig| {
            assert!(rig.asks("erase flash:", shown).0.fault.is_some());
            assert!(!rig.exec(exec("show a"), "").executed().sent);
        });
    }
}

#[test]
fn a_script_that_speaks_of_rebooting_is_still_running() {
    for words in ["Rebooting node 3...", "The system is going down for maintenance", "System is restarting"] {
        at("u@box:~$ ", |rig| {
            let output = format!("{words}\r\n<<15000>>done\r\nu@box:~$ ");
            rig.asks("./upgrade", &output).prints(&format!("{words}\ndone\n"));
        });
    }
}

#[test]
fn a_readers_prompt_setting_is_not_the_consoles() {
    at("R1#", |rig| {
        rig.asks("reload", "Proceed with reload? [confirm]").fails(Code::InputRequired);
        rig.settings.prompt = Some(Pattern::new(r"\]$").unwrap());
        rig.open(Mode::Observe);
        rig.during(Request::Wait(wait("confirm")), "<<3000>>").succeeded();
        rig.settings.prompt = None;
        rig.exec(exec("show a"), "").fails(Code::InputRequired);
    });
}

#[test]
fn the_labs_password_goes_to_sudo_and_not_to_what_it_starts() {
    for (command, prompt) in [
        ("sudo mysql -p", "Enter password: "),
        ("sudo ./installer", "Password: "),
        ("sudo ./deploy", "[sudo] password for deployer: "),
        ("sudo cryptsetup open a b", "Enter passphrase for a: "),
    ] {
        at("u@box:~$ ", |rig| {
            rig.settings.username = Some("u".into());
            rig.settings.password = Some("hush now".into());
            rig.asks(command, prompt).fails(Code::AuthRequired);
        });
    }
}

#[test]
fn a_marker_inside_a_sentence_is_no_pager() {
    for text in ["for details see (more)", "press space at --More--"] {
        at("R1#", |rig| {
            _ = rig.asks("show a", &format!("{text}<<5000>> here\r\nR1#")).prints(&format!("{text} here\n"))
        });
    }
}

#[test]
fn a_pager_that_draws_its_last_page_again_is_left() {
    at("u@box:~$ ", |rig| {
        // Whoever follows has had the page by the time that it is known for a repeat.
        rig.follows = false;
        let page = |text: &str| format!("\x1b[H\x1b[2J{text}\r\n--More--");
        let (first, last) = (page("one\r\ntwo"), page("three\r\nfour"));
        let outcome = rig.asks("viewer", &format!("{first}<<= >>{last}<<= >>{last}<<=q>>\r\x1b[Ku@box:~$ "));
        assert_eq!(
            outcome.succeeded().executed().output.split_whitespace().collect::<Vec<_>>(),
            ["one", "two", "three", "four"]
        );
    });
}
