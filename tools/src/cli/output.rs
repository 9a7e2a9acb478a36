//! Writing results, so that a failure or an interruption never leaves half a file.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use hlo_runtime::{Error, Result, ensure};
use tempfile::TempPath;

/// A process may often have only 1,024 files open.
const MOST_NAMELESS: usize = 512;

/// Files that take their places together, once all are written.
#[derive(Default)]
pub struct Outputs(Vec<Draft>);

struct Draft {
    content: Content,
    target: PathBuf,
}

enum Content {
    /// The system deletes it, however the process ends.
    Nameless(File),
    Named(TempPath),
}

/// Replaces the file at `path` with what `fill` writes. `-` is standard output.
pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut outputs = Outputs::default();
    outputs.add(path, fill)?;
    outputs.commit()
}

fn unwritable(path: &Path, error: io::Error) -> Error {
    let name = if path == Path::new("-") { "<stdout>".into() } else { path.display().to_string() };
    Error::invalid(format!("cannot write the file: {error}")).at(name)
}

impl Outputs {
    /// A stream, which cannot wait for the commit, is written at once.
    pub fn add(&mut self, path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        ensure!(!super::crash::has_failed(), "nothing is written after an internal error");
        let existing = fs::metadata(path).ok();
        // Renaming over a device, a pipe or an open descriptor would replace it instead of writing to it.
        let is_descriptor = path.starts_with("/dev/fd") || path == Path::new("/dev/stdout");
        let outcome = if path == Path::new("-") {
            drop(super::limits::pause());
            buffered(io::stdout().lock(), fill)
        } else if is_descriptor || existing.as_ref().is_some_and(|file| !file.is_file()) {
            drop(super::limits::pause());
            File::options().append(true).open(path).and_then(|stream| buffered(stream, fill))
        } else {
            super::limits::begin("writing");
            Draft::new(path, existing, self.0.len() < MOST_NAMELESS, fill).map(|draft| self.0.push(draft))
        };
        match outcome {
            // A reader such as `head` has all that it wants.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome.map_err(|error| unwritable(path, error)),
        }
    }

    pub fn commit(self) -> Result<()> {
        let _undisturbed = super::limits::pause();
        // A name needs room in the folder, so all get one before any file is replaced.
        let name = |Draft { content, target }| match content.named(&target) {
            Ok(draft) => Ok((draft, target)),
            Err(error) => Err(unwritable(&target, error)),
        };
        let named = self.0.into_iter().map(name).collect::<Result<Vec<_>>>()?;
        named
            .into_iter()
            .try_for_each(|(draft, target)| draft.persist(&target).map_err(|it| unwritable(&target, it.error)))
    }
}

fn buffered(sink: impl Write, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut sink = BufWriter::new(sink);
    fill(&mut sink)?;
    sink.flush()
}

fn folder_of(target: &Path) -> &Path {
    target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

impl Draft {
    fn new(
        path: &Path,
        existing: Option<fs::Metadata>,
        may_stay_open: bool,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Self> {
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let (file, name) = match may_stay_open.then(|| nameless::create(folder_of(&target))).flatten() {
            Some(file) => (file, None),
            None => {
                let draft = tempfile::Builder::new().make_in(folder_of(&target), |path| File::create_new(path))?;
                let (file, name) = draft.into_parts();
                (file, Some(name))
            }
        };
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        buffered(&file, fill)?;
        Ok(Self { content: name.map_or(Content::Nameless(file), Content::Named), target })
    }
}

impl Content {
    fn named(self, target: &Path) -> io::Result<TempPath> {
        match self {
            Self::Named(path) => Ok(path),
            Self::Nameless(file) => Ok(tempfile::Builder::new()
                .make_in(folder_of(target), |path| nameless::link(&file, path))?
                .into_temp_path()),
        }
    }
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::*;

    fn alias(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }

    /// Nothing if the file system has no such files, or if there is no way to name one later.
    pub fn create(folder: &Path) -> Option<File> {
        let file = rustix::fs::open(folder, OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC, Mode::from(0o666));
        file.ok().map(File::from).filter(|file| alias(file).exists())
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, alias(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use super::*;

    pub fn create(_: &Path) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
