//! The Hessenberg form, the Schur form and the eigenvectors of a general matrix.

use std::ops::Range;

use hlo_runtime::{Element, Result, Threads, bail};

use crate::batch::{Call, INFO, Items};
use crate::blas::{divide, largest, norm, subtract_scaled, vectorized};
use crate::householder::{Reflectors, eliminate};
use crate::matrix::Matrix;
use crate::scalar::{Real, Scalar};
use crate::schur::Schur;

/// Reduces the rows and columns `low..=high`, counted from 1.
pub fn gehrd<T: Scalar>(call: Call<'_, '_>) -> Result<()> {
    let [n] = call.dims(0)?;
    let (low, high) = (call.spec.integer("low").unwrap_or(1), call.spec.integer("high").unwrap_or(n as i64));
    if low < 1 || high < low.min(n as i64) || high > n as i64 {
        bail!("`{}` cannot reduce rows {low} to {high} of {n}", call.spec.target);
    }
    let results = [(T::TYPE, &[n, n][..]), (T::TYPE, &[n.saturating_sub(1)]), INFO];
    call.run(&results[..1], &results, (2 * n).saturating_pow(3), &|_, mut items| {
        let mut a = Matrix::<T>::zeros(n, n);
        while items.advance() {
            a.load(items.input(0));
            to_hessenberg(&mut a, low as usize - 1..high as usize, items.output(1));
            a.store(items.output(0));
            items.report(2, 0);
        }
    })
}

/// Gives the Schur form, its vectors, the eigenvalues, and the number of them that were sorted first, which is 0.
pub fn gees<T: Scalar>(call: Call<'_, '_>) -> Result<()> {
    let ([n], wanted, _) = (call.dims(0)?, call.letter("mode", "NV")? == 'V', call.letter("sort", "N")?);
    let (matrix, values, parts) = ((T::TYPE, &[n, n][..]), (T::TYPE, &[n][..]), value_parts::<T>());
    let results = [&[matrix; 2], &[values; 2][..parts], &[INFO; 2]].concat();
    call.run(&[matrix], &results, (4 * n).saturating_pow(3), &|threads, mut items| {
        let mut problem = Problem::<T>::new(n, wanted);
        while items.advance() {
            let scale = problem.solve(threads, items.input(0), false);
            problem.store_values(&mut items, 2, scale);
            problem.schur.h.map(|value| value.scale(scale.unwrap_or(Scalar::NAN)));
            problem.schur.h.store(items.output(0));
            let vectors = items.output(1);
            vectors.fill(T::ZERO);
            for (i, row) in problem.order.iter().enumerate().take(problem.schur.z.rows) {
                (0..n).for_each(|j| vectors[row * n + j] = problem.schur.z[(i, j)]);
            }
            items.report(2 + parts, 0);
            items.report(3 + parts, scale.is_none().into());
        }
    })
}

/// Gives the eigenvalues, and the left and right eigenvectors as complex columns of norm 1.
pub fn geev<T: Scalar>(call: Call<'_, '_>) -> Result<()> {
    let ([n], parts) = (call.dims(0)?, value_parts::<T>());
    let wanted = [call.letter("compute_left", "NV")? == 'V', call.letter("compute_right", "NV")? == 'V'];
    let (values, vectors) = ((T::TYPE, &[n][..]), (T::Complex::TYPE, &[n, n][..]));
    let results = [&[values; 2][..parts], &[vectors, vectors, INFO]].concat();
    call.run(&[(T::TYPE, &[n, n])], &results, (4 * n).saturating_pow(3), &|threads, mut items| {
        let mut problem = Problem::<T>::new(n, wanted.contains(&true));
        while items.advance() {
            let scale = problem.solve(threads, items.input(0), true);
            problem.store_values(&mut items, 0, scale);
            let triangular = (scale.is_some() && wanted.contains(&true)).then(|| triangular(&problem.schur));
            for (side, wanted) in wanted.into_iter().enumerate() {
                let result = items.output(parts + side);
                match &triangular {
                    Some(triangular) if wanted => problem.store_vectors(triangular, side == 0, result),
                    _ => result.fill(if wanted { Scalar::NAN } else { Scalar::ZERO }),
                }
            }
            items.report(parts + 2, scale.is_none().into());
        }
    })
}

/// A real routine gives the real and imaginary parts of eigenvalues as two results.
fn value_parts<T: Scalar>() -> usize {
    if T::TYPE.is_complex() { 1 } else { 2 }
}

