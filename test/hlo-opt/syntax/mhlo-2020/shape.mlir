// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// Each op is spelled as in MHLO of 2020, and keeps that spelling wherever its syntax shows one.

// CHECK-LABEL: @iota(
// CHECK-NEXT: %0 = "mhlo.iota"() <{iota_dimension = 1 : i64}> : () -> tensor<4x6xf32>
func.func @iota() {
  %0 = "mhlo.iota"() {iota_dimension = 1} : () -> tensor<4x6xf32>
  return
}

// CHECK-LABEL: @dynamic_iota(
// CHECK-NEXT: %0 = "mhlo.dynamic_iota"(%arg0) <{iota_dimension = 0 : i64}> : (tensor<2xi64>) -> tensor<?x?xi32>
func.func @dynamic_iota(%shape: tensor<2xi64>) {
  %0 = "mhlo.dynamic_iota"(%shape) {iota_dimension = 0} : (tensor<2xi64>) -> tensor<?x?xi32>
  return
}

// CHECK-LABEL: @broadcast(
// CHECK-NEXT: %0 = "mhlo.broadcast"(%arg0) <{broadcast_sizes = dense<4> : tensor<1xi64>}> : (tensor<6xf32>) -> tensor<4x6xf32>
func.func @broadcast(%v: tensor<6xf32>) {
  %0 = "mhlo.broadcast"(%v) {broadcast_sizes = dense<[4]> : tensor<1xi64>} : (tensor<6xf32>) -> tensor<4x6xf32>
  return
}

// CHECK-LABEL: @broadcast_in_dim(
// CHECK-NEXT: %0 = "mhlo.broadcast_in_dim"(%arg0) <{broadcast_dimensions = dense<0> : tensor<1xi64>}> : (tensor<4xf32>) -> tensor<4x6xf32>
func.func @broadcast_in_dim(%f: tensor<4xf32>) {
  %0 = "mhlo.broadcast_in_dim"(%f) {broadcast_dimensions = dense<[0]> : tensor<1xi64>} : (tensor<4xf32>) -> tensor<4x6xf32>
  return
}

