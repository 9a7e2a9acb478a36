//! Tuned implementations of the ops that compiled code calls instead of inlining.

mod assertion;
mod fft;
pub(crate) mod lanes;
pub(crate) mod monoid;
mod scan;
mod sort;
#[cfg(test)]
mod tests;
mod tiles;
mod top_k;

pub use assertion::assertion_message;
pub use tiles::has_tiles;

use std::sync::Arc;

use crate::{Check, ConfigValue, CustomCall, Error, Result, TensorMut, TensorRef, Threads, bail};

/// A kernel with its configuration read. It writes every byte of its outputs, which arrive uninitialised.
pub type Kernel = Box<dyn Fn(&Threads, &[TensorRef<'_>], &mut [TensorMut<'_>]) -> Result<()> + Send + Sync>;

/// The kernel for `call`, or `None` if its target is not one of the runtime's own.
pub fn prepare(call: &CustomCall) -> Result<Option<Kernel>> {
    Ok(Some(match call.target.as_str() {
        "hlo.argsort" => detached_if_long(sort::argsort(call)?),
        "hlo.check" => check(call)?,
        "hlo.fail" => assertion::fail(call),
        "hlo.fft" => detached_if_long(fft::fft(call)?),
        "hlo.scan" => scan::scan(call)?,
        "hlo.sort" => detached_if_long(sort::sort(call)?),
        "hlo.tiles" => tiles::product(call),
        "hlo.top_k" => detached_if_long(top_k::top_k(call)),
        _ => return Ok(None),
    }))
}

/// These kernels can be cancelled between lanes. One lane of this length takes them tens of milliseconds.
const LONG_LANE: usize = 1 << 21;

fn detached_if_long(kernel: Kernel) -> Kernel {
    let kernel = Arc::new(kernel);
    Box::new(move |threads, inputs, outputs| {
        if !inputs.iter().flat_map(|input| input.shape()).any(|&size| size >= LONG_LANE) {
            return kernel(threads, inputs, outputs);
        }
        let kernel = Arc::clone(&kernel);
        threads.detach(inputs, outputs, move |threads, inputs, outputs| kernel(threads, inputs, outputs))
    })
}

fn axis(call: &CustomCall) -> Result<i64> {
    call.integer("axis")
        .ok_or_else(|| Error::invalid(format!("`{}` needs an `axis` in its configuration", call.target)))
}

fn check(call: &CustomCall) -> Result<Kernel> {
    let ulps = |key, default| call.integer(key).map_or(default, |ulps| ulps as u64);
    let check = match call.string("check")? {
        "eq" => Check::Equal,
        "almost_eq" => match call.config.get("tolerance") {
            Some(&ConfigValue::Float(tolerance)) => Check::Absolute { tolerance },
            _ => Check::Absolute { tolerance: Check::DEFAULT_TOLERANCE },
        },
        "close" => Check::Ulps { min: ulps("min_ulps", 0), max: ulps("max_ulps", 1) },
        other => bail!("`hlo.check` has no check `{other}`"),
    };
    Ok(Box::new(move |_, inputs, outputs| {
        let ([actual, expected], []) = arity("hlo.check", inputs, outputs)?;
        check.apply(actual, expected)
    }))
}

/// The operands and results of a call to `target` as arrays, if there are as many as it takes.
pub fn arity<'i, 'o, 'b, const I: usize, const O: usize>(
    target: &str,
    inputs: &[TensorRef<'i>],
    outputs: &'b mut [TensorMut<'o>],
) -> Result<([TensorRef<'i>; I], &'b mut [TensorMut<'o>; O])> {
    let (operands, results) = (inputs.len(), outputs.len());
    inputs.try_into().ok().zip(outputs.try_into().ok()).ok_or_else(|| {
        Error::invalid(format!("`{target}` takes {I} operands and gives {O} results, not {operands} and {results}"))
    })
}
