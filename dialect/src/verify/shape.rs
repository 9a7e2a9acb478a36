//! Ops that move elements without reading them, and ops on shapes.

use hlo_bridge::{Type, Value};

use super::list::{List, Result};
use super::operand::{constant_integers, has_length, shaped_by};
use super::tensor::{Dim, Dims, Tensor, tensor, tensors};
use crate::{Flavor, ensure, ops};

pub(super) fn iota(op: ops::Iota) -> Result<Tensor> {
    let result = tensor(op.result());
    result.has_axis("iota_c1", "iota_dimension", op.iota_dimension())?;
    Ok(result)
}

pub(super) fn dynamic_iota(op: ops::DynamicIota) -> Result<Tensor> {
    let result = shaped_by("dynamic_iota_c2", op.output_shape(), &tensor(op.result()))?;
    result.has_axis("dynamic_iota_c1", "iota_dimension", op.iota_dimension())?;
    Ok(result)
}

pub(super) fn broadcast<'c>(operand: &Tensor<'c>, sizes: &[i64]) -> Result<Tensor<'c>> {
    List("broadcast_sizes", sizes).is_at_least("broadcast", 0)?;
    let leading = sizes.iter().map(|&size| Dim::Fixed(size));
    Ok(if operand.ranked { operand.with_dims(leading.chain(operand.dims.iter().copied())) } else { operand.clone() })
}

/// Checks that `result` repeats `operand`, whose dimensions it has at `axes`.
fn expands([length, range, unique, sizes]: [&str; 4], operand: &Tensor, axes: &[i64], result: &Tensor) -> Result {
    let list = List("broadcast_dimensions", axes);
    list.has_length(length, operand.or_rank(axes.len()).rank())?;
    if result.ranked { list.is_below(range, result.rank()) } else { list.is_at_least(range, 0) }?;
    list.is_unique(unique)?;
    for (from, (&dim, &axis)) in operand.dims.iter().zip(axes).enumerate() {
        ensure!(
            dim.size().is_none_or(|size| size == 1 || dim.fits(result.dim(axis))),
            sizes,
            "dimension {from} of {operand} must have size 1, or that of dimension {axis} of {result}",
        );
    }
    Ok(())
}

pub(super) fn broadcast_in_dim(op: ops::BroadcastInDim) -> Result<Tensor> {
    let (operand, result) = (tensor(op.operand()), tensor(op.result()));
    let constraints = ["broadcast_in_dim_c2", "broadcast_in_dim_c3", "broadcast_in_dim_c4", "broadcast_in_dim_c5"];
    expands(constraints, &operand, &op.broadcast_dimensions(), &result)?;
    Ok(result.with_element(operand.element))
}

pub(super) fn dynamic_broadcast_in_dim(op: ops::DynamicBroadcastInDim) -> Result<Tensor> {
    let (operand, axes) = (tensor(op.operand()), op.broadcast_dimensions());
    let result = shaped_by("dynamic_broadcast_in_dim_c7", op.output_dimensions(), &tensor(op.result()))?;
    let constraints = [
        "dynamic_broadcast_in_dim_c2",
        "dynamic_broadcast_in_dim_c3",
        "dynamic_broadcast_in_dim_c4",
        "dynamic_broadcast_in_dim_c5",
    ];
    expands(constraints, &operand, &axes, &result)?;
    let growing = op.known_expanding_dimensions().unwrap_or_default();
    let steady = op.known_nonexpanding_dimensions().unwrap_or_default();
    let (growing, steady) =
        (List("known_expanding_dimensions", &growing), List("known_nonexpanding_dimensions", &steady));
    growing.is_unique_with("dynamic_broadcast_in_dim_c8", steady)?;
    growing.is_below("dynamic_broadcast_in_dim_c9", axes.len())?;
    steady.is_below("dynamic_broadcast_in_dim_c10", axes.len())?;
    Ok(result.with_element(operand.element))
}

pub(super) fn reshape<'c>(constraint: &str, operand: &Tensor<'c>, result: &Tensor<'c>) -> Result<Tensor<'c>> {
    if let Some((before, after)) = operand.count().zip(result.count()) {
        ensure!(before == after, constraint, "{operand} has {before} elements, but {result} has {after}");
    }
    Ok(result.with_element(operand.element))
}

pub(super) fn dynamic_reshape(op: ops::DynamicReshape) -> Result<Tensor> {
    let result = shaped_by("dynamic_reshape_c4", op.output_shape(), &tensor(op.result()))?;
    reshape("dynamic_reshape_c2", &tensor(op.operand()), &result)
}

pub(super) fn transpose<'c>(operand: &Tensor<'c>, permutation: &[i64]) -> Result<Tensor<'c>> {
    List("permutation", permutation).is_permutation("transpose_c2", operand.or_rank(permutation.len()).rank())?;
    let element = super::quantized::transposed(operand.element, permutation);
    Ok(operand.with_dims(operand.dims_at(permutation)).with_element(element))
}

pub(super) fn reverse<'c>(operand: Tensor<'c>, dimensions: &[i64]) -> Result<Tensor<'c>> {
    List("dimensions", dimensions).is_unique("reverse_c2")?;
    dimensions.iter().try_for_each(|&axis| operand.has_axis("reverse_c3", "dimension", axis))?;
    Ok(operand)
}

