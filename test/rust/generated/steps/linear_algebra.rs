use hlo::ElementType::{self, *};
use hlo::ir::attributes::{ComparisonDirection, FftType, TransposeMode};
use hlo::ir::builder::CholeskyOptions;
use hlo::ir::{Result, Value};

use super::Step;
use crate::generated::compare::Tolerance;
use crate::generated::generator::Generator;

pub const STEPS: &[Step] = &[fft, fft, cholesky, solve];

fn is_wide(element: ElementType) -> bool {
    matches!(element.real(), F32 | F64)
}

fn fft(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick_tamed(1, is_wide)?;
    let mut lengths = x.shape()[x.rank() - 1 - g.below(x.rank().min(3) as i64) as usize..].to_vec();
    let kind = if x.element().is_float() { FftType::Rfft } else { g.among(&[FftType::Fft, FftType::Ifft]) };
    if x.count() > 2000 {
        return Ok(());
    }
    let mut value = g.b.fft(x.value, kind, &lengths)?;
    if kind == FftType::Rfft && g.one_in(2) {
        value = g.b.fft(value, FftType::Irfft, &std::mem::take(&mut lengths))?;
    }
    g.approximate(value, Tolerance::Scaled);
    Ok(())
}

/// A batch of matrices whose diagonals are real and dominate.
fn dominant<'c>(g: &mut Generator<'c>, element: ElementType) -> Result<(Value<'c>, Vec<i64>)> {
    let side = (g.limit as f64).sqrt() as i64;
    let size = g.size(side.min(65));
    let shape = [vec![g.size(3); g.below(3) as usize], vec![size; 2]].concat();
    let (rest, diagonal) = (g.shaped_tamed(&shape, element)?, g.splat(&shape, element, 32.0 * size as f64)?);
    let [rows, columns] = [2, 1].map(|from_end| g.b.iota(shape.len() as i64 - from_end, g.ty(&shape, I32)));
    let is_diagonal = g.b.compare(rows?, columns?, ComparisonDirection::Eq)?;
    Ok((g.b.select(is_diagonal, diagonal.value, rest.value)?, shape))
}

fn cholesky(g: &mut Generator<'_>) -> Result<()> {
    let element = g.element(is_wide);
    let (matrix, _) = dominant(g, element)?;
    let options = CholeskyOptions { lower: Some(g.one_in(2)), ..Default::default() };
    // XLA leaves the other triangle as it finds it.
    if !g.portable {
        g.approximate(g.b.cholesky_with(matrix, options)?, Tolerance::Scaled);
    }
    Ok(())
}

fn solve(g: &mut Generator<'_>) -> Result<()> {
    let element = g.element(is_wide);
    let (matrix, mut shape) = dominant(g, element)?;
    let (rank, is_left, is_lower) = (shape.len(), g.one_in(2), g.one_in(2));
    let is_unit = shape[rank - 1] < 4 && g.one_in(2);
    shape[rank - if is_left { 1 } else { 2 }] = g.size(17);
    let sides = g.shaped_tamed(&shape, element)?;
    let mode = g.among(&[TransposeMode::NoTranspose, TransposeMode::Transpose, TransposeMode::Adjoint]);
    g.approximate(g.b.triangular_solve(matrix, sides.value, is_left, is_lower, is_unit, mode)?, Tolerance::Scaled);
    Ok(())
}
