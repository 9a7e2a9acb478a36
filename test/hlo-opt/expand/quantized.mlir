// RUN: hlo-opt %s --stablehlo-legalize-quant-to-math | FileCheck %s --implicit-check-not=quant.

!narrow = !quant.uniform<i8:f32, 0.5:3>
!bytes = !quant.uniform<u8:f32, 0.25:128>
!columns = !quant.uniform<i8:f32:1, {0.5, 2.0}>

// CHECK-LABEL: @arithmetic(%arg0: tensor<2xi8>) -> tensor<2xui8>
// CHECK: stablehlo.subtract {{.*}} : tensor<2xi32>
// CHECK: stablehlo.multiply {{.*}} : tensor<2xf32>
// CHECK: stablehlo.tanh {{.*}} : tensor<2xf32>
// CHECK: stablehlo.divide
// CHECK: stablehlo.round_nearest_even
// CHECK: %[[ROUNDED:.*]] = stablehlo.round_nearest_even
// CHECK: stablehlo.convert %[[ROUNDED]] : (tensor<2xf32>) -> tensor<2xui8>
func.func @arithmetic(%x: tensor<2x!narrow>) -> tensor<2x!bytes> {
  %0 = stablehlo.tanh %x : tensor<2x!narrow>
  %1 = stablehlo.uniform_quantize %0 : (tensor<2x!narrow>) -> tensor<2x!bytes>
  return %1 : tensor<2x!bytes>
}

// CHECK-LABEL: @movement(%arg0: tensor<2x3xi8>) -> tuple<tensor<3x2xi8>>
// CHECK-NEXT: stablehlo.transpose %arg0, dims = [1, 0] : (tensor<2x3xi8>) -> tensor<3x2xi8>
// CHECK-NEXT: stablehlo.tuple
func.func @movement(%x: tensor<2x3x!narrow>) -> tuple<tensor<3x2x!narrow>> {
  %0 = stablehlo.transpose %x, dims = [1, 0] : (tensor<2x3x!narrow>) -> tensor<3x2x!narrow>
  %1 = stablehlo.tuple %0 : tuple<tensor<3x2x!narrow>>
  return %1 : tuple<tensor<3x2x!narrow>>
}

// CHECK-LABEL: @weights_only(%arg0: tensor<4x3xf32>, %arg1: tensor<3x2xi8>)
// CHECK: %[[SCALES:.*]] = stablehlo.constant dense<[5.000000e-01, 2.000000e+00]>
// CHECK: stablehlo.broadcast_in_dim %[[SCALES]], dims = [1]
// CHECK: stablehlo.dot_general %arg0, {{.*}} : (tensor<4x3xf32>, tensor<3x2xf32>) -> tensor<4x2xf32>
func.func @weights_only(%x: tensor<4x3xf32>, %w: tensor<3x2x!columns>) -> tensor<4x2xf32> {
  %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0]
      : (tensor<4x3xf32>, tensor<3x2x!columns>) -> tensor<4x2xf32>
  return %0 : tensor<4x2xf32>
}

// CHECK-LABEL: @declared(tensor<ui8>)
func.func private @declared(tensor<!bytes>)
