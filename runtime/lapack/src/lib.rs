//! The LAPACK custom calls that JAX emits on the CPU.
