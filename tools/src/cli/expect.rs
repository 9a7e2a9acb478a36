//! `hlo-run --expect`.

use hlo_runtime::{Error, Result, TensorRef, literal};
use itertools::Itertools;

use crate::TensorSpec;

/// Integers match exactly, and floats within `tolerance × max(1, |expected|)`. NaN matches NaN.
pub fn compare(spec: &TensorSpec, actual: TensorRef<'_>, expected: TensorRef<'_>, tolerance: f64) -> Result<()> {
    let fail = |detail| Err(Error::check_failed(format!("result {} (`{}`) {detail}", spec.port, spec.name)));
    if actual.ty() != expected.ty() {
        return fail(format!("is a {}, but a {} is expected", actual.ty(), expected.ty()));
    }
    let (element, pairs) = (actual.element(), actual.bit_patterns().zip(expected.bit_patterns()));
    let wrong = match element.real().float_format() {
        None => pairs.positions(|(actual, expected)| actual != expected).collect_vec(),
        Some(format) => {
            let parts = pairs.map(|(actual, expected)| (format.decode(actual), format.decode(expected))).collect_vec();
            parts
                .chunks(if element.is_complex() { 2 } else { 1 })
                .positions(|parts| !is_close(parts, tolerance))
                .collect()
        }
    };
    let Some(&first) = wrong.first() else { return Ok(()) };
    let [got, wanted] = [actual, expected].map(|tensor| literal::scalars(tensor).skip(first).take(1).join(""));
    let sizes = actual.shape();
    let index = (0..sizes.len()).map(|axis| first / sizes[axis + 1..].iter().product::<usize>() % sizes[axis]);
    fail(format!(
        "differs in {} of {} elements, first at {:?}: it is {got}, but {wanted} is expected",
        wrong.len(),
        actual.element_count(),
        index.collect_vec()
    ))
}

/// Compares the (actual, expected) parts of one number. A part that is not finite must be the same.
fn is_close(parts: &[(f64, f64)], tolerance: f64) -> bool {
    let (mut distance, mut magnitude) = (0f64, 0f64);
    for &(actual, expected) in parts {
        if actual.is_finite() && expected.is_finite() {
            distance = distance.hypot(actual - expected);
            magnitude = magnitude.hypot(expected);
        } else if actual != expected && !(actual.is_nan() && expected.is_nan()) {
            return false;
        }
    }
    distance <= tolerance * magnitude.clamp(1.0, f64::MAX)
}
