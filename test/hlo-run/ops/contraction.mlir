// Dot products and convolutions.
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %s --engine jit --no-fold
// RUN: hlo-opt %s --inline --canonicalize | hlo-run --engine interpreter

func.func private @dot() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %b = stablehlo.constant dense<[1, 0, -1]> : tensor<3xi32>
  %r = stablehlo.dot %a, %b : (tensor<2x3xi32>, tensor<3xi32>) -> tensor<2xi32>
  check.expect_eq_const %r, dense<[-2, -2]> : tensor<2xi32>
  return
}

func.func private @dot_widens_unsigned() {
  %a = stablehlo.constant dense<[255, 255]> : tensor<2xui8>
  %b = stablehlo.constant dense<[255, 1]> : tensor<2xui8>
  %r = stablehlo.dot %a, %b : (tensor<2xui8>, tensor<2xui8>) -> tensor<i32>
  check.expect_eq_const %r, dense<65280> : tensor<i32>
  return
}

func.func private @dot_booleans() {
  %a = stablehlo.constant dense<[[true, true], [false, true]]> : tensor<2x2xi1>
  %b = stablehlo.constant dense<[[true, true], [true, false]]> : tensor<2x2xi1>
  %r = stablehlo.dot %a, %b : (tensor<2x2xi1>, tensor<2x2xi1>) -> tensor<2x2xi1>
  check.expect_eq_const %r, dense<[[true, true], [true, false]]> : tensor<2x2xi1>
  return
}

func.func private @dot_empty() {
  %a = stablehlo.constant dense<> : tensor<2x0xf32>
  %b = stablehlo.constant dense<> : tensor<0x1xf32>
  %r = stablehlo.dot %a, %b : (tensor<2x0xf32>, tensor<0x1xf32>) -> tensor<2x1xf32>
  check.expect_eq_const %r, dense<0.0> : tensor<2x1xf32>
  return
}

func.func private @dot_accumulates_in_f32() {
  %a = stablehlo.constant dense<[256.0, 1.0, 1.0]> : tensor<3xbf16>
  %b = stablehlo.constant dense<1.0> : tensor<3xbf16>
  %r = stablehlo.dot %a, %b : (tensor<3xbf16>, tensor<3xbf16>) -> tensor<bf16>
  check.expect_eq_const %r, dense<258.0> : tensor<bf16>
  return
}

func.func private @dot_nan() {
  %a = stablehlo.constant dense<[0.0, 1.0]> : tensor<2xf32>
  %b = stablehlo.constant dense<[0x7F800000, 1.0]> : tensor<2xf32>
  %r = stablehlo.dot %a, %b : (tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
  check.expect_almost_eq_const %r, dense<0x7FC00000> : tensor<f32>, tolerance = 0.0e+00
  return
}

func.func private @dot_complex() {
  %a = stablehlo.constant dense<[(1.0, 2.0), (0.0, 1.0)]> : tensor<2xcomplex<f32>>
  %b = stablehlo.constant dense<[(3.0, 4.0), (0.0, 1.0)]> : tensor<2xcomplex<f32>>
  %r = stablehlo.dot %a, %b : (tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>) -> tensor<complex<f32>>
  check.expect_eq_const %r, dense<(-6.0, 10.0)> : tensor<complex<f32>>
  return
}

func.func private @dot_general_batched() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %b = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %r = stablehlo.dot_general %a, %b, batching_dims = [1] x [1], contracting_dims = [0] x [0] : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<3xi32>
  check.expect_eq_const %r, dense<[17, 29, 45]> : tensor<3xi32>
  return
}

func.func private @dot_general_outer() {
  %a = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %b = stablehlo.constant dense<[3, 4]> : tensor<2xi32>
  %r = stablehlo.dot_general %a, %b, contracting_dims = [] x [] : (tensor<2xi32>, tensor<2xi32>) -> tensor<2x2xi32>
  check.expect_eq_const %r, dense<[[3, 4], [6, 8]]> : tensor<2x2xi32>
  return
}

