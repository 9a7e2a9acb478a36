//! The runtime's half of a compiled program: what machine code is given, and what it can ask for.
//!
//! The code names no symbol of the runtime: it finds everything through the [`frame`].

mod call;
mod copy;
pub mod frame;
mod parallel;
mod plan;
mod program;

pub use frame::{Entry, FrameWord};
pub use parallel::TASK_CYCLES;
pub use plan::{Action, Binary, Effort, Hole, Plan, ProfileRow, Signature, Site};
pub use program::Program;
