//! Loops over vectors, and the splitting of matrix work among threads.

use faer::MatMut;
use hlo_runtime::Threads;

use crate::scalar::{Real, Scalar};

/// The least work worth a thread of its own.
const STRIP_FLOPS: usize = 1 << 19;

/// Compiles a block, and whatever is always inlined in it, for the host's widest vectors.
macro_rules! vectorized {
    ($body:block) => {
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use vectorized;

/// `y -= factor · x`
#[inline(always)]
pub fn subtract_scaled<T: Scalar>(y: &mut [T], factor: T, x: &[T]) {
    let len = y.len();
    let ((y_whole, y_rest), (x_whole, x_rest)) = (y.as_chunks_mut::<8>(), x[..len].as_chunks::<8>());
    for (y, x) in y_whole.iter_mut().zip(x_whole) {
        let mut result = *y;
        for lane in 0..8 {
            result[lane] -= factor * x[lane];
        }
        *y = result;
    }
    for (y, &x) in y_rest.iter_mut().zip(x_rest) {
        *y -= factor * x;
    }
}

/// `xᴴ · y`
#[inline(always)]
pub fn dot<T: Scalar>(x: &[T], y: &[T]) -> T {
    let ((x_whole, x_rest), (y_whole, y_rest)) = (x.as_chunks::<16>(), y[..x.len()].as_chunks::<16>());
    let mut total = T::ZERO;
    if !x_whole.is_empty() {
        let mut sums = [T::ZERO; 16];
        for (x, y) in x_whole.iter().zip(y_whole) {
            for lane in 0..16 {
                sums[lane] += x[lane].conj() * y[lane];
            }
        }
        // Kept in memory: the compiler would otherwise shape the loop above after this sum, in narrow vectors.
        total = std::hint::black_box(&sums).as_chunks::<4>().0.iter().map(|s| (s[0] + s[1]) + (s[2] + s[3])).sum();
    }
    for (&x, &y) in x_rest.iter().zip(y_rest) {
        total += x.conj() * y;
    }
    total
}

/// The Euclidean norm, without overflow or underflow on the way.
#[inline(always)]
pub fn norm<T: Scalar>(x: &[T]) -> T::Real {
    let squares = dot(x, x).re();
    if squares > T::Real::TINY / T::Real::EPSILON && squares.is_finite() {
        return squares.sqrt();
    }
    x.iter().fold(T::Real::ZERO, |norm, value| norm.hypot(value.abs()))
}

/// `x /= divisor`
#[inline(always)]
pub fn divide<T: Scalar>(x: &mut [T], divisor: T) {
    if divisor.abs1() >= T::Real::TINY {
        let factor = T::ONE.over(divisor);
        for value in x {
            *value *= factor;
        }
    } else {
        x.iter_mut().for_each(|value| *value = value.over(divisor));
    }
}

/// The position of the first of the largest sizes.
#[inline(always)]
pub fn largest<R: Real>(sizes: impl Iterator<Item = R>) -> usize {
    let (mut best, mut most) = (0, -R::ONE);
    for (position, size) in sizes.enumerate() {
        (best, most) = if size > most { (position, size) } else { (best, most) };
    }
    best
}

/// Hands `body` strips of at most `width` columns, each with the number of its first.
pub fn strips<T: Scalar>(
    threads: &Threads,
    a: MatMut<'_, T>,
    width: usize,
    body: &(dyn Fn(usize, MatMut<'_, T>) + Sync),
) {
    let (columns, mut rest) = (a.ncols(), Some(a));
    let strips = (0..columns).step_by(width.max(1)).map(|first| {
        let strip;
        (strip, rest) = rest.take().map(|rest| rest.split_at_col_mut(width.min(columns - first))).unzip();
        (first, strip)
    });
    threads.for_each(strips, |(first, strip)| strip.into_iter().for_each(|strip| body(first, strip)));
}

/// Shares columns that each cost `flops` among the threads, in one strip each.
pub fn by_columns<T: Scalar>(threads: &Threads, a: MatMut<'_, T>, flops: usize, body: &(dyn Fn(MatMut<'_, T>) + Sync)) {
    match (a.ncols() * flops / STRIP_FLOPS).min(threads.count()) {
        ..=1 => body(a),
        count => {
            let width = a.ncols().div_ceil(count).next_multiple_of(4);
            strips(threads, a, width, &|_, strip| body(strip));
        }
    }
}
