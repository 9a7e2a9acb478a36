//! The ops that move elements without reading them.

use hlo_bridge::{Affine, DYNAMIC, Op, Type, Value};
use hlo_dialect::attributes::ComparisonDirection;
use hlo_dialect::{Kind, ops, types};
use hlo_runtime::{ElementType, Error};

use super::emit::{Emitter, Order, Scalar, Tensor, picking};
use super::function::{Lowered, Lowering};
use super::signature::{element_of, shape_of};

/// Padding given at run time must be smaller than this, so that no size or position overflows.
const PADDING_LIMIT: i64 = 1 << 31;

pub fn axes(dimensions: &[i64]) -> Vec<usize> {
    dimensions.iter().map(|&axis| axis as usize).collect()
}

/// The axes below `rank` that none of the lists names.
pub fn other_axes(rank: usize, lists: &[&[usize]]) -> Vec<usize> {
    (0..rank).filter(|axis| !lists.iter().any(|list| list.contains(axis))).collect()
}

pub fn pick<T: Copy>(items: &[T], axes: &[usize]) -> Vec<T> {
    axes.iter().map(|&axis| items[axis]).collect()
}

/// A copy of `items` with another item at one place.
pub fn replaced<T: Copy>(items: &[T], at: usize, item: T) -> Vec<T> {
    let mut items = items.to_vec();
    items[at] = item;
    items
}

/// The sizes that a tensor gives for a result of type `ty`, checked against that type.
pub fn result_shape<'c>(b: &Lowering<'c>, sizes: Value<'c>, ty: Type<'c>) -> Vec<Value<'c>> {
    let shape = b.size_list(&b.tensor(sizes), shape_of(ty).len());
    b.conform(&b.zeros(&shape, ElementType::Bool), ty).shape
}

pub fn iota<'c>(b: &Lowering<'c>, op: ops::Iota<'c>) -> Tensor<'c> {
    let ty = op.result().ty();
    positions(b, &b.indices(shape_of(ty)), op.iota_dimension() as usize, element_of(ty))
}

pub fn dynamic_iota<'c>(b: &Lowering<'c>, op: ops::DynamicIota<'c>) -> Tensor<'c> {
    let ty = op.result().ty();
    positions(b, &result_shape(b, op.output_shape(), ty), op.iota_dimension() as usize, element_of(ty))
}

/// Each element's position along an axis.
pub fn positions<'c>(b: &Emitter<'c>, shape: &[Value<'c>], axis: usize, element: ElementType) -> Tensor<'c> {
    b.over(shape).produce(element, |point| b.index_as(point.index(axis), element))
}

/// The tensor of this shape whose elements are those of `tensor` at `access`.
fn rearranged<'c>(b: &Emitter<'c>, tensor: &Tensor<'c>, shape: &[Value<'c>], access: Vec<Affine>) -> Tensor<'c> {
    match tensor.as_splat() {
        Some(scalar) => Tensor::splat(scalar, shape),
        None if tensor.shape == shape && access == picking(0..shape.len()) => tensor.clone(),
        None => b.over(shape).input(tensor, access).produce(tensor.element, |point| point.inputs[0]),
    }
}

pub fn broadcast_in_dim<'c>(b: &Lowering<'c>, op: ops::BroadcastInDim<'c>) -> Lowered<Tensor<'c>> {
    let (operand, targets) = (b.tensor(op.operand()), axes(&op.broadcast_dimensions()));
    let size = |(axis, &size): (usize, &i64)| match size {
        DYNAMIC => Some(operand.shape[targets.iter().position(|&target| target == axis)?]),
        _ => Some(b.index(size)),
    };
    let shape: Option<Vec<_>> = shape_of(op.result().ty()).iter().enumerate().map(size).collect();
    let shape = shape.ok_or_else(|| Error::unsupported("has a dynamic dimension that its operand does not give"))?;
    Ok(broadcast(b, &operand, &shape, &targets, &[]))
}

