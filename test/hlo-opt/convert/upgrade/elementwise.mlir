// Ops as MHLO spelled them in 2020: their upgraded form, and their results before and after.
// RUN: hlo-opt %s --mhlo-upgrade -o %t && FileCheck %s < %t
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %t --no-fold

// CHECK-LABEL: func.func @constant(
// CHECK: mhlo.constant dense<3>
func.func @constant() {
  %0 = "mhlo.constant"() {value = dense<3> : tensor<i32>} : () -> tensor<i32>
  check.expect_eq_const %0, dense<3> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @abs(
// CHECK: mhlo.abs
func.func @abs() {
  %0 = mhlo.constant dense<-2.000000> : tensor<f32>
  %result = "mhlo.abs"(%0) : (tensor<f32>) -> tensor<f32>
  check.expect_almost_eq_const %result, dense<2.000000> : tensor<f32>
  return
}

// CHECK-LABEL: func.func @ceil(
// CHECK: mhlo.ceil
func.func @ceil() {
  %0 = mhlo.constant dense<1.500000> : tensor<f32>
  %result = "mhlo.ceil"(%0) : (tensor<f32>) -> tensor<f32>
  check.expect_almost_eq_const %result, dense<2.000000> : tensor<f32>
  return
}

// CHECK-LABEL: func.func @cosine(
// CHECK: mhlo.cosine
func.func @cosine() {
  %0 = mhlo.constant dense<1.000000> : tensor<f32>
  %result = "mhlo.cosine"(%0) : (tensor<f32>) -> tensor<f32>
  check.expect_almost_eq_const %result, dense<0.540302> : tensor<f32>
  return
}

// CHECK-LABEL: func.func @exponential(
// CHECK: mhlo.exponential
func.func @exponential() {
  %0 = mhlo.constant dense<1.000000> : tensor<f32>
  %result = "mhlo.exponential"(%0) : (tensor<f32>) -> tensor<f32>
  check.expect_almost_eq_const %result, dense<2.718282> : tensor<f32>
  return
}

// CHECK-LABEL: func.func @exponential_minus_one(
// CHECK: mhlo.exponential_minus_one
func.func @exponential_minus_one() {
  %0 = mhlo.constant dense<1.000000> : tensor<f32>
  %result = "mhlo.exponential_minus_one"(%0) : (tensor<f32>) -> tensor<f32>
  check.expect_almost_eq_const %result, dense<1.718282> : tensor<f32>
  return
}

// CHECK-LABEL: func.func @floor(
// CHECK: mhlo.floor
func.func @floor() {
  %0 = mhlo.constant dense<-1.500000> : tensor<f32>
  %result = "mhlo.floor"(%0) : (tensor<f32>) -> tensor<f32>
  check.expect_almost_eq_const %result, dense<-2.000000> : tensor<f32>
  return
}

// CHECK-LABEL: func.func @log(
// CHECK: mhlo.log
func.func @log() {
  %0 = mhlo.constant dense<2.000000> : tensor<f32>
  %result = "mhlo.log"(%0) : (tensor<f32>) -> tensor<f32>
  check.expect_almost_eq_const %result, dense<0.693147> : tensor<f32>
  return
}

// CHECK-LABEL: func.func @log_plus_one(
// CHECK: mhlo.log_plus_one
func.func @log_plus_one() {
  %0 = mhlo.constant dense<1.000000> : tensor<f32>
  %result = "mhlo.log_plus_one"(%0) : (tensor<f32>) -> tensor<f32>
  check.expect_almost_eq_const %result, dense<0.693147> : tensor<f32>
  return
}

// CHECK-LABEL: func.func @logistic(
// CHECK: mhlo.logistic
func.func @logistic() {
  %0 = mhlo.constant dense<0.000000> : tensor<f32>
  %result = "mhlo.logistic"(%0) : (tensor<f32>) -> tensor<f32>
  check.expect_almost_eq_const %result, dense<0.500000> : tensor<f32>
  return
}

// CHECK-LABEL: func.func @negate(
// CHECK: mhlo.negate
func.func @negate() {
  %0 = mhlo.constant dense<2.000000> : tensor<f32>
  %result = "mhlo.negate"(%0) : (tensor<f32>) -> tensor<f32>
  check.expect_almost_eq_const %result, dense<-2.000000> : tensor<f32>
  return
}

// CHECK-LABEL: func.func @round_nearest_afz(
// CHECK: mhlo.round_nearest_afz
func.func @round_nearest_afz() {
  %0 = mhlo.constant dense<2.500000> : tensor<f32>
  %result = "mhlo.round_nearest_afz"(%0) : (tensor<f32>) -> tensor<f32>
  check.expect_almost_eq_const %result, dense<3.000000> : tensor<f32>
  return
}

// CHECK-LABEL: func.func @rsqrt(
// CHECK: mhlo.rsqrt
func.func @rsqrt() {
  %0 = mhlo.constant dense<4.000000> : tensor<f32>
  %result = "mhlo.rsqrt"(%0) : (tensor<f32>) -> tensor<f32>
  check.expect_almost_eq_const %result, dense<0.500000> : tensor<f32>
  return
}

// CHECK-LABEL: func.func @sign(
// CHECK: mhlo.sign
func.func @sign() {
  %0 = mhlo.constant dense<-3.000000> : tensor<f32>
  %result = "mhlo.sign"(%0) : (tensor<f32>) -> tensor<f32>
  check.expect_almost_eq_const %result, dense<-1.000000> : tensor<f32>
  return
}

// CHECK-LABEL: func.func @sine(
// CHECK: mhlo.sine
func.func @sine() {
  %0 = mhlo.constant dense<1.000000> : tensor<f32>
  %result = "mhlo.sine"(%0) : (tensor<f32>) -> tensor<f32>
  check.expect_almost_eq_const %result, dense<0.841471> : tensor<f32>
  return
}

// CHECK-LABEL: func.func @sqrt(
// CHECK: mhlo.sqrt
func.func @sqrt() {
  %0 = mhlo.constant dense<9.000000> : tensor<f32>
  %result = "mhlo.sqrt"(%0) : (tensor<f32>) -> tensor<f32>
  check.expect_almost_eq_const %result, dense<3.000000> : tensor<f32>
  return
}

// CHECK-LABEL: func.func @tanh(
// CHECK: mhlo.tanh
func.func @tanh() {
  %0 = mhlo.constant dense<1.000000> : tensor<f32>
  %result = "mhlo.tanh"(%0) : (tensor<f32>) -> tensor<f32>
  check.expect_almost_eq_const %result, dense<0.761594> : tensor<f32>
  return
}

// CHECK-LABEL: func.func @count_leading_zeros(
// CHECK: mhlo.count_leading_zeros
func.func @count_leading_zeros() {
  %0 = mhlo.constant dense<1> : tensor<i32>
  %result = "mhlo.count_leading_zeros"(%0) : (tensor<i32>) -> tensor<i32>
  check.expect_eq_const %result, dense<31> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @not(
// CHECK: mhlo.not
func.func @not() {
  %0 = mhlo.constant dense<5> : tensor<i32>
  %result = "mhlo.not"(%0) : (tensor<i32>) -> tensor<i32>
  check.expect_eq_const %result, dense<-6> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @popcnt(
// CHECK: mhlo.popcnt
func.func @popcnt() {
  %0 = mhlo.constant dense<7> : tensor<i32>
  %result = "mhlo.popcnt"(%0) : (tensor<i32>) -> tensor<i32>
  check.expect_eq_const %result, dense<3> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @convert(
// CHECK: mhlo.convert
func.func @convert() {
  %0 = mhlo.constant dense<2.75> : tensor<f32>
  %result = "mhlo.convert"(%0) : (tensor<f32>) -> tensor<i32>
  check.expect_eq_const %result, dense<2> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @is_finite(
// CHECK: mhlo.is_finite
func.func @is_finite() {
  %0 = mhlo.constant dense<0x7F800000> : tensor<f32>
  %result = "mhlo.is_finite"(%0) : (tensor<f32>) -> tensor<i1>
  check.expect_eq_const %result, dense<false> : tensor<i1>
  return
}

// CHECK-LABEL: func.func @real(
// CHECK: mhlo.real
func.func @real() {
  %0 = mhlo.constant dense<(1.0, 2.0)> : tensor<complex<f32>>
  %result = "mhlo.real"(%0) : (tensor<complex<f32>>) -> tensor<f32>
  check.expect_almost_eq_const %result, dense<1.0> : tensor<f32>
  return
}

// CHECK-LABEL: func.func @imag(
// CHECK: mhlo.imag
func.func @imag() {
  %0 = mhlo.constant dense<(1.0, 2.0)> : tensor<complex<f32>>
  %result = "mhlo.imag"(%0) : (tensor<complex<f32>>) -> tensor<f32>
  check.expect_almost_eq_const %result, dense<2.0> : tensor<f32>
  return
}

// CHECK-LABEL: func.func @bitcast_convert(
// CHECK: mhlo.bitcast_convert
func.func @bitcast_convert() {
  %0 = mhlo.constant dense<1.0> : tensor<f32>
  %result = "mhlo.bitcast_convert"(%0) : (tensor<f32>) -> tensor<i32>
  check.expect_eq_const %result, dense<1065353216> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @copy(
// CHECK: mhlo.copy
func.func @copy() {
  %0 = mhlo.constant dense<4> : tensor<i32>
  %result = "mhlo.copy"(%0) : (tensor<i32>) -> tensor<i32>
  check.expect_eq_const %result, dense<4> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @add(
// CHECK: mhlo.add
func.func @add() {
  %0 = mhlo.constant dense<12> : tensor<i32>
  %1 = mhlo.constant dense<2> : tensor<i32>
  %result = "mhlo.add"(%0, %1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %result, dense<14> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @subtract(
// CHECK: mhlo.subtract
func.func @subtract() {
  %0 = mhlo.constant dense<12> : tensor<i32>
  %1 = mhlo.constant dense<2> : tensor<i32>
  %result = "mhlo.subtract"(%0, %1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %result, dense<10> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @multiply(
// CHECK: mhlo.multiply
func.func @multiply() {
  %0 = mhlo.constant dense<12> : tensor<i32>
  %1 = mhlo.constant dense<2> : tensor<i32>
  %result = "mhlo.multiply"(%0, %1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %result, dense<24> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @divide(
// CHECK: mhlo.divide
func.func @divide() {
  %0 = mhlo.constant dense<12> : tensor<i32>
  %1 = mhlo.constant dense<2> : tensor<i32>
  %result = "mhlo.divide"(%0, %1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %result, dense<6> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @maximum(
// CHECK: mhlo.maximum
func.func @maximum() {
  %0 = mhlo.constant dense<12> : tensor<i32>
  %1 = mhlo.constant dense<2> : tensor<i32>
  %result = "mhlo.maximum"(%0, %1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %result, dense<12> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @minimum(
// CHECK: mhlo.minimum
func.func @minimum() {
  %0 = mhlo.constant dense<12> : tensor<i32>
  %1 = mhlo.constant dense<2> : tensor<i32>
  %result = "mhlo.minimum"(%0, %1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %result, dense<2> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @power(
// CHECK: mhlo.power
func.func @power() {
  %0 = mhlo.constant dense<12> : tensor<i32>
  %1 = mhlo.constant dense<2> : tensor<i32>
  %result = "mhlo.power"(%0, %1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %result, dense<144> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @remainder(
// CHECK: mhlo.remainder
func.func @remainder() {
  %0 = mhlo.constant dense<12> : tensor<i32>
  %1 = mhlo.constant dense<2> : tensor<i32>
  %result = "mhlo.remainder"(%0, %1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %result, dense<0> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @shift_left(
// CHECK: mhlo.shift_left
func.func @shift_left() {
  %0 = mhlo.constant dense<12> : tensor<i32>
  %1 = mhlo.constant dense<2> : tensor<i32>
  %result = "mhlo.shift_left"(%0, %1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %result, dense<48> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @shift_right_arithmetic(
// CHECK: mhlo.shift_right_arithmetic
func.func @shift_right_arithmetic() {
  %0 = mhlo.constant dense<12> : tensor<i32>
  %1 = mhlo.constant dense<2> : tensor<i32>
  %result = "mhlo.shift_right_arithmetic"(%0, %1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %result, dense<3> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @shift_right_logical(
// CHECK: mhlo.shift_right_logical
func.func @shift_right_logical() {
  %0 = mhlo.constant dense<12> : tensor<i32>
  %1 = mhlo.constant dense<2> : tensor<i32>
  %result = "mhlo.shift_right_logical"(%0, %1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %result, dense<3> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @xor(
// CHECK: mhlo.xor
func.func @xor() {
  %0 = mhlo.constant dense<12> : tensor<i32>
  %1 = mhlo.constant dense<2> : tensor<i32>
  %result = "mhlo.xor"(%0, %1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %result, dense<14> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @and(
// CHECK: mhlo.and
func.func @and() {
  %0 = mhlo.constant dense<12> : tensor<i32>
  %1 = mhlo.constant dense<2> : tensor<i32>
  %result = "mhlo.and"(%0, %1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %result, dense<0> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @or(
// CHECK: mhlo.or
func.func @or() {
  %0 = mhlo.constant dense<12> : tensor<i32>
  %1 = mhlo.constant dense<2> : tensor<i32>
  %result = "mhlo.or"(%0, %1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %result, dense<14> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @atan2(
// CHECK: mhlo.atan2
func.func @atan2() {
  %0 = mhlo.constant dense<1.000000> : tensor<f32>
  %1 = mhlo.constant dense<1.000000> : tensor<f32>
  %result = "mhlo.atan2"(%0, %1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  check.expect_almost_eq_const %result, dense<0.785398> : tensor<f32>
  return
}

// CHECK-LABEL: func.func @complex(
// CHECK: mhlo.complex
func.func @complex() {
  %0 = mhlo.constant dense<1.0> : tensor<f32>
  %1 = mhlo.constant dense<2.0> : tensor<f32>
  %result = "mhlo.complex"(%0, %1) : (tensor<f32>, tensor<f32>) -> tensor<complex<f32>>
  check.expect_almost_eq_const %result, dense<(1.0, 2.0)> : tensor<complex<f32>>
  return
}

// CHECK-LABEL: func.func @compare(
// CHECK: mhlo.compare LT
func.func @compare() {
  %0 = mhlo.constant dense<1> : tensor<i32>
  %1 = mhlo.constant dense<2> : tensor<i32>
  %result = "mhlo.compare"(%0, %1) {comparison_direction = "LT"} : (tensor<i32>, tensor<i32>) -> tensor<i1>
  check.expect_eq_const %result, dense<true> : tensor<i1>
  return
}

// CHECK-LABEL: func.func @select(
// CHECK: mhlo.select
func.func @select() {
  %0 = mhlo.constant dense<false> : tensor<i1>
  %1 = mhlo.constant dense<1> : tensor<i32>
  %2 = mhlo.constant dense<2> : tensor<i32>
  %result = "mhlo.select"(%0, %1, %2) : (tensor<i1>, tensor<i32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %result, dense<2> : tensor<i32>
  return
}

// CHECK-LABEL: func.func @clamp(
// CHECK: mhlo.clamp
func.func @clamp() {
  %0 = mhlo.constant dense<0> : tensor<i32>
  %1 = mhlo.constant dense<[-1, 9]> : tensor<2xi32>
  %2 = mhlo.constant dense<5> : tensor<i32>
  %result = "mhlo.clamp"(%0, %1, %2) : (tensor<i32>, tensor<2xi32>, tensor<i32>) -> tensor<2xi32>
  check.expect_eq_const %result, dense<[0, 5]> : tensor<2xi32>
  return
}

// CHECK-LABEL: func.func @map(
// CHECK: mhlo.map
func.func @map() {
  %0 = mhlo.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %1 = mhlo.constant dense<[3.0, 4.0]> : tensor<2xf32>
  %result = "mhlo.map"(%0, %1) ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %r = "mhlo.add"(%p, %q) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    "mhlo.return"(%r) : (tensor<f32>) -> ()
  }) {dimensions = dense<[0]> : tensor<1xi64>} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  check.expect_almost_eq_const %result, dense<[4.0, 6.0]> : tensor<2xf32>
  return
}

// CHECK-LABEL: func.func @dequantize(
// CHECK: mhlo.shift_right_logical
func.func @dequantize() {
  %0 = mhlo.constant dense<[0x0102FF04]> : tensor<1xi32>
  %result = "mhlo.dequantize"(%0) {min_range = 1.0 : f32, max_range = 256.0 : f32, mode = "MIN_COMBINED", transpose_output = false} : (tensor<1xi32>) -> tensor<4xbf16>
  check.expect_almost_eq_const %result, dense<[2.0, 3.0, 256.0, 5.0]> : tensor<4xbf16>
  return
}

// CHECK-LABEL: func.func @dequantize_halves(
// CHECK: mhlo.transpose
func.func @dequantize_halves() {
  %0 = mhlo.constant dense<[[0x00010002]]> : tensor<1x1xi32>
  %result = "mhlo.dequantize"(%0) {min_range = 0.0 : f32, max_range = 65536.0 : f32, mode = "MIN_COMBINED", transpose_output = true, is_16bits = true} : (tensor<1x1xi32>) -> tensor<2x1xbf16>
  check.expect_almost_eq_const %result, dense<[[1.0], [2.0]]> : tensor<2x1xbf16>
  return
}

func.func @main() {
  call @constant() : () -> ()
  call @abs() : () -> ()
  call @ceil() : () -> ()
  call @cosine() : () -> ()
  call @exponential() : () -> ()
  call @exponential_minus_one() : () -> ()
  call @floor() : () -> ()
  call @log() : () -> ()
  call @log_plus_one() : () -> ()
  call @logistic() : () -> ()
  call @negate() : () -> ()
  call @round_nearest_afz() : () -> ()
  call @rsqrt() : () -> ()
  call @sign() : () -> ()
  call @sine() : () -> ()
  call @sqrt() : () -> ()
  call @tanh() : () -> ()
  call @count_leading_zeros() : () -> ()
  call @not() : () -> ()
  call @popcnt() : () -> ()
  call @convert() : () -> ()
  call @is_finite() : () -> ()
  call @real() : () -> ()
  call @imag() : () -> ()
  call @bitcast_convert() : () -> ()
  call @copy() : () -> ()
  call @add() : () -> ()
  call @subtract() : () -> ()
  call @multiply() : () -> ()
  call @divide() : () -> ()
  call @maximum() : () -> ()
  call @minimum() : () -> ()
  call @power() : () -> ()
  call @remainder() : () -> ()
  call @shift_left() : () -> ()
  call @shift_right_arithmetic() : () -> ()
  call @shift_right_logical() : () -> ()
  call @xor() : () -> ()
  call @and() : () -> ()
  call @or() : () -> ()
  call @atan2() : () -> ()
  call @complex() : () -> ()
  call @compare() : () -> ()
  call @select() : () -> ()
  call @clamp() : () -> ()
  call @map() : () -> ()
  call @dequantize() : () -> ()
  call @dequantize_halves() : () -> ()
  return
}
