//! Products with a cache that is filled step by step, which need only its part up to the last entry that counts.

use hlo_bridge::{DYNAMIC, Op, Value};
use hlo_dialect::attributes::ComparisonDirection::Ne;
use hlo_dialect::{Builder, Kind, Result, Traits, ValueExt, View, ops};
use hlo_runtime::ElementType::{Bool, I32, I64};
use itertools::Itertools;

use super::updates::unrepeated;
use super::{MAX_CHAIN, Site, count, element, flags, places, shape, uniform, with_element};

/// A shorter cache is read whole.
const MIN_CAPACITY: i64 = 64;

/// The dimension of `to` that is this one of `from`, for two shapes of the same elements.
fn reshaped_axis(from: &[i64], to: &[i64], axis: usize) -> Option<usize> {
    let before = |sizes: &[i64], axis: usize| (sizes[..axis].iter().product::<i64>(), sizes[axis]);
    (0..to.len()).find(|&at| before(to, at) == before(from, axis))
}

/// The operand of an op that only moves or widens its elements.
fn moved_from(value: Value<'_>) -> Option<Value<'_>> {
    let op = value.op()?;
    let keeps = match Kind::of(op)? {
        Kind::Convert => element(op.operand(0))?.is_float() && element(op.operand(0))?.bits() < element(value)?.bits(),
        kind => matches!(kind, Kind::Reshape | Kind::Transpose | Kind::BroadcastInDim),
    };
    keeps.then(|| op.operand(0))
}

/// Whether a value is a cache whose entries lie along a dimension of this size.
fn is_cache(value: Value<'_>, capacity: i64) -> bool {
    let source = std::iter::successors(Some(value), |&it| moved_from(it)).take(MAX_CHAIN).last();
    let Some(write) = source.and_then(|it| it.defined_by::<ops::DynamicUpdateSlice>()) else { return false };
    let mut sizes = shape(write.operand()).iter().zip(shape(write.update()));
    (MIN_CAPACITY..=i32::MAX.into()).contains(&capacity) && sizes.any(|(&all, &new)| all == capacity && 2 * new <= all)
}

/// One more than the last position along `axis` at which anything is true.
fn length<'c>(site: &Site<'_, 'c>, counts: Value<'c>, axis: usize) -> Result<Value<'c>> {
    let ty = with_element(counts.ty(), I32);
    let ends = site.add(site.iota(axis as i64, ty)?, site.splat(ty, 1.0)?)?;
    let (axes, least) = ((0..shape(counts).len() as i64).collect_vec(), site.splat(ty.with_shape(&[]), 1.0)?);
    let ends = site.select(counts, ends, site.splat(ty, 1.0)?)?;
    Ok(site.reduce(&[ends], &[least], &axes, |b, x| Ok(vec![b.maximum(x[0], x[1])?]))?[0])
}

fn with_size(sizes: &[i64], axis: usize, size: i64) -> Vec<i64> {
    [&sizes[..axis], &[size], &sizes[axis + 1..]].concat()
}

/// The first `length` entries along an axis.
fn cut<'c>(site: &Site<'_, 'c>, value: Value<'c>, axis: usize, length: Value<'c>) -> Result<Value<'c>> {
    let (sizes, length) = (shape(value), site.shaped(site.converted(length, I64)?, &[1])?);
    // The bounds are there for the back end to see.
    let length = site.clamp(site.integers(&[1])?, length, site.integers(&[sizes[axis]])?)?;
    let limit = |(at, &size)| if at == axis { Ok(length) } else { site.integers(&[size]) };
    let limits = site.concatenate(&sizes.iter().enumerate().map(limit).collect::<Result<Vec<_>>>()?, 0)?;
    let [zeros, ones] = [0, 1].map(|each| site.integers(&vec![each; sizes.len()]));
    site.real_dynamic_slice(value, zeros?, limits, ones?, value.ty().with_shape(&with_size(sizes, axis, DYNAMIC)))
}

