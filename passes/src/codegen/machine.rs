//! What the schedule needs to know of the target.

use hlo_bridge::llvm::Target;
use hlo_runtime::Threads;

#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub vector_bytes: i64,
    pub registers: i64,
    /// The sizes of a core's first two data caches.
    pub l1: i64,
    pub l2: i64,
    pub threads: i64,
    pub fuses_multiply_add: bool,
}

impl Machine {
    /// This machine, with so many threads, or with all for 0.
    pub fn host(target: &Target, threads: usize) -> Self {
        let typical = Self::typical(target);
        let (l1, l2) = (cache_size(0).unwrap_or(typical.l1), cache_size(2).unwrap_or(typical.l2));
        Self { l1, l2, threads: Threads::new(threads).count() as i64, ..typical }
    }

    /// A machine of which only the instructions are known.
    pub fn typical(target: &Target) -> Self {
        let is_x86 = target.triple.starts_with("x86");
        let (vector_bytes, registers) = if target.has("avx512f") {
            (64, 32)
        } else if target.has("avx") {
            (32, 16)
        } else {
            (16, if is_x86 { 16 } else { 32 })
        };
        let fuses_multiply_add = !is_x86 || target.has("fma");
        Self { vector_bytes, registers, l1: 32 << 10, l2: 512 << 10, threads: 4, fuses_multiply_add }
    }
}

/// What Linux says of a cache of the first core.
fn cache_size(index: u32) -> Option<i64> {
    let text = std::fs::read_to_string(format!("/sys/devices/system/cpu/cpu0/cache/index{index}/size")).ok()?;
    Some(text.trim().strip_suffix('K')?.parse::<i64>().ok().filter(|&size| size >= 8)? << 10)
}
