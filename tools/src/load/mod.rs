//! Reading a program, whose format is told from its content.

use std::io::{self, Read};
use std::path::Path;

use hlo_runtime::{Error, Result};

/// The name in messages and the bytes of a file, or of standard input for `-`.
pub fn read(path: &Path) -> Result<(String, Vec<u8>)> {
    let mut bytes = vec![];
    let (name, outcome) = match path == Path::new("-") {
        true => ("<stdin>".into(), io::stdin().read_to_end(&mut bytes)),
        false => (path.display().to_string(), std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes))),
    };
    outcome.map_err(|error| Error::invalid(format!("cannot read the file: {error}")).at(&name))?;
    Ok((name, bytes))
}
