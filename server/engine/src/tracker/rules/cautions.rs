//! Doubts that come from the circumstances, whichever rule found the line.
//!
//! They are added after the table has been tried, so that no rule has to think of them. The greatest doubt counts.

use super::scene::{PageLine, Place, Scene};
use crate::tracker::activity::{Origin, Running};
use crate::tracker::echo::{Echo, Echoing};
use crate::tracker::finding::{Doubt, Finding, Shown};

pub fn add(finding: &mut Finding, scene: &Scene, place: Place, line: PageLine) {
    if place == Place::CoveredLine {
        covered(finding, scene, line);
    }
    let is_after_typed_line = !matches!(place, Place::TypedLine | Place::Nowhere);
    if is_after_typed_line && let Some(running @ Running { echo: Some(echo), .. }) = scene.activity.running() {
        repaint_expected(finding, running, echo);
        echo_missing(finding, running, echo, scene.knowledge.echoing());
    }
}

/// Log messages explain why the cursor has left the line. Blank lines alone do not.
fn covered(finding: &mut Finding, scene: &Scene, line: PageLine) {
    finding.is_covered = true;
    finding.add_caution(if line.is_under_logs {
        Doubt::UnderLogs
    } else {
        scene.doubt_by_activity(Doubt::MayBeOutput)
    });
}

/// After help a device shows its prompt and then the typed line again. One that echoes twice does so before any output.
fn repaint_expected(finding: &mut Finding, running: &Running, echo: &Echo) {
    if !finding.shown.is_prompt() {
        return;
    }
    if running.origin == Origin::HelpKey && running.command.text() != "?" {
        finding.add_caution(Doubt::MayBeRepainted);
    } else if finding.output_end <= echo.output_from() && running.command.never_asks() {
        finding.add_caution(Doubt::Slight);
    }
}

/// What comes before our line's echo may be the end of something earlier. A pager shows that a command is under way.
fn echo_missing(finding: &mut Finding, running: &Running, echo: &Echo, echoing: Echoing) {
    if echo.is_whole() || running.has_paged || matches!(finding.shown, Shown::Pager(_)) {
        return;
    }
    match echoing {
        Echoing::No => {}
        Echoing::Unknown => finding.add_caution(Doubt::EchoUnknown),
        Echoing::Yes => {
            finding.add_caution(Doubt::EchoMissing);
            finding.is_guess = true;
        }
    }
}
