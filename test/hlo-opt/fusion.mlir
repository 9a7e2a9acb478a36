// RUN: hlo-opt %s --mhlo-fusion | FileCheck %s

// CHECK-LABEL: func.func @chain
// CHECK-NEXT: %[[FUSED:.*]]:2 = "mhlo.fusion"(%arg0, %arg1) <{fusion_kind = #mhlo<fusion_kind kLoop>}>
// CHECK: mhlo.add
// CHECK-NEXT: mhlo.exponential
// CHECK-NEXT: mhlo.multiply
// CHECK-NEXT: mhlo.return
// CHECK: return %[[FUSED]]#1, %[[FUSED]]#0
func.func @chain(%x: tensor<?xf32>, %y: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %0 = mhlo.add %x, %y : tensor<?xf32>
  %1 = mhlo.exponential %x : tensor<?xf32>
  %2 = mhlo.multiply %0, %1 : tensor<?xf32>
  return %2, %0 : tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: func.func @reduction_ends_a_group
// CHECK-NEXT: %[[FUSED:.*]] = "mhlo.fusion"(%arg0, %arg1) <{fusion_kind = #mhlo<fusion_kind kInput>}>
// CHECK: mhlo.abs
// CHECK-NEXT: mhlo.reduce
// CHECK: mhlo.sqrt %[[FUSED]]
func.func @reduction_ends_a_group(%x: tensor<4x?xf32>, %zero: tensor<f32>) -> tensor<4xf32> {
  %0 = mhlo.abs %x : tensor<4x?xf32>
  %1 = mhlo.reduce(%0 init: %zero) applies mhlo.add across dimensions = [1] : (tensor<4x?xf32>, tensor<f32>) -> tensor<4xf32>
  %2 = mhlo.sqrt %1 : tensor<4xf32>
  return %2 : tensor<4xf32>
}

// A group of the first and last op would both feed the dot and wait for it.
// CHECK-LABEL: func.func @no_cycle
// CHECK-NOT: mhlo.fusion
func.func @no_cycle(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = mhlo.abs %x : tensor<2x2xf32>
  %1 = "mhlo.dot"(%0, %x) : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %2 = mhlo.add %0, %1 : tensor<2x2xf32>
  return %2 : tensor<2x2xf32>
}

// CHECK-LABEL: func.func @scalar_predicate
// CHECK-NOT: mhlo.fusion
func.func @scalar_predicate(%p: tensor<i1>, %x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = mhlo.not %p : tensor<i1>
  %1 = mhlo.select %0, %x, %x : tensor<i1>, tensor<2xf32>
  return %1 : tensor<2xf32>
}
