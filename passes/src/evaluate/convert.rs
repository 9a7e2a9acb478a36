//! Changes of element type.

use hlo_runtime::{Element, ElementClass, ElementType, FloatFormat, Result, Tensor, TensorType, ensure};
use num_complex::Complex64;

use super::elementwise::{Kernel, apply};
use super::scalar::{Bits, Reader, complex, from_complex, from_real, integer, mask, real, tabulate};

/// The same values in another element type.
pub fn convert(operand: Tensor, element: ElementType) -> Result<Tensor> {
    if operand.element() == element {
        return Ok(operand);
    }
    apply(&kernel(operand.element(), element), &[operand], element)
}

/// The elements, converted to `T`.
pub fn values<T: Element>(tensor: &Tensor) -> Result<Vec<T>> {
    Ok(convert(tensor.clone(), T::TYPE)?.as_slice()?.to_vec())
}

/// A tensor of these values, converted to `element`.
pub fn from_values<T: Element>(element: ElementType, shape: &[usize], values: &[T]) -> Result<Tensor> {
    convert(Tensor::from_slice(shape, values)?, element)
}

pub fn kernel(from: ElementType, to: ElementType) -> Kernel {
    match (from.class(), to.class()) {
        _ if from == to => Box::new(|x, _, _| x),
        (ElementClass::Complex(from), ElementClass::Complex(to)) => {
            Box::new(move |z, _, _| from_complex(to, complex(from, z)))
        }
        (ElementClass::Complex(format) | ElementClass::Float(format), _) => {
            Box::new(move |x, _, _| from_float(to, real(format, x)))
        }
        _ => Box::new(move |x, _, _| from_integer(to, integer(from, x))),
    }
}

/// Integers saturate, and NaN becomes 0.
pub fn from_float(element: ElementType, value: f64) -> Bits {
    match element.class() {
        ElementClass::Bool => (value != 0.0).into(),
        ElementClass::Float(format) => from_real(format, value),
        ElementClass::Complex(format) => from_complex(format, Complex64::new(value, 0.0)),
        ElementClass::Signed | ElementClass::Unsigned => {
            let max = (mask(element.bits()) >> u32::from(element.is_signed())) as i128;
            from_integer(element, (value as i128).clamp(if element.is_signed() { -max - 1 } else { 0 }, max))
        }
    }
}

/// Integers wrap.
pub fn from_integer(element: ElementType, value: i128) -> Bits {
    match element.class() {
        ElementClass::Bool => (value != 0).into(),
        ElementClass::Signed | ElementClass::Unsigned => value as Bits & mask(element.bits()),
        _ if element.real() == ElementType::F64 || value.abs() < 1 << 53 => from_float(element, value as f64),
        // Rounding to odd on the way to `f64` leaves the second rounding as the only one that counts.
        _ => from_float(element, (value & !0x7FF | i128::from(value & 0x7FF != 0) << 11) as f64),
    }
}

/// Rounds away from zero if the random number, as a fraction of its range, is below the operand's fraction.
pub fn stochastic(format: FloatFormat, random_bits: u32, result: ElementType) -> Option<Kernel> {
    result.is_integer().then_some(())?;
    Some(Box::new(move |x, random, _| {
        let x = real(format, x);
        let threshold = libm::ldexp(x.abs().fract(), random_bits as i32) as Bits;
        from_float(result, if random < threshold { x.trunc() + x.signum() } else { x })
    }))
}

/// Rounds the mantissa to nearest even. Exponents that then do not fit give infinity or zero.
pub fn reduce_precision(format: FloatFormat, bits: Bits, exponent_bits: u32, mantissa_bits: u32) -> Bits {
    if real(format, bits).is_nan() {
        // A format without a mantissa has no NaN.
        return if mantissa_bits == 0 { from_real(format, f64::INFINITY) } else { bits };
    }
    let (sign, mut magnitude) = (bits as u64 & format.sign_mask(), bits as u64 & format.magnitude_mask());
    if let dropped @ 1.. = format.mantissa_bits.saturating_sub(mantissa_bits) {
        magnitude = (magnitude + (1 << (dropped - 1)) - 1 + (magnitude >> dropped & 1)) >> dropped << dropped;
    }
    let exponent = (magnitude >> format.mantissa_bits) as i32 - format.bias;
    let bias = (exponent_bits < format.exponent_bits).then(|| (1 << (exponent_bits - 1)) - 1);
    let signed = |value: f64| from_real(format, if sign == 0 { value } else { -value });
    match bias {
        _ if magnitude > format.max_finite() => signed(f64::INFINITY),
        Some(bias) if exponent > bias => signed(f64::INFINITY),
        Some(bias) if exponent <= -bias => signed(0.0),
        _ if magnitude == 0 && format.signed => signed(0.0),
        _ => (sign | magnitude).into(),
    }
}

/// A wider element is made of the last dimension of narrower ones, least significant first.
pub fn bitcast(operand: Tensor, element: ElementType) -> Result<Tensor> {
    let (from, to) = (operand.element().bits(), element.bits());
    let (mut shape, parts) = (operand.shape().to_vec(), (from.max(to) / from.min(to)) as usize);
    let joins = from >= to || shape.pop() == Some(parts);
    ensure!(joins && from.max(to).is_multiple_of(from.min(to)), "cannot read {} as {element}", operand.ty());
    if from > to {
        shape.push(parts);
    }
    if from == to || from.min(to) >= 8 {
        return operand.reinterpret(TensorType::new(element, shape));
    }
    let source = Reader::new(&operand);
    tabulate(element, &shape, &mut |at| match from > to {
        true => source.get(at / parts) >> ((at % parts) as u32 * to) & mask(to),
        false => (0..parts).rfold(0, |bits, part| bits << from | source.get(at * parts + part)),
    })
}
