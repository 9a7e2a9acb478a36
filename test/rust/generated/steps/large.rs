//! Sizes beyond the thresholds at which the back end splits a reduction, packs, prefetches or fills a table.

use hlo::ElementType::*;
use hlo::ir::Result;
use hlo::ir::attributes::DotDimensionNumbers;
use hlo::ir::builder::DotGeneralOptions;

use super::Step;
use crate::generated::chance::Data;
use crate::generated::generator::{Generator, Known, SMALL};

pub const STEPS: &[Step] = &[long_reduction, long_reduction, long_reduction, long_scan, product, pairwise];

fn long_reduction(g: &mut Generator<'_>) -> Result<()> {
    let shapes: [&[i64]; 7] = [&[65_535], &[70_001], &[3, 23_017], &[2101, 33], &[259, 300], &[17, 5, 901], &[9001, 8]];
    let (shape, element) = (g.among(&shapes), g.among(&[F32, F32, F64, I32, U32, U8, I64]));
    let data = g.among(&[SMALL, Data::Edges, Data::Cluster]);
    let x = g.fresh(shape, element, data)?;
    if g.one_in(5) {
        super::reduction::arg_extreme_of(g, x)
    } else {
        super::reduction::reduced(g, x, true).and_then(|(total, _)| g.keep(total))
    }
}

fn long_scan(g: &mut Generator<'_>) -> Result<()> {
    let shapes: [(&[i64], usize); 5] =
        [(&[140_001], 0), (&[1, 131_072], 1), (&[3, 9001], 1), (&[2049, 5], 0), (&[17, 4099], 0)];
    let ((shape, axis), element) = (g.among(&shapes), g.among(&[F32, F32, F64, I32, U32, I64]));
    let data = g.among(&[SMALL, Data::Edges, Data::Cluster]);
    let x = g.fresh(shape, element, data)?;
    super::reduction::prefix_of(g, x, axis)
}

fn product(g: &mut Generator<'_>) -> Result<()> {
    let [rows, depth, columns] =
        g.among(&[[7, 8301, 19], [25, 300, 530], [97, 65, 131], [2, 1031, 517], [130, 33, 257]]);
    let narrow = if g.portable { F32 } else { BF16 };
    let (element, result) = g.among(&[(F32, F32), (F32, F32), (F64, F64), (I8, I32), (narrow, F32)]);
    let [left, right] = [(); 2].map(|()| g.below(2));
    let x = g.fresh(&if left == 1 { [rows, depth] } else { [depth, rows] }, element, SMALL)?;
    let y = g.fresh(&if right == 1 { [columns, depth] } else { [depth, columns] }, element, SMALL)?;
    let numbers = DotDimensionNumbers {
        lhs_contracting_dimensions: vec![left],
        rhs_contracting_dimensions: vec![right],
        ..Default::default()
    };
    let options = DotGeneralOptions { element_type: Some(g.mlir(result)), ..Default::default() };
    g.keep(Known::any(g.b.dot_general_with(x.value, y.value, &numbers, options)?))
}

/// The differences between all pairs of a few points, each of which is read many times and against the grain.
fn pairwise(g: &mut Generator<'_>) -> Result<()> {
    let (count, element) = (g.among(&[210, 257]), g.among(&[F32, I32]));
    let (points, ty) = (g.fresh(&[count, 3], element, SMALL)?.value, g.ty(&[count, count, 3], element));
    let apart = g.b.subtract(g.b.broadcast_in_dim(points, &[0, 2], ty)?, g.b.broadcast_in_dim(points, &[1, 2], ty)?)?;
    let (zero, axis) = (g.splat(&[], element, 0.0)?.value, g.below(3));
    let total = g.b.reduce(&[g.b.abs(apart)?], &[zero], &[axis], |b, v| Ok(vec![b.add(v[0], v[1])?]))?;
    g.keep(Known::any(total[0]))
}
