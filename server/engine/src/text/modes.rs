//! The modes that change what a person's terminal sends, so that one who joins later can be given them.

/// Undoes what a device may have left set: colours, character set, scroll region, keypad, mouse, paste and cursor modes,
/// and the other screen.
pub const RESET: &str =
    "\x1b[m\x1b(B\x0f\x1b7\x1b[r\x1b8\x1b>\x1b[4;20l\x1b[?1;5;9;1000;1002;1003;1005;1006;1015;1049;2004l\x1b[?7;25h";
pub const CURSOR_KEYS_MODE: usize = 1;
pub const PASTE_MODE: usize = 2004;
/// Those between the two are the mouse and its encodings.
const FOLLOWED: [usize; 9] = [CURSOR_KEYS_MODE, 9, 1000, 1002, 1003, 1005, 1006, 1015, PASTE_MODE];

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Modes {
    are_on: [bool; FOLLOWED.len()],
    pub has_keypad: bool,
    /// The first and the last row that scroll, unless all do.
    pub region: Option<(u16, u16)>,
}

impl Modes {
    pub fn set(&mut self, mode: usize, on: bool) {
        if let Some(place) = FOLLOWED.iter().position(|followed| *followed == mode) {
            self.are_on[place] = on;
        }
    }

    pub fn is_on(self, mode: usize) -> bool {
        FOLLOWED.iter().zip(self.are_on).any(|(followed, is_on)| *followed == mode && is_on)
    }

    /// It moves the cursor, so it goes before a painting.
    pub fn region_sequence(self) -> String {
        self.region.map(|(top, bottom)| format!("\x1b[{top};{bottom}r")).unwrap_or_default()
    }

    /// What sets the others on a terminal that has been reset.
    pub fn sequences(self) -> String {
        let on = FOLLOWED.iter().zip(self.are_on).filter(|(_, is_on)| *is_on);
        on.map(|(mode, _)| format!("\x1b[?{mode}h")).chain(self.has_keypad.then(|| "\x1b=".to_owned())).collect()
    }
}
