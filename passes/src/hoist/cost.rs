//! Rough costs of ops of static shape, in simple operations such as one addition.

use hlo_bridge::{Op, Value};
use hlo_dialect::attributes::ComparisonDirection;
use hlo_dialect::{Kind, ValueExt, View, ops};

use crate::constant::{element_type, to_tensor};

/// One element of a math function, a reduction or anything else that is not plain arithmetic.
const COSTLY: u64 = 25;

pub fn elements(value: Value<'_>) -> u64 {
    value.ty().static_shape().unwrap_or_default().iter().fold(1, |count, &size| count.saturating_mul(size as u64))
}

pub fn bytes(value: Value<'_>) -> u64 {
    elements(value).saturating_mul(element_type(value.ty()).map_or(0, |element| element.bytes() as u64))
}

/// The cost of one element of the result, when it is computed where it is used.
pub fn per_element(op: Op<'_>) -> u64 {
    use Kind::*;
    match Kind::of(op) {
        Some(Constant | Iota | BroadcastInDim | Reshape | Transpose | Reverse | Slice | BitcastConvert | Return) => 0,
        Some(Add | Subtract | Multiply | Divide | Negate | Abs | Maximum | Minimum | Clamp | Compare | Select)
        | Some(And | Or | Xor | Not | ShiftLeft | ShiftRightArithmetic | ShiftRightLogical | Convert)
        | Some(UniformDequantize | Concatenate | Pad | Gather | DynamicSlice) => 1,
        _ => COSTLY,
    }
}

/// The cost of the whole op. Nothing if it holds a loop that may never end.
pub fn work(op: Op<'_>) -> Option<u64> {
    let largest = op.operands().chain(op.results()).map(elements).max().unwrap_or(1);
    let inside = op.children().try_fold(0u64, |sum, inner| Some(sum.saturating_add(work(inner)?)))?;
    let product = |lhs: Value, rhs: Value| {
        // m·k·n is the root of the product of m·k, k·n and m·n.
        (elements(lhs) as f64 * elements(rhs) as f64 * elements(op.result(0)) as f64).sqrt() as u64
    };
    Some(match View::of(op)? {
        View::While(looped) => trips(looped)?.saturating_mul(inside.max(1)),
        View::If(_) | View::Case(_) => inside,
        View::DotGeneral(dot) => product(dot.lhs(), dot.rhs()),
        View::Convolution(convolution) => product(convolution.lhs(), convolution.rhs()).saturating_mul(4),
        View::CustomCall(_) | View::Cholesky(_) | View::TriangularSolve(_) => (largest as f64).powf(1.5) as u64,
        _ => largest.saturating_mul(per_element(op).max(inside)),
    })
}

/// The number of steps of `for (i = a; i < b; i += 1)`, where a and b are constants.
pub fn trips(looped: ops::While<'_>) -> Option<u64> {
    let number = |value: Value<'_>| {
        let tensor = to_tensor(value.constant()?).ok().filter(|tensor| tensor.element().is_integer())?;
        tensor.view().bit_patterns().next().filter(|bits| bits >> (tensor.element().bits() - 1) == 0)
    };
    let [condition, body] = [0, 1].map(|at| looped.region(at).block());
    let test = condition.yielded().first()?.defined_by::<ops::Compare>()?;
    let at = condition.arguments().position(|argument| argument == test.lhs())?;
    let step = body.yielded().get(at)?.defined_by::<ops::Add>()?;
    let counts = step.lhs() == body.argument(at) && number(step.rhs())? == 1;
    (counts && test.comparison_direction() == ComparisonDirection::Lt).then_some(())?;
    Some(number(test.rhs())?.saturating_sub(number(looped.operand(at))?))
}