pub fn dynamic_broadcast_in_dim<'c>(b: &Lowering<'c>, op: ops::DynamicBroadcastInDim<'c>) -> Tensor<'c> {
    let shape = result_shape(b, op.output_dimensions(), op.result().ty());
    let fixed = axes(&op.known_nonexpanding_dimensions().unwrap_or_default());
    broadcast(b, &b.tensor(op.operand()), &shape, &axes(&op.broadcast_dimensions()), &fixed)
}

/// `fixed` lists the operand's dimensions that are promised not to expand.
fn broadcast<'c>(
    b: &Emitter<'c>,
    operand: &Tensor<'c>,
    shape: &[Value<'c>],
    targets: &[usize],
    fixed: &[usize],
) -> Tensor<'c> {
    let (zero, one) = (b.index(0), b.index(1));
    let mut expands = Vec::new();
    for (axis, (&size, &target)) in operand.shape.iter().zip(targets).enumerate() {
        let expanding = if size == shape[target] || fixed.contains(&axis) { b.flag(false) } else { b.equal(size, one) };
        let fits = b.either(expanding, b.equal(size, shape[target]));
        b.require(
            fits,
            format_args!("dimension {axis} of a broadcast's operand must be 1 or as large as the result's"),
        );
        expands.push(expanding);
    }
    if operand.as_splat().is_some() {
        return rearranged(b, operand, shape, Vec::new());
    }
    if let Some(expands) = b.all_known(&expands) {
        let access = |(expands, &target)| if expands == 1 { Affine::Constant(0) } else { Affine::Dim(target) };
        return rearranged(b, operand, shape, expands.into_iter().zip(targets).map(access).collect());
    }
    b.over(shape).produce(operand.element, |point| {
        let at = |(&expands, &target)| b.choose(expands, zero, point.index(target));
        b.read(operand, &expands.iter().zip(targets).map(at).collect::<Vec<_>>())
    })
}

pub fn reshape<'c>(b: &Lowering<'c>, op: ops::Reshape<'c>) -> Lowered<Tensor<'c>> {
    let (operand, declared) = (b.tensor(op.operand()), shape_of(op.result().ty()));
    let fixed: Vec<_> = declared.iter().copied().filter(|&size| size != DYNAMIC).collect();
    if declared.len() > fixed.len() + 1 {
        return Err(Error::unsupported("has several dynamic dimensions; use dynamic_reshape"));
    }
    let rest = || b.div(b.product(&operand.shape), b.max(b.product(&b.indices(&fixed)), b.index(1)));
    let shape: Vec<_> = declared.iter().map(|&size| if size == DYNAMIC { rest() } else { b.index(size) }).collect();
    Ok(checked_reshape(b, &operand, &shape))
}

pub fn dynamic_reshape<'c>(b: &Lowering<'c>, op: ops::DynamicReshape<'c>) -> Tensor<'c> {
    let shape = result_shape(b, op.output_shape(), op.result().ty());
    if shape.len() > 1 && b.all_known(&shape).is_none() {
        // The product of the sizes could wrap around to the right number.
        let sizes = shape.iter().map(|&size| b.index_as(size, ElementType::F64));
        let count = sizes.fold(b.number(ElementType::F64, 1.0), |count, size| b.binary(Kind::Multiply, count, size));
        let fits = b.compare(ComparisonDirection::Lt, Order::Partial, count, b.number(count.element, 2f64.powi(62)));
        b.assert(fits.value, "a reshape asks for more elements than any tensor can have");
    }
    checked_reshape(b, &b.tensor(op.operand()), &shape)
}

fn checked_reshape<'c>(b: &Emitter<'c>, operand: &Tensor<'c>, shape: &[Value<'c>]) -> Tensor<'c> {
    b.agree(b.product(&operand.shape), b.product(shape), "the numbers of elements before and after a reshape");
    b.reshape(operand, shape)
}

