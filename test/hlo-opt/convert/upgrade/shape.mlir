// Ops as MHLO spelled them in 2020: their upgraded form, and their results before and after.
// RUN: hlo-opt %s --mhlo-upgrade -o %t && FileCheck %s < %t
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %t --no-fold

// CHECK-LABEL: func.func @iota(
// CHECK: mhlo.iota
func.func @iota() {
  %result = "mhlo.iota"() {iota_dimension = 0} : () -> tensor<3xi32>
  check.expect_eq_const %result, dense<[0, 1, 2]> : tensor<3xi32>
  return
}

// CHECK-LABEL: func.func @dynamic_iota(
// CHECK: mhlo.dynamic_iota
func.func @dynamic_iota() {
  %0 = mhlo.constant dense<[3]> : tensor<1xi64>
  %result = "mhlo.dynamic_iota"(%0) {iota_dimension = 0} : (tensor<1xi64>) -> tensor<3xi32>
  check.expect_eq_const %result, dense<[0, 1, 2]> : tensor<3xi32>
  return
}

// CHECK-LABEL: func.func @broadcast(
// CHECK: mhlo.broadcast
func.func @broadcast() {
  %0 = mhlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %result = "mhlo.broadcast"(%0) {broadcast_sizes = dense<[2]> : tensor<1xi64>} : (tensor<3xi32>) -> tensor<2x3xi32>
  check.expect_eq_const %result, dense<[[1, 2, 3], [1, 2, 3]]> : tensor<2x3xi32>
  return
}

// CHECK-LABEL: func.func @broadcast_in_dim(
// CHECK: mhlo.broadcast_in_dim
func.func @broadcast_in_dim() {
  %0 = mhlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %result = "mhlo.broadcast_in_dim"(%0) {broadcast_dimensions = dense<[1]> : tensor<1xi64>} : (tensor<3xi32>) -> tensor<2x3xi32>
  check.expect_eq_const %result, dense<[[1, 2, 3], [1, 2, 3]]> : tensor<2x3xi32>
  return
}

// CHECK-LABEL: func.func @dynamic_broadcast_in_dim(
// CHECK: mhlo.dynamic_broadcast_in_dim
func.func @dynamic_broadcast_in_dim() {
  %0 = mhlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %1 = mhlo.constant dense<[2, 3]> : tensor<2xi64>
  %result = "mhlo.dynamic_broadcast_in_dim"(%0, %1) {broadcast_dimensions = dense<[1]> : tensor<1xi64>} : (tensor<3xi32>, tensor<2xi64>) -> tensor<2x3xi32>
  check.expect_eq_const %result, dense<[[1, 2, 3], [1, 2, 3]]> : tensor<2x3xi32>
  return
}

// CHECK-LABEL: func.func @reshape(
// CHECK: mhlo.reshape
func.func @reshape() {
  %0 = mhlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %result = "mhlo.reshape"(%0) : (tensor<3xi32>) -> tensor<3x1xi32>
  check.expect_eq_const %result, dense<[[1], [2], [3]]> : tensor<3x1xi32>
  return
}

// CHECK-LABEL: func.func @dynamic_reshape(
// CHECK: mhlo.dynamic_reshape
func.func @dynamic_reshape() {
  %0 = mhlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %1 = mhlo.constant dense<[1, 3]> : tensor<2xi64>
  %result = "mhlo.dynamic_reshape"(%0, %1) : (tensor<3xi32>, tensor<2xi64>) -> tensor<1x3xi32>
  check.expect_eq_const %result, dense<[[1, 2, 3]]> : tensor<1x3xi32>
  return
}

// CHECK-LABEL: func.func @transpose(
// CHECK: mhlo.transpose
func.func @transpose() {
  %0 = mhlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %result = "mhlo.transpose"(%0) {permutation = dense<[1, 0]> : tensor<2xi64>} : (tensor<2x3xi32>) -> tensor<3x2xi32>
  check.expect_eq_const %result, dense<[[1, 4], [2, 5], [3, 6]]> : tensor<3x2xi32>
  return
}

// CHECK-LABEL: func.func @reverse(
// CHECK: mhlo.reverse
func.func @reverse() {
  %0 = mhlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %result = "mhlo.reverse"(%0) {dimensions = dense<[0]> : tensor<1xi64>} : (tensor<3xi32>) -> tensor<3xi32>
  check.expect_eq_const %result, dense<[3, 2, 1]> : tensor<3xi32>
  return
}

// CHECK-LABEL: func.func @concatenate(
// CHECK: mhlo.concatenate
func.func @concatenate() {
  %0 = mhlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %1 = mhlo.constant dense<[4]> : tensor<1xi32>
  %result = "mhlo.concatenate"(%0, %1) {dimension = 0} : (tensor<3xi32>, tensor<1xi32>) -> tensor<4xi32>
  check.expect_eq_const %result, dense<[1, 2, 3, 4]> : tensor<4xi32>
  return
}

// CHECK-LABEL: func.func @slice(
// CHECK: mhlo.slice
func.func @slice() {
  %0 = mhlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %result = "mhlo.slice"(%0) {start_indices = dense<[0]> : tensor<1xi64>, limit_indices = dense<[3]> : tensor<1xi64>, strides = dense<[2]> : tensor<1xi64>} : (tensor<3xi32>) -> tensor<2xi32>
  check.expect_eq_const %result, dense<[1, 3]> : tensor<2xi32>
  return
}

// CHECK-LABEL: func.func @pad(
// CHECK: mhlo.pad
func.func @pad() {
  %0 = mhlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %1 = mhlo.constant dense<0> : tensor<i32>
  %result = "mhlo.pad"(%0, %1) {edge_padding_low = dense<[1]> : tensor<1xi64>, edge_padding_high = dense<[-1]> : tensor<1xi64>, interior_padding = dense<[0]> : tensor<1xi64>} : (tensor<3xi32>, tensor<i32>) -> tensor<3xi32>
  check.expect_eq_const %result, dense<[0, 1, 2]> : tensor<3xi32>
  return
}

// CHECK-LABEL: func.func @get_dimension_size(
// CHECK: dimension = 1 : i64
func.func @get_dimension_size() {
  %0 = mhlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %result = "mhlo.get_dimension_size"(%0) {dimension = 1 : i32} : (tensor<2x3xi32>) -> tensor<i32>
  check.expect_eq_const %result, dense<3> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @set_dimension_size(
// CHECK: dimension = 0 : i64
func.func @set_dimension_size() {
  %0 = mhlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %1 = mhlo.constant dense<3> : tensor<i32>
  %result = "mhlo.set_dimension_size"(%0, %1) {dimension = 0 : i32} : (tensor<3xi32>, tensor<i32>) -> tensor<3xi32>
  check.expect_eq_const %result, dense<[1, 2, 3]> : tensor<3xi32>
  return
}

func.func @main() {
  call @iota() : () -> ()
  call @dynamic_iota() : () -> ()
  call @broadcast() : () -> ()
  call @broadcast_in_dim() : () -> ()
  call @dynamic_broadcast_in_dim() : () -> ()
  call @reshape() : () -> ()
  call @dynamic_reshape() : () -> ()
  call @transpose() : () -> ()
  call @reverse() : () -> ()
  call @concatenate() : () -> ()
  call @slice() : () -> ()
  call @pad() : () -> ()
  call @get_dimension_size() : () -> ()
  call @set_dimension_size() : () -> ()
  return
}
