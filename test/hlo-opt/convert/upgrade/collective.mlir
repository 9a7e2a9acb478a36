// Ops as MHLO spelled them in 2020: their upgraded form, and their results before and after.
// RUN: hlo-opt %s --mhlo-upgrade -o %t && FileCheck %s < %t
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %t --no-fold

// CHECK-LABEL: func.func @replica_id(
// CHECK: mhlo.replica_id : tensor<ui32>
// CHECK: mhlo.convert
func.func @replica_id() {
  %result = "mhlo.replica_id"() : () -> tensor<i32>
  check.expect_eq_const %result, dense<0> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @all_reduce(
// CHECK: channel_handle = #mhlo.channel_handle<handle = 1, type = 0>
func.func @all_reduce() {
  %0 = mhlo.constant dense<[1.0, 3.0, 2.0]> : tensor<3xf32>
  %result = "mhlo.all_reduce"(%0) ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %r = "mhlo.add"(%p, %q) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    "mhlo.return"(%r) : (tensor<f32>) -> ()
  }) {replica_groups = dense<0> : tensor<1x1xi64>, channel_id = {handle = 1, type = 0}} : (tensor<3xf32>) -> tensor<3xf32>
  check.expect_almost_eq_const %result, dense<[1.0, 3.0, 2.0]> : tensor<3xf32>
  return
}

// CHECK-LABEL: func.func @all_to_all(
// CHECK: mhlo.all_to_all
func.func @all_to_all() {
  %0 = mhlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %result = "mhlo.all_to_all"(%0) {replica_groups = dense<0> : tensor<1x1xi64>, split_dimension = 0, concat_dimension = 0, split_count = 1} : (tensor<3xi32>) -> tensor<3xi32>
  check.expect_eq_const %result, dense<[1, 2, 3]> : tensor<3xi32>
  return
}

// CHECK-LABEL: func.func @collective_permute(
// CHECK: mhlo.collective_permute
func.func @collective_permute() {
  %0 = mhlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %result = "mhlo.collective_permute"(%0) {source_target_pairs = dense<0> : tensor<1x2xi64>} : (tensor<3xi32>) -> tensor<3xi32>
  check.expect_eq_const %result, dense<[1, 2, 3]> : tensor<3xi32>
  return
}

// CHECK-LABEL: func.func @cross_replica_sum(
// CHECK: mhlo.cross-replica-sum
func.func @cross_replica_sum() {
  %0 = mhlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %result = "mhlo.cross-replica-sum"(%0) {replica_groups = dense<0> : tensor<1x1xi64>} : (tensor<3xi32>) -> tensor<3xi32>
  check.expect_eq_const %result, dense<[1, 2, 3]> : tensor<3xi32>
  return
}

func.func @main() {
  call @replica_id() : () -> ()
  call @all_reduce() : () -> ()
  call @all_to_all() : () -> ()
  call @collective_permute() : () -> ()
  call @cross_replica_sum() : () -> ()
  return
}
