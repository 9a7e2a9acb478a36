//! `hlo-run --expect`.

use hlo_runtime::{Error, Result, Tensor, TensorRef};
use itertools::Itertools;

use crate::TensorSpec;
use crate::diagnose::{element, index_of};

/// Fails with a report on every result that differs from what is expected of it.
pub fn compare<'a>(
    results: impl Iterator<Item = (&'a TensorSpec, &'a Tensor, &'a Tensor)>,
    tolerance: f64,
) -> Result<()> {
    let report = |(spec, actual, expected): (&TensorSpec, &Tensor, &Tensor)| {
        Some(format!(
            "result {} (`{}`) {}",
            spec.port,
            spec.name,
            difference(actual.view(), expected.view(), tolerance)?
        ))
    };
    let reports = results.filter_map(report).join("\n");
    if reports.is_empty() { Ok(()) } else { Err(Error::check_failed(reports)) }
}

/// Each element, or each part of a complex one.
fn numbers(tensor: TensorRef<'_>) -> impl Iterator<Item = f64> {
    let element = tensor.element().real();
    let unused = 64 - element.bits();
    tensor.bit_patterns().map(move |bits| match element.float_format() {
        Some(format) => format.decode(bits),
        None if element.is_signed() => ((bits << unused) as i64 >> unused) as f64,
        None => bits as f64,
    })
}

/// Integers match exactly, and floats within `tolerance × max(1, |expected|)`. NaN matches NaN.
fn difference(actual: TensorRef<'_>, expected: TensorRef<'_>, tolerance: f64) -> Option<String> {
    if actual.ty() != expected.ty() {
        return Some(format!("is a {}, but a {} is expected", actual.ty(), expected.ty()));
    }
    let parts = numbers(actual).zip(numbers(expected)).collect_vec();
    let errors = parts.chunks(if actual.element().is_complex() { 2 } else { 1 }).map(error).enumerate();
    let wrong = match actual.element().real().float_format() {
        Some(_) => {
            errors.filter(|(_, [distance, size])| *distance > (tolerance * size.max(1.0)).min(f64::MAX)).collect_vec()
        }
        None => {
            let pairs = errors.zip(actual.bit_patterns().zip(expected.bit_patterns()));
            pairs
                .filter(|(_, bits)| bits.0 != bits.1)
                .map(|((at, [distance, size]), _)| (at, [distance.max(1.0), size]))
                .collect()
        }
    };
    let place = |at| {
        let (got, wanted) = (element(actual, at), element(expected, at));
        format!("at {:?}: it is {got}, but {wanted} is expected", index_of(at, actual.shape()))
    };
    let largest = |name: &str, measure: fn([f64; 2]) -> f64| {
        let (at, error) =
            wrong.iter().rev().map(|&(at, error)| (at, measure(error))).max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(format!("\n  largest {name} error {error:.3e} {}", place(at)))
    };
    Some(format!(
        "differs in {} of {} elements, first {}{}{}",
        wrong.len(),
        actual.element_count(),
        place(wrong.first()?.0),
        largest("absolute", |[distance, _]| distance)?,
        largest("relative", |[distance, size]| distance / size)?,
    ))
}

/// |actual − expected| and |expected| from the parts of one number. A part that is not finite must be the same.
fn error(parts: &[(f64, f64)]) -> [f64; 2] {
    parts.iter().fold([0.0; 2], |[distance, size], &(actual, expected)| {
        match actual.is_finite() && expected.is_finite() {
            true => [distance.hypot(actual - expected), size.hypot(expected).min(f64::MAX)],
            false if actual == expected || actual.is_nan() && expected.is_nan() => [distance, size],
            false => [f64::INFINITY, size],
        }
    })
}
