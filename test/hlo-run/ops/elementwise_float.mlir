// Exact elementwise ops on floats, and conversions.
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %s --engine jit --no-fold
// RUN: hlo-opt %s --inline --canonicalize | hlo-run --engine interpreter

func.func private @maximum_zeros() {
  %a = stablehlo.constant dense<[0.0, -0.0, -0.0]> : tensor<3xf32>
  %b = stablehlo.constant dense<[-0.0, 0.0, -0.0]> : tensor<3xf32>
  %r = "stablehlo.maximum"(%a, %b) : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  %want = stablehlo.constant dense<[0.0, 0.0, -0.0]> : tensor<3xf32>
  %got_bits = stablehlo.bitcast_convert %r : (tensor<3xf32>) -> tensor<3xi32>
  %want_bits = stablehlo.bitcast_convert %want : (tensor<3xf32>) -> tensor<3xi32>
  check.expect_eq %got_bits, %want_bits : tensor<3xi32>
  return
}

func.func private @minimum_zeros() {
  %a = stablehlo.constant dense<[0.0, -0.0, 0.0]> : tensor<3xf64>
  %b = stablehlo.constant dense<[-0.0, 0.0, 0.0]> : tensor<3xf64>
  %r = "stablehlo.minimum"(%a, %b) : (tensor<3xf64>, tensor<3xf64>) -> tensor<3xf64>
  %want = stablehlo.constant dense<[-0.0, -0.0, 0.0]> : tensor<3xf64>
  %got_bits = stablehlo.bitcast_convert %r : (tensor<3xf64>) -> tensor<3xi64>
  %want_bits = stablehlo.bitcast_convert %want : (tensor<3xf64>) -> tensor<3xi64>
  check.expect_eq %got_bits, %want_bits : tensor<3xi64>
  return
}

func.func private @maximum_nan() {
  %a = stablehlo.constant dense<[0x7FC00000, 1.0, 0xFF800000]> : tensor<3xf32>
  %b = stablehlo.constant dense<[1.0, 0x7FC00000, 2.0]> : tensor<3xf32>
  %r = "stablehlo.maximum"(%a, %b) : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  check.expect_almost_eq_const %r, dense<[0x7FC00000, 0x7FC00000, 2.0]> : tensor<3xf32>, tolerance = 0.0e+00
  return
}

func.func private @minimum_nan() {
  %a = stablehlo.constant dense<[0x7FC0, 1.0, 0x7F80]> : tensor<3xbf16>
  %b = stablehlo.constant dense<[1.0, 0x7FC0, 2.0]> : tensor<3xbf16>
  %r = "stablehlo.minimum"(%a, %b) : (tensor<3xbf16>, tensor<3xbf16>) -> tensor<3xbf16>
  check.expect_almost_eq_const %r, dense<[0x7FC0, 0x7FC0, 2.0]> : tensor<3xbf16>, tolerance = 0.0e+00
  return
}

func.func private @clamp_nan() {
  %a = stablehlo.constant dense<0.0> : tensor<f32>
  %b = stablehlo.constant dense<[0x7FC00000, 0xFF800000, 0x7F800000]> : tensor<3xf32>
  %c = stablehlo.constant dense<1.0> : tensor<f32>
  %r = "stablehlo.clamp"(%a, %b, %c) : (tensor<f32>, tensor<3xf32>, tensor<f32>) -> tensor<3xf32>
  check.expect_almost_eq_const %r, dense<[0x7FC00000, 0.0, 1.0]> : tensor<3xf32>, tolerance = 0.0e+00
  return
}

