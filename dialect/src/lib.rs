//! The StableHLO, MHLO and CHLO dialects for MLIR.
