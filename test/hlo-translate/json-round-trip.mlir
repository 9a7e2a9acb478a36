// Any module goes to JSON and back unchanged.
// RUN: hlo-opt --allow-unregistered-dialect %s > %t.expected
// RUN: hlo-translate --allow-unregistered-dialect --mlir-to-json %s > %t.json
// RUN: hlo-translate --allow-unregistered-dialect --json-to-mlir %t.json | diff -B - %t.expected
// RUN: hlo-opt --allow-unregistered-dialect %t.json | diff - %t.expected
// RUN: FileCheck %s < %t.json

// CHECK:      "version": 1
// CHECK:      "successors": [
// CHECK-NEXT:   "^bb1"
// CHECK:      "name": "@main"
// CHECK:      "regions": [
// CHECK:      "resources": {
// CHECK-NEXT:   "weights": "0x040000000000803F00000040"

module @example attributes {mhlo.num_replicas = 1 : i32, other.flag, other.text = "# not \22MLIR\22"} {
  func.func @branches(%c: i1, %x: i32) -> i32 {
    cf.cond_br %c, ^later, ^first(%x : i32)
  ^later:
    cf.br ^first(%x : i32)
  ^first(%y: i32):
    return %y : i32
  }
  "other.graph"() <{nested = {text = "a > b"}}> ({
    %0 = "other.use"(%1) : (i32) -> i32
    %1 = "other.define"() {unit = "unit", sym_name = 1} : () -> i32
  }) : () -> ()
  func.func private @"odd name"(tensor<f32> {jax.arg_info = "[0]"})
  func.func public @main(%x: tensor<2xf32> {mhlo.sharding = "{replicated}"}) -> (tensor<f32> {jax.result_info = ""}) {
    %w = stablehlo.constant dense_resource<weights> : tensor<2xf32>
    %elided = stablehlo.constant dense_resource<__elided__> : tensor<3xf32>
    %again = stablehlo.constant dense_resource<__elided__> : tensor<4xf32>
    %zero = stablehlo.constant dense<-0.0> : tensor<f32>
    %pair:2 = stablehlo.custom_call @pair(%x, %w) {backend_config = "{a = 1}"}
        : (tensor<2xf32>, tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>)
    %sum = stablehlo.reduce(%pair#1 init: %zero) applies stablehlo.add across dimensions = [0]
        : (tensor<2xf32>, tensor<f32>) -> tensor<f32>
    return %sum : tensor<f32>
  }
}
{-# dialect_resources: {builtin: {weights: "0x040000000000803F00000040"}} #-}
