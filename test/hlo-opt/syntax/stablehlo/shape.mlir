// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// Each op is written in generic form, and must print as it does in jaxlib 0.10.2.

// CHECK-LABEL: @iota(
// CHECK-NEXT: %0 = stablehlo.iota dim = 1 : tensor<4x6xf32>
func.func @iota() {
  %0 = "stablehlo.iota"() {iota_dimension = 1} : () -> tensor<4x6xf32>
  return
}

// CHECK-LABEL: @dynamic_iota(
// CHECK-NEXT: %0 = stablehlo.dynamic_iota %arg0, dim = 0 : (tensor<2xi64>) -> tensor<?x?xi32>
func.func @dynamic_iota(%shape: tensor<2xi64>) {
  %0 = "stablehlo.dynamic_iota"(%shape) {iota_dimension = 0} : (tensor<2xi64>) -> tensor<?x?xi32>
  return
}

// CHECK-LABEL: @broadcast(
// CHECK-NEXT: %0 = stablehlo.broadcast %arg0, sizes = [4] : (tensor<6xf32>) -> tensor<4x6xf32>
func.func @broadcast(%v: tensor<6xf32>) {
  %0 = "stablehlo.broadcast"(%v) {broadcast_sizes = array<i64: 4>} : (tensor<6xf32>) -> tensor<4x6xf32>
  return
}

// CHECK-LABEL: @broadcast_in_dim(
// CHECK-NEXT: %0 = stablehlo.broadcast_in_dim %arg0, dims = [0] : (tensor<4xf32>) -> tensor<4x6xf32>
func.func @broadcast_in_dim(%f: tensor<4xf32>) {
  %0 = "stablehlo.broadcast_in_dim"(%f) {broadcast_dimensions = array<i64: 0>} : (tensor<4xf32>) -> tensor<4x6xf32>
  return
}

// CHECK-LABEL: @dynamic_broadcast_in_dim(
// CHECK-NEXT: %0 = stablehlo.dynamic_broadcast_in_dim %arg0, %arg1, dims = [1] : (tensor<4xf32>, tensor<2xi64>) -> tensor<?x?xf32>
func.func @dynamic_broadcast_in_dim(%f: tensor<4xf32>, %shape: tensor<2xi64>) {
  %0 = "stablehlo.dynamic_broadcast_in_dim"(%f, %shape) {broadcast_dimensions = array<i64: 1>} : (tensor<4xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  return
}

// CHECK-LABEL: @reshape(
// CHECK-NEXT: %0 = stablehlo.reshape %arg0 : (tensor<4x6xf32>) -> tensor<24xf32>
func.func @reshape(%m: tensor<4x6xf32>) {
  %0 = "stablehlo.reshape"(%m) : (tensor<4x6xf32>) -> tensor<24xf32>
  return
}

// CHECK-LABEL: @dynamic_reshape(
// CHECK-NEXT: %0 = stablehlo.dynamic_reshape %arg0, %arg1 : (tensor<4x6xf32>, tensor<2xi64>) -> tensor<?x?xf32>
func.func @dynamic_reshape(%m: tensor<4x6xf32>, %shape: tensor<2xi64>) {
  %0 = "stablehlo.dynamic_reshape"(%m, %shape) : (tensor<4x6xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  return
}

// CHECK-LABEL: @transpose(
// CHECK-NEXT: %0 = stablehlo.transpose %arg0, dims = [1, 0] : (tensor<4x6xf32>) -> tensor<6x4xf32>
func.func @transpose(%m: tensor<4x6xf32>) {
  %0 = "stablehlo.transpose"(%m) {permutation = array<i64: 1, 0>} : (tensor<4x6xf32>) -> tensor<6x4xf32>
  return
}

// CHECK-LABEL: @reverse(
// CHECK-NEXT: %0 = stablehlo.reverse %arg0, dims = [1] : tensor<4x6xf32>
func.func @reverse(%m: tensor<4x6xf32>) {
  %0 = "stablehlo.reverse"(%m) {dimensions = array<i64: 1>} : (tensor<4x6xf32>) -> tensor<4x6xf32>
  return
}

// CHECK-LABEL: @concatenate(
// CHECK-NEXT: %0 = stablehlo.concatenate %arg0, %arg1, dim = 0 : (tensor<4xf32>, tensor<6xf32>) -> tensor<10xf32>
func.func @concatenate(%f: tensor<4xf32>, %v: tensor<6xf32>) {
  %0 = "stablehlo.concatenate"(%f, %v) {dimension = 0} : (tensor<4xf32>, tensor<6xf32>) -> tensor<10xf32>
  return
}

// CHECK-LABEL: @slice(
// CHECK-NEXT: %0 = stablehlo.slice %arg0 [1:3, 0:6:2] : (tensor<4x6xf32>) -> tensor<2x3xf32>
func.func @slice(%m: tensor<4x6xf32>) {
  %0 = "stablehlo.slice"(%m) {start_indices = array<i64: 1, 0>, limit_indices = array<i64: 3, 6>, strides = array<i64: 1, 2>} : (tensor<4x6xf32>) -> tensor<2x3xf32>
  return
}

// CHECK-LABEL: @pad(
// CHECK-NEXT: %0 = stablehlo.pad %arg0, %arg1, low = [2], high = [-1], interior = [1] : (tensor<4xf32>, tensor<f32>) -> tensor<8xf32>
func.func @pad(%f: tensor<4xf32>, %s: tensor<f32>) {
  %0 = "stablehlo.pad"(%f, %s) {edge_padding_low = array<i64: 2>, edge_padding_high = array<i64: -1>, interior_padding = array<i64: 1>} : (tensor<4xf32>, tensor<f32>) -> tensor<8xf32>
  return
}

// CHECK-LABEL: @dynamic_pad(
// CHECK-NEXT: %0 = stablehlo.dynamic_pad %arg0, %arg1, %arg2, %arg2, %arg2 : (tensor<4xf32>, tensor<f32>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<?xf32>
func.func @dynamic_pad(%f: tensor<4xf32>, %s: tensor<f32>, %one: tensor<1xi64>) {
  %0 = "stablehlo.dynamic_pad"(%f, %s, %one, %one, %one) : (tensor<4xf32>, tensor<f32>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<?xf32>
  return
}

// CHECK-LABEL: @get_dimension_size(
// CHECK-NEXT: %0 = stablehlo.get_dimension_size %arg0, dim = 1 : (tensor<4x6xf32>) -> tensor<i32>
func.func @get_dimension_size(%m: tensor<4x6xf32>) {
  %0 = "stablehlo.get_dimension_size"(%m) {dimension = 1} : (tensor<4x6xf32>) -> tensor<i32>
  return
}

// CHECK-LABEL: @set_dimension_size(
// CHECK-NEXT: %0 = stablehlo.set_dimension_size %arg0, %arg1, dim = 0 : (tensor<4xf32>, tensor<i32>) -> tensor<?xf32, #stablehlo.bounds<4>>
func.func @set_dimension_size(%f: tensor<4xf32>, %n: tensor<i32>) {
  %0 = "stablehlo.set_dimension_size"(%f, %n) {dimension = 0} : (tensor<4xf32>, tensor<i32>) -> tensor<?xf32, #stablehlo.bounds<4>>
  return
}