func.func private @add_zeros_and_subnormals() {
  %a = stablehlo.constant dense<[-0.0, -0.0, 0x00000001]> : tensor<3xf32>
  %b = stablehlo.constant dense<[0.0, -0.0, 0x00000001]> : tensor<3xf32>
  %r = "stablehlo.add"(%a, %b) : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  %want = stablehlo.constant dense<[0.0, -0.0, 0x00000002]> : tensor<3xf32>
  %got_bits = stablehlo.bitcast_convert %r : (tensor<3xf32>) -> tensor<3xi32>
  %want_bits = stablehlo.bitcast_convert %want : (tensor<3xf32>) -> tensor<3xi32>
  check.expect_eq %got_bits, %want_bits : tensor<3xi32>
  return
}

func.func private @add_rounds_to_even() {
  %a = stablehlo.constant dense<[256.0, 258.0]> : tensor<2xbf16>
  %b = stablehlo.constant dense<[1.0, 1.0]> : tensor<2xbf16>
  %r = "stablehlo.add"(%a, %b) : (tensor<2xbf16>, tensor<2xbf16>) -> tensor<2xbf16>
  check.expect_eq_const %r, dense<[256.0, 260.0]> : tensor<2xbf16>
  return
}

func.func private @multiply_overflows() {
  %a = stablehlo.constant dense<[448.0, 2.0]> : tensor<2xf8E4M3FN>
  %b = stablehlo.constant dense<[2.0, 2.0]> : tensor<2xf8E4M3FN>
  %r = "stablehlo.multiply"(%a, %b) : (tensor<2xf8E4M3FN>, tensor<2xf8E4M3FN>) -> tensor<2xf8E4M3FN>
  check.expect_almost_eq_const %r, dense<[0x7F, 4.0]> : tensor<2xf8E4M3FN>, tolerance = 0.0e+00
  return
}

func.func private @subtract_infinities() {
  %a = stablehlo.constant dense<[0x7C00, 0x7C00]> : tensor<2xf16>
  %b = stablehlo.constant dense<[0x7C00, 0xFC00]> : tensor<2xf16>
  %r = "stablehlo.subtract"(%a, %b) : (tensor<2xf16>, tensor<2xf16>) -> tensor<2xf16>
  check.expect_almost_eq_const %r, dense<[0x7E00, 0x7C00]> : tensor<2xf16>, tolerance = 0.0e+00
  return
}

func.func private @divide_by_zero() {
  %a = stablehlo.constant dense<[1.0, 1.0, 0.0]> : tensor<3xf32>
  %b = stablehlo.constant dense<[0.0, -0.0, 0.0]> : tensor<3xf32>
  %r = "stablehlo.divide"(%a, %b) : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  check.expect_almost_eq_const %r, dense<[0x7F800000, 0xFF800000, 0x7FC00000]> : tensor<3xf32>, tolerance = 0.0e+00
  return
}

func.func private @remainder() {
  %a = stablehlo.constant dense<[5.5, -5.5, 1.0, 1.0]> : tensor<4xf32>
  %b = stablehlo.constant dense<[-2.0, 2.0, 0.0, 0x7F800000]> : tensor<4xf32>
  %r = "stablehlo.remainder"(%a, %b) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  check.expect_almost_eq_const %r, dense<[1.5, -1.5, 0x7FC00000, 1.0]> : tensor<4xf32>, tolerance = 0.0e+00
  return
}

func.func private @power() {
  %a = stablehlo.constant dense<[-2.0, -2.0, 0x7FC00000, 0.0, 1.0]> : tensor<5xf32>
  %b = stablehlo.constant dense<[3.0, 0.5, 0.0, -1.0, 0x7FC00000]> : tensor<5xf32>
  %r = "stablehlo.power"(%a, %b) : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xf32>
  %want0 = stablehlo.constant dense<[-8.0, 0x7FC00000, 1.0, 0x7F800000, 1.0]> : tensor<5xf32>
  check.expect_close %r, %want0, max_ulp_difference = 1 : tensor<5xf32>, tensor<5xf32>
  return
}

