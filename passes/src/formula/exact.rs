//! Sums and products together with their rounding errors, without a fused multiply-add.

use super::Term;

impl Term<'_> {
    /// The rounded sum and its error (Knuth).
    pub fn two_sum(self, other: Self) -> (Self, Self) {
        let sum = self + other;
        let share = sum - self;
        (sum, (self - (sum - share)) + (other - share))
    }

    /// The rounded product and its error (Dekker). Neither factor may be near overflow.
    pub fn two_product(self, other: Self) -> (Self, Self) {
        let ((a, a_low), (b, b_low)) = (self.halves(), other.halves());
        let product = self * other;
        (product, a * b - product + a * b_low + a_low * b + a_low * b_low)
    }

    /// Two addends that each fill half of the mantissa (Veltkamp).
    fn halves(self) -> (Self, Self) {
        let spread = self * self.pick(4097.0, 134_217_729.0);
        let high = spread - (spread - self);
        (high, self - high)
    }
}

/// `start + Σ a b`, as if computed in twice the precision.
pub fn sum_of_products<'f>(start: Term<'f>, factors: [(Term<'f>, Term<'f>); 2]) -> Term<'f> {
    let [(first, first_error), (second, second_error)] = factors.map(|(a, b)| a.two_product(b));
    let (partial, partial_error) = start.two_sum(first);
    let (sum, sum_error) = partial.two_sum(second);
    sum + ((partial_error + sum_error) + (first_error + second_error))
}
