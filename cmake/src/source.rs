//! A named buffer for MLIR's parser.

/// The bytes of an input and its name in messages.
#[derive(Debug)]
pub struct Source {
    name: String,
    /// Ends in a NUL that is not part of the input, because MLIR's lexer reads one byte past the end.
    bytes: Vec<u8>,
    /// Where the input starts in `bytes`.
    start: usize,
}

/// MLIR reads the resources of bytecode in place, and needs them as aligned in memory as they are in the file.
const BYTECODE_ALIGNMENT: usize = 4096;

impl Source {
    /// Takes over `bytes`.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let mut bytes = bytes.into();
        let (len, alignment) = (bytes.len(), if bytes.starts_with(b"ML\xefR") { BYTECODE_ALIGNMENT } else { 1 });
        bytes.reserve_exact(alignment);
        let start = bytes.as_ptr().addr().wrapping_neg() % alignment;
        bytes.resize(start + len + 1, 0);
        if start > 0 {
            bytes.copy_within(..len, start);
        }
        Self { name: name.into(), bytes, start }
    }

    /// The name in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The input.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[self.start..self.bytes.len() - 1]
    }
}