func.func private @negate() {
  %a = stablehlo.constant dense<[0.0, -0.0, 0x7F800000]> : tensor<3xf32>
  %r = "stablehlo.negate"(%a) : (tensor<3xf32>) -> tensor<3xf32>
  %want = stablehlo.constant dense<[-0.0, 0.0, 0xFF800000]> : tensor<3xf32>
  %got_bits = stablehlo.bitcast_convert %r : (tensor<3xf32>) -> tensor<3xi32>
  %want_bits = stablehlo.bitcast_convert %want : (tensor<3xf32>) -> tensor<3xi32>
  check.expect_eq %got_bits, %want_bits : tensor<3xi32>
  return
}

func.func private @negate_without_negative_zero() {
  %a = stablehlo.constant dense<[0.0, 1.0]> : tensor<2xf8E4M3FNUZ>
  %r = "stablehlo.negate"(%a) : (tensor<2xf8E4M3FNUZ>) -> tensor<2xf8E4M3FNUZ>
  check.expect_eq_const %r, dense<[0.0, -1.0]> : tensor<2xf8E4M3FNUZ>
  return
}

func.func private @abs() {
  %a = stablehlo.constant dense<[-0.0, 0xFC00]> : tensor<2xf16>
  %r = "stablehlo.abs"(%a) : (tensor<2xf16>) -> tensor<2xf16>
  %want = stablehlo.constant dense<[0.0, 0x7C00]> : tensor<2xf16>
  %got_bits = stablehlo.bitcast_convert %r : (tensor<2xf16>) -> tensor<2xi16>
  %want_bits = stablehlo.bitcast_convert %want : (tensor<2xf16>) -> tensor<2xi16>
  check.expect_eq %got_bits, %want_bits : tensor<2xi16>
  return
}

func.func private @sign() {
  %a = stablehlo.constant dense<[-0.0, 0.0, -3.0, 0x00000001]> : tensor<4xf32>
  %r = "stablehlo.sign"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  %want = stablehlo.constant dense<[-0.0, 0.0, -1.0, 1.0]> : tensor<4xf32>
  %got_bits = stablehlo.bitcast_convert %r : (tensor<4xf32>) -> tensor<4xi32>
  %want_bits = stablehlo.bitcast_convert %want : (tensor<4xf32>) -> tensor<4xi32>
  check.expect_eq %got_bits, %want_bits : tensor<4xi32>
  return
}

func.func private @ceil() {
  %a = stablehlo.constant dense<[-0.5, 1.25]> : tensor<2xf32>
  %r = "stablehlo.ceil"(%a) : (tensor<2xf32>) -> tensor<2xf32>
  %want = stablehlo.constant dense<[-0.0, 2.0]> : tensor<2xf32>
  %got_bits = stablehlo.bitcast_convert %r : (tensor<2xf32>) -> tensor<2xi32>
  %want_bits = stablehlo.bitcast_convert %want : (tensor<2xf32>) -> tensor<2xi32>
  check.expect_eq %got_bits, %want_bits : tensor<2xi32>
  return
}

func.func private @floor() {
  %a = stablehlo.constant dense<[-0.5, 1.75, 0x7F800000]> : tensor<3xf32>
  %r = "stablehlo.floor"(%a) : (tensor<3xf32>) -> tensor<3xf32>
  check.expect_almost_eq_const %r, dense<[-1.0, 1.0, 0x7F800000]> : tensor<3xf32>, tolerance = 0.0e+00
  return
}

func.func private @round_nearest_afz() {
  %a = stablehlo.constant dense<[-2.5, 0.5, 0.49999997, -0.25]> : tensor<4xf32>
  %r = "stablehlo.round_nearest_afz"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  %want = stablehlo.constant dense<[-3.0, 1.0, 0.0, -0.0]> : tensor<4xf32>
  %got_bits = stablehlo.bitcast_convert %r : (tensor<4xf32>) -> tensor<4xi32>
  %want_bits = stablehlo.bitcast_convert %want : (tensor<4xf32>) -> tensor<4xi32>
  check.expect_eq %got_bits, %want_bits : tensor<4xi32>
  return
}

