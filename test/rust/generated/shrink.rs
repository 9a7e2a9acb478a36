//! Cuts a failing program down with the reducer of `hlo-opt --reduce`.

use hlo::ir::Op;
use hlo::{Context, Tensor};
use hlo_bridge::{OwnedOp, PrintOptions};
use hlo_passes::diagnose::reduce::reduce;
use hlo_runtime::random;

use super::compare::Tolerance;
use super::generator::Program;

pub fn shrink(context: &Context, whole: Program, fails: impl Fn(&Program) -> bool) -> Program {
    let Ok(module) = context.parse("whole.mlir", whole.text.clone()) else { return whole };
    let (before, module) = (module.signature(None).unwrap(), OwnedOp::from(module.into_melior()));
    let is_exact = whole.tolerances.iter().all(|&tolerance| tolerance == Tolerance::Exact);
    let program = |module: Op<'_>| {
        let text = module.text(PrintOptions::default());
        let signature = context.parse("part.mlir", text.clone()).ok()?.signature(None).ok()?;
        if signature == before {
            return Some(Program { text, ..whole.clone() });
        }
        // An argument takes the next of the inputs that has its type, or else random values.
        let mut left: Vec<Tensor> = whole.inputs.clone();
        let input = |spec: &hlo::TensorSpec| match left.iter().position(|it| spec.accepts(it.element(), it.shape())) {
            Some(at) => Some(left.remove(at)),
            None => random::input(0, spec.port, spec.static_type()?).ok(),
        };
        let tolerances = vec![if is_exact { Tolerance::Exact } else { Tolerance::Scaled }; signature.outputs.len()];
        Some(Program { text, inputs: signature.inputs.iter().map(input).collect::<Option<_>>()?, tolerances })
    };
    let smallest = reduce(module.op(), &mut |module| program(module).is_some_and(|it| fails(&it)));
    program(smallest.op()).unwrap_or(whole)
}