pub fn transpose<'c>(b: &Lowering<'c>, op: ops::Transpose<'c>) -> Tensor<'c> {
    let (operand, permutation) = (b.tensor(op.operand()), axes(&op.permutation()));
    let mut inverse = permutation.clone();
    permutation.iter().enumerate().for_each(|(at, &axis)| inverse[axis] = at);
    rearranged(b, &operand, &pick(&operand.shape, &permutation), picking(inverse))
}

pub fn reversed<'c>(b: &Emitter<'c>, tensor: &Tensor<'c>, mirrored: &[usize]) -> Tensor<'c> {
    let access = |axis| match mirrored.contains(&axis) {
        true => Some(Affine::Dim(axis) * -1 + Affine::Constant(b.known(tensor.shape[axis])? - 1)),
        false => Some(Affine::Dim(axis)),
    };
    if let Some(access) = (0..tensor.rank()).map(access).collect() {
        return rearranged(b, tensor, &tensor.shape, access);
    }
    let last: Vec<_> = tensor.shape.iter().map(|&size| b.offset(size, -1)).collect();
    b.over(&tensor.shape).produce(tensor.element, |point| {
        let mut position = point.indices();
        mirrored.iter().for_each(|&axis| position[axis] = b.sub(last[axis], position[axis]));
        b.read(tensor, &position)
    })
}

pub fn concatenate<'c>(b: &Emitter<'c>, inputs: &[Tensor<'c>], axis: usize) -> Tensor<'c> {
    let total = inputs.iter().fold(b.index(0), |total, input| b.add(total, input.shape[axis]));
    let merge = |shape: Vec<_>, input: &Tensor<'c>| {
        b.agree_all(&shape, &replaced(&input.shape, axis, total), "the sizes of concatenated tensors")
    };
    let shape = inputs.iter().fold(replaced(&inputs[0].shape, axis, total), merge);
    if b.is_single(&shape[..axis])
        && b.all_known(&shape).is_some()
        && let Some(lists) = inputs.iter().map(|input| b.listed(input)).collect::<Option<Vec<_>>>()
        && b.listed(&b.zeros(&shape, inputs[0].element)).is_some()
    {
        return b.listing(&lists.concat(), &shape);
    }
    let (mut result, mut offsets) = (b.empty(&shape, inputs[0].element), b.repeated(0, shape.len()));
    for input in inputs {
        result = b.paste(&result, &offsets, &b.described(input, &replaced(&shape, axis, input.shape[axis])));
        offsets[axis] = b.add(offsets[axis], input.shape[axis]);
    }
    result
}

pub fn slice<'c>(b: &Lowering<'c>, op: ops::Slice<'c>) -> Tensor<'c> {
    let [starts, limits, strides] = [op.start_indices(), op.limit_indices(), op.strides()].map(|list| b.indices(&list));
    sliced(b, &b.tensor(op.operand()), &starts, &limits, &strides)
}

pub fn sliced<'c>(
    b: &Emitter<'c>,
    tensor: &Tensor<'c>,
    starts: &[Value<'c>],
    limits: &[Value<'c>],
    strides: &[Value<'c>],
) -> Tensor<'c> {
    let size = |axis: usize| {
        let (start, limit, stride) = (starts[axis], limits[axis], strides[axis]);
        let chain = [(b.index(0), start), (start, limit), (limit, tensor.shape[axis]), (b.index(1), stride)];
        let valid = b.all(chain.map(|(low, high)| b.at_most(low, high)));
        b.require(valid, format_args!("a slice needs 0 <= start <= limit <= size and stride > 0 in dimension {axis}"));
        b.ceil_div(b.sub(limit, start), stride)
    };
    b.strided_slice(tensor, starts, &(0..tensor.rank()).map(size).collect::<Vec<_>>(), strides)
}

/// What is put around and between the elements along one dimension. Negative edges crop.
#[derive(Clone, Copy)]
pub struct Padding<'c> {
    pub low: Value<'c>,
    pub high: Value<'c>,
    pub interior: Value<'c>,
}

