//! Checks, and the custom calls that exports use for what StableHLO cannot say. Other targets go to the host.

use hlo_dialect::attributes::RngAlgorithm;
use hlo_dialect::{Kind, View, ops};
use hlo_runtime::kernels::assertion_message;
use hlo_runtime::{Check, ConfigValue, CustomCall, Result, Tensor, TensorType, bail, ensure};
use itertools::Itertools;

use super::layout::{axis, sizes};
use super::region::ScalarFunction;
use super::scalar::{integers, only, only_integer, zeros};
use super::window::Window;
use super::{Frame, Site, elementwise, random, reduction, shape, sort};
use crate::constant::{custom_call, to_tensor};

/// The ops of the `check` dialect.
pub fn check(view: View, operands: &[Tensor]) -> Result<Vec<Tensor>> {
    let (check, constant) = match view {
        View::CheckExpectEqConst(op) => (Check::Equal, Some(op.value())),
        View::CheckExpectAlmostEq(op) => (Check::Absolute { tolerance: op.tolerance() }, None),
        View::CheckExpectAlmostEqConst(op) => (Check::Absolute { tolerance: op.tolerance() }, Some(op.value())),
        View::CheckExpectClose(op) => {
            (Check::Ulps { min: op.min_ulp_difference(), max: op.max_ulp_difference() }, None)
        }
        _ => (Check::Equal, None),
    };
    let expected = constant.map_or_else(|| Ok(operands[1].clone()), to_tensor)?;
    check.apply(operands[0].view(), expected.view())?;
    Ok(Vec::new())
}

/// `interpreter.print`, which leaves standard output to the results.
pub fn print(operand: &Tensor) -> Result<Vec<Tensor>> {
    eprintln!("{operand}");
    Ok(Vec::new())
}

pub fn evaluate(site: &mut Site, op: ops::CustomCall, operands: Vec<Tensor>) -> Result<Vec<Tensor>> {
    let (target, call) = (op.call_target_name(), custom_call(op.op())?);
    // These two spell the attributes of the op that they stand for.
    let attribute = |name| op.attr("mhlo.attributes").and_then(|all| all.get(name));
    match (target, &operands[..]) {
        (_, [actual, expected]) if let Some(check) = Check::of_custom_call(target) => {
            check.apply(actual.view(), expected.view())?;
            site.results.iter().map(|_| Tensor::scalar(true)).collect()
        }
        ("shape_assertion", [holds, values @ ..]) => {
            if only(holds)? == 0 {
                let template = op.attr("error_message").and_then(|text| text.as_str());
                bail!("{}", assertion_message(template, values.iter().map(|value| only_integer(value).ok())));
            }
            Ok(Vec::new())
        }
        ("Sharding" | "LayoutConstraint" | "annotate_device_placement", _) => Ok(operands),
        ("mhlo.erf", [x])
            if let Some(erf) =
                x.element().float_format().and_then(|format| elementwise::on_floats(Kind::Erf, format)) =>
        {
            Ok(vec![elementwise::apply(&erf, &operands, x.element())?])
        }
        ("mhlo.topk", [x]) if let Some(k) = attribute("k").and_then(|k| k.as_integer()) => {
            sort::top_k(x, k, attribute("largest").and_then(|largest| largest.as_bool()).unwrap_or(true))
        }
        ("stablehlo.dynamic_top_k", [x, k]) => sort::top_k(x, only_integer(k)?, true),
        ("ApproxTopK", _) if let Some(k) = call.integer("top_k") => approximate_top_k(site, op, &call, &operands, k),
        ("stablehlo.dynamic_approx_top_k", [rest @ .., k]) => {
            approximate_top_k(site, op, &call, rest, only_integer(k)?)
        }
        ("stablehlo.dynamic_rng_bit_generator", [state, shape]) if let [_, output] = site.results => {
            let algorithm = op.attr("rng_algorithm").and_then(hlo_dialect::attributes::FromAttr::from_attr);
            random::bit_generator(
                algorithm.unwrap_or(RngAlgorithm::Default),
                state,
                output.element,
                &sizes(&integers(shape)?)?,
            )
        }
        ("stablehlo.dynamic_reduce_window", [rest @ .., sizes, strides, base_dilations, dilations, padding]) => {
            ensure!(rest.len() % 2 == 0, "@{target} needs an initial value for each input");
            let window = Window {
                sizes: integers(sizes)?,
                strides: Some(integers(strides)?),
                base_dilations: Some(integers(base_dilations)?),
                dilations: Some(integers(dilations)?),
                padding: Some(integers(padding)?.as_chunks().0.to_vec()),
            };
            with_called(site, op, [rest.len(), rest.len() / 2], &|site, body, frame| {
                reduction::reduce_window(body, frame, rest, &site.step.operands, &window)
            })
        }
        _ => on_host(site, op, &call, operands),
    }
}

