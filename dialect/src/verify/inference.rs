//! Hands each op to the function of its family.

use hlo_bridge::{Op, Signedness, Type};

use super::list::Result;
use super::tensor::{Tensor, tensor};
use super::{collective, contraction, control_flow, custom_call, elementwise, indexing, is_mhlo};
use super::{linear_algebra, quantized, random, reduction, shape};
use crate::{DotDimensionNumbers, Flavor, FromAttr, Kind, Traits, View, types};

/// What the function of an op can give.
trait Results<'c> {
    fn types(self) -> Vec<Type<'c>>;
}

impl<'c> Results<'c> for Type<'c> {
    fn types(self) -> Vec<Type<'c>> {
        vec![self]
    }
}

impl<'c> Results<'c> for Tensor<'c> {
    fn types(self) -> Vec<Type<'c>> {
        vec![self.ty()]
    }
}

impl<'c> Results<'c> for Vec<Tensor<'c>> {
    fn types(self) -> Vec<Type<'c>> {
        self.iter().map(Tensor::ty).collect()
    }
}

pub(super) fn results<'c>(op: Op<'c>, kind: Kind, view: View<'c>) -> Result<Vec<Type<'c>>> {
    let context = op.context();
    let flavor = if is_mhlo(op) { Flavor::Mhlo } else { Flavor::Stablehlo };
    let operand = |at| tensor(op.operand(at));
    let declared = || op.results().next().map(|result| result.ty());
    // For ops that may have any element type as their result.
    let retyped = |shape: Tensor<'c>| shape.with_element(declared().map_or(shape.element, Type::element)).types();
    let as_declared = |()| op.result_types();
    let axes = || op.attr("broadcast_dimensions").and_then(Vec::<i64>::from_attr);
    let u32_type = || Type::integer(context, 32, Signedness::Unsigned);

    Ok(match view {
        View::Constant(v) => elementwise::constant(v.value().ty(), declared())?.types(),
        View::ChloConstant(v) => elementwise::constant(v.value().ty(), declared())?.types(),
        View::ChloConstantLike(v) => elementwise::constant_like(v)?.types(),
        View::Add(v) if op.operands().any(|value| value.ty().element().is_quantized()) => {
            let (lhs, rhs) = (tensor(v.lhs()), tensor(v.rhs()));
            let sum = lhs.same_shape("add_c1", &rhs)?;
            retyped(if rhs.element.is_quantized_per_axis() { sum.with_element(rhs.element) } else { sum })
        }
        View::Abs(_) | View::Real(_) | View::Imag(_) => elementwise::real_part(&operand(0)).types(),
        View::IsFinite(_) | View::ChloIsInf(_) | View::ChloIsNegInf(_) | View::ChloIsPosInf(_) => {
            elementwise::predicate(&operand(0)).types()
        }
        View::Convert(_) | View::UniformQuantize(_) => retyped(operand(0)),
        View::StochasticConvert(_) => retyped(elementwise::stochastic_convert(&operand(0), &operand(1))?),
        View::BitcastConvert(v) => elementwise::bitcast_convert(&operand(0), v.result().ty().element())?.types(),
        View::Complex(_) => elementwise::complex_of(&operand(0).same_type("complex_c1", &operand(1))?)?.types(),
        View::Compare(v) => elementwise::compare(v)?.types(),
        View::Select(v) => elementwise::select(v)?.types(),
        View::Clamp(v) => elementwise::clamp(v)?.types(),
        View::Map(v) => elementwise::map(v)?.types(),
        View::ChloBroadcastCompare(_) => {
            elementwise::predicate(&elementwise::broadcast_pair(&operand(0), &operand(1), axes())?).types()
        }
        View::ChloBroadcastComplex(_) => {
            elementwise::complex_of(&elementwise::broadcast_pair(&operand(0), &operand(1), axes())?)?.types()
        }
        View::ChloBroadcastSelect(_) => {
            let choices = elementwise::broadcast_pair(&operand(1), &operand(2), None)?;
            elementwise::broadcast(&choices, &operand(0), None)?.types()
        }
        _ if kind.has(Traits::BROADCASTING) => elementwise::broadcast_pair(&operand(0), &operand(1), axes())?.types(),
        _ if kind.has(Traits::SAME_TYPE) => elementwise::same_type(kind.mnemonic(), op)?.types(),

        View::Iota(v) => shape::iota(v)?.types(),
        View::DynamicIota(v) => shape::dynamic_iota(v)?.types(),
        View::Broadcast(v) => shape::broadcast(&operand(0), &v.broadcast_sizes())?.types(),
        View::BroadcastInDim(v) => shape::broadcast_in_dim(v)?.types(),
        View::DynamicBroadcastInDim(v) => shape::dynamic_broadcast_in_dim(v)?.types(),
        View::Reshape(v) => shape::reshape("reshape_c2", &operand(0), &tensor(v.result()))?.types(),
        View::DynamicReshape(v) => shape::dynamic_reshape(v)?.types(),
        View::Transpose(v) => shape::transpose(&operand(0), &v.permutation())?.types(),
        View::Reverse(v) => shape::reverse(operand(0), &v.dimensions())?.types(),
        View::Concatenate(v) => shape::concatenate(v)?.types(),
        View::Slice(v) => shape::slice(&operand(0), &v.start_indices(), &v.limit_indices(), &v.strides())?.types(),
        View::Pad(v) => shape::pad(v)?.types(),
        View::DynamicPad(v) => shape::dynamic_pad(v)?.types(),
        View::GetDimensionSize(v) => shape::get_dimension_size(v)?.types(),
        View::SetDimensionSize(v) => shape::set_dimension_size(v, flavor)?.types(),
        View::MinimumBroadcastShapes(v) => as_declared(shape::minimum_broadcast_shapes(v)?),

        View::DynamicSlice(v) => indexing::dynamic_slice(v)?.types(),
        View::DynamicUpdateSlice(v) => indexing::dynamic_update_slice(v)?.types(),
        View::RealDynamicSlice(v) => {
            shape::resized("real_dynamic_slice", &operand(0), [v.start_indices(), v.limit_indices(), v.strides()])?
                .types()
        }
        View::Gather(v) => {
            indexing::gather(&operand(0), &operand(1), &v.dimension_numbers(), Some(&v.slice_sizes()))?.types()
        }
        View::DynamicGather(v) => indexing::dynamic_gather(v)?.types(),
        View::Scatter(v) => indexing::scatter(v)?.types(),
        View::TorchIndexSelect(v) => indexing::torch_index_select(v)?.types(),

        // MHLO of 2020 could reduce tuples, whose meaning it left to the region.
        View::Reduce(_) if op.operands().any(|value| !value.ty().is_tensor()) => op.result_types(),
        View::Reduce(v) => reduction::reduce(v)?.types(),
        View::ReduceWindow(v) => reduction::reduce_window(v)?.types(),
        View::SelectAndScatter(v) => reduction::select_and_scatter(v)?.types(),
        View::Sort(v) => reduction::sort(v)?.types(),
        View::Topk(v) => reduction::top_k(&operand(0), v.k())?.types(),
        View::ChloTopK(v) => reduction::top_k(&operand(0), v.k())?.types(),
        View::BatchNormInference(v) => reduction::batch_norm_inference(v)?.types(),
        View::BatchNormTraining(v) => reduction::batch_norm_training(v)?.types(),
        View::BatchNormGrad(v) => reduction::batch_norm_grad(v)?.types(),
        View::Scan(v) => reduction::scan(v.inputs(), v.inits(), v.dimension(), v.scan_dim_size(), v.body())?.types(),
        View::ChloScan(v) => {
            reduction::scan(v.inputs(), v.inits(), v.dimension(), v.scan_dim_size(), v.body())?.types()
        }

        View::Dot(v) => retyped(contraction::dot(v)?),
        View::DotGeneral(v) => retyped(contraction::dot_general(v)?),
        View::Convolution(v) => retyped(contraction::convolution(v)?),
        View::DynamicConv(v) => retyped(contraction::dynamic_conv(v)?),
        View::Einsum(v) => retyped(contraction::einsum(&[0, 1].map(operand), v.einsum_config())?),
        View::UnaryEinsum(v) => retyped(contraction::einsum(&[operand(0)], v.einsum_config())?),
        View::RaggedDot(v) => {
            let n = v.ragged_dot_dimension_numbers();
            contraction::precisions("ragged_dot", v.precision_config())?;
            let operands = [0, 1, 2].map(operand);
            retyped(contraction::ragged_dot(
                operands,
                &n.dot_dimension_numbers,
                &n.lhs_ragged_dimensions,
                &n.rhs_group_dimensions,
            )?)
        }
        View::ChloRaggedDot(v) => {
            let n = v.ragged_dot_dimension_numbers();
            contraction::precisions("ragged_dot", v.precision_config())?;
            let dot = DotDimensionNumbers {
                lhs_batching_dimensions: n.lhs_batching_dimensions,
                rhs_batching_dimensions: n.rhs_batching_dimensions,
                lhs_contracting_dimensions: n.lhs_contracting_dimensions,
                rhs_contracting_dimensions: n.rhs_contracting_dimensions,
            };
            retyped(contraction::ragged_dot(
                [0, 1, 2].map(operand),
                &dot,
                &n.lhs_ragged_dimensions,
                &n.rhs_group_dimensions,
            )?)
        }

        View::Cholesky(_) => linear_algebra::cholesky(operand(0))?.types(),
        View::TriangularSolve(v) => linear_algebra::triangular_solve(v)?.types(),
        View::Fft(v) => linear_algebra::fft(v)?.types(),

        View::If(v) => control_flow::if_(v)?,
        View::Case(v) => control_flow::case(v)?,
        View::While(v) => control_flow::while_(v)?,
        View::Tuple(_) => Type::tuple(context, &op.operand_types()).types(),
        View::GetTupleElement(v) => control_flow::get_tuple_element(v)?.types(),
        View::OptimizationBarrier(_) => op.operand_types(),
        View::CreateToken(_) | View::AfterAll(_) | View::Outfeed(_) => types::token(context, flavor).types(),
        View::Composite(v) => as_declared(control_flow::composite(v)?),
        View::CustomCall(v) => as_declared(custom_call::check(v)?),
        View::Fusion(v) => control_flow::fusion(v)?,
        View::AddDependency(_) | View::MhloAsyncUpdate(_) => op.operand(0).ty().types(),

        View::Rng(v) => random::rng(v, declared().map(Tensor::from))?.types(),
        View::RngUniform(_) | View::RngNormal(_) => {
            random::samples([0, 1, 2].map(|at| op.operand(at)), declared().map(Tensor::from))?.types()
        }
        View::RngBitGenerator(v) => random::rng_bit_generator(v).types(),
        View::RngGetAndUpdateState(_) => Type::tensor(&[2], Type::integer(context, 64, Signedness::Unsigned)).types(),

        // MHLO of 2020 declared a signless result.
        View::ReplicaId(_)
            if flavor == Flavor::Mhlo && op.result_types() == [Type::tensor(&[], Type::int(context, 32))] =>
        {
            op.result(0).ty().types()
        }
        View::ReplicaId(_) | View::PartitionId(_) => Tensor::scalar(u32_type()).types(),
        View::AllGather(v) => collective::all_gather(v)?.types(),
        View::AllReduce(v) => collective::all_reduce(v)?.types(),
        View::AllToAll(v) => collective::all_to_all(v, flavor == Flavor::Stablehlo)?.types(),
        View::ReduceScatter(v) => collective::reduce_scatter(v)?.types(),
        View::CollectiveBroadcast(v) => collective::collective_broadcast(v)?.types(),
        View::CollectiveReduce(v) => collective::collective_reduce(v)?.types(),
        View::CollectivePermute(v) => collective::collective_permute(v)?.types(),
        View::CrossReplicaSum(v) => collective::cross_replica_sum(v)?.types(),
        View::Infeed(v) => as_declared(collective::infeed(v)?),
        View::Recv(v) => as_declared(collective::recv(v)?),
        View::Send(v) => collective::send(v).map(|()| types::token(context, flavor))?.types(),
        View::AsyncStart(v) => collective::async_start(v)?.types(),
        View::AsyncDone(v) => types::as_future(v.operand().ty()).unwrap_or_default(),
        View::MhloAsyncDone(v) => collective::mhlo_async_done(v)?,

        View::UniformDequantize(_) => operand(0).with_element(quantized::expressed(operand(0).element)).types(),
        View::Dequantize(v) => quantized::dequantize(v)?.types(),

        View::CheckExpectEq(_) | View::CheckExpectAlmostEq(_) | View::CheckExpectClose(_) => {
            as_declared(elementwise::expectation(op.operand(0).ty(), Some(op.operand(1).ty()))?)
        }
        View::CheckExpectEqConst(v) => as_declared(elementwise::expectation(v.lhs().ty(), v.value().ty())?),
        View::CheckExpectAlmostEqConst(v) => as_declared(elementwise::expectation(v.lhs().ty(), v.value().ty())?),
        _ => op.result_types(),
    })
}
