// RUN: hlo-opt %s --canonicalize -o %t && FileCheck %s < %t
// RUN: hlo-opt %t --canonicalize | diff - %t

// CHECK-LABEL: @complex_parts(
// CHECK-NEXT: stablehlo.constant dense<0.0
// CHECK-NEXT: return %arg0, %arg1, %arg1, %cst
func.func @complex_parts(%z: tensor<complex<f32>>, %x: tensor<f32>) -> (tensor<complex<f32>>, tensor<f32>, tensor<f32>, tensor<f32>) {
  %0 = stablehlo.real %z : (tensor<complex<f32>>) -> tensor<f32>
  %1 = stablehlo.imag %z : (tensor<complex<f32>>) -> tensor<f32>
  %2 = stablehlo.complex %0, %1 : tensor<complex<f32>>
  %3 = stablehlo.complex %x, %x : tensor<complex<f32>>
  %4 = stablehlo.real %3 : (tensor<complex<f32>>) -> tensor<f32>
  %5 = stablehlo.imag %3 : (tensor<complex<f32>>) -> tensor<f32>
  %6 = stablehlo.imag %x : tensor<f32>
  return %2, %4, %5, %6 : tensor<complex<f32>>, tensor<f32>, tensor<f32>, tensor<f32>
}

// CHECK-LABEL: @lossless_converts(
// CHECK-NEXT: stablehlo.convert %arg1 : (tensor<ui8>) -> tensor<f32>
// CHECK-NEXT: return %arg0, %0
func.func @lossless_converts(%x: tensor<bf16>, %i: tensor<ui8>) -> (tensor<bf16>, tensor<f32>) {
  %0 = stablehlo.convert %x : (tensor<bf16>) -> tensor<f32>
  %1 = stablehlo.convert %0 : (tensor<f32>) -> tensor<bf16>
  %2 = stablehlo.convert %i : (tensor<ui8>) -> tensor<i16>
  %3 = stablehlo.convert %2 : (tensor<i16>) -> tensor<f32>
  return %1, %3 : tensor<bf16>, tensor<f32>
}

// The first pair loses the sign, and the second saturates where one conversion would wrap.
// CHECK-LABEL: @lossy_converts(
// CHECK: stablehlo.convert %0
// CHECK: stablehlo.convert %2
func.func @lossy_converts(%x: tensor<i16>) -> (tensor<i64>, tensor<i8>) {
  %0 = stablehlo.convert %x : (tensor<i16>) -> tensor<ui32>
  %1 = stablehlo.convert %0 : (tensor<ui32>) -> tensor<i64>
  %2 = stablehlo.convert %x : (tensor<i16>) -> tensor<f64>
  %3 = stablehlo.convert %2 : (tensor<f64>) -> tensor<i8>
  return %1, %3 : tensor<i64>, tensor<i8>
}

// CHECK-LABEL: @bitcasts(
// CHECK-NEXT: return %arg0
func.func @bitcasts(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = mhlo.bitcast_convert %x : (tensor<2xf32>) -> tensor<2x4xi8>
  %1 = mhlo.bitcast_convert %0 : (tensor<2x4xi8>) -> tensor<2xf32>
  %2 = mhlo.bitcast %1 : (tensor<2xf32>) -> tensor<2xf32>
  %3 = mhlo.copy %2 : tensor<2xf32>
  return %3 : tensor<2xf32>
}

// CHECK-LABEL: @full_precision(
// CHECK-NEXT: stablehlo.reduce_precision %arg0, format = e8m7
func.func @full_precision(%x: tensor<f16>) -> tensor<f16> {
  %0 = stablehlo.reduce_precision %x, format = e8m10 : tensor<f16>
  %1 = stablehlo.reduce_precision %0, format = e8m7 : tensor<f16>
  return %1 : tensor<f16>
}

// CHECK-LABEL: @projecting_map(
// CHECK-NEXT: return %arg1
func.func @projecting_map(%x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "stablehlo.map"(%x, %y) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) {dimensions = array<i64: 0>} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @static_constant_like(
// CHECK-NEXT: constant dense<1.500000e+00> : tensor<2xf32>
func.func @static_constant_like(%x: tensor<2xi8>) -> tensor<2xf32> {
  %0 = "chlo.constant_like"(%x) {value = 1.5 : f32} : (tensor<2xi8>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
