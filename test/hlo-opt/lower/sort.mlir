// RUN: hlo-opt --stablehlo-legalize-to-linalg %s | mlir-opt --mlir-print-local-scope | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: hlo-opt --stablehlo-legalize-to-linalg=kernels %s | mlir-opt | FileCheck %s --check-prefixes=CHECK,KERNEL

// CHECK-LABEL: @by_key(
// PLAIN: scf.while
// PLAIN: arith.cmpi sgt
// KERNEL-NEXT: call @hlo.sort.0(%arg0, %arg0)
func.func @by_key(%x: tensor<9xi32>) -> tensor<9xi32> {
  %r = "stablehlo.sort"(%x) ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %s = stablehlo.compare GT, %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %s : tensor<i1>
  }) : (tensor<9xi32>) -> tensor<9xi32>
  return %r : tensor<9xi32>
}

// CHECK-LABEL: @not_strict(
// CHECK: scf.while
// CHECK: arith.cmpi sle
func.func @not_strict(%x: tensor<9xi32>) -> tensor<9xi32> {
  %r = "stablehlo.sort"(%x) ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %s = stablehlo.compare LE, %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %s : tensor<i1>
  }) : (tensor<9xi32>) -> tensor<9xi32>
  return %r : tensor<9xi32>
}

// CHECK-LABEL: @argsort(
// PLAIN: arith.cmpf olt
// KERNEL: arith.bitcast
// KERNEL: call @hlo.argsort
func.func @argsort(%x: tensor<64xf32>) -> tensor<64xi32> {
  %i = stablehlo.iota dim = 0 : tensor<64xi32>
  %0:2 = "stablehlo.sort"(%x, %i) <{dimension = 0 : i64}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>, %c: tensor<i32>, %d: tensor<i32>):
    %s = stablehlo.compare LT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %s : tensor<i1>
  }) : (tensor<64xf32>, tensor<64xi32>) -> (tensor<64xf32>, tensor<64xi32>)
  %r = stablehlo.negate %0#1 : tensor<64xi32>
  return %r : tensor<64xi32>
}

// CHECK-LABEL: @sort_then_slice(
// PLAIN: scf.while
// KERNEL-NEXT: call @hlo.top_k{{.*}} -> (tensor<4xf32>, tensor<4xi32>)
func.func @sort_then_slice(%x: tensor<64xf32>) -> tensor<4xi32> {
  %i = stablehlo.iota dim = 0 : tensor<64xi32>
  %0:2 = "stablehlo.sort"(%x, %i) <{dimension = 0 : i64}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>, %c: tensor<i32>, %d: tensor<i32>):
    %s = stablehlo.compare GT, %a, %b, TOTALORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %s : tensor<i1>
  }) : (tensor<64xf32>, tensor<64xi32>) -> (tensor<64xf32>, tensor<64xi32>)
  %r = stablehlo.slice %0#1 [0:4] : (tensor<64xi32>) -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// CHECK-LABEL: @top_k(
// PLAIN: scf.while
// KERNEL-NEXT: call @hlo.top_k
func.func @top_k(%x: tensor<9xf32>) -> (tensor<2xf32>, tensor<2xi32>) {
  %r:2 = chlo.top_k(%x, k = 2) : tensor<9xf32> -> (tensor<2xf32>, tensor<2xi32>)
  return %r#0, %r#1 : tensor<2xf32>, tensor<2xi32>
}

// KERNEL: private @hlo.sort.0({{.*}}config = {axis = 0 : i64, descending = [true]}
