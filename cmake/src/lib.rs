//! Registers MLIR dialects, passes and a JIT from Rust.
