//! Result shapes as IR, and the fusibility queries.

use hlo_bridge::{Context, Op, OwnedOp, Source};
use hlo_dialect::Builder;
use hlo_dialect::verify::constant_integers;
use hlo_passes::fuse::Fusibility;
use hlo_passes::shapes::{refine, refine_arguments, result_shapes};

const ARGUMENTS: &str = "%x: tensor<?x?x?xf32>, %w: tensor<?x?x?xf32>, %i: tensor<?x1xi32>, %s: tensor<f32>";
const SHAPES: [&[i64]; 4] = [&[2, 11, 3], &[4, 3, 5], &[7, 1], &[]];

/// Calls `test` with a module, and the last op before the end of its one function.
fn with_op(text: &str, test: impl for<'c> FnOnce(Op<'c>, Op<'c>)) {
    let owner = melior::Context::new();
    hlo_dialect::load(&owner);
    let source = Source::new("test", format!("func.func @main({ARGUMENTS}) {{ {text}\n return }}"));
    let module = OwnedOp::parse(Context::from(&owner), &source, true).unwrap();
    let function = module.children().next().unwrap();
    test(module.op(), function.region(0).block().last_op().unwrap().previous().unwrap());
}

/// The shape that the IR built for an op's result computes, once the arguments have `SHAPES`.
fn assert_shape(text: &str, expected: &[i64]) {
    with_op(text, |module, op| {
        let (function, end, b) = (op.parent().unwrap(), op.next().unwrap(), Builder::before(op));
        b.set_operands(end, &result_shapes(&b, op).unwrap());
        b.erase(op);
        let arguments = function.region(0).block().arguments().zip(SHAPES);
        let types: Vec<_> = arguments.map(|(argument, shape)| argument.ty().with_shape(shape)).collect();
        refine_arguments(function, &types).unwrap();
        refine(module).unwrap();
        assert_eq!(constant_integers(end.operand(0)).unwrap(), expected, "{text}");
    });
}

#[test]
fn result_shapes_compute_the_sizes() {
    assert_shape(
        "%0 = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0],
           window = {stride = [3], pad = [[2, -1]], lhs_dilate = [2], rhs_dilate = [2]}
           {feature_group_count = 1, batch_group_count = 1}
           : (tensor<?x?x?xf32>, tensor<?x?x?xf32>) -> tensor<?x?x?xf32>",
        &[5, 2, 6],
    );
    assert_shape(
        "%0 = stablehlo.reduce(%x init: %s) applies stablehlo.add across dimensions = [1]
           : (tensor<?x?x?xf32>, tensor<f32>) -> tensor<?x?xf32>",
        &[2, 3],
    );
    assert_shape(
        r#"%0 = "stablehlo.gather"(%x, %i) {slice_sizes = array<i64: 1, 4, 2>, dimension_numbers = #stablehlo.gather<
             offset_dims = [0, 2], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}
           : (tensor<?x?x?xf32>, tensor<?x1xi32>) -> tensor<?x?x?xf32>"#,
        &[4, 7, 2],
    );
    assert_shape(
        "%f = stablehlo.convert %i : (tensor<?x1xi32>) -> tensor<?x1xf32>
         %0 = chlo.broadcast_add %f, %s : (tensor<?x1xf32>, tensor<f32>) -> tensor<?x?xf32>",
        &[7, 1],
    );
}

#[test]
fn result_shapes_refuse_what_only_running_reveals() {
    with_op("%0 = stablehlo.custom_call @unique(%x) : (tensor<?x?x?xf32>) -> tensor<?xf32>", |_, op| {
        let error = result_shapes(&Builder::before(op), op).unwrap_err();
        assert_eq!(error.message, "the result shapes of stablehlo.custom_call do not follow from its operands");
    });
}

#[test]
fn scalar_limits_do_not_have_the_shape_of_a_clamp() {
    let text =
        "%0 = stablehlo.clamp %s, %x, %w : (tensor<f32>, tensor<?x?x?xf32>, tensor<?x?x?xf32>) -> tensor<?x?x?xf32>";
    with_op(text, |_, op| {
        let clamp = Fusibility::of(op).unwrap();
        assert_eq!([0, 1, 2].map(|at| clamp.operand_has_result_shape(at)), [false, true, true]);
        assert!(clamp.operands_have_same_shape(1, 2) && !clamp.operands_have_same_shape(0, 1));
        assert_eq!(clamp.workload(), op.result(0));
    });
}
