//! The quirks of IOS, IOS XR, NX-OS, ASA and EOS.

use eve_iac_engine::Phase::*;
use eve_iac_engine::*;

use crate::rig::*;

fn switches_pager(prompt: &str, marker: &str, erase: &str, switch: &str) {
    at(prompt, |rig| {
        let script = format!("a\r\n{marker}<<= >>{erase} b\r\n{prompt}<<={switch}\r>>{switch}\r\n{prompt}");
        rig.asks("show a", &script).prints("a\n b\n");
        rig.asks("show a", &format!("a\r\n{marker}<<= >>{erase} b\r\n{prompt}")).prints("a\n b\n");
    });
}

#[test]
fn each_pager_is_switched_off_once() {
    let backspaces = "\x08".repeat(9);
    switches_pager("R1#", " --More-- ", &format!("{backspaces}        {backspaces}"), "terminal length 0");
    switches_pager("RP/0/RP0/CPU0:r1#", "\x1b[7m--More--\x1b[27m", "\r\x1b[K", "terminal length 0");
    switches_pager("\rsw1# ", "\x1b[7m--More--\x1b[m", "\r\x1b[K", "terminal length 0");
    switches_pager("\r\0fw/pri/act# ", "<--- More --->", "\r              \r", "terminal pager 0");
    switches_pager("sw#", "\x1b[7m --More-- \x1b[27m\x1b[K", "\r\x1b[K", "terminal length 0");
}

#[test]
fn the_pager_is_not_switched_where_that_would_be_stored() {
    at("sw(config)#", |rig| _ = rig.asks("show a", "a\r\n --More-- <<= >>\r\x1b[Kb\r\nsw(config)#").prints("a\nb\n"));
}

#[test]
fn ios_modes() {
    at("R1#", |rig| {
        for (prompt, phase) in [("R1(config)#", Config), ("R1(ca-trustpoint)#", Config), ("R1(tcl)#", Privileged)] {
            rig.asks("enter", prompt).prints("").ends_at(prompt, phase);
        }
        rig.asks("hostname core", "core(config)#").prints("").ends_at("core(config)#", Config);
        assert!(rig.asks("end", "lab>>").prints("").executed().prompt_guessed);
    });
    at("rommon 1 > ", |rig| _ = rig.asks("set", "a=1\r\nrommon 2 > ").prints("a=1\n"));
    at("switch: ", |rig| _ = rig.asks("set", "a=1\r\nswitch: ").prints("a=1\n"));
}

#[test]
fn ios_help_is_returned_and_the_line_erased() {
    at("R1#", |rig| {
        let script = "<<=clear ?>>clear ?\r\n  arp  The cache\r\n\r\nR1#clear <<=\x15>>\x08\x08\x08\x08\x08\x08      \x08\x08\x08\x08\x08\x08";
        rig.exec(exec("clear ?"), script).prints("  arp  The cache\n\n").ends_at("R1#", Privileged);
        rig.still_works("R1#");
    });
}

#[test]
fn a_question_mark_inside_a_command_never_submits_half_of_it() {
    at("R1(config)#", |rig| {
        let script = "<<=alias a?>>alias a?\r\nWORD\r\n\r\nR1(config)#alias a<<=\x15>>\r\x1b[KR1(config)#";
        rig.exec(exec("alias a?b"), script).fails(Code::InvalidArgument);
    });
}

#[test]
fn an_ios_name_lookup_is_waited_for() {
    at("R1#", |rig| {
        let script =
            "Translating \"x\"...domain server (255.255.255.255)<<9000>>\r\n% Unknown command or computer name\r\nR1#";
        rig.asks("x", script).complains("% Unknown command or computer name");
    });
}

#[test]
fn a_banner_has_no_prompt_and_gets_no_keys() {
    at("R1(config)#", |rig| {
        rig.asks("banner motd #", "Enter TEXT message.  End with the character '#'.\r\n").fails(Code::CommandTimeout);
        rig.exec(exec("hostname a"), "").fails(Code::ConsoleBusy);
    });
}

