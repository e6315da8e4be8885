//! Whole dialogues with a console, on a clock that the tests move.

#![allow(clippy::unwrap_used)]

mod cisco;
mod config;
mod echoes;
mod endings;
mod exec;
mod following;
mod lasting;
mod logins;
mod logs;
mod look_alikes;
mod lost_keys;
mod more_vendors;
mod odd_prompts;
mod on_failure;
mod only_print;
mod pagers;
mod provisioning;
mod reading;
mod rejections;
mod rig;
mod sequences;
mod sessions;
mod sharing;
mod shells;
mod slow_patterns;
mod terminals;
mod text_blocks;
mod typed_ahead;
mod unasked_keys;
mod vendors;
mod wake;
mod walks;