pub(super) fn concatenate(op: ops::Concatenate) -> Result<Tensor> {
    let (inputs, axis) = (tensors(op.inputs()), op.dimension());
    let first = inputs.first().ok_or_else(|| violation!("concatenate_c3", "there must be at least one input"))?;
    let (mut others, mut total) = (first.with_dim(axis, Dim::Unknown), Dim::Fixed(0));
    for input in &inputs {
        first.same_element("concatenate_c1", input)?;
        input.has_axis("concatenate_c4", "dimension", axis)?;
        others = others.meet(&input.with_dim(axis, Dim::Unknown)).ok_or_else(|| {
            violation!("concatenate_c2", "{input} must match the inputs before it, {others}, outside dimension {axis}")
        })?;
        total = match (total.limit(), input.dim(axis)) {
            (None, _) => Dim::Unknown,
            (Some(sum), Dim::Fixed(size)) => total.map("concatenate_c6", |_| i128::from(sum) + i128::from(size))?,
            (Some(sum), dim) => dim.map("concatenate_c6", |bound| i128::from(sum) + bound)?,
        };
    }
    Ok(others.with_dim(axis, total))
}

pub(super) fn slice<'c>(operand: &Tensor<'c>, starts: &[i64], limits: &[i64], strides: &[i64]) -> Result<Tensor<'c>> {
    let operand = operand.or_rank(starts.len());
    for list in [List("start_indices", starts), List("limit_indices", limits), List("strides", strides)] {
        list.has_length("slice_c2", operand.rank())?;
    }
    List("strides", strides).is_at_least("slice_c4", 1)?;
    let along = |(axis, dim): (usize, &Dim)| {
        let (start, limit) = (starts[axis], limits[axis]);
        let inside = (0..=limit).contains(&start) && dim.holds(limit);
        ensure!(inside, "slice_c3", "the range {start}:{limit} must lie within dimension {axis} of {operand}");
        Ok(Dim::Fixed(((limit - start) as u64).div_ceil(strides[axis] as u64) as i64))
    };
    Ok(operand.with_dims(operand.dims.iter().enumerate().map(along).collect::<Result<Dims>>()?))
}

fn padded<'c>([length, gaps, shape]: [&str; 3], operand: &Tensor<'c>, amounts: [&[i64]; 3]) -> Result<Tensor<'c>> {
    let [low, high, interior] = amounts;
    let operand = operand.or_rank(low.len());
    for list in [List("edge_padding_low", low), List("edge_padding_high", high), List("interior_padding", interior)] {
        list.has_length(length, operand.rank())?;
    }
    List("interior_padding", interior).is_at_least(gaps, 0)?;
    let along = |(axis, dim): (usize, &Dim)| {
        let [low, high, interior] = amounts.map(|list| i128::from(list[axis]));
        dim.map(shape, |size| low + size + (size - 1).max(0) * interior + high)
    };
    Ok(operand.with_dims(operand.dims.iter().enumerate().map(along).collect::<Result<Dims>>()?))
}

pub(super) fn pad(op: ops::Pad) -> Result<Tensor> {
    let operand = tensor(op.operand());
    operand.same_element("pad_c1", &tensor(op.padding_value()))?;
    let amounts = [&op.edge_padding_low()[..], &op.edge_padding_high(), &op.interior_padding()];
    padded(["pad_c2", "pad_c3", "pad_c4"], &operand, amounts)
}

/// A tensor of the operand's rank, which the three lists must have as their length.
pub(super) fn resized<'c>(constraint: &str, operand: &Tensor<'c>, lists: [Value<'c>; 3]) -> Result<Tensor<'c>> {
    if !operand.ranked {
        return Ok(operand.clone());
    }
    lists.into_iter().try_for_each(|list| has_length(constraint, list, operand.rank()))?;
    Ok(operand.unranked().or_rank(operand.rank()))
}

pub(super) fn dynamic_pad(op: ops::DynamicPad) -> Result<Tensor> {
    let operand = tensor(op.operand());
    operand.same_element("dynamic_pad_c1", &tensor(op.padding_value()))?;
    let lists = [op.edge_padding_low(), op.edge_padding_high(), op.interior_padding()];
    let unknown = resized("dynamic_pad_c2", &operand, lists)?;
    match lists.map(constant_integers) {
        [Some(low), Some(high), Some(interior)] => {
            padded(["dynamic_pad_c2", "dynamic_pad_c3", "dynamic_pad_c4"], &operand, [&low, &high, &interior])
        }
        [_, _, Some(interior)] => {
            List("interior_padding", &interior).is_at_least("dynamic_pad_c3", 0).map(|()| unknown)
        }
        _ => Ok(unknown),
    }
}

pub(super) fn get_dimension_size(op: ops::GetDimensionSize) -> Result<Tensor> {
    tensor(op.operand()).has_axis("get_dimension_size_c1", "dimension", op.dimension())?;
    Ok(Tensor::scalar(Type::int(op.operand().context(), 32)))
}

pub(super) fn set_dimension_size(op: ops::SetDimensionSize, flavor: Flavor) -> Result<Tensor> {
    let (mut operand, size, axis) = (tensor(op.operand()), tensor(op.size()), op.dimension());
    let is_size = size.may_have_rank(0) && size.element.bits() == Some(32);
    ensure!(is_size, "set_dimension_size", "the size must be a tensor<i32>, not {size}");
    operand.has_axis("set_dimension_size", "dimension", axis)?;
    operand.flavor = flavor;
    let dim = match (operand.dim(axis).limit(), constant_integers(op.size()).as_deref()) {
        (Some(limit), Some(&[size])) if size == limit => Dim::Fixed(limit),
        (Some(limit), _) => Dim::AtMost(limit),
        (None, _) => Dim::Unknown,
    };
    Ok(operand.with_dim(axis, dim))
}

pub(super) fn minimum_broadcast_shapes(op: ops::MinimumBroadcastShapes) -> Result {
    let (shapes, results) = (op.shapes().len(), op.results().len());
    ensure!(
        shapes >= 2 && shapes == results,
        "minimum_broadcast_shapes",
        "there must be at least two shapes and a result for each, not {shapes} and {results}",
    );
    Ok(())
}
