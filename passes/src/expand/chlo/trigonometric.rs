//! Inverse trigonometric and hyperbolic functions of real numbers.

use std::f64::consts::LN_2;

use crate::formula::Term;

pub fn asin(x: Term<'_>) -> Term<'_> {
    x.atan2(cosine_of_asin(x))
}

pub fn acos(x: Term<'_>) -> Term<'_> {
    cosine_of_asin(x).atan2(x)
}

pub fn atan(x: Term<'_>) -> Term<'_> {
    x.atan2(1.0)
}

/// √(1 - x²)
fn cosine_of_asin(x: Term<'_>) -> Term<'_> {
    let square = x * x;
    square.lt(0.5).select(1.0 - square, (1.0 - x) * (1.0 + x)).sqrt()
}

/// log1p(excess), where 1 + excess tends to 2 x. For large x, `excess` may have overflowed.
fn log_towards_double<'f>(x: Term<'f>, excess: Term<'f>) -> Term<'f> {
    let large = x.gt(1e18);
    let log = large.select(x, excess).log1p();
    log.except(large, log + LN_2)
}

pub fn asinh(x: Term<'_>) -> Term<'_> {
    let (size, square) = (x.abs(), x * x);
    log_towards_double(size, size + square / (1.0 + (1.0 + square).sqrt())).times_sign_of(x)
}

pub fn acosh(x: Term<'_>) -> Term<'_> {
    let above = x - 1.0;
    log_towards_double(x, above + (above * (x + 1.0)).sqrt()).except(x.lt(1.0), f64::NAN)
}

pub fn atanh(x: Term<'_>) -> Term<'_> {
    let size = x.abs();
    (((size + size) / (1.0 - size)).log1p() * 0.5).times_sign_of(x)
}

/// |x|, halved where its exponential would overflow, and whether it was.
fn halved_near_overflow(x: Term<'_>) -> (Term<'_>, Term<'_>) {
    let large = x.abs().gt(x.pick(88.0, 709.0));
    (x.abs().except(large, x.abs() * 0.5), large)
}

pub fn sinh(x: Term<'_>) -> Term<'_> {
    let (size, large) = halved_near_overflow(x);
    let t = size.expm1();
    ((t + t / (t + 1.0)) * 0.5).except(large, t * 0.5 * t).times_sign_of(x)
}

pub fn cosh(x: Term<'_>) -> Term<'_> {
    let (size, large) = halved_near_overflow(x);
    let e = size.exp();
    (e * 0.5 + 0.5 / e).except(large, e * 0.5 * e)
}
