// RUN: hlo-opt --stablehlo-legalize-to-linalg %s | mlir-opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @dynamic_slice(
// CHECK: arith.minui
// CHECK: %[[AT:.*]] = arith.minsi %{{.*}}, %c6
// CHECK: extract_slice %arg0[%[[AT]]] [3] [1]
func.func @dynamic_slice(%x: tensor<9xf32>, %i: tensor<ui64>) -> tensor<3xf32> {
  %r = stablehlo.dynamic_slice %x, %i, sizes = [3] : (tensor<9xf32>, tensor<ui64>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}

// CHECK-LABEL: @dynamic_update_slice(
// CHECK: %[[AT:.*]] = arith.minsi %{{.*}}, %c6
// CHECK: insert_slice %arg1 into %arg0[%[[AT]]] [3] [1]
func.func @dynamic_update_slice(%x: tensor<9xf32>, %y: tensor<3xf32>, %i: tensor<i32>) -> tensor<9xf32> {
  %r = stablehlo.dynamic_update_slice %x, %y, %i : (tensor<9xf32>, tensor<3xf32>, tensor<i32>) -> tensor<9xf32>
  return %r : tensor<9xf32>
}

// CHECK-LABEL: @real_dynamic_slice(
// CHECK: cf.assert
// CHECK: tensor.extract_slice
func.func @real_dynamic_slice(%x: tensor<9xf32>, %i: tensor<1xi32>, %j: tensor<1xi32>) -> tensor<?xf32> {
  %r = stablehlo.real_dynamic_slice %x, %i, %j, %j : (tensor<9xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: @gather(
// CHECK: (d0, d1) -> (d0, 0)
// CHECK: %[[ROW:.*]] = arith.minsi %{{.*}}, %c8
// CHECK: tensor.extract %arg0[%[[ROW]],
func.func @gather(%x: tensor<9x4xf32>, %i: tensor<5x1xi32>) -> tensor<5x4xf32> {
  %r = "stablehlo.gather"(%x, %i) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0],
      start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 4>}>
      : (tensor<9x4xf32>, tensor<5x1xi32>) -> tensor<5x4xf32>
  return %r : tensor<5x4xf32>
}

// CHECK-LABEL: @dynamic_gather(
// CHECK: must not be larger than its operand
// CHECK: scf.if
// CHECK: tensor.extract %arg0
func.func @dynamic_gather(%x: tensor<?x4xf32>, %i: tensor<5x1xi32>, %n: tensor<2xi32>) -> tensor<5x?xf32> {
  %r = "stablehlo.dynamic_gather"(%x, %i, %n) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0],
      start_index_map = [0], index_vector_dim = 1>}>
      : (tensor<?x4xf32>, tensor<5x1xi32>, tensor<2xi32>) -> tensor<5x?xf32>
  return %r : tensor<5x?xf32>
}

// CHECK-LABEL: @scatter_rows(
// CHECK: scf.for
// CHECK: arith.cmpi ult, %{{.*}}, %c9
// CHECK: scf.if
// CHECK: arith.addf
// CHECK: insert_slice {{.*}}, 0] [1, 4] [1, 1]
func.func @scatter_rows(%x: tensor<9x4xf32>, %i: tensor<5x1xi32>, %y: tensor<5x4xf32>) -> tensor<9x4xf32> {
  %r = "stablehlo.scatter"(%x, %i, %y) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1],
      inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %s = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %s : tensor<f32>
  }) : (tensor<9x4xf32>, tensor<5x1xi32>, tensor<5x4xf32>) -> tensor<9x4xf32>
  return %r : tensor<9x4xf32>
}
