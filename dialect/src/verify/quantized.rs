//! Constraints on quantized types, and on how the parameters of operands and results relate.

use hlo_bridge::{Op, Quantization, Signedness, Type};

use super::list::{Result, listed};
use super::tensor::{Dim, Tensor, product, tensor};
use crate::{ConvDimensionNumbers, View, ensure, ops};

/// Checks an op that has a quantized operand or result, once its shapes are known to be right.
pub(super) fn check(op: Op, view: View) -> Result {
    op.operands().chain(op.results()).try_for_each(|value| well_formed(&tensor(value)))?;
    match view {
        View::Add(add) => sum([add.lhs(), add.rhs(), add.result()].map(|value| value.ty().element())),
        View::UniformQuantize(_) => {
            let [from, to] = [op.operand(0), op.result(0)].map(|value| expressed(value.ty().element()));
            ensure!(from == to, "uniform_quantize_c2", "the result must express the operand's {from}, not {to}");
            Ok(())
        }
        View::BroadcastInDim(view) => broadcast("broadcast_in_dim", op, &view.broadcast_dimensions()),
        View::DynamicBroadcastInDim(view) => broadcast("dynamic_broadcast_in_dim", op, &view.broadcast_dimensions()),
        View::Reshape(_) => reshape("reshape", op),
        View::DynamicReshape(_) => reshape("dynamic_reshape", op),
        View::Transpose(view) => transpose(op, &view.permutation()),
        View::DotGeneral(view) => dot_general(op, &view.dot_dimension_numbers().rhs_contracting_dimensions),
        View::Convolution(view) => convolution(op, &view.dimension_numbers()),
        View::DynamicConv(view) => convolution(op, &view.dimension_numbers()),
        _ => Ok(()),
    }
}

fn well_formed(tensor: &Tensor) -> Result {
    let Some(Quantization { storage, min, max, zero_points, axis, .. }) = tensor.element.as_quantized() else {
        return Ok(());
    };
    let stores =
        matches!(storage.as_integer(), Some((2 | 4 | 8 | 16 | 32, Signedness::Signless | Signedness::Unsigned)));
    ensure!(stores, "quantized_type_c1", "{storage} cannot be a storage type");
    let inside = zero_points.iter().all(|point| (min..=max).contains(point));
    ensure!(inside, "quantized_type_c8", "the zero points {zero_points:?} must lie in [{min}, {max}]");
    if let Some(axis) = axis {
        tensor.has_axis("quantized_type_c12", "the quantization dimension", axis)?;
        let count = zero_points.len();
        let covers = tensor.dim(axis).fits(Dim::Fixed(count as i64));
        ensure!(covers, "quantized_type_c13", "dimension {axis} has size {}, but {count} scales", tensor.dim(axis));
    }
    Ok(())
}

/// The float type that a quantized type stands for; any other type itself.
pub(super) fn expressed(element: Type) -> Type {
    element.as_quantized().map_or(element, |quantization| quantization.expressed)
}

fn storage(quantization: &Quantization) -> (Option<u32>, bool) {
    (quantization.storage.bits(), quantization.signed)
}

fn sum(types: [Type; 3]) -> Result {
    let all = listed(types);
    let [Some(lhs), Some(rhs), Some(result)] = types.map(Type::as_quantized) else {
        return Err(violation!("add_c2", "all or none of {all} must be quantized"));
    };
    for (operand, same_axis) in [(&lhs, "add_c6"), (&rhs, "add_c7")] {
        ensure!(storage(operand) == storage(&result), "add_c3", "{all} must have one storage type");
        ensure!(operand.expressed == result.expressed, "add_c4", "{all} must have one expressed type");
        let per_axis = lhs.axis.or(rhs.axis).is_some();
        ensure!(per_axis == result.axis.is_some(), "add_c5", "of {all}, the result is per-axis just if an operand is");
        ensure!(
            operand.axis.is_none() || operand.axis == result.axis,
            same_axis,
            "{all} must be quantized along one axis"
        );
    }
    Ok(())
}

/// The parameters of the first operand and of the result, which inference has found to be quantized alike.
fn ends(op: Op) -> Option<(Quantization, Quantization)> {
    op.operand(0).ty().element().as_quantized().zip(op.result(0).ty().element().as_quantized())
}

fn same_scales(constraint: String, from: &Quantization, to: &Quantization) -> Result {
    ensure!(
        from.scales == to.scales && from.zero_points == to.zero_points,
        constraint,
        "the result must have the scales {:?} and zero points {:?}, not {:?} and {:?}",
        from.scales,
        from.zero_points,
        to.scales,
        to.zero_points,
    );
    Ok(())
}

fn broadcast(name: &str, op: Op, axes: &[i64]) -> Result {
    let Some((mut from, to)) = ends(op) else { return Ok(()) };
    let Some((axis, actual)) = from.axis.zip(to.axis) else { return same_scales(format!("{name}_c1"), &from, &to) };
    let placed = axes.get(axis as usize) == Some(&actual);
    ensure!(
        placed,
        format!("{name}_c6"),
        "broadcast_dimensions {axes:?} must map quantized dimension {axis} to {actual}"
    );
    if let ([scale], [point]) = (&from.scales[..], &from.zero_points[..]) {
        (from.scales, from.zero_points) = (vec![*scale; to.scales.len()], vec![*point; to.scales.len()]);
    }
    same_scales(format!("{name}_c6"), &from, &to)
}

