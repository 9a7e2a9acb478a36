//! Where LLVM is. This crate has no dependencies, so Cargo reaches it, and its advice, before the build scripts of
//! `mlir-sys` and `tblgen` fail with none.

/// The folder that holds `llvm/` and `mlir/`.
pub const INCLUDE_DIR: &str = env!("LLVM_INCLUDE_DIR");