impl<'c> Padding<'c> {
    pub fn none(b: &Emitter<'c>) -> Self {
        Self { low: b.index(0), high: b.index(0), interior: b.index(0) }
    }

    /// The size of a dimension after padding, which may be negative.
    pub fn applied_to(self, b: &Emitter<'c>, size: Value<'c>) -> Value<'c> {
        let gaps = b.mul(b.max(b.offset(size, -1), b.index(0)), self.interior);
        b.add(b.add(size, gaps), b.add(self.low, self.high))
    }

    /// Checks the amounts that are given at run time.
    pub fn check(self, b: &Emitter<'c>) {
        let edges = b.dynamic_sizes(&[self.low, self.high]).into_iter();
        let edges = edges.map(|edge| b.within(b.offset(edge, PADDING_LIMIT), b.index(2 * PADDING_LIMIT)));
        let limit = if b.known(self.interior).is_some() { i64::MAX } else { PADDING_LIMIT };
        let valid = b.both(b.all(edges), b.within(self.interior, b.index(limit)));
        b.require(valid, "padding must be below 2^31 in magnitude, and interior padding must not be negative");
    }
}

pub fn pad<'c>(b: &Lowering<'c>, op: ops::Pad<'c>) -> Tensor<'c> {
    if let Some(padded) = pad_by_choice(b, op) {
        return padded;
    }
    let amounts = [op.edge_padding_low(), op.edge_padding_high(), op.interior_padding()].map(|list| b.indices(&list));
    pad_by(b, &b.tensor(op.operand()), b.scalar(op.padding_value()), amounts)
}

/// The fewest elements after the last padded axis for which one choice is made.
const CHOSEN_RUN: i64 = 32;

/// A pad that is only added to, as in a gradient, as a choice for each run of elements. That fuses into the sum.
fn pad_by_choice<'c>(b: &Lowering<'c>, op: ops::Pad<'c>) -> Option<Tensor<'c>> {
    let (low, sizes, shape) =
        (op.edge_padding_low(), op.operand().ty().static_shape()?, op.result().ty().static_shape()?);
    let moved = (0..sizes.len()).filter(|&axis| low[axis] != 0 || sizes[axis] != shape[axis]).collect::<Vec<_>>();
    let is_added = op.result().has_one_use() && op.result().uses().all(|(user, _)| Kind::of(user) == Some(Kind::Add));
    let is_dense = op.interior_padding().iter().all(|&gap| gap == 0) && !sizes.contains(&0);
    (is_added && is_dense && sizes[moved.last()? + 1..].iter().product::<i64>() >= CHOSEN_RUN).then_some(())?;
    let (operand, filler) = (b.tensor(op.operand()), b.scalar(op.padding_value()));
    Some(b.over(&b.indices(shape)).produce(operand.element, |point| {
        let (mut position, mut is_inside) = (point.indices(), b.flag(true));
        for &axis in &moved {
            let own = b.offset(position[axis], -low[axis]);
            position[axis] = b.clamp(own, b.index(sizes[axis] - 1));
            is_inside = b.both(is_inside, b.equal(position[axis], own));
        }
        b.select(is_inside, b.read(&operand, &position), filler)
    }))
}

pub fn dynamic_pad<'c>(b: &Lowering<'c>, op: ops::DynamicPad<'c>) -> Tensor<'c> {
    let operand = b.tensor(op.operand());
    let amounts = [op.edge_padding_low(), op.edge_padding_high(), op.interior_padding()];
    pad_by(b, &operand, b.scalar(op.padding_value()), amounts.map(|list| b.index_list(&b.tensor(list), operand.rank())))
}

