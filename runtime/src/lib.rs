//! Tensors, kernels and threads for compiled StableHLO programs.
