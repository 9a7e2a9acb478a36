// RUN: hlo-opt %s --stablehlo-legalize-to-hlo -o %t && FileCheck %s < %t
// RUN: hlo-opt %t --hlo-legalize-to-stablehlo -o %t.back
// RUN: hlo-opt %s | diff - %t.back

// CHECK-LABEL: @attributes_and_regions(
// CHECK-NEXT: mhlo.reduce{{.*}} applies mhlo.add
// CHECK-NEXT: "mhlo.reverse"(%0) <{dimensions = dense<0> : tensor<1xi64>}> {note = 1 : i64}
// CHECK-NEXT: mhlo.compare LT, %0, %1, TOTALORDER
func.func @attributes_and_regions(%x: tensor<2x3xf32>, %init: tensor<f32>) -> tensor<2xi1> {
  %0 = stablehlo.reduce(%x init: %init) applies stablehlo.add across dimensions = [1] : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  %1 = stablehlo.reverse %0, dims = [0] {note = 1} : tensor<2xf32>
  %2 = stablehlo.compare LT, %0, %1, TOTALORDER : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  return %2 : tensor<2xi1>
}

// CHECK-LABEL: @types(
// CHECK-SAME: -> tuple<tensor<?xf32, #mhlo.type_extensions<bounds = [4]>>, !mhlo.token>
// CHECK-NEXT: mhlo.tuple
func.func @types(%x: tensor<?xf32, #stablehlo.bounds<4>>, %token: !stablehlo.token) -> tuple<tensor<?xf32, #stablehlo.bounds<4>>, !stablehlo.token> {
  %0 = stablehlo.tuple %x, %token : tuple<tensor<?xf32, #stablehlo.bounds<4>>, !stablehlo.token>
  return %0 : tuple<tensor<?xf32, #stablehlo.bounds<4>>, !stablehlo.token>
}

// CHECK-LABEL: @extension(
// CHECK-NEXT: mhlo.erf %arg0
func.func @extension(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.custom_call @mhlo.erf(%x) {mhlo.attributes = {}, mhlo.version = 1} : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
