// RUN: hlo-opt %s --stablehlo-refine-shapes --stablehlo-canonicalize-dynamism | FileCheck %s --implicit-check-not='?'

// CHECK-LABEL: func.func @top_k
// CHECK: chlo.top_k(%arg0, k = 3)
func.func @top_k(%x: tensor<8xf32>) -> (tensor<?xf32>, tensor<?xi32>) {
  %k = stablehlo.constant dense<3> : tensor<i32>
  %0:2 = stablehlo.custom_call @stablehlo.dynamic_top_k(%x, %k) : (tensor<8xf32>, tensor<i32>) -> (tensor<?xf32>, tensor<?xi32>)
  return %0#0, %0#1 : tensor<?xf32>, tensor<?xi32>
}

// CHECK-LABEL: func.func @approx_top_k
// CHECK: custom_call @ApproxTopK(%arg0) {mhlo.backend_config = {top_k = 3 : i64}} : (tensor<8xf32>) -> tensor<3xf32>
func.func @approx_top_k(%x: tensor<8xf32>) -> tensor<?xf32> {
  %k = stablehlo.constant dense<3> : tensor<i32>
  %shape = stablehlo.constant dense<3> : tensor<1xi32>
  %0 = stablehlo.custom_call @stablehlo.dynamic_approx_top_k(%x, %k, %shape) {indices_of_shape_operands = dense<2> : tensor<1xi64>} : (tensor<8xf32>, tensor<i32>, tensor<1xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @window({{.*}}) -> tensor<5xf32>
// CHECK: stablehlo.reduce_window
// CHECK: stablehlo.maximum
func.func @window(%x: tensor<8xf32>, %init: tensor<f32>) -> tensor<?xf32> {
  %one = stablehlo.constant dense<1> : tensor<1xi32>
  %two = stablehlo.constant dense<2> : tensor<1xi32>
  %padding = stablehlo.constant dense<1> : tensor<1x2xi32>
  %0 = stablehlo.custom_call @stablehlo.dynamic_reduce_window(%x, %init, %two, %two, %one, %one, %padding) {called_computations = [@larger]} : (tensor<8xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func private @larger(%a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.maximum %a, %b : tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: func.func @random_bits({{.*}}) -> tensor<2x3xui32>
// CHECK: stablehlo.rng_bit_generator %arg0, algorithm = {{ *}}PHILOX
func.func @random_bits(%state: tensor<2xui64>) -> tensor<?x?xui32> {
  %shape = stablehlo.constant dense<[2, 3]> : tensor<2xi32>
  %0:2 = stablehlo.custom_call @stablehlo.dynamic_rng_bit_generator(%state, %shape) {rng_algorithm = #stablehlo<rng_algorithm PHILOX>} : (tensor<2xui64>, tensor<2xi32>) -> (tensor<2xui64>, tensor<?x?xui32>)
  return %0#1 : tensor<?x?xui32>
}

// CHECK-LABEL: func.func @shape_operands
// CHECK-NEXT: custom_call @kernel(%arg0) : (tensor<8xf32>) -> tensor<4xf32>
func.func @shape_operands(%x: tensor<8xf32>) -> tensor<?xf32> {
  %shape = stablehlo.constant dense<4> : tensor<1xi32>
  %0 = stablehlo.custom_call @kernel(%x, %shape) {indices_of_shape_operands = dense<1> : tensor<1xi64>} : (tensor<8xf32>, tensor<1xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
