//! Reductions and sorts that have little or nothing to do.

use hlo_bridge::{Attr, Op, Region, Value};
use hlo_dialect::{Kind, Traits, ops};
use itertools::{Itertools, izip};

use super::site::{Changed, Site, can_repeat, pick, require};
use super::splat::Splat;
use super::unused::{Lanes, is_outside};

/// The sizes of the reduced dimensions.
fn reduced_sizes(op: ops::Reduce<'_>) -> Option<Vec<i64>> {
    Some(pick(op.operand(0).ty().shape()?, &op.dimensions()))
}

/// Each scalar in the shape of its result.
fn repeat_each<'c>(scalars: Vec<Value<'c>>, site: &Site<'c>) -> Option<Vec<Value<'c>>> {
    let pairs: Vec<_> = izip!(scalars, site.op.result_types()).collect();
    require(pairs.len() == site.op.result_count() && pairs.iter().all(|&(scalar, ty)| can_repeat(scalar, ty)))?;
    pairs.into_iter().map(|(scalar, ty)| site.repeat(scalar, ty)).collect()
}

/// reduce(x, init) = broadcast(init), along an empty dimension
pub fn reduce_nothing<'c>(op: ops::Reduce<'c>, site: &Site<'c>) -> Option<Vec<Value<'c>>> {
    require(reduced_sizes(op)?.contains(&0))?;
    repeat_each(op.init_values(), site)
}

/// reduce(x, init, (a, b) ↦ v) = broadcast(v), where v comes from outside and the body runs
pub fn reduce_to_outer_values<'c>(op: ops::Reduce<'c>, site: &Site<'c>) -> Option<Vec<Value<'c>>> {
    let yielded = op.body().block().yielded();
    require(yielded.iter().all(|&value| is_outside(value, op.op())))?;
    require(reduced_sizes(op)?.iter().all(|&size| size > 0) && op.is_pure())?;
    repeat_each(yielded, site)
}

/// Whether `body` is one commutative op on its two arguments, and `init` is neutral to it.
fn starts_neutral<'c>(body: Region<'c>, init: Value<'c>, site: &Site<'c>) -> Option<bool> {
    let block = body.block();
    let (combine, _): (Op<'c>, _) = block.ops().collect_tuple()?;
    let kind = Kind::of(combine).filter(|kind| kind.has(Traits::COMMUTATIVE))?;
    let combines_arguments = block.arguments().eq(combine.operands()) || block.arguments().rev().eq(combine.operands());
    require(combines_arguments && block.yielded() == [combine.result(0)])?;
    Some(Splat::of(init)?.is_neutral(kind, site.fast_math))
}

/// reduce(x, neutral) = reshape(x), along dimensions of size one
pub fn reduce_one_element<'c>(op: ops::Reduce<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let (x, init) = op.operands().collect_tuple()?;
    let sizes = reduced_sizes(op)?;
    require(sizes.iter().all(|&size| size == 1) && starts_neutral(op.body(), init, site)?)?;
    if sizes.is_empty() {
        return site.reuse(x);
    }
    x.ty().static_shape()?;
    site.reshape(x, site.ty()).ok()
}

/// reduce_window(x, neutral) = x, with a window of one element that visits each once
pub fn unit_window<'c>(op: ops::ReduceWindow<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let (x, init) = op.operands().collect_tuple()?;
    let steps = [Some(op.window_dimensions()), op.window_strides(), op.base_dilations()];
    require(steps.iter().flatten().flatten().all(|&step| step == 1))?;
    require(op.padding().iter().flatten().all(|&pair| pair == [0, 0]) && starts_neutral(op.body(), init, site)?)?;
    site.reuse(x)
}

/// reduce(x, y)₀ = reduce(x), where the second result is unused and does not feed the first
pub fn unused_reduce_results<'c>(op: ops::Reduce<'c>, site: &Site<'c>) -> Option<Changed> {
    require(op.operand_count() == 2 * op.result_count())?;
    Lanes::Reducer.remove_unused(site)
}

/// reduce_window(x, y)₀ = reduce_window(x), likewise
pub fn unused_window_results<'c>(_: ops::ReduceWindow<'c>, site: &Site<'c>) -> Option<Changed> {
    Lanes::Reducer.remove_unused(site)
}

/// sort(x) = x, along a dimension of size one
pub fn sort_one_element<'c>(op: ops::Sort<'c>, site: &Site<'c>) -> Option<Vec<Value<'c>>> {
    let shape = op.operand(0).ty().shape()?;
    require(*shape.get(usize::try_from(op.dimension()).ok()?)? == 1)?;
    site.reuse_all(op.inputs())
}

/// sort(x, -d) = sort(x, rank - d)
pub fn positive_sort_dimension<'c>(op: ops::Sort<'c>, site: &Site<'c>) -> Option<Changed> {
    let dimension = op.dimension().checked_add(op.operand(0).ty().shape()?.len() as i64)?;
    require(op.dimension() < 0 && dimension >= 0)?;
    site.set_attr(op.op(), "dimension", Attr::i64(site.context(), dimension));
    Some(Changed)
}

/// sort(x, y)₀ = sort(x), where the second result is unused and the comparator ignores y
pub fn unused_sort_results<'c>(op: ops::Sort<'c>, site: &Site<'c>) -> Option<Changed> {
    require(op.operand_count() == op.result_count())?;
    Lanes::Comparator.remove_unused(site)
}
