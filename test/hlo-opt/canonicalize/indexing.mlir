// RUN: hlo-opt %s --canonicalize -o %t && FileCheck %s < %t
// RUN: hlo-opt %t --canonicalize | diff - %t

// CHECK-LABEL: @index_splat(
// CHECK-NEXT: stablehlo.constant dense<7.000000e+00> : tensor<2xf32>
func.func @index_splat(%i: tensor<i32>) -> tensor<2xf32> {
  %c = stablehlo.constant dense<7.0> : tensor<8xf32>
  %0 = stablehlo.dynamic_slice %c, %i, sizes = [2] : (tensor<8xf32>, tensor<i32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @known_start(
// CHECK-NEXT: stablehlo.slice %arg0 [0:2, 0:3]
// CHECK-NEXT: stablehlo.slice %arg0 [6:8, 0:3]
func.func @known_start(%x: tensor<8x3xf32>, %i: tensor<i8>, %u: tensor<ui8>) -> (tensor<2x3xf32>, tensor<2x3xf32>) {
  %negative = stablehlo.constant dense<-1> : tensor<i8>
  %large = stablehlo.constant dense<255> : tensor<ui8>
  %0 = stablehlo.dynamic_slice %x, %negative, %i, sizes = [2, 3] : (tensor<8x3xf32>, tensor<i8>, tensor<i8>) -> tensor<2x3xf32>
  %1 = stablehlo.dynamic_slice %x, %large, %u, sizes = [2, 3] : (tensor<8x3xf32>, tensor<ui8>, tensor<ui8>) -> tensor<2x3xf32>
  return %0, %1 : tensor<2x3xf32>, tensor<2x3xf32>
}

// CHECK-LABEL: @read_update_and_write_back(
// CHECK-NEXT: return %arg1, %arg0
func.func @read_update_and_write_back(%x: tensor<8xf32>, %u: tensor<2xf32>, %i: tensor<i32>) -> (tensor<2xf32>, tensor<8xf32>) {
  %0 = stablehlo.dynamic_update_slice %x, %u, %i : (tensor<8xf32>, tensor<2xf32>, tensor<i32>) -> tensor<8xf32>
  %1 = stablehlo.dynamic_slice %0, %i, sizes = [2] : (tensor<8xf32>, tensor<i32>) -> tensor<2xf32>
  %2 = stablehlo.dynamic_slice %x, %i, sizes = [2] : (tensor<8xf32>, tensor<i32>) -> tensor<2xf32>
  %3 = stablehlo.dynamic_update_slice %x, %2, %i : (tensor<8xf32>, tensor<2xf32>, tensor<i32>) -> tensor<8xf32>
  return %1, %3 : tensor<2xf32>, tensor<8xf32>
}

// CHECK-LABEL: @empty_and_full_updates(
// CHECK-NEXT: return %arg1
func.func @empty_and_full_updates(%x: tensor<8xf32>, %y: tensor<8xf32>, %empty: tensor<0xf32>, %i: tensor<i32>) -> tensor<8xf32> {
  %0 = stablehlo.dynamic_update_slice %x, %y, %i : (tensor<8xf32>, tensor<8xf32>, tensor<i32>) -> tensor<8xf32>
  %1 = stablehlo.dynamic_update_slice %0, %empty, %i : (tensor<8xf32>, tensor<0xf32>, tensor<i32>) -> tensor<8xf32>
  return %1 : tensor<8xf32>
}

// CHECK-LABEL: @gather_one_slice(
// CHECK-NEXT: stablehlo.slice %arg0 [1:3, 5:8]
func.func @gather_one_slice(%x: tensor<6x8xf32>) -> tensor<2x3xf32> {
  %i = stablehlo.constant dense<[7, 1]> : tensor<2xi32>
  %0 = "stablehlo.gather"(%x, %i) {
    dimension_numbers = #stablehlo.gather<offset_dims = [0, 1], start_index_map = [1, 0]>, slice_sizes = array<i64: 2, 3>
  } : (tensor<6x8xf32>, tensor<2xi32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: @scatter_nothing(
// CHECK-NEXT: return %arg0
func.func @scatter_nothing(%x: tensor<4xf32>, %i: tensor<0x1xi32>, %u: tensor<0xf32>) -> tensor<4xf32> {
  %0 = "stablehlo.scatter"(%x, %i, %u) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) {
    scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>
  } : (tensor<4xf32>, tensor<0x1xi32>, tensor<0xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @scatter_everything(
// CHECK-NEXT: return %arg1
func.func @scatter_everything(%x: tensor<4xf32>, %u: tensor<4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0> : tensor<1xi32>
  %0 = "stablehlo.scatter"(%x, %zero, %u) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) {
    scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], scatter_dims_to_operand_dims = [0]>
  } : (tensor<4xf32>, tensor<1xi32>, tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
