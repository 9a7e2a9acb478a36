// A program in the manner of a shape-polymorphic export, which takes an even number of elements.
// DEFINE: %{passes} = --stablehlo-refine-shapes --stablehlo-canonicalize-dynamism --stablehlo-check-shape-assertions
// RUN: hlo-opt %s --stablehlo-refine-arguments='types=tensor<6xf32>' %{passes} | FileCheck %s --implicit-check-not='?'
// RUN: %exits 1 hlo-opt %s --stablehlo-refine-arguments='types=tensor<7xf32>' %{passes} 2>&1 | FileCheck %s --check-prefix=ODD
// RUN: %exits 1 hlo-opt %s --stablehlo-refine-arguments='types=tensor<6xi32>' 2>&1 | FileCheck %s --check-prefix=TYPE
// RUN: %exits 1 hlo-opt %s --stablehlo-refine-arguments='types=tensor<6xf32>,tensor<f32>' 2>&1 | FileCheck %s --check-prefix=COUNT
// RUN: %exits 1 hlo-opt %s --stablehlo-check-shape-assertions 2>&1 | FileCheck %s --check-prefix=OPEN
// RUN: hlo-opt %s --stablehlo-check-shape-assertions=enable-shape-assertions=false | FileCheck %s --check-prefix=OFF

// CHECK: func.func @main(%arg0: tensor<6xf32>) -> tensor<3x2xf32>
// CHECK-NEXT: stablehlo.reshape %arg0
// CHECK-NEXT: return
// ODD: error: 7 leaves a remainder of 1
// TYPE: error: argument 0 has type tensor<?xf32>, which tensor<6xi32> does not refine
// COUNT: error: the function has 1 arguments, but 2 types are given
// OPEN: error: the condition of this shape assertion is not a constant
// OFF: func.func @main
// OFF-NOT: shape_assertion
func.func @main(%x: tensor<?xf32>) -> tensor<?x2xf32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %two = stablehlo.constant dense<2> : tensor<i32>
  %size = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?xf32>) -> tensor<i32>
  %rest = stablehlo.remainder %size, %two : tensor<i32>
  %even = stablehlo.compare EQ, %rest, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
  stablehlo.custom_call @shape_assertion(%even, %rest, %size) {error_message = "{1} leaves a remainder of {0}", has_side_effect = true} : (tensor<i1>, tensor<i32>, tensor<i32>) -> ()
  %half = stablehlo.divide %size, %two : tensor<i32>
  %rows = stablehlo.reshape %half : (tensor<i32>) -> tensor<1xi32>
  %columns = stablehlo.constant dense<2> : tensor<1xi32>
  %shape = stablehlo.concatenate %rows, %columns, dim = 0 : (tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
  %0 = stablehlo.dynamic_reshape %x, %shape : (tensor<?xf32>, tensor<2xi32>) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}
