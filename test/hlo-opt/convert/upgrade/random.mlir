// Ops as MHLO spelled them in 2020: their upgraded form, and their results before and after.
// RUN: hlo-opt %s --mhlo-upgrade -o %t && FileCheck %s < %t
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %t --no-fold

// CHECK-LABEL: func.func @rng_uniform(
// CHECK: #mhlo.rng_distribution<UNIFORM>
func.func @rng_uniform() {
  %0 = mhlo.constant dense<4> : tensor<i32>
  %1 = mhlo.constant dense<5> : tensor<i32>
  %2 = mhlo.constant dense<[2]> : tensor<1xi64>
  %result = "mhlo.rng_uniform"(%0, %1, %2) : (tensor<i32>, tensor<i32>, tensor<1xi64>) -> tensor<2xi32>
  check.expect_eq_const %result, dense<4> : tensor<2xi32>
  return
}

// CHECK-LABEL: func.func @rng_normal(
// CHECK: #mhlo.rng_distribution<NORMAL>
func.func @rng_normal() {
  %0 = mhlo.constant dense<4.0> : tensor<f32>
  %1 = mhlo.constant dense<0.0> : tensor<f32>
  %2 = mhlo.constant dense<[2]> : tensor<1xi64>
  %result = "mhlo.rng_normal"(%0, %1, %2) : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<2xf32>
  check.expect_almost_eq_const %result, dense<4.0> : tensor<2xf32>
  return
}

func.func @main() {
  call @rng_uniform() : () -> ()
  call @rng_normal() : () -> ()
  return
}
