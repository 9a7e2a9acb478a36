//! Cuts a failing program down: to one result, and then to the ops that matter, with their operands as arguments.

use hlo::Context;
use hlo::ir::{Op, Value};
use hlo_bridge::{OwnedOp, PrintOptions, Rewriter};

use super::compare::Tolerance;
use super::generator::{Program, retype};
use super::ways::evaluate;

/// A copy of a program that is being changed.
struct Edit<'c> {
    module: OwnedOp<'c>,
    function: Op<'c>,
    rewriter: Rewriter<'c>,
    program: Program,
}

impl<'c> Edit<'c> {
    fn new(context: &'c Context, program: &Program) -> Option<Self> {
        let module = OwnedOp::from(context.parse("shrunk.mlir", program.text.clone()).ok()?.into_melior());
        let function = module.op().children().last()?;
        Some(Self { module, function, rewriter: Rewriter::new(function.context()), program: program.clone() })
    }

    /// The values of the function's own block that can be passed in and out.
    fn values(&self) -> Vec<Value<'c>> {
        let is_plain = |value: &Value| value.ty().is_tensor() && !value.ty().element().is_quantized();
        self.function.children().flat_map(Op::results).filter(is_plain).collect()
    }

    fn returning(mut self, value: Value<'c>, tolerance: Tolerance) -> Program {
        self.rewriter.set_operands(self.function.region(0).block().last_op().unwrap(), &[value]);
        self.program.tolerances = vec![tolerance];
        self.finish()
    }

    fn finish(mut self) -> Program {
        let block = self.function.region(0).block();
        for op in block.ops().collect::<Vec<_>>().into_iter().rev().skip(1) {
            if !op.results().any(Value::is_used) {
                self.rewriter.erase(op);
            }
        }
        for at in (0..block.argument_count()).rev().filter(|&at| !block.argument(at).is_used()) {
            self.rewriter.erase_argument(block, at);
            self.program.inputs.remove(at);
        }
        retype(self.function);
        Program { text: self.module.text(PrintOptions::default()), ..self.program }
    }
}

pub fn shrink(context: &Context, mut program: Program, fails: impl Fn(&Program) -> bool) -> Program {
    let edit = |program: &Program| Edit::new(context, program);
    // The first value that is wrong by itself, be it a result or not.
    let alone = |program: &Program, at: usize| {
        let edit = edit(program)?;
        let (value, results) = (edit.values()[at], edit.function.region(0).block().yielded());
        let tolerance = results.iter().position(|&result| result == value).map(|at| program.tolerances[at]);
        let is_exact = program.tolerances.iter().all(|&tolerance| tolerance == Tolerance::Exact);
        Some(edit.returning(value, tolerance.unwrap_or(if is_exact { Tolerance::Exact } else { Tolerance::Scaled })))
    };
    let count = |program: &Program| edit(program).map_or(0, |edit| edit.values().len());
    program = (0..count(&program)).filter_map(|at| alone(&program, at)).find(&fails).unwrap_or(program);

    let as_argument = |program: &Program, at: usize| {
        let probe = alone(program, at)?;
        let tensor = evaluate(&context.parse("probe.mlir", probe.text).ok()?, &probe.inputs).ok()?.pop()?;
        let mut edit = edit(program)?;
        let value = edit.values().into_iter().nth(at).filter(|value| value.is_used())?;
        edit.rewriter.replace_uses(value, edit.rewriter.add_argument(edit.function.region(0).block(), value.ty()));
        edit.program.inputs.push(tensor);
        Some(edit.finish())
    };
    while let Some(smaller) = (0..count(&program)).rev().filter_map(|at| as_argument(&program, at)).find(&fails) {
        program = smaller;
    }
    program
}
