// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// Each op is spelled as in MHLO of 2020, and keeps that spelling wherever its syntax shows one.

// CHECK-LABEL: @gather(
// CHECK-NEXT: %0 = "mhlo.gather"(%arg0, %arg1) <{dimension_numbers = {collapsed_slice_dims = dense<0> : tensor<1xi64>, index_vector_dim = 1 : i64, offset_dims = dense<1> : tensor<1xi64>, start_index_map = dense<0> : tensor<1xi64>}, slice_sizes = dense<[1, 6]> : tensor<2xi64>}> : (tensor<4x6xf32>, tensor<3x1xi32>) -> tensor<3x6xf32>
func.func @gather(%m: tensor<4x6xf32>, %ix: tensor<3x1xi32>) {
  %0 = "mhlo.gather"(%m, %ix) {dimension_numbers = {offset_dims = dense<[1]> : tensor<1xi64>, collapsed_slice_dims = dense<[0]> : tensor<1xi64>, start_index_map = dense<[0]> : tensor<1xi64>, index_vector_dim = 1}, slice_sizes = dense<[1, 6]> : tensor<2xi64>} : (tensor<4x6xf32>, tensor<3x1xi32>) -> tensor<3x6xf32>
  return
}

// CHECK-LABEL: @scatter(
// CHECK-NEXT: %0 = "mhlo.scatter"(%arg0, %arg1, %arg2) <{scatter_dimension_numbers = {index_vector_dim = 1 : i64, inserted_window_dims = dense<0> : tensor<1xi64>, scatter_dims_to_operand_dims = dense<0> : tensor<1xi64>, update_window_dims = dense<1> : tensor<1xi64>}, unique_indices = true}> ({
// CHECK-NEXT: ^bb0(%arg3: tensor<f32>, %arg4: tensor<f32>):
// CHECK-NEXT: %1 = mhlo.add %arg3, %arg4 : tensor<f32>
// CHECK-NEXT: mhlo.return %1 : tensor<f32>
// CHECK-NEXT: }) : (tensor<4x6xf32>, tensor<3x1xi32>, tensor<3x6xf32>) -> tensor<4x6xf32>
func.func @scatter(%m: tensor<4x6xf32>, %ix: tensor<3x1xi32>, %rows: tensor<3x6xf32>) {
  %0 = "mhlo.scatter"(%m, %ix, %rows) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %sum = mhlo.add %x, %y : tensor<f32>
    mhlo.return %sum : tensor<f32>
  }) {scatter_dimension_numbers = {update_window_dims = dense<[1]> : tensor<1xi64>, inserted_window_dims = dense<[0]> : tensor<1xi64>, scatter_dims_to_operand_dims = dense<[0]> : tensor<1xi64>, index_vector_dim = 1}, unique_indices = true} : (tensor<4x6xf32>, tensor<3x1xi32>, tensor<3x6xf32>) -> tensor<4x6xf32>
  return
}

// CHECK-LABEL: @torch_index_select(
// CHECK-NEXT: %0 = "mhlo.torch_index_select"(%arg0, %arg1) <{batch_dims = 0 : i64, dim = 0 : i64}> : (tensor<4x6xf32>, tensor<2xi32>) -> tensor<2x6xf32>
func.func @torch_index_select(%m: tensor<4x6xf32>, %sizes: tensor<2xi32>) {
  %0 = "mhlo.torch_index_select"(%m, %sizes) {dim = 0, batch_dims = 0} : (tensor<4x6xf32>, tensor<2xi32>) -> tensor<2x6xf32>
  return
}

// CHECK-LABEL: @dynamic_slice(
// CHECK-NEXT: %0 = "mhlo.dynamic-slice"(%arg0, %arg1, %arg1) <{slice_sizes = dense<2> : tensor<2xi64>}> : (tensor<4x6xf32>, tensor<i32>, tensor<i32>) -> tensor<2x2xf32>
func.func @dynamic_slice(%m: tensor<4x6xf32>, %n: tensor<i32>) {
  %0 = "mhlo.dynamic-slice"(%m, %n, %n) {slice_sizes = dense<[2, 2]> : tensor<2xi64>} : (tensor<4x6xf32>, tensor<i32>, tensor<i32>) -> tensor<2x2xf32>
  return
}

// CHECK-LABEL: @dynamic_update_slice(
// CHECK-NEXT: %0 = "mhlo.dynamic-update-slice"(%arg0, %arg1, %arg2) : (tensor<6xf32>, tensor<4xf32>, tensor<i32>) -> tensor<6xf32>
func.func @dynamic_update_slice(%v: tensor<6xf32>, %f: tensor<4xf32>, %n: tensor<i32>) {
  %0 = "mhlo.dynamic-update-slice"(%v, %f, %n) : (tensor<6xf32>, tensor<4xf32>, tensor<i32>) -> tensor<6xf32>
  return
}
