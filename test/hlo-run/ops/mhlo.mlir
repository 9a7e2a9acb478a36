// Ops that only MHLO has, and its forms of 2020.
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %s --engine jit --no-fold
// RUN: hlo-opt %s --inline --canonicalize | hlo-run --engine interpreter

func.func private @stochastic_convert() {
  %a = stablehlo.constant dense<[1.25, 1.25, -1.25, 1000.0, 0x7E00]> : tensor<5xf16>
  %b = stablehlo.constant dense<[16383, 16384, 0, 0, 0]> : tensor<5xui16>
  %r = "mhlo.stochastic_convert"(%a, %b) : (tensor<5xf16>, tensor<5xui16>) -> tensor<5xi8>
  check.expect_eq_const %r, dense<[2, 1, -2, 127, 0]> : tensor<5xi8>
  return
}

func.func private @dequantize() {
  %a = stablehlo.constant dense<[0x010203FF]> : tensor<1xi32>
  %r = "mhlo.dequantize"(%a) {min_range = 1.0 : f32, max_range = 256.0 : f32,
      mode = #mhlo<dequantize_mode MIN_COMBINED>, transpose_output = false}
      : (tensor<1xi32>) -> tensor<4xbf16>
  check.expect_eq_const %r, dense<[2.0, 3.0, 4.0, 256.0]> : tensor<4xbf16>
  return
}

func.func private @bitcast() {
  %a = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %r = "mhlo.bitcast"(%a) : (tensor<2x3xi32>) -> tensor<3x2xi32>
  check.expect_eq_const %r, dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  return
}

func.func private @add_dependency() {
  %a = stablehlo.constant dense<4> : tensor<i32>
  %token = mhlo.create_token : !mhlo.token
  %r = mhlo.add_dependency %a, %token : (tensor<i32>, !mhlo.token) -> tensor<i32>
  check.expect_eq_const %r, dense<4> : tensor<i32>
  return
}

func.func private @erf() {
  %a = stablehlo.constant dense<[0.0, 0xFFF0000000000000]> : tensor<2xf64>
  %r = "mhlo.erf"(%a) : (tensor<2xf64>) -> tensor<2xf64>
  check.expect_eq_const %r, dense<[0.0, -1.0]> : tensor<2xf64>
  return
}

func.func private @if_with_operands() {
  %a = stablehlo.constant dense<false> : tensor<i1>
  %b = stablehlo.constant dense<1> : tensor<i32>
  %c = stablehlo.constant dense<2> : tensor<i32>
  %r = "mhlo.if"(%a, %b, %c) ({
  ^bb0(%x: tensor<i32>):
    mhlo.return %x : tensor<i32>
  }, {
  ^bb0(%x: tensor<i32>):
    %z = mhlo.negate %x : tensor<i32>
    mhlo.return %z : tensor<i32>
  }) : (tensor<i1>, tensor<i32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %r, dense<-2> : tensor<i32>
  return
}

func.func private @sort_into_tuple() {
  %a = stablehlo.constant dense<[9, 1]> : tensor<2xi32>
  %b = stablehlo.constant dense<[3, 4]> : tensor<2xi8>
  %both = "mhlo.sort"(%a, %b) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>, %i: tensor<i8>, %j: tensor<i8>):
    %z = "mhlo.compare"(%x, %y) {comparison_direction = "LT"} : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %z : tensor<i1>
  }) : (tensor<2xi32>, tensor<2xi8>) -> tuple<tensor<2xi32>, tensor<2xi8>>
  %r = mhlo.get_tuple_element %both[1] : (tuple<tensor<2xi32>, tensor<2xi8>>) -> tensor<2xi8>
  check.expect_eq_const %r, dense<[4, 3]> : tensor<2xi8>
  return
}

func.func @main() {
  call @stochastic_convert() : () -> ()
  call @dequantize() : () -> ()
  call @bitcast() : () -> ()
  call @add_dependency() : () -> ()
  call @erf() : () -> ()
  call @if_with_operands() : () -> ()
  call @sort_into_tuple() : () -> ()
  return
}
