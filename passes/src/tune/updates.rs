//! Ops on a whole array that change only a small box of it, as updates that the back end makes in place.

use hlo_bridge::{Op, Value};
use hlo_dialect::attributes::ComparisonDirection::{Eq, Ne};
use hlo_dialect::{Builder, Kind, Result, ValueExt, View, ops};
use hlo_runtime::ElementType;
use itertools::Itertools;

use super::{MAX_CHAIN, Site, count, element, flags, shape, uniform, with_element};

/// A smaller array is rewritten whole as quickly.
const MIN_ELEMENTS: i64 = 256;
/// The array is at least so many times as large as the box.
const MIN_PARTS: i64 = 4;

/// The `dynamic_update_slice` or `scatter` of a small box that gives this value.
fn small_write(value: Value<'_>) -> Option<Op<'_>> {
    let op = value.op().filter(|op| op.result_count() == 1 && op.operand_count() > 1 && value.has_one_use())?;
    let update = match View::of(op)? {
        View::DynamicUpdateSlice(write) => write.update(),
        View::Scatter(write) if op.is_pure() => write.updates()[0],
        _ => return None,
    };
    let is_alike = op.operand(0).ty() == value.ty() && op.operands().all(|it| it.ty().static_shape().is_some());
    (is_alike && count(update) * MIN_PARTS <= count(value)).then_some(op)
}

/// The writes that lead from `base` to `value`, the last one first.
fn writes<'c>(value: Value<'c>, base: Value<'c>) -> Option<Vec<Op<'c>>> {
    let chain = std::iter::successors(small_write(value), |op| small_write(op.operand(0))).take(MAX_CHAIN);
    let chain = chain.take_while_inclusive(|op| op.operand(0) != base).collect_vec();
    (chain.last()?.operand(0) == base).then_some(chain)
}

fn rewrite_on<'c>(b: &Builder<'c>, write: Op<'c>, base: Value<'c>) -> Result<Value<'c>> {
    let operands = [base].into_iter().chain(write.operands().skip(1)).collect_vec();
    Ok(b.rebuild(write, &operands, Some(&[base.ty()]))?.result(0))
}

/// A value without the broadcasts that make it, and the dimension that each of its own becomes.
pub fn unrepeated(mut value: Value<'_>) -> (Value<'_>, Vec<i64>) {
    let mut axes = (0..shape(value).len() as i64).collect_vec();
    while let Some(op) = value.defined_by::<ops::BroadcastInDim>().filter(|op| count(op.operand()) > 0) {
        (value, axes) = (op.operand(), op.broadcast_dimensions().iter().map(|&at| axes[at as usize]).collect());
    }
    (value, axes)
}

/// The dimensions along which a mask holds at one position at most, each with that position.
fn positions(mask: Value<'_>, depth: usize) -> Vec<(usize, Value<'_>)> {
    let (own, axes) = unrepeated(mask);
    let found = match own.op().and_then(View::of) {
        Some(View::And(op)) if depth > 0 => op.operands().flat_map(|side| positions(side, depth - 1)).collect(),
        Some(View::Compare(op)) if op.comparison_direction() == Eq => {
            let position = |(counter, position)| {
                let ((counter, axes), (position, _)) = (unrepeated(counter), unrepeated(position));
                let along = counter.defined_by::<ops::Iota>()?.iota_dimension() as usize;
                let is_wide = element(counter).is_some_and(|it| it.is_integer() && it.bits() >= 32);
                let is_whole = shape(counter)[along] == shape(own)[axes[along] as usize];
                (is_wide && is_whole && count(position) == 1).then_some((axes[along] as usize, position))
            };
            [(op.lhs(), op.rhs()), (op.rhs(), op.lhs())].into_iter().filter_map(position).collect()
        }
        _ => vec![],
    };
    let is_whole = |&(axis, _): &(usize, _)| shape(own)[axis] == shape(mask)[axes[axis] as usize];
    found.into_iter().filter(is_whole).map(|(axis, position)| (axes[axis] as usize, position)).collect()
}

