//! Algebraic identities. Those that hold for integers but not for floats ask [`Site::is_exact`].

use hlo_bridge::{Op, Value};
use hlo_dialect::{Kind, Traits, ops};

use super::site::{Changed, Site, is_integral, require};
use super::splat::Splat;
use crate::constant::element_type;

/// c ∘ x = x ∘ c, so that other rules look for a constant on one side only
pub fn constant_to_right<'c>(op: Op<'c>, site: &Site<'c>) -> Option<Changed> {
    let (lhs, rhs) = (op.operand(0), op.operand(1));
    require(Kind::of(op)?.has(Traits::COMMUTATIVE) && belongs_right(lhs, rhs))?;
    site.rewire(&[rhs, lhs])
}

/// Whether `lhs` is more of a constant than `rhs`: a constant op first, then a broadcast splat, then anything else.
pub fn belongs_right<'c>(lhs: Value<'c>, rhs: Value<'c>) -> bool {
    rhs.constant().is_none() && (lhs.constant().is_some() || Splat::of(lhs).is_some() && Splat::of(rhs).is_none())
}

/// x + -0 = x - 0 = x · 1 = x / 1 = x¹ = x << 0 = x | 0 = x & ~0 = max(x, -∞) = x
pub fn neutral_operand<'c>(op: Op<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    require(Splat::of(op.operand(1))?.is_neutral(Kind::of(op)?, site.fast_math))?;
    site.reuse(op.operand(0))
}

/// x · 0 = x & 0 = 0, x | ~0 = ~0, max(x, MAX) = MAX
pub fn absorbing_operand<'c>(op: Op<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    require(Splat::of(op.operand(1))?.is_absorbing(Kind::of(op)?, site.fast_math))?;
    site.reuse(op.operand(1))
}

/// x & x = x | x = max(x, x) = min(x, x) = x, x - x = x ^ x = 0
pub fn equal_operands<'c>(op: Op<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    require(op.operand(0) == op.operand(1))?;
    match Kind::of(op)? {
        Kind::And | Kind::Or | Kind::Maximum | Kind::Minimum if is_unquantized(site) => site.reuse(op.operand(0)),
        Kind::Subtract | Kind::Xor if site.is_exact(site.ty()) => site.fill(0.0),
        _ => None,
    }
}

/// (x ∘ a) ∘ b = x ∘ (a ∘ b), for splats a and b
pub fn gather_constants<'c>(op: Op<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let kind = Kind::of(op).filter(|kind| kind.has(Traits::COMMUTATIVE))?;
    let inner = op.operand(0).op().filter(|&inner| Kind::of(inner) == Some(kind))?;
    let (x, a, b) = (inner.operand(0), inner.operand(1), op.operand(1));
    let is_splat = |value: Value<'c>| value.constant().is_some_and(|constant| constant.is_splat());
    require(site.is_exact(site.ty()) && op.operand(0).has_one_use() && is_splat(a) && is_splat(b) && !is_splat(x))?;
    require([x, a, b].iter().all(|value| value.ty() == site.ty()))?;
    site.with_operands(&[x, site.with_operands(&[a, b])?])
}

/// x + -y = -y + x = x - y
pub fn add_negation<'c>(op: ops::Add<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let (x, negation) = either_order(op.lhs(), op.rhs(), |x, y| Some((x, ops::Negate::defined_by(y)?)))?;
    require(is_signed_real(site))?;
    site.subtract_with(x, negation.operand(), site.typed()).ok()
}

/// x - -y = x + y
pub fn subtract_negation<'c>(op: ops::Subtract<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let negation = ops::Negate::defined_by(op.rhs())?;
    require(is_signed_real(site))?;
    site.add_with(op.lhs(), negation.operand(), site.typed()).ok()
}

/// 0 - x = -x
pub fn subtract_from_zero<'c>(op: ops::Subtract<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    require(Splat::of(op.lhs())?.is(0) && site.is_exact(site.ty()))?;
    site.negate_with(op.rhs(), site.typed()).ok()
}

/// (x - y) + y = x
pub fn add_back<'c>(op: ops::Add<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let difference = either_order(op.lhs(), op.rhs(), |a, y| ops::Subtract::defined_by(a).filter(|a| a.rhs() == y))?;
    require(site.is_exact(site.ty()))?;
    site.reuse(difference.lhs())
}

