//! Factorisations, solves and transforms.

use hlo_bridge::Type;

use super::list::{List, Result};
use super::tensor::{Dim, Tensor, tensor};
use crate::{FftType, TransposeMode, ensure, ops};

/// The size of the square matrices in a batch.
fn order([rank, square]: [&str; 2], a: &Tensor) -> Result<Dim> {
    match a.dims[..] {
        [.., rows, columns] => {
            rows.meet(columns).ok_or_else(|| violation!(square, "the matrices of {a} must be square"))
        }
        _ if a.ranked => Err(violation!(rank, "{a} must have at least two dimensions")),
        _ => Ok(Dim::Unknown),
    }
}

pub(super) fn cholesky(a: Tensor) -> Result<Tensor> {
    order(["cholesky_c2", "cholesky_c3"], &a).map(|_| a)
}

pub(super) fn triangular_solve(op: ops::TriangularSolve) -> Result<Tensor> {
    let (a, b) = (tensor(op.a()), tensor(op.b()));
    ensure!(
        op.transpose_a() != TransposeMode::TransposeInvalid,
        "triangular_solve_i6",
        "transpose_a is TRANSPOSE_INVALID"
    );
    a.same_element("triangular_solve_c1", &b)?;
    let size = order(["triangular_solve_c2", "triangular_solve_c3"], &a)?;
    if !(a.ranked && b.ranked) {
        return Ok(b);
    }
    ensure!(a.rank() == b.rank(), "triangular_solve_c2", "{a} and {b} must have the same rank");
    let (rows, columns) = (a.rank() as i64 - 2, a.rank() as i64 - 1);
    let (shared, free) = if op.left_side() { (rows, columns) } else { (columns, rows) };
    let expected = a.with_dim(shared, size).with_dim(free, Dim::Unknown);
    b.meet(&expected).ok_or_else(|| violation!("triangular_solve_c3", "for a = {a}, b must be {expected}, not {b}"))
}

pub(super) fn fft(op: ops::Fft) -> Result<Tensor> {
    let (operand, kind, lengths) = (tensor(op.operand()), op.fft_type(), op.fft_length());
    ensure!((1..=3).contains(&lengths.len()), "fft_c3", "fft_length {lengths:?} must have 1 to 3 entries");
    List("fft_length", &lengths).is_at_least("fft_c4", 0)?;
    let element = match (kind, operand.element.as_complex()) {
        (FftType::Fft | FftType::Ifft, Some(_)) => operand.element,
        (FftType::Irfft, Some(part)) => part,
        (FftType::Rfft, None) if matches!(operand.element.bits(), Some(32 | 64)) => Type::complex(operand.element),
        _ => return Err(violation!("fft_c2", "the transform {kind:?} cannot take {}", operand.element)),
    };
    if !operand.ranked {
        return Ok(operand.with_element(element));
    }
    let too_long = || violation!("fft_c1", "fft_length {lengths:?} has more entries than {operand} has dimensions");
    let batch = &operand.dims[..operand.rank().checked_sub(lengths.len()).ok_or_else(too_long)?];
    let full = operand.with_dims(batch.iter().copied().chain(lengths.iter().map(|&length| Dim::Fixed(length))));
    let last = lengths[lengths.len() - 1];
    let half = full.with_dim(full.rank() as i64 - 1, Dim::Fixed(if last == 0 { 0 } else { last / 2 + 1 }));
    let (constraint, taken, result) = match kind {
        FftType::Fft | FftType::Ifft => return Ok(operand),
        FftType::Rfft => ("fft_c4", full, half),
        FftType::Irfft => ("fft_c5", half, full),
    };
    ensure!(operand.fits(&taken), constraint, "for fft_length {lengths:?} the operand must be {taken}, not {operand}");
    Ok(result.with_element(element))
}
