use eve_iac_engine::Keys;
use eve_iac_lab::{LabError, MAX_STEPS, Outside, RunStep, parse_run_file};
use secrecy::ExposeSecret;

fn parse(text: &str) -> Result<Vec<RunStep>, LabError> {
    let variable = |name: &str| match name {
        "SECRET" => Some("hunter2".into()),
        "TWO_LINES" => Some("hunter2\nreload".into()),
        _ => None,
    };
    let file = |name: &str| match name {
        "windows.cfg" => Ok("\u{feff}a\r\n\r\n b".into()),
        "tftp.cfg" => Ok("a\nbanner motd \x03hunter2\x03\n".into()),
        _ => Err(std::io::ErrorKind::NotFound.into()),
    };
    parse_run_file("run.yaml", text.as_bytes(), &Outside { variable: &variable, file: &file })
}

fn sent(step: &str) -> Keys {
    parse(&format!("steps:\n- {step}")).ok().and_then(|mut steps| steps.remove(0).step.send).expect(step)
}

#[test]
fn every_field_is_read() {
    let steps = parse(
        "steps:
  - {expect: 'Router>', send: '', timeout_ms: 600000, optional: true}

  - expect: x
    answers: [{expect: a, send: no}, {expect: b, send_secret_env: SECRET, max: 2}]",
    )
    .unwrap();
    assert_eq!(steps.iter().map(|step| step.line).collect::<Vec<_>>(), [2, 4]);
    let (first, answers) = (&steps[0].step, &steps[1].step.answers);
    assert_eq!(
        (first.expect.as_ref().unwrap().as_str(), first.timeout.as_secs(), first.optional),
        ("Router>", 600, true)
    );
    assert_eq!(answers.iter().map(|answer| answer.max).collect::<Vec<_>>(), [1, 2]);
    assert!(!format!("{steps:?}").contains("hunter2"));
    for step in ["send_secret: hunter2", "send_secret_env: SECRET"] {
        assert!(matches!(sent(step), Keys::Secret(secret) if secret.expose_secret() == "hunter2"));
    }
    assert!(matches!(sent("send_raw: \"\\x03\""), Keys::Raw(keys) if keys == "\x03"));
    assert!(matches!(sent("send_break: true"), Keys::Break));
}

#[test]
fn a_flag_has_the_spellings_of_yaml() {
    for (words, meaning) in [(["true", "Yes", "on"], true), (["FALSE", "no", "off"], false)] {
        for word in words {
            assert_eq!(parse(&format!("steps: [{{expect: a, optional: {word}}}]")).unwrap()[0].step.optional, meaning);
        }
    }
}

#[test]
fn what_is_sent_is_the_text_as_written() {
    for text in ["yes", "0123", "1e3", "1.10", "a\tb", "echo ${SECRET}"] {
        assert!(matches!(sent(&format!("send: {text}")), Keys::Line(line) if line == text), "{text}");
    }
}

#[test]
fn lines_come_from_a_list_a_block_or_a_file() {
    for step in ["send_lines: [a, '', ' b']", "send_lines: |\n    a\n\n     b\n", "send_file: windows.cfg"] {
        assert!(matches!(sent(step), Keys::Lines(lines) if lines == ["a", "", " b"]), "{step}");
    }
}

#[test]
fn a_bad_step_is_refused_with_its_line() {
    for (step, cause) in [
        ("send:", "`send` has no value"),
        ("{send: }", "`send` has no value"),
        ("send: null", "is null"),
        ("send: ! hunter2", "reads as a tag"),
        ("sned: hunter2", "did you mean `send`?"),
        ("colour: hunter2", "`colour` is unknown here"),
        ("{send_secret:hunter2}", "space after the colon"),
        ("{send_secret: a,hunter2}", "a key is unknown here"),
        ("{send: a, send_secret: hunter2}", "cannot share a step"),
        ("{send_secret: hunter2, send_secret_env: SECRET}", "cannot share a step"),
        ("{}", "step is empty"),
        ("", "step is empty"),
        ("timeout_ms: 5", "step is empty"),
        ("hunter2", "must be a mapping"),
        ("expect: hunter2[", "invalid pattern at character 8"),
        ("{send: a, timeout_ms: 600001}", "at most 600000"),
        ("{send: a, timeout_ms: -1}", "whole number"),
        ("send: \"\\x03\"", "`send_raw`"),
        ("send_secret: \"hunter2\\nb\"", "`send_raw`"),
        ("send: |\n    hunter2", "block scalar"),
        ("send_file: absent.cfg", "`absent.cfg`, which cannot be read"),
        ("send_file: tftp.cfg", "control character in its line 2"),
        ("send_lines: []", "must have a line"),
        ("{send: a, optional: true}", "give the step an `expect`"),
        ("{expect: a, answers: [{expect: b}]}", "an answer needs"),
        ("{expect: a, answers: [{expect: b, send: c, max: 0}]}", "from 1 to 1000"),
        ("{send: a, on_failure: end}", "at least one step"),
        ("{send: a, on_failure: [{send: b, on_failure: [{send: c}]}]}", "cannot stand inside another"),
        ("{send: a, on_failure: [{send_secret_env: UNSET}]}", "not set"),
        ("send_secret_env: UNSET", "`UNSET`, which is not set"),
        ("send_secret_env: hunter2", "not set"),
        ("send_secret_env: ${SECRET}", "write it bare"),
        ("send_secret_env: TWO_LINES", "control character"),
    ] {
        let message = parse(&format!("steps:\n- send: a\n- {step}\n- send: b\n")).unwrap_err().to_string();
        assert!(message.starts_with("run.yaml line 3: "), "{step}: {message}");
        assert!(message.contains(cause) && !message.contains("hunter2"), "{step}: {message}");
    }
}

#[test]
fn a_file_needs_a_bounded_list_of_steps_and_nothing_else() {
    let steps = |count| format!("steps:\n{}", "- send: a\n".repeat(count));
    assert_eq!(parse(&steps(MAX_STEPS)).unwrap().len(), MAX_STEPS);
    for (text, cause) in [
        ("", "no `steps`"),
        ("- send: a", "no `steps`"),
        ("steps: []", "at least one step"),
        ("steps: {send: a}", "at least one step"),
        ("steps: [{send: a}]\nname: x", "line 2: `name` is unknown"),
        (&steps(MAX_STEPS + 1), "more than 10000 steps"),
    ] {
        let message = parse(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
