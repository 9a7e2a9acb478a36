//! The gamma function's family, and the Bessel function.

use std::f64::consts::PI;

use hlo_runtime::ElementType;

use crate::formula::Term;
use crate::formula::coefficients::{BESSEL_FAR, BESSEL_NEAR, DIGAMMA, DIGAMMA_TAIL, LGAMMA, STIRLING};

/// (log(2 π) - 1) / 2
const STIRLING_CONSTANT: f64 = 0.418_938_533_204_672_7;
/// The positive root of digamma, and what its rounding to `f64` leaves over.
const DIGAMMA_ROOT: (f64, f64) = (1.461_632_144_968_362_2, 9.549_995_429_965_697e-17);
/// The Bernoulli numbers B2, B4, …, B24.
const BERNOULLI: [f64; 12] = [
    1.0 / 6.0,
    -1.0 / 30.0,
    1.0 / 42.0,
    -1.0 / 30.0,
    5.0 / 66.0,
    -691.0 / 2730.0,
    7.0 / 6.0,
    -3617.0 / 510.0,
    43867.0 / 798.0,
    -174_611.0 / 330.0,
    854_513.0 / 138.0,
    -236_364_091.0 / 2730.0,
];
/// How many terms of the zeta series are added one by one.
const ZETA_TERMS: u32 = 9;

fn is_integer(x: Term<'_>) -> Term<'_> {
    x.floor().eq(x)
}

/// For an integer.
fn is_even(x: Term<'_>) -> Term<'_> {
    is_integer(x * 0.5)
}

pub fn lgamma(x: Term<'_>) -> Term<'_> {
    let (size, log) = (x.abs(), x.abs().log());
    // Γ(x) = Γ(x + 1) / x. The factors that vanish come from x, as x + 1 is rounded.
    let small = size.lt(0.5);
    let roots = small.select(x * (x - 1.0), (size - 1.0) * (size - 2.0));
    let near = roots * small.select(x + 1.0, size).moebius(2.0).polynomial(&LGAMMA);
    let u = 1.0 / size;
    let far = (size - 0.5) * (log - 1.0) + (u * (u * u).polynomial(&STIRLING) + STIRLING_CONSTANT);
    let direct = size.lt(8.0).select(near, far);
    // Γ(x) Γ(-x) = -π / (x sin(π x))
    let sine = ((x - x.round_even()).abs() * PI).sin();
    let reflected = (PI / (size * sine)).log() - direct;
    let pole = x.lt(0.0) & is_integer(x);
    direct.except(x.lt(0.0), reflected).except(small, near - log).except(pole, f64::INFINITY)
}

pub fn digamma(x: Term<'_>) -> Term<'_> {
    let negative = x.lt(0.0);
    let small = x.ge(0.0) & x.lt(1.0);
    // ψ(x) = ψ(x + 1) - 1 / x = ψ(1 - x) - π cot(π x)
    let y = x.except(x.lt(1.0), x.abs() + 1.0);
    let root = x.format().round(DIGAMMA_ROOT.0);
    let near = (y - root - (DIGAMMA_ROOT.0 - root + DIGAMMA_ROOT.1)) * y.moebius(3.0).polynomial(&DIGAMMA);
    let u = 1.0 / y;
    let far = y.log() + u * (u * (u * u).polynomial(&DIGAMMA_TAIL) - 0.5);
    let direct = y.lt(8.0).select(near, far);
    let value = direct.except(small, direct - 1.0 / x).except(negative, direct - pi_cot_pi(x));
    value.except(x.le(0.0) & is_integer(x), f64::NAN)
}

/// π cot(π x), from the tangent of an angle of at most π / 4.
fn pi_cot_pi(x: Term<'_>) -> Term<'_> {
    let offset = x - x.round_even();
    let steep = offset.abs().lt(0.25);
    let tangent = (steep.select(offset.abs(), 0.5 - offset.abs()) * PI).tan();
    steep.select(PI / tangent, PI * tangent).times_sign_of(offset)
}

/// The Hurwitz zeta function, in `f64` because each power magnifies the rounding of its base s times.
pub fn zeta<'f>(s: Term<'f>, q: Term<'f>) -> Term<'f> {
    let element = s.element;
    let (s, q) = (s.convert(ElementType::F64), q.convert(ElementType::F64));
    // With q < 0, the terms from q to ⌈q⌉ - 1 are ± those from ⌈q⌉ - q + 1 to -q.
    let negative = q.lt(0.0);
    let positive_terms = zeta_series(s, q.except(negative, q - q.floor()));
    let mirrored = zeta_series(s, q.floor() + 1.0 - q) - zeta_series(s, 1.0 - q);
    let value = positive_terms.except(negative, positive_terms + is_even(s).select(mirrored, -mirrored));
    let pole = q.le(0.0) & is_integer(q);
    let undefined = s.lt(1.0) | (q.le(0.0) & s.floor().ne(s));
    let at_pole = is_even(s).select(f64::INFINITY, s.literal(f64::NAN));
    value.except(pole, at_pole).except(undefined, f64::NAN).except(s.eq(1.0), f64::INFINITY).convert(element)
}

/// Σ (q + k)^-s for q > 0 and s > 1, whose tail comes from the Euler-Maclaurin formula.
fn zeta_series<'f>(s: Term<'f>, q: Term<'f>) -> Term<'f> {
    let start = q + f64::from(ZETA_TERMS);
    let inverse_square = 1.0 / (start * start);
    // Σ B(2k) / (2k)! × s (s + 1) … (s + 2k - 2) / start^(2k - 1), nested from the last term.
    let mut series = s.literal(0.0);
    for (index, bernoulli) in BERNOULLI.iter().enumerate().rev() {
        let n = 2.0 * (index + 1) as f64;
        series = series * ((s + (n - 1.0)) * (s + n) * inverse_square / ((n + 1.0) * (n + 2.0))) + *bernoulli;
    }
    let power = start.pow(1.0 - s);
    let tail = power * (1.0 / (s - 1.0) + (series * s / start + 1.0) * 0.5 / start);
    let terms = (0..ZETA_TERMS).rev().map(|k| (q + f64::from(k)).pow(-s));
    terms.fold(tail.except(power.eq(0.0), 0.0), |sum, term| sum + term)
}

/// (-1)^(n + 1) n! ζ(n + 1, x), and digamma for n = 0.
pub fn polygamma<'f>(n: Term<'f>, x: Term<'f>) -> Term<'f> {
    let element = x.element;
    let (n, x) = (n.convert(ElementType::F64), x.convert(ElementType::F64));
    // Rounding makes the small factorials exact.
    let size = lgamma(n + 1.0).exp().round_even() * zeta(n + 1.0, x);
    let value = is_even(n).select(-size, size).except(n.eq(0.0), digamma(x));
    value.except(n.lt(0.0) | n.floor().ne(n), f64::NAN).convert(element)
}

pub fn bessel_i1e(x: Term<'_>) -> Term<'_> {
    let size = x.abs();
    let near = size.moebius(2.0).polynomial(&BESSEL_NEAR);
    let shape = size.lt(8.0).select(near, size.moebius(8.0).polynomial(&BESSEL_FAR));
    (size / (size + 1.0) * shape / (size + 1.0).sqrt()).except(x.is_infinite(), 0.0).times_sign_of(x)
}
