//! The gRPC services: wire types in, Hub calls out.

mod access;
mod config;
mod console;
mod labs;
mod listeners;
mod machine;
mod metrics;
mod probation;
mod reach;
mod server;
mod state;
mod status_service;
mod tokens;

pub use config::{Config, ConfigError};
pub use listeners::Listeners;
pub use server::{ServeError, serve};
pub use tokens::{ANY_LAB, check_name, new_token, parse_network};
