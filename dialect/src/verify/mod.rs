//! Result types, and the constraints that go beyond what `td/` declares.
//!
//! Each op has one function, which checks its operands, attributes and regions and says what they imply about its
//! results. The builder takes that as the result types, the verifier compares it with them, and shape refinement
//! merges it into them. Constraints have the names of the specification: `gather_c1` is (C1) of `gather`.

#[macro_use]
mod list;

mod collective;
mod contraction;
mod control_flow;
mod custom_call;
mod elementwise;
mod indexing;
mod inference;
mod linear_algebra;
mod operand;
mod quantized;
mod random;
mod reduction;
mod region;
mod shape;
mod tensor;
mod window;

use hlo_bridge::dialect::SymbolTables;
use hlo_bridge::{Attr, Op, Type};

pub(crate) use self::contraction::algorithm;
use self::list::{Result, listed};
pub use self::operand::constant_integers;
use self::region::Signature;
use self::tensor::compatible_elements;
pub use self::tensor::{compatible, least_specific, most_specific};
use crate::{Flavor, FromAttr, Kind, ReplicaGroupMeshAxes, ResultAccuracy, Traits, View, ensure};

/// The most specific result types that an op's operands, attributes and regions imply, or the constraint they break.
///
/// What they leave open, such as the shape of a `reshape` or the element type of a `convert`, is taken from the op's
/// own results. Operands that hold shapes count where they are constants.
pub(crate) fn infer<'c>(op: Op<'c>) -> Result<Vec<Type<'c>>> {
    let Some((kind, view)) = Kind::of(op).zip(View::of(op)) else { return Ok(op.result_types()) };
    let types = inference::results(op, kind, view)?;
    let is_tupled = tupled_results(op).is_some() && !matches!(kind, Kind::Infeed | Kind::Recv);
    Ok(if is_tupled { vec![Type::tuple(op.context(), &types)] } else { types })
}

pub(crate) fn verify(op: Op) -> Result {
    let Some((kind, view)) = Kind::of(op).zip(View::of(op)) else { return Ok(()) };
    let inferred = infer(op)?;
    if !op.results().map(|result| result.ty()).eq(inferred.iter().copied()) {
        check_results(kind, &inferred, &op.result_types())?;
    }
    if matches!(kind, Kind::BatchNormGrad | Kind::BatchNormTraining) && tupled_results(op).is_none() {
        let operand = op.operand(0).ty();
        ensure!(operand.shape().is_some(), kind.mnemonic(), "{operand} must have a rank, unless the result is a tuple");
    }
    if let Some(accuracy) = kind.has(Traits::SAME_TYPE).then(|| op.attr("result_accuracy")).flatten() {
        ResultAccuracy::from_attr(accuracy).as_ref().map_or(Ok(()), elementwise::accuracy)?;
    }
    if op.operands().chain(op.results()).any(|value| value.ty().element().is_quantized()) {
        quantized::check(op, view)?;
    }
    Ok(())
}

fn check_results<'c>(kind: Kind, inferred: &[Type<'c>], declared: &[Type<'c>]) -> Result {
    let constraint = |number: u8| match number {
        0 => kind.mnemonic().to_owned(),
        _ => format!("{}_c{number}", kind.mnemonic()),
    };
    let (shapes, elements) = result_constraints(kind);
    let complete = inferred.len() == declared.len();
    ensure!(complete, constraint(shapes), "the results must be {}, not {}", listed(inferred), listed(declared));
    let mismatch =
        inferred.iter().zip(declared).enumerate().find(|(_, (wanted, found))| !compatible(**wanted, **found));
    let Some((at, (wanted, found))) = mismatch else { return Ok(()) };
    let by_element = wanted.is_tensor() && !compatible_elements(wanted.element(), found.element());
    let name = if inferred.len() == 1 { "the result".into() } else { format!("result {at}") };
    Err(violation!(constraint(if by_element { elements } else { shapes }), "{name} must be {wanted}, not {found}"))
}

/// The numbers of the constraints on the shapes of an op's results and on their element types, or 0 if it has none.
fn result_constraints(kind: Kind) -> (u8, u8) {
    use Kind::*;
    match kind {
        Abs | Imag | Real | UniformDequantize | UniformQuantize => (1, 2),
        AllGather => (6, 6),
        AllReduce => (6, 7),
        AllToAll => (9, 9),
        BatchNormGrad => (3, 2),
        BatchNormInference | BatchNormTraining => (7, 2),
        BroadcastInDim | DynamicBroadcastInDim | Reshape | DynamicReshape => (1, 1),
        BitcastConvert | Cholesky | Constant | Convert | DynamicUpdateSlice | IsFinite | Reverse | Tuple => (1, 1),
        Case | Clamp | TriangularSolve => (4, 4),
        CollectiveBroadcast | If | While => (3, 3),
        CollectivePermute => (5, 5),
        Compare | GetTupleElement | Select | Sort => (2, 2),
        Complex => (2, 3),
        Concatenate => (6, 5),
        Convolution | DynamicConv => (25, 27),
        DotGeneral => (12, 13),
        DynamicGather => (13, 14),
        DynamicPad | Pad => (4, 1),
        DynamicSlice | Slice => (5, 1),
        Fft => (5, 2),
        Gather => (22, 23),
        Map => (1, 4),
        OptimizationBarrier | RngBitGenerator => (1, 1),
        Reduce => (7, 8),
        ReduceScatter => (8, 9),
        ReduceWindow => (15, 16),
        Rng | Transpose => (3, 1),
        Scatter => (24, 25),
        SelectAndScatter => (11, 12),
        _ if kind.has(Traits::SAME_TYPE) => (1, 1),
        _ => (0, 0),
    }
}

pub(crate) fn verify_symbols(op: Op, tables: &SymbolTables) -> Result {
    let lookup = |name: &str| tables.look_up(op, Attr::symbol(op.context(), name));
    let function = |constraint: &str, name: &str| {
        let found =
            lookup(name).and_then(|callee| Some((callee, callee.attr("function_type")?.as_type()?.as_function()?)));
        let (callee, (arguments, results)) =
            found.ok_or_else(|| violation!(constraint, "there is no function @{name}"))?;
        Result::Ok((callee, Signature { arguments, results }))
    };
    match View::of(op) {
        Some(View::Composite(view)) => {
            control_flow::decomposition(op, &function("composite_c2", view.decomposition())?.1)
        }
        Some(View::MhloAsyncStart(view)) => {
            let (callee, signature) = function("async_start", view.called_computation())?;
            collective::mhlo_async_start(view, callee, &signature)
        }
        _ => {
            let groups = op.attr("replica_groups").and_then(ReplicaGroupMeshAxes::from_attr);
            if let Some(mesh) = groups.and_then(|groups| groups.mesh.as_symbol()) {
                ensure!(lookup(mesh).is_some(), "replica_groups", "there is no mesh @{mesh}");
            }
            Ok(())
        }
    }
}

fn is_mhlo(op: Op) -> bool {
    Flavor::of(op) == Some(Flavor::Mhlo)
}

/// The members of the one tuple that MHLO of 2020 gives where today's ops have several results.
fn tupled_results(op: Op) -> Option<Vec<Type>> {
    let may_be = op.result_count() == 1 && Kind::of(op)?.has(Traits::TUPLED_RESULTS_2020) && is_mhlo(op);
    may_be.then(|| op.result(0).ty().as_tuple())?
}
