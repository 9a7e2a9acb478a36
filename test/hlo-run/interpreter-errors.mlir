// What the interpreter says of programs that verify but cannot be run.
// DEFINE: %{run} = hlo-run %s --engine interpreter --no-fold --no-specialize --entry
// DEFINE: %{two} = --input 'dense<1> : tensor<2xi32>'
// DEFINE: %{three} = --input 'dense<1> : tensor<3xi32>'

// RUN: %exits 1 %{run} mismatch %{two} %{three} 2>&1 | FileCheck %s --check-prefix=MISMATCH
func.func @mismatch(%a: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<?xi32> {
  // MISMATCH: :[[@LINE+1]]:8: error: {{.*}}must have one shape, but are tensor<2xi32>, tensor<3xi32>
  %0 = stablehlo.add %a, %b : tensor<?xi32>
  return %0 : tensor<?xi32>
}

// RUN: %exits 1 %{run} slice %{two} 2>&1 | FileCheck %s --check-prefix=SLICE
func.func @slice(%a: tensor<?xi32>) -> tensor<3xi32> {
  // SLICE: :[[@LINE+1]]:8: error: {{.*}}cannot take 0:3:1 from dimension 0 of tensor<2xi32>
  %0 = stablehlo.slice %a [0:3] : (tensor<?xi32>) -> tensor<3xi32>
  return %0 : tensor<3xi32>
}

// RUN: %exits 1 %{run} assertion %{three} 2>&1 | FileCheck %s --check-prefix=ASSERTION
func.func @assertion(%a: tensor<?xi32>) {
  %size = stablehlo.get_dimension_size %a, dim = 0 : (tensor<?xi32>) -> tensor<i32>
  %two = stablehlo.constant dense<2> : tensor<i32>
  %holds = stablehlo.compare EQ, %size, %two : (tensor<i32>, tensor<i32>) -> tensor<i1>
  // ASSERTION: :[[@LINE+1]]:3: error: {{.*}}wanted 2, found 3
  stablehlo.custom_call @shape_assertion(%holds, %size, %two) {error_message = "wanted {1}, found {0}",
      has_side_effect = true} : (tensor<i1>, tensor<i32>, tensor<i32>) -> ()
  return
}

// RUN: %exits 1 %{run} elided 2>&1 | FileCheck %s --check-prefix=ELIDED
func.func @elided() -> tensor<4xf32> {
  // ELIDED: :[[@LINE+1]]:8: error: {{.*}}was elided; export the program again
  %0 = stablehlo.constant dense_resource<__elided__> : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// RUN: %exits 1 %{run} huge 2>&1 | FileCheck %s --check-prefix=HUGE
func.func @huge() -> tensor<1000000000x1000000000xf32> {
  // HUGE: :[[@LINE+1]]:8: error: {{.*}}cannot allocate 4000000000000000000 bytes
  %0 = stablehlo.constant dense<1.0> : tensor<1000000000x1000000000xf32>
  return %0 : tensor<1000000000x1000000000xf32>
}

// RUN: %exits 1 %{run} recursion 2>&1 | FileCheck %s --check-prefix=RECURSION
func.func @recursion() {
  // RECURSION: :[[@LINE+1]]:3: error: {{.*}}calls nest more than 256 deep
  call @recursion() : () -> ()
  return
}

// RUN: %exits 1 %{run} unknown 2>&1 | FileCheck %s --check-prefix=UNKNOWN
func.func @unknown() -> tensor<f32> {
  // UNKNOWN: :[[@LINE+1]]:8: error: {{.*}}unknown custom call `mystery`
  %0 = stablehlo.custom_call @mystery() : () -> tensor<f32>
  return %0 : tensor<f32>
}
