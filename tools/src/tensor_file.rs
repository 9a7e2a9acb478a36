//! Tensors in files.

use std::io::{self, Write};
use std::path::Path;

use hlo_runtime::{ElementType, Result, Tensor, TensorRef};

/// The tensors of a `.npy`, `.npz` or safetensors file.
///
/// They stay in a memory map unless they are compressed, misaligned, big-endian or in Fortran order, so the file must
/// not be rewritten in place while they are in use.
#[derive(Debug)]
pub struct TensorFile(hlo_formats::TensorFile);

impl TensorFile {
    /// Reads a file, whose format is told from its content, or a folder of `.npy` files.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        hlo_formats::TensorFile::open(path).map(Self)
    }

    /// The names of the tensors, in the file's order. The one tensor of a `.npy` file has an empty name.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.names()
    }

    /// The tensor of this name. NumPy saves `bf16` and the narrower types as plain bytes, which are read as `expected`.
    pub fn get(&self, name: &str, expected: Option<ElementType>) -> Result<Tensor> {
        self.0.get(name, expected)
    }

    /// The tensor of a file that has just one. See [`Self::get`].
    pub fn only(&self, expected: Option<ElementType>) -> Result<Tensor> {
        self.0.only(expected)
    }

    /// Writes a `.npy` file. Types that NumPy lacks are written as plain bytes, as `ml_dtypes` does.
    pub fn write_npy(sink: impl Write, tensor: TensorRef<'_>) -> io::Result<()> {
        hlo_formats::write_npy(sink, tensor)
    }

    /// Writes a `.npz` file, without compression.
    pub fn write_npz(sink: impl Write, tensors: &[(&str, TensorRef<'_>)]) -> io::Result<()> {
        hlo_formats::write_npz(sink, tensors)
    }

    /// Writes a safetensors file. It fails on an element type that the format lacks.
    pub fn write_safetensors(sink: impl Write, tensors: &[(&str, TensorRef<'_>)]) -> io::Result<()> {
        hlo_formats::write_safetensors(sink, tensors)
    }
}
