use eve_iac_lab::{LabError, MAX_STEPS, RunStep, parse_run_file};
use secrecy::ExposeSecret;

fn parse(text: &str) -> Result<Vec<RunStep>, LabError> {
    parse_run_file("run.yaml", text.as_bytes(), |name| match name {
        "SECRET" => Some("hunter2".into()),
        "TWO_LINES" => Some("hunter2\nreload".into()),
        _ => None,
    })
}

#[test]
fn every_field_is_read() {
    let steps = parse(
        "steps:
  - {expect: 'Router>', send: '', timeout_ms: 600000}
  - send_secret_env: SECRET

  - send_secret: hunter2
  - send_raw: \"\\x03\"
  - expect: x",
    )
    .unwrap();
    assert_eq!(steps.iter().map(|step| step.line).collect::<Vec<_>>(), [2, 3, 5, 6, 7]);
    let first = &steps[0];
    assert_eq!(
        (first.expect.as_deref(), first.send.as_deref(), first.timeout_ms),
        (Some("Router>"), Some(""), Some(600_000))
    );
    assert!(steps[1..3].iter().all(|step| step.send_secret.as_ref().unwrap().expose_secret() == "hunter2"));
    assert_eq!((steps[3].send_raw.as_deref(), steps[4].send.as_deref()), (Some("\x03"), None));
    assert!(!format!("{steps:?}").contains("hunter2"));
}

#[test]
fn what_is_sent_is_the_text_as_written() {
    for text in ["yes", "0123", "1e3", "1.10", "a\tb", "echo ${SECRET}"] {
        assert_eq!(parse(&format!("steps:\n- send: {text}")).unwrap()[0].send.as_deref(), Some(text));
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
