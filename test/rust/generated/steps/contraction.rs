use hlo::ElementType;
use hlo::ir::Result;
use hlo::ir::attributes::{ChloRaggedDotDimensionNumbers, ConvDimensionNumbers, DotDimensionNumbers};
use hlo::ir::builder::{ConvolutionOptions, DotGeneralOptions};

use super::{Step, sizes_at};
use crate::generated::generator::{Generator, Known, TAME, exact_range};

pub const STEPS: &[Step] = &[dot_general, dot_general, dot_general, dot, ragged_dot, convolution, convolution];

/// Narrow floats are summed in `f32`, so whole numbers round once, in any order.
fn can_sum(element: ElementType) -> bool {
    exact_range(element) > 0.0
}

/// Now and then, a result type that is wider than the operands'.
pub fn widened(g: &mut Generator<'_>, element: ElementType) -> ElementType {
    use ElementType::*;
    match element {
        _ if !g.one_in(3) => element,
        F32 => F64,
        _ if element.is_float() && element != F64 => F32,
        _ if element.is_signed() && element.bits() < 32 => I32,
        _ if element.is_unsigned() && element.bits() < 32 => g.among(&[U32, I32]),
        I32 => I64,
        _ => element,
    }
}

/// Twice the product of two tame numbers, for a complex one.
const TERM: f64 = 2.0 * TAME * TAME;

fn dot_general(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick_tamed(1, can_sum)?;
    let mut shared = g.permutation(x.rank());
    shared.truncate(g.among(&[0, 1, 1, 1, 1, 2, 2, 3]));
    let contracted = shared.len().min(g.among(&[0, 1, 1, 1, 1, 1, 2, 3]));
    let mut sizes = sizes_at(x.shape(), &shared);
    let product = |sizes: &[i64]| sizes.iter().map(|&size| size.max(1)).product::<i64>();
    let depth = product(&sizes[..contracted]);
    let mut room = (g.limit / product(&sizes).max(x.count() / depth)).min(4_000_000 / x.count());
    for _ in 0..g.among(&[0, 1, 1, 1, 1, 2]) {
        sizes.push(g.size(room));
        room /= sizes[sizes.len() - 1];
    }
    let (places, mut shape) = (g.permutation(sizes.len()), sizes.clone());
    places.iter().zip(sizes).for_each(|(&place, size)| shape[place as usize] = size);
    let numbers = DotDimensionNumbers {
        lhs_contracting_dimensions: shared[..contracted].into(),
        rhs_contracting_dimensions: places[..contracted].into(),
        lhs_batching_dimensions: shared[contracted..].into(),
        rhs_batching_dimensions: places[contracted..shared.len()].into(),
    };
    if g.portable && x.element().is_bool() || depth as f64 * TERM > exact_range(ElementType::F32) {
        return Ok(());
    }
    let (y, element) = (g.shaped_tamed(&shape, x.element())?, widened(g, x.element()));
    let options = DotGeneralOptions { element_type: Some(g.mlir(element)), ..Default::default() };
    let mut value = g.b.dot_general_with(x.value, y.value, &numbers, options)?;
    if g.one_in(5) {
        let order = g.permutation(Known::any(value).rank());
        value = g.b.transpose(value, &order)?;
    }
    g.keep(Known::within(value, depth as f64 * TERM))
}

fn dot(g: &mut Generator<'_>) -> Result<()> {
    let element = g.element(|element| can_sum(element) && !element.is_bool());
    let side = (g.limit as f64).sqrt() as i64 + 2;
    let [rows, depth, columns] = [(); 3].map(|()| g.size(side.min(257)));
    let (x, y) = (g.shaped_tamed(&[rows, depth], element)?, g.shaped_tamed(&[depth, columns], element)?);
    let value = match g.below(3) {
        0 => g.b.einsum(x.value, y.value, "ij,jk->ki", g.ty(&[columns, rows], element))?,
        _ => g.b.dot(x.value, y.value)?,
    };
    g.keep(Known::within(value, depth as f64 * TERM))
}

