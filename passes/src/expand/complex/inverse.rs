//! Inverse trigonometric and hyperbolic functions of complex numbers.

use std::f64::consts::{FRAC_PI_2, LN_2};

use super::Complex;
use crate::formula::sum_of_products;

/// Above this, 1 is lost beside a part, and a square may overflow.
const HUGE: f64 = 1e100;
/// Below this, a square is lost beside any difference from 1, and may underflow.
const TINY: f64 = 1e-100;

impl Complex<'_> {
    /// (d, h) such that asin(z) = atan2(x, d) ± i h and acos(z) = atan2(d, x) ∓ i h.
    ///
    /// With a = (|z + 1| + |z - 1|) / 2, d = √(a² - x²) and h = acosh(a). As Hull, Fairgrieve and Tang showed,
    /// a - x and a - 1 can be written as sums of positive terms.
    pub fn asin_acos_kernel(self) -> Self {
        let (x, y) = (self.re.abs(), self.im.abs());
        let (gap, inside) = ((1.0 - x).abs(), x.lt(1.0));
        let (far, near) = (Self::new(x + 1.0, y).abs(), Self::new(gap, y).abs());
        let (mean, far_sum, near_sum) = ((far + near) * 0.5, far + (x + 1.0), near + gap);
        // far - (x + 1), and near - gap
        let (far_excess, near_excess) = (y * y / far_sum, y * y / near_sum);

        let half_sum = (mean + x) * 0.5;
        let outer = y * (half_sum / far_sum + half_sum / near_sum).sqrt();
        let d = x.le(1.0).select((half_sum * (far_excess + near_sum)).sqrt(), outer);

        let twice_above = far_excess + inside.select(near_excess, near_sum);
        let h = (twice_above * 0.5 + (twice_above * ((mean + 1.0) * 0.5)).sqrt()).log1p();
        let h = h.except(inside & y.lt(TINY), y / d);
        Self::new(d, h).except(self.extent().gt(HUGE) | self.is_infinite(), Self::new(y, self.log_abs() + LN_2))
    }

    pub fn asin(self) -> Self {
        let kernel = self.asin_acos_kernel();
        Self::new(self.re.atan2(kernel.re), kernel.im.times_sign_of(self.im))
    }

    pub fn acos(self) -> Self {
        let kernel = self.asin_acos_kernel();
        Self::new(kernel.re.atan2(self.re), -kernel.im.times_sign_of(self.im))
    }

    pub fn asinh(self) -> Self {
        self.swapped().asin().swapped()
    }

    pub fn acosh(self) -> Self {
        let kernel = self.asin_acos_kernel();
        Self::new(kernel.im, kernel.re.atan2(self.re).times_sign_of(self.im))
    }

    /// log1p(4 x / |1 - z|²) / 4 + i atan2(2 y, 1 - |z|²) / 2
    pub fn atanh(self) -> Self {
        let (x, y) = (self.re.abs(), self.im.abs());
        let re = (x * 4.0 / ((1.0 - x) * (1.0 - x) + y * y)).log1p() * 0.25;
        let re = re.except(x.eq(1.0) & y.lt(TINY), (LN_2 - y.log()) * 0.5);
        let im = (y + y).atan2(sum_of_products(x.literal(1.0), [(-x, x), (-y, y)])) * 0.5;
        // Far out, the real part is that of 1 / z.
        let (scaled, modulus) = self.scaled();
        let distant = self.unscale(scaled.re.abs() / modulus / modulus, -1).except(self.is_infinite(), 0.0);
        let distant = Self::new(distant, x.literal(FRAC_PI_2).except(y.is_nan(), y));
        let value = Self::new(re, im).except(self.extent().gt(HUGE) | self.is_infinite(), distant);
        Self::new(value.re.times_sign_of(self.re), value.im.times_sign_of(self.im))
    }

    pub fn atan(self) -> Self {
        self.swapped().atanh().swapped()
    }
}
