// Elementwise ops on integers and booleans.
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %s --engine jit --no-fold
// RUN: hlo-opt %s --inline --canonicalize | hlo-run --engine interpreter

func.func private @divide_signed() {
  %a = stablehlo.constant dense<[7, -7, 5, -128]> : tensor<4xi8>
  %b = stablehlo.constant dense<[2, 2, 0, -1]> : tensor<4xi8>
  %r = "stablehlo.divide"(%a, %b) : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  check.expect_eq_const %r, dense<[3, -3, -1, -128]> : tensor<4xi8>
  return
}

func.func private @divide_unsigned() {
  %a = stablehlo.constant dense<[200, 5]> : tensor<2xui8>
  %b = stablehlo.constant dense<[3, 0]> : tensor<2xui8>
  %r = "stablehlo.divide"(%a, %b) : (tensor<2xui8>, tensor<2xui8>) -> tensor<2xui8>
  check.expect_eq_const %r, dense<[66, 255]> : tensor<2xui8>
  return
}

func.func private @remainder_signed() {
  %a = stablehlo.constant dense<[7, -7, 5, -2147483648]> : tensor<4xi32>
  %b = stablehlo.constant dense<[-2, 2, 0, -1]> : tensor<4xi32>
  %r = "stablehlo.remainder"(%a, %b) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  check.expect_eq_const %r, dense<[1, -1, 5, 0]> : tensor<4xi32>
  return
}

func.func private @remainder_unsigned() {
  %a = stablehlo.constant dense<[18446744073709551615, 9]> : tensor<2xui64>
  %b = stablehlo.constant dense<[10, 0]> : tensor<2xui64>
  %r = "stablehlo.remainder"(%a, %b) : (tensor<2xui64>, tensor<2xui64>) -> tensor<2xui64>
  check.expect_eq_const %r, dense<[5, 9]> : tensor<2xui64>
  return
}

func.func private @add_wraps() {
  %a = stablehlo.constant dense<[7, -8]> : tensor<2xi4>
  %b = stablehlo.constant dense<[1, -1]> : tensor<2xi4>
  %r = "stablehlo.add"(%a, %b) : (tensor<2xi4>, tensor<2xi4>) -> tensor<2xi4>
  check.expect_eq_const %r, dense<[-8, 7]> : tensor<2xi4>
  return
}

func.func private @add_booleans() {
  %a = stablehlo.constant dense<[false, true, true]> : tensor<3xi1>
  %b = stablehlo.constant dense<[false, false, true]> : tensor<3xi1>
  %r = "stablehlo.add"(%a, %b) : (tensor<3xi1>, tensor<3xi1>) -> tensor<3xi1>
  check.expect_eq_const %r, dense<[false, true, true]> : tensor<3xi1>
  return
}

func.func private @multiply_booleans() {
  %a = stablehlo.constant dense<[false, true, true]> : tensor<3xi1>
  %b = stablehlo.constant dense<[false, false, true]> : tensor<3xi1>
  %r = "stablehlo.multiply"(%a, %b) : (tensor<3xi1>, tensor<3xi1>) -> tensor<3xi1>
  check.expect_eq_const %r, dense<[false, false, true]> : tensor<3xi1>
  return
}

func.func private @subtract_wraps() {
  %a = stablehlo.constant dense<[0, 3]> : tensor<2xui2>
  %b = stablehlo.constant dense<[1, 1]> : tensor<2xui2>
  %r = "stablehlo.subtract"(%a, %b) : (tensor<2xui2>, tensor<2xui2>) -> tensor<2xui2>
  check.expect_eq_const %r, dense<[3, 2]> : tensor<2xui2>
  return
}

func.func private @add_empty() {
  %a = stablehlo.constant dense<> : tensor<0x3xi32>
  %b = stablehlo.constant dense<> : tensor<0x3xi32>
  %r = "stablehlo.add"(%a, %b) : (tensor<0x3xi32>, tensor<0x3xi32>) -> tensor<0x3xi32>
  check.expect_eq_const %r, dense<> : tensor<0x3xi32>
  return
}

