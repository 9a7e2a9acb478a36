//! Loops over vectors, and the splitting of matrix work among threads.

use std::cmp::Ordering;

use faer::{Accum, Conj, MatMut, MatRef};
use hlo_runtime::Threads;

use crate::scalar::{Factor, Real, Scalar};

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
    let x = &x[..y.len()];
    // The last vector overlaps the one before, so it is computed first.
    let (Some(&last), Some(x_last)) = (y.last_chunk(), x.last_chunk()) else {
        return y.iter_mut().zip(x).for_each(|(y, &x)| *y -= factor * x);
    };
    let last = scaled_off(last, factor, x_last);
    for (y, x) in y.as_chunks_mut().0.iter_mut().zip(x.as_chunks().0) {
        *y = scaled_off(*y, factor, x);
    }
    y.last_chunk_mut().into_iter().for_each(|end| *end = last);
}

#[inline(always)]
fn scaled_off<T: Scalar>(mut y: [T; 8], factor: T, x: &[T; 8]) -> [T; 8] {
    for lane in 0..8 {
        y[lane] -= factor * x[lane];
    }
    y
}

/// `xᴴ · y`
#[inline(always)]
pub fn dot<T: Scalar>(x: &[T], y: &[T]) -> T {
    let y = &y[..x.len()];
    match x.len() {
        ..8 => x.iter().zip(y).fold(T::ZERO, |total, (&x, &y)| total + x.conj() * y),
        8..32 => dot_in_lanes::<T, 8>(x, y),
        _ => dot_in_lanes::<T, 16>(x, y),
    }
}

#[inline(always)]
fn dot_in_lanes<T: Scalar, const N: usize>(x: &[T], y: &[T]) -> T {
    let ((x_whole, x_rest), y_whole) = (x.as_chunks::<N>(), y.as_chunks::<N>().0);
    let (mut sums, covered) = ([T::ZERO; N], (N - x_rest.len()) as u32);
    if let Some((x, y)) = x.last_chunk::<N>().zip(y.last_chunk::<N>()) {
        for lane in 0..N {
            sums[lane] = std::hint::select_unpredictable(lane as u32 >= covered, x[lane].conj() * y[lane], T::ZERO);
        }
    }
    for (x, y) in x_whole.iter().zip(y_whole) {
        for lane in 0..N {
            sums[lane] += x[lane].conj() * y[lane];
        }
    }
    // Kept in memory: the compiler would otherwise shape the loop above after this sum, in narrow vectors.
    let (first, rest) = std::hint::black_box(&sums).as_chunks::<4>().0.split_at(1);
    let s = rest.iter().fold(first[0], |s, more| std::array::from_fn(|lane| s[lane] + more[lane]));
    (s[0] + s[2]) + (s[1] + s[3])
}

/// The Euclidean norm, without overflow or underflow on the way.
#[inline(always)]
pub fn norm<T: Scalar>(x: &[T]) -> T::Real {
    let squares = dot(x, x).re();
    if squares > T::Real::TINY / T::Real::EPSILON && squares.is_finite() {
        return squares.sqrt();
    }
    let scale = T::Real::ONE / largest_binade(x);
    let squares: f64 = x.iter().map(|value| value.scale(scale).abs_squared().widen()).sum();
    T::Real::of(squares.sqrt()) / scale
}

/// A power of two near the largest element, of which the reciprocal is a normal number too.
pub fn largest_binade<T: Scalar>(x: &[T]) -> T::Real {
    x.iter().fold(T::Real::TINY, |most, value| most.max(value.abs1())).min(T::Real::ONE / T::Real::TINY).binade()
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

/// The position of the first NaN, so that no pivot search hides one, or else of the first of the largest sizes.
#[inline(always)]
pub fn largest<R: Real>(sizes: impl Iterator<Item = R>) -> usize {
    let (mut best, mut most) = (0, -R::ONE);
    for (position, size) in sizes.enumerate() {
        match size.partial_cmp(&most) {
            Some(Ordering::Greater) => (best, most) = (position, size),
            Some(_) => {}
            None => return position,
        }
    }
    best
}

/// `b = a⁻¹ · b` for a lower triangular `a`. Around a diagonal element that is zero or extreme, it truly divides.
pub fn solve_lower<T: Scalar>((a, conjugate): Factor<'_, T>, unit_diagonal: bool, b: MatMut<'_, T>) {
    if unit_diagonal || has_safe_ratios(a) {
        T::solve_by_reciprocals((a, conjugate), unit_diagonal, b);
    } else if a.nrows() == 1 {
        let divisor = if conjugate == Conj::Yes { a[(0, 0)].conj() } else { a[(0, 0)] };
        b.row_mut(0).iter_mut().for_each(|value| *value = value.over(divisor));
    } else {
        let half = a.nrows() / 2;
        let ((head, _, panel, tail), (mut top, mut bottom)) = (a.split_at(half, half), b.split_at_row_mut(half));
        solve_lower((head, conjugate), false, top.as_mut());
        T::multiply(bottom.as_mut(), Accum::Add, -T::ONE, (panel, conjugate), (top.as_ref(), Conj::No));
        solve_lower((tail, conjugate), false, bottom);
    }
}

/// faer multiplies the three elements before each diagonal one by its reciprocal, which must stay in range.
fn has_safe_ratios<T: Scalar>(a: MatRef<'_, T>) -> bool {
    let safe = T::Real::TINY.sqrt()..T::Real::ONE / T::Real::TINY.sqrt();
    let is_safe = |i, j| safe.contains(&a[(i, j)].abs1()) || (i != j && a[(i, j)] == T::ZERO);
    (0..a.nrows()).all(|i| (i.saturating_sub(3)..i + 1).all(|j| is_safe(i, j)))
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
