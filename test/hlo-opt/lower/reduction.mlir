// RUN: hlo-opt --stablehlo-legalize-to-linalg %s | mlir-opt --mlir-print-local-scope | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: hlo-opt --stablehlo-legalize-to-linalg=kernels %s | mlir-opt | FileCheck %s --check-prefixes=CHECK,KERNEL

// CHECK-LABEL: @narrow_sum(
// CHECK: ["parallel", "reduction"]} ins(%arg0 : tensor<4x5xbf16>) outs(%{{.*}} : tensor<4xf32>)
// CHECK: arith.truncf
func.func @narrow_sum(%x: tensor<4x5xbf16>, %z: tensor<bf16>) -> tensor<4xbf16> {
  %r = stablehlo.reduce(%x init: %z) applies stablehlo.add across dimensions = [1] : (tensor<4x5xbf16>, tensor<bf16>) -> tensor<4xbf16>
  return %r : tensor<4xbf16>
}

// CHECK-LABEL: @reducer_with_a_branch(
// CHECK-NOT: linalg.generic
// CHECK: scf.for
// CHECK: scf.if
func.func @reducer_with_a_branch(%x: tensor<4xi32>, %z: tensor<i32>, %p: tensor<i1>) -> tensor<i32> {
  %r = "stablehlo.reduce"(%x, %z) <{dimensions = array<i64: 0>}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %s = "stablehlo.if"(%p) ({ stablehlo.return %a : tensor<i32> }, { stablehlo.return %b : tensor<i32> })
        : (tensor<i1>) -> tensor<i32>
    stablehlo.return %s : tensor<i32>
  }) : (tensor<4xi32>, tensor<i32>) -> tensor<i32>
  return %r : tensor<i32>
}

// CHECK-LABEL: @pool(
// CHECK: tensor.empty() : tensor<3xi8>
// CHECK: arith.maximumf
func.func @pool(%x: tensor<9xf32>) -> tensor<4xf32> {
  %z = stablehlo.constant dense<0.0> : tensor<f32>
  %r = "stablehlo.reduce_window"(%x, %z) <{window_dimensions = array<i64: 3>, window_strides = array<i64: 2>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %s = stablehlo.maximum %a, %b : tensor<f32>
    stablehlo.return %s : tensor<f32>
  }) : (tensor<9xf32>, tensor<f32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @prefix_sum(
// PLAIN: scf.for
// PLAIN: arith.addf
// KERNEL: call @hlo.scan
func.func @prefix_sum(%x: tensor<16xf32>) -> tensor<16xf32> {
  %z = stablehlo.constant dense<0.0> : tensor<f32>
  %r = "stablehlo.reduce_window"(%x, %z) <{window_dimensions = array<i64: 16>,
      padding = dense<[[15, 0]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %s = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %s : tensor<f32>
  }) : (tensor<16xf32>, tensor<f32>) -> tensor<16xf32>
  return %r : tensor<16xf32>
}

// CHECK-LABEL: @select_and_scatter(
// CHECK: arith.cmpf oge
// CHECK: scf.for
// CHECK: arith.addf
// CHECK: tensor.insert
func.func @select_and_scatter(%x: tensor<6xf32>, %y: tensor<3xf32>, %z: tensor<f32>) -> tensor<6xf32> {
  %r = "stablehlo.select_and_scatter"(%x, %y, %z)
      <{window_dimensions = array<i64: 2>, window_strides = array<i64: 2>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %s = stablehlo.compare GE, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %s : tensor<i1>
  }, {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %s = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %s : tensor<f32>
  }) : (tensor<6xf32>, tensor<3xf32>, tensor<f32>) -> tensor<6xf32>
  return %r : tensor<6xf32>
}

// CHECK-LABEL: @batch_norm_inference(
// CHECK: arith.subf
// CHECK: math.sqrt
// CHECK: arith.divf
func.func @batch_norm_inference(%x: tensor<4x3xf32>, %f: tensor<3xf32>) -> tensor<4x3xf32> {
  %r = "stablehlo.batch_norm_inference"(%x, %f, %f, %f, %f) <{epsilon = 0.001 : f32, feature_index = 1 : i64}>
      : (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  return %r : tensor<4x3xf32>
}

// CHECK-LABEL: @batch_norm_training(
// CHECK-COUNT-2: ["reduction", "parallel"]
// CHECK: math.sqrt
func.func @batch_norm_training(%x: tensor<4x3xf32>, %f: tensor<3xf32>) -> (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>) {
  %r:3 = "stablehlo.batch_norm_training"(%x, %f, %f) <{epsilon = 0.001 : f32, feature_index = 1 : i64}>
      : (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>)
  return %r#0, %r#1, %r#2 : tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: @batch_norm_grad(
// CHECK: math.sqrt
// CHECK-COUNT-2: ["reduction", "parallel"]
func.func @batch_norm_grad(%x: tensor<4x3xf32>, %f: tensor<3xf32>) -> (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>) {
  %r:3 = "stablehlo.batch_norm_grad"(%x, %f, %f, %f, %x) <{epsilon = 0.001 : f32, feature_index = 1 : i64}>
      : (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<4x3xf32>)
      -> (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>)
  return %r#0, %r#1, %r#2 : tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>
}
