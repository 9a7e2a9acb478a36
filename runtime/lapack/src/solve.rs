//! Triangular and tridiagonal systems.

use faer::{Conj, MatMut, MatRef};
use hlo_runtime::{Result, bail};

use crate::batch::{Call, INFO};
use crate::blas::{by_columns, subtract_scaled};
use crate::scalar::{Real, Scalar};

#[derive(Clone, Copy)]
struct Triangular {
    left: bool,
    lower: bool,
    unit_diagonal: bool,
    transposed: bool,
    conjugated: bool,
}

pub fn trsm<T: Scalar>(mut call: Call<'_, '_>) -> Result<()> {
    let transpose = call.letter("trans_x", "NTC")?;
    let system = Triangular {
        left: call.letter("side", "LR")? == 'L',
        lower: call.letter("uplo", "LU")? == 'L',
        unit_diagonal: call.letter("diag", "UN")? == 'U',
        transposed: transpose != 'N',
        conjugated: transpose == 'C',
    };
    // Older exports pass a scalar that multiplies the right-hand side.
    let mut alpha = T::ONE;
    if let [_, _, scalar] = call.inputs
        && let Ok(&[value]) = scalar.as_slice()
    {
        (alpha, call.inputs) = (value, &call.inputs[..2]);
    }
    system.run(call, alpha)
}

pub fn triangular_solve<T: Scalar>(call: Call<'_, '_>) -> Result<()> {
    let (transposed, conjugated) = match call.spec.string("transpose")? {
        "NO_TRANSPOSE" => (false, false),
        "TRANSPOSE" => (true, false),
        "ADJOINT" => (true, true),
        other => bail!("`hlo.triangular_solve` has no transpose `{other}`"),
    };
    let [left, lower, unit_diagonal] = ["left_side", "lower", "unit_diagonal"].map(|key| call.spec.flag(key));
    Triangular { left, lower, unit_diagonal, transposed, conjugated }.run(call, T::ONE)
}

impl Triangular {
    fn run<T: Scalar>(self, call: Call<'_, '_>, alpha: T) -> Result<()> {
        let [m, n] = call.dims(1)?;
        let (order, sides) = (if self.left { m } else { n }, (T::TYPE, &[m, n][..]));
        let operands = [(T::TYPE, &[order, order][..]), sides];
        call.run(&operands, &[sides], (m * n).saturating_mul(order), &|threads, mut items| {
            while items.advance() {
                let (mut a, x) = (MatRef::from_row_major_slice(items.input::<T>(0), order, order), items.output(0));
                x.copy_from_slice(items.input(1));
                if alpha != T::ONE {
                    x.iter_mut().for_each(|value| *value *= alpha);
                }
                // X · A = B is Aᵀ · Xᵀ = Bᵀ, and an upper triangle read backwards is a lower one.
                let (mut x, mut lower) = (MatMut::from_row_major_slice_mut(x, m, n), self.lower);
                if !self.left {
                    x = x.transpose_mut();
                }
                if self.transposed == self.left {
                    (a, lower) = (a.transpose(), !lower);
                }
                if !lower {
                    (a, x) = (a.reverse_rows_and_cols(), x.reverse_rows_mut());
                }
                let a = (a, if self.conjugated { Conj::Yes } else { Conj::No });
                by_columns(threads, x, order * order, &|x| T::solve_lower(a, self.unit_diagonal, x));
            }
        })
    }
}

/// The diagonals come back as those of U, and `info` is the number of its first zero pivot.
pub fn gtsv<T: Scalar>(call: Call<'_, '_>) -> Result<()> {
    let [n, sides] = call.dims(3)?;
    let (diagonal, matrix) = ((T::TYPE, &[n][..]), (T::TYPE, &[n, sides][..]));
    let results = [diagonal, diagonal, diagonal, matrix, INFO];
    call.run(&results[..4], &results, 8 * n * (sides + 8), &|_, mut items| {
        while items.advance() {
            let [below, main, above, x] = [0, 1, 2, 3].map(|position| {
                let result = items.output::<T>(position);
                result.copy_from_slice(items.input(position));
                result
            });
            let mut system = Tridiagonal { below, main, above, x, sides };
            system.eliminate();
            system.substitute();
            items.report(4, system.main.iter().position(|&pivot| pivot == T::ZERO).map_or(0, |row| row + 1));
        }
    })
}

/// Pivots under `ε · max |U|` are raised to that, so that inverse iteration can solve a singular system.
pub fn perturbed_gtsv<T: Scalar>(call: Call<'_, '_>) -> Result<()> {
    let [n, sides] = call.dims(3)?;
    let (diagonal, matrix) = ((T::TYPE, &[n][..]), (T::TYPE, &[n, sides][..]));
    call.run(&[diagonal, diagonal, diagonal, matrix], &[matrix], 8 * n * (sides + 8), &|_, mut items| {
        while items.advance() {
            let ([below, main, above], x) = (&mut [0, 1, 2].map(|at| items.input::<T>(at).to_vec()), items.output(0));
            x.copy_from_slice(items.input(3));
            let mut system = Tridiagonal { below, main, above, x, sides };
            system.eliminate();
            let entries = system.main.iter().chain(&system.above[..n - 1]).chain(&system.below[1..]);
            let floor = entries.fold(T::Real::TINY, |most, value| most.max(value.abs() * T::Real::EPSILON));
            for pivot in system.main.iter_mut().filter(|pivot| pivot.abs() < floor) {
                *pivot = T::real(floor.copysign(pivot.re()));
            }
            system.substitute();
        }
    })
}

/// Row `i` of the matrix is `below[i], main[i], above[i]`, and `x` has `sides` columns.
struct Tridiagonal<'a, T> {
    below: &'a mut [T],
    main: &'a mut [T],
    above: &'a mut [T],
    x: &'a mut [T],
    sides: usize,
}

impl<T: Scalar> Tridiagonal<'_, T> {
    /// Leaves `U[i][i..i + 3]` in `main[i], above[i], below[i + 1]`.
    fn eliminate(&mut self) {
        let Self { below, main, above, x, sides } = self;
        for next in 1..main.len() {
            let (i, (upper, lower)) = (next - 1, x[(next - 1) * *sides..][..2 * *sides].split_at_mut(*sides));
            let mut top = [main[i], above[i], T::ZERO];
            let mut bottom = [below[next], main[next], if next + 1 < main.len() { above[next] } else { T::ZERO }];
            if bottom[0].abs1() > top[0].abs1() {
                (top, bottom) = (bottom, top);
                upper.swap_with_slice(lower);
            }
            let factor = if bottom[0] == T::ZERO { T::ZERO } else { bottom[0].over(top[0]) };
            [main[i], above[i], below[next]] = top;
            [main[next], above[next]] = [bottom[1] - factor * top[1], bottom[2] - factor * top[2]];
            subtract_scaled(lower, factor, upper);
        }
    }

    fn substitute(&mut self) {
        for i in (0..self.main.len()).rev() {
            let (row, solved) = self.x[i * self.sides..].split_at_mut(self.sides);
            let factors = std::iter::once(&self.above[i]).chain(self.below.get(i + 1));
            for (solved, &factor) in solved.chunks(self.sides.max(1)).zip(factors) {
                subtract_scaled(row, factor, solved);
            }
            row.iter_mut().for_each(|value| *value = value.over(self.main[i]));
        }
    }
}
