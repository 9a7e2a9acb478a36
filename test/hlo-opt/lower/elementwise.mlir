// RUN: hlo-opt --stablehlo-legalize-to-linalg %s | mlir-opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @float_unary(
// CHECK: math.absf
// CHECK: math.cbrt
// CHECK: math.ceil
// CHECK: math.cos
// CHECK: math.exp
// CHECK: math.expm1
// CHECK: math.floor
// CHECK: math.log
// CHECK: math.log1p
// CHECK: math.exp
// CHECK: arith.divf
// CHECK: arith.negf
// CHECK: math.round
// CHECK: math.roundeven
// CHECK: math.rsqrt
// CHECK: math.copysign
// CHECK: math.sin
// CHECK: math.sqrt
// CHECK: math.tan
// CHECK: math.tanh
func.func @float_unary(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.abs %x : tensor<4xf32>
  %1 = stablehlo.cbrt %0 : tensor<4xf32>
  %2 = stablehlo.ceil %1 : tensor<4xf32>
  %3 = stablehlo.cosine %2 : tensor<4xf32>
  %4 = stablehlo.exponential %3 : tensor<4xf32>
  %5 = stablehlo.exponential_minus_one %4 : tensor<4xf32>
  %6 = stablehlo.floor %5 : tensor<4xf32>
  %7 = stablehlo.log %6 : tensor<4xf32>
  %8 = stablehlo.log_plus_one %7 : tensor<4xf32>
  %9 = stablehlo.logistic %8 : tensor<4xf32>
  %10 = stablehlo.negate %9 : tensor<4xf32>
  %11 = stablehlo.round_nearest_afz %10 : tensor<4xf32>
  %12 = stablehlo.round_nearest_even %11 : tensor<4xf32>
  %13 = stablehlo.rsqrt %12 : tensor<4xf32>
  %14 = stablehlo.sign %13 : tensor<4xf32>
  %15 = stablehlo.sine %14 : tensor<4xf32>
  %16 = stablehlo.sqrt %15 : tensor<4xf32>
  %17 = stablehlo.tan %16 : tensor<4xf32>
  %r = stablehlo.tanh %17 : tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @float_binary(
// CHECK: arith.addf
// CHECK: math.atan2
// CHECK: arith.divf
// CHECK: arith.maximumf
// CHECK: arith.minimumf
// CHECK: arith.mulf
// CHECK: math.powf
// CHECK: arith.remf
// CHECK: arith.subf
func.func @float_binary(%x: tensor<4xf64>, %y: tensor<4xf64>) -> tensor<4xf64> {
  %0 = stablehlo.add %x, %y : tensor<4xf64>
  %1 = stablehlo.atan2 %0, %y : tensor<4xf64>
  %2 = stablehlo.divide %1, %y : tensor<4xf64>
  %3 = stablehlo.maximum %2, %y : tensor<4xf64>
  %4 = stablehlo.minimum %3, %y : tensor<4xf64>
  %5 = stablehlo.multiply %4, %y : tensor<4xf64>
  %6 = stablehlo.power %5, %y : tensor<4xf64>
  %7 = stablehlo.remainder %6, %y : tensor<4xf64>
  %r = stablehlo.subtract %7, %y : tensor<4xf64>
  return %r : tensor<4xf64>
}

// CHECK-LABEL: @signed(
// CHECK: math.absi
// CHECK: math.ctlz
// CHECK: arith.subi
// CHECK: arith.xori
// CHECK: math.ctpop
// CHECK: arith.minsi
// CHECK: arith.maxsi
// CHECK: arith.addi
// CHECK: arith.andi
// CHECK: arith.ori
// CHECK: arith.xori
// CHECK: arith.muli
// CHECK: arith.subi
// CHECK: arith.select
// CHECK: arith.divsi
// CHECK: arith.select
// CHECK: arith.remsi
// CHECK: arith.minui
// CHECK: arith.shrsi
func.func @signed(%x: tensor<4xi32>, %y: tensor<4xi32>) -> tensor<4xi32> {
  %0 = stablehlo.abs %x : tensor<4xi32>
  %1 = stablehlo.count_leading_zeros %0 : tensor<4xi32>
  %2 = stablehlo.negate %1 : tensor<4xi32>
  %3 = stablehlo.not %2 : tensor<4xi32>
  %4 = stablehlo.popcnt %3 : tensor<4xi32>
  %5 = stablehlo.sign %4 : tensor<4xi32>
  %6 = stablehlo.add %5, %y : tensor<4xi32>
  %7 = stablehlo.and %6, %y : tensor<4xi32>
  %8 = stablehlo.or %7, %y : tensor<4xi32>
  %9 = stablehlo.xor %8, %y : tensor<4xi32>
  %10 = stablehlo.multiply %9, %y : tensor<4xi32>
  %11 = stablehlo.subtract %10, %y : tensor<4xi32>
  %12 = stablehlo.divide %11, %y : tensor<4xi32>
  %13 = stablehlo.remainder %12, %y : tensor<4xi32>
  %r = stablehlo.shift_right_arithmetic %13, %y : tensor<4xi32>
  return %r : tensor<4xi32>
}

// CHECK-LABEL: @unsigned(
// CHECK: arith.divui
// CHECK: arith.remui
// CHECK: arith.maxui
// CHECK: arith.minui
// CHECK: arith.shli
// CHECK: arith.select
// CHECK: arith.shrui
// CHECK: arith.select
// CHECK: arith.muli
func.func @unsigned(%x: tensor<4xui4>, %y: tensor<4xui4>) -> tensor<4xui4> {
  %0 = stablehlo.divide %x, %y : tensor<4xui4>
  %1 = stablehlo.remainder %0, %y : tensor<4xui4>
  %2 = stablehlo.maximum %1, %y : tensor<4xui4>
  %3 = stablehlo.minimum %2, %y : tensor<4xui4>
  %4 = stablehlo.shift_left %3, %y : tensor<4xui4>
  %5 = stablehlo.shift_right_logical %4, %y : tensor<4xui4>
  %r = stablehlo.power %5, %y : tensor<4xui4>
  return %r : tensor<4xui4>
}

// CHECK-LABEL: @boolean(
// CHECK: arith.ori
// CHECK: arith.andi
func.func @boolean(%x: tensor<4xi1>, %y: tensor<4xi1>) -> tensor<4xi1> {
  %0 = stablehlo.add %x, %y : tensor<4xi1>
  %r = stablehlo.multiply %0, %y : tensor<4xi1>
  return %r : tensor<4xi1>
}

// CHECK-LABEL: @narrow(
// CHECK: arith.extf
// CHECK: arith.addf
// CHECK: arith.truncf
func.func @narrow(%x: tensor<4xbf16>, %y: tensor<4xbf16>) -> tensor<4xbf16> {
  %r = stablehlo.add %x, %y : tensor<4xbf16>
  return %r : tensor<4xbf16>
}

// CHECK-LABEL: @complex_parts(
// CHECK: complex.create
// CHECK: complex.re
// CHECK: complex.im
func.func @complex_parts(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.complex %x, %x : tensor<4xcomplex<f32>>
  %1 = stablehlo.real %0 : (tensor<4xcomplex<f32>>) -> tensor<4xf32>
  %2 = stablehlo.imag %0 : (tensor<4xcomplex<f32>>) -> tensor<4xf32>
  %r = stablehlo.add %1, %2 : tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @total_order(
// CHECK: arith.bitcast
// CHECK: arith.cmpi slt
func.func @total_order(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xi1> {
  %r = stablehlo.compare LT, %x, %y, TOTALORDER : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  return %r : tensor<4xi1>
}

// CHECK-LABEL: @is_finite(
// CHECK: math.absf
// CHECK: arith.cmpf olt
func.func @is_finite(%x: tensor<4xf32>) -> tensor<4xi1> {
  %r = stablehlo.is_finite %x : (tensor<4xf32>) -> tensor<4xi1>
  return %r : tensor<4xi1>
}

// CHECK-LABEL: @scalar_operands(
// CHECK: ins(%arg1 : tensor<4xf32>)
// CHECK: arith.maximumf
// CHECK: arith.minimumf
// CHECK: arith.select
func.func @scalar_operands(%p: tensor<i1>, %x: tensor<4xf32>, %limit: tensor<f32>) -> tensor<4xf32> {
  %0 = stablehlo.clamp %limit, %x, %limit : (tensor<f32>, tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  %r = stablehlo.select %p, %0, %x : tensor<i1>, tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @rank_0_needs_no_loop(
// CHECK-NEXT: tensor.extract
// CHECK-NEXT: arith.addf
// CHECK-NEXT: tensor.from_elements
func.func @rank_0_needs_no_loop(%x: tensor<f32>) -> tensor<f32> {
  %r = stablehlo.add %x, %x : tensor<f32>
  return %r : tensor<f32>
}

// CHECK-LABEL: @saturates(
// CHECK: arith.fptosi
// CHECK: arith.cmpf oge
// CHECK: arith.cmpf ole
// CHECK: arith.cmpf uno
func.func @saturates(%x: tensor<4xf32>) -> tensor<4xi8> {
  %r = stablehlo.convert %x : (tensor<4xf32>) -> tensor<4xi8>
  return %r : tensor<4xi8>
}

// CHECK-LABEL: @reduce_precision(
// CHECK: arith.constant -8192 : i32
// CHECK: arith.bitcast
// CHECK: arith.cmpf une
func.func @reduce_precision(%x: tensor<4xf32>) -> tensor<4xf32> {
  %r = stablehlo.reduce_precision %x, format = e5m10 : tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @bitcast_splits(
// CHECK: arith.shrui
// CHECK: arith.trunci
func.func @bitcast_splits(%x: tensor<4xf32>) -> tensor<4x2xi16> {
  %r = stablehlo.bitcast_convert %x : (tensor<4xf32>) -> tensor<4x2xi16>
  return %r : tensor<4x2xi16>
}

// CHECK-LABEL: @bitcast_joins(
// CHECK: (d0, 0)>, affine_map<(d0) -> (d0, 1)>
// CHECK: arith.shli
// CHECK: arith.ori
func.func @bitcast_joins(%x: tensor<4x2xi16>) -> tensor<4xf32> {
  %r = stablehlo.bitcast_convert %x : (tensor<4x2xi16>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @map(
// CHECK: linalg.generic
// CHECK-NEXT: ^bb0
// CHECK-NEXT: arith.subf
func.func @map(%x: tensor<4xf32>) -> tensor<4xf32> {
  %r = "stablehlo.map"(%x, %x) <{dimensions = array<i64: 0>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %s = stablehlo.subtract %a, %b : tensor<f32>
    stablehlo.return %s : tensor<f32>
  }) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @constant(
// CHECK: arith.constant dense<[1, -1]> : tensor<2xi8>
func.func @constant() -> tensor<2xui8> {
  %r = stablehlo.constant dense<[1, 255]> : tensor<2xui8>
  return %r : tensor<2xui8>
}

// CHECK-LABEL: @dynamic(
// CHECK: cf.assert {{.*}} "the operands' sizes must agree
// CHECK: tensor.empty(%{{.*}}) : tensor<?xf32>
func.func @dynamic(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %r = stablehlo.add %x, %y : tensor<?xf32>
  return %r : tensor<?xf32>
}
