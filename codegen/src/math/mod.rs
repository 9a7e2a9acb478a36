//! Math functions and float conversions as branch-free scalar code, which vectorises like any other.
//!
//! `docs/evaluation.md` gives the bound on each function's error.

mod exponential;
mod formats;
mod logarithm;
mod power;
mod trigonometric;

use std::convert::Infallible;

use hlo_dialect::attributes::ComparisonDirection;
use hlo_passes::formula::{Emitted, Formula, Operation, Term};
use hlo_runtime::ElementType;

use super::scalar::{Binary, Cast, Compare, Function, Graph, Id, Kind, Ty, Unary};

/// The function of `f32` or `f64` arguments, in plain arithmetic.
pub fn expand(graph: &mut Graph, function: Function, arguments: &[Id]) -> Id {
    let ty = graph.ty(arguments[0]);
    let formula = Formula::default();
    let [x, y] = [0, 1].map(|position| formula.input(position, float_type(ty)));
    let result = match function {
        Function::Exp => exponential::exp(x),
        Function::Expm1 => exponential::expm1(x),
        Function::Tanh => exponential::tanh(x),
        Function::Erf => exponential::erf(x),
        Function::Log => logarithm::log(x),
        Function::Log1p => logarithm::log1p(x),
        Function::Sin => trigonometric::sin(x),
        Function::Cos => trigonometric::cos(x),
        Function::Tan => trigonometric::tan(x),
        Function::Atan2 => trigonometric::atan2(x, y),
        Function::Pow => power::pow(x, y),
        Function::Cbrt => power::cbrt(x),
        Function::Rsqrt => 1.0 / x.sqrt(),
        Function::Round => round(x),
    };
    // These lean on a multiply-add that rounds once, and the C library takes over where there is none.
    let name = match function {
        Function::Sin => x.pick("sinf", "sin"),
        Function::Cos => x.pick("cosf", "cos"),
        Function::Tan => x.pick("tanf", "tan"),
        Function::Pow => x.pick("powf", "pow"),
        _ => return emit(graph, &formula, result, arguments),
    };
    if !graph.vectors.fuses_multiply_add {
        return graph.node(Kind::Libm(name), ty, arguments);
    }
    let result = emit(graph, &formula, result, arguments);
    if function == Function::Pow {
        return result;
    }
    let huge = emit(graph, &formula, trigonometric::is_out_of_range(x), arguments);
    graph.node(Kind::Fallback(name), ty, &[huge, result, arguments[0]])
}

/// A [`Kind::Decode`] or [`Kind::Encode`] of `value`, in plain arithmetic.
pub fn recode(graph: &mut Graph, kind: &Kind, value: Id) -> Id {
    let (Kind::Decode(element) | Kind::Encode(element)) = kind else { unreachable!("{kind:?} changes no format") };
    let (formula, format) = (Formula::default(), element.float_format().expect("it is a float"));
    if graph.ty(value).is_float() {
        let bits = formats::encode(formula.input(0, float_type(graph.ty(value))), format);
        let bits = emit(graph, &formula, bits, &[value]);
        return graph.cast(Cast::Unsigned, bits, Ty::Int(format.bits()));
    }
    let bits = graph.cast(Cast::Unsigned, value, Ty::I32);
    emit(graph, &formula, formats::decode(formula.input(0, ElementType::I32), format), &[bits])
}

/// Ties away from zero. Adding ½ itself would round the float just below ½ up to 1.
fn round(x: Term<'_>) -> Term<'_> {
    (x.abs() + x.pick(0.5f32.next_down().into(), 0.5f64.next_down())).floor().times_sign_of(x)
}

/// 1.5 × 2^p. Adding it rounds a small number to an integer, which then stands in the low bits of the sum.
fn rounder(x: Term<'_>) -> f64 {
    1.5 * 2f64.powi(x.format().mantissa_bits as i32)
}

/// The position of the exponent field.
fn exponent_shift(x: Term<'_>) -> u64 {
    x.format().mantissa_bits.into()
}

/// A constant as a float of `x`'s type and the rest, given the `f64` nearest to it and the rest of that.
fn split(x: Term<'_>, (high, low): (f64, f64)) -> (f64, f64) {
    let rounded = x.format().round(high);
    (rounded, high - rounded + low)
}

fn float_type(ty: Ty) -> ElementType {
    if ty == Ty::F32 { ElementType::F32 } else { ElementType::F64 }
}

fn emit(graph: &mut Graph, formula: &Formula, result: Term, inputs: &[Id]) -> Id {
    let Ok(id) = formula.emit(result, |step| Ok::<_, Infallible>(node(graph, &step, inputs)));
    id
}

fn node(graph: &mut Graph, step: &Emitted<Id>, inputs: &[Id]) -> Id {
    let ty = match step.element {
        ElementType::F32 => Ty::F32,
        ElementType::F64 => Ty::F64,
        integer => Ty::Int(integer.bits()),
    };
    let unsigned = step.source.is_unsigned();
    let kind = match step.operation {
        Operation::Input(position) => return inputs[position],
        Operation::Constant(bits) => return graph.bits(ty, bits),
        Operation::Compare(direction) => return compare(graph, direction, unsigned, step.arguments),
        Operation::Add => Kind::Binary(Binary::Add),
        Operation::Subtract => Kind::Binary(Binary::Sub),
        Operation::Multiply => Kind::Binary(Binary::Mul),
        Operation::Divide => Kind::Binary(Binary::Div),
        Operation::MultiplyAdd => Kind::Fma,
        Operation::Negate => Kind::Unary(Unary::Neg),
        Operation::Abs => Kind::Unary(Unary::Abs),
        Operation::Sqrt => Kind::Unary(Unary::Sqrt),
        Operation::Floor => Kind::Unary(Unary::Floor),
        Operation::RoundEven => Kind::Unary(Unary::RoundEven),
        Operation::And => Kind::Binary(Binary::And),
        Operation::Or => Kind::Binary(Binary::Or),
        Operation::Xor => Kind::Binary(Binary::Xor),
        Operation::ShiftLeft => Kind::Binary(Binary::ShiftLeft),
        Operation::ShiftRight => Kind::Binary(if unsigned { Binary::UnsignedShiftRight } else { Binary::ShiftRight }),
        Operation::Select => Kind::Select,
        Operation::Convert => Kind::Cast(if unsigned { Cast::Unsigned } else { Cast::Signed }),
        Operation::Bitcast if graph.ty(step.arguments[0]) == ty => return step.arguments[0],
        Operation::Bitcast => Kind::Cast(Cast::Bits),
        Operation::Call(function) => unreachable!("scalar formulas write {function:?} out"),
    };
    graph.node(kind, ty, step.arguments)
}

fn compare(graph: &mut Graph, direction: ComparisonDirection, unsigned: bool, arguments: &[Id]) -> Id {
    let (less, at_most) =
        if unsigned { (Compare::UnsignedLt, Compare::UnsignedLe) } else { (Compare::Lt, Compare::Le) };
    let (a, b) = (arguments[0], arguments[1]);
    match direction {
        ComparisonDirection::Eq => graph.compare(Compare::Eq, a, b),
        ComparisonDirection::Ne => graph.compare(Compare::Ne, a, b),
        ComparisonDirection::Lt => graph.compare(less, a, b),
        ComparisonDirection::Le => graph.compare(at_most, a, b),
        ComparisonDirection::Gt => graph.compare(less, b, a),
        ComparisonDirection::Ge => graph.compare(at_most, b, a),
    }
}