/// select(p, write(x), x) = if(p, write(x), x) for one p, and else a select within the box that may change.
pub fn select<'c>(op: ops::Select<'c>, site: &Site<'_, 'c>) -> Result<Option<Value<'c>>> {
    let (mask, sides) = (op.operand(0), [op.operand(1), op.operand(2)]);
    if count(op.result()) < MIN_ELEMENTS || element(op.result()).is_none() {
        return Ok(None);
    }
    let within = |base: Value<'c>, starts: &[Value<'c>], sizes: &[i64], known: Option<(usize, Value<'c>)>| {
        let part = |at: usize| match known {
            Some((side, update)) if side + 1 == at => Ok(update),
            _ => site.dynamic_slice(op.operand(at), starts, sizes),
        };
        site.dynamic_update_slice(base, site.select(part(0)?, part(1)?, part(2)?)?, starts).map(Some)
    };
    for side in 0..2 {
        let (base, single) = (sides[1 - side], Some(unrepeated(mask).0).filter(|&own| count(own) == 1));
        match (writes(sides[side], base).as_deref(), single) {
            (Some(chain), Some(single)) => {
                let branch = |taken: usize| {
                    move |b: &Builder<'c>| {
                        let mut writes = chain.iter().rev().filter(|_| taken == side);
                        Ok(vec![writes.try_fold(base, |base, &write| rewrite_on(b, write, base))?])
                    }
                };
                return Ok(site.if_(site.shaped(single, &[])?, branch(0), branch(1))?.pop());
            }
            (Some(&[only]), None) if let Some(write) = ops::DynamicUpdateSlice::of(only) => {
                return within(base, &write.start_indices(), shape(write.update()), Some((side, write.update())));
            }
            _ => {}
        }
    }
    let (found, mut sizes) = (positions(mask, 2), shape(sides[1]).to_vec());
    found.iter().for_each(|&(axis, _)| sizes[axis] = 1);
    let is_carried = std::iter::successors(Some(sides[1]), |it| small_write(*it).map(|write| write.operand(0)));
    let is_carried = is_carried.take(MAX_CHAIN).any(|value| flags::loop_of(value).is_some());
    if !is_carried || sizes.iter().product::<i64>() * MIN_PARTS > count(sides[1]) {
        return Ok(None);
    }
    let mut starts = vec![site.shaped(site.integers(&[0])?, &[])?; sizes.len()];
    for (axis, position) in found {
        starts[axis] = site.converted(site.shaped(position, &[])?, ElementType::I64)?;
    }
    within(sides[1], &starts, &sizes, None)
}

fn is_sum(write: ops::Scatter<'_>) -> bool {
    let body = write.update_computation().block();
    body.yielded()[0].defined_by::<ops::Add>().is_some_and(|sum| sum.operands().eq(body.arguments()))
}

/// Whether a value holds no -0, provided that `carried` holds none. A sum is -0 only if both its terms are.
fn is_clean<'c>(value: Value<'c>, carried: Option<Value<'c>>, budget: &mut usize) -> bool {
    let Some(op) = value.op().filter(|_| *budget > 0) else { return Some(value) == carried };
    *budget -= 1;
    let mut check = |value| is_clean(value, carried, budget);
    match View::of(op) {
        Some(View::Constant(_)) => uniform(value).is_some_and(|number| number.to_bits() != (-0f64).to_bits()),
        Some(View::Add(_)) => op.operands().any(check),
        Some(View::BroadcastInDim(_) | View::Reshape(_) | View::Slice(_) | View::DynamicSlice(_) | View::Gather(_)) => {
            check(op.operand(0))
        }
        Some(View::DynamicUpdateSlice(_)) => op.operands().take(2).all(check),
        Some(View::Select(_)) => op.operands().skip(1).all(check),
        Some(View::Scatter(write)) if op.result_count() == 1 && op.operand(0).ty() == value.ty() => {
            let body = write.update_computation().block();
            check(op.operand(0)) && (is_sum(write) || body.yielded() == [body.argument(1)] && check(op.operand(2)))
        }
        Some(View::If(_) | View::Case(_)) => op.regions().all(|it| check(it.block().yielded()[value.index()])),
        _ => false,
    }
}

