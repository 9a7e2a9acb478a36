//! Calling native code on NumPy's arrays.

use std::path::PathBuf;

use hlo::{Argument, Artifact, CallOptions, CompileOptions, Executable, Tensor, TensorRef};
use numpy::PyUntypedArray;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::array::{self, Array, Elements};
use crate::error::OrRaise;
use crate::program::{Specs, specs};
use crate::{handler, interrupt};

#[pyclass(frozen, module = "hlo._hlo")]
pub struct Compiled(pub Executable);

/// Whether a call may write to the array of `tensors[port]`: it is writeable, and no other input lies in it.
fn may_take(port: usize, array: &Array<'_>, tensors: &[TensorRef<'_>]) -> bool {
    let own = tensors[port].bytes().as_ptr_range();
    let overlaps = |other: &&TensorRef<'_>| {
        let other = other.bytes().as_ptr_range();
        own.start < other.end && other.start < own.end
    };
    array::is_writeable(array) && tensors.iter().filter(overlaps).count() == 1
}

impl Compiled {
    fn run(&self, py: Python<'_>, arguments: Vec<Argument<'_>>) -> PyResult<Vec<Tensor>> {
        let mut options = CallOptions::default();
        options.cancel = interrupt::watch(py)?;
        let results = py.detach(|| self.0.call_with(arguments, &options)).or_raise(py);
        if results.is_err() {
            py.check_signals()?;
        }
        results
    }
}

#[pymethods]
impl Compiled {
    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf, custom_calls: Vec<(String, Py<PyAny>)>, threads: usize) -> PyResult<Self> {
        let mut options = CompileOptions::default();
        options.threads = threads;
        handler::serve(&mut options, custom_calls);
        py.detach(|| options.device.load_with(&Artifact::open(path)?, &options)).or_raise(py).map(Self)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.artifact().save(path)).or_raise(py)
    }

    fn signature(&self) -> Specs {
        specs(self.0.signature())
    }

    fn bind(&self, py: Python<'_>, bound: Vec<(usize, Array<'_>)>) -> PyResult<Self> {
        let inputs = &self.0.signature().inputs;
        let values = bound.iter().map(|(port, value)| Ok((*port, array::fixed(value, inputs[*port].element)?)));
        let values = values.collect::<PyResult<Vec<_>>>()?;
        py.detach(|| self.0.bind(values)).or_raise(py).map(Self)
    }

    fn profile(&self) -> Vec<(String, Option<String>, u64, f64)> {
        let rows = self.0.profile().into_iter();
        rows.map(|row| (row.name, row.location, row.calls, row.time.as_secs_f64())).collect()
    }

    fn scopes(&self) -> Vec<String> {
        self.0.efforts().iter().map(|effort| effort.scope.clone()).collect()
    }

    /// The results, or nothing unless each input is given as a dense array of its type. `donated` are ports.
    #[pyo3(signature = (values, donated, /))]
    fn call<'py>(
        &self,
        values: &Bound<'py, PyTuple>,
        donated: Option<Vec<usize>>,
    ) -> PyResult<Option<Bound<'py, PyTuple>>> {
        let (py, specs) = (values.py(), &self.0.signature().inputs);
        let arrays = values.iter().map(|value| value.cast_into::<PyUntypedArray>().ok()).collect::<Option<Vec<_>>>();
        let Some(arrays) = arrays.filter(|arrays| arrays.len() == specs.len()) else { return Ok(None) };
        let tensors = arrays.iter().zip(specs).map(|(array, spec)| array::view(array, spec.element));
        let Some(tensors) = tensors.collect::<PyResult<Option<Vec<_>>>>()? else { return Ok(None) };

        // The inputs that do not go to the call as they are, in order.
        let mut own = vec![];
        for (port, (&tensor, array)) in tensors.iter().zip(&arrays).enumerate() {
            if !tensor.is_normalized() {
                own.push((port, tensor.to_tensor().and_then(Tensor::normalized).or_raise(py)?));
            } else if donated.as_ref().is_some_and(|it| it.contains(&port)) && may_take(port, array, &tensors) {
                // SAFETY: no tensor of these elements outlives this function, since such a result becomes a view.
                own.push((port, Tensor::from_owner(tensor.ty(), unsafe { Elements::of(tensor, array) }).or_raise(py)?));
            }
        }
        let mut arguments = Vec::from_iter(tensors.iter().copied().map(Argument::Lent));
        own.iter_mut().for_each(|(port, tensor)| arguments[*port] = Argument::Donated(tensor));
        let results = self.run(py, arguments)?.into_iter().map(|result| {
            let start = result.bytes().as_ptr();
            match own.iter().find(|(port, _)| tensors[*port].bytes().as_ptr() == start) {
                // SAFETY: the result is the donated array's memory.
                Some(&(port, _)) => unsafe { array::over(result.ty(), start, true, arrays[port].clone().into_any()) },
                None => array::adopt(py, result),
            }
        });
        PyTuple::new(py, results.collect::<PyResult<Vec<_>>>()?).map(Some)
    }
}
