//! Regions that are applied to single elements: reducers, comparators and mapped functions.

use hlo_dialect::{Kind, Traits};
use hlo_runtime::{Result, Tensor, ensure};
use rustc_hash::FxHashMap;

use super::elementwise::Kernel;
use super::plan::{Body, Declared};
use super::scalar::{Bits, only, scalar};
use super::{Frame, Interpreter, Site, dispatch, quantized};

/// A region as a function from elements to elements.
pub struct ScalarFunction<'a, 'c> {
    interpreter: &'a Interpreter<'a, 'c>,
    body: &'a Body<'c>,
    /// Nothing unless the region consists of scalar constants and elementwise ops. Any other runs on tensors.
    program: Option<Program<'a>>,
    /// The arguments, followed by the program's other values.
    pub registers: Vec<Bits>,
    /// The results of the last application.
    pub results: Vec<Bits>,
}

struct Program<'a> {
    /// A function, the registers of its operands, and that of its result.
    instructions: Vec<(&'a Kernel, [usize; 3], usize)>,
    results: Vec<usize>,
}

impl<'a, 'c> Site<'a, 'c> {
    /// One of the op's regions, which must take and give so many scalars.
    pub(super) fn scalar_function(&self, region: usize, arity: [usize; 2]) -> Result<ScalarFunction<'a, 'c>> {
        ScalarFunction::new(self.interpreter, &self.step.regions[region], self.frame, arity)
    }
}

impl<'a, 'c> ScalarFunction<'a, 'c> {
    pub(super) fn new(
        interpreter: &'a Interpreter<'a, 'c>,
        body: &'a Body<'c>,
        frame: &Frame,
        [parameters, results]: [usize; 2],
    ) -> Result<Self> {
        let found = [body.parameters.len(), body.terminator.inputs.len()];
        ensure!(
            found == [parameters, results],
            "needs a function from {parameters} to {results} scalars, but has one from {} to {}",
            found[0],
            found[1]
        );
        let mut registers = vec![0; parameters];
        let program = compile(body, frame, &mut registers);
        Ok(Self { interpreter, body, program, registers, results: vec![0; results] })
    }

    pub fn parameters(&self) -> &'a [Declared<'c>] {
        &self.body.parameters
    }

    pub fn result_types(&self) -> &'a [Declared<'c>] {
        &self.body.terminator.operands
    }

    /// Converts tensors of the types `from` to those of the first parameters, which may be wider.
    pub fn promote(&self, tensors: Vec<Tensor>, from: &[Declared<'c>]) -> Result<Vec<Tensor>> {
        let types = from.iter().zip(self.parameters());
        tensors.into_iter().zip(types).map(|(tensor, (from, to))| quantized::convert(tensor, from, to)).collect()
    }

    /// Spends the steps of so many applications. A region that runs on tensors pays again as it goes.
    pub fn charge(&self, applications: usize) -> Result<()> {
        self.interpreter.charge(applications.saturating_mul(1 + self.body.steps.len()))
    }

    /// Computes `results` from the first `registers`.
    #[inline]
    pub(super) fn apply(&mut self, frame: &mut Frame) -> Result<()> {
        let Some(program) = &self.program else { return self.apply_to_tensors(frame) };
        let registers = &mut self.registers[..];
        for &(kernel, [a, b, c], result) in &program.instructions {
            registers[result] = kernel(registers[a], registers[b], registers[c]);
        }
        self.results.iter_mut().zip(&program.results).for_each(|(result, &at)| *result = registers[at]);
        Ok(())
    }

    /// Applies a function from two elements to one.
    pub(super) fn apply_to_pair(&mut self, frame: &mut Frame, first: Bits, second: Bits) -> Result<Bits> {
        (self.registers[0], self.registers[1]) = (first, second);
        self.apply(frame)?;
        Ok(self.results[0])
    }

    /// Computes `results` from the two halves of the arguments.
    pub(super) fn apply_to_rows(&mut self, frame: &mut Frame, first: &[Bits], second: &[Bits]) -> Result<()> {
        self.registers.iter_mut().zip(first.iter().chain(second)).for_each(|(register, &bits)| *register = bits);
        self.apply(frame)
    }

    fn apply_to_tensors(&mut self, frame: &mut Frame) -> Result<()> {
        let arguments = self.body.parameters.iter().zip(&self.registers).map(|(ty, &bits)| scalar(ty.element, bits));
        let results = self.interpreter.run(self.body, frame, arguments.collect::<Result<_>>()?)?;
        self.results = results.iter().map(only).collect::<Result<_>>()?;
        Ok(())
    }
}

fn compile<'a>(body: &'a Body, frame: &Frame, registers: &mut Vec<Bits>) -> Option<Program<'a>> {
    let is_scalar = |ty: &Declared| ty.shape == Some(&[]);
    let mut places: FxHashMap<usize, usize> = (body.first_slot..).zip(0..body.parameters.len()).collect();
    let mut place = |slot: usize, value: Option<Bits>| {
        if let Some(&register) = places.get(&slot) {
            return Some(register);
        }
        registers.push(value.or_else(|| only(frame[slot].as_ref()?).ok())?);
        places.insert(slot, registers.len() - 1);
        Some(registers.len() - 1)
    };
    let mut instructions = Vec::new();
    for step in &body.steps {
        step.operands.iter().chain(&step.results).all(is_scalar).then_some(())?;
        if Kind::of(step.op)?.has(Traits::CONSTANT_LIKE) {
            place(step.output, Some(only(&dispatch::constant(step).ok()?).ok()?));
            continue;
        }
        let mut operands = [0; 3];
        for (operand, &slot) in operands.iter_mut().zip(&step.inputs) {
            *operand = place(slot, None)?;
        }
        instructions.push((step.kernel.as_ref()?, operands, place(step.output, Some(0))?));
    }
    let results = body.terminator.inputs.iter().map(|&slot| place(slot, None)).collect::<Option<_>>()?;
    Some(Program { instructions, results })
}