func.func private @einsum() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %b = stablehlo.constant dense<[[1, 1, 0]]> : tensor<1x3xi32>
  %r = stablehlo.einsum %a, %b, config = "ij,kj->ki" : (tensor<2x3xi32>, tensor<1x3xi32>) -> tensor<1x2xi32>
  check.expect_eq_const %r, dense<[[3, 9]]> : tensor<1x2xi32>
  return
}

func.func private @unary_einsum() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %r = stablehlo.unary_einsum %a, config = "ij->j" : (tensor<2x3xi32>) -> tensor<3xi32>
  check.expect_eq_const %r, dense<[5, 7, 9]> : tensor<3xi32>
  return
}

func.func private @convolution() {
  %a = stablehlo.constant dense<[[[1, 2, 3, 4]]]> : tensor<1x1x4xi32>
  %b = stablehlo.constant dense<[[[1, 10]]]> : tensor<1x1x2xi32>
  %r = stablehlo.convolution(%a, %b) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0],
      window = {} {feature_group_count = 1, batch_group_count = 1}
      : (tensor<1x1x4xi32>, tensor<1x1x2xi32>) -> tensor<1x1x3xi32>
  check.expect_eq_const %r, dense<[[[21, 32, 43]]]> : tensor<1x1x3xi32>
  return
}

func.func private @convolution_reversed_and_strided() {
  %a = stablehlo.constant dense<[[[1, 2, 3, 4]]]> : tensor<1x1x4xi32>
  %b = stablehlo.constant dense<[[[1, 10]]]> : tensor<1x1x2xi32>
  %r = stablehlo.convolution(%a, %b) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0],
      window = {stride = [2], reverse = [true]} {feature_group_count = 1, batch_group_count = 1}
      : (tensor<1x1x4xi32>, tensor<1x1x2xi32>) -> tensor<1x1x2xi32>
  check.expect_eq_const %r, dense<[[[12, 34]]]> : tensor<1x1x2xi32>
  return
}

func.func private @convolution_cropped() {
  %a = stablehlo.constant dense<[[[1, 2, 3, 4]]]> : tensor<1x1x4xi32>
  %b = stablehlo.constant dense<[[[1, 10]]]> : tensor<1x1x2xi32>
  %r = stablehlo.convolution(%a, %b) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0],
      window = {pad = [[-1, 1]], rhs_dilate = [2]} {feature_group_count = 1, batch_group_count = 1}
      : (tensor<1x1x4xi32>, tensor<1x1x2xi32>) -> tensor<1x1x2xi32>
  check.expect_eq_const %r, dense<[[[42, 3]]]> : tensor<1x1x2xi32>
  return
}

func.func private @convolution_transposed() {
  %a = stablehlo.constant dense<[[[1, 2, 3, 4]]]> : tensor<1x1x4xi32>
  %b = stablehlo.constant dense<[[[1, 10]]]> : tensor<1x1x2xi32>
  %r = stablehlo.convolution(%a, %b) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0],
      window = {lhs_dilate = [2], pad = [[1, -3]]} {feature_group_count = 1, batch_group_count = 1}
      : (tensor<1x1x4xi32>, tensor<1x1x2xi32>) -> tensor<1x1x4xi32>
  check.expect_eq_const %r, dense<[[[10, 1, 20, 2]]]> : tensor<1x1x4xi32>
  return
}

func.func private @convolution_without_windows() {
  %a = stablehlo.constant dense<[[[1, 2, 3, 4]]]> : tensor<1x1x4xi32>
  %b = stablehlo.constant dense<[[[1, 10]]]> : tensor<1x1x2xi32>
  %r = stablehlo.convolution(%a, %b) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0],
      window = {rhs_dilate = [4]} {feature_group_count = 1, batch_group_count = 1}
      : (tensor<1x1x4xi32>, tensor<1x1x2xi32>) -> tensor<1x1x0xi32>
  check.expect_eq_const %r, dense<> : tensor<1x1x0xi32>
  return
}

func.func private @convolution_feature_groups() {
  %a = stablehlo.constant dense<[[[1, 2], [3, 4]]]> : tensor<1x2x2xi32>
  %b = stablehlo.constant dense<[[[10, 100]]]> : tensor<1x1x2xi32>
  %r = stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0],
      window = {} {feature_group_count = 2, batch_group_count = 1}
      : (tensor<1x2x2xi32>, tensor<1x1x2xi32>) -> tensor<2x1x2xi32>
  check.expect_eq_const %r, dense<[[[10, 30]], [[200, 400]]]> : tensor<2x1x2xi32>
  return
}

