//! The shifted QR iteration, from a Hessenberg matrix to its Schur form.
//!
//! Shifts and deflation follow LAPACK's choices for small matrices, so that eigenvalues tend to come in its order.

use std::ops::Range;

use crate::blas::vectorized;
use crate::householder::make;
use crate::matrix::Matrix;
use crate::scalar::{Real, Scalar};

/// Sweeps without a deflation after which a shift is made up, to break a cycle.
const PATIENCE: usize = 10;

/// `A = Z · H · Zᴴ`, which every step preserves. `z` has no rows if it is not wanted.
pub struct Schur<T> {
    pub h: Matrix<T>,
    pub z: Matrix<T>,
    /// Whether only the eigenvalues are wanted, so that what lies outside the diagonal blocks need not be kept up.
    pub is_partial: bool,
}

impl<T: Scalar> Schur<T> {
    /// Makes `h` triangular, but for a real matrix's 2 × 2 block for each conjugate pair. False if it does not converge.
    pub fn iterate(&mut self) -> bool {
        let (mut end, mut sweeps) = (self.h.rows, 0);
        let entries = (0..end).flat_map(|j| self.h.column(j));
        let rounding = entries.fold(T::Real::ZERO, |most, value| most.max(value.abs1())) * T::Real::EPSILON;
        while end > 1 {
            // In the noise that a matrix of low rank leaves, the strict test may never hold. Dropping a rounding error of
            // the whole matrix is stable too.
            let is_noise = |k: usize| sweeps > 4 * PATIENCE && self.h[(k, k - 1)].abs1() <= rounding;
            let start = (1..end).rev().find(|&k| self.is_negligible(k) || is_noise(k)).unwrap_or(0);
            if start > 0 {
                self.h[(start, start - 1)] = T::ZERO;
            }
            sweeps += 1;
            match end - start {
                1 => (end, sweeps) = (start, 0),
                2 if !T::TYPE.is_complex() => {
                    self.standardize(start);
                    (end, sweeps) = (start, 0);
                }
                _ if sweeps > 30 * self.h.rows.max(10) => return false,
                _ => vectorized!({ self.sweep(start..end, self.shift(start..end, sweeps)) }),
            }
        }
        true
    }

    /// The eigenvalue at `k`. Of a conjugate pair, the one with the positive imaginary part comes first.
    pub fn eigenvalue(&self, k: usize) -> T::Complex {
        let h = &self.h;
        let imaginary = |k: usize| h[(k + 1, k)].abs().sqrt() * h[(k, k + 1)].abs().sqrt();
        let im = match () {
            () if k + 1 < h.rows && h[(k + 1, k)] != T::ZERO => imaginary(k),
            () if k > 0 && h[(k, k - 1)] != T::ZERO => -imaginary(k - 1),
            () => h[(k, k)].im(),
        };
        Scalar::new(h[(k, k)].re(), im)
    }

    /// Whether dropping `h[k][k - 1]` moves the eigenvalues less than rounding does (Ahues and Tisseur's test).
    fn is_negligible(&self, k: usize) -> bool {
        let (h, epsilon) = (&self.h, T::Real::EPSILON);
        let (below, floor) = (h[(k, k - 1)].abs1(), T::Real::TINY / epsilon * T::Real::of(h.rows as f64));
        let mut nearby = h[(k - 1, k - 1)].abs1() + h[(k, k)].abs1();
        if nearby == T::Real::ZERO {
            nearby = [k - 1, k + 1].into_iter().filter(|k| (1..h.rows).contains(k)).map(|k| h[(k, k - 1)].abs1()).sum();
        }
        if below <= floor || below > epsilon * nearby {
            return below <= floor;
        }
        let (above, last, gap) = (h[(k - 1, k)].abs1(), h[(k, k)].abs1(), (h[(k - 1, k - 1)] - h[(k, k)]).abs1());
        let scale = below.max(above) + last.max(gap);
        below.min(above) * (below.max(above) / scale) <= floor.max(epsilon * last.min(gap) * (last.max(gap) / scale))
    }

    /// The eigenvalue of the block's last 2 × 2 corner that is nearer to its last element.
    fn shift(&self, block: Range<usize>, sweeps: usize) -> T::Complex {
        let at = |i, j| -> T::Complex { Scalar::new(self.h[(i, j)].re(), self.h[(i, j)].im()) };
        let (first, last, of) = (block.start, block.end - 1, T::Real::of);
        if sweeps.is_multiple_of(PATIENCE) {
            let (corner, k) = if sweeps.is_multiple_of(2 * PATIENCE) { (last, last) } else { (first, first + 1) };
            let next = if k == last { k - 1 } else { k + 1 };
            let size = at(k, k - 1).abs() + if block.len() > 2 { at(next, next - 1).abs() } else { of(0.0) };
            return at(corner, corner) + T::Complex::new(of(0.75), of(0.4375).sqrt()).scale(size);
        }
        let corner = [at(last - 1, last - 1) - at(last, last), at(last - 1, last), at(last, last - 1)];
        let size: T::Real = corner.iter().map(|value| value.abs1()).sum();
        let [gap, above, below] = corner.map(|value| value.scale(of(1.0) / size));
        let (half, product) = (gap.scale(of(0.5)), above * below);
        let root = (half * half + product).sqrt();
        let far = if (half.conj() * root).re() < of(0.0) { half - root } else { half + root };
        at(last, last) - if far == Scalar::ZERO { far } else { product.over(far).scale(size) }
    }

