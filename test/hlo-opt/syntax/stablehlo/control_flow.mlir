// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// Each op is written in generic form, and must print as it does in jaxlib 0.10.2.

func.func private @identity(%f: tensor<4xf32>) -> tensor<4xf32> attributes {execution_thread = "side"} {
  return %f : tensor<4xf32>
}

// CHECK-LABEL: @if(
// CHECK-NEXT: %0 = "stablehlo.if"(%arg0) ({
// CHECK-NEXT: %1 = stablehlo.negate %arg1 : tensor<4xf32>
// CHECK-NEXT: stablehlo.return %1 : tensor<4xf32>
// CHECK-NEXT: }, {
// CHECK-NEXT: stablehlo.return %arg1 : tensor<4xf32>
// CHECK-NEXT: }) : (tensor<i1>) -> tensor<4xf32>
func.func @if(%b: tensor<i1>, %f: tensor<4xf32>) {
  %0 = "stablehlo.if"(%b) ({
    %x = stablehlo.negate %f : tensor<4xf32>
    stablehlo.return %x : tensor<4xf32>
  }, {
    stablehlo.return %f : tensor<4xf32>
  }) : (tensor<i1>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @case(
// CHECK-NEXT: %0 = "stablehlo.case"(%arg0) ({
// CHECK-NEXT: stablehlo.return %arg1 : tensor<4xf32>
// CHECK-NEXT: }, {
// CHECK-NEXT: stablehlo.return %arg2 : tensor<4xf32>
// CHECK-NEXT: }) : (tensor<i32>) -> tensor<4xf32>
func.func @case(%n: tensor<i32>, %f: tensor<4xf32>, %g: tensor<4xf32>) {
  %0 = "stablehlo.case"(%n) ({
    stablehlo.return %f : tensor<4xf32>
  }, {
    stablehlo.return %g : tensor<4xf32>
  }) : (tensor<i32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @while(
// CHECK-NEXT: %0:2 = stablehlo.while(%iterArg = %arg0, %iterArg_0 = %arg1) : tensor<i1>, tensor<4xf32>
// CHECK-NEXT: cond {
// CHECK-NEXT: stablehlo.return %iterArg : tensor<i1>
// CHECK-NEXT: } do {
// CHECK-NEXT: %1 = stablehlo.not %iterArg : tensor<i1>
// CHECK-NEXT: stablehlo.return %1, %iterArg_0 : tensor<i1>, tensor<4xf32>
// CHECK-NEXT: }
func.func @while(%b: tensor<i1>, %f: tensor<4xf32>) {
  %0:2 = "stablehlo.while"(%b, %f) ({
  ^bb0(%go: tensor<i1>, %x: tensor<4xf32>):
    stablehlo.return %go : tensor<i1>
  }, {
  ^bb0(%go: tensor<i1>, %x: tensor<4xf32>):
    %stop = stablehlo.not %go : tensor<i1>
    stablehlo.return %stop, %x : tensor<i1>, tensor<4xf32>
  }) : (tensor<i1>, tensor<4xf32>) -> (tensor<i1>, tensor<4xf32>)
  return
}

// CHECK-LABEL: @tuple(
// CHECK-NEXT: %0 = stablehlo.tuple %arg0, %arg1 : tuple<tensor<4xf32>, tensor<i32>>
func.func @tuple(%f: tensor<4xf32>, %n: tensor<i32>) {
  %0 = "stablehlo.tuple"(%f, %n) : (tensor<4xf32>, tensor<i32>) -> tuple<tensor<4xf32>, tensor<i32>>
  return
}

// CHECK-LABEL: @get_tuple_element(
// CHECK-NEXT: %0 = stablehlo.get_tuple_element %arg0[1] : (tuple<tensor<4xf32>, tensor<i32>>) -> tensor<i32>
func.func @get_tuple_element(%pair: tuple<tensor<4xf32>, tensor<i32>>) {
  %0 = "stablehlo.get_tuple_element"(%pair) {index = 1 : i32} : (tuple<tensor<4xf32>, tensor<i32>>) -> tensor<i32>
  return
}

// CHECK-LABEL: @optimization_barrier(
// CHECK-NEXT: %0:2 = stablehlo.optimization_barrier %arg0, %arg1 : tensor<4xf32>, tensor<i32>
func.func @optimization_barrier(%f: tensor<4xf32>, %n: tensor<i32>) {
  %0:2 = "stablehlo.optimization_barrier"(%f, %n) : (tensor<4xf32>, tensor<i32>) -> (tensor<4xf32>, tensor<i32>)
  return
}

// CHECK-LABEL: @create_token(
// CHECK-NEXT: %0 = stablehlo.create_token : !stablehlo.token
func.func @create_token() {
  %0 = "stablehlo.create_token"() : () -> !stablehlo.token
  return
}

// CHECK-LABEL: @after_all(
// CHECK-NEXT: %0 = stablehlo.after_all %arg0, %arg0 : !stablehlo.token
func.func @after_all(%t: !stablehlo.token) {
  %0 = "stablehlo.after_all"(%t, %t) : (!stablehlo.token, !stablehlo.token) -> !stablehlo.token
  return
}

// CHECK-LABEL: @composite(
// CHECK-NEXT: %0 = stablehlo.composite "my.identity" %arg0 {composite_attributes = {exact = true}, decomposition = @identity, version = 2 : i32} : (tensor<4xf32>) -> tensor<4xf32>
func.func @composite(%f: tensor<4xf32>) {
  %0 = "stablehlo.composite"(%f) {name = "my.identity", decomposition = @identity, version = 2 : i32, composite_attributes = {exact = true}} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// CHECK-LABEL: @custom_call(
// CHECK-NEXT: %0 = stablehlo.custom_call @my.kernel(%arg0) {backend_config = "fast", has_side_effect = true} : (tensor<4xf32>) -> tensor<4xi32>
func.func @custom_call(%f: tensor<4xf32>) {
  %0 = "stablehlo.custom_call"(%f) {call_target_name = "my.kernel", has_side_effect = true, backend_config = "fast"} : (tensor<4xf32>) -> tensor<4xi32>
  return
}

// CHECK-LABEL: @custom_call_with_layouts(
// CHECK-NEXT: %0 = stablehlo.custom_call @"in place"(%arg0) {api_version = 4 : i32, backend_config = {level = 3 : i64}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<[0, 1]> : tensor<2xindex>]} : (tensor<4x6xf32>) -> tensor<4x6xf32>
func.func @custom_call_with_layouts(%m: tensor<4x6xf32>) {
  %0 = "stablehlo.custom_call"(%m) {call_target_name = "in place", api_version = 4 : i32, backend_config = {level = 3}, operand_layouts = [dense<[0, 1]> : tensor<2xindex>], result_layouts = [dense<[0, 1]> : tensor<2xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 0, operand_tuple_indices = []>]} : (tensor<4x6xf32>) -> tensor<4x6xf32>
  return
}
