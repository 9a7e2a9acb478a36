//! Divides the two outer loops of a compiled kernel among threads.

use crate::Threads;

/// The least work that is worth a task.
pub const TASK_CYCLES: usize = 8192;
/// Enough tasks to even out a thread that starts late or runs slowly.
const TASKS_PER_THREAD: usize = 8;

/// The length of each of about `wanted` pieces of a loop, in whole granules.
fn piece(extent: usize, granule: usize, wanted: usize) -> usize {
    extent.div_ceil(granule).div_ceil(wanted) * granule
}

/// The iterations of a nest, as [`super::frame::Parallel`] takes them.
pub(super) struct Space {
    pub first: usize,
    pub first_granule: usize,
    pub second: usize,
    pub second_granule: usize,
    pub block: usize,
    pub cycles: usize,
}

/// Calls `run([top, bottom, left, right], worker)` on boxes that tile the space.
pub(super) fn dispatch(pool: &Threads, space: Space, run: &(impl Fn([usize; 4], usize) + Sync)) {
    let Space { first, first_granule, second, second_granule, block, cycles } = space;
    if first == 0 || second == 0 {
        return;
    }
    let threads = pool.count();
    let wanted =
        if threads == 1 { 1 } else { (cycles / TASK_CYCLES / threads * threads).clamp(1, threads * TASKS_PER_THREAD) };
    let height = piece(first, first_granule, wanted);
    let rows = first.div_ceil(height);
    // The second loop is cut only if the first cannot keep the threads equally busy.
    let is_uneven = wanted > 1 && rows < 4 * threads && !first.is_multiple_of(height * threads);
    let pieces = if is_uneven { wanted.div_ceil(rows).max(2) } else { 1 };
    let width = piece(second, second_granule, second.div_ceil(block).max(pieces));
    let task = |task: usize, worker: usize| {
        let (top, left) = (task % rows * height, task / rows * width);
        run([top, first.min(top + height), left, second.min(left + width)], worker);
    };
    let tasks = rows * second.div_ceil(width);
    if wanted == 1 { (0..tasks).for_each(|at| task(at, 0)) } else { pool.run(tasks, &task) }
}
