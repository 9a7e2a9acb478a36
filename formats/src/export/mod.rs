//! What the frameworks save: a program, and how its author calls it.

mod arguments;
mod checkpoint;
pub mod jax;
pub mod tensorflow;
pub mod torch;
