mod pattern;
mod settings;

pub use pattern::*;
pub use settings::*;
