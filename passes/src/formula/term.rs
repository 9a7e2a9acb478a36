//! A value in a formula, and its operators.

use std::ops;

use hlo_dialect::attributes::ComparisonDirection;
use hlo_runtime::{ElementType, FloatFormat};

use super::{Formula, Function, Operation, Polynomial};

/// One element of a known type.
#[derive(Clone, Copy)]
pub struct Term<'f> {
    pub(super) formula: &'f Formula,
    pub(super) position: usize,
    pub element: ElementType,
}

/// A term, or a literal that takes the type of the term it meets: `f64` for a float, `u64` for a bit pattern.
pub trait Operand<'f>: Copy {
    fn like(self, other: Term<'f>) -> Term<'f>;
}

impl<'f> Operand<'f> for Term<'f> {
    fn like(self, _: Term<'f>) -> Term<'f> {
        self
    }
}

impl<'f> Operand<'f> for f64 {
    fn like(self, other: Term<'f>) -> Term<'f> {
        other.format().encode(self).like(other)
    }
}

impl<'f> Operand<'f> for u64 {
    fn like(self, other: Term<'f>) -> Term<'f> {
        let bits = self & (u64::MAX >> (64 - other.element.bits()));
        other.formula.record(Operation::Constant(bits), other.element, &[])
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $operation:ident),*) => {$(
        impl<'f, R: Operand<'f>> ops::$name<R> for Term<'f> {
            type Output = Self;

            fn $method(self, rhs: R) -> Self {
                self.apply(Operation::$operation, &[self, rhs.like(self)])
            }
        }

        impl<'f> ops::$name<Term<'f>> for f64 {
            type Output = Term<'f>;

            fn $method(self, rhs: Term<'f>) -> Term<'f> {
                ops::$name::$method(self.like(rhs), rhs)
            }
        }
    )*};
}

operators!(
    Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide,
    BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl ShiftLeft, Shr shr ShiftRight
);

impl ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(Operation::Negate, &[self])
    }
}

macro_rules! methods {
    (unary $($method:ident $operation:expr),*) => {$(
        pub fn $method(self) -> Self {
            self.apply($operation, &[self])
        }
    )*};
    (call $($method:ident $function:ident),*) => {
        methods!(unary $($method Operation::Call(Function::$function)),*);
    };
    (compare $($method:ident $direction:ident),*) => {$(
        pub fn $method(self, rhs: impl Operand<'f>) -> Self {
            let operation = Operation::Compare(ComparisonDirection::$direction);
            self.formula.record(operation, ElementType::Bool, &[self, rhs.like(self)])
        }
    )*};
}

/// Single steps.
impl<'f> Term<'f> {
    methods!(unary abs Operation::Abs, sqrt Operation::Sqrt, floor Operation::Floor, round_even Operation::RoundEven);
    methods!(call cbrt Cbrt, cos Cos, exp Exp, expm1 Expm1, log Log, log1p Log1p, sin Sin, tan Tan);
    methods!(compare eq Eq, ne Ne, lt Lt, le Le, gt Gt, ge Ge);

    fn apply(self, operation: Operation, arguments: &[Self]) -> Self {
        self.formula.record(operation, self.element, arguments)
    }

    /// A constant of this term's type.
    pub fn literal(self, value: impl Operand<'f>) -> Self {
        value.like(self)
    }

    /// `self * factor + addend`.
    pub fn mul_add(self, factor: impl Operand<'f>, addend: impl Operand<'f>) -> Self {
        self.apply(Operation::MultiplyAdd, &[self, factor.like(self), addend.like(self)])
    }

    /// The angle of the point (x, self).
    pub fn atan2(self, x: impl Operand<'f>) -> Self {
        self.apply(Operation::Call(Function::Atan2), &[self, x.like(self)])
    }

    pub fn pow(self, exponent: Self) -> Self {
        self.apply(Operation::Call(Function::Pow), &[self, exponent])
    }

