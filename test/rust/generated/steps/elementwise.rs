use hlo::ElementType;
use hlo::ir::attributes::ComparisonDirection::{self, *};
use hlo::ir::attributes::ComparisonType;
use hlo::ir::builder::CompareOptions;
use hlo::ir::{Kind, Result, Value};

use super::Step;
use crate::generated::compare::Tolerance;
use crate::generated::generator::{Generator, Known};

pub const STEPS: &[Step] =
    &[unary, unary, binary, binary, binary, binary, compare, select, clamp, convert, bitcast, precision, math, map];

pub const DIRECTIONS: [ComparisonDirection; 6] = [Eq, Ne, Lt, Le, Gt, Ge];

/// One of `kinds` that takes these operands, if a few tries find one.
pub fn attempt<'c>(g: &mut Generator<'c>, kinds: &[Kind], operands: &[Value<'c>]) -> Option<(Kind, Value<'c>)> {
    (0..6).find_map(|_| {
        let kind = g.among(kinds);
        let draft = operands.iter().fold(g.b.start(kind), |draft, &operand| draft.operands(&[operand]));
        Some((kind, draft.build().ok()?.result(0)))
    })
}

fn unary(g: &mut Generator<'_>) -> Result<()> {
    use Kind::*;
    let x = g.pick(0)?;
    let kinds: &[Kind] = match x.element() {
        element if element.is_complex() => &[Negate, Real, Imag, ChloConj],
        element if element.is_float() => &[
            Negate,
            Negate,
            Abs,
            Sign,
            Ceil,
            Floor,
            RoundNearestAfz,
            RoundNearestEven,
            IsFinite,
            Real,
            Imag,
            ChloIsInf,
            ChloIsNegInf,
            ChloIsPosInf,
        ],
        _ => &[Negate, Not, Not, Abs, Sign, Popcnt, CountLeadingZeros],
    };
    attempt(g, kinds, &[x.value]).map_or(Ok(()), |(_, value)| g.keep(x.like(value)))
}

fn binary(g: &mut Generator<'_>) -> Result<()> {
    use Kind::*;
    let x = g.pick(0)?;
    let (x, y) = (x, g.shaped(x.shape(), x.element())?);
    let [x, y] = if g.portable { [g.tamed(x)?, g.tamed(y)?] } else { [x, y] };
    let kinds: &[Kind] = match x.element() {
        // XLA orders complex numbers by their real parts alone.
        element if element.is_complex() && g.portable => &[Add, Subtract, Multiply],
        element if element.is_complex() => &[Add, Subtract, Multiply, Maximum, Minimum, ChloBroadcastAdd],
        element if element.is_float() && g.portable => &[Add, Subtract, Multiply, Maximum, Minimum, Complex],
        element if element.is_float() => &[
            Add,
            Add,
            Subtract,
            Multiply,
            Multiply,
            Divide,
            Remainder,
            Maximum,
            Minimum,
            Complex,
            ChloBroadcastMultiply,
            ChloBroadcastMaximum,
        ],
        // To XLA, the sum of two trues can be 2.
        ElementType::Bool if g.portable => &[And, Or, Xor, Maximum, Minimum],
        _ => &[
            Add,
            Add,
            Subtract,
            Multiply,
            Divide,
            Remainder,
            Maximum,
            Minimum,
            And,
            Or,
            Xor,
            ShiftLeft,
            ShiftRightArithmetic,
            ShiftRightLogical,
            Power,
            ChloMulhi,
            ChloBroadcastSubtract,
        ],
    };
    // Which of two complex NaNs is the greater is open.
    let y = if x.element().is_complex() { g.without_nan(y)? } else { y };
    let operands = if g.one_in(3) { [y.value, x.value] } else { [x.value, y.value] };
    let Some((kind, value)) = attempt(g, kinds, &operands) else { return Ok(()) };
    let bound = match kind {
        Divide | Remainder => f64::INFINITY,
        Multiply | ChloBroadcastMultiply => 2.0 * x.bound * y.bound,
        _ => x.bound + y.bound,
    };
    // XLA takes only the low bits of a large exponent.
    if kind == Power && g.portable { Ok(()) } else { g.keep(Known::within(value, bound)) }
}

/// A comparison of `x` with something.
pub fn predicate<'c>(g: &mut Generator<'c>, x: Known<'c>) -> Result<(Value<'c>, Known<'c>)> {
    let y = if g.one_in(8) { x } else { g.shaped(x.shape(), x.element())? };
    let direction = g.among(&DIRECTIONS[..if x.element().is_complex() { 2 } else { 6 }]);
    if x.element().is_float() && g.one_in(4) {
        let (x, y) = (g.settled(x)?, g.settled(y)?);
        let options = CompareOptions { compare_type: Some(ComparisonType::Totalorder), ..Default::default() };
        return Ok((g.b.compare_with(x.value, y.value, direction, options)?, y));
    }
    let [lhs, rhs] = if g.one_in(4) { [y, x] } else { [x, y] };
    Ok((g.b.compare(lhs.value, rhs.value, direction)?, y))
}

fn compare(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick(0)?;
    let (mut truth, _) = predicate(g, x)?;
    if g.one_in(3) {
        truth = g.b.not(truth)?;
    }
    g.keep(Known::any(truth))
}