fn reshape(name: &str, op: Op) -> Result {
    let Some((from, to)) = ends(op) else { return Ok(()) };
    same_scales(format!("{name}_c1"), &from, &to)?;
    let (operand, result) = (tensor(op.operand(0)), tensor(op.result(0)));
    let outer = |tensor: &Tensor, axis: Option<i64>| product(tensor.dims.get(..axis? as usize)?);
    if let Some((before, after)) = outer(&operand, from.axis).zip(outer(&result, to.axis)) {
        let constraint = format!("{name}_c3");
        ensure!(
            before == after,
            constraint,
            "the sizes before the quantized dimension multiply to {before}, then {after}"
        );
    }
    Ok(())
}

/// The element type of a transposed tensor, whose quantized dimension has moved.
pub(super) fn transposed<'c>(element: Type<'c>, permutation: &[i64]) -> Type<'c> {
    let moved = element.as_quantized().and_then(|mut quantization| {
        quantization.axis = Some(permutation.iter().position(|&axis| Some(axis) == quantization.axis)? as i64);
        quantization.ty()
    });
    moved.unwrap_or(element)
}

fn transpose(op: Op, permutation: &[i64]) -> Result {
    let Some((from, to)) = ends(op) else { return Ok(()) };
    if let Some((before, after)) = from.axis.zip(to.axis) {
        let moves = permutation.get(after as usize) == Some(&before);
        ensure!(moves, "transpose_c4", "permutation {permutation:?} must move quantized dimension {before} to {after}");
    }
    same_scales("transpose_c1".into(), &from, &to)
}

/// The constraints that a quantized dot and convolution share. Gives the parameters of `rhs` and of the result.
fn contraction<'c>(constraints: [&str; 5], op: Op<'c>) -> Result<(Quantization<'c>, Option<Quantization<'c>>)> {
    let [which, same_storage, same_expressed, granularity, hybrid] = constraints;
    let types = [op.operand(0), op.operand(1), op.result(0)].map(|value| value.ty().element());
    let all = listed(types);
    let one_float = types.iter().all(|&ty| expressed(ty) == expressed(types[0]));
    match types.map(Type::as_quantized) {
        [None, Some(rhs), None] => {
            ensure!(one_float, hybrid, "of {all}, rhs must express the type of lhs and the result");
            Ok((rhs, None))
        }
        [Some(lhs), Some(rhs), Some(result)] => {
            ensure!(storage(&lhs) == storage(&rhs), same_storage, "of {all}, the operands must have one storage type");
            ensure!(one_float, same_expressed, "{all} must have one expressed type");
            let follows = rhs.axis.is_some() || result.axis.is_none();
            ensure!(follows, granularity, "of {all}, the result can only be per-axis if rhs is");
            Ok((rhs, Some(result)))
        }
        _ => Err(violation!(which, "of {all}, either rhs alone or all three must be quantized")),
    }
}

fn dot_general(op: Op, summed: &[i64]) -> Result {
    let constraints = ["dot_general_c14", "dot_general_c17", "dot_general_c18", "dot_general_c19", "dot_general_c20"];
    let (Quantization { zero_points, axis, .. }, _) = contraction(constraints, op)?;
    let centred = zero_points.iter().all(|&point| point == 0);
    ensure!(centred, "dot_general_c15", "the zero points {zero_points:?} of rhs must be 0");
    let free = axis.is_none_or(|axis| !summed.contains(&axis));
    ensure!(free, "dot_general_c16", "rhs must not be quantized along one of its contracting dimensions {summed:?}");
    Ok(())
}

fn convolution(op: Op, numbers: &ConvDimensionNumbers) -> Result {
    let constraints = ["convolution_c28", "convolution_c31", "convolution_c32", "convolution_c33", "convolution_c34"];
    let (rhs, result) = contraction(constraints, op)?;
    for (constraint, name, axis, features) in [
        ("convolution_c29", "rhs", rhs.axis, numbers.kernel_output_feature_dimension),
        ("convolution_c30", "the result", result.and_then(|result| result.axis), numbers.output_feature_dimension),
    ] {
        let axis = axis.unwrap_or(features);
        ensure!(
            axis == features,
            constraint,
            "{name} must be quantized along its output features {features}, not {axis}"
        );
    }
    Ok(())
}

/// MHLO's `dequantize` unpacks each word of the last dimension, and may then reverse the order of the dimensions.
pub(super) fn dequantize(op: ops::Dequantize) -> Result<Tensor> {
    let input = tensor(op.input());
    let packed = input.element.bits() == Some(32) && !input.is_scalar();
    ensure!(packed, "dequantize", "the input must be a tensor of i32 with a dimension, not {input}");
    let last = input.rank() as i64 - 1;
    let unpacked = input.dim(last).map("dequantize", |size| size * if op.is_16bits() { 2 } else { 4 })?;
    let mut result = input.with_dim(last, unpacked);
    if op.transpose_output() {
        result.dims.reverse();
    }
    Ok(result.with_element(Type::float(input.element.context(), "bf16").unwrap_or(input.element)))
}
