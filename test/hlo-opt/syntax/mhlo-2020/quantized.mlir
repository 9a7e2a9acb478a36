// RUN: hlo-opt %s | FileCheck %s
// RUN: hlo-opt %s --mlir-print-op-generic | hlo-opt | FileCheck %s
// RUN: hlo-opt %s --emit-bytecode | hlo-opt | FileCheck %s

// Each op is spelled as in MHLO of 2020, and keeps that spelling wherever its syntax shows one.

// CHECK-LABEL: @dequantize(
// CHECK-NEXT: %0 = "mhlo.dequantize"(%arg0) <{max_range = 1.000000e+00 : f32, min_range = -1.000000e+00 : f32, mode = "MIN_COMBINED", transpose_output = false}> : (tensor<4xi32>) -> tensor<16xbf16>
func.func @dequantize(%i: tensor<4xi32>) {
  %0 = "mhlo.dequantize"(%i) {min_range = -1.0 : f32, max_range = 1.0 : f32, mode = "MIN_COMBINED", transpose_output = false} : (tensor<4xi32>) -> tensor<16xbf16>
  return
}
