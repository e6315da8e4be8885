//! The quirks of Linux, U-Boot and Windows.

use eve_iac_engine::Phase::*;
use eve_iac_engine::*;

use crate::rig::*;

const BASH: &str = "\x1b]3008;start=1\x1b\\\x1b[?2004h\x1b]0;u@box: ~\x07\x1b[01;32mu@box\x1b[00m:~$ ";

#[test]
fn bash() {
    at(BASH, |rig| {
        rig.asks("echo $?", &format!("\x1b[?2004l\r0\r\n{BASH}")).prints("0\n").ends_at("u@box:~$", Shell);
        rig.asks("printf a", &format!("a{BASH}")).prints("a");
        rig.asks("x", &format!("bash: x: command not found\r\n{BASH}")).complains("bash: x: command not found");
        rig.asks("cat a", &format!("% Invalid input detected\r\n{BASH}")).complains("");
    });
}

#[test]
fn zsh_marks_a_missing_newline_and_wipes_the_mark() {
    let prompt = format!("\x1b[7m%\x1b[27m{}\r \r\r\x1b[Ju@nas[~]$ \x1b[K\x1b[?2004h", " ".repeat(79));
    at(&prompt, |rig| _ = rig.sends("id", &format!("i\x08id\x1b[?2004l\r\r\n0\r\n{prompt}")).prints("0\n"));
}

#[test]
fn the_mark_of_zsh_is_no_prompt_however_long_it_stands() {
    let (mark, rest) = ("\x1b[7m#\x1b[27m", format!("{}\r \r\rnas# ", " ".repeat(76)));
    at(&format!("{mark}   {rest}"), |rig| {
        rig.asks("id", &format!("0\r\n{mark}<<3000>>   <<3000>>{rest}"))
            .prints("0\n")
            .ends_at("nas#", Phase::Privileged);
        rig.still_works("nas# ");
    });
}

#[test]
fn a_prompt_of_two_lines() {
    let prompt = "\r\n\u{250c}\u{2500}\u{2500}(u@box)-[~]\r\n\u{2514}\u{2500}$ ";
    at(prompt, |rig| _ = rig.asks("id", &format!("0\r\n{prompt}")).prints("0\n"));
    at("u@box ~\r\n$ ", |rig| _ = rig.asks("cd /tmp", "u@box /tmp\r\n$ ").prints(""));
}

#[test]
fn a_continuation_is_a_question() {
    for (prompt, continuation) in [("/ # ", "> "), ("box% ", "dquote> "), (">>> ", "... "), ("PS C:\\> ", "\x3e\x3e ")]
    {
        at(prompt, |rig| {
            rig.asks("open (", continuation).fails(Code::InputRequired);
            let request = ExecRequest { interrupt: true, ..exec("next") };
            rig.exec(request, &format!("<<=\x03>>^C\r\n{prompt}<<=next\r>>next\r\nfine\r\n{prompt}")).prints("fine\n");
        });
    }
}

#[test]
fn sudo_gets_the_labs_password_and_ssh_does_not() {
    at("u@box:~$ ", |rig| {
        rig.settings.password = Some("hush now".into());
        rig.asks("sudo id", "[sudo] password for u: <<=hush now\r>>\r\n0\r\nu@box:~$ ").prints("0\n");
        rig.asks("ssh other", "u@other's password: ").fails(Code::AuthRequired);
        rig.exec(exec("id"), "").fails(Code::AuthRequired);
    });
}

#[test]
fn u_boot() {
    each_way(|rig| {
        let boot = "U-Boot 2023.01\r\nHit any key to stop autoboot:  9 <<6000>>\x08\x08\x08 0 \r\n=> ";
        let script = format!("{boot}<<=crc32 0 4\r>>crc32 0 4\r\ncrc32 for 0 ==> <<300>>2144df1c\r\n=> ");
        rig.exec(exec("crc32 0 4"), &script).prints("crc32 for 0 ==> 2144df1c\n");
        rig.asks("x", "Unknown command 'x' - try 'help'\r\n=> ").complains("Unknown command 'x' - try 'help'");
        assert_eq!(rig.dialect(), "u_boot");
    });
}

#[test]
fn windows() {
    at("SAC>", |rig| {
        _ = rig.asks("cmd", "Done.\r\nSAC>\r\nEVENT: A new channel has been created.\r\n").prints("Done.\n")
    });
    at("C:\\Windows>", |rig| {
        rig.asks("cd \\Program Files", "\r\nC:\\Program Files>").ends_at("C:\\Program Files>", Shell);
        rig.asks("more a", "a\r\n-- More  --<<= >>\r           \rb\r\nC:\\Program Files>").prints("a\nb\n");
        rig.asks("del a", "Access is denied.\r\nC:\\Program Files>").complains("Access is denied.");
    });
}

#[test]
fn powershell_waits_for_the_cursors_position_at_its_prompt() {
    each_way(|rig| _ = rig.plays("PS /root> \x1b[6n<<=\x1b[1;11R>>").asks("a", "b\r\nPS /root> ").prints("b\n"));
}

#[test]
fn no_piece_of_a_secret_shows_in_an_error() {
    for (prompt, secret, error) in [
        ("u@box:~$ ", "Tr0ub&4dor", "bash: Tr0ub: command not found\r\nbash: 4dor: command not found"),
        (">>> ", "Tr0ub-4dor", "NameError: name 'Tr0ub' is not defined"),
    ] {
        at(prompt, |rig| {
            let script = format!("<<={secret}\r>>{secret}\r\n{error}\r\n{prompt}<<2000>>");
            rig.during(run(vec![step("", Some(Keys::Secret(secret.into())))]), &script).succeeded();
            let history = rig.history();
            assert!(!history.contains("0ub") && !history.contains("dor") && history.contains(" not "), "{history}");
        });
    }
}

#[test]
fn a_line_that_ends_at_the_margin_is_erased_after_its_enter() {
    at("u@box ~ % ", |rig| {
        let command = format!("true {}", "x".repeat(65));
        rig.echoes(&command, &format!("{command} \r"), "\x1b[K\r\r\nu@box ~ % ").prints("");
        rig.echoes(&command, &format!("{command} \r"), "\x1b[K\r\r\nshort\r\nu@box ~ % ").prints("short\n");
    });
}