fn pad_by<'c>(b: &Emitter<'c>, operand: &Tensor<'c>, filler: Scalar<'c>, amounts: [Vec<Value<'c>>; 3]) -> Tensor<'c> {
    let [low, high, interior] = amounts;
    let padding: Vec<_> =
        itertools::izip!(low, high, interior).map(|(low, high, interior)| Padding { low, high, interior }).collect();
    padding.iter().for_each(|each| each.check(b));
    let shape: Vec<_> = padding.iter().zip(&operand.shape).map(|(each, &size)| each.applied_to(b, size)).collect();
    b.require_sizes(&shape);
    padded(b, operand, filler, &padding, &shape)
}

/// Pads to `shape`, which is what the padding gives, or 0 where that is negative.
pub fn padded<'c>(
    b: &Emitter<'c>,
    tensor: &Tensor<'c>,
    filler: Scalar<'c>,
    padding: &[Padding<'c>],
    shape: &[Value<'c>],
) -> Tensor<'c> {
    let zero = b.index(0);
    let [mut firsts, mut counts, mut offsets, mut strides] = [const { Vec::new() }; 4];
    for (each, &size) in padding.iter().zip(&tensor.shape) {
        let stride = b.offset(each.interior, 1);
        let cropped = |edge| b.ceil_div(b.max(b.sub(zero, edge), zero), stride);
        let (first, last) = (cropped(each.low), cropped(each.high));
        let (count, any) = if first == zero && last == zero && stride == b.index(1) {
            (size, b.flag(true))
        } else {
            let count = b.max(b.sub(size, b.add(first, last)), zero);
            (count, b.less(zero, count))
        };
        firsts.push(b.choose(any, first, zero));
        counts.push(count);
        offsets.push(b.choose(any, b.add(each.low, b.mul(first, stride)), zero));
        strides.push(stride);
    }
    b.strided_paste(&Tensor::splat(filler, shape), &offsets, &strides, &b.slice(tensor, &firsts, &counts))
}

pub fn get_dimension_size<'c>(b: &Lowering<'c>, op: ops::GetDimensionSize<'c>) -> Tensor<'c> {
    let size = b.tensor(op.operand()).shape[op.dimension() as usize];
    b.require(b.at_most(size, b.index(i32::MAX.into())), "a size must be below 2^31 to be taken as an i32");
    b.size_as(size, element_of(op.result().ty())).into()
}

/// `shape.shape_of`
pub fn sizes_of<'c>(b: &Lowering<'c>, op: Op<'c>) -> Tensor<'c> {
    let (operand, element) = (b.tensor(op.operand(0)), element_of(op.result(0).ty()));
    let shape = [b.index(operand.rank() as i64)];
    let sizes: Vec<_> = operand.shape.iter().map(|&size| b.index_as(size, element)).collect();
    if sizes.is_empty() { b.zeros(&shape, element) } else { b.listing(&sizes, &shape) }
}

/// A bounded tensor is stored at its actual size. Elements that a larger size uncovers are zero.
pub fn set_dimension_size<'c>(b: &Lowering<'c>, op: ops::SetDimensionSize<'c>) -> Tensor<'c> {
    let (operand, axis, ty) = (b.tensor(op.operand()), op.dimension() as usize, op.operand().ty());
    let (size, fixed) = (b.to_index(b.scalar(op.size())), shape_of(ty)[axis]);
    let bound = types::limits(ty)[axis];
    let bound = if bound == DYNAMIC { i32::MAX.into() } else { bound };
    b.assert(b.within(size, b.index(bound + 1)), format_args!("the size of dimension {axis} must be in 0..={bound}"));
    let size = b.known(size).map_or(size, |size| b.index(size.clamp(0, bound)));
    let kept = b.prefix(&operand, axis, if fixed == DYNAMIC { b.min(size, operand.shape[axis]) } else { size });
    b.paste(&b.zeros(&replaced(&operand.shape, axis, size), operand.element), &b.repeated(0, operand.rank()), &kept)
}
