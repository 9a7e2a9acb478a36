// RUN: hlo-opt --stablehlo-legalize-to-linalg %s | mlir-opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @while_carries_what_changes(
// CHECK: scf.while ({{.*}}) : (i32) -> i32
// CHECK: arith.cmpi slt
// CHECK: arith.addi
func.func @while_carries_what_changes(%i: tensor<i32>, %n: tensor<i32>) -> (tensor<i32>, tensor<i32>) {
  %r:2 = stablehlo.while(%a = %i, %b = %n) : tensor<i32>, tensor<i32> cond {
    %p = stablehlo.compare LT, %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %p : tensor<i1>
  } do {
    %s = stablehlo.add %a, %a : tensor<i32>
    stablehlo.return %s, %b : tensor<i32>, tensor<i32>
  }
  return %r#0, %r#1 : tensor<i32>, tensor<i32>
}

// CHECK-LABEL: @if(
// CHECK: scf.if
// CHECK-NEXT: scf.yield %arg1
func.func @if(%p: tensor<i1>, %x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %r = "stablehlo.if"(%p) ({ stablehlo.return %x : tensor<2xf32> }, { stablehlo.return %y : tensor<2xf32> })
      : (tensor<i1>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// CHECK-LABEL: @case(
// CHECK: case 0
// CHECK-NEXT: scf.yield %arg1
// CHECK: default
// CHECK-NEXT: scf.yield %arg2
func.func @case(%i: tensor<i32>, %x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %r = "stablehlo.case"(%i) ({ stablehlo.return %x : tensor<2xf32> }, { stablehlo.return %y : tensor<2xf32> })
      : (tensor<i32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// CHECK-LABEL: @tuples(
// CHECK-SAME: -> (tensor<2xi8>, tensor<0xi1>)
// CHECK: return %arg0,
func.func @tuples(%x: tensor<2xui8>, %t: !stablehlo.token) -> tuple<tensor<2xui8>,!stablehlo.token> {
  %0 = stablehlo.after_all %t : !stablehlo.token
  %1 = stablehlo.tuple %x : tuple<tensor<2xui8>>
  %2 = stablehlo.get_tuple_element %1[0] : (tuple<tensor<2xui8>>) -> tensor<2xui8>
  %3 = stablehlo.optimization_barrier %2 : tensor<2xui8>
  %r = stablehlo.tuple %3, %0 : tuple<tensor<2xui8>, !stablehlo.token>
  return %r : tuple<tensor<2xui8>,!stablehlo.token>
}

// CHECK-LABEL: @call(
// CHECK: call @call(%arg0) : (tensor<2xi8>) -> tensor<2xi8>
func.func @call(%x: tensor<2xui8>) -> tensor<2xui8> {
  %r = func.call @call(%x) : (tensor<2xui8>) -> tensor<2xui8>
  return %r : tensor<2xui8>
}
