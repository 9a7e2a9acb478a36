//! A named buffer for MLIR's parser.

/// The bytes of an input and its name in messages.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    /// Ends in a NUL that is not part of the input, because MLIR's lexer reads one byte past the end.
    bytes: Vec<u8>,
}

impl Source {
    /// Takes over `bytes`.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let mut bytes = bytes.into();
        bytes.reserve_exact(1);
        bytes.push(0);
        Self { name: name.into(), bytes }
    }

    /// The name in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The input.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.bytes.len() - 1]
    }
}