// CHECK-LABEL: @dynamic_broadcast_in_dim(
// CHECK-NEXT: %0 = "mhlo.dynamic_broadcast_in_dim"(%arg0, %arg1) <{broadcast_dimensions = dense<1> : tensor<1xi64>}> : (tensor<4xf32>, tensor<2xi64>) -> tensor<?x?xf32>
func.func @dynamic_broadcast_in_dim(%f: tensor<4xf32>, %shape: tensor<2xi64>) {
  %0 = "mhlo.dynamic_broadcast_in_dim"(%f, %shape) {broadcast_dimensions = dense<[1]> : tensor<1xi64>} : (tensor<4xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  return
}

// CHECK-LABEL: @reshape(
// CHECK-NEXT: %0 = mhlo.reshape %arg0 : (tensor<4x6xf32>) -> tensor<24xf32>
func.func @reshape(%m: tensor<4x6xf32>) {
  %0 = "mhlo.reshape"(%m) : (tensor<4x6xf32>) -> tensor<24xf32>
  return
}

// CHECK-LABEL: @dynamic_reshape(
// CHECK-NEXT: %0 = mhlo.dynamic_reshape %arg0, %arg1 : (tensor<4x6xf32>, tensor<2xi64>) -> tensor<?x?xf32>
func.func @dynamic_reshape(%m: tensor<4x6xf32>, %shape: tensor<2xi64>) {
  %0 = "mhlo.dynamic_reshape"(%m, %shape) : (tensor<4x6xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  return
}

// CHECK-LABEL: @transpose(
// CHECK-NEXT: %0 = "mhlo.transpose"(%arg0) <{permutation = dense<[1, 0]> : tensor<2xi64>}> : (tensor<4x6xf32>) -> tensor<6x4xf32>
func.func @transpose(%m: tensor<4x6xf32>) {
  %0 = "mhlo.transpose"(%m) {permutation = dense<[1, 0]> : tensor<2xi64>} : (tensor<4x6xf32>) -> tensor<6x4xf32>
  return
}

// CHECK-LABEL: @reverse(
// CHECK-NEXT: %0 = "mhlo.reverse"(%arg0) <{dimensions = dense<1> : tensor<1xi64>}> : (tensor<4x6xf32>) -> tensor<4x6xf32>
func.func @reverse(%m: tensor<4x6xf32>) {
  %0 = "mhlo.reverse"(%m) {dimensions = dense<[1]> : tensor<1xi64>} : (tensor<4x6xf32>) -> tensor<4x6xf32>
  return
}

// CHECK-LABEL: @concatenate(
// CHECK-NEXT: %0 = "mhlo.concatenate"(%arg0, %arg1) <{dimension = 0 : i64}> : (tensor<4xf32>, tensor<6xf32>) -> tensor<10xf32>
func.func @concatenate(%f: tensor<4xf32>, %v: tensor<6xf32>) {
  %0 = "mhlo.concatenate"(%f, %v) {dimension = 0} : (tensor<4xf32>, tensor<6xf32>) -> tensor<10xf32>
  return
}

// CHECK-LABEL: @slice(
// CHECK-NEXT: %0 = "mhlo.slice"(%arg0) <{limit_indices = dense<[3, 6]> : tensor<2xi64>, start_indices = dense<[1, 0]> : tensor<2xi64>, strides = dense<[1, 2]> : tensor<2xi64>}> : (tensor<4x6xf32>) -> tensor<2x3xf32>
func.func @slice(%m: tensor<4x6xf32>) {
  %0 = "mhlo.slice"(%m) {start_indices = dense<[1, 0]> : tensor<2xi64>, limit_indices = dense<[3, 6]> : tensor<2xi64>, strides = dense<[1, 2]> : tensor<2xi64>} : (tensor<4x6xf32>) -> tensor<2x3xf32>
  return
}

// CHECK-LABEL: @pad(
// CHECK-NEXT: %0 = "mhlo.pad"(%arg0, %arg1) <{edge_padding_high = dense<-1> : tensor<1xi64>, edge_padding_low = dense<2> : tensor<1xi64>, interior_padding = dense<1> : tensor<1xi64>}> : (tensor<4xf32>, tensor<f32>) -> tensor<8xf32>
func.func @pad(%f: tensor<4xf32>, %s: tensor<f32>) {
  %0 = "mhlo.pad"(%f, %s) {edge_padding_low = dense<[2]> : tensor<1xi64>, edge_padding_high = dense<[-1]> : tensor<1xi64>, interior_padding = dense<[1]> : tensor<1xi64>} : (tensor<4xf32>, tensor<f32>) -> tensor<8xf32>
  return
}

// CHECK-LABEL: @get_dimension_size(
// CHECK-NEXT: %0 = "mhlo.get_dimension_size"(%arg0) <{dimension = 1 : i32}> : (tensor<4x6xf32>) -> tensor<i32>
func.func @get_dimension_size(%m: tensor<4x6xf32>) {
  %0 = "mhlo.get_dimension_size"(%m) {dimension = 1 : i32} : (tensor<4x6xf32>) -> tensor<i32>
  return
}

// CHECK-LABEL: @set_dimension_size(
// CHECK-NEXT: %0 = "mhlo.set_dimension_size"(%arg0, %arg1) <{dimension = 0 : i32}> : (tensor<4xf32>, tensor<i32>) -> tensor<4xf32>
func.func @set_dimension_size(%f: tensor<4xf32>, %n: tensor<i32>) {
  %0 = "mhlo.set_dimension_size"(%f, %n) {dimension = 0 : i32} : (tensor<4xf32>, tensor<i32>) -> tensor<4xf32>
  return
}