func.func private @round_nearest_even() {
  %a = stablehlo.constant dense<[-2.5, 0.5, 1.5]> : tensor<3xf64>
  %r = "stablehlo.round_nearest_even"(%a) : (tensor<3xf64>) -> tensor<3xf64>
  check.expect_eq_const %r, dense<[-2.0, 0.0, 2.0]> : tensor<3xf64>
  return
}

func.func private @is_finite() {
  %a = stablehlo.constant dense<[0x7FC00000, 0x7F800000, 1.0]> : tensor<3xf32>
  %r = "stablehlo.is_finite"(%a) : (tensor<3xf32>) -> tensor<3xi1>
  check.expect_eq_const %r, dense<[false, false, true]> : tensor<3xi1>
  return
}

func.func private @is_inf() {
  %a = stablehlo.constant dense<[0xFF800000, 0x7F800000, 0x7FC00000]> : tensor<3xf32>
  %r = "chlo.is_inf"(%a) : (tensor<3xf32>) -> tensor<3xi1>
  check.expect_eq_const %r, dense<[true, true, false]> : tensor<3xi1>
  return
}

func.func private @is_neg_inf() {
  %a = stablehlo.constant dense<[0xFF800000, 0x7F800000, 0x7FC00000]> : tensor<3xf32>
  %r = "chlo.is_neg_inf"(%a) : (tensor<3xf32>) -> tensor<3xi1>
  check.expect_eq_const %r, dense<[true, false, false]> : tensor<3xi1>
  return
}

func.func private @is_pos_inf() {
  %a = stablehlo.constant dense<[0xFF800000, 0x7F800000, 0x7FC00000]> : tensor<3xf32>
  %r = "chlo.is_pos_inf"(%a) : (tensor<3xf32>) -> tensor<3xi1>
  check.expect_eq_const %r, dense<[false, true, false]> : tensor<3xi1>
  return
}

func.func private @compare_nan() {
  %a = stablehlo.constant dense<[0x7FC00000, 0.0]> : tensor<2xf32>
  %b = stablehlo.constant dense<[0x7FC00000, -0.0]> : tensor<2xf32>
  %r = stablehlo.compare NE, %a, %b : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  check.expect_eq_const %r, dense<[true, false]> : tensor<2xi1>
  return
}

func.func private @compare_unordered() {
  %a = stablehlo.constant dense<[0x7FC00000, 1.0]> : tensor<2xf32>
  %b = stablehlo.constant dense<[1.0, 1.0]> : tensor<2xf32>
  %r = stablehlo.compare GE, %a, %b : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  check.expect_eq_const %r, dense<[false, true]> : tensor<2xi1>
  return
}

func.func private @compare_total_order() {
  %a = stablehlo.constant dense<[-0.0, 0x7F800000, 0xFFC00000, 0x7FC00000]> : tensor<4xf32>
  %b = stablehlo.constant dense<[0.0, 0x7FC00000, 0xFF800000, 0x7FC00000]> : tensor<4xf32>
  %r = stablehlo.compare LT, %a, %b, TOTALORDER : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  check.expect_eq_const %r, dense<[true, true, true, false]> : tensor<4xi1>
  return
}

func.func private @next_after() {
  %a = stablehlo.constant dense<[0.0, 1.0, 0x80000001, 0x7F800000]> : tensor<4xf32>
  %b = stablehlo.constant dense<[-1.0, 2.0, 1.0, 0.0]> : tensor<4xf32>
  %r = "chlo.next_after"(%a, %b) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %want = stablehlo.constant dense<[0x80000001, 0x3F800001, -0.0, 0x7F7FFFFF]> : tensor<4xf32>
  %got_bits = stablehlo.bitcast_convert %r : (tensor<4xf32>) -> tensor<4xi32>
  %want_bits = stablehlo.bitcast_convert %want : (tensor<4xf32>) -> tensor<4xi32>
  check.expect_eq %got_bits, %want_bits : tensor<4xi32>
  return
}

