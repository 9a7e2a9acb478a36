// RUN: hlo-opt %s --stablehlo-refine-shapes | FileCheck %s

// CHECK-LABEL: func.func @chain({{.*}}) -> tensor<3x9xf32>
func.func @chain(%x: tensor<4x3xf32>, %zero: tensor<f32>) -> tensor<?x?xf32> {
  %0 = stablehlo.transpose %x, dims = [1, 0] : (tensor<4x3xf32>) -> tensor<?x?xf32>
  %1 = stablehlo.pad %0, %zero, low = [0, -1], high = [0, 3], interior = [0, 1] : (tensor<?x?xf32>, tensor<f32>) -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @bounds({{.*}}) -> tensor<?xf32, #stablehlo.bounds<7>>
func.func @bounds(%x: tensor<?xf32, #stablehlo.bounds<4>>, %y: tensor<3xf32>) -> tensor<?xf32> {
  %0 = stablehlo.concatenate %x, %y, dim = 0 : (tensor<?xf32, #stablehlo.bounds<4>>, tensor<3xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @unranked({{.*}}) -> tensor<2x?xf32>
func.func @unranked(%x: tensor<*xf32>, %y: tensor<2x?xf32>) -> tensor<*xf32> {
  %0 = mhlo.add %x, %y : (tensor<*xf32>, tensor<2x?xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @implicit_broadcast({{.*}}) -> tensor<2x3xf32>
func.func @implicit_broadcast(%x: tensor<2x1xf32>, %y: tensor<3xf32>) -> tensor<?x?xf32> {
  %0 = chlo.broadcast_add %x, %y : (tensor<2x1xf32>, tensor<3xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @computed_shape({{.*}}) -> tensor<12xf32>
// CHECK-NEXT: stablehlo.constant dense<12>
// CHECK-NEXT: stablehlo.dynamic_reshape
func.func @computed_shape(%x: tensor<4x3xf32>) -> tensor<?xf32> {
  %rows = stablehlo.get_dimension_size %x, dim = 0 : (tensor<4x3xf32>) -> tensor<i32>
  %columns = stablehlo.get_dimension_size %x, dim = 1 : (tensor<4x3xf32>) -> tensor<i32>
  %count = stablehlo.multiply %rows, %columns : tensor<i32>
  %shape = stablehlo.reshape %count : (tensor<i32>) -> tensor<1xi32>
  %0 = stablehlo.dynamic_reshape %x, %shape : (tensor<4x3xf32>, tensor<1xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @moving_slice({{.*}}) -> tensor<3xf32>
func.func @moving_slice(%x: tensor<9xf32>, %start: tensor<1xi32>) -> tensor<?xf32> {
  %length = stablehlo.constant dense<5> : tensor<1xi32>
  %stride = stablehlo.constant dense<2> : tensor<1xi32>
  %limit = stablehlo.add %start, %length : tensor<1xi32>
  %0 = stablehlo.real_dynamic_slice %x, %start, %limit, %stride : (tensor<9xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @foreign_user
// CHECK-NEXT: %[[REFINED:.*]] = stablehlo.negate %arg0 : tensor<2xf32>
// CHECK-NEXT: %[[CAST:.*]] = stablehlo.convert %[[REFINED]] : (tensor<2xf32>) -> tensor<?xf32>
// CHECK-NEXT: arith.negf %[[CAST]] : tensor<?xf32>
func.func @foreign_user(%x: tensor<2xf32>) -> tensor<?xf32> {
  %0 = stablehlo.negate %x : (tensor<2xf32>) -> tensor<?xf32>
  %1 = arith.negf %0 : tensor<?xf32>
  return %1 : tensor<?xf32>
}
