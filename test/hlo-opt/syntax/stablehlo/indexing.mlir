// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// Each op is written in generic form, and must print as it does in jaxlib 0.10.2.

// CHECK-LABEL: @dynamic_slice(
// CHECK-NEXT: %0 = stablehlo.dynamic_slice %arg0, %arg1, %arg1, sizes = [2, 2] : (tensor<4x6xf32>, tensor<i32>, tensor<i32>) -> tensor<2x2xf32>
func.func @dynamic_slice(%m: tensor<4x6xf32>, %n: tensor<i32>) {
  %0 = "stablehlo.dynamic_slice"(%m, %n, %n) {slice_sizes = array<i64: 2, 2>} : (tensor<4x6xf32>, tensor<i32>, tensor<i32>) -> tensor<2x2xf32>
  return
}

// CHECK-LABEL: @dynamic_update_slice(
// CHECK-NEXT: %0 = stablehlo.dynamic_update_slice %arg0, %arg1, %arg2 : (tensor<6xf32>, tensor<4xf32>, tensor<i32>) -> tensor<6xf32>
func.func @dynamic_update_slice(%v: tensor<6xf32>, %f: tensor<4xf32>, %n: tensor<i32>) {
  %0 = "stablehlo.dynamic_update_slice"(%v, %f, %n) : (tensor<6xf32>, tensor<4xf32>, tensor<i32>) -> tensor<6xf32>
  return
}

// CHECK-LABEL: @real_dynamic_slice(
// CHECK-NEXT: %0 = stablehlo.real_dynamic_slice %arg0, %arg1, %arg1, %arg1 : (tensor<4xf32>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<?xf32>
func.func @real_dynamic_slice(%f: tensor<4xf32>, %one: tensor<1xi64>) {
  %0 = "stablehlo.real_dynamic_slice"(%f, %one, %one, %one) : (tensor<4xf32>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<?xf32>
  return
}

// CHECK-LABEL: @gather(
// CHECK-NEXT: %0 = "stablehlo.gather"(%arg0, %arg1) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 6>}> : (tensor<4x6xf32>, tensor<3x1xi32>) -> tensor<3x6xf32>
func.func @gather(%m: tensor<4x6xf32>, %ix: tensor<3x1xi32>) {
  %0 = "stablehlo.gather"(%m, %ix) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 6>} : (tensor<4x6xf32>, tensor<3x1xi32>) -> tensor<3x6xf32>
  return
}

// CHECK-LABEL: @dynamic_gather(
// CHECK-NEXT: %0 = "stablehlo.dynamic_gather"(%arg0, %arg1, %arg2) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}> : (tensor<4x6xf32>, tensor<3x1xi32>, tensor<2xi64>) -> tensor<3x?xf32>
func.func @dynamic_gather(%m: tensor<4x6xf32>, %ix: tensor<3x1xi32>, %shape: tensor<2xi64>) {
  %0 = "stablehlo.dynamic_gather"(%m, %ix, %shape) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>} : (tensor<4x6xf32>, tensor<3x1xi32>, tensor<2xi64>) -> tensor<3x?xf32>
  return
}

// CHECK-LABEL: @scatter(
// CHECK-NEXT: %0 = "stablehlo.scatter"(%arg0, %arg1, %arg2) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>, unique_indices = true}> ({
// CHECK-NEXT: ^bb0(%arg3: tensor<f32>, %arg4: tensor<f32>):
// CHECK-NEXT: %1 = stablehlo.add %arg3, %arg4 : tensor<f32>
// CHECK-NEXT: stablehlo.return %1 : tensor<f32>
// CHECK-NEXT: }) : (tensor<4x6xf32>, tensor<3x1xi32>, tensor<3x6xf32>) -> tensor<4x6xf32>
func.func @scatter(%m: tensor<4x6xf32>, %ix: tensor<3x1xi32>, %rows: tensor<3x6xf32>) {
  %0 = "stablehlo.scatter"(%m, %ix, %rows) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %sum = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>, unique_indices = true} : (tensor<4x6xf32>, tensor<3x1xi32>, tensor<3x6xf32>) -> tensor<4x6xf32>
  return
}

// CHECK-LABEL: @torch_index_select(
// CHECK-NEXT: %0 = "stablehlo.torch_index_select"(%arg0, %arg1) <{batch_dims = 0 : i64, dim = 0 : i64}> : (tensor<4x6xf32>, tensor<2xi32>) -> tensor<2x6xf32>
func.func @torch_index_select(%m: tensor<4x6xf32>, %sizes: tensor<2xi32>) {
  %0 = "stablehlo.torch_index_select"(%m, %sizes) {dim = 0, batch_dims = 0} : (tensor<4x6xf32>, tensor<2xi32>) -> tensor<2x6xf32>
  return
}
