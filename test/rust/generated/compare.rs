//! When two results count as the same.

use hlo::Tensor;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    /// The same bits, but that any NaN matches any other.
    Exact,
    /// A few units in the last place.
    Ulps,
    /// A small part of the largest element, for results of cancellation.
    Scaled,
    /// The same, even if floats are simplified as real numbers.
    Real,
}

pub fn compare(actual: &Tensor, expected: &Tensor, tolerance: Tolerance) -> Result<(), String> {
    if actual.ty() != expected.ty() {
        return Err(format!("is a {}, not a {}", actual.ty(), expected.ty()));
    }
    if actual.bytes() == expected.bytes() {
        return Ok(());
    }
    let mut pairs = actual.view().bit_patterns().zip(expected.view().bit_patterns()).enumerate();
    let Some(format) = expected.element().real().float_format() else {
        let (at, (actual, expected)) = pairs.find(|(_, (actual, expected))| actual != expected).unwrap();
        return Err(format!("has {actual:#x} at {at}, not {expected:#x}"));
    };
    let magnitudes = expected.view().bit_patterns().map(|bits| format.decode(bits).abs());
    let (scale, is_wide) = (magnitudes.filter(|number| number.is_finite()).fold(1.0, f64::max), format.bits() > 16);
    let slack = scale * 0.5f64.powi(format.mantissa_bits as i32) * if is_wide { 2048.0 } else { 2.0 };
    let matches = |actual: u64, expected: u64| {
        let (x, y) = (format.decode(actual), format.decode(expected));
        let is_near = actual.abs_diff(expected) <= if is_wide { 6 } else { 1 };
        match tolerance {
            _ if actual == expected || x.is_nan() && y.is_nan() => true,
            Tolerance::Exact => false,
            Tolerance::Ulps => is_near,
            Tolerance::Scaled | Tolerance::Real => (x - y).abs() <= slack,
        }
    };
    match pairs.find(|&(_, (actual, expected))| !matches(actual, expected)) {
        Some((at, (x, y))) => Err(format!("has {:?} at {at}, not {:?}", format.decode(x), format.decode(y))),
        None => Ok(()),
    }
}
