//! Check, simplify, compile and run StableHLO and MHLO programs.
//!
//! A [`Context`] loads or builds a [`Module`], which compiles to an [`Executable`]:
//!
//! ```
//! use hlo::{Context, ElementType, TensorRef};
//!
//! let context = Context::new();
//! let [row, matrix] = [[1, 2], [2, 2]].map(|shape| context.tensor_type(ElementType::F32, &shape));
//! let module = context.build("main", [row, matrix], |b, [x, w]| {
//!     let product = b.dot(x, w)?;
//!     Ok([b.maximum(product, b.zeros_like(product)?)?])
//! })?;
//! let x = TensorRef::from_slice(&[1, 2], &[1.0f32, 2.0])?;
//! let w = TensorRef::from_slice(&[2, 2], &[3.0f32, -4.0, 5.0, -6.0])?;
//! let results = module.compile()?.call(&[x, w])?;
//! assert_eq!(results[0].as_slice::<f32>()?, [13.0, 0.0]);
//! # Ok::<(), hlo::Error>(())
//! ```
#![forbid(unsafe_code)]

pub mod aot;
mod artifact;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod compile;
mod context;
mod convention;
mod device;
mod diagnose;
mod dialects;
mod executable;
mod interpreter;
mod launch;
mod module;
mod options;
mod spec;
mod tensor_file;

pub use artifact::Artifact;
pub use context::Context;
pub use device::Device;
pub use diagnose::{Growth, NanOrigin, Place, Precision, Scope, Summary};
pub use dialects::ContextOptions;
pub use executable::Executable;
pub use hlo_passes::distribute::{Grid, Sharding, Shardings};
pub use hlo_passes::vhlo::Version;
#[cfg(feature = "mpi")]
pub use hlo_runtime::collective::Mpi;
pub use hlo_runtime::collective::{Feed, Transport};
pub use hlo_runtime::compiled::{Effort, ProfileRow};
pub use hlo_runtime::memory::{memory_limit, set_memory_limit};
pub use hlo_runtime::{
    Argument, Cancel, ConfigValue, CustomCall, Element, ElementType, Error, ErrorKind, Result, Tensor, TensorMut,
    TensorRef, TensorType,
};
pub use interpreter::Interpreter;
pub use melior;
pub use module::Module;
pub use options::{CallOptions, CompileOptions};
pub use spec::{Signature, TensorSpec};
pub use tensor_file::TensorFile;

/// Building and reading programs: the typed builder, a view of each op, and handles to MLIR's objects.
pub mod ir {
    pub use hlo_bridge::{Attr, Block, DYNAMIC, Location, Op, Region, Type, Value};
    pub use hlo_dialect::{Builder, Error, Flavor, Kind, Result, ValueExt, View, attributes, builder, ops, types};
}
