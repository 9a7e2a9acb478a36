// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// Each op is written in generic form, and must print as it does in jaxlib 0.10.2.

func.func private @identity(%f: tensor<4xf32>) -> tensor<4xf32> attributes {execution_thread = "side"} {
  return %f : tensor<4xf32>
}

// CHECK-LABEL: @if(
// CHECK-NEXT: %0 = "mhlo.if"(%arg0) ({
// CHECK-NEXT: %1 = mhlo.negate %arg1 : tensor<4xf32>
// CHECK-NEXT: mhlo.return %1 : tensor<4xf32>
// CHECK-NEXT: }, {
// CHECK-NEXT: mhlo.return %arg1 : tensor<4xf32>
// CHECK-NEXT: }) : (tensor<i1>) -> tensor<4xf32>
func.func @if(%b: tensor<i1>, %f: tensor<4xf32>) {
  %0 = "mhlo.if"(%b) ({
    %x = mhlo.negate %f : tensor<4xf32>
    mhlo.return %x : tensor<4xf32>
  }, {
    mhlo.return %f : tensor<4xf32>
  }) : (tensor<i1>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @case(
// CHECK-NEXT: %0 = "mhlo.case"(%arg0) ({
// CHECK-NEXT: mhlo.return %arg1 : tensor<4xf32>
// CHECK-NEXT: }, {
// CHECK-NEXT: mhlo.return %arg2 : tensor<4xf32>
// CHECK-NEXT: }) : (tensor<i32>) -> tensor<4xf32>
func.func @case(%n: tensor<i32>, %f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "mhlo.case"(%n) ({
    mhlo.return %f : tensor<4xf32>
  }, {
    mhlo.return %g : tensor<4xf32>
  }) : (tensor<i32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @while(
// CHECK-NEXT: %0:2 = mhlo.while(%iterArg = %arg0, %iterArg_0 = %arg1) : tensor<i1>, tensor<4xf32>
// CHECK-NEXT: cond {
// CHECK-NEXT: mhlo.return %iterArg : tensor<i1>
// CHECK-NEXT: } do {
// CHECK-NEXT: %1 = mhlo.not %iterArg : tensor<i1>
// CHECK-NEXT: mhlo.return %1, %iterArg_0 : tensor<i1>, tensor<4xf32>
// CHECK-NEXT: }
func.func @while(%b: tensor<i1>, %f: tensor<4xf32>) {
  %0:2 = "mhlo.while"(%b, %f) ({
  ^bb0(%go: tensor<i1>, %x: tensor<4xf32>):
    mhlo.return %go : tensor<i1>
  }, {
  ^bb0(%go: tensor<i1>, %x: tensor<4xf32>):
    %stop = mhlo.not %go : tensor<i1>
    mhlo.return %stop, %x : tensor<i1>, tensor<4xf32>
  }) : (tensor<i1>, tensor<4xf32>) -> (tensor<i1>, tensor<4xf32>)
  return
}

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

// CHECK-LABEL: @optimization_barrier(
// CHECK-NEXT: %0:2 = mhlo.optimization_barrier %arg0, %arg1 : tensor<4xf32>, tensor<i32>
func.func @optimization_barrier(%f: tensor<4xf32>, %n: tensor<i32>) {
  %0:2 = "mhlo.optimization_barrier"(%f, %n) : (tensor<4xf32>, tensor<i32>) -> (tensor<4xf32>, tensor<i32>)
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

// CHECK-LABEL: @composite(
// CHECK-NEXT: %0 = mhlo.composite "my.identity" %arg0 {composite_attributes = {exact = true}, decomposition = @identity, version = 2 : i32} : (tensor<4xf32>) -> tensor<4xf32>
func.func @composite(%f: tensor<4xf32>) {
  %0 = "mhlo.composite"(%f) {name = "my.identity", decomposition = @identity, version = 2 : i32, composite_attributes = {exact = true}} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @custom_call(
// CHECK-NEXT: %0 = mhlo.custom_call @my.kernel(%arg0) {backend_config = "fast", has_side_effect = true} : (tensor<4xf32>) -> tensor<4xi32>
func.func @custom_call(%f: tensor<4xf32>) {
  %0 = "mhlo.custom_call"(%f) {call_target_name = "my.kernel", has_side_effect = true, backend_config = "fast"} : (tensor<4xf32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @custom_call_with_layouts(
// CHECK-NEXT: %0 = mhlo.custom_call @"in place"(%arg0) {api_version = 4 : i32, backend_config = {level = 3 : i64}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#mhlo.output_operand_alias<output_tuple_indices = [], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>]} : (tensor<4x6xf32>) -> tensor<4x6xf32>
func.func @custom_call_with_layouts(%m: tensor<4x6xf32>) {
  %0 = "mhlo.custom_call"(%m) {call_target_name = "in place", api_version = 4 : i32, backend_config = {level = 3}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], result_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#mhlo.output_operand_alias<output_tuple_indices = [], operand_index = 0, operand_tuple_indices = []>]} : (tensor<4x6xf32>) -> tensor<4x6xf32>
  return
}
