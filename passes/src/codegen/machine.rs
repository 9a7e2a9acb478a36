//! What the schedule needs to know of the target.

use hlo_bridge::llvm::Target;

#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub vector_bytes: i64,
    pub registers: i64,
    /// The sizes of a core's first two data caches.
    pub l1: i64,
    pub l2: i64,
    pub threads: i64,
}

impl Machine {
    pub fn new(target: &Target, threads: usize) -> Self {
        let (vector_bytes, registers) = if target.has("avx512f") {
            (64, 32)
        } else if target.has("avx") {
            (32, 16)
        } else {
            (16, if target.triple.starts_with("x86") { 16 } else { 32 })
        };
        let (l1, l2) = (cache_size(0).unwrap_or(32 << 10), cache_size(2).unwrap_or(512 << 10));
        Self { vector_bytes, registers, l1, l2, threads: threads as i64 }
    }
}

/// What Linux says of a cache of the first core.
fn cache_size(index: u32) -> Option<i64> {
    let text = std::fs::read_to_string(format!("/sys/devices/system/cpu/cpu0/cache/index{index}/size")).ok()?;
    Some(text.trim().strip_suffix('K')?.parse::<i64>().ok().filter(|&size| size >= 8)? << 10)
}
