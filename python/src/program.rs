//! A module with its context.

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use hlo::{CompileOptions, Context, ContextOptions, Module, Signature, TensorRef, TensorSpec, TensorType};
use pyo3::prelude::*;
use serde_json::json;

use crate::array::{self, Array};
use crate::compiled::Compiled;
use crate::error::OrRaise;
use crate::handler;

struct Loaded {
    module: ManuallyDrop<Module<'static>>,
    /// A leaked box.
    context: *mut Context,
}

// SAFETY: MLIR keeps nothing for a thread, and no handle into the context leaves the value.
unsafe impl Send for Loaded {}

impl Loaded {
    fn new(read: impl for<'c> FnOnce(&'c Context) -> hlo::Result<Module<'c>>) -> hlo::Result<Self> {
        let mut options = ContextOptions::default();
        options.map_weights = true;
        let context = Box::into_raw(Box::new(Context::with_options(&options)));
        // SAFETY: the context is freed after the module, or when there is none.
        unsafe {
            let module = read(&*context).inspect_err(|_| drop(Box::from_raw(context)))?;
            Ok(Self { module: ManuallyDrop::new(module), context })
        }
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // SAFETY: neither is used again.
        unsafe {
            ManuallyDrop::drop(&mut self.module);
            drop(Box::from_raw(self.context));
        }
    }
}

/// The name, the element type and the shape of each input, and of each output.
pub type Specs = [Vec<(String, &'static str, Option<Vec<Option<usize>>>)>; 2];

pub fn specs(signature: &Signature) -> Specs {
    let spec = |spec: &TensorSpec| (spec.name.clone(), spec.element.name(), spec.shape.clone());
    [&signature.inputs, &signature.outputs].map(|specs| specs.iter().map(spec).collect())
}

fn typed(inputs: &[TensorSpec], shapes: Option<Vec<Vec<usize>>>) -> Option<Vec<TensorType>> {
    Some(inputs.iter().zip(shapes?).map(|(spec, shape)| TensorType::new(spec.element, shape)).collect())
}

/// A finding as text, and as JSON.
type Report = (String, String);

#[pyclass(frozen, module = "hlo._hlo")]
pub struct Program(Mutex<Loaded>);

impl Program {
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl for<'c> FnOnce(&mut Module<'c>) -> hlo::Result<T> + Send,
    ) -> PyResult<T> {
        py.detach(|| work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner).module)).or_raise(py)
    }

    fn examine<T: Send>(
        &self,
        py: Python<'_>,
        values: &[Array<'_>],
        work: impl for<'c> FnOnce(&Module<'c>, &CompileOptions, &[TensorRef<'_>]) -> hlo::Result<T> + Send,
    ) -> PyResult<T> {
        let specs = self.with(py, |module| module.signature(None))?.inputs;
        let tensors = values.iter().zip(&specs).map(|(value, spec)| array::fixed(value, spec.element));
        let tensors = tensors.collect::<PyResult<Vec<_>>>()?;
        let inputs: Vec<_> = tensors.iter().map(hlo::Tensor::view).collect();
        self.with(py, |module| work(module, &CompileOptions::default(), &inputs))
    }
}

#[pymethods]
impl Program {
    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        Ok(Self(py.detach(|| Loaded::new(|context| context.load(path))).or_raise(py)?.into()))
    }

    #[staticmethod]
    fn parse(py: Python<'_>, name: &str, content: &[u8]) -> PyResult<Self> {
        Ok(Self(py.detach(|| Loaded::new(|context| context.parse(name, content))).or_raise(py)?.into()))
    }

    fn warnings(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.with(py, |module| Ok(module.warnings().into()))
    }

    fn signature(&self, py: Python<'_>, entry: Option<&str>) -> PyResult<Specs> {
        self.with(py, |module| Ok(specs(&module.signature(entry)?)))
    }

    fn run_passes(&self, py: Python<'_>, passes: &str) -> PyResult<()> {
        self.with(py, |module| module.run_passes(passes))
    }

    fn to_text(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |module| Ok(module.to_string()))
    }

    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |module| Ok(module.to_json()))
    }

    fn to_bytecode(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        self.with(py, |module| module.to_bytecode())
    }

    fn to_artifact(&self, py: Python<'_>, target: &str) -> PyResult<Vec<u8>> {
        self.with(py, |module| module.to_artifact(target.parse().map_err(hlo::Error::invalid)?))
    }

    fn to_hlo(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |module| module.to_hlo(None))
    }

    fn summary(&self, py: Python<'_>, shapes: Option<Vec<Vec<usize>>>) -> PyResult<Report> {
        self.with(py, |module| {
            let mut options = CompileOptions::default();
            options.input_types = typed(&module.signature(None)?.inputs, shapes);
            module.summary(&options).map(|found| (found.to_string(), json!(found).to_string()))
        })
    }

    fn find_nan(&self, py: Python<'_>, values: Vec<Array<'_>>) -> PyResult<Option<Report>> {
        let found = self.examine(py, &values, |module, options, inputs| module.find_nan(options, inputs))?;
        Ok(found.map(|found| (found.to_string(), json!(found).to_string())))
    }

    fn check_precision(&self, py: Python<'_>, values: Vec<Array<'_>>) -> PyResult<Report> {
        let found = self.examine(py, &values, |module, options, inputs| module.check_precision(options, inputs))?;
        Ok((found.to_string(), json!(found).to_string()))
    }

    #[pyo3(signature = (*, entry, shapes, bound, donated, custom_calls, threads, profile, cpu, plain_arithmetic))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords")]
    fn compile(
        &self,
        py: Python<'_>,
        entry: Option<String>,
        shapes: Option<Vec<Vec<usize>>>,
        bound: Vec<(usize, Array<'_>)>,
        donated: Vec<usize>,
        custom_calls: Vec<(String, Py<PyAny>)>,
        threads: usize,
        profile: bool,
        cpu: Option<String>,
        plain_arithmetic: bool,
    ) -> PyResult<Compiled> {
        let inputs = self.with(py, |module| module.signature(entry.as_deref()))?.inputs;
        let mut options = CompileOptions::default();
        (options.entry, options.threads, options.profile, options.cpu) = (entry, threads, profile, cpu);
        options.plain_arithmetic = plain_arithmetic;
        options.input_types = typed(&inputs, shapes);
        for (port, value) in bound {
            options.bind(port, array::fixed(&value, inputs[port].element)?);
        }
        donated.into_iter().for_each(|port| _ = options.donate(port, None));
        handler::serve(&mut options, custom_calls);
        self.with(py, |module| module.compile_with(&options)).map(Compiled)
    }
}