func.func private @reduce_precision() {
  %a = stablehlo.constant dense<[1.125, 1.375, 65536.0, 1.0e-5, 0x7FC00000]> : tensor<5xf32>
  %r = "stablehlo.reduce_precision"(%a) {exponent_bits = 5 : i32, mantissa_bits = 2 : i32}
      : (tensor<5xf32>) -> tensor<5xf32>
  check.expect_almost_eq_const %r, dense<[1.0, 1.5, 0x7F800000, 0.0, 0x7FC00000]> : tensor<5xf32>, tolerance = 0.0e+00
  return
}

func.func private @reduce_precision_without_mantissa() {
  %a = stablehlo.constant dense<[1.25, 0x7FC00000]> : tensor<2xf32>
  %r = "stablehlo.reduce_precision"(%a) {exponent_bits = 8 : i32, mantissa_bits = 0 : i32}
      : (tensor<2xf32>) -> tensor<2xf32>
  check.expect_almost_eq_const %r, dense<[1.0, 0x7F800000]> : tensor<2xf32>, tolerance = 0.0e+00
  return
}

func.func private @convert_saturates() {
  %a = stablehlo.constant dense<[0x7FC00000, 0x7F800000, 0xFF800000, 300.0, -1.9]> : tensor<5xf32>
  %r = "stablehlo.convert"(%a) : (tensor<5xf32>) -> tensor<5xi8>
  check.expect_eq_const %r, dense<[0, 127, -128, 127, -1]> : tensor<5xi8>
  return
}

func.func private @convert_to_unsigned() {
  %a = stablehlo.constant dense<[-1.0, 1.0e30, 1.0e19]> : tensor<3xf64>
  %r = "stablehlo.convert"(%a) : (tensor<3xf64>) -> tensor<3xui64>
  check.expect_eq_const %r, dense<[0, 18446744073709551615, 10000000000000000000]> : tensor<3xui64>
  return
}

func.func private @convert_to_boolean() {
  %a = stablehlo.constant dense<[0x7FC00000, -0.0, 0.5]> : tensor<3xf32>
  %r = "stablehlo.convert"(%a) : (tensor<3xf32>) -> tensor<3xi1>
  check.expect_eq_const %r, dense<[true, false, true]> : tensor<3xi1>
  return
}

func.func private @convert_integer_to_boolean() {
  %a = stablehlo.constant dense<[2, 0]> : tensor<2xi32>
  %r = "stablehlo.convert"(%a) : (tensor<2xi32>) -> tensor<2xi1>
  check.expect_eq_const %r, dense<[true, false]> : tensor<2xi1>
  return
}

func.func private @convert_from_boolean() {
  %a = stablehlo.constant dense<[true, false]> : tensor<2xi1>
  %r = "stablehlo.convert"(%a) : (tensor<2xi1>) -> tensor<2xf32>
  check.expect_eq_const %r, dense<[1.0, 0.0]> : tensor<2xf32>
  return
}

func.func private @convert_unsigned_widens() {
  %a = stablehlo.constant dense<255> : tensor<ui8>
  %r = "stablehlo.convert"(%a) : (tensor<ui8>) -> tensor<i32>
  check.expect_eq_const %r, dense<255> : tensor<i32>
  return
}

// 2^60 + 2^36 + 1 lies just above a tie of f32, but on it once rounded to f64.
func.func private @convert_integer_rounds_once() {
  %a = stablehlo.constant dense<1152921573326323713> : tensor<i64>
  %r = "stablehlo.convert"(%a) : (tensor<i64>) -> tensor<f32>
  %want = stablehlo.constant dense<0x5D800001> : tensor<f32>
  %got_bits = stablehlo.bitcast_convert %r : (tensor<f32>) -> tensor<i32>
  %want_bits = stablehlo.bitcast_convert %want : (tensor<f32>) -> tensor<i32>
  check.expect_eq %got_bits, %want_bits : tensor<i32>
  return
}