fn to_hessenberg<T: Scalar>(a: &mut Matrix<T>, active: Range<usize>, taus: &mut [T]) {
    let mut product = vec![T::ZERO; active.end];
    taus.fill(T::ZERO);
    vectorized!({
        for next in active.start + 1..active.end {
            let (k, n) = (next - 1, a.columns);
            taus[k] = eliminate(a, k, next..active.end, n);
            // A -= τ · (A · v) · vᴴ
            product.copy_from_slice(&a.column(next)[..active.end]);
            for j in next + 1..active.end {
                subtract_scaled(&mut product, -a[(j, k)], a.column(j));
            }
            for j in next..active.end {
                let factor = if j == next { taus[k] } else { taus[k] * a[(j, k)].conj() };
                subtract_scaled(&mut a.column_mut(j)[..active.end], factor, &product);
            }
        }
    });
}

/// The Schur form of `B`, where `B[i][j] = A[order[i]][order[j]] · weights[j] / weights[i]`, up to a scale.
struct Problem<T: Scalar> {
    schur: Schur<T>,
    order: Vec<usize>,
    weights: Vec<T::Real>,
    taus: Vec<T>,
}

impl<T: Scalar> Problem<T> {
    fn new(n: usize, vectors: bool) -> Self {
        let schur =
            Schur { h: Matrix::zeros(n, n), z: Matrix::zeros(if vectors { n } else { 0 }, n), is_partial: false };
        Self { schur, order: vec![0; n], weights: vec![Scalar::ONE; n], taus: vec![T::ZERO; n.saturating_sub(1)] }
    }

    /// Returns the scale, or `None` if `a` is not finite or the iteration does not converge.
    fn solve(&mut self, threads: &Threads, a: &[T], balanced: bool) -> Option<T::Real> {
        self.schur.h.load(a);
        let mut scale = self.schur.h.normalize()?;
        let active = self.isolate();
        if balanced {
            self.balance(active.clone());
            scale *= self.schur.h.normalize()?;
        }
        let Schur { h, z, is_partial } = &mut self.schur;
        // Whoever wants the Schur form itself does not balance.
        *is_partial = balanced && z.rows == 0;
        to_hessenberg(h, active, &mut self.taus);
        z.set_identity();
        if z.rows > 0 {
            Reflectors::below_subdiagonal(h, &self.taus).expand(threads, z.view_mut().get_mut(1.., 1..));
        }
        (2..h.rows).for_each(|row| h.column_mut(row - 2)[row..].fill(T::ZERO));
        self.schur.iterate().then_some(scale)
    }

    /// Moves to the ends the eigenvalues that can be read off exactly, and returns the rows that remain.
    fn isolate(&mut self) -> Range<usize> {
        let (h, order) = (&mut self.schur.h, &mut self.order);
        order.iter_mut().enumerate().for_each(|(i, row)| *row = i);
        let mut active = 0..h.rows;
        loop {
            let is_alone = |k, at: fn(usize, usize) -> _| active.clone().all(|j| j == k || h[at(k, j)] == T::ZERO);
            let row = active.clone().rev().find(|&k| is_alone(k, |k, j| (k, j)));
            let (from, to) = match row.ok_or_else(|| active.clone().find(|&k| is_alone(k, |k, j| (j, k)))) {
                Ok(row) => (row, active.end - 1),
                Err(Some(column)) => (column, active.start),
                Err(None) => return active,
            };
            active = if row.is_some() { active.start..to } else { to + 1..active.end };
            h.swap_columns(from, to);
            h.swap_rows(from, to, 0..h.columns);
            order.swap(from, to);
        }
    }

