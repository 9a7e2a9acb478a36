// RUN: hlo-opt %s --canonicalize -o %t && FileCheck %s < %t
// RUN: hlo-opt %t --canonicalize | diff - %t

// CHECK-LABEL: @empty_results(
// CHECK-NEXT: stablehlo.constant dense<>
// CHECK-NEXT: stablehlo.custom_call @log
func.func @empty_results(%x: tensor<0xf32>) -> (tensor<0xf32>, tensor<0xf32>) {
  %0 = stablehlo.sine %x : tensor<0xf32>
  %1 = stablehlo.custom_call @log(%x) {has_side_effect = true} : (tensor<0xf32>) -> tensor<0xf32>
  return %0, %1 : tensor<0xf32>, tensor<0xf32>
}

// CHECK-LABEL: @unit_iota(
// CHECK-NEXT: stablehlo.constant dense<0.0
func.func @unit_iota() -> tensor<1x1000000xf32> {
  %0 = stablehlo.iota dim = 0 : tensor<1x1000000xf32>
  return %0 : tensor<1x1000000xf32>
}

// CHECK-LABEL: @dimension_sizes(
// CHECK-NEXT: stablehlo.get_dimension_size %arg0, dim = 1
// CHECK-NEXT: return %0, %arg0
func.func @dimension_sizes(%x: tensor<3x?xf32>) -> (tensor<i32>, tensor<3x?xf32>) {
  %0 = stablehlo.get_dimension_size %x, dim = 0 : (tensor<3x?xf32>) -> tensor<i32>
  %1 = stablehlo.get_dimension_size %x, dim = 1 : (tensor<3x?xf32>) -> tensor<i32>
  %2 = stablehlo.set_dimension_size %x, %0, dim = 0 : (tensor<3x?xf32>, tensor<i32>) -> tensor<3x?xf32>
  return %1, %2 : tensor<i32>, tensor<3x?xf32>
}

// CHECK-LABEL: @merge_slices(
// CHECK-NEXT: stablehlo.slice %arg0 [5:12:6]
// CHECK-NEXT: return
func.func @merge_slices(%x: tensor<20xf32>) -> tensor<2xf32> {
  %0 = stablehlo.slice %x [0:20] : (tensor<20xf32>) -> tensor<20xf32>
  %1 = stablehlo.slice %0 [1:20:2] : (tensor<20xf32>) -> tensor<10xf32>
  %2 = stablehlo.slice %1 [2:7:3] : (tensor<10xf32>) -> tensor<2xf32>
  return %2 : tensor<2xf32>
}

// CHECK-LABEL: @slice_concatenation(
// CHECK-NEXT: stablehlo.concatenate %arg1, %arg2, dim = 0
// CHECK-NEXT: stablehlo.slice %0 [2:4]
// CHECK-NEXT: return %arg1, %1
func.func @slice_concatenation(%x: tensor<2xf32>, %y: tensor<3xf32>, %z: tensor<4xf32>) -> (tensor<3xf32>, tensor<2xf32>) {
  %0 = stablehlo.concatenate %x, %y, %z, dim = 0 : (tensor<2xf32>, tensor<3xf32>, tensor<4xf32>) -> tensor<9xf32>
  %1 = stablehlo.slice %0 [2:5] : (tensor<9xf32>) -> tensor<3xf32>
  %2 = stablehlo.slice %0 [4:6] : (tensor<9xf32>) -> tensor<2xf32>
  return %1, %2 : tensor<3xf32>, tensor<2xf32>
}

// CHECK-LABEL: @slice_pad(
// CHECK-NEXT: stablehlo.pad
// CHECK-NEXT: stablehlo.slice %arg0 [1:3]
// CHECK-NEXT: stablehlo.broadcast_in_dim %arg1
// CHECK-NEXT: stablehlo.slice %0 [1:3]
func.func @slice_pad(%x: tensor<4xf32>, %v: tensor<f32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  %0 = stablehlo.pad %x, %v, low = [2], high = [2], interior = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<8xf32>
  %1 = stablehlo.slice %0 [3:5] : (tensor<8xf32>) -> tensor<2xf32>
  %2 = stablehlo.slice %0 [6:8] : (tensor<8xf32>) -> tensor<2xf32>
  %3 = stablehlo.slice %0 [1:3] : (tensor<8xf32>) -> tensor<2xf32>
  return %1, %2, %3 : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}

