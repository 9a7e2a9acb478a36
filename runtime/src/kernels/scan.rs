//! Inclusive prefix sums, products, maxima and minima.

use bytemuck::Pod;
use pulp::Arch;

use super::lanes::{Interleaved, Lanes};
use super::monoid::{Add, Maximum, Minimum, Monoid, Multiply, Operation};
use super::{Kernel, arity, axis};
use crate::{CustomCall, Element, ElementType, Result, TensorMut, TensorRef, Threads, bail, ensure};

/// The length from which a lone row is worth reading twice in order to share it among threads.
const SPLIT_FROM: usize = 1 << 17;

/// How many strided lanes advance together: few enough for the last step's results to stay in the first cache.
const COLUMNS: usize = 2048;

pub(super) fn scan(call: &CustomCall) -> Result<Kernel> {
    let (axis, reverse, unsigned) = (axis(call)?, call.flag("reverse"), call.flag("unsigned"));
    let run = match Operation::of(call)? {
        Operation::Add => by_element::<Add>,
        Operation::Multiply => by_element::<Multiply>,
        _ if unsigned => bail!("`hlo.scan` does not compare unsigned data"),
        Operation::Maximum => by_element::<Maximum>,
        Operation::Minimum => by_element::<Minimum>,
    };
    Ok(Box::new(move |threads, inputs, outputs| {
        let ([operand], [result]) = arity("hlo.scan", inputs, outputs)?;
        ensure!(operand.shape() == result.shape(), "`hlo.scan` of {} cannot give {}", operand.ty(), result.view().ty());
        run(threads, Lanes::along(operand.shape(), axis)?, reverse, operand, result)
    }))
}

fn by_element<M: Monoid<f32> + Monoid<f64> + Monoid<i32> + Monoid<i64>>(
    threads: &Threads,
    lanes: Lanes,
    reverse: bool,
    operand: TensorRef<'_>,
    result: &mut TensorMut<'_>,
) -> Result<()> {
    let run = match operand.element() {
        ElementType::F32 => typed::<f32, M, 8>,
        ElementType::F64 => typed::<f64, M, 4>,
        ElementType::I32 => typed::<i32, M, 8>,
        ElementType::I64 => typed::<i64, M, 4>,
        other => bail!("`hlo.scan` does not take {other}"),
    };
    if lanes.is_empty() { Ok(()) } else { run(threads, lanes, reverse, operand, result) }
}

/// `N` elements fill 32 bytes.
fn typed<T: Element + Pod, M: Monoid<T>, const N: usize>(
    threads: &Threads,
    lanes: Lanes,
    reverse: bool,
    operand: TensorRef<'_>,
    result: &mut TensorMut<'_>,
) -> Result<()> {
    let (from, to, len) = (operand.as_slice::<T>()?, result.as_mut_slice::<T>()?, lanes.len);
    if lanes.inner > 1 {
        columns::<T, M>(threads, lanes, reverse, from, to);
    } else if len >= SPLIT_FROM && lanes.outer * 2 <= threads.count() {
        for (from, to) in from.chunks(len).zip(to.chunks_mut(len)) {
            split_row::<T, M, N>(threads, reverse, from, to);
        }
    } else {
        let share = threads.share(lanes.outer, len) * len;
        threads.for_each(from.chunks(share).zip(to.chunks_mut(share)), |(from, to)| {
            rows::<T, M, N>(M::IDENTITY, reverse, len, from, to);
        });
    }
    Ok(())
}

/// Strided lanes lie side by side, so each step is a vector operation.
fn columns<T: Element + Pod, M: Monoid<T>>(threads: &Threads, lanes: Lanes, reverse: bool, from: &[T], to: &mut [T]) {
    let to = Interleaved::new(to);
    // Narrow strips waste the prefetcher's work, so there are only as many as threads.
    let share = threads.share(lanes.count(), lanes.len).max(lanes.inner.div_ceil(threads.count()).next_multiple_of(16));
    threads.run(lanes.count().div_ceil(share), &|task, _| {
        Arch::new().dispatch(
            #[inline(always)]
            || {
                for (start, width) in lanes.runs(task * share..lanes.count().min((task + 1) * share), COLUMNS) {
                    let at = |step| start + lanes.inner * if reverse { lanes.len - 1 - step } else { step };
                    // SAFETY: these lanes belong to this task, and each step has elements of its own.
                    let part = |step| unsafe { to.part(at(step), width) };
                    let mut last = part(0);
                    last.iter_mut()
                        .zip(&from[at(0)..])
                        .for_each(|(first, &value)| *first = M::apply(M::IDENTITY, value));
                    for step in 1..lanes.len {
                        let next = part(step);
                        for ((next, &last), &value) in next.iter_mut().zip(&*last).zip(&from[at(step)..][..width]) {
                            *next = M::apply(last, value);
                        }
                        last = next;
                    }
                }
            },
        );
    });
}

