//! Slices, padding and concatenation, empty tensors, and sizes.

use hlo_bridge::{Attr, DYNAMIC, Op, Value};
use hlo_dialect::{Flavor, Kind, ops};
use itertools::{Itertools, izip};

use super::site::{Site, can_repeat, is_empty, is_plain, require};
use super::splat::Splat;

/// Flattening a chain of n concatenations without a limit would copy n² operands.
const MOST_FLATTENED: usize = 64;

/// Looking through a concatenation costs one step for each of its inputs.
const MOST_SEARCHED: usize = 1024;

/// f(x) = constant, where the results have no elements
pub fn empty_results<'c>(op: Op<'c>, site: &Site<'c>) -> Option<Vec<Value<'c>>> {
    require(op.result_count() > 0 && op.results().all(|result| is_empty(result) && is_plain(result.ty())))?;
    require(matches!(Flavor::of(op)?, Flavor::Stablehlo | Flavor::Mhlo) && op.is_pure())?;
    require(!matches!(Kind::of(op)?, Kind::CustomCall | Kind::OptimizationBarrier))?;
    let values: Vec<_> = op.results().map(|result| Attr::dense(result.ty(), &[])).collect::<Option<_>>()?;
    values.into_iter().map(|value| site.constant(value).ok()).collect()
}

/// iota(d) = 0, where dimension d has size one
pub fn unit_iota<'c>(op: ops::Iota<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    require(site.ty().shape()?[op.iota_dimension() as usize] == 1)?;
    site.fill(0.0)
}

/// get_dimension_size(x, d) = constant, where the size is static
pub fn static_dimension_size<'c>(op: ops::GetDimensionSize<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let size = op.operand().ty().shape()?[op.dimension() as usize];
    site.fill(i32::try_from(size).ok()?.into())
}

/// set_dimension_size(x, its static size) = x
pub fn unchanged_dimension_size<'c>(op: ops::SetDimensionSize<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let size = op.operand().ty().shape()?[op.dimension() as usize];
    require(Splat::of(op.size())?.integer()? == size.into())?;
    site.reuse(op.operand())
}

/// The indices `start + i · stride` of one dimension, for `i` below `count`.
#[derive(Clone, Copy, PartialEq)]
struct Span {
    start: i64,
    count: i64,
    stride: i64,
}

impl Span {
    fn last(self) -> i64 {
        self.start + (self.count - 1) * self.stride
    }

    fn is_within(self, start: i64, size: i64) -> bool {
        start <= self.start && self.last() - start < size
    }

    fn shifted(self, by: i64) -> Self {
        Self { start: self.start + by, ..self }
    }
}

/// The span of each dimension of a slice that is not empty.
fn spans(op: ops::Slice<'_>) -> Option<Vec<Span>> {
    let span = |(start, limit, stride): (i64, i64, i64)| {
        let count = (start < limit).then(|| (limit - start - 1) / stride + 1)?;
        Some(Span { start, count, stride: if count == 1 { 1 } else { stride } })
    };
    izip!(op.start_indices(), op.limit_indices(), op.strides()).map(span).collect()
}

/// A slice of `x` that has the result's type.
fn slice<'c>(x: Value<'c>, spans: &[Span], site: &Site<'c>) -> Option<Value<'c>> {
    let (starts, limits, strides): (Vec<_>, Vec<_>, Vec<_>) =
        spans.iter().map(|span| (span.start, span.last() + 1, span.stride)).multiunzip();
    site.slice_with(x, &starts, &limits, &strides, site.typed()).ok()
}

/// slice(x, everything) = x
pub fn identity_slice<'c>(op: ops::Slice<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let shape = op.operand().ty().static_shape()?;
    require(spans(op)?.iter().map(|span| &span.count).eq(shape))?;
    site.reuse(op.operand())
}

/// slice(slice(x)) = slice(x)
pub fn merge_slices<'c>(op: ops::Slice<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let inner = ops::Slice::defined_by(op.operand())?;
    let compose = |(inner, outer): (Span, Span)| {
        require(outer.last() < inner.count)?;
        let start = inner.start + outer.start * inner.stride;
        Some(Span { start, count: outer.count, stride: inner.stride * outer.stride })
    };
    let merged: Vec<_> = izip!(spans(inner)?, spans(op)?).map(compose).collect::<Option<_>>()?;
    slice(inner.operand(), &merged, site)
}

/// slice(concatenate(x₀, …, xₙ)) = slice(concatenate(xᵢ, …, xⱼ)), with only the inputs that it touches
pub fn slice_concatenation<'c>(op: ops::Slice<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let joined = ops::Concatenate::defined_by(op.operand()).filter(|joined| joined.operand_count() <= MOST_SEARCHED)?;
    let (mut spans, axis) = (spans(op)?, joined.dimension() as usize);
    let (mut touched, mut skipped, mut end) = (vec![], 0, 0);
    for input in joined.operands() {
        require(input.ty().element() == site.ty().element())?;
        let start = end;
        end += input.ty().static_shape()?[axis];
        if end <= spans[axis].start {
            skipped = end;
        } else if start <= spans[axis].last() {
            touched.push(input);
        }
    }
    require(spans[axis].last() < end)?;
    spans[axis] = spans[axis].shifted(-skipped);
    if let [only] = touched[..] {
        return slice(only, &spans, site);
    }
    require(touched.len() < joined.operand_count() && op.operand().has_one_use())?;
    slice(site.concatenate(&touched, joined.dimension()).ok()?, &spans, site)
}

