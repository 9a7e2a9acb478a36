//! The custom syntax of ops, attributes and types.
//!
//! An op's syntax is a list of [`Step`]s, compiled from the template in its declaration.

mod attributes;
mod contraction;
mod parse;
mod print;
mod regions;
mod sdy;
mod signatures;

pub(crate) use attributes::{parse_attribute, parse_type, print_attribute, print_type};
use hlo_bridge::Op;
pub(crate) use parse::parse_op;
pub(crate) use print::print_op;

use crate::definition::SEGMENT_SIZES;
use crate::flavor::identify;
use crate::{Flavor, Kind, Traits};

pub(crate) enum Step {
    /// Text as it prints, and its tokens.
    Text(&'static str, &'static [&'static str]),
    /// The attribute at this position, without its type or its dialect prefix.
    Attribute(usize),
    Directive(Directive),
    /// Left out when its first hole is absent, empty or has its default.
    Optional(&'static [Step]),
}

/// A piece of syntax that is written in Rust.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Directive {
    /// `%a, %b`
    Operands,
    /// ` {name = value}`, for the attributes that no other step shows.
    Attributes,
    /// `(A, B) -> C`
    Signature,
    /// `A` if all operands and results have that type, and otherwise the signature.
    SameType,
    /// The complex result's type if it tells the operands', and otherwise the signature.
    ComplexType,
    /// `Pred, A` if both choices have the result's type, and otherwise the signature.
    SelectType,
    /// `A, B -> C`
    Arrow,
    /// `A, B`
    OperandTypes,
    /// `C, D`
    ResultTypes,
    /// The type of a tuple of the operands.
    TupleType,
    /// ` %a, %b : A, B` with a result like each operand, or `()`.
    Pairwise,
    /// Nothing: the result is the global random state.
    StateType,
    /// ` dense<…> : A`
    Constant,
    /// `dense<…> : A`, which is also the operand's type.
    Expected,
    /// `@name`, for a string.
    CallTarget,
    /// `@name`, for the symbol that the op defines.
    SymbolName,
    /// `e5m10`
    FloatFormat,
    /// `[0:4, 1:9:2]`
    Ranges,
    /// `FORWARD`
    Direction,
    /// `batching_dims = [0] x [0], contracting_dims = [2] x [1]`
    DotDimensions,
    /// `[b, 0, f]x[0, i, o]->[b, 0, f]`
    ConvDimensions,
    /// `stride = [1], pad = [[0, 0]]`
    Window,
    /// ` ({…}, {…})`, or nothing.
    Regions,
    /// `(%a: A) {…}`
    Body,
    /// All of a `reduce`.
    Reduce,
    /// All of a `while`.
    While,
    /// All of a `scan`.
    Scan,
}

const RANGES: [&str; 3] = ["start_indices", "limit_indices", "strides"];
const DIRECTIONS: [&str; 4] = ["NONE", "FORWARD", "BACKWARD", "BOTH"];

impl Directive {
    /// The attributes that this shows.
    fn attributes(self) -> &'static [&'static str] {
        match self {
            Self::Constant | Self::Expected => &["value"],
            Self::CallTarget => &["call_target_name"],
            Self::SymbolName => &["sym_name"],
            Self::FloatFormat => &["exponent_bits", "mantissa_bits"],
            Self::Ranges => &RANGES,
            Self::Direction => &["allowed_direction"],
            Self::DotDimensions => &["dot_dimension_numbers"],
            Self::ConvDimensions => &["dimension_numbers"],
            Self::Window => &contraction::WINDOW_ATTRIBUTES,
            Self::Reduce => &["dimensions"],
            Self::Scan => &["dimension", SEGMENT_SIZES],
            _ => &[],
        }
    }
}

/// The name that a result prints under, if not a number.
pub(crate) fn result_name(op: Op<'_>, result: usize) -> Option<&'static str> {
    match identify(op)? {
        (Flavor::Stablehlo, Kind::Constant) => {
            Some(if op.result(result).ty().element().as_integer().is_some() { "c" } else { "cst" })
        }
        (_, kind) => {
            let declared = kind.definition().results;
            (kind.has(Traits::NAMED_RESULTS) && declared.len() == op.result_count()).then(|| declared[result].name)
        }
    }
}

/// The name that an argument of one of the op's regions prints under, if not a number.
pub(crate) fn argument_name(op: Op<'_>, argument: usize) -> Option<&'static str> {
    match Kind::of(op)? {
        Kind::While => Some("iterArg"),
        kind @ (Kind::Scan | Kind::ChloScan) => {
            Some(if kind.definition().operand_range(op, 0).contains(&argument) { "input" } else { "carry" })
        }
        _ => None,
    }
}
