//! The error function and its relatives.

use super::Term;
use super::coefficients::{ERF, ERF_INV_CENTRE, ERF_INV_TAIL, ERFC};

/// An exponential function: one op in StableHLO, and a polynomial in scalar code.
pub type Exp = for<'f> fn(Term<'f>) -> Term<'f>;

pub fn erf(x: Term<'_>, exp: Exp) -> Term<'_> {
    let near_zero = x.mul_add((x * x).polynomial(&ERF), x);
    (1.0 - tail(x.abs(), exp)).times_sign_of(x).except(x.abs().lt(1.0), near_zero)
}

pub fn erfc(x: Term<'_>, exp: Exp) -> Term<'_> {
    let tail = tail(x.abs(), exp);
    tail.except(x.lt(0.0), 2.0 - tail)
}

/// erfc(x) for x ≥ 0.
fn tail(x: Term<'_>, exp: Exp) -> Term<'_> {
    let x = x.at_most(x.pick(10.1, 27.3));
    // exp would magnify the rounding error of x² by x², so it is taken out: exp(-s - e) ≈ exp(-s) (1 - e).
    let (square, error) = x.two_product(x);
    let excess = x.moebius(3.0).polynomial(&ERFC);
    let scaled = (excess - error.mul_add(excess, error) + 1.0) / x.mul_add(2.0, 1.0);
    (exp(-square) * scaled).except(x.eq(0.0), 1.0)
}

pub fn erf_inv(x: Term<'_>) -> Term<'_> {
    let w = -((1.0 - x) * (1.0 + x)).log();
    let root = w.sqrt();
    let tail = (root + root.moebius(3.0).polynomial(&ERF_INV_TAIL)).except(x.abs().eq(1.0), f64::INFINITY);
    w.lt(4.0).select(x.mul_add(w.polynomial(&ERF_INV_CENTRE), x), x * tail).except(x.eq(0.0), x)
}
