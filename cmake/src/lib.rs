//! Registers MLIR dialects, passes and a JIT from Rust. This crate names no op.
//!
//! IR is reached through `Copy` handles, each one pointer wide and tied to the lifetime of its context. Handles only
//! read. All mutation goes through a [`Rewriter`], and a handle to an op must not be used once that op is erased.
//! MLIR is built without assertions, so every accessor checks its index or its kind here.

#![allow(improper_ctypes, improper_ctypes_definitions, reason = "C++ only hands pointers to Rust values back")]

#[macro_use]
mod ffi;

mod affine;
mod attr;
mod block;
pub mod bytecode;
mod context;
mod diagnostic;
pub mod dialect;
pub mod llvm;
mod location;
mod op;
pub mod opt;
mod parser;
pub mod pass;
mod printer;
pub mod process;
mod quant;
mod rewriter;
mod source;
mod types;
mod value;

pub use affine::{Affine, AffineMap};
pub use attr::Attr;
pub use block::{Block, Region};
pub use context::Context;
pub use diagnostic::{Diagnostic, Reported};
pub use location::{Location, SourcePosition};
pub use op::{Op, OwnedOp, PrintOptions};
pub use parser::{Argument, Operand, Parsed, Parser, Position};
pub use printer::Printer;
pub use quant::Quantization;
pub use rewriter::{InsertionPoint, Rewriter};
pub use source::Source;
pub use types::{DYNAMIC, Signedness, Type};
pub use value::Value;

/// The parts of a dialect's own attribute or type.
#[derive(Clone, Copy, Debug)]
pub struct Custom<'c> {
    /// The dialect's name.
    pub dialect: &'c str,
    /// Which of the dialect's attributes or types this is.
    pub kind: &'c str,
    /// Its content, in a form that the dialect chooses.
    pub payload: Attr<'c>,
}
