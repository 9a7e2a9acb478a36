// RUN: hlo-opt %s --canonicalize -o %t && FileCheck %s < %t
// RUN: hlo-opt %t --canonicalize | diff - %t

// CHECK-LABEL: @constant_to_right(
// CHECK: stablehlo.multiply %arg0, %cst
func.func @constant_to_right(%x: tensor<f32>) -> tensor<f32> {
  %c = stablehlo.constant dense<3.0> : tensor<f32>
  %0 = stablehlo.multiply %c, %x : tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: @neutral_floats(
// CHECK-NEXT: return %arg0
func.func @neutral_floats(%x: tensor<2xf32>) -> tensor<2xf32> {
  %minus_zero = stablehlo.constant dense<-0.0> : tensor<2xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<2xf32>
  %one = stablehlo.constant dense<1.0> : tensor<2xf32>
  %least = stablehlo.constant dense<0xFF800000> : tensor<2xf32>
  %0 = stablehlo.add %minus_zero, %x : tensor<2xf32>
  %1 = stablehlo.subtract %0, %zero : tensor<2xf32>
  %2 = stablehlo.multiply %1, %one : tensor<2xf32>
  %3 = stablehlo.divide %2, %one : tensor<2xf32>
  %4 = stablehlo.power %3, %one : tensor<2xf32>
  %5 = stablehlo.maximum %4, %least : tensor<2xf32>
  return %5 : tensor<2xf32>
}

// CHECK-LABEL: @neutral_integers(
// CHECK-NEXT: return %arg0
func.func @neutral_integers(%x: tensor<ui8>) -> tensor<ui8> {
  %zero = mhlo.constant dense<0> : tensor<ui8>
  %ones = mhlo.constant dense<255> : tensor<ui8>
  %0 = mhlo.add %x, %zero : tensor<ui8>
  %1 = mhlo.and %0, %ones : tensor<ui8>
  %2 = mhlo.shift_left %1, %zero : tensor<ui8>
  %3 = mhlo.maximum %2, %zero : tensor<ui8>
  %4 = mhlo.minimum %3, %ones : tensor<ui8>
  return %4 : tensor<ui8>
}

// CHECK-LABEL: @neutral_through_dynamic_broadcast(
// CHECK-NEXT: return %arg0
func.func @neutral_through_dynamic_broadcast(%x: tensor<?xi32>, %shape: tensor<1xi64>) -> tensor<?xi32> {
  %one = stablehlo.constant dense<1> : tensor<i32>
  %0 = stablehlo.dynamic_broadcast_in_dim %one, %shape, dims = [] : (tensor<i32>, tensor<1xi64>) -> tensor<?xi32>
  %1 = stablehlo.multiply %0, %x : tensor<?xi32>
  return %1 : tensor<?xi32>
}

// -0 + 0 is +0, NaN * 0 is NaN, and inf - inf is NaN.
// CHECK-LABEL: @floats_are_not_reals(
// CHECK: stablehlo.add %arg0, %cst
// CHECK-NEXT: stablehlo.multiply %arg0, %cst
// CHECK-NEXT: stablehlo.subtract %arg0, %arg0
// CHECK-NEXT: stablehlo.add %arg0, %arg1
// CHECK-NEXT: stablehlo.subtract
func.func @floats_are_not_reals(%x: tensor<f32>, %y: tensor<f32>) -> (tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.add %x, %zero : tensor<f32>
  %1 = stablehlo.multiply %x, %zero : tensor<f32>
  %2 = stablehlo.subtract %x, %x : tensor<f32>
  %3 = stablehlo.add %x, %y : tensor<f32>
  %4 = stablehlo.subtract %3, %y : tensor<f32>
  return %0, %1, %2, %4 : tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>
}

// The stored 0 stands for -1.5.
// CHECK-LABEL: @quantized_zero_is_not_neutral(
// CHECK: stablehlo.add %arg0
func.func @quantized_zero_is_not_neutral(%x: tensor<!quant.uniform<i8:f32, 0.5:3>>) -> tensor<!quant.uniform<i8:f32, 0.5:3>> {
  %c = stablehlo.constant() {value = dense<0> : tensor<i8>} : () -> tensor<!quant.uniform<i8:f32, 0.5:3>>
  %0 = stablehlo.add %x, %c : tensor<!quant.uniform<i8:f32, 0.5:3>>
  return %0 : tensor<!quant.uniform<i8:f32, 0.5:3>>
}

// CHECK-LABEL: @absorbing_operand(
// CHECK-DAG: %[[ZERO:.*]] = stablehlo.constant dense<0>
// CHECK-DAG: %[[MAX:.*]] = stablehlo.constant dense<127>
// CHECK-NEXT: return %[[ZERO]], %[[MAX]]
func.func @absorbing_operand(%x: tensor<i8>) -> (tensor<i8>, tensor<i8>) {
  %zero = stablehlo.constant dense<0> : tensor<i8>
  %greatest = stablehlo.constant dense<127> : tensor<i8>
  %0 = stablehlo.multiply %x, %zero : tensor<i8>
  %1 = stablehlo.maximum %x, %greatest : tensor<i8>
  return %0, %1 : tensor<i8>, tensor<i8>
}

// CHECK-LABEL: @equal_operands(
// CHECK-NEXT: %[[ZERO:.*]] = stablehlo.constant dense<0>
// CHECK-NEXT: return %arg0, %[[ZERO]]
func.func @equal_operands(%x: tensor<i32>) -> (tensor<i32>, tensor<i32>) {
  %0 = stablehlo.or %x, %x : tensor<i32>
  %1 = stablehlo.subtract %x, %x : tensor<i32>
  return %0, %1 : tensor<i32>, tensor<i32>
}

// CHECK-LABEL: @gather_constants(
// CHECK-NEXT: %[[SUM:.*]] = stablehlo.constant dense<-56>
// CHECK-NEXT: stablehlo.add %arg0, %[[SUM]]
// CHECK-NEXT: return
func.func @gather_constants(%x: tensor<i8>) -> tensor<i8> {
  %c = stablehlo.constant dense<100> : tensor<i8>
  %0 = stablehlo.add %x, %c : tensor<i8>
  %1 = stablehlo.add %c, %0 : tensor<i8>
  return %1 : tensor<i8>
}

// CHECK-LABEL: @negations(
// CHECK-NEXT: stablehlo.subtract %arg0, %arg1
// CHECK-NEXT: stablehlo.add %arg0, %arg1
// CHECK-NEXT: stablehlo.abs %arg1
// CHECK-NEXT: return %0, %1, %arg1, %2
func.func @negations(%x: tensor<f32>, %y: tensor<f32>) -> (tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) {
  %n = stablehlo.negate %y : tensor<f32>
  %0 = stablehlo.add %n, %x : tensor<f32>
  %1 = stablehlo.subtract %x, %n : tensor<f32>
  %2 = stablehlo.negate %n : tensor<f32>
  %3 = stablehlo.abs %n : tensor<f32>
  %4 = stablehlo.abs %3 : tensor<f32>
  return %0, %1, %2, %4 : tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>
}

// CHECK-LABEL: @integers_cancel(
// CHECK-NEXT: stablehlo.negate %arg0
// CHECK-NEXT: return
func.func @integers_cancel(%x: tensor<i32>, %y: tensor<i32>) -> tensor<i32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0 = stablehlo.add %y, %x : tensor<i32>
  %1 = stablehlo.subtract %0, %y : tensor<i32>
  %2 = stablehlo.subtract %1, %y : tensor<i32>
  %3 = stablehlo.add %2, %y : tensor<i32>
  %4 = stablehlo.subtract %zero, %3 : tensor<i32>
  return %4 : tensor<i32>
}

// The reciprocal of 2^-24 overflows in f16.
// CHECK-LABEL: @divide_by_power_of_two(
// CHECK: %[[QUARTER:.*]] = stablehlo.constant dense<2.500000e-01>
// CHECK: stablehlo.multiply %arg0, %[[QUARTER]]
// CHECK-NEXT: stablehlo.divide
// CHECK-NEXT: stablehlo.divide
func.func @divide_by_power_of_two(%x: tensor<f16>) -> (tensor<f16>, tensor<f16>, tensor<f16>) {
  %four = stablehlo.constant dense<4.0> : tensor<f16>
  %three = stablehlo.constant dense<3.0> : tensor<f16>
  %tiny = stablehlo.constant dense<0x0001> : tensor<f16>
  %0 = stablehlo.divide %x, %four : tensor<f16>
  %1 = stablehlo.divide %x, %three : tensor<f16>
  %2 = stablehlo.divide %x, %tiny : tensor<f16>
  return %0, %1, %2 : tensor<f16>, tensor<f16>, tensor<f16>
}

// CHECK-LABEL: @integer_constants(
// CHECK-DAG: %[[ZERO:.*]] = stablehlo.constant dense<0>
// CHECK-DAG: %[[ONE:.*]] = stablehlo.constant dense<1>
// CHECK-NEXT: stablehlo.multiply %arg0, %arg0
// CHECK-NEXT: stablehlo.not %arg0
// CHECK-NEXT: return %[[ZERO]], %[[ONE]], %0, %1
func.func @integer_constants(%x: tensor<i32>) -> (tensor<i32>, tensor<i32>, tensor<i32>, tensor<i32>) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %two = stablehlo.constant dense<2> : tensor<i32>
  %ones = stablehlo.constant dense<-1> : tensor<i32>
  %0 = stablehlo.remainder %x, %one : tensor<i32>
  %1 = stablehlo.power %x, %zero : tensor<i32>
  %2 = stablehlo.power %x, %two : tensor<i32>
  %3 = stablehlo.xor %ones, %x : tensor<i32>
  return %0, %1, %2, %3 : tensor<i32>, tensor<i32>, tensor<i32>, tensor<i32>
}

// CHECK-LABEL: @already_rounded(
// CHECK-NEXT: stablehlo.floor
// CHECK-NEXT: return
func.func @already_rounded(%x: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.floor %x : tensor<f32>
  %1 = stablehlo.ceil %0 : tensor<f32>
  return %1 : tensor<f32>
}

// CHECK-LABEL: @hints_move_to_the_new_op(
// CHECK-NEXT: stablehlo.not %arg0 {mhlo.sharding = "{replicated}"}
func.func @hints_move_to_the_new_op(%x: tensor<i32>) -> tensor<i32> {
  %ones = stablehlo.constant dense<-1> : tensor<i32>
  %0 = stablehlo.xor %x, %ones {mhlo.sharding = "{replicated}"} : tensor<i32>
  return %0 : tensor<i32>
}
