//! The configuration, layouts, aliases and buffers of a custom call.

use hlo_bridge::Type;
use itertools::Itertools;

use super::control_flow::member;
use super::list::{List, Result, listed};
use super::tensor::compatible;
use crate::{OutputOperandAlias, ensure, ops};

const TYPED_FFI: i64 = 4;

pub(super) fn check(op: ops::CustomCall) -> Result {
    let (operands, results, version) = (op.operand_types(), op.result_types(), op.api_version());
    ensure!((0..=TYPED_FFI).contains(&version), "custom_call", "api_version {version} must lie in [0, {TYPED_FFI}]");
    if let Some(config) = op.backend_config() {
        let (valid, wanted) = match version {
            TYPED_FFI => (config.is_dictionary(), "dictionary"),
            _ => (config.as_bytes().is_some(), "string"),
        };
        ensure!(valid, "custom_call", "with api_version {version}, backend_config must be a {wanted}, not {config}");
    }
    match (op.operand_layouts(), op.result_layouts()) {
        (None, None) => {}
        (Some(of_operands), Some(of_results)) => {
            layouts("operand_layouts", &of_operands, &operands)?;
            let members = if let [only] = results[..] { only.as_tuple() } else { None };
            layouts("result_layouts", &of_results, members.as_ref().unwrap_or(&results))?;
        }
        _ => return Err(violation!("custom_call", "operand_layouts and result_layouts must be given together")),
    }
    let aliased = op.output_operand_aliases();
    aliases(&aliased, &operands, &results)?;
    buffers(op.call_target_name(), &aliased, &operands, &results)
}

fn layouts(name: &str, layouts: &[Vec<i64>], types: &[Type]) -> Result {
    ensure!(
        layouts.len() == types.len(),
        "custom_call",
        "{name} {layouts:?} must have an entry for each of {}",
        listed(types)
    );
    for (layout, &ty) in layouts.iter().zip(types) {
        ensure!(ty.as_tuple().is_none(), "custom_call", "{name} cannot describe the tuple {ty}");
        let unshaped = if ty.is_tensor() { layout.len() } else { 0 };
        let rank = ty.shape().or(ty.memref_shape()).map_or(unshaped, <[i64]>::len);
        List("the layout", layout).is_permutation("custom_call", rank)?;
    }
    Ok(())
}

/// Several results are addressed as one tuple.
fn output<'c>(results: &[Type<'c>]) -> Option<Type<'c>> {
    match results {
        [] => None,
        [only] => Some(*only),
        [first, ..] => Some(Type::tuple(first.context(), results)),
    }
}

pub(super) fn aliases<'c>(aliases: &[OutputOperandAlias], operands: &[Type<'c>], results: &[Type<'c>]) -> Result {
    let part = |name: &str, whole: Option<Type<'c>>, path: &[i64]| {
        let part = whole.and_then(|whole| path.iter().try_fold(whole, |tuple, &index| member(tuple, index)));
        part.ok_or_else(|| violation!("output_operand_alias", "{name} {path:?} lead to no value"))
    };
    for OutputOperandAlias { output_tuple_indices, operand_index, operand_tuple_indices } in aliases {
        List("operand_index", &[*operand_index]).is_below("output_operand_alias", operands.len())?;
        let from = part("operand_tuple_indices", Some(operands[*operand_index as usize]), operand_tuple_indices)?;
        let to = part("output_tuple_indices", output(results), output_tuple_indices)?;
        ensure!(compatible(from, to), "output_operand_alias", "{from} and {to} cannot share a buffer");
    }
    Ok(())
}

/// The paths through tuples to each buffer in a type.
fn buffer_paths(ty: Type) -> Vec<Vec<i64>> {
    if ty.memref_shape().is_some() {
        return vec![vec![]];
    }
    let members = (0..).zip(ty.as_tuple().unwrap_or_default());
    members.flat_map(|(at, ty)| buffer_paths(ty).into_iter().map(move |path| [vec![at], path].concat())).collect()
}

/// Only `CreateBuffer` and `Pin` make a buffer, and `Unpin` ends one. Other calls hand on the buffers that they take.
fn buffers<'c>(target: &str, aliases: &[OutputOperandAlias], operands: &[Type<'c>], results: &[Type<'c>]) -> Result {
    let holds = |buffer: Type<'c>, tensor: Type<'c>| {
        buffer.memref_shape().is_some_and(|shape| compatible(Type::tensor(shape, buffer.element()), tensor))
    };
    let (valid, signature) = match (target, operands, results) {
        ("CreateBuffer", ..) => {
            (operands.is_empty() && matches!(results, [ty] if ty.memref_shape().is_some()), "() -> buffer")
        }
        ("Pin", ..) => (matches!((operands, results), (&[from], &[to]) if holds(to, from)), "(tensor) -> buffer"),
        ("Unpin", ..) => (matches!((operands, results), (&[from], &[to]) if holds(from, to)), "(buffer) -> tensor"),
        _ => {
            let paths = output(results).map(buffer_paths).unwrap_or_default();
            for path in &paths {
                let count = aliases.iter().filter(|alias| alias.output_tuple_indices == *path).count();
                ensure!(
                    count == 1,
                    "custom_call",
                    "the buffer at {path:?} of the results must have one alias, not {count}"
                );
            }
            let of_buffers = aliases.iter().filter(|alias| paths.contains(&alias.output_tuple_indices));
            let repeated =
                of_buffers.map(|alias| (alias.operand_index, &alias.operand_tuple_indices)).duplicates().next();
            return repeated.map_or(Ok(()), |(at, path)| {
                Err(violation!("custom_call", "the buffer at {path:?} of operand {at} must have at most one alias"))
            });
        }
    };
    ensure!(
        valid,
        "custom_call",
        "{target} must have the type {signature}, not {} -> {}",
        listed(operands),
        listed(results)
    );
    Ok(())
}
