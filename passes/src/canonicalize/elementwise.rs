//! Conversions, complex parts, and other elementwise ops that do no arithmetic.

use hlo_bridge::{Attr, Type, Value};
use hlo_dialect::ops;
use hlo_runtime::NonFinite;

use super::site::{Site, is_plain, require};
use super::splat::integer_range;
use crate::constant::element_type;

/// real(complex(a, b)) = a, and real(x) = x for a real x
pub fn real_part<'c>(op: ops::Real<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    site.reuse(ops::Complex::defined_by(op.operand()).map_or(op.operand(), |complex| complex.lhs()))
}

/// imag(complex(a, b)) = b, and imag(x) = 0 for a real x
pub fn imaginary_part<'c>(op: ops::Imag<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    if op.operand().ty().element().is_float() {
        return site.fill(0.0);
    }
    site.reuse(ops::Complex::defined_by(op.operand())?.rhs())
}

/// complex(real(z), imag(z)) = z
pub fn rejoin_parts<'c>(op: ops::Complex<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let z = ops::Real::defined_by(op.lhs())?.operand();
    require(ops::Imag::defined_by(op.rhs())?.operand() == z)?;
    site.reuse(z)
}

/// convert(x) = x, to its own type
pub fn identity_convert<'c>(op: ops::Convert<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    site.reuse(op.operand())
}

/// convert(convert(x)) = convert(x), where the inner one loses nothing, or inexactly between floats
pub fn merge_converts<'c>(op: ops::Convert<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let x = ops::Convert::defined_by(op.operand())?.operand();
    let types = [x.ty(), op.operand().ty(), site.ty()].map(Type::element);
    require(!types.iter().any(|ty| ty.is_quantized()))?;
    require(is_lossless(types[0], types[1])? || site.fast_math && types.iter().all(|ty| ty.is_float()))?;
    site.with_operands(&[x])
}

/// Whether a conversion keeps every value and its class. The class matters because an integer wraps when it is
/// narrowed later, and a float saturates.
fn is_lossless<'c>(from: Type<'c>, to: Type<'c>) -> Option<bool> {
    let (from, to) = (element_type(from)?, element_type(to)?);
    Some(match (from.float_format(), to.float_format()) {
        _ if from.is_complex() || to.is_complex() => false,
        (None, None) => {
            let (narrow, wide) = (integer_range(from), integer_range(to));
            wide.0 <= narrow.0 && narrow.1 <= wide.1
        }
        (None, Some(_)) => from.is_bool() && to.bits() >= 16,
        (Some(_), None) => false,
        (Some(narrow), Some(wide)) => {
            matches!(wide.non_finite, NonFinite::Ieee)
                && to.bits() >= 16
                && wide.exponent_bits >= narrow.exponent_bits
                && wide.mantissa_bits >= narrow.mantissa_bits
        }
    })
}

/// bitcast_convert(x) = x, to its own type
pub fn identity_bitcast_convert<'c>(op: ops::BitcastConvert<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    site.reuse(op.operand())
}

/// bitcast_convert(bitcast_convert(x)) = bitcast_convert(x), where one of them keeps the shape or they cancel
pub fn merge_bitcast_converts<'c>(op: ops::BitcastConvert<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let x = ops::BitcastConvert::defined_by(op.operand())?.operand();
    let [first, middle, last] = [x.ty(), op.operand().ty(), site.ty()].map(|ty| ty.element().bits());
    require(first? == middle? || middle? == last? || x.ty() == site.ty())?;
    site.with_operands(&[x])
}

/// bitcast(x) = x, to its own type and layout
pub fn identity_bitcast<'c>(op: ops::Bitcast<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    require(op.attr("source_layout") == op.attr("result_layout"))?;
    site.reuse(op.operand())
}

/// reduce_precision(x) = x, to a format at least as wide as its own
pub fn full_precision<'c>(op: ops::ReducePrecision<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let format = element_type(site.ty().element())?.float_format()?;
    require(op.exponent_bits() >= format.exponent_bits.into() && op.mantissa_bits() >= format.mantissa_bits.into())?;
    site.reuse(op.operand())
}

/// copy(x) = x
pub fn drop_copy<'c>(op: ops::Copy<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    site.reuse(op.operand())
}

/// map(x₀, …, xₙ, (a₀, …, aₙ) ↦ aᵢ) = xᵢ
pub fn projecting_map<'c>(op: ops::Map<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    let body = op.computation().block();
    let yielded = *body.yielded().first()?;
    let position = body.arguments().position(|argument| argument == yielded)?;
    require(op.is_pure())?;
    site.reuse(op.operand(position))
}

/// constant_like(x, c) = constant(c), in a static shape
pub fn static_constant_like<'c>(op: ops::ChloConstantLike<'c>, site: &Site<'c>) -> Option<Value<'c>> {
    require(is_plain(site.ty()))?;
    site.chlo_constant(Attr::splat(site.ty(), op.value())?).ok()
}
