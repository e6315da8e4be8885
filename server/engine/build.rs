//! Embeds every file in `dialects/`, so that adding a platform needs no code.

use std::{env, error::Error, fs, path::PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=dialects");
    let mut files = Vec::new();
    for entry in fs::read_dir("dialects")? {
        files.push(entry?.path());
    }
    files.retain(|path| path.extension().is_some_and(|extension| extension == "yaml"));
    files.sort();
    let texts = files.iter().map(fs::read_to_string).collect::<Result<Vec<_>, _>>()?;
    let source = format!("pub(super) const DIALECT_FILES: &[&str] = &{texts:?};");
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("dialect_files.rs"), source)?)
}
