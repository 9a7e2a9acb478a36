//! Complex numbers as pairs of terms, and their arithmetic.

use std::f64::consts::LN_2;
use std::ops;

use hlo_runtime::ElementType;

use crate::formula::Term;

/// A complex number whose parts are `f64`. The functions of `complex<f32>` are computed in it too, and rounded once.
#[derive(Clone, Copy)]
pub struct Complex<'f> {
    pub re: Term<'f>,
    pub im: Term<'f>,
}

/// Beyond 2^±SAFE_EXPONENT, a square may overflow or lose bits.
const SAFE_EXPONENT: i32 = 480;
/// The even power of two that brings such numbers back.
const RESCALE_EXPONENT: i32 = 600;

impl<'f> Complex<'f> {
    pub fn new(re: Term<'f>, im: Term<'f>) -> Self {
        Self { re, im }
    }

    /// The parts of a complex term, widened.
    pub fn of(z: Term<'f>) -> Self {
        let [re, im] = z.parts().map(|part| part.convert(ElementType::F64));
        Self { re, im }
    }

    /// One term of a complex type.
    pub fn to_term(self, element: ElementType) -> Term<'f> {
        self.re.convert(element.real()).complex(self.im.convert(element.real()))
    }

    pub fn literal(self, re: f64, im: f64) -> Self {
        Self::new(self.re.literal(re), self.re.literal(im))
    }

    pub fn map(self, function: impl Fn(Term<'f>) -> Term<'f>) -> Self {
        Self::new(function(self.re), function(self.im))
    }

    /// This number, but `other` where `condition` holds.
    pub fn except(self, condition: Term<'f>, other: Self) -> Self {
        Self::new(self.re.except(condition, other.re), self.im.except(condition, other.im))
    }

    /// i times the conjugate. For an odd function f that is real on the reals, -i f(i z) is `f(z.swapped()).swapped()`.
    pub fn swapped(self) -> Self {
        Self::new(self.im, self.re)
    }

    pub fn is_zero(self) -> Term<'f> {
        self.re.eq(0.0) & self.im.eq(0.0)
    }

    pub fn is_infinite(self) -> Term<'f> {
        self.re.is_infinite() | self.im.is_infinite()
    }

    fn is_finite(self) -> Term<'f> {
        self.re.abs().lt(f64::INFINITY) & self.im.abs().lt(f64::INFINITY)
    }

    fn is_widened(self) -> bool {
        self.re.is_widened() && self.im.is_widened()
    }

    /// The magnitude of the larger part.
    pub fn extent(self) -> Term<'f> {
        self.re.abs().at_least(self.im.abs())
    }

    /// `choose(e)`, for an even e such that the parts times 2^e can be squared.
    fn with_scale(self, choose: impl Fn(i32) -> f64) -> Term<'f> {
        let (extent, plain) = (self.extent(), self.re.literal(choose(0)));
        let (large, small) = (extent.gt(2f64.powi(SAFE_EXPONENT)), extent.lt(2f64.powi(-SAFE_EXPONENT)));
        plain.except(large, choose(-RESCALE_EXPONENT)).except(small, choose(RESCALE_EXPONENT))
    }

    /// The number times 2^e, and its modulus.
    pub fn scaled(self) -> (Self, Term<'f>) {
        let z = if self.is_widened() { self } else { self.map(|part| part * self.with_scale(|e| 2f64.powi(e))) };
        (z, (z.re * z.re + z.im * z.im).sqrt().except(self.is_infinite(), f64::INFINITY))
    }

    /// Undoes [`Self::scaled`] in a value that is proportional to the modulus to the power 1 / `root`.
    pub fn unscale(self, value: Term<'f>, root: i32) -> Term<'f> {
        if self.is_widened() { value } else { value * self.with_scale(|e| 2f64.powi(-e / root)) }
    }

    pub fn abs(self) -> Term<'f> {
        self.unscale(self.scaled().1, 1)
    }

    /// log(|z|), with an error that is absolute near the unit circle.
    pub fn log_abs(self) -> Term<'f> {
        let log = self.scaled().1.log();
        if self.is_widened() { log } else { log - self.with_scale(|e| f64::from(e) * LN_2) }
    }

    pub fn arg(self) -> Term<'f> {
        self.im.atan2(self.re)
    }

    pub fn sign(self) -> Self {
        let modulus = self.scaled().1;
        // Scaling down comes after the division, or a small part would be lost.
        let (before, after) = (self.with_scale(|e| 2f64.powi(e.max(0))), self.with_scale(|e| 2f64.powi(e.min(0))));
        let unit = |part| if self.is_widened() { part / modulus } else { part * before / modulus * after };
        self.map(unit).except(self.is_zero(), self)
    }

    pub fn reciprocal(self) -> Self {
        self.literal(1.0, 0.0) / self
    }

    /// The product with the conjugate of `other`.
    fn times_conjugate(self, other: Self) -> Self {
        Self::new(self.re * other.re + self.im * other.im, self.im * other.re - self.re * other.im)
    }

    /// ±1 in each infinite part, and ±0 in the others.
    fn direction(self) -> Self {
        self.map(|part| part.is_infinite().select(1.0, part.literal(0.0)).times_sign_of(part))
    }

    /// Smith's division, which forms no square.
    fn smith(self, divisor: Self) -> Self {
        let one = self.re.literal(1.0);
        let room = self.extent().at_least(divisor.extent()).gt(f64::MAX / 2.0).select(0.5, one);
        let (a, b) = (self.map(|part| part * room), divisor.map(|part| part * room));
        let steep = b.re.abs().lt(b.im.abs());
        let ratio = steep.select(b.re, b.im) / steep.select(b.im, b.re);
        let slope = Self::new(one, ratio).except(steep, Self::new(ratio, one));
        a.times_conjugate(slope).map(|part| part / b.times_conjugate(slope).re)
    }
}

impl ops::Add for Complex<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.re + other.re, self.im + other.im)
    }
}

impl ops::Mul for Complex<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::new(self.re * other.re - self.im * other.im, self.re * other.im + self.im * other.re)
    }
}

impl ops::Div for Complex<'_> {
    type Output = Self;

    /// Where the quotient would be NaN in both parts, zeros and infinities are recovered as in Annex G of C99.
    fn div(self, divisor: Self) -> Self {
        let quotient = if self.is_widened() && divisor.is_widened() {
            self.times_conjugate(divisor).map(|part| part / divisor.times_conjugate(divisor).re)
        } else {
            self.smith(divisor)
        };
        let by_zero = self.map(|part| (part * f64::INFINITY).times_sign_of(divisor.re));
        let infinite = self.direction().times_conjugate(divisor).map(|part| part * f64::INFINITY);
        let zero = self.map(|part| part * 0.0).times_conjugate(divisor.direction());
        let recovered = quotient
            .except(divisor.is_infinite() & self.is_finite(), zero)
            .except(self.is_infinite() & divisor.is_finite(), infinite)
            .except(divisor.is_zero(), by_zero);
        quotient.except(quotient.re.is_nan() & quotient.im.is_nan(), recovered)
    }
}
