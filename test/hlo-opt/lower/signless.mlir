// RUN: hlo-opt --stablehlo-convert-to-signless %s | FileCheck %s

// CHECK-LABEL: @halve(
// CHECK-SAME: tensor<2xi8>) -> tensor<2xi8>
// CHECK: bitcast_convert %arg0 : (tensor<2xi8>) -> tensor<2xui8>
// CHECK: stablehlo.divide {{.*}} : tensor<2xui8>
// CHECK: call @halve({{.*}}) : (tensor<2xi8>) -> tensor<2xi8>
func.func @halve(%x: tensor<2xui8>) -> tensor<2xui8> {
  %0 = stablehlo.divide %x, %x : tensor<2xui8>
  %r = func.call @halve(%0) : (tensor<2xui8>) -> tensor<2xui8>
  return %r : tensor<2xui8>
}
