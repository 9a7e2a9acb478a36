// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// Each op is written in generic form, and must print as it does in jaxlib 0.10.2.

// CHECK-LABEL: @rng(
// CHECK-NEXT: %0 = "mhlo.rng"(%arg0, %arg0, %arg1) <{rng_distribution = #mhlo.rng_distribution<NORMAL>}> : (tensor<f32>, tensor<f32>, tensor<2xi64>) -> tensor<?x?xf32>
func.func @rng(%s: tensor<f32>, %shape: tensor<2xi64>) {
  %0 = "mhlo.rng"(%s, %s, %shape) {rng_distribution = #mhlo.rng_distribution<NORMAL>} : (tensor<f32>, tensor<f32>, tensor<2xi64>) -> tensor<?x?xf32>
  return
}

// CHECK-LABEL: @rng_bit_generator(
// CHECK-NEXT: %output_state, %output = "mhlo.rng_bit_generator"(%arg0) <{rng_algorithm = #mhlo.rng_algorithm<THREE_FRY>}> : (tensor<2xui64>) -> (tensor<2xui64>, tensor<4xui32>)
func.func @rng_bit_generator(%state: tensor<2xui64>) {
  %0:2 = "mhlo.rng_bit_generator"(%state) {rng_algorithm = #mhlo.rng_algorithm<THREE_FRY>} : (tensor<2xui64>) -> (tensor<2xui64>, tensor<4xui32>)
  return
}
