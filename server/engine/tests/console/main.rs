//! Whole dialogues with a console, on a clock that the tests move.

#![allow(clippy::unwrap_used)]

mod cisco;
mod echoes;
mod endings;
mod exec;
mod logs;
mod look_alikes;
mod provisioning;
mod reading;
mod rig;
mod sessions;
mod sharing;
mod shells;
mod vendors;
mod wake;