/// The write into zeros that gives a value, if it meets each element once.
fn into_zeros(value: Value<'_>) -> Option<Op<'_>> {
    let write = small_write(value).filter(|write| uniform(write.operand(0)).map(f64::to_bits) == Some(0))?;
    let is_once = |scatter: ops::Scatter| {
        let vector = scatter.scatter_dimension_numbers().scatter_dims_to_operand_dims.len() as i64;
        is_sum(scatter) && count(scatter.scatter_indices()) <= vector
    };
    ops::Scatter::of(write).is_none_or(is_once).then_some(write)
}

/// The argument of a loop that a value updates.
fn carried(mut value: Value<'_>) -> Option<Value<'_>> {
    for _ in 0..4 * MAX_CHAIN {
        let Some(op) = value.op() else { return flags::loop_of(value).map(|_| value) };
        value = match Kind::of(op)? {
            Kind::Add => op.operands().find(|&term| into_zeros(term).is_none())?,
            Kind::DynamicUpdateSlice | Kind::Scatter => op.operand(0),
            Kind::If | Kind::Case => op.region(0).block().yielded()[value.index()],
            _ => return None,
        };
    }
    None
}

/// x + write(0, u) = write(x, x + u), which is how a gradient flows back through a read in a loop.
///
/// Adding 0 turns -0 into +0. So a loop whose floats may start with a -0 adds all of them, until it has none left.
pub fn accumulate<'c>(op: ops::Add<'c>, site: &Site<'_, 'c>) -> Result<Option<Value<'c>>> {
    let found = || {
        let element = element(op.result()).filter(|it| it.is_integer() || it.is_float() && it.bits() >= 16)?;
        let side = (0..2).find(|&side| count(op.result()) >= MIN_ELEMENTS && into_zeros(op.operand(side)).is_some())?;
        let (base, write) = (op.operand(1 - side), op.operand(side).op()?);
        let state = carried(base).filter(|state| state.ty() == base.ty())?;
        let stays_clean = |value| is_clean(value, Some(state), &mut (16 * MAX_CHAIN));
        (element.is_integer() || stays_clean(base) && stays_clean(flags::next_of(state)?)).then_some(())?;
        Some((element, base, write, state, flags::loop_of(state)?))
    };
    let Some((element, base, write, state, looped)) = found() else { return Ok(None) };
    let in_place = |b: &Builder<'c>| match ops::DynamicUpdateSlice::of(write) {
        Some(write) => {
            let old = b.dynamic_slice(base, &write.start_indices(), shape(write.update()))?;
            Ok(vec![b.dynamic_update_slice(base, b.add(old, write.update())?, &write.start_indices())?])
        }
        None => Ok(vec![rewrite_on(b, write, base)?]),
    };
    if element.is_integer() || is_clean(looped.operand(state.index()), None, &mut { MAX_CHAIN }) {
        return Ok(in_place(site)?.pop());
    }
    let truth = with_element(base.ty(), ElementType::Bool).with_shape(&[]);
    let has_none = flags::add(looped, Builder::before(looped).splat(truth, 0.0)?);
    let look = |b: &Builder<'c>| {
        let bits = with_element(base.ty(), ElementType::integer(element.bits(), true).expect("a float's width"));
        let [next, zero] = [flags::next_of(state).expect("a body ends"), b.splat(base.ty(), -0.0)?];
        Ok(vec![flags::all(b, b.compare(b.bitcast_convert(next, bits)?, b.bitcast_convert(zero, bits)?, Ne)?)?])
    };
    flags::set(site, has_none, || Ok(site.if_(has_none, |_| Ok(vec![has_none]), look)?[0]))?;
    let whole = |b: &Builder<'c>| Ok(vec![b.add(base, rewrite_on(b, write, b.zeros_like(base)?)?)?]);
    Ok(site.if_(has_none, in_place, whole)?.pop())
}
