// Operands that exporters do not write, but that are valid or show only at run time.
// RUN: hlo-run %s --entry ragged --no-fold && hlo-run %s --entry ragged --engine interpreter
// RUN: hlo-run %s --entry quantized --no-fold && hlo-run %s --entry quantized --engine interpreter

// DEFINE: %{same} = hlo-run %s --entry indices --input 'dense<[[1, -2]]> : tensor<1x2xi64>' \
// DEFINE:   --expect 'dense<[[1, -2]]> : tensor<1x2xi64>'
// RUN: %{same} && %{same} --no-specialize && %{same} --engine interpreter

// DEFINE: %{wide} = %exits 1 hlo-run %s --entry gather --input 'dense<2> : tensor<1xi32>'
// RUN: %{wide} 2>&1 | FileCheck %s && %{wide} --engine interpreter 2>&1 | FileCheck %s
// CHECK: error: {{.*}} must be 0 or 1

func.func @ragged() {
  %x = stablehlo.constant dense<1> : tensor<4x1xi32>
  %w = stablehlo.constant dense<[[[10]], [[20]], [[30]]]> : tensor<3x1x1xi32>
  %sizes = stablehlo.constant dense<[2, -1, 9223372036854775807]> : tensor<3xi64>
  %0 = "chlo.ragged_dot"(%x, %w, %sizes) {ragged_dot_dimension_numbers = #chlo.ragged_dot<
      lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0],
      rhs_group_dimensions = [0]>} : (tensor<4x1xi32>, tensor<3x1x1xi32>, tensor<3xi64>) -> tensor<4x1xi32>
  check.expect_eq_const %0, dense<[[10], [10], [30], [30]]> : tensor<4x1xi32>
  return
}

// `dot_general` would refuse this zero point of rhs.
!q = !quant.uniform<i8:f32, 0.5:3>
func.func @quantized() {
  %floats = stablehlo.constant dense<[1.0, 2.5]> : tensor<2xf32>
  %x = stablehlo.uniform_quantize %floats : (tensor<2xf32>) -> tensor<2x!q>
  %0 = stablehlo.dot %x, %x : (tensor<2x!q>, tensor<2x!q>) -> tensor<!quant.uniform<i32:f32, 0.25>>
  %1 = stablehlo.uniform_dequantize %0 : (tensor<!quant.uniform<i32:f32, 0.25>>) -> tensor<f32>
  check.expect_eq_const %1, dense<7.25> : tensor<f32>
  return
}

func.func @indices(%x: tensor<?x2xindex>) -> tensor<?x2xindex> {
  return %x : tensor<?x2xindex>
}

func.func @gather(%sizes: tensor<1xi32>) -> tensor<1xi32> {
  %x = stablehlo.iota dim = 0 : tensor<4xi32>
  %at = stablehlo.constant dense<1> : tensor<1x1xi32>
  %0 = "stablehlo.dynamic_gather"(%x, %at, %sizes) {dimension_numbers = #stablehlo.gather<
      collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}
      : (tensor<4xi32>, tensor<1x1xi32>, tensor<1xi32>) -> tensor<1xi32>
  return %0 : tensor<1xi32>
}
