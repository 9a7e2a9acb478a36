//! The search for the op that first gives a NaN or an infinity.

use std::fmt;

use hlo_passes::diagnose::nan::{self, Trail};
use hlo_runtime::{Error, Result, TensorRef, literal};
use itertools::Itertools;
use serde::Serialize;

use super::{Place, index_of};
use crate::convention::Origin;
use crate::{CompileOptions, Module};

/// Where a NaN or an infinity in a result comes from. It displays as a report.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NanOrigin {
    /// The op, or the input that holds it already.
    pub place: Place,
    /// The index of the element in what that op gives.
    pub index: Vec<usize>,
    /// That element: `nan`, `inf` or `-inf`.
    pub value: String,
    /// The type and the range of each operand.
    pub operands: Vec<String>,
    /// How many times the op had run before, in a loop.
    pub step: usize,
    /// The name of a result that it reaches.
    pub result: String,
}

/// What the watched op gave and took.
#[derive(Default)]
struct Sighting {
    steps: usize,
    found: Option<(Vec<usize>, String, Vec<String>)>,
}

/// One element as people write it, where a literal has the bits of a NaN.
pub fn element(tensor: TensorRef<'_>, position: usize) -> String {
    let size = tensor.element().bytes();
    let one = TensorRef::new(tensor.element(), &[], &tensor.bytes()[position * size..][..size]);
    let text = one.map(crate::TensorSpec::join_values).unwrap_or_default();
    if tensor.element().is_complex() { format!("({text})") } else { text }
}

fn range(tensor: TensorRef<'_>) -> String {
    let ty = tensor.ty();
    let Some(format) = tensor.element().real().float_format() else { return ty.to_string() };
    let (mut nans, mut infinities) = (0, 0);
    let finite = tensor.bit_patterns().filter(|&bits| {
        let value = format.decode(bits);
        (nans, infinities) = (nans + usize::from(value.is_nan()), infinities + usize::from(value.is_infinite()));
        value.is_finite()
    });
    let ends = finite.minmax_by(|&a, &b| format.decode(a).total_cmp(&format.decode(b))).into_option();
    let ends =
        ends.map(|(low, high)| format!("from {} to {}", literal::float(format, low), literal::float(format, high)));
    let counts = [(nans, "NaN"), (infinities, "infinite")].into_iter().filter(|count| count.0 > 0);
    [ty.to_string()].into_iter().chain(ends).chain(counts.map(|(count, what)| format!("{count} {what}"))).join(", ")
}

impl Module<'_> {
    /// Runs a function, and finds the first op that makes a NaN or an infinity which reaches a result. Those that are
    /// masked off on the way do not count. `inputs` are those that the options do not bind.
    pub fn find_nan(&self, options: &CompileOptions, inputs: &[TensorRef<'_>]) -> Result<Option<NanOrigin>> {
        let gather = |found: &mut Vec<(Trail, usize)>, port, values: &[TensorRef<'_>]| {
            values[0].as_slice().map(|least| found.push((Trail(least[0]), port)))
        };
        let (convention, sites, found) = self.observe((options, inputs), |it| nan::instrument(it, None), gather)?;
        let Some((trail, port)) = found.into_iter().min().filter(|it| it.0 != Trail::NONE) else { return Ok(None) };

        let nan::Site { mut place, argument, is_elementwise } = sites[trail.site()].clone();
        let watch = move |seen: &mut Sighting, _, values: &[TensorRef<'_>]| {
            let (at, sizes) = (trail.index(), values[1].shape());
            let operand = |&operand: &TensorRef<'_>| match is_elementwise && operand.shape() == sizes {
                true => format!("{} there; {}", element(operand, at), range(operand)),
                false => range(operand),
            };
            if seen.found.is_none() && values[0].as_slice::<i64>()?[at] == trail.0 {
                seen.found =
                    Some((index_of(at, sizes), element(values[1], at), values[2..].iter().map(operand).collect()));
            }
            seen.steps += usize::from(seen.found.is_none());
            Ok(())
        };
        let (.., seen) = self.observe((options, inputs), |it| nan::instrument(it, Some(trail.site())), watch)?;
        let changed = || Error::invalid(format!("a NaN or an infinity came from {place}, but not when it ran again"));
        let (index, value, operands) = seen.found.ok_or_else(changed)?;
        match argument.and_then(|at| convention.origins().nth(at)) {
            Some(Origin::Input { port, .. }) => {
                place.op = format!("input `{}`", convention.signature.inputs[port].name)
            }
            Some(_) => place.op = format!("the weight in argument {}", argument.unwrap_or_default()),
            None => {}
        }
        let result = convention.signature.outputs[port].name.clone();
        Ok(Some(NanOrigin { place, index, value, operands, step: seen.steps, result }))
    }
}

impl fmt::Display for NanOrigin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { place, index, value, result, step, .. } = self;
        let when = if *step > 0 { format!(" in step {step} of its loop") } else { String::new() };
        write!(f, "{place} gives {value} at index {index:?}{when}, and that reaches `{result}`")?;
        self.operands.iter().enumerate().try_for_each(|(at, operand)| write!(f, "\n  operand {at}: {operand}"))
    }
}