/// Reduces pieces of the row, and then scans each from the total of those before it.
fn split_row<T: Element + Pod, M: Monoid<T>, const N: usize>(
    threads: &Threads,
    reverse: bool,
    from: &[T],
    to: &mut [T],
) {
    let share = threads.share(from.len(), 1);
    let mut carries = vec![M::IDENTITY; from.len().div_ceil(share)];
    threads.for_each(from.chunks(share).zip(&mut carries), |(piece, total)| {
        let (mut totals, (whole, rest)) = ([M::IDENTITY; 32], piece.as_chunks::<32>());
        Arch::new().dispatch(
            #[inline(always)]
            || {
                for values in whole {
                    totals.iter_mut().zip(values).for_each(|(total, &value)| *total = M::apply(*total, value));
                }
            },
        );
        *total = totals.iter().chain(rest).copied().fold(M::IDENTITY, M::apply);
    });
    let exclusive = |before: T, total: &mut T| M::apply(before, std::mem::replace(total, before));
    match reverse {
        false => carries.iter_mut().fold(M::IDENTITY, exclusive),
        true => carries.iter_mut().rfold(M::IDENTITY, exclusive),
    };
    threads.for_each(from.chunks(share).zip(to.chunks_mut(share)).zip(carries), |((from, to), carry)| {
        rows::<T, M, N>(carry, reverse, from.len(), from, to);
    });
}

/// Scans each contiguous row of `len` elements, starting from `carry`.
fn rows<T: Pod, M: Monoid<T>, const N: usize>(carry: T, reverse: bool, len: usize, from: &[T], to: &mut [T]) {
    let rows = from.chunks_exact(len).zip(to.chunks_exact_mut(len));
    #[cfg(target_arch = "x86_64")]
    if len >= N && is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2.
        return rows.for_each(|(from, to)| unsafe { avx2::row::<T, M, N>(carry, reverse, from, to) });
    }
    rows.for_each(|(from, to)| row::<T, M>(carry, reverse, from, to));
}

#[inline(always)]
fn row<T: Pod, M: Monoid<T>>(mut total: T, reverse: bool, from: &[T], to: &mut [T]) {
    let step = |(&value, result): (&T, &mut T)| {
        total = M::apply(total, value);
        *result = total;
    };
    if reverse { from.iter().zip(to).rev().for_each(step) } else { from.iter().zip(to).for_each(step) }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use bytemuck::{Pod, bytes_of, cast_slice, pod_read_unaligned};

    use super::Monoid;

    #[inline(always)]
    fn vector<T: Pod, const N: usize>(values: [T; N]) -> __m256i {
        pod_read_unaligned(cast_slice(&values))
    }

    #[inline(always)]
    fn values<T: Pod, const N: usize>(vector: __m256i) -> [T; N] {
        let values = cast_slice::<u8, T>(bytes_of(&vector));
        std::array::from_fn(|lane| values[lane])
    }

    /// Hides where a vector came from, or the compiler traces its lanes through the shuffles and computes them singly.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn opaque(mut vector: __m256i) -> __m256i {
        // SAFETY: there is no instruction.
        unsafe { std::arch::asm!("/* {0} */", inout(ymm_reg) vector, options(pure, nomem, nostack, preserves_flags)) };
        vector
    }

    /// Scans each vector in log N steps, so that only one operation a vector waits for the one before.
    #[target_feature(enable = "avx2")]
    pub fn row<T: Pod, M: Monoid<T>, const N: usize>(carry: T, reverse: bool, from: &[T], to: &mut [T]) {
        let apply = |a: __m256i, b: __m256i| -> __m256i {
            let (mut a, b): ([T; N], [T; N]) = (values(opaque(a)), values(opaque(b)));
            (0..N).for_each(|lane| a[lane] = M::apply(a[lane], b[lane]));
            opaque(vector(a))
        };
        let identity: __m256i = vector([M::IDENTITY; N]);
        let last_of_each_half =
            |x| if N == 8 { _mm256_shuffle_epi32::<0xFF>(x) } else { _mm256_shuffle_epi32::<0xEE>(x) };
        let mut carry: __m256i = vector([carry; N]);
        let mut step = |mut x: __m256i| {
            if N == 8 {
                x = apply(x, _mm256_alignr_epi8::<12>(x, identity));
            }
            x = apply(x, _mm256_alignr_epi8::<8>(x, identity));
            let halves = last_of_each_half(x);
            x = apply(carry, apply(x, _mm256_permute2x128_si256::<0x02>(halves, identity)));
            carry = apply(carry, apply(halves, _mm256_permute2x128_si256::<0x01>(halves, halves)));
            x
        };
        let (rest, rest_to) = if reverse {
            let backwards = vector::<i32, 8>(if N == 8 { [7, 6, 5, 4, 3, 2, 1, 0] } else { [6, 7, 4, 5, 2, 3, 0, 1] });
            let mirror = |x| _mm256_permutevar8x32_epi32(x, backwards);
            let ((rest, whole), (rest_to, whole_to)) = (from.as_rchunks::<N>(), to.as_rchunks_mut::<N>());
            whole
                .iter()
                .zip(whole_to)
                .rev()
                .for_each(|(&x, result)| *result = values(opaque(mirror(step(mirror(opaque(vector(x))))))));
            (rest, rest_to)
        } else {
            let ((whole, rest), (whole_to, rest_to)) = (from.as_chunks::<N>(), to.as_chunks_mut::<N>());
            whole.iter().zip(whole_to).for_each(|(&x, result)| *result = values(step(vector(x))));
            (rest, rest_to)
        };
        super::row::<T, M>(values::<T, N>(carry)[0], reverse, rest, rest_to);
    }
}
