//! (e / Σe) · v = (e · v) / Σe, which saves attention a pass over its scores and most of its divisions.
//!
//! Only a softmax that subtracts the maximum qualifies. Its e lie in [0, 1] and Σe is at least 1, or else NaN.

use hlo_bridge::Value;
use hlo_dialect::{Kind, Result, ValueExt, ops};
use hlo_runtime::ElementType;
use itertools::Itertools;

use super::{Site, element, places, shape, uniform};

/// The reduction along the last dimension that a value repeats along it, if that applies `kind`.
fn along_rows<'c>(repeated: Value<'c>, kind: Kind) -> Option<ops::Reduce<'c>> {
    let (broadcast, last) = (repeated.defined_by::<ops::BroadcastInDim>()?, shape(repeated).len() as i64 - 1);
    let reduce = broadcast.operand().defined_by::<ops::Reduce>().filter(|it| it.result_count() == 1)?;
    let block = reduce.region(0).block();
    let combiner = block.yielded()[0].op().filter(|&op| Kind::of(op) == Some(kind))?;
    let is_plain = combiner.operands().eq(block.arguments()) && element(reduce.operand(0)) == element(repeated);
    let is_aligned = broadcast.broadcast_dimensions().into_iter().eq(0..last) && reduce.dimensions() == [last];
    (is_plain && is_aligned).then_some(reduce)
}

/// The exponentials and the sums of a softmax along the last dimension.
fn softmax(mut value: Value<'_>) -> Option<[Value<'_>; 2]> {
    if let Some(reshape) = value.defined_by::<ops::Reshape>().filter(|_| value.has_one_use()) {
        value = Some(reshape.operand()).filter(|&operand| shape(operand).last() == shape(value).last())?;
    }
    let divide = value.defined_by::<ops::Divide>().filter(|_| value.has_one_use())?;
    let shifted = divide.lhs().defined_by::<ops::Exponential>()?.operand().defined_by::<ops::Subtract>()?;
    let (largest, sum) = (along_rows(shifted.rhs(), Kind::Maximum)?, along_rows(divide.rhs(), Kind::Add)?);
    let starts = [largest, sum].map(|reduce| uniform(reduce.operand(1)));
    let is_own = largest.operand(0) == shifted.lhs() && sum.operand(0) == divide.lhs();
    (is_own && starts == [Some(f64::NEG_INFINITY), Some(0.0)]).then_some([divide.lhs(), sum.result(0)])
}

pub fn divide_last<'c>(op: ops::DotGeneral<'c>, site: &Site<'_, 'c>) -> Result<Option<Value<'c>>> {
    let mut operands = [op.lhs(), op.rhs()];
    let is_wide = |ty| op.operands().chain(op.results()).all(|value| element(value) == Some(ty));
    if !(is_wide(ElementType::F32) || is_wide(ElementType::F64)) || op.algorithm().is_some() {
        return Ok(None);
    }
    for side in 0..2 {
        let Some([exponentials, sums]) = softmax(operands[side]) else { continue };
        let (sizes, ranks) = (shape(operands[side]), operands.map(|operand| shape(operand).len()));
        let kept = places(&op.dot_dimension_numbers(), side, ranks);
        let axes = kept.iter().flatten().copied().collect_vec();
        if kept.last() == Some(&None) && axes.len() + 1 == kept.len() {
            operands[side] = site.shaped(exponentials, sizes)?;
            let product = site.rebuild(*op, &operands, Some(&op.result_types()))?.result(0);
            let sums = site.spread(site.shaped(sums, &sizes[..axes.len()])?, &axes, shape(product))?;
            return site.divide(product, sums).map(Some);
        }
    }
    Ok(None)
}
