//! The exponential, and the sigmoid functions that saturate like it.

use std::f64::consts::LOG2_E;

use hlo_passes::formula::coefficients::{ERF_SLOPE, EXP, EXPM1, TANH_SLOPE};
use hlo_passes::formula::{self, Term};
use hlo_runtime::ElementType;

use super::{exponent_shift, rounder};

/// ln(2) as a head short enough that its product with any exponent is exact, and the rest.
pub fn ln_2(x: Term<'_>) -> (f64, f64) {
    x.pick((0.693_145_751_953_125, 1.428_606_820_309_417_3e-6), (0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10))
}

/// x = n ln(2) + r, with |r| ≤ ln(2) / 2.
struct Reduced<'f> {
    /// n + `offset`, in the low bits.
    biased: Term<'f>,
    /// r without rounding is `head + n * tail`.
    head: Term<'f>,
    n: Term<'f>,
    tail: f64,
}

impl<'f> Reduced<'f> {
    fn new(x: Term<'f>, offset: i32) -> Self {
        let (rounder, (high, low)) = (rounder(x) + f64::from(offset), ln_2(x));
        let sum = x.mul_add(LOG2_E, rounder);
        let n = sum - rounder;
        Self { biased: sum.bits(), head: n.mul_add(-high, x), n, tail: -low }
    }

    /// For x of any size, with a result that `scale` can finish.
    fn saturating(x: Term<'f>) -> Self {
        // At the lower end the scale is 0, so a masked element makes no product underflow, which takes Intel's cores long.
        let (underflow, overflow) = x.pick((-176.0, 89.0), (-1418.0, 710.0));
        Self::new(x.at_least(underflow).at_most(overflow), 2 * x.format().bias)
    }

    fn r(&self) -> Term<'f> {
        self.n.mul_add(self.tail, self.head)
    }

    /// value × 2^n, in two steps because 2^n itself may not be a normal number.
    fn scale(&self, value: Term<'f>) -> Term<'f> {
        let shift = exponent_shift(value);
        let half = (self.biased >> 1) << shift;
        value * half.bitcast(value.element) * ((self.biased << shift) - half).bitcast(value.element)
    }
}

pub fn exp(x: Term<'_>) -> Term<'_> {
    let reduced = Reduced::saturating(x);
    let r = reduced.r();
    reduced.scale(r.polynomial(&EXP).mul_add(r, 1.0).mul_add(r, 1.0))
}

/// exp(x + low), where `low` is within a rounding error of `x`. All errors but the last rounding's are far below
/// half a unit, so a result that is a float comes out exactly.
pub fn exp_of_sum<'f>(x: Term<'f>, low: Term<'f>) -> Term<'f> {
    let reduced = Reduced::saturating(x);
    let tail = reduced.n.mul_add(reduced.tail, x.abs().lt(1000.0).select(low, x.literal(0.0)));
    let (r, leading) = (reduced.head + tail, reduced.head + 1.0);
    let rest = (r * r).mul_add(r.polynomial(&EXP), 1.0 - leading + reduced.head + tail);
    reduced.scale(leading + rest)
}

pub fn expm1(x: Term<'_>) -> Term<'_> {
    // The scale is 2^(n - 1), which cannot overflow.
    let reduced = Reduced::new(x.at_least(-40.0).at_most(x.pick(88.8, 709.9)), x.format().bias - 1);
    let (r, scale) = (reduced.r(), (reduced.biased << exponent_shift(x)).bitcast(x.element));
    let half = (r * r).mul_add(r.polynomial(&EXPM1), r).mul_add(scale, scale - 0.5);
    (half + half).except(x.abs().lt(1e-20), x)
}

/// q / √(1 + q²). It flattens as q grows, so a short polynomial for q is enough, and it never leaves [-1, 1].
fn saturate(q: Term<'_>) -> Term<'_> {
    q / q.mul_add(q, 1.0).sqrt()
}

pub fn tanh(x: Term<'_>) -> Term<'_> {
    if x.element == ElementType::F32 {
        let x = x.at_least(-9.1).at_most(9.1);
        return saturate((x * x * x).mul_add((x * x).polynomial(&TANH_SLOPE), x));
    }
    let t = expm1((x + x).abs().at_most(40.0));
    (t / (t + 2.0)).times_sign_of(x)
}

pub fn erf(x: Term<'_>) -> Term<'_> {
    if x.element == ElementType::F32 {
        let x = x.at_least(-4.0).at_most(4.0);
        return saturate(x.mul_add((x * x).polynomial(&ERF_SLOPE), x));
    }
    formula::erf::erf(x, exp)
}
