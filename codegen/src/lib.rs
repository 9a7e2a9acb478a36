//! The back end: from linalg, scf and tensor to machine code.
//!
//! `read` → `fuse` → `schedule` and `split` → `rows` → `buffers` → `emit` → LLVM.

mod buffers;
pub mod cpu;
mod donation;
mod effort;
mod emit;
mod fuse;
mod index;
mod jit;
mod machine;
mod machine_code;
mod math;
mod narrow;
mod nest;
mod panels;
mod passes;
mod print;
mod program;
mod read;
mod regroup;
mod repeats;
mod rows;
mod scalar;
mod schedule;
mod simplify;
mod split;
mod stages;
mod tables;
mod tiling;
mod updates;

use std::sync::Once;

pub use jit::Jit;
pub use machine_code::{compile, target_of};
pub use panels::Packed;
pub use passes::to_llvm_ir;
pub use stages::Options;

/// Makes the project's passes known to MLIR's pipelines and flags, those of the back end included.
pub fn register_passes() {
    static REGISTERED: Once = Once::new();
    hlo_passes::register_passes();
    REGISTERED.call_once(|| passes::PASSES.iter().for_each(hlo_bridge::pass::Pass::register));
}
