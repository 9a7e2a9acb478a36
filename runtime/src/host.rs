//! What a running program asks of its surroundings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Error, Result, Tensor, TensorMut, TensorRef};

/// A value in a custom call's backend configuration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ConfigValue {
    /// `true`, `false` or a unit attribute.
    Bool(bool),
    /// An integer of any width. LAPACK's character options come as their ASCII codes.
    Integer(i64),
    /// A float of any width.
    Float(#[serde(with = "float_bits")] f64),
    /// A string, which may hold any bytes.
    String(Vec<u8>),
    /// A dense tensor or a dense array.
    Tensor(#[serde(with = "tensor_bytes")] Tensor),
    /// A list.
    List(Vec<ConfigValue>),
    /// A nested dictionary.
    Dictionary(BTreeMap<String, ConfigValue>),
}

/// JSON has no NaN and no infinity.
mod float_bits {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(value: &f64, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_u64(value.to_bits())
    }

    pub fn deserialize<'d, D: Deserializer<'d>>(from: D) -> Result<f64, D::Error> {
        u64::deserialize(from).map(f64::from_bits)
    }
}

mod tensor_bytes {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    use crate::Tensor;

    pub fn serialize<S: Serializer>(tensor: &Tensor, to: S) -> Result<S::Ok, S::Error> {
        (tensor.ty(), tensor.bytes()).serialize(to)
    }

    pub fn deserialize<'d, D: Deserializer<'d>>(from: D) -> Result<Tensor, D::Error> {
        let (ty, bytes): (_, Vec<u8>) = Deserialize::deserialize(from)?;
        Tensor::from_bytes(ty, &bytes).map_err(|error| de::Error::custom(error.message))
    }
}

/// The static description of a `custom_call`.
///
/// Engines always pass tensors in row-major order of their logical shapes. The layouts record what the program asked
/// of its original back end, and do not change the meaning of the call.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CustomCall {
    /// The `call_target_name`.
    pub target: String,
    /// The entries of a dictionary `backend_config` or `mhlo.backend_config`.
    pub config: BTreeMap<String, ConfigValue>,
    /// A string `backend_config`, or nothing.
    pub opaque: Vec<u8>,
    /// Each operand's dimensions from minor to major, or nothing if the call states no layouts.
    pub operand_layouts: Vec<Vec<usize>>,
    /// Each result's dimensions from minor to major, or nothing if the call states no layouts.
    pub result_layouts: Vec<Vec<usize>>,
}

impl CustomCall {
    /// The integer or boolean configured under `key`.
    pub fn integer(&self, key: &str) -> Option<i64> {
        match *self.config.get(key)? {
            ConfigValue::Integer(value) => Some(value),
            ConfigValue::Bool(value) => Some(value.into()),
            _ => None,
        }
    }

    /// Whether `key` is configured as true, or as an integer other than zero.
    pub fn flag(&self, key: &str) -> bool {
        self.integer(key).is_some_and(|value| value != 0)
    }

    /// The text configured under `key`.
    pub fn string(&self, key: &str) -> Result<&str> {
        match self.config.get(key) {
            Some(ConfigValue::String(bytes)) => str::from_utf8(bytes).ok(),
            _ => None,
        }
        .ok_or_else(|| Error::invalid(format!("`{}` needs the string `{key}` in its configuration", self.target)))
    }

    /// Whether it calls a function of the Python process that traced the program.
    #[doc(hidden)]
    pub fn is_python_callback(&self) -> bool {
        self.target.starts_with("xla_") && self.target.contains("python") && self.target.ends_with("_callback")
    }

    /// The error of a host that does not know this target.
    pub fn unknown(&self) -> Error {
        if self.is_python_callback() {
            return Error::unsupported(format!(
                "custom call `{}` is a Python callback, such as `jax.pure_callback` or `io_callback`, whose function is \
                 not in the file; export the program without it, or run it in Python with `JAX_PLATFORMS=hlo`",
                self.target
            ));
        }
        let platforms: [(&str, &[&str]); 3] = [
            ("CUDA", &["cu_", "cusolver", "cusparse", "cublas", "cuda", "__cu", "__gpu", "triton", "mosaic_gpu"]),
            ("ROCm", &["hip_", "hipsolver", "hipsparse", "hipblas", "rocm", "rocsolver", "rocblas"]),
            ("TPU", &["tpu_"]),
        ];
        if let Some((platform, _)) = platforms.iter().find(|it| it.1.iter().any(|start| self.target.starts_with(start)))
        {
            return Error::unsupported(format!(
                "custom call `{}` is a kernel for {platform}; export the program again for the CPU, with \
                 `jax.export.export(f, platforms=[\"cpu\"])`, or with `interpret=True` for a Pallas kernel",
                self.target
            ));
        }
        Error::unsupported(format!(
            "unknown custom call `{}`; register a function under that name through the library, or export the \
             program without it",
            self.target
        ))
    }
}

/// Runs the custom calls that an engine does not know itself.
pub trait Host: Sync {
    /// Fills `outputs`, which the engine has allocated from the call's result types. Tuples are flattened.
    fn custom_call(&self, call: &CustomCall, inputs: &[TensorRef<'_>], outputs: &mut [TensorMut<'_>]) -> Result<()>;

    /// Fails once the call is cancelled.
    fn check(&self) -> Result<()> {
        Ok(())
    }
}

/// A host that knows no custom call.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoHost;

impl Host for NoHost {
    fn custom_call(&self, call: &CustomCall, _: &[TensorRef<'_>], _: &mut [TensorMut<'_>]) -> Result<()> {
        Err(call.unknown())
    }
}