func.func private @mulhi_signed() {
  %a = stablehlo.constant dense<[-128, -1]> : tensor<2xi8>
  %b = stablehlo.constant dense<[-128, 1]> : tensor<2xi8>
  %r = "chlo.mulhi"(%a, %b) : (tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
  check.expect_eq_const %r, dense<[64, -1]> : tensor<2xi8>
  return
}

func.func private @mulhi_unsigned() {
  %a = stablehlo.constant dense<18446744073709551615> : tensor<ui64>
  %b = stablehlo.constant dense<18446744073709551615> : tensor<ui64>
  %r = "mhlo.mulhi"(%a, %b) : (tensor<ui64>, tensor<ui64>) -> tensor<ui64>
  check.expect_eq_const %r, dense<18446744073709551614> : tensor<ui64>
  return
}

func.func private @power_integers() {
  %a = stablehlo.constant dense<[2, 2, -1, -1, 1, 0, 3]> : tensor<7xi8>
  %b = stablehlo.constant dense<[7, -1, -3, -2, -5, 0, 5]> : tensor<7xi8>
  %r = "stablehlo.power"(%a, %b) : (tensor<7xi8>, tensor<7xi8>) -> tensor<7xi8>
  check.expect_eq_const %r, dense<[-128, 0, -1, 1, 1, 1, -13]> : tensor<7xi8>
  return
}

func.func private @shift_left() {
  %a = stablehlo.constant dense<[1, 1, 1, -1]> : tensor<4xi8>
  %b = stablehlo.constant dense<[7, 8, -1, 1]> : tensor<4xi8>
  %r = "stablehlo.shift_left"(%a, %b) : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  check.expect_eq_const %r, dense<[-128, 0, 0, -2]> : tensor<4xi8>
  return
}

func.func private @shift_right_logical() {
  %a = stablehlo.constant dense<[-128, -1, -1]> : tensor<3xi8>
  %b = stablehlo.constant dense<[7, 8, -1]> : tensor<3xi8>
  %r = "stablehlo.shift_right_logical"(%a, %b) : (tensor<3xi8>, tensor<3xi8>) -> tensor<3xi8>
  check.expect_eq_const %r, dense<[1, 0, 0]> : tensor<3xi8>
  return
}

func.func private @shift_right_arithmetic_unsigned() {
  %a = stablehlo.constant dense<[128, 128, 64]> : tensor<3xui8>
  %b = stablehlo.constant dense<[1, 200, 8]> : tensor<3xui8>
  %r = "stablehlo.shift_right_arithmetic"(%a, %b) : (tensor<3xui8>, tensor<3xui8>) -> tensor<3xui8>
  check.expect_eq_const %r, dense<[192, 255, 0]> : tensor<3xui8>
  return
}

func.func private @and() {
  %a = stablehlo.constant dense<[12, -1]> : tensor<2xi16>
  %b = stablehlo.constant dense<[10, 5]> : tensor<2xi16>
  %r = "stablehlo.and"(%a, %b) : (tensor<2xi16>, tensor<2xi16>) -> tensor<2xi16>
  check.expect_eq_const %r, dense<[8, 5]> : tensor<2xi16>
  return
}

func.func private @or() {
  %a = stablehlo.constant dense<[12, -1]> : tensor<2xi16>
  %b = stablehlo.constant dense<[10, 5]> : tensor<2xi16>
  %r = "stablehlo.or"(%a, %b) : (tensor<2xi16>, tensor<2xi16>) -> tensor<2xi16>
  check.expect_eq_const %r, dense<[14, -1]> : tensor<2xi16>
  return
}

func.func private @xor() {
  %a = stablehlo.constant dense<[true, true]> : tensor<2xi1>
  %b = stablehlo.constant dense<[false, true]> : tensor<2xi1>
  %r = "stablehlo.xor"(%a, %b) : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
  check.expect_eq_const %r, dense<[true, false]> : tensor<2xi1>
  return
}

func.func private @not() {
  %a = stablehlo.constant dense<[0, 9]> : tensor<2xui4>
  %r = "stablehlo.not"(%a) : (tensor<2xui4>) -> tensor<2xui4>
  check.expect_eq_const %r, dense<[15, 6]> : tensor<2xui4>
  return
}

func.func private @abs() {
  %a = stablehlo.constant dense<[-128, -3]> : tensor<2xi8>
  %r = "stablehlo.abs"(%a) : (tensor<2xi8>) -> tensor<2xi8>
  check.expect_eq_const %r, dense<[-128, 3]> : tensor<2xi8>
  return
}

func.func private @negate_unsigned() {
  %a = stablehlo.constant dense<[0, 1]> : tensor<2xui16>
  %r = "stablehlo.negate"(%a) : (tensor<2xui16>) -> tensor<2xui16>
  check.expect_eq_const %r, dense<[0, 65535]> : tensor<2xui16>
  return
}

func.func private @sign() {
  %a = stablehlo.constant dense<[-9, 0, 4]> : tensor<3xi64>
  %r = "stablehlo.sign"(%a) : (tensor<3xi64>) -> tensor<3xi64>
  check.expect_eq_const %r, dense<[-1, 0, 1]> : tensor<3xi64>
  return
}

func.func private @popcnt() {
  %a = stablehlo.constant dense<[-1, 5]> : tensor<2xi4>
  %r = "stablehlo.popcnt"(%a) : (tensor<2xi4>) -> tensor<2xi4>
  check.expect_eq_const %r, dense<[4, 2]> : tensor<2xi4>
  return
}

func.func private @count_leading_zeros() {
  %a = stablehlo.constant dense<[0, 1, -1]> : tensor<3xi16>
  %r = "stablehlo.count_leading_zeros"(%a) : (tensor<3xi16>) -> tensor<3xi16>
  check.expect_eq_const %r, dense<[16, 15, 0]> : tensor<3xi16>
  return
}

func.func private @maximum_unsigned() {
  %a = stablehlo.constant dense<[200, 1]> : tensor<2xui8>
  %b = stablehlo.constant dense<[100, 2]> : tensor<2xui8>
  %r = "stablehlo.maximum"(%a, %b) : (tensor<2xui8>, tensor<2xui8>) -> tensor<2xui8>
  check.expect_eq_const %r, dense<[200, 2]> : tensor<2xui8>
  return
}

func.func private @minimum_booleans() {
  %a = stablehlo.constant dense<[true, true]> : tensor<2xi1>
  %b = stablehlo.constant dense<[false, true]> : tensor<2xi1>
  %r = "stablehlo.minimum"(%a, %b) : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
  check.expect_eq_const %r, dense<[false, true]> : tensor<2xi1>
  return
}

func.func private @compare_unsigned() {
  %a = stablehlo.constant dense<[4294967295, 0]> : tensor<2xui32>
  %b = stablehlo.constant dense<[1, 1]> : tensor<2xui32>
  %r = stablehlo.compare GT, %a, %b : (tensor<2xui32>, tensor<2xui32>) -> tensor<2xi1>
  check.expect_eq_const %r, dense<[true, false]> : tensor<2xi1>
  return
}

func.func private @compare_booleans() {
  %a = stablehlo.constant dense<[false, true]> : tensor<2xi1>
  %b = stablehlo.constant dense<[true, false]> : tensor<2xi1>
  %r = stablehlo.compare LT, %a, %b : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
  check.expect_eq_const %r, dense<[true, false]> : tensor<2xi1>
  return
}

func.func private @select_by_scalar() {
  %a = stablehlo.constant dense<false> : tensor<i1>
  %b = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %c = stablehlo.constant dense<[3, 4]> : tensor<2xi32>
  %r = "stablehlo.select"(%a, %b, %c) : (tensor<i1>, tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  check.expect_eq_const %r, dense<[3, 4]> : tensor<2xi32>
  return
}

func.func private @clamp_by_scalars() {
  %a = stablehlo.constant dense<2> : tensor<i32>
  %b = stablehlo.constant dense<[1, 3, 9]> : tensor<3xi32>
  %c = stablehlo.constant dense<5> : tensor<i32>
  %r = "stablehlo.clamp"(%a, %b, %c) : (tensor<i32>, tensor<3xi32>, tensor<i32>) -> tensor<3xi32>
  check.expect_eq_const %r, dense<[2, 3, 5]> : tensor<3xi32>
  return
}

func.func private @clamp_crossed_limits() {
  %a = stablehlo.constant dense<5> : tensor<i32>
  %b = stablehlo.constant dense<[1, 9]> : tensor<2xi32>
  %c = stablehlo.constant dense<2> : tensor<i32>
  %r = "stablehlo.clamp"(%a, %b, %c) : (tensor<i32>, tensor<2xi32>, tensor<i32>) -> tensor<2xi32>
  check.expect_eq_const %r, dense<[2, 2]> : tensor<2xi32>
  return
}

func.func private @map() {
  %a = stablehlo.constant dense<[5, 1]> : tensor<2xi32>
  %b = stablehlo.constant dense<[2, 3]> : tensor<2xi32>
  %r = "stablehlo.map"(%a, %b) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %z = stablehlo.subtract %x, %y : tensor<i32>
    stablehlo.return %z : tensor<i32>
  }) {dimensions = array<i64: 0>}
      : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  check.expect_eq_const %r, dense<[3, -2]> : tensor<2xi32>
  return
}

