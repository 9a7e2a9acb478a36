//! `--timeout`, `--max-memory` and the line of progress, all kept by one thread beside the work.

use std::io::{IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use hlo_runtime::Error;

const POLL: Duration = Duration::from_millis(20);
/// Work that ends sooner shows no progress.
const PATIENCE: Duration = Duration::from_secs(1);

pub const TIMEOUT_HELP: &str = "Stop with an error after this much time";
pub const MEMORY_HELP: &str = "Stop with an error rather than use more memory than this, such as 512M or 4G";

#[derive(clap::Args, Clone, Copy)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help = TIMEOUT_HELP)]
    pub timeout: Option<Duration>,
    #[arg(long, value_name = "SIZE", value_parser = bytes, help = MEMORY_HELP)]
    pub max_memory: Option<usize>,
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("a timeout is a positive number of seconds")
}

pub fn bytes(text: &str) -> Result<usize, &'static str> {
    let number = text.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
    let unit = text[number.len()..].to_ascii_lowercase();
    let power = ["", "k", "m", "g", "t"]
        .iter()
        .position(|prefix| ["", "b", "ib"].iter().any(|end| unit == format!("{prefix}{end}")));
    let size = number.trim().parse::<f64>().ok().zip(power).map(|(number, power)| number * 1024f64.powi(power as i32));
    size.filter(|&size| size >= 1.0)
        .map(|size| size as usize)
        .ok_or("a size is a number of bytes, or ends in K, M, G or T")
}

/// What the tool is doing. Whoever holds this keeps the watcher from writing, and from ending the process.
pub struct Progress {
    activity: Option<&'static str>,
    count: Option<(u32, u32)>,
    is_shown: bool,
}

static PROGRESS: Mutex<Progress> = Mutex::new(Progress { activity: None, count: None, is_shown: false });

fn progress() -> MutexGuard<'static, Progress> {
    PROGRESS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Names the work that starts now.
pub fn begin(activity: &'static str) {
    let mut progress = progress();
    (progress.activity, progress.count) = (Some(activity), None);
}

pub fn count(done: u32, total: u32) {
    progress().count = Some((done, total));
}

/// Clears the line of progress until the next [`begin`].
pub fn pause() -> MutexGuard<'static, Progress> {
    let mut progress = progress();
    progress.activity = None;
    if std::mem::take(&mut progress.is_shown) {
        let _ = write!(std::io::stderr(), "\r\x1b[K");
    }
    progress
}

/// The memory that the process has touched, apart from files that the system can drop and read again.
fn resident() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(status.split_whitespace().skip_while(|word| *word != "RssAnon:").nth(1)?.parse::<usize>().ok()? << 10)
}

impl Limits {
    /// Without `shows_progress`, something else may write to standard error at any time.
    pub fn enforce(&self, shows_progress: bool) {
        let (Self { timeout, max_memory }, start) = (*self, Instant::now());
        let shows_progress = shows_progress && std::io::stderr().is_terminal();
        max_memory.into_iter().for_each(hlo_runtime::memory::set_memory_limit);
        let excess = move || {
            let late = timeout.filter(|&limit| start.elapsed() > limit);
            let large = max_memory.filter(|&limit| resident().is_some_and(|used| used > limit));
            late.map(|limit| format!("--timeout: not done after {} s", limit.as_secs_f64()))
                .or(large.map(|limit| format!("--max-memory: more than {limit} bytes are needed")))
        };
        let watch = move || {
            loop {
                std::thread::sleep(POLL);
                let mut progress = progress();
                if let Some(excess) = excess() {
                    let during = progress.activity.map_or(String::new(), |activity| format!(", while {activity}"));
                    let clear = if progress.is_shown { "\r\x1b[K" } else { "" };
                    let _ = writeln!(std::io::stderr(), "{clear}{}", Error::invalid(excess + &during));
                    hlo_bridge::process::exit_now(super::INVALID);
                }
                if let Some(activity) = progress.activity.filter(|_| shows_progress && start.elapsed() > PATIENCE) {
                    let count = progress.count.map_or(String::new(), |(done, total)| format!(" {done}/{total}"));
                    let _ =
                        write!(std::io::stderr(), "\r{activity}{count}… {:.1} s\x1b[K", start.elapsed().as_secs_f64());
                    progress.is_shown = true;
                    drop(progress);
                    std::thread::sleep(4 * POLL);
                }
            }
        };
        if (shows_progress || timeout.is_some() || max_memory.is_some())
            && std::thread::Builder::new().spawn(watch).is_err()
        {
            super::report("warning: cannot start a thread, so no limit is enforced");
        }
    }
}
