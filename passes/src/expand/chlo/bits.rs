//! Functions of bit patterns.

use hlo_runtime::{ElementType, NonFinite};

use crate::formula::Term;

/// The neighbour of `x` on the side of `target`.
pub fn next_after<'f>(x: Term<'f>, target: Term<'f>) -> Term<'f> {
    if ElementType::integer(x.element.bits(), false).is_none() {
        return next_by_rounding(x, target);
    }
    let (format, bits) = (x.format(), x.bits());
    // Not every narrow format can hold a zero to compare with.
    let [from, to] = [x, target].map(|value| value.convert(x.pick(ElementType::F32, ElementType::F64)));
    let mut next = from.lt(to).eq(from.gt(0.0)).select(bits + 1, bits - 1);
    if format.non_finite == NonFinite::NanNegativeZero {
        next = next.except(next.eq(format.sign_mask()), 0);
    }
    let next = next.except(from.eq(0.0), target.sign_bit() | 1).bitcast(x.element);
    next.except(from.eq(to) | to.is_nan(), target).except(from.is_nan(), x)
}

/// The same for the 6-bit formats, which are finite and have no integer type of their width. A step of a little more than
/// half the spacing rounds to the neighbour.
fn next_by_rounding<'f>(x: Term<'f>, target: Term<'f>) -> Term<'f> {
    let (format, [from, to]) = (x.format(), [x, target].map(|value| value.convert(ElementType::F32)));
    let step = (from.abs() * (0.5625 * 0.5f64.powi(format.mantissa_bits as i32))).at_least(format.decode(1));
    let (is_zero, is_rising) = (from.eq(0.0), from.lt(to));
    let is_positive = is_zero.select(is_rising, from.gt(0.0));
    let magnitude = from.abs() + is_rising.eq(is_positive).select(step, -step);
    is_positive.select(magnitude, -magnitude).convert(x.element).except(from.eq(to), target)
}

/// The upper half of the double-width product.
pub fn mulhi<'f>(a: Term<'f>, b: Term<'f>) -> Term<'f> {
    let (element, width) = (a.element, a.element.bits());
    if let Some(wide) = ElementType::integer(2 * width, element.is_signed()) {
        return ((a.convert(wide) * b.convert(wide)) >> u64::from(width)).convert(element);
    }
    // Long multiplication in 32-bit digits, of which only the upper ones carry a sign.
    const LOW: u64 = 0xFFFF_FFFF;
    let carry = (((a & LOW) * (b & LOW)) >> 32) & LOW;
    let first = (a >> 32) * (b & LOW) + carry;
    let second = (a & LOW) * (b >> 32) + (first & LOW);
    (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32)
}
