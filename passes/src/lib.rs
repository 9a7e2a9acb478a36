//! Evaluation, simplification and compilation of StableHLO programs.
