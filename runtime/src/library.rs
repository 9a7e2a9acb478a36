//! Calls a shared library that `hlo-translate` compiled, through the interface of `tools/src/aot/hlo.h`.

use std::ffi::{CStr, c_char, c_int};
use std::path::Path;
use std::{ptr, slice};

use crate::{ElementType, Error, Result, Tensor, TensorRef, TensorType, ensure};

const INTERFACE_VERSION: usize = 1;
const OUTPUT_TOO_SMALL: c_int = 4;
const CHECK_FAILED: c_int = 5;

#[repr(C)]
struct RawSpec {
    name: *const c_char,
    element: *const c_char,
    element_bytes: usize,
    rank: usize,
    shape: *const i64,
}

#[repr(C)]
struct Buffer {
    data: *mut u8,
    bytes: usize,
    shape: *mut i64,
}

#[repr(C)]
struct RawProgram {
    version: usize,
    name: *const c_char,
    input_count: usize,
    inputs: *const RawSpec,
    output_count: usize,
    outputs: *const RawSpec,
    call: unsafe extern "C" fn(*const Buffer, *mut Buffer) -> c_int,
    error: extern "C" fn() -> *const c_char,
    set_threads: extern "C" fn(usize),
}

/// An input or an output of a [`Library`].
#[derive(Clone, Debug)]
pub struct Port {
    /// Its name.
    pub name: String,
    /// The type of its elements.
    pub element: ElementType,
    /// Its sizes, of which `None` is dynamic.
    pub shape: Vec<Option<usize>>,
}

/// A compiled program in a shared library.
pub struct Library {
    /// What it takes.
    pub inputs: Vec<Port>,
    /// What it gives.
    pub outputs: Vec<Port>,
    program: *const RawProgram,
    _code: libloading::Library,
}

/// # Safety
/// `specs` must point at `count` valid specs.
unsafe fn ports(specs: *const RawSpec, count: usize) -> Result<Vec<Port>> {
    // SAFETY: passed on from the caller.
    let port = |at| unsafe {
        let spec = &*specs.add(at);
        let [name, element] = [spec.name, spec.element].map(|text| CStr::from_ptr(text).to_string_lossy());
        let shape = slice::from_raw_parts(spec.shape, spec.rank).iter().map(|&size| size.try_into().ok()).collect();
        Ok(Port { name: name.into(), element: element.parse()?, shape })
    };
    (0..count).map(port).collect()
}

impl Library {
    /// Loads a library. That runs its code, so it must be trusted as a program would be.
    pub fn open(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path).map_err(|error| Error::invalid(error.to_string()))?;
        // SAFETY: whoever names the library vouches for it. One that has this symbol and version has this layout.
        unsafe {
            let code = libloading::Library::new(path)
                .map_err(|error| Error::invalid(format!("cannot load the library on this machine: {error}")))?;
            let find = code.get::<extern "C" fn() -> *const RawProgram>(b"hlo_library");
            let program = find.map_err(|_| Error::invalid("the library was not made by `hlo-translate`"))?();
            let version = *program.cast::<usize>();
            ensure!(version == INTERFACE_VERSION, "the library has interface {version}, which needs a later hlo-run");
            let RawProgram { inputs, input_count, outputs, output_count, .. } = *program;
            Ok(Self {
                inputs: ports(inputs, input_count)?,
                outputs: ports(outputs, output_count)?,
                program,
                _code: code,
            })
        }
    }

    fn program(&self) -> &RawProgram {
        // SAFETY: it is static data of the library, which `self` keeps loaded.
        unsafe { &*self.program }
    }

    /// Sets the number of threads; 0 stands for all cores.
    pub fn set_threads(&self, count: usize) {
        (self.program().set_threads)(count);
    }

    /// Runs the program. If an output has a dynamic size, a first run finds it.
    pub fn call(&self, inputs: &[TensorRef<'_>]) -> Result<Vec<Tensor>> {
        let count = self.inputs.len();
        ensure!(inputs.len() == count, "the library takes {count} inputs, but got {}", inputs.len());
        for (Port { name, element, shape }, input) in self.inputs.iter().zip(inputs) {
            let (fits, rank) = (input.element() == *element && input.shape().len() == shape.len(), shape.len());
            ensure!(fits, "input `{name}` must hold {element} in {rank} dimensions, but is a {}", input.ty());
        }
        let lend = |input: &TensorRef<'_>| Buffer {
            data: input.bytes().as_ptr().cast_mut(),
            bytes: input.bytes().len(),
            shape: input.shape().as_ptr().cast_mut().cast(),
        };
        let inputs: Vec<_> = inputs.iter().map(lend).collect();
        let sizes = |port: &Port| port.shape.iter().map(|size| size.unwrap_or(0)).collect();
        let mut shapes: Vec<Vec<usize>> = self.outputs.iter().map(sizes).collect();
        let mut is_first = true;
        loop {
            // SAFETY: a call that succeeds writes all of each output, and otherwise they are dropped unread.
            let allocate = |(port, shape): (&Port, &Vec<usize>)| unsafe {
                Tensor::uninitialized(TensorType::new(port.element, &shape[..]))
            };
            let mut outputs = self.outputs.iter().zip(&shapes).map(allocate).collect::<Result<Vec<_>>>()?;
            let lend = |(output, shape): (&mut Tensor, &mut Vec<usize>)| {
                let bytes = output.bytes_mut()?;
                let data = if bytes.is_empty() { ptr::null_mut() } else { bytes.as_mut_ptr() };
                Ok(Buffer { data, bytes: bytes.len(), shape: shape.as_mut_ptr().cast() })
            };
            let mut buffers = outputs.iter_mut().zip(&mut shapes).map(lend).collect::<Result<Vec<_>>>()?;
            // SAFETY: there is a buffer for each port, with as many bytes as it says and a size for each dimension.
            let status = unsafe { (self.program().call)(inputs.as_ptr(), buffers.as_mut_ptr()) };
            if status == 0 {
                return outputs.into_iter().zip(shapes).map(|(output, shape)| output.reshape(shape)).collect();
            }
            if status != OUTPUT_TOO_SMALL || !std::mem::take(&mut is_first) {
                // SAFETY: the message is a C string that lasts until this thread's next call.
                let message = unsafe { CStr::from_ptr((self.program().error)()) }.to_string_lossy();
                return Err(if status == CHECK_FAILED {
                    Error::check_failed(message)
                } else {
                    Error::invalid(message)
                });
            }
        }
    }
}
