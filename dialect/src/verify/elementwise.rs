//! Ops that compute each result element from the operands' elements at the same index.

use hlo_bridge::{Op, Signedness, Type};

use super::list::{List, Result, listed};
use super::region::Signature;
use super::tensor::{Dim, Tensor, common_shape, compatible, tensor, tensors};
use crate::{ResultAccuracy, ResultAccuracyMode, ensure, ops};

/// The one type of all operands.
pub(super) fn same_type<'c>(mnemonic: &str, op: Op<'c>) -> Result<Type<'c>> {
    let first = op.operand(0).ty();
    op.operands().skip(1).map(|operand| operand.ty()).try_fold(first, |common, next| {
        let differ = || violation!(format!("{mnemonic}_c1"), "{common} and {next} must be the same type");
        super::most_specific(common, next).ok_or_else(differ)
    })
}

pub(super) fn accuracy(&ResultAccuracy { atol, rtol, ulps, mode }: &ResultAccuracy) -> Result {
    let (valid, rule) = match mode {
        ResultAccuracyMode::Tolerance => (atol >= 0.0 && rtol >= 0.0 && ulps >= 0, "must not be negative"),
        _ => (atol == 0.0 && rtol == 0.0 && ulps == 0, "must be zero unless the mode is TOLERANCE"),
    };
    ensure!(valid, "result_accuracy", "atol {atol}, rtol {rtol} and ulps {ulps} {rule}");
    Ok(())
}

/// The type of `abs`, `real` and `imag`.
pub(super) fn real_part<'c>(operand: &Tensor<'c>) -> Tensor<'c> {
    operand.with_element(operand.element.as_complex().unwrap_or(operand.element))
}

pub(super) fn predicate<'c>(operand: &Tensor<'c>) -> Tensor<'c> {
    operand.with_element(Type::int(operand.element.context(), 1))
}

pub(super) fn complex_of<'c>(parts: &Tensor<'c>) -> Result<Tensor<'c>> {
    let supported = matches!(parts.element.float_name(), Some("f32" | "f64"));
    ensure!(supported, "complex_i1", "the parts must be f32 or f64, not {}", parts.element);
    Ok(parts.with_element(Type::complex(parts.element)))
}

pub(super) fn compare(op: ops::Compare) -> Result<Tensor> {
    let (lhs, rhs) = (tensor(op.lhs()), tensor(op.rhs()));
    lhs.same_element("compare_c1", &rhs)?;
    Ok(predicate(&lhs.same_shape("compare_c2", &rhs)?))
}

/// `operand`, with what `other` says of its shape unless `other` is a scalar.
fn scalar_or_same<'c>(constraint: &str, name: &str, other: &Tensor<'c>, operand: Tensor<'c>) -> Result<Tensor<'c>> {
    if other.may_have_rank(0) {
        return Ok(operand);
    }
    operand
        .meet(other)
        .ok_or_else(|| violation!(constraint, "{name} {other} must be a scalar or shaped like {operand}"))
}

pub(super) fn select(op: ops::Select) -> Result<Tensor> {
    let [pred, on_true, on_false] = [op.pred(), op.on_true(), op.on_false()].map(tensor);
    let choices = on_true.same_type("select_c2", &on_false)?;
    // Upstream compares pred with on_true alone.
    Ok(choices.meet(&scalar_or_same("select_c1", "pred", &pred, on_true)?).unwrap_or(choices))
}

pub(super) fn clamp(op: ops::Clamp) -> Result<Tensor> {
    let [min, operand, max] = [op.min(), op.operand(), op.max()].map(tensor);
    operand.same_element("clamp_c3", &min)?;
    operand.same_element("clamp_c3", &max)?;
    scalar_or_same("clamp_c2", "max", &max, scalar_or_same("clamp_c1", "min", &min, operand)?)
}

fn width(element: Type) -> i64 {
    match (element.as_complex(), element.as_quantized()) {
        (Some(part), _) => 2 * width(part),
        (_, Some(quantization)) => width(quantization.storage),
        _ => element.bits().map_or(64, i64::from).max(1),
    }
}

pub(super) fn bitcast_convert<'c>(operand: &Tensor<'c>, element: Type<'c>) -> Result<Tensor<'c>> {
    let source = operand.element;
    ensure!(
        source.as_complex().is_some() == element.as_complex().is_some(),
        "bitcast_convert_c2",
        "both or neither of {source} and {element} must be complex",
    );
    let (from, to, result) = (width(source), width(element), operand.with_element(element));
    ensure!(from.max(to) % from.min(to) == 0, "bitcast_convert_c1", "{from} and {to} bits do not divide one another");
    if from == to || !operand.ranked {
        return Ok(result);
    }
    if from > to {
        return Ok(result.with_dims(operand.dims.iter().copied().chain([Dim::Fixed(from / to)])));
    }
    match operand.dims.split_last() {
        Some((last, rest)) if last.fits(Dim::Fixed(to / from)) => Ok(result.with_dims(rest.iter().copied())),
        _ => {
            Err(violation!("bitcast_convert_c1", "{operand} must end with {} elements to make a {element}", to / from))
        }
    }
}

