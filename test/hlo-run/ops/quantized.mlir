// Ops on quantized types.
// RUN: hlo-run %s --engine interpreter --no-fold
// RUN: hlo-run %s --engine jit --no-fold
// RUN: hlo-opt %s --inline --canonicalize | hlo-run --engine interpreter

func.func private @quantize_rounds_and_clamps() {
  %a = stablehlo.constant dense<[0.25, 0.75, 0x7F800000, -1000.0]> : tensor<4xf32>
  %q = stablehlo.uniform_quantize %a
      : (tensor<4xf32>) -> tensor<4x!quant.uniform<i8<-100:100>:f32, 0.5:1>>
  %r = stablehlo.bitcast_convert %q
      : (tensor<4x!quant.uniform<i8<-100:100>:f32, 0.5:1>>) -> tensor<4xi8>
  check.expect_eq_const %r, dense<[2, 2, 100, -100]> : tensor<4xi8>
  return
}

func.func private @dequantize_per_axis() {
  %a = stablehlo.constant dense<[[10, 200], [1, 255]]> : tensor<2x2xui8>
  %q = stablehlo.bitcast_convert %a
      : (tensor<2x2xui8>) -> tensor<2x2x!quant.uniform<u8:f32:0, {0.5:10, 2.0:0}>>
  %r = stablehlo.uniform_dequantize %q
      : (tensor<2x2x!quant.uniform<u8:f32:0, {0.5:10, 2.0:0}>>) -> tensor<2x2xf32>
  check.expect_eq_const %r, dense<[[0.0, 95.0], [2.0, 510.0]]> : tensor<2x2xf32>
  return
}

func.func private @add_rescales() {
  %a = stablehlo.constant dense<[1.5, 20.0]> : tensor<2xf32>
  %b = stablehlo.constant dense<[2.25, -30.0]> : tensor<2xf32>
  %x = stablehlo.uniform_quantize %a
      : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32, 0.5:-3>>
  %y = stablehlo.uniform_quantize %b
      : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32, 0.25>>
  %z = stablehlo.add %x, %y
      : (tensor<2x!quant.uniform<i8:f32, 0.5:-3>>, tensor<2x!quant.uniform<i8:f32, 0.25>>) -> tensor<2x!quant.uniform<i8:f32, 2.0:5>>
  %r = stablehlo.uniform_dequantize %z
      : (tensor<2x!quant.uniform<i8:f32, 2.0:5>>) -> tensor<2xf32>
  check.expect_eq_const %r, dense<[4.0, -10.0]> : tensor<2xf32>
  return
}

func.func private @compare_reads_values() {
  %a = stablehlo.constant dense<[2.0, 1.0]> : tensor<2xf32>
  %b = stablehlo.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %x = stablehlo.uniform_quantize %a
      : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32, 1.0>>
  %y = stablehlo.uniform_quantize %b
      : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32, 0.25>>
  %r = stablehlo.compare GT, %x, %y
      : (tensor<2x!quant.uniform<i8:f32, 1.0>>, tensor<2x!quant.uniform<i8:f32, 0.25>>) -> tensor<2xi1>
  check.expect_eq_const %r, dense<[true, false]> : tensor<2xi1>
  return
}

func.func private @transpose_moves_scales() {
  %a = stablehlo.constant dense<[[1.5, 4.0]]> : tensor<1x2xf32>
  %x = stablehlo.uniform_quantize %a
      : (tensor<1x2xf32>) -> tensor<1x2x!quant.uniform<i8:f32:1, {0.5, 2.0}>>
  %z = stablehlo.transpose %x, dims = [1, 0]
      : (tensor<1x2x!quant.uniform<i8:f32:1, {0.5, 2.0}>>) -> tensor<2x1x!quant.uniform<i8:f32:0, {0.5, 2.0}>>
  %r = stablehlo.uniform_dequantize %z
      : (tensor<2x1x!quant.uniform<i8:f32:0, {0.5, 2.0}>>) -> tensor<2x1xf32>
  check.expect_eq_const %r, dense<[[1.5], [4.0]]> : tensor<2x1xf32>
  return
}

func.func private @dot_with_quantized_weights() {
  %a = stablehlo.constant dense<[1.0, 10.0]> : tensor<2xf32>
  %b = stablehlo.constant dense<[0.6, 2.0]> : tensor<2xf32>
  %w = stablehlo.uniform_quantize %b
      : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32, 0.5>>
  %r = stablehlo.dot_general %a, %w, contracting_dims = [0] x [0]
      : (tensor<2xf32>, tensor<2x!quant.uniform<i8:f32, 0.5>>) -> tensor<f32>
  check.expect_eq_const %r, dense<20.5> : tensor<f32>
  return
}

func.func @main() {
  call @quantize_rounds_and_clamps() : () -> ()
  call @dequantize_per_axis() : () -> ()
  call @add_rescales() : () -> ()
  call @compare_reads_values() : () -> ()
  call @transpose_moves_scales() : () -> ()
  call @dot_with_quantized_weights() : () -> ()
  return
}