/// (x + y) - y = (y + x) - y = x
pub fn subtract_back<'c>(op: ops::Subtract<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let sum = ops::Add::defined_by(op.lhs())?;
    require(site.is_exact(site.ty()))?;
    site.reuse(either_order(sum.lhs(), sum.rhs(), |x, y| (y == op.rhs()).then_some(x))?)
}

/// x / c = x · (1 / c) for floats, which is exact where c is a power of two
pub fn divide_by_constant<'c>(op: ops::Divide<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let divisor = Splat::of(op.rhs())?.float()?;
    let format = element_type(site.ty().element())?.float_format()?;
    let reciprocal = format.round(1.0 / divisor);
    let is_power_of_two = divisor.is_normal() && divisor.to_bits() << 12 == 0;
    require(reciprocal.is_normal() && (site.fast_math || is_power_of_two && reciprocal * divisor == 1.0))?;
    site.multiply_with(op.lhs(), site.fill(reciprocal)?, site.typed()).ok()
}

/// x / sqrt(y) = x · rsqrt(y), inexactly
pub fn divide_by_root<'c>(op: ops::Divide<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    require(site.fast_math && site.ty().element().is_float() && op.rhs().has_one_use())?;
    let root = ops::Sqrt::defined_by(op.rhs())?;
    site.multiply_with(op.lhs(), site.rsqrt(root.operand()).ok()?, site.typed()).ok()
}

/// x % 1 = 0 for integers
pub fn remainder_by_one<'c>(op: ops::Remainder<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    require(Splat::of(op.rhs())?.integer()? == 1)?;
    site.fill(0.0)
}

/// x⁰ = 1, x² = x · x, and inexactly x^½ = sqrt(x), x^-½ = rsqrt(x)
pub fn constant_exponent<'c>(op: ops::Power<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let (x, exponent) = (op.lhs(), Splat::of(op.rhs())?);
    if exponent.is(0) {
        return site.fill(1.0);
    }
    require(site.is_exact(site.ty()) && x.ty() == site.ty())?;
    match exponent.float() {
        _ if exponent.is(2) => site.multiply(x, x).ok(),
        Some(0.5) => site.sqrt(x).ok(),
        Some(-0.5) => site.rsqrt(x).ok(),
        _ => None,
    }
}

/// x ^ ~0 = ~x
pub fn xor_with_ones<'c>(op: ops::Xor<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    require(Splat::of(op.rhs())?.is_all_ones())?;
    site.not_with(op.lhs(), site.typed()).ok()
}

/// -(-x) = ~(~x) = x
pub fn involution<'c>(op: Op<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let inner = op.operand(0).op().filter(|&inner| Kind::of(inner) == Kind::of(op))?;
    require(is_signed_real(site) || site.ty().element().is_bool() || site.ty().element().as_complex().is_some())?;
    site.reuse(inner.operand(0))
}

/// |-x| = ||x|| = |x|
pub fn abs_ignores_sign<'c>(op: ops::Abs<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let inner = op.operand().op()?;
    match Kind::of(inner)? {
        Kind::Abs if is_signed_real(site) => site.reuse(op.operand()),
        Kind::Negate if is_signed_real(site) => site.with_operands(&[inner.operand(0)]),
        _ => None,
    }
}

/// round(round′(x)) = round′(x), for any two ways of rounding to an integer
pub fn already_rounded<'c>(op: Op<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let inner = Kind::of(op.operand(0).op()?)?;
    require(matches!(inner, Kind::Floor | Kind::Ceil | Kind::RoundNearestAfz | Kind::RoundNearestEven))?;
    // The largest number of the narrowest formats is not an integer.
    require(site.ty().element().bits()? >= 16)?;
    site.reuse(op.operand(0))
}

/// log(exp(x)) = x, inexactly
pub fn log_of_exponential<'c>(op: ops::Log<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    require(site.is_exact(site.ty()))?;
    site.reuse(ops::Exponential::defined_by(op.operand())?.operand())
}

fn either_order<'c, T>(a: Value<'c>, b: Value<'c>, matches: impl Fn(Value<'c>, Value<'c>) -> Option<T>) -> Option<T> {
    matches(a, b).or_else(|| matches(b, a))
}

fn is_unquantized(site: &Site<'_>) -> bool {
    !site.ty().element().is_quantized()
}

/// Whether negation loses nothing in the result's type: it wraps in integers, and flips the sign of a float.
fn is_signed_real(site: &Site<'_>) -> bool {
    let element = site.ty().element();
    let is_signed_float = || element_type(element).and_then(|element| element.float_format()).is_some_and(|f| f.signed);
    is_integral(element) && !element.is_bool() || is_signed_float()
}