pub(super) fn stochastic_convert<'c>(operand: &Tensor<'c>, random: &Tensor<'c>) -> Result<Tensor<'c>> {
    let same_width = width(operand.element) == width(random.element);
    ensure!(same_width, "stochastic_convert", "the elements of {operand} and {random} must be equally wide");
    operand.same_shape("stochastic_convert", random)
}

pub(super) fn map(op: ops::Map) -> Result<Tensor> {
    let (inputs, dimensions) = (tensors(op.inputs()), op.dimensions());
    let shape = common_shape("map_c2", "map_c1", &inputs)?;
    let rank = shape.or_rank(dimensions.len()).rank();
    let all = dimensions.iter().copied().eq(0..rank as i64);
    ensure!(all, "map_c3", "dimensions {dimensions:?} must be all {rank} dimensions, in order");
    let computation = Signature::of("map_c4", op.computation())?;
    let scalars: Vec<_> = inputs.iter().map(|input| Type::tensor(&[], input.element)).collect();
    computation.takes("map_c4", "the computation", &scalars)?;
    match computation.results[..] {
        [result] if result.shape() == Some(&[]) => Ok(shape.with_element(result.element())),
        _ => Err(violation!("map_c4", "the computation must return one scalar, not {}", listed(computation.results))),
    }
}

/// The shape that CHLO's implicit broadcast gives. `axes` places the operand of lower rank, by default at the end.
pub(super) fn broadcast<'c>(lhs: &Tensor<'c>, rhs: &Tensor<'c>, axes: Option<Vec<i64>>) -> Result<Tensor<'c>> {
    if !(lhs.ranked && rhs.ranked) {
        return Ok(lhs.unranked());
    }
    let (small, large) = if lhs.rank() < rhs.rank() { (lhs, rhs) } else { (rhs, lhs) };
    let trailing = || ((large.rank() - small.rank()) as i64..large.rank() as i64).collect();
    let axes = axes.filter(|_| small.rank() < large.rank() && small.rank() > 0).unwrap_or_else(trailing);
    let list = List("broadcast_dimensions", &axes);
    list.has_length("broadcast", small.rank())?;
    list.is_below("broadcast", large.rank())?;
    list.is_unique("broadcast")?;
    let mut result = large.with_element(lhs.element);
    for (&axis, &dim) in axes.iter().zip(&small.dims) {
        result.dims[axis as usize] = match (dim, large.dim(axis)) {
            (Dim::Fixed(1), other) | (other, Dim::Fixed(1)) => other,
            (Dim::Fixed(a), Dim::Fixed(b)) if a != b => {
                return Err(violation!("broadcast", "{lhs} and {rhs} do not broadcast: sizes {a} and {b} meet"));
            }
            (fixed @ Dim::Fixed(_), _) | (_, fixed @ Dim::Fixed(_)) => fixed,
            (a, b) => a.join(b),
        };
    }
    Ok(result)
}

/// [`broadcast`] of two operands with one element type.
pub(super) fn broadcast_pair<'c>(lhs: &Tensor<'c>, rhs: &Tensor<'c>, axes: Option<Vec<i64>>) -> Result<Tensor<'c>> {
    lhs.same_element("broadcast", rhs)?;
    broadcast(lhs, rhs, axes)
}

pub(super) fn constant_like(op: ops::ChloConstantLike) -> Result<Tensor> {
    let value = op.value();
    let element = value.ty().filter(|ty| ty.bits().is_some() || ty.as_complex().is_some());
    let element = element.ok_or_else(|| violation!("constant_like", "the value must be a number, not {value}"))?;
    Ok(tensor(op.operand()).with_element(element))
}

/// A quantized constant holds its stored integers.
pub(super) fn constant<'c>(value: Option<Type<'c>>, declared: Option<Type<'c>>) -> Result<Type<'c>> {
    let value =
        value.filter(|ty| ty.is_tensor()).ok_or_else(|| violation!("constant_c1", "the value must be a tensor"))?;
    let stores = |element: &Type| match element.as_quantized().zip(value.element().as_integer()) {
        Some((target, (bits, sign))) => {
            target.storage.bits() == Some(bits) && !(target.signed && sign == Signedness::Unsigned)
        }
        None => false,
    };
    Ok(declared.map(Type::element).filter(stores).map_or(value, |element| value.with_element(element)))
}

/// The two sides of a `check` op.
pub(super) fn expectation<'c>(actual: Type<'c>, expected: Option<Type<'c>>) -> Result {
    let expected = constant(expected, Some(actual))?;
    ensure!(compatible(actual, expected), "check", "{actual} and {expected} must be the same type");
    Ok(())
}