/// slice(pad(x, v)) = slice(x) within x, and broadcast(v) outside it
pub fn slice_pad<'c>(op: ops::Slice<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let pad = ops::Pad::defined_by(op.operand()).filter(|pad| all_zero(&pad.interior_padding()))?;
    let placed: Vec<_> = izip!(spans(op)?, pad.edge_padding_low(), pad.operand().ty().static_shape()?).collect();
    if placed.iter().all(|&(span, low, &size)| span.is_within(low, size)) {
        let spans: Vec<_> = placed.iter().map(|&(span, low, _)| span.shifted(-low)).collect();
        return slice(pad.operand(), &spans, site);
    }
    require(placed.iter().any(|&(span, low, &size)| span.last() < low || span.start >= low.saturating_add(size)))?;
    require(can_repeat(pad.padding_value(), site.ty()))?;
    site.repeat(pad.padding_value(), site.ty())
}

/// slice(broadcast(x)) = broadcast(x), where only repetitions are cut
pub fn slice_broadcast<'c>(op: ops::Slice<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let inner = ops::BroadcastInDim::defined_by(op.operand())?;
    let (targets, result) = (inner.broadcast_dimensions(), site.ty().static_shape()?);
    let is_kept = |(&size, &target): (&i64, &i64)| size == 1 || size == result[target as usize];
    require(inner.operand().ty().static_shape()?.iter().zip(&targets).all(is_kept))?;
    site.broadcast_in_dim(inner.operand(), &targets, site.ty()).ok()
}

fn all_zero(amounts: &[i64]) -> bool {
    amounts.iter().all(|&amount| amount == 0)
}

/// pad(x, by nothing) = x
pub fn identity_pad<'c>(op: ops::Pad<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let has_no_gaps =
        izip!(op.interior_padding(), op.operand().ty().shape()?).all(|(gap, &size)| gap == 0 || size == 1);
    require(has_no_gaps && all_zero(&op.edge_padding_low()) && all_zero(&op.edge_padding_high()))?;
    site.reuse(op.operand())
}

/// pad(empty, v) = broadcast(v)
pub fn pad_empty<'c>(op: ops::Pad<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    require(is_empty(op.operand()) && can_repeat(op.padding_value(), site.ty()))?;
    site.repeat(op.padding_value(), site.ty())
}

/// pad(x, by negative amounts) = slice(x)
pub fn cropping_pad<'c>(op: ops::Pad<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let crop = |(low, high, gap, &count): (i64, i64, i64, &i64)| {
        require(low <= 0 && high <= 0 && gap == 0 && count > 0)?;
        Some(Span { start: -low, count, stride: 1 })
    };
    op.operand().ty().static_shape()?;
    let amounts = izip!(op.edge_padding_low(), op.edge_padding_high(), op.interior_padding(), site.ty().shape()?);
    slice(op.operand(), &amounts.map(crop).collect::<Option<Vec<_>>>()?, site)
}

/// pad(pad(x, v, a), v, b) = pad(x, v, a + b), where a crops nothing and b adds no gaps
pub fn merge_pads<'c>(op: ops::Pad<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let inner = ops::Pad::defined_by(op.operand())?;
    let (value, other) = (op.padding_value(), inner.padding_value());
    require(value == other || value.constant()? == other.constant()? && value.ty() == other.ty())?;
    require(all_zero(&op.interior_padding()))?;
    let sum = |inner: Vec<i64>, outer: Vec<i64>| -> Option<Vec<i64>> {
        izip!(inner, outer).map(|(inner, outer)| inner.checked_add(outer).filter(|_| inner >= 0)).collect()
    };
    let low = sum(inner.edge_padding_low(), op.edge_padding_low())?;
    let high = sum(inner.edge_padding_high(), op.edge_padding_high())?;
    site.pad_with(inner.operand(), value, &low, &high, &inner.interior_padding(), site.typed()).ok()
}

/// concatenate(x) = x
pub fn single_input<'c>(op: ops::Concatenate<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    site.reuse(op.operands().exactly_one().ok()?)
}

/// concatenate(x, empty, y) = concatenate(x, y)
pub fn drop_empty_inputs<'c>(op: ops::Concatenate<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let size = |input: &Value<'c>| input.ty().shape().map_or(DYNAMIC, |shape| shape[op.dimension() as usize]);
    let kept: Vec<_> = op.operands().filter(|input| size(input) != 0).collect();
    require(!kept.is_empty() && kept.len() < op.operand_count())?;
    site.with_operands(&kept)
}

/// concatenate(x, concatenate(y, z)) = concatenate(x, y, z)
pub fn flatten_inputs<'c>(op: ops::Concatenate<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let (at, inner) = op.operands().enumerate().find_map(|(at, input)| {
        let inner = ops::Concatenate::defined_by(input).filter(|inner| inner.dimension() == op.dimension())?;
        (input.has_one_use() && op.operand_count() + inner.operand_count() <= MOST_FLATTENED).then_some((at, inner))
    })?;
    let mut inputs = op.inputs();
    inputs.splice(at..=at, inner.operands());
    site.with_operands(&inputs)
}

/// concatenate(slice(x, a..b), slice(x, b..c)) = slice(x, a..c)
pub fn join_slices<'c>(op: ops::Concatenate<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let axis = op.dimension() as usize;
    let source = |input| ops::Slice::defined_by(input).and_then(|slice| Some((slice.operand(), spans(slice)?)));
    let mut inputs = op.operands();
    let (x, mut whole) = source(inputs.next()?)?;
    for input in inputs {
        let (y, mut next) = source(input)?;
        let (before, after) = (whole[axis], next[axis]);
        require(x == y && before.stride == 1 && after.stride == 1 && after.start == before.last() + 1)?;
        next[axis] = before;
        require(next == whole)?;
        whole[axis].count += after.count;
    }
    slice(x, &whole, site)
}
