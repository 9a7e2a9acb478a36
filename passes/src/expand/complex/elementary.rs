//! Roots, exponentials, logarithms and the trigonometric functions of complex numbers.
//!
//! On a branch cut, the sign of a zero part picks the side.

use super::Complex;
use crate::formula::{Term, sum_of_products};

/// Above this, the exponential of a real part is taken as a square, as the other factor may bring it into range.
const EXP_LIMIT: f64 = 709.0;

/// `size * factor * again`, where a zero `factor` wins over an infinite `size`.
fn magnify<'f>(factor: Term<'f>, size: Term<'f>, again: Term<'f>) -> Term<'f> {
    (size * factor * again).except(factor.eq(0.0), factor)
}

/// exp(x) as two factors, of which the second is one unless the first alone would overflow.
fn split_exp(x: Term<'_>) -> (Term<'_>, Term<'_>) {
    let large = x.gt(EXP_LIMIT);
    let size = x.except(large, x * 0.5).exp();
    (size, large.select(size, x.literal(1.0)))
}

/// log(|z|), given |z|² - 1, which need only be right near the unit circle.
fn log_abs_with_excess<'f>(z: Complex<'f>, excess: Term<'f>) -> Term<'f> {
    z.log_abs().except(excess.gt(-0.75) & excess.lt(7.0), excess.log1p() * 0.5)
}

impl<'f> Complex<'f> {
    pub fn sqrt(self) -> Self {
        let (z, modulus) = self.scaled();
        let larger = self.unscale(((z.re.abs() + modulus) * 0.5).sqrt(), 2);
        let smaller = (self.im.abs() / (larger + larger)).except(self.is_zero(), 0.0);
        let root = Self::new(larger, smaller).except(self.re.lt(0.0), Self::new(smaller, larger));
        let root = root.except(self.im.is_infinite(), self.literal(f64::INFINITY, f64::INFINITY));
        Self::new(root.re, root.im.times_sign_of(self.im))
    }

    pub fn rsqrt(self) -> Self {
        self.sqrt().reciprocal()
    }

    pub fn cbrt(self) -> Self {
        let (size, angle) = (self.unscale(self.scaled().1.cbrt(), 3), self.arg() / 3.0);
        Self::new(size * angle.cos(), (size * angle.sin()).except(angle.eq(0.0), angle))
    }

    pub fn exp(self) -> Self {
        let (size, again) = split_exp(self.re);
        Self::new(self.im.cos(), self.im.sin()).map(|factor| magnify(factor, size, again))
    }

    pub fn expm1(self) -> Self {
        let (exp, sine) = (self.exp(), (self.im * 0.5).sin());
        let near = self.re.expm1() * self.im.cos() - 2.0 * sine * sine;
        Self::new(self.re.abs().lt(1.0).select(near, exp.re - 1.0), exp.im)
    }

    pub fn logistic(self) -> Self {
        (self.map(|part| -part).exp() + self.literal(1.0, 0.0)).reciprocal()
    }

    pub fn log(self) -> Self {
        let excess = sum_of_products(self.re.literal(-1.0), [(self.re, self.re), (self.im, self.im)]);
        Self::new(log_abs_with_excess(self, excess), self.arg())
    }

    pub fn log1p(self) -> Self {
        let sum = Self::new(self.re + 1.0, self.im);
        let excess = sum_of_products(self.re + self.re, [(self.re, self.re), (self.im, self.im)]);
        Self::new(log_abs_with_excess(sum, excess), sum.arg())
    }

    pub fn pow(self, exponent: Self) -> Self {
        let (zero, one) = (self.literal(0.0, 0.0), self.literal(1.0, 0.0));
        let power = (exponent * self.log()).exp().except(self.is_zero() & exponent.re.gt(0.0), zero);
        power.except(exponent.is_zero() | (self.re.eq(1.0) & self.im.eq(0.0)), one)
    }

    /// -i log((x + i y) / √(x² + y²)), where y is `self`.
    pub fn atan2(self, x: Self) -> Self {
        let log = ((x + Self::new(-self.im, self.re)) / (x * x + self * self).sqrt()).log();
        Self::new(log.im, -log.re)
    }

    /// (sinh(x) a, cosh(x) b), where x is the real part.
    fn hyperbolic(self, a: Term<'f>, b: Term<'f>) -> Self {
        let x = self.re.abs();
        let ((size, again), t) = (split_exp(x), x.expm1());
        let sinh = x.lt(1.0).select(t + t / (t + 1.0), size - 1.0 / size) * 0.5;
        let cosh = (size + 1.0 / size) * 0.5;
        Self::new(magnify(a, sinh, again).times_sign_of(self.re), magnify(b, cosh, again))
    }

    pub fn sinh(self) -> Self {
        self.hyperbolic(self.im.cos(), self.im.sin())
    }

    pub fn cosh(self) -> Self {
        self.hyperbolic(self.im.sin(), self.im.cos()).swapped()
    }

    pub fn sin(self) -> Self {
        self.swapped().sinh().swapped()
    }

    pub fn cos(self) -> Self {
        Self::new(-self.im, self.re).cosh()
    }

    /// (sinh x cosh x + i sin y cos y) / (sinh² x + cos² y), in which nothing cancels.
    pub fn tanh(self) -> Self {
        let one = self.re.literal(1.0);
        let (Self { re: sinh, im: cosh }, sine, cosine) = (self.hyperbolic(one, one), self.im.sin(), self.im.cos());
        let near = Self::new(sinh * cosh, sine * cosine).map(|part| part / (sinh * sinh + cosine * cosine));
        let decay = (self.re.abs() * -2.0).exp();
        let far = Self::new(one.times_sign_of(self.re), (sine * cosine * 4.0 * decay).except(decay.eq(0.0), 0.0));
        near.except(self.re.abs().gt(22.0), far)
    }

    pub fn tan(self) -> Self {
        self.swapped().tanh().swapped()
    }
}
