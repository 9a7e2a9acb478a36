//! The comparison of a run with one in f64.

use std::collections::HashMap;
use std::fmt;

use hlo_passes::diagnose::precision;
use hlo_runtime::{Result, TensorRef};
use itertools::Itertools;
use serde::Serialize;

use super::Place;
use crate::{CompileOptions, Module};

/// The most ops that the table shows.
const SHOWN: usize = 20;
/// The number of later ops through which an error must last. Those from one place in the source count as one.
const HORIZON: usize = 6;

/// How far a run is from one in f64. An error is ‖value − exact‖ ÷ ‖exact‖ over a tensor. It displays as a table.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Precision {
    /// The name and the error of each result that was computed in floats.
    pub results: Vec<(String, f64)>,
    /// The ops whose error exceeds that of their operands, and lasts through the next ops. The largest growth is first.
    pub ops: Vec<Growth>,
}

/// An op at which the error grows.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Growth {
    /// The op.
    pub place: Place,
    /// The element type of its result.
    pub element: String,
    /// The largest error among its operands.
    pub before: f64,
    /// The error of its result. It is infinite if only the run in f64 is finite.
    pub after: f64,
}

impl Module<'_> {
    /// Runs a function with each op beside its twin in f64. `inputs` are those that the options do not bind.
    pub fn check_precision(&self, options: &CompileOptions, inputs: &[TensorRef<'_>]) -> Result<Precision> {
        let add = |sums: &mut HashMap<usize, [f64; 2]>, site, values: &[TensorRef<'_>]| {
            let mut pairs = sums.entry(site).or_default().iter_mut().zip(values);
            pairs.try_for_each(|(sum, value)| value.as_slice::<f64>().map(|value| *sum += value[0]))
        };
        let (convention, sites, sums) = self.observe((options, inputs), precision::instrument, add)?;
        let error = |site: usize| match sums.get(&site) {
            None | Some([0.0, _]) => 0.0,
            Some([distance, _]) if !distance.is_finite() => f64::INFINITY,
            // Where all should be zero, all that is there is error.
            Some(&[distance, size]) => (distance / if size == 0.0 { distance } else { size }).sqrt(),
        };
        // An error counts as far as it lasts. That of a mean near zero is large, and gone once the mean is subtracted.
        let mut lasting = (0..sites.len()).map(error).collect_vec();
        let source = |at: usize| sites[at].place.as_ref().map(|place| (&place.location, &place.scope));
        for round in 0..=HORIZON {
            let (before, mut later) = (lasting.clone(), vec![None::<f64>; sites.len()]);
            for at in (0..sites.len()).rev() {
                lasting[at] = lasting[at].min(later[at].unwrap_or(f64::INFINITY));
                for &operand in &sites[at].operands {
                    let beyond = if round == 0 { f64::INFINITY } else { before[at] };
                    let own = if source(operand) == source(at) { lasting[at] } else { beyond };
                    later[operand] = Some(later[operand].map_or(own, |other| other.max(own)));
                }
            }
        }
        let growth = |(at, site): (usize, &precision::Site)| {
            let (before, after) = (site.operands.iter().map(|&it| error(it)).fold(0.0, f64::max), error(at));
            let place = site.place.clone().filter(|_| site.computes && lasting[at] > before)?;
            Some((lasting[at] - before, Growth { place, element: site.element.clone(), before, after }))
        };
        let ops = sites.iter().enumerate().filter_map(growth);
        let results = sites.iter().enumerate().flat_map(|(at, site)| site.results.iter().map(move |&port| (port, at)));
        Ok(Precision {
            results: results
                .sorted()
                .map(|(port, at)| (convention.signature.outputs[port].name.clone(), error(at)))
                .collect(),
            ops: ops.sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|it| it.1).collect(),
        })
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, error) in self.results.iter().sorted_by(|a, b| b.1.total_cmp(&a.1)).take(SHOWN) {
            writeln!(f, "`{name}` is off by {error:.1e}, relative to a run in f64")?;
        }
        if self.ops.is_empty() {
            return f.write_str("the error grows at no op");
        }
        write!(f, "{:>9} {:>9} {:>5}  op", "error in", "error out", "type")?;
        let mut shown = self.ops.iter().take(SHOWN);
        shown.try_for_each(|Growth { place, element, before, after }| {
            write!(f, "\n{before:9.1e} {after:9.1e} {element:>5}  {place}")
        })
    }
}