/// The ops from a dot product to `value`, if nothing else sees their results and each keeps its elements apart.
fn from_product(value: Value<'_>, depth: usize) -> Option<Vec<Op<'_>>> {
    let op = value.op().filter(|_| value.has_one_use() && depth > 0 && element(value).is_some())?;
    let mut chain = match Kind::of(op).filter(|_| op.operands().all(|it| it.ty().static_shape().is_some()))? {
        Kind::DotGeneral => vec![],
        kind if kind.has(Traits::ELEMENTWISE) || matches!(kind, Kind::Reshape | Kind::Transpose) => {
            op.operands().filter(|&it| count(it) == count(value)).find_map(|it| from_product(it, depth - 1))?
        }
        _ => return None,
    };
    chain.push(op);
    Some(chain)
}

fn follow(axis: usize, op: Op<'_>) -> Option<usize> {
    match View::of(op)? {
        View::Transpose(op) => op.permutation().iter().position(|&from| from == axis as i64),
        View::Reshape(op) => reshaped_axis(shape(op.operand()), shape(op.result()), axis),
        _ => Some(axis),
    }
}

/// select(mask, f(q · keys), y) needs no product with the keys behind the mask's last true entry.
pub fn masked_scores<'c>(op: ops::Select<'c>, site: &Site<'_, 'c>) -> Result<Option<Value<'c>>> {
    let (mask, mask_axes) = unrepeated(op.operand(0));
    let find = |taken: usize| {
        let chain = from_product(op.operand(taken), MAX_CHAIN).filter(|chain| chain[0].block() == op.block())?;
        let dot = ops::DotGeneral::of(chain[0]).filter(|dot| dot.operands().all(|it| element(it).is_some()))?;
        let (numbers, ranks) = (dot.dot_dimension_numbers(), [0, 1].map(|side| shape(dot.operand(side)).len()));
        let axes =
            (0..2).flat_map(|side| places(&numbers, side, ranks).into_iter().enumerate().map(move |it| (side, it)));
        let found = axes.into_iter().find_map(|(side, (axis, place))| {
            let place = place.map(|it| it as usize).filter(|&it| it >= numbers.lhs_batching_dimensions.len())?;
            let last = chain[1..].iter().try_fold(place, |axis, &op| follow(axis, op))?;
            let (along, capacity) = (mask_axes.iter().position(|&it| it == last as i64)?, shape(dot.result())[place]);
            (shape(mask)[along] == capacity && is_cache(dot.operand(side), capacity))
                .then_some([side, axis, place, along])
        });
        Some((taken, found?, chain))
    };
    let Some((taken, [side, axis, place, along], chain)) = (1..3).find_map(find) else { return Ok(None) };
    let length = length(site, if taken == 1 { mask } else { site.not(mask)? }, along)?;
    let (mut operands, mut old) = (chain[0].operands().collect_vec(), chain[0].result(0));
    operands[side] = cut(site, operands[side], axis, length)?;
    let ty = old.ty().with_shape(&with_size(shape(old), place, DYNAMIC));
    let scores = site.rebuild(chain[0], &operands, Some(&[ty]))?.result(0);
    let origin = vec![site.shaped(site.integers(&[0])?, &[])?; shape(old).len()];
    let mut new = site.dynamic_update_slice(site.zeros_like(old)?, scores, &origin)?;
    for &op in chain[1..].iter().chain([&*op]) {
        let operands = op.operands().map(|operand| if operand == old { new } else { operand }).collect_vec();
        (old, new) = (op.result(0), site.rebuild(op, &operands, Some(&op.result_types()))?.result(0));
    }
    Ok(Some(new))
}

/// The array that a value starts from, and all that is written into it on the way.
fn written(mut value: Value<'_>) -> (Value<'_>, Vec<Value<'_>>) {
    let mut updates = vec![];
    for _ in 0..2 * MAX_CHAIN {
        if let Some(write) = value.defined_by::<ops::DynamicUpdateSlice>() {
            updates.push(write.update());
            value = write.operand();
        }
        value = moved_from(value).unwrap_or(value);
    }
    (value, updates)
}

fn are_finite<'c>(b: &Builder<'c>, so_far: Value<'c>, values: &[Value<'c>]) -> Result<Value<'c>> {
    values.iter().try_fold(so_far, |so_far, &value| b.and(so_far, flags::all(b, b.is_finite(value)?)?))
}

/// weights · values needs no term behind the last weight that is not 0, while all the values are finite. A loop knows
/// that from what it has written.
pub fn weighted_values<'c>(op: ops::DotGeneral<'c>, site: &Site<'_, 'c>) -> Result<Option<Value<'c>>> {
    let numbers = op.dot_dimension_numbers();
    let (&[left], &[right]) = (&numbers.lhs_contracting_dimensions[..], &numbers.rhs_contracting_dimensions[..]) else {
        return Ok(None);
    };
    let (axes, capacity) = ([left as usize, right as usize], shape(op.lhs())[left as usize]);
    let find = |side: usize| {
        let are_floats = op.operands().all(|it| element(it).is_some_and(|it| it.is_float() && it.bits() >= 16));
        (are_floats && is_cache(op.operand(side), capacity)).then_some(())?;
        let (state, updates) = written(op.operand(side));
        let (looped, (next, all_updates)) = (flags::loop_of(state)?, written(flags::next_of(state)?));
        let are_static = updates.iter().chain(&all_updates).all(|it| it.ty().static_shape().is_some());
        let is_smaller = 2 * count(op.operand(1 - side)) <= count(op.operand(side));
        (next == state && are_static && is_smaller).then_some((side, looped, state, updates, all_updates))
    };
    let Some((side, looped, state, updates, all_updates)) = (0..2).find_map(find) else { return Ok(None) };
    let (before, first) = (Builder::before(looped), looped.operand(state.index()));
    let unknown = Vec::from_iter(uniform(first).is_none_or(|number| !number.is_finite()).then_some(first));
    let truth = before.splat(with_element(first.ty(), Bool).with_shape(&[]), 1.0)?;
    let was_finite = flags::add(looped, are_finite(&before, truth, &unknown)?);
    flags::set(site, was_finite, || are_finite(site, was_finite, &all_updates))?;

    let weights = op.operand(1 - side);
    let used = length(site, site.compare(weights, site.zeros_like(weights)?, Ne)?, axes[1 - side])?;
    let length = site.select(are_finite(site, was_finite, &updates)?, used, site.splat(used.ty(), capacity as f64)?)?;
    let operands = [cut(site, op.lhs(), axes[0], length)?, cut(site, op.rhs(), axes[1], length)?];
    Ok(Some(site.rebuild(*op, &operands, Some(&op.result_types()))?.result(0)))
}
