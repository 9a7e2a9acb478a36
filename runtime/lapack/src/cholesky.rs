//! `A = L · Lᴴ`.

use faer::{Accum, Conj};
use hlo_runtime::{Result, Threads};

use crate::batch::{Call, INFO};
use crate::blas::{by_columns, strips, subtract_scaled, vectorized};
use crate::matrix::Matrix;
use crate::scalar::Scalar;

/// The largest block that is factored column by column.
const LEAF: usize = 32;

/// The width of the strips in which a triangle is updated, each as a full rectangle.
const STRIP: usize = 48;

/// The other triangle keeps its values, and `info` is the order of the first minor that is not positive.
pub fn potrf<T: Scalar>(call: Call<'_, '_>) -> Result<()> {
    let ([n], lower) = (call.dims(0)?, call.letter("uplo", "LU")? == 'L');
    let matrix = (T::TYPE, &[n, n][..]);
    call.run(&[matrix], &[matrix, INFO], n.saturating_pow(3) / 3, &|threads, mut items| {
        let mut work = Matrix::<T>::zeros(n, n);
        while items.advance() {
            let (a, result) = (items.input(0), items.output(0));
            result.copy_from_slice(a);
            items.report(1, factor_triangle(threads, &mut work, lower, a, result).err().unwrap_or(0));
        }
    })
}

/// The other triangle is zero, and a matrix that is not positive definite gives NaN.
pub fn cholesky<T: Scalar>(call: Call<'_, '_>) -> Result<()> {
    let ([n], lower) = (call.dims(0)?, call.spec.flag("lower"));
    let matrix = (T::TYPE, &[n, n][..]);
    call.run(&[matrix], &[matrix], n.saturating_pow(3) / 3, &|threads, mut items| {
        let mut work = Matrix::<T>::zeros(n, n);
        while items.advance() {
            let result = items.output(0);
            result.fill(T::ZERO);
            if factor_triangle(threads, &mut work, lower, items.input(0), result).is_err() {
                (0..n).for_each(|i| result[i * n..][if lower { 0..i + 1 } else { i..n }].fill(T::NAN));
            }
        }
    })
}

/// The upper triangle is handled as the lower one of the transpose: `Aᵀ = L · Lᴴ` gives `U = Lᵀ`.
fn factor_triangle<T: Scalar>(
    threads: &Threads,
    work: &mut Matrix<T>,
    lower: bool,
    a: &[T],
    result: &mut [T],
) -> Result<(), usize> {
    let n = work.rows;
    if lower {
        work.fill_band(0, |i, j| a[i * n + j]);
    } else {
        (0..n).for_each(|j| work.column_mut(j)[j..].copy_from_slice(&a[j * n..][j..n]));
    }
    let outcome = factor(threads, work, 0, n);
    if lower {
        work.store_band(0, result);
    } else {
        (0..n).for_each(|j| result[j * n..][j..n].copy_from_slice(&work.column(j)[j..]));
    }
    outcome
}

/// Factors the diagonal block `start..end`, and may scribble above its diagonal.
fn factor<T: Scalar>(threads: &Threads, a: &mut Matrix<T>, start: usize, end: usize) -> Result<(), usize> {
    let n = end - start;
    if n <= LEAF {
        return vectorized!({ factor_leaf(a, start, end) });
    }
    let half = (n / 2).next_multiple_of(16);
    factor(threads, a, start, start + half)?;
    let (head, _, mut panel, tail) = a.view_mut().submatrix_mut(start, start, n, n).split_at_mut(half, half);
    by_columns(threads, panel.as_mut().transpose_mut(), half * half, &|rows| {
        T::solve_lower((head.as_ref(), Conj::Yes), false, rows);
    });
    strips(threads, tail, STRIP, &|first, strip| {
        let (width, below) = (strip.ncols(), panel.as_ref().get(first.., ..));
        let across = (below.subrows(0, width).transpose(), Conj::Yes);
        T::multiply(strip.get_mut(first.., ..), Accum::Add, -T::ONE, (below, Conj::No), across);
    });
    factor(threads, a, start + half, end)
}

#[inline(always)]
fn factor_leaf<T: Scalar>(a: &mut Matrix<T>, start: usize, end: usize) -> Result<(), usize> {
    for k in start..end {
        let pivot = a[(k, k)].re();
        let true = pivot > T::Real::ZERO else { return Err(k + 1) };
        let factor = T::Real::ONE / pivot.sqrt();
        a[(k, k)] = T::real(pivot.sqrt());
        for value in &mut a.column_mut(k)[k + 1..end] {
            *value = value.scale(factor);
        }
        for j in k + 1..end {
            // Starting above the diagonal makes the loop whole vectors.
            let from = end.checked_sub((end - j).next_multiple_of(8)).filter(|&from| from >= start).unwrap_or(j);
            let (done, column) = a.pair_mut(k, j);
            subtract_scaled(&mut column[from..end], done[j].conj(), &done[from..]);
        }
    }
    Ok(())
}
