//! How programs and tensors arrive and leave.
#![forbid(unsafe_code)]

mod bytecode;
pub mod draft;
mod export;
mod graph;
mod input;
pub mod json;
mod names;
mod others;
mod program;
mod protobuf;
mod tensor_file;
mod text;
mod weights;
mod xla;

pub use bytecode::is_bytecode;
pub use graph::{dot, model_explorer};
pub use input::{COMPILED, Input, STDIN};
pub use names::Names;
pub use program::{Program, Weights};
pub use tensor_file::{TensorFile, write_npy, write_npz, write_safetensors};
pub use text::attribute;
pub use text::printed::respell;
pub use xla::write as xla_text;