func.func private @broadcast_add() {
  %a = stablehlo.constant dense<[[1], [2]]> : tensor<2x1xi32>
  %b = stablehlo.constant dense<[10, 20, 30]> : tensor<3xi32>
  %r = "chlo.broadcast_add"(%a, %b) : (tensor<2x1xi32>, tensor<3xi32>) -> tensor<2x3xi32>
  check.expect_eq_const %r, dense<[[11, 21, 31], [12, 22, 32]]> : tensor<2x3xi32>
  return
}

func.func private @broadcast_select() {
  %a = stablehlo.constant dense<[true, false]> : tensor<2xi1>
  %b = stablehlo.constant dense<[[1], [2]]> : tensor<2x1xi32>
  %c = stablehlo.constant dense<0> : tensor<i32>
  %r = "chlo.broadcast_select"(%a, %b, %c) : (tensor<2xi1>, tensor<2x1xi32>, tensor<i32>) -> tensor<2x2xi32>
  check.expect_eq_const %r, dense<[[1, 0], [2, 0]]> : tensor<2x2xi32>
  return
}

func.func @main() {
  call @divide_signed() : () -> ()
  call @divide_unsigned() : () -> ()
  call @remainder_signed() : () -> ()
  call @remainder_unsigned() : () -> ()
  call @add_wraps() : () -> ()
  call @add_booleans() : () -> ()
  call @multiply_booleans() : () -> ()
  call @subtract_wraps() : () -> ()
  call @add_empty() : () -> ()
  call @mulhi_signed() : () -> ()
  call @mulhi_unsigned() : () -> ()
  call @power_integers() : () -> ()
  call @shift_left() : () -> ()
  call @shift_right_logical() : () -> ()
  call @shift_right_arithmetic_unsigned() : () -> ()
  call @and() : () -> ()
  call @or() : () -> ()
  call @xor() : () -> ()
  call @not() : () -> ()
  call @abs() : () -> ()
  call @negate_unsigned() : () -> ()
  call @sign() : () -> ()
  call @popcnt() : () -> ()
  call @count_leading_zeros() : () -> ()
  call @maximum_unsigned() : () -> ()
  call @minimum_booleans() : () -> ()
  call @compare_unsigned() : () -> ()
  call @compare_booleans() : () -> ()
  call @select_by_scalar() : () -> ()
  call @clamp_by_scalars() : () -> ()
  call @clamp_crossed_limits() : () -> ()
  call @map() : () -> ()
  call @broadcast_add() : () -> ()
  call @broadcast_select() : () -> ()
  return
}