func.func private @convolution_batch_groups() {
  %a = stablehlo.constant dense<[[[1]], [[2]]]> : tensor<2x1x1xi32>
  %b = stablehlo.constant dense<[[[10]], [[100]]]> : tensor<2x1x1xi32>
  %r = stablehlo.convolution(%a, %b) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0],
      window = {} {feature_group_count = 1, batch_group_count = 2}
      : (tensor<2x1x1xi32>, tensor<2x1x1xi32>) -> tensor<1x2x1xi32>
  check.expect_eq_const %r, dense<[[[10], [200]]]> : tensor<1x2x1xi32>
  return
}

func.func private @dynamic_conv() {
  %a = stablehlo.constant dense<[[[1, 2, 3, 4]]]> : tensor<1x1x4xi32>
  %b = stablehlo.constant dense<[[[1, 10]]]> : tensor<1x1x2xi32>
  %c = stablehlo.constant dense<[[1, -2]]> : tensor<1x2xi64>
  %r = "stablehlo.dynamic_conv"(%a, %b, %c) {
    dimension_numbers = #stablehlo.conv<[b, f, 0]x[o, i, 0]->[b, f, 0]>,
    feature_group_count = 1, batch_group_count = 1}
      : (tensor<1x1x4xi32>, tensor<1x1x2xi32>, tensor<1x2xi64>) -> tensor<1x1x2xi32>
  check.expect_eq_const %r, dense<[[[10, 21]]]> : tensor<1x1x2xi32>
  return
}

func.func private @ragged_rows() {
  %a = stablehlo.constant dense<[[1], [2], [3], [4]]> : tensor<4x1xi32>
  %b = stablehlo.constant dense<[[[10]], [[100]]]> : tensor<2x1x1xi32>
  %c = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %r = "chlo.ragged_dot"(%a, %b, %c) {ragged_dot_dimension_numbers = #chlo.ragged_dot<
      lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1],
      lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>}
      : (tensor<4x1xi32>, tensor<2x1x1xi32>, tensor<2xi32>) -> tensor<4x1xi32>
  check.expect_eq_const %r, dense<[[10], [200], [300], [0]]> : tensor<4x1xi32>
  return
}

func.func private @ragged_contraction() {
  %a = stablehlo.constant dense<[[1, 2, 3]]> : tensor<1x3xi32>
  %b = stablehlo.constant dense<[[1], [10], [100]]> : tensor<3x1xi32>
  %c = stablehlo.constant dense<[2, 1]> : tensor<2xi32>
  %r = "chlo.ragged_dot"(%a, %b, %c) {ragged_dot_dimension_numbers = #chlo.ragged_dot<
      lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0], lhs_ragged_dimensions = [1]>}
      : (tensor<1x3xi32>, tensor<3x1xi32>, tensor<2xi32>) -> tensor<2x1x1xi32>
  check.expect_eq_const %r, dense<[[[21]], [[300]]]> : tensor<2x1x1xi32>
  return
}

func.func @main() {
  call @dot() : () -> ()
  call @dot_widens_unsigned() : () -> ()
  call @dot_booleans() : () -> ()
  call @dot_empty() : () -> ()
  call @dot_accumulates_in_f32() : () -> ()
  call @dot_nan() : () -> ()
  call @dot_complex() : () -> ()
  call @dot_general_batched() : () -> ()
  call @dot_general_outer() : () -> ()
  call @einsum() : () -> ()
  call @unary_einsum() : () -> ()
  call @convolution() : () -> ()
  call @convolution_reversed_and_strided() : () -> ()
  call @convolution_cropped() : () -> ()
  call @convolution_transposed() : () -> ()
  call @convolution_without_windows() : () -> ()
  call @convolution_feature_groups() : () -> ()
  call @convolution_batch_groups() : () -> ()
  call @dynamic_conv() : () -> ()
  call @ragged_rows() : () -> ()
  call @ragged_contraction() : () -> ()
  return
}
