// Both hex forms of an i1 constant are read. It prints as a list, which every version of MLIR reads.
// RUN: hlo-opt --cse %s | FileCheck %s
// RUN: hlo-opt --cse %s | hlo-translate --mlir-to-json | hlo-translate --json-to-mlir | FileCheck %s
// CHECK: %[[C:.*]] = stablehlo.constant dense<{{\[\[}}true, false, false, true, {{.*}}, true], [false, false, true,
// CHECK-NEXT: return %[[C]], %[[C]]

func.func @main() -> (tensor<2x52xi1>, tensor<2x52xi1>) {
  %bytes = stablehlo.constant dense<"0x0100000100000100000100000100000100000100000100000100000100000100000100000100000100000100000100000100000100000100000100000100000100000100000100000100000100000100000100000100000100000100000100000100000100000100"> : tensor<2x52xi1>
  %bits = stablehlo.constant dense<"0x49922449922449922449922449"> : tensor<2x52xi1>
  return %bytes, %bits : tensor<2x52xi1>, tensor<2x52xi1>
}
