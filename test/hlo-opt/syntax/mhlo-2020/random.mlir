// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// Each op is spelled as in MHLO of 2020, and keeps that spelling wherever its syntax shows one.

// CHECK-LABEL: @rng_uniform(
// CHECK-NEXT: %0 = "mhlo.rng_uniform"(%arg0, %arg0, %arg1) : (tensor<f32>, tensor<f32>, tensor<2xi64>) -> tensor<4x6xf32>
func.func @rng_uniform(%s: tensor<f32>, %shape: tensor<2xi64>) {
  %0 = "mhlo.rng_uniform"(%s, %s, %shape) : (tensor<f32>, tensor<f32>, tensor<2xi64>) -> tensor<4x6xf32>
  return
}

// CHECK-LABEL: @rng_normal(
// CHECK-NEXT: %0 = "mhlo.rng_normal"(%arg0, %arg0, %arg1) : (tensor<f32>, tensor<f32>, tensor<2xi64>) -> tensor<4x6xf32>
func.func @rng_normal(%s: tensor<f32>, %shape: tensor<2xi64>) {
  %0 = "mhlo.rng_normal"(%s, %s, %shape) : (tensor<f32>, tensor<f32>, tensor<2xi64>) -> tensor<4x6xf32>
  return
}
