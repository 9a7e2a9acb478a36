// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// Each op is written in generic form, and must print as it does in jaxlib 0.10.2.

// CHECK-LABEL: @acos(
// CHECK-NEXT: %0 = chlo.acos %arg0 : tensor<4xf32> -> tensor<4xf32>
func.func @acos(%f: tensor<4xf32>) {
  %0 = "chlo.acos"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @acosh(
// CHECK-NEXT: %0 = chlo.acosh %arg0 : tensor<4xf32> -> tensor<4xf32>
func.func @acosh(%f: tensor<4xf32>) {
  %0 = "chlo.acosh"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @asin(
// CHECK-NEXT: %0 = chlo.asin %arg0 : tensor<4xf32> -> tensor<4xf32>
func.func @asin(%f: tensor<4xf32>) {
  %0 = "chlo.asin"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @asinh(
// CHECK-NEXT: %0 = chlo.asinh %arg0 : tensor<4xf32> -> tensor<4xf32>
func.func @asinh(%f: tensor<4xf32>) {
  %0 = "chlo.asinh"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @atan(
// CHECK-NEXT: %0 = chlo.atan %arg0 : tensor<4xf32> -> tensor<4xf32>
func.func @atan(%f: tensor<4xf32>) {
  %0 = "chlo.atan"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @atanh(
// CHECK-NEXT: %0 = chlo.atanh %arg0 : tensor<4xf32> -> tensor<4xf32>
func.func @atanh(%f: tensor<4xf32>) {
  %0 = "chlo.atanh"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @bessel_i1e(
// CHECK-NEXT: %0 = chlo.bessel_i1e %arg0 : tensor<4xf32> -> tensor<4xf32>
func.func @bessel_i1e(%f: tensor<4xf32>) {
  %0 = "chlo.bessel_i1e"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @cosh(
// CHECK-NEXT: %0 = chlo.cosh %arg0 : tensor<4xf32> -> tensor<4xf32>
func.func @cosh(%f: tensor<4xf32>) {
  %0 = "chlo.cosh"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @digamma(
// CHECK-NEXT: %0 = chlo.digamma %arg0 : tensor<4xf32> -> tensor<4xf32>
func.func @digamma(%f: tensor<4xf32>) {
  %0 = "chlo.digamma"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @erf(
// CHECK-NEXT: %0 = chlo.erf %arg0 : tensor<4xf32> -> tensor<4xf32>
func.func @erf(%f: tensor<4xf32>) {
  %0 = "chlo.erf"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @erf_inv(
// CHECK-NEXT: %0 = chlo.erf_inv %arg0 : tensor<4xf32> -> tensor<4xf32>
func.func @erf_inv(%f: tensor<4xf32>) {
  %0 = "chlo.erf_inv"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @erfc(
// CHECK-NEXT: %0 = chlo.erfc %arg0 : tensor<4xf32> -> tensor<4xf32>
func.func @erfc(%f: tensor<4xf32>) {
  %0 = "chlo.erfc"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @lgamma(
// CHECK-NEXT: %0 = chlo.lgamma %arg0 : tensor<4xf32> -> tensor<4xf32>
func.func @lgamma(%f: tensor<4xf32>) {
  %0 = "chlo.lgamma"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @sinh(
// CHECK-NEXT: %0 = chlo.sinh %arg0 : tensor<4xf32> -> tensor<4xf32>
func.func @sinh(%f: tensor<4xf32>) {
  %0 = "chlo.sinh"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @square(
// CHECK-NEXT: %0 = chlo.square %arg0 : tensor<4xf32> -> tensor<4xf32>
func.func @square(%f: tensor<4xf32>) {
  %0 = "chlo.square"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @tan(
// CHECK-NEXT: %0 = chlo.tan %arg0 : tensor<4xf32> -> tensor<4xf32>
func.func @tan(%f: tensor<4xf32>) {
  %0 = "chlo.tan"(%f) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @conj(
// CHECK-NEXT: %0 = chlo.conj %arg0 : tensor<4xcomplex<f32>> -> tensor<4xcomplex<f32>>
func.func @conj(%z: tensor<4xcomplex<f32>>) {
  %0 = "chlo.conj"(%z) : (tensor<4xcomplex<f32>>) -> tensor<4xcomplex<f32>>
  return
}

// CHECK-LABEL: @_asin_acos_kernel(
// CHECK-NEXT: %0 = chlo._asin_acos_kernel %arg0 : tensor<4xcomplex<f32>> -> tensor<4xcomplex<f32>>
func.func @_asin_acos_kernel(%z: tensor<4xcomplex<f32>>) {
  %0 = "chlo._asin_acos_kernel"(%z) : (tensor<4xcomplex<f32>>) -> tensor<4xcomplex<f32>>
  return
}

// CHECK-LABEL: @is_inf(
// CHECK-NEXT: %0 = chlo.is_inf %arg0 : tensor<4xf32> -> tensor<4xi1>
func.func @is_inf(%f: tensor<4xf32>) {
  %0 = "chlo.is_inf"(%f) : (tensor<4xf32>) -> tensor<4xi1>
  return
}

// CHECK-LABEL: @is_neg_inf(
// CHECK-NEXT: %0 = chlo.is_neg_inf %arg0 : tensor<4xf32> -> tensor<4xi1>
func.func @is_neg_inf(%f: tensor<4xf32>) {
  %0 = "chlo.is_neg_inf"(%f) : (tensor<4xf32>) -> tensor<4xi1>
  return
}

// CHECK-LABEL: @is_pos_inf(
// CHECK-NEXT: %0 = chlo.is_pos_inf %arg0 : tensor<4xf32> -> tensor<4xi1>
func.func @is_pos_inf(%f: tensor<4xf32>) {
  %0 = "chlo.is_pos_inf"(%f) : (tensor<4xf32>) -> tensor<4xi1>
  return
}

// CHECK-LABEL: @next_after(
// CHECK-NEXT: %0 = chlo.next_after %arg0, %arg1 : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
func.func @next_after(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "chlo.next_after"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @polygamma(
// CHECK-NEXT: %0 = chlo.polygamma %arg0, %arg1 : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
func.func @polygamma(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "chlo.polygamma"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @zeta(
// CHECK-NEXT: %0 = chlo.zeta %arg0, %arg1 : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
func.func @zeta(%f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "chlo.zeta"(%f, %g) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @mulhi(
// CHECK-NEXT: %0 = chlo.mulhi %arg0, %arg1 : tensor<4xi32>, tensor<4xi32> -> tensor<4xi32>
func.func @mulhi(%i: tensor<4xi32>, %j: tensor<4xi32>) {
  %0 = "chlo.mulhi"(%i, %j) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @broadcast_atan2(
// CHECK-NEXT: %0 = chlo.broadcast_atan2 %arg0, %arg1 : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
func.func @broadcast_atan2(%f: tensor<4xf32>, %s: tensor<f32>) {
  %0 = "chlo.broadcast_atan2"(%f, %s) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @broadcast_divide(
// CHECK-NEXT: %0 = chlo.broadcast_divide %arg0, %arg1 : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
func.func @broadcast_divide(%f: tensor<4xf32>, %s: tensor<f32>) {
  %0 = "chlo.broadcast_divide"(%f, %s) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @broadcast_maximum(
// CHECK-NEXT: %0 = chlo.broadcast_maximum %arg0, %arg1 : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
func.func @broadcast_maximum(%f: tensor<4xf32>, %s: tensor<f32>) {
  %0 = "chlo.broadcast_maximum"(%f, %s) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @broadcast_minimum(
// CHECK-NEXT: %0 = chlo.broadcast_minimum %arg0, %arg1 : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
func.func @broadcast_minimum(%f: tensor<4xf32>, %s: tensor<f32>) {
  %0 = "chlo.broadcast_minimum"(%f, %s) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @broadcast_multiply(
// CHECK-NEXT: %0 = chlo.broadcast_multiply %arg0, %arg1 : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
func.func @broadcast_multiply(%f: tensor<4xf32>, %s: tensor<f32>) {
  %0 = "chlo.broadcast_multiply"(%f, %s) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @broadcast_next_after(
// CHECK-NEXT: %0 = chlo.broadcast_next_after %arg0, %arg1 : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
func.func @broadcast_next_after(%f: tensor<4xf32>, %s: tensor<f32>) {
  %0 = "chlo.broadcast_next_after"(%f, %s) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @broadcast_polygamma(
// CHECK-NEXT: %0 = chlo.broadcast_polygamma %arg0, %arg1 : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
func.func @broadcast_polygamma(%f: tensor<4xf32>, %s: tensor<f32>) {
  %0 = "chlo.broadcast_polygamma"(%f, %s) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @broadcast_power(
// CHECK-NEXT: %0 = chlo.broadcast_power %arg0, %arg1 : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
func.func @broadcast_power(%f: tensor<4xf32>, %s: tensor<f32>) {
  %0 = "chlo.broadcast_power"(%f, %s) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @broadcast_remainder(
// CHECK-NEXT: %0 = chlo.broadcast_remainder %arg0, %arg1 : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
func.func @broadcast_remainder(%f: tensor<4xf32>, %s: tensor<f32>) {
  %0 = "chlo.broadcast_remainder"(%f, %s) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @broadcast_subtract(
// CHECK-NEXT: %0 = chlo.broadcast_subtract %arg0, %arg1 : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
func.func @broadcast_subtract(%f: tensor<4xf32>, %s: tensor<f32>) {
  %0 = "chlo.broadcast_subtract"(%f, %s) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @broadcast_zeta(
// CHECK-NEXT: %0 = chlo.broadcast_zeta %arg0, %arg1 : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
func.func @broadcast_zeta(%f: tensor<4xf32>, %s: tensor<f32>) {
  %0 = "chlo.broadcast_zeta"(%f, %s) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @broadcast_and(
// CHECK-NEXT: %0 = chlo.broadcast_and %arg0, %arg1 : (tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
func.func @broadcast_and(%i: tensor<4xi32>, %n: tensor<i32>) {
  %0 = "chlo.broadcast_and"(%i, %n) : (tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @broadcast_or(
// CHECK-NEXT: %0 = chlo.broadcast_or %arg0, %arg1 : (tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
func.func @broadcast_or(%i: tensor<4xi32>, %n: tensor<i32>) {
  %0 = "chlo.broadcast_or"(%i, %n) : (tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @broadcast_xor(
// CHECK-NEXT: %0 = chlo.broadcast_xor %arg0, %arg1 : (tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
func.func @broadcast_xor(%i: tensor<4xi32>, %n: tensor<i32>) {
  %0 = "chlo.broadcast_xor"(%i, %n) : (tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @broadcast_shift_left(
// CHECK-NEXT: %0 = chlo.broadcast_shift_left %arg0, %arg1 : (tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
func.func @broadcast_shift_left(%i: tensor<4xi32>, %n: tensor<i32>) {
  %0 = "chlo.broadcast_shift_left"(%i, %n) : (tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @broadcast_shift_right_arithmetic(
// CHECK-NEXT: %0 = chlo.broadcast_shift_right_arithmetic %arg0, %arg1 : (tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
func.func @broadcast_shift_right_arithmetic(%i: tensor<4xi32>, %n: tensor<i32>) {
  %0 = "chlo.broadcast_shift_right_arithmetic"(%i, %n) : (tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @broadcast_shift_right_logical(
// CHECK-NEXT: %0 = chlo.broadcast_shift_right_logical %arg0, %arg1 : (tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
func.func @broadcast_shift_right_logical(%i: tensor<4xi32>, %n: tensor<i32>) {
  %0 = "chlo.broadcast_shift_right_logical"(%i, %n) : (tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @broadcast_add(
// CHECK-NEXT: %0 = chlo.broadcast_add %arg0, %arg1 {broadcast_dimensions = array<i64: 1>} : (tensor<4x6xf32>, tensor<6xf32>) -> tensor<4x6xf32>
func.func @broadcast_add(%m: tensor<4x6xf32>, %v: tensor<6xf32>) {
  %0 = "chlo.broadcast_add"(%m, %v) {broadcast_dimensions = array<i64: 1>} : (tensor<4x6xf32>, tensor<6xf32>) -> tensor<4x6xf32>
  return
}

// CHECK-LABEL: @broadcast_complex(
// CHECK-NEXT: %0 = chlo.broadcast_complex %arg0, %arg1 : (tensor<4xf32>, tensor<f32>) -> tensor<4xcomplex<f32>>
func.func @broadcast_complex(%f: tensor<4xf32>, %s: tensor<f32>) {
  %0 = "chlo.broadcast_complex"(%f, %s) : (tensor<4xf32>, tensor<f32>) -> tensor<4xcomplex<f32>>
  return
}

// CHECK-LABEL: @broadcast_compare(
// CHECK-NEXT: %0 = chlo.broadcast_compare %arg0, %arg1 {comparison_direction = #chlo<comparison_direction NE>} : (tensor<4xf32>, tensor<f32>) -> tensor<4xi1>
func.func @broadcast_compare(%f: tensor<4xf32>, %s: tensor<f32>) {
  %0 = "chlo.broadcast_compare"(%f, %s) {comparison_direction = #chlo<comparison_direction NE>} : (tensor<4xf32>, tensor<f32>) -> tensor<4xi1>
  return
}

// CHECK-LABEL: @broadcast_select(
// CHECK-NEXT: %0 = chlo.broadcast_select %arg0, %arg1, %arg2 : (tensor<i1>, tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
func.func @broadcast_select(%b: tensor<i1>, %f: tensor<4xf32>, %s: tensor<f32>) {
  %0 = "chlo.broadcast_select"(%b, %f, %s) : (tensor<i1>, tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @constant(
// CHECK-NEXT: %0 = chlo.constant dense<7> : tensor<i32>
func.func @constant() {
  %0 = "chlo.constant"() {value = dense<7> : tensor<i32>} : () -> tensor<i32>
  return
}

// CHECK-LABEL: @constant_like(
// CHECK-NEXT: %0 = "chlo.constant_like"(%arg0) <{value = 2.500000e+00 : f32}> : (tensor<4xf32>) -> tensor<4xf32>
func.func @constant_like(%f: tensor<4xf32>) {
  %0 = "chlo.constant_like"(%f) {value = 2.5 : f32} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @top_k(
// CHECK-NEXT: %values, %indices = chlo.top_k(%arg0, k = 2) : tensor<4xf32> -> (tensor<2xf32>, tensor<2xi32>)
func.func @top_k(%f: tensor<4xf32>) {
  %0:2 = "chlo.top_k"(%f) {k = 2} : (tensor<4xf32>) -> (tensor<2xf32>, tensor<2xi32>)
  return
}

// CHECK-LABEL: @ragged_dot(
// CHECK-NEXT: %0 = "chlo.ragged_dot"(%arg0, %arg1, %arg2) <{ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>}> : (tensor<4x6xf32>, tensor<2x6x3xf32>, tensor<2xi32>) -> tensor<4x3xf32>
func.func @ragged_dot(%m: tensor<4x6xf32>, %stack: tensor<2x6x3xf32>, %sizes: tensor<2xi32>) {
  %0 = "chlo.ragged_dot"(%m, %stack, %sizes) {ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>} : (tensor<4x6xf32>, tensor<2x6x3xf32>, tensor<2xi32>) -> tensor<4x3xf32>
  return
}

// CHECK-LABEL: @scan(
// CHECK-NEXT: %0:2 = chlo.scan(%arg0) inits (%arg1) dimension=0  attributes {is_reverse = true} {
// CHECK-NEXT: ^bb0(%input: tensor<6xf32>, %carry: tensor<6xf32>):
// CHECK-NEXT: %1 = stablehlo.add %input, %carry : tensor<6xf32>
// CHECK-NEXT: stablehlo.return %1, %1 : tensor<6xf32>, tensor<6xf32>
// CHECK-NEXT: } : (tensor<4x6xf32>, tensor<6xf32>) -> (tensor<4x6xf32>, tensor<6xf32>)
func.func @scan(%m: tensor<4x6xf32>, %v: tensor<6xf32>) {
  %0:2 = chlo.scan(%m) inits (%v) dimension = 0 attributes {is_reverse = true} {
  ^bb0(%x: tensor<6xf32>, %y: tensor<6xf32>):
    %sum = stablehlo.add %x, %y : tensor<6xf32>
    stablehlo.return %sum, %sum : tensor<6xf32>, tensor<6xf32>
  } : (tensor<4x6xf32>, tensor<6xf32>) -> (tensor<4x6xf32>, tensor<6xf32>)
  return
}
