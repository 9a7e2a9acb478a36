//! Facts about a loop's state that the loop keeps up to date itself, so that no step has to look at all of it.

use hlo_bridge::{InsertionPoint, Op, Value};
use hlo_dialect::{Builder, Kind, Result};
use itertools::Itertools;

/// The loop whose body takes this value as an argument.
pub fn loop_of(value: Value<'_>) -> Option<Op<'_>> {
    let block = value.block().filter(|_| value.op().is_none())?;
    block.parent().filter(|&op| Kind::of(op) == Some(Kind::While) && op.region(1).entry() == Some(block))
}

/// What the body yields in the place of one of its arguments.
pub fn next_of(argument: Value<'_>) -> Option<Value<'_>> {
    Some(argument.block()?.last_op()?.operand(argument.index()))
}

/// Makes a loop carry one more value, and gives its argument in the body. Each step passes it on, until [`set`].
pub fn add<'c>(looped: Op<'c>, first: Value<'c>) -> Value<'c> {
    let (b, operands) = (Builder::before(looped), looped.operands().chain([first]).collect_vec());
    let longer = b.insert(b.draft(looped.name(), &operands, &operands.iter().map(|it| it.ty()).collect_vec(), &[], 2));
    looped.regions().zip(longer.regions()).for_each(|(from, to)| b.move_region(from, to));
    b.replace(looped, &longer.results().take(looped.result_count()).collect_vec());
    let [_, flag] = [0, 1].map(|region| b.add_argument(longer.region(region).block(), first.ty()));
    let body = longer.region(1).block();
    b.set_operands(body.last_op().expect("a body ends"), &[body.yielded(), vec![flag]].concat());
    flag
}

/// Builds the next value of a flag at the end of its loop's body.
pub fn set<'c>(b: &Builder<'c>, flag: Value<'c>, next: impl FnOnce() -> Result<Value<'c>>) -> Result<()> {
    let end = flag.block().and_then(|block| block.last_op()).expect("a body ends");
    b.at(InsertionPoint::Before(end), next).map(|next| b.set_operand(end, flag.index(), next))
}

/// Whether every element is true.
pub fn all<'c>(b: &Builder<'c>, truths: Value<'c>) -> Result<Value<'c>> {
    let axes = (0..super::shape(truths).len() as i64).collect_vec();
    let start = b.splat(truths.ty().with_shape(&[]), 1.0)?;
    Ok(b.reduce(&[truths], &[start], &axes, |b, x| Ok(vec![b.and(x[0], x[1])?]))?[0])
}
