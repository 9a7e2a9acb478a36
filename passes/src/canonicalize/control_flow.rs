//! Tuples, tokens, branches and loops.

use hlo_bridge::{Op, Value};
use hlo_dialect::{Kind, ops};
use itertools::{Itertools, izip};

use super::site::{Changed, Site, is_empty, require, same_types};
use super::splat::Splat;
use super::unused::{Lanes, is_outside, single_blocks};

/// get_tuple_element(tuple(x₀, …, xₙ), i) = xᵢ
pub fn unpack_tuple<'c>(op: ops::GetTupleElement<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    site.reuse(ops::Tuple::defined_by(op.operand())?.operand(op.index() as usize))
}

/// tuple(t[0], …, t[n]) = t
pub fn repack_tuple<'c>(op: ops::Tuple<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let source = |(at, input)| Some(ops::GetTupleElement::defined_by(input).filter(|get| get.index() == at)?.operand());
    site.reuse((0..).zip(op.operands()).map(source).all_equal_value().ok()??)
}

/// after_all(t) = t
pub fn single_token<'c>(op: ops::AfterAll<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    site.reuse(op.operands().exactly_one().ok()?)
}

/// if(true, f, g) = f(), case(i, f₀, …, fₙ) = fᵢ(), for a constant i or only one branch
pub fn constant_branch<'c>(op: Op<'c>, site: &Site<'c>) -> Option<Vec<Value<'c>>> {
    let last = op.region_count().checked_sub(1)?;
    let taken = match Kind::of(op)? {
        Kind::If => usize::from(Splat::of(op.operand(0))?.is(0)),
        _ if last == 0 => 0,
        _ => usize::try_from(Splat::of(op.operand(0))?.integer()?).map_or(last, |index| index.min(last)),
    };
    let block = op.region(taken).blocks().exactly_one().ok()?;
    // In MHLO of 2020, each branch takes one operand.
    let arguments: Vec<_> = op.operands().skip(1 + taken).take(1).collect();
    require(same_types(&arguments, block.arguments()) && same_types(&block.yielded(), op.results()))?;
    Some(site.inline_block(block, op, &arguments))
}

/// if(p, () ↦ x, () ↦ x) = x, for each result
pub fn common_results<'c>(op: Op<'c>, site: &Site<'c>) -> Option<Changed> {
    let returns: Vec<_> = single_blocks(op)?.into_iter().map(|block| block.last_op()).collect::<Option<_>>()?;
    let mut changed = None;
    for (at, result) in op.results().enumerate().filter(|(_, result)| result.is_used()) {
        let common = returns.iter().map(|branch| branch.operand(at)).all_equal_value().ok();
        if let Some(value) = common.filter(|&value| value.ty() == result.ty() && is_outside(value, op)) {
            site.replace_uses(result, value);
            changed = Some(Changed);
        }
    }
    changed
}

/// if(p, () ↦ (a, b), () ↦ (c, d))₀ = if(p, () ↦ a, () ↦ c), where the second result is unused
pub fn unused_branch_results<'c>(_: Op<'c>, site: &Site<'c>) -> Option<Changed> {
    Lanes::Branches.remove_unused(site)
}

/// while(x, false, f) = x
pub fn loop_never_runs<'c>(op: ops::While<'c>, site: &Site<'c>) -> Option<Vec<Value<'c>>> {
    let cond = op.cond().blocks().exactly_one().ok()?;
    require(Splat::of(*cond.yielded().first()?)?.is(0) && cond.ops().all(Op::is_pure))?;
    site.reuse_all(op.inputs())
}

/// while((x, y), (a, b) ↦ (a, f(a, b))) = (x, while(y, b ↦ f(x, b))), also where the body yields x itself
pub fn invariant_loop_values<'c>(op: ops::While<'c>, site: &Site<'c>) -> Option<Changed> {
    let [cond, body] = single_blocks(op.op())?.try_into().ok()?;
    let lanes = || izip!(op.operands(), cond.arguments(), body.arguments(), op.op().results());
    let is_invariant = |((init, tested, current, result), next): ((Value<'c>, Value<'c>, Value<'c>, Value<'c>), _)| {
        let ty = init.ty();
        let is_unchanged = next == current || next == init || is_empty(init) && ty.static_shape().is_some();
        // A token or a buffer orders effects even when it is only passed along.
        let is_data = ty.is_tensor() || ty.as_tuple().is_some();
        is_unchanged && is_data && [tested, current, result].iter().all(|value| value.ty() == ty)
    };
    let invariant: Vec<_> = lanes().zip(body.yielded()).map(is_invariant).collect();
    require(invariant.contains(&true))?;
    for ((init, tested, current, result), _) in lanes().zip(&invariant).filter(|&(_, &is)| is) {
        [tested, current, result].into_iter().for_each(|value| site.replace_uses(value, init));
    }
    Lanes::Loop.remove(&invariant, site)
}

/// while((x, y), (a, b) ↦ (f(a), g(a, b)))₀ = while(x, f), where nothing but g reads b
pub fn unused_loop_values<'c>(_: ops::While<'c>, site: &Site<'c>) -> Option<Changed> {
    Lanes::Loop.remove_unused(site)
}
