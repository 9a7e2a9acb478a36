//! Divides the two outer loops of a compiled kernel among threads.

use super::frame::Frame;

/// `fn(words, start, end, start, end, scratch)`
type Kernel = unsafe extern "C" fn(*const usize, usize, usize, usize, usize, *mut u8);

pub(super) type Dispatch =
    unsafe extern "C" fn(&Frame<'_>, Kernel, *const usize, usize, usize, usize, usize, usize, usize);

/// The least work that is worth a task.
const TASK_CYCLES: usize = 8192;
/// Enough tasks to even out a thread that starts late or runs slowly.
const TASKS_PER_THREAD: usize = 8;

/// The length of each of about `wanted` pieces of a loop, in whole granules.
fn piece(extent: usize, granule: usize, wanted: usize) -> usize {
    extent.div_ceil(granule).div_ceil(wanted) * granule
}

/// Runs `kernel` over `0..first` and `0..second`, in ranges that start at multiples of their granules. No task takes
/// much more than `block` of the second loop, and all together take about `cycles`.
///
/// # Safety
/// `words` must be the kernel's arguments, and its iterations must be independent.
#[allow(clippy::too_many_arguments, reason = "called from machine code")]
pub(super) unsafe extern "C" fn dispatch(
    frame: &Frame<'_>,
    kernel: Kernel,
    words: *const usize,
    first: usize,
    first_granule: usize,
    second: usize,
    second_granule: usize,
    block: usize,
    cycles: usize,
) {
    if first == 0 || second == 0 {
        return;
    }
    let threads = frame.threads.count();
    let wanted =
        if threads == 1 { 1 } else { (cycles / TASK_CYCLES / threads * threads).clamp(1, threads * TASKS_PER_THREAD) };
    let height = piece(first, first_granule, wanted);
    let rows = first.div_ceil(height);
    // The second loop is cut only if the first cannot keep the threads equally busy.
    let is_uneven = wanted > 1 && rows < 4 * threads && !first.is_multiple_of(height * threads);
    let width = piece(second, second_granule, second.div_ceil(block).max(if is_uneven { threads } else { 1 }));
    let (words, scratch, stride) =
        (words.expose_provenance(), frame.scratch.expose_provenance(), frame.program.plan.scratch_bytes);
    let task = |task: usize, worker: usize| {
        let (top, left) = (task % rows * height, task / rows * width);
        let scratch = (scratch + worker * stride) as *mut u8;
        // SAFETY: the ranges of two tasks do not overlap, and each worker has scratch memory of its own.
        unsafe { kernel(words as *const usize, top, first.min(top + height), left, second.min(left + width), scratch) }
    };
    let tasks = rows * second.div_ceil(width);
    if wanted == 1 { (0..tasks).for_each(|at| task(at, 0)) } else { frame.threads.run(tasks, &task) }
}