    /// Chases a bulge down the block. A real matrix takes the shift together with its conjugate.
    #[inline(always)]
    fn sweep(&mut self, block: Range<usize>, shift: T::Complex) {
        let (h, first) = (&self.h, block.start);
        let (gap, below) = (h[(first, first)] - T::new(shift.re(), shift.im()), h[(first + 1, first)]);
        if T::TYPE.is_complex() {
            self.reflect(first, &block, [gap, below], false);
        } else {
            // The first column of (H - shift) · (H - shift*), scaled.
            let size = T::real(gap.abs() + shift.im().abs() + below.abs());
            let (below, im) = (below.over(size), T::real(shift.im()));
            let column = [
                below * h[(first, first + 1)] + gap * gap.over(size) + im * im.over(size),
                below * (gap + h[(first + 1, first + 1)] - T::real(shift.re())),
                below * h[(first + 2, first + 1)],
            ];
            self.reflect(first, &block, column, false);
        }
        for k in first + 1..block.end - 1 {
            let bulge = &self.h.column(k - 1)[k..block.end];
            match bulge.first_chunk::<3>() {
                Some(&bulge) if !T::TYPE.is_complex() => self.reflect(k, &block, bulge, true),
                _ => self.reflect(k, &block, [bulge[0], bulge[1]], true),
            }
        }
    }

    /// Applies, at rows and columns `k..k + N`, the reflector that zeroes all but the first of `v`.
    #[inline(always)]
    fn reflect<const N: usize>(&mut self, k: usize, block: &Range<usize>, mut v: [T; N], is_bulge: bool) {
        let tau = make(&mut v);
        if is_bulge {
            self.h.column_mut(k - 1)[k..k + N].fill(T::ZERO);
            self.h[(k, k - 1)] = v[0];
        }
        v[0] = T::ONE;
        let (left, right) = (v.map(|v| tau.conj() * v), v.map(|v| tau * v.conj()));
        let kept = if self.is_partial { block.clone() } else { 0..self.h.columns };
        for j in k..kept.end {
            let x = &mut self.h.column_mut(j)[k..k + N];
            let sum = (1..N).fold(x[0], |sum, i| sum + v[i].conj() * x[i]);
            (0..N).for_each(|i| x[i] -= sum * left[i]);
        }
        for (rows, matrix) in [(kept.start..block.end.min(k + N + 1), &mut self.h), (0..self.z.rows, &mut self.z)] {
            let (columns, rows) = (matrix.columns_mut::<N>(k).map(|column| &mut column[rows.clone()]), rows.len());
            #[allow(clippy::needless_range_loop)]
            for row in 0..rows {
                let sum = (1..N).fold(columns[0][row], |sum, i| sum + columns[i][row] * v[i]);
                (0..N).for_each(|i| columns[i][row] -= sum * right[i]);
            }
        }
    }

    /// Turns by the unitary matrix whose first column is along `(x, y)`, at rows and columns `k` and `k + 1`.
    pub fn rotate(&mut self, k: usize, x: T, y: T) {
        let length = T::real(x.abs().hypot(y.abs()));
        let (cos, sin) = (x.over(length), y.over(length));
        for j in k..self.h.columns {
            let (a, b) = (self.h[(k, j)], self.h[(k + 1, j)]);
            (self.h[(k, j)], self.h[(k + 1, j)]) = (cos.conj() * a + sin.conj() * b, cos * b - sin * a);
        }
        for (rows, matrix) in [(k + 2, &mut self.h), (self.z.rows, &mut self.z)] {
            let (left, right) = matrix.pair_mut(k, k + 1);
            for (a, b) in left[..rows].iter_mut().zip(right) {
                (*a, *b) = (*a * cos + *b * sin, *b * cos.conj() - *a * sin.conj());
            }
        }
    }

    /// Makes a real 2 × 2 block triangular, or else gives it an equal diagonal and off-diagonals of opposite signs.
    fn standardize(&mut self, k: usize) {
        let block = |h: &Matrix<T>| [(k, k), (k, k + 1), (k + 1, k), (k + 1, k + 1)].map(|at| h[at].re());
        let (zero, half) = (T::Real::ZERO, T::Real::of(0.5));
        let discriminant = |[a, b, c, d]: [T::Real; 4]| {
            let (gap, size) = ((a - d) * half, ((a - d) * half).abs().max(b.abs()).max(c.abs()));
            (gap / size * (gap / size) + b / size * (c / size), size)
        };
        let [a, b, c, d] = block(&self.h);
        if discriminant([a, b, c, d]).0 < zero && a != d {
            let length = (b + c).hypot(a - d);
            let cos = (half + half * (b + c).abs() / length).sqrt();
            let sin = -(a - d) * half / (length * cos) * T::Real::ONE.copysign(b + c);
            self.rotate(k, T::real(cos), T::real(sin));
            let mean = (self.h[(k, k)] + self.h[(k + 1, k + 1)]).scale(half);
            (self.h[(k, k)], self.h[(k + 1, k + 1)]) = (mean, mean);
        }
        let [a, b, c, d] = block(&self.h);
        let (discriminant, size) = discriminant([a, b, c, d]);
        if c == zero || discriminant < zero {
            return;
        }
        // The eigenvalues are d + far and d - b · c / far, and (far, c) is an eigenvector of the first.
        let far = if b == zero { zero } else { (a - d) * half + (discriminant.sqrt() * size).copysign(a - d) };
        self.rotate(k, T::real(far), T::real(if b == zero { T::Real::ONE } else { c }));
        let second = if far == zero { a } else { d - b / far * c };
        (self.h[(k, k)], self.h[(k + 1, k)], self.h[(k + 1, k + 1)]) = (T::real(d + far), T::ZERO, T::real(second));
    }
}