// CHECK-LABEL: @slice_broadcast(
// CHECK-NEXT: stablehlo.broadcast_in_dim %arg0, dims = [1] : (tensor<3xf32>) -> tensor<2x3xf32>
func.func @slice_broadcast(%x: tensor<3xf32>) -> tensor<2x3xf32> {
  %0 = stablehlo.broadcast_in_dim %x, dims = [1] : (tensor<3xf32>) -> tensor<8x3xf32>
  %1 = stablehlo.slice %0 [4:6, 0:3] : (tensor<8x3xf32>) -> tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}

// CHECK-LABEL: @trivial_pads(
// CHECK-NEXT: stablehlo.broadcast_in_dim %arg2
// CHECK-NEXT: stablehlo.slice %arg0 [1:2]
// CHECK-NEXT: return %arg0, %0, %1
func.func @trivial_pads(%x: tensor<4xf32>, %empty: tensor<0xf32>, %v: tensor<f32>) -> (tensor<4xf32>, tensor<2xf32>, tensor<1xf32>) {
  %0 = stablehlo.pad %x, %v, low = [0], high = [0], interior = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  %1 = stablehlo.pad %empty, %v, low = [1], high = [1], interior = [3] : (tensor<0xf32>, tensor<f32>) -> tensor<2xf32>
  %2 = stablehlo.pad %x, %v, low = [-1], high = [-2], interior = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<1xf32>
  return %0, %1, %2 : tensor<4xf32>, tensor<2xf32>, tensor<1xf32>
}

// The last pad puts back a place whose element the one before it has cropped.
// CHECK-LABEL: @merge_pads(
// CHECK-NEXT: stablehlo.pad %arg0, %arg1, low = [4], high = [-1], interior = [1]
// CHECK-NEXT: stablehlo.pad %0, %arg1, low = [0], high = [1]
func.func @merge_pads(%x: tensor<2xf32>, %v: tensor<f32>) -> tensor<7xf32> {
  %0 = stablehlo.pad %x, %v, low = [1], high = [0], interior = [1] : (tensor<2xf32>, tensor<f32>) -> tensor<4xf32>
  %1 = stablehlo.pad %0, %v, low = [3], high = [-1], interior = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<6xf32>
  %2 = stablehlo.pad %1, %v, low = [0], high = [1], interior = [0] : (tensor<6xf32>, tensor<f32>) -> tensor<7xf32>
  return %2 : tensor<7xf32>
}

// CHECK-LABEL: @concatenations(
// CHECK-NEXT: stablehlo.concatenate %arg0, %arg0, %arg1, dim = 0
// CHECK-NEXT: return
func.func @concatenations(%x: tensor<2xf32>, %y: tensor<3xf32>, %empty: tensor<0xf32>) -> tensor<7xf32> {
  %0 = stablehlo.concatenate %empty, %x, dim = 0 : (tensor<0xf32>, tensor<2xf32>) -> tensor<2xf32>
  %1 = stablehlo.concatenate %0, %y, dim = 0 : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  %2 = stablehlo.concatenate %x, %1, dim = 0 : (tensor<2xf32>, tensor<5xf32>) -> tensor<7xf32>
  return %2 : tensor<7xf32>
}

// CHECK-LABEL: @join_slices(
// CHECK: stablehlo.concatenate %1, %0
// CHECK-NEXT: return %arg0, %2
func.func @join_slices(%x: tensor<5xf32>) -> (tensor<5xf32>, tensor<5xf32>) {
  %0 = stablehlo.slice %x [0:2] : (tensor<5xf32>) -> tensor<2xf32>
  %1 = stablehlo.slice %x [2:5] : (tensor<5xf32>) -> tensor<3xf32>
  %2 = stablehlo.concatenate %0, %1, dim = 0 : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  %3 = stablehlo.concatenate %1, %0, dim = 0 : (tensor<3xf32>, tensor<2xf32>) -> tensor<5xf32>
  return %2, %3 : tensor<5xf32>, tensor<5xf32>
}
