//! What a console is showing, as clients are told.
//!
//! This is coarser than what the tracker knows, and it is part of the API, so it changes only by additions.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Unknown,
    Booting,
    PressReturn,
    Login,
    Password,
    User,
    Privileged,
    Config,
    Shell,
    Pager,
    Question,
    Running,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Showing {
    pub phase: Phase,
    /// The last line of the prompt or question, trimmed.
    pub prompt: String,
}
