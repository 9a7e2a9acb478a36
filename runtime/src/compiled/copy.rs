//! Copies and fills, which would cost more to compile than they cost to run.

use std::ops::Range;

use super::Hole;
use crate::{TensorMut, TensorRef, Threads};

/// A gap shorter than this many bytes is cheaper to write than to skip.
const SHORT_GAP: usize = 256;

pub(super) fn copy(from: TensorRef<'_>, to: &mut TensorMut<'_>, hole: Option<&Hole>, threads: &Threads) {
    let (shape, element, source) = (to.shape(), to.element().bytes(), from.bytes());
    let target = to.bytes_mut();
    let is_fill = source.len() != target.len();
    let pattern: [u8; 64] =
        std::array::from_fn(|at| if is_fill && !source.is_empty() { source[at & (element - 1)] } else { 0 });
    let is_one_byte = pattern == [pattern[0]; 64];
    let write = |start: usize, target: &mut [u8]| match is_fill {
        true if is_one_byte => target.fill(pattern[0]),
        true => fill(&pattern, target),
        false => target.copy_from_slice(&source[start..][..target.len()]),
    };
    if let Some(hole) = hole.filter(|hole| is_worth_skipping(hole, shape, element)) {
        return around(hole, shape, 0..target.len(), &mut |range| write(range.start, &mut target[range]));
    }
    let share = threads.share(target.len().div_ceil(64), 4) * 64;
    threads.for_each(target.chunks_mut(share).enumerate(), |(at, chunk)| write(at * share, chunk));
}

fn fill(pattern: &[u8; 64], target: &mut [u8]) {
    let (lines, rest) = target.as_chunks_mut();
    lines.fill(*pattern);
    rest.copy_from_slice(&pattern[..rest.len()]);
}

fn is_worth_skipping(hole: &Hole, shape: &[usize], element: usize) -> bool {
    let whole = shape.iter().zip(&hole.sizes).rev().take_while(|(size, part)| size == part).count();
    let run: usize = hole.sizes.iter().rev().take(whole + 1).product();
    run * element >= SHORT_GAP && 2 * hole.sizes.iter().product::<usize>() >= shape.iter().product()
}

/// Visits the ranges of bytes that lie outside the hole, in the trailing dimensions `shape` that occupy `bytes`.
fn around(hole: &Hole, shape: &[usize], bytes: Range<usize>, visit: &mut impl FnMut(Range<usize>)) {
    let axis = hole.sizes.len() - shape.len();
    if hole.sizes[axis..] == *shape {
        return;
    }
    let stride = bytes.len() / shape[0];
    let (start, end) =
        (bytes.start + hole.offsets[axis] * stride, bytes.start + (hole.offsets[axis] + hole.sizes[axis]) * stride);
    visit(bytes.start..start);
    if hole.sizes[axis + 1..] != shape[1..] {
        (start..end).step_by(stride).for_each(|row| around(hole, &shape[1..], row..row + stride, visit));
    }
    visit(end..bytes.end);
}
