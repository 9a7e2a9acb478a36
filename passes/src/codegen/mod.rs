//! The back end: from linalg, scf and tensor to machine code.

mod index;
mod scalar;
mod simplify;
