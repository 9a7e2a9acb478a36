//! Constant folding: the evaluator, run on constant operands within a [`Budget`].

mod chain;

use hlo_bridge::dialect::Folded;
use hlo_bridge::pass::{Options, Pass, apply_greedily};
use hlo_bridge::{Attr, Op, Reported, Rewriter, Type, Value};
use hlo_dialect::{Kind, Traits, View};
use hlo_runtime::Tensor;

pub(crate) use self::chain::fold_chain;
use crate::constant::{element_type, splat_value, tensor_type, to_attr, to_tensor};
use crate::evaluate::{constant_op, on_elements};

/// The passes of this module.
pub static PASSES: &[Pass] = &[Pass {
    name: "stablehlo-aggressive-folder",
    summary: "Replace ops whose operands are constants by their results",
    dialects: &["stablehlo"],
    options: &["fold-op-element-limit", "fold-op-step-limit", "optimize-float", "assume-no-undeclared-side-effects"],
    run: aggressive_folder,
}];

/// The attribute, on a module or a function, that sets the budget for the ops inside it.
const BUDGET_ATTRIBUTE: &str = "hlo.fold_budget";

/// How much the folding of one op may cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// The most elements that a result may have, unless it is a splat or an operand stores as many.
    pub elements: u64,
    /// The most steps of evaluation. A step is about one element read, computed or written.
    pub steps: u64,
    /// Whether to fold ops whose results are floats.
    pub floats: bool,
}

impl Budget {
    /// The budget where nothing sets another.
    pub const DEFAULT: Self = Self { elements: 1 << 16, steps: 1 << 24, floats: true };
    /// For code that is about to be compiled, which computes anything larger faster than the evaluator does.
    pub const COMPILE: Self = Self { elements: 1 << 8, steps: 1 << 13, ..Self::DEFAULT };

    /// The budget that the nearest op around `op` sets.
    fn at(op: Op<'_>) -> Self {
        let Some(attr) = std::iter::successors(Some(op), |op| op.parent()).find_map(|op| op.attr(BUDGET_ATTRIBUTE))
        else {
            return Self::DEFAULT;
        };
        let number =
            |name, default| attr.get(name).and_then(Attr::as_integer).map_or(default, |value| value.max(0) as u64);
        Self {
            elements: number("elements", Self::DEFAULT.elements),
            steps: number("steps", Self::DEFAULT.steps),
            floats: number("floats", 1) != 0,
        }
    }

    /// The budget at `op`, as changed by the options that upstream's folding passes take.
    pub(crate) fn from_options(op: Op<'_>, options: &Options) -> Result<Self, Reported> {
        let number = |name, default| match options.get(name) {
            Some(text) => {
                text.parse().map_err(|_| op.location().error(format!("{name} must be a count, not '{text}'")))
            }
            None => Ok(default),
        };
        let base = Self::at(op);
        Ok(Self {
            elements: number("fold-op-element-limit", base.elements)?,
            steps: number("fold-op-step-limit", base.steps)?,
            floats: options.get("optimize-float").map_or(base.floats, |text| !matches!(text, "false" | "0")),
        })
    }
}

/// Does some work with this budget for the ops inside `op`. The budget is kept in the IR meanwhile, so it holds on
/// every thread of a pass manager and for no other module.
pub fn with_budget<T>(op: Op<'_>, budget: Budget, work: impl FnOnce() -> T) -> T {
    let (context, previous) = (op.context(), op.attr(BUDGET_ATTRIBUTE));
    let number = |value: u64| Attr::i64(context, value.try_into().unwrap_or(i64::MAX));
    let entries = [
        ("elements", number(budget.elements)),
        ("steps", number(budget.steps)),
        ("floats", Attr::bool(context, budget.floats)),
    ];
    let rewriter = Rewriter::new(context);
    rewriter.set_attr(op, BUDGET_ATTRIBUTE, Attr::dictionary(context, &entries));
    let result = work();
    match previous {
        Some(previous) => rewriter.set_attr(op, BUDGET_ATTRIBUTE, previous),
        None => rewriter.remove_attr(op, BUDGET_ATTRIBUTE),
    }
    result
}

