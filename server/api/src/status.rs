//! An [`Error`] as a gRPC status, and back.

use std::collections::HashMap;

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::{Error, ErrorCode};

const DOMAIN: &str = "eveiac";
const PREFIX: &str = "ERROR_CODE_";

impl ErrorCode {
    /// The code as JSON and messages spell it, such as `no_prompt`.
    pub fn name(self) -> String {
        self.reason().to_ascii_lowercase()
    }

    /// The code with this name, in either case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::from_str_name(&format!("{PREFIX}{}", name.to_ascii_uppercase()))
    }

    fn reason(self) -> &'static str {
        self.as_str_name().trim_start_matches(PREFIX)
    }
}

impl Error {
    /// An error that repeating the call will not mend.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into(), recoverable: false }
    }

    /// A request that was refused at a limit, and so did nothing.
    pub fn past_limit(message: impl Into<String>) -> Self {
        Self { recoverable: true, ..Self::new(ErrorCode::LimitExceeded, message) }
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}: {}", self.code().name(), self.message)
    }
}

impl std::error::Error for Error {}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let grpc_code = match error.code() {
            ErrorCode::InvalidArgument | ErrorCode::InvalidLab | ErrorCode::NotReadOnly => Code::InvalidArgument,
            ErrorCode::NodeNotFound => Code::NotFound,
            ErrorCode::LimitExceeded => Code::ResourceExhausted,
            ErrorCode::Unsupported => Code::Unimplemented,
            ErrorCode::Unauthenticated => Code::Unauthenticated,
            ErrorCode::PermissionDenied => Code::PermissionDenied,
            ErrorCode::NoAgent => Code::Unavailable,
            ErrorCode::Internal => Code::Internal,
            _ => Code::FailedPrecondition,
        };
        let metadata = HashMap::from([("recoverable".to_owned(), error.recoverable.to_string())]);
        let details = ErrorDetails::with_error_info(error.code().reason(), DOMAIN, metadata);
        Status::with_error_details(grpc_code, error.message, details)
    }
}

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        if let Some(info) = status.get_details_error_info().filter(|info| info.domain == DOMAIN) {
            return Self {
                code: ErrorCode::from_name(&info.reason).unwrap_or(ErrorCode::Internal).into(),
                message: status.message().to_owned(),
                recoverable: info.metadata.get("recoverable").is_some_and(|value| value == "true"),
            };
        }
        let (code, advice) = match status.code() {
            Code::OutOfRange | Code::ResourceExhausted => {
                return Self::past_limit(format!("{}: send a smaller request", status.message()));
            }
            Code::Unimplemented => (ErrorCode::Unsupported, "the agent may be older than this client; restart it"),
            Code::Unavailable | Code::Unknown | Code::Cancelled => {
                (ErrorCode::NoAgent, "the agent went away; check `eve-iac agent status`")
            }
            _ => (ErrorCode::Internal, "see the agent's log"),
        };
        Self::new(code, format!("{}: {advice}", status.message()))
    }
}
