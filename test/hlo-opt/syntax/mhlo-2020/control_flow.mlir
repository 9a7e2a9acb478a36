// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// Each op is spelled as in MHLO of 2020, and keeps that spelling wherever its syntax shows one.

// CHECK-LABEL: @tuple(
// CHECK-NEXT: %0 = mhlo.tuple %arg0, %arg1 : tuple<tensor<4xf32>, tensor<i32>>
func.func @tuple(%f: tensor<4xf32>, %n: tensor<i32>) {
  %0 = "mhlo.tuple"(%f, %n) : (tensor<4xf32>, tensor<i32>) -> tuple<tensor<4xf32>, tensor<i32>>
  return
}

// CHECK-LABEL: @get_tuple_element(
// CHECK-NEXT: %0 = mhlo.get_tuple_element %arg0[1] : (tuple<tensor<4xf32>, tensor<i32>>) -> tensor<i32>
func.func @get_tuple_element(%pair: tuple<tensor<4xf32>, tensor<i32>>) {
  %0 = "mhlo.get_tuple_element"(%pair) {index = 1 : i32} : (tuple<tensor<4xf32>, tensor<i32>>) -> tensor<i32>
  return
}

// CHECK-LABEL: @create_token(
// CHECK-NEXT: %0 = mhlo.create_token : !mhlo.token
func.func @create_token() {
  %0 = "mhlo.create_token"() : () -> !mhlo.token
  return
}

// CHECK-LABEL: @after_all(
// CHECK-NEXT: %0 = mhlo.after_all %arg0, %arg0 : !mhlo.token
func.func @after_all(%t: !mhlo.token) {
  %0 = "mhlo.after_all"(%t, %t) : (!mhlo.token, !mhlo.token) -> !mhlo.token
  return
}

// CHECK-LABEL: @custom_call(
// CHECK-NEXT: %0 = mhlo.custom_call @my.kernel(%arg0) {backend_config = "fast", has_side_effect = true} : (tensor<4xf32>) -> tensor<4xi32>
func.func @custom_call(%f: tensor<4xf32>) {
  %0 = "mhlo.custom_call"(%f) {call_target_name = "my.kernel", has_side_effect = true, backend_config = "fast"} : (tensor<4xf32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @if(
// CHECK-NEXT: %0 = "mhlo.if"(%arg0, %arg1, %arg2) ({
// CHECK-NEXT: ^bb0(%arg3: tensor<4xf32>):
// CHECK-NEXT: mhlo.return %arg3 : tensor<4xf32>
// CHECK-NEXT: }, {
// CHECK-NEXT: ^bb0(%arg3: tensor<4xf32>):
// CHECK-NEXT: mhlo.return %arg3 : tensor<4xf32>
// CHECK-NEXT: }) : (tensor<i1>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
func.func @if(%b: tensor<i1>, %f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "mhlo.if"(%b, %f, %g) ({
  ^bb0(%x: tensor<4xf32>):
    mhlo.return %x : tensor<4xf32>
  }, {
  ^bb0(%x: tensor<4xf32>):
    mhlo.return %x : tensor<4xf32>
  }) : (tensor<i1>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @case(
// CHECK-NEXT: %0 = "mhlo.case"(%arg0, %arg1, %arg2) ({
// CHECK-NEXT: ^bb0(%arg3: tensor<4xf32>):
// CHECK-NEXT: mhlo.return %arg3 : tensor<4xf32>
// CHECK-NEXT: }, {
// CHECK-NEXT: ^bb0(%arg3: tensor<4xf32>):
// CHECK-NEXT: mhlo.return %arg3 : tensor<4xf32>
// CHECK-NEXT: }) : (tensor<i32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
func.func @case(%n: tensor<i32>, %f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "mhlo.case"(%n, %f, %g) ({
  ^bb0(%x: tensor<4xf32>):
    mhlo.return %x : tensor<4xf32>
  }, {
  ^bb0(%x: tensor<4xf32>):
    mhlo.return %x : tensor<4xf32>
  }) : (tensor<i32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @while(
// CHECK-NEXT: %0 = mhlo.while(%iterArg = %arg0) : tuple<tensor<4xf32>, tensor<i32>>
// CHECK-NEXT: cond {
// CHECK-NEXT: mhlo.return %arg1 : tensor<i1>
// CHECK-NEXT: } do {
// CHECK-NEXT: mhlo.return %iterArg : tuple<tensor<4xf32>, tensor<i32>>
// CHECK-NEXT: }
func.func @while(%pair: tuple<tensor<4xf32>, tensor<i32>>, %b: tensor<i1>) {
  %0 = "mhlo.while"(%pair) ({
  ^bb0(%x: tuple<tensor<4xf32>, tensor<i32>>):
    mhlo.return %b : tensor<i1>
  }, {
  ^bb0(%x: tuple<tensor<4xf32>, tensor<i32>>):
    mhlo.return %x : tuple<tensor<4xf32>, tensor<i32>>
  }) : (tuple<tensor<4xf32>, tensor<i32>>) -> tuple<tensor<4xf32>, tensor<i32>>
  return
}

// CHECK-LABEL: @while_with_two_blocks(
// CHECK-NEXT: %0 = mhlo.while(%iterArg = %arg0) : tensor<i1>
// CHECK-NEXT: cond {
// CHECK-NEXT: mhlo.return %iterArg : tensor<i1>
// CHECK-NEXT: } do {
// CHECK-NEXT: cf.br ^bb1
// CHECK-NEXT: ^bb1:  // pred: ^bb0
// CHECK-NEXT: mhlo.return %iterArg : tensor<i1>
// CHECK-NEXT: }
func.func @while_with_two_blocks(%b: tensor<i1>) {
  %0 = "mhlo.while"(%b) ({
  ^bb0(%x: tensor<i1>):
    mhlo.return %x : tensor<i1>
  }, {
  ^bb0(%x: tensor<i1>):
    cf.br ^next
  ^next:
    mhlo.return %x : tensor<i1>
  }) : (tensor<i1>) -> tensor<i1>
  return
}

// CHECK-LABEL: @fusion(
// CHECK-NEXT: %0 = "mhlo.fusion"(%arg0) <{fusion_kind = "kLoop"}> ({
// CHECK-NEXT: ^bb0(%arg1: tensor<4xf32>):
// CHECK-NEXT: mhlo.return %arg1 : tensor<4xf32>
// CHECK-NEXT: }) : (tensor<4xf32>) -> tensor<4xf32>
func.func @fusion(%f: tensor<4xf32>) {
  %0 = "mhlo.fusion"(%f) ({
  ^bb0(%x: tensor<4xf32>):
    mhlo.return %x : tensor<4xf32>
  }) {fusion_kind = "kLoop"} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @trace(
// CHECK-NEXT: mhlo.trace %arg0, "seen" : tensor<4xf32>
func.func @trace(%f: tensor<4xf32>) {
  "mhlo.trace"(%f) {tag = "seen"} : (tensor<4xf32>) -> ()
  return
}