fn aggressive_folder(op: Op<'_>, options: &Options) -> Result<(), Reported> {
    // Ops are visited top down and their users again, so only a region that captures a new constant needs another round.
    const ROUNDS: u32 = 10;
    with_budget(op, Budget::from_options(op, options)?, || apply_greedily(op, true, ROUNDS, fold_chain));
    Ok(())
}

/// The fold hook of every op: its results, if `constants` determine them.
pub fn fold<'c>(op: Op<'c>, constants: &[Option<Attr<'c>>]) -> Option<Vec<Folded<'c>>> {
    if constants.contains(&None) && Kind::of(op) != Some(Kind::GetDimensionSize) {
        return None;
    }
    let budget = Budget::at(op);
    if let Some(splat) = elementwise_splat(op, constants).filter(|_| budget.floats) {
        return Some(vec![Folded::Constant(splat)]);
    }
    Some(evaluate(op, constants, budget)?.into_iter().map(Folded::Constant).collect())
}

/// The result of an elementwise op on splats, which is what most folds are.
fn elementwise_splat<'c>(op: Op<'c>, constants: &[Option<Attr<'c>>]) -> Option<Attr<'c>> {
    let ty = Kind::of(op)?.has(Traits::ELEMENTWISE).then(|| op.result(0).ty())?;
    let are_splats = constants.iter().all(|constant| constant.is_some_and(Attr::is_splat));
    (are_splats && element_count(ty)? > 0).then_some(())?;
    Attr::dense(ty, &on_elements(op, constants.iter().flatten().filter_map(|splat| splat.raw_bytes()))?)
}

/// The results of `op` as attributes, given those of its operands that are constants. Nothing if the op is not pure,
/// if a result is not a static tensor, if the budget does not reach, or if running the op would be an error.
pub fn evaluate<'c>(op: Op<'c>, constants: &[Option<Attr<'c>>], budget: Budget) -> Option<Vec<Attr<'c>>> {
    let (kind, types) = (Kind::of(op)?, op.result_types());
    (!types.is_empty() && types.iter().all(|ty| ty.static_shape().is_some())).then_some(())?;
    if let Some(View::GetDimensionSize(op)) = View::of(op) {
        let size = *op.operand().ty().shape()?.get(op.dimension() as usize)?;
        let size = i32::try_from(size).ok()?;
        return Some(vec![Attr::splat(types[0], Attr::integer(types[0].element(), size.into()))?]);
    }
    let constants: Vec<Attr> = constants.iter().copied().collect::<Option<_>>()?;
    may_fold(op, budget).then_some(())?;
    if let Some(value) = splat_result(op, kind, &constants, budget) {
        return Some(vec![to_attr(value.view(), types[0])]);
    }
    (!chain::starts_at(op)).then_some(())?;
    let results = run(op, &constants.iter().copied().map(Operand::Constant).collect::<Vec<_>>(), budget)?;
    let attr = |(result, ty): (&Tensor, Type<'c>)| {
        (Ok(result.ty()) == tensor_type(ty).as_ref()).then(|| to_attr(result.view(), ty))
    };
    (results.len() == types.len()).then(|| results.iter().zip(types).map(attr).collect())?
}

fn may_fold(op: Op<'_>, budget: Budget) -> bool {
    let is_wanted = budget.floats || op.result_types().into_iter().all(is_integral);
    // A loop comes up again after each change inside it, so the usual obstacle is looked for before all its ops are.
    let is_open = |value: Value<'_>| value.constant().is_none() && crate::canonicalize::is_outside(value, op);
    let captures = Kind::of(op) == Some(Kind::While) && op.children().any(|inner| inner.operands().any(is_open));
    is_wanted
        && !captures
        && Kind::of(op) != Some(Kind::OptimizationBarrier)
        && op.is_pure()
        && !crate::convert::awaits_xla(op)
}

/// A known operand.
enum Operand<'c> {
    Constant(Attr<'c>),
    Computed(Tensor),
}

/// The results of `op`, if the budget reaches.
fn run<'c>(op: Op<'c>, operands: &[Operand<'c>], budget: Budget) -> Option<Vec<Tensor>> {
    let largest = op.results().map(|result| element_count(result.ty())).max()??;
    let counts: Vec<u64> = op.operands().map(|operand| element_count(operand.ty())).collect::<Option<_>>()?;
    let is_stored = |operand: &Operand| !matches!(operand, Operand::Constant(attr) if attr.is_splat());
    let stored = operands.iter().zip(&counts).filter(|it| is_stored(it.0)).map(|it| *it.1);
    (largest <= stored.fold(budget.elements, u64::max)).then_some(())?;
    let steps = counts.iter().chain([&largest]).try_fold(budget.steps, |left, &count| left.checked_sub(count))?;
    let tensor = |(operand, value): (&Operand, Value)| match operand {
        Operand::Constant(attr) => as_stored(to_tensor(*attr).ok()?, value.ty()),
        Operand::Computed(tensor) => Some(tensor.clone()),
    };
    constant_op(op, operands.iter().zip(op.operands()).map(tensor).collect::<Option<_>>()?, steps).ok()
}

pub(crate) fn element_count(ty: Type<'_>) -> Option<u64> {
    Some(ty.static_shape()?.iter().fold(1, |count, &size| count.saturating_mul(size as u64)))
}

fn is_integral(ty: Type<'_>) -> bool {
    ty.element().as_integer().is_some() || ty.element().is_index()
}

/// The constant of an unsigned quantized type may be written with signless integers.
fn as_stored(tensor: Tensor, ty: Type<'_>) -> Option<Tensor> {
    let stored = hlo_runtime::TensorType::new(element_type(ty)?, tensor.shape());
    tensor.reinterpret(stored).ok()
}

/// The one value of all the result's elements, if that follows from splat operands without expanding them.
fn splat_result(op: Op<'_>, kind: Kind, constants: &[Attr<'_>], budget: Budget) -> Option<Tensor> {
    use Kind::*;
    let result = (op.result_count() == 1).then(|| op.result(0).ty())?;
    let splat = |at: usize| as_stored(splat_value(constants[at])?, op.operand(at).ty());
    if kind.has(Traits::ELEMENTWISE) || kind.has(Traits::BROADCASTING) {
        // A per-axis type has no scalar form, so its evaluation fails.
        let scalars = (0..constants.len()).map(splat).collect::<Option<_>>()?;
        return constant_op(op, scalars, budget.steps)
            .ok()?
            .pop()
            .filter(|value| Some(value.element()) == element_type(result));
    }
    let sources = match kind {
        Broadcast | BroadcastInDim | Reshape | Transpose | Reverse | Slice | DynamicSlice | Gather => 1,
        DynamicBroadcastInDim | DynamicReshape if states_shape(constants[1], result) => 1,
        Pad | DynamicUpdateSlice => 2,
        Concatenate => constants.len(),
        _ => return None,
    };
    let first = splat(0).filter(|value| Some(value.element()) == element_type(result))?;
    (1..sources).all(|at| splat(at).as_ref() == Some(&first)).then_some(first)
}

/// Whether a constant shape operand agrees with the result's type.
fn states_shape(shape: Attr<'_>, result: Type<'_>) -> bool {
    let sizes = result.shape().unwrap_or_default().iter().map(|&size| size as u64);
    to_tensor(shape).is_ok_and(|shape| shape.view().bit_patterns().eq(sizes))
}
