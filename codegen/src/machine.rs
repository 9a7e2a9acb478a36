//! What the schedule needs to know of the target.

use hlo_bridge::llvm::Target;
use hlo_runtime::threads::or_all_cores;

use super::cpu::{self, Vectors};

pub const LINE_BYTES: i64 = 64;
const TYPICAL_L1_BYTES: i64 = 32 << 10;
const TYPICAL_L2_BYTES: i64 = 512 << 10;
const TYPICAL_THREADS: i64 = 4;
/// A smaller cache is taken for a false report.
const MIN_CACHE_KIB: i64 = 8;

#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub vectors: Vectors,
    /// The bytes in a core's first two data caches.
    pub l1: i64,
    pub l2: i64,
    pub threads: i64,
}

impl Machine {
    /// This machine, with so many threads, or with all for 0.
    pub fn host(target: &Target, threads: usize) -> Self {
        let typical = Self::typical(target);
        let (l1, l2) = (cache_size(0).unwrap_or(typical.l1), cache_size(2).unwrap_or(typical.l2));
        Self { l1, l2, threads: or_all_cores(threads) as i64, ..typical }
    }

    /// A machine of which only the instructions are known.
    pub fn typical(target: &Target) -> Self {
        Self { vectors: cpu::vectors(target), l1: TYPICAL_L1_BYTES, l2: TYPICAL_L2_BYTES, threads: TYPICAL_THREADS }
    }
}

/// What Linux says of a cache of the first core.
fn cache_size(index: u32) -> Option<i64> {
    let text = std::fs::read_to_string(format!("/sys/devices/system/cpu/cpu0/cache/index{index}/size")).ok()?;
    Some(text.trim().strip_suffix('K')?.parse::<i64>().ok().filter(|&size| size >= MIN_CACHE_KIB)? << 10)
}
