//! The gRPC services: wire types in, Hub calls out.

mod config;
mod console;
mod labs;
mod server;
mod state;
mod status_service;

pub use config::{Config, ConfigError};
pub use server::{ServeError, serve};
