//! Log messages in every place, in every platform's format.

use eve_iac_engine::*;

use crate::rig::*;

const MESSAGES: &[&str] = &[
    "*Mar  1 00:00:07.435: %LINK-3-UPDOWN: Interface Ethernet0/0, changed state to up",
    "000042: .Jan  5 10:00:01 UTC: %OSPF-5-ADJCHG: Process 1, Nbr 192.0.2.2 from LOADING to FULL",
    "00:01:02: %SYS-5-CONFIG_I: Configured from console",
    "%ASA-4-411001: Line protocol on Interface outside, changed state to up",
    "RP/0/RP0/CPU0:Jan  5 10:00:01.123 UTC: ifmgr[228]: %PKT_INFRA-LINK-3-UPDOWN : Interface Null0",
    "2025 Jan  5 10:00:01 sw1 %$ VDC-1 %$ %ETHPORT-5-IF_UP: Interface Ethernet1/1 is up",
    "Jan  5 10:00:01 sw ZeroTouch: %ZTP-6-DHCPv4_QUERY: Sending DHCPv4 request",
    "Jan  5 2025 10:00:01-08:00 R1 %%01IFNET/4/LINK_STATE(l)[0]:The line protocol is up",
    "%Jan  5 10:00:01:123 2025 HPE IFNET/3/PHY_UPDOWN: Physical state changed to up.",
    "Message from syslogd@r1 at Jan  5 10:00:01  ...\r\nr1 kernel: link down",
    "10:00:01 echo: system,error,critical login failure for user admin",
    "42 2025/01/05 10:00:01.123 UTC WARNING: SNMP #2005 Base system\r\n\"Interface is operational\"",
    "2025/01/05 10:00:01 ZEBRA: interface eth0 is up",
    "[   37.369462] eth0: link up",
    "\r\nBroadcast message from root@box (pts/0) (Sun Jan  5 10:00:01 2025):\r\n\r\nlunch is ready\r\n",
    "ALARM fan 2 has stopped",
];

fn with_each_message(prompt: &str, test: impl Fn(&mut Rig, &str)) {
    for message in MESSAGES {
        println!("{message}");
        at(prompt, |rig| test(rig, message));
    }
}

#[test]
fn under_the_prompt() {
    with_each_message("R1#", |rig, message| {
        rig.asks("write", &format!("[OK]\r\nR1#\r\n{message}\r\n")).prints("[OK]\n").ends_at("R1#", Phase::Privileged);
        rig.sends("next", "next\r\nfine\r\nR1#").prints("fine\n");
    });
}

#[test]
fn on_the_prompts_line() {
    with_each_message("u@box:~$ ", |rig, message| {
        rig.asks("ifup eth0", &format!("ok\r\nu@box:~$ {message}\r\n")).prints("ok\n");
        rig.still_works("u@box:~$ ");
    });
}

#[test]
fn inside_the_echo() {
    with_each_message("R1#", |rig, message| {
        for (before, again) in [("\r\n", ""), ("", ""), ("\r\n", "R1#show i")] {
            let echo = format!("show i{before}{message}\r\n{again}p route");
            rig.echoes("show ip route", &echo, "\r\nnone\r\nR1#").prints("none\n");
        }
    });
}

#[test]
fn between_echo_and_prompt_they_are_output() {
    with_each_message("R1#", |rig, message| {
        let text = format!("a\r\n{message}\r\n<<900>>b\r\n{message}\r\n");
        rig.asks("show logging", &format!("{text}R1#")).prints(&text.replace('\r', "").replace("<<900>>", ""));
    });
}

#[test]
fn after_a_pagers_marker() {
    for gap in ["", "\r\n"] {
        at("fw # ", |rig| {
            let script = format!("a\r\n--More-- {gap}{}\r\n<<= >>\r         \rb\r\nfw # ", MESSAGES[0]);
            rig.asks("show", &script).prints(&format!("a\n{}\nb\n", MESSAGES[0]));
        });
    }
}

#[test]
fn after_a_question_or_a_login() {
    at("R1#", |rig| {
        let script = format!("Proceed with reload? [confirm]\r\n{}\r\n", MESSAGES[0]);
        rig.asks("reload", &script).fails(Code::InputRequired);
        rig.exec(exec("show a"), "").fails(Code::InputRequired);
    });
    at(&format!("r1 login: {}\r\n", MESSAGES[13]), |rig| _ = rig.exec(exec("id"), "").fails(Code::AuthRequired));
}

#[test]
fn a_flood_does_not_hide_the_prompt_for_ever() {
    at("R1#", |rig| {
        let flood = format!("{}\r\n<<100>>", MESSAGES[6]).repeat(30);
        let id = rig.call(Request::Exec(exec("debug all")));
        assert!(rig.plays(&format!("<<=debug all\r>>debug all\r\non\r\nR1#\r\n{flood}")).is_answered(id));
        rig.reply(id).prints("on\n");
    });
}

#[test]
fn a_prompt_under_text_of_no_known_shape_is_a_guess() {
    at("R1#", |rig| assert!(rig.asks("write", "R1#\r\nfan stopped\r\n").prints("").executed().prompt_guessed));
}
