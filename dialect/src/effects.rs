//! Which ops may be erased, merged or run early.

use hlo_bridge::{Op, Type, Value};

use crate::{Kind, Traits, View};

pub(crate) fn has_effects(op: Op<'_>) -> bool {
    match Kind::of(op) {
        // Nothing is known of a custom call that does not say.
        Some(Kind::CustomCall) => op.attr("has_side_effect").and_then(|attr| attr.as_bool()) != Some(false),
        kind => kind.is_none_or(|kind| kind.has(Traits::EFFECTS)),
    }
}

/// Whether an op is defined for all operands of its types. One is not if its sizes can disagree at run time, or if it
/// makes a promise about its indices.
pub(crate) fn is_speculatable(op: Op<'_>) -> bool {
    let Some(view) = View::of(op).filter(|_| !has_effects(op)) else { return false };
    let constant_from = |first| op.operands().skip(first).all(|value| value.constant().is_some());
    let is_total = match view {
        View::While(_) | View::CustomCall(_) => false,
        View::Gather(gather) => !gather.indices_are_sorted(),
        View::DynamicGather(gather) => !gather.indices_are_sorted() && constant_from(2),
        View::Scatter(scatter) => !scatter.indices_are_sorted() && !scatter.unique_indices(),
        View::DynamicIota(_) => constant_from(0),
        View::DynamicBroadcastInDim(_) | View::DynamicReshape(_) => constant_from(1),
        View::RealDynamicSlice(_) | View::SetDimensionSize(_) => constant_from(1),
        View::DynamicPad(_) | View::DynamicConv(_) => constant_from(2),
        View::GetDimensionSize(_) | View::Tuple(_) | View::GetTupleElement(_) | View::Return(_) => return true,
        _ => true,
    };
    is_total && (op.operands().map(Value::ty).all(is_static) || keeps_shape(op))
}

fn is_static(ty: Type<'_>) -> bool {
    !ty.is_tensor() || ty.static_shape().is_some()
}

/// Whether this is a unary elementwise op whose result claims no size that its operand lacks.
fn keeps_shape(op: Op<'_>) -> bool {
    Kind::of(op).is_some_and(|kind| kind.has(Traits::ELEMENTWISE))
        && op.operand_count() == 1
        && op.operand(0).ty().shape() == op.result(0).ty().shape()
}
