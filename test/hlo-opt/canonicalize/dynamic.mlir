// RUN: hlo-opt %s --canonicalize -o %t && FileCheck %s < %t
// RUN: hlo-opt %t --canonicalize | diff - %t

// CHECK-LABEL: @static_results(
// CHECK-NEXT: stablehlo.reshape %arg0
// CHECK-NEXT: stablehlo.broadcast_in_dim %arg0, dims = [1]
// CHECK-NEXT: stablehlo.iota dim = 1
func.func @static_results(%x: tensor<6xf32>, %shape: tensor<2xi64>) -> (tensor<2x3xf32>, tensor<2x6xf32>, tensor<2000x3000xf32>) {
  %0 = stablehlo.dynamic_reshape %x, %shape : (tensor<6xf32>, tensor<2xi64>) -> tensor<2x3xf32>
  %1 = stablehlo.dynamic_broadcast_in_dim %x, %shape, dims = [1] : (tensor<6xf32>, tensor<2xi64>) -> tensor<2x6xf32>
  %2 = stablehlo.dynamic_iota %shape, dim = 1 : (tensor<2xi64>) -> tensor<2000x3000xf32>
  return %0, %1, %2 : tensor<2x3xf32>, tensor<2x6xf32>, tensor<2000x3000xf32>
}

// CHECK-LABEL: @constant_amounts(
// CHECK-NEXT: stablehlo.pad %arg0, %arg1, low = [1], high = [2], interior = [6]
// CHECK-NEXT: stablehlo.slice %arg0 [1:6:2]
func.func @constant_amounts(%x: tensor<6xf32>, %v: tensor<f32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %one = stablehlo.constant dense<1> : tensor<1xi32>
  %two = stablehlo.constant dense<2> : tensor<1xi32>
  %six = stablehlo.constant dense<6> : tensor<1xi32>
  %0 = stablehlo.dynamic_pad %x, %v, %one, %two, %six : (tensor<6xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  %1 = stablehlo.real_dynamic_slice %x, %one, %six, %two : (tensor<6xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  return %0, %1 : tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: @static_gather(
// CHECK-NEXT: "stablehlo.gather"(%arg0, %arg1) {{.*}} slice_sizes = array<i64: 1, 4>
func.func @static_gather(%x: tensor<6x4xf32>, %i: tensor<3xi32>) -> tensor<3x4xf32> {
  %sizes = stablehlo.constant dense<[1, 4]> : tensor<2xi32>
  %0 = "stablehlo.dynamic_gather"(%x, %i, %sizes) {
    dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>
  } : (tensor<6x4xf32>, tensor<3xi32>, tensor<2xi32>) -> tensor<3x4xf32>
  return %0 : tensor<3x4xf32>
}

// CHECK-LABEL: @static_convolution(
// CHECK-NEXT: stablehlo.convolution(%arg0, %arg1) {{.*}}pad = {{..}}1, 2]]
func.func @static_convolution(%x: tensor<1x4x1xf32>, %k: tensor<2x1x1xf32>) -> tensor<1x6x1xf32> {
  %padding = stablehlo.constant dense<[[1, 2]]> : tensor<1x2xi32>
  %0 = "stablehlo.dynamic_conv"(%x, %k, %padding) {
    dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 1, batch_group_count = 1
  } : (tensor<1x4x1xf32>, tensor<2x1x1xf32>, tensor<1x2xi32>) -> tensor<1x6x1xf32>
  return %0 : tensor<1x6x1xf32>
}

// CHECK-LABEL: @same_shape_again(
// CHECK-NEXT: stablehlo.dynamic_reshape %arg0, %arg2
// CHECK-NEXT: stablehlo.sine
// CHECK-NEXT: return
func.func @same_shape_again(%x: tensor<?xf32>, %other: tensor<3xi64>, %shape: tensor<2xi64>) -> tensor<?x?xf32> {
  %0 = stablehlo.dynamic_reshape %x, %other : (tensor<?xf32>, tensor<3xi64>) -> tensor<?x?x?xf32>
  %1 = stablehlo.dynamic_reshape %0, %shape : (tensor<?x?x?xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  %2 = stablehlo.sine %1 : tensor<?x?xf32>
  %3 = stablehlo.dynamic_reshape %2, %shape : (tensor<?x?xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  %4 = stablehlo.dynamic_broadcast_in_dim %3, %shape, dims = [0, 1] : (tensor<?x?xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  return %4 : tensor<?x?xf32>
}

// A `?` that is 1 at run time may be expanded.
// CHECK-LABEL: @merge_dynamic_broadcasts(
// CHECK-NEXT: stablehlo.dynamic_broadcast_in_dim %arg0, %arg2, dims = [1]
func.func @merge_dynamic_broadcasts(%x: tensor<?xf32>, %shape: tensor<2xi64>, %wider: tensor<2xi64>) -> tensor<?x?xf32> {
  %0 = stablehlo.dynamic_broadcast_in_dim %x, %shape, dims = [1] : (tensor<?xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  %1 = stablehlo.dynamic_broadcast_in_dim %0, %wider, dims = [0, 1] : (tensor<?x?xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// CHECK-LABEL: @shape_dialect(
// CHECK-NEXT: return %arg0, %arg1
func.func @shape_dialect(%x: tensor<?xf32>, %shape: tensor<2xindex>) -> (tensor<?xf32>, tensor<2xindex>) {
  %0 = shape.shape_of %x : tensor<?xf32> -> tensor<1xindex>
  %1 = stablehlo.dynamic_broadcast_in_dim %x, %0, dims = [0] : (tensor<?xf32>, tensor<1xindex>) -> tensor<?xf32>
  %2 = stablehlo.dynamic_reshape %x, %shape : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  %3 = shape.shape_of %2 : tensor<?x?xf32> -> tensor<2xindex>
  return %1, %3 : tensor<?xf32>, tensor<2xindex>
}

// CHECK-LABEL: @mhlo_casts_a_refined_result(
// CHECK-NEXT: mhlo.reshape %arg0 : (tensor<6xf32>) -> tensor<2x3xf32>
// CHECK-NEXT: tensor.cast
func.func @mhlo_casts_a_refined_result(%x: tensor<6xf32>) -> tensor<?x?xf32> {
  %shape = mhlo.constant dense<[2, 3]> : tensor<2xi64>
  %0 = mhlo.dynamic_reshape %x, %shape : (tensor<6xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}
