//! Check, simplify, compile and run StableHLO and MHLO programs.
