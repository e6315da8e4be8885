//! Every kind of echo.

use crate::rig::*;

const LONG: &str = "show running-config | include interface|description|address|shutdown|encapsulation|standby|vrf";

fn echoes_as(prompt: &str, command: &str, echo: &str) {
    println!("{echo:?}");
    let enter = if echo.contains("<<=\r>>") { "" } else { "<<=\r>>" };
    // As the first command, when nothing is known of the device's echo, and as a later one.
    at(prompt, |rig| {
        for _ in 0..2 {
            rig.exec(exec(command), &format!("<<={command}>>{echo}{enter}\r\nup\r\n{prompt}")).prints("up\n");
            rig.still_works(prompt);
        }
    });
}

#[test]
fn wrapped() {
    let (start, rest) = LONG.split_at(70);
    for wrap in ["\r\r\n", "\r\n", " \r", " \x08", " \x1b[1D", "\r\n\r", "\n\r", " \r\x1b[K", "\r\n\x1b[K"] {
        echoes_as("<R1>", LONG, &[start, wrap, rest].concat());
    }
    echoes_as("u@box:~$ ", LONG, &format!("{start}{}\r{rest}", &rest[..1]));
    echoes_as("u@box:~$ ", LONG, &format!("{LONG} \r"));
}

#[test]
fn scrolled_sideways() {
    let back = "\x08".repeat(70);
    echoes_as("R1#", LONG, &format!("{}{back}${}", &LONG[..70], &LONG[35..]));
    echoes_as("fw# ", LONG, &format!("{}{back}${}\rfw# {}$", &LONG[..70], &LONG[35..], &LONG[..70]));
    echoes_as("u@box:~$ ", LONG, &format!("{}\r<{}\x1b[K", &LONG[..68], &LONG[50..]));
    echoes_as("[a@R1] > ", LONG, &format!("{}\r<{}\r[a@R1] > {}>", &LONG[..68], &LONG[30..], &LONG[..68]));
}

#[test]
fn repainted() {
    echoes_as("u@fw> ", "show a b", "show \r\x1b[Ku@fw> <<300>>show a \r\x1b[Ku@fw> show a b");
    echoes_as("u@r1> ", "show a b", "show a   \x08\x08\x08 b \ru@r1> show a b ");
    echoes_as("[a@R1] > ", "export", "e\r[a@R1] > ex\x1b[K\r[a@R1] > export<<=\r>>\r\n\r[a@R1] > export");
    echoes_as("u@box ~ % ", "ls -l", "l\x08ls -l\x1b[?2004l\r");
    echoes_as("u@box ~> ", "ls", "l\x1b[90ms -la /tmp\x1b[m\x1b[10Ds\x1b[K");
}

#[test]
fn completed_or_doubled() {
    echoes_as("u@r1> ", "sh int ter", "show interfaces terse ");
    echoes_as("sw#", "show version", "show version<<=\r>>\r\nsw#show version");
    echoes_as("PS C:\\> ", "Get-Date", "G\x1b[1DGet-Date");
    echoes_as("ctl> ", "status", "STATUS");
}

#[test]
fn late() {
    at("R1#", |rig| {
        // The first line does not wait that long for an echo that may never come.
        rig.sends("show a", "<<2000>>show<<2500>> a\r\nup\r\nR1#").prints("up\n");
    });
    at("R1#", |rig| {
        rig.still_works("R1#");
        rig.echoes("show a", "<<2500>>show<<2500>> a", "\r\nup\r\nR1#").prints("up\n");
    });
}

#[test]
fn absent() {
    for opening in ["", "\r\n"] {
        at("ctl> ", |rig| {
            rig.sends("status", &format!("{opening}running\r\nctl> ")).prints("running\n");
            rig.sends("status", &format!("{opening}status: ok\r\nctl> ")).prints("status: ok\n");
            rig.sends("start", &format!("{opening}ctl> ")).prints("");
        });
    }
}

#[test]
fn output_that_repeats_the_command_is_output() {
    at("R1#", |rig| _ = rig.asks("show history", "show history\r\nR1#").prints("show history\n"));
}

#[test]
fn a_stale_prompt_before_the_echo_ends_nothing() {
    at("R1#", |rig| {
        rig.still_works("R1#");
        rig.echoes("show a", "\r\nR1#<<800>>show a", "\r\nup\r\nR1#").prints("up\n");
    });
}
