// Each op breaks the one constraint that its function is named for.
// RUN: hlo-opt %s --split-input-file --verify-diagnostics

func.func @quantized_type_c8(%a0: tensor<2x!quant.uniform<i8:f32, 0.5:200>>) {
  // expected-error@+1 {{(quantized_type_c8)}}
  %0 = "stablehlo.uniform_dequantize"(%a0) : (tensor<2x!quant.uniform<i8:f32, 0.5:200>>) -> tensor<2xf32>
  return
}

// -----

func.func @quantized_type_c13(%a0: tensor<3x!quant.uniform<i8:f32:0, {0.5, 2.0}>>) {
  // expected-error@+1 {{(quantized_type_c13)}}
  %0 = "stablehlo.uniform_dequantize"(%a0) : (tensor<3x!quant.uniform<i8:f32:0, {0.5, 2.0}>>) -> tensor<3xf32>
  return
}

// -----

func.func @uniform_quantize_c2(%a0: tensor<2xf16>) {
  // expected-error@+1 {{(uniform_quantize_c2)}}
  %0 = "stablehlo.uniform_quantize"(%a0) : (tensor<2xf16>) -> tensor<2x!quant.uniform<i8:f32, 0.5>>
  return
}

// -----

func.func @add_c2(%a0: tensor<2xf32>, %a1: tensor<2x!quant.uniform<i8:f32, 0.5>>) {
  // expected-error@+1 {{(add_c2)}}
  %0 = "stablehlo.add"(%a0, %a1) : (tensor<2xf32>, tensor<2x!quant.uniform<i8:f32, 0.5>>) -> tensor<2x!quant.uniform<i8:f32, 0.5>>
  return
}

// -----

func.func @add_c3(%a0: tensor<2x!quant.uniform<i8:f32, 0.5>>, %a1: tensor<2x!quant.uniform<i8:f32, 0.5>>) {
  // expected-error@+1 {{(add_c3)}}
  %0 = "stablehlo.add"(%a0, %a1) : (tensor<2x!quant.uniform<i8:f32, 0.5>>, tensor<2x!quant.uniform<i8:f32, 0.5>>) -> tensor<2x!quant.uniform<i16:f32, 0.5>>
  return
}

// -----

func.func @reshape_c1(%a0: tensor<2x!quant.uniform<i8:f32, 0.5>>) {
  // expected-error@+1 {{(reshape_c1)}}
  %0 = "stablehlo.reshape"(%a0) : (tensor<2x!quant.uniform<i8:f32, 0.5>>) -> tensor<1x2x!quant.uniform<i8:f32, 0.25>>
  return
}

// -----

func.func @transpose_c4(%a0: tensor<2x2x!quant.uniform<i8:f32:0, {0.5, 2.0}>>) {
  // expected-error@+1 {{(transpose_c4)}}
  %0 = "stablehlo.transpose"(%a0) {permutation = array<i64: 1, 0>} : (tensor<2x2x!quant.uniform<i8:f32:0, {0.5, 2.0}>>) -> tensor<2x2x!quant.uniform<i8:f32:0, {0.5, 2.0}>>
  return
}

// -----

func.func @broadcast_in_dim_c6(%a0: tensor<2x!quant.uniform<i8:f32:0, {0.5, 2.0}>>) {
  // expected-error@+1 {{(broadcast_in_dim_c6)}}
  %0 = "stablehlo.broadcast_in_dim"(%a0) {broadcast_dimensions = array<i64: 1>} : (tensor<2x!quant.uniform<i8:f32:0, {0.5, 2.0}>>) -> tensor<2x2x!quant.uniform<i8:f32:0, {0.5, 2.0}>>
  return
}

// -----

func.func @dot_general_c14(%a0: tensor<2x2x!quant.uniform<i8:f32, 0.5>>, %a1: tensor<2x2xf32>) {
  // expected-error@+1 {{(dot_general_c14)}}
  %0 = "stablehlo.dot_general"(%a0, %a1) {dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>} : (tensor<2x2x!quant.uniform<i8:f32, 0.5>>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @dot_general_c15(%a0: tensor<2x2xf32>, %a1: tensor<2x2x!quant.uniform<i8:f32, 0.5:1>>) {
  // expected-error@+1 {{(dot_general_c15)}}
  %0 = "stablehlo.dot_general"(%a0, %a1) {dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>} : (tensor<2x2xf32>, tensor<2x2x!quant.uniform<i8:f32, 0.5:1>>) -> tensor<2x2xf32>
  return
}

// -----

func.func @dot_general_c16(%a0: tensor<2x2xf32>, %a1: tensor<2x2x!quant.uniform<i8:f32:0, {0.5, 2.0}>>) {
  // expected-error@+1 {{(dot_general_c16)}}
  %0 = "stablehlo.dot_general"(%a0, %a1) {dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>} : (tensor<2x2xf32>, tensor<2x2x!quant.uniform<i8:f32:0, {0.5, 2.0}>>) -> tensor<2x2xf32>
  return
}
