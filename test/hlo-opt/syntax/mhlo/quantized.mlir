// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// Each op is written in generic form, and must print in custom form.

// CHECK-LABEL: @uniform_quantize(
// CHECK-NEXT: %0 = mhlo.uniform_quantize %arg0 : (tensor<4xf32>) -> tensor<4x!quant.uniform<i8:f32, 5.000000e-01:3>>
func.func @uniform_quantize(%f: tensor<4xf32>) {
  %0 = "mhlo.uniform_quantize"(%f) : (tensor<4xf32>) -> tensor<4x!quant.uniform<i8:f32, 0.5:3>>
  return
}

// CHECK-LABEL: @uniform_dequantize(
// CHECK-NEXT: %0 = mhlo.uniform_dequantize %arg0 : (tensor<4x!quant.uniform<i8:f32, 5.000000e-01:3>>) -> tensor<4xf32>
func.func @uniform_dequantize(%q: tensor<4x!quant.uniform<i8:f32, 0.5:3>>) {
  %0 = "mhlo.uniform_dequantize"(%q) : (tensor<4x!quant.uniform<i8:f32, 0.5:3>>) -> tensor<4xf32>
  return
}