#[test]
fn start_up_questions_are_left_to_a_run() {
    for (shown, code) in [
        ("Would you like to enter the initial configuration dialog? [yes/no]: ", Code::InputRequired),
        ("Would you like to terminate autoinstall? [yes]: ", Code::InputRequired),
        ("Enter your selection [2]: ", Code::InputRequired),
        ("  Enter enable secret: ", Code::AuthRequired),
        ("Enter root-system username: ", Code::InputRequired),
        ("Enter secret again: ", Code::AuthRequired),
        ("Abort Power On Auto Provisioning and continue with normal setup ?(yes/no)[n]: ", Code::InputRequired),
        ("Abort Power On Auto Provisioning (yes/skip/no)[no]: ", Code::InputRequired),
        ("Do you want to enforce secure password standard (yes/no) [y]: ", Code::InputRequired),
        ("Enter  Password: ", Code::AuthRequired),
        ("Repeat Password: ", Code::AuthRequired),
        ("the product? [Y]es, [N]o, [A]sk later: ", Code::InputRequired),
    ] {
        at(shown, |rig| {
            (rig.settings.username, rig.settings.password) = (Some("u".into()), Some("p".into()));
            rig.exec(exec("show a"), "").fails(code);
        });
    }
}

#[test]
fn xr() {
    let prompt = "RP/0/RP0/CPU0:r1#";
    at(prompt, |rig| {
        assert_eq!(rig.dialect(), "cisco_xr");
        let log = "RP/0/RP0/CPU0:Jan  5 10:00:01.123 UTC: a[1]: %A-B-6-C : up";
        let script = format!("{}<<900>>{}\r\n\r{prompt}", &log[..14], &log[14..]);
        rig.asks("show logging", &script).prints(&format!("{log}\n"));
        rig.asks("a", &format!("% This command is not authorized\r\n{prompt}"))
            .complains("% This command is not authorized");
        rig.asks("run", "[xr-vm_node0_RP0_CPU0:~]$").prints("").ends_at("[xr-vm_node0_RP0_CPU0:~]$", Shell);
        rig.asks("exit", prompt).prints("");
        rig.asks("configure", "RP/0/RP0/CPU0:r1(config)#").ends_at("RP/0/RP0/CPU0:r1(config)#", Config);
        let question = "Uncommitted changes found, commit them before exiting(yes/no/cancel)? [cancel]:";
        rig.asks("end", question).fails(Code::InputRequired);
    });
}

#[test]
fn nxos() {
    at("Cisco NX-OS Software\r\n\rsw1# ", |rig| {
        assert_eq!(rig.dialect(), "cisco_nxos");
        rig.sends("show a", "show a\r\r\n\ra\r\r\n\rb\r\r\n\rsw1# ").prints("a\nb\n");
        rig.asks("conf", "\rsw1(config)# \x07").prints("").ends_at("sw1(config)#", Config);
        rig.asks("a", "% Permission denied for the role\r\n\rsw1(config)# ")
            .complains("% Permission denied for the role");
    });
}

#[test]
fn asa_enable_echoes_stars() {
    at("\rfw> ", |rig| {
        rig.settings.enable_password = Some("open sesame".into());
        let refusal = "ERROR: % Invalid input detected at '^' marker.\r\n\rfw> ";
        let enable = "<<=enable\r>>enable\r\nPassword: <<=open sesame\r>>***********\r\n\rfw# ";
        rig.asks("show run", &format!("{refusal}{enable}<<=show run\r>>show run\r\n: end\r\n\rfw# ")).prints(": end\n");
        assert_eq!(rig.dialect(), "cisco_asa");
    });
}

#[test]
fn eos() {
    at("sw>", |rig| {
        rig.asks("shw", "% Invalid input\r\nsw>").complains("% Invalid input");
        let script = "% Invalid input (privileged mode required)\r\nsw><<=enable\r>>enable\r\nsw#<<=write\r>>write\r\n";
        rig.asks("write", &format!("{script}% Writing the file\r\nsw#")).complains("");
        rig.asks("a", "sw(s1)#").ends_at("sw(s1)#", Privileged);
        rig.asks("bash", "[admin@sw ~]$ ").prints("").ends_at("[admin@sw ~]$", Shell);
    });
}
