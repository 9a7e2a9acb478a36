// RUN: hlo-run %s | FileCheck %s --check-prefix=MAIN
// RUN: hlo-run %s --entry other | FileCheck %s --check-prefix=OTHER
// RUN: %exits 1 hlo-run %s --entry twice 2>&1 | FileCheck %s --check-prefix=TWICE

// MAIN: dense<2> : tensor<i32>
// OTHER: dense<1> : tensor<i32>
// TWICE: error: {{.*}}is the second module that defines the entry function

module {
  func.func private @twice()
  func.func @other() -> tensor<i32> {
    %0 = stablehlo.constant dense<1> : tensor<i32>
    return %0 : tensor<i32>
  }
}
module {
  func.func private @twice()
  func.func @main() -> tensor<i32> {
    %0 = stablehlo.constant dense<2> : tensor<i32>
    return %0 : tensor<i32>
  }
}
