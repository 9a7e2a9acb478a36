//! Takes out of a function what is the same in every call: its large constants, its fixed arguments, and the work that
//! depends on those alone. What is left takes their values as its last arguments, the weights.

pub(crate) mod cost;
mod survey;

use hlo_bridge::{Attr, Block, InsertionPoint, Op, OwnedOp, Rewriter, Type, Value};
use hlo_dialect::upstream::{Function, Upstream};
use hlo_dialect::{Builder, Flavor};
use hlo_runtime::{Error, Result, Tensor};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use self::survey::{Role, Survey, inputs_of};
use crate::constant::to_tensor;

/// Runs the work that is taken out.
pub trait Setup {
    /// Whether a custom call of this target gives the same results each time, and can run now.
    fn serves(&self, target: &str) -> bool;

    /// Runs the only function of a module.
    fn run(&self, module: Op<'_>, arguments: &[Tensor]) -> Result<Vec<Tensor>>;
}

/// Gives each member of a tuple among the arguments an argument of its own, as engines pass them.
pub fn flatten_arguments(function: Function<'_>) {
    fn leaves<'c>(b: &Builder<'c>, body: Block<'c>, ty: Type<'c>) -> Value<'c> {
        let Some(members) = ty.as_tuple() else { return b.add_argument(body, ty) };
        b.tuple(&members.into_iter().map(|ty| leaves(b, body, ty)).collect_vec()).expect("any values make a tuple")
    }
    let Some(body) = function.body().filter(|body| body.arguments().any(|it| it.ty().as_tuple().is_some())) else {
        return;
    };
    let (b, count) = (Builder::new(&Rewriter::before(*function), Flavor::Stablehlo), body.argument_count());
    b.set_insertion_point(InsertionPoint::start(body));
    body.arguments().for_each(|argument| b.replace_uses(argument, leaves(&b, body, argument.ty())));
    drop_arguments(&b, function, body, 0..count);
}

fn drop_arguments<'c>(
    b: &Rewriter<'c>,
    function: Function<'c>,
    body: Block<'c>,
    unused: impl DoubleEndedIterator<Item = usize>,
) {
    unused.rev().for_each(|at| b.erase_argument(body, at));
    let arguments = body.arguments().map(Value::ty).collect_vec();
    function.set_type(b, Type::function(b.context(), &arguments, &function.signature().1));
    b.remove_attr(*function, "arg_attrs");
}

/// Where a weight comes from.
enum Weight {
    Known(Tensor),
    /// The setup's result at this position.
    Computed(usize),
}

/// Removes the arguments that `fixed` has a value for, and gives the weights. Without a `setup`, nothing is computed.
///
/// Calls must have been inlined, and arguments flattened.
pub fn hoist<'c>(function: Function<'c>, fixed: &[Option<&Tensor>], setup: Option<&dyn Setup>) -> Result<Vec<Tensor>> {
    let Some(body) = function.body() else { return Ok(vec![]) };
    let given = body.arguments().zip(fixed).filter_map(|(argument, tensor)| Some((argument, (*tensor)?.clone())));
    let given = given.collect_vec();
    let ops = Survey::of(body, given.iter().map(|it| it.0), setup);
    let mut known = given.clone();
    for &(op, _) in ops.iter().filter(|(_, role)| *role == Role::Stored) {
        let value = op.result(0).constant().map(to_tensor).expect("only constants are stored");
        known.push((op.result(0), value.map_err(|error| located(error, op))?));
    }
    if known.is_empty() && ops.iter().all(|(_, role)| *role == Role::Repeated) {
        return Ok(vec![]);
    }
    let (b, (module, setup_body, copies)) = (Rewriter::before(*function), copy(function, &known, &ops));

    // Last op first, so that a result which is still used is one that the function needs.
    let (tensors, mut weights, mut results) = (FxHashMap::from_iter(known.iter().cloned()), vec![], vec![]);
    let mut lift = |value: Value<'c>| {
        b.replace_uses(value, b.add_argument(body, value.ty()));
        weights.push(tensors.get(&value).cloned().map_or(Weight::Computed(results.len()), Weight::Known));
        results.extend((!tensors.contains_key(&value)).then(|| copies[&value]));
    };
    for &(op, role) in ops.iter().rev() {
        op.results().filter(|result| role != Role::Repeated && result.is_used()).for_each(&mut lift);
        if !op.results().any(Value::is_used) {
            b.erase(op);
        }
    }
    given.iter().map(|it| it.0).filter(|argument| argument.is_used()).for_each(lift);
    drop_arguments(&b, function, body, given.iter().map(|it| it.0.index()).collect_vec().into_iter());

    let computed = match setup.filter(|_| !results.is_empty()) {
        Some(setup) => {
            finish(setup_body, &results);
            setup.run(module.op(), &known.into_iter().map(|it| it.1).collect_vec())?
        }
        None => vec![],
    };
    let value = |weight| match weight {
        Weight::Known(tensor) => tensor,
        Weight::Computed(at) => computed[at].clone(),
    };
    Ok(weights.into_iter().map(value).collect())
}

fn located(error: Error, op: Op<'_>) -> Error {
    op.location().position().iter().map(ToString::to_string).fold(error, Error::at)
}

/// A module whose function takes the known values and holds a copy of the ops, and the copy of each value.
fn copy<'c>(
    like: Function<'c>,
    known: &[(Value<'c>, Tensor)],
    ops: &[(Op<'c>, Role)],
) -> (OwnedOp<'c>, Block<'c>, FxHashMap<Value<'c>, Value<'c>>) {
    let (context, module) = (like.context(), OwnedOp::module(like.location()));
    let b = Rewriter::before(*like);
    b.set_insertion_point(InsertionPoint::End(module.region(0).block()));
    let attributes = [("sym_name", Attr::string(context, "main")), (Function::TYPE, Attr::of_type(like.ty()))];
    let function = b.insert(b.draft(Upstream::Func.name(), &[], &[], &attributes, 1));
    let body = b.add_block(function.region(0), &known.iter().map(|it| it.0.ty()).collect_vec());
    b.set_insertion_point(InsertionPoint::End(body));
    let mut copies: FxHashMap<_, _> = known.iter().map(|it| it.0).zip(body.arguments()).collect();
    let is_needed = ops.iter().any(|(_, role)| *role == Role::Hoisted);
    for &(op, _) in ops.iter().filter(|(_, role)| is_needed && *role != Role::Stored) {
        let from = inputs_of(op);
        let copy = b.clone_op(op, &from, &from.iter().map(|value| copies[value]).collect_vec());
        copies.extend(op.results().zip(copy.results()));
    }
    (module, body, copies)
}

/// Ends the setup's function with a return of `results`.
fn finish<'c>(body: Block<'c>, results: &[Value<'c>]) {
    let function = body.parent().and_then(Function::of).expect("the block is a function's");
    let b = Rewriter::before(*function);
    b.set_insertion_point(InsertionPoint::End(body));
    let end = b.op(Upstream::Return.name(), results, &[], &[]);
    function.set_type(
        &b,
        Type::function(b.context(), &body.arguments().map(Value::ty).collect_vec(), &end.operand_types()),
    );
    let unused = body.ops().filter(|&op| op != end).collect_vec().into_iter().rev();
    unused.filter(|op| !op.results().any(Value::is_used)).for_each(|op| b.erase(op));
}
