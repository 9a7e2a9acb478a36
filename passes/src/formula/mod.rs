//! Elementwise formulas, written with Rust's operators.
//!
//! A [`Formula`] records a graph without duplicates, and [`Formula::emit`] replays the part of it that the results
//! need. `expand` replays into StableHLO ops and `codegen::math` into scalar code, so they can share a function.

#[rustfmt::skip]
pub mod coefficients;
pub mod erf;
mod exact;
mod term;

use std::cell::RefCell;

use hlo_dialect::attributes::ComparisonDirection;
use hlo_runtime::ElementType;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use exact::sum_of_products;
pub use term::Term;

/// What a step does to its arguments. Each means what the StableHLO op of a like name means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// The formula's input at this position.
    Input(usize),
    /// The bits of a constant.
    Constant(u64),
    Add,
    Subtract,
    Multiply,
    Divide,
    /// `a * b + c`, rounded once where the target can.
    MultiplyAdd,
    Negate,
    Abs,
    Sqrt,
    Floor,
    RoundEven,
    And,
    Or,
    Xor,
    ShiftLeft,
    /// Arithmetic on signed types, and logical on unsigned ones.
    ShiftRight,
    Compare(ComparisonDirection),
    Select,
    Convert,
    Bitcast,
    /// A function that only StableHLO has as a single op.
    Call(Function),
}

/// The functions that formulas for StableHLO may build on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Atan2,
    Cbrt,
    Complex,
    Cos,
    Exp,
    Expm1,
    Imag,
    Log,
    Log1p,
    Pow,
    Real,
    Sin,
    Tan,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Step {
    operation: Operation,
    element: ElementType,
    arguments: SmallVec<[usize; 3]>,
}

/// The steps recorded so far, each after its arguments.
#[derive(Default)]
pub struct Formula {
    steps: RefCell<Vec<Step>>,
    positions: RefCell<FxHashMap<Step, usize>>,
}

/// A step as [`Formula::emit`] hands it over.
pub struct Emitted<'a, V> {
    pub operation: Operation,
    /// The type of the result.
    pub element: ElementType,
    pub arguments: &'a [V],
    /// The type of the first argument.
    pub source: ElementType,
}

/// Coefficients for `f32` and for `f64`, lowest term first.
pub struct Polynomial {
    pub single: &'static [f64],
    pub double: &'static [f64],
}

impl Formula {
    /// The input at `position`.
    pub fn input(&self, position: usize, element: ElementType) -> Term<'_> {
        self.record(Operation::Input(position), element, &[])
    }

    fn record(&self, operation: Operation, element: ElementType, arguments: &[Term]) -> Term<'_> {
        let step = Step { operation, element, arguments: arguments.iter().map(|term| term.position).collect() };
        let position = *self.positions.borrow_mut().entry(step).or_insert_with_key(|step| {
            let mut steps = self.steps.borrow_mut();
            steps.push(step.clone());
            steps.len() - 1
        });
        Term { formula: self, position, element }
    }

    /// Calls `build` on each step that `result` depends on, in order, and gives what it made of the last.
    pub fn emit<V: Copy, E>(&self, result: Term, mut build: impl FnMut(Emitted<V>) -> Result<V, E>) -> Result<V, E> {
        let steps = &self.steps.borrow()[..=result.position];
        let mut needed = vec![false; steps.len()];
        needed[result.position] = true;
        for (position, step) in steps.iter().enumerate().rev() {
            if needed[position] {
                step.arguments.iter().for_each(|&argument| needed[argument] = true);
            }
        }
        let mut values = FxHashMap::default();
        for (position, step) in steps.iter().enumerate().filter(|&(position, _)| needed[position]) {
            let arguments: SmallVec<[V; 3]> = step.arguments.iter().map(|argument| values[argument]).collect();
            let source = step.arguments.first().map_or(step.element, |&argument| steps[argument].element);
            let emitted = Emitted { operation: step.operation, element: step.element, arguments: &arguments, source };
            values.insert(position, build(emitted)?);
        }
        Ok(values[&result.position])
    }
}
