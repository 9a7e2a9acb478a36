// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// Each op is spelled as in MHLO of 2020, and keeps that spelling wherever its syntax shows one.

// CHECK-LABEL: @constant(
// CHECK-NEXT: %0 = mhlo.constant dense<[1, -2]> : tensor<2xi4>
func.func @constant() {
  %0 = "mhlo.constant"() {value = dense<[1, -2]> : tensor<2xi4>} : () -> tensor<2xi4>
  return
}

// CHECK-LABEL: @abs(
// CHECK-NEXT: %0 = mhlo.abs %arg0 : tensor<4xf32>
func.func @abs(%f: tensor<4xf32>) {
  %0 = "mhlo.abs"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @ceil(
// CHECK-NEXT: %0 = mhlo.ceil %arg0 : tensor<4xf32>
func.func @ceil(%f: tensor<4xf32>) {
  %0 = "mhlo.ceil"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @cosine(
// CHECK-NEXT: %0 = mhlo.cosine %arg0 : tensor<4xf32>
func.func @cosine(%f: tensor<4xf32>) {
  %0 = "mhlo.cosine"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @exponential(
// CHECK-NEXT: %0 = mhlo.exponential %arg0 : tensor<4xf32>
func.func @exponential(%f: tensor<4xf32>) {
  %0 = "mhlo.exponential"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @exponential_minus_one(
// CHECK-NEXT: %0 = mhlo.exponential_minus_one %arg0 : tensor<4xf32>
func.func @exponential_minus_one(%f: tensor<4xf32>) {
  %0 = "mhlo.exponential_minus_one"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @floor(
// CHECK-NEXT: %0 = mhlo.floor %arg0 : tensor<4xf32>
func.func @floor(%f: tensor<4xf32>) {
  %0 = "mhlo.floor"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @log(
// CHECK-NEXT: %0 = mhlo.log %arg0 : tensor<4xf32>
func.func @log(%f: tensor<4xf32>) {
  %0 = "mhlo.log"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @log_plus_one(
// CHECK-NEXT: %0 = mhlo.log_plus_one %arg0 : tensor<4xf32>
func.func @log_plus_one(%f: tensor<4xf32>) {
  %0 = "mhlo.log_plus_one"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @logistic(
// CHECK-NEXT: %0 = mhlo.logistic %arg0 : tensor<4xf32>
func.func @logistic(%f: tensor<4xf32>) {
  %0 = "mhlo.logistic"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @negate(
// CHECK-NEXT: %0 = mhlo.negate %arg0 : tensor<4xf32>
func.func @negate(%f: tensor<4xf32>) {
  %0 = "mhlo.negate"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @round_nearest_afz(
// CHECK-NEXT: %0 = mhlo.round_nearest_afz %arg0 : tensor<4xf32>
func.func @round_nearest_afz(%f: tensor<4xf32>) {
  %0 = "mhlo.round_nearest_afz"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @rsqrt(
// CHECK-NEXT: %0 = mhlo.rsqrt %arg0 : tensor<4xf32>
func.func @rsqrt(%f: tensor<4xf32>) {
  %0 = "mhlo.rsqrt"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @sign(
// CHECK-NEXT: %0 = mhlo.sign %arg0 : tensor<4xf32>
func.func @sign(%f: tensor<4xf32>) {
  %0 = "mhlo.sign"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @sine(
// CHECK-NEXT: %0 = mhlo.sine %arg0 : tensor<4xf32>
func.func @sine(%f: tensor<4xf32>) {
  %0 = "mhlo.sine"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @sqrt(
// CHECK-NEXT: %0 = mhlo.sqrt %arg0 : tensor<4xf32>
func.func @sqrt(%f: tensor<4xf32>) {
  %0 = "mhlo.sqrt"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @tanh(
// CHECK-NEXT: %0 = mhlo.tanh %arg0 : tensor<4xf32>
func.func @tanh(%f: tensor<4xf32>) {
  %0 = "mhlo.tanh"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @count_leading_zeros(
// CHECK-NEXT: %0 = mhlo.count_leading_zeros %arg0 : tensor<4xi32>
func.func @count_leading_zeros(%i: tensor<4xi32>) {
  %0 = "mhlo.count_leading_zeros"(%i) : (tensor<4xi32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @not(
// CHECK-NEXT: %0 = mhlo.not %arg0 : tensor<4xi32>
func.func @not(%i: tensor<4xi32>) {
  %0 = "mhlo.not"(%i) : (tensor<4xi32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @popcnt(
// CHECK-NEXT: %0 = mhlo.popcnt %arg0 : tensor<4xi32>
func.func @popcnt(%i: tensor<4xi32>) {
  %0 = "mhlo.popcnt"(%i) : (tensor<4xi32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @real(
// CHECK-NEXT: %0 = mhlo.real %arg0 : (tensor<4xcomplex<f32>>) -> tensor<4xf32>
func.func @real(%z: tensor<4xcomplex<f32>>) {
  %0 = "mhlo.real"(%z) : (tensor<4xcomplex<f32>>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @imag(
// CHECK-NEXT: %0 = mhlo.imag %arg0 : (tensor<4xcomplex<f32>>) -> tensor<4xf32>
func.func @imag(%z: tensor<4xcomplex<f32>>) {
  %0 = "mhlo.imag"(%z) : (tensor<4xcomplex<f32>>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @convert(
// CHECK-NEXT: %0 = mhlo.convert %arg0 : (tensor<4xf32>) -> tensor<4xbf16>
func.func @convert(%f: tensor<4xf32>) {
  %0 = "mhlo.convert"(%f) : (tensor<4xf32>) -> tensor<4xbf16>
  return
}

// CHECK-LABEL: @is_finite(
// CHECK-NEXT: %0 = mhlo.is_finite %arg0 : (tensor<4xf32>) -> tensor<4xi1>
func.func @is_finite(%f: tensor<4xf32>) {
  %0 = "mhlo.is_finite"(%f) : (tensor<4xf32>) -> tensor<4xi1>
  return
}

// CHECK-LABEL: @add(
// CHECK-NEXT: %0 = mhlo.add %arg0, %arg1 : tensor<4xf32>
func.func @add(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "mhlo.add"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @atan2(
// CHECK-NEXT: %0 = mhlo.atan2 %arg0, %arg1 : tensor<4xf32>
func.func @atan2(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "mhlo.atan2"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @divide(
// CHECK-NEXT: %0 = mhlo.divide %arg0, %arg1 : tensor<4xf32>
func.func @divide(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "mhlo.divide"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @maximum(
// CHECK-NEXT: %0 = mhlo.maximum %arg0, %arg1 : tensor<4xf32>
func.func @maximum(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "mhlo.maximum"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @minimum(
// CHECK-NEXT: %0 = mhlo.minimum %arg0, %arg1 : tensor<4xf32>
func.func @minimum(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "mhlo.minimum"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @multiply(
// CHECK-NEXT: %0 = mhlo.multiply %arg0, %arg1 : tensor<4xf32>
func.func @multiply(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "mhlo.multiply"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @power(
// CHECK-NEXT: %0 = mhlo.power %arg0, %arg1 : tensor<4xf32>
func.func @power(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "mhlo.power"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @remainder(
// CHECK-NEXT: %0 = mhlo.remainder %arg0, %arg1 : tensor<4xf32>
func.func @remainder(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "mhlo.remainder"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @subtract(
// CHECK-NEXT: %0 = mhlo.subtract %arg0, %arg1 : tensor<4xf32>
func.func @subtract(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "mhlo.subtract"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @and(
// CHECK-NEXT: %0 = mhlo.and %arg0, %arg1 : tensor<4xi32>
func.func @and(%i: tensor<4xi32>, %j: tensor<4xi32>) {
  %0 = "mhlo.and"(%i, %j) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @or(
// CHECK-NEXT: %0 = mhlo.or %arg0, %arg1 : tensor<4xi32>
func.func @or(%i: tensor<4xi32>, %j: tensor<4xi32>) {
  %0 = "mhlo.or"(%i, %j) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @xor(
// CHECK-NEXT: %0 = mhlo.xor %arg0, %arg1 : tensor<4xi32>
func.func @xor(%i: tensor<4xi32>, %j: tensor<4xi32>) {
  %0 = "mhlo.xor"(%i, %j) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @shift_left(
// CHECK-NEXT: %0 = mhlo.shift_left %arg0, %arg1 : tensor<4xi32>
func.func @shift_left(%i: tensor<4xi32>, %j: tensor<4xi32>) {
  %0 = "mhlo.shift_left"(%i, %j) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @shift_right_arithmetic(
// CHECK-NEXT: %0 = mhlo.shift_right_arithmetic %arg0, %arg1 : tensor<4xi32>
func.func @shift_right_arithmetic(%i: tensor<4xi32>, %j: tensor<4xi32>) {
  %0 = "mhlo.shift_right_arithmetic"(%i, %j) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @shift_right_logical(
// CHECK-NEXT: %0 = mhlo.shift_right_logical %arg0, %arg1 : tensor<4xi32>
func.func @shift_right_logical(%i: tensor<4xi32>, %j: tensor<4xi32>) {
  %0 = "mhlo.shift_right_logical"(%i, %j) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @complex(
// CHECK-NEXT: %0 = mhlo.complex %arg0, %arg1 : tensor<4xcomplex<f32>>
func.func @complex(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "mhlo.complex"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xcomplex<f32>>
  return
}

// CHECK-LABEL: @compare(
// CHECK-NEXT: %0 = mhlo.compare LT, %arg0, %arg1 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
func.func @compare(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "mhlo.compare"(%f, %g) {comparison_direction = "LT"} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  return
}

// CHECK-LABEL: @select(
// CHECK-NEXT: %0 = mhlo.select %arg0, %arg1, %arg2 : tensor<4xi1>, tensor<4xf32>
func.func @select(%p: tensor<4xi1>, %f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "mhlo.select"(%p, %f, %g) : (tensor<4xi1>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @clamp(
// CHECK-NEXT: %0 = mhlo.clamp %arg0, %arg1, %arg2 : (tensor<f32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
func.func @clamp(%s: tensor<f32>, %f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "mhlo.clamp"(%s, %f, %g) : (tensor<f32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @bitcast_convert(
// CHECK-NEXT: %0 = mhlo.bitcast_convert %arg0 : (tensor<4xf32>) -> tensor<4x4xi8>
func.func @bitcast_convert(%f: tensor<4xf32>) {
  %0 = "mhlo.bitcast_convert"(%f) : (tensor<4xf32>) -> tensor<4x4xi8>
  return
}

// CHECK-LABEL: @map(
// CHECK-NEXT: %0 = "mhlo.map"(%arg0, %arg1) <{dimensions = dense<0> : tensor<1xi64>}> ({
// CHECK-NEXT: ^bb0(%arg2: tensor<f32>, %arg3: tensor<f32>):
// CHECK-NEXT: %1 = mhlo.add %arg2, %arg3 : tensor<f32>
// CHECK-NEXT: mhlo.return %1 : tensor<f32>
// CHECK-NEXT: }) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
func.func @map(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "mhlo.map"(%f, %g) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %sum = mhlo.add %x, %y : tensor<f32>
    mhlo.return %sum : tensor<f32>
  }) {dimensions = dense<[0]> : tensor<1xi64>} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @copy(
// CHECK-NEXT: %0 = mhlo.copy %arg0 : tensor<4xf32>
func.func @copy(%f: tensor<4xf32>) {
  %0 = "mhlo.copy"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @unranked(
// CHECK-NEXT: %0 = mhlo.add %arg0, %arg0 : tensor<*xf32>
func.func @unranked(%any: tensor<*xf32>) {
  %0 = "mhlo.add"(%any, %any) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return
}
