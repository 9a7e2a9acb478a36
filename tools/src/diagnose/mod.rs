//! Finding where a program goes wrong, or spends its time and memory.

mod nan;
mod precision;

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use hlo_bridge::stack::roomy;
use hlo_bridge::{Reported, capture};
use hlo_dialect::upstream::Function;
pub use hlo_passes::diagnose::Place;
pub use hlo_passes::diagnose::summary::Scope;
use hlo_passes::diagnose::{REPORT, summary};
use hlo_passes::{hoist, pipeline};
use hlo_runtime::{Result, TensorRef};
use itertools::Itertools;
pub use nan::NanOrigin;
#[cfg(feature = "cli")]
pub use nan::element;
pub use precision::{Growth, Precision};
use serde::Serialize;

use crate::compile::{self, Prepared};
use crate::convention::Convention;
use crate::{CompileOptions, Module};

/// What [`Module::summary`] finds. It displays as a table.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The whole function, and then each scope before those inside it.
    pub scopes: Vec<Scope>,
}

impl<'c> Module<'c> {
    /// The ops, weights, arithmetic and memory of a function and of each named scope in it. Nothing is run.
    pub fn summary(&self, options: &CompileOptions) -> Result<Summary> {
        Ok(Summary { scopes: roomy(|| self.examine(options, |function| Ok(summary::summarize(function))))?.1 })
    }

    /// Hands `work` a copy of the entry with all calls inlined, and every op as it was written.
    fn examine<T>(
        &self,
        options: &CompileOptions,
        work: impl FnOnce(Function<'c>) -> Result<T, Reported>,
    ) -> Result<(Prepared<'c>, T)> {
        let prepared = self.prepare(options)?;
        let module = prepared.module.op();
        let found = capture(module.context(), &prepared.file, || {
            prepared.pipeline.inline(module)?;
            let entry = compile::function(pipeline::entry(module, Some(&prepared.pipeline.entry))?);
            hoist::flatten_arguments(entry);
            work(entry)
        })?;
        Ok((prepared, found))
    }

    /// Calls a copy of the entry that `instrument` has changed. Each of its reports updates `state`.
    fn observe<T, S: Default + Send + 'static>(
        &self,
        (options, inputs): (&CompileOptions, &[TensorRef<'_>]),
        instrument: impl FnOnce(Function<'c>) -> Result<T, Reported>,
        update: impl Fn(&mut S, usize, &[TensorRef<'_>]) -> Result<()> + Send + Sync + 'static,
    ) -> Result<(Convention, T, S)> {
        let (mut options, state) = (options.clone(), Arc::new(Mutex::new(S::default())));
        let mut types = inputs.iter().map(|input| input.ty()).collect_vec();
        options.bound.iter().for_each(|(&port, value)| types.insert(port.min(types.len()), value.ty().clone()));
        // The faster forms would move the rounding away from the ops that the user wrote.
        (options.input_types, options.plain_arithmetic) = (Some(types), true);
        let shared = state.clone();
        options.custom_call(REPORT, move |call, values, _| {
            update(
                &mut shared.lock().unwrap_or_else(PoisonError::into_inner),
                call.integer("site").unwrap_or_default() as usize,
                values,
            )
        });
        let (convention, sites, artifact) = roomy(|| {
            let (prepared, sites) = self.examine(&options, instrument)?;
            Ok::<_, crate::Error>((prepared.convention.clone(), sites, prepared.compile(&options)?))
        })?;
        options.device.load_with(&artifact, &options)?.call(inputs)?;
        let state = std::mem::take(&mut *state.lock().unwrap_or_else(PoisonError::into_inner));
        Ok((convention, sites, state))
    }
}

/// The index of the element at this position in row-major order.
pub fn index_of(position: usize, sizes: &[usize]) -> Vec<usize> {
    (0..sizes.len()).map(|axis| position / sizes[axis + 1..].iter().product::<usize>() % sizes[axis]).collect()
}

/// A number to three digits, with the prefix of its thousands.
fn scaled(number: u64) -> String {
    let thousands = number.max(1).ilog10() / 3;
    let (value, prefix) =
        (number as f64 / 1000f64.powi(thousands as i32), ["", "k", "M", "G", "T", "P", "E"][thousands as usize]);
    format!("{value:.*} {prefix}", if thousands == 0 { 0 } else { 2 - number.ilog10() as usize % 3 })
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:>8} {:>9} {:>12} {:>9}  scope", "ops", "weights", "arithmetic", "peak")?;
        self.scopes.iter().try_for_each(|scope| {
            let [weights, flops, peak] = [scope.weight_bytes, scope.flops, scope.peak_bytes].map(scaled);
            let name = if scope.name.is_empty() { "(total)" } else { &scope.name };
            write!(f, "\n{:8} {weights:>8}B {flops:>8}FLOP {peak:>8}B  {name}", scope.ops)
        })
    }
}