func.func private @convert_double_rounds_once() {
  %a = stablehlo.constant dense<1.0004882812500002> : tensor<f64>
  %r = "stablehlo.convert"(%a) : (tensor<f64>) -> tensor<f16>
  %want = stablehlo.constant dense<0x3C01> : tensor<f16>
  %got_bits = stablehlo.bitcast_convert %r : (tensor<f16>) -> tensor<i16>
  %want_bits = stablehlo.bitcast_convert %want : (tensor<f16>) -> tensor<i16>
  check.expect_eq %got_bits, %want_bits : tensor<i16>
  return
}

func.func private @convert_without_infinity() {
  %a = stablehlo.constant dense<[100.0, 0.7]> : tensor<2xf32>
  %r = "stablehlo.convert"(%a) : (tensor<2xf32>) -> tensor<2xf4E2M1FN>
  check.expect_eq_const %r, dense<[6.0, 0.5]> : tensor<2xf4E2M1FN>
  return
}

func.func private @bitcast_splits() {
  %a = stablehlo.constant dense<0x04030201> : tensor<i32>
  %r = "stablehlo.bitcast_convert"(%a) : (tensor<i32>) -> tensor<4xui8>
  check.expect_eq_const %r, dense<[1, 2, 3, 4]> : tensor<4xui8>
  return
}

func.func private @bitcast_joins_nibbles() {
  %a = stablehlo.constant dense<[[1, 2], [15, 0]]> : tensor<2x2xui4>
  %r = "stablehlo.bitcast_convert"(%a) : (tensor<2x2xui4>) -> tensor<2xui8>
  check.expect_eq_const %r, dense<[33, 15]> : tensor<2xui8>
  return
}

func.func @main() {
  call @maximum_zeros() : () -> ()
  call @minimum_zeros() : () -> ()
  call @maximum_nan() : () -> ()
  call @minimum_nan() : () -> ()
  call @clamp_nan() : () -> ()
  call @add_zeros_and_subnormals() : () -> ()
  call @add_rounds_to_even() : () -> ()
  call @multiply_overflows() : () -> ()
  call @subtract_infinities() : () -> ()
  call @divide_by_zero() : () -> ()
  call @remainder() : () -> ()
  call @power() : () -> ()
  call @negate() : () -> ()
  call @negate_without_negative_zero() : () -> ()
  call @abs() : () -> ()
  call @sign() : () -> ()
  call @ceil() : () -> ()
  call @floor() : () -> ()
  call @round_nearest_afz() : () -> ()
  call @round_nearest_even() : () -> ()
  call @is_finite() : () -> ()
  call @is_inf() : () -> ()
  call @is_neg_inf() : () -> ()
  call @is_pos_inf() : () -> ()
  call @compare_nan() : () -> ()
  call @compare_unordered() : () -> ()
  call @compare_total_order() : () -> ()
  call @next_after() : () -> ()
  call @reduce_precision() : () -> ()
  call @reduce_precision_without_mantissa() : () -> ()
  call @convert_saturates() : () -> ()
  call @convert_to_unsigned() : () -> ()
  call @convert_to_boolean() : () -> ()
  call @convert_integer_to_boolean() : () -> ()
  call @convert_from_boolean() : () -> ()
  call @convert_unsigned_widens() : () -> ()
  call @convert_integer_rounds_once() : () -> ()
  call @convert_double_rounds_once() : () -> ()
  call @convert_without_infinity() : () -> ()
  call @bitcast_splits() : () -> ()
  call @bitcast_joins_nibbles() : () -> ()
  return
}