fn select(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick(0)?;
    let (mut truth, y) = match g.below(4) {
        0 => (g.shaped(&[], ElementType::Bool)?.value, g.shaped(x.shape(), x.element())?),
        1 => (g.shaped(x.shape(), ElementType::Bool)?.value, g.shaped(x.shape(), x.element())?),
        _ => predicate(g, x)?,
    };
    if g.one_in(4) {
        truth = g.b.not(truth)?;
    }
    if truth.ty().shape() != Some(x.shape()) && g.one_in(2) {
        truth = g.b.broadcast_in_dim(truth, &[], g.ty(x.shape(), ElementType::Bool))?;
    }
    let [x, y] = if g.one_in(2) { [y, x] } else { [x, y] };
    g.keep(x.mixed(y, g.b.select(truth, x.value, y.value)?))
}

fn clamp(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick_as(0, |element| !element.is_complex())?;
    let mut limit = || {
        let shape = if g.one_in(2) { &[] } else { x.shape() };
        g.shaped(shape, x.element())
    };
    let (low, high) = (limit()?, limit()?);
    let value = g.b.clamp(low.value, x.value, high.value)?;
    g.keep(x.mixed(low, value).mixed(high, value))
}

fn convert(g: &mut Generator<'_>) -> Result<()> {
    let mut x = g.pick(0)?;
    let first = x.element();
    for _ in 0..=g.below(2) {
        let element = if g.one_in(3) { first } else { g.element(|_| true) };
        x = g.converted(x, element)?;
    }
    g.keep(x)
}

fn bitcast(g: &mut Generator<'_>) -> Result<()> {
    let is_plain: fn(ElementType) -> bool = match if g.portable { 0 } else { g.below(6) } {
        4 => ElementType::is_complex,
        5 => |element| !element.is_complex() && matches!(element.bits(), 2 | 4 | 8 | 16),
        _ => |element| !element.is_complex() && element.bits().is_multiple_of(8),
    };
    let mut x = g.pick_as(0, is_plain)?;
    x = g.settled(x)?;
    for _ in 0..=g.below(2) {
        let element = g.element(is_plain);
        let (from, to, mut shape) = (i64::from(x.element().bits()), i64::from(element.bits()), x.shape().to_vec());
        if from > to {
            shape.push(from / to);
        } else if from < to && shape.pop() != Some(to / from) || g.portable && element.is_float() {
            continue;
        }
        x = Known::any(g.b.bitcast_convert(x.value, g.ty(&shape, element))?);
    }
    g.keep(x)
}

fn precision(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick_as(0, ElementType::is_float)?;
    let (exponent, mantissa) = (g.among(&[2, 4, 5, 8, 11]), g.among(&[0, 1, 2, 7, 10, 23, 52]));
    let x = if mantissa == 0 { g.settled(x)? } else { x };
    g.keep(Known::any(g.b.reduce_precision(x.value, exponent, mantissa)?))
}

fn math(g: &mut Generator<'_>) -> Result<()> {
    use Kind::*;
    const CORE: &[Kind] =
        &[Exponential, ExponentialMinusOne, Log, LogPlusOne, Logistic, Tanh, Sine, Cosine, Tan, Sqrt, Rsqrt, Cbrt];
    const CHLO: &[Kind] = &[
        ChloAsin,
        ChloAcos,
        ChloAtan,
        ChloSinh,
        ChloCosh,
        ChloAsinh,
        ChloAcosh,
        ChloAtanh,
        ChloErf,
        ChloErfc,
        ChloErfInv,
        ChloBesselI1e,
        ChloSquare,
    ];
    let x = g.pick_as(0, |element| element.real().is_float())?;
    let (kinds, arity, is_tame): (&[Kind], _, _) = match (g.below(8), x.element().is_complex()) {
        (0..2, true) => (&[Divide], 2, true),
        (_, true) => (&[Abs, Sign, Exponential, Log, Tanh, Sine, Cosine, Sqrt, Rsqrt], 1, true),
        (0..4, _) => (CORE, 1, false),
        (4, _) => (&[Atan2, Power, Power, Divide], 2, false),
        (5, _) => (&[ChloLgamma, ChloDigamma], 1, true),
        _ => (CHLO, 1, false),
    };
    let mut operands = vec![x, g.shaped(x.shape(), x.element())?];
    operands.truncate(arity);
    if is_tame || g.portable {
        // Away from poles and branch cuts, where engines may differ in how a sign of zero counts.
        for operand in &mut operands {
            let (tamed, shift) = (g.tamed(*operand)?, g.splat(x.shape(), x.element(), 8.5)?);
            *operand = Known::any(g.b.add(tamed.value, shift.value)?);
        }
    }
    let operands: Vec<_> = operands.iter().map(|known| known.value).collect();
    if let Some((_, value)) = attempt(g, kinds, &operands) {
        g.approximate(value, if is_tame { Tolerance::Scaled } else { Tolerance::Ulps });
    }
    Ok(())
}

fn map(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick_as(0, |element| !element.is_complex())?;
    let (y, choice) = (g.shaped(x.shape(), x.element())?, g.below(3));
    let value = g.b.map(&[x.value, y.value], &super::others(x.rank(), &[]), |b, v| {
        Ok(vec![match choice {
            0 => v[1],
            1 => b.maximum(v[0], v[1])?,
            _ => b.select(b.compare(v[0], v[1], Lt)?, v[1], b.minimum(v[0], v[1])?)?,
        }])
    })?;
    g.keep(x.mixed(y, value))
}
