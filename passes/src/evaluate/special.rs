//! The real special functions that `libm` lacks.

use std::f64::consts::{FRAC_2_SQRT_PI, PI, TAU};

/// The Bernoulli numbers B₂, B₄, ….
const BERNOULLI: [f64; 10] = [
    1.0 / 6.0,
    -1.0 / 30.0,
    1.0 / 42.0,
    -1.0 / 30.0,
    5.0 / 66.0,
    -691.0 / 2730.0,
    7.0 / 6.0,
    -3617.0 / 510.0,
    43867.0 / 798.0,
    -174611.0 / 330.0,
];

/// The exponential is never taken of a positive number, so that small results keep their digits.
pub fn logistic(x: f64) -> f64 {
    let small = libm::exp(-x.abs());
    if x < 0.0 { small / (1.0 + small) } else { 1.0 / (1.0 + small) }
}

/// Halley's iteration on `erf`, or on `erfc` where that is the more precise.
pub fn erf_inv(y: f64) -> f64 {
    let target = y.abs();
    if target >= 1.0 || y.is_nan() {
        return if target == 1.0 { f64::INFINITY.copysign(y) } else { f64::NAN };
    }
    // erf(x)² ≈ 1 - exp(-4x² / π), which is within 11% in x everywhere.
    let estimate = (-libm::log((1.0 - target) * (1.0 + target)) * PI / 4.0).sqrt();
    let mut x = if target < 0.5 { target / FRAC_2_SQRT_PI } else { estimate };
    for _ in 0..32 {
        let excess = if target < 0.5 { libm::erf(x) - target } else { (1.0 - target) - libm::erfc(x) };
        let newton = excess / (FRAC_2_SQRT_PI * libm::exp(-x * x));
        let step = newton / (1.0 + x * newton).max(0.5);
        x -= step;
        if step.abs() <= x * 1e-12 {
            break;
        }
    }
    x.copysign(y)
}

/// The asymptotic series, after `ψ(x) = ψ(x + 1) - 1 / x` has made the argument large.
pub fn digamma(x: f64) -> f64 {
    if x <= 0.0 {
        // ψ(x) = ψ(1 - x) - π cot(πx), with poles at the integers.
        let fraction = x - x.round();
        let cotangent = match fraction.abs() {
            ..0.25 => 1.0 / libm::tan(PI * fraction),
            far => libm::tan(PI * (0.5 - far)).copysign(fraction),
        };
        return if fraction == 0.0 { f64::NAN } else { digamma(1.0 - x) - PI * cotangent };
    }
    let shift = (10.0 - x).ceil().max(0.0);
    let (large, reciprocals) = (x + shift, (0..shift as u32).rev().map(|k| 1.0 / (x + f64::from(k))).sum::<f64>());
    let terms = BERNOULLI.iter().enumerate().map(|(k, bernoulli)| bernoulli / (2 * k + 2) as f64);
    let series = terms.rfold(0.0, |sum, term| (sum + term) / (large * large));
    libm::log(large) - reciprocals - (0.5 / large + series)
}

/// Hurwitz's `Σ (q + k)^-s`, by the Euler–Maclaurin formula.
pub fn zeta(s: f64, q: f64) -> f64 {
    let is_even = s % 2.0 == 0.0;
    match () {
        () if s == 1.0 => return f64::INFINITY,
        () if s < 1.0 || s.is_nan() || q.is_nan() || q <= 0.0 && s != s.floor() => return f64::NAN,
        () if q <= 0.0 && q == q.floor() => return if is_even { f64::INFINITY } else { f64::NAN },
        // The terms with a negative base are a difference of two sums over positive ones.
        () if q < 0.0 => {
            let negative = zeta(s, q.ceil() - q) - zeta(s, 1.0 - q);
            return zeta(s, q - q.floor()) + if is_even { negative } else { -negative };
        }
        () => {}
    }
    const DIRECT_TERMS: u32 = 24;
    let rest = q + f64::from(DIRECT_TERMS);
    let first = libm::pow(rest, -s);
    let mut tail = libm::pow(rest, 1.0 - s) / (s - 1.0) + first / 2.0;
    let mut factor = first * s / (2.0 * rest);
    for (k, bernoulli) in (1..).map(f64::from).zip(BERNOULLI).take_while(|_| first > 0.0) {
        tail += bernoulli * factor;
        factor *= (s + 2.0 * k - 1.0) / rest * (s + 2.0 * k) / rest / ((2.0 * k + 1.0) * (2.0 * k + 2.0));
    }
    (0..DIRECT_TERMS).rfold(tail, |sum, k| sum + libm::pow(q + f64::from(k), -s))
}

/// `ψ⁽ⁿ⁾(x) = (-1)ⁿ⁺¹ n! ζ(n + 1, x)`
pub fn polygamma(n: f64, x: f64) -> f64 {
    match n {
        0.0 => digamma(x),
        _ if n < 0.0 || n != n.floor() => f64::NAN,
        _ => (if n % 2.0 == 0.0 { -1.0 } else { 1.0 }) * libm::tgamma(n + 1.0) * zeta(n + 1.0, x),
    }
}

/// `exp(-|x|) I₁(x)`, by the power series, or for large arguments the asymptotic one.
pub fn bessel_i1e(x: f64) -> f64 {
    let size = x.abs();
    // 1 + r(1) (1 + r(2) (1 + …))
    let series = |terms: u32, ratio: &dyn Fn(f64) -> f64| (1..=terms).rfold(1.0, |sum, k| 1.0 + sum * ratio(k.into()));
    let value = if size < 20.0 {
        size / 2.0 * series(40, &|k| size * size / (4.0 * k * (k + 1.0))) * libm::exp(-size)
    } else {
        // sqrt(2π · size), with one root and without overflow.
        series(30, &|k| ((2.0 * k - 1.0).powi(2) - 4.0) / (8.0 * k * size)) / (4.0 * (TAU / 16.0 * size).sqrt())
    };
    value.copysign(x)
}
