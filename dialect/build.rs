//! Generates tables, views, builders and the op reference from the declarations in `td/`.

mod generate;

use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=td");
    let declarations = generate::model::read("td")?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for (name, text) in [
        ("attributes.rs", generate::attributes::generate(&declarations)),
        ("definitions.rs", generate::tables::generate(&declarations.ops)),
        ("views.rs", generate::views::generate(&declarations.ops)),
        ("builders.rs", generate::builders::generate(&declarations.ops)),
        ("ops.md", generate::reference::generate(&declarations)),
    ] {
        fs::write(out.join(name), text)?;
    }
    Ok(())
}
