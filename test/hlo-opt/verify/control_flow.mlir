// Each op breaks the one constraint that its function is named for.
// RUN: hlo-opt %s --split-input-file --verify-diagnostics

func.func @if_c2(%a0: tensor<i1>) {
  // expected-error@+1 {{(if_c2)}}
  %0 = "stablehlo.if"(%a0) ({
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }, {
    %r0 = stablehlo.custom_call @make() : () -> tensor<i32>
    stablehlo.return %r0 : tensor<i32>
  }) : (tensor<i1>) -> tensor<f32>
  return
}

// -----

func.func @if_c3(%a0: tensor<i1>) {
  // expected-error@+1 {{(if_c3)}}
  %0 = "stablehlo.if"(%a0) ({
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }, {
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) : (tensor<i1>) -> tensor<i32>
  return
}

// -----

func.func @case_c2(%a0: tensor<i32>) {
  // expected-error@+1 {{(case_c2)}}
  %0 = "stablehlo.case"(%a0) ({
  ^bb0(%b0: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) : (tensor<i32>) -> tensor<f32>
  return
}

// -----

func.func @while_c1(%a0: tensor<f32>) {
  // expected-error@+1 {{(while_c1)}}
  %0 = "stablehlo.while"(%a0) ({
  ^bb0(%b0: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }, {
  ^bb0(%b0: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<f32>
    stablehlo.return %r0 : tensor<f32>
  }) : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @while_c2(%a0: tensor<f32>) {
  // expected-error@+1 {{(while_c2)}}
  %0 = "stablehlo.while"(%a0) ({
  ^bb0(%b0: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<i1>
    stablehlo.return %r0 : tensor<i1>
  }, {
  ^bb0(%b0: tensor<f32>):
    %r0 = stablehlo.custom_call @make() : () -> tensor<i32>
    stablehlo.return %r0 : tensor<i32>
  }) : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @get_tuple_element_c1(%a0: tuple<tensor<f32>>) {
  // expected-error@+1 {{(get_tuple_element_c1)}}
  %0 = "stablehlo.get_tuple_element"(%a0) {index = 1 : i32} : (tuple<tensor<f32>>) -> tensor<f32>
  return
}

// -----

func.func @tuple_c1(%a0: tensor<f32>) {
  // expected-error@+1 {{(tuple_c1)}}
  %0 = "stablehlo.tuple"(%a0) : (tensor<f32>) -> tuple<tensor<i32>>
  return
}

// -----

func.func @composite_c1() {
  // expected-error@+1 {{(composite_c1)}}
  "stablehlo.composite"() {name = "plain", decomposition = @composite_c1} : () -> ()
  return
}

// -----

func.func @composite_c2() {
  // expected-error@+1 {{(composite_c2)}}
  "stablehlo.composite"() {name = "my.op", decomposition = @missing} : () -> ()
  return
}

// -----

func.func @composite_c4() {
  // expected-error@+1 {{(composite_c4)}}
  %0 = "stablehlo.composite"() {name = "my.op", decomposition = @composite_c4} : () -> tensor<f32>
  return
}

// -----

func.func @custom_call(%a0: tensor<f32>) {
  // expected-error@+1 {{(custom_call)}}
  %0 = "stablehlo.custom_call"(%a0) {call_target_name = "f", backend_config = {}} : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @output_operand_alias(%a0: tensor<f32>) {
  // expected-error@+1 {{(output_operand_alias)}}
  %0 = "stablehlo.custom_call"(%a0) {call_target_name = "f", output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 0, operand_tuple_indices = []>]} : (tensor<f32>) -> tensor<i32>
  return
}
