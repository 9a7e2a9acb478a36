// RUN: hlo-run --no-fold %s
// RUN: hlo-run --no-fold --engine interpreter %s
// RUN: hlo-opt --stablehlo-legalize-to-linalg %s -o %t && hlo-run %t

// The results that the specification leaves open.

func.func private @signed_division() {
  %x = stablehlo.constant dense<[7, -128, -7]> : tensor<3xi8>
  %y = stablehlo.constant dense<[0, -1, 2]> : tensor<3xi8>
  %divide = stablehlo.divide %x, %y : tensor<3xi8>
  check.expect_eq_const %divide, dense<[-1, -128, -3]> : tensor<3xi8>
  %remainder = stablehlo.remainder %x, %y : tensor<3xi8>
  check.expect_eq_const %remainder, dense<[7, 0, -1]> : tensor<3xi8>
  return
}

func.func private @unsigned_division() {
  %x = stablehlo.constant dense<[7, 200]> : tensor<2xui8>
  %y = stablehlo.constant dense<[0, 255]> : tensor<2xui8>
  %divide = stablehlo.divide %x, %y : tensor<2xui8>
  check.expect_eq_const %divide, dense<[255, 0]> : tensor<2xui8>
  %remainder = stablehlo.remainder %x, %y : tensor<2xui8>
  check.expect_eq_const %remainder, dense<[7, 200]> : tensor<2xui8>
  return
}

func.func private @long_shifts() {
  %x = stablehlo.constant dense<[129, 129, 129]> : tensor<3xui8>
  %y = stablehlo.constant dense<[1, 8, 255]> : tensor<3xui8>
  %shift_left = stablehlo.shift_left %x, %y : tensor<3xui8>
  check.expect_eq_const %shift_left, dense<[2, 0, 0]> : tensor<3xui8>
  %shift_right_logical = stablehlo.shift_right_logical %x, %y : tensor<3xui8>
  check.expect_eq_const %shift_right_logical, dense<[64, 0, 0]> : tensor<3xui8>
  %shift_right_arithmetic = stablehlo.shift_right_arithmetic %x, %y : tensor<3xui8>
  check.expect_eq_const %shift_right_arithmetic, dense<[192, 255, 255]> : tensor<3xui8>
  return
}

func.func private @integer_power() {
  %x = stablehlo.constant dense<[3, 2, -1, 0, 3]> : tensor<5xi32>
  %y = stablehlo.constant dense<[4, -1, -3, 0, 64]> : tensor<5xi32>
  %power = stablehlo.power %x, %y : tensor<5xi32>
  check.expect_eq_const %power, dense<[81, 0, -1, 1, 2038349057]> : tensor<5xi32>
  return
}

func.func private @saturation() {
  %x = stablehlo.constant dense<[300.0, -300.0, 0x7FC00000, -1.9]> : tensor<4xf32>
  %r = stablehlo.convert %x : (tensor<4xf32>) -> tensor<4xi8>
  check.expect_eq_const %r, dense<[127, -128, 0, -1]> : tensor<4xi8>
  return
}

func.func private @rounds_once() {
  %x = stablehlo.constant dense<[4629700416936869889, 4629700416936869888]> : tensor<2xi64>
  %r = stablehlo.convert %x : (tensor<2xi64>) -> tensor<2xbf16>
  check.expect_eq_const %r, dense<[0x5E81, 0x5E80]> : tensor<2xbf16>
  return
}

func.func private @narrow_subnormals_round_in_their_own_format() {
  %x = stablehlo.constant dense<[0x03, 0x01, 0x77]> : tensor<3xf8E4M3>
  %r = stablehlo.reduce_precision %x, format = e4m1 : tensor<3xf8E4M3>
  check.expect_eq_const %r, dense<[0x04, 0x00, 0x78]> : tensor<3xf8E4M3>
  return
}

func.func @main() {
  call @narrow_subnormals_round_in_their_own_format() : () -> ()
  call @signed_division() : () -> ()
  call @unsigned_division() : () -> ()
  call @long_shifts() : () -> ()
  call @integer_power() : () -> ()
  call @saturation() : () -> ()
  call @rounds_once() : () -> ()
  return
}
