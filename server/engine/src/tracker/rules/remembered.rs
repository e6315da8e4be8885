//! Rules for when the page shows nothing that we know, so that only what has happened can tell.
//!
//! Text of no known kind may follow anything, and it answers no question and submits no line. Without these rules such
//! a console would look idle, and get a wake's Enter.

use super::scene::{PageLine, Scene};
use crate::tracker::finding::{Doubt, Finding, Shown};

/// The command announced a reboot, and no prompt has come since. It will not return, so a long silence ends it.
pub fn silence_after_reboot(scene: &Scene, line: PageLine) -> Option<Finding> {
    scene.activity.running()?.is_rebooting.then(|| line.shows(Shown::Booting, Doubt::Rebooting))
}

/// Whatever has been printed after a question, Enter would still answer it.
pub fn unanswered_question(scene: &Scene, _: PageLine) -> Option<Finding> {
    scene.activity.open_question().cloned()
}

/// We sent these keys ourselves, so they are on the line even if the device does not show them.
pub fn keys_without_enter(scene: &Scene, line: PageLine) -> Option<Finding> {
    scene.activity.is_half_typed().then(|| line.shows(Shown::HalfTyped, Doubt::None))
}

/// A boot lasts until the console shows a prompt or a login.
pub fn boot_text(scene: &Scene, line: PageLine) -> Option<Finding> {
    (!scene.is_running() && scene.knowledge.is_booting()).then(|| line.shows(Shown::Booting, Doubt::None))
}
