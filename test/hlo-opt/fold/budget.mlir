// RUN: hlo-opt %s --sccp | FileCheck %s --check-prefixes=INTEGERS,FLOATS,CHECK
// RUN: hlo-opt %s --stablehlo-aggressive-folder=optimize-float=false | FileCheck %s --check-prefixes=INTEGERS,NO-FLOATS,CHECK
// RUN: hlo-opt %s --stablehlo-aggressive-folder=fold-op-element-limit=3 | FileCheck %s --check-prefixes=NO-INTEGERS,FLOATS,CHECK
// RUN: %exits 1 hlo-opt %s --stablehlo-aggressive-folder=fold-op-step-limit=many 2>&1 | FileCheck %s --check-prefix=WRONG

// WRONG: error: fold-op-step-limit must be a count, not 'many'

// CHECK-NOT: hlo.fold_budget
// CHECK-LABEL: @integers
// INTEGERS-NEXT: stablehlo.constant dense<[0, 1, 2, 3]>
// NO-INTEGERS-NEXT: stablehlo.iota
func.func @integers() -> tensor<4xi32> {
  %0 = stablehlo.iota dim = 0 : tensor<4xi32>
  return %0 : tensor<4xi32>
}

// CHECK-LABEL: @floats
// FLOATS-NEXT: stablehlo.constant dense<[0.000000e+00, 1.000000e+00]>
// NO-FLOATS-NEXT: stablehlo.iota
func.func @floats() -> tensor<2xf32> {
  %0 = stablehlo.iota dim = 0 : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: @own_budget
// CHECK-NEXT: stablehlo.iota
func.func @own_budget() -> tensor<2xi32> attributes {hlo.fold_budget = {elements = 1}} {
  %0 = stablehlo.iota dim = 0 : tensor<2xi32>
  return %0 : tensor<2xi32>
}
