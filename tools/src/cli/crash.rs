//! What a tool says and saves when the fault is its own.

use std::backtrace::Backtrace;
use std::ffi::c_int;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use hlo_formats::{Input, STDIN};
use hlo_runtime::file::{Content, unreadable};
use itertools::Itertools;

/// Standard input cannot be read again, so up to this much of it is kept.
const MOST_KEPT: usize = 64 << 20;

enum Origin {
    File(PathBuf),
    Piped(Vec<u8>),
}

static ORIGIN: OnceLock<Origin> = OnceLock::new();
static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// Reads the program that the command line names, and remembers where from. `-` is standard input.
pub fn read_program(path: &Path) -> crate::Result<Input> {
    match read_bytes(path)? {
        Some((name, bytes)) => Input::recognize(&name, bytes),
        None => Input::open(path),
    }
}

/// As [`read_program`], but gives its name and its content as they are. Nothing for a folder.
pub fn read_bytes(path: &Path) -> crate::Result<Option<(String, Content)>> {
    if path.as_os_str() != "-" {
        let _ = ORIGIN.set(Origin::File(path.into()));
        let read = || Ok((path.display().to_string(), Content::open(path)?));
        return Input::folder(path).is_none().then(read).transpose();
    }
    let mut bytes = vec![];
    io::Read::read_to_end(&mut io::stdin(), &mut bytes).map_err(|error| unreadable(Path::new(STDIN), error))?;
    if bytes.len() <= MOST_KEPT {
        let _ = ORIGIN.set(Origin::Piped(bytes.clone()));
    }
    Ok(Some((STDIN.into(), bytes.into())))
}

/// What came from standard input.
pub fn piped() -> Option<&'static [u8]> {
    if let Origin::Piped(bytes) = ORIGIN.get()? { Some(bytes) } else { None }
}

/// Whether anything has panicked, even if the panic was caught. Nothing computed since can be trusted.
pub fn has_failed() -> bool {
    HAS_FAILED.load(SeqCst)
}

pub fn install() {
    extern "C" fn last_words(signal: c_int, is_out_of_memory: bool) {
        if is_out_of_memory {
            let _ = io::stderr().write_all(b"error: out of memory\n");
        } else {
            // A signal handler has too little stack for a backtrace.
            confess(&format!("the tool crashed with signal {signal}"), Backtrace::disabled());
        }
    }
    hlo_bridge::process::on_crash(last_words);
    std::panic::set_hook(Box::new(|panic| confess(&panic.to_string().replace('\n', " "), Backtrace::force_capture())));
}

fn confess(fault: &str, trace: Backtrace) {
    if HAS_FAILED.swap(true, SeqCst) {
        return;
    }
    let _ = writeln!(
        io::stderr(),
        "error: internal error: {fault}\nnote: this is a bug in the tool, whatever the input is"
    );
    let _ = match save_reproducer(fault, trace) {
        Ok(folder) => writeln!(io::stderr(), "note: a reproducer is in {}; please report it", folder.display()),
        Err(error) => writeln!(io::stderr(), "note: a reproducer could not be saved: {error}"),
    };
}

fn save_reproducer(fault: &str, trace: Backtrace) -> io::Result<PathBuf> {
    let folder =
        tempfile::Builder::new().prefix("hlo-crash-").permissions(fs::Permissions::from_mode(0o700)).tempdir()?.keep();
    let command = super::command_line()
        .iter()
        .map(|word| format!("'{}'", word.to_string_lossy().replace('\'', r"'\''")))
        .join(" ");
    fs::write(folder.join("report.txt"), format!("{fault}\nversion {}\n{command}\n\n{trace}", super::version()))?;
    match ORIGIN.get() {
        // `fs::copy` has a buffer on the stack, which is too much for a signal handler.
        Some(Origin::File(path)) if path.is_file() => fs::write(folder.join("input"), fs::read(path)?)?,
        Some(Origin::Piped(bytes)) => fs::write(folder.join("input"), bytes)?,
        _ => {}
    }
    Ok(folder)
}