/// Each of the three modes: the groups cut a free, a contracting or a batching dimension.
fn ragged_dot(g: &mut Generator<'_>) -> Result<()> {
    if g.portable {
        return Ok(());
    }
    let element = g.among(&[ElementType::F32, ElementType::F64, ElementType::I32]);
    let ([rows, depth, columns], [batch, groups]) = ([(); 3].map(|()| g.size(17)), [(); 2].map(|()| g.size(4)));
    let (left, right, ragged) = match g.below(3) {
        0 => (vec![rows, depth], vec![groups, depth, columns], 0),
        1 => (vec![rows, depth], vec![depth, columns], 1),
        _ => (vec![batch, rows, depth], vec![batch, depth, columns], 0),
    };
    let batching = vec![0; left.len() - 2];
    let numbers = ChloRaggedDotDimensionNumbers {
        lhs_contracting_dimensions: vec![left.len() as i64 - 1],
        rhs_contracting_dimensions: vec![right.len() as i64 - 2],
        lhs_ragged_dimensions: vec![ragged],
        rhs_group_dimensions: vec![0; right.len() - left.len()],
        lhs_batching_dimensions: batching.clone(),
        rhs_batching_dimensions: batching,
    };
    let index = g.index_element();
    let sizes = g.indices(&[groups], index, left[ragged as usize] / groups + 1)?;
    let (x, y) = (g.shaped_tamed(&left, element)?, g.shaped_tamed(&right, element)?);
    g.keep(Known::within(g.b.chlo_ragged_dot(x.value, y.value, sizes, &numbers)?, depth as f64 * TERM))
}

fn convolution(g: &mut Generator<'_>) -> Result<()> {
    let rank = g.among(&[2, 3, 3, 4, 4]);
    // XLA convolves integers as floats.
    let x = match g.portable {
        true => g.pick_tamed(rank, |element| element.real().is_float())?,
        false => g.pick_tamed(rank, |element| can_sum(element) && !element.is_bool())?,
    };
    let [input, kernel, output] = [(); 3].map(|()| g.permutation(x.rank()));
    let [batch, features] = [0, 1].map(|role| x.shape()[input[role] as usize]);
    let mut divisor = |size: i64| g.among(&(1..=size.max(1)).filter(|part| size % part == 0).collect::<Vec<_>>());
    let choices = [(1, 1), (1, 1), (1, 1), (divisor(features), 1), (features.max(1), 1), (1, divisor(batch))];
    let (groups, batch_groups) = g.among(&choices);
    let mut shape = vec![0; x.rank()];
    let room = (g.limit / x.count() * features / groups).min(300_000 / x.count()).min(g.limit / features.max(1));
    shape[kernel[0] as usize] = features / groups;
    shape[kernel[1] as usize] = groups * batch_groups * g.size(room / batch_groups);
    let (mut strides, mut padding, mut base, mut spread, mut reversal) = (vec![], vec![], vec![], vec![], vec![]);
    for (&axis, &source) in kernel[2..].iter().zip(&input[2..]) {
        let (window, dilation) = (1 + g.below(if x.rank() > 4 { 2 } else { 3 }), g.among(&[1, 1, 1, 2]));
        let size = x.shape()[source as usize];
        let low = g.among(&[0, window / 2, window / 2, 2, -1]).max(1 - size.max(1));
        shape[axis as usize] = window;
        strides.push(g.among(&[1, 1, 2, 3]));
        padding.push([low, g.among(&[0, (window - 1) / 2]).max((window - 1) * dilation + 1 - size - low)]);
        base.push(g.among(&[1, 1, 1, 1, 2, 3]));
        spread.push(dilation);
        reversal.push(g.one_in(5));
    }
    let numbers = ConvDimensionNumbers {
        input_batch_dimension: input[0],
        input_feature_dimension: input[1],
        input_spatial_dimensions: input[2..].into(),
        kernel_input_feature_dimension: kernel[0],
        kernel_output_feature_dimension: kernel[1],
        kernel_spatial_dimensions: kernel[2..].into(),
        output_batch_dimension: output[0],
        output_feature_dimension: output[1],
        output_spatial_dimensions: output[2..].into(),
    };
    let bound = (features * 9) as f64 * TERM;
    if bound > exact_range(ElementType::F32) {
        return Ok(());
    }
    let (weights, element) = (g.shaped_tamed(&shape, x.element())?, widened(g, x.element()));
    let is_given = |list: &[i64]| list.iter().any(|&amount| amount != 1);
    let options = ConvolutionOptions {
        window_strides: is_given(&strides).then_some(&strides),
        padding: padding.iter().any(|pair| *pair != [0, 0]).then_some(&padding),
        lhs_dilation: is_given(&base).then_some(&base),
        rhs_dilation: is_given(&spread).then_some(&spread),
        window_reversal: (reversal.contains(&true) && !g.portable).then_some(&reversal),
        element_type: Some(g.mlir(element)),
        ..Default::default()
    };
    let value = g.b.convolution_with(x.value, weights.value, &numbers, groups, batch_groups, options)?;
    g.keep(Known::within(value, bound))
}