    /// Scales by powers of two until each row has about the norm of its column.
    fn balance(&mut self, active: Range<usize>) {
        let (h, two, mut row) = (&mut self.schur.h, T::Real::of(2.0), Vec::new());
        let limit = T::Real::EPSILON / T::Real::TINY;
        self.weights.fill(Scalar::ONE);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for k in active.clone() {
                row.clear();
                row.extend(active.clone().map(|j| h[(k, j)]));
                let (down, across) = (norm(&h.column(k)[active.clone()]), norm(&row));
                // No weight leaves the range in which it can still scale a vector.
                let ideal = ((two * across).sqrt() / down.sqrt()).binade();
                let factor = ideal.min(limit / self.weights[k]).max(T::Real::ONE / limit / self.weights[k]);
                let is_better = down * factor + across / factor < T::Real::of(0.95) * (down + across);
                if is_better && down.min(across) > T::Real::ZERO {
                    let diagonal = h[(k, k)];
                    (0..h.columns).for_each(|j| h[(k, j)] = h[(k, j)].scale(T::Real::ONE / factor));
                    h.column_mut(k).iter_mut().for_each(|value| *value = value.scale(factor));
                    (h[(k, k)], self.weights[k], changed) = (diagonal, self.weights[k] * factor, true);
                }
            }
        }
    }

    fn store_values(&self, items: &mut Items<'_>, first: usize, scale: Option<T::Real>) {
        for part in 0..value_parts::<T>() {
            for (k, result) in items.output(first + part).iter_mut().enumerate() {
                let value = self.schur.eigenvalue(k).scale(scale.unwrap_or(Scalar::NAN));
                *result = if part == 0 { T::new(value.re(), value.im()) } else { T::real(value.im()) };
            }
        }
    }

    fn store_vectors(&self, triangular: &Schur<T::Complex>, left: bool, result: &mut [T::Complex]) {
        let (n, vectors) = (self.order.len(), &mut eigenvectors(triangular, left));
        for k in 0..n {
            let im = if T::TYPE.is_complex() { T::Real::ONE } else { self.schur.eigenvalue(k).im() };
            if im < T::Real::ZERO {
                result.chunks_mut(n).for_each(|row| row[k] = row[k - 1].conj());
                continue;
            }
            let (vector, is_real) = (vectors.column_mut(k), im == T::Real::ZERO);
            divide(vector, Scalar::real(norm(vector)));
            for (value, &weight) in vector.iter_mut().zip(&self.weights) {
                *value = value.scale(if left { T::Real::ONE / weight } else { weight });
            }
            // A vector is turned so that its largest element is real. A real one keeps its sign, and loses the imaginary
            // parts that a cluster of eigenvalues gives it.
            let peak = largest(vector.iter().map(|value| value.abs()));
            let phase = vector[peak].over(Scalar::real(vector[peak].abs()));
            divide(vector, if is_real && phase.re() < T::Real::ZERO { -phase } else { phase });
            vector
                .iter_mut()
                .enumerate()
                .filter(|it| is_real || it.0 == peak)
                .for_each(|(_, x)| *x = Scalar::real(x.re()));
            divide(vector, Scalar::real(norm(vector)));
            self.order.iter().zip(&*vector).for_each(|(&row, &value)| result[row * n + k] = value);
        }
    }
}

/// The complex Schur form, in which each 2 × 2 block is turned onto an eigenvector.
fn triangular<T: Scalar>(schur: &Schur<T>) -> Schur<T::Complex> {
    let n = schur.h.rows;
    let [h, z] = [&schur.h, &schur.z].map(|from| {
        let mut to = Matrix::zeros(n, n);
        to.fill_band(n, |i, j| Scalar::new(from[(i, j)].re(), from[(i, j)].im()));
        to
    });
    let mut complex = Schur::<T::Complex> { h, z, is_partial: false };
    for k in (1..n).filter(|&k| schur.h[(k, k - 1)] != T::ZERO) {
        complex.rotate(k - 1, schur.eigenvalue(k - 1) - complex.h[(k, k)], complex.h[(k, k - 1)]);
        complex.h[(k, k - 1)] = Scalar::ZERO;
    }
    complex
}

/// Solves `(H - λ) · x = 0` by substitution, and returns each `Z · x`. Left vectors are right ones of `Hᴴ`.
fn eigenvectors<C: Scalar>(Schur { h, z, .. }: &Schur<C>, left: bool) -> Matrix<C> {
    let n = h.rows;
    let mut mirrored = None;
    let upper = if left {
        let mirrored = mirrored.insert(Matrix::zeros(n, n));
        mirrored.fill_band(n, |i, j| h[(n - 1 - j, n - 1 - i)].conj());
        mirrored
    } else {
        h
    };
    let (mut x, mut vectors) = (Matrix::<C>::zeros(n, n), Matrix::zeros(n, n));
    vectorized!({
        for k in 0..n {
            let (x, value) = (&mut x.column_mut(k)[..=k], upper[(k, k)]);
            let floor = (value.abs1() * C::Real::EPSILON).max(C::Real::TINY / C::Real::EPSILON);
            x[k] = C::ONE;
            for j in (0..=k).rev() {
                if j < k {
                    let gap = upper[(j, j)] - value;
                    let (rest, gap) = (x[j], if gap.abs1() < floor { C::real(floor) } else { gap });
                    // Close eigenvalues make the solution grow without bound, so it is shrunk before the division.
                    x[j] = if rest.abs1() * C::Real::EPSILON > gap.abs1() {
                        x.iter_mut().for_each(|value| *value = value.scale(gap.abs1() / rest.abs1()));
                        rest.over(C::real(rest.abs1())).over(gap.over(C::real(gap.abs1())))
                    } else {
                        rest.over(gap)
                    };
                }
                let factor = x[j];
                subtract_scaled(&mut x[..j], factor, upper.column(j));
            }
        }
    });
    let x = if left { x.view().reverse_rows_and_cols() } else { x.view() };
    C::multiply(vectors.view_mut(), faer::Accum::Replace, C::ONE, (z.view(), faer::Conj::No), (x, faer::Conj::No));
    vectors
}
