// RUN: hlo-opt %s --split-input-file --stablehlo-refine-shapes | FileCheck %s

// CHECK-LABEL: func.func @two_signatures({{.*}}) -> (tensor<2xf32>, tensor<5xf32>, tensor<2xf32>)
// CHECK-NEXT: call @negate(%arg0)
// CHECK-NEXT: call @negate_2(%arg1)
// CHECK-NEXT: call @negate(%arg0)
// CHECK: func.func private @negate(%arg0: tensor<2xf32>)
// CHECK: func.func private @negate_2(%arg0: tensor<5xf32>)
// CHECK-NOT: ?
func.func @two_signatures(%x: tensor<2xf32>, %y: tensor<5xf32>) -> (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) {
  %a = stablehlo.convert %x : (tensor<2xf32>) -> tensor<?xf32>
  %b = stablehlo.convert %y : (tensor<5xf32>) -> tensor<?xf32>
  %0 = call @negate(%a) : (tensor<?xf32>) -> tensor<?xf32>
  %1 = call @negate(%b) : (tensor<?xf32>) -> tensor<?xf32>
  %2 = call @negate(%a) : (tensor<?xf32>) -> tensor<?xf32>
  return %0, %1, %2 : tensor<?xf32>, tensor<?xf32>, tensor<?xf32>
}
func.func private @negate(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = stablehlo.negate %x : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// CHECK-LABEL: func.func @sizes_through_calls({{.*}}) -> tensor<6xf32>
// CHECK-NEXT: call @count() : () -> tensor<6xf32>
// CHECK-NOT: @double
func.func @sizes_through_calls(%x: tensor<3xf32>) -> tensor<?xf32> {
  %size = stablehlo.get_dimension_size %x, dim = 0 : (tensor<3xf32>) -> tensor<i32>
  %twice = call @double(%size) : (tensor<i32>) -> tensor<i32>
  %0 = call @count(%twice) : (tensor<i32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func private @double(%n: tensor<i32>) -> tensor<i32> {
  %0 = stablehlo.add %n, %n : tensor<i32>
  return %0 : tensor<i32>
}
func.func private @count(%n: tensor<i32> {jax.global_constant = "n"}) -> tensor<?xf32> {
  %shape = stablehlo.reshape %n : (tensor<i32>) -> tensor<1xi32>
  %0 = stablehlo.dynamic_iota %shape, dim = 0 : (tensor<1xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// A recursive call goes to the general function.
// CHECK-LABEL: func.func @recursion
// CHECK-NEXT: call @grow_1(%arg0)
// CHECK: func.func private @grow_1(%arg0: tensor<2xf32>)
// CHECK: call @grow({{.*}}) : (tensor<?xf32>)
func.func @recursion(%x: tensor<2xf32>) -> tensor<?xf32> {
  %a = stablehlo.convert %x : (tensor<2xf32>) -> tensor<?xf32>
  %0 = call @grow(%a) : (tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func private @grow(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = stablehlo.concatenate %x, %x, dim = 0 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %1 = call @grow(%0) : (tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}
