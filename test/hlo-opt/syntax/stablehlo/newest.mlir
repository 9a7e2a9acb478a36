// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// What jaxlib 0.10.2 lacks, or cannot read back.

// CHECK-LABEL: @collective_reduce(
// CHECK-NEXT{LITERAL}: %0 = "stablehlo.collective_reduce"(%arg0) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> ({
// CHECK-NEXT: ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>):
// CHECK-NEXT: %1 = stablehlo.add %arg1, %arg2 : tensor<f32>
// CHECK-NEXT: stablehlo.return %1 : tensor<f32>
// CHECK-NEXT: }) : (tensor<4xf32>) -> tensor<4xf32>
func.func @collective_reduce(%f: tensor<4xf32>) {
  %0 = "stablehlo.collective_reduce"(%f) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %sum = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @collective_broadcast(
// CHECK-NEXT{LITERAL}: %0 = "stablehlo.collective_broadcast"(%arg0, %arg1) <{has_dynamic_root, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<4xf32>, tensor<1xi32>) -> tensor<4xf32>
func.func @collective_broadcast(%f: tensor<4xf32>, %root: tensor<1xi32>) {
  %0 = "stablehlo.collective_broadcast"(%f, %root) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, has_dynamic_root} : (tensor<4xf32>, tensor<1xi32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @while_with_differing_types(
// CHECK-NEXT: %0 = stablehlo.while(%arg0) ({
// CHECK-NEXT: ^bb0(%iterArg: tensor<?xf32>):
// CHECK-NEXT: stablehlo.return %arg1 : tensor<i1>
// CHECK-NEXT: }, {
// CHECK-NEXT: ^bb0(%iterArg: tensor<?xf32>):
// CHECK-NEXT: stablehlo.return %iterArg : tensor<?xf32>
// CHECK-NEXT: }) : (tensor<4xf32>) -> tensor<?xf32>
func.func @while_with_differing_types(%f: tensor<4xf32>, %b: tensor<i1>) {
  %0 = "stablehlo.while"(%f) ({
  ^bb0(%x: tensor<?xf32>):
    stablehlo.return %b : tensor<i1>
  }, {
  ^bb0(%x: tensor<?xf32>):
    stablehlo.return %x : tensor<?xf32>
  }) : (tensor<4xf32>) -> tensor<?xf32>
  return
}
