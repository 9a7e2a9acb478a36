// RUN: hlo-opt --stablehlo-legalize-to-linalg %s | mlir-opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @three_fry(
// CHECK: arith.constant 466688986 : i32
// CHECK: outs(%{{.*}} : tensor<1x4x1xi32>, tensor<1x4x1xi32>)
func.func @three_fry(%s: tensor<2xui64>) -> (tensor<2xui64>, tensor<7xui32>) {
  %r:2 = stablehlo.rng_bit_generator %s, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<7xui32>)
  return %r#0, %r#1 : tensor<2xui64>, tensor<7xui32>
}

// CHECK-LABEL: @philox(
// CHECK: arith.constant 3528531795 : i64
// CHECK: tensor.extract_slice {{.*}} tensor<8xi32> to tensor<7xi32>
func.func @philox(%s: tensor<3xui64>) -> (tensor<3xui64>, tensor<7xui32>) {
  %r:2 = stablehlo.rng_bit_generator %s, algorithm = PHILOX : (tensor<3xui64>) -> (tensor<3xui64>, tensor<7xui32>)
  return %r#0, %r#1 : tensor<3xui64>, tensor<7xui32>
}

// CHECK-LABEL: @normal(
// CHECK: math.log
// CHECK: math.cos
func.func @normal(%a: tensor<f32>, %b: tensor<f32>) -> tensor<4xf32> {
  %n = stablehlo.constant dense<4> : tensor<1xi64>
  %r = stablehlo.rng %a, %b, %n, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
