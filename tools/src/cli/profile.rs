//! What `--profile` prints, and the trace of `--profile-trace`.

use std::cmp::Reverse;
use std::time::Duration;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::{Effort, Executable, ProfileRow};

/// The most groups that are listed.
const GROUPS: usize = 20;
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

/// Prints the total, the costliest scopes, and then the kernels. One that several layers share is one row.
pub fn report(executable: &Executable, calls: usize) {
    let rows = executable.profile().into_iter().zip(executable.efforts()).collect_vec();
    let total: Duration = rows.iter().map(|(row, _)| row.time).sum();
    let cost = |time: Duration| {
        let share = 100.0 * time.as_secs_f64() / total.as_secs_f64().max(f64::MIN_POSITIVE);
        format!("{share:5.1}% {:10.3}", time.as_secs_f64() * 1e3)
    };
    let milliseconds = total.as_secs_f64() * 1e3;
    let each = milliseconds / calls.max(1) as f64;
    super::report(format_args!("total: {milliseconds:.3} ms in {} kernels, {each:.3} ms for each call", rows.len()));

    let group = |(row, effort): &(ProfileRow, &Effort)| match effort.scope.is_empty() {
        true => row.location.clone().unwrap_or_else(|| "(no scope)".into()),
        false => effort.scope.clone(),
    };
    let groups = rows.iter().map(|row| (group(row), row.0.time)).into_group_map();
    let groups = groups.into_iter().map(|(name, times)| (Reverse(times.iter().sum()), name, times.len()));
    super::report(format_args!("{:>6} {:>10} {:>8}  scope", "share", "total ms", "kernels"));
    for (time, name, count) in groups.sorted().take(GROUPS) {
        super::report(format_args!("{} {count:8}  {name}", cost(time.0)));
    }

    let merge = |(mut all, effort): (ProfileRow, _), _: &_, (row, _): (ProfileRow, _)| {
        (all.calls, all.time) = (all.calls + row.calls, all.time + row.time);
        (all, effort)
    };
    // Only a generated kernel shows its loops, and its name tells it from all others.
    let key = |(row, effort): &(ProfileRow, &Effort)| {
        (row.name.clone(), row.location.clone().filter(|_| !row.name.ends_with(']')), effort.bytes)
    };
    let kernels = rows.into_iter().into_grouping_map_by(key).reduce(merge);
    super::report(format_args!(
        "{:>6} {:>10} {:>8} {:>14} {:>6}  kernel",
        "share", "total ms", "calls", "rate", "parts"
    ));
    for (_, (row, effort)) in kernels.into_iter().sorted_by_key(|(key, (row, _))| (Reverse(row.time), key.clone())) {
        let (rate, parts) = (rate(&row, effort), if effort.parts == 0 { "-".into() } else { effort.parts.to_string() });
        let place = row.location.map_or(String::new(), |location| format!(" at {location}"));
        super::report(format_args!("{} {:8} {rate:>14} {parts:>6}  {}{place}", cost(row.time), row.calls, row.name));
    }
}

/// An average call in the Trace Event Format: the kernels in the order of the code, inside their scopes.
pub fn trace(executable: &Executable, calls: usize) -> Value {
    let (mut events, mut open, mut now) = (vec![], vec![], 0.0);
    let event = |phase: &str, name: &str, now: f64, details: Value| json!({"ph": phase, "name": name, "ts": now, "pid": 1, "tid": 1, "args": details});
    for (row, effort) in executable.profile().iter().zip(executable.efforts()).filter(|(row, _)| row.calls > 0) {
        let scopes = effort.scope.split_terminator('/').collect_vec();
        let shared = open.iter().zip(&scopes).take_while(|(a, b)| a == b).count();
        events.extend(open.drain(shared..).rev().map(|name| event("E", name, now, json!({}))));
        events.extend(scopes[shared..].iter().map(|name| event("B", name, now, json!({}))));
        open = scopes;
        let details = json!({"location": row.location, "calls": row.calls, "rate": rate(row, effort)});
        events.push(event("B", &row.name, now, details));
        now += row.time.as_secs_f64() * 1e6 / calls.max(1) as f64;
        events.push(event("E", &row.name, now, json!({})));
    }
    events.extend(open.into_iter().rev().map(|name| event("E", name, now, json!({}))));
    json!({"traceEvents": events})
}
