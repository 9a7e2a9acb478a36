//! The table that `--profile` prints.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::{Effort, Executable, ProfileRow};

/// A kernel with fewer operations than this for each byte is bound by memory.
const OPERATIONS_PER_BYTE: u64 = 4;

fn rate(row: &ProfileRow, effort: &Effort) -> String {
    let billions = |each: u64| each as f64 * row.calls as f64 / row.time.as_nanos() as f64;
    match effort {
        _ if effort.bytes == 0 || row.time.is_zero() => "-".into(),
        _ if effort.operations >= OPERATIONS_PER_BYTE * effort.bytes => {
            format!("{:.1} GFLOP/s", billions(effort.operations))
        }
        _ => format!("{:.1} GB/s", billions(effort.bytes)),
    }
}

/// Prints the slowest kernel first.
pub fn report(executable: &Executable) {
    let rows = executable.profile();
    let total = rows.iter().map(|row| row.time.as_secs_f64()).sum::<f64>().max(f64::MIN_POSITIVE);
    super::report(format_args!(
        "{:>6} {:>10} {:>8} {:>14} {:>6}  kernel",
        "share", "total ms", "calls", "rate", "parts"
    ));
    for (row, effort) in rows.iter().zip(executable.efforts()).sorted_by_key(|(row, _)| Reverse(row.time)) {
        let ProfileRow { name, location, calls, time } = row;
        let (share, milliseconds) = (100.0 * time.as_secs_f64() / total, time.as_secs_f64() * 1e3);
        let (rate, parts) = (rate(row, effort), if effort.parts == 0 { "-".into() } else { effort.parts.to_string() });
        let place = location.as_ref().map_or(String::new(), |location| format!(" at {location}"));
        super::report(format_args!("{share:5.1}% {milliseconds:10.3} {calls:8} {rate:>14} {parts:>6}  {name}{place}"));
    }
}
