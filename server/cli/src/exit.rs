//! Exit statuses.

use std::process::ExitCode;

use eve_iac_api::{Error, ErrorCode, ExecResult};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Ok,
    Failed,
    Usage,
    NoAgent,
    TimedOut,
    CtrlC,
    /// That of a program in a guest. Never 0.
    Program(u8),
}

impl Exit {
    fn status(self) -> u8 {
        match self {
            Self::Ok => 0,
            Self::Failed => 1,
            Self::Usage => 2,
            Self::NoAgent => 3,
            // As timeout(1) has it.
            Self::TimedOut => 124,
            // As a shell has it.
            Self::CtrlC => 130,
            Self::Program(code) => code,
        }
    }

    pub fn of_program(code: i32) -> Self {
        match u8::try_from(code) {
            Ok(0) => Self::Ok,
            Ok(code) => Self::Program(code),
            Err(_) => Self::Failed,
        }
    }

    pub fn of(error: Option<&Error>) -> Self {
        use ErrorCode::*;
        match error.map(Error::code) {
            None => Self::Ok,
            Some(InvalidArgument | InvalidLab | NodeNotFound) => Self::Usage,
            Some(NoAgent) => Self::NoAgent,
            Some(CommandTimeout | WaitTimeout | StepTimeout | NoPrompt) => Self::TimedOut,
            Some(_) => Self::Failed,
        }
    }

    pub fn of_exec(result: &ExecResult, fail_on_device_error: bool) -> Self {
        match Self::of(result.error.as_ref()) {
            Self::Ok if fail_on_device_error && !result.device_error.is_empty() => Self::Failed,
            exit => exit,
        }
    }

    /// For several targets: the status that the failures share, or a plain failure if they differ.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Ok, exit) | (exit, Self::Ok) => exit,
            _ if self == other => self,
            _ => Self::Failed,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit.status())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_code_has_its_status_and_a_row_in_the_manual() {
        let manual = include_str!("../../../docs/errors.md");
        for code in (1..).map_while(|number| ErrorCode::try_from(number).ok()) {
            let name = code.name();
            let status = match name.as_str() {
                "no_agent" => 3,
                name if name.starts_with("invalid_") || name == "node_not_found" => 2,
                name if name.ends_with("_timeout") || name == "no_prompt" => 124,
                _ => 1,
            };
            assert_eq!(Exit::of(Some(&Error::new(code, ""))).status(), status, "{name}");
            assert!(manual.contains(&format!("| `{name}` | {status} |")), "{name}");
        }
    }

    #[test]
    fn a_code_from_a_newer_agent_is_a_failure() {
        assert_eq!(Exit::of(Some(&Error { code: 999, ..Error::default() })), Exit::Failed);
    }

    #[test]
    fn a_device_error_fails_only_on_request() {
        let result = ExecResult { ok: true, device_error: "% Invalid input".into(), ..ExecResult::default() };
        assert_eq!((Exit::of_exec(&result, false), Exit::of_exec(&result, true)), (Exit::Ok, Exit::Failed));
    }

    #[test]
    fn several_targets_keep_a_status_that_they_share() {
        assert_eq!(Exit::Ok.and(Exit::TimedOut).and(Exit::Ok).and(Exit::TimedOut), Exit::TimedOut);
        assert_eq!(Exit::Usage.and(Exit::TimedOut), Exit::Failed);
    }
}
