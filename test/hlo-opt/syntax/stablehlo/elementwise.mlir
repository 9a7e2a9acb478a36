// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// Each op is written in generic form, and must print as it does in jaxlib 0.10.2.

// CHECK-LABEL: @constant(
// CHECK-NEXT: %c = stablehlo.constant dense<[1, -2]> : tensor<2xi4>
func.func @constant() {
  %0 = "stablehlo.constant"() {value = dense<[1, -2]> : tensor<2xi4>} : () -> tensor<2xi4>
  return
}

// CHECK-LABEL: @abs(
// CHECK-NEXT: %0 = stablehlo.abs %arg0 : tensor<4xf32>
func.func @abs(%f: tensor<4xf32>) {
  %0 = "stablehlo.abs"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @cbrt(
// CHECK-NEXT: %0 = stablehlo.cbrt %arg0 : tensor<4xf32>
func.func @cbrt(%f: tensor<4xf32>) {
  %0 = "stablehlo.cbrt"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @ceil(
// CHECK-NEXT: %0 = stablehlo.ceil %arg0 : tensor<4xf32>
func.func @ceil(%f: tensor<4xf32>) {
  %0 = "stablehlo.ceil"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @cosine(
// CHECK-NEXT: %0 = stablehlo.cosine %arg0 : tensor<4xf32>
func.func @cosine(%f: tensor<4xf32>) {
  %0 = "stablehlo.cosine"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @exponential(
// CHECK-NEXT: %0 = stablehlo.exponential %arg0 : tensor<4xf32>
func.func @exponential(%f: tensor<4xf32>) {
  %0 = "stablehlo.exponential"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @exponential_minus_one(
// CHECK-NEXT: %0 = stablehlo.exponential_minus_one %arg0 : tensor<4xf32>
func.func @exponential_minus_one(%f: tensor<4xf32>) {
  %0 = "stablehlo.exponential_minus_one"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @floor(
// CHECK-NEXT: %0 = stablehlo.floor %arg0 : tensor<4xf32>
func.func @floor(%f: tensor<4xf32>) {
  %0 = "stablehlo.floor"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @log(
// CHECK-NEXT: %0 = stablehlo.log %arg0 : tensor<4xf32>
func.func @log(%f: tensor<4xf32>) {
  %0 = "stablehlo.log"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @log_plus_one(
// CHECK-NEXT: %0 = stablehlo.log_plus_one %arg0 : tensor<4xf32>
func.func @log_plus_one(%f: tensor<4xf32>) {
  %0 = "stablehlo.log_plus_one"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @logistic(
// CHECK-NEXT: %0 = stablehlo.logistic %arg0 : tensor<4xf32>
func.func @logistic(%f: tensor<4xf32>) {
  %0 = "stablehlo.logistic"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @negate(
// CHECK-NEXT: %0 = stablehlo.negate %arg0 : tensor<4xf32>
func.func @negate(%f: tensor<4xf32>) {
  %0 = "stablehlo.negate"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @round_nearest_afz(
// CHECK-NEXT: %0 = stablehlo.round_nearest_afz %arg0 : tensor<4xf32>
func.func @round_nearest_afz(%f: tensor<4xf32>) {
  %0 = "stablehlo.round_nearest_afz"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @round_nearest_even(
// CHECK-NEXT: %0 = stablehlo.round_nearest_even %arg0 : tensor<4xf32>
func.func @round_nearest_even(%f: tensor<4xf32>) {
  %0 = "stablehlo.round_nearest_even"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @rsqrt(
// CHECK-NEXT: %0 = stablehlo.rsqrt %arg0 : tensor<4xf32>
func.func @rsqrt(%f: tensor<4xf32>) {
  %0 = "stablehlo.rsqrt"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @sign(
// CHECK-NEXT: %0 = stablehlo.sign %arg0 : tensor<4xf32>
func.func @sign(%f: tensor<4xf32>) {
  %0 = "stablehlo.sign"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @sine(
// CHECK-NEXT: %0 = stablehlo.sine %arg0 : tensor<4xf32>
func.func @sine(%f: tensor<4xf32>) {
  %0 = "stablehlo.sine"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @sqrt(
// CHECK-NEXT: %0 = stablehlo.sqrt %arg0 : tensor<4xf32>
func.func @sqrt(%f: tensor<4xf32>) {
  %0 = "stablehlo.sqrt"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @tan(
// CHECK-NEXT: %0 = stablehlo.tan %arg0 : tensor<4xf32>
func.func @tan(%f: tensor<4xf32>) {
  %0 = "stablehlo.tan"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @tanh(
// CHECK-NEXT: %0 = stablehlo.tanh %arg0 : tensor<4xf32>
func.func @tanh(%f: tensor<4xf32>) {
  %0 = "stablehlo.tanh"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @count_leading_zeros(
// CHECK-NEXT: %0 = stablehlo.count_leading_zeros %arg0 : tensor<4xi32>
func.func @count_leading_zeros(%i: tensor<4xi32>) {
  %0 = "stablehlo.count_leading_zeros"(%i) : (tensor<4xi32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @not(
// CHECK-NEXT: %0 = stablehlo.not %arg0 : tensor<4xi32>
func.func @not(%i: tensor<4xi32>) {
  %0 = "stablehlo.not"(%i) : (tensor<4xi32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @popcnt(
// CHECK-NEXT: %0 = stablehlo.popcnt %arg0 : tensor<4xi32>
func.func @popcnt(%i: tensor<4xi32>) {
  %0 = "stablehlo.popcnt"(%i) : (tensor<4xi32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @real(
// CHECK-NEXT: %0 = stablehlo.real %arg0 : (tensor<4xcomplex<f32>>) -> tensor<4xf32>
func.func @real(%z: tensor<4xcomplex<f32>>) {
  %0 = "stablehlo.real"(%z) : (tensor<4xcomplex<f32>>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @imag(
// CHECK-NEXT: %0 = stablehlo.imag %arg0 : (tensor<4xcomplex<f32>>) -> tensor<4xf32>
func.func @imag(%z: tensor<4xcomplex<f32>>) {
  %0 = "stablehlo.imag"(%z) : (tensor<4xcomplex<f32>>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @convert(
// CHECK-NEXT: %0 = stablehlo.convert %arg0 : (tensor<4xf32>) -> tensor<4xbf16>
func.func @convert(%f: tensor<4xf32>) {
  %0 = "stablehlo.convert"(%f) : (tensor<4xf32>) -> tensor<4xbf16>
  return
}

// CHECK-LABEL: @is_finite(
// CHECK-NEXT: %0 = stablehlo.is_finite %arg0 : (tensor<4xf32>) -> tensor<4xi1>
func.func @is_finite(%f: tensor<4xf32>) {
  %0 = "stablehlo.is_finite"(%f) : (tensor<4xf32>) -> tensor<4xi1>
  return
}

// CHECK-LABEL: @add(
// CHECK-NEXT: %0 = stablehlo.add %arg0, %arg1 : tensor<4xf32>
func.func @add(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "stablehlo.add"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @atan2(
// CHECK-NEXT: %0 = stablehlo.atan2 %arg0, %arg1 : tensor<4xf32>
func.func @atan2(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "stablehlo.atan2"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @divide(
// CHECK-NEXT: %0 = stablehlo.divide %arg0, %arg1 : tensor<4xf32>
func.func @divide(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "stablehlo.divide"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @maximum(
// CHECK-NEXT: %0 = stablehlo.maximum %arg0, %arg1 : tensor<4xf32>
func.func @maximum(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "stablehlo.maximum"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @minimum(
// CHECK-NEXT: %0 = stablehlo.minimum %arg0, %arg1 : tensor<4xf32>
func.func @minimum(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "stablehlo.minimum"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @multiply(
// CHECK-NEXT: %0 = stablehlo.multiply %arg0, %arg1 : tensor<4xf32>
func.func @multiply(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "stablehlo.multiply"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @power(
// CHECK-NEXT: %0 = stablehlo.power %arg0, %arg1 : tensor<4xf32>
func.func @power(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "stablehlo.power"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @remainder(
// CHECK-NEXT: %0 = stablehlo.remainder %arg0, %arg1 : tensor<4xf32>
func.func @remainder(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "stablehlo.remainder"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @subtract(
// CHECK-NEXT: %0 = stablehlo.subtract %arg0, %arg1 : tensor<4xf32>
func.func @subtract(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "stablehlo.subtract"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @and(
// CHECK-NEXT: %0 = stablehlo.and %arg0, %arg1 : tensor<4xi32>
func.func @and(%i: tensor<4xi32>, %j: tensor<4xi32>) {
  %0 = "stablehlo.and"(%i, %j) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @or(
// CHECK-NEXT: %0 = stablehlo.or %arg0, %arg1 : tensor<4xi32>
func.func @or(%i: tensor<4xi32>, %j: tensor<4xi32>) {
  %0 = "stablehlo.or"(%i, %j) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @xor(
// CHECK-NEXT: %0 = stablehlo.xor %arg0, %arg1 : tensor<4xi32>
func.func @xor(%i: tensor<4xi32>, %j: tensor<4xi32>) {
  %0 = "stablehlo.xor"(%i, %j) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @shift_left(
// CHECK-NEXT: %0 = stablehlo.shift_left %arg0, %arg1 : tensor<4xi32>
func.func @shift_left(%i: tensor<4xi32>, %j: tensor<4xi32>) {
  %0 = "stablehlo.shift_left"(%i, %j) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @shift_right_arithmetic(
// CHECK-NEXT: %0 = stablehlo.shift_right_arithmetic %arg0, %arg1 : tensor<4xi32>
func.func @shift_right_arithmetic(%i: tensor<4xi32>, %j: tensor<4xi32>) {
  %0 = "stablehlo.shift_right_arithmetic"(%i, %j) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @shift_right_logical(
// CHECK-NEXT: %0 = stablehlo.shift_right_logical %arg0, %arg1 : tensor<4xi32>
func.func @shift_right_logical(%i: tensor<4xi32>, %j: tensor<4xi32>) {
  %0 = "stablehlo.shift_right_logical"(%i, %j) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @complex(
// CHECK-NEXT: %0 = stablehlo.complex %arg0, %arg1 : tensor<4xcomplex<f32>>
func.func @complex(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "stablehlo.complex"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xcomplex<f32>>
  return
}

// CHECK-LABEL: @compare(
// CHECK-NEXT: %0 = stablehlo.compare LT, %arg0, %arg1 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
func.func @compare(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "stablehlo.compare"(%f, %g) {comparison_direction = #stablehlo<comparison_direction LT>} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  return
}

// CHECK-LABEL: @compare_in_total_order(
// CHECK-NEXT: %0 = stablehlo.compare GE, %arg0, %arg1, TOTALORDER : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
func.func @compare_in_total_order(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "stablehlo.compare"(%f, %g) {comparison_direction = #stablehlo<comparison_direction GE>, compare_type = #stablehlo<comparison_type TOTALORDER>} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  return
}

// CHECK-LABEL: @select(
// CHECK-NEXT: %0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<4xi1>, tensor<4xf32>
func.func @select(%p: tensor<4xi1>, %f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "stablehlo.select"(%p, %f, %g) : (tensor<4xi1>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @clamp(
// CHECK-NEXT: %0 = stablehlo.clamp %arg0, %arg1, %arg2 : (tensor<f32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
func.func @clamp(%s: tensor<f32>, %f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "stablehlo.clamp"(%s, %f, %g) : (tensor<f32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @reduce_precision(
// CHECK-NEXT: %0 = stablehlo.reduce_precision %arg0, format = e5m2 : tensor<4xf32>
func.func @reduce_precision(%f: tensor<4xf32>) {
  %0 = "stablehlo.reduce_precision"(%f) {exponent_bits = 5 : i32, mantissa_bits = 2 : i32} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @bitcast_convert(
// CHECK-NEXT: %0 = stablehlo.bitcast_convert %arg0 : (tensor<4xf32>) -> tensor<4x4xi8>
func.func @bitcast_convert(%f: tensor<4xf32>) {
  %0 = "stablehlo.bitcast_convert"(%f) : (tensor<4xf32>) -> tensor<4x4xi8>
  return
}

// CHECK-LABEL: @map(
// CHECK-NEXT: %0 = "stablehlo.map"(%arg0, %arg1) <{dimensions = array<i64: 0>}> ({
// CHECK-NEXT: ^bb0(%arg2: tensor<f32>, %arg3: tensor<f32>):
// CHECK-NEXT: %1 = stablehlo.add %arg2, %arg3 : tensor<f32>
// CHECK-NEXT: stablehlo.return %1 : tensor<f32>
// CHECK-NEXT: }) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
func.func @map(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "stablehlo.map"(%f, %g) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %sum = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) {dimensions = array<i64: 0>} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @exponential_with_accuracy(
// CHECK-NEXT: %0 = stablehlo.exponential %arg0 {result_accuracy = #stablehlo.result_accuracy<ulps = 2, mode = #stablehlo.result_accuracy_mode<TOLERANCE>>} : tensor<4xf32>
func.func @exponential_with_accuracy(%f: tensor<4xf32>) {
  %0 = "stablehlo.exponential"(%f) {result_accuracy = #stablehlo.result_accuracy<atol = 0.0, rtol = 0.0, ulps = 2, mode = #stablehlo.result_accuracy_mode<TOLERANCE>>} : (tensor<4xf32>) -> tensor<4xf32>
  return
}
