// RUN: hlo-opt --stablehlo-legalize-to-linalg %s | mlir-opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @external(
// CHECK: call @mine.0(%arg0, %{{.*}}) : (tensor<?xi8>, index) -> tensor<?xf32>
func.func @external(%x: tensor<?xui8>, %n: tensor<1xi32>) -> tensor<?xf32> {
  %r = stablehlo.custom_call @mine(%x, %n) {api_version = 4 : i32, backend_config = {gain = 2 : i32},
      indices_of_shape_operands = dense<1> : tensor<1xi64>} : (tensor<?xui8>, tensor<1xi32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: @checks(
// CHECK-COUNT-3: call @hlo.check
func.func @checks(%x: tensor<2xf32>) {
  check.expect_eq %x, %x : tensor<2xf32>
  check.expect_almost_eq_const %x, dense<1.0> : tensor<2xf32>
  check.expect_close %x, %x, max_ulp_difference = 2 : tensor<2xf32>, tensor<2xf32>
  return
}

// CHECK-LABEL: @shape_assertion(
// CHECK: cf.assert %{{.*}}, "3 is odd"
func.func @shape_assertion(%p: tensor<i1>) {
  %n = stablehlo.constant dense<3> : tensor<i32>
  stablehlo.custom_call @shape_assertion(%p, %n) {error_message = "{0} is odd", has_side_effect = true}
      : (tensor<i1>, tensor<i32>) -> ()
  return
}

// CHECK-LABEL: @erf(
// CHECK: math.erf
func.func @erf(%x: tensor<2xf32>) -> tensor<2xf32> {
  %r = stablehlo.custom_call @mhlo.erf(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// CHECK-LABEL: @dynamic_top_k(
// CHECK: k must not be negative
// CHECK: scf.while
func.func @dynamic_top_k(%x: tensor<9xf32>, %k: tensor<i32>) -> (tensor<?xf32>, tensor<?xi32>) {
  %r:2 = stablehlo.custom_call @stablehlo.dynamic_top_k(%x, %k)
      : (tensor<9xf32>, tensor<i32>) -> (tensor<?xf32>, tensor<?xi32>)
  return %r#0, %r#1 : tensor<?xf32>, tensor<?xi32>
}

// CHECK: hlo.kernel = {config = {gain = 2 : i32}, operand_types = [ui8], target = "mine"}
// CHECK: config = {check = "eq"}, effects
// CHECK: config = {check = "almost_eq", tolerance = 1.000000e-04 : f64}
// CHECK: config = {check = "close", max_ulps = 2 : i64, min_ulps = 0 : i64}
