//! The back end: from linalg, scf and tensor to machine code.

mod index;
mod math;
mod scalar;
mod simplify;
