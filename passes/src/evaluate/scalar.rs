//! Single elements: reading them from tensors, writing them, and their values as numbers.

use hlo_runtime::{ElementType, FloatFormat, Result, Tensor, TensorType, ensure};
use num_complex::Complex64;

/// One element as it is stored, zero-extended.
pub type Bits = u128;

/// The low `width` bits set.
pub fn mask(width: u32) -> Bits {
    Bits::MAX >> (Bits::BITS - width)
}

/// The value of a boolean or an integer.
#[inline]
pub fn integer(element: ElementType, bits: Bits) -> i128 {
    element.integer_value(bits as u64)
}

/// The value of a float, which an `f64` always holds exactly.
#[inline]
pub fn real(format: FloatFormat, bits: Bits) -> f64 {
    match format.mantissa_bits {
        23 => f32::from_bits(bits as u32).into(),
        52 => f64::from_bits(bits as u64),
        _ => format.decode(bits as u64),
    }
}

/// The float nearest to `value`.
#[inline]
pub fn from_real(format: FloatFormat, value: f64) -> Bits {
    match format.mantissa_bits {
        23 => (value as f32).to_bits().into(),
        52 => value.to_bits().into(),
        _ => format.encode(value).into(),
    }
}

/// The value of a complex number whose parts have this format.
pub fn complex(format: FloatFormat, bits: Bits) -> Complex64 {
    Complex64::new(real(format, bits), real(format, bits >> format.bits()))
}

/// The complex number nearest to `value`.
pub fn from_complex(format: FloatFormat, value: Complex64) -> Bits {
    from_real(format, value.re) | from_real(format, value.im) << format.bits()
}

/// The elements of a tensor, by row-major position.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub bytes: &'a [u8],
    pub size: usize,
}

impl<'a> Reader<'a> {
    pub fn new(tensor: &'a Tensor) -> Self {
        Self { bytes: tensor.bytes(), size: tensor.element().bytes() }
    }

    #[inline]
    pub fn get(self, at: usize) -> Bits {
        match self.size {
            1 => self.bytes[at].into(),
            2 => u16::from_le_bytes(self.bytes.as_chunks().0[at]).into(),
            4 => u32::from_le_bytes(self.bytes.as_chunks().0[at]).into(),
            8 => u64::from_le_bytes(self.bytes.as_chunks().0[at]).into(),
            _ => u128::from_le_bytes(self.bytes.as_chunks().0[at]),
        }
    }
}

/// As [`Reader`], for writing.
pub struct Writer<'a> {
    pub bytes: &'a mut [u8],
    size: usize,
}

impl<'a> Writer<'a> {
    /// Copies the elements first if another tensor shares them.
    pub fn new(tensor: &'a mut Tensor) -> Result<Self> {
        Ok(Self { size: tensor.element().bytes(), bytes: tensor.bytes_mut()? })
    }

    /// A writer for each tensor.
    pub fn all(tensors: &'a mut [Tensor]) -> Result<Vec<Self>> {
        tensors.iter_mut().map(Self::new).collect()
    }

    #[inline]
    pub fn get(&self, at: usize) -> Bits {
        Reader { bytes: self.bytes, size: self.size }.get(at)
    }

    #[inline]
    pub fn set(&mut self, at: usize, bits: Bits) {
        match self.size {
            1 => self.bytes[at] = bits as u8,
            2 => self.bytes.as_chunks_mut().0[at] = (bits as u16).to_le_bytes(),
            4 => self.bytes.as_chunks_mut().0[at] = (bits as u32).to_le_bytes(),
            8 => self.bytes.as_chunks_mut().0[at] = (bits as u64).to_le_bytes(),
            _ => self.bytes.as_chunks_mut().0[at] = bits.to_le_bytes(),
        }
    }
}

/// A tensor with every bit zero.
pub fn zeros(element: ElementType, shape: &[usize]) -> Result<Tensor> {
    Tensor::zeros(TensorType::new(element, shape))
}

/// The tensor whose element at each row-major position, visited in order, is `value(position)`.
pub fn tabulate(element: ElementType, shape: &[usize], value: &mut dyn FnMut(usize) -> Bits) -> Result<Tensor> {
    let mut result = zeros(element, shape)?;
    let count = result.element_count();
    let mut writer = Writer::new(&mut result)?;
    (0..count).for_each(|at| writer.set(at, value(at)));
    Ok(result)
}

/// A tensor of rank 0.
pub fn scalar(element: ElementType, bits: Bits) -> Result<Tensor> {
    Tensor::from_bytes(TensorType::new(element, []), &bits.to_le_bytes()[..element.bytes()])
}

/// The element of a tensor that has just one.
pub fn only(tensor: &Tensor) -> Result<Bits> {
    ensure!(tensor.element_count() == 1, "expected a single element, but got {}", tensor.ty());
    Ok(Reader::new(tensor).get(0))
}

/// The values of an integer tensor. Unsigned values beyond `i64` saturate, which keeps them out of every range.
pub fn integers(tensor: &Tensor) -> Result<Vec<i64>> {
    let element = tensor.element();
    ensure!(element.is_integer() || element.is_bool(), "expected integers, but got {}", tensor.ty());
    Ok(tensor.view().bit_patterns().map(|bits| element.integer_value(bits).try_into().unwrap_or(i64::MAX)).collect())
}

/// The value of an integer tensor that has one element.
pub fn only_integer(tensor: &Tensor) -> Result<i64> {
    only(tensor)?;
    Ok(integers(tensor)?[0])
}

/// A token.
pub fn token() -> Result<Tensor> {
    zeros(ElementType::Bool, &[0])
}