type UsesFunction<'a, 'c> = &'a dyn Fn(&Site<'_, 'c>, &mut ScalarFunction<'_, 'c>, &mut Frame) -> Result<Vec<Tensor>>;

/// Does some work with the one called computation, as a scalar function.
fn with_called<'c>(
    site: &Site<'_, 'c>,
    op: ops::CustomCall,
    arity: [usize; 2],
    work: UsesFunction<'_, 'c>,
) -> Result<Vec<Tensor>> {
    let [name] = op.called_computations()[..] else { bail!("@{} needs one called computation", op.call_target_name()) };
    let function = site.interpreter.function(site.step.op, name)?;
    let mut frame = function.frame();
    let mut scalar = ScalarFunction::new(site.interpreter, &function.body, &frame, arity)?;
    site.interpreter.nested(|| work(site, &mut scalar, &mut frame))
}

/// The exact answer is the best approximation. `operands` are the inputs, then initial values that it does not need.
fn approximate_top_k(
    site: &Site,
    op: ops::CustomCall,
    call: &CustomCall,
    operands: &[Tensor],
    k: i64,
) -> Result<Vec<Tensor>> {
    let (inputs, dimension) = (&operands[..operands.len() / 2], call.integer("reduction_dim").unwrap_or(-1));
    let sorted =
        with_called(site, op, [2 * inputs.len(), 1], &|_, order, frame| sort::sort(order, frame, inputs, dimension))?;
    let axis = axis(dimension, sorted[0].rank())?;
    // Without aggregation the result is longer than k, by as much as its type says.
    let declared = site.results.first().and_then(|ty| ty.shape?.get(axis).copied()).filter(|&size| size >= 0);
    let is_aggregated = call.config.get("aggregate_to_topk") != Some(&ConfigValue::Bool(false));
    let count = sizes(&[declared.filter(|_| !is_aggregated).unwrap_or(k)])?[0];
    sorted.iter().map(|sorted| shape::prefix(sorted, axis, count)).collect()
}

/// A dynamic result takes its shape from the operand that `indices_of_shape_operands` names, or from one that it aliases.
fn on_host(site: &Site, op: ops::CustomCall, call: &CustomCall, operands: Vec<Tensor>) -> Result<Vec<Tensor>> {
    let shape_operands =
        op.attr("indices_of_shape_operands").map(|list| integers(&to_tensor(list)?)).transpose()?.unwrap_or_default();
    let aliases = op.output_operand_aliases();
    let mut results = Vec::new();
    for (at, ty) in site.results.iter().enumerate() {
        let operand = |index: i64| operands.get(index as usize);
        let alias =
            aliases.iter().find(|alias| alias.output_tuple_indices.first().map_or(0, |&index| index as usize) == at);
        let shape = match (
            shape_operands.get(at).and_then(|&index| operand(index)),
            alias.and_then(|alias| operand(alias.operand_index)),
        ) {
            (Some(shape), _) => sizes(&integers(shape)?)?,
            (None, Some(aliased)) if ty.static_shape().is_none() => aliased.shape().to_vec(),
            _ => ty.required_shape()?,
        };
        ty.admit(&TensorType::new(ty.element, &shape[..]))?;
        results.push(zeros(ty.element, &shape)?);
    }
    ensure!(site.interpreter.budget.is_none(), "is not a constant");
    let inputs = (0..)
        .zip(&operands)
        .filter(|(at, _)| !shape_operands.contains(at))
        .map(|(_, input)| input.view())
        .collect_vec();
    let mut outputs: Vec<_> = results.iter_mut().map(Tensor::view_mut).try_collect()?;
    site.interpreter.host.custom_call(call, &inputs, &mut outputs)?;
    Ok(results)
}
