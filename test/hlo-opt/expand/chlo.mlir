// RUN: hlo-opt %s --chlo-legalize-to-stablehlo | FileCheck %s --implicit-check-not=chlo.

// CHECK-LABEL: @trailing_axes
// CHECK-NEXT: %[[ROW:.*]] = stablehlo.broadcast_in_dim %arg1, dims = [1] : (tensor<3xf32>) -> tensor<2x3xf32>
// CHECK-NEXT: stablehlo.add %arg0, %[[ROW]] : tensor<2x3xf32>
func.func @trailing_axes(%a: tensor<2x3xf32>, %b: tensor<3xf32>) -> tensor<2x3xf32> {
  %0 = chlo.broadcast_add %a, %b : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: @given_axes
// CHECK-NEXT: %[[COLUMN:.*]] = stablehlo.broadcast_in_dim %arg0, dims = [0] : (tensor<2xf32>) -> tensor<2x2xf32>
// CHECK-NEXT: stablehlo.compare {{ ?}}LT, %[[COLUMN]], %arg1, {{ ?}}TOTALORDER
func.func @given_axes(%a: tensor<2xf32>, %b: tensor<2x2xf32>) -> tensor<2x2xi1> {
  %0 = chlo.broadcast_compare %a, %b {
    broadcast_dimensions = array<i64: 0>,
    comparison_direction = #chlo<comparison_direction LT>,
    compare_type = #chlo<comparison_type TOTALORDER>
  } : (tensor<2xf32>, tensor<2x2xf32>) -> tensor<2x2xi1>
  return %0 : tensor<2x2xi1>
}

// CHECK-LABEL: @dynamic_sizes
// CHECK: stablehlo.get_dimension_size %arg0, dim = 1
// CHECK: stablehlo.get_dimension_size %arg1, dim = 0
// CHECK: stablehlo.select
// CHECK: %[[A:.*]] = stablehlo.dynamic_broadcast_in_dim %arg0, {{.*}} dims = [0, 1] {{.*}} -> tensor<4x?xi32>
// CHECK: %[[B:.*]] = stablehlo.dynamic_broadcast_in_dim %arg1, {{.*}} dims = [1] {{.*}} -> tensor<4x?xi32>
// CHECK: stablehlo.subtract %[[A]], %[[B]]
func.func @dynamic_sizes(%a: tensor<4x?xi32>, %b: tensor<?xi32>) -> tensor<4x?xi32> {
  %0 = chlo.broadcast_subtract %a, %b : (tensor<4x?xi32>, tensor<?xi32>) -> tensor<4x?xi32>
  return %0 : tensor<4x?xi32>
}

// CHECK-LABEL: @narrow_floats_go_through_f32
// CHECK-NEXT: %[[WIDE:.*]] = stablehlo.convert %arg0 : (tensor<2xbf16>) -> tensor<2xf32>
// CHECK-NEXT: %[[ONE:.*]] = stablehlo.constant dense<1.000000e+00> : tensor<2xf32>
// CHECK-NEXT: %[[ANGLE:.*]] = stablehlo.atan2 %[[WIDE]], %[[ONE]]
// CHECK-NEXT: stablehlo.convert %[[ANGLE]] : (tensor<2xf32>) -> tensor<2xbf16>
func.func @narrow_floats_go_through_f32(%x: tensor<2xbf16>) -> tensor<2xbf16> {
  %0 = chlo.atan %x : tensor<2xbf16> -> tensor<2xbf16>
  return %0 : tensor<2xbf16>
}

// CHECK-LABEL: @constants_take_a_dynamic_shape
// CHECK: %[[INF:.*]] = stablehlo.constant dense<0x7F800000> : tensor<f32>
// CHECK: stablehlo.dynamic_broadcast_in_dim %[[INF]], {{.*}} -> tensor<?xf32>
func.func @constants_take_a_dynamic_shape(%x: tensor<?xf32>) -> tensor<?xi1> {
  %0 = chlo.is_pos_inf %x : tensor<?xf32> -> tensor<?xi1>
  return %0 : tensor<?xi1>
}

// CHECK-LABEL: @top_k
// CHECK: stablehlo.iota dim = 1 : tensor<2x5xi32>
// CHECK: "stablehlo.sort"{{.*}}dimension = 1 : i64, is_stable = true
// CHECK: stablehlo.compare {{ ?}}GT, {{.*}}TOTALORDER
// CHECK-COUNT-2: stablehlo.slice {{.*}} [0:2, 0:3]
func.func @top_k(%x: tensor<2x5xf32>) -> (tensor<2x3xf32>, tensor<2x3xi32>) {
  %0:2 = chlo.top_k(%x, k = 3) : tensor<2x5xf32> -> (tensor<2x3xf32>, tensor<2x3xi32>)
  return %0#0, %0#1 : tensor<2x3xf32>, tensor<2x3xi32>
}
