//! Fourier transforms of any length, in double precision.

use std::f64::consts::FRAC_PI_2;

use hlo_dialect::attributes::FftType;
use hlo_runtime::{ElementType, Result, Tensor, ensure};
use itertools::Itertools;
use num_complex::Complex64 as C;

use super::Site;
use super::convert::{convert, values};
use super::layout::{Layout, sizes};
use super::scalar::zeros;

/// Prime lengths up to this are summed directly.
const DIRECT_LIMIT: usize = 64;

/// `exp(-2πi k / n)`, exact on the axes.
fn root(k: usize, n: usize) -> C {
    let quarter = (8 * k + n) / (2 * n);
    let (sine, cosine) = libm::sincos(FRAC_PI_2 * ((4 * k) as f64 - (quarter * n) as f64) / n as f64);
    (0..quarter).fold(C::new(cosine, -sine), |z, _| C::new(z.im, -z.re))
}

fn roots(n: usize) -> Vec<C> {
    (0..n).map(|k| root(k, n)).collect()
}

/// The forward transform, by Cooley and Tukey's recursion on the smallest factor. `table` is the `roots` of a multiple
/// of the length.
fn forward(x: &[C], table: &[C]) -> Vec<C> {
    let n = x.len();
    let Some(radix) = (2..=n.min(DIRECT_LIMIT)).find(|&radix| n.is_multiple_of(radix)) else {
        return if n <= 1 { x.to_vec() } else { by_convolution(x) };
    };
    let part = |first: usize| forward(&x[first..].iter().step_by(radix).copied().collect_vec(), table);
    let parts = (0..radix).map(part).collect_vec();
    let term = |k: usize, j: usize| parts[j][k % (n / radix)] * table[j * k % n * (table.len() / n)];
    (0..n).map(|k| (1..radix).fold(parts[0][k % (n / radix)], |sum, j| sum + term(k, j))).collect()
}

fn inverse(x: &[C], table: &[C]) -> Vec<C> {
    forward(&x.iter().map(C::conj).collect_vec(), table).iter().map(|z| z.conj() / x.len() as f64).collect()
}

/// Bluestein's identity `2jk = j² + k² - (k - j)²` turns any length into a convolution of a power of two.
fn by_convolution(x: &[C]) -> Vec<C> {
    let (n, size) = (x.len(), (2 * x.len()).next_power_of_two());
    let chirp = (0..n).map(|k| root(k * k % (2 * n), 2 * n)).collect_vec();
    let signal = (0..size).map(|k| if k < n { x[k] * chirp[k] } else { C::ZERO }).collect_vec();
    let filter = (0..size).map(|k| chirp.get(k.min(size - k)).map_or(C::ZERO, C::conj)).collect_vec();
    let table = roots(size);
    let product = forward(&signal, &table).iter().zip(forward(&filter, &table)).map(|(a, b)| a * b).collect_vec();
    inverse(&product, &table).iter().zip(chirp).map(|(a, b)| a * b).collect()
}

/// Replaces each line along `axis` by the first `length` elements of its transform.
fn along(operand: &Tensor, axis: usize, length: usize, transform: &dyn Fn(&[C]) -> Vec<C>) -> Result<Tensor> {
    let (input, mut shape) = (values::<C>(operand)?, operand.shape().to_vec());
    shape[axis] = length;
    let (from, to) = (Layout::of(operand.shape()), Layout::of(&shape));
    let mut result = zeros(ElementType::Complex128, &shape)?;
    let (output, line) = (result.as_mut_slice::<C>()?, from.select(&[axis]));
    for (from, origin) in from.without(&[axis]).positions().zip(to.without(&[axis]).positions()) {
        let transformed = transform(&line.positions_from(from).map(|at| input[at]).collect_vec());
        to.select(&[axis]).positions_from(origin).zip(transformed).for_each(|(at, value)| output[at] = value);
    }
    Ok(result)
}

pub fn evaluate(site: &Site, operand: &Tensor, kind: FftType, lengths: &[i64]) -> Result<Tensor> {
    let (lengths, element) = (sizes(lengths)?, site.results[0].element);
    ensure!((1..=operand.rank()).contains(&lengths.len()), "cannot transform {lengths:?} elements of {}", operand.ty());
    let (first, last, n) = (operand.rank() - lengths.len(), operand.rank() - 1, lengths[lengths.len() - 1]);
    let half = if n == 0 { 0 } else { n / 2 + 1 };
    let mut shape = operand.shape().to_vec();
    match kind {
        FftType::Fft | FftType::Ifft => {}
        FftType::Rfft | FftType::Irfft => {
            let (from, to) = if kind == FftType::Rfft { (n, half) } else { (half, n) };
            let fits = shape[first..last] == lengths[..lengths.len() - 1] && shape[last] == from;
            ensure!(fits, "{} does not match the lengths {lengths:?}", operand.ty());
            shape[last] = to;
        }
    }
    if operand.element_count() == 0 {
        return zeros(element, &shape);
    }
    site.charge(operand.element_count().saturating_mul(DIRECT_LIMIT))?;
    let transform = if matches!(kind, FftType::Fft | FftType::Rfft) { forward } else { inverse };
    let mut result = operand.clone();
    for (axis, &length) in shape.iter().enumerate().skip(first) {
        let restores_half = kind == FftType::Irfft && axis == last;
        let table = roots(if restores_half { n } else { operand.shape()[axis] });
        result = along(&result, axis, length, &|line| {
            // The spectrum of a real signal is its own mirrored conjugate.
            let mirrored = |k: usize| {
                if k == 0 || 2 * k == n {
                    line[k].re.into()
                } else if k < half {
                    line[k]
                } else {
                    line[n - k].conj()
                }
            };
            if restores_half { transform(&(0..n).map(mirrored).collect_vec(), &table) } else { transform(line, &table) }
        })?;
    }
    convert(result, element)
}
