//! `hlo-opt --reduce`.

use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use hlo_bridge::{Op, PrintOptions};
use hlo_passes::diagnose::reduce::{reduce, size};
use hlo_runtime::{Error, Result, ensure};

use super::{crash, output};
use crate::aot::no_room;
use crate::{Context, ContextOptions};

/// A smaller program may loop for ever. It gets so many times what the whole one took, and a second.
const PATIENCE: u32 = 10;

/// Runs the command on a program. Nothing if it did not end in time.
fn try_on(script: &str, file: &Path, limit: Option<Duration>) -> std::io::Result<Option<ExitStatus>> {
    let mut command = Command::new("sh");
    command.args(["-c", script, "sh"]).arg(file).stdin(File::open(file)?).stdout(Stdio::null()).stderr(Stdio::null());
    let (mut child, start) = (command.process_group(0).spawn()?, Instant::now());
    while limit.is_some_and(|limit| start.elapsed() < limit) && child.try_wait()?.is_none() {
        std::thread::sleep((start.elapsed() / 16).max(Duration::from_millis(1)));
    }
    if limit.is_some() && child.try_wait()?.is_none() {
        Command::new("sh").args(["-c", &format!("kill -KILL -{}", child.id())]).status()?;
        return child.wait().map(|_| None);
    }
    child.wait().map(Some)
}

/// Writes the smallest program found on which `command` ends as it does on the whole one.
pub fn run(command: &str, input: &Path, to: &Path, options: PrintOptions) -> Result<()> {
    let context = Context::with_options(&ContextOptions::EVERYTHING);
    let module = super::read(&context, crash::read_program(input)?)?;
    let script = match command.contains("{}") || command.contains("$1") {
        true => command.replace("{}", "\"$1\""),
        false => format!("{} \"$1\"", command.trim_end()),
    };
    let file = tempfile::Builder::new().suffix(".mlir").tempfile().map_err(no_room)?;
    let status = |program: Op<'_>, limit| {
        std::fs::write(&file, program.text(options)).map_err(no_room)?;
        try_on(&script, file.path(), limit).map_err(|error| Error::invalid(format!("cannot run the command: {error}")))
    };
    let start = Instant::now();
    let first = status(module.0.root(), None)?;
    ensure!(
        first.is_some_and(|it| !it.success()),
        "the command does not fail on the whole program, so there is nothing to keep"
    );
    ensure!(!matches!(first.and_then(|it| it.code()), Some(126 | 127)), "the shell cannot run `{command}`");
    let (limit, mut runs, mut trouble) = (start.elapsed() * PATIENCE + Duration::from_secs(1), 1, Ok(()));
    let smallest = reduce(module.0.root(), &mut |program| {
        runs += 1;
        trouble.is_ok() && status(program, Some(limit)).map_err(|error| trouble = Err(error)) == Ok(first)
    });
    output::write(to, |sink| writeln!(sink, "{}", smallest.text(options).trim_end()))?;
    let (before, after) = (size(module.0.root()), size(smallest.op()));
    super::report(format_args!("reduced from {before} ops to {after} in {runs} runs of the command"));
    trouble
}
