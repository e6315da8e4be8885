//! What a console is showing, as clients are told.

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
