//! Writing results, so that a failure never leaves half a file.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use hlo_runtime::{Error, Result};

/// Replaces the file at `path` with what `fill` writes. `-` is standard output.
pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let (name, outcome) = match path == Path::new("-") {
        true => ("<stdout>".into(), buffered(io::stdout().lock(), fill)),
        false => (path.display().to_string(), replace(path, fill)),
    };
    match outcome {
        // A reader such as `head` has all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.map_err(|error| Error::invalid(format!("cannot write the file: {error}")).at(name)),
    }
}

fn buffered(sink: impl Write, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut sink = BufWriter::new(sink);
    fill(&mut sink)?;
    sink.flush()
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // Renaming over a device, a pipe or an open descriptor would replace it instead of writing to it.
    let is_descriptor = path.starts_with("/dev/fd") || path == Path::new("/dev/stdout");
    if is_descriptor || existing.as_ref().is_some_and(|file| !file.is_file()) {
        return buffered(File::options().append(true).open(path)?, fill);
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    buffered(draft.as_file(), fill)?;
    draft.persist(target)?;
    Ok(())
}