    /// `on_true` where this condition holds, and `on_false` elsewhere.
    pub fn select(self, on_true: impl Operand<'f>, on_false: Self) -> Self {
        on_false.apply(Operation::Select, &[self, on_true.like(on_false), on_false])
    }

    /// This term, but `value` where `condition` holds.
    pub fn except(self, condition: Self, value: impl Operand<'f>) -> Self {
        condition.select(value, self)
    }

    /// The same value in another type.
    pub fn convert(self, element: ElementType) -> Self {
        if element == self.element { self } else { self.formula.record(Operation::Convert, element, &[self]) }
    }

    /// The same bits in another type.
    pub fn bitcast(self, element: ElementType) -> Self {
        if element == self.element { self } else { self.formula.record(Operation::Bitcast, element, &[self]) }
    }

    /// The real and imaginary parts of a complex term.
    pub fn parts(self) -> [Self; 2] {
        let part = |function| self.formula.record(Operation::Call(function), self.element.real(), &[self]);
        [Function::Real, Function::Imag].map(part)
    }

    /// The complex term with this real part.
    pub fn complex(self, imaginary: Self) -> Self {
        let element = self.pick(ElementType::Complex64, ElementType::Complex128);
        self.formula.record(Operation::Call(Function::Complex), element, &[self, imaginary])
    }
}

/// Idioms on floats.
impl<'f> Term<'f> {
    pub fn format(self) -> FloatFormat {
        self.element.float_format().expect("a float literal meets a float term")
    }

    /// `double` if this is an `f64`, and `single` otherwise.
    pub fn pick<T>(self, single: T, double: T) -> T {
        if self.element == ElementType::F64 { double } else { single }
    }

    /// Whether this is a widened `f32`, so that products of a few such terms neither overflow nor underflow.
    pub fn is_widened(self) -> bool {
        let steps = self.formula.steps.borrow();
        let step = &steps[self.position];
        step.operation == Operation::Convert && steps[step.arguments[0]].element == ElementType::F32
    }

    /// The bit pattern, as an unsigned integer.
    pub fn bits(self) -> Self {
        self.bitcast(ElementType::integer(self.element.bits(), false).expect("an integer type of the float's width"))
    }

    /// The sign bit, in place.
    pub fn sign_bit(self) -> Self {
        self.bits() & self.format().sign_mask()
    }

    /// Whether the sign bit is set.
    pub fn is_sign_negative(self) -> Self {
        self.bitcast(self.pick(ElementType::I32, ElementType::I64)).lt(0)
    }

    /// The product with 1 or -1, whichever has the sign bit of `other`.
    pub fn times_sign_of(self, other: Self) -> Self {
        (self.bits() ^ other.sign_bit()).bitcast(self.element)
    }

    pub fn is_nan(self) -> Self {
        self.ne(self)
    }

    pub fn is_infinite(self) -> Self {
        self.abs().eq(f64::INFINITY)
    }

    /// The smaller of the two, or this term if either is NaN.
    pub fn at_most(self, limit: impl Operand<'f>) -> Self {
        self.except(self.gt(limit), limit)
    }

    /// The larger of the two, or this term if either is NaN.
    pub fn at_least(self, limit: impl Operand<'f>) -> Self {
        self.except(self.lt(limit), limit)
    }

    /// `(self - centre) / (self + centre)`, which maps the positive numbers into (-1, 1).
    pub fn moebius(self, centre: f64) -> Self {
        (self - centre) / (self + centre)
    }

    /// The polynomial at this point, by Horner's rule.
    pub fn polynomial(self, polynomial: &Polynomial) -> Self {
        let terms = self.pick(polynomial.single, polynomial.double).iter().rev().map(|&term| self.literal(term));
        terms.reduce(|sum, term| sum.mul_add(self, term)).expect("coefficients for this precision")
    }
}
