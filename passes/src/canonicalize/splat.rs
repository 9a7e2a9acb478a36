//! What rules need to know about constants: the one value of a splat, and short lists of integers.

use hlo_bridge::Value;
use hlo_dialect::Kind;
use hlo_runtime::{ElementType, NonFinite};

use crate::constant::{element_type, to_tensor};

/// How many ops may stand between a constant and its use, when folding is off or the shape is dynamic.
const MOVES: usize = 3;

/// No list of sizes or start indices is longer than this.
const LONGEST_LIST: i64 = 64;

/// The value of every element of a real tensor that is not quantized.
#[derive(Clone, Copy)]
pub struct Splat {
    element: ElementType,
    bits: u64,
}

impl Splat {
    pub fn of(value: Value<'_>) -> Option<Self> {
        let (constant, ty) = (source(value)?.constant().filter(|constant| constant.is_splat())?, value.ty().element());
        let element = element_type(ty).filter(|element| !element.is_complex() && !ty.is_quantized())?;
        let bits = constant.raw_bytes()?.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        Some(Self { element, bits: bits & mask(element) })
    }

    /// The value of an integer or boolean.
    pub fn integer(self) -> Option<i128> {
        (!self.element.is_float()).then(|| self.element.integer_value(self.bits))
    }

    pub fn float(self) -> Option<f64> {
        Some(self.element.float_format()?.decode(self.bits))
    }

    /// Whether the value equals `number`. Both zeros equal 0.
    pub fn is(self, number: i8) -> bool {
        self.integer() == Some(number.into()) || self.float() == Some(number.into())
    }

    pub fn is_all_ones(self) -> bool {
        !self.element.is_float() && self.bits == mask(self.element)
    }

    /// Whether `kind(x, self) = x` for every `x`.
    pub fn is_neutral(self, kind: Kind, fast_math: bool) -> bool {
        match kind {
            // -0 + 0 is +0, so only -0 is neutral in a format that has it.
            Kind::Add => self.is(0) && (self.bits != 0 || fast_math || !self.has_negative_zero()),
            Kind::Subtract => self.is(0) && (self.bits == 0 || fast_math),
            Kind::Or | Kind::Xor | Kind::ShiftLeft | Kind::ShiftRightArithmetic | Kind::ShiftRightLogical => self.is(0),
            Kind::Multiply | Kind::Divide | Kind::Power => self.is(1),
            Kind::And => self.is_all_ones(),
            Kind::Maximum => self.is_least() || self.float() == Some(f64::NEG_INFINITY),
            Kind::Minimum => self.is_greatest() || self.float() == Some(f64::INFINITY),
            _ => false,
        }
    }

    /// Whether `kind(x, self) = self` for every `x`.
    pub fn is_absorbing(self, kind: Kind, fast_math: bool) -> bool {
        match kind {
            Kind::Multiply | Kind::And => self.is(0) && (fast_math || !self.element.is_float()),
            Kind::Add => self.element.is_bool() && self.is(1),
            Kind::Or => self.is_all_ones(),
            Kind::Maximum => self.is_greatest(),
            Kind::Minimum => self.is_least(),
            _ => false,
        }
    }

    fn is_least(self) -> bool {
        self.integer() == Some(integer_range(self.element).0)
    }

    fn is_greatest(self) -> bool {
        self.integer() == Some(integer_range(self.element).1)
    }

    fn has_negative_zero(self) -> bool {
        self.element.float_format().is_some_and(|format| !matches!(format.non_finite, NonFinite::NanNegativeZero))
    }
}

/// Whether the value is a constant or may be a [`Splat`]. Most are neither, and this says so quickly.
pub fn may_be_constant(value: Value<'_>) -> bool {
    source(value).is_some()
}

/// The value that this one repeats or reshapes, if that may be a constant.
fn source(mut value: Value<'_>) -> Option<Value<'_>> {
    for _ in 0..=MOVES {
        let op = value.op()?;
        match Kind::of(op) {
            Some(Kind::Broadcast | Kind::BroadcastInDim | Kind::DynamicBroadcastInDim | Kind::Reshape) => {
                value = op.operand(0);
            }
            Some(Kind::Constant | Kind::ChloConstant) | None => return Some(value),
            Some(_) => return None,
        }
    }
    None
}

fn mask(element: ElementType) -> u64 {
    u64::MAX >> (64 - element.bits())
}

/// The least and greatest value of an integer or boolean type.
pub fn integer_range(element: ElementType) -> (i128, i128) {
    let count = 1 << element.bits();
    if element.is_signed() { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
}

/// The elements of a small integer constant. An unsigned value too large for `i64` saturates.
pub fn integers(value: Value<'_>) -> Option<Vec<i64>> {
    let count = value.ty().static_shape()?.iter().try_fold(1, |count: i64, &size| count.checked_mul(size))?;
    let constant = value.constant().filter(|_| count <= LONGEST_LIST)?;
    let tensor = to_tensor(constant).ok().filter(|tensor| tensor.element().is_integer())?;
    let read = |bits| i64::try_from(tensor.element().integer_value(bits)).unwrap_or(i64::MAX);
    Some(tensor.view().bit_patterns().map(read).collect())
}
