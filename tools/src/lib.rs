//! Check, simplify, compile and run StableHLO and MHLO programs.

#[doc(hidden)]
pub mod cli;
mod load;
